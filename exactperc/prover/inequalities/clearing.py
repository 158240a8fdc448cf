"""Multiplies denominators away, and uses the algebraic relations among a polynomial's atoms."""

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, gap, normal, of_atoms
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term, relation
from exactperc.prover.algebra.equations import Pivot, Reduction, eliminate
from exactperc.prover.algebra.monomials import atoms, degree, ratio

if TYPE_CHECKING:
    from exactperc.prover.inequalities.region import Region

LARGEST_MULTIPLE = 16  # exp(k*x) is written as exp(x)^k up to this k
_FAMILIES = {"exp": "exp", "sin": "circular", "cos": "circular"}


def cleared(region: "Region", polynomial: Polynomial) -> Reduction:
    """A positive multiple of the polynomial, which is a polynomial in independent atoms."""
    reduction = Reduction(polynomial)
    while pivot := next(_pivots(region, reduction.remainder), None):
        eliminate(reduction, pivot)
    return reduction


def _pivots(region: "Region", polynomial: Polynomial) -> Iterator[Pivot]:
    present = atoms(polynomial)
    for atom in present:
        if atom.head == "/" and (inverse := region.axiom("reciprocal", atom.args[1])):
            below = normal(atom.args[1])
            if sign := region.sign(below, strict=True):
                yield Pivot(inverse, atom, 1, UNIT * (ratio(gap(sign.formula), below) or 1), sign)
            elif nonzero := region.establish(relation(atom.args[1], "!=", 0)):
                yield Pivot(inverse, atom, 1, below, nonzero)
        power, _ = root_of(atom) or (0, None)
        if power and degree(polynomial, atom) >= power and (equation := of_root(region, atom)):
            yield Pivot(equation, atom, power, UNIT)
    for atom in present:
        if atom.head in _FAMILIES and (unit := _common_part(atom, present)):
            rest = (normal(atom.args[0]) - unit).as_term()
            if equation := of_sum(region, atom.head, unit.as_term(), rest):
                yield Pivot(equation, atom, 1, UNIT)
    for atom in present:
        is_paired = atom.head == "sin" and Term("cos", *atom.args) in present
        if is_paired and degree(polynomial, atom) > 1 and (circle := of_angle(region, *atom.args)):
            yield Pivot(circle, atom, 2, UNIT)


def root_of(atom: Term) -> tuple[int, Term] | None:
    """n and x, if the atom is the nth root of x. Beyond 2, that is written exp(log(x)/n)."""
    if atom.head == "sqrt":
        return 2, atom.args[0]
    terms = normal(atom.args[0]).terms if atom.head == "exp" else {}
    for monomial, c in terms.items() if len(terms) == 1 else ():
        if [part.head for part in monomial] == ["log"] and c.numerator == 1:
            return (c.denominator, monomial[0].args[0]) if c * LARGEST_MULTIPLE >= 1 else None
    return None


def of_root(region: "Region", atom: Term) -> Theorem | None:
    """root^n == x."""
    if not (root := root_of(atom)):
        return None
    power, x = root
    if atom.head == "sqrt":
        return region.axiom("sqrt_square", x)
    if not (whole := region.axiom("exp_log", x)):
        return None
    zeros, factor, part = [(UNIT, whole)], UNIT * -1, atom.args[0]
    for k in range(power - 1, 0, -1):
        zeros += [(factor, step) for step in [of_sum(region, "exp", part, part * k)] if step]
        factor *= of_atoms(atom)
    return rules.combine(relation(atom**power, "==", x), zeros)


def of_angle(region: "Region", x: Term) -> Theorem | None:
    return region.law(Term("sin", x) ** 2 + Term("cos", x) ** 2, "==", 1)


def of_sum(region: "Region", head: str, a: Term, b: Term) -> Theorem | None:
    """The addition formula of exp, sin or cos."""
    if head == "exp":
        return region.axiom("exp_add", a, b)
    (sin_a, sin_b), (cos_a, cos_b) = ((Term(f, a), Term(f, b)) for f in ("sin", "cos"))
    value = sin_a * cos_b + cos_a * sin_b if head == "sin" else cos_a * cos_b - sin_a * sin_b
    return region.law(Term(head, a + b), "==", value)


def _common_part(atom: Term, present: list[Term]) -> Polynomial | None:
    """The part of its argument of which another atom's is a multiple too, as x/2 is of x."""
    argument = normal(atom.args[0])
    for other in present:
        if _FAMILIES.get(other.head) == _FAMILIES[atom.head]:
            times = ratio(normal(other.args[0]), argument) or Fraction(1)
            part = Fraction(1, times.denominator)
            if times > 0 and part < 1 and max(Fraction(1), times) <= part * LARGEST_MULTIPLE:
                return argument * part
    return None
