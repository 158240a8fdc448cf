import math
from decimal import Context, Decimal
from fractions import Fraction

import pytest
from flint import arb, fmpz
from hypothesis import given, settings
from hypothesis import strategies as st

from exactperc.exact.precision import working_precision
from exactperc.exact.rounding import Interval, binary_bounds, to_ball, to_decimal, to_double

dyadics = st.tuples(st.integers(-(2**70), 2**70), st.integers(-1200, 1100))


def worth(mantissa, exponent):
    return mantissa * Fraction(2) ** exponent


def by_decimal(value, digits):
    return Context(prec=digits).divide(Decimal(value.numerator), Decimal(value.denominator))


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        ("3/4", 4, "0.7500"),
        ("1/4", 1, "0.2"),
        ("3/4", 1, "0.8"),
        ("-0.95", 1, "-1"),
        ("0.99996", 4, "1.000"),
        ("99996", 4, "1.000e+5"),
        ("1234", 4, "1234"),
        ("25", 1, "2e+1"),
        ("0.0001", 2, "0.00010"),
        ("-0.00001", 2, "-1.0e-5"),
        ("0", 9, "0"),
    ],
)
def test_layout_and_ties(value, digits, text):
    assert to_decimal(Fraction(value), digits) == text


@settings(max_examples=300)
@given(st.fractions(), st.integers(-30, 30), st.integers(1, 30))
def test_fractions_round_as_decimal_does(value, exponent, digits):
    value *= Fraction(10) ** exponent
    assert Decimal(to_decimal(value, digits)) == by_decimal(value, digits)


@settings(max_examples=300)
@given(dyadics, st.integers(1, 30))
def test_an_exact_ball_always_decides(dyadic, digits):
    assert Decimal(to_decimal(arb(dyadic), digits)) == by_decimal(worth(*dyadic), digits)


@pytest.mark.parametrize("power", [2, 3, 30, 1075, 5000])
def test_exact_balls_on_and_beside_a_tie(power):
    digits = len(str(5**power)) - 1
    for nudge in (-1, 0, 1):
        dyadic = (2**900 + nudge, -900 - power)
        assert Decimal(to_decimal(arb(dyadic), digits)) == by_decimal(worth(*dyadic), digits)


@settings(max_examples=500)
@given(dyadics, st.integers(-200, 200), st.integers(1, 12))
def test_a_ball_decides_only_what_both_its_ends_agree_on(dyadic, gap, digits):
    ball = arb(dyadic, (1, dyadic[1] + gap))
    radius = worth(*map(int, ball.rad().man_exp()))
    ends = [worth(*dyadic) - radius, worth(*dyadic) + radius]
    low, high = binary_bounds(ball)
    assert worth(*low) <= ends[0] and ends[1] <= worth(*high)
    if (text := to_decimal(ball, digits)) is not None:
        assert {by_decimal(end, digits) for end in ends} == {Decimal(text)}
    below, above = map(to_double, ends)
    assert to_double(ball) == (above if below == above else None)


@pytest.mark.parametrize(
    ("dyadic", "double"),
    [
        ((1, -1075), 0.0),
        ((2**99 + 1, -1174), 5e-324),
        ((3, -1075), 1e-323),
        ((2**53 + 1, -53), 1.0),
        ((2**53 + 3, -53), 1 + 2**-51),
        ((1, -(10**18)), 0.0),
        ((-1, 10**18), -math.inf),
        ((2**54 - 1, 970), math.inf),
    ],
)
def test_doubles_at_ties_and_extremes(dyadic, double):
    assert to_double(arb(dyadic)) == double


def test_wide_and_infinite_balls_decide_nothing():
    for ball in (arb(0, 1), arb("nan"), arb(1, "inf"), arb(0.25, 1e-99)):
        assert to_decimal(ball, 1) is None
    assert to_double(arb("nan")) is to_double(arb(0, 1)) is None


def test_an_interval_is_open_unless_it_is_a_point():
    tiny = -(10**18)
    assert to_decimal(Interval(fmpz(25), fmpz(25), tiny - 1), 1) == f"2e{tiny}"
    assert to_decimal(Interval(fmpz(25), fmpz(26), tiny - 1), 1) == f"3e{tiny}"
    assert to_decimal(Interval(fmpz(34), fmpz(35), tiny - 1), 1) == f"3e{tiny}"
    assert to_decimal(Interval(fmpz(34), fmpz(36), tiny - 1), 1) is None
    with working_precision(64):
        assert to_ball(Interval(fmpz(25), fmpz(26), -1)).contains(arb("2.55"))


def test_an_interval_that_ends_on_a_tie_between_doubles():
    tie = fmpz(2**53 + 1) * 10**5
    assert to_double(Interval(tie, tie + 1, -5)) == 2.0**53 + 2
    assert to_double(Interval(tie - 1, tie, -5)) == to_double(Interval(tie, tie, -5)) == 2.0**53
    assert to_double(Interval(tie - 1, tie + 1, -5)) is None
    assert to_double(Interval(fmpz(5) ** 1075, fmpz(5) ** 1075 + 1, -1075)) == 5e-324


def test_the_logarithm_of_zero():
    assert (to_decimal(arb("-inf"), 5), to_double(arb("-inf"))) == ("-inf", -math.inf)
