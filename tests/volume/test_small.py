"""Volumes too small to count. benchmarks/volume_coverage.py tries many more seeds."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from scipy.special import betainc

import exactperc as ep
from exactperc.exact import tasks
from exactperc.geometry.volume import billiards, walk
from tests.volume import known


def volume_of(rows, **options):
    return ep.volume(rows, [1] * len(rows), **options)


def is_near(result, logarithm):
    """Twice the interval's width, so that no platform's rounding can fail a seeded test."""
    low, high = result.log_interval
    return abs(result.log_value - logarithm) < high - low < 0.1 * abs(logarithm)


def reflected(rows):
    """In another basis, exactly, and times a number that no volume at zero margin notices."""
    normal = np.arange(1, rows.shape[1] + 1).astype(object)
    return rows * (normal @ normal) - 2 * np.outer(rows @ normal, normal)


def wedge(N, digits):
    rows = np.eye(N, dtype=int).astype(object)
    rows[1, :2] = -1, Fraction(1, 10**digits)
    return reflected(rows), -digits * math.log(10) - math.log(2 * math.pi * 2 ** (N - 2))


@pytest.mark.parametrize(
    "case",
    [
        lambda: known.ordered(50),
        lambda: known.sixty_degrees(12),
        lambda: known.blocks(6, np.random.default_rng(0)),
        lambda: known.orthogonal(1, 30, "0.9"),
        lambda: known.orthogonal(10, 16, "0.2"),
        lambda: known.orthogonal(16, 16, (1 - Fraction(1, 10**9)) / 4),
    ],
)
def test_known_volumes_in_a_random_basis(case):
    rows, kappa, logarithm = case()
    result = volume_of(known.turned(rows, np.random.default_rng(1)), kappa=kappa, samples=100)
    assert result.estimate.method == "walk" and is_near(result, logarithm)
    assert result.lower_bound > 0 and result.lower_bound.ln() < logarithm


def test_the_interval_covers_at_its_rate():
    rows, _, logarithm = known.ordered(8)
    intervals = [volume_of(rows, samples=1, seed=seed).log_interval for seed in range(100)]
    assert 88 <= sum(low <= logarithm <= high for low, high in intervals) < 100


@pytest.mark.parametrize("digits", [5, 12, 60])
def test_solutions_thinner_than_doubles_resolve(digits):
    rows, logarithm = wedge(8, digits)
    assert is_near(volume_of(rows), logarithm)


def test_repeated_rows_and_idle_columns_change_nothing():
    rows, _, logarithm = known.ordered(10)
    assert is_near(volume_of(np.vstack([rows[:1]] * 500 + [rows])), logarithm)
    assert is_near(volume_of(np.pad(rows, ((0, 0), (0, 500)))), logarithm)


def test_rows_left_out_of_the_walk_still_count():
    turns = np.arange(400) * 2 * np.pi / 400
    rows = np.column_stack([np.cos(turns), np.sin(turns), np.full(400, 1e-3)])
    assert is_near(volume_of(np.pad(rows, ((0, 0), (0, 1)))), volume_of(rows).log_value)


def test_a_positive_volume_is_never_zero():
    orthant = volume_of(np.eye(40), samples=1)
    assert float(orthant) == pytest.approx(2**-40, rel=0.5, abs=0)
    assert float(orthant.to_json()["value"]) > 0
    below_doubles = volume_of(np.eye(16), kappa=(1 - Fraction(1, 10**30)) / 4)
    for result in (below_doubles, volume_of([[1, 0], [-1, "1e-500"]])):
        assert float(result) > 0 and result.value > 0 and result.lower_bound > 0
        assert -1200 < result.log_value < -1000
    assert below_doubles.interval == (0, math.ulp(0))
    assert str(pickle.loads(pickle.dumps(below_doubles))) == str(below_doubles)


@pytest.mark.parametrize(
    ("rows", "reason"), [(np.eye(201), "limited to N = 200"), (wedge(4, 400)[0], "too thin")]
)
def test_past_the_limits_there_is_a_bound_and_no_value(rows, reason):
    result = volume_of(rows, samples=1000)
    answer = result.to_json()
    assert (answer["value"], answer["log_value"], answer["feasible"]) == (None, None, True)
    assert reason in answer["reason"] and reason in str(result) and result.lower_bound > 0
    with pytest.raises(ep.UndecidedError, match=reason):
        float(result)


@pytest.mark.parametrize(
    ("module", "name", "value", "reason"),
    [
        (walk, "_ROUNDING_WALKS", 0, "round enough"),
        (billiards, "FLIGHT_TIME", 0.05, "round enough|not mixed"),
        (walk, "_INDEPENDENT", 1000, "not mixed"),
        (billiards, "FLIGHT_TIME", 200, "stuck"),
    ],
)
def test_a_walk_that_fails_gives_no_interval(monkeypatch, module, name, value, reason):
    monkeypatch.setattr(module, name, value)
    result = volume_of(known.ordered(8)[0], samples=1)
    assert result.interval is result.log_interval is result.to_json()["log_interval"] is None
    assert any(words in str(result) for words in reason.split("|"))


@pytest.mark.parametrize(("N", "kappa"), [(5, 0), (40, 0), (40, 0.1), (3, 0.5)])
def test_the_lower_bound_is_the_cap_about_the_best_solution(N, kappa):
    angle = math.asin(N**-0.5) - math.asin(kappa)
    cap = betainc((N - 1) / 2, 0.5, math.sin(angle) ** 2) / 2
    assert 0.999 * cap < volume_of(np.eye(N), kappa=kappa, samples=1).lower_bound <= cap


def test_the_lower_bound_is_below_each_enclosed_volume():
    random = np.random.default_rng(2)
    for _ in range(20):
        rows = (random.normal(size=(6, 3)) + 1) * 10 ** random.uniform(-2, 2, (6, 1))
        enclosed, sampled = volume_of(rows), volume_of(np.pad(rows, ((0, 0), (0, 1))), samples=1)
        assert sampled.lower_bound <= enclosed.lower_bound <= float(enclosed)
        assert (sampled.lower_bound > 0) == enclosed.feasible


@pytest.mark.parametrize("N", [4, 14])
def test_the_seed_alone_decides_and_progress_is_reported(monkeypatch, N):
    seen = []
    first = volume_of(np.eye(N), progress=lambda *report: seen.append(report)).log_interval
    assert volume_of(np.eye(N), seed=1).log_interval != first
    monkeypatch.setattr(tasks, "cores", lambda: 1)
    assert volume_of(np.eye(N)).log_interval == first
    assert seen[-1] == (len(seen), len(seen))


@pytest.mark.parametrize(
    ("rows", "logarithm"),
    [
        ([[1, 0], [0, 1]], "-1.3863"),
        ([[1, 0], [1, 2]], "-1.1277"),
        ([[0]], "0"),
        ([[1], [-1]], "-inf"),
    ],
)
def test_an_enclosed_logarithm_is_correctly_rounded(rows, logarithm):
    assert volume_of(rows, digits=5).to_json()["log_value"] == logarithm


def test_claims_checked_on_instances_do_not_say_proved(run):
    claims = run("verify", "gardner-volume", "vanishing-volume", "--json").json["claims"]
    assert [(claim["verdict"], claim["level"]) for claim in claims] == [
        ("verified", "certified")
    ] * 2
