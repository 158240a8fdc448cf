"""Seeded weights from the sphere, and the margins that they achieve."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from exactperc.exact.tasks import Progress, run_tasks
from exactperc.geometry.confidence import confidence_interval, stream
from exactperc.geometry.volume.estimate import Estimate
from exactperc.geometry.volume.patterns import Floats, Patterns, log2_of

# Enough for one point of a figure.
QUICK_SAMPLES = 100_000
_BATCH = 2**15
_FIELDS_AT_ONCE = 2**18
# Below this share of hits, or this number, the walk is the more accurate.
_RAREST, _FEWEST_HITS = 1e-3, 100


def sees_enough(patterns: Patterns, kappa: Fraction, samples: int, seed: int) -> bool:
    """Judged on weights of its own, since a choice made on the same ones would bias them."""
    tried = min(_BATCH, default_samples(len(patterns.signs)))
    share = _hits(margins(patterns, tried, seed, _unit(kappa), purpose="trial"), kappa) / tried
    return share >= max(_RAREST, _FEWEST_HITS / samples)


def estimate(
    patterns: Patterns, kappa: Fraction, samples: int, seed: int, progress: Progress | None
) -> Estimate:
    batches = margins(patterns, samples, seed, _unit(kappa), progress=progress)
    return from_hits(_hits(batches, kappa), samples, seed)


def from_hits(hits: int, samples: int, seed: int) -> Estimate:
    """The samples cover half of the sphere, and the other half holds no solution."""
    low, high = map(Fraction, confidence_interval(hits, samples))
    value = Fraction(hits, 2 * samples) if hits else None
    return Estimate(value, (low / 2, high / 2), samples, seed, "direct")


def default_samples(rows: int) -> int:
    """A million, or fewer where each solution must be tried on thousands of rows."""
    return max(1_000, min(1_000_000, 2_000_000_000 // rows))


def margins(
    patterns: Patterns,
    samples: int,
    seed: int,
    log2_unit: float | None,
    *,
    purpose: str = "direct",
    progress: Progress | None = None,
) -> Iterator[Floats]:
    """In batches, the least field of each sample that has no negative one, in the given unit.

    Samples are uniform on the half of the sphere that one pattern allows. With no unit, only the
    number of margins means anything.
    """
    rows, log2_lengths = patterns.polar()
    if log2_unit is not None:
        rows *= np.exp2((log2_lengths - log2_unit).clip(-500, 500))[:, None]
    # A table's first rows are often alike, and would rule out few samples.
    rows = rows[stream(seed, "order").permutation(len(rows))]
    # In this basis row k involves only k + 1 coordinates, so most samples fail before the rest
    # of theirs are drawn.
    dimension = rows.shape[1]
    rows = rows @ np.linalg.qr(rows[:dimension].T)[0]
    batch = max(1, min(_BATCH, 2**23 // rows.shape[1]))

    def next_batch(done: int) -> Floats:
        return _margins(rows, dimension, min(batch, samples - done), stream(seed, purpose, done))

    return run_tasks(
        next_batch, range(0, samples, batch), progress=progress, frees_gil=True, ahead=64
    )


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


def _unit(kappa: Fraction) -> float | None:
    return log2_of(kappa) if kappa else None


def _hits(batches: Iterator[Floats], kappa: Fraction) -> int:
    return sum(int(np.count_nonzero(batch >= 1)) if kappa else len(batch) for batch in batches)
