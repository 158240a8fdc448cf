"""The sign tree's LP: `sign x field >= 1` on the first rows, solved again after each new row.

A tree needs tens of thousands of tiny LPs, each a pivot or two from its parent's. So this is a
dual simplex on an integer tableau, and each column of that is packed into one Python integer, a
lane for each row and then a lane for each weight. A linear operation on the integer is the same
operation on every lane, and the top bit of a shifted lane is a comparison.
"""

from math import isqrt, prod
from typing import NamedTuple

from exactperc.kernel.linear import Rows


class Vertex(NamedTuple):
    """A point and the edges that leave it, all times `divisor`. A mask has lanes' top bits set."""

    fields: int
    edges: list[int]
    tight: list[int]  # The row whose hyperplane each edge leaves, or -1 if it may go either way.
    divisor: int
    above: int  # Masks of the rows whose fields are at least 1, and at most -1.
    below: int


class Simplex:
    def __init__(self, rows: Rows) -> None:
        self.size, width = len(rows), len(rows[0])
        # Hadamard's inequality bounds each edge's entries, and a field sums `width` of those.
        lengths = sorted(isqrt(sum(x * x for x in row)) + 1 for row in rows)
        self.lane = lane = ((width + 1) * prod(lengths[self.size - width :])).bit_length() + 1
        self.half, self.full = 1 << lane - 1, (1 << lane) - 1
        self.ones = ((1 << lane * (self.size + width)) - 1) // self.full
        self.tops = self.ones * self.half
        edges = [
            sum(entry << lane * j for j, entry in enumerate([*column, *[0] * c, 1]))
            for c, column in enumerate(zip(*rows, strict=True))
        ]
        self.origin = Vertex(0, edges, [-1] * width, 1, 0, 0)

    def weights(self, vertex: Vertex) -> list[int]:
        lane, half, full = self.lane, self.half, self.full
        packed = vertex.fields + self.tops >> lane * self.size
        return [(packed >> lane * c & full) - half for c in range(len(vertex.edges))]

    def solve(self, start: Vertex, positive: int, negative: int) -> Vertex | dict[int, int]:
        """A vertex at which the rows of these masks have their signs, or Gordan's multipliers.

        Taking the first row that will do, both to enter and to leave, is Bland's rule: it ends.
        """
        lane, half, full, tops = self.lane, self.half, self.full, self.tops
        fields, edges, tight, divisor, above, below = start
        while wrong := positive & ~above | negative & ~below:
            bit = wrong & -wrong
            shift, sign = bit.bit_length() - lane, 1 if bit & positive else -1
            slopes = [sign * ((edge + tops >> shift & full) - half) for edge in edges]
            useful = [(i, c) for c, i in enumerate(tight) if slopes[c] > 0 or (slopes[c] and i < 0)]
            if not useful:
                multipliers = {i: -slope for i, slope in zip(tight, slopes, strict=True) if slope}
                return multipliers | {shift // lane: divisor}
            _, c = min(useful)
            pivot, way = (slopes[c], edges[c]) if slopes[c] > 0 else (-slopes[c], -edges[c])
            lack = divisor - sign * ((fields + tops >> shift & full) - half)
            fields = (pivot * fields + lack * way) // divisor
            edges = [(pivot * e - s * way) // divisor for e, s in zip(edges, slopes, strict=True)]
            edges[c], tight, divisor = way, [*tight[:c], shift // lane, *tight[c + 1 :]], pivot
            level = tops - divisor * self.ones
            above, below = level + fields & tops, level - fields & tops
        return Vertex(fields, edges, tight, divisor, above, below)
