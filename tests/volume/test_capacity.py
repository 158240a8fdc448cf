from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from importlib import import_module

import numpy as np
import pytest
from scipy.stats import binomtest

import exactperc as ep

experiment = import_module("exactperc.geometry.capacity.trials")


def is_plausible(point, trials, chance):
    return binomtest(point.separable, trials, float(chance)).pvalue > 1e-3


def test_gaussian_patterns_follow_covers_curve():
    result = ep.capacity(20, trials=200, sizes=[20, 32, 40, 48, 80])
    assert result.curve[2].cover == Fraction(1, 2)
    for point in result.curve:
        assert is_plausible(point, 200, point.cover)
        exact = binomtest(point.separable, 200).proportion_ci()
        assert point.interval == pytest.approx(tuple(exact))


def test_sign_patterns_fall_short_of_it():
    (point,) = ep.capacity(3, patterns="signs", trials=600, sizes=[3]).curve
    assert point.cover == 1
    assert is_plausible(point, 600, Fraction(43, 64))


def test_given_points_are_drawn_without_replacement():
    result = ep.capacity(patterns=[[1, 0], [2, 0], [0, 1]], trials=300)
    assert [point.P for point in result.curve] == [1, 2, 3]
    for point, chance in zip(result.curve, [1, Fraction(5, 6), Fraction(1, 2)], strict=True):
        assert is_plausible(point, 300, chance)


@pytest.mark.parametrize("normal", [None, [1]])
def test_counts_do_not_rest_on_the_guess(monkeypatch, normal):
    expected = ep.capacity(8, trials=5)
    guess = type("Guess", (), {"normal": normal})
    monkeypatch.setattr(experiment, "guess_separation", lambda problem: guess)
    assert ep.capacity(8, trials=5) == expected


def test_the_seed_alone_fixes_the_result():
    seen = []
    here = ep.capacity(4, trials=30, seed=7, progress=lambda *report: seen.append(report))
    with ThreadPoolExecutor(2) as pool:
        assert ep.capacity(4, trials=30, seed=7, executor=pool) == here
    assert ep.capacity(4, trials=30, seed=8).curve != here.curve
    assert ep.capacity(4, trials=30, seed=7, sizes=[8]).curve[0] == here.curve[7]
    assert seen[-1] == (30, 30)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"N": 0}, "N must be at least 1"),
        ({"N": 10**6}, "limit"),
        ({}, "N must be given"),
        ({"N": 2, "patterns": "uniform"}, "patterns must be"),
        ({"N": 3, "patterns": [[1, 2]]}, "N is 3, but the patterns have 2 columns"),
        ({"patterns": [[1, 2]], "sizes": [2]}, "only 1 patterns"),
        ({"patterns": np.zeros((0, 2))}, "at least one row"),
        ({"N": 2, "trials": 0}, "trials must be at least 1"),
        ({"N": 2, "seed": -1}, "seed must be at least 0"),
        ({"N": 2, "sizes": []}, "at least one value"),
        ({"N": 2, "sizes": 4}, "sizes must be a list"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ep.InputError, match=message):
        ep.capacity(**options)
