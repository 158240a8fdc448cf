"""Polynomials in one atom: cut the line into pieces, on each of which a sign is plain to see.

On [a, b] it is plain if the polynomial is a positive combination of (x - a)^k (b - x)^(n - k).
That is so on every short enough piece in which it has no root.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import comb, floor
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from exactperc.exact.numbers import from_fmpq, to_fmpq
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import Polynomial, gap
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import Term, negation, relation
from exactperc.prover import steps
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.inequalities import sharpened
from exactperc.prover.algebra.monomials import atoms, degree
from exactperc.prover.steps import Stuck

_DEEPEST, _HIGHEST_DEGREE = 60, 200


class End(NamedTuple):
    """A fact whose gap is a positive multiple of x - at, or of at - x."""

    at: Fraction
    fact: Theorem


def ends(x: Term, facts: Sequence[Theorem]) -> tuple[End | None, End | None]:
    """The best numbers that the facts put below and above x."""
    found: dict[bool, list[End]] = {True: [], False: []}
    for fact in facts:
        terms = gap(fact.formula).terms
        if fact.formula.head not in ("==", "!=") and terms.keys() - {()} == {(x,)}:
            found[terms[x,] > 0].append(End(-Fraction(terms.get((), 0)) / terms[x,], fact))
    return (
        max(found[True], key=lambda e: (e.at, rules.is_strict(e.fact.formula)), default=None),
        max(found[False], key=lambda e: (-e.at, rules.is_strict(e.fact.formula)), default=None),
    )


def by_pieces(goal: Term, facts: Sequence[Theorem]) -> Theorem | None:
    """An inequality in one atom, from those facts that speak of no other."""
    (x,) = atoms(gap(goal))
    if degree(gap(goal)) > _HIGHEST_DEGREE:
        return None
    facts = [fact for fact in facts if degree(gap(fact.formula)) <= _HIGHEST_DEGREE]
    own = [f for f in facts if atoms(gap(f.formula)) == [x] and f.formula.head not in ("==", "!=")]
    try:
        return _on_piece(goal, x, own, _DEEPEST)
    except Stuck:
        return None


def _on_piece(goal: Term, x: Term, facts: list[Theorem], depth: int) -> Theorem:
    low, high = ends(x, facts)
    if low and high and low.at >= high.at:
        return _at_a_point(goal, x, facts, low, high)
    if proof := _plainly(goal, low, high):
        return proof
    curved = [fact for fact in facts if degree(gap(fact.formula)) > 1]
    for fact in curved:
        if denied := _plainly(negation(fact.formula), low, high):
            return rules.absurd(steps.contradiction(fact, denied), goal)
    polynomials = [_dense(gap(formula)) for formula in (goal, *(f.formula for f in curved))]
    cut = _cut(polynomials, low, high)
    value, *others = (p(to_fmpq(cut)) for p in polynomials)
    is_possible = all(v > 0 for v in others) and (x.head != "integer" or cut.denominator == 1)
    if not depth or (is_possible and value < 0):
        raise Stuck(goal)
    return steps.split(
        relation(x, "<=", cut),
        lambda side: _on_piece(goal, x, [*facts, sharpened(side)], depth - 1),
    )


def _at_a_point(goal: Term, x: Term, facts: list[Theorem], low: End, high: End) -> Theorem:
    """The piece is one point, or is empty."""
    point = Arithmetic([low.fact, high.fact]).prove(relation(x, "==", low.at))
    if proof := point and Arithmetic([point, *facts]).prove(goal):
        return proof
    raise Stuck(goal)


def _cut(polynomials: list[fmpq_poly], low: End | None, high: End | None) -> Fraction:
    """A rational root within the piece, or else a simple number that halves or doubles it."""
    for polynomial in polynomials:
        for root, _ in polynomial.roots():
            at = from_fmpq(root)
            if (not low or low.at < at) and (not high or at < high.at):
                return at
    if low and high:
        return (low.at + high.at) / 2
    if low:
        return Fraction(floor(low.at + abs(low.at)) + 1)
    return Fraction(-floor(abs(high.at) - high.at) - 1) if high else Fraction(0)


def _plainly(goal: Term, low: End | None, high: End | None) -> Theorem | None:
    sides = [end for end in (low, high) if end]
    if not sides:
        return None
    polynomial = _dense(gap(goal))
    weights = _weights(polynomial, sides)
    if min(weights) < 0:
        return None
    products = list(_products(weights, sides))
    if rules.is_strict(goal) and not any(map(Product.is_positive, products)):
        ones = _weights(fmpq_poly([1]), sides, len(weights) - 1)
        least = min(w / one for w, one in zip(weights, ones, strict=True) if one)
        if not least:
            return None
        rest = [w - least * one for w, one in zip(weights, ones, strict=True)]
        products = [Product(least), *_products(rest, sides)]
    return rules.combine(goal, products=products)


def _weights(polynomial: fmpq_poly, sides: list[End], n: int | None = None) -> list[Fraction]:
    """Its coefficients on u^k v^(n - k), where u and v are the ends' gaps. With one end, v is 1."""
    n = max(polynomial.degree(), 0) if n is None else n
    (u0, u1), *other = (_dense(gap(end.fact.formula)).coeffs() for end in sides)
    in_u = polynomial(fmpq_poly([-u0 / u1, 1 / u1]))
    weights = [in_u[k] for k in range(n + 1)]
    if other:
        # Make each term of degree n, by the identity 1 = a*u + b*v.
        v0, v1 = other[0]
        a, b = -v1 / (u1 * v0 - v1 * u0), u1 / (u1 * v0 - v1 * u0)
        weights = [
            sum((in_u[j] * comb(n - j, k - j) * a ** (k - j) for j in range(k + 1)), fmpq(0))
            * b ** (n - k)
            for k in range(n + 1)
        ]
    return [from_fmpq(w) for w in weights]


def _products(weights: list[Fraction], sides: list[End]) -> Iterator[Product]:
    first, *other = (end.fact for end in sides)
    for k, weight in enumerate(weights):
        if weight:
            yield Product(weight, [first] * k + other * (len(weights) - 1 - k))


def _dense(polynomial: Polynomial) -> fmpq_poly:
    by_degree = {len(monomial): to_fmpq(Fraction(c)) for monomial, c in polynomial.terms.items()}
    return fmpq_poly([by_degree.get(k, 0) for k in range(degree(polynomial) + 1)])
