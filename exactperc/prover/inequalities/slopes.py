"""Inequalities from derivatives: a function that moves away from zero keeps its sign."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from math import prod

import numpy as np

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.derivatives import derivative
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, by_order, gap, normal, of_atoms
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import ONE, Term, exists, negation, parts_of_exists, relation
from exactperc.prover import steps
from exactperc.prover.algebra.monomials import all_atoms, atoms, coefficients, degree, factored
from exactperc.prover.inequalities import effort
from exactperc.prover.inequalities.clearing import cleared
from exactperc.prover.inequalities.region import Region, above_zero, required
from exactperc.prover.inequalities.rewriting import rewritten
from exactperc.prover.inequalities.samples import (
    Values,
    contains,
    linear_parts,
    shares,
    unknowns,
)
from exactperc.prover.steps import Stuck

_MOST_DERIVATIVES = 12
_USUAL_POINTS = (0, 1, Fraction(1, 2), -1, 2)
_SMOOTH = ("/", "^", "exp", "log", "sqrt", "sin", "cos", "atan", "acos", "erf")
_INVERSES = ("log", "atan", "acos", "erf")  # a derivative does away with these


class Curve:
    """A polynomial as a function of one atom, x. `body` and `slope` have a new variable for it."""

    def __init__(self, region: Region, value: Polynomial, x: Term) -> None:
        self.region, self.value, self.x = region, value, x
        self.t = region.fresh(value.as_term())
        self.body = _replaced(value.as_term(), x, self.t)

    @cached_property
    def slope(self) -> Polynomial:
        return normal(derivative(Term("diff", Term("bind", self.t, self.body), self.t), set()))

    def at(self, point: Polynomial) -> Polynomial:
        return normal(substitute(self.body, {self.t: point.as_term()}))

    def slope_at(self, point: Polynomial) -> Polynomial:
        return normal(substitute(self.slope.as_term(), {self.t: point.as_term()}))

    def mean_value(
        self, region: Region, order: Theorem, prove: Callable[[list[Theorem]], Theorem]
    ) -> Theorem:
        """`order` is a < b. `prove` gets a < t, t < b and f(b) - f(a) == f'(t) * (b - a)."""
        f, g = (Term("bind", self.t, body) for body in (self.body, self.slope.as_term()))
        law = steps.instance(rules.axiom("mean_value"), [f, g, *order.formula.args], order)

        def has_slope(bounds: list[Theorem], goal: Term) -> Theorem:
            rule = rules.differentiate(goal.args[0], with_existence=True)
            is_smooth = rule.formula.head != "implies"
            return rules.restate(
                rule if is_smooth else required(region.plus(*bounds).apply(rule)), goal
            )

        premise = steps.introduce(law.formula.args[0], region.variables, has_slope)
        existence = rules.detach(law, premise)
        (variable,), conditions = parts_of_exists(existence.formula) or ([], [])
        renamed = exists([self.t], [substitute(c, {variable: self.t}) for c in conditions])
        return steps.using_witness(rules.restate(existence, renamed), prove)


def _replaced(term: Term, atom: Term, new: Term) -> Term:
    if term is atom:
        return new
    if not contains(term, atom):
        return term
    return Term(term.head, *(_replaced(arg, atom, new) for arg in term.args))


