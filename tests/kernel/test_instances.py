"""The evaluator and the checks that rest on it, against an independent model in mpmath."""

import math
from contextlib import suppress
from fractions import Fraction
from types import SimpleNamespace

import pytest
from flint import acb, arb, ctx, fmpq
from hypothesis import given, settings

from exactperc.kernel.instances.closed_forms import BINOMIAL, CLOSED_FORMS, COVER, FACTORIAL
from exactperc.kernel.instances.evaluation import Evaluator
from exactperc.kernel.instances.integrals import _extended
from exactperc.kernel.instances.tails import Tail
from exactperc.kernel.instances.values import OPERATIONS, NoValue, compare
from exactperc.kernel.instances.verdicts import (
    Root,
    check_counterexample,
    check_instance,
    check_rewritten,
    sides_at,
)
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import Term, lift, relation, statement
from exactperc.kernel.rejection import Rejected
from exactperc.prover.library import Library
from tests.logic import semantics
from tests.logic.notation import bind, environments, f, formula, k, n, term, terms, x, y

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


@settings(max_examples=150)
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


@pytest.mark.parametrize(
    "name", ["exp", "log", "sinh", "cosh", "tanh", "sigmoid", "sqrt", "sin", "cos", "atan", "erf"]
)
@pytest.mark.parametrize("number", [Fraction(3, 7), Fraction(1, 3), 2])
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
        ("floor(-1/2) + 10*floor(pi) + 100*Max(1, 2) + 1000*Min(3, 4) + Max(0, -1)", 3229),
        ("Product(k, (k, 2, 4)) + Product(1/0, (k, 1, 0)) + 100*[1 < 2] + 1000*[2 < 1]", 125),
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
        *("acos(2)", "acos(-2)", "floor(log(exp(2)))", "floor(exp(99))", "[log(2) < log(2)]"),
        *("limit(x, x, 0)", "limit(1/x, x, oo)", "Product(1, (k, 1, oo))", "diff(Max(x, 0), x)"),
        *("Integral(1/y, (y, -1, 1))", "Integral(0*log(y), (y, -2, -1))", "Sum(1/k, (k, 1, oo))"),
        *("Integral(0*sqrt(y), (y, -2, -1))", "Integral(0*acos(y), (y, 2, 3))"),
        *(
            "Integral(0*y^(1/2), (y, -2, -1))",
            "Integral(f[y], (y, 0, 1))",
            "Sum((-1)^k, (k, 0, oo))",
        ),
        *("Integral(sin(y), (y, 0, oo))", "Sum(exp(k^2/10^9 - k), (k, 0, oo))"),
        *("Sum(0*log(10^9 - k)/2^k, (k, 0, oo))", "Sum(1/(k - 10^9)^2, (k, 0, oo))"),
        *("Sum(sin(1/(k - 10^9))/2^k, (k, 0, oo))", "Sum(exp(0/(k - 10^9) - k), (k, 0, oo))"),
        *("limit(Sum(1/(k*n)^2, (k, 1, n)), n, oo)", "limit(Sum(1/2^k, (k, n, n)), n, oo)"),
        *("limit(Sum(1/2^k, (k, 0, 3)), n, oo)", "Sum(1/k^2, (k, 10^5, oo))"),
        *("diff(sqrt(x + 1) + log(-1), x)", "Product(1/k^2, (k, 1, oo))"),
        *("Sum(1, (k, 0, 1000))", "Sum(1, (k, 9999, 0)) + Sum(1, (k, 0, 1000))"),
    ],
)
def test_what_is_undefined_or_too_costly_has_no_value(text):
    with pytest.raises(NoValue):
        value(text, x=0, f=lambda indices: 1)


def test_an_interruption_comes_out_of_an_integral_as_itself(monkeypatch):
    def interrupted(x):
        raise KeyboardInterrupt

    monkeypatch.setitem(OPERATIONS, "exp", interrupted)
    with pytest.raises(KeyboardInterrupt):
        value("Integral(exp(y), (y, 0, 1))")


