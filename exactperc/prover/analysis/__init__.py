"""Limits, series and integrals. The ways in import the rest late, since few claims need it."""

from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term
from exactperc.prover.search.context import Context


def by_expansion(context: Context, limit: Term) -> Theorem:
    """That the limit converges, and to what. Raises Stuck if that is not found."""
    from exactperc.prover.analysis.limits import converging

    return converging(context, limit)


def near_the_end(context: Context, goal: Term) -> Theorem:
    """That a condition holds once a limit's variable is near enough to its end."""
    from exactperc.prover.analysis.limits import eventually_true

    return eventually_true(context, goal)


def by_values(context: Context, goal: Term) -> Theorem:
    """A comparison, once its integrals and limits are worked out."""
    from exactperc.prover.analysis.integrals import without_integrals

    return without_integrals(context, goal)
