import math
import subprocess
import sys
from fractions import Fraction
from itertools import combinations, product
from operator import mul

import numpy as np
import pytest
import z3
from flint import fmpz_mat
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import exactperc as ep
from exactperc.exact.floats import FLOAT_TYPES
from exactperc.testing import assert_gradient, strategies
from exactperc.testing.suites import SUITES
from exactperc.testing.suites.suite import Dice
from tests.networks.plain import plain_loss
from tests.testing.layers import LAYERS


def either_bias(strategy, **options):
    return strategy(bias=False, **options) | strategy(bias=True, **options)


def vectors(example):
    return [row + [1] * example.bias for row in example.X]


def count_by_z3(example):
    rows, solver = vectors(example), z3.Solver()
    weights = z3.RealVector("w", len(rows[0]))
    fields = [z3.Sum(list(map(mul, weights, row))) for row in rows]
    labellings = product(*([field > 0, field < 0] for field in fields))
    return sum(solver.check(*labelling) == z3.sat for labelling in labellings)


@given(either_bias(strategies.general_position))
def test_general_position_holds(example):
    rows = vectors(example)
    size = min(len(rows), len(rows[0]))
    assert all(fmpz_mat(list(subset)).rank() == size for subset in combinations(rows, size))
    assert len(rows) > 5 or example.count == count_by_z3(example)


@given(either_bias(strategies.degenerate_patterns, max_points=5))
def test_degenerate_patterns_fall_short_of_cover(example):
    dependent = [vectors(example)[row] for row in example.dependent_rows]
    assert fmpz_mat(dependent).rank() < len(dependent) <= len(dependent[0])
    cover = ep.cover_count(len(example.X), len(dependent[0]))
    assert count_by_z3(example) == example.count < cover


@settings(max_examples=100)
@given(either_bias(strategies.separable_sets) | either_bias(strategies.barely_separable_sets))
def test_the_weights_separate(example):
    assert example.separable
    assert set(example.y) == {-1, 1}
    assert example.bias or example.offset == 0
    for row, sign in zip(example.X, example.y, strict=True):
        assert sign * (sum(map(mul, example.weights, row)) + example.offset) > 0
        assert row == list(map(float, row))


@given(either_bias(strategies.inseparable_sets))
def test_the_multipliers_forbid_separation(example):
    assert not example.separable
    assert set(example.y) == {-1, 1}
    assert min(example.multipliers) >= 0 < max(example.multipliers)
    signed = list(map(mul, example.multipliers, example.y))
    assert not any(sum(map(mul, signed, column)) for column in zip(*vectors(example), strict=True))


@settings(max_examples=25)
@given(strategies.saturated_networks())
def test_saturated_networks_carry_their_answer(example):
    data = example.layers, example.x, example.label
    assert max(abs(stage.fields).max() for stage in ep.gradient(*data).trace()) >= 7
    plain = plain_loss(example.layers, [example.x], [example.label])
    assert math.isclose(example.loss, plain, rel_tol=1e-15, abs_tol=1e-100)
    assert_gradient(*data, example.gradient, strict=True)


@given(strategies.tail_arguments(max_n=40))
def test_tails_carry_their_answer(tail):
    n, p = tail.n, Fraction(tail.p)
    cdf = sum(math.comb(n, i) * p**i * (1 - p) ** (n - i) for i in range(min(tail.k, n) + 1))
    assert (tail.cdf, tail.sf) == (float(cdf), float(1 - cdf))
    for value, logarithm in (tail.cdf, tail.logcdf), (tail.sf, tail.logsf):
        assert math.isclose(math.exp(logarithm), value, abs_tol=1e-300)


DTYPES = st.sampled_from(list(FLOAT_TYPES))


def assert_carries_its_answers(example, dtype, *suites):
    assert all(FLOAT_TYPES[dtype].nearest(x) == x for x in np.ravel(example.x).tolist())
    known = vars(example) | {"logits": example.x}
    for suite in suites:
        true = LAYERS[suite](**{name: known[name] for name in SUITES[suite].draw(Dice(""))})
        ours = known[suite.replace("-", "_")]
        # Central differences are off by about the square of their step.
        slack = 1e-45 if "gradient" in suite else 5e-324
        assert np.allclose(ours, np.array(true, float), rtol=2**-52, atol=slack), suite


@settings(max_examples=25)
@given(st.data(), DTYPES)
def test_layers_carry_their_answers(data, dtype):
    for strategy, words in [
        (strategies.softmax_arguments(dtype=dtype, max_length=4), ("softmax", "log-sum", "cross")),
        (strategies.gelu_arguments(dtype=dtype), "gelu"),
        (strategies.layer_norm_arguments(dtype=dtype, max_length=4), "layer-norm"),
    ]:
        suites = [suite for suite in LAYERS if suite.startswith(words)]
        assert_carries_its_answers(data.draw(strategy), dtype, *suites)