def test_values_at_the_edges():
    assert (value("acos(1)"), float(value("acos(-1)"))) == (0, math.pi)
    assert value("Max(x, y)", x=arb(0, 1), y=HALF).contains(arb(0.75, 0.24))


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
        ("for x in 0..1: x < 2", True),
        ("for x in 1..0: x > 2", True),
        ("for x in 0..1: x*(1 - x) == 0", None),
        ("for x in 0..0: x > 2", None),
        ("if 0 < 1: 1 < 2", True),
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
        (FALSE_LAW, POINT | {y: 1}),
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


def test_a_side_may_be_replaced_by_what_a_theorem_says_it_equals():
    def proved(text):
        return rules.combine(formula(text))

    law = formula("for x: if x > 1: log(x) + 0 < log(2)")
    assert sides_at(law, {x: 2}) == [term("log(2) + 0"), term("log(2)")]
    tie, same = proved("log(2) + 0 == log(2)"), proved("log(2) == log(2)")
    check_rewritten(law, {x: 2}, [tie, same])
    check_rewritten(formula("1 + 1 == 3"), {}, [proved("1 + 1 == 2"), proved("3 == 3")])
    for arguments in (
        (law, {x: 3}, [tie, same]),
        (law, {x: 2}, [SimpleNamespace(formula=tie.formula, assumptions=()), same]),
        (law, {x: 2}, [rules.assume(tie.formula), same]),
        (law, {x: 2}, [proved("log(2) + 0 <= log(2)"), same]),
        (formula("for x: if x > 2: log(x) + 0 < log(2)"), {x: 2}, [tie, same]),
        (formula("for x: log(x) + 0 <= log(2)"), {x: 2}, [tie, same]),
        (formula("1 + 1 < 3"), {}, [proved("1 + 1 == 2"), proved("3 == 3")]),
    ):
        with pytest.raises(Rejected):
            check_rewritten(*arguments)


def _refute_at_root(equation, low, high, variable="x", solved=None):
    law = formula(f"for {variable}: if {equation}: {variable} > 2")
    root = Root(formula(solved or equation), Fraction(low), Fraction(high))
    return check_counterexample(law, {term(variable): root})


def test_a_counterexample_may_be_the_root_of_a_condition():
    assert _refute_at_root("x^2 == 2", "1.41", "1.42")[0].contains(arb(2).sqrt())


@pytest.mark.parametrize(
    "arguments",
    [
        ("x^2 == 2", "1.42", "1.43"),
        ("x^2 == 2", "1.40", "1.41"),
        ("x^2 == 2", "1.4", "2.1"),
        ("1/x == 0", "-1", "1"),
        ("floor(x) == 1/2", "0.9", "1.1"),
        ("x^2 < 2", "1.41", "1.42"),
        ("2*n == 1", "0", "1", "n"),
        ("x^2 == -2", "1.41", "1.42", "x", "x^2 == 2"),
        ("x + Sum(1/2^k, (k, 0, oo)) == 2", "-1", "1"),
    ],
)
def test_a_false_root_is_rejected(arguments):
    with pytest.raises(Rejected):
        _refute_at_root(*arguments)


def test_two_roots_cannot_share_an_equation():
    equation = formula("x + y == 1")
    for premises in ([equation], [equation, formula("y - x == 0")]):
        law = statement([x, y], premises, formula("x > 2"))
        with pytest.raises(Rejected):
            check_counterexample(law, {x: Root(equation, -1, 2), y: Root(premises[-1], 0, 1)})


@pytest.mark.parametrize(
    "integrand",
    [
        *("exp(-y^2)*sin(y) + cos(y)/cosh(y)", "sinh(y)*tanh(y) - sigmoid(y)*erf(y)"),
        *("log(y + 2)*sqrt(y + 3) + (y + 2)^y", "atan(3*y) + acos(y/3)*y^3"),
        *("abs(y - 1/2) + Max(y, 1)^2 + Min(y, 0)", "1/(y^2 + 1/100)"),
    ],
)
def test_an_integral_is_enclosed(integrand):
    body = term(integrand)
    with semantics.mp.workdps(25):
        expected = semantics.mp.quad(lambda t: semantics.value(body, {y: t}), [-1, 0, 0.5, 1, 2])
    found = value(f"Integral({integrand}, (y, -1, 2))")
    assert found.rad() < 1e-14
    assert found.overlaps(arb(str(expected), 1e-18))


