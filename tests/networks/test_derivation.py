import random
from fractions import Fraction
from itertools import pairwise, permutations
from pathlib import Path

import pytest
import sympy

import exactperc as ep
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.terms import parts_of, relation
from exactperc.kernel.rejection import Rejected
from exactperc.networks.derivation import paths
from exactperc.networks.derivation.passes import slopes_of
from exactperc.networks.derivation.proof import _PassProver, prove_pass
from exactperc.networks.model.functions import FUNCTIONS
from exactperc.networks.model.syntax import ELEMENTWISE, parse_model
from exactperc.prover.library import Library
from exactperc.prover.search.context import Context

MODELS = Path(__file__).parents[2] / "examples" / "models"
LIBRARY = Library(lazy=True)


def test_the_command_shows_each_route(run):
    result = run("derive")
    assert result.status == 0
    factors = permutations(["(1 - a[p]**2)", "(tanh(z) - sigma)"])  # SymPy chooses their order.
    assert any(f"{a}*{b}*v[p]*x[q]   for p = 1..M, q = 1..N" in result.out for a, b in factors)
    assert "da[p]/dh[p] = 1 - a[p]**2" in result.out
    assert r"\frac{\partial l}{\partial {W}_{p,q}}" in run("derive", "--latex").out
    document = run("derive", "--widths", "3,1", "--json").json
    assert (document["level"], [f["parameter"] for f in document["formulas"]]) == (
        "proved",
        ["w[q]", "b"],
    )


@pytest.mark.parametrize("widths", [(2, 2, 2, 1), (2, 1, 2, 2, 1), (1, 2, 1, 2, 2, 1)])
def test_deep_formulas_agree_with_enclosed_gradients(widths):
    draw, derivation = random.Random(0), ep.derive(widths, library=LIBRARY)
    assert derivation.level == "proved"
    values = {sympy.Symbol("sigma"): 1}

    def numbers(count, name, *row):
        drawn = [sympy.Rational(draw.randint(-9, 9), 10) for _ in range(count)]
        values.update({sympy.IndexedBase(name)[*row, i]: v for i, v in enumerate(drawn, 1)})
        return drawn

    x = numbers(widths[0], "x")
    layers = [
        {"W": [numbers(n, f"W{k}", j + 1) for j in range(m)], "b": numbers(m, f"b{k}")}
        | {"activation": "tanh"}
        for k, (n, m) in enumerate(pairwise(widths[:-1]), 1)
    ]
    layers.append({"W": [numbers(widths[-2], "v")], "b": [1]})
    values[sympy.Symbol("c")] = 1
    for name, definition in derivation.definitions.items():
        for j in range(1, max(widths) + 1):
            at = dict.fromkeys(getattr(name, "indices", ()), j)
            values[name.xreplace(at)] = definition.xreplace(at).doit().xreplace(values).evalf(40)
    expected = ep.gradient(layers, x, 1, digits=30).gradient
    for formula, layer in zip(derivation.formulas[::2], reversed(expected), strict=True):
        corner = dict(formula.ranges)
        value = formula.expression.xreplace(corner).doit().xreplace(values)
        assert abs(value - Fraction(str(layer["W"][-1][-1]))) < 1e-25


def test_attention_is_proved_with_no_conditions(run):
    document = run("derive", str(MODELS / "attention.txt"), "--json").json
    assert (document["level"], document["conditions"]) == ("proved", [])
    formulas = {formula["of"].partition("[")[0]: formula for formula in document["formulas"]}
    assert [route["through"] for route in formulas["grad_n"]["routes"]] == ["v", "k", "q"]
    assert formulas["grad_score"]["formula"] == (
        "p[h, s, t]*(grad_p[h, s, t] - Sum(grad_p[h, s, t']*p[h, s, t'], (t', 1, T)))"
    )
    assert len(document["theorems"]) == 1


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_each_function_is_proved_where_it_is_smooth(name):
    document = ep.derive(f"input x[N]\ny[i] = {name}(x[i])", library=LIBRARY).to_json()
    assert document["level"] == "proved"
    needs_one = name in ("relu", "leaky_relu", "elu", "sign", "abs", "log", "sqrt")
    assert bool(document["conditions"]) == needs_one


@pytest.mark.parametrize("loss", ["cosh", "bce", "mse", "cross_entropy"])
def test_a_network_is_proved_with_its_loss(loss):
    layers = [{"W": [[1], [2]]}]
    network = {"layers": layers, "x": [1], "label": [1, 1], "loss": loss, "reduction": "mean"}
    assert ep.derive(network, library=LIBRARY).level == "proved"


