"""Labelled points, as the signed integer rows that the kernel checks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import to_flag
from exactperc.exact.points import Points
from exactperc.kernel.linear import Rows

# Exact work grows as the fourth power of this: the lesser of the numbers of rows and columns.
DIMENSION = 2_000

# Up to this many entries, exact arithmetic is as quick as floats.
_TINY_ENTRIES = 80
# Up to these sizes, a whole exact search ends sooner than SciPy would load.
_SMALL_COLUMNS, _SMALL_ENTRIES = 14, 20_000

Chosen = list[int] | NDArray[Any] | slice
ALL = slice(None)


@dataclass(frozen=True, eq=False)
class SeparationProblem:
    """`method` says which problems do without floating-point guesses.

    With "exact" all do, and with "auto" only tiny ones. With "once" small ones do too, which suits
    a program that asks only once and so would load SciPy just for that.
    """

    points: Points
    signs: NDArray[np.int8]
    bias: bool
    method: str = "auto"

    def __post_init__(self) -> None:
        to_flag(self.bias, "bias")
        if self.method not in ("auto", "once", "exact"):
            raise InputError(f"method must be 'auto', 'once' or 'exact', not {quoted(self.method)}")
        if not len(self.points):
            raise InputError("X must have at least one row")
        what = "the lesser of the numbers of rows and columns"
        limits.require_within(min(self.points.shape), DIMENSION, what)

    @classmethod
    def of_rows(cls, rows: Rows, scales: Sequence[Fraction], method: str) -> "SeparationProblem":
        """The problem whose signed rows are these integers, with column j times `scales[j]`."""
        values = np.array(rows, object)
        with suppress(OverflowError):
            values = values.astype(np.int64)
        return cls(Points(values, tuple(scales)), np.ones(len(rows), np.int8), False, method)

    @property
    def width(self) -> int:
        """The number of weights, a bias among them."""
        return self.points.shape[1] + bool(self.bias)

    @property
    def is_guessed(self) -> bool:
        values = self.points.values
        if self.method == "once" and values.dtype != object:
            is_small = min(values.shape) <= _SMALL_COLUMNS and values.size <= _SMALL_ENTRIES
            return not is_small
        return self.method != "exact" and values.size > _TINY_ENTRIES

    @property
    def is_unbounded(self) -> bool:
        """With a bias and one class, the hyperplane can be as far away as we like."""
        return bool(self.bias and self.signs.min() == self.signs.max())

    def signed(self, chosen: Chosen = ALL) -> Points:
        """sign x (point, 1) for the chosen rows, or sign x point; the values are integers."""
        points = self.points.take(chosen)
        points = points.with_bias() if self.bias else points
        return Points(negatable(points.values) * self.signs[chosen, None], points.scales).integral()

    def rounded(self, chosen: list[int]) -> NDArray[np.float64]:
        """Whole numbers within 1 of the chosen signed rows, once each column is scaled to 2^50."""
        points = self.points.take(chosen)
        floats, _ = (points.with_bias() if self.bias else points).unit_columns()
        # The doubles are within 2^-53 of the truth, so these integers are within 1/8 + 1/2.
        return np.asarray(np.rint(floats * self.signs[chosen, None] * 2.0**50))

    def groups(self) -> list[int]:
        """A free bias asks for the nearest points of two hulls, one for each class."""
        return (self.signs > 0).astype(int).tolist() if self.bias else [0] * len(self.signs)


def negatable(values: NDArray[Any]) -> NDArray[Any]:
    """The negative of the least int64 is no int64."""
    is_least = values.dtype.kind == "i" and values.min(initial=0) == -(2**63)
    return values.astype(object) if is_least else values


def sorted_sample(points: Points) -> NDArray[Any]:
    """A few dozen of each column's values, in order: enough to tell its usual place and size."""
    return np.sort(points.values[:: len(points) // 32 + 1], axis=0)
