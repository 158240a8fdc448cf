"""Takes a comparison of any kind from a context to a region."""

from exactperc.kernel.logic.polynomials import gap
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term, relation
from exactperc.prover import steps
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.inequalities import recurrences
from exactperc.prover.inequalities.algebraic import related
from exactperc.prover.inequalities.clearing import cleared
from exactperc.prover.inequalities.region import Region, required
from exactperc.prover.inequalities.rewriting import rewritten
from exactperc.prover.inequalities.search import search
from exactperc.prover.search.context import Context
from exactperc.prover.steps import Stuck


def region_of(context: Context, goal: Term) -> Region:
    region = Region(context, search)
    region.variables |= goal.free
    return recurrences.related(region.plus(*context.comparisons), goal)


def compare(context: Context, goal: Term) -> Theorem:
    if not goal.is_comparison:
        raise Stuck(goal)
    region = region_of(context, goal)
    return required(_equation(region, goal) if goal.head == "==" else region.establish(goal))


def _equation(region: Region, goal: Term) -> Theorem | None:
    first = rewritten(region, gap(goal))
    second = cleared(region, first.remainder)
    simplest = steps.about(second.remainder, "==")
    if proof := Arithmetic(related(region, simplest)).eliminate(simplest):
        return first.to(goal, second.to(steps.about(first.remainder, "=="), proof))
    left, right = goal.args
    below, above = relation(left, "<=", right), relation(right, "<=", left)
    if not region.samples.allow(second.remainder):
        return None
    at_most = region.prove(below)
    at_least = at_most and region.prove(above)
    return at_most and at_least and steps.from_both_sides(goal, at_most, at_least)
