from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from importlib import import_module

import mpmath
import numpy as np
import pytest
from scipy.stats import binomtest, chi2

import exactperc as ep
from exactperc.exact.points import as_points
from exactperc.geometry.volume.patterns import Patterns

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


def test_one_pattern_meets_a_margin_if_it_is_long_enough():
    (point,) = ep.capacity(3, kappa="3/2", trials=400, sizes=[1]).curve
    assert is_plausible(point, 400, chi2.sf(9 / 4, 3))


@pytest.mark.parametrize("scale", [1, Fraction(10) ** 400, Fraction(10) ** -400])
def test_each_trial_agrees_with_the_exact_margin_even_at_a_tie(scale):
    random, verdicts = np.random.default_rng(0), set()
    for _ in range(40):
        rows = random.choice([-1, 1], (random.integers(1, 7), 4)).astype(object) * scale
        patterns = Patterns(as_points(rows), np.ones(len(rows), np.int8))
        square = ep.max_margin(rows, patterns.signs, bias=False).margin_squared or 0
        for kappa in (Fraction(1, 2) * scale, scale, (1 + Fraction(1, 10**30)) * scale):
            assert experiment.is_feasible(patterns, Fraction(kappa)) == (square >= kappa**2)
            verdicts.add((square > kappa**2) - (square < kappa**2))
    assert verdicts == {-1, 0, 1}


@pytest.mark.parametrize("length", [0.1, 9])
def test_counts_at_a_margin_do_not_rest_on_the_guess(monkeypatch, length):
    expected = ep.capacity(6, kappa="1/2", trials=5)
    wrong = lambda patterns, _: (np.ones(len(patterns.signs)), np.full(6, length))  # noqa: E731
    monkeypatch.setattr(experiment, "_nearest_mean", wrong)
    assert ep.capacity(6, kappa="1/2", trials=5) == expected


@pytest.mark.parametrize("kappa", ["0", "1e-30", "0.5", "1", "7.25"])
def test_gardners_load_against_quadrature(run, kappa):
    answer = run("capacity", 2, "--trials", 1, "--kappa", kappa, "--json").json
    with mpmath.workdps(30):
        k = mpmath.mpf(kappa)
        mean = mpmath.quad(lambda t: (t + k) ** 2 * mpmath.npdf(t), [-k, 0, 4, 15])
        assert answer["gardner"] == mpmath.nstr(1 / mean, 20, strip_zeros=False)
    assert "not proved" in answer["gardner_note"]


def test_at_a_margin_solutions_vanish_near_gardners_load():
    result = ep.capacity(40, kappa=1, trials=20)
    assert (result.curve[0].fraction, result.curve[-1].fraction) == (1, 0)
    half = next(point.P for point in result.curve if point.fraction < 0.5)
    assert half / 40 == pytest.approx(float(result.gardner), rel=0.2)
    assert "not proved" in str(result) and "Cover" not in str(result)


def test_volumes_are_those_of_the_trials_with_a_solution():
    with ThreadPoolExecutor(1) as pool:
        result = ep.capacity(patterns=np.eye(12), trials=3, sizes=[1, 12], volumes=2, executor=pool)
    assert result.log_volumes == pytest.approx([-np.log(2), -12 * np.log(2)], rel=0.03)
    never = ep.capacity(2, trials=3, sizes=[1, 60], volumes=2).to_json()["curve"]
    assert [point["log_volume"] for point in never] == ["-0.6931", None]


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
        ({"N": 2, "kappa": -1}, "kappa must be at least 0"),
        ({"N": 2, "volumes": -1}, "volumes must be at least 0"),
        ({"N": 201, "volumes": 1}, "with volumes, N is 201"),
        ({"N": 2, "sizes": []}, "at least one value"),
        ({"N": 2, "sizes": 4}, "sizes must be a list"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ep.InputError, match=message):
        ep.capacity(**options)
