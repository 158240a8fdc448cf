"""Limits, integrals, and the statement that a derivative exists."""

import pytest

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.polynomials import normal
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.terms import Term, parts_of
from exactperc.kernel.rejection import Rejected
from tests.logic.notation import f, formula, g, k, n, term, x, y
from tests.logic.semantics import holds, mp

EPSILON = "for all real epsilon: if epsilon > 0, then there exists real d: d > 0 and "


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("limit(f[x], x, oo)", "real x: if x > d, then abs(f[x] - y)"),
        ("limit(f[k], k, oo)", "integer k: if k > d, then abs(f[k] - y)"),
        ("limit(f[x], x, z)", "real x: if z - d < x and x < z + d and x != z, then abs(f[x] - y)"),
        ('limit(f[x], x, z, "+")', "real x: if z < x and x < z + d, then abs(f[x] - y)"),
        ('limit(f[x], x, z, "-")', "real x: if z - d < x and x < z, then abs(f[x] - y)"),
        ('limit(f[x], x, x, "-")', "real x': if x - d < x' and x' < x, then abs(f[x'] - y)"),
        ("limit(f[y], y, oo)", "real y': if y' > d, then abs(f[y'] - y)"),
        (
            "diff(f[x], x)",
            "real t: if 0 - d < t and t < 0 + d and t != 0, then abs((f[x + t] - f[x])/t - y)",
        ),
    ],
)
def test_convergence_is_the_statement_with_epsilon(text, meaning):
    converges = formula(f"{text} exists and is y")
    necessary, sufficient, equal = (law.formula for law in rules.convergence(converges))
    assert necessary.args[0] is converges
    assert show(necessary.args[1]) == f"{EPSILON}(for all {meaning} < epsilon)"
    assert sufficient.args == necessary.args[::-1]
    assert equal is Term("implies", converges, formula(f"{text} == y"))


@pytest.mark.parametrize("name", ["d", "epsilon", "t"])
@pytest.mark.parametrize(
    "text",
    [
        "diff(f[x] + y, x) exists and is 0",
        "diff(f[x], x at x = y) exists and is 0",
        "limit(f[x], x, y) exists and is 0",
        "limit(f[x], x, 0) exists and is y",
    ],
)
def test_the_statement_with_epsilon_captures_no_variable(text, name):
    clash = Term("real", label=name)
    converges = rules.specialize(rules.assume(formula(f"for y: {text}")), clash).formula
    assert rules.convergence(converges)[0].formula.args[1].free == converges.free


@pytest.mark.parametrize(
    ("text", "is_so"),
    [
        ("limit(2*x + 1, x, 3) exists and is 7", True),
        ("limit(2*x + 1, x, 3) exists and is 6", False),
        ('limit([x > 0], x, 0, "+") exists and is 1', True),
        ('limit([x > 0], x, 0, "-") exists and is 1', False),
        ("limit([x > 0], x, 0) exists and is 1", False),
        ("limit([x != 0], x, 0) exists and is 1", True),
        ("limit([x > 5], x, oo) exists and is 1", True),
        ("limit([x > 5], x, -oo) exists and is 1", False),
        ("limit(x, x, oo) exists and is 1", False),
    ],
)
def test_z3_finds_the_statement_with_epsilon_true_just_when_the_limit_is(text, is_so):
    assert holds(formula(text), {}) == is_so
    assert holds(rules.convergence(formula(text))[0].formula.args[1], {}) == is_so


@pytest.mark.parametrize(
    "text", ["x + 1 exists", "diff(f[1], f[k]) exists", "Sum(k, (k, 1, n)) exists"]
)
def test_only_a_limit_or_a_derivative_converges(text):
    with pytest.raises(Rejected):
        formula(text)


def test_only_a_statement_of_convergence_has_its_laws():
    with pytest.raises(Rejected):
        rules.convergence(formula("limit(f[x], x, oo) == 0"))


@pytest.mark.parametrize(
    "binder", ["limit({}, x, oo)", "limit({}, x, 0)", "Integral({}, (x, 0, 1))"]
)
def test_the_normal_form_takes_no_limit_or_integral_apart(binder):
    whole, first, second = (term(binder.format(text)) for text in ("f[x] + g[x]", "f[x]", "g[x]"))
    assert normal(whole - first - second)
    assert normal(term(binder.format("2*f[x]")) - first * 2)


NEAR_INFINITY = "there exists real d: d > 0 and (for all real x: if x > d, then {})"
NEAR_Y = (
    "there exists real d: d > 0 and (for all real x: if y - d < x and x < "
    "y + d and x != y, then {})"
)


