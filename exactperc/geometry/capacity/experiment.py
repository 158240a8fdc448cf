"""Seeded trials: each is one sequence of patterns with random labels."""

from bisect import bisect_left
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import ceil, inf
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc import limits
from exactperc.counting.cover import cover_probability
from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import to_digits, to_integer
from exactperc.exact.points import Points, as_points
from exactperc.exact.tasks import Progress, run_tasks
from exactperc.geometry.capacity.gardner import critical_load
from exactperc.geometry.capacity.result import Capacity, CurvePoint
from exactperc.geometry.capacity.trials import is_feasible, seems_feasible
from exactperc.geometry.confidence import LARGEST_SEED, confidence_interval
from exactperc.geometry.separation.problem import DIMENSION
from exactperc.geometry.volume import body, volume
from exactperc.geometry.volume.patterns import Patterns, to_margin
from exactperc.geometry.volume.sampling import QUICK_SAMPLES

TRIALS = 10_000_000
VOLUMES = 1_000
SIZES = 1_000
LARGEST_SIZE = 20_000
RANDOM_PATTERNS = ("gaussian", "signs")


def capacity(
    N: Any = None,
    *,
    patterns: Any = "gaussian",
    trials: Any = 200,
    seed: Any = 0,
    sizes: Iterable[Any] | None = None,
    kappa: Any = 0,
    volumes: Any = 0,
    digits: int = 20,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Capacity:
    """The fraction of random labellings of P patterns that some weights meet with margin kappa.

    `patterns` is "gaussian", "signs", or a table whose rows are drawn without replacement.
    `sizes` are the values of P; by default they run up to twice the critical load. At each, log V
    is estimated in the first `volumes` trials that have a solution. A seed fixes the result.
    """
    given = None if isinstance(patterns, str) else as_points(patterns, "patterns")
    if given is None and patterns not in RANDOM_PATTERNS:
        raise InputError(f"patterns must be 'gaussian', 'signs' or a table, not {quoted(patterns)}")
    if given is None and N is None:
        raise InputError("N must be given for random patterns")
    N = given.shape[1] if given is not None and N is None else N
    N = to_integer(N, "N", least=1, most=DIMENSION)
    if given is not None and given.shape[1] != N:
        raise InputError(f"N is {N}, but the patterns have {given.shape[1]} columns")
    trials = to_integer(trials, "trials", least=1, most=TRIALS)
    seed = to_integer(seed, "seed", least=0, most=LARGEST_SEED)
    margin, digits = to_margin(kappa), to_digits(digits)
    volumes = to_integer(volumes, "volumes", least=0, most=VOLUMES)
    if volumes:
        limits.require_within(N, body.DIMENSION, "with volumes, N")
    chosen = _sizes(sizes, N, given, margin)
    experiment = _Experiment(N, patterns if given is None else given, chosen, margin, seed)

    step = ceil(trials / 100)
    batches = [range(first, min(first + step, trials)) for first in range(0, trials, step)]
    lengths = np.concatenate(
        list(run_tasks(experiment.lengths, batches, executor=executor, progress=progress))
    )
    curve, measured = [], []
    for index, P in enumerate(chosen):
        k = len(feasible := np.flatnonzero(lengths > index))
        interval = confidence_interval(k, trials)
        curve.append(CurvePoint(P, k, Fraction(k, trials), interval, cover_probability(P, N)))
        measured += [(P, trial) for trial in feasible[:volumes].tolist()]
    found: dict[int, list[float]] = {P: [] for P in chosen if volumes}
    logarithms = run_tasks(experiment.log_volume, measured, executor=executor, progress=progress)
    for (P, _), logarithm in zip(measured, logarithms, strict=True):
        found[P].append(logarithm)
    medians = tuple(median(values) if values else None for values in found.values())
    kind, source = (patterns, "binary") if given is None else ("given", given.source)
    return Capacity(N, kind, trials, seed, source, tuple(curve), margin, digits, volumes, medians)


def _sizes(sizes: Iterable[Any] | None, N: int, given: Points | None, kappa: Fraction) -> list[int]:
    available = LARGEST_SIZE if given is None else len(given)
    if not available:
        raise InputError("patterns must have at least one row")
    if sizes is None:
        last = 2 * N * Fraction(str(critical_load(kappa, 3)))
        return sorted({min(ceil(last * step / 40), available) for step in range(1, 41)})
    if isinstance(sizes, str) or not isinstance(sizes, Iterable):
        raise InputError(f"sizes must be a list of whole numbers, not {quoted(sizes)}")
    chosen: set[int] = set()
    for size in sizes:
        chosen.add(to_integer(size, "each of sizes", least=1, most=LARGEST_SIZE))
        limits.require_within(len(chosen), SIZES, "the number of sizes")
    if not chosen:
        raise InputError("sizes must hold at least one value of P")
    if max(chosen) > available:
        raise InputError(f"sizes has {max(chosen)}, but there are only {available} patterns")
    return sorted(chosen)


@dataclass(frozen=True)
class _Experiment:
    N: int
    patterns: str | Points
    sizes: list[int]
    kappa: Fraction
    seed: int

    def lengths(self, trials: range) -> NDArray[np.int16]:
        """For each of these trials, how many of the sizes have a solution."""
        return np.array([self._length(self._draw(trial)) for trial in trials], np.int16)

    def log_volume(self, task: tuple[int, int]) -> float:
        """Solutions too thin to measure rank below all others."""
        P, trial = task
        patterns = self._draw(trial).take(slice(P))
        result = volume(
            patterns.points, patterns.signs, kappa=self.kappa, samples=QUICK_SAMPLES, seed=trial
        )
        return -inf if result.log_value is None else result.log_value

    def _draw(self, trial: int) -> Patterns:
        random, P = np.random.default_rng([trial, self.seed]), self.sizes[-1]
        if isinstance(self.patterns, Points):
            points = self.patterns.take(random.choice(len(self.patterns), P, replace=False))
            coins = random.standard_normal(P)
        else:
            draws = random.standard_normal((P, self.N + 1))
            values, coins = draws[:, 1:], draws[:, 0]
            points = as_points(values if self.patterns == "gaussian" else _signs(values))
        return Patterns(points, _signs(coins))

    def _length(self, patterns: Patterns) -> int:
        """A trial's first P patterns have a solution up to some P, and none beyond it.

        So two certified answers, one on each side of that point, settle every size.
        """

        @cache
        def is_met(P: int) -> bool:
            return is_feasible(patterns.take(slice(P)), self.kappa)

        def seems_unmet(P: int) -> bool:
            return not seems_feasible(patterns.take(slice(P)), self.kappa)

        count = bisect_left(self.sizes, True, key=seems_unmet)
        while count and not is_met(self.sizes[count - 1]):
            count -= 1
        while count < len(self.sizes) and is_met(self.sizes[count]):
            count += 1
        return count


def _signs(values: Any) -> Any:
    return np.where(values > 0, 1, -1).astype(np.int8)
