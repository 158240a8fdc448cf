import random
from fractions import Fraction

import pytest
from flint import arb

from exactperc.exact.bulk_rounding import to_decimals, to_doubles
from exactperc.exact.precision import working_precision
from exactperc.exact.rounding import to_ball, to_decimal, to_double


def around(centres):
    offsets = [0, *(sign * Fraction(1, 10**k) for k in range(1, 30) for sign in (1, -1))]
    return [sign * c * (1 + offset) for c in centres for offset in offsets for sign in (1, -1)]


@pytest.mark.parametrize("digits", [1, 2, 5, 17, 20])
def test_decimals_near_ties_and_powers_of_ten(digits):
    figures = [10**digits - Fraction(1, 2), 10**digits, 10 ** (digits - 1) + Fraction(1, 2), 3]
    values = around(f * Fraction(10) ** e for f in figures for e in (-400, -330, -7, 0, 3, 400))
    with working_precision(200):
        texts = to_decimals([to_ball(value) for value in values], digits)
    assert texts.count(None) <= 48
    assert all(text in (None, to_decimal(v, digits)) for text, v in zip(texts, values, strict=True))


def test_doubles_near_ties_and_powers_of_two():
    rng = random.Random(0)
    figures = [2**53, 2**53 - Fraction(1, 2), 2**53 + 1, rng.getrandbits(53) + Fraction(1, 2)]
    values = around(f * Fraction(2) ** e for f in figures for e in (-1200, -1127, -1075, 0, 971))
    with working_precision(200):
        assert to_doubles([to_ball(value) for value in values]) == list(map(to_double, values))


def test_wide_balls_are_not_rounded():
    with working_precision(100):
        balls = [arb(0, 1e-9), arb(0.15, 1e-9), arb(3, 4), arb("nan")]
        assert to_decimals([*balls, arb(0)], 1) == [None] * 4 + ["0"]
        assert to_doubles(balls) == [None] * 4
