"""The sign tree's LP: `sign x field >= 1` on the first rows, solved again after each new row.

A tree needs tens of thousands of tiny LPs, each a pivot or two from its parent's. So this is a
dual simplex on an integer tableau, and each column of that is packed into one long integer, with
a lane of bits for each row and then for each weight. A linear operation on the integer is the
same operation on every lane. Adding `tops` lifts each lane by half its range, so none is negative.
"""

from math import isqrt, prod
from typing import Any, NamedTuple

from flint import fmpz

from exactperc.kernel.linear import Rows

_TOP_BIT = b"0" * 128 + b"1" * 128


class Vertex(NamedTuple):
    """A point and the edges that leave it, all times `divisor`. Bit i of a mask is row i."""

    fields: int
    edges: list[int]
    tight: list[int]  # The row whose hyperplane each edge leaves, or -1 if it may go either way.
    divisor: int
    above: int  # Masks of the rows whose fields are at least 1, and at most -1.
    below: int


class Simplex:
    """For rows whose columns are independent."""

    def __init__(self, rows: Rows) -> None:
        self.size, width = len(rows), len(rows[0])
        self.lanes = self.size + width
        # Hadamard's inequality bounds each edge's entries, and a field sums `width` of those.
        lengths = sorted(isqrt(sum(x * x for x in row)) + 1 for row in rows)
        largest = (width + 1) * prod(lengths[self.size - width :])
        self.lane = lane = largest.bit_length() // 8 * 8 + 8
        # GMP multiplies wide lanes several times faster than Python does, and narrow ones slower.
        number: Any = fmpz if lane > 112 else int
        self.half, self.full = number(1 << lane - 1), number((1 << lane) - 1)
        self.ones = ((1 << lane * self.lanes) - 1) // self.full
        self.tops = self.ones * self.half
        edges = [
            sum(number(entry) << lane * j for j, entry in enumerate([*column, *[0] * c, 1]))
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
        half, full, tops = self.half, self.full, self.tops
        fields, edges, tight, divisor, above, below = start
        while wrong := positive & ~above | negative & ~below:
            row = (wrong & -wrong).bit_length() - 1
            shift, sign = row * self.lane, -1 if negative >> row & 1 else 1
            slopes = [sign * ((edge + tops >> shift & full) - half) for edge in edges]
            useful = [(i, c) for c, i in enumerate(tight) if slopes[c] > 0 or (slopes[c] and i < 0)]
            if not useful:
                multipliers = {i: -slope for i, slope in zip(tight, slopes, strict=True) if slope}
                return multipliers | {row: divisor}
            _, c = min(useful)
            pivot, way = (slopes[c], edges[c]) if slopes[c] > 0 else (-slopes[c], -edges[c])
            lack = divisor - sign * ((fields + tops >> shift & full) - half)
            fields = (pivot * fields + lack * way) // divisor
            edges = [(pivot * e - s * way) // divisor for e, s in zip(edges, slopes, strict=True)]
            edges[c], tight, divisor = way, [*tight[:c], row, *tight[c + 1 :]], pivot
            level = tops - divisor * self.ones
            above, below = self._top_bits(level + fields), self._top_bits(level - fields)
        return Vertex(fields, edges, tight, divisor, above, below)

    def _top_bits(self, lifted: int) -> int:
        """The mask of the lanes that were not negative before they were lifted."""
        step = self.lane // 8
        return int(int(lifted).to_bytes(step * self.lanes)[::step].translate(_TOP_BIT), 2)
