"""The methods by which `claim` looks for a proof, the quickest first. Add a new one to METHODS."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import fresh
from exactperc.kernel.logic.terms import LIMITS, Rational, Term, lift, parts_of_exists, relation
from exactperc.prover import analysis, inequalities
from exactperc.prover.rewriting.comparing import by_induction, by_rewriting
from exactperc.prover.rewriting.signs import is_index
from exactperc.prover.rewriting.summands import replaced
from exactperc.prover.search import moves
from exactperc.prover.search.context import Context, Prover
from exactperc.prover.search.convergence import value_of
from exactperc.prover.search.unaided import by_known_theorems, unaided
from exactperc.prover.steps import Stuck, instance

_DISTANCES: tuple[Rational, ...] = (1, 100, Fraction(1, 100))


class Method(NamedTuple):
    """`prover` returns the goal as a theorem, or raises Stuck.

    Its context holds the conditions, what makes the goal defined, and that each limit converges.
    Each method first gets a short turn. Those that were cut short then share the rest by `weight`.
    """

    name: str
    prover: Prover
    suits: Callable[[set[str]], bool] = bool  # given the heads and defined names in the statement
    weight: int = 1


def _by_telescoping(context: Context, goal: Term) -> Theorem:
    from exactperc.prover.hypergeometric.summing import by_telescoping  # few statements get here

    return by_telescoping(context, goal)


def _on_what_is_left(context: Context, goal: Term) -> Theorem:
    """After rewriting, such as one summand. A goal with no array gets a turn of its own below."""
    if proof := context.search(goal):
        return proof
    if goal.head == "==" or not any(v.head == "array" or is_index(v) for v in goal.free):
        raise Stuck(goal)
    return inequalities.inequality(context, goal)


METHODS = [
    Method("rewriting", partial(by_rewriting, scalar=_on_what_is_left), weight=2),
    Method("known theorems", by_known_theorems),
    Method(
        "Gosper's and Zeilberger's algorithms",
        _by_telescoping,
        lambda heads: (
            bool(heads & {"sum", "product", "binomial", "factorial"}) and "entry" not in heads
        ),
        weight=2,
    ),
    Method(
        "the values of limits and integrals",
        analysis.by_values,
        lambda heads: bool(heads & {"integral", *LIMITS}),
        weight=3,
    ),
    Method("squares, derivatives and known bounds", inequalities.inequality, weight=3),
    Method(
        "standard bounds",
        inequalities.by_standard_bounds,
        lambda heads: bool(heads & {"sum", "product", "call", "erf"}),
        weight=2,
    ),
    Method("induction on an inequality", inequalities.by_induction, weight=2),
    Method(
        "induction with rewriting", by_induction, lambda heads: bool(heads & {"sum", "product"})
    ),
    Method("cases and induction", unaided, weight=2),
]


# Each finds a theorem `converges(limit, value)`, where the value holds no limit, or raises Stuck.
LIMIT_METHODS: list[Callable[[Context, Term], Theorem]] = [analysis.by_expansion]


def converging(context: Context, limit: Term) -> Theorem:
    for method in LIMIT_METHODS:
        with suppress(Stuck):
            return method(context, limit)
    raise Stuck(Term("converges", limit, limit))


def side_condition(context: Context, goal: Term) -> Theorem:
    """A condition that makes a statement defined."""
    if fact := context.establish(goal):
        return fact
    if not parts_of_exists(goal):
        with suppress(Stuck):
            return (
                inequalities.inequality(context, goal)
                if goal.is_comparison
                else context.close(goal)
            )
        return unaided(context, goal)
    # The function of a limit must be defined near its end: within d of it, or beyond d.
    with suppress(Stuck):
        return analysis.near_the_end(context, goal)
    for d in _DISTANCES:
        with suppress(Stuck):
            return moves.witness(context, goal, {"d": lift(d)}, side_condition)
    raise Stuck(goal)


def without_limits(context: Context, term: Term) -> Theorem:
    """The term equals itself with each limit replaced by the value that the context gives it."""
    proof = rules.combine(relation(term, "==", term))
    for law in reversed([law for law in context.laws if law.formula.head == "converges"]):
        limit, value = law.formula.args
        hole = fresh(Term("real", label="_y"), term.free)
        shape = Term("bind", hole, replaced(proof.formula.args[1], limit, hole))
        step = instance(rules.axiom("congruence"), [shape, limit, value], value_of(law))
        goal = relation(term, "==", step.formula.args[1])
        proof = rules.combine(goal, [(UNIT, proof), (UNIT, step)])
    return proof
