"""Rosenblatt's rule: go round the rows, and add each signed pattern whose field is not positive.

One loop serves three kinds of number. Python's integers are always right. Machine integers are used
where no field can overflow. Otherwise doubles take each step that a proved error bound decides, and
leave the others to Python's integers. All three take exactly the same steps.
"""

import itertools
from collections.abc import Callable
from functools import cached_property
from math import isqrt, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc.exact.compiled import compiled
from exactperc.kernel import linear
from exactperc.networks.training.patterns import Patterns

# Work is counted in products. Python does this many in about the time that it takes to load numba.
_LOADING_WORK = 6_000_000
_INTERPRETED_RUNS = 2
_TINY = 20
_INTERPRETED_WORK = 200_000
_NATIVE_WORK = 200_000_000
_UPDATES_AT_ONCE = 2**14

Progress = Callable[[float, float], None] | None


@compiled
def _sweep(
    rows: Any, count: int, weights: Any, doubt: Any, step: int, stop: int, goal: int, trace: Any
) -> tuple[int, int, int]:
    """Go on from `step`, which visits row `step % count`. Returns the step, goal and updates made.

    Reaching `goal` means that every row in turn was right. Stops early at `stop`, at a field nearer
    to zero than `doubt`, or at a wrong row when `trace` has no room for its step.
    """
    width, i, updates = len(weights), step % count, 0
    while step < stop and step < goal:
        row, field = rows[i], 0
        for j in range(width):
            field += row[j] * weights[j]
        if field <= doubt:
            if field > -doubt or updates == len(trace):
                break
            row = rows[i]  # Taken afresh: kept across the branch, numba would count references.
            for j in range(width):
                weights[j] += row[j]
            trace[updates] = step
            updates += 1
            goal = step + count + 1
        step += 1
        i = i + 1 if i + 1 < count else 0
    return step, goal, updates


class _Lists(dict[int, list[int]]):
    """An array's rows as lists of Python integers, each made when it is first needed."""

    def __init__(self, rows: NDArray[Any]) -> None:
        self.rows = rows

    def __missing__(self, i: int) -> list[int]:
        row: list[int] = self.rows[i].tolist()
        self[i] = row
        return row


