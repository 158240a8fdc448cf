import subprocess
import sys
import tracemalloc
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactperc as ep
from exactperc.geometry.dichotomies import ranges, walk
from tests.dichotomies.sets import cube, point_sets, realises, vectors, z3_dichotomies


@settings(max_examples=100)
@given(point_sets(), st.booleans())
def test_the_two_routes_agree_and_their_weights_are_right(X, bias):
    rows = vectors(X, bias)
    (ours, weights), (theirs, others) = (
        ep.dichotomies(X, bias=bias, weights=True, method=method) for method in ("engine", "lp")
    )
    assert ours.dtype == theirs.dtype == np.int8
    assert ours.tolist() == theirs.tolist() == sorted(ours.tolist(), reverse=True)
    for i in range(0, len(ours), 5):
        assert realises(rows, ours[i], weights[i]) and realises(rows, ours[i], others[i])


@settings(max_examples=25)
@given(point_sets(6), st.booleans())
def test_the_list_is_that_of_z3(X, bias):
    assert ep.dichotomies(X, bias=bias).tolist() == z3_dichotomies(vectors(X, bias))


@settings(max_examples=30)
@given(point_sets(7))
def test_the_interpreter_and_the_compiler_agree(X):
    answers = []
    for form in walk.walk.interpreted, walk.walk.native:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(walk.walk, "suited_to", lambda seconds, form=form: form)
            answers.append(ep.describe_dichotomies(X, bias=True, listed=True).to_json())
    assert answers[0] == answers[1]


@pytest.mark.parametrize("scale", [1, 0.1])
@pytest.mark.parametrize(("name", "value"), [("BUDGET", 0), ("TASK_PATHS", 2), ("TASK_SIGNS", 20)])
def test_any_division_into_tasks_gives_the_same_answers(monkeypatch, name, value, scale):
    X = np.random.default_rng(0).integers(-1, 4, (11, 3)) * scale
    whole = ep.describe_dichotomies(X, bias=True).to_json()
    stream = np.array(list(ep.iter_dichotomies(X, bias=True)))
    monkeypatch.setattr(ranges, name, value)
    assert ep.describe_dichotomies(X, bias=True).to_json() == whole
    assert np.array_equal(list(ep.iter_dichotomies(X, bias=True)), stream)


def test_the_5_cube_gives_its_known_number_of_distinct_dichotomies():
    signs = ep.dichotomies(cube(5), bias=True)
    assert len({row.tobytes() for row in signs}) == len(signs) == 94572
    # Chow: a threshold function is the only Boolean function with its first moments.
    assert len(np.unique(signs @ np.array(vectors(cube(5), True), int), axis=0)) == 94572


def test_long_rows_are_in_dictionary_order():
    signs = ep.dichotomies(np.random.default_rng(1).normal(size=(150, 2)), bias=False).tolist()
    assert signs == sorted(signs, reverse=True) and len(set(map(tuple, signs))) == 300


@pytest.mark.parametrize("method", ["engine", "lp"])
def test_a_stream_pairs_each_dichotomy_with_its_opposite(method):
    pairs = list(ep.iter_dichotomies(cube(3), bias=True, weights=True, method=method))
    signs = np.array([signs for signs, _ in pairs])
    assert (signs[::2, 0] == 1).all() and (signs[::2] == -signs[1::2]).all()
    assert sorted(signs.tolist(), reverse=True) == ep.dichotomies(cube(3), bias=True).tolist()
    assert all(realises(vectors(cube(3), True), *pair) for pair in pairs)


def test_a_stream_of_billions_starts_in_little_memory(monkeypatch):
    monkeypatch.setattr(ranges, "cores", lambda: 2)
    ep.dichotomies(cube(5), bias=True)
    tracemalloc.start()
    stream = ep.iter_dichotomies(cube(7), bias=True)
    assert sum(1 for _ in islice(stream, 100_000)) == 100_000
    stream.close()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 200e6


def test_small_jobs_load_neither_numba_nor_scipy_and_lp_meets_covers_count():
    script = """
import math, sys, exactperc as ep
for N in range(1, 6):
    for P in range(1, 11):
        X = [[t**k for k in range(N)] for t in range(P)]
        cover = 2 * sum(math.comb(P - 1, k) for k in range(N))
        assert ep.count_dichotomies(X, bias=False, method="lp") == cover
assert len(ep.dichotomies([[t, t * t] for t in range(6)], bias=True)) == 32
assert not {"numba", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
