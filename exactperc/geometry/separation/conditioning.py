"""Floating-point pictures of exact rows, in coordinates where floats can resolve them.

A change of coordinates, or a positive factor on a row, changes no answer. So columns that doubles
cannot tell apart are replaced by their exact differences, and everything is scaled by powers of 2.
Nothing here is trusted.
"""

from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpz_mat, nmod_mat
from numpy.typing import NDArray

from exactperc.geometry.separation.dense import Floats, Indices, product

Integers = NDArray[Any]  # int64, or Python integers

# A column is replaced if no more than this share of it is independent of the others.
_DEPENDENT = 1e-8
# Below this share, what is left of a column is mostly rounding error.
_NOISE = 1e-13
# Each gains about 13 digits.
_MOST_REPLACEMENTS = 50
_BITS = 52
_NO_EXPONENT = -(2**29)  # that of zero
_PRIME = 1_048_573  # below 2^20, so that doubles hold sums of products of its residues exactly

_to_ints = np.frompyfunc(int, 1, 1)
_bit_lengths = np.frompyfunc(int.bit_length, 1, 1)


class _Exact:
    """Integer rows in the forms that are slow to make, shared by all copies of a picture."""

    def __init__(self, rows: Integers) -> None:
        self._rows = rows

    @cached_property
    def residues(self) -> Floats:
        return np.asarray(self._rows % _PRIME, float)

    @cached_property
    def matrix(self) -> fmpz_mat:
        return fmpz_mat(self._rows.tolist())


class Picture:
    """The exact `rows` times an invertible integer matrix, as floats of any exponent."""

    def __init__(self, rows: Integers) -> None:
        self._exact = _Exact(rows)
        self._change: Integers | None = None
        self._mantissas, self._exponents = _split(rows)
        self._shifts = np.zeros(rows.shape[1], np.int32)

    def even_emphasis(self) -> Floats:
        """For each row, the logarithm of a factor that brings it to the size of the others."""
        exponents, present = self._exponents, self._mantissas != 0
        sizes = _mean(exponents - _mean(exponents, present, 0), present, 1)
        usual = _mean(exponents - sizes[:, None], present, 0)
        largest = (exponents - usual).max(axis=1, initial=_NO_EXPONENT)
        return np.where(present.any(axis=1), -largest, 0.0)

    def focus(
        self, chosen: Indices, emphasis: Floats, among: Indices | None = None
    ) -> tuple[Indices, Floats]:
        """Columns that span the chosen rows; and in them, those rows times 2^emphasis.

        They are taken from `among`, if those are already known to span the rows.
        The result is well conditioned: columns that would spoil that are replaced first.
        """
        from scipy.linalg import qr, solve_triangular

        columns = np.arange(len(self._shifts)) if among is None else among
        fractions, exponents = np.modf(emphasis[:, None])
        for _ in range(_MOST_REPLACEMENTS):
            sizes = self._exponents[chosen] + exponents.astype(np.int32)
            self._shifts = sizes.max(axis=0)
            floats = np.ldexp(self._mantissas[chosen], sizes - self._shifts) * np.exp2(fractions)
            columns = columns[floats.any(axis=0)[columns]]
            if not len(columns):
                break
            triangle, order = qr(floats[:, columns], mode="r", pivoting=True, check_finite=False)
            triangle, columns = triangle[: len(columns)], columns[order]
            if _count_above(triangle, _DEPENDENT) < len(columns):
                independent = self._independent(chosen, columns)
                triangle, columns = qr(triangle[:, independent], mode="r")[0], columns[independent]
            sound, clear = _count_above(triangle, _DEPENDENT), _count_above(triangle, _NOISE)
            if sound == len(columns):
                break
            # Each later column loses its projection on the earlier ones that are clear of noise.
            projections = np.triu(triangle, 1)[:clear, sound:]
            recipes = np.eye(len(columns))[:, sound:]
            recipes[:clear] -= solve_triangular(triangle[:clear, :clear], projections)
            self._replace(columns[sound:], self.exact_weights(recipes.T, columns))
        return columns, floats[:, columns]

    def exact_weights(self, weights: Floats, columns: Indices) -> list[list[int]]:
        """Each row of weights for these columns, as last focused, as weights for the exact rows."""
        part = to_integers(weights, -self._shifts[columns])
        whole = np.zeros((len(weights), len(self._shifts)), part.dtype)
        whole[:, columns] = part
        if self._change is None:
            return list(whole.tolist())
        exact = fmpz_mat(whole.tolist()) * fmpz_mat(self._change.T.tolist())
        return [list(map(int, row)) for row in exact.tolist()]

    def _independent(self, chosen: Indices, columns: Indices) -> list[int]:
        """The places of the columns that no earlier ones give exactly; all but surely."""
        mixing = np.random.default_rng(0).integers(0, 16, (len(columns) + 8, len(chosen)))
        mixed = product(mixing.astype(float), self._exact.residues[chosen]) % _PRIME
        if self._change is not None:
            mixed = product(mixed, (self._change % _PRIME).astype(float)) % _PRIME
        echelon, rank = nmod_mat(mixed[:, columns].astype(int).tolist(), _PRIME).rref()
        places = iter(range(len(columns)))
        return [next(j for j in places if echelon[i, j]) for i in range(rank)]

    def _replace(self, columns: Indices, recipes: list[list[int]]) -> None:
        """Replace these columns by the exact rows' fields under these weights."""
        weights = np.array(recipes, object).T
        change = np.eye(len(self._shifts), dtype=object) if self._change is None else self._change
        self._change = change.copy()
        self._change[:, columns] = weights
        exact = self._exact.matrix * fmpz_mat(weights.tolist())
        entries = np.fromiter(map(int, exact.entries()), object).reshape(-1, len(columns))
        # New arrays, so that a copy of the picture can be focused elsewhere.
        self._mantissas, self._exponents = self._mantissas.copy(), self._exponents.copy()
        self._mantissas[:, columns], self._exponents[:, columns] = _split(entries)


def to_integers(floats: Floats, exponents: Integers) -> Integers:
    """Rows of floats times 2^exponents, each times a positive factor that makes it whole."""
    sizes = np.frexp(np.abs(floats).max(axis=1, initial=0, keepdims=True))[1]
    digits = np.rint(np.ldexp(floats, _BITS - sizes)).astype(np.int64)
    used = digits.any(axis=0)
    lifts = np.where(used, exponents - exponents.min(where=used, initial=2**30), 0)
    if lifts.max(initial=0) + _BITS < 63:
        return np.asarray(digits << lifts)
    return np.asarray(digits.astype(object) << lifts.astype(object))


def _split(values: Integers) -> tuple[Floats, Indices]:
    """Mantissas and exponents, even of integers that are past the range of doubles."""
    try:
        mantissas, exponents = np.frexp(values.astype(float))
    except OverflowError:
        excess = np.maximum(np.asarray(_bit_lengths(values), int) - 64, 0)
        mantissas, exponents = np.frexp((values >> excess.astype(object)).astype(float))
        exponents = exponents + excess
    return mantissas, np.where(mantissas != 0, exponents, _NO_EXPONENT).astype(np.int32)


def _mean(exponents: Indices, present: NDArray[np.bool_], axis: int) -> Indices:
    return np.asarray((exponents * present).sum(axis) // np.maximum(present.sum(axis), 1), np.int32)


def _count_above(triangle: NDArray[Any], share: float) -> int:
    """How many leading entries of the diagonal are above this share of the first."""
    sizes = np.abs(np.diag(triangle))
    return int(np.logical_and.accumulate(sizes > share * sizes[:1]).sum())