@pytest.mark.parametrize(
    ("text", "exact", "digits"),
    [
        ("Integral(exp(-y^2/2), (y, -oo, oo))", "sqrt(2*pi)", 15),
        ("Integral(y^3*exp(y), (y, -oo, 1))", "-2*exp(1)", 15),
        ("Integral(1/(1 + y^2), (y, 1, oo))", "pi/4", 12),
        ("Integral(1/cosh(y)^2 + sigmoid(-y), (y, 0, oo))", "1 + log(2)", 15),
        ("Integral(log(y)/y^3, (y, 1, oo))", "1/4", 10),
        ("Integral(exp(-y)*cos(y), (y, 0, oo))", "1/2", 15),
        ("Sum(1/k^2, (k, 1, oo))", "pi^2/6", 4),
        ("Sum((-1)^k/(k + 1)^2, (k, 0, oo))", "pi^2/12", 2),
        ("Sum(k*(-1/2)^k, (k, 0, oo))", "-2/9", 15),
        ("Sum(2^k, (k, -oo, 3))", "16", 15),
    ],
)
def test_a_series_or_an_improper_integral_is_enclosed(text, exact, digits):
    found = value(text)
    assert found.contains(arb(value(exact)).mid())
    assert found.rad() < 10.0**-digits


@pytest.mark.parametrize("start", [3, 8])
def test_the_tail_of_the_exponential_series(start):
    summand = lift(2) ** k / (k * Term("call", FACTORIAL, k))
    expected = sum(Fraction(2**i, i * math.factorial(i)) for i in range(start + 1, 60))
    assert Tail(k, start, value).total(summand).contains(fmpq(*expected.as_integer_ratio()))
    with pytest.raises(NoValue):
        Tail(k, start, value).total(lift(9) ** -k / Term("call", FACTORIAL, -k + 99))


@pytest.mark.parametrize("start", [3, 8, 40])
@pytest.mark.parametrize(
    "function",
    [
        *("y^3*exp(-y)", "exp(y - y^2/4)", "(y + 5)/(y^4 - 2)", "log(1 + y)/y^3", "1/sinh(y)"),
        *("log(exp(y^2) + y)/2^y", "exp(1/y - y)", "Min(y, 2)/y^3", "abs(1 - y)/sqrt(y^7)"),
        *("-atan(y)/y^2", "erf(y)*tanh(y)/y^2", "Max(y, 9)*sigmoid(-y)", "log(1/y)/cosh(y)"),
    ],
)
def test_a_tail_holds_the_true_value(function, start):
    body, found = term(function), []
    for t in (y, k):
        with suppress(NoValue):
            found.append((t, Tail(t, start, value).total(substitute(body, {y: t}))))
    assert found or start < 40
    for t, tail in found:
        with semantics.mp.workdps(15):
            mp, at = semantics.mp, lambda u: semantics.value(body, {y: u})
            expected = mp.quad(at, [start, 2 * start, 10 * start, 10**4])
            if t is k:
                expected = mp.fsum(map(at, range(start + 1, 200))) + mp.quad(at, [199.5, 10**4])
        assert tail.overlaps(arb(float(expected), abs(float(expected)) * start / 5000))


@pytest.mark.parametrize("start", [3, 20])
@pytest.mark.parametrize(
    "function",
    [
        *(
            "cosh(k)",
            "sinh(k)",
            "cosh(k/9)/k",
            "sigmoid(k)",
            "k + 1/k",
            "exp(k) + k",
            "1/k - exp(-k)",
        ),
        *("exp(k^2/9) - exp(k/9)", "1 + exp(-k^2)", "exp(1/k + exp(-k) + exp(-k^2))", "sqrt(4*k)"),
        *("log(k)", "log(2*exp(k))", "log(exp(k^2))", "log(exp(k))/k", "(-2)^k", "(-2)^(k + 1)"),
        *("sin(k)", "cos(k)", "tanh(k)", "-tanh(k)", "erf(k)", "atan(k)", "Min(k, 2)", "abs(-k)"),
    ],
)
def test_a_function_keeps_to_its_growth(function, start):
    c, p, b, a = Tail(k, start, value)._growth(term(function))
    for t in (start, start + 1, start + 2, 2 * start, 11 * start):
        scale = (p * arb(t).log() + b * t + a * t**2).exp()
        assert (c * scale).overlaps(arb(value(function, k=t)))


