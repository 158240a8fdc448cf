from fractions import Fraction
from itertools import combinations, product
from math import comb, factorial

import numpy as np
import pytest
from flint import fmpz_poly
from hypothesis import given, settings
from hypothesis import strategies as st

import exactperc as ep
from exactperc.exact.points import as_points
from exactperc.geometry.dichotomies.arrangement import Hyperplanes
from exactperc.geometry.dichotomies.effort import estimate_paths
from tests.dichotomies.sets import (
    assert_minimal_dependent,
    cube,
    point_sets,
    rank,
    vectors,
    whitney_polynomial,
    zero_one_vectors,
)

random = np.random.default_rng


def count(X, bias=False):
    return ep.count_dichotomies(X, bias=bias, method="walk")


def test_threshold_functions_match_oeis_a000609():
    assert [count(cube(n), True) for n in range(1, 7)] == [4, 14, 104, 1882, 94572, 15028134]


def test_the_resonance_arrangement_matches_oeis_a034997():
    assert [count(zero_one_vectors(n)) for n in range(1, 7)] == [2, 6, 32, 370, 11292, 1066044]


def test_the_braid_arrangement_has_its_known_polynomial():
    differences = [a - b for a, b in combinations(np.identity(8, int), 2)]
    result = ep.describe_dichotomies(differences, bias=False)
    falling = fmpz_poly([1])
    for k in range(8):
        falling *= fmpz_poly([-k, 1])
    assert result.characteristic_polynomial == tuple(map(int, reversed(falling.coeffs())))
    assert (result.count, result.rank) == (factorial(8), 7)


@settings(max_examples=120)
@given(point_sets(), st.booleans())
def test_the_description_agrees_with_a_sum_over_subsets(X, bias):
    result, rows = ep.describe_dichotomies(X, bias=bias), vectors(X, bias)
    assert result.characteristic_polynomial == whitney_polynomial(rows)
    assert result.count == sum(map(abs, result.characteristic_polynomial))
    assert result.rank == rank(rows)
    assert_minimal_dependent(rows, result)


@pytest.mark.parametrize("shape", [(20, 6), (22, 11), (600, 3), (9, 50), (43, 40), (5000, 2)])
def test_gaussian_doubles_meet_covers_count(shape):
    P, N = shape
    result = ep.describe_dichotomies(random(0).normal(size=shape), bias=False)
    assert result.count == 2 * sum(comb(P - 1, k) for k in range(N))
    assert result.general_position


@pytest.mark.parametrize(("P", "N"), [(14, 5), (30, 4), (13, 10), (23, 20)])
@pytest.mark.parametrize("size", [10**3, 10**9, 10**30])
def test_one_hidden_dependency_costs_two_dichotomies_and_a_nudge_restores_them(P, N, size):
    generator = random(P)
    X = generator.integers(-(10**6), 10**6, (P, N)).astype(object) * size + 1
    chosen = sorted(generator.choice(P, N, replace=False).tolist())
    X[chosen[0]] = generator.integers(1, 10**4, N - 1).astype(object) @ X[chosen[1:]]
    result = ep.describe_dichotomies(X, bias=False)
    assert (result.cover_count - result.count, list(result.dependent_rows)) == (2, chosen)
    X[chosen[0], 0] += Fraction(1, size)
    assert count(X) == result.cover_count


def test_changes_of_coordinates_change_nothing():
    rows = np.array(vectors(cube(4), True), object)
    mixing = random(1).integers(1, 10**15, (5, 9)).astype(object) ** 2
    assert count(rows @ mixing) == 1882
    assert count(np.array(cube(4)) * [1e300, 1e-300, 0.1, 5e-324], True) == 1882
    assert count(np.array(cube(4)) + 1_700_000_000, True) == 1882


@pytest.mark.parametrize("step", [1, 0.1])
def test_a_grid_in_the_plane_agrees_with_counting_its_lines(step):
    X = np.array(list(product(range(9), repeat=2))) * step
    points = vectors(X.tolist(), False)
    directions = [
        {(y - b) / (x - a) if x != a else None for x, y in points[:i]}
        for i, (a, b) in enumerate(points)
    ]
    assert count(X, True) == 2 + 2 * sum(map(len, directions))


