"""The engine's inner loop: deletion and restriction, as a walk over subsets of the rows.

The first r rows are a basis, and column c of the tableau belongs to row c until a pivot takes
it; until then the column is *free*. Entry (c, j) is the determinant of the current basis with
row j in place c. A step restricts the arrangement to one row's hyperplane, by a fraction-free
pivot on that row's last free nonzero entry. Rows on a path decrease, and a row that has become
parallel to an earlier one is passed over. Each path is then one pair of opposite regions.

Every entry is a double whose *sign is exact*, with a bound on its error. Where the bound would
leave a sign in doubt, the determinant is worked out anew from its residues modulo primes.
docs/dichotomies.md has the argument. It is all one file because numba renews its cache by file.
"""

from math import ldexp
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from exactperc.exact.compiled import compiled_in_place as compiled

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

ROUNDOFF = 2.0**-53
# Errors stay below DOUBT times their values, so SLACK covers every term of second order.
DOUBT, SLACK = 2.0**-10, 1.01
# Nonzero entries lie within 2^-RANGE and 2^RANGE, so no step overflows or underflows.
RANGE = 300
SMALLEST, LARGEST = 2.0**-RANGE, 2.0**RANGE
# Up to 2^SMALL_BITS, products of integers are exact and distinct quotients round apart.
SMALL_BITS = 25
PRIME_BITS = 31
# Multiples of the golden ratio, which spreads evenly: for hashing a slope, and for picking a pivot.
SPREAD, SCRAMBLE = 6180339887.498949, (40503, 25033)
# Given a literal 0, numba would compile the function that it is passed to a second time.
ZERO = cast(int, np.int64(0))


class Exact(NamedTuple):
    """What settles a doubtful entry. Entries are determinants over 2^(shift + their scales)."""

    primes: Integers
    volumes: Integers  # The determinant of the first basis, modulo each prime.
    residues: Integers  # [prime, row, column]: coordinates in the first basis.
    bits: Integers  # Row j is no longer than 2^bits[j].
    scales: Integers
    shift: int
    rounding: float  # Under 1/2 if entries are integers, and otherwise 0.
    rows: Integers  # This and the rest are scratch space.
    places: Integers
    matrix: Integers
    digits: Integers
    work: Integers  # One number: the work done so far, in units of about a nanosecond.


class Stack(NamedTuple):
    """The state at each depth of the path."""

    value: Floats  # [depth, column, slot]
    error: Floats
    row: Integers  # [depth, slot]
    basis: Integers  # [depth, column]: its row, negated if that is a pivot.
    size: Integers  # Slots before this one hold rows that may be pivots.
    cursor: Integers  # The next slot to try.
    kept: Integers  # Slots before this one hold the rows tried, without the parallel ones.
    path: Integers  # The pivot rows, then zeros.
    column: Integers  # The pivot columns.
    divisor: Floats  # [depth]: the determinant of the basis, and its error.
    keys: Floats  # This and the next are scratch space.
    slots: Integers


class Found(NamedTuple):
    paths: Integers  # How many there are of each length.
    dependent: Integers  # r dependent rows, or -1 while none are known.
    signs: NDArray[np.int8]  # One region a path; no room at all means only count.
    bases: Integers  # For each region, its basis rows, from the least field to the greatest.


