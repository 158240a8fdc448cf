from fractions import Fraction
from itertools import combinations_with_replacement
from math import prod

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import PolynomialFeatures

import exactperc as ep
from exactperc.exact.points import as_points
from exactperc.geometry.monomials import polynomial_features
from tests.dichotomies.sets import point_sets


@given(point_sets(4), st.integers(1, 3))
def test_each_feature_is_the_exact_product(X, degree):
    lengths = range(1, degree + 1)
    products = [[prod(c) for n in lengths for c in combinations_with_replacement(x, n)] for x in X]
    assert polynomial_features(as_points(X), degree).fractions() == products


@pytest.mark.parametrize("x", [0.1, 2**31, -(2**21), 2**21, -(2**63), 1e300])
def test_nothing_is_rounded_and_nothing_overflows(x):
    features = polynomial_features(as_points([[x]]), 3)
    assert features.fractions() == [[Fraction(x) ** n for n in (1, 2, 3)]]


def test_order_and_names_are_those_of_scikit_learn():
    X = pd.DataFrame([[2, 3, 5]], columns=["a", "b", "c"])
    theirs, ours = PolynomialFeatures(3, include_bias=False), polynomial_features(as_points(X), 3)
    assert np.array_equal(theirs.fit_transform(X), ours)
    assert [name.replace(" ", "*") for name in theirs.get_feature_names_out()] == list(ours.columns)


def test_names_that_are_missing_or_are_not_words():
    assert polynomial_features(as_points([[1]]), 2).columns == ("x1", "x1^2")
    frame = pd.DataFrame([[1, 2]], columns=["a+b", "c"])
    assert polynomial_features(as_points(frame), 2).columns[1:4] == ("c", "(a+b)^2", "(a+b)*c")


@pytest.mark.parametrize(
    ("X", "degree", "message"),
    [
        ([[1]], 0, "at least 1"),
        ([[1]], 1.5, "whole number"),
        ([[1]], 10**9, "degree is"),
        (np.ones((2, 100)), 9, "number of the monomials"),
        (np.full((1000, 1), 10**99), 1000, "size in bits"),
    ],
)
def test_bad_degrees_are_refused(X, degree, message):
    with pytest.raises(ep.InputError, match=message):
        polynomial_features(as_points(X), degree)
