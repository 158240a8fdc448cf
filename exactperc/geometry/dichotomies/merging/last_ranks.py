"""The last three or four ranks of a subproblem, by deletion and restriction.

A path picks a vector, then an earlier one modulo the first, and so on, with parallel vectors
merged at each step. A step onto a vector that stands for k points has the factor 1 - q^k, and
`tally[length - 1]` holds the coefficients of the sum of these products over all paths.

The doubles here are integers that are never rounded, or quotients of two such integers.
"""

from math import factorial, prod

import numpy as np
from numpy.typing import NDArray

from exactperc.exact.compiled import compiled, compiled_in_place
from exactperc.geometry.dichotomies.walk import SMALL_BITS, ZERO, Floats, Integers

# Unsigned, because numba tests every signed index for a minus sign.
Counts = NDArray[np.uint16]
Slots = NDArray[np.uint32]

# Stands for an infinite slope, and is past every finite one of small vectors.
VERTICAL = 1e9
# A quotient times this, 2^30 times the golden ratio, gives its slot in a hash table.
SPREAD = 1737350766.3395
# The hottest loop runs on to a multiple of this, so that all of it is vector instructions.
LANES = 32


def is_small(vectors: Integers) -> bool:
    """Whether distinct slopes round to distinct doubles. OverflowError if integers would round.

    A slope is a quotient of two minors, each of all the rows but one. In rank 4 both come with
    one more entry as a factor.
    """
    largest: list[int] = sorted(abs(vectors).max(axis=1).tolist())[1:]
    if (2 if len(vectors) == 3 else 8 * largest[-1]) * prod(largest) > 2**53:
        raise OverflowError
    return factorial(len(largest)) * prod(largest) <= 1 << SMALL_BITS


@compiled
def tally_paths(
    vectors: Floats, counts: Counts, small: bool, part: int, parts: int, shift: int, tally: Integers
) -> None:
    """Add q^shift times the paths whose first vector has a number that is `part` modulo `parts`."""
    rank, size = vectors.shape
    room = 64
    while room < 16 * size:
        room *= 2
    table, keys = np.zeros(room, np.uint16), np.zeros(room)
    slots = np.zeros(size + LANES, np.uint32)
    x, counts = _directions(vectors, counts, size, table, slots)
    if rank == 3:
        _tally_plane(x, counts, small, part, parts, shift, tally, table, keys, slots)
        return
    projected, rest = np.empty((3, size)), np.zeros((2, tally.shape[1] - shift), np.int64)
    for i in range(part, len(counts), parts):
        tally[0, shift] += 1
        tally[0, shift + counts[i]] -= 1
        _project(x, i, projected)
        y, totals = _directions(projected, counts, i, table, slots)
        _tally_plane(y, totals, small, ZERO, ZERO + 1, ZERO, rest, table, keys, slots)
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
    lead, mixed, unit = np.zeros(size), np.zeros(size), np.empty((rank, size))
    for c in range(rank):
        for j in range(size):
            lead[j] = x[c, j] if abs(x[c, j]) > abs(lead[j]) else lead[j]
    for c in range(rank):
        for j in range(size):
            unit[c, j] = x[c, j] / lead[j]
            mixed[j] = mixed[j] * np.pi + unit[c, j]
    for j in range(size):
        slots[j] = int(mixed[j] * SPREAD) & mask
    firsts, totals, found = np.empty(size, np.uint32), np.zeros(size, np.uint16), 0
    for j in range(size):
        slot = slots[j]
        while table[slot]:
            i, differences = firsts[table[slot] - 1], 0
            for c in range(rank):
                # If the quotients round alike, this is under 2^54 however its products wrap.
                cross = np.int64(x[c, j]) * np.int64(lead[i]) - np.int64(x[c, i]) * np.int64(
                    lead[j]
                )
                differences += (unit[c, j] != unit[c, i]) | (cross != 0)
            if not differences:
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


@compiled
def _tally_plane(
    x: Floats,
    counts: Counts,
    small: bool,
    part: int,
    parts: int,
    shift: int,
    tally: Integers,
    table: Counts,
    keys: Floats,
    slots: Slots,
) -> None:
    """In rank 3, a path goes from a vector to a line that joins it to earlier vectors."""
    slopes, pairs = np.empty(len(slots)), np.empty((2, len(counts)))
    points, paths = tally[0, shift:], tally[1, shift:]
    for i in range(part, len(counts), parts):
        if small:
            lines = _count_on_lines(x, counts, i, table, keys, slots, slopes)
        else:
            _project(x, i, pairs)
            _, totals = _directions(pairs, counts, i, table, slots)
            lines = len(totals)
            for line in range(lines):
                slots[line] = totals[line]
        k = counts[i]
        for line in range(lines):
            paths[slots[line]] -= 1
            paths[slots[line] + k] += 1
        points[0], paths[0] = points[0] + 1, paths[0] + lines
        points[k], paths[k] = points[k] - 1, paths[k] - lines


@compiled_in_place
def _count_on_lines(
    x: Floats, counts: Counts, i: int, table: Counts, keys: Floats, slots: Slots, slopes: Floats
) -> int:
    """The hottest loop: for small vectors, a slope names a line. Returns how many lines there are,
    and leaves the count on each at the front of `slots`."""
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
    lines = np.uint64(0)
    for j in range(i):
        total, table[slots[j]] = table[slots[j]], 0
        slots[lines] = total
        lines += np.uint64(total != 0)
    return int(np.int64(lines))
