"""Replacing an atom, such as a sum or pi, by a bound on it."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, gap, of_atoms
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import Term
from exactperc.prover.algebra.monomials import atoms, coefficients, divided
from exactperc.prover.inequalities.region import Region, above_zero
from exactperc.prover.inequalities.samples import Samples, is_opaque, unknowns

_MOST_BOUNDS = 4
_DIGITS = (2, 6)


def by_known_bound(region: Region, goal: Term) -> Theorem | None:
    return _by_bound(region, goal, _known_bounds)


def by_rounding(region: Region, goal: Term) -> Theorem | None:
    return _by_bound(region, goal, _decimal_bounds) if unknowns(gap(goal)) else None


def _by_bound(
    region: Region, goal: Term, bounds: Callable[[Region, Term], Iterator[Term]]
) -> Theorem | None:
    """If a fact says that c * atom + d >= 0, then c^k * gap is a multiple of that, plus a rest."""
    if region.spent.count("bound") >= _MOST_BOUNDS or not region.samples.size:
        return None
    strict = rules.is_strict(goal)
    for atom in atoms(gap(goal)):
        for bound in bounds(region, atom):
            offset, rate, *higher = coefficients(gap(bound), atom)
            side = 1 if region.samples.allow(rate) else -1
            parts = coefficients(gap(goal), atom)
            scale, rest = UNIT, parts[-1]
            for part in reversed(parts[:-1]):
                scale *= rate * side
                rest = rest * offset * -side + part * scale
            multiple = divided(gap(goal) * scale - rest, gap(bound))
            if (
                higher
                or not multiple
                or not all(map(region.samples.allow, (rate * side, multiple, rest)))
            ):
                continue
            inner = region.after("bound")
            sign = inner.positive(rate * side)
            factor = sign and inner.positive(multiple, strict=False)
            fact = factor and region.prove(bound)
            if not (sign and factor and fact):
                continue
            proof = inner.positive(rest, strict=strict)
            if (
                not proof
                and strict
                and rules.is_strict(bound)
                and (factor := inner.positive(multiple))
            ):
                proof = inner.positive(rest, strict=False)
            if proof and factor:
                products = [Product(1, [proof]), Product(1, [factor, fact])]
                return rules.combine(goal, products=products, scale=[sign] * (len(parts) - 1))
    return None


def _decimal_bounds(_: Region, atom: Term) -> Iterator[Term]:
    value = math.nan if atom.free else float(Samples(1).values(of_atoms(atom)).centre[0])
    for digits in _DIGITS if math.isfinite(value) and not is_opaque(atom) else ():
        for side in (1, -1):
            near = Fraction(math.floor(side * value * 10**digits - 0.01), 10**digits)
            yield above_zero(of_atoms(atom) * side - UNIT * near, strict=True)


def _known_bounds(region: Region, atom: Term) -> Iterator[Term]:
    for fact in (*region.facts, *region.about(atom)) if atom.args and atom.free else ():
        if fact.formula.head not in ("==", "!=") and atom in atoms(gap(fact.formula)):
            yield fact.formula
