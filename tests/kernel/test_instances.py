"""The evaluator and the checks that rest on it, against an independent model in mpmath."""

import math
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq
from hypothesis import given, settings

from exactperc.kernel.instances.closed_forms import BINOMIAL, CLOSED_FORMS, COVER, FACTORIAL
from exactperc.kernel.instances.evaluation import Evaluator
from exactperc.kernel.instances.values import OPERATIONS, NoValue, compare
from exactperc.kernel.instances.verdicts import check_counterexample, check_instance, denial
from exactperc.kernel.logic.terms import Term, lift, relation, statement
from exactperc.kernel.rejection import Rejected
from exactperc.prover.library import Library
from tests.logic import semantics
from tests.logic.notation import bind, environments, f, formula, k, n, term, terms, x

HALF = Fraction(1, 2)


@pytest.fixture(autouse=True)
def _precision():
    with ctx.workprec(128):
        yield


def value(text, most_terms=1000, **numbers):
    found = term(text) if isinstance(text, str) else text
    return Evaluator(most_terms).value(found, {v: numbers[v.label] for v in found.free})


def call(definition, *args):
    return Term("call", definition, *map(lift, args))


@settings(max_examples=300)
@given(terms, environments)
def test_values_agree_with_the_model(found, env):
    values = {
        v: (lambda i, a=a: a(*i)) if v.head == "array" else Fraction(a) for v, a in env.items()
    }
    for shape in (found, Term("diff", bind(x, found), x)):
        try:
            with ctx.workprec(128):
                ours = arb(Evaluator(1000).value(shape, values))
        except NoValue:
            continue
        assert float(ours) == pytest.approx(float(semantics.value(shape, env)), abs=1e-12)


@pytest.mark.parametrize("name", ["exp", "log", "sinh", "cosh", "tanh", "sigmoid", "sqrt"])
@pytest.mark.parametrize("number", [Fraction(3, 7), 2])
def test_each_function_has_its_value(name, number):
    expected = semantics.value(term(f"{name}(x)"), {x: number})
    assert float(value(f"{name}(x)", x=number)) == pytest.approx(float(expected), rel=1e-14)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1/3 + 2*3 - 1", fmpq(16, 3)),
        ("sqrt(9/4) + sqrt(0)", fmpq(3, 2)),
        ("0^0 + (-2)^(-3) + 0^2", fmpq(7, 8)),
        ("4^(4/2)", 16),
        ("abs(-2) + 10*sign(-3) + 100*sign(1/2)", 92),
        ("delta(1, 1) + 10*delta(1, 2) + 100*delta(exp(1), 2)", 1),
        ("Sum(k, (k, -1, 3)) + Sum(1/0, (k, 2, 1)) + Sum(7, (k, 4, 4))", 12),
    ],
)
def test_fractions_stay_exact(text, expected):
    found = value(text)
    assert (type(found), found) == (fmpq, expected)


@pytest.mark.parametrize(
    "text",
    [
        *("1/0", "0*(1/0)", "log(0)", "log(-1)", "sqrt(-1)", "sign(0)", "0^(-1)", "0^(1/2)"),
        *("(-1)^(4/2)", "0^(4/2)", "1/(log(2) - log(2))", "sign(log(2) - log(2))"),
        *("delta(log(2), log(2))", "exp(exp(exp(99)))", "2^(2^70)", "E(z, z)", "f[1/2]"),
        *("diff(abs(x), x)", "diff(0*sqrt(x), x)", "diff(log(x - 1), x)", "diff(f[x], x)"),
        *("Sum(1, (k, 0, 1000))", "Sum(1, (k, 9999, 0)) + Sum(1, (k, 0, 1000))"),
    ],
)
def test_what_is_undefined_or_too_costly_has_no_value(text):
    with pytest.raises(NoValue):
        value(text, x=0, f=lambda indices: 1)


def test_a_long_fraction_gives_way_to_a_ball():
    for text in ("3^700000*3^700000", "3^1400000", "3^700000/(1/3)^700000"):
        found = value(text)
        assert isinstance(found, arb)
        assert found.overlaps(arb(3) ** 1400000)


def test_an_unknown_head_is_rejected(monkeypatch):
    monkeypatch.delitem(OPERATIONS, "exp")
    with pytest.raises(Rejected, match="no rule evaluates exp"):
        value("exp(1)")
    with pytest.raises(Rejected, match="no rule evaluates"):
        Evaluator(1).truth(lift(1), {})


@pytest.mark.parametrize(
    ("comparison", "expected"),
    [("<", "100"), ("<=", "110"), ("==", "010"), ("!=", "101"), (">=", "011"), (">", "001")],
)
def test_comparisons(comparison, expected):
    assert [compare(fmpq(i), comparison, fmpq(1)) for i in range(3)] == [c == "1" for c in expected]
    assert compare(arb(1, 0.1), comparison, fmpq(1)) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("for k in 1..3: k < 4", True),
        ("for k in 1..3: k < 3", False),
        ("for k in 1..3: k > 1", False),
        ("for k in 1..0: k < 0", True),
        ("for k in 1..3: log(k) <= log(3)", None),
        ("for k in 1..4: log(k) <= log(3)", False),
        ("if 1 < 0: 1/0 > 0", True),
        ("if 0 < 1: 1 < 0", False),
        ("if log(2) < log(2): 1 < 0", None),
    ],
)
def test_formulas(text, expected):
    assert Evaluator(10).truth(formula(text), {}) is expected


