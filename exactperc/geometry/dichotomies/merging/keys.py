"""The subproblem of a flat, in coordinates that equal subproblems are likely to share.

A subproblem is a set of integer vectors, each with a count of the points that it stands for. The
vectors are only ever negated, reordered, and changed by invertible row operations in integers. So
two subproblems that come out the same are the same. Floats only choose which operations to make.
"""

from math import pi, sqrt

import numpy as np
from numpy.typing import NDArray

from exactperc.exact.compiled import compiled, compiled_guess, compiled_in_place
from exactperc.geometry.dichotomies.walk import Floats, Integers

# Entries stay below this, so that sums of a few do not overflow.
LARGEST = 2**61
# Scores this close are a tie, and this many vectors of a tie are looked at more closely.
TIE, CANDIDATES = 1e-10, 128

# For callers: in the interpreter, NumPy would warn of hashes that wrap and slopes that are 1/0.
quietly = np.errstate(all="ignore")


@compiled
def subproblem(
    vectors: Integers, counts: Integers, flat: Integers
) -> tuple[Integers, Integers, Integers, float]:
    """The columns of `vectors` modulo the independent ones that `flat` numbers.

    Returns the distinct nonzero vectors up to sign, their counts, the first column that gave
    each, and a guess at how many symmetries they have.
    """
    (rank, size), kept = vectors.shape, len(vectors) - len(flat)
    x = vectors.copy()
    for place, point in enumerate(flat):
        _isolate(x, rank - place, point)
    x = x[:kept]
    symmetries = _choose_coordinates(x, counts, np.empty((kept, size)), np.empty((5, size)))
    firsts, totals = _distinct(x, counts)
    distinct = np.empty((kept, len(firsts)), np.int64)
    for c in range(kept):
        for place, j in enumerate(firsts):
            distinct[c, place] = x[c, j]
    return distinct, totals, firsts, symmetries


def key_bytes(rank: int, size: int) -> int:
    """The most that `write_keys` needs for a subproblem of so many vectors."""
    return (rank + 1) * (3 + 8 * size)


@compiled
def write_keys(
    vectors: Integers, counts: Integers, chosen: Integers, keys: NDArray[np.uint8]
) -> Integers:
    """Spell out the subproblem of each chosen vector in `keys`.

    Returns two rows: where each key ends, and how many points its subproblem holds.
    """
    found, end = np.empty((2, len(chosen)), np.int64), 0
    for place in range(len(chosen)):
        x, totals, _, _ = subproblem(vectors, counts, chosen[place : place + 1])
        end += _spell(totals, keys[end:])
        for c in range(len(x)):
            end += _spell(x[c], keys[end:])
        found[0, place], found[1, place] = end, totals.sum()
    return found


@compiled_in_place
def _spell(row: Integers, out: NDArray[np.uint8]) -> int:
    """Write a row's length, the bytes that an entry needs, and each of those bytes of them all."""
    size, largest, width = len(row), 0, 1
    for j in range(size):
        largest = max(largest, abs(row[j]))
    while largest >> 8 * width - 1:
        width += 1
    out[0], out[1], out[2] = size & 255, size >> 8, width
    for byte in range(width):
        part = out[3 + byte * size :]
        for j in range(size):
            part[j] = row[j] >> 8 * byte & 255
    return 3 + width * size


@compiled_in_place
def _isolate(x: Integers, rows: int, point: int) -> None:
    """Euclid's algorithm on the first rows, until only the last of them is nonzero at `point`."""
    last, left = rows - 1, 1
    while left:
        pivot = last
        for c in range(last):
            if x[c, point] and not 0 < abs(x[pivot, point]) <= abs(x[c, point]):
                pivot = c
        for j in range(x.shape[1] if pivot < last else 0):
            x[pivot, j], x[last, j] = x[last, j], x[pivot, j]
        left = 0
        for c in range(last):
            _reduce(x, c, last, point)
            left += x[c, point] != 0


@compiled_in_place
def _reduce(x: Integers, c: int, pivot: int, point: int) -> None:
    """Subtract from row c the multiple of row `pivot` that leaves least at `point`."""
    factor = (2 * x[c, point] + x[pivot, point]) // (2 * x[pivot, point])
    if factor:
        largest, row, other = 0, x[c], x[pivot]
        for j in range(len(row)):
            largest = max(largest, abs(row[j]), abs(other[j]))
            row[j] -= factor * other[j]
        if (abs(factor) + 1.0) * largest >= LARGEST / 2:
            raise OverflowError