@compiled
def walk(
    stack: Stack,
    exact: Exact,
    found: Found,
    first: Integers,
    last: Integers,
    budget: int,
    small: bool,
) -> int:
    """Visit the paths from `first` until `last`, in dictionary order; return how many it listed.

    Past `budget`, or out of room, it stops early. `first` is left at where it stopped.
    """
    value, row, basis, path = stack.value, stack.row, stack.basis, stack.path
    rank, listing = len(path), len(found.signs) > 0
    depth, listed, arrived, seeking = ZERO, ZERO, True, True
    while depth >= 0:
        if arrived:
            arrived, seeking = False, seeking and first[depth] > 0
            stack.cursor[depth] = stack.kept[depth] = 1
            if not seeking:
                found.paths[depth] += 1
                if listing:
                    _write_region(stack, depth, found.signs[listed], found.bases[listed])
                    listed += 1
                elif depth == rank - 2:
                    found.paths[depth + 1] += _count_lines(stack, exact, found, depth, small)
            if depth >= rank - 2 + listing:
                stack.size[depth] = 0
        slot = stack.cursor[depth]
        if slot >= stack.size[depth]:
            path[depth], seeking = 0, False
            depth -= 1
            continue
        stack.cursor[depth] += 1
        i = path[depth] = row[depth, slot]
        seeking = seeking and i <= first[depth]
        if not listing:
            # Close the gaps left by parallel rows. Listing needs every row's sign, so keeps them.
            kept = stack.kept[depth]
            stack.kept[depth] += 1
            row[depth, kept] = i
            for c in range(rank if kept < slot else 0):
                value[depth, c, kept] = value[depth, c, slot]
                stack.error[depth, c, kept] = stack.error[depth, c, slot]
            slot = kept
            if i < rank and basis[depth, i] == i:
                continue  # Independent of all earlier rows, so it only doubles their count.
        if seeking and i < first[depth]:
            continue
        c = 0
        while c < depth and path[c] == last[c]:
            c += 1
        if path[c] > last[c] or (path[c] == last[c] and last[c + 1] == 0):
            break
        if not seeking and (exact.work[0] > budget or 0 < listed == len(found.signs)):
            for c in range(rank):
                first[c] = path[c]
            return listed
        if _restrict(stack, exact, found, depth, slot, small):
            depth, arrived = depth + 1, True
        else:
            stack.kept[depth] -= 1
    for c in range(rank):
        first[c] = last[c]
    return listed


@compiled
def _restrict(stack: Stack, exact: Exact, found: Found, d: int, slot: int, small: bool) -> bool:
    """Fill depth d + 1 by a pivot on `slot`, unless that row is parallel to an earlier one."""
    value, error, row, basis = stack.value, stack.error, stack.row, stack.basis
    rank, listing, i = basis.shape[1], len(found.signs) > 0, row[d, slot]
    pivot = rank - 1
    while basis[d, pivot] < 0 or value[d, pivot, slot] == 0:
        if basis[d, pivot] >= 0 and not listing:
            _note_dependent(found.dependent, basis[d], pivot, i, pivot, i)
        pivot -= 1
    if pivot == 0:
        return False
    for c in range(rank):
        basis[d + 1, c] = basis[d, c]
    basis[d + 1, pivot], stack.column[d], stack.size[d + 1] = -i, pivot, slot
    p, p_error = value[d, pivot, slot], error[d, pivot, slot]
    stack.divisor[d + 1, 0], stack.divisor[d + 1, 1] = p, p_error
    divisor, divisor_error = stack.divisor[d, 0], stack.divisor[d, 1]
    for j in range(slot):
        row[d + 1, j] = row[d, j]
    for c in range(rank):
        # Listing follows every row in the free columns, and in the others only the first
        # basis and the pivots to come.
        if basis[d + 1, c] >= 0:
            size = value.shape[2] if listing else slot
        else:
            size = max(rank, slot if d < rank - 2 else 0) if listing else 0
        exact.work[0] += 2 * size + 2
        q, q_error = value[d, c, slot], error[d, c, slot]
        if c == pivot:
            for j in range(size):
                value[d + 1, c, j], error[d + 1, c, j] = value[d, c, j], error[d, c, j]
        elif small:
            for j in range(size):
                value[d + 1, c, j] = (p * value[d, c, j] - q * value[d, pivot, j]) / divisor
        else:
            for j in range(size):
                x, y = (value[d, c, j], error[d, c, j]), (value[d, pivot, j], error[d, pivot, j])
                entry = _cross((p, p_error), x, (q, q_error), y, (divisor, divisor_error))
                other = j if listing else row[d, j]
                if j == slot:  # These three need no arithmetic, so their errors need not grow.
                    entry = 0.0, 0.0
                elif other == basis[d, c]:
                    entry = p, p_error
                elif other == pivot:
                    entry = -q, q_error
                elif entry[1] <= exact.rounding:
                    entry = np.rint(entry[0]), 0.0
                elif not _is_sure(entry):
                    entry = _determinant(exact, basis[d], pivot, i, c, other)
                value[d + 1, c, j], error[d + 1, c, j] = entry
    for j in range(slot):
        c = 0
        while c < rank and (basis[d + 1, c] < 0 or value[d + 1, c, j] == 0):
            c += 1
        if c == rank:
            _note_dependent(found.dependent, basis[d], pivot, i, ZERO, row[d, j])
            return False
    return True


