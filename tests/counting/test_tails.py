import math
import pickle
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactperc import InputError, LimitError, binomial_pmf, binomial_tail
from tests.counting import oracles

HUGE = 10**18
probabilities = (
    st.fractions(0, 1, max_denominator=40)
    | st.sampled_from(["1/2", "0.1", "0.9", "0.05", "1e-30", "0.999999999999"]).map(Fraction)
    | st.floats(1e-9, 1).map(Fraction)
)
cells = st.integers(0, 400).flatmap(lambda n: st.tuples(st.just(n), st.integers(-1, n + 1)))


@pytest.mark.parametrize(
    ("n", "k", "options", "text"),
    [
        (1075, 38, {}, "3.9497216924795592935e-254"),
        (4999, 499, {"log": True}, "-1845.7867338185422370"),
        (205, 199, {"p": "1/100", "upper": True, "log": True}, "-899.30562077458421188"),
        ("1e8", "3e7", {"p": "3/10"}, "0.50004933192735230102"),
        (2**31, 2**30, {}, "0.50000860884984561273"),
        (10**4, 4900, {}, "0.023292763852473694390"),
        (10**12, 333333333333, {}, "6.6371493750825247436e-24595404727"),
        (HUGE, 499999999000000000, {"digits": 15}, "0.0227501320021702"),
        (2 * HUGE - 1, HUGE - 1, {}, "0.50000000000000000000"),
    ],
)
def test_cases_that_other_libraries_miss(n, k, options, text):
    assert str(binomial_tail(n, k, **options)) == text


@settings(max_examples=400)
@given(cells, probabilities, st.booleans(), st.booleans(), st.integers(1, 40))
def test_against_exact_fractions(cell, p, point, other_side, digits):
    function, oracle, side = (
        (binomial_pmf, oracles.pmf, "complement")
        if point
        else (binomial_tail, oracles.tail, "upper")
    )
    exact = 1 - oracle(*cell, p) if other_side else oracle(*cell, p)
    options = {side: other_side}
    assert function(*cell, p, exact=True, **options).as_integer_ratio() == exact.as_integer_ratio()
    real = function(*cell, p, digits=digits, **options)
    assert Decimal(str(real)) == oracles.rounded(exact, digits)
    assert float(real) == float(exact)
    low, high = (m * Fraction(2) ** e for m, e in real.bounds())
    assert low <= exact <= high and (high - low) * 10**digits <= exact
    assert real == exact


@settings(max_examples=150)
@given(cells, probabilities, st.booleans())
def test_logarithms_against_mpmath(cell, p, upper):
    exact = abs(upper - oracles.tail(*cell, p))
    mp = mpmath.mp.clone()
    mp.dps = 60
    small = min(exact, 1 - exact)
    small = mp.mpf(small.numerator) / small.denominator
    expected = mp.log(small) if 2 * exact < 1 else mp.log1p(-small)
    value = mp.mpf(binomial_tail(*cell, p, upper=upper, log=True))
    assert value == expected or abs(value / expected - 1) < 1e-57


@settings(max_examples=40)
@given(st.integers(10**4, 10**12), st.fractions("0.01", "0.99"), st.floats(-30, 30), st.booleans())
def test_rounding_against_arb(n, p, deviations, upper):
    k = min(max(round(n * p + deviations * math.sqrt(n * p * (1 - p))), 0), n - 1)
    ball = oracles.arb_tail(n, n - k - 1, 1 - p, 130) if upper else oracles.arb_tail(n, k, p, 130)
    real = binomial_tail(n, k, p, upper=upper, digits=25)
    for end in oracles.ends(ball):
        assert Decimal(str(real)) == oracles.rounded(end, 25)
        assert float(real) == float(end)


@pytest.mark.parametrize(("n", "k", "p"), [(HUGE, 3 * 10**17 - 7, "0.3"), (10**6, 500_900, "1/2")])
def test_ten_thousand_digits_of_two_tails_differ_by_the_point_probability(n, k, p):
    context = oracles.context(10_100)
    this, last = (Decimal(str(binomial_tail(n, j, p, digits=10_000))) for j in (k, k - 1))
    point = Decimal(str(binomial_pmf(n, k, p, digits=10_000)))
    assert len(this.as_tuple().digits) == 10_000
    assert context.subtract(context.subtract(this, last), point).copy_abs() <= Decimal("1.1e-10000")


