import math
from decimal import Decimal
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactperc import InputError, LimitError, capacity_window, cover_count, cover_probability
from tests.counting import oracles


@cache
def by_recursion(P, N):
    if P == 0 or N == 0:
        return int(P == 0)
    return 2 if P == 1 else by_recursion(P - 1, N) + by_recursion(P - 1, N - 1)


def test_every_small_case_against_the_recursion():
    for P in range(70):
        for N in range(72):
            assert cover_count(P, N) == by_recursion(P, N)
            assert cover_count(P, N, bias=True) == by_recursion(P, N + 1)
            assert cover_probability(P, N) == Fraction(by_recursion(P, N), 2**P)


@given(st.integers(100, 5000), st.floats(0, 1), st.integers(1, 30))
def test_longer_counts_against_a_running_sum(P, share, digits):
    N = round(share * P)
    probability = oracles.tail(P - 1, N - 1, Fraction(1, 2))
    count = cover_count(P, N)
    assert type(count) is int and count == probability * 2**P
    assert Decimal(str(cover_count(P, N, digits=digits))) == oracles.rounded(count, digits)
    rest = cover_probability(P, N, complement=True, digits=digits)
    assert Decimal(str(rest)) == oracles.rounded(1 - probability, digits)


def test_a_million_patterns_modulo_a_prime_and_against_the_enclosure():
    P, N, prime = 10**6, 333_333, 2**61 - 1
    above = below = 1
    for i in range(N - 1, 0, -1):
        below = below * i % prime
        above = (below + above * (P - i)) % prime
    count, probability = cover_count(P, N), cover_probability(P, N)
    assert count * below % prime == 2 * above % prime
    assert (
        probability.numerator % 2
        and probability.numerator * (2**P // probability.denominator) == count
    )
    (low, e), (high, f) = cover_count(P, N, digits=50).bounds()
    assert low << e <= count <= high << f


def test_short_answers_are_exact_at_any_size():
    P = 10**18
    assert cover_count(P, 3) == P**2 - P + 2
    assert cover_probability(P, P // 2) == Fraction(1, 2)
    assert (cover_probability(P, P), cover_probability(P, 0), cover_count(P, 0)) == (1, 0, 0)
    assert str(cover_count(25 * 10**16 // 2, 2, digits=1)) == "2e+17"


def test_a_logarithm_is_a_real():
    assert float(cover_probability(4, 2, log=True)) == -math.log(2)


@pytest.mark.parametrize("function", [cover_count, cover_probability])
def test_refusals(function):
    for P, N in ((10**7 + 2, 4 * 10**6), (10**18, 10**17)):
        with pytest.raises(LimitError, match="--digits"):
            function(P, N)
    for P, N, name in ((-1, 2, "P"), (4, -1, "N"), (4.5, 2, "P"), (4, math.nan, "N")):
        with pytest.raises(InputError, match=f"^{name} must be"):
            function(P, N)


@given(st.integers(1, 25), st.lists(st.fractions("1e-9", 1), min_size=2, max_size=2), st.booleans())
def test_window_against_a_scan(N, levels, bias):
    low, high = sorted(levels)
    window = capacity_window(N, low=low, high=high, bias=bias)
    for level, found in ((low, window.P_low), (high, window.P_high)):
        assert found == next(P for P in range(999) if by_recursion(P, N + bias) <= level * 2**P)
    assert window.width == Fraction(window.P_low - window.P_high, N)


@pytest.mark.parametrize(("P", "N"), [(3, 2), (700, 300), (5000, 2600), (20_000, 9000)])
def test_window_at_a_level_that_is_met_exactly(P, N):
    level = cover_probability(P, N)
    window = capacity_window(N, low=level - Fraction(1, 2 ** (P + 9)), high=level)
    assert (window.P_high, window.P_low) == (P, P + 1)


def test_window_at_huge_sizes_and_extreme_levels():
    N = 10**18
    assert round(float(capacity_window(N).width) * 10**9, 6) == 3.624775
    assert capacity_window(N, low="1/2").P_low == 2 * N
    tiny = Fraction(1, 2**5000)
    window = capacity_window(1, low=tiny, high=1 - tiny)
    assert (window.P_high, window.P_low) == (2, 5001)
    assert capacity_window(5000, high=1 - tiny).P_high == 5001


@pytest.mark.parametrize(
    ("N", "levels", "message"),
    [
        (0, {}, "N must be at least 1"),
        (5, {"low": 0}, "low must be above 0"),
        (5, {"low": "0.95"}, "low must be at most high"),
        (5, {"high": 2}, "high must lie between"),
    ],
)
def test_window_refusals(N, levels, message):
    with pytest.raises(InputError, match=message):
        capacity_window(N, **levels)