@compiled
def _count_lines(stack: Stack, exact: Exact, found: Found, d: int, small: bool) -> int:
    """With two columns free the rows are lines in a plane: count those besides the two axes."""
    value, error, row, basis = stack.value, stack.error, stack.row, stack.basis
    keys, slots, size = stack.keys, stack.slots, stack.size[d]
    c = ZERO + 1
    while basis[d, c] < 0:
        c += 1
    count = 0
    for j in range(1, size):
        x, y = value[d, 0, j], value[d, c, j]
        if y == 0:
            _note_dependent(found.dependent, basis[d], c, row[d, j], c, row[d, j])
            continue
        keys[0, j], slots[count] = x / y, j
        if not small:
            keys[1, j] = (error[d, 0, j] + abs(x / y) * error[d, c, j]) / abs(y)
            keys[1, j] = SLACK * (keys[1, j] + 2 * ROUNDOFF * abs(x / y))
        count += 1
    exact.work[0] += (5 if small else 30) * size
    lines = 0
    if small:  # Slopes are equal only if their doubles are, so a hash table tells them apart.
        table, mask = slots[size:], 31
        while mask < 4 * count:
            mask = 2 * mask + 1
        for place in range(mask + 1):
            table[place] = 0
        for a in slots[:count]:
            place = int(keys[0, a] * SPREAD) & mask
            while table[place] and keys[0, table[place]] != keys[0, a]:
                place = (place + 1) & mask
            if found.dependent[0] < 0 and table[place]:
                _note_dependent(found.dependent, basis[d], ZERO, row[d, a], c, row[d, table[place]])
            lines += table[place] == 0
            table[place] = a
        return max(lines - 1, 0)
    # Otherwise quicksort the slopes, and drop each one that equals the pivot.
    low, high, top = 0, count, size
    while high > low or top > size:
        if high == low:
            low, high, top = slots[top - 2], slots[top - 1], top - 2
        # A pivot at a scrambled fraction of the range, so that sorted slopes are no worst case.
        fraction = (low * SCRAMBLE[0] + high * SCRAMBLE[1]) % 2**16
        place = low + (high - low) * fraction // 2**16
        b, slots[place] = slots[place], slots[high - 1]
        middle = end = low
        for a in slots[low : high - 1]:
            gap = keys[0, a] - keys[0, b]
            if not abs(gap) > keys[1, a] + keys[1, b]:
                xa, ya = (value[d, 0, a], error[d, 0, a]), (value[d, c, a], error[d, c, a])
                xb, yb = (value[d, 0, b], error[d, 0, b]), (value[d, c, b], error[d, c, b])
                entry = _cross(xa, yb, ya, xb, (stack.divisor[d, 0], stack.divisor[d, 1]))
                if entry[1] <= exact.rounding:
                    entry = np.rint(entry[0]), 0.0
                elif not _is_sure(entry):
                    entry = _determinant(exact, basis[d], ZERO, row[d, a], c, row[d, b])
                gap = np.sign(entry[0]) * stack.divisor[d, 0] * ya[0] * yb[0]
                if gap == 0:
                    _note_dependent(found.dependent, basis[d], ZERO, row[d, a], c, row[d, b])
                    continue
            slots[end] = slots[middle]
            slots[middle] = a
            middle, end = middle + (gap < 0), end + 1
        slots[top], slots[top + 1] = middle, end
        top += 2 * (end - middle > 1)
        lines, high = lines + 1 + (end - middle == 1), middle
    return max(lines - 1, 0)


@compiled
def _write_region(stack: Stack, d: int, signs: NDArray[np.int8], order: Integers) -> None:
    """The region whose highest vertex is on the pivots' hyperplanes, far out on the free axes.

    A row's sign comes from the greatest field that it depends on, so each pass overrules the last.
    """
    value, rank, divisor = stack.value, len(order), stack.divisor
    place = 0
    for step in range(d + rank):
        if step < d:
            # Leave the pivot's hyperplane on the side that leads downhill.
            level, c, unit = step, stack.column[step], 1
            while value[d, c, unit] == 0:
                unit += 1
            side = -value[d, c, unit] * divisor[d, 0] * divisor[step + 1, 0]
        elif stack.basis[d, step - d] >= 0:
            level, c, side = d, step - d, divisor[d, 0]
        else:
            continue
        order[place], place = abs(stack.basis[d, c]), place + 1
        sign = 1 if side > 0 else -1
        for j in range(len(signs)):
            entry = value[level, c, j]
            signs[j] = sign if entry > 0 else -sign if entry < 0 else signs[j]


@compiled
def _note_dependent(dependent: Integers, basis: Integers, c: int, i: int, e: int, j: int) -> None:
    if dependent[0] < 0:
        _replace(dependent, basis, c, i, e, j)