@pytest.mark.parametrize(
    "text",
    [
        "for x in 0..1: x^2 == x",
        "for k: k > 0",
        "for k: if 0 <= k: k > 0",
        "for k: if 0 <= k and k >= 3: k < 4",
        "for k: if 0 <= k and 1 <= 3: k < 4",
        "for k in 0..k: k < 4",
    ],
)
def test_only_a_finite_range_is_gone_through(text):
    with pytest.raises(NoValue):
        Evaluator(10).truth(formula(text), {k: 1})


def test_the_closed_forms_are_those_of_the_shipped_definitions():
    shipped = Library(lazy=True).shipped("cover").definitions
    assert set(CLOSED_FORMS) == {shipped[name] for name in ("factorial", "binomial", "C")}


def test_the_closed_forms_agree_with_the_recursions():
    for first in range(9):
        assert value(call(FACTORIAL, first)) == Evaluator(100).recursion(FACTORIAL, first)
        for second in range(-2, 11):
            for definition in (BINOMIAL, COVER):
                expected = Evaluator(1000).recursion(definition, first, second)
                assert value(call(definition, first, second)) == expected


def test_a_function_is_evaluated_by_its_definition_and_not_its_name():
    doubling = bind(f, n, k, Term("entry", f, k + 1) * 2 + n)
    impostor = Term("definition", bind(k, k), doubling, label="binomial")
    assert value(call(impostor, 3, 1)) == 36
    renamed = Term("definition", *FACTORIAL.args, label="F")
    assert value(call(renamed, 3000), most_terms=10_000) == math.factorial(3000)
    wrong_arity = Term("definition", bind(k, k), bind(f, n, k, Term("entry", f)), label="F")
    for costly in (call(renamed, 3000), call(wrong_arity, 1, 1)):
        with pytest.raises(NoValue):
            value(costly)


@pytest.mark.parametrize(
    "args",
    [
        *[(FACTORIAL, -1), (FACTORIAL, HALF), (FACTORIAL, 10**9), (BINOMIAL, -1, 0)],
        *[(BINOMIAL, 10**9, 10**8), (COVER, 10**9, 10**9), (COVER, 10**9, 10**8), (COVER, -1, 1)],
    ],
)
def test_a_count_outside_its_range_has_no_value(args):
    with pytest.raises(NoValue):
        value(call(*args))


FALSE_LAW = statement([n, x, f], [formula("x > 0")], formula("f[n] + x <= 2"))
POINT = {n: 3, x: HALF, f: {(3,): 2}}


def test_a_counterexample_is_checked():
    assert check_counterexample(FALSE_LAW, POINT) == (fmpq(5, 2), 2)


@pytest.mark.parametrize(
    ("law", "point"),
    [
        (FALSE_LAW, POINT | {f: {(3,): 1}}),
        (FALSE_LAW, POINT | {f: {(2,): 2}}),
        (FALSE_LAW, POINT | {f: {(3,): 2.0}}),
        (FALSE_LAW, POINT | {f: {(3,): 9}, x: 0}),
        (FALSE_LAW, POINT | {x: 0.5}),
        (FALSE_LAW, {n: 3, x: HALF}),
        (formula("for n: n^2 >= n"), {n: HALF}),
        (formula("for x: log(x) <= log(2)"), {x: 2}),
        (formula("for x: 1/x > 0"), {x: 0}),
        (formula("for x: if log(x) < log(2): x < 2"), {x: 2}),
        (formula("n > 0"), {}),
        (statement([], [relation(0, "<", 1)], formula("for k in 0..1: k > 0")), {}),
    ],
)
def test_a_false_counterexample_is_rejected(law, point):
    with pytest.raises(Rejected):
        check_counterexample(law, point)


def test_a_denial_is_the_opposite_at_a_point_that_meets_the_conditions():
    law = formula("for x: if x > 1: log(x) < log(2)")
    assert denial(law, {x: 2}) is formula("log(2) >= log(2)")
    for arguments in ((law, {x: 1}), (FALSE_LAW, POINT)):
        with pytest.raises(Rejected):
            denial(*arguments)


def test_a_statement_with_no_variable_is_worked_out():
    assert check_instance(formula("1 + 1 == 2")) is True
    assert check_instance(formula("exp(1) < 3")) is False
    assert check_instance(formula("if exp(1) < 3: 1 < 2")) is False
    for text in ("exp(1) > 3", "log(2) == log(2)", "if 1 < 0: 1 < 2", "for x: x == x"):
        with pytest.raises(Rejected):
            check_instance(formula(text))
