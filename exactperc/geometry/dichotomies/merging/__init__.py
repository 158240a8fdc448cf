"""Counting by merging equal subproblems, for points with many symmetries.

lattice      looks for signs of symmetry, and finds small coordinates
plan         estimates the cost, beside that of the walk
ranks        goes up the flats, with checkpoints and progress
subproblems  its tasks
keys         the compiled loop that writes a subproblem in its own coordinates
last_ranks   the compiled loop that finishes one
"""

from math import comb

from exactperc import limits
from exactperc.errors import LimitError
from exactperc.geometry.dichotomies.arrangement import Hyperplanes, independent_rows
from exactperc.geometry.dichotomies.merging.lattice import (
    POINTS,
    RANK,
    lattice_coordinates,
    most_symmetric_rows,
)
from exactperc.geometry.dichotomies.merging.plan import make_plan
from exactperc.geometry.dichotomies.merging.ranks import KEY_BYTES, Ranks, TooManyFlats
from exactperc.geometry.dichotomies.resources import Resources

__all__ = ["POINTS", "count_if_faster", "count_or_refuse"]

# Below this rank nothing can merge, and below so many paths the walk is done in a few milliseconds.
LEAST_RANK, LEAST_PATHS = 4, 10**6
# In nanoseconds. The walk's limit is about as long.
COST = 10**15


def count_if_faster(planes: Hyperplanes, resources: Resources) -> list[int] | None:
    """The coefficients of the polynomial without their signs, or None if the walk is better."""
    size, width = len(planes.rows), len(planes.scales)
    # In no rank that these rows can have are there more paths than this.
    if size > POINTS or comb(size, min(max(width - 1, 0), size // 2)) < LEAST_PATHS:
        return None
    rank = len(independent_rows(planes.rows))
    if not LEAST_RANK <= rank <= min(RANK, size - 1):
        return None
    if comb(size - 1, min(rank, size - rank) - 1) < LEAST_PATHS:  # The walk may take the dual.
        return None
    rows, colours = most_symmetric_rows(planes)
    if colours > 2 * size / 3:  # Merging needs dozens of symmetries to repay its extra work.
        return None
    try:
        plan = make_plan(vectors := lattice_coordinates(rows))
        budget = min(plan.walk_cost, COST)
        if sum(plan.costs) > budget or plan.key_bytes > 2 * KEY_BYTES:  # Plans overestimate.
            return None
        return Ranks(vectors, plan, resources).count(budget)
    except (OverflowError, TooManyFlats):
        return None


def count_or_refuse(planes: Hyperplanes, resources: Resources) -> list[int] | None:
    """The same, however little there is to merge. None means that the rank is too low."""
    if (rank := len(independent_rows(planes.rows))) < LEAST_RANK:
        return None
    limits.require_within(len(planes.rows), POINTS, "the number of distinct points for merging")
    limits.require_within(rank, RANK, "the rank for merging")
    try:
        plan = make_plan(vectors := lattice_coordinates(most_symmetric_rows(planes)[0]))
        if sum(plan.costs) > COST or plan.key_bytes > 2 * KEY_BYTES:
            raise TooManyFlats
        return Ranks(vectors, plan, resources).count(COST)
    except OverflowError:
        raise LimitError("merging is refused: no basis makes these points small integers") from None
    except TooManyFlats:
        raise LimitError("merging is refused: these points have too little symmetry") from None
