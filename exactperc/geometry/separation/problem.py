"""Labelled points, as the signed integer rows that the kernel checks."""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import gcd
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import to_flag
from exactperc.exact.points import Points

# Exact work grows as the fourth power of this: the lesser of the numbers of rows and columns.
DIMENSION = 2_000
# Rows whose lengths differ by more bits than this are worth bringing to one length.
_UNEVEN_BITS = 128

Chosen = list[int] | NDArray[Any] | slice
ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Problem:
    """`method` is "exact" to do without floating-point guesses, and otherwise "auto"."""

    points: Points
    signs: NDArray[np.int8]
    bias: bool
    method: str = "auto"

    def __post_init__(self) -> None:
        to_flag(self.bias, "bias")
        if self.method not in ("auto", "exact"):
            raise InputError(f"method must be 'auto' or 'exact', not {quoted(self.method)}")
        if not len(self.points):
            raise InputError("X must have at least one row")
        what = "the lesser of the numbers of rows and columns"
        limits.require_within(min(self.points.shape), DIMENSION, what)

    @property
    def width(self) -> int:
        """The number of weights, a bias among them."""
        return self.points.shape[1] + bool(self.bias)

    @property
    def is_guessed(self) -> bool:
        """On a tiny problem exact arithmetic is as quick as floats, and spares loading SciPy."""
        return self.method == "auto" and self.points.values.size > 80

    @property
    def is_unbounded(self) -> bool:
        """With a bias and one class, the hyperplane can be as far away as we like."""
        return bool(self.bias and self.signs.min() == self.signs.max())

    def signed(self, chosen: Chosen = ALL) -> Points:
        """sign x (point, 1) for the chosen rows, or sign x point; the values are integers."""
        points = self.points.take(chosen)
        points = points.with_bias() if self.bias else points
        values = points.values
        if values.dtype.kind == "i" and values.min(initial=0) == -(2**63):
            values = values.astype(object)  # Its negative is no int64.
        return Points(values * self.signs[chosen, None], points.scales).integral()

    def levelled(self) -> tuple["Problem", list[Fraction]] | None:
        """If the rows' sizes are far apart: the problem with rows of one size, and their factors.

        Without a bias, a positive factor on a row changes neither the weights nor the conflicts.
        """
        if self.bias:
            return None
        whole = self.points.integral()
        rows = whole.integer_rows()
        lengths = set(map(_length, rows)) - {0}
        if not lengths or max(lengths) - min(lengths) <= _UNEVEN_BITS:
            return None
        divisors = [gcd(*row) or 1 for row in rows]
        rows = [[entry // by for entry in row] for row, by in zip(rows, divisors, strict=True)]
        longest = max(map(_length, rows))
        powers = [1 << longest - _length(row) for row in rows]
        points = replace(whole, values=np.array(rows, object) * np.array(powers, object)[:, None])
        return replace(self, points=points), list(map(Fraction, powers, divisors))

    def groups(self) -> list[int]:
        """A free bias asks for the nearest points of two hulls, one for each class."""
        return (self.signs > 0).astype(int).tolist() if self.bias else [0] * len(self.signs)


def sorted_sample(points: Points) -> NDArray[Any]:
    """A few dozen of each column's values, in order: enough to tell its usual place and size."""
    return np.sort(points.values[:: len(points) // 32 + 1], axis=0)


def _length(row: list[int]) -> int:
    return max(map(abs, row), default=0).bit_length()
