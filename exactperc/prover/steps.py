"""Everyday inferences, each a few of the kernel's rules."""

from collections.abc import Callable, Iterable

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.substitution import applied, fresh, substitute
from exactperc.kernel.logic.terms import FALSE, VARIABLES, Term, negation, relation, subterms


class Stuck(Exception):
    """The prover found no proof of this goal from these facts."""

    def __init__(self, goal: Term, facts: Iterable[Theorem] = (), remark: str = "") -> None:
        self.goal, self.facts, self.remark = goal, list(facts), remark
        self.line = 0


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


def introduce(
    formula: Term, avoid: Iterable[Term], prove: Callable[[list[Theorem], Term], Theorem]
) -> Theorem:
    """Prove a statement: `prove` gets its premises as facts, and its conclusion as the goal."""

    def descend(goal: Term, taken: frozenset[Term], facts: list[Theorem]) -> Theorem:
        if goal.head == "implies":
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
    sides = (condition, negation(condition))
    return rules.cases(*(rules.discharge(side, prove(rules.assume(side))) for side in sides))


def by_contradiction(goal: Term, contradiction: Theorem) -> Theorem:
    """The goal, from a contradiction that may assume its negation."""
    return split(
        goal, lambda side: side if side.formula is goal else rules.absurd(contradiction, goal)
    )


def restated(fact: Theorem, goal: Term) -> Theorem:
    """A comparison, from a fact of its kind with the same gap, or for an equation, its opposite."""
    if goal.head != "==":
        return rules.combine(goal, products=[Product(1, [fact])])
    same = not rules.gap(goal) - rules.gap(fact.formula)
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