@pytest.mark.parametrize(
    ("text", "needed"),
    [
        ("limit(sin(x), x, oo)^2 >= 0", ["limit(sin(x), real x, oo) exists"]),
        (
            "limit(1/x, x, oo) == 0",
            [NEAR_INFINITY.format("x != 0"), "limit(1/x, real x, oo) exists"],
        ),
        ("limit(1/x, x, oo) exists and is log(y)", [NEAR_INFINITY.format("x != 0"), "y > 0"]),
        ("limit(x, x, 1/y) exists", ["y != 0"]),
        ("limit(log(x), x, y) exists", [NEAR_Y.format("x > 0")]),
        ("diff(log(x), x at x = y) exists", ["y > 0", NEAR_Y.format("x > 0")]),
        ("diff(x - x, x at x = 1/y) exists", ["y != 0"]),
        ("diff(2, x at x = 1/y) exists", ["y != 0"]),
        ("Sum(f[k], (k, 0, oo)) > 0", ["limit(Sum(f[k], (k, 0, n)), integer n, oo) exists"]),
        (
            "Integral(sqrt(x), (x, 0, y)) > 0",
            [
                "for all real x: if 0 <= x and x <= y, then x >= 0",
                "for all real x: if y <= x and x <= 0, then x >= 0",
            ],
        ),
        (
            "diff(Integral(sqrt(x), (x, 0, y)), y) > 0",
            [
                "for all real x: if 0 <= x and x <= y, then x > 0",
                "for all real x: if y <= x and x <= 0, then x > 0",
            ],
        ),
        ("Integral(Sum(x^2, (k, 1, n)) + Integral(x*y, (y, 0, x)), (x, 0, 1)) > 0", []),
        ("Product(1/k, (k, 2, n)) > 0", ["for all integer k: if 2 <= k and k <= n, then k != 0"]),
        ("acos(x) > Max(x, y) + Min(x, y)", ["x >= -1", "1 >= x"]),
        ("diff(acos(x) + Max(x, y) + Min(1, x), x) > 0", ["x > -1", "1 > x", "x != y", "1 != x"]),
        ("diff(f[k, 2*x], x) > 0", ["diff(f[k, u], u at u = 2*x) exists"]),
        ("diff(x*diff(f[y], y), x) > 0", ["diff(f[u], u at u = y) exists"]),
    ],
)
def test_conditions(text, needed):
    assert [show(condition) for condition in conditions(formula(text))] == needed


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"Integral({integrand}, (x, 0, 1))"
            for integrand in (
                *("f[x]", "floor(x)", "1 + [x > 0]", "delta(x, 0)", "limit(x^n, n, oo)"),
                *(
                    "Sum(1, (k, 1, floor(x)))",
                    "Sum(1, (k, 1, x))",
                    "Sum(f[k, x], (k, 1, n))",
                    "E(x*y, y)",
                ),
            )
        ),
        "diff(Integral(x*y, (y, 0, 1)), x)",
        "diff(limit(x*y, y, 0), x)",
        "diff(limit(y, y, x), x)",
        "diff(f[x], x, 2)",
        "diff(f[x, y], x, y)",
        "diff(f[x, x], x)",
        "diff(Product(k, (k, 1, floor(x))), x)",
        "Product(k, (k, 1, x))",
    ],
)
def test_what_may_not_exist_is_never_called_defined(text):
    with pytest.raises(Rejected):
        conditions(term(text))


def test_a_limit_that_does_not_exist_is_never_published():
    square = rules.combine(
        formula("limit(sin(x), x, oo)^2 >= 0"),
        products=[rules.Product(1, root=normal(term("limit(sin(x), x, oo)")))],
    )
    with pytest.raises(Rejected):
        rules.publish(square, rules.assume)


POINT = {x: 0.25, y: 2, k: 2, n: 3, f: lambda *i: mp.sin(sum(i)) + 2, g: lambda i: i**3}


@pytest.mark.parametrize(
    "function",
    [
        *(f"{name}(x^2 + x)" for name in ("sin", "cos", "atan", "acos", "erf")),
        "Max(x^2, y*x) + 3*Max(y, x)",
        "Min(x^2, y*x) + 3*Min(x, y)",
        "Product(x + k^2, (k, 1, n))*k",
        "Product(x*f[k], (k, k, n + k))",
        "Integral(exp(y^2), (y, x^2, 3*x))",
        "diff(Integral(exp(y^2), (y, 0, 3*x)), x)",
        "f[k, x^2]",
        "f[x^2, k]",
        "g[f[y*x]]",
    ],
)
def test_a_derivative_exists_and_has_its_value(function):
    for existence in (False, True):
        theorem = rules.differentiate(term(f"diff({function}, x)"), with_existence=existence)
        _, premises, conclusion = parts_of(theorem.formula)
        assert conclusion.head == ("converges" if existence else "==")
        assert all(holds(premise, POINT) for premise in premises)
        assert holds(conclusion, POINT)
        assert not holds(Term(conclusion.head, conclusion.args[0], term("0")), POINT)


@pytest.mark.parametrize("function", ["Product(f[k], (k, 1, n))", "g[f[1]*f[2]]"])
def test_derivatives_by_an_entry(function):
    theorem = rules.differentiate(term(f"diff({function}, f[k])"))
    assert holds(parts_of(theorem.formula)[2], POINT)


def test_the_derivative_of_a_maximum_names_its_axioms():
    theorem = rules.differentiate(term("diff(Max(x, y), x)"))
    assert theorem.axioms == {"Max_definition", "abs_derivative"}


@pytest.mark.parametrize("name", ["mean_value", "fundamental_theorem"])
def test_calculus_says_nothing_of_a_function_that_jumps(name):
    variables, premises, conclusion = parts_of(rules.axiom(name).formula)
    env = dict(zip(variables, (lambda t: mp.sign(t), lambda t: 0, -1, 1), strict=True))
    assert not holds(conclusion, env)
    assert not all(holds(premise, env) for premise in premises)


def test_convergence_is_no_comparison():
    converges = formula("limit(x, x, oo) exists and is limit(x, x, oo)")
    with pytest.raises(Rejected):
        rules.combine(converges)
    with pytest.raises(Rejected):
        normal(converges)
