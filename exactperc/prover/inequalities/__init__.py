"""Proves inequalities between elementary functions. Floats steer the search; the kernel checks it.

`inequality` is the way in. It imports the rest late, since that needs NumPy.
"""

from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term
from exactperc.prover.search.context import Context


def inequality(context: Context, goal: Term) -> Theorem:
    """A comparison of any kind. Raises Stuck if no proof is found."""
    from exactperc.prover.inequalities.comparisons import compare

    return compare(context, goal)


def by_induction(context: Context, goal: Term) -> Theorem:
    from exactperc.prover.inequalities import induction

    return induction.by_induction(context, goal)


def by_standard_bounds(context: Context, goal: Term) -> Theorem:
    from exactperc.prover.inequalities.comparisons import with_standard_bounds

    return with_standard_bounds(context, goal)
