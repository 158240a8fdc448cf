"""Point sets for the checks, and their dichotomies by certified linear programming."""

import random
from collections.abc import Sequence
from itertools import combinations
from typing import Any

from flint import fmpz_mat

from exactperc.claims.model import Caveat
from exactperc.geometry.dichotomies import dichotomies

Rows = Sequence[Sequence[Any]]
ON_INSTANCES = Caveat("The statement is general, but it is checked on instances, not proved.")
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, -1]
REPEATED_DIRECTION = [[1, 0], [2, 0], [0, 1]]
TEACHER = (2, -3, 1)


def taught_points(seed: int) -> tuple[list[list[int]], list[int]]:
    """Seeded points in the plane, labelled by TEACHER and not too near its line."""
    draw = random.Random(seed)
    points = [[draw.randint(-9, 9), draw.randint(-9, 9)] for _ in range(40)]
    fields = [TEACHER[0] * x + TEACHER[1] * y + TEACHER[2] for x, y in points]
    kept = [(point, h) for point, h in zip(points, fields, strict=True) if abs(h) > 1]
    return [point for point, _ in kept], [1 if h > 0 else -1 for _, h in kept]


def in_general_position(points: Rows) -> bool:
    """For integer points: whether every N or fewer of them are linearly independent."""
    size = min(len(points), len(points[0]))
    return all(fmpz_mat(list(subset)).rank() == size for subset in combinations(points, size))


def generic_points(P: int, N: int) -> list[list[int]]:
    """Seeded integer points in general position."""
    draw = random.Random(f"{P} points in {N} dimensions")
    while True:
        points = [[draw.randint(-99, 99) for _ in range(N)] for _ in range(P)]
        if in_general_position(points):
            return points


def regions(points: Rows, *, bias: bool = False) -> set[tuple[int, ...]]:
    """The separable labellings. The kernel checks that none is missing, and Cover plays no part."""
    return set(map(tuple, dichotomies(points, bias=bias, method="lp").tolist()))
