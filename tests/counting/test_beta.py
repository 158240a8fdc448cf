"""The enclosures themselves. At few bits the truncation bounds are most of each radius."""

import math
from fractions import Fraction

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from exactperc.counting.beta import is_central, is_short, lower_tail
from tests.counting import oracles

inner = st.fractions(0, 1, max_denominator=30).filter(lambda p: 0 < p < 1)


def below_the_mean(n, p, deviations):
    highest = math.floor(n * p - Fraction(1, 2))
    return max(0, highest - round(deviations * math.sqrt(n * p * (1 - p))))


def parts(p):
    return p.numerator, p.denominator - p.numerator


@settings(max_examples=200)
@given(st.integers(30, 3000), inner, st.floats(0, 8), st.integers(4, 60))
def test_holds_the_exact_fraction_and_is_narrow(n, p, deviations, bits):
    k = below_the_mean(n, p, deviations)
    ball = lower_tail(n, k, *parts(p), bits)
    low, high = oracles.ends(ball)
    assert low <= oracles.tail(n, k, p) <= high
    assert ball.rel_accuracy_bits() >= bits - 3


@pytest.mark.parametrize("p", [Fraction(1, 2), Fraction(1, 7), Fraction(9, 10)])
@pytest.mark.parametrize("bits", [6, 12, 20])
def test_both_sides_of_each_switch(p, bits):
    switch = math.floor(24 * bits / (p * (1 - p)))
    methods = {}
    for n in (switch - 1, switch + 1):
        highest, exact = below_the_mean(n, p, 0), None
        for k in range(below_the_mean(n, p, 1.5), highest + 1):
            exact = oracles.tail(n, k, p) if exact is None else exact + oracles.pmf(n, k, p)
            low, high = oracles.ends(lower_tail(n, k, *parts(p), bits))
            assert low <= exact <= high
            methods.setdefault(n, set()).add(is_central(n, k, *parts(p), bits))
    assert methods == {switch - 1: {False}, switch + 1: {False, True}}


@pytest.mark.parametrize("n", [40, 90, 10**4])
@pytest.mark.parametrize("bits", [12, 20, 70])
def test_both_sides_of_the_switch_to_the_whole_sum(n, bits):
    p, methods = Fraction(31, n), set()
    for k in range(31):
        ball = lower_tail(n, k, *parts(p), bits)
        low, high = oracles.ends(ball)
        assert low <= oracles.tail(n, k, p) <= high
        assert ball.rel_accuracy_bits() >= bits - 3
        methods.add(is_short(n, k, *parts(p), bits))
    assert methods == {False, True}


@settings(max_examples=120)
@given(
    st.integers(4, 14).flatmap(lambda e: st.integers(10**e, 10 ** (e + 1))),
    inner | st.floats(0.001, 0.999).map(Fraction),
    st.floats(0, 4) | st.floats(4, 3000),
    st.integers(8, 110),
)
def test_holds_a_narrower_ball_from_arb(n, p, deviations, bits):
    k = below_the_mean(n, p, deviations)
    ball, theirs = lower_tail(n, k, *parts(p), bits), oracles.arb_tail(n, k, p, bits + 60)
    assert ball.overlaps(theirs)
    assert ball.rel_accuracy_bits() >= bits - 3


@example(10**15, Fraction(1, 2), 4.375, 277)  # Just inside the switch to the Taylor step.
@given(st.integers(10**15, 10**19), inner, st.floats(0, 12), st.integers(20, 400))
def test_precisions_agree_although_they_switch_at_different_places(n, p, deviations, bits):
    k = below_the_mean(n, p, deviations)
    ball = lower_tail(n, k, *parts(p), bits)
    assert ball.overlaps(lower_tail(n, k, *parts(p), 3 * bits))
    assert ball.rel_accuracy_bits() >= bits - 3
