"""The solutions in two and three dimensions, found exactly. docs/volume.md derives the formulas.

Every function here assumes nonzero patterns, and solutions that fill more than a point.
"""

from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise

from flint import fmpq

from exactperc.geometry.volume.angles import Angle, Turns
from exactperc.geometry.volume.patterns import Patterns

Row = list[int]


def arc_ends(patterns: Patterns, kappa: Fraction) -> tuple[Row, Row, int]:
    """The rows that end the arc of solutions clockwise and anticlockwise, and kappa to scale."""
    rows, margin = patterns.integers(kappa)
    return _last_to_bind(rows, margin, -1), _last_to_bind(rows, margin, 1), margin


def arc_volume(patterns: Patterns, kappa: Fraction) -> Turns:
    """Each row allows acos(kappa / length) to either side of its own direction."""
    (a, b), (c, d), margin = arc_ends(patterns, kappa)
    half_widths = [Angle(margin, 1, x * x + y * y - margin**2) for x, y in ((a, b), (c, d))]
    return Turns([Angle(a * c + b * d, a * d - b * c, 1), *half_widths])


def polygon_volume(patterns: Patterns, weights: Row) -> Turns:
    """The solutions' area is 2 pi less the perimeter of the patterns' hull on the sphere.

    `weights` are any strict solution.
    """
    rows, _ = patterns.integers()
    i, j, _ = sorted(range(3), key=lambda axis: abs(weights[axis]))
    # From left to right, once each row is stretched to meet the plane weights . x = 1.
    rows.sort(key=lambda row: (fmpq(row[i], height := _dot(row, weights)), fmpq(row[j], height)))
    sides = [side for order in (rows, rows[::-1]) for side in pairwise(_half_hull(order))]
    angles = [Angle(_dot(a, b), 1, _dot(normal := _cross(a, b), normal)) for a, b in sides]
    return Turns(angles, factor=Fraction(-1, 2), offset=Fraction(1, 2))


def _last_to_bind(rows: list[Row], margin: int, way: int) -> Row:
    """Go to the end of one row's arc, and come back whenever another row forbids that point."""
    a, b = rows[0]
    square = a * a + b * b
    for x, y in rows:
        # The row's field at that end, less the margin, has the sign of p + q sqrt(r).
        p, q, r = margin * (a * x + b * y - square), way * (a * y - b * x), square - margin**2
        if p * abs(p) + q * abs(q) * r < 0:
            a, b, square = x, y, x * x + y * y
    return [a, b]


def _half_hull(rows: Iterable[Row]) -> list[Row]:
    """Andrew's monotone chain."""
    chain: list[Row] = []
    for row in rows:
        while len(chain) > 1 and _dot(_cross(chain[-2], chain[-1]), row) <= 0:
            chain.pop()
        chain.append(row)
    return chain


def _dot(a: Row, b: Row) -> int:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Row, b: Row) -> Row:
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
