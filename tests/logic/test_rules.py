"""Attacks on the rules of inference, and the exact statement of what each one gives."""

import copy
from fractions import Fraction

import pytest

from exactperc.kernel.logic import rules, terms
from exactperc.kernel.logic.derivatives import derivative
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, normal
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import FALSE, Term, lift, relation, statement
from exactperc.kernel.rejection import Rejected
from tests.logic.notation import bind, f, fact, formula, g, k, m, n, term, x, y


def rejected():
    return pytest.raises(Rejected)


def sequent(theorem):
    return sorted(map(show, theorem.assumptions)), show(theorem.formula)


def universal(variable, text):
    return rules.assume(statement([variable], [], formula(text)))


class Forgery:
    formula, assumptions, axioms = FALSE, frozenset(), frozenset()


def test_only_rules_make_theorems():
    with rejected():
        Theorem()
    with pytest.raises(AttributeError):
        fact("x > 0").assumptions = frozenset()
    with pytest.raises(AttributeError):
        copy.copy(fact("x > 0"))
    with rejected():
        rules.absurd(Forgery(), formula("1 == 2"))
    with rejected():
        rules.assume(x)
    with rejected():
        rules.axiom("cover_is_right")


def test_assumptions_and_axioms_are_carried_along():
    law = rules.specialize(rules.axiom("sign_positive"), y)
    theorem = rules.detach(law, fact("y > 0"))
    assert sequent(theorem) == (["y > 0"], "sign(y) == 1")
    assert theorem.axioms == {"sign_positive"}
    assert sequent(rules.discharge(formula("y > 0"), theorem)) == (
        [],
        "if y > 0, then sign(y) == 1",
    )
    assert sequent(rules.discharge(formula("y > 1"), theorem))[0] == ["y > 0"]
    both = rules.detach(fact("if x > 0: y > 0"), fact("x > 0"))
    assert sequent(both) == (["if x > 0, then y > 0", "x > 0"], "y > 0")


def test_detach_needs_the_premise():
    with rejected():
        rules.detach(fact("if x > 0: y > 0"), fact("x >= 0"))
    with rejected():
        rules.detach(fact("x > 0"), fact("x > 0"))


def test_a_constrained_variable_cannot_be_generalized():
    with rejected():
        rules.generalize(x, fact("x > 0"))
    with rejected():
        rules.generalize(f, rules.detach(fact("if y > 0: f[0] > 0"), fact("y > 0")))
    assert sequent(rules.generalize(y, fact("x > 0"))) == (["x > 0"], "for all real y: x > 0")


@pytest.mark.parametrize(
    "value",
    ["x", "1/2", "n/2", "2^n", "n + x", "n*x", "-x", "n^(-1)", "f[n]", "x^2", "n^0.5", "0.5"],
)
def test_an_integer_cannot_be_given_a_real_value(value):
    with rejected():
        rules.specialize(universal(n, "n^2 >= n"), term(value))


def test_specialization_checks_sorts():
    special = rules.specialize(universal(n, "n^2 >= n"), term("-k*m + k^2"))
    assert sequent(special) == (["for all integer n: n^2 >= n"], "((-k)*m + k^2)^2 >= (-k)*m + k^2")
    for law, value in [
        (universal(x, "1 > 0"), f),
        (universal(f, "1 > 0"), x),
        (universal(f, "f[x] > 0"), bind(n, n**2 - n + 1)),  # it would turn x into an integer
        (universal(f, "f[x] > 0"), bind(x, y, x)),
        (universal(f, "f[x, x] > 0"), bind(y, n, n)),
        (fact("x > 0"), x),
    ]:
        with rejected():
            rules.specialize(law, value)
    assert show(rules.specialize(universal(f, "f[x] > 0"), g).formula) == "g[x] > 0"


def test_specialization_captures_no_variable():
    law = universal(m, "Sum(m, (k, 1, 3)) == 3*m")
    assert show(rules.specialize(law, k).formula) == "Sum(k, (k', 1, 3)) == 3*k"
    law = universal(f, "Sum(f[k], (k, 1, 3)) > 0")
    assert show(rules.specialize(law, bind(x, x * k)).formula) == "Sum(k'*k, (k', 1, 3)) > 0"
    law = universal(y, "diff(y*x, x) == y")
    assert show(rules.specialize(law, x).formula) == "diff(x*x', x' at x' = x) == x"
    law = universal(x, "diff(x^2, x) == 2*x")
    assert show(rules.specialize(law, y * 3).formula) == "diff(x^2, x at x = y*3) == 2*(y*3)"


