"""Indicators, and sums over sign vectors."""

from itertools import product

import pytest

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.polynomials import canonical, normal
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.terms import Term, is_integer
from exactperc.kernel.rejection import Rejected
from tests.logic.notation import bind, f, formula, g, k, m, n, term, x
from tests.logic.semantics import holds, value

SUMMANDS = [
    "1",
    "f[1]",
    "f[n]*x + f[n + 1] + f[0] + 2",
    "(Sum(f[k]*g[k], (k, 1, n)) + x)^3",
    "[Sum(f[m], (m, 1, n)) > 0]*m",
    "f[1]*f[2] - 1",
]


def over_signs(summand, length="n"):
    return term(f"Sum({summand}, (f, signs({length})))")


@pytest.mark.parametrize(("summand", "length"), list(product(SUMMANDS, range(4))))
def test_the_laws_of_sign_vectors_hold_on_numbers(summand, length):
    env = {n: length, m: 2, x: 0.5, g: lambda i: i * i - 2}
    for law in rules.labellings(over_signs(summand)):
        assert not law.assumptions
        assert holds(law.formula, env)


def test_the_laws_of_sign_vectors_in_words():
    assert [show(law.formula) for law in rules.labellings(over_signs("f[k]"))] == [
        "if n == 0, then Sum(f[k], (f, signs(n))) == 0",
        "if n >= 1, then Sum(f[k], (f, signs(n))) == Sum(f[k] + delta(k, n)*(1 - f[k]) + "
        "(f[k] + delta(k, n)*(-1 - f[k])), (f, signs(n - 1)))",
        "if (for all array f: if (for all integer m: if 1 <= m and m <= n, then f[m]^2 == 1), "
        "then f[k] >= 0), then Sum(f[k], (f, signs(n))) >= 0",
    ]


def test_the_length_may_mention_the_names_that_the_laws_bind():
    total = over_signs("f[1]^2", "m + floor(f[0])")
    env = {m: 1, f: lambda i: 2}
    assert value(total, env) == 8
    assert all(holds(law.formula, env) for law in rules.labellings(total))


@pytest.mark.parametrize(
    "text",
    ["x", "Sum(k, (k, 1, n))", "Sum(1, (f, signs(x)))", "Sum(f[1, 2], (f, signs(n)))"],
)
def test_the_laws_are_only_for_sign_vectors_of_whole_length(text):
    with pytest.raises(Rejected):
        rules.labellings(term(text))


def test_a_sum_over_sign_vectors_is_linear_but_has_no_mean():
    assert not normal(over_signs("x*f[1] + 2") - over_signs("f[1]") * x - over_signs("1") * 2)
    assert normal(over_signs("1") - 1)
    assert normal(over_signs("f[1]") - over_signs("f[1]", "n + 1"))


def test_where_a_sum_over_sign_vectors_is_defined():
    assert [show(c) for c in conditions(over_signs("1/f[1]"))] == [
        "for all array f: f[1] != 0",
        "n >= 0",
    ]
    assert [show(c) for c in conditions(term("[1/x > 0]"))] == ["x != 0"]
    with pytest.raises(Rejected):
        conditions(over_signs("1", "x"))


@pytest.mark.parametrize(
    "text", ["x > 0", "for k in 1..n: f[k] > x", "exists k in 1..n: f[k] == x"]
)
def test_the_laws_of_an_indicator(text):
    laws = rules.indicator(formula(text))
    statement = show(formula(text))
    premise = statement if text == "x > 0" else f"({statement})"
    assert show(laws[0].formula) == f"if {premise}, then [{statement}] == 1"
    assert laws[1].formula is Term("implies", formula(f"[{text}] != 0"), formula(text))
    for number, size in product((-1, 0, 1, 2), range(3)):
        assert all(holds(law.formula, {x: number, n: size, f: lambda i: i}) for law in laws)
    assert is_integer(term(f"[{text}]"))


@pytest.mark.parametrize(
    "text", ["[x > 0]", "Sum(x*f[1], (f, signs(n)))", "floor(x)", "2^floor(x)"]
)
def test_what_jumps_cannot_be_differentiated(text):
    with pytest.raises(Rejected):
        rules.differentiate(Term("diff", bind(x, term(text)), x))


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("for k: f[k] > x", "for m: x + 1 < f[m + 0] + 1", True),
        ("exists x: 2*x == y", "exists z: z + z == y", True),
        ("limit(f[x], x, oo) exists", "limit(f[z], z, oo) exists", True),
        ("x > 0", "x >= 0", False),
        ("x > 0", "x < 0", False),
        ("x <= 0", "x >= 0", False),
        ("x == 0", "x != 0", False),
        ("for k: f[k] > 0", "for x: f[x] > 0", False),
        ("for k: f[k] > m", "for m: f[m] > m", False),
        ("for k: exists m: m > k", "exists m: for k: m > k", False),
        ("if x > 0: y > 0", "if y > 0: x > 0", False),
        ("limit(f[x], x, oo) exists", "limit(f[k], k, oo) exists", False),
        ('limit(f[x], x, 0, "+") exists', 'limit(f[x], x, 0, "-") exists', False),
        ("[x > 0] == 1", "[x >= 0] == 1", False),
    ],
)
def test_a_theorem_is_restated_only_as_the_same_statement(first, second, same):
    fact = rules.assume(formula(first))
    if same:
        restated = rules.restate(fact, formula(second))
        assert (restated.formula, restated.assumptions) == (formula(second), fact.assumptions)
    else:
        with pytest.raises(Rejected):
            rules.restate(fact, formula(second))


def test_nested_binders_keep_distinct_names():
    inner = "Sum(g[k, m] - g[k, m] + 1, (m, 1, 2)) - Sum(1, (m, 1, 2))"
    assert not normal(term(f"Product({inner} + k, (k, 1, n)) - Product(m, (m, 1, n))"))
    assert k not in term("Product(k, (k, 1, n))").free


@pytest.mark.parametrize("comparison", ["==", "!=", "<", "<=", ">", ">="])
def test_the_normal_form_keeps_an_indicators_value(comparison):
    indicator = term(f"[x {comparison} 1]")
    assert canonical(canonical(indicator)) is canonical(indicator)
    for number in (0, 0.5, 1, 1.5, 2):
        assert value(canonical(indicator), {x: number}) == value(indicator, {x: number})


def test_a_bound_name_does_not_depend_on_how_the_term_was_written():
    assert show(canonical(term("Product(Sum(f[k], (k, 1, m)) + g[m], (m, 1, n))"))) == (
        "Product(Sum(f[_1], (_1, 1, _2)) + g[_2], (_2, 1, n))"
    )
