"""Exact sums of the binomial terms C(n, i) a^i b^(n-i), by binary splitting."""

from collections.abc import Callable
from fractions import Fraction
from math import comb
from numbers import Rational
from typing import Any, NamedTuple

from flint import fmpz

# Each term over the one before it, as numerator and denominator, from the earlier term's index.
Ratio = Callable[[int], tuple[int, int]]

# Below these numbers of terms a plain loop is quicker than splitting.
_PLAIN_SUM = 150
_LEAF = 16


def tail_sum(n: int, k: int, a: int, b: int) -> fmpz:
    """The sum of the terms with i <= k, for 0 <= k < n."""
    if a == b == 1:
        return fmpz(row_sum(n, k))
    if 2 * k >= n:
        return fmpz(a + b) ** n - tail_sum(n, n - k - 1, b, a)
    return head_sum(n, k, a, b) * fmpz(b) ** (n - k)


def head_sum(n: int, k: int, a: int, b: int) -> fmpz:
    """`tail_sum` without its factor b^(n-k). This is short when k is small, whatever n is."""
    return _series(fmpz(b) ** k, lambda i: ((n - i) * a, (i + 1) * b), range(k + 1))


def row_sum(n: int, k: int) -> int:
    """C(n, 0) + ... + C(n, k) for 0 <= k < n, from the nearer end or the middle of the row.

    Pascal's rule pairs the terms off: the sum is C(n + 1, k) + C(n + 1, k - 2) + ...
    """
    if 2 * k >= n:
        return (1 << n) - row_sum(n, n - k - 1)
    if 4 * k < n:
        return _every_other(n + 1, k % 2, k)
    # By symmetry the sum up to `middle` is half the row, give or take its largest term.
    middle = k + (n + 1 - 2 * k) // 4 * 2
    to_middle = ((1 << n) + (2 * middle + 1 - n) * _binomial(n, n // 2)) >> 1
    return to_middle - _every_other(n + 1, k + 2, middle)


def lowest_terms(numerator: fmpz, base: int, power: int) -> Fraction:
    """numerator / base^power. Only a few factors cancel, so this avoids one enormous gcd."""
    common, tried = fmpz(1), 1
    while (larger := numerator.gcd(fmpz(base) ** min(tried, power))) != common:
        common, tried = larger, 8 * tried
    coprime: Any = _Coprime(int(numerator // common), int(fmpz(base) ** power // common))
    return Fraction(coprime)


@Rational.register
class _Coprime(NamedTuple):
    """Fraction copies a Rational as it stands. Given two ints, it would take quadratic time."""

    numerator: int
    denominator: int


def _binomial(n: int, k: int) -> int:
    return comb(n, k) if n < 140 else int(fmpz.bin_uiui(n, k))


def _every_other(n: int, first: int, last: int) -> int:
    """C(n, first) + C(n, first + 2) + ... + C(n, last)."""
    if last - first > 2 * _PLAIN_SUM:
        term, indices = fmpz.bin_uiui(n, first), range(first, last + 1, 2)
        return int(_series(term, lambda i: ((n - i) * (n - i - 1), (i + 1) * (i + 2)), indices))
    above = below = 1
    for i in range(last, first, -2):
        below *= i * (i - 1)
        above = below + above * ((n - i + 2) * (n - i + 1))
    return _binomial(n, first) * above // below if first <= last else 0


def _series(first_term: fmpz, ratio: Ratio, indices: range) -> fmpz:
    """The sum of a series of integers, one for each index."""
    _, first, total = _split(ratio, indices)
    return first_term * total // first


def _split(ratio: Ratio, indices: range) -> tuple[fmpz, fmpz, fmpz]:
    """Integers in proportion to the term after the last, to the first term, and to the sum."""
    if len(indices) <= _LEAF:
        ups, downs, partial_sum = 1, 1, 0
        for up, down in map(ratio, indices):
            ups, downs, partial_sum = ups * up, downs * down, (partial_sum + ups) * down
        return fmpz(ups), fmpz(downs), fmpz(partial_sum)
    half = len(indices) // 2
    after, first, total = _split(ratio, indices[:half])
    later_after, later_first, later_total = _split(ratio, indices[half:])
    return after * later_after, first * later_first, total * later_first + after * later_total
