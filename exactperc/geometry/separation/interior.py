"""An interior-point method, in floats, for telling separated rows from tied ones.

It moves positive `slacks` towards the fields of some weights, and positive `multipliers` towards a
combination of the rows that is zero. In the limit, a separated row keeps only its slack and a tied
row only its multiplier. The steps are Mehrotra's: a prediction, and then a correction.
"""

from typing import Any, NamedTuple

import numpy as np

from exactperc.geometry.separation.dense import Floats, product, whitened

_MOST_STEPS = 50
# The normal equations have about the square of this as their condition number.
_LEAST_GAP = 1e-6
# A step stops this far along the way to the nearest zero.
_STEP = 0.99


class Estimate(NamedTuple):
    """`weights` if they separate every row. Otherwise `multipliers`, whose sum is about zero.

    A row seems tied if its `leaning`, the multiplier over the slack, is above 1.
    """

    weights: Floats | None
    multipliers: Floats
    leaning: Floats


class _Point(NamedTuple):
    """`factor` is that of the normal equations, and `excess` is the slacks less the fields."""

    rows: Floats
    factor: Any
    slacks: Floats
    multipliers: Floats
    excess: Floats

    def step(self, wanted: Floats, share: float) -> tuple[Floats, Floats, Floats]:
        """Newton's changes to the weights, the slacks and the multipliers.

        They add `wanted` to each slack x multiplier, and remove this share of both residuals.
        """
        from scipy.linalg import cho_solve

        rows, factor, slacks, multipliers, excess = self
        leaning = multipliers / slacks
        right = product(rows.T, wanted / slacks + share * (leaning * excess + multipliers))
        move = cho_solve(factor, right, check_finite=False)
        change = product(rows, move) - share * excess
        return move, change, wanted / slacks - leaning * change


@np.errstate(all="ignore")
def estimate(rows: Floats) -> Estimate:
    """The columns must be independent in floats."""
    from scipy.linalg import LinAlgError, cho_factor
    from scipy.linalg.blas import dsyrk

    rows, whitening = whitened(rows)
    weights, slacks, multipliers = np.zeros(rows.shape[1]), np.ones(len(rows)), np.ones(len(rows))
    for _ in range(_MOST_STEPS):
        leaning, products = multipliers / slacks, multipliers * slacks
        scaled = rows * np.sqrt(leaning)[:, None]
        try:
            factor = cho_factor(dsyrk(1.0, scaled.T), check_finite=False)
        except LinAlgError:
            break
        point = _Point(rows, factor, slacks, multipliers, slacks - product(rows, weights))
        move, d_slacks, d_multipliers = point.step(-products, 1)
        if (d_slacks > -_STEP * slacks).all():
            return Estimate(product(whitening, weights + move), multipliers, leaning)
        if (d_multipliers > -_STEP * multipliers).all():
            return Estimate(None, multipliers + d_multipliers, np.maximum(leaning, 2))
        if products.mean() < _LEAST_GAP:
            return Estimate(None, multipliers + d_multipliers, leaning)
        centring = (1 - _longest(d_slacks / slacks, d_multipliers / multipliers)) ** 2
        wanted = centring * products.mean() - products - d_slacks * d_multipliers * (1 - centring)
        move, d_slacks, d_multipliers = point.step(wanted, 1 - centring)
        length = _longest(d_slacks / slacks, d_multipliers / multipliers)
        weights = weights + length * move
        slacks, multipliers = slacks + length * d_slacks, multipliers + length * d_multipliers
    return Estimate(None, multipliers, multipliers / slacks)


def _longest(*changes: Floats) -> float:
    """How much of these relative changes can be made while everything stays positive."""
    return _STEP / max(_STEP, *(-float(change.min()) for change in changes))