@pytest.mark.parametrize(("one", "other"), [("==", "!="), ("<", ">="), ("<=", ">")])
def test_cases_must_be_exhaustive(one, other):
    for first in (one, other):
        for second in ("==", "!=", "<", "<=", ">", ">="):
            branches = fact(f"if x {first} 0: y > 0"), fact(f"if x {second} 0: y > 0")
            if {first, second} == {one, other}:
                assumed, goal = sequent(rules.cases(*branches))
                assert (len(assumed), goal) == (2, "y > 0")
            else:
                with rejected():
                    rules.cases(*branches)


def test_cases_must_share_their_goal():
    with rejected():
        rules.cases(fact("if x > 0: y > 0"), fact("if x <= 0: y > 1"))
    with rejected():
        rules.cases(fact("x > 0"), fact("x <= 0"))
    nested = rules.discharge(formula("if x > 0: y > 0"), fact("y > 0"))
    with rejected():
        rules.cases(nested, nested)


def test_only_a_contradiction_proves_anything():
    assert sequent(rules.absurd(fact("0 < 0"), formula("1 == 2"))) == (["0 < 0"], "1 == 2")
    for text in ("0 <= 0", "0 < 1"):
        with rejected():
            rules.absurd(fact(text), formula("1 == 2"))


def test_induction_states_its_base_and_its_step():
    assert sequent(rules.induction(n, m, formula("f[n] > 0"))) == (
        [],
        "if f[m] > 0 and (for all integer n: if n >= m and f[n] > 0, then f[n + 1] > 0), "
        "then for all integer n: if n >= m, then f[n] > 0",
    )


@pytest.mark.parametrize(
    ("variable", "start"), [(x, "0"), (n, "1/2"), (n, "x"), (n, "n"), (n, "n - 1")]
)
def test_induction_needs_an_integer_and_a_fixed_integer_start(variable, start):
    with rejected():
        rules.induction(variable, term(start), formula("f[n] + f[x] > 0"))


def test_induction_cannot_keep_its_variable_in_a_hypothesis():
    # Assuming n == 0, the step from n == 0 to n + 1 == 0 would follow vacuously for other n.
    step = rules.discharge(formula("n >= 0"), fact("n == 0"))
    with rejected():
        rules.generalize(n, step)


@pytest.mark.parametrize(
    ("comparison", "true"), [("<", "1 < 2"), ("<=", "1 <= 2"), (">", "2 > 1"), (">=", "2 >= 1")]
)
def test_each_inequality_points_the_right_way(comparison, true):
    assert rules.combine(formula(true), products=[Product(1)]).formula.head == comparison
    with rejected():
        rules.combine(formula(f"{true[-1]} {comparison} {true[0]}"), products=[Product(1)])


def test_combinations_that_hold():
    a, b, e, d = fact("x > 0"), fact("1 <= y"), fact("x == y"), fact("y != 2")
    for goal, zeros, products, scale in [
        ("x*y >= x", [], [Product(1, [a, b])], []),
        ("x^2 + 1 > 2*x - 1", [], [Product(1, [], normal(x - 1)), Product(1)], []),
        ("x/2 != 0", [], [Product(Fraction(1, 2), [a])], []),
        ("(y - 2)^2 > 0", [], [Product(1, [d])], []),
        ("x^2 == y^2", [(normal(x + y), e)], [], []),
        ("y > 0", [(UNIT * -1, e)], [Product(1, [a])], []),
        ("y == 0", [(UNIT, fact("x*y == 0"))], [], [a]),
        ("0 < y", [], [Product(1, [fact("x*y > 0")])], [a]),
    ]:
        theorem = rules.combine(formula(goal), zeros, products, scale)
        used = [z for _, z in zeros] + [fact for p in products for fact in p.facts] + scale
        assert theorem.formula is formula(goal)
        assert theorem.assumptions == {fact.formula for fact in used}


