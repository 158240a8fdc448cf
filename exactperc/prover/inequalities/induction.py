"""Induction on an inequality, whose step is a matter of algebra and calculus."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import by_order, gap
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.substitution import applied
from exactperc.kernel.logic.terms import ZERO, Term, relation, subterms
from exactperc.prover import steps
from exactperc.prover.algebra.monomials import atoms
from exactperc.prover.inequalities.comparisons import compare
from exactperc.prover.search import moves
from exactperc.prover.search.context import Context
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.items import Induction

_MOST_EARLY_VALUES = 3
_MULTIPLES = (1, 2, 3)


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
    starts = [(n, least) for n in variables if (least := moves.least_value(context, n))]
    for margins in (lambda _: [ZERO], partial(_margins, goal)):
        for early, (n, least) in product(range(_MOST_EARLY_VALUES + 1), starts):
            for margin in margins(n):
                with suppress(Stuck):
                    return _from(context, goal, Induction(n, least), early, margin)
    raise Stuck(goal)


def _margins(goal: Term, n: Term) -> Iterator[Term]:
    """A bound on a series needs room for the terms to come, which is guessed from the last one."""
    for atom in atoms(gap(goal)) if goal.head not in ("==", "!=") else ():
        if atom.head in ("sum", "product") and n in atom.args[2].free:
            last = applied(atom.args[0], atom.args[2]) - int(atom.head == "product")
            yield from (size * c for size in (last, last * n) for c in _MULTIPLES)


def _from(context: Context, goal: Term, move: Induction, early: int, margin: Term) -> Theorem:
    n, start = move.variable, move.start or ZERO
    if early:
        condition = relation(n, ">=", start + 1)

        def branch(side: Theorem) -> Theorem:
            if side.formula is condition:
                return _from(context.plus(side), goal, Induction(n, start + 1), early - 1, margin)
            return compare(context.plus(side), goal)

        return steps.split(condition, branch)
    if margin is ZERO:
        return moves.induction(context, goal, move, _with_hypothesis, _with_hypothesis)
    stronger = relation(gap(goal).as_term(), ">=", margin)
    facts = _from(context, stronger, move, 0, ZERO), compare(context, relation(margin, ">", 0))
    return rules.combine(goal, products=[Product(1, [fact]) for fact in facts])


def _with_hypothesis(context: Context, goal: Term) -> Theorem:
    hypotheses = (context.apply(law) for law in context.laws if law.formula.head == "implies")
    return compare(context.plus(*filter(None, hypotheses)), goal)
