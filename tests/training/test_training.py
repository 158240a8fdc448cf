import random
from fractions import Fraction as F
from operator import mul
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Perceptron

import exactperc as ep
from exactperc.networks.training import rule

DATA = Path(__file__).parents[2] / "examples" / "data"
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


@pytest.fixture(params=["python", "native"])
def engine(request, monkeypatch):
    monkeypatch.setattr(rule, "_INTERPRETED_RUNS", 10**30)
    monkeypatch.setattr(rule, "_LOADING_WORK", 10**30 if request.param == "python" else 0)
    monkeypatch.setattr(rule, "_UPDATES_AT_ONCE", 7)


def by_the_book(X, y, weights, most):
    """The rule in fractions, with the bias last: each update's row and the weights after it."""
    trace, right = [], False
    while not right:
        right = True
        for i, (point, sign) in enumerate(zip(X, y, strict=True)):
            pattern = [sign * F(entry) for entry in (*point, 1)]
            if sum(map(mul, pattern, weights)) <= 0:
                if len(trace) == most:
                    return trace, False
                weights = [w + entry for w, entry in zip(weights, pattern, strict=True)]
                trace.append((i, weights))
                right = False
    return trace, True


ENTRIES = {
    "small": lambda rng: rng.randint(-3, 3),
    "wide": lambda rng: rng.randint(-(10**5), 10**5),
    "decimal": lambda rng: F(rng.randint(-30, 30), rng.choice([3, 10])),
    "double": lambda rng: rng.gauss(0, 1),
    "doubles with near ties": lambda rng: rng.randint(-3, 3) / 10,
    "last digit decides": lambda rng: rng.randint(-1, 1) * 10**20 + rng.randint(-1, 1),
    "ends of int64": lambda rng: rng.choice([-(2**63), 2**63 - 1, 1, 0]),
    "beyond doubles": lambda rng: rng.randint(-3, 3) * F(10) ** rng.choice([-400, 0, 400]),
}


@pytest.mark.parametrize("kind", ENTRIES)
def test_every_step_is_the_exact_rules(engine, kind):
    rng = random.Random(kind)
    for _ in range(12):
        X = [[ENTRIES[kind](rng) for _ in range(3)] for _ in range(rng.randint(2, 12))]
        y = [1 if F(a) + 2 * F(b) - F(c) > 0 else -1 for a, b, c in X]
        start = [F(rng.choice([0, ENTRIES[kind](rng)])) for _ in range(4)]
        result = ep.train(X, y, bias=True, start=start, max_updates=40)
        trace = [(update.row, [*update.weights, update.bias]) for update in result.trace()]
        assert (trace, result.converged) == by_the_book(X, y, start, 40)
        assert [*result.weights, result.bias] == (trace[-1][1] if trace else start)
        if kind != "beyond doubles":
            assert result.updates <= result.bound


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("noise", [0, 40])
def test_the_weights_of_scikit_learn(engine, bias, noise):
    rng = np.random.default_rng(0)
    X = rng.integers(-20, 21, (60, 5))
    y = X @ rng.normal(size=5) + noise * rng.normal(size=60) > 0
    result = ep.train(X.astype(float), y, bias=bias, max_passes=9 if noise else None)
    peer = Perceptron(fit_intercept=bias, shuffle=False, tol=None, max_iter=result.passes).fit(X, y)
    assert result.converged == (not noise)
    assert (result.weights, result.bias) == (peer.coef_[0].tolist(), peer.intercept_[0])


def test_inseparable_labels_get_their_conflict(engine):
    result = ep.train(*XOR, bias=True)
    assert (result.outcome, result.passes, result.bound) == ("not separable", 1, None)
    assert (result.rows, result.multipliers) == ([0, 1, 2, 3], [1, 1, 1, 1])
    assert ep.train([[1, 1], [0, 0]], [1, 0], bias=False).rows == [1]
    assert ep.train(*XOR, bias=True, max_updates=2).outcome == "not separable"


def test_limits_are_reported_as_such(engine):
    X, y = [[10], [11]], [0, 1]
    full = ep.train(X, y, bias=True)
    assert ep.train(X, y, bias=True, max_updates=full.updates).converged
    assert ep.train(X, y, bias=True, max_passes=full.passes).converged
    short = ep.train(X, y, bias=True, max_updates=full.updates - 1)
    assert (short.outcome, short.updates, short.separable) == (
        "update limit",
        full.updates - 1,
        True,
    )
    short = ep.train(X, y, bias=True, max_passes=full.passes - 1)
    assert (short.outcome, short.passes) == ("pass limit", full.passes - 1)


