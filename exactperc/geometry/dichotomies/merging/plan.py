"""What merging would cost, from a few random chains of flats. It decides no count."""

from typing import NamedTuple

import numpy as np

from exactperc.geometry.dichotomies.merging.keys import quietly, subproblem
from exactperc.geometry.dichotomies.merging.last_ranks import is_small
from exactperc.geometry.dichotomies.merging.lattice import shortened
from exactperc.geometry.dichotomies.walk import Integers

CHAINS = 24
# What the walk spends on one path, for each rank. Like every cost here, it is in nanoseconds.
PATH_COST = 6
# How many times longer it takes to finish a subproblem whose numbers are not small.
LARGE_FACTOR = 6


class Plan(NamedTuple):
    """Step j works on the subproblems of the flats of rank j. The last step finishes them."""

    costs: list[float]  # For each step.
    flat_costs: list[float]  # For one flat of each step.
    key_bytes: float  # At the widest step.
    walk_cost: float


def steps(rank: int) -> int:
    """Merging goes on until rank 4 is left, but is always done once."""
    return max(rank - 4, 1) + 1


def flat_cost(rank: int, step: int, size: int) -> float:
    """The cost of a subproblem of so many vectors, fitted to cubes, grids and root systems."""
    left = rank - step
    if step < steps(rank) - 1:
        return 20_000 + size * (2000 + size * left * (left + 2))
    return 30_000 + (1.5 * size**2 if left == 3 else size**3 / 6 + 15 * size**2)


@quietly
def make_plan(vectors: Integers) -> Plan:
    """Weisner's recursion, along one chain, gives an unbiased estimate of each coefficient.

    A coefficient is a little over the number of flats of its rank, and each symmetry merges some.
    """
    (rank, size), random = vectors.shape, np.random.default_rng(0)
    ones, last = np.ones(size, np.int64), steps(rank) - 1
    *_, symmetries = subproblem.native(vectors, ones, ones[:0])
    weights, sizes = np.zeros((2, rank + 1, CHAINS))
    weights[0], sizes[0], large = 1, size, 0.0
    for chain in range(CHAINS):
        x, counts = vectors, ones
        for step in range(1, rank):
            outside = counts.cumsum()
            chosen = outside.searchsorted(random.integers(outside[-1], size=1), "right")
            x, counts, _, _ = subproblem.native(x, counts, chosen)
            x = shortened(x)
            weights[step, chain] = weights[step - 1, chain] * outside[-1] / (size - counts.sum())
            sizes[step, chain] = len(counts)
            if step == last and not is_small(x):
                large += 1 / CHAINS
        weights[rank, chain] = weights[rank - 1, chain] * counts.sum() / size
    flats = np.maximum(weights.mean(axis=1) / symmetries, 1)[: last + 1]
    flat_costs = [np.mean([flat_cost(rank, j, n) for n in sizes[j]]) for j in range(last + 1)]
    flat_costs[last] *= 1 + large * (LARGE_FACTOR - 1)
    key_bytes = max(flats[j] * sizes[j].mean() * (rank - j + 1) for j in range(last + 1))
    walk_cost = PATH_COST * rank * weights[rank].mean()
    return Plan((flats * flat_costs).tolist(), list(map(float, flat_costs)), key_bytes, walk_cost)
