"""The definitions in the main theorems mean what they should, so the theorems are not vacuous."""

import random
from fractions import Fraction
from itertools import combinations
from math import comb

import pytest
from flint import fmpz_mat

import exactperc as ep
from exactperc.kernel.logic.terms import Term, parts_of, parts_of_exists, statement
from tests.logic.semantics import function, holds, mp, value
from tests.prover.shipped import is_accepted, written


def parts(file, name, **values):
    """A theorem's premises and conclusion, and an environment with these values."""
    variables, premises, conclusion = parts_of(written()[file, name][0].formula)
    return premises, conclusion, {variable: values[variable.label] for variable in variables}


def array(rows):
    """Entries count from 1, and are 0 outside the table."""
    table = {(m, i): entry for m, row in enumerate(rows, 1) for i, entry in enumerate(row, 1)}
    return lambda *place: table.get(tuple(map(int, place)), 0)


def is_generic(points):
    size = min(len(points), len(points[0]))
    return all(fmpz_mat(list(subset)).rank() == size for subset in combinations(points, size))


def small_sets():
    draw = random.Random(0)
    yield from ([[1, 0], [2, 0], [0, 1]], [[0, 0], [1, 1]], [[1, 0], [1, 1], [1, 2]], [[1], [-3]])
    for _ in range(14):
        P, N, size = draw.randint(1, 5), draw.randint(1, 3), draw.choice([1, 9])
        yield [[draw.randint(-size, size) for _ in range(N)] for _ in range(P)]


@pytest.mark.parametrize("bias", [False, True])
@pytest.mark.parametrize("points", list(small_sets()), ids=str)
def test_covers_theorem_counts_what_linear_programming_counts(points, bias):
    name = "cover_theorem_with_bias" if bias else "cover_theorem"
    premises, equation, env = parts(
        "labellings", name, x=array(points), P=len(points), N=len(points[0])
    )
    assert value(equation.args[0], env) == len(ep.dichotomies(points, bias=bias, method="lp"))
    generic = is_generic([[*point, *[1] * bias] for point in points])
    assert all(holds(premise, env) for premise in premises) == generic
    assert holds(equation, env) == generic


def test_both_kinds_of_set_were_tried():
    assert 5 <= sum(map(is_generic, small_sets())) <= 13


@pytest.mark.parametrize(("P", "N"), [(4, 2), (5, 3), (3, 4)])
def test_the_moment_curve_is_in_general_position(P, N):
    _, existence, env = parts("position", "general_position_exists", P=P, N=N)
    (x,), (in_general_position,) = parts_of_exists(existence)
    assert holds(in_general_position, env | {x: lambda m, i: int(m) ** int(i)})
    assert not holds(in_general_position, env | {x: lambda m, i: m * i})


@pytest.mark.parametrize(
    ("name", "alpha", "limit"),
    [("none_separable_in_the_limit", 3, 0), ("all_separable_in_the_limit", 1.5, 1)],
)
def test_the_limit_is_of_the_fraction_of_labellings(name, alpha, limit):
    patterns = {"x": lambda N, m, i: int(m) ** int(i), "p": lambda N: alpha * N, "alpha": alpha}
    (_, _, load, side), converges, env = parts("capacity", name, **patterns)
    assert holds(load, env) and holds(side, env) and converges.args[1].label == limit
    fraction = function(converges.args[0].args[0], env)
    for N in (1, 2):
        P = int(alpha * N)
        assert fraction(N) == mp.mpf(2 * sum(comb(P - 1, k) for k in range(N))) / 2**P


@pytest.mark.parametrize("at_zero", [0, 1, -1, 0.5])
def test_the_hard_sign_with_any_value_at_zero_meets_the_premise(at_zero):
    (premise, has_slope), _, env = parts(
        "sign", "no_derivative_at_zero", f=lambda t: mp.sign(t) or at_zero
    )
    assert holds(premise, env) and not holds(has_slope, env)
    assert holds(has_slope, dict.fromkeys(env, mp.sin))


def network(widths, K, p, q):
    """A seeded tanh network under a squared loss, in which the weight W[K, p, q] moves by u."""

    def weight(*place):
        return Fraction(random.Random(str([int(i) for i in place])).randint(-9, 9), 8)

    def number(*place):
        return mp.mpf(weight(*place).numerator) / weight(*place).denominator

    def h(layer, j, u):
        if layer == 0:
            return number(j)
        below = range(1, widths[int(layer) - 1] + 1)
        moved = [number(layer, j, i) + u * ((layer, j, i) == (K, p, q)) for i in below]
        return mp.fdot(moved, [mp.tanh(h(layer - 1, i, u)) for i in below]) + number(layer, j)

    def error(layer, i):
        if layer == len(widths) - 1:
            return 2 * (h(layer, i, 0) - i)
        above = range(1, widths[int(layer) + 1] + 1)
        return mp.sech(h(layer, i, 0)) ** 2 * sum(
            error(layer + 1, j) * number(layer + 1, j, i) for j in above
        )

    return {
        "W": number,
        "b": number,
        "x": number,
        "h": h,
        "error": error,
        "K": K,
        "p": p,
        "q": q,
        "g": lambda layer, y: mp.tanh(y),
        "cost": lambda j, y: (y - j) ** 2,
        "n": lambda layer: widths[int(layer)],
        "L": len(widths) - 1,
    }


def test_a_real_network_meets_the_premises_of_backpropagation(monkeypatch):
    monkeypatch.setattr("tests.logic.semantics.SAMPLES", {"integer": range(4), "real": [0.5]})
    premises, conclusion, env = parts(
        "backpropagation", "any_weight", **network([2, 2, 1, 2], 1, 2, 1)
    )
    assert all(holds(premise, env) for premise in premises)
    assert holds(conclusion, env) and abs(value(conclusion.args[1], env)) > 1e-3


def test_the_rule_in_the_theorem_is_the_one_that_trains():
    K, points = 2, [[1, 0], [-2, 1]]
    _, existence, env = parts("slow_training", "feasible_but_slow", K=K, P=2, N=2)
    (x, s), (_, separable, is_slow) = parts_of_exists(existence)
    env |= {x: array(points), s: lambda m: 1}
    assert holds(separable, env)
    history = [[0, 0]]
    while wrong := [p for p in points if p[0] * history[-1][0] + p[1] * history[-1][1] <= 0]:
        history.append([a + b for a, b in zip(history[-1], wrong[0], strict=True)])
    assert history[-1] == ep.train(points, [1, 1], bias=False).weights
    (w, T), premises, conclusion = parts_of(is_slow)
    env |= {w: lambda t, i: array(history)(t + 1, i), T: len(history) - 1}
    assert all(holds(formula, env) for formula in (*premises, conclusion))
    assert not all(holds(premise, env | {w: lambda t, i: t * i}) for premise in premises)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("labellings", "cover_bound"),
        ("labellings", "half_are_separable"),
        ("capacity", "all_separable_in_the_limit"),
        ("backpropagation", "input_is_fixed"),
    ],
)
def test_a_value_that_is_one_too_small_is_not_proved(file, name):
    formula = written()[file, name][0].formula
    variables, premises, conclusion = parts_of(formula)
    lower = Term(conclusion.head, conclusion.args[0], conclusion.args[1] - 1)
    assert is_accepted(file, name, formula)
    assert not is_accepted(file, name, statement(variables, premises, lower))
