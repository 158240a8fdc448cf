"""Replacing an atom, such as a sum or pi, by a bound on it."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, by_order, gap, of_atoms
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import Term
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.inequalities import Effort
from exactperc.prover.algebra.monomials import atoms, coefficients, divided
from exactperc.prover.inequalities import effort
from exactperc.prover.inequalities.region import Region, above_zero
from exactperc.prover.inequalities.samples import Samples, is_opaque, unknowns

_MOST_BOUNDS = 4
_DIGITS, _LARGEST_CONSTANT = (2, 6), 1e9


def by_known_bound(region: Region, goal: Term) -> Theorem | None:
    return _by_bound(region, goal, _known_bounds)


def by_rounding(region: Region, goal: Term) -> Theorem | None:
    if not unknowns(gap(goal)):
        return None
    constants = {atom for f in region.facts for atom in atoms(gap(f.formula)) if not atom.free}
    bounds = [b for atom in sorted(constants, key=by_order) for b in _decimal_bounds(region, atom)]
    facts = [*region.facts, *filter(None, map(region.prove, bounds))]
    proof = Arithmetic(facts).prove(goal, Effort.LINEAR) if bounds else None
    return proof or _by_bound(region, goal, _decimal_bounds)


def _by_bound(
    region: Region, goal: Term, bounds: Callable[[Region, Term], Iterator[Term]]
) -> Theorem | None:
    if region.spent.count("bound") >= _MOST_BOUNDS or not region.samples.size:
        return None
    found = (
        _replacing(region, goal, a, bound) for a in atoms(gap(goal)) for bound in bounds(region, a)
    )
    return effort.first_to_succeed(partial(_prove, region, goal, way) for way in found if way)


class _Replacement(NamedTuple):
    """rate^degree * gap == multiple * the bound's gap + rest, and the rest is without the atom."""

    atom: Term
    bound: Term
    rate: Polynomial
    degree: int
    multiple: Polynomial
    rest: Polynomial


def _replacing(region: Region, goal: Term, atom: Term, bound: Term) -> _Replacement | None:
    offset, rate, *higher = coefficients(gap(bound), atom)
    if not region.samples.allow(rate):
        offset, rate = offset * -1, rate * -1
    *lower, rest = coefficients(gap(goal), atom)
    scale = UNIT
    for part in reversed(lower):  # Horner's rule, at the value -offset / rate
        scale *= rate
        rest = part * scale - rest * offset
    multiple = None if higher else divided(gap(goal) * scale - rest, gap(bound))
    if multiple and all(map(region.samples.allow, (rate, multiple, rest))):
        return _Replacement(atom, bound, rate, len(lower), multiple, rest)
    return None


def _prove(region: Region, goal: Term, way: _Replacement) -> Theorem | None:
    inner, strict = region.after("bound"), rules.is_strict(goal)
    sign = inner.positive(way.rate)
    factor = sign and inner.positive(way.multiple, strict=False)
    if not (sign and factor and (fact := region.prove(way.bound))):
        return None
    gone = {unknown for unknown in unknowns(of_atoms(way.atom)) if unknown.args} - unknowns(
        way.rest
    )
    spare = [fact for fact in region.facts if gone & unknowns(gap(fact.formula))]
    # Without the facts on the atom, the rest is a simpler problem, if it is still true.
    smaller = inner.keeping(f for f in region.facts if f not in spare)
    inner = smaller if spare and smaller.samples.allow(way.rest) else inner
    is_strict_enough = strict and rules.is_strict(way.bound)
    if is_strict_enough and (positive := region.after("bound").positive(way.multiple)):
        factor, strict = positive, False
    if not (proof := inner.positive(way.rest, strict=strict)):
        return None
    products = [Product(1, [proof]), Product(1, [factor, fact])]
    return rules.combine(goal, products=products, scale=[sign] * way.degree)


def _decimal_bounds(_: Region, atom: Term) -> Iterator[Term]:
    value = math.nan if atom.free else float(Samples(1).values(of_atoms(atom)).centre[0])
    for digits in _DIGITS if abs(value) < _LARGEST_CONSTANT and not is_opaque(atom) else ():
        for side in (1, -1):
            near = Fraction(math.floor(side * value * 10**digits - 0.01), 10**digits)
            yield above_zero(of_atoms(atom) * side - UNIT * near, strict=True)


def _known_bounds(region: Region, atom: Term) -> Iterator[Term]:
    for fact in (*region.facts, *region.about(atom)) if atom.args and atom.free else ():
        if fact.formula.head not in ("==", "!=") and atom in atoms(gap(fact.formula)):
            yield fact.formula
