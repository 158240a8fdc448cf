"""Linear feasibility in exact arithmetic, by Wolfe's method for the nearest point of a hull.

One search answers two questions. The point of the rows' hull nearest the origin is either the
origin (Gordan's multipliers) or separating weights. Between the hulls of two classes it gives the
largest margin.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from typing import NamedTuple, cast

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from exactperc.kernel.linear import Rows


class Nearest(NamedTuple):
    """A combination of rows, up to a positive factor: its value, and its positive multipliers."""

    point: list[int]
    multipliers: dict[int, int]


def nearest_point(
    rows: Rows, groups: Sequence[int], start: Iterable[int] = (), *, roughly: bool = False
) -> Nearest:
    """The shortest nonnegative combination in which each group's multipliers sum to 1.

    Groups count from 0. At the optimum the chosen rows of a group share one field, its level, and
    no other row of that group has less. `roughly` is content once each row is within a quarter of
    the mean level of its own.
    """
    support = _Support(rows, groups, start)
    everything = None
    while any(support.point):
        everything = fmpz_mat(list(rows)) if everything is None else everything
        # Most rows never matter, so the search stays among the worst until it has met them all.
        pool = support.worst(everything, range(len(rows)), 4 * len(support.point), roughly)
        if not pool:
            break
        pooled, entering = fmpz_mat([rows[i] for i in pool]), pool
        while entering:
            support.admit(entering[0])
            entering = support.worst(pooled, pool, 1, roughly)
    return Nearest(primitive(support.point), _multipliers(support.shares))


def zero_combination(rows: Rows) -> dict[int, int]:
    """As `nearest_point`, for rows guessed to reach the origin. Empty if one solve fails."""
    return _multipliers(_eliminate(rows, [0] * len(rows), list(range(len(rows))))[1])


def balance_columns(rows: Rows) -> tuple[list[list[int]], list[int]]:
    """Each column shifted left until all have one length in bits; and the shifts."""
    lengths = [max(map(abs, column)).bit_length() for column in zip(*rows, strict=True)]
    longest = max(lengths, default=0)
    shifts = [longest - length for length in lengths]
    return [list(map(int.__lshift__, row, shifts)) for row in rows], shifts


def over_one_denominator(vector: Sequence[fmpq]) -> tuple[list[fmpz], fmpz]:
    numerators, denominator = fmpq_mat(1, len(vector), list(vector)).numer_denom()
    return numerators.entries(), denominator


def primitive(vector: Sequence[int | fmpz]) -> list[int]:
    """The shortest integer vector in the same direction."""
    divisor = fmpz(0)
    for entry in vector:
        divisor = divisor.gcd(entry)
    return [int(entry // (divisor or 1)) for entry in vector]


class _Support:
    """Independent rows with positive shares, whose combination is the nearest in their span."""

    def __init__(self, rows: Rows, groups: Sequence[int], start: Iterable[int]) -> None:
        self.rows, self.groups, self.count = rows, groups, max(groups) + 1
        chosen = list(start)
        chosen += map(groups.index, set(range(self.count)) - {groups[i] for i in chosen})
        self.point: list[fmpz] = [fmpz(0)] * len(rows[0])
        self.levels: list[fmpz] = []
        independent, self.shares = _eliminate(rows, groups, chosen)
        if not self.shares:
            sizes = Counter(groups[i] for i in independent)
            self.shares = {i: fmpq(1, sizes[groups[i]]) for i in independent}
            self._settle()

    def worst(
        self, matrix: fmpz_mat, numbers: Sequence[int], how_many: int, roughly: bool
    ) -> list[int]:
        """Of the rows of `matrix`, which have these numbers, those furthest below their level."""
        fields = (matrix * fmpz_mat(len(self.point), 1, self.point)).entries()
        allowance = sum(self.levels) // (4 * self.count) if roughly else 0
        floors = [level - allowance for level in self.levels]
        below = [
            (field - floor, i)
            for i, field in zip(numbers, fields, strict=True)
            if field < (floor := floors[self.groups[i]])
        ]
        return [i for _, i in nsmallest(how_many, below)]

    def admit(self, row: int) -> None:
        self.shares[row] = fmpq(0)
        self._settle()

    def _settle(self) -> None:
        """Walk towards the nearest point of the span, dropping each row whose share runs out."""
        while True:
            chosen = list(self.shares)
            matrix = fmpz_mat([self.rows[i] for i in chosen])
            solution = self._lagrange(matrix, chosen)
            moves = list(zip(chosen, self.shares.values(), solution.entries(), strict=False))
            steps = [now / (now - then) for _, now, then in moves if then < 0]
            if not steps:
                break
            step = min(steps)
            self.shares = {i: s for i, now, then in moves if (s := now + step * (then - now))}
        self.shares = {i: then for i, _, then in moves if then}
        whole = solution.numer_denom()[0].entries()
        self.point = (fmpz_mat([whole[: len(chosen)]]) * matrix).entries()
        self.levels = [-entry for entry in whole[len(chosen) :]]

    def _lagrange(self, matrix: fmpz_mat, chosen: list[int]) -> fmpq_mat:
        """The shares at the nearest point of the span, then the negated level of each group."""
        members = [_membership(self.groups[i], self.count) for i in chosen]
        gram = (matrix * matrix.transpose()).tolist()
        system = [products + member for products, member in zip(gram, members, strict=True)]
        system += [[*group, *[0] * self.count] for group in zip(*members, strict=True)]
        sums = fmpz_mat([[0]] * len(chosen) + [[1]] * self.count)
        return cast(fmpq_mat, fmpz_mat(system).solve(sums))


def _eliminate(
    rows: Rows, groups: Sequence[int], chosen: list[int]
) -> tuple[list[int], dict[int, fmpq]]:
    """Independent rows among those chosen; and their positive shares, if they reach the origin."""
    count = max(groups) + 1
    lifted = [rows[i] + _membership(groups[i], count) for i in chosen]
    goal = [0] * len(rows[0]) + [1] * count
    reduced, denominator, rank = fmpz_mat([*lifted, goal]).transpose().rref()
    columns = iter(range(len(chosen) + 1))
    pivots = [next(j for j in columns if reduced[i, j]) for i in range(rank)]
    independent = [chosen[j] for j in pivots if j < len(chosen)]
    shares = [reduced[i, len(chosen)] * (1 if denominator > 0 else -1) for i in range(rank)]
    if len(independent) < rank or min(shares) < 0:
        return independent, {}
    return independent, {i: fmpq(s) for i, s in zip(independent, shares, strict=True) if s}


def _membership(group: int, count: int) -> list[int]:
    return [int(group == other) for other in range(count)]


def _multipliers(shares: dict[int, fmpq]) -> dict[int, int]:
    chosen = sorted(shares)
    whole, _ = over_one_denominator([shares[i] for i in chosen])
    return dict(zip(chosen, primitive(whole), strict=True))