def curves(region: Region, goal: Term) -> list[tuple[Curve, Theorem | None]]:
    """The gap as a function of each unknown, also divided by what is known to be positive.

    Dividing can leave a logarithm alone, so that it is gone from the derivative. Those come first.
    """
    polynomial, found = gap(goal), []
    inside = list(dict.fromkeys(all_atoms(polynomial)))
    for x in sorted(unknowns(polynomial), key=by_order):
        moving = [atom for atom in inside if atom is not x and contains(atom, x)]
        is_exponent = any(atom.head == "^" and contains(atom.args[1], x) for atom in moving)
        if is_exponent or any(atom.head not in _SMOOTH for atom in moving):
            continue
        inverses = [a for a in atoms(polynomial) if a.head in _INVERSES and a in moving]
        weights = [_varying_part(coefficients(polynomial, atom)[-1], x) for atom in inverses]
        own = _varying_part(coefficients(polynomial, x)[-1], x) if x in atoms(polynomial) else ONE
        for divisor in dict.fromkeys([ONE, *weights, ONE if inverses else own]):
            # A lone x is as well gone from the derivative as a logarithm is.
            is_lone = not inverses and degree(polynomial, x) == 1
            left = sum(weight is not divisor for weight in ([own] if is_lone else weights))
            found.append(((left, len(moving), x.head == "integer"), x, divisor))
    chosen: list[tuple[Curve, Theorem | None]] = []
    for _, x, divisor in sorted(found, key=lambda option: option[0]):
        if divisor is ONE:
            chosen.append((Curve(region, polynomial, x), None))
        elif sign := region.sign(normal(divisor), strict=True):
            quotient = polynomial * normal(ONE / gap(sign.formula).as_term())
            chosen.append((Curve(region, quotient, x), sign))
    return chosen


def _varying_part(polynomial: Polynomial, x: Term) -> Term:
    parts = [f for f, power in factored(polynomial)[1] for _ in range(power)]
    return prod((part for part in parts if contains(part.as_term(), x)), start=UNIT).as_term()


def undivided(region: Region, goal: Term, proof: Theorem, divisor: Theorem | None) -> Theorem:
    """The goal, from the same of its gap divided by a positive term."""
    if not divisor:
        return steps.restated(proof, goal)
    inverse = required(region.axiom("reciprocal", gap(divisor.formula).as_term()))
    return rules.combine(goal, [(gap(goal) * -1, inverse)], [Product(1, [proof, divisor])])


def by_slope(region: Region, goal: Term) -> Theorem | None:
    if region.spent.count("derivative") >= _MOST_DERIVATIVES or not region.samples.size:
        return None
    options = curves(region, goal)

    def attempt(curve: Curve, start: Polynomial, divisor: Theorem | None) -> Theorem | None:
        proof = _from_start(curve, start, strict=rules.is_strict(goal))
        return proof and undivided(region, goal, proof, divisor)

    return effort.first_to_succeed(
        partial(attempt, curve, start, divisor)
        for starts in (usual_starts, _flat_starts)
        for curve, divisor in options
        for start in starts(curve)
        if _is_least_at(curve, start)
    )


def bounds_on(region: Region, x: Term) -> Iterator[Polynomial]:
    for fact in region.facts:
        if parts := linear_parts(gap(fact.formula), x):
            yield parts[0] * normal(-ONE / parts[1].as_term())


def usual_starts(curve: Curve) -> list[Polynomial]:
    """Where a function is often least: at a bound, at a simple number, or at another unknown."""
    others = sorted(unknowns(curve.value) - {curve.x}, key=by_order)
    points = [
        *bounds_on(curve.region, curve.x),
        *(UNIT * point for point in _USUAL_POINTS),
        *(of_atoms(other) * side for other in others for side in (1, -1)),
    ]
    samples = curve.region.samples
    distinct = {point.as_term(): point for point in points}.values()
    # Only a start at which the function is zero can lose nothing.
    return sorted(distinct, key=lambda point: bool((samples.signs(curve.at(point)) != 0).all()))


def _flat_starts(curve: Curve) -> Iterator[Polynomial]:
    """The other points at which its slope is zero."""
    region, usual = curve.region, [point.as_term() for point in usual_starts(curve)]
    slope = rewritten(region, curve.slope_at(of_atoms(curve.x))).remainder
    for factor, _ in factored(cleared(region, slope).remainder)[1]:
        yield from (root for root in _roots(factor, curve.x) if root.as_term() not in usual)


def _roots(polynomial: Polynomial, x: Term) -> Iterator[Polynomial]:
    """Its root, if it is linear in x, exp(x) or log(x)."""
    for atom, inverse in ((x, None), (Term("exp", x), "log"), (Term("log", x), "exp")):
        parts = linear_parts(polynomial, atom)
        if parts and not any(contains(part.as_term(), x) for part in parts):
            value = (parts[0] * normal(-ONE / parts[1].as_term())).as_term()
            yield normal(Term(inverse, value) if inverse else value)


