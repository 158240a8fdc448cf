"""Puts a polynomial in reciprocals and square roots over one denominator."""

from typing import NamedTuple

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, gap, normal, of_atoms, total
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term, relation
from exactperc.prover.algebra.equations import Equations, Pivot
from exactperc.prover.algebra.monomials import atoms, degree
from exactperc.prover.search.context import Context

_HEADS = ("/", "sqrt", "sin", "abs", "^")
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
    done: set[Term] = set()
    while pending := [a for a in atoms(polynomial) if a.head in _HEADS and a not in done]:
        atom, before = pending[0], of_atoms(*reciprocals)
        done.add(atom)
        power = degree(polynomial, atom)
        if atom.head == "/" and (inverse := context.axiom("reciprocal", x=atom.args[1])):
            polynomial, factor = _cleared(polynomial, atom)
            reciprocals += [atom] * power
            zeros.append((before * factor, inverse))
        elif power > 1 and (square := square_of(context, atom)):
            reduction = Equations([], [Pivot(square, atom, 2, UNIT)]).reduce(polynomial)
            polynomial = reduction.remainder
            zeros += [(before * factor, fact) for factor, fact in reduction.zeros]
    return Together(reciprocals, polynomial, zeros)


def square_of(context: Context, atom: Term) -> Theorem | None:
    """An equation whose gap is the atom's square, less something simpler."""
    match atom.head, atom.args:
        case "sqrt", (x,):
            return context.axiom("sqrt_square", x=x)
        case "sin", (x,):
            return context.recall(relation(atom**2 + Term("cos", x) ** 2, "==", 1))
        case "abs", (x,):
            return context.recall(relation(atom**2, "==", x**2))
        case "^", (base, n) if base.head == "sqrt":
            return context.recall(relation(atom**2, "==", base.args[0] ** n))
        case "delta", _:
            return context.recall(relation(atom**2, "==", atom))
    for fact in context.comparisons:  # such as that a label's square is 1
        if fact.formula.head == "==" and (gap(fact.formula) - of_atoms(atom, atom)).constant():
            return fact
    return None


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
