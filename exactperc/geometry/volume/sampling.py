"""Seeded weights from the sphere, and the margins that they achieve."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction

import numpy as np

from exactperc.exact.real import Real
from exactperc.geometry.confidence import confidence_interval
from exactperc.geometry.volume.patterns import Floats, Patterns, log2_of

DIGITS = 4
_BATCH = 2**15
_FIELDS_AT_ONCE = 2**18


@dataclass(frozen=True)
class Estimate:
    """What `samples` seeded weights suggest. `interval` has at least 95% confidence."""

    value: Fraction
    interval: tuple[float, float]
    samples: int
    seed: int

    def bounds(self) -> list[str]:
        """The interval, rounded outwards."""
        ends = zip(self.interval, (ROUND_FLOOR, ROUND_CEILING), strict=True)
        rounded = (Context(DIGITS, way).create_decimal_from_float(end) for end, way in ends)
        return [str(Real.exact(Fraction(end), DIGITS)) for end in rounded]


def estimate(patterns: Patterns, kappa: Fraction, samples: int, seed: int) -> Estimate:
    batches = margins(patterns, samples, seed, log2_of(kappa) if kappa else None)
    hits = sum(np.count_nonzero(batch >= 1) if kappa else len(batch) for batch in batches)
    return from_hits(int(hits), samples, seed)


def from_hits(hits: int, samples: int, seed: int) -> Estimate:
    """The samples cover half of the sphere, and the other half holds no solution."""
    low, high = confidence_interval(hits, samples)
    return Estimate(Fraction(hits, 2 * samples), (low / 2, high / 2), samples, seed)


def default_samples(rows: int) -> int:
    """A million, or fewer where each solution must be tried on thousands of rows."""
    return max(1_000, min(1_000_000, 2_000_000_000 // rows))


def margins(
    patterns: Patterns, samples: int, seed: int, log2_unit: float | None
) -> Iterator[Floats]:
    """In batches, the least field of each sample that has no negative one, in the given unit.

    Samples are uniform on the half of the sphere that one pattern allows. With no unit, only the
    number of margins means anything.
    """
    random = np.random.default_rng(seed)
    rows, log2_lengths = patterns.polar()
    if log2_unit is not None:
        rows *= np.exp2((log2_lengths - log2_unit).clip(-500, 500))[:, None]
    # A table's first rows are often alike, and would rule out few samples.
    rows = rows[random.permutation(len(rows))]
    # In this basis row k involves only k + 1 coordinates, so most samples fail before the rest
    # of theirs are drawn.
    dimension = rows.shape[1]
    rows = rows @ np.linalg.qr(rows[:dimension].T)[0]
    batch = max(1, min(_BATCH, 2**23 // rows.shape[1]))
    for done in range(0, samples, batch):
        yield _margins(rows, dimension, min(batch, samples - done), random)


def _margins(rows: Floats, dimension: int, samples: int, random: np.random.Generator) -> Floats:
    weights = np.copysign(random.standard_normal((1, samples)), rows[0, 0])
    least = weights[0] * rows[0, 0]
    start = 1
    while start < len(rows) and len(least):
        stop = start + max(1, min(start // 2, _FIELDS_AT_ONCE // len(least)))
        if missing := min(stop, rows.shape[1]) - len(weights):
            weights = np.vstack([weights, random.standard_normal((missing, len(least)))])
        least = np.minimum(least, (rows[start:stop, : len(weights)] @ weights).min(axis=0))
        if len(kept := np.flatnonzero(least >= 0)) < len(least):
            weights, least = weights.take(kept, axis=1), least[kept]
        start = stop
    squares = np.einsum("ij,ij->j", weights, weights)
    if undrawn := dimension - len(weights):
        squares += random.chisquare(undrawn, len(least))
    return np.asarray(least / np.sqrt(squares))
