"""The checks on integer rows, where no saved certificate reaches them."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactperc.geometry.separation.balance import balance_of_few
from exactperc.geometry.separation.guesses import guess_probes
from exactperc.kernel import linear
from exactperc.kernel.rejection import Rejected

AXES = [[1, 0], [0, 1]]


def is_shown_to_balance(rows, multipliers, probes):
    try:
        linear.check_balance(rows, multipliers, probes)
    except Rejected:
        return False
    return True


def is_shown_to_surround(rows, probes):
    try:
        linear.check_surrounding(rows, probes)
    except Rejected:
        return False
    return True


def triangle_surrounds(a, b, c):
    turns = [p[0] * q[1] - p[1] * q[0] for p, q in ((a, b), (b, c), (c, a))]
    return min(turns) > 0 or max(turns) < 0


@settings(max_examples=300)
@given(st.lists(st.integers(-6, 6), min_size=6, max_size=6), st.integers(-1, 1))
def test_every_triangle_near_an_accepted_one_surrounds_the_origin(shifts, skew):
    rows = (np.reshape(shifts, (3, 2)) + np.array([[14, 0], [0, 14], [-6, -6]])).tolist()
    if is_shown_to_surround(rows, [[8, skew], [-skew, 8]]):
        for errors in itertools.product((-1, 1), repeat=6):
            assert triangle_surrounds(*(np.reshape(errors, (3, 2)) + rows))


@pytest.mark.parametrize(
    ("rows", "probes", "shown"),
    [
        ([[100, 0], [0, 100], [-50, -50]], AXES, True),
        ([[100, -20], [0, 100], [-24, -23]], AXES, False),
        ([[100, 0], [0, 100], [-4, -96]], AXES, True),
        ([[100, 0], [0, 100], [-3, -96]], AXES, False),
        ([[100, 0], [0, 100], [-4, -97]], AXES, False),
        ([[100, 0], [0, 100], [50, -50]], AXES, False),
        ([[100, 0], [0, 100], [-50, 50]], AXES, False),
        ([[100, 0], [-60, 100], [-50, -50]], AXES, False),
        ([[-100, 0], [0, 100], [-50, -50]], AXES, False),
        ([[100, 0], [0, 100], [-50, -50]], [[0, 0], [0, 0]], False),
        ([[-100], [1]], [[-1]], False),
        ([[100, 0], [0, 100], [-50, -50]], AXES[:1], False),
        ([[100, 7], [-50, 7]], AXES[:1], False),
        ([[100, 0], [0, 100], [0, 0], [-50, -50]], AXES, False),
        ([[100, 0], [-50, -50]], AXES, False),
        ([[]], [], False),
    ],
)
def test_surrounding(rows, probes, shown):
    assert is_shown_to_surround(rows, probes) == shown


def test_probes_serve_only_the_simplex_they_were_made_for():
    floats = np.random.default_rng(0).standard_normal((31, 30))
    floats[-1] = -np.linspace(0.1, 0.9, 30) @ floats[:-1]
    last, probes = guess_probes(floats)
    rows = np.rint(floats * 2**40).astype(int).tolist()
    assert last == 30
    assert is_shown_to_surround(rows, probes)
    for i in range(31):
        assert not is_shown_to_surround([*rows[:i], [-x for x in rows[i]], *rows[i + 1 :]], probes)


@settings(max_examples=300)
@given(st.lists(st.integers(-7, 7), min_size=6, max_size=6), st.integers(-2, 2))
def test_every_accepted_triangle_surrounds_the_origin(shifts, skew):
    rows = (np.reshape(shifts, (3, 2)) + np.array([[9, 0], [0, 9], [-3, -3]])).tolist()
    if is_shown_to_balance(rows, [1, 1, 2], [[8, skew], [-skew, 8]]):
        assert triangle_surrounds(*rows)


@pytest.mark.parametrize(
    ("rows", "multipliers", "probes", "shown"),
    [
        ([[100, 0], [0, 100], [-50, -50]], [1, 1, 2], AXES, True),
        ([[100, 0], [0, 100], [-1, -199]], [1, 1, 1], AXES, True),
        ([[100, 0], [0, 100], [0, -100]], [1, 1, 1], AXES, False),
        ([[100, 0], [0, 100], [-100, 0]], [1, 1, 1], AXES, False),
        ([[100, 0], [0, 100], [0, -100]], [5, 1, 1], AXES, False),
        ([[100, 0], [0, 100], [-100, -200]], [1, 1, 1], AXES, False),
        ([[100, 0], [0, 100], [50, -50]], [1, 1, 2], AXES, False),
        ([[100, 0], [0, 100], [50, 50]], [1, 1, -2], AXES, False),
        ([[100, 0], [0, 100], [-50, -50], [7, 7]], [1, 1, 2, 0], AXES, False),
        ([[100, 0], [-60, 100], [10, -100]], [1, 1, 1], AXES, False),
        ([[100, 0], [-20, 100], [-9, -100]], [1, 3, 3], AXES, True),
        ([[100, 0], [-20, 100], [-1, -100]], [1, 3, 3], AXES, True),
        ([[100, 0], [-20, 100], [1, -100]], [1, 3, 3], AXES, False),
        ([[1, -1], [-1, 1], [0, 0]], [1, 1, 1], AXES, False),
        ([[-100, 0], [0, 100], [100, -100]], [1, 1, 1], AXES, False),
        ([[100, 0], [0, 100], [-50, -50]], [1, 1, 2], [[0, 0], [0, 0]], False),
        ([[100, 7], [-100, -7]], [1, 1], AXES[:1], True),
        ([[100, 7], [-100, 7]], [1, 1], AXES[:1], False),
        ([[100, 7], [-50, 7], [-100, -7]], [1, 1, 1], AXES[:1], False),
        ([[1, 0, 0], [-1, 0, 1]], [1, 1], [[1, 0, 0]], False),
        ([[100, 7], [-100, -7]], [1, 1], [[1]], False),
        ([[100, 0], [-100, 0]], [1, 1], AXES, False),
        ([[100, 0]], [1], AXES, False),
        ([[1]], [1], [], False),
    ],
)
def test_balance(rows, multipliers, probes, shown):
    assert is_shown_to_balance(rows, multipliers, probes) == shown


def test_probes_serve_only_the_rows_they_were_made_for():
    floats = np.random.default_rng(0).standard_normal((31, 30))
    floats[-1] = -np.linspace(0.1, 0.9, 30) @ floats[:-1]
    values = np.rint(floats * 2**40).astype(int)
    order, *evidence = balance_of_few(values)
    rows = values[order].tolist()
    assert linear.check_balance(rows, *evidence) == []
    for i in range(31):
        assert not is_shown_to_balance(
            [*rows[:i], [-x for x in rows[i]], *rows[i + 1 :]], *evidence
        )


def test_a_balance_gives_its_null_space():
    (null,) = linear.check_balance([[4, 6], [-2, -3]], [1, 2], AXES[:1])
    assert null in ([3, -2], [-3, 2])
    assert linear.null_space([], 2) == AXES
    assert linear.fields_under([[1, 2]], [[0, 0]]) == [[0]]
    assert linear.fields_under([[1, 2], [3, 4]], [[0, 0], [5, -1]]) == [[0, 3], [0, 11]]


@pytest.mark.parametrize("weight", [1, 2**3000])
def test_short_and_long_weights(weight):
    linear.check_weights([[2, -1], [1, 0]], [weight, weight])
    for rows in ([[1, 0], [1, -1]], [[1, 0], [1]], [[1, 0, -9]]):
        with pytest.raises(Rejected):
            linear.check_weights(rows, [weight, weight])


@pytest.mark.parametrize("entry", [1.0, np.int64(1)])
def test_numbers_that_round_or_overflow_are_refused(entry):
    with pytest.raises(Rejected):
        linear.check_weights([[entry]], [1])
    with pytest.raises(Rejected):
        linear.check_multipliers([[1], [-1]], [entry, 1])


def test_a_multiplier_may_be_zero():
    linear.check_multipliers([[1], [7], [-1]], [1, 0, 1])
    with pytest.raises(Rejected):
        linear.check_multipliers([[1], [7], [-1]], [1, 1, 1])


def test_rows_of_the_wrong_length_are_refused():
    with pytest.raises(Rejected):
        linear.check_multipliers([[1], [-1, 5]], [1, 1])
    with pytest.raises(Rejected):
        linear.check_margin([[1, 0]], [Fraction(1)] * 2, [1, 0], [[1]], [1], bias=False)
    with pytest.raises(Rejected):
        linear.check_margin([[1]], [Fraction(1)], [1], [[1, 0]], [1], bias=False)
    with pytest.raises(Rejected):
        linear.check_margin([], [Fraction(1)], [1], [[1]], [1], bias=False)
