"""Small integer weights near a given direction."""

import sys
from collections.abc import Iterator, Sequence
from math import log10
from operator import mul

from flint import fmpq, fmpz

from exactperc.exact.points import Points
from exactperc.geometry.feasibility import over_one_denominator, primitive
from exactperc.geometry.separation.problem import SeparationProblem, sorted_sample
from exactperc.kernel.linear import Rows

_TEN = fmpq(10)


def readable_weights(
    problem: SeparationProblem, normal: Sequence[fmpq], rows: Rows, scales: Sequence[fmpq]
) -> Iterator[list[int]]:
    """Ever finer roundings of `normal` that separate these signed rows, each with its bias last.

    The last rounding tried is `normal` itself. Trials are quickest with the tightest rows first.
    """
    units = _column_units(problem.points, problem.bias)
    ideal, _ = over_one_denominator(list(map(mul, normal, units)))
    steps, denominator = over_one_denominator([s / u for s, u in zip(scales, units, strict=False)])
    factors = list(map(int, steps))
    bias: list[fmpq] | None
    for rounded in _roundings(list(map(int, ideal))):
        integers = list(map(mul, rounded, factors))
        fields = (sum(map(mul, row, integers)) for row in rows)
        if not problem.bias:
            bias = [] if all(field > 0 for field in fields) else None
        elif room := _room_for_bias(rows, fields):
            bias = [_round_number_between(fmpq(room[0], denominator), fmpq(room[1], denominator))]
        else:
            bias = None
        if bias is not None:
            weights = [entry / unit for entry, unit in zip(rounded, units, strict=True)]
            yield primitive(over_one_denominator(weights + bias)[0])


def _column_units(points: Points, centred: bool) -> list[fmpq]:
    """Powers of ten that make unlike columns alike, so that each weight has few nonzero digits."""
    sample = sorted_sample(points)
    outliers = len(sample) // 8
    highs, lows = sample[-1 - outliers].tolist(), sample[outliers].tolist()
    orders = {}
    for j, (high, low, scale) in enumerate(zip(highs, lows, points.scales, strict=True)):
        if spread := high - low if centred else max(high, -low):
            finite = min(spread, sys.float_info.max) if isinstance(spread, float) else spread
            orders[j] = round(log10(finite) + log10(scale.numerator) - log10(scale.denominator))
    if max(orders.values(), default=0) - min(orders.values(), default=0) < 5:
        return [fmpq(1)] * len(highs)
    return [_TEN ** orders.get(j, 0) for j in range(len(highs))]


def _roundings(ideal: list[int]) -> Iterator[list[int]]:
    largest, size = max(map(abs, ideal)), 1
    while size < largest:
        twice, half, whole = 2 * size, largest, 2 * largest
        yield [(twice * entry + half) // whole for entry in ideal]
        size = size + 1 if size < 4 else size << max(size.bit_length() // 8, 1)
    yield ideal


def _room_for_bias(rows: Rows, fields: Iterator[int]) -> tuple[int, int] | None:
    """The open interval of biases that put every row on its side. Both classes must be there."""
    least: dict[int, int] = {}
    for row, field in zip(rows, fields, strict=True):
        sign = row[-1]
        if sign not in least or field < least[sign]:
            least[sign] = field
            if -sign in least and field + least[-sign] <= 0:
                return None
    return -least[1], least[-1]


def _round_number_between(low: fmpq, high: fmpq) -> fmpq:
    """A number with few digits, in the middle half of an interval."""
    middle, width = (low + high) / 2, high - low
    order = (fmpz(width.p).bit_length() - fmpz(width.q).bit_length()) * log10(2)
    step = _TEN ** (int(order) + 2)
    while True:
        for grid in (step, step / 2):
            nearest = (middle / grid + fmpq(1, 2)).floor() * grid
            if 4 * abs(nearest - middle) <= width:
                return nearest
        step /= 10