def through_the_origin(example):
    return ep.separate(example.X, example.y, bias=False).separable


CORNERS = [
    (strategies.general_position(), lambda e: len(e.X) > 2 * len(e.X[0]) > 2),
    (strategies.general_position(), lambda e: len(e.X) < len(e.X[0])),
    (strategies.degenerate_patterns(), lambda e: e.count == 0),
    (strategies.degenerate_patterns(), lambda e: len(e.dependent_rows) == 2),
    (strategies.degenerate_patterns(), lambda e: len(e.dependent_rows) > 2),
    (strategies.degenerate_patterns(bias=True), lambda e: e.X.count(e.X[0]) > 1),
    (strategies.separable_sets(), lambda e: not through_the_origin(e)),
    (strategies.barely_separable_sets(), lambda e: len(e.X) > 5 and max(map(max, e.X)) > 2**35),
    (strategies.inseparable_sets(), lambda e: 0 in e.multipliers and sum(e.multipliers) > 5),
    (strategies.inseparable_sets(bias=False), lambda e: ep.separate(e.X, e.y, bias=True).separable),
    (strategies.saturated_networks(), lambda e: 0 < e.loss < 1e-16),
    (strategies.saturated_networks(), lambda e: e.loss == 0),
    (strategies.saturated_networks(), lambda e: e.loss > 1500),
    (strategies.saturated_networks(), lambda e: len(e.layers) > 1 and e.layers[0]["b"][0] > 20),
    (strategies.tail_arguments(), lambda t: t.cdf == 0 and t.logcdf > -math.inf),
    (strategies.tail_arguments(), lambda t: t.n > 10**5 and 0.001 < t.cdf < 0.999),
    (strategies.tail_arguments(), lambda t: t.k < 0),
    (strategies.tail_arguments(), lambda t: t.k == t.n > 0),
    (strategies.tail_arguments(), lambda t: 0 < t.p < 1e-20),
    (strategies.softmax_arguments(), lambda e: 0 < e.cross_entropy < 1e-16),
    (strategies.softmax_arguments(), lambda e: e.cross_entropy > 1000),
    (strategies.softmax_arguments(), lambda e: min(e.x) > 710 and max(e.softmax) < 0.9),
    (strategies.gelu_arguments(), lambda e: -1e-16 < e.gelu < 0 and e.x < -1),
    (strategies.gelu_arguments(dtype="float16"), lambda e: e.x**3 > 65504),
    (strategies.layer_norm_arguments(), lambda e: e.condition > 1e8 and max(e.layer_norm) > 0.5),
    (strategies.layer_norm_arguments(), lambda e: len(e.x) > 2 and not any(e.layer_norm)),
    (strategies.layer_norm_arguments(), lambda e: 0 < max(e.layer_norm) < 0.5),
]


@pytest.mark.parametrize(("strategy", "corner"), CORNERS, ids=range(len(CORNERS)))
def test_corners_are_reached(strategy, corner):
    searching = settings(max_examples=2000, phases=[Phase.generate])
    assert corner(find(strategy, corner, settings=searching))


def test_examples_shrink_to_the_simplest():
    def simplest(strategy, condition=bool):
        return find(strategy, condition, settings=settings(max_examples=200))

    assert simplest(strategies.general_position(), lambda e: e.count < 2 ** len(e.X)).X == [
        [1],
        [1],
    ]
    assert simplest(strategies.separable_sets()).X == [[1], [-1]]
    assert simplest(strategies.inseparable_sets()).X == [[0], [0]]
    assert simplest(strategies.barely_separable_sets()).X == [[1, 1024], [-1, 1024]]
    assert simplest(strategies.degenerate_patterns(bias=True)).X == [[0], [0]]
    assert len(simplest(strategies.saturated_networks(), lambda e: e.loss < 1e-16).layers) == 1
    assert simplest(strategies.tail_arguments(), lambda t: 0 < t.cdf < 1).n == 1


@given(st.data())
def test_a_bad_size_is_named(data):
    with pytest.raises(ep.InputError, match="max_points must be at least 2, not 1"):
        data.draw(strategies.separable_sets(max_points=1))


def test_only_the_strategies_need_hypothesis():
    script = (
        "import sys; sys.modules['hypothesis'] = None\n"
        "from exactperc.testing import assert_gradient, conform\n"
        "print('imported')\n"
        "from exactperc.testing import strategies"
    )
    outcome = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert outcome.stdout == "imported\n"
    assert outcome.stderr.endswith("pip install hypothesis\n")
