import random
from fractions import Fraction
from itertools import pairwise, permutations
from pathlib import Path

import pytest
import sympy

import exactperc as ep
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.terms import relation
from exactperc.kernel.rejection import Rejected
from exactperc.networks.derivation.proof import StepProver
from exactperc.networks.model.backward import routes, seed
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


@pytest.mark.parametrize("widths", [(2, 2, 2, 1), (1, 2, 1, 2, 2, 1)])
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
    assert len(document["theorems"]) == 19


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


def test_the_kernel_refuses_a_route_that_is_wrong_or_missing():
    model = parse_model("input x[N]\ny[i] = x[i]*softmax(x[i], i)", "model")
    (equation,) = equations = list(model.equations.values())
    right, prover = routes(equations, ["x"], "definition")["x"], StepProver(LIBRARY)
    arguments = equation, seed(equation, equations), right[0].to
    assert prover.prove(*arguments, right)
    for wrong in (right[1:], [right[0], right[1]._replace(share=right[1].share.args[0])]):
        with pytest.raises(Rejected, match="the two sides differ"):
            prover.prove(*arguments, wrong)


def test_a_wrong_slope_is_not_called_proved(monkeypatch, run):
    monkeypatch.setitem(FUNCTIONS, "sin", FUNCTIONS["cos"])
    outcome = run("derive", "-", "--json", stdin=b"input x\nl = sin(x)")
    assert (outcome.status, outcome.json["level"]) == (3, None)
    assert outcome.json["unproved"] == ["the step from l to x"]


def test_a_tactic_that_proves_something_else_is_not_believed(monkeypatch):
    trivial = rules.combine(relation(0, "==", 0))
    assert ep.derive("N,1", library=LIBRARY).level == "proved"
    monkeypatch.setattr("exactperc.networks.derivation.proof.chained", lambda *_: trivial)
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
