"""Exact checks that some unit weights give every row a field of at least a margin, or that none do.

The rows are signed patterns without a bias. Distances matter here, so the rows and the margin must
be the true ones times a single positive number. FLINT refuses whatever is not an integer.
"""

from collections.abc import Sequence

from flint import fmpz, fmpz_mat

from exactperc.kernel.linear import Rows
from exactperc.kernel.rejection import require


def check_margin_reached(rows: Rows, margin: int, weights: Sequence[int]) -> None:
    """Every field is positive, and at least the margin times the length of the weights."""
    column = fmpz_mat([list(weights)]).transpose()
    least = min((fmpz_mat(list(rows)) * column).entries())
    require(least > 0, "the weights do not separate the rows")
    require(least**2 >= fmpz(margin) ** 2 * _square(column), "the weights miss the margin")


def check_margin_missed(rows: Rows, margin: int, multipliers: Sequence[int]) -> None:
    """A weighted mean of the rows is shorter than the margin.

    Its field under unit weights is then less than the margin, and so is the field of some row.
    """
    shares = fmpz_mat([list(multipliers)])
    require(min(shares.entries()) >= 0, "a multiplier is negative")
    require(margin > 0, "the margin is not positive")
    total = (shares * fmpz_mat(list(rows))).transpose()
    reach = fmpz(margin) * sum(shares.entries())
    require(_square(total) < reach**2, "the mean of the rows is no shorter than the margin")


def _square(column: fmpz_mat) -> fmpz:
    return fmpz((column.transpose() * column)[0, 0])
