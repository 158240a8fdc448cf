"""The last three or four ranks of a subproblem, by deletion and restriction.

A path picks a vector, then an earlier one modulo the first, and so on, with parallel vectors
merged at each step. A step onto a vector that stands for k points has the factor 1 - q^k, and
`tally[length - 1]` holds the coefficients of the sum of these products over all paths.

The doubles here are integers that are never rounded, or slopes that are equal only if their
fractions are. `require_small` ensures both.
"""

from math import factorial, prod

import numpy as np
from numpy.typing import NDArray

from exactperc.exact.compiled import compiled, compiled_in_place
from exactperc.geometry.dichotomies.walk import SMALL_BITS, Floats, Integers

# Unsigned, because numba tests every signed index for a minus sign.
Counts = NDArray[np.uint16]
Slots = NDArray[np.uint32]

# Stands for an infinite slope, and is past every finite one.
VERTICAL = 1e9
# A slope times this, 2^20 times the golden ratio, gives its slot in a hash table.
SPREAD = 1696631.6078
# The hottest loop runs on to a multiple of this, so that all of it is vector instructions.
LANES = 32


def require_small(vectors: Integers) -> None:
    """A slope is a quotient of two minors of the vectors, each of all the rows but one."""
    largest = sorted(abs(vectors).max(axis=1).tolist())[1:]
    if factorial(len(largest)) * prod(largest) > 2**SMALL_BITS:
        raise OverflowError


@compiled
def tally_paths(
    vectors: Floats, counts: Counts, part: int, parts: int, shift: int, tally: Integers
) -> None:
    """Add q^shift times the paths whose first vector has a number that is `part` modulo `parts`."""
    rank, size = vectors.shape
    room = 64
    while room < 16 * size:
        room *= 2
    table, keys = np.zeros(room, np.uint16), np.zeros(room)
    slots, slopes = np.zeros(size + LANES, np.uint32), np.zeros(size + LANES)
    x, counts = _directions(vectors, counts, size, table, slots)
    projected, rest = np.empty((3, size)), np.zeros((2, tally.shape[1] - shift), np.int64)
    for i in range(part, len(counts), parts):
        tally[0, shift] += 1
        tally[0, shift + counts[i]] -= 1
        if rank == 3:
            _tally_lines(x, counts, i, tally[1, shift:], table, keys, slots, slopes)
            continue
        _project(x, i, projected)
        y, totals = _directions(projected, counts, i, table, slots)
        for j in range(len(totals)):
            rest[0, 0] += 1
            rest[0, totals[j]] -= 1
            _tally_lines(y, totals, j, rest[1], table, keys, slots, slopes)
        for length in range(2):
            _move(rest[length], counts[i], tally[length + 1, shift:])


@compiled_in_place
def _move(source: Integers, k: int, target: Integers) -> None:
    """Add (1 - q^k) times `source` to `target`, and leave `source` zero."""
    shifted = target[k:]
    for power in range(len(shifted)):
        target[power] += source[power]
    for power in range(len(shifted)):
        shifted[power] -= source[power]
        source[power] = 0


@compiled_in_place
def _project(x: Floats, i: int, out: Floats) -> None:
    """The vectors before i, modulo vector i."""
    pivot = 0
    while x[pivot, i] == 0:
        pivot += 1
    for c in range(len(out)):
        row, other, target = x[c + (c >= pivot)], x[pivot], out[c]
        p, q = other[i], row[i]
        for j in range(i):
            target[j] = p * row[j] - q * other[j]


@compiled
def _directions(
    x: Floats, counts: Counts, size: int, table: Counts, slots: Slots
) -> tuple[Floats, Counts]:
    """The first `size` vectors with parallel ones merged, in their order and padded for LANES."""
    rank, mask = len(x), len(table) - 1
    mixed, lead = np.zeros(size), np.zeros(size)
    for c in range(rank):
        for j in range(size):
            mixed[j] = mixed[j] * 61 + x[c, j]
            lead[j] = x[c, j] if x[c, j] else lead[j]
    for j in range(size):
        slots[j] = int(mixed[j] / lead[j] * SPREAD) & mask
    firsts, totals, found = np.empty(size, np.uint32), np.zeros(size, np.uint16), 0
    for j in range(size):
        slot = slots[j]
        while table[slot]:
            first, difference = firsts[table[slot] - 1], 0.0
            for c in range(rank):
                difference += abs(x[c, j] * lead[first] - x[c, first] * lead[j])
            if not difference:
                break
            slot = np.uint32((slot + 1) & mask)
        else:
            firsts[found], slots[found], table[slot] = j, slot, found + 1
            found += 1
        totals[table[slot] - 1] += counts[j]
    directions = np.ones((rank, found + LANES))
    for place in range(found):
        table[slots[place]] = 0
        for c in range(rank):
            directions[c, place] = x[c, firsts[place]]
    return directions, totals[:found]


@compiled_in_place
def _tally_lines(
    x: Floats,
    counts: Counts,
    i: int,
    tally: Integers,
    table: Counts,
    keys: Floats,
    slots: Slots,
    slopes: Floats,
) -> None:
    """In rank 3, the paths from vector i to each line that joins it to earlier vectors."""
    c, mask = 0 if x[0, i] else 1 if x[1, i] else 2, len(table) - 1
    u, v, w = x[c], x[(c + 1) % 3], x[(c + 2) % 3]
    p, q, r = u[i], v[i], w[i]
    for j in range((i + LANES - 1) // LANES * LANES):
        slope = (p * v[j] - q * u[j]) / (p * w[j] - r * u[j])
        slopes[j] = slope = slope if abs(slope) < VERTICAL else VERTICAL
        slots[j] = int(slope * SPREAD) & mask
    for j in range(i):
        slot, slope = slots[j], slopes[j]
        # "In use, by another slope", as one test: the first half alone is hard to predict.
        while table[slot] * (keys[slot] - slope) != 0:
            slot = slots[j] = np.uint32((slot + 1) & mask)
        keys[slot] = slope
        table[slot] += counts[j]
    # Empty the table, and leave the count on each line at the front of `slots`.
    lines = np.uint64(0)
    for j in range(i):
        total, table[slots[j]] = table[slots[j]], 0
        slots[lines] = total
        lines += np.uint64(total != 0)
    shifted = tally[counts[i] :]
    for line in range(lines):
        tally[slots[line]] -= 1
        shifted[slots[line]] += 1
    tally[0] += np.int64(lines)
    shifted[0] -= np.int64(lines)
