"""The hyperplanes of a point set: repeats merged, a basis chosen, and numbers for the walk."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count, islice
from typing import Any

import numpy as np
from flint import fmpz, fmpz_mat, nmod_mat
from numpy.typing import NDArray

from exactperc import limits
from exactperc.exact.points import Points
from exactperc.geometry.dichotomies import walk
from exactperc.geometry.feasibility import primitive
from exactperc.kernel.linear import in_row_units

Rows = list[list[int]]

PRIME = 2**walk.PRIME_BITS - 1

# A bound on the determinants, and on the numbers that the walk holds at once.
DETERMINANT_BITS = 2**18
WORKSPACE = 2**27
# A basis is changed if a row has a coordinate past 2^SKEW_BITS, which would blunt the doubles.
SKEW_BITS = 12


def primes(how_many: int, coprime_to: int = 1) -> list[int]:
    odd = count(PRIME, -2)
    return list(islice((n for n in odd if fmpz(n).is_prime() and coprime_to % n), how_many))


class Hyperplanes:
    """Point j is zero, or a multiple of `rows[index[j]]` of sign `signs[j]`. None are parallel."""

    def __init__(self, vectors: Points) -> None:
        whole = vectors.integral()
        values = whole.values
        if values.dtype != object and values.min(initial=0) == -(2**63):
            values = values.astype(object)  # Its negative is no int64.
        self.scales = whole.scales
        self.signs = np.zeros(len(values), np.int8)
        for column in values.T[::-1]:
            self.signs = np.where(column != 0, np.sign(column).astype(np.int8), self.signs)
        nonzero = self.signs != 0
        values = values[nonzero]
        divisors = np.gcd.reduce(values, axis=1, initial=0) * self.signs[nonzero]
        places: dict[tuple[int, ...], int] = {}
        directions = zip(*(values.T // divisors).tolist(), strict=True)
        self.index = np.full(len(nonzero), -1)
        self.index[nonzero] = [places.setdefault(row, len(places)) for row in directions]
        self.rows: Rows = list(map(list, places))
        self._multiples = abs(divisors)

    def least_multiples(self) -> NDArray[Any]:
        """For each row, the multiple of it that is the shortest of its points."""
        least = np.full(len(self.rows), self._multiples.max(), self._multiples.dtype)
        np.minimum.at(least, self.index[self.index >= 0], self._multiples)
        return least.astype(object)


def independent_rows(rows: Rows) -> list[int]:
    """A basis among the rows. Full rank modulo a prime is a proof, and far cheaper."""
    if not rows:
        return []
    first = rows[: len(rows[0])]
    if nmod_mat(first, PRIME).rank() == len(first):
        return list(range(len(first)))
    reduced, _, rank = fmpz_mat(rows).transpose().rref()
    return pivot_columns(reduced, rank)


def independent_columns(rows: Rows) -> list[int]:
    return independent_rows(list(map(list, zip(*rows, strict=True))))


class TrueWeights:
    """Turns weights for some columns of the integer rows into weights for the points."""

    def __init__(self, columns: list[int], scales: Sequence[Fraction]) -> None:
        self.columns = columns
        self.units, _ = in_row_units([1] * len(scales), [1 / scale for scale in scales])

    def __call__(self, weights: list[int]) -> list[int]:
        whole = [0] * len(self.units)
        for column, weight in zip(self.columns, weights, strict=True):
            whole[column] = weight * self.units[column]
        return primitive(whole)


def pivot_columns(reduced: fmpz_mat | nmod_mat, rank: int) -> list[int]:
    columns = iter(range(reduced.ncols()))
    return [next(j for j in columns if reduced[i, j] != 0) for i in range(rank)]


def circuit(rows: Rows) -> list[int]:
    """A minimal dependent set among dependent rows: the first that depends on earlier ones."""
    relations, _ = fmpz_mat(rows).transpose().nullspace()
    return [i for i in range(len(rows)) if relations[i, 0]]


@dataclass(frozen=True)
class Numbers:
    """What a walk starts from, and all that a task has to carry."""

    value: walk.Floats
    error: walk.Floats
    small: bool
    exact: tuple[Any, ...]  # The fields of walk.Exact that are not scratch space.


class Arrangement:
    """Distinct rows, reordered so that a basis comes first and cut down to independent columns.

    Row j here is row `order[j]` of those given. `tableau[j][c]` is the determinant of the basis
    with row j in place c, so that the basis itself holds that determinant on a diagonal.
    """

    def __init__(self, rows: Rows, basis: list[int]) -> None:
        self.rank = rank = len(basis)
        self.order = basis + sorted(set(range(len(rows))).difference(basis))
        self.columns = list(range(rank))
        if rank < len(rows[0]):
            self.columns = independent_columns([rows[i] for i in basis])
            rows = [[row[c] for c in self.columns] for row in rows]
        self.rows = [rows[i] for i in self.order]

    @cached_property
    def tableau(self) -> NDArray[Any]:
        reduced, denominator, _ = fmpz_mat(self.rows).transpose().rref()
        scaled = reduced * fmpz_mat(self.rows[: self.rank]).det() / denominator
        return np.array(list(map(int, scaled.entries())), object).reshape(self.rank, -1).T

    def prepare(self) -> Numbers:
        """Settle the order of the rows, and round the tableau to doubles."""
        rank, size = self.rank, len(self.rows)
        limits.require_within(rank * rank * size, WORKSPACE, "rank^2 x distinct points")
        bits = _length_bits(np.array(self.rows, object))
        if _hadamard(bits, rank) <= walk.SMALL_BITS:
            return _numbers(self.tableau, bits)
        self._straighten(bits)
        tableau = self.tableau
        # Long numbers may be only a change of coordinates, which the basis undoes.
        divisors = np.gcd.reduce(tableau, axis=1, initial=0) * (1 if tableau[0, 0] > 0 else -1)
        plain = tableau // divisors[:, None]
        if _hadamard(plain_bits := _length_bits(plain), rank) < _hadamard(bits, rank):
            tableau, bits = plain, plain_bits
        return _numbers(tableau, bits)

    def _straighten(self, bits: walk.Integers) -> None:
        """Exchange rows while that makes the basis, in unit lengths, span far more volume."""
        while True:
            growth = _bit_lengths(self.tableau) + bits[: self.rank] - bits[:, None]
            growth[self.tableau == 0] = growth[0, 0]
            j, c = np.unravel_index(growth.argmax(), growth.shape)
            if growth[j, c] <= growth[0, 0] + SKEW_BITS:
                return
            sequences: list[Any] = [self.order, self.rows, bits]
            for sequence in sequences:
                sequence[j], sequence[c] = sequence[c], sequence[j]
            del self.tableau


def _numbers(tableau: NDArray[Any], bits: walk.Integers) -> Numbers:
    rank, volume = tableau.shape[1], tableau[0, 0]
    bound = _hadamard(bits, rank)
    limits.require_within(bound, DETERMINANT_BITS, "the length in bits of the determinants")
    moduli = primes(bound // (walk.PRIME_BITS - 1) + 1, volume)
    limits.require_within(len(moduli) * tableau.size, WORKSPACE, "the number of residues")
    volumes = np.array([volume % prime for prime in moduli])
    residues = np.array([(tableau % p).astype(np.int64) * pow(volume, -1, p) % p for p in moduli])
    if bound < walk.RANGE:
        scales, shift, rounding = 0 * bits, 0, 0.49
        value = tableau.astype(float)
        error = np.where(abs(value) < 2.0**53, 0, abs(value) * walk.ROUNDOFF)
    else:  # Each row is divided by a power of two, and all by one more, to stay in range.
        scales, rounding = bits, 0.0
        shift = volume.bit_length() - int(bits[:rank].sum())
        exponents = shift + bits[:rank].sum() - bits[:rank] + bits[:, None]
        value = _over_power_of_two(tableau, exponents.astype(object)).astype(float)
        error = abs(value) * walk.ROUNDOFF
        lost = (tableau != 0) & ((abs(value) < walk.SMALLEST) | (abs(value) > walk.LARGEST))
        value[lost], error[lost] = np.sign(tableau[lost]), np.inf
    exact = np.array(moduli), volumes, residues, bits, scales, shift, rounding
    return Numbers(value.T, error.T, bound <= walk.SMALL_BITS, exact)


def _length_bits(rows: NDArray[Any]) -> walk.Integers:
    return (_bit_lengths((rows * rows).sum(axis=1) - 1) + 1) // 2


def _hadamard(bits: walk.Integers, rank: int) -> int:
    return int(np.sort(bits)[-rank:].sum())


def _bit_lengths(integers: NDArray[Any]) -> walk.Integers:
    return np.frompyfunc(int.bit_length, 1, 1)(integers).astype(np.int64)  # type: ignore[no-any-return]


_over_power_of_two = np.frompyfunc(lambda n, e: n / (1 << e) if e >= 0 else float(n << -e), 2, 1)
