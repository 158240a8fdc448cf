"""Terms are well formed, and substitution, the normal form and printing keep their meaning."""

import time
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactperc.kernel.logic import effort
from exactperc.kernel.logic.polynomials import canonical, normal
from exactperc.kernel.logic.printing import definitions_in, show
from exactperc.kernel.logic.substitution import applied, substitute
from exactperc.kernel.logic.terms import ONE, Term, is_integer, lift, negation, relation, statement
from exactperc.kernel.rejection import Rejected
from tests.logic.notation import (
    bind,
    environments,
    f,
    formula,
    g,
    indices,
    k,
    m,
    n,
    term,
    terms,
    x,
    y,
    z,
)
from tests.logic.semantics import TOLERANCE, Undefined, value

TRUE = formula("0 == 0")
COUNTING = Term("definition", bind(k, k), bind(f, n, k, k), label="F")


def close(a, b):
    return abs(a - b) <= TOLERANCE * (1 + abs(a))


@pytest.mark.parametrize(
    "build",
    [
        lambda: Term("gamma", x),
        lambda: Term("+", x),
        lambda: Term("+", x, TRUE),
        lambda: Term("+", x, 1),
        lambda: Term("exp", x, y),
        lambda: Term("exp", x, label="x"),
        lambda: Term("real", label=1),
        lambda: Term("number", label="1"),
        lambda: Term("==", x, TRUE),
        lambda: Term("entry", x, k),
        lambda: Term("implies", x, TRUE),
        lambda: relation(x, "+", y),
        lambda: negation(x + y),
        lambda: bind(x + 1, x),
        lambda: bind(ONE, x),
        lambda: bind(x, x, x),
        lambda: bind(Term("integer", label="x"), x),
        lambda: Term("all", bind(x, y, TRUE)),
        lambda: Term("all", bind(x, x)),
        lambda: Term("all", bind(TRUE)),
        lambda: Term("sum", bind(f, x), k, n),
        lambda: Term("sum", bind(x), k, n),
        lambda: Term("mean", bind(x, y, x)),
        lambda: Term("mean", bind(x)),
        lambda: Term("definition", bind(k, ONE), bind(f, n, ONE), label="F"),
        lambda: Term("definition", bind(x, ONE), bind(f, n, k, ONE), label="F"),
        lambda: Term("sum", bind(x, x), k, n),
        lambda: Term("sum", bind(k, m, k), k, n),
        lambda: Term("mean", bind(k, k)),
        lambda: Term("diff", bind(n, n), n),
        lambda: Term("diff", bind(f, x), x),
        lambda: Term("diff", bind(x, x), f, k),
        lambda: Term("diff", bind(x, x), x, k),
        lambda: Term("diff", bind(f, x), f),
        lambda: Term("call", COUNTING, n),
        lambda: Term("call", COUNTING, n, k, k),
        lambda: Term("definition", bind(ONE), bind(f, x, ONE), label="F"),
        lambda: Term("definition", bind(k, ONE), bind(f, n, x, ONE), label="F"),
        lambda: Term("definition", bind(g, ONE), bind(f, n, g, ONE), label="F"),
        lambda: applied(bind(x, y, x), x),
    ],
)
def test_ill_formed_terms_cannot_be_built(build):
    with pytest.raises(Rejected):
        build()


def test_terms_are_immutable_and_shared():
    assert term("x + 1") is x + 1
    assert Term("integer", label="x") is not x
    with pytest.raises(AttributeError):
        x.label = "y"


def test_free_variables():
    assert term("Sum(f[k]*x, (k, m, 2)) + diff(y, y)").free == {f, x, m, y}
    assert term("Sum(k, (k, 1, k))").free == {k}
    assert statement([x], [], formula("x > y")).free == {y}


@settings(max_examples=300)
@given(terms, environments)
def test_the_normal_form_keeps_the_value(t, env):
    with suppress(Undefined):
        expected = value(t, env)
        assert close(expected, value(canonical(t), env))
    assert canonical(canonical(t)) is canonical(t)


@settings(max_examples=200)
@given(terms, terms, indices, environments)
def test_substitution_keeps_the_value(t, real, integer, env):
    with suppress(Undefined):
        changed = {x: value(real, env), n: value(integer, env), f: lambda i: i * env[z] + env[k]}
        expected = value(t, env | changed)
        assert close(
            expected, value(substitute(t, {x: real, n: integer, f: bind(y, y * z + k)}), env)
        )


@given(terms, environments)
def test_an_integer_term_has_an_integer_value(t, env):
    with suppress(Undefined):
        assert not is_integer(t) or value(t, env) % 1 == 0


