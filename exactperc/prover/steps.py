"""Everyday inferences, each a few of the kernel's rules."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, gap
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.substitution import applied, fresh, substitute
from exactperc.kernel.logic.terms import (
    FALSE,
    VARIABLES,
    Term,
    denial,
    negation,
    parts_of_exists,
    relation,
    subterms,
)


class Fate(NamedTuple):
    """What became of a hint: the facts that it gave, and the premises that it lacked."""

    name: str
    gave: list[Term]
    lacked: list[Term]


class Stuck(Exception):
    """The prover found no proof of this goal from these facts."""

    def __init__(self, goal: Term, facts: Iterable[Theorem] = (), remark: str = "") -> None:
        self.goal, self.facts, self.remark = goal, list(facts), remark
        self.line = 0
        self.hints: list[Fate] = []


def function_of(*variables_and_body: Term) -> Term:
    """The function that maps the variables to the body, as the value of an array."""
    *variables, body = variables_and_body
    reals = {v: fresh(Term("real", label=f"_x{i}"), body.free) for i, v in enumerate(variables)}
    return Term("bind", *reals.values(), substitute(body, reals))


def instance(theorem: Theorem, values: Iterable[Term], *premises: Theorem) -> Theorem:
    for value in values:
        theorem = rules.specialize(theorem, value)
    for premise in premises:
        theorem = rules.detach(theorem, premise)
    return theorem


def alike(function: Term, equal: Theorem) -> Theorem:
    """f(a) == f(b), from a == b."""
    return instance(rules.axiom("congruence"), [function, *equal.formula.args], equal)


def with_argument(atom: Term, place: int, equal: Theorem) -> Theorem:
    """The atom equals itself with one argument replaced by its equal."""
    hole = fresh(Term("real", label="_y"), atom.free)
    shape = Term(atom.head, *atom.args[:place], hole, *atom.args[place + 1 :])
    return alike(Term("bind", hole, shape), equal)


def introduce(
    formula: Term, avoid: Iterable[Term], prove: Callable[[list[Theorem], Term], Theorem]
) -> Theorem:
    """Prove a statement: `prove` gets its premises as facts, and its conclusion as the goal."""

    def descend(goal: Term, taken: frozenset[Term], facts: list[Theorem]) -> Theorem:
        if goal.head == "implies" and not parts_of_exists(goal):
            premise, rest = goal.args
            return rules.discharge(premise, descend(rest, taken, [*facts, rules.assume(premise)]))
        if goal.head != "all":
            return prove(facts, goal)
        original = variable = goal.args[0].args[0]
        if fresh(original, taken) is not original:
            # A name that an inner binder has would rename that one too, and so change the goal.
            names = (part for part in subterms(goal) if part.head in VARIABLES)
            variable = fresh(original, taken.union(names))
        body = applied(goal.args[0], variable)
        general = rules.generalize(variable, descend(body, taken | {variable}, facts))
        return renamed(general, original)

    return descend(formula, formula.free.union(avoid), [])


def renamed(general: Theorem, variable: Term) -> Theorem:
    """A universal statement with another name for its variable, which may be in use outside."""
    if general.formula.args[0].args[0] is variable:
        return general
    special = rules.specialize(rules.assume(general.formula), variable)
    return rules.detach(
        rules.discharge(general.formula, rules.generalize(variable, special)), general
    )


def split(condition: Term, prove: Callable[[Theorem], Theorem]) -> Theorem:
    """Prove one goal twice: with the condition, and with its negation."""
    if not condition.is_comparison:
        return _split_by_indicator(condition, prove)
    sides = (condition, negation(condition))
    return rules.cases(*(rules.discharge(side, prove(rules.assume(side))) for side in sides))


def _split_by_indicator(condition: Term, prove: Callable[[Theorem], Theorem]) -> Theorem:
    if_it_holds, unless_zero = rules.indicator(condition)

    def branch(value: Theorem) -> Theorem:
        if value.formula.head == "!=":
            return prove(rules.detach(unless_zero, value))
        one = rules.detach(if_it_holds, rules.assume(condition))
        clash = rules.combine(FALSE, [(UNIT, one), (UNIT * -1, value)], [Product(1)])
        return prove(rules.discharge(condition, clash))

    return split(unless_zero.formula.args[0], branch)


def opposite(formula: Term) -> Term:
    return negation(formula) if formula.is_comparison else denial(formula)


def contradiction(fact: Theorem, denied: Theorem) -> Theorem:
    """0 < 0, from a fact and its `opposite`."""
    if not fact.formula.is_comparison:
        return rules.detach(denied, fact)
    if fact.formula.head not in ("==", "!="):
        return rules.combine(FALSE, products=[Product(1, [fact]), Product(1, [denied])])
    equal, unequal = (fact, denied) if fact.formula.head == "==" else (denied, fact)
    return rules.combine(FALSE, [(gap(equal.formula) * -1, equal)], [Product(1, [unequal])])


def from_witness(goal: Term, values: Iterable[Term], prove: Callable[[Term], Theorem]) -> Theorem:
    """That values exist: `prove` shows that these ones meet each condition."""
    none_do = goal.args[0]
    claim = instance(rules.assume(none_do), values)
    while claim.formula is not FALSE:
        claim = rules.detach(claim, prove(claim.formula.args[0]))
    return rules.discharge(none_do, claim)


def using_witness(existence: Theorem, prove: Callable[[list[Theorem]], Theorem]) -> Theorem:
    """A goal, from the conditions on values that exist. Nothing else may mention their names."""
    variables, conditions = parts_of_exists(existence.formula) or ([], [])
    proof = prove([rules.assume(condition) for condition in conditions])
    clash = contradiction(proof, rules.assume(opposite(proof.formula)))
    for condition in reversed(conditions):
        clash = rules.discharge(condition, clash)
    for variable in reversed(variables):
        clash = rules.generalize(variable, clash)
    return by_contradiction(proof.formula, rules.detach(existence, clash))


def by_contradiction(goal: Term, clash: Theorem) -> Theorem:
    """The goal, from a contradiction that may assume its `opposite`."""

    def conclude(side: Theorem) -> Theorem:
        if side.formula is goal:
            return side
        return rules.absurd(rules.detach(rules.discharge(side.formula, clash), side), goal)

    return split(goal, conclude)


def restated(fact: Theorem, goal: Term) -> Theorem:
    """A comparison, from a fact of its kind with the same gap, or for an equation, its opposite."""
    if goal.head != "==":
        return rules.combine(goal, products=[Product(1, [fact])])
    same = not gap(goal) - gap(fact.formula)
    return rules.combine(goal, [(UNIT * (1 if same else -1), fact)])


def from_both_sides(goal: Term, below: Theorem, above: Theorem) -> Theorem:
    """An equation, from `left <= right` and `right <= left`."""
    return instance(rules.axiom("antisymmetry"), goal.args, below, above)


def nonzero(goal: Term, positive: Product, cofactor: Polynomial) -> Theorem:
    """`a != b`, from a positive product that equals (a - b) * cofactor."""
    zero = rules.assume(negation(goal))
    return by_contradiction(goal, rules.combine(FALSE, [(cofactor * -1, zero)], [positive]))


def about(polynomial: Polynomial, comparison: str) -> Term:
    """The comparison of a polynomial with zero."""
    return relation(polynomial.as_term(), comparison, 0)
