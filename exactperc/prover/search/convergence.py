"""Draws on what is known to converge."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, canonical
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.substitution import fresh, substitute
from exactperc.kernel.logic.terms import LIMITS, Term, relation
from exactperc.kernel.rejection import Rejected
from exactperc.prover import steps
from exactperc.prover.search.matching import guesses, spine

if TYPE_CHECKING:
    from exactperc.prover.search.context import Context


def value_of(fact: Theorem) -> Theorem:
    """A limit that converges equals its value."""
    return rules.detach(rules.convergence(fact.formula)[2], fact)


def with_epsilon(fact: Theorem) -> Theorem:
    return rules.detach(rules.convergence(fact.formula)[0], fact)


def facts_about(atom: Term, context: "Context") -> Iterator[Theorem]:
    if atom.head in (*LIMITS, "diff"):
        yield from map(value_of, _about(atom, context))


def known(context: "Context", goal: Term) -> Theorem | None:
    """From a fact about the same limit, or from the rules of differentiation."""
    term, value = goal.args
    facts = _about(term, context)
    if term.head == "diff" and not facts:
        try:
            facts += filter(None, [context.apply(rules.differentiate(term, with_existence=True))])
        except Rejected:
            return None
    for fact in facts:
        if canonical(fact.formula) is canonical(goal):
            return rules.restate(fact, goal)
        same = relation(fact.formula.args[1], "==", value)
        if canonical(value) is canonical(term):  # the goal asks only that it exists
            return with_value(fact, steps.restated(value_of(fact), same), goal)
        if equal := context.plus(value_of(fact)).search(same):
            return with_value(fact, equal, goal)
    return None


def with_value(fact: Theorem, equal: Theorem, goal: Term) -> Theorem:
    """The goal, which is the fact that a limit converges, with an equal term for its value."""
    limit = fact.formula.args[0]
    hole = fresh(Term("real", label="_y"), limit.free)
    truth = Term("bind", hole, Term("indicator", Term("converges", limit, hole)))
    same = steps.alike(truth, equal)
    one = rules.detach(rules.indicator(fact.formula)[0], fact)
    unless_zero = rules.indicator(goal)[1]
    nonzero = unless_zero.formula.args[0]
    is_one = rules.combine(
        relation(nonzero.args[0], ">", 0), [(UNIT, one), (UNIT * -1, same)], [Product(1)]
    )
    return rules.detach(unless_zero, steps.nonzero(nonzero, Product(1, [is_one]), UNIT))


def _about(term: Term, context: "Context") -> list[Theorem]:
    """The facts, and the instances of general facts, which say that this term converges."""
    target, found = canonical(term), []
    for law in context.laws:
        conclusion = spine(law.formula)[1]
        if conclusion.head == "converges" and conclusion.args[0].head == term.head:
            variables = spine(law.formula)[0]
            for values in guesses(law.formula, {}, [target], context.variables | term.free):
                about = substitute(conclusion.args[0], dict(zip(variables, values, strict=True)))
                if canonical(about) is target:
                    found.append(context.apply(law, values))
    return [fact for fact in found if fact]