def test_novikoffs_bound_is_met_by_orthogonal_patterns():
    result = ep.train(np.eye(5), np.ones(5), bias=False)
    assert (result.updates, result.bound) == (5, 5)
    assert (result.radius_squared, result.gamma_squared) == (1, F(1, 5))


def test_with_a_bias_gamma_is_that_of_the_longer_vectors():
    result = ep.train([[0], [1]], [0, 1], bias=True)
    assert (result.radius_squared, result.gamma_squared, result.bound) == (2, F(1, 5), 10)


def test_the_trained_line_can_be_far_from_the_teacher():
    X, y = [[1, 10], [-1, -10]], [1, -1]
    result = ep.train(X, y, bias=False, teacher=[1, 0])
    assert float(result.angle) == pytest.approx(np.degrees(np.arctan(10)))
    assert (result.bound, result.teacher_bound) == (1, 101)
    opposite = ep.train(X, y, bias=False, teacher=[-2, -20])
    assert (opposite.angle, opposite.teacher_bound) == (180, None)


def test_weights_after_some_updates():
    result = ep.train([["0.1"], ["0.3"]], [0, 1], bias=True)
    states = [([0], 0)] + [(update.weights, update.bias) for update in result.trace()]
    assert result.weights_after([0, 3, 3, result.updates]) == [states[k] for k in (0, 3, 3, -1)]


def test_a_result_does_not_follow_later_changes_to_the_data():
    X = np.array([[1, 0], [0, 1]])
    result = ep.train(X, [1, 1], bias=False)
    X[:] = 7
    assert result.bound == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": [1]}, "start must have one weight for each of 2 columns"),
        ({"start": 3}, "start must be a list"),
        ({"teacher": "1,x,0"}, "teacher must be a number"),
        ({"teacher": [0, 0, 1]}, "not zero"),
        ({"max_updates": -1}, "at least 0"),
        ({"max_updates": 10**9}, "past the limit"),
        ({"start": "1e-9000,1"}, "past the limit"),
        ({"bias": "no"}, "True or False"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ep.InputError, match=message):
        ep.train(*XOR, **{"bias": True} | options)


def test_the_command(run):
    answer = run("train", DATA / "plants.csv", "--json", "--trace").json
    assert (answer["converged"], answer["updates"]) == (True, 3)
    assert (answer["weights"], answer["bias"]) == (["3/10", "-1"], "1")
    assert answer["trace"][0] == {"pass": 1, "row": 1, "weights": ["21/10", "4/5"], "bias": "1"}
    assert int(answer["bound"]) == F(answer["radius_squared"]) // F(answer["gamma_squared"])
    assert run("train", DATA / "plants.csv", "--start", "0,-1,1.8", "--json").json["updates"] == 0
    assert "bound" not in run("train", DATA / "plants.csv", "--no-bound").out


def test_the_command_numbers_rows_as_the_file_does(run):
    done = run("train", "-", "--drop-missing", "--json", "--trace", stdin=b"x,y\n?,0\n1,0\n1,1\n")
    assert (done.status, done.json["converged"], done.json["rows"]) == (0, False, [2, 3])
    assert [update["row"] for update in done.json["trace"]] == [2, 3]


def test_the_command_draws(run, tmp_path):
    done = run("train", DATA / "plants.csv", "--teacher", "0,-1,1.8", "--plot", tmp_path / "a.svg")
    assert "16.70 degrees" in done.out
    assert "<svg" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize("y", [["B", "a"], ["10", "9"]])
def test_scikit_learn_sorts_text_in_another_way(y):
    X = [[1, 2], [3, -1]]
    peer = Perceptron(shuffle=False, tol=None).fit(X, y)
    assert ep.train(X, y, bias=True).weights == (-peer.coef_[0]).tolist()
    assert ep.train(X, y, bias=True, positive=peer.classes_[1]).weights == peer.coef_[0].tolist()


@pytest.mark.parametrize("name", ["start", "teacher"])
def test_a_masked_weight_is_missing(name):
    masked = np.ma.array([1, 2], mask=[0, 1])
    for vector in (masked, masked[None], list(masked)):
        with pytest.raises(ep.InputError, match=name):
            ep.train([[1], [2]], [0, 1], bias=True, **{name: vector})
