"""Dropping rows that others imply, with doubles and a bound on their error."""

import numpy as np
from numpy.typing import NDArray

from exactperc.geometry.volume.patterns import Floats, Patterns

_FEW_ROWS = 24
_COMPASS = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(12) * np.pi / 6])
# A product or determinant of unit vectors, each a few ulps out, is in error by less than 1e-14.
_SURE = 1e-13


def pruned(patterns: Patterns) -> Patterns:
    """Rows with the same solutions: for N = 2 at any margin, or for N = 3 at zero margin."""
    rows, N = patterns.points.shape
    if rows <= _FEW_ROWS or N == 1:
        return patterns
    if N == 3:
        vectors = patterns.polar()[0].T
        total = vectors.sum(axis=1)
        return patterns.take(_possible_edges(vectors, total / (np.linalg.norm(total) + 1)))
    # Only corners of the signed rows' hull can bind. They are the edges of the cone of (row, 1).
    vectors = Patterns(patterns.points.with_bias(), patterns.signs).polar()[0].T
    vectors[2] *= patterns.signs
    return patterns.take(_possible_edges(vectors, np.array([0.0, 0.0, 1.0])))


def _possible_edges(vectors: Floats, pole: Floats) -> NDArray[np.bool_]:
    """Which of these unit columns may be edges of the cone that they span.

    Within the hemisphere about `pole`, a vector on the same side of every face of a closed fan lies
    inside the fan's cone. That holds for any pole and any fan, so a poor choice costs only time.
    """
    heights = pole @ vectors
    above = heights > _SURE
    if not above.any():
        return ~above
    near = vectors.compress(above, axis=1)
    chart = np.delete(near, np.abs(pole).argmax(), axis=0) / heights[above]
    chart /= chart.std(axis=1, keepdims=True) + 1e-300
    fan = near.T[list(dict.fromkeys(int((way @ chart).argmax()) for way in _COMPASS))]
    left, right = above.copy(), above
    for face in np.cross(fan, np.roll(fan, -1, axis=0)):
        determinants = face @ vectors
        left &= determinants > _SURE
        right &= determinants < -_SURE
    return ~(left | right)
