from fractions import Fraction
from itertools import combinations, permutations, product
from math import prod

import numpy as np
import pytest
from flint import fmpz_poly
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import exactperc as ep
from exactperc.geometry.dichotomies import merging
from exactperc.geometry.dichotomies.merging import keys, last_ranks, ranks, subproblems
from tests.dichotomies.sets import (
    E7,
    E8,
    F4,
    assert_minimal_dependent,
    cube,
    rank,
    type_a,
    type_d,
    vectors,
    whitney_polynomial,
    zero_one_vectors,
)

random = np.random.default_rng


def describe(X, method="merge", bias=False, **options):
    return ep.describe_dichotomies(X, bias=bias, method=method, **options)


@st.composite
def degenerate_sets(draw, most):
    """Small vectors of rank 4 or more, often closed under a reflection."""
    width, top = draw(st.integers(4, 6)), draw(st.sampled_from([1, 1, 2, 5]))
    row = st.lists(st.integers(-top, top), min_size=width, max_size=width).filter(any)
    rows = draw(st.lists(row, min_size=5, max_size=most))
    if draw(st.booleans()):
        rows = [image for row in rows for image in (row, row[::-1])][:most]
    assume(rank(rows) >= 4)
    return rows


@settings(max_examples=150)
@given(degenerate_sets(16))
def test_merging_agrees_with_the_walk(X):
    merged = describe(X)
    assert merged.route == "merge"
    assert merged.characteristic_polynomial == describe(X, "walk").characteristic_polynomial
    assert_minimal_dependent(vectors(X, False), merged)


@settings(max_examples=15)
@given(degenerate_sets(8))
def test_merging_agrees_with_lp_and_with_a_sum_over_subsets(X):
    assert describe(X).count == ep.count_dichotomies(X, bias=False, method="lp")
    assert describe(X).characteristic_polynomial == whitney_polynomial(X)


@pytest.mark.parametrize(
    ("roots", "exponents"),
    [
        (type_a(13), range(13)),
        (type_d(9), [*range(1, 16, 2), 8]),
        ([*type_d(10), *np.identity(10, int)], range(1, 20, 2)),
        (F4, [1, 5, 7, 11]),
        (E7, [0, 1, 5, 7, 9, 11, 13, 17]),
        (E8, [1, 7, 11, 13, 17, 19, 23, 29]),
    ],
    ids=["A12", "D9", "B10", "F4", "E7", "E8"],
)
def test_a_reflection_group_has_its_order_and_its_exponents(roots, exponents):
    result, polynomial = describe(roots), prod(fmpz_poly([-e, 1]) for e in exponents)
    assert result.count == prod(e + 1 for e in exponents)
    assert result.characteristic_polynomial == tuple(map(int, reversed(polynomial.coeffs())))


def test_the_engine_merges_to_reach_oeis_a000609_and_a034997():
    counts = [ep.count_dichotomies(cube(n), bias=True) for n in (6, 7, 8)]
    assert counts == [15028134, 8378070864, 17561539552946]
    counts = [ep.count_dichotomies(zero_one_vectors(n), bias=False) for n in (6, 7, 8)]
    assert counts == [1066044, 347326352, 419172756930]


@pytest.mark.parametrize("disguise", ["basis", "wide", "lengths", "repeats"])
def test_the_structure_is_found_in_any_basis_order_and_signs(disguise):
    X, generator = np.array(vectors(cube(7), True), object), random(0)
    if disguise == "lengths":
        X *= np.array([[Fraction(int(n), 7)] for n in generator.integers(1, 99, len(X))])
    elif disguise == "repeats":
        X = np.vstack([X, X[:9], 3 * X[5:30]])
    else:
        X = (
            X
            @ generator.integers(-9, 9, (8, 8 if disguise == "basis" else 12)).astype(object) ** 21
        )
    result = describe(generator.permutation(X) * generator.choice([-1, 1], (len(X), 1)), "engine")
    assert (result.count, result.route) == (8378070864, "merge")


@pytest.mark.parametrize(
    ("X", "degree"),
    [(cube(6)[2:], 1), (list(product(range(7), repeat=3)), 1), (cube(4), 2)],
    ids=["cube less two corners", "grid", "features"],
)
def test_other_structured_sets_agree_with_the_walk(X, degree):
    ours, theirs = (describe(X, method, True, degree=degree) for method in ("merge", "walk"))
    assert ours.characteristic_polynomial == theirs.characteristic_polynomial


