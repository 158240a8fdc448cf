import itertools
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import find, given, settings
from sklearn import datasets

import exactperc as ep
from exactperc.geometry.separation import (
    analysis,
    balance,
    conditioning,
    guesses,
    partition,
    search,
    separate_classes,
)
from exactperc.geometry.separation.problem import DIMENSION
from exactperc.kernel.certificates import check_certificate
from exactperc.kernel.rejection import Rejected
from tests.separation.oracles import assert_sound, degenerate_sets, dot, signed_rows, z3_kind

TINY = Fraction(1, 10**100)
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, -1]


def settle(X, y, bias, **options):
    """The kind, once every part of the answer has been confirmed."""
    result = ep.separate(X, y, bias=bias, **options)
    X = X.tolist() if isinstance(X, np.ndarray) else X
    assert_sound(X, y, result)
    assert ("not strictly" in check_certificate(result.certificate)) != result.separable
    document = result.kind_certificate
    check_certificate(document)
    assert document["kind"] == result.kind.replace("complete", "separable", result.separable)
    if result.kind == "quasi-complete":
        weights, offset = result.weak_hyperplane
        fields = [dot(row, [*weights, *[offset] * bias]) for row in signed_rows(X, y, bias)]
        assert min(fields) == 0 < max(fields)
        assert result.separated_rows == [i for i, field in enumerate(fields) if field]
    return result.kind


def gaussian(P, N, seed=0):
    random = np.random.default_rng(seed)
    X = random.standard_normal((P, N))
    return X, np.where(X @ random.standard_normal(N) > 0, 1, -1), random.choice([-1, 1], P)


def test_agrees_with_z3_with_and_without_guesses(always_guess):
    @settings(max_examples=200)
    @given(degenerate_sets())
    def agrees(case):
        expected = z3_kind(signed_rows(*case))
        assert settle(*case) == settle(*case, method="exact") == expected

    agrees()


@pytest.mark.parametrize("kind", ["complete", "quasi-complete", "overlap"])
def test_the_strategy_reaches_every_kind(kind):
    assert find(degenerate_sets(), lambda c: ep.separate(*c[:2], bias=c[2]).kind == kind)


