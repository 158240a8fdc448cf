"""The characteristic polynomial by the walk, after the shortcuts that can spare it."""

from contextlib import closing
from math import comb
from typing import NamedTuple

import numpy as np
from flint import fmpz_poly

from exactperc.exact.points import as_points
from exactperc.geometry.dichotomies.arrangement import (
    Arrangement,
    Hyperplanes,
    Rows,
    independent_rows,
)
from exactperc.geometry.dichotomies.checkpoint import digest
from exactperc.geometry.dichotomies.effort import estimate_paths
from exactperc.geometry.dichotomies.ranges import TASK_PATHS, walk_all
from exactperc.geometry.dichotomies.resources import Resources


class Census(NamedTuple):
    """The polynomial's coefficients without their signs. Their sum is the number of regions."""

    coefficients: list[int]
    dependent: list[int] | None  # No more rows than columns, if such dependent rows were met.
    route: str = "walk"

    @property
    def rank(self) -> int:
        return len(self.coefficients) - 1

    def require_possible(self, size: int) -> None:
        """No coefficient for `size` hyperplanes is above that in general position.

        Those add up to Cover's count, so a worker that has gone wrong cannot make us pass it.
        """
        most = 1
        for k, number in enumerate(self.coefficients):
            if not 0 < number <= (most if k < self.rank or not k else most * k // size):
                raise RuntimeError("the count came out past Cover's bounds, so it is withheld")
            most = most * (size - k) // (k + 1)


def census_by_walk(rows: Rows, resources: Resources) -> Census:
    """For nonzero rows, no two of them parallel."""
    rank, paths, dependent = _count_paths(rows, resources)
    # A path of length d adds t^d (1 + t)^(rank - d), where t^k marks coefficient k.
    step, total = fmpz_poly([1, 1]), fmpz_poly([])
    for length, number in enumerate(paths):
        total = total * step + fmpz_poly([number]).left_shift(length)
    total *= step ** (rank + 1 - len(paths))
    return Census(list(map(int, total.coeffs())), dependent)


def find_dependent(rows: Rows, resources: Resources) -> list[int]:
    """Dependent rows, no more of them than columns, for rows known to have some."""
    arrangement = Arrangement(rows, independent_rows(rows))
    rank, order = arrangement.rank, arrangement.order
    if rank < len(rows[0]):
        return order[: rank + 1]
    for row, unused in np.argwhere(arrangement.tableau[rank:] == 0)[:1]:
        return [*order[:unused], *order[unused + 1 : rank], order[rank + row]]
    expected, quiet = comb(len(rows) - 1, rank - 1), resources._replace(progress=None)
    with closing(walk_all(arrangement.prepare(), expected, quiet, listing=False)) as pieces:
        for found, _, _ in pieces:
            if found.dependent[0] >= 0:
                return [order[i] for i in found.dependent]
    raise RuntimeError("exactperc has a bug: a count is below Cover's in general position")


class _Paths(NamedTuple):
    rank: int
    by_length: list[int]
    dependent: list[int] | None


def _count_paths(rows: Rows, resources: Resources) -> _Paths:
    basis = independent_rows(rows)
    rank, surplus = len(basis), len(rows) - len(basis)
    if not surplus:
        return _Paths(rank, [1], None)
    arrangement = Arrangement(rows, basis)
    dependent = arrangement.order[: rank + 1] if rank < len(rows[0]) else None
    if rank == 2:
        return _Paths(rank, [1, surplus], dependent)

    needed = (arrangement.tableau[rank:] != 0).any(axis=0)
    if not needed.all():  # A row that is independent of all the others just doubles the count.
        core = [i for place, i in enumerate(arrangement.order) if place >= rank or needed[place]]
        _, paths, inner = _count_paths([rows[i] for i in core], resources)
        return _Paths(rank, paths, inner and [core[i] for i in inner])
    if surplus < rank - 1 and _dual_is_general(arrangement, resources):
        return _Paths(rank, [comb(surplus + d - 1, d) for d in range(rank)], dependent)
    paths, met = _walk(arrangement, resources)
    return _Paths(rank, paths, dependent or met)


def _walk(arrangement: Arrangement, resources: Resources) -> tuple[list[int], list[int] | None]:
    numbers, checkpoint = arrangement.prepare(), resources.checkpoint
    rank, size = numbers.value.shape
    if (expected := comb(size - 1, rank - 1)) > 16 * TASK_PATHS:
        expected = int(estimate_paths(arrangement.rows)[0])
    # One count may walk several sets of rows, and a path means nothing without their order.
    name = "walk"
    if checkpoint.path is not None:
        name += " " + digest([list(map(hex, row)) for row in arrangement.rows])
    state = checkpoint.read(name) or {"next": [], "paths": [0] * rank, "dependent": None}
    pieces = walk_all(numbers, expected, resources, listing=False, first=tuple(state["next"]))
    with closing(pieces):
        for found, stopped, _ in pieces:
            state["next"], state["paths"] = stopped, (found.paths + state["paths"]).tolist()
            if state["dependent"] is None and found.dependent[0] >= 0:
                state["dependent"] = [arrangement.order[i] for i in found.dependent]
            if checkpoint.is_due():
                checkpoint.write(**{name: lambda: state})
    checkpoint.write(**{name: lambda: state})
    return state["paths"], state["dependent"]


def _dual_is_general(arrangement: Arrangement, resources: Resources) -> bool:
    """Rows are in general position just when their Gale dual is, which here has a lower rank."""
    relations = arrangement.tableau[arrangement.rank :]
    if len(relations) == 1:
        return True
    dual = np.vstack([np.identity(len(relations), object), relations.T])
    rows = Hyperplanes(as_points(dual)).rows
    return len(rows) == len(dual) and _count_paths(rows, resources).dependent is None
