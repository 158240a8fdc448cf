"""Dense linear algebra in floats, all of it through SciPy.

NumPy and SciPy each bring their own BLAS, whose threads keep spinning after a call. A search that
alternates between the two takes about three times as long, and only SciPy has all that we need.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# With fewer entries NumPy starts no threads, and has less overhead.
_UNTHREADED = 2**12


def product(left: Floats, right: Floats) -> Floats:
    """`left @ right`, for a matrix on the left."""
    if max(left.size, right.size) < _UNTHREADED or not left.size * right.size:
        return left @ right
    from scipy.linalg.blas import dgemm, dgemv

    # BLAS reads by columns, so it is given the transposes, which need no copy.
    if right.ndim == 1:
        if left.flags.f_contiguous:
            return np.asarray(dgemv(1.0, left, right))
        return np.asarray(dgemv(1.0, left.T, right, trans=1))
    return np.asarray(dgemm(1.0, right.T, left.T).T)


def inverse(square: Floats) -> Floats:
    """Not finite, if the matrix is singular."""
    from scipy.linalg.lapack import dgesv

    *_, solution, failure = dgesv(square, np.eye(len(square)))
    return np.full(square.shape, np.nan) if failure else np.asarray(solution)


def whitened(rows: Floats) -> tuple[Floats, Floats]:
    """The rows times a matrix that makes their columns orthonormal; and that matrix."""
    from scipy.linalg import qr

    (triangle,) = qr(rows, mode="r", check_finite=False)
    whitening = inverse(triangle[: rows.shape[1]].astype(float))
    return product(rows, whitening), whitening