@pytest.mark.parametrize(
    "function",
    [
        *("1/k", "exp(k)/k^2", "exp(k^2)/k^2", "k^9*exp(-k)", "exp(k - k^2/99)", "floor(k/2)/k^4"),
        *(
            "exp(exp(k))/k^2",
            "exp(exp(k^2))/k^2",
            "exp(sqrt(k))/k^2",
            "exp(abs(k))/k^2",
            "exp(k^3)/k^2",
            "(-2)^(-k/2)",
        ),
        *("log(sin(k))/k^3", "(exp(k^2/99) + exp(k))/exp(2*k)", "(k^9 + exp(k))/exp(9*k)", "f[k]"),
    ],
)
def test_a_tail_with_no_bound_has_no_value(function):
    with pytest.raises(NoValue):
        Tail(k, 3, value).total(term(function))


def test_tails_are_tight_where_they_can_be():
    assert abs(Tail(y, 4, value).total(term("1/y^2")) - fmpq(1, 4)) < 1e-30
    series = Tail(k, 4, value).total(term("1/k^2"))
    assert 0.199 < series < 0.251
    assert Tail(y, 4, value).total(term("exp(-y)")).contains(arb(-4).exp().mid())
    with pytest.raises(NoValue):
        Tail(k, 2, value)
    with pytest.raises(NoValue):
        Tail(k, 4, value).total(lift(2) ** -k / Term("call", BINOMIAL, k, lift(-1)))


def test_the_reciprocal_of_a_factorial_keeps_to_its_growth():
    c, p, b, a = Tail(k, 20, value)._growth(lift(1) / Term("call", FACTORIAL, k))
    assert (p, a) == (0, 0)
    for t in (20, 21, 60):
        assert (c * (b * t).exp()).contains(fmpq(1, math.factorial(t)))


@pytest.mark.parametrize("number", [Fraction(-3, 4), Fraction(1, 4), Fraction(7, 8)])
@pytest.mark.parametrize(
    "function",
    [
        *(
            "exp(-y) + sinh(y)*cosh(y) - tanh(y)/erf(y)",
            "sin(y) + 2*cos(y) + 3*sigmoid(y)",
            "y^(-3)",
        ),
        *("log(y + 1) + sqrt(y + 2) + (y + 3)^y", "atan(y) + 2*acos(y)", "abs(y)"),
        *("Max(y, 1/2)", "Min(y, 1/2)"),
    ],
)
def test_an_integrand_is_extended_to_the_complex_plane(function, number):
    extension = _extended(term(function), y, Evaluator(1), {})
    near = extension(acb(fmpq(*number.as_integer_ratio()), 1e-30))
    assert abs(near - value(function, y=number)) < 1e-25


@pytest.mark.parametrize(
    ("function", "point"),
    [
        *[("log(y)", -1 + 1j), ("sqrt(y)", 1j), ("y^(1/2)", -1), ("acos(y)", 1.5), ("acos(y)", 1)],
        *[("atan(y)", 1.5j), ("abs(y)", 1j), ("Max(y, 0)", 1j), ("1/y", 0), ("2^floor(y)", 1)],
    ],
)
def test_an_integrand_has_no_value_where_it_may_not_be_analytic(function, point):
    with pytest.raises(NoValue):
        _extended(term(function), y, Evaluator(1), {})(acb(point))


def test_a_statement_with_no_variable_is_worked_out():
    assert check_instance(formula("1 + 1 == 2")) is True
    assert check_instance(formula("exp(1) < 3")) is False
    assert check_instance(formula("if exp(1) < 3: 1 < 2")) is False
    for text in ("exp(1) > 3", "log(2) == log(2)", "if 1 < 0: 1 < 2", "for x: x == x"):
        with pytest.raises(Rejected):
            check_instance(formula(text))
