"""The vectors sign x (point, 1), as integers over one unit. The rule only ever adds them up."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import gcd, lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc import limits
from exactperc.exact.points import TOTAL_BITS, Points

ENTRY_BITS = 8_192


@dataclass(frozen=True, eq=False)
class Patterns:
    """`rows` has the narrowest type that holds `largest`. Weights are counted in `unit` too."""

    rows: NDArray[Any]
    largest: int
    unit: Fraction
    start: list[int]

    def after(self, weights: list[int], updated: NDArray[Any]) -> list[int]:
        """The weights once each of the `updated` rows has been added, as often as it is listed."""
        distinct, counts = np.unique(updated, return_counts=True)
        dtype = np.int64 if self.largest * max(len(updated), 1) < 2**63 else object
        total = counts.astype(dtype) @ self.rows[distinct].astype(dtype)
        return [weight + change for weight, change in zip(weights, total.tolist(), strict=True)]

    def true(self, weights: list[int]) -> list[Fraction]:
        top, bottom = self.unit.as_integer_ratio()
        if bottom == 1:
            return [Fraction(weight * top) for weight in weights]
        return [Fraction(weight * top, bottom) for weight in weights]

    def signed(self) -> Points:
        values = self.rows if self.rows.dtype == object else self.rows.astype(np.int64)
        return Points(values, (self.unit,) * len(self.start))


def to_patterns(
    points: Points, signs: NDArray[np.int8], bias: bool, start: Sequence[Fraction]
) -> Patterns:
    values, scales = _integer_values(points)
    count, dimension = values.shape
    ratios = [number.as_integer_ratio() for number in (*scales, *[Fraction(1)] * bias, *start)]
    top, bottom = gcd(*(a for a, _ in ratios)) or 1, 1
    what = "the size in bits of the data and the start, over one denominator,"
    for denominator in {b for _, b in ratios}:
        bottom = lcm(bottom, denominator)
        limits.require_within(bottom.bit_length(), ENTRY_BITS, what)
    whole = [a // top * (bottom // b) for a, b in ratios]
    factors, first = (
        whole[: dimension + bias],
        whole[dimension + bias :] or [0] * (dimension + bias),
    )

    size = max(int(values.max(initial=1)), -int(values.min(initial=0)))
    largest = max([size * factor for factor in factors[:dimension]] + factors[dimension:] + [1])
    bits = max([largest, *map(abs, first)]).bit_length()
    limits.require_within(bits, ENTRY_BITS, what)
    limits.require_within(bits * values.size, TOTAL_BITS, f"{what} in all,")

    dtypes = ((2**15, np.int16), (2**31, np.int32), (2**63, np.int64))
    rows = np.ones((count, len(factors)), next((t for n, t in dtypes if largest < n), object))
    rows[:, :dimension] = values
    if any(factor != 1 for factor in factors):
        rows *= np.array(factors, rows.dtype)
    rows *= signs[:, None].astype(rows.dtype)
    return Patterns(rows, largest, Fraction(top, bottom), first)


def _integer_values(points: Points) -> tuple[NDArray[Any], tuple[Fraction, ...]]:
    if points.values.dtype.kind == "f":
        # Whole numbers often come as doubles, and are quick to recognize.
        with np.errstate(invalid="ignore"):
            whole = points.values.astype(np.int32)
        if (whole == points.values).all():
            return whole, points.scales
        points = points.integral()
    return points.values, points.scales