@np.errstate(all="ignore")
def _is_least_at(curve: Curve, start: Polynomial) -> bool:
    """Whether the samples show a function that is not negative there, and rises away from there."""
    samples = curve.region.samples
    first, last = samples.values(start), samples.values(of_atoms(curve.x))
    signs = samples.where(curve.t, first).signs(normal(curve.body))
    if (signs < 0).any() or np.isnan(signs).mean() > 1 / 2:
        return False
    way = last.centre - first.centre
    for share in (1, shares(samples.size), shares(samples.size) ** 4):
        inner = Values(first.centre + share * way, first.error + last.error)
        slopes = samples.where(curve.t, inner).signs(curve.slope)
        if (slopes * np.sign(way) < 0).any() or np.isnan(slopes).mean() > 1 / 2:
            return False
    return True


def _from_start(curve: Curve, start: Polynomial, *, strict: bool) -> Theorem | None:
    """That the function is above zero, since it is so at the start and rises away from there."""
    region, x, point = curve.region.after("derivative"), curve.x, start.as_term()
    goal = above_zero(curve.value, strict=strict)
    value = curve.at(start)
    is_zero = not (region.samples.signs(value) > 0).any()
    first = (strict and not is_zero and region.positive(value)) or region.positive(
        value, strict=False
    )
    if not first:
        return None
    is_steep = strict and not rules.is_strict(first.formula)

    def away(order: Theorem) -> Theorem:
        side = 1 if order.formula.args[1] is x else -1

        def conclude(facts: list[Theorem]) -> Theorem:
            *bounds, change = facts
            rate = required(
                _along(curve, region, bounds).positive(curve.slope * side, strict=is_steep)
            )
            products = [Product(1, [first]), Product(1, [rate, order])]
            return rules.combine(goal, [(UNIT * side, change)], products)

        return curve.mean_value(region, order, conclude)

    def among(orders: list[Term], denied: list[Theorem]) -> Theorem:
        if not orders:
            if is_steep:
                return required(region.plus(*denied).linearly(goal))
            below, above = (
                steps.restated(d, relation(d.formula.args[1], "<=", d.formula.args[0]))
                for d in denied
            )
            same = steps.from_both_sides(relation(x, "==", point), below, above)
            equal = steps.instance(
                rules.axiom("congruence"), [Term("bind", curve.t, curve.body), x, point], same
            )
            return rules.combine(goal, [(UNIT, equal)], [Product(1, [first])])
        order, *others = orders
        if known := region.prove(order):
            return away(known)
        if known := region.prove(negation(order)):
            return among(others, [*denied, known])
        return steps.split(
            order,
            lambda side: away(side) if side.formula is order else among(others, [*denied, side]),
        )

    with suppress(Stuck):
        return among([relation(point, "<", x), relation(x, "<", point)], [])
    return None


def _along(curve: Curve, region: Region, bounds: list[Theorem]) -> Region:
    """The region of t, which lies between x and a start. It keeps the facts on x that t shares."""
    x, whole = curve.x, region.plus(*bounds)
    # Showing that t shares a fact on exp or log could be as hard as the goal.
    plain = [
        f.formula for f in region.facts if not any(a.free and a.args for a in atoms(gap(f.formula)))
    ]
    moved = [formula for formula in plain if contains(gap(formula).as_term(), x)]
    wanted = (
        above_zero(normal(_replaced(gap(formula).as_term(), x, curve.t)), strict=strict)
        for formula in moved
        if formula.head not in ("==", "!=")
        for strict in (True, False)
    )
    kept = [fact for fact in whole.facts if not contains(gap(fact.formula).as_term(), x)]
    inner = whole.keeping(kept)
    for formula in wanted:
        if not inner.linearly(formula) and (fact := whole.after("aside").prove(formula)):
            inner = inner.plus(fact)
    return inner