@compiled
def _replace(rows: Integers, basis: Integers, c: int, i: int, e: int, j: int) -> None:
    """Set `rows` to the basis with row i in place c and row j in place e."""
    for place in range(len(rows)):
        rows[place] = i if place == c else j if place == e else abs(basis[place])


Ball = tuple[float, float]


@compiled
def _cross(p: Ball, x: Ball, q: Ball, y: Ball, divisor: Ball) -> Ball:
    """(p x - q y) / divisor, where each is a value and a bound on its error."""
    inverse = 1 / divisor[0]
    value = (p[0] * x[0] - q[0] * y[0]) * inverse
    error = abs(x[0]) * (p[1] + ROUNDOFF * abs(p[0])) + abs(p[0]) * x[1]
    error += abs(y[0]) * (q[1] + ROUNDOFF * abs(q[0])) + abs(q[0]) * y[1]
    relative = divisor[1] * abs(inverse) + 3 * ROUNDOFF
    return value, SLACK * (error * abs(inverse) + abs(value) * relative)


@compiled
def _is_sure(entry: Ball) -> bool:
    return (entry[1] <= DOUBT * abs(entry[0])) & (SMALLEST <= abs(entry[0]) <= LARGEST)


@compiled
def _determinant(exact: Exact, basis: Integers, c: int, i: int, e: int, j: int) -> Ball:
    """The entry for the basis with row i in place c and row j in place e, from its residues."""
    rows, matrix, primes, digits = exact.rows, exact.matrix, exact.primes, exact.digits
    _replace(rows, basis, c, i, e, j)
    rank, bits, shift, sign = len(rows), 0, exact.shift, 1
    for row in rows:
        bits, shift = bits + exact.bits[row], shift + exact.scales[row]
    # A row of the first basis is a unit vector: moved to its own place, it drops out.
    for a in range(rank):
        while a != rows[a] < rank:
            home = rows[a]
            if rows[home] == home:
                return 0.0, 0.0
            rows[a], rows[home], sign = rows[home], home, -sign
    size, places = 0, exact.places
    for a in range(rank):
        if rows[a] != a:
            places[size], size = a, size + 1
    # By Hadamard's inequality the product of these primes is over twice the determinant.
    # Only a repeated row can ask for more primes than there are, and then every residue is 0.
    count, top = min(bits // (PRIME_BITS - 1) + 1, len(primes)), -1
    exact.work[0] += count * (size**3 + 3 * count + 200)
    for k in range(count):
        prime, numerator, denominator = primes[k], sign * exact.volumes[k], 1
        for a in range(size):
            for b in range(size):
                matrix[a, b] = exact.residues[k, rows[places[a]], places[b]]
        for a in range(size):
            for b in range(a + 1, size):
                if matrix[b, a] == 0:
                    continue
                p, q = matrix[a, a], matrix[b, a]
                if p == 0:
                    for n in range(a, size):
                        matrix[a, n], matrix[b, n] = matrix[b, n], -matrix[a, n]
                    continue
                for n in range(a + 1, size):
                    matrix[b, n] = (p * matrix[b, n] - q * matrix[a, n]) % prime
                denominator = denominator * p % prime
            numerator = numerator * matrix[a, a] % prime
        digits[k] = 0
        if numerator == 0 and top < 0:
            continue
        # Garner's rule, with digits of either sign, so that the top one gives the sign.
        known, radix = 0, 1
        for n in range(k):
            known, radix = (known + digits[n] * radix) % prime, radix * primes[n] % prime
        digit, base = (numerator - known * denominator) % prime, denominator * radix % prime
        for n in range(PRIME_BITS):  # Divide by `base`, by Fermat's little theorem.
            digit = digit * base % prime if (prime - 2) >> n & 1 else digit
            base = base * base % prime
        if digit:
            digits[k], top = digit - prime if 2 * digit > prime else digit, k
    if top < 0:
        return 0.0, 0.0
    value, unit = 0.0, 1.0
    for k in range(top, -1, -1):
        unit *= 2.0**-PRIME_BITS
        value = value * (primes[k] * 2.0**-PRIME_BITS) + digits[k] * unit
    exponent = PRIME_BITS * (top + 1) - shift
    scaled = ldexp(value, int(min(max(exponent, -2 * RANGE), 2 * RANGE)))
    entry = scaled, abs(scaled) * 4 * (top + 1) * ROUNDOFF
    return entry if _is_sure(entry) else (np.sign(value), np.inf)
