"""Eliminating atoms by equations, with a record of each multiple that was taken away."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, gap
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import Term
from exactperc.prover.algebra.monomials import atoms, degree, divisible_part, lone_coefficient
from exactperc.prover.steps import about

_DEFINED = ("sinh", "cosh", "tanh", "sigmoid")  # these give way to exp


class Pivot(NamedTuple):
    """An equation whose gap is initial * atom^power plus lower powers of the atom."""

    equation: Theorem
    atom: Term
    power: int
    cofactor: Polynomial  # initial * cofactor is 1, or the positive value of `scale`
    scale: Theorem | None = None


@dataclass
class Reduction:
    """The original polynomial, times the scale, is the remainder plus the multiples of zeros."""

    remainder: Polynomial
    zeros: list[tuple[Polynomial, Theorem]] = field(default_factory=list)
    scale: list[Theorem] = field(default_factory=list)

    def of(self, fact: Theorem) -> Theorem:
        """What a fact with the original gap says of the remainder."""
        if not self.zeros:
            return fact
        zeros = [(factor * -1, equation) for factor, equation in self.zeros]
        if fact.formula.head == "==":
            return rules.combine(
                about(self.remainder, "=="), [*zeros, (Product(1, self.scale).value(), fact)]
            )
        goal = about(self.remainder, ">" if rules.is_strict(fact.formula) else ">=")
        return rules.combine(goal, zeros, [Product(1, [fact, *self.scale])])

    def to(self, goal: Term, fact: Theorem | None) -> Theorem:
        """A goal with the original gap, from a fact of its kind about the remainder, if any."""
        facts = [fact] if fact else []
        if goal.head == "==":
            return rules.combine(goal, [*self.zeros, *((UNIT, f) for f in facts)], (), self.scale)
        return rules.combine(goal, self.zeros, [Product(1, [f]) for f in facts], self.scale)


class Equations:
    """Each pivot is reduced by those before it. `unsolved` holds the equations that gave none."""

    def __init__(self, equations: Iterable[Theorem], pivots: Iterable[Pivot] = ()) -> None:
        self.pivots = list(pivots)
        self.unsolved = list(equations)

    def solve(self, choose: Callable[[Theorem], Pivot | None]) -> "Equations":
        known = -1
        while known < len(self.pivots):
            known, pending, self.unsolved = len(self.pivots), self.unsolved, []
            for equation in pending:
                reduction = self.reduce(gap(equation.formula))
                if not reduction.remainder:
                    continue
                reduced = reduction.of(equation)
                if pivot := choose(reduced):
                    self.pivots.append(pivot)
                else:
                    self.unsolved.append(reduced)
        return self

    def reduce(self, polynomial: Polynomial) -> Reduction:
        reduction = Reduction(polynomial)
        present = {atom for monomial in polynomial.terms for atom in monomial}
        # A later pivot can raise the power of an atom that an earlier one had only lowered.
        for pivot in self.pivots + [pivot for pivot in self.pivots if pivot.power > 1]:
            if pivot.atom in present:
                eliminate(reduction, pivot)
                present = {atom for monomial in reduction.remainder.terms for atom in monomial}
        return reduction


def eliminate(reduction: Reduction, pivot: Pivot) -> None:
    equation = gap(pivot.equation.formula)
    while top := divisible_part(reduction.remainder, (pivot.atom,) * pivot.power):
        if pivot.scale:
            highest = degree(top, pivot.atom)
            top = Polynomial(t for t in top.terms.items() if t[0].count(pivot.atom) == highest)
            positive = Product(1, [pivot.scale]).value()
            reduction.remainder *= positive
            reduction.zeros = [(factor * positive, zero) for factor, zero in reduction.zeros]
            reduction.scale.append(pivot.scale)
        factor = top * pivot.cofactor
        reduction.remainder -= factor * equation
        reduction.zeros.append((factor, pivot.equation))


def substitution(equation: Theorem) -> Pivot | None:
    """Solve for the largest atom that stands alone, without a fraction if there is a choice."""
    polynomial = gap(equation.formula)
    alone = [(a, c) for a in atoms(polynomial) if (c := lone_coefficient(polynomial, a))]
    if not alone:
        return None
    atom, coefficient = max(
        alone, key=lambda pair: (pair[0].head in _DEFINED, pair[0].size, abs(pair[1]) == 1)
    )
    return Pivot(equation, atom, 1, UNIT * (1 / Fraction(coefficient)))


def division(equation: Theorem, prove: Callable[[Term], Theorem | None]) -> Pivot | None:
    """Solve for the largest atom whose leading coefficient is provably not zero."""
    polynomial = gap(equation.formula)
    for atom in atoms(polynomial):
        power = degree(polynomial, atom)
        initial = divisible_part(polynomial, (atom,) * power)
        if constant := initial.constant():
            return Pivot(equation, atom, power, UNIT * (1 / Fraction(constant)))
        for comparison, cofactor in ((">", UNIT), ("<", UNIT * -1), ("!=", initial)):
            if sign := prove(about(initial, comparison)):
                return Pivot(equation, atom, power, cofactor, sign)
    return None
