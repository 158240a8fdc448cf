"""Puts a polynomial in reciprocals and square roots over one denominator."""

from typing import NamedTuple

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, gap, normal, of_atoms, total
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term
from exactperc.prover.algebra.equations import Equations, Pivot
from exactperc.prover.algebra.monomials import atoms, degree
from exactperc.prover.search.context import Context

Zeros = list[tuple[Polynomial, Theorem]]


class Together(NamedTuple):
    """The polynomial is the product of the reciprocals and the numerator, plus the zeros."""

    reciprocals: list[Term]
    numerator: Polynomial
    zeros: Zeros


def together(context: Context, polynomial: Polynomial) -> Together:
    """Outer atoms go first, since they may bring inner ones out."""
    reciprocals: list[Term] = []
    zeros: Zeros = []
    done = set()
    while atom := next(
        (a for a in atoms(polynomial) if a.head in ("/", "sqrt") and a not in done), None
    ):
        done.add(atom)
        before = of_atoms(*reciprocals)
        if atom.head == "sqrt":
            if degree(polynomial, atom) > 1 and (
                square := context.axiom("sqrt_square", x=atom.args[0])
            ):
                reduction = Equations([], [Pivot(square, atom, 2, UNIT)]).reduce(polynomial)
                polynomial = reduction.remainder
                zeros += [(before * factor, fact) for factor, fact in reduction.zeros]
        elif inverse := context.axiom("reciprocal", x=atom.args[1]):
            power = degree(polynomial, atom)
            polynomial, factor = _cleared(polynomial, atom)
            reciprocals += [atom] * power
            zeros.append((before * factor, inverse))
    return Together(reciprocals, polynomial, zeros)


def _cleared(polynomial: Polynomial, reciprocal: Term) -> tuple[Polynomial, Polynomial]:
    """With r = 1/f of degree d: G and Z such that the polynomial is r^d G + Z (f r - 1)."""
    f, r = normal(reciprocal.args[1]), of_atoms(reciprocal)
    by_power: dict[int, list[Polynomial]] = {}
    for monomial, c in polynomial.terms.items():
        rest = tuple(atom for atom in monomial if atom is not reciprocal)
        by_power.setdefault(len(monomial) - len(rest), []).append(Polynomial([(rest, c)]))
    numerator, multiple, r_power = Polynomial(), Polynomial(), UNIT
    for power in range(max(by_power) + 1):
        if power:  # r^(p - 1) G is r^p f G - r^(p - 1) G (f r - 1)
            multiple -= numerator * r_power
            numerator, r_power = numerator * f, r_power * r
        numerator += total(by_power.get(power, []))
    return numerator, multiple


def vanishing(context: Context, goal: Term) -> Theorem | None:
    """An equation, if its numerator is zero."""
    found = together(context, gap(goal))
    return None if found.numerator else rules.combine(goal, found.zeros)