class Run:
    """The state of one training run. `at_limit` means that it needs an update it may not make."""

    # Counts the runs of this process. One that keeps training is better off with machine code.
    _numbers = itertools.count()

    def __init__(self, patterns: Patterns, max_updates: int) -> None:
        self.patterns, self.max_updates = patterns, max_updates
        self.count, self.width = len(patterns.rows), len(patterns.start)
        self.weights = list(patterns.start)
        self.step, self.goal, self.updates = 0, self.count, 0
        self.at_limit = False
        self._traces: list[NDArray[np.int64]] = [np.zeros(0, np.int64)]
        self._lists = _Lists(patterns.rows)
        self._exact_steps = 0
        habitual = patterns.rows.size > _TINY and next(self._numbers) >= _INTERPRETED_RUNS
        self._work = _LOADING_WORK if habitual else 0

        # An update is made only at a field <= 0, so it adds at most R^2 to the squared length of
        # the weights. No partial sum of a field exceeds the product of the two lengths.
        radius_squared = max(self.width, 1) * patterns.largest**2
        length_squared = sum(w * w for w in self.weights) + max_updates * radius_squared
        self._fits_words = isqrt(radius_squared * length_squared) < 2**63 - 1

    @property
    def converged(self) -> bool:
        return self.step == self.goal

    def steps(self) -> NDArray[np.int64]:
        """The step at which each update was made."""
        return np.concatenate(self._traces)

    def go_on(self, passes: int, progress: Progress) -> None:
        """Until convergence, the limit on updates, or the end of this pass."""
        while not (self.converged or self.at_limit) and self.step < passes * self.count:
            self._advance(passes * self.count)
            if progress:
                progress(self.updates, self.max_updates)
            if self.converged and "_doubles" in vars(self):
                self._check_weights()

    def finish(self, passes: int, progress: Progress) -> None:
        """Make these passes, and then look whether the last update was enough."""
        self.go_on(passes, progress)
        at_limit, self.max_updates = self.at_limit, self.updates
        self.go_on(passes + 1, None)
        self.at_limit = at_limit

    def _check_weights(self) -> None:
        for start in range(0, self.count, 2**12):
            linear.check_weights(self.patterns.rows[start : start + 2**12].tolist(), self.weights)

    def _advance(self, stop: int) -> None:
        """A fraction of a second's work, so that Ctrl-C is heard."""
        if self._work + self.patterns.rows.size < _LOADING_WORK:
            self._in_python(stop)
        elif self._fits_words:
            self._in_words(stop)
        else:
            self._in_doubles(stop)

    def _in_python(self, stop: int) -> None:
        cost = (self.width + 3) * (1 + self.patterns.largest.bit_length() // 200) ** 2
        before, stop = self.step, min(stop, self.step + _INTERPRETED_WORK // cost + 1)
        trace = self._record(_sweep, self._lists, self.weights, 0, stop)
        self._note_limit(stop)
        self._work += (self.step - before + len(trace)) * cost

    def _in_words(self, stop: int) -> None:
        weights, stop = np.array(self.weights, np.int64), self._native_stop(stop)
        self._record(_sweep.native, self.patterns.rows, weights, 0, stop)
        self.weights = weights.tolist()
        self._note_limit(stop)

    def _in_doubles(self, stop: int) -> None:
        rows, scale = self._doubles
        weights = np.array([weight / scale for weight in self.weights])
        # Entries are at most 1, so rows are no longer than R = sqrt(n). Through k more updates the
        # weights are no longer than W = |w| + R sqrt(k). With u = 2^-53, each update moves the
        # doubles at most u (2R + W) from the truth, and the dot product adds (n + 2) u R W. The
        # bound is over twice that, which covers underflow and terms of second order.
        radius, k = sqrt(self.width), _UPDATES_AT_ONCE
        length = float(np.linalg.norm(weights)) + radius * sqrt(k)
        doubt = 2.0**-51 * radius * length * (k + self.width + 3)

        before, native_stop = self.step, self._native_stop(stop)
        trace = self._record(_sweep.native, rows, weights, doubt, native_stop)
        self.weights = self.patterns.after(self.weights, trace % self.count)
        if self.step < min(native_stop, self.goal):
            # Where doubles decide little, stay longer with the integers.
            stalled = self.step - before < 1_000
            self._exact_steps = min(2 * self._exact_steps + 1, _INTERPRETED_WORK) if stalled else 1
            self._in_python(min(stop, self.step + self._exact_steps))

    @cached_property
    def _doubles(self) -> tuple[NDArray[np.float64], int]:
        """The rows divided by a power of two that brings them, and the start, within [-1, 1]."""
        rows = self.patterns.rows
        scale = 1 << max([self.patterns.largest, *map(abs, self.patterns.start)]).bit_length()
        if scale < 2**1000:
            return rows.astype(float) / float(scale), scale
        return (rows.astype(object) / scale).astype(float), scale

    def _native_stop(self, stop: int) -> int:
        return min(stop, self.step + _NATIVE_WORK // (self.width + 3) + 1)

    def _record(
        self, sweep: Any, rows: Any, weights: Any, doubt: float, stop: int
    ) -> NDArray[np.int64]:
        trace = np.empty(min(self.max_updates - self.updates, _UPDATES_AT_ONCE), np.int64)
        self.step, self.goal, updates = sweep(
            rows, self.count, weights, doubt, self.step, stop, self.goal, trace
        )
        self.updates += updates
        self._traces.append(trace[:updates].copy())
        return self._traces[-1]

    def _note_limit(self, stop: int) -> None:
        """An exact sweep that ends early has met a wrong row."""
        self.at_limit = self.updates == self.max_updates and self.step < min(stop, self.goal)
