import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binomtest

import exactperc as ep


def volume_of(rows, **options):
    return ep.volume(rows, [1] * len(rows), **options)


@pytest.mark.parametrize(("P", "N", "kappa"), [(3, 8, 0), (3, 8, 0.5), (30, 4, 0.3), (9, 3, 0.4)])
def test_against_plain_sampling(P, N, kappa):
    random = np.random.default_rng(P + N)
    rows, signs = random.normal(size=(P, N)) + 1.5, random.choice([-1, 1], P)
    weights = random.normal(size=(N, 200_000))
    weights *= math.sqrt(N) / np.linalg.norm(weights, axis=0)
    plain = (rows @ weights / math.sqrt(N) >= kappa).all(axis=0).mean()
    result = ep.volume(rows * signs[:, None], signs, kappa=kappa, samples=200_000)
    assert (result.level, result.feasible) == ("sampled", True)
    assert abs(float(result) - plain) < 5 * math.sqrt(plain / 200_000) < plain / 5


@pytest.mark.parametrize(
    ("rows", "kappa", "true"),
    [(np.eye(5), 0, 1 / 32), ([[0, 3, 4]], 1, 0.4), ([["1e400", 0, 0]] * 5, "5e399", 0.25)],
)
def test_intervals_cover_known_volumes(rows, kappa, true):
    intervals = [volume_of(rows, kappa=kappa, samples=4000, seed=s).interval for s in range(100)]
    assert 88 <= sum(low <= true <= high for low, high in intervals) < 100


def test_the_interval_is_clopper_and_pearsons_and_prints_outwards():
    result = volume_of(np.eye(4), samples=1000)
    expected = binomtest(int(2000 * result.estimate.value), 1000).proportion_ci()
    assert result.interval == pytest.approx(np.divide(expected, 2))
    low, high = map(float, result.to_json()["interval"])
    assert low <= result.interval[0] < result.interval[1] <= high


def test_the_seed_decides_the_estimate():
    first, again, other = (
        str(volume_of(np.eye(4), samples=10**5, seed=s).value) for s in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize(
    ("kappa", "feasible"), [("1/2", True), (Fraction(1, 2) + Fraction(1, 10**40), False)]
)
def test_the_maximum_margin_is_the_last_with_a_solution(kappa, feasible):
    result = volume_of(np.eye(4), kappa=kappa)
    assert (result.feasible, result.exact, result.interval) == (feasible, 0, (0, 0))


def test_command(run):
    table = b"a,b,label\n1,0,yes\n0,1,no\n"
    answer = run("volume", "-", "--json", "--digits", 3, stdin=table).json
    assert (answer["value"], answer["exact"], answer["level"]) == ("0.250", "1/4", "enclosed")
    assert (answer["feasible"], answer["columns"], answer["rows_used"]) == (True, ["a", "b"], 2)
    answer = run("volume", "-", "--kappa", 1, "--json", stdin=b"0,3,4,1\n").json
    assert (answer["level"], answer["margin_squared"]) == ("sampled", "25")
    assert float(answer["interval"][0]) < float(answer["value"]) < float(answer["interval"][1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--kappa", "-1"], "kappa must be at least 0"),
        (["--kappa", "wide"], "kappa must be a number"),
        (["--samples", "0"], "samples must be at least 1"),
        (["--samples", "1e12"], "past the limit"),
        (["--seed", "-1"], "seed must be at least 0"),
        (["--plot", "no/such/folder.svg"], "folder does not exist"),
    ],
)
def test_bad_input(run, arguments, message):
    outcome = run("volume", "-", *arguments, stdin=b"1,0,1\n0,1,0\n")
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_there_is_no_bias():
    with pytest.raises(ep.InputError, match="column of ones"):
        volume_of([[1]], bias=True)
