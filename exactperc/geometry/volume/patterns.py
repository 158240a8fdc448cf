"""Patterns times their labels: the vectors that a solution must point along."""

from dataclasses import dataclass
from fractions import Fraction
from math import log2
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import to_fraction
from exactperc.exact.points import Points
from exactperc.kernel.linear import in_row_units

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Patterns:
    points: Points
    signs: NDArray[np.int8]

    def take(self, rows: NDArray[Any] | slice) -> "Patterns":
        return Patterns(self.points.take(rows), self.signs[rows])

    def nonzero(self) -> "Patterns":
        kept = (self.points.values != 0).any(axis=1)
        return self if kept.all() else self.take(kept)

    def integers(self, kappa: Fraction = Fraction(0)) -> tuple[list[list[int]], int]:
        """The signed rows and a margin, all times one positive number, which keeps every angle."""
        whole = self.points.integral()
        (*scales, margin), _ = in_row_units([1] * (whole.shape[1] + 1), [*whole.scales, kappa])
        rows = whole.values.astype(object) * np.array(scales, object) * self.signs[:, None]
        return rows.tolist(), margin

    def polar(self) -> tuple[Floats, Floats]:
        """Nonzero signed rows as unit vectors, good to a few ulps, and log2 of their lengths."""
        rows = np.asarray(self.points)
        peaks = np.abs(rows).max(axis=1)
        extreme = np.flatnonzero((peaks < 1e-280) | (peaks > 1e280))
        peaks[extreme] = 1
        rows /= peaks[:, None]
        sizes = np.log2(peaks)
        for index, row in zip(extreme, self.points.fractions(extreme), strict=True):
            peak = max(map(abs, row))
            rows[index], sizes[index] = [entry / peak for entry in row], log2_of(peak)
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
        return rows * (self.signs / lengths)[:, None], sizes + np.log2(lengths)

    def on_unit_sphere(self, kappa: Fraction) -> tuple[Floats, Floats]:
        """Unit rows, and the product with each that unit weights need, where solutions exist."""
        units, log2_lengths = self.polar()
        return units, np.exp2(log2_of(kappa) - log2_lengths) if kappa else np.zeros(len(units))


def to_margin(kappa: Any) -> Fraction:
    if (margin := to_fraction(kappa, "kappa")) < 0:
        raise InputError(f"kappa must be at least 0, not {quoted(kappa)}")
    return margin


def unit_vector(integers: list[int]) -> Floats:
    peak = max(map(abs, integers))
    vector = np.array([entry / peak for entry in integers])
    return np.asarray(vector / np.linalg.norm(vector))


def log2_of(value: Fraction) -> float:
    """Also outside the range of doubles."""
    return log2(value.numerator) - log2(value.denominator)