@pytest.mark.parametrize(
    "X",
    [list(product((1, 1000, 10**6), repeat=3)), list(permutations((3, 141, 59, 265)))],
    ids=["uneven grid", "permutations"],
)
def test_large_numbers_agree_with_the_walk(X):
    X = [[*row, x] for row in X for x in (0, 17)]
    assert describe(X, bias=True).count == describe(X, "walk", True).count


def test_slopes_that_round_alike_are_told_apart():
    n, tally = 2**50, np.zeros((2, 5), int)
    X = np.array([[0, n, n + 1], [0, n + 1, n + 2], [0, -2 * n, -2 * n - 2], [1, 0, 0]], float)
    assert X[0, 1] / X[0, 2] == X[1, 1] / X[1, 2]
    last_ranks.tally_paths.native(X.T.copy(), np.ones(4, np.uint16), False, 0, 1, 0, tally)
    assert tally[:, 0].tolist() == [3, 3]  # Three directions, and three lines through two of them.


def test_deleting_a_corner_takes_away_the_count_of_its_restriction():
    assert describe(cube(7)[1:], "engine", True).count == 8378070864 - 347326352


def test_missed_merges_and_any_division_into_parts_change_nothing(monkeypatch):
    X, spell, generator = cube(5)[1:], subproblems.Subproblems._keys, random(0)
    expected = describe(X, "walk", True).characteristic_polynomial
    monkeypatch.setattr(
        subproblems.Subproblems,
        "_keys",
        lambda *given: [(key + bytes(generator.integers(3)), n) for key, n in spell(*given)],
    )
    monkeypatch.setattr(ranks, "PART_COST", 15_000)
    assert describe(X, bias=True).characteristic_polynomial == expected


@settings(max_examples=40)
@given(degenerate_sets(9))
def test_a_subproblem_has_the_dependencies_of_the_quotient(X):
    assume(rank(X) == len(X[0]))
    x, counts, firsts, _ = keys.subproblem.native(
        np.array(X).T.copy(), np.ones(len(X), int), np.array([0])
    )
    assert counts.sum() == sum(rank([X[0], row]) == 2 for row in X)
    for chosen in map(list, combinations(range(len(counts)), min(len(x), 3))):
        assert rank(x.T[chosen].tolist()) + 1 == rank([X[0], *(X[i] for i in firsts[chosen])])


def test_a_key_tells_apart_entries_that_agree_in_their_low_bytes():
    entries, spelled = [0, 1, -1, 127, 128, -128, 255, 256, 2**16, -(2**60), 2**60], set()
    for row in product(entries, repeat=2):
        out = np.zeros(keys.key_bytes(0, 2), np.uint8)
        spelled.add(out[: keys._spell.native(np.array(row), out)].tobytes())
    assert len(spelled) == len(entries) ** 2


def test_dependent_rows_are_found_far_from_the_first_basis():
    X = [[1, t, t * t, t**3] for t in range(-4, 5)] + [[2, 7, 25, 91]]
    result = describe(X)
    assert not result.general_position
    assert_minimal_dependent(X, result)


def test_points_with_no_structure_never_reach_the_compiled_loops(monkeypatch):
    monkeypatch.delattr(merging, "make_plan")
    for X in random(0).integers(-3, 4, (45, 6)), random(0).normal(size=(45, 6)):
        assert describe(X, "engine").route == "walk"


def test_the_engine_falls_back_on_the_walk_and_the_method_merge_says_why_not(monkeypatch):
    with pytest.raises(ep.LimitError, match="small integers"):
        describe(random(0).normal(size=(9, 4)))
    with pytest.raises(OverflowError):
        last_ranks.is_small(6000 * np.identity(4, int))
    with pytest.raises(OverflowError):
        keys.subproblem.native(np.array([[2**50, 0], [1, 2**14]]), np.ones(2, int), np.array([0]))
    monkeypatch.setattr(ranks, "KEY_BYTES", 100)
    result = describe(cube(6), "engine", True)
    assert (result.count, result.route) == (15028134, "walk")
    with pytest.raises(ep.LimitError, match="too little symmetry"):
        describe(cube(6), bias=True)


def test_progress_rises_to_the_end():
    shares = []
    describe(cube(8), bias=True, progress=lambda done, total: shares.append(done / total))
    assert len(shares) > 5 and shares == sorted(shares) and shares[-1] == pytest.approx(1)
