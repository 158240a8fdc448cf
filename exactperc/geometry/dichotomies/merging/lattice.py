"""Coordinates that show a point set's symmetry, whatever basis and scale it came in."""

import numpy as np
from flint import fmpq_mat, fmpz_mat, nmod_mat

from exactperc.geometry.dichotomies.arrangement import Hyperplanes, Rows, independent_columns
from exactperc.geometry.dichotomies.merging.keys import LARGEST
from exactperc.geometry.dichotomies.walk import Integers
from exactperc.geometry.feasibility import primitive

# The most distinct vectors, and the highest rank, that are worth an attempt.
POINTS, RANK = 2**14, 64
# A prime so small that POINTS products of residues add up within 63 bits.
PRIME = 2**24 - 3
# Entries up to this are not worth shortening.
SHORT = 128


def most_symmetric_rows(planes: Hyperplanes) -> tuple[Rows, int]:
    """The rows in independent columns, at the given or the least lengths; and their colours.

    A vector's colour is x Q^-1 x, where Q is the sum of all x x^T. A symmetry keeps colours, so
    the fewer there are, the more symmetric the rows may be.
    """
    least = np.array(planes.rows, object)[:, independent_columns(planes.rows)]
    multiples = planes.least_multiples()
    choices = [least, least * multiples[:, None]] if (multiples != 1).any() else [least]
    colours = [_colours((rows % PRIME).astype(np.int64)) for rows in choices]
    return choices[np.argmin(colours)].tolist(), min(colours)


def _colours(residues: Integers) -> int:
    try:
        inverse = nmod_mat((residues.T @ residues).tolist(), PRIME).inv()
    except ZeroDivisionError:  # This prime tells nothing.
        return 1
    dual = residues @ np.array([list(map(int, row)) for row in inverse.tolist()]) % PRIME
    return len(set(((dual * residues).sum(axis=1) % PRIME).tolist()))


def shortened(vectors: Integers) -> Integers:
    """The same columns in a basis that makes them short, unless they already are."""
    if abs(vectors).max() <= SHORT:
        return vectors
    return _reduced(fmpz_mat(vectors.tolist()))


def lattice_coordinates(rows: Rows) -> Integers:
    """The rows as columns, in a short basis of the lattice that they generate."""
    matrix, rank = fmpz_mat(rows), len(rows[0])
    basis = fmpz_mat(matrix.hnf().tolist()[:rank])
    coordinates, _ = (fmpq_mat(matrix) * fmpq_mat(basis).inv()).numer_denom()
    return _reduced(fmpz_mat(list(map(primitive, coordinates.tolist()))).transpose())


def _reduced(columns: fmpz_mat) -> Integers:
    entries = list(map(int, columns.lll().entries()))
    if max(map(abs, entries)) >= LARGEST:
        raise OverflowError
    return np.array(entries, np.int64).reshape(columns.nrows(), -1)