@compiled_guess
def _choose_coordinates(x: Integers, counts: Integers, z: Floats, scratch: Floats) -> float:
    """Choose a basis by lengths and angles that no linear map changes, and put it in Hermite form.

    Each choice among k equally good ones suggests k times as many symmetries, which are returned.
    """
    rank, size = x.shape
    weight, length, score, guide, dots = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for j in range(size):
        weight[j], length[j], guide[j] = counts[j], 0, 0
    _orthonormalise(x, weight, z)
    for c in range(rank):
        for j in range(size):
            length[j] += z[c, j] * z[c, j]
    for j in range(size):
        weight[j] *= length[j]
    symmetries = 0.5
    for rows in range(rank, 0, -1):
        # Short vectors keep the entries small. `guide` mixes the angles to those already chosen.
        for j in range(size):
            score[j] = np.inf
        for c in range(rows):
            for j in range(size):
                score[j] = length[j] - abs(guide[j]) / 16 if x[c, j] else score[j]
        point, sign, ties = _best(z, weight, score, guide, dots, counts)
        symmetries *= ties
        _products(z, point, dots)
        for j in range(size):
            guide[j] += sign / (rank - rows + pi) * dots[j]
        _isolate(x, rows, point)
        if sign * x[rows - 1, point] < 0:
            for j in range(size):
                x[rows - 1, j] = -x[rows - 1, j]
        for c in range(rows, rank):
            _reduce(x, c, rows - 1, point)
    return symmetries


@compiled_guess
def _orthonormalise(x: Integers, weight: Floats, z: Floats) -> None:
    """Gram-Schmidt on the rows. Then z_i . z_j is x_i Q^-1 x_j, where Q is the sum of all x x^T."""
    rank, size = x.shape
    for c in range(rank):
        row = z[c]
        for j in range(size):
            row[j] = x[c, j]
        for e in range(c + 1):
            other, product = z[e], 0.0
            for j in range(size):
                product += weight[j] * row[j] * other[j]
            if e < c:
                for j in range(size):
                    row[j] -= product * other[j]
            elif product > 0:
                for j in range(size):
                    row[j] *= 1 / sqrt(product)


@compiled_guess
def _best(
    z: Floats, weight: Floats, score: Floats, guide: Floats, dots: Floats, counts: Integers
) -> tuple[int, int, float]:
    """A vector of least score, its sign, and about how many signed vectors would do as well.

    A tie is broken by a moment of all the vectors, along the guide plus or minus the candidate.
    """
    least = np.inf
    for j in range(len(score)):
        if score[j] < least:
            least = score[j]
    point, sign, best, tied, equals = 0, 1, -1.0, 0, 0
    for i in range(len(score)):
        if score[i] > least + TIE:
            continue
        tied += 1
        if tied > CANDIDATES:
            continue
        _products(z, i, dots)
        plus = minus = 0.0
        for j in range(len(score)):
            up, down = abs(guide[j] + dots[j]), abs(guide[j] - dots[j])
            plus += weight[j] * up * up * up
            minus += weight[j] * down * down * down
        for side, moment in ((1, plus), (-1, minus)):
            if moment > best * (1 + TIE):
                point, sign, best, equals = i, side, moment, 0
            equals += moment > best * (1 - TIE)
    return point, sign, equals * max(tied / CANDIDATES, 1.0)


@compiled_guess
def _products(z: Floats, i: int, dots: Floats) -> None:
    for j in range(len(dots)):
        dots[j] = 0
    for c in range(len(z)):
        row, factor = z[c], z[c, i]
        for j in range(len(dots)):
            dots[j] += factor * row[j]


@compiled
def _distinct(x: Integers, counts: Integers) -> tuple[Integers, Integers]:
    """Fix each column's sign by its hash. Returns the distinct nonzero ones, in order of hash."""
    rank, size = x.shape
    hashes, nonzero, factor = np.zeros(size, np.int64), np.zeros(size, np.int64), np.int64(1)
    for c in range(rank):
        factor *= 6364136223846793005  # Knuth's multiplier. Products wrap around.
        for j in range(size):
            hashes[j] += factor * x[c, j]
            nonzero[j] |= x[c, j]
    for c in range(rank):
        for j in range(size):
            x[c, j] = -x[c, j] if hashes[j] < 0 else x[c, j]
    for j in range(size):
        hashes[j] = abs(hashes[j]) & 2**63 - 1
    # Hashes are spread evenly, so a sort by their top bits leaves little for the insertions.
    bits = 1
    while 1 << bits < 2 * size:
        bits += 1
    starts, order = np.zeros((1 << bits) + 1, np.int32), np.empty(size, np.int64)
    for j in range(size):
        starts[(hashes[j] >> 63 - bits) + 1] += 1
    for bucket in range(1 << bits):
        starts[bucket + 1] += starts[bucket]
    for j in range(size):
        bucket = hashes[j] >> 63 - bits
        order[starts[bucket]] = j
        starts[bucket] += 1
    for end in range(1, size):
        j, place = order[end], end
        while place and hashes[order[place - 1]] > hashes[j]:
            order[place], place = order[place - 1], place - 1
        order[place] = j
    totals, found = np.zeros(size, np.int64), 0
    for place in range(size):
        j = order[place]
        if nonzero[j]:
            difference = int(found == 0)
            for c in range(rank):
                difference |= x[c, j] ^ x[c, order[max(found - 1, 0)]]
            if difference:
                order[found], found = j, found + 1
            totals[found - 1] += counts[j]
    return order[:found], totals[:found]
