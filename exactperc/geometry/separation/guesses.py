"""What floating point suggests. A wrong guess costs time, and never changes an answer."""

from fractions import Fraction
from math import log2
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exactperc.exact.points import Points
from exactperc.geometry.separation.dense import Floats, Indices, inverse, product
from exactperc.geometry.separation.problem import SeparationProblem, sorted_sample

_NEGLIGIBLE = 1e-14


class Guess(NamedTuple):
    """The rows that decide the matter. If they seem separable: a normal, and each row's field."""

    support: list[int]
    normal: list[fmpq] | None = None
    fields: Floats | None = None


@np.errstate(all="ignore")
def guess_separation(problem: SeparationProblem) -> Guess:
    """The point of the signed rows' hull nearest the origin, once rows and columns are scaled."""
    floats, exponents = _unit_columns(problem.points, centred=problem.bias)
    rows = _signed(floats, problem)
    lifted = np.ones((len(rows), problem.width + 1))
    np.divide(rows, _lengths(rows), out=lifted[:, :-1])
    goal = np.zeros(problem.width + 1)
    goal[-1] = 1
    chosen, shares, residual = nearest_in_cone(lifted, goal)
    # Where fewer rows reach the origin, the others are left with shares of rounding error.
    support = chosen[shares > 100 * _NEGLIGIBLE].tolist()
    weights = -residual[:-1]
    fields = product(rows, weights)
    if not 0 < fields.min() <= fields.max() < np.inf:
        return Guess(support)
    columns = zip(weights.tolist(), problem.points.scales, exponents.tolist(), strict=False)
    normal = [_unscaled(*column) for column in columns]
    return Guess(support, normal, fields)


@np.errstate(all="ignore")
def guess_margin_support(problem: SeparationProblem) -> list[int]:
    """The rows nearest the best hyperplane. Distances matter, so all columns share one scale."""
    floats, exponents = _unit_columns(problem.points, centred=problem.bias)
    sizes = exponents + [log2(s.numerator) - log2(s.denominator) for s in problem.points.scales]
    # Past some ratio between two columns' sizes the support hardly changes, and floats give out.
    order = np.flatnonzero(floats.any(axis=0))
    order = order[np.argsort(-sizes[order])]
    gaps = np.diff(sizes[order], prepend=sizes[order[:1]])
    floats[:, order] *= np.exp2(np.maximum(gaps, -12).cumsum())
    # Short rows make each group's multipliers sum to 1 all but exactly.
    floats *= problem.signs[:, None] / (1024 * _lengths(floats).max())
    members = np.eye(1 + problem.bias)[problem.groups()]
    goal = np.append(np.zeros(floats.shape[1]), np.ones(members.shape[1]))
    return list(nearest_in_cone(np.hstack([floats, members]), goal)[0].tolist())


@np.errstate(all="ignore")
def guess_probes(rows: Floats) -> tuple[int, list[list[int]]] | None:
    """For `kernel.linear.check_surrounding`: the row to put last, and a probe for each other."""
    inverted = inverse(np.hstack([rows, np.ones((len(rows), 1))]))
    multipliers, duals = inverted[-1], inverted[:-1].T
    last = int(multipliers.argmax())
    probes = np.delete(duals - np.outer(multipliers / multipliers[last], duals[last]), last, 0)
    probes *= 2.0**50 / np.abs(probes).max(axis=1, keepdims=True)
    if not (multipliers.min() > 0 and np.isfinite(probes).all()):
        return None
    return last, probes.astype(np.int64).tolist()


def _unscaled(weight: float, scale: Fraction, exponent: int) -> fmpq:
    """weight / (scale x 2^exponent)"""
    (top, bottom), (over, under) = weight.as_integer_ratio(), scale.as_integer_ratio()
    return fmpq(top * under << max(-exponent, 0), bottom * over << max(exponent, 0))


def _unit_columns(points: Points, *, centred: bool) -> tuple[Floats, NDArray[Any]]:
    if not centred:
        return points.unit_columns()
    # The middle goes before any rounding, so that 10^30 and 10^30 + 1 stay apart.
    sample = sorted_sample(points)
    return Points(points.values - sample[len(sample) // 2], points.scales).unit_columns()


def _signed(floats: Floats, problem: SeparationProblem) -> Floats:
    rows = np.ones((len(floats), problem.width))
    rows[:, : floats.shape[1]] = floats
    rows *= problem.signs[:, None]
    return rows


def _lengths(rows: Floats) -> Floats:
    """Divisors that bring rows to about length 1. A zero row stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    if not 1e-100 < lengths.min() <= lengths.max() < 1e100:  # The squares may be out of range.
        lengths = np.abs(rows).max(axis=1, initial=1e-300)
    return np.asarray(lengths[:, None])


def nearest_in_cone(rows: Floats, goal: Floats) -> tuple[Indices, Floats, Floats]:
    """The nonnegative combination nearest the goal: its rows, their shares, and what is lacking.

    A long table is met through a working set: the last support, and the rows that would help most.
    """
    count, width = rows.shape
    working, joining = np.arange(0, count, max(count // (4 * width + 100), 1)), 2 * width
    while True:
        chosen, shares, residual = _least_squares(rows[working], goal)
        support = working[chosen]
        if len(working) == count or not residual.any():
            return support, shares, residual
        gains = product(rows, residual)
        if np.delete(gains, working).max() <= _NEGLIGIBLE * np.linalg.norm(residual):
            return support, shares, residual
        joining += joining // 4 + 1
        working = np.union1d(support, np.argsort(-gains)[:joining])


def _least_squares(rows: Floats, goal: Floats) -> tuple[Indices, Floats, Floats]:
    from scipy.linalg import qr
    from scipy.optimize import nnls

    try:
        shares, distance = nnls(rows.T, goal, maxiter=50 * len(goal) + 3 * len(rows))
    except (RuntimeError, ValueError):  # It cycled, or met an overflow.
        return np.arange(0), np.zeros(0), 0 * goal
    chosen = np.flatnonzero(shares > 0)
    if not _NEGLIGIBLE < distance < np.inf:
        return chosen, shares[chosen], 0 * goal
    residual = goal - product(rows.T, shares)
    if distance < 1e-5:
        # Fields are as small as the distance squared, so rounding errors along the rows must go.
        basis = qr(rows[chosen].T, mode="economic", check_finite=False)[0].astype(float)
        residual -= product(basis, product(basis.T, residual))
    return chosen, shares[chosen], residual
