"""Cover's polynomial features, made exactly: in floats they would lose their dependencies."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement, groupby
from math import comb
from typing import Any

import numpy as np

from exactperc import limits
from exactperc.exact.numbers import to_integer
from exactperc.exact.points import TOTAL_BITS, Points

DEGREE = 1000


def polynomial_features(points: Points, degree: Any) -> Points:
    """All monomials of the columns of degree 1 to `degree`, in the order x, y, x^2, x*y, y^2.

    The result's `columns` name them. Columns without names are called x1, x2 and so on.
    """
    degree = to_integer(degree, "degree", least=1, most=DEGREE)
    size, width = points.shape
    if degree == 1 or not width:
        return points
    count, what = comb(width + degree, degree) - 1, f"the monomials up to degree {degree}"
    limits.require_within(count, limits.COLUMNS, f"the number of {what}")
    limits.require_within(count * size, limits.CELLS, f"the number of entries of {what}")
    whole = points.integral()
    largest = max(int(whole.values.max(initial=0)), -int(whole.values.min(initial=0)))
    longest = max(largest, *(max(scale.as_integer_ratio()) for scale in whole.scales))
    bits = degree * longest.bit_length() * count * max(size, 1)
    limits.require_within(bits, TOTAL_BITS, f"the size in bits of {what}")

    columns = whole.values.T.astype(np.int64 if largest**degree < 2**63 else object)
    values: dict[tuple[int, ...], Any] = {(): 1}
    scales: dict[tuple[int, ...], Fraction] = {(): Fraction(1)}
    for factors in _monomials(width, degree):
        values[factors] = values[factors[:-1]] * columns[factors[-1]]
        scales[factors] = scales[factors[:-1]] * whole.scales[factors[-1]]
    del values[()], scales[()]
    names = monomial_names(points.columns or [f"x{j + 1}" for j in range(width)], degree)
    features = np.stack(list(values.values()), axis=1)
    return Points(features, tuple(scales.values()), points.source, names, points.categories)


def monomial_names(names: Sequence[str], degree: int) -> tuple[str, ...]:
    """Such as `x^2*y`. In a product, a name that is not one word stands in brackets."""

    def power(column: int, exponent: int) -> str:
        name = names[column] if names[column].isidentifier() else f"({names[column]})"
        return name if exponent == 1 else f"{name}^{exponent}"

    return tuple(
        "*".join(power(column, len(list(run))) for column, run in groupby(factors))
        if len(factors) > 1
        else names[factors[0]]
        for factors in _monomials(len(names), degree)
    )


def _monomials(width: int, degree: int) -> Iterator[tuple[int, ...]]:
    """Each as the columns that it multiplies."""
    for length in range(1, degree + 1):
        yield from combinations_with_replacement(range(width), length)
