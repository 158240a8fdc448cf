"""Listing the regions by the walk, and finding weights inside them."""

from collections.abc import Generator
from contextlib import closing
from math import comb
from typing import cast

import numpy as np
from flint import fmpq_mat, fmpz_mat
from numpy.typing import NDArray

from exactperc.exact.tasks import cores, run_tasks
from exactperc.geometry.dichotomies.arrangement import (
    DETERMINANT_BITS,
    Arrangement,
    Hyperplanes,
    TrueWeights,
    independent_rows,
)
from exactperc.geometry.dichotomies.effort import estimate_paths
from exactperc.geometry.dichotomies.ranges import TASK_PATHS, TASK_SIGNS, walk_all
from exactperc.geometry.dichotomies.resources import Resources
from exactperc.geometry.feasibility import primitive
from exactperc.kernel.linear import check_weights
from exactperc.kernel.rejection import Rejected

Signs = NDArray[np.int8]
Weights = list[int]
Block = tuple[Signs, list[Weights] | None]


class Regions:
    """The dichotomies of nonzero vectors that start with +, in blocks."""

    def __init__(self, planes: Hyperplanes) -> None:
        self.planes = planes
        self.arrangement = Arrangement(planes.rows, independent_rows(planes.rows))
        self.numbers = self.arrangement.prepare()
        self.true_weights = TrueWeights(self.arrangement.columns, planes.scales)
        self.places = np.argsort(self.arrangement.order)[planes.index]

    def blocks(self, weights: bool, resources: Resources) -> Generator[Block]:
        rank, size = self.numbers.value.shape
        expected: float = sum(comb(size - 1, length) for length in range(rank))
        if expected > TASK_PATHS:
            expected = max(estimate_paths(self.planes.rows)[0], 2 ** (rank - 1))
        pieces = walk_all(self.numbers, expected, resources, listing=True)
        # Repeated points make the rows longer than the walk's, and weights are slow to find.
        step = TASK_SIGNS // (len(self.places) + (4000 + 100 * size) * weights) + 1
        parts = (
            (found.signs[start:][:step], found.bases[start:][:step])
            for found, _, _ in pieces
            for start in range(0, len(found.signs), step)
        )
        with closing(pieces):
            if weights:
                executor, ahead = resources.executor, 4 * cores()
                yield from run_tasks(self._weighted, parts, executor=executor, ahead=ahead)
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