@pytest.mark.parametrize("method", ["auto", "exact"])
@pytest.mark.parametrize(
    ("X", "y", "bias", "kind"),
    [
        (*XOR, True, "overlap"),
        ([[1_700_000_000], [1_700_000_001]], [-1, 1], True, "complete"),
        ([[10**40], [10**40 + 1]], [-1, 1], True, "complete"),
        ([[0.0], [1e-9]], [-1, 1], True, "complete"),
        ([[1], [1 + TINY], [2]], [-1, 1, 1], True, "complete"),
        ([[1], [1 + TINY], [1 + 2 * TINY]], [-1, 1, -1], True, "overlap"),
        ([[1, 2], [1, 2], [3, 1]], [1, 1, -1], True, "complete"),
        ([[1, 2], [1, 2]], [1, -1], True, "overlap"),
        ([[1, 2], [1, 2], [3, 1]], [1, -1, 1], True, "quasi-complete"),
        ([[0, 0], [1, 0]], [1, 1], False, "quasi-complete"),
        ([[0, 0]], [1], False, "overlap"),
        ([[1], [-1]], [1, 1], False, "overlap"),
        ([[1], [-1]], [-1, -1], True, "complete"),
        ([[7, 1, 2], [7, 2, 4], [7, 3, 6]], [-1, 1, 1], True, "complete"),
        ([[1, 0, 0, 5], [0, 1, 0, 5]], [1, -1], False, "complete"),
        ([[], []], [1, -1], True, "overlap"),
        ([[], []], [1, 1], True, "complete"),
        ([[], []], [1, 1], False, "overlap"),
        ([[-(2**63)], [2**63 - 1]], [-1, 1], False, "complete"),
        ([[-(2**63)], [2**63 - 1]], [-1, 1], True, "complete"),
        ([[-1.7e308, 5e-324], [1.7e308, 0.0], [0.0, 0.0]], [1, 1, -1], True, "complete"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_hard_cases(always_guess, X, y, bias, kind, method):
    assert settle(X, y, bias, method=method) == kind
    check_certificate(ep.max_margin(X, y, bias=bias, method=method).certificate)


@pytest.mark.parametrize("bias", [False, True])
@pytest.mark.filterwarnings("error")
def test_columns_of_any_scale(bias):
    X, taught, random = gaussian(90, 14)
    X *= np.resize([1e-300, 1, 1e300], 14)
    assert (settle(X, taught, bias), settle(X, random, bias)) == ("complete", "overlap")


@pytest.mark.parametrize("kind", ["complete", "quasi-complete", "overlap"])
@pytest.mark.parametrize(("P", "N"), [(30, 2), (300, 30)])
def test_rows_of_any_scale(kind, P, N):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(P, N)), random.choice([-1, 1], P)
    if kind != "overlap":
        X[:, 0] = y * (np.arange(P) < (P if kind == "complete" else 5))
    X *= 10 ** random.uniform(-300, 300, (P, 1))
    result = ep.separate(X, y, bias=False)
    assert result.kind == kind
    assert ep.check(result.certificate).ok and ep.check(result.kind_certificate).ok


def test_a_margin_far_below_rounding_among_many_rows():
    random = np.random.default_rng(1)
    X, y = random.integers(-99, 99, (80, 8)).astype(object), random.choice([-1, 1], 80)
    X[:, 0] = X[:, 1:].sum(axis=1) + y.astype(object) * TINY
    assert settle(X, y, True) == "complete"


def test_dependent_constant_and_telltale_columns_among_many_rows():
    X, _, y = gaussian(150, 16)
    X[:, 1], X[:, 2], X[:, 3] = X[:, 0], 3, X[:, 4] + X[:, 5]
    assert settle(X, y, True) == "overlap"
    X[:, 6] = (y > 0) & (X[:, 7] > 1)
    assert settle(X, y, True) == "quasi-complete"


def test_a_long_table_is_checked_to_its_last_row(monkeypatch):
    monkeypatch.setattr(search, "_BLOCK_ENTRIES", 512)
    X, y, _ = gaussian(3000, 4)
    assert settle(X, y, True) == "complete"
    guess = guesses.guess_separation(ep.separate(X, y, bias=True).problem)
    y[guess.fields.argmax()] *= -1
    monkeypatch.setattr(guesses, "guess_separation", lambda *_, **__: guess)
    assert not ep.separate(X, y, bias=True).separable


@pytest.mark.parametrize("support", [[], [0], [3, 4, 5], list(range(14)), list(range(60))])
def test_wrong_guesses_change_no_answer(monkeypatch, support):
    X, taught, random = gaussian(60, 12)
    X = np.round(X * 8)
    expected = [settle(X, y, True) for y in (taught, random)]
    margin = ep.max_margin(X, taught, bias=True).margin_squared
    monkeypatch.setattr(guesses, "guess_separation", lambda *_, **__: guesses.Guess(list(support)))
    wrong = [balance.Balance(support, [1] * len(support)), balance.Direction([1] * 13, X[:, 0])]
    monkeypatch.setattr(partition, "balances_or_direction", lambda _: wrong)
    monkeypatch.setattr(search, "balances_of_few", lambda *_: [])
    monkeypatch.setattr("exactperc.geometry.margin.guess_margin_support", lambda _: support)
    assert [settle(X, y, True) for y in (taught, random)] == expected == ["complete", "overlap"]
    assert ep.max_margin(X, taught, bias=True).margin_squared == margin


@pytest.mark.parametrize("scaled", [slice(None), slice(1)])
def test_multiples_of_the_guessing_prime_change_no_answer(scaled):
    X, _, y = gaussian(40, 5)
    X = np.c_[X.round(), X[:, 1].round(), np.arange(40) == 0].astype(int)
    X[:, scaled] *= conditioning._PRIME
    assert ep.separate(X, y, bias=False).separated_rows == [0]


def test_a_faulty_search_is_stopped_by_the_kernel(monkeypatch):
    monkeypatch.setattr(search, "nearest_point", lambda *_, **__: ([0, 0], {0: 1, 1: 1}))
    with pytest.raises(Rejected):
        ep.separate(*XOR, bias=True)


def test_an_ordinary_table_needs_no_exact_search(monkeypatch):
    monkeypatch.delattr(search, "nearest_point")
    X, y = datasets.load_breast_cancer(return_X_y=True)
    assert settle(X, 2 * y - 1, True) == "complete"
    X, _, y = gaussian(2000, 20)
    assert ep.separate(X, y, bias=True).kind_certificate["kind"] == "overlap"


@pytest.mark.parametrize("fill", [9.97e36, 1e300])
def test_a_fill_value_needs_no_exact_search(monkeypatch, fill):
    monkeypatch.delattr(search, "nearest_point")
    X, _, _ = gaussian(200, 10)
    X[3, 2] = fill
    y = np.sign(X.sum(axis=1))
    assert settle(X, y, True) == "complete"
    assert max(ep.separate(X, y, bias=True).weights) < 1000


def test_the_kind_waits_until_it_is_asked_for(monkeypatch):
    monkeypatch.delattr(analysis, "find_partition")
    result = ep.separate([[0], [0], [1]], [0, 1, 1], bias=True)
    assert result.certificate["kind"] == "not-separable"


def test_a_result_prints_as_the_command_does_whatever_has_been_read(run, tmp_path):
    assert "quasi-complete" in str(ep.separate([[1], [2], [2], [3]], [0, 0, 1, 1], bias=True))
    path = tmp_path / "table.csv"
    for P, N in ((6, 1), (150, 4), (200, 70)):
        X, taught, random = gaussian(P, N)
        for y in (taught, random, np.arange(P) % 3):
            np.savetxt(path, np.c_[X, y], "%.2f", ",")
            results = separate_classes(ep.read_table(path), bias=True)
            before = results.to_text(first_row=1)
            assert results.to_json(first_row=1) == run("separable", path, "--json").json
            assert before == results.to_text(first_row=1) == run("separable", path).out.rstrip()


def test_iris():
    X, y = datasets.load_iris(return_X_y=True)
    setosa, *others = separate_classes(X, y, bias=True)
    assert [other.kind for other in others] == ["overlap", "overlap"]
    assert max(map(abs, [*setosa.weights, setosa.bias])) <= 10


def test_the_exact_lp_finds_104_threshold_functions_of_the_cube():
    corners = list(itertools.product((0, 1), repeat=3))
    count = 0
    for signs in itertools.product((-1, 1), repeat=8):
        result = ep.separate(corners, signs, bias=True, method="exact")
        assert (result.weights is None) != (result.multipliers is None)
        count += result.separable
    assert count == 104


def test_results_keep_their_own_copy_and_pickle():
    X, _, y = gaussian(60, 13)
    result, original = ep.separate(X, y, bias=False), X.tolist()
    X[:] = 0
    assert_sound(original, y, pickle.loads(pickle.dumps(result)))


def test_threads_agree():
    X, y, _ = gaussian(100, 20)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: ep.separate(X, y, bias=True).weights, range(8)))
    assert answers == answers[:1] * 8


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        (*XOR, {"bias": "no"}, "bias must be True or False, not 'no'"),
        (*XOR, {"bias": True, "method": "fast"}, "method must be"),
        (np.zeros((0, 2)), [], {"bias": True}, "at least one row"),
        (XOR[0], [1, 2], {"bias": True}, "one label for each"),
        (np.zeros((DIMENSION + 1,) * 2), [1] * (DIMENSION + 1), {"bias": True}, "limit of 2,000"),
    ],
)
def test_bad_input(X, y, options, message):
    with pytest.raises(ep.InputError, match=message):
        ep.separate(X, y, **options)


def test_a_tiny_problem_loads_no_scipy():
    code = (
        "import sys, exactperc as ep;"
        f"ep.separate(*{XOR}, bias=True).kind; ep.max_margin([[1], [2]], [0, 1], bias=True);"
        "sys.exit('scipy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
