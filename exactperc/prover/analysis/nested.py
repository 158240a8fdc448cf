"""A limit inside another. It is worked out for every value of the outer variable at once."""

from collections.abc import Callable

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import fresh, substitute
from exactperc.kernel.logic.terms import LIMITS, ONE, Term, parts_of_exists
from exactperc.prover import analysis
from exactperc.prover.analysis.horizon import X
from exactperc.prover.search.context import Context
from exactperc.prover.search.convergence import known, value_of
from exactperc.prover.steps import Stuck


def value(context: Context, limit: Term) -> Theorem:
    return value_of(_for_any_x(context, limit, analysis.by_expansion))


def condition(context: Context, goal: Term) -> Theorem:
    """One of those that make the inner limit defined."""
    if parts_of_exists(goal):
        return rules.restate(_for_any_x(context, goal, analysis.near_the_end), goal)
    if goal.head == "converges" and goal.args[0].head in LIMITS:
        fact = _for_any_x(context, goal.args[0], analysis.by_expansion)
        if proof := known(context.plus(fact), goal):
            return proof
    raise Stuck(goal)


def _for_any_x(context: Context, term: Term, prove: Callable[[Context, Term], Theorem]) -> Theorem:
    outer = fresh(Term("real", label="_p"), context.variables | term.free)
    # A limit at a point holds only 1/x, which must not look like a quotient to the inner search.
    plain = _with_reciprocal(term, outer)
    inner, meant = (substitute(term, {X: outer}), X) if X in plain.free else (plain, ONE / X)
    return rules.specialize(rules.generalize(outer, prove(context, inner)), meant)


def _with_reciprocal(term: Term, name: Term) -> Term:
    if term is ONE / X:
        return name
    if X not in term.free or term is X:
        return term
    return Term(term.head, *(_with_reciprocal(arg, name) for arg in term.args))