def test_the_theorem_is_about_the_loss_and_the_printed_equations():
    (theorem,) = ep.derive("input x\nh = sin(x)\nl = h^2", library=LIBRARY).theorems
    _, premises, conclusion = parts_of(theorem.formula)
    assert not theorem.assumptions
    assert list(map(show, premises)) == [
        "diff(x[_t], _t at _t = 0) exists",
        "for all real _t: h[_t] == sin(x[_t])",
        "for all real _t: l[_t] == h[_t]^2",
        "grad_h == 2*h[0]",
        "grad_x == grad_h*cos(x[0])",
    ]
    assert show(conclusion) == (
        "diff(l[_t], _t at _t = 0) exists and is grad_x*diff(x[_t], _t at _t = 0)"
    )


@pytest.mark.parametrize("levels", [paths.LEVELS, 0], ids=["named", "in rows"])
def test_the_kernel_rejects_any_wrong_backward_equation(monkeypatch, levels):
    monkeypatch.setattr(paths, "LEVELS", levels)
    text = "input x[N]\nparameter W[N, N]\nh[j] = tanh(Sum(W[j, i]*x[i], i))\nl = Sum(h[i]*x[i], i)"
    model = parse_model(text, "model")
    right = slopes_of(model)
    assert prove_pass(model, right, LIBRARY).level == "proved"
    transposed = slopes_of(parse_model(text.replace("W[j, i]", "W[i, j]"), "model"))
    faults = [right[1:], [*right[:-1], transposed[-1]]]
    for n, slope in enumerate(right):
        (name, share), *others = slope.routes
        for routes in (others, [(name, share * 2), *others]):
            faults.append([*right[:n], slope._replace(routes=routes), *right[n + 1 :]])
    for wrong in faults:
        with pytest.raises(Rejected, match="the two sides differ"):
            _PassProver(model, wrong, LIBRARY).prove()
    assert prove_pass(model, faults[-1], LIBRARY)[::3] == ([], ["the sum of the steps"])


def test_a_model_with_more_names_than_levels_of_nesting_is_one_theorem():
    lines = [f"h{n + 1} = sin(w{n}*h{n})" for n in range(40)]
    text = "\n".join(["input h0", "parameter " + ", ".join(f"w{n}" for n in range(40)), *lines])
    document = ep.derive(text, library=LIBRARY).to_json()
    assert (document["level"], len(document["theorems"])) == ("proved", 1)
    assert len(set(document["rows"].values())) == 81 + 80  # the arrays, and their gradients


@pytest.mark.parametrize(
    ("equations", "conditions"),
    [
        ("y[i] = sqrt(x[i])", ["x[i] > 0"]),
        ("y[i] = log(log(x[i]))", ["x[i] > 0", "log(x[i]) > 0"]),
        ("unused[i] = log(x[i])\ny[i] = x[i]^2", []),
        ("h[i] = log(x[i])\ny[i] = sign(h[i])", ["x[i] > 0", "h[i] != 0", "abs(h[i]) != 0"]),
    ],
)
def test_the_conditions_are_those_of_every_equation_on_the_way(equations, conditions):
    document = ep.derive(f"input x[N]\n{equations}", library=LIBRARY).to_json()
    assert (document["level"], document["conditions"]) == ("proved", conditions)


def test_a_deep_chain_prints_the_recurrence_that_was_proved(run):
    result = run("derive", "--widths", "N,M,M,M,M,1")
    assert result.status == 0
    assert "grad_a1[i1] = Sum(W2[i2, i1]*grad_h2[i2], (i2, 1, M))" in result.out
    assert "dl/db1[p]     grad_h1[p]   for p = 1..M" in result.out


def test_a_wrong_slope_is_not_called_proved(monkeypatch, run):
    monkeypatch.setitem(FUNCTIONS, "sin", FUNCTIONS["cos"])
    outcome = run("derive", "-", "--json", stdin=b"input x\nl = sin(x)")
    assert (outcome.status, outcome.json["level"]) == (3, None)
    assert outcome.json["unproved"] == ["the step through l"]


def test_a_tactic_that_proves_something_else_is_not_believed(monkeypatch):
    trivial = rules.combine(relation(0, "==", 0))
    assert ep.derive("N,1", library=LIBRARY).level == "proved"
    monkeypatch.setattr("exactperc.networks.derivation.proof.with_value", lambda *_: trivial)
    assert ep.derive("input x\nl = x^2", library=LIBRARY).level is None
    monkeypatch.setattr(Context, "close", lambda *_: trivial)
    with pytest.raises(Rejected, match="not the statement"):
        ep.derive("N,1", library=LIBRARY)


@pytest.mark.parametrize(
    "widths", ["3,2", "1", "", "3,0,1", "2.5,1", "n,1", "3,,1", "2," * 99 + "1"]
)
def test_bad_widths(run, widths):
    result = run("derive", "--widths", widths)
    assert (result.status, result.err.count("\n")) == (2, 1)
