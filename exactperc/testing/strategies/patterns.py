"""Point sets with their counts, and labelled sets with their proofs."""

from dataclasses import dataclass, field
from itertools import combinations, count
from operator import mul

from flint import fmpz_mat
from hypothesis import strategies as st

from exactperc.counting.cover import cover_count
from exactperc.geometry.dichotomies import count_dichotomies
from exactperc.testing.strategies.parts import SIGNS, sizes

PATTERNS, DIMENSION = 16, 8  # where every subset of the rows is examined
ROWS, COLUMNS = 200, 20  # elsewhere

Rows = list[list[int]]

_SMALL = st.integers(-9, 9)


@dataclass(frozen=True)
class Patterns:
    """`count` labellings of the rows of X are separable."""

    X: Rows
    bias: bool
    count: int
    dependent_rows: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class SeparableSet:
    """Every row has y (weights . x + offset) > 0. Without a bias the offset is 0."""

    X: Rows
    y: list[int]
    bias: bool
    weights: list[int]
    offset: int
    separable = True


@dataclass(frozen=True)
class InseparableSet:
    """The sum of multiplier * y * (x, 1) is zero, without the 1 if there is no bias."""

    X: Rows
    y: list[int]
    bias: bool
    multipliers: list[int]
    separable = False


@st.composite
def general_position(
    draw: st.DrawFn, *, max_points: int = 8, max_dimension: int = 4, bias: bool = False
) -> Patterns:
    """Patterns in general position, with Cover's count."""
    P = draw(sizes(1, max_points, "max_points", PATTERNS))
    N = draw(sizes(1, max_dimension, "max_dimension", DIMENSION))
    return Patterns(_general_rows(draw, P, N, bias), bias, cover_count(P, N, bias=bias))


@st.composite
def degenerate_patterns(
    draw: st.DrawFn, *, max_points: int = 8, max_dimension: int = 4, bias: bool = False
) -> Patterns:
    """Patterns among which one is zero, repeated, parallel to another or in line with two."""
    P = draw(sizes(2, max_points, "max_points", PATTERNS))
    N = draw(sizes(1, max_dimension, "max_dimension", DIMENSION))
    X = _general_rows(draw, P - 1, N, bias)
    # The new row combines some old ones. With a bias its coefficients must sum to 1.
    used = draw(st.integers(int(bias), min(N + bias, P) - 1))
    factors = [draw(st.sampled_from([1, -1, 2, -3])) for _ in range(used)]
    if bias:
        factors[0] += 1 - sum(factors)
    X.append([sum(map(mul, factors, column)) for column in zip(*X, strict=True)])
    dependent = {P - 1, *(row for row, factor in enumerate(factors) if factor)}
    order = draw(st.permutations(range(P)))
    X, rows = [X[row] for row in order], [n for n, row in enumerate(order) if row in dependent]
    return Patterns(X, bias, count_dichotomies(X, bias=bias), rows)


@st.composite
def separable_sets(
    draw: st.DrawFn, *, max_points: int = 12, max_dimension: int = 4, bias: bool = True
) -> SeparableSet:
    """Two classes, and weights that separate them."""
    P = draw(sizes(2, max_points, "max_points", ROWS))
    N = draw(sizes(1, max_dimension, "max_dimension", COLUMNS))
    weights, offset = draw(_row(N)), draw(_SMALL) if bias else 0
    weights[0] += not any(weights)
    y = draw(st.permutations([1, -1, *(draw(SIGNS) for _ in range(P - 2))]))
    X = [_on_its_side(draw(_row(N)), sign, weights, offset) for sign in y]
    return SeparableSet(X, y, bias, weights, offset)


@st.composite
def barely_separable_sets(
    draw: st.DrawFn, *, max_points: int = 12, max_dimension: int = 4, bias: bool = True
) -> SeparableSet:
    """Two opposite points lie 2 apart, and between 2^10 and about 2^40 from the origin."""
    P = draw(sizes(2, max_points, "max_points", ROWS))
    N = draw(sizes(2, max_dimension, "max_dimension", COLUMNS))
    scale, weights = 2 ** draw(st.integers(10, 40)), [1, *draw(_row(N - 1))]
    rest = [scale, *draw(_row(N - 2))]
    boundary = -sum(map(mul, weights[1:], rest))
    y = [1, -1, *(draw(SIGNS) for _ in range(P - 2))]
    X = [[boundary + sign, *rest] for sign in y[:2]]
    X += [[scale * x for x in _on_its_side(draw(_row(N)), sign, weights, 0)] for sign in y[2:]]
    offset, order = draw(_SMALL) if bias else 0, draw(st.permutations(range(P)))
    X = [[X[row][0] - offset, *X[row][1:]] for row in order]
    return SeparableSet(X, [y[row] for row in order], bias, weights, offset)


@st.composite
def inseparable_sets(
    draw: st.DrawFn, *, max_points: int = 12, max_dimension: int = 4, bias: bool = True
) -> InseparableSet:
    """Two classes, and multipliers which show that nothing separates them."""
    P = draw(sizes(2, max_points, "max_points", ROWS))
    N = draw(sizes(1, max_dimension, "max_dimension", COLUMNS))
    X, y = [draw(_row(N)) for _ in range(P - 1)], [1, *(draw(SIGNS) for _ in range(P - 2))]
    multipliers = [draw(st.integers(0, 3)) for _ in X]
    if bias:  # Row 0 makes up the signed multipliers to 1, which the last row takes away.
        lacking = 1 - sum(map(mul, multipliers[1:], y[1:]))
        y[0], multipliers[0] = -1 if lacking < 0 else 1, abs(lacking)
    signed = list(map(mul, multipliers, y))
    last = [sum(map(mul, signed, column)) for column in zip(*X, strict=True)]
    rows = draw(st.permutations([*zip(X, y, multipliers, strict=True), (last, -1, 1)]))
    return InseparableSet([r[0] for r in rows], [r[1] for r in rows], bias, [r[2] for r in rows])


def _row(length: int) -> st.SearchStrategy[list[int]]:
    return st.lists(_SMALL, min_size=length, max_size=length)


def _general_rows(draw: st.DrawFn, P: int, N: int, bias: bool) -> Rows:
    """Each row slides along the curve (t, t^2, ...), which meets any hyperplane at most N times."""
    vectors: Rows = []
    for _ in range(P):
        start, size = draw(_row(N)), min(len(vectors), N + bias - 1)
        moved = ([x + t**n for n, x in enumerate(start, 1)] + [1] * bias for t in count())
        subsets = list(combinations(vectors, size))
        vectors.append(
            next(v for v in moved if all(fmpz_mat([*s, v]).rank() > size for s in subsets))
        )
    return [vector[:N] for vector in vectors]


def _on_its_side(row: list[int], sign: int, weights: list[int], offset: int) -> list[int]:
    """The row, moved along the weights just far enough for its field to have this sign."""
    shortfall = -sign * (sum(map(mul, weights, row)) + offset)
    steps = max(shortfall // sum(map(mul, weights, weights)) + 1, 0)
    return [x + sign * steps * w for x, w in zip(row, weights, strict=True)]
