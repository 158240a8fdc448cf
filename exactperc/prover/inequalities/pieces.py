"""Functions of one variable that rise and fall: cut the line, and bound them on each piece."""

import math
from contextlib import suppress
from fractions import Fraction

import numpy as np

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, gap, normal, of_atoms
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import Term, relation
from exactperc.prover import steps
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.inequalities import Effort
from exactperc.prover.algebra.univariate import ends
from exactperc.prover.inequalities.intervals import Box, Interval, between, times
from exactperc.prover.inequalities.region import Region, above_zero, required
from exactperc.prover.inequalities.samples import Samples, exactly, unknowns
from exactperc.prover.inequalities.slopes import Curve, bounds_on, curves, undivided, usual_starts
from exactperc.prover.steps import Stuck

_MOST_CUTS, _MOST_HALVINGS = 8, 18
_POINTS, _GRID = 400, 2**12
_FARTHEST = 40  # how far beyond its last bound an endless piece is looked at


def _grid(curve: Curve, low: float, high: float) -> tuple[np.ndarray, Samples]:
    """Points in order, which crowd towards the ends."""
    shares = (1 - np.cos(np.linspace(0, np.pi, _POINTS + 2)[1:-1])) / 2
    if math.isfinite(low + high):
        points = low + shares * (high - low)
    elif math.isfinite(low) or math.isfinite(high):
        reach = _FARTHEST * shares**2
        points = low + reach if math.isfinite(low) else high - reach[::-1]
    else:
        points = _FARTHEST * np.linspace(-1, 1, _POINTS) ** 3
    return points, Samples(_POINTS, {curve.t: exactly(points)})


def _extent(region: Region, x: Term) -> tuple[float, float]:
    """The nearest constant bounds on either side of the samples."""
    inside = region.samples.values(of_atoms(x)).centre.mean()
    bounds = [Samples(1).values(b).centre[0] for b in bounds_on(region, x) if not unknowns(b)]
    return (
        max((b for b in bounds if b < inside), default=-math.inf),
        min((b for b in bounds if b > inside), default=math.inf),
    )


def _sign_at(curve: Curve, point: float) -> float:
    values = Samples(1, {curve.t: exactly(np.array([point]))})
    return float(values.signs(normal(curve.body))[0]) if math.isfinite(point) else math.nan


def by_cutting(region: Region, goal: Term) -> Theorem | None:
    """Cut at a zero, or cut off an end at which intervals cannot work and slopes can."""
    if len(unknowns(gap(goal))) != 1 or region.spent.count("cut") >= _MOST_CUTS:
        return None
    for curve, _ in curves(region, goal) if region.samples.size else ():
        if cut := _cut(curve):
            with suppress(Stuck):
                condition = relation(curve.x, "<=", cut[0].as_term())
                return region.after("cut").split(condition, lambda part: part.prove(goal))
    return None


def _cut(curve: Curve) -> list[Polynomial]:
    low, high = _extent(curve.region, curve.x)
    for start in usual_starts(curve):
        point = math.nan if unknowns(start) else Samples(1).values(start).centre[0]
        if low < point < high and _sign_at(curve, point) == 0:
            return [start]
    points, samples = _grid(curve, low, high)
    slopes = samples.signs(curve.slope)
    for end, side in ((low, 1), (high, -1)):
        if (sign := _sign_at(curve, end)) > 0:
            continue
        # The function must rise from a zero, and fall from an end where it has no value.
        wrong = np.flatnonzero(slopes[::side] * side * (1 if sign == 0 else -1) < 0)
        if not wrong.size:
            return []
        turn = points[::side][wrong[0]]
        is_right = np.abs(slopes[::side][: wrong[0]]) > 0
        if is_right.any():
            room = min(abs(turn - end), 2 + abs(turn))
            return [UNIT * _simplest(*sorted(turn - side * room * share for share in (0.2, 0.7)))]
    return []


