import random
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, permutations

import pytest
import sympy

import exactperc as ep
from exactperc.networks.derivation.model import build_model
from exactperc.networks.derivation.proof import prove_formula
from exactperc.networks.derivation.routes import derive_formulas
from exactperc.prover.library import Library
from exactperc.prover.steps import Stuck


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
    draw, derivation = random.Random(0), ep.derive(widths)
    assert derivation.level == ("proved" if len(widths) == 4 else None)

    def numbers(count):
        return [sympy.Rational(draw.randint(-9, 9), 10) for _ in range(count)]

    x = numbers(widths[0])
    layers = [
        {"W": [numbers(n) for _ in range(m)], "b": numbers(m), "activation": "tanh"}
        for n, m in pairwise(widths)
    ]
    del layers[-1]["activation"]
    values = {sympy.IndexedBase("x")[i]: v for i, v in enumerate(x, 1)} | {sympy.Symbol("sigma"): 1}
    for symbols, layer in zip(derivation.model.layers, layers, strict=True):
        for j, (row, bias) in enumerate(zip(layer["W"], layer["b"], strict=True), 1):
            values[symbols.bias.xreplace({symbols.unit: j})] = bias
            values |= {
                symbols.weight.xreplace({symbols.unit: j, symbols.source: i}): w
                for i, w in enumerate(row, 1)
            }
        for name, definition in derivation.model.definitions.items():
            if getattr(name, "indices", (None,)) == (symbols.unit,):
                for j in range(1, len(layer["b"]) + 1):
                    value = definition.xreplace({symbols.unit: j}).doit().xreplace(values)
                    values[name.xreplace({symbols.unit: j})] = value.evalf(40)
    expected = ep.gradient(layers, x, 1, digits=30).gradient
    for formula, layer in zip(derivation.formulas[::2], reversed(expected), strict=True):
        corner = dict(formula.ranges)
        value = formula.expression.xreplace(corner).doit().xreplace(values)
        assert abs(value - Fraction(str(layer["W"][-1][-1]))) < 1e-25


def test_the_kernel_refuses_a_formula_with_a_factor_missing():
    model = build_model(2)
    formula = derive_formulas(model)[3]
    wrong = replace(formula, expression=formula.expression / formula.route[2].slope)
    with pytest.raises(Stuck):
        prove_formula(model, wrong, Library().shipped("sums"))


@pytest.mark.parametrize(
    "widths", ["3,2", "1", "", "3,0,1", "2.5,1", "n,1", "3,,1", "2," * 99 + "1"]
)
def test_bad_widths(run, widths):
    result = run("derive", "--widths", widths)
    assert (result.status, result.err.count("\n")) == (2, 1)