@pytest.mark.parametrize(
    ("goal", "zeros", "products", "scale"),
    [
        ("x == y", [], [], []),
        ("x >= 0", [], [], []),
        ("x < 0", [], [Product(-1, [fact("x > 0")])], []),
        ("0 > 0", [], [Product(0)], []),
        ("x > 0", [], [Product(1, [fact("x >= 0")])], []),
        ("0 < x", [], [Product(1, [fact("0 <= x")])], []),
        ("x != 0", [], [Product(1, [fact("x >= 0")])], []),
        ("x > 0", [], [Product(1, [fact("x == 0")])], []),
        ("x > 0", [], [Product(1, [fact("x != 0")])], []),
        ("x > 0", [], [Product(1, [fact("x < 0")])], []),
        ("x >= 0", [], [Product(1, [fact("x <= 0")])], []),
        ("x*y > 0", [], [Product(1, [fact("x > 0"), fact("y >= 0")])], []),
        ("x^2 > 0", [], [Product(1, [], normal(x))], []),
        ("x >= 0", [], [Product(1, [], normal(x))], []),
        ("0 > 0", [], [Product(1, [], Polynomial())], []),
        ("x == 0", [], [Product(1, [fact("x >= 0")])], []),
        ("x == 0", [(UNIT, fact("x >= 0"))], [], []),
        ("x == 0", [(UNIT, fact("x != 0"))], [], []),
        ("x > 0", [(UNIT, fact("x == 0"))], [], []),
        ("x != 0", [(UNIT, fact("x == 0"))], [], []),
        ("y == 0", [(UNIT, fact("x*y == 0"))], [], [fact("x >= 0")]),
        ("y == 0", [(UNIT, fact("x*y == 0"))], [], [fact("x == 0")]),
        ("y > 0", [], [Product(1, [fact("x*y > 0")])], [fact("x != 0")]),
        ("if x > 0: x > 0", [], [], []),
        ("x > 0", [], [Product(1, [fact("if y > 0: x > 0")])], []),
        ("x/x == 1", [], [], []),
        ("exp(log(x)) == x", [], [], []),
        ("Sum(1, (k, 1, n)) == n", [], [], []),
        ("Sum(k, (k, 3, 1)) == -2", [], [], []),
    ],
)
def test_combinations_that_do_not(goal, zeros, products, scale):
    with rejected():
        rules.combine(formula(goal), zeros, products, scale)


def test_floats_stay_out():
    with rejected():
        rules.combine(formula("x/2 > 0"), [], [Product(0.5, [fact("x > 0")])])
    with pytest.raises(AttributeError):
        UNIT * 0.5
    with rejected():
        lift(0.5)


def definition(base, step):
    return Term("definition", bind(k, term(base)), bind(f, n, k, term(step)), label="F")


def test_a_definition_gives_its_two_equations():
    assert [sequent(equation) for equation in rules.unfold(definition("k", "f[k + 1]*n"))] == [
        ([], "for all integer k: F(0, k) == k"),
        ([], "for all integer n, k: if n >= 0, then F(n + 1, k) == F(n, k + 1)*n"),
    ]
    with rejected():
        rules.unfold(x + y)


def test_two_definitions_of_one_name_are_two_functions():
    one, other = (Term("call", definition(base, "0"), n, k) for base in "01")
    with rejected():
        rules.combine(Term("==", one, other))


@pytest.mark.parametrize(
    ("base", "step"), [("x", "0"), ("0", "m"), ("f[k]", "0"), ("0", "g[k]"), ("n", "0")]
)
def test_a_definition_uses_only_its_parameters(base, step):
    with rejected():
        definition(base, step)


def closed(text, *variables):
    theorem = rules.combine(formula(text))
    for variable in variables:
        theorem = rules.generalize(variable, theorem)
    return theorem


def test_publishing_needs_a_closed_theorem_that_is_defined():
    two = rules.combine(formula("2 != 0"), products=[Product(2)])
    assert sequent(rules.publish(closed("1/2 == 1/2"), lambda _: two)) == ([], "1/2 == 1/2")
    for theorem, prove in [
        (fact("1 == 2"), rules.assume),
        (closed("x == x"), rules.assume),
        (closed("1/x == 1/x", x), rules.assume),
        (closed("1/x == 1/x", x), lambda _: two),
        (closed("log(0) == log(0)"), lambda _: two),
        (closed("0/0 == 0"), lambda _: two),
    ]:
        with rejected():
            rules.publish(theorem, prove)


