"""The moves that turn one goal into others: induction, cases, witnesses and termwise comparison."""

from collections.abc import Mapping

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, by_order, gap, normal, of_atoms, total
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import applied, fresh
from exactperc.kernel.logic.terms import (
    FALSE,
    ZERO,
    Term,
    between,
    parts_of_exists,
    relation,
    statement,
)
from exactperc.prover import steps
from exactperc.prover.algebra.monomials import quotient
from exactperc.prover.search import counting
from exactperc.prover.search.context import Context, Prover
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.items import Induction


def cases(context: Context, goal: Term, condition: Term, prover: Prover) -> Theorem:
    return steps.split(condition, lambda case: prover(context.plus(case), goal))


def one_of(context: Context, goal: Term, options: list[Term], prover: Prover) -> Theorem:
    """Prove the goal under each option. The last must follow once the others are ruled out."""
    first, *others = options
    if not others:
        return prover(context.plus(context.close(first)), goal)

    def branch(case: Theorem) -> Theorem:
        known = context.plus(case)
        return prover(known, goal) if case.formula is first else one_of(known, goal, others, prover)

    return steps.split(first, branch)


def induction(context: Context, goal: Term, move: Induction, base: Prover, step: Prover) -> Theorem:
    n, moving = move.variable, {move.variable, *move.varying}
    start = move.start or least_value(context, n)
    if start is None or not (onwards := context.establish(relation(n, ">=", start))):
        raise Stuck(relation(n, ">=", start or ZERO), context.facts, "induction needs a start")
    # Whatever is known of the moving variables becomes part of the claim.
    carried = [
        f for f in context.facts if any(moving & g.free for g in (f.formula, *f.assumptions))
    ]
    fixed = type(context)(context.theorems, [fact for fact in context.facts if fact not in carried])
    claim = statement(move.varying, [fact.formula for fact in carried], goal)
    principle = rules.induction(n, start, claim)
    first, following = principle.formula.args[0], principle.formula.args[1].args[0]
    everywhere = steps.instance(
        principle, [], fixed.prove(first, base), fixed.prove(following, step)
    )
    return steps.instance(steps.instance(everywhere, [n], onwards), move.varying, *carried)


def least_value(context: Context, n: Term) -> Term | None:
    """The best lower bound on n that is a fact, a number if there is one."""
    bounds = [
        (of_atoms(n) - gap(fact.formula) + UNIT * int(rules.is_strict(fact.formula))).as_term()
        for fact in context.comparisons
        if fact.formula.head not in ("==", "!=")
    ]
    usable = [bound for bound in bounds if n not in bound.free and rules.fits(n, bound)]
    numbers = [bound for bound in usable if bound.head == "number"]
    return max(numbers, key=by_order) if numbers else usable[0] if usable else None


def witness(context: Context, goal: Term, values: Mapping[str, Term], prover: Prover) -> Theorem:
    """Prove that values exist by naming them. A variable that is not named keeps its name."""
    existential = parts_of_exists(goal)
    if not existential:
        raise Stuck(goal, context.facts, "`with` needs a goal that says that something exists")
    # Substitution may have put primes on the names.
    named = {variable.label: variable for variable in context.variables} | dict(values)
    chosen = [named.get(v.label) or named.get(v.label.rstrip("'"), v) for v in existential[0]]
    return steps.from_witness(
        goal, chosen, lambda needed: context.known(needed) or context.prove(needed, prover)
    )


def by_contradiction(context: Context, goal: Term, prover: Prover) -> Theorem:
    """Prove 0 < 0 from the opposite of the goal."""
    if parts_of_exists(goal):
        return rules.discharge(
            goal.args[0], prover(context.plus(rules.assume(goal.args[0])), FALSE)
        )
    denied = rules.assume(steps.opposite(goal))
    return steps.by_contradiction(goal, prover(context.plus(denied), FALSE))


def termwise(context: Context, goal: Term, variable: Term, prover: Prover) -> Theorem:
    """Compare sums over one range, or expectations, by comparing what stands inside."""
    head = {"integer": "sum", "real": "mean", "array": "labellings"}[variable.head]
    comparable = goal.head in (("==",) if head == "mean" else ("==", "<=", ">="))
    index = fresh(variable, context.variables | goal.free)
    terms = gap(goal).terms if comparable else UNIT.terms
    ranges = [{atom.args[1:]: atom for atom in m if atom.head == head} for m in terms]
    shared = [
        bounds for bounds in (ranges[0] if ranges else []) if all(bounds in r for r in ranges)
    ]
    if not shared:
        remark = (
            "termwise needs ==, <= or >= between sums over one range, or == between expectations"
        )
        raise Stuck(goal, context.facts, remark)
    bounds = shared[0]
    inside = total(
        of_atoms(*quotient(m, (r[bounds],)) or ()) * normal(applied(r[bounds].args[0], index)) * c
        for (m, c), r in zip(terms.items(), ranges, strict=True)
    ).as_term()
    comparison = "==" if goal.head == "==" else ">="
    whole = Term(head, Term("bind", index, inside), *bounds)
    if head == "labellings":
        return steps.restated(counting.compared_with_zero(whole, comparison, context, prover), goal)
    within = between(bounds[0], index, bounds[1]) if bounds else []
    each = statement([index], within, relation(inside, comparison, 0))
    context = context.plus(context.prove(each, prover))
    if head == "mean":
        f, zero = steps.function_of(index, inside), steps.function_of(index, ZERO)
        fact = context.axiom("mean_congruence", f=f, g=zero)
    else:
        fact = context.recall(relation(whole, comparison, 0))
    if not fact:
        raise Stuck(goal, context.facts, "termwise needs `import sums`")
    return steps.restated(fact, goal)
