"""Values that fall short of 1, or of 2^P, by too little for any ball to show."""

import math
from fractions import Fraction
from itertools import pairwise

import pytest

import exactperc as ep

RISING = {
    "tail": lambda k: ep.binomial_tail(10**6, 900_000 + k),
    "log": lambda k: ep.binomial_tail(10**6, 900_000 + k, log=True),
    "upper": lambda k: ep.binomial_tail(10**18, 10**9 - k, "0.3", upper=True),
    "n": lambda k: ep.binomial_tail(10**6 - k, 900_000),
    "p": lambda k: ep.binomial_tail(10**6, 900_000, Fraction(100 - k, 200)),
    "point": lambda k: ep.binomial_pmf(10**6, 900_000 + k, complement=True),
    "table": lambda k: ep.binomial_tail_table(10**6, [900_000 + k])[900_000 + k],
    "probability": lambda k: ep.cover_probability(10**6, 10**6 - 2 + k, digits=5),
    "count": lambda k: ep.cover_count(10**18, 10**18 - 2 + k, digits=5),
}


@pytest.mark.parametrize("value", RISING.values(), ids=RISING)
def test_neighbours_near_the_top_are_told_apart(value):
    for low, high in pairwise(map(value, range(3))):
        assert low < high and high > low and low != high and not low >= high
    assert value(0) == value(0)


def test_such_values_compare_with_exact_numbers():
    n = 200_000
    missing = 1 + n + math.comb(n, 2)
    tail, count = ep.binomial_tail(n, n - 3), ep.cover_count(n + 1, n - 2, digits=5)
    assert 1 - Fraction(missing + 1, 2**n) < tail < 1 - Fraction(missing - 1, 2**n)
    assert 2 * (2**n - missing) - 1 < count < 2 * (2**n - missing) + 1
    assert tail == 1 - Fraction(missing, 2**n) and count == 2 * (2**n - missing)