def _simplest(low: float, high: float) -> Fraction:
    """A number between these, whose denominator is the least power of two."""
    scale = 1
    while math.ceil(low * scale) > high * scale:
        scale *= 2
    return Fraction(math.ceil(low * scale), scale)


def by_intervals(region: Region, goal: Term) -> Theorem | None:
    """A function that is well above zero between two bounds."""
    if len(unknowns(gap(goal))) != 1 or not region.samples.size:
        return None
    low, high = _extent(region, *unknowns(gap(goal)))
    for curve, divisor in curves(region, goal) if math.isfinite(low + high) else ():
        if not (_sign_at(curve, low) > 0 and _sign_at(curve, high) > 0):
            continue
        if any(
            not unknowns(start)
            and low < (at := Samples(1).values(start).centre[0]) < high
            and _sign_at(curve, at) == 0
            for start in usual_starts(curve)
        ):
            return None
        with suppress(Stuck):
            facts = [end.fact for end in ends(curve.x, region.facts) if end]
            # A bound such as pi/2 is replaced by a fraction just beyond it.
            for bound, side in ((low, 1), (high, -1)):
                beyond = Fraction(math.floor(side * bound * _GRID - 1), side * _GRID)
                facts.append(required(region.positive((of_atoms(curve.x) - UNIT * beyond) * side)))
            return undivided(region, goal, _Halving(curve).prove(facts, _MOST_HALVINGS), divisor)
    return None


class _Halving:
    def __init__(self, curve: Curve) -> None:
        self._curve, self._numbers = curve, Box(curve.region)
        self._goal = above_zero(curve.value, strict=True)

    def prove(self, facts: list[Theorem], depth: int) -> Theorem:
        curve, (low, high) = self._curve, ends(self._curve.x, facts)
        if not (low and high and depth):
            raise Stuck(self._goal)
        facts = [low.fact, high.fact]
        with suppress(Stuck):
            box = self._numbers.where(curve.x, between(of_atoms(curve.x), low.at, high.at, *facts))
            if proof := box.prove(self._goal):
                return proof
        with suppress(Stuck):
            return self._by_slope(low.at, high.at, facts)
        middle = _simplest(*(float(low.at + (high.at - low.at) * k / 5) for k in (2, 3)))
        if not _sign_at(curve, float(middle)) > 0:
            raise Stuck(self._goal)
        condition = relation(curve.x, "<=", middle)
        return steps.split(condition, lambda side: self.prove([*facts, side], depth - 1))

    def _by_slope(self, low: Fraction, high: Fraction, facts: list[Theorem]) -> Theorem:
        """From the value at one end, and bounds on the slope. These err by the width squared."""
        curve, x = self._curve, of_atoms(self._curve.x)
        width = (high - low) * Fraction(1025, 1024)
        first, last = high - width, low + width

        def slope(*bounds: Theorem) -> Interval:
            inside = between(of_atoms(curve.t), first, last, *facts, *bounds)
            return self._numbers.where(curve.t, inside).enclose(curve.slope)

        planned = slope()
        start, side = (first, 1) if planned.low + planned.high > 0 else (last, -1)
        value = self._numbers.enclose(curve.at(UNIT * start))
        way = between(x - UNIT * start, low - start, high - start, *facts)
        if value.low + times(planned, way).low <= 0:
            raise Stuck(self._goal)

        def conclude(given: list[Theorem]) -> Theorem:
            *bounds, change = given
            lower = [value.proofs()[0], times(slope(*bounds), way).proofs()[0]]
            slack = Product(value.low + times(planned, way).low)
            products = [slack, *(Product(1, [fact]) for fact in lower)]
            return rules.combine(self._goal, [(UNIT * side, change)], products)

        order = relation(start, "<", curve.x) if side > 0 else relation(curve.x, "<", start)
        ordered = required(Arithmetic(facts).prove(order, Effort.LINEAR))
        return curve.mean_value(curve.region.plus(*facts), ordered, conclude)
