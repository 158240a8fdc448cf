"""How many updates the rule can need, and how far its line lies from another."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from math import floor, lcm
from operator import mul

import numpy as np
from flint import arb

from exactperc.exact.numbers import to_fmpq
from exactperc.exact.real import Real
from exactperc.networks.training.patterns import Patterns


def radius_squared(patterns: Patterns) -> Fraction:
    """R^2: the greatest squared length of a pattern, with its 1 if there is a bias."""
    rows = _wide_enough(patterns, patterns.largest)
    return int(np.einsum("ij,ij->i", rows, rows).max()) * patterns.unit**2


def least_field(patterns: Patterns, weights: Sequence[Fraction]) -> Fraction:
    denominator = lcm(*(weight.denominator for weight in weights))
    whole = [int(weight * denominator) for weight in weights]
    rows = _wide_enough(patterns, max(map(abs, whole), default=0))
    return int((rows @ np.array(whole, rows.dtype)).min()) * patterns.unit / denominator


def update_bound(patterns: Patterns, solution: Sequence[Fraction], square: Fraction) -> int | None:
    """Novikoff's bound from one `solution` and R^2 = `square`; None if it is no solution.

    Scale it to v, whose least field is 1. Each update brings |w - R^2 v|^2 down by R^2 at least,
    so there are at most |start - R^2 v|^2 / R^2. From zero that is (R / gamma)^2.
    """
    least = least_field(patterns, solution)
    if least <= 0:
        return None
    pairs = zip(patterns.true(patterns.start), solution, strict=True)
    scale = square / least
    return floor(sum((start - scale * weight) ** 2 for start, weight in pairs) / square)


def angle_between(first: Sequence[Fraction], second: Sequence[Fraction]) -> Real | None:
    """In degrees. A zero vector has no direction."""
    dot, lengths = _dot(first, second), _dot(first, first) * _dot(second, second)
    return Real(partial(_degrees, lengths - dot * dot, dot), 20) if lengths else None


def _degrees(sine_squared: Fraction, cosine: Fraction, bits: int) -> arb | Fraction:
    # No other rational number of degrees has a rational squared cosine.
    share = cosine**2 / (cosine**2 + sine_squared)
    if (4 * share).denominator == 1:
        acute = (90, 60, 45, 30, 0)[int(4 * share)]
        return Fraction(acute if cosine >= 0 else 180 - acute)
    rise, run = (arb(to_fmpq(x)) for x in (sine_squared, cosine))
    return arb.atan2(rise.sqrt(), run) * 180 / arb.pi()


def _dot(first: Sequence[Fraction], second: Sequence[Fraction]) -> Fraction:
    return sum(map(mul, first, second), Fraction(0))


def _wide_enough(patterns: Patterns, factor: int) -> np.ndarray:
    """The rows in a type that holds their dot products with entries up to `factor`."""
    fits = patterns.largest * max(factor, 1) * max(len(patterns.start), 1) < 2**63
    return patterns.rows.astype(np.int64 if fits else object, copy=False)
