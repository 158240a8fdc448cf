"""Induction on an inequality, whose step is a matter of algebra and calculus."""

from contextlib import suppress

from exactperc.kernel.logic.polynomials import by_order
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term, relation, subterms
from exactperc.prover.inequalities.comparisons import compare
from exactperc.prover.search import moves
from exactperc.prover.search.context import Context
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.items import Induction

_MOST_EARLY_VALUES = 3


def by_induction(context: Context, goal: Term) -> Theorem:
    """A step may fail at the first few values, so those are then taken one by one."""
    counts = [
        count
        for part in subterms(goal)
        for count in {
            "sum": part.args[2:],
            "product": part.args[2:],
            "call": part.args[1:],
            "^": part.args[1:],
        }.get(part.head, ())
    ]
    variables = sorted(
        {n for c in counts for n in c.free & goal.free if n.head == "integer"}, key=by_order
    )
    for early in range(_MOST_EARLY_VALUES + 1):
        for n in variables:
            if least := moves.least_value(context, n):
                with suppress(Stuck):
                    return _from(context, goal, n, least, early)
    raise Stuck(goal)


def _from(context: Context, goal: Term, n: Term, start: Term, early: int) -> Theorem:
    if not early:
        return moves.induction(
            context, goal, Induction(n, start), _with_hypothesis, _with_hypothesis
        )
    condition = relation(n, ">=", start + 1)

    def branch(known: Context, _: Term) -> Theorem:
        if known.facts[-1].formula is condition:
            return _from(known, goal, n, start + 1, early - 1)
        return compare(known, goal)

    return moves.cases(context, goal, condition, branch)


def _with_hypothesis(context: Context, goal: Term) -> Theorem:
    hypotheses = (context.apply(law) for law in context.laws if law.formula.head == "implies")
    return compare(context.plus(*filter(None, hypotheses)), goal)
