"""The experiment behind Cover's curve: how often random labels are separable."""

from bisect import bisect_left
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from exactperc import limits
from exactperc.counting.cover import cover_probability, model_name
from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import exact_text, to_integer
from exactperc.exact.points import Points, as_points
from exactperc.exact.tasks import Progress, run_tasks
from exactperc.geometry.confidence import LARGEST_SEED, LEVEL, confidence_interval
from exactperc.geometry.separation.guesses import guess_separation
from exactperc.geometry.separation.problem import DIMENSION, Problem
from exactperc.geometry.separation.search import decide
from exactperc.results import Result

TRIALS = 10_000_000
SIZES = 1_000
LARGEST_SIZE = 20_000
RANDOM_PATTERNS = ("gaussian", "signs")


class Estimate(NamedTuple):
    """At one P: how many trials were separable, their fraction, its interval and Cover's value."""

    P: int
    separable: int
    fraction: Fraction
    interval: tuple[float, float]
    cover: Fraction


@dataclass(frozen=True)
class Capacity(Result):
    """`patterns` is "gaussian", "signs" or "given"."""

    N: int
    patterns: str
    trials: int
    seed: int
    source: str
    curve: tuple[Estimate, ...]
    level = "sampled"

    def to_json(self, first_row: int = 0) -> dict[str, Any]:
        curve = [
            {
                "P": point.P,
                "alpha": exact_text(Fraction(point.P, self.N)),
                "separable": point.separable,
                "fraction": exact_text(point.fraction),
                "interval": list(map(repr, point.interval)),
                "cover": exact_text(point.cover),
            }
            for point in self.curve
        ]
        return {
            "N": self.N,
            "patterns": self.patterns,
            "trials": self.trials,
            "seed": self.seed,
            "curve": curve,
            "confidence": str(LEVEL),
            "model": model_name(False),
            "input": self.source,
            "level": self.level,
        }

    def summary(self, first_row: int = 0) -> dict[str, str]:
        rows = {
            str(P): f"{P / self.N:<7.3g}{float(fraction):<11.4f}{low:.4f} to {high:.4f}  "
            f"{float(cover):.4f}"
            for P, _, fraction, (low, high), cover in self.curve
        }
        return {
            "P": f"alpha  separable  {LEVEL:.0%} interval      Cover",
            **rows,
            "patterns": f"{self.patterns}, N = {self.N}",
            "model": model_name(False),
            "evidence": f"{self.level}: {self.trials:,} certified trials, seed {self.seed}",
        }


def capacity(
    N: Any = None,
    *,
    patterns: Any = "gaussian",
    trials: Any = 200,
    seed: Any = 0,
    sizes: Iterable[Any] | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Capacity:
    """The fraction of random labellings of P patterns that are separable through the origin.

    `patterns` is "gaussian", "signs", or a table whose rows are drawn without replacement.
    `sizes` are the values of P; by default they run up to 4N. A seed fixes the result.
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
    experiment = _Experiment(N, patterns if given is None else given, _sizes(sizes, N, given), seed)

    batches = [range(first, trials, 100) for first in range(min(trials, 100))]
    counts = sum(run_tasks(experiment.count, batches, executor=executor, progress=progress))
    curve = tuple(
        Estimate(P, k, Fraction(k, trials), confidence_interval(k, trials), cover_probability(P, N))
        for P, k in zip(experiment.sizes, np.asarray(counts).tolist(), strict=True)
    )
    if given is None:
        return Capacity(N, patterns, trials, seed, "binary", curve)
    return Capacity(N, "given", trials, seed, given.source, curve)


def _sizes(sizes: Iterable[Any] | None, N: int, given: Points | None) -> list[int]:
    available = LARGEST_SIZE if given is None else len(given)
    if not available:
        raise InputError("patterns must have at least one row")
    if sizes is None:
        return sorted({min(-(-tenths * N // 10), available) for tenths in range(1, 41)})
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
    seed: int

    def count(self, trials: range) -> Any:
        """For each size, how many of these trials are separable."""
        counts = np.zeros(len(self.sizes), int)
        for trial in trials:
            counts[: self._sizes_separable(*self._draw(trial))] += 1
        return counts

    def _draw(self, trial: int) -> tuple[Points, Any]:
        random, P = np.random.default_rng([trial, self.seed]), self.sizes[-1]
        if isinstance(self.patterns, Points):
            points = self.patterns.take(random.choice(len(self.patterns), P, replace=False))
            coins = random.standard_normal(P)
        else:
            draws = random.standard_normal((P, self.N + 1))
            values, coins = draws[:, 1:], draws[:, 0]
            points = as_points(values if self.patterns == "gaussian" else _signs(values))
        return points, _signs(coins)

    def _sizes_separable(self, points: Points, signs: Any) -> int:
        """A trial is one sequence of patterns, and its first P are separable up to some point.

        So two certified answers, one on each side of that point, settle every size.
        """

        def first(P: int) -> Problem:
            return Problem(points.take(slice(P)), signs[:P], bias=False)

        @cache
        def is_separable(P: int) -> bool:
            return decide(first(P)).weights is not None

        def seems_inseparable(P: int) -> bool:
            problem = first(P)
            if problem.is_guessed:
                return guess_separation(problem).normal is None
            return not is_separable(P)

        count = bisect_left(self.sizes, True, key=seems_inseparable)
        while count and not is_separable(self.sizes[count - 1]):
            count -= 1
        while count < len(self.sizes) and is_separable(self.sizes[count]):
            count += 1
        return count


def _signs(values: Any) -> Any:
    return np.where(values > 0, 1, -1).astype(np.int8)