def test_ten_thousand_digits_at_the_middle_follow_from_symmetry():
    context = oracles.context(10_100)
    tail, point = (
        Decimal(str(f(HUGE, HUGE // 2, digits=10_000))) for f in (binomial_tail, binomial_pmf)
    )
    assert context.subtract(context.fma(tail, 2, -1), point).copy_abs() <= Decimal("1.1e-10000")


@pytest.mark.parametrize("k", [0, 1, 5, 40])
@pytest.mark.parametrize("p", ["1e-18", "7e-18", "1e-30", "3e-17"])
def test_tiny_p_and_p_near_one_with_huge_n(k, p):
    mp = mpmath.mp.clone()
    mp.dps = 700
    x = mp.mpf(p)
    lower = sum(math.comb(HUGE, i) * x**i * (1 - x) ** (HUGE - i) for i in range(k + 1))
    for upper, expected in ((False, lower), (True, 1 - lower)):
        text = str(binomial_tail(HUGE, k, p, upper=upper, digits=30))
        assert Decimal(text) == Decimal(mp.nstr(expected, 30))
        mirrored = binomial_tail(HUGE, HUGE - k - 1, 1 - Fraction(p), upper=not upper, digits=30)
        assert str(mirrored) == text


def test_exact_values_at_huge_n():
    assert binomial_tail(HUGE, 0).bounds() == ((1, -HUGE), (1, -HUGE))
    assert (
        binomial_tail(HUGE + 1, HUGE // 2) == binomial_tail(HUGE + 1, HUGE // 2, exact=True) == 0.5
    )
    assert binomial_tail(HUGE, 0) == binomial_tail(HUGE // 2, 0, "3/4")
    assert binomial_tail(HUGE, HUGE, exact=True) == binomial_pmf(HUGE, 0, 0, exact=True) == 1
    # (n + 1) / 2^n, half way between two numbers of 53 bits.
    assert mpmath.mpf(binomial_tail(2**53, 1)) == mpmath.ldexp(1, 53 - 2**53)


@pytest.mark.parametrize(("n", "figures"), [(HUGE + 5, "04"), (HUGE + 15, "14"), (HUGE + 25, "22")])
def test_decimal_ties_at_huge_n(n, figures):
    # Pr[B = n - 1] = 9n / 10^n, and 9n ends in 5.
    assert str(binomial_pmf(n, n - 1, "0.1", digits=18)) == f"9.{figures:0>17}e{18 - n}"


def test_values_a_hair_from_a_decimal_tie():
    # 1 - (1 - p)^n is just below np, and -log (1 - p)^n just above it.
    assert str(binomial_tail(HUGE, 0, "3.5e-20000", upper=True, digits=1)) == "3e-19982"
    assert str(binomial_tail(HUGE, 0, "2.5e-20000", log=True, digits=1)) == "-3e-19982"
    # The tie 9n / 10^n rounds down, but -log(1 - x) is above x, by a factor 1 + 10^-(10^18).
    n = HUGE + 5
    value = binomial_pmf(n, n - 1, "0.1", complement=True, log=True, digits=18)
    assert str(value) == f"-9.00000000000000005e{18 - n}"


def test_values_a_hair_from_one():
    near_one, rest = binomial_tail(10**7, 9 * 10**6), binomial_tail(10**7, 9 * 10**6, upper=True)
    assert int(str(rest).partition("e")[2]) < -1_000_000
    assert (str(near_one), float(near_one)) == ("1.0000000000000000000", 1.0)
    assert 1 - Fraction(1, 10**500) < near_one < 1
    logarithm = binomial_tail(10**7, 9 * 10**6, log=True)
    assert str(logarithm) == f"-{rest}" and logarithm < 0
    assert math.copysign(1, float(logarithm)) == -1


def test_ties_between_doubles():
    assert float(binomial_tail(1074, 0)) == 5e-324
    assert float(binomial_tail(1075, 0)) == 0
    assert float(binomial_tail(1075, 0, upper=True, log=True)) == -5e-324
    assert float(binomial_tail(54, 0, upper=True)) == 1
    assert float(binomial_pmf(1075, 1)) == 538 * 5e-324


def test_a_float_p_is_its_binary_value():
    assert binomial_tail(1, 0, 0.3, exact=True) == 1 - Fraction(0.3) != Fraction(7, 10)


def test_long_exact_fractions():
    p = Fraction(3, 10)
    for k in (900, 2500):
        assert binomial_tail(3000, k, p, exact=True) == oracles.tail(3000, k, p)


def test_results_pickle():
    real = binomial_tail(10**9, 5 * 10**8 - 99, digits=30)
    copy = pickle.loads(pickle.dumps(real))
    assert str(copy) == str(real) and copy == real


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((-1, 0), {}, "n must be at least 0, not -1"),
        ((2.5, 0), {}, "n must be a whole number"),
        ((5, math.nan), {}, "k must be a finite number"),
        ((5, 1, math.nan), {}, "p must be a finite number"),
        ((5, 1, "1.5"), {}, "p must lie between 0 and 1, not '1.5'"),
        ((5, 1, -0.1), {}, "p must lie between 0 and 1"),
        ((5, 1), {"digits": 0}, "digits must be at least 1"),
        ((5, 1), {"exact": True, "log": True}, "not a fraction"),
        ((5, 1), {"exact": True, "digits": 5}, "not both"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(InputError, match=message):
        binomial_tail(*arguments, **options)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((10**19 + 1, 1), {}, "n is"),
        ((5, 1), {"digits": 10_001}, "digits is"),
        ((5, 1, Fraction(1, 2**10**6)), {}, "size of p"),
        ((10**7 + 1, 1), {"exact": True}, "--digits"),
        ((10**6, 1, 0.3), {"exact": True}, "--digits"),
    ],
)
def test_limits(arguments, options, message):
    with pytest.raises(LimitError, match=message):
        binomial_tail(*arguments, **options)