def test_text_is_decimal_and_floats_are_binary():
    line = [["0.1", "0.3"], ["0.2", "0.6"], ["0.3", "0.9"]]
    exact = ep.describe_dichotomies(line, bias=False)
    rounded = ep.describe_dichotomies(np.array(line, float), bias=False)
    assert (exact.count, exact.source, exact.dependent_rows) == (2, "decimal", (0, 1))
    assert (rounded.count, rounded.source) == (4, "binary")


def test_exact_features_keep_the_dependencies_of_points_on_a_circle():
    circle = [(Fraction(1 - t * t, 1 + t * t), Fraction(2 * t, 1 + t * t)) for t in range(1, 11)]
    result = ep.describe_dichotomies(circle, bias=True, degree=2)
    assert (result.count, result.cover_count, result.rank, result.shape) == (512, 764, 5, (10, 5))


def test_many_repeated_rows():
    assert count(random(2).choice([-1.0, 1.0], (30_000, 4)), True) == 1882


def test_rows_independent_of_the_rest_each_double_the_count():
    X = np.identity(203)
    X[:3, :3] = [[1, 0, 0], [0, 1, 0], [1, 1, 0]]
    result = ep.describe_dichotomies(X[::-1], bias=False)
    assert (result.count, result.dependent_rows) == (6 * 2**200, (200, 201, 202))


@pytest.mark.parametrize("method", ["engine", "lp"])
@pytest.mark.parametrize(
    ("X", "bias", "expected"),
    [
        ([[1, 2], [0, 0]], False, 0),
        ([[0, 0], [1, 2]], False, 0),
        ([[1, 2], [0, 0]], True, 4),
        ([[-(2**63), 0], [1, 0], [0, -(2**63)]], False, 4),
        ([[3], [-2], [5]], False, 2),
        (np.zeros((0, 3)), False, 1),
        (np.zeros((2, 0)), False, 0),
        (np.zeros((2, 0)), True, 2),
    ],
)
def test_edges(X, bias, expected, method):
    options = {"bias": bias, "method": method}
    assert ep.count_dichotomies(X, **options) == expected
    assert ep.describe_dichotomies(X, **options).count == expected
    assert ep.dichotomies(X, **options).shape == (expected, len(X))
    assert len(list(ep.iter_dichotomies(X, weights=True, **options))) == expected


def test_the_estimate_is_near_the_number_of_paths():
    rows = Hyperplanes(as_points(cube(5)).with_bias()).rows
    paths = abs(ep.describe_dichotomies(rows, bias=False).characteristic_polynomial[-1])
    assert paths / 2 < estimate_paths(rows)[0] < 2 * paths


@pytest.mark.parametrize(
    ("function", "X", "method"),
    [
        (ep.count_dichotomies, random(3).normal(size=(200, 60)), "engine"),
        (ep.count_dichotomies, random(3).integers(0, 9, (100_000, 12)), "engine"),
        (ep.count_dichotomies, random(3).normal(size=(115, 100)), "engine"),
        (ep.count_dichotomies, cube(11), "engine"),
        (ep.count_dichotomies, cube(7), "lp"),
        (ep.dichotomies, cube(7), "engine"),
        (ep.dichotomies, np.identity(40), "engine"),
        (ep.iter_dichotomies, np.identity(80), "engine"),
    ],
)
def test_a_hopeless_job_is_refused_with_its_size(function, X, method):
    with pytest.raises(ep.LimitError, match=r"an estimated 10\^\d+"):
        function(X, bias=True, method=method)


def test_numbers_and_lists_past_their_limits_are_refused():
    with pytest.raises(ep.LimitError, match="length in bits"):
        count(random(4).integers(1, 99, (6, 3)).astype(object) ** 20_000)
    with pytest.raises(ep.LimitError, match="number of signs"):
        ep.dichotomies(cube(5) * 1000, bias=True)


def test_bad_options_are_named():
    with pytest.raises(ep.InputError, match=r"method .* 'simplex'"):
        ep.count_dichotomies([[1]], bias=False, method="simplex")
    with pytest.raises(ep.InputError, match=r"bias .* 'no'"):
        ep.iter_dichotomies([[1]], bias="no")
