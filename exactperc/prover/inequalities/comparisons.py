"""Takes a comparison of any kind from a context to a region."""

from functools import partial

from exactperc.kernel.logic.polynomials import by_order, gap
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term, relation
from exactperc.prover import steps
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.univariate import ends
from exactperc.prover.inequalities import recurrences
from exactperc.prover.inequalities.algebraic import related
from exactperc.prover.inequalities.clearing import cleared
from exactperc.prover.inequalities.region import Region, required
from exactperc.prover.inequalities.rewriting import rewritten
from exactperc.prover.inequalities.samples import unknowns
from exactperc.prover.inequalities.search import search
from exactperc.prover.inequalities.standard import bounded_atoms, bounds_on
from exactperc.prover.search.context import Context
from exactperc.prover.search.matching import guesses, spine
from exactperc.prover.steps import Stuck

_MOST_ROUNDS = 8


def compare(context: Context, goal: Term) -> Theorem:
    if not goal.is_comparison:
        raise Stuck(goal)
    return required(_settle(_region(context, goal), goal))


def with_standard_bounds(context: Context, goal: Term) -> Theorem:
    """A bound may not cover the least value of an integer, which is then taken apart."""
    formulas = [goal, *(fact.formula for fact in context.comparisons)]
    if goal.head not in ("<", "<=", ">", ">=") or not (found := bounded_atoms(formulas)):
        raise Stuck(goal)

    def attempt(integers: list[Term], region: Region) -> Theorem | None:
        region = region.plus(*(fact for atom in found for fact in region.about(atom)))
        if proof := _settle(region.plus(*bounds_on(region, formulas)), goal):
            return proof
        for n in integers:
            if (low := ends(n, region.facts)[0]) and low.at <= 0:
                others = [other for other in integers if other is not n]
                return region.split(relation(n, "==", low.at), partial(attempt, others))
        return None

    integers = {n for atom in found for n in atom.free if n.head == "integer"}
    return required(attempt(sorted(integers, key=by_order), _region(context, goal)))


def _region(context: Context, goal: Term) -> Region:
    region = Region(context, search)
    region.variables |= goal.free
    return region.plus(*context.comparisons)


def _informed(region: Region, goal: Term) -> Region:
    """With what relates the sums, factorials and entries at hand, and what bounds each of them."""

    def at_hand() -> list[Term]:
        gaps = [rewritten(region, gap(goal)).remainder, *(gap(f.formula) for f in region.facts)]
        return sorted({atom for p in gaps for atom in unknowns(p) if atom.args}, key=by_order)

    for _ in range(_MOST_ROUNDS):
        if not (solution := recurrences.equations(region, at_hand())):
            break
        region = region.solving(solution).plus(*region.facts)
    found = at_hand()
    entries = [atom for atom in found if atom.head == "entry"]
    instances = (
        region.apply(law, values)
        for law in (region.context.laws if entries else ())
        if law.formula.head == "all" and spine(law.formula)[1].is_comparison
        for values in guesses(law.formula, {}, entries, ())
    )
    facts = [*filter(None, instances), *(fact for atom in found for fact in region.about(atom))]
    return region.plus(*facts) if facts else region


def _settle(region: Region, goal: Term) -> Theorem | None:
    region = _informed(region, goal)
    return _equation(region, goal) if goal.head == "==" else region.establish(goal)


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