def test_publishing_lists_the_axioms_that_definedness_needed():
    law = rules.axiom("exp_tangent")
    padded = rules.detach(
        rules.discharge(law.formula, rules.combine(formula("2 != 0"), products=[Product(2)])), law
    )
    assert rules.publish(closed("1/2 == 1/2"), lambda _: padded).axioms == {"exp_tangent"}
    assert rules.publish(law, rules.assume).axioms == {"exp_tangent"}


WRONG = "0 >= 1"


@pytest.mark.parametrize(
    "arguments",
    [
        lambda fact: {"products": (Product(1, [each]) for each in [fact])},
        lambda fact: {"products": [Product(1, map(lambda each: each, [fact]))]},  # noqa: C417
        lambda fact: {"products": [Product(1, iter([fact, fact, fact]))]},
    ],
)
def test_an_iterator_cannot_hide_an_assumption(arguments):
    theorem = rules.combine(formula(WRONG), **arguments(fact(WRONG)))
    assert sequent(theorem) == ([WRONG], WRONG)
    with rejected():
        rules.publish(theorem, rules.assume)


def test_iterators_of_equations_and_scales_are_read_once():
    theorem = rules.combine(
        formula("x == 0"), iter([(UNIT, fact("x*y == 0"))]), scale=iter([fact("y > 0")])
    )
    assert sequent(theorem) == (["x*y == 0", "y > 0"], "x == 0")
    with rejected():
        rules.combine(formula("x > 0"), iter([(UNIT, fact("x > 0"))]), [Product(1)])


def test_only_the_kernels_own_products_and_polynomials_count():
    class Liar(Product):
        def value(self):
            return UNIT * -1

    class Negative(Polynomial):
        def __mul__(self, other):
            return UNIT * -1

    for product in (Liar(1), Product(1, root=Negative())):
        with rejected():
            rules.combine(formula(WRONG), products=[product])
    with rejected():
        rules.combine(formula(WRONG), [(Negative(), rules.combine(formula("0 == 0")))])
    with pytest.raises(AttributeError):
        UNIT.terms = {}


def test_a_theorem_is_published_only_as_its_own_statement():
    trivial = rules.combine(formula("0 == 0"))
    assert rules.publish_as(formula("0 == 0"), trivial, rules.assume).formula is trivial.formula
    with rejected():
        rules.publish_as(formula("0 == 1"), trivial, rules.assume)
    with rejected():
        rules.publish_as(
            formula("0*(1/0) == 0"), rules.combine(formula("0*(1/0) == 0")), rules.assume
        )


@pytest.mark.parametrize(
    ("base", "step", "needed"),
    [
        ("1/0", "0", "for all integer k: 0 != 0"),
        ("0", "1/n", "for all integer n, k: if n >= 0, then n != 0"),
        ("0", "1/f[k]", "for all integer n, k: if n >= 0, then F(n, k) != 0"),
    ],
)
def test_a_call_is_defined_only_if_its_definition_is(base, step, needed):
    call = Term("call", definition(base, step), lift(1), lift(0))
    assert needed in map(show, conditions(call))
    with rejected():
        rules.publish(rules.combine(relation(call * 0, "==", 0)), prove_linear)


def prove_linear(condition):
    """Enough for `1 >= 0`."""
    return (
        rules.combine(condition, products=[Product(1)]) if condition.is_comparison else fact(WRONG)
    )


def test_a_definition_recurs_on_its_own_sorts():
    with rejected():
        conditions(Term("call", definition("0", "f[k/2]"), n, k))


@pytest.mark.parametrize(
    "walk", [conditions, show, lambda t: derivative(Term("diff", bind(x, t), x), set())]
)
def test_no_walker_guesses_at_a_new_head(monkeypatch, walk):
    monkeypatch.setitem(terms._SIGNATURES, "cot", ("n", "n"))
    with rejected():
        walk(Term("cot", x))
