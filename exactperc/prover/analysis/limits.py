"""Brings a limit of any kind to large x, and its result back.

A limit over the integers is taken along floor(x), and one at the point a along a + 1/x or a - 1/x.
"""

from collections.abc import Callable
from typing import NamedTuple

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import opened, substitute
from exactperc.kernel.logic.terms import FALSE, ONE, Term, parts_of_exists, relation
from exactperc.prover import steps
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.analysis import functions, series
from exactperc.prover.analysis.constants import Constants
from exactperc.prover.analysis.expansions import Expander
from exactperc.prover.analysis.horizon import X
from exactperc.prover.analysis.laws import carried, follows, needed, shown
from exactperc.prover.search.context import Context
from exactperc.prover.steps import Stuck

_ORDERS = (1, 2, 3, 4, 6, 8)  # of the Taylor polynomials, tried in turn
_SIDES = {
    "limit_at_infinity": (0,),
    "limit_from_above": (1,),
    "limit_from_below": (-1,),
    "limit_at": (1, -1),
}


class Approach(NamedTuple):
    """How the variable nears its end: from each of the `sides`, where 0 stands for infinity."""

    variable: Term
    point: Term
    sides: tuple[int, ...]

    @property
    def large(self) -> Term:
        return Term("floor", X) if self.variable.head == "integer" else X

    def along(self, side: int, term: Term) -> Term:
        path = self.point + ONE / X * side if side else self.large
        return substitute(term, {self.variable: path})


def converging(context: Context, limit: Term) -> Theorem:
    variable, body = opened(limit.args[0], context.variables)
    approach = Approach(variable, limit.args[-1], _SIDES[limit.head])

    def attempt(expander: Expander) -> Theorem:
        summed = [series.summed(expander, approach.along(side, body)) for side in approach.sides]
        found = [expander.parts(equation.formula.args[1]) for equation in summed]
        constant = found[0].constant
        differences = [expander.constants.simplified(p.constant - constant) for p in found]
        if any(parts.large for parts in found):
            raise Stuck(Term("converges", limit, limit), remark="it grows without bound")
        for parts in found:
            if parts.bounded:
                raise expander.unsettled(parts.bounded)
        if any(difference.remainder for difference in differences):
            raise Stuck(Term("converges", limit, limit), remark="the two sides differ")
        value, horizon = constant.as_term(), expander.horizon
        errors = {}
        for side, plain, parts, difference in zip(
            approach.sides, summed, found, differences, strict=True
        ):
            error = approach.along(side, body) - value
            goal = relation(error, "==", parts.small.as_term())
            equal = rules.combine(goal, [(UNIT, plain), (UNIT, parts.fact), *difference.zeros])
            errors[side] = horizon.vanishing(error, expander.vanishing.of(parts.small), fact=equal)

        def close(given: list[Theorem], goal: Term) -> Theorem:
            facts = {side: horizon.within(error, given[0]) for side, error in errors.items()}
            return _near_the_end(expander, approach, facts, goal)

        sufficient = rules.convergence(Term("converges", limit, value))[1]
        each = steps.introduce(sufficient.formula.args[0], context.variables, close)
        return rules.detach(sufficient, each)

    return _by_longer_expansions(context, approach, attempt)


def eventually_true(context: Context, goal: Term) -> Theorem:
    """A goal that the kernel's `eventually` made. Its first premises tell the kind of limit."""
    (d,), (_, law) = parts_of_exists(goal) or ([], [])
    variable, condition = opened(law.args[0], context.variables)
    first, condition = condition.args
    approach = Approach(variable, ONE, (0,))
    if first.head == "<":
        second, condition = condition.args
        if d not in first.free:
            approach = Approach(variable, first.args[0], (1,))
        elif d not in second.free:
            approach = Approach(variable, second.args[1], (-1,))
        else:
            apart, condition = condition.args
            approach = Approach(variable, apart.args[1], (1, -1))

    def attempt(expander: Expander) -> Theorem:
        facts = {side: expander.holds(approach.along(side, condition)) for side in approach.sides}
        return _near_the_end(expander, approach, facts, goal)

    return _by_longer_expansions(context, approach, attempt)


def _by_longer_expansions(
    context: Context, approach: Approach, attempt: Callable[[Expander], Theorem]
) -> Theorem:
    constants = Constants(context)
    for order in _ORDERS:
        expander = Expander(constants, approach.large, order, functions.step)
        try:
            return attempt(expander)
        except Stuck:
            if not expander.needs_more_terms:
                raise
    raise Stuck(FALSE, remark="more terms cancel than are worked out")


def _near_the_end(
    expander: Expander, approach: Approach, facts: dict[int, Theorem], goal: Term
) -> Theorem:
    """That the goal's condition holds near the end, from that condition along each path."""
    context, horizon = expander.context, expander.horizon
    # One threshold serves both sides if each fact also assumes the other's.
    for fact in list(facts.values()):
        for side, other in facts.items():
            facts[side] = rules.detach(rules.discharge(fact.formula, other), fact)
    laws = {side: horizon.always(fact) for side, fact in facts.items()}
    positive = laws[approach.sides[0]][1]
    threshold = positive.formula.args[0]
    distance = threshold if approach.sides == (0,) else ONE / threshold

    def at_variable(near: list[Theorem], condition: Term, y: Term) -> Theorem:
        if y.head == "integer":
            whole = Term("floor", y)
            ends = shown(context, y, "<=", y), shown(context, y, "<", y + 1)
            equal = follows(context, relation(whole, "==", y), *ends)
            return carried(steps.instance(laws[0][0], [y], near[0]), y, condition, equal)
        if approach.sides == (0,):
            return rules.restate(steps.instance(laws[0][0], [y], near[0]), condition)

        def on_side(side: int, away: Theorem) -> Theorem:
            t = (y - approach.point) * side
            away = steps.restated(away, relation(t, ">", 0))
            close = steps.restated(near[side > 0], relation(t, "<", distance))
            far = follows(context, relation(ONE / t, ">", threshold), positive, away, close)
            twice = follows(context, relation(ONE / (ONE / t), "==", t), away)
            path = approach.point + ONE / (ONE / t) * side
            equal = rules.combine(relation(path, "==", y), [(UNIT * side, twice)])
            return carried(steps.instance(laws[side][0], [ONE / t], far), y, condition, equal)

        if len(approach.sides) == 1:
            return on_side(approach.sides[0], near[approach.sides[0] < 0])

        def by_case(case: Theorem) -> Theorem:
            if case.formula.head == ">":
                return on_side(1, case)
            below = Arithmetic([case, near[2]]).prove(relation(y, "<", approach.point))
            return on_side(-1, needed(below))

        return steps.split(relation(y, ">", approach.point), by_case)

    def prove(wanted: Term) -> Theorem:
        if wanted.is_comparison:
            return (
                positive
                if distance is threshold
                else shown(context.plus(positive), distance, ">", 0)
            )
        y, condition = opened(wanted.args[0], context.variables)
        near = []
        for _ in range(1 if distance is threshold else 1 + len(approach.sides)):
            near.append(rules.assume(condition.args[0]))
            condition = condition.args[1]
        proof = at_variable(near, condition, y)
        for bound in reversed(near):
            proof = rules.discharge(bound.formula, proof)
        return rules.restate(rules.generalize(y, proof), wanted)

    return horizon.closed(steps.from_witness(goal, [distance], prove))
