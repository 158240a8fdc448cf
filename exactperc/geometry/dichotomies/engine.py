"""The default route: counts and lists by walking the arrangement, with no LP."""

from collections.abc import Generator
from concurrent.futures import Executor
from contextlib import closing
from math import comb
from typing import NamedTuple, cast

import numpy as np
from flint import fmpq_mat, fmpz_mat
from numpy.typing import NDArray

from exactperc.exact.points import as_points
from exactperc.exact.tasks import Progress, cores, run_tasks
from exactperc.geometry.dichotomies.arrangement import (
    DETERMINANT_BITS,
    Arrangement,
    Hyperplanes,
    Rows,
    TrueWeights,
    independent_rows,
)
from exactperc.geometry.dichotomies.effort import estimate_paths
from exactperc.geometry.dichotomies.ranges import TASK_PATHS, TASK_SIGNS, walk_all
from exactperc.geometry.feasibility import primitive
from exactperc.kernel.linear import check_weights
from exactperc.kernel.rejection import Rejected

Signs = NDArray[np.int8]
Weights = list[int]
Block = tuple[Signs, list[Weights] | None]


class Census(NamedTuple):
    """Each of the `paths[d]` paths of length d stands for 2^(rank - d) regions."""

    rank: int
    paths: list[int]
    dependent: list[int] | None  # No more rows than columns, if there are such dependent rows.

    @property
    def regions(self) -> int:
        return sum(paths << self.rank - length for length, paths in enumerate(self.paths))


def census(rows: Rows, executor: Executor | None, progress: Progress | None) -> Census:
    """Count the regions of nonzero rows, no two of them parallel."""
    basis = independent_rows(rows)
    rank, surplus = len(basis), len(rows) - len(basis)
    if not surplus:
        return Census(rank, [1], None)
    arrangement = Arrangement(rows, basis)
    dependent = arrangement.order[: rank + 1] if rank < len(rows[0]) else None
    if rank == 2:
        return Census(rank, [1, surplus], dependent)

    needed = (arrangement.tableau[rank:] != 0).any(axis=0)
    if not needed.all():  # A row that is independent of all the others just doubles the count.
        core = [i for place, i in enumerate(arrangement.order) if place >= rank or needed[place]]
        inner = census([rows[i] for i in core], executor, progress)
        return Census(rank, inner.paths, inner.dependent and [core[i] for i in inner.dependent])
    if surplus < rank - 1 and _dual_is_general(arrangement, executor, progress):
        return Census(rank, [comb(surplus + d - 1, d) for d in range(rank)], dependent)

    numbers, expected = arrangement.prepare(), comb(len(rows) - 1, rank - 1)
    if expected > 16 * TASK_PATHS:
        expected = int(estimate_paths(rows)[0])
    paths = np.zeros(rank, np.int64)
    pieces = walk_all(numbers, expected, listing=False, executor=executor, progress=progress)
    with closing(pieces):
        for found in pieces:
            paths += found.paths
            if dependent is None and found.dependent[0] >= 0:
                dependent = [arrangement.order[i] for i in found.dependent]
    return Census(rank, paths.tolist(), dependent)


def _dual_is_general(
    arrangement: Arrangement, executor: Executor | None, progress: Progress | None
) -> bool:
    """Rows are in general position just when their Gale dual is, which here has a lower rank."""
    relations = arrangement.tableau[arrangement.rank :]
    if len(relations) == 1:
        return True
    dual = np.vstack([np.identity(len(relations), object), relations.T])
    rows = Hyperplanes(as_points(dual)).rows
    return len(rows) == len(dual) and census(rows, executor, progress).dependent is None


class Regions:
    """The dichotomies of nonzero vectors that start with +, in blocks."""

    def __init__(self, planes: Hyperplanes) -> None:
        self.planes = planes
        self.arrangement = Arrangement(planes.rows, independent_rows(planes.rows))
        self.numbers = self.arrangement.prepare()
        self.true_weights = TrueWeights(self.arrangement.columns, planes.scales)
        self.places = np.argsort(self.arrangement.order)[planes.index]

    def blocks(
        self, weights: bool, executor: Executor | None, progress: Progress | None
    ) -> Generator[Block]:
        rank, size = self.numbers.value.shape
        expected: float = sum(comb(size - 1, length) for length in range(rank))
        if expected > TASK_PATHS:
            expected = max(estimate_paths(self.planes.rows)[0], 2 ** (rank - 1))
        pieces = walk_all(
            self.numbers, expected, listing=True, executor=executor, progress=progress
        )
        # Repeated points make the rows longer than the walk's, and weights are slow to find.
        step = TASK_SIGNS // (len(self.places) + (4000 + 100 * size) * weights) + 1
        parts = (
            (found.signs[start:][:step], found.bases[start:][:step])
            for found in pieces
            for start in range(0, len(found.signs), step)
        )
        with closing(pieces):
            if weights:
                yield from run_tasks(self._weighted, parts, executor=executor, ahead=4 * cores())
            else:
                yield from ((self._spread(self._turned(sides)), None) for sides, _ in parts)

    def _turned(self, sides: Signs) -> Signs:
        """Of each region and its opposite, the one in which the first point is positive."""
        return cast(Signs, sides * (sides[:, self.places[:1]] * self.planes.signs[0]))

    def _spread(self, sides: Signs) -> Signs:
        return cast(Signs, sides.take(self.places, axis=1) * self.planes.signs)

    def _weighted(self, part: tuple[Signs, NDArray[np.int64]]) -> Block:
        sides = self._turned(part[0])
        return self._spread(sides), list(map(self._weights, sides.tolist(), part[1].tolist()))

    def _weights(self, signs: list[int], chosen: list[int]) -> Weights:
        """Give each basis row a field that dwarfs the one before, until the kernel is content."""
        rows = self.arrangement.rows
        signed = [row if s > 0 else [-x for x in row] for row, s in zip(rows, signs, strict=True)]
        matrix, ratio = fmpz_mat([signed[i] for i in chosen]), 2
        while True:
            fields = fmpz_mat([[ratio**k] for k in range(len(chosen))])
            solution = primitive(cast(fmpq_mat, matrix.solve(fields)).numer_denom()[0].entries())
            try:
                check_weights(signed, solution)
                return self.true_weights(solution)
            except Rejected:
                if ratio.bit_length() > 4 * DETERMINANT_BITS:
                    raise
                ratio *= ratio