@pytest.mark.parametrize(
    ("left", "right", "same"),
    [
        ("(x + y)^2", "x^2 + 2*x*y + y^2", True),
        ("2^(-2) + 0^0 + x^0", "9/4", True),
        ("x/(2*y - y)", "x*(1/y)", True),
        ("Sum(x*k + 2, (k, 1, n))", "x*Sum(m, (m, 1, n)) + 2*Sum(1, (k, 1, n))", True),
        (
            "Sum(f[k]*Sum(g[m], (m, 1, n)), (k, 1, n))",
            "Sum(f[k], (k, 1, n))*Sum(g[k], (k, 1, n))",
            True,
        ),
        ("E(3*f[z] + x, z)", "3*E(f[y], y) + x", True),
        ("Sum(f[k, m], (k, 1, n))", "Sum(f[m, m], (m, 1, n))", False),
        (
            "Sum(Sum(f[k, m], (k, 1, n)), (m, 1, 2))",
            "Sum(Sum(f[m, k], (k, 1, n)), (m, 1, 2))",
            False,
        ),
        ("Sum(x, (k, 1, n))", "x", False),
        ("Sum(k, (k, 1, n))", "Sum(k, (k, 0, n))", False),
        ("E(f[z]^2, z)", "E(f[z], z)^2", False),
        ("x^(-1)*x", "1", False),
        ("x^(-1)", "1", False),
        ("0^(-1)", "0", False),
        ("4^(1/2)", "1", False),
        ("x^(1/2)", "1", False),
    ],
)
def test_what_the_normal_form_identifies(left, right, same):
    assert (not normal(term(left) - term(right))) == same


def test_a_canonical_name_captures_nothing():
    clash = Term("integer", label="_0")
    assert clash in canonical(Term("sum", bind(k, Term("entry", f, k, clash)), ONE, n)).free


def test_substitution_keeps_two_renamed_variables_apart():
    primed = Term("real", label="x'")
    renamed = substitute(bind(x, primed, Term("entry", f, x, primed, y)), {y: x})
    assert applied(renamed, ONE, z) is Term("entry", f, ONE, z, x)


@settings(max_examples=200)
@given(terms, st.sampled_from([lift(-2), lift(Fraction(2, 3)), lift(Fraction(-1, 2))]))
def test_printed_terms_read_back_with_their_meaning(t, number):
    t = substitute(t, {y: number})
    assert canonical(term(show(t))) is canonical(t)


def test_printing_shows_how_a_statement_nests():
    assert show(formula("for k in 1..n: for x: if x > k: f[k, x] > 0")) == (
        "for all integer k: if 1 <= k and k <= n, then for all real x: if x > k, then f[k, x] > 0"
    )
    inner = formula("if x > 0: y > 0")
    assert show(statement([], [inner], TRUE)) == "if (if x > 0, then y > 0), then 0 == 0"
    assert show(term("diff(f[k], f[m])")) == "diff(f[k], f[m])"
    assert show(lift(10**5000)) == "1" + "0" * 5000


def test_every_definition_behind_a_term_is_listed():
    outer = Term("definition", bind(Term("call", COUNTING, ONE, ONE)), bind(f, n, ONE), label="G")
    assert definitions_in(Term("call", outer, n) + 1) == [COUNTING, outer]


@pytest.mark.parametrize(
    "text",
    [
        "2^(10^9)",
        "x^(10^9)",
        "(x^1000)^1000",
        "(2^100000)^100000",
        "(1/3)^600000 + 1",
        "2^900000*2^900000",
    ],
)
def test_huge_powers_are_refused(text):
    with pytest.raises(effort.Exhausted):
        normal(term(text))


@pytest.mark.parametrize(
    ("grow", "times"), [(lambda t: t + y, effort.DEPTH), (lambda t: t * t, 20)]
)
def test_deep_and_large_terms_are_refused(grow, times):
    grown = x
    with pytest.raises(effort.Exhausted):
        for _ in range(times):
            grown = grow(grown)


def test_work_stops_at_the_time_limit():
    with pytest.raises(effort.Exhausted), effort.time_limit(20):
        normal(term("(x + y + z + k + m + n + 1)^60"))
    assert normal(term("(x + 1)^9")).terms[()] == 1


def test_only_processor_time_counts():
    with effort.time_limit(30):
        time.sleep(0.1)
        effort.check_time()
        start = time.thread_time()
        with pytest.raises(effort.Exhausted):
            while time.thread_time() < start + 1:
                effort.check_time()
