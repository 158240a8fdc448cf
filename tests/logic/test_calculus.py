"""Derivatives, and the conditions under which terms are defined."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.terms import ONE, Term, parts_of
from exactperc.kernel.rejection import Rejected
from tests.logic.notation import bind, environments, f, formula, g, k, n, term, terms, x, y
from tests.logic.semantics import Undefined, holds, value

POINT = {x: 0.75, y: 2, k: 2, n: 3, f: lambda *i: sum(i) + 1, g: lambda i: 5 - i}


@settings(max_examples=200)
@given(terms, st.sampled_from(["x", "f[k]"]), environments)
def test_derivatives_agree_with_differences(t, by, env):
    place = term(by).args or (x,)
    with suppress(Rejected, Undefined):
        theorem = rules.differentiate(Term("diff", bind(place[0], t), *place))
        assert holds(theorem.formula, env)


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"diff({name}(x^2 + y), x)"
            for name in ("exp", "log", "sinh", "cosh", "tanh", "sigmoid", "sqrt", "abs")
        ),
        "diff(-x*x*exp(x)/(1 + x^2), x)",
        "diff(x^n + x^(-2) + x^x + y^x + x^y, x)",
        "diff(x^3*y^2, x, y, x)",
        "diff(diff(x*y, y)*x, x)",
        "diff(Sum(g[k]*f[k]^2, (k, 1, n)), f[k])",  # the index must not be captured
        "diff(Sum(g[k]*f[k, n], (k, 1, n)) + f[n, k], f[k, n])",
        "diff(f[2]*f[1], f[f[1]])",
        "diff(x*sign(y), x)",
    ],
)
def test_each_rule_of_differentiation(text):
    theorem = rules.differentiate(term(text))
    _, premises, equation = parts_of(theorem.formula)
    assert not theorem.assumptions
    assert equation.args[0] is term(text)
    assert all(holds(premise, POINT) for premise in premises)
    assert holds(equation, POINT)
    assert abs(value(equation.args[1], POINT)) > 0.01


def test_a_derivative_is_taken_before_its_point_is_put_in():
    at = Term("diff", bind(x, x * x * y), x + y)
    assert holds(rules.differentiate(at).formula, POINT)
    assert [show(c) for c in conditions(Term("diff", bind(x, ONE / x), y - 1))] == ["y - 1 != 0"]


def test_a_derivative_states_its_conditions_and_its_axioms():
    theorem = rules.differentiate(term("diff(log(x), x)"))
    assert show(theorem.formula) == "if x > 0, then diff(log(x), x) == 1/x*1"
    assert theorem.axioms == {"log_derivative"}


@pytest.mark.parametrize(
    "text",
    [
        "x + 1",
        "diff(sign(x), x)",
        "diff(abs(x), x, 2)",
        "diff(f[f[1]], f[k])",
        "diff(f[1, 2], f[k])",
        "diff(delta(x, 0), x)",
        "diff(Sum(k, (k, 1, x)), x)",
        "diff(E(x*y, y), x)",
        "diff(diff(f[1], f[x]), x)",
    ],
)
def test_what_cannot_be_differentiated(text):
    with pytest.raises(Rejected):
        rules.differentiate(term(text))


@pytest.mark.parametrize(
    "function",
    ["delta(x, 0)", "delta(0, x)", "E(abs(x*y), y)", "diff(f[1]^2, f[x])"],
)
def test_a_derivative_that_may_not_exist_is_never_called_defined(function):
    with pytest.raises(Rejected):
        conditions(term(f"diff({function}, x)"))


@pytest.mark.parametrize(
    ("text", "needed"),
    [
        ("x/y > 0", ["y != 0"]),
        ("0 < f[log(x)]", ["x > 0"]),
        ("sqrt(x) + abs(y) > sign(y)", ["x >= 0", "y != 0"]),
        ("abs(x) + x^2 + x^0 + exp(x) > 0", []),
        ("diff(sqrt(x)*sqrt(y) + abs(x - 1)*abs(y), x) > 0", ["x > 0", "y >= 0", "x - 1 != 0"]),
        ("diff(diff(y*sqrt(x), y), x) > 0", ["x > 0"]),
        ("x^y > 0", ["x > 0"]),
        ("x^n > 0", ["if n < 0, then x != 0"]),
        ("x^(-1) > 0", ["if -1 < 0, then x != 0"]),
        ("Sum(1/k, (k, 2, n)) > 0", ["for all integer k: if 2 <= k and k <= n, then k != 0"]),
        ("Sum(1/k, (k, 1, k)) > 0", ["for all integer k': if 1 <= k' and k' <= k, then k' != 0"]),
        ("E(1/y, y) > 0", ["for all real y: y != 0"]),
        (
            "for x: if 1/x > 0: log(x) > 0",
            ["for all real x: x != 0", "for all real x: if 1/x > 0, then x > 0"],
        ),
    ],
)
def test_conditions(text, needed):
    assert [show(condition) for condition in conditions(formula(text))] == needed


def test_a_defined_function_needs_a_natural_number_and_its_sorts():
    definition = Term("definition", bind(k, x, x), bind(f, n, k, x, x), label="F")
    assert [show(c) for c in conditions(Term("call", definition, n - 1, k, y))] == ["n - 1 >= 0"]
    for call in (Term("call", definition, x, k, y), Term("call", definition, n, x, y)):
        with pytest.raises(Rejected):
            conditions(call)
    with pytest.raises(Rejected):
        conditions(Term("diff", bind(y, Term("call", definition, n, k, y)), y))
    for text in ("Sum(k, (k, x, n))", "Sum(k, (k, 1, n/2))"):
        with pytest.raises(Rejected):
            conditions(term(text))


@settings(max_examples=200)
@given(terms, environments)
def test_a_term_has_a_value_wherever_its_conditions_hold(t, env):
    if all(holds(condition, env) for condition in conditions(t)):
        assert abs(value(t, env)) < float("inf")
