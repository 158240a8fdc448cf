"""Cutting the walk into ranges of paths, each an independent task of bounded length."""

from bisect import bisect_right
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from math import comb
from typing import NamedTuple

import numpy as np

from exactperc.exact.compiled import SLOWDOWN, has_compiler
from exactperc.exact.tasks import cores, run_tasks
from exactperc.geometry.dichotomies.arrangement import Numbers
from exactperc.geometry.dichotomies.resources import Resources
from exactperc.geometry.dichotomies.walk import Exact, Found, Stack, walk

Path = tuple[int, ...]

# A task is planned at this many paths, or signs when listing. Whatever its plan, it hands back
# the rest of its range after about BUDGET nanoseconds, so that Ctrl-C is never kept waiting.
TASK_PATHS, TASK_SIGNS, BUDGET = 2_000_000, 2**22, 200_000_000
# A caller's executor may be far away: its tasks are longer, and there are always several.
REMOTE_FACTOR, REMOTE_TASKS = 5, 16
# A job of more paths is compiled if it can be, so asking about the compiler costs it nothing.
LONG_PATHS = 10**5


class Piece(NamedTuple):
    """What one task found, and the range that it left undone."""

    found: Found
    stopped: Path
    last: Path


@dataclass(frozen=True)
class Job:
    numbers: Numbers
    listing: bool
    budget: int

    def paths_before(self, row: int, free: int) -> int:
        """In general position, the paths whose next pivot comes before this row."""
        if self.listing:
            return sum(comb(row - 1, length) for length in range(free))
        return comb(row - 1, free - 1)

    def position(self, path: Path) -> int:
        return sum(self.paths_before(row, len(path) - d) for d, row in enumerate(path) if row)

    def path_at(self, position: int) -> Path:
        rank, row = self.numbers.value.shape
        path = [0] * rank
        for d in range(rank - 2 + self.listing):
            row = bisect_right(
                range(1, row), position, key=lambda i: self.paths_before(i, rank - d)
            )
            if not row:
                break
            path[d], position = row, position - self.paths_before(row, rank - d)
        return tuple(path)

    def cut(self, first: Path, last: Path, pieces: int) -> Iterator[tuple[Path, Path]]:
        """Ranges of one size in general position. Any other cuts would give the same answers."""
        start, end = self.position(first), self.position(last)
        cuts = (self.path_at(start + max(end - start, 0) * k // pieces) for k in range(1, pieces))
        inside = (path for path in cuts if first < path < last)
        return ((a, b) for a, b in pairwise(chain([first], inside, [last])) if a != b)

    def __call__(self, bounds: tuple[Path, Path]) -> Piece:
        numbers = self.numbers
        rank, size = numbers.value.shape
        stack, exact = workspace(numbers)
        most = self.paths_before(size, rank)
        room = min(most, TASK_SIGNS // size + 1) if self.listing else 0
        signs, bases = np.empty((room, size), np.int8), np.empty((room, rank), np.int64)
        found = Found(np.zeros(rank, np.int64), np.full(rank, -1), signs, bases)

        steps = min(most, 10**9) * (size if self.listing else 2) * rank
        run = walk.suited_to(steps * 1e-6 * (1 if numbers.small else 4 + len(exact.primes) / 4))
        first, last = map(np.array, bounds)
        with np.errstate(all="ignore"):
            listed = run(stack, exact, found, first, last, self.budget, numbers.small)
        found = found._replace(signs=signs[:listed], bases=bases[:listed])
        return Piece(found, tuple(first.tolist()), bounds[1])


def workspace(numbers: Numbers) -> tuple[Stack, Exact]:
    """All the memory that one walk needs, with the first tableau in place."""
    rank, size = numbers.value.shape
    value, error = np.zeros((2, rank, rank, size))
    value[0], error[0] = numbers.value, numbers.error
    row, basis = np.tile(np.arange(size), (rank, 1)), np.tile(np.arange(rank), (rank, 1))
    sizes, cursor, kept, path, column, rows, places = np.zeros((7, rank), np.int64)
    divisor = np.zeros((rank, 2))
    sizes[0], divisor[0] = size, (value[0, 0, 0], error[0, 0, 0])
    keys, slots = np.zeros((2, size)), np.zeros(9 * size + 32, np.int64)
    stack = Stack(value, error, row, basis, sizes, cursor, kept, path, column, divisor, keys, slots)
    digits, work = np.zeros_like(numbers.exact[0]), np.zeros(1, np.int64)
    return stack, Exact._make((*numbers.exact, rows, places, np.zeros_like(basis), digits, work))


def walk_all(
    numbers: Numbers, expected: float, resources: Resources, *, listing: bool, first: Path = ()
) -> Generator[Piece]:
    """What each range from `first` on finds, in order. `expected` paths are foreseen in all."""
    (rank, size), (executor, progress, _) = numbers.value.shape, resources
    factor, least = (1.0, 1) if executor is None else (REMOTE_FACTOR, REMOTE_TASKS)
    if expected > LONG_PATHS and not has_compiler():
        factor /= SLOWDOWN
    job = Job(numbers, listing, int(BUDGET * factor))
    each = TASK_SIGNS // size + 1 if listing else TASK_PATHS * factor
    ahead = 4 * cores() if executor is None else 32 if listing else 1024

    def start(first: Path, last: Path, pieces: int) -> Generator[Piece]:
        ranges = job.cut(first, last, pieces)
        return run_tasks(job, ranges, executor=executor, frees_gil=True, short=True, ahead=ahead)

    end = (size, *[0] * (rank - 1))
    first = first or (0,) * rank
    left = 1 - min(job.position(first) / job.position(end), 1)
    running = [start(first, end, max(int(expected * left / each) + 1, least))]
    try:
        while running:
            if (piece := next(running[-1], None)) is None:
                running.pop()
                continue
            if progress:
                progress(min(job.position(piece.stopped) / job.position(end), 1), 1)
            yield piece
            if piece.stopped != piece.last:
                running.append(start(piece.stopped, piece.last, max(2 * cores(), least)))
    finally:
        for pieces in running:
            pieces.close()
