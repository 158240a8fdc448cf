"""Proves a comparison by rewriting it, and then by what relates its sums, or term by term."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from math import lcm

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import (
    UNIT,
    Polynomial,
    by_order,
    gap,
    normal,
    of_atoms,
    total,
)
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import Term, is_integer, relation, subterms
from exactperc.prover import steps
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.equations import Equations, Reduction, substitution
from exactperc.prover.algebra.monomials import all_atoms, atoms, divisible_part, ratio
from exactperc.prover.refuting.search import is_plausible
from exactperc.prover.rewriting import baring, relations, summands
from exactperc.prover.rewriting.fractions import vanishing
from exactperc.prover.rewriting.ranges import over
from exactperc.prover.rewriting.rewriter import Rewriter
from exactperc.prover.rewriting.signs import SignedContext, signed
from exactperc.prover.search import moves
from exactperc.prover.search.context import Context, Prover
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.items import Induction

_UNFOLDABLE = ("sinh", "cosh", "tanh", "sigmoid", "^", "exp", "sin", "cos")
_MOST_ROUNDS = 6


def by_rewriting(context: Context, goal: Term, scalar: Prover = Context.close) -> Theorem:
    """`scalar` gets what is left once sums have been dealt with."""
    context = signed(context)
    if proof := context.quickly(goal):
        return proof
    if goal.head == "!=":
        raise Stuck(goal)
    rewriter = Rewriter(context)
    reduction = rewriter.reduce(gap(goal))
    simpler = _about(reduction.remainder, goal)
    if proof := context.quickly(simpler):
        return _lifted(proof, reduction, goal)
    if goal.head == "==" and (proof := _identity(rewriter, simpler)):
        return _lifted(proof, reduction, goal)
    deltas = [atom for atom in atoms(reduction.remainder) if atom.head == "delta"]
    if deltas:
        again = partial(by_rewriting, scalar=scalar)
        proof = moves.cases(
            context, simpler, relation(deltas[0].args[0], "==", deltas[0].args[1]), again
        )
    else:
        proof = _compared(rewriter, simpler, goal, scalar)
    return _lifted(proof, reduction, goal)


def by_induction(context: Context, goal: Term, scalar: Prover = Context.close) -> Theorem:
    """On an upper bound, with rewriting for both halves."""
    ends = {
        v for part in subterms(goal) if part.head in ("sum", "product") for v in part.args[2].free
    }

    def half(context: Context, goal: Term) -> Theorem:
        # The hypothesis has the conditions as its premises.
        found = (context.apply(law) for law in context.laws if law.formula.head == "implies")
        return by_rewriting(context.plus(*filter(None, found)), goal, scalar)

    for n in sorted(ends & goal.free, key=by_order) or [
        v for v in goal.free if v.head == "integer"
    ]:
        with suppress(Stuck):
            return moves.induction(signed(context), goal, Induction(n), half, half)
    raise Stuck(goal)


def _about(polynomial: Polynomial, like: Term) -> Term:
    return steps.about(polynomial, like.head.replace("<", ">"))


def _lifted(proof: Theorem, reduction: Reduction, goal: Term) -> Theorem:
    """The goal, from the same comparison of its remainder."""
    if goal.head == "==":
        return rules.combine(goal, [*reduction.zeros, (UNIT, proof)])
    return rules.combine(goal, reduction.zeros, [Product(1, [proof])])


def _atoms_of(formulas: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(atom for formula in formulas for atom in all_atoms(gap(formula))))


def _equations(rewriter: Rewriter, goal: Term) -> list[Theorem]:
    """The known equations and those between the sums, all rewritten."""
    context = rewriter.context
    found = {f.formula: rewriter.fact(f) for f in context.comparisons if f.formula.head == "=="}
    count = -1
    for _ in range(_MOST_ROUNDS):
        others = [fact.formula for fact in context.comparisons if fact.formula.head != "=="]
        known = _atoms_of([goal, *(fact.formula for fact in found.values()), *others])
        if count == len(known):
            break
        count = len(known)
        for fact in filter(None, relations.equations(context, known)):
            if fact.formula not in found:
                found[fact.formula] = rewriter.fact(fact)
    return [fact for fact in found.values() if gap(fact.formula)]


def _equal(rewriter: Rewriter, goal: Term) -> Theorem | None:
    if not gap(goal):
        return rules.combine(goal)
    reduction = rewriter.reduce(gap(goal))
    proof = _identity(rewriter, _about(reduction.remainder, goal))
    return proof and _lifted(proof, reduction, goal)


def _identity(rewriter: Rewriter, goal: Term) -> Theorem | None:
    """A rewritten equation, if it holds between rational functions of the atoms."""
    context = rewriter.context
    if proof := vanishing(context, goal):
        return proof
    if facts := _equations(rewriter, goal):
        solved = Equations(reversed(facts)).solve(substitution)
        reduction = solved.reduce(gap(goal))
        rest = _about(reduction.remainder, goal)
        if proof := vanishing(context, rest) or (
            _unfolded(rewriter, rest) if reduction.zeros else None
        ):
            return _lifted(proof, reduction, goal)
        # A sum that has been solved for may also stand inside a function.
        knowing = Rewriter(context, unfolding=rewriter.unfolding, solved=solved.pivots)
        reduction = knowing.reduce(gap(goal))
        if proof := vanishing(context, _about(reduction.remainder, goal)):
            return _lifted(proof, reduction, goal)
    return _unfolded(rewriter, goal)


def _unfolded(rewriter: Rewriter, goal: Term) -> Theorem | None:
    unfoldable = [part for part in subterms(goal) if part.head in _UNFOLDABLE]
    if rewriter.unfolding or not unfoldable:
        return None
    # exp(x/2) and exp(x) are both written in terms of the first, and so are sines.
    numbers = (c for part in unfoldable for c in normal(part.args[-1]).terms.values())
    return _equal(
        Rewriter(rewriter.context, unfolding=lcm(*(c.denominator for c in numbers))), goal
    )


def _compared(rewriter: Rewriter, goal: Term, written: Term, scalar: Prover) -> Theorem:
    """`written` is the goal before it was rewritten, whose squares may still be seen."""
    context = rewriter.context
    equations = _equations(rewriter, goal)
    facts = [rewriter.fact(fact) for fact in context.comparisons]
    known = _atoms_of([goal, *(fact.formula for fact in facts)])
    if not any(atom.head in ("sum", "product") for atom in known) and not baring.has_ranges(
        written
    ):
        return scalar(context.plus(*(f for f in facts if f not in context.comparisons)), goal)
    bounds: list[Theorem | None] = []
    if goal.head != "==":
        parts = (p for p in subterms(written) if p.head == "sum" and p.free <= written.free)
        bounds += [sign.fact for sign in map(context.sign, parts) if sign]
        indices = [
            arg
            for atom in known
            if atom.head == "entry"
            for arg in atom.args[1:]
            if is_integer(arg)
        ]
        bounds += relations.inequalities(context, known, list(dict.fromkeys(indices)))
    facts += [*equations, *map(rewriter.fact, filter(None, bounds))]
    facts = list({fact.formula: fact for fact in facts if any(gap(fact.formula).terms)}.values())
    if goal.head != "==" and (proof := Arithmetic(facts).prove(goal)):
        return proof
    solved = Equations(reversed(equations)).solve(substitution).pivots
    rewriter = Rewriter(context, solved=solved)
    if proof := _termwise(rewriter, goal, equations, scalar):
        return proof
    for way in () if goal.head == "==" else baring.WAYS:
        with suppress(Stuck):
            if proof := way(context, goal, partial(by_rewriting, scalar=scalar)):
                return proof
    informed = SignedContext(context.theorems).plus(*context.laws, *facts)
    return scalar(informed, goal)


def _summand(rewriter: Rewriter, goal: Term, scalar: Prover) -> Theorem:
    if proof := rewriter.context.quickly(goal):
        return proof
    reduction = rewriter.reduce(gap(goal))
    if goal.head == ">=" and (proof := _by_the_tangent_of_log(rewriter, reduction.remainder)):
        return _lifted(proof, reduction, goal)
    return _lifted(
        by_rewriting(rewriter.context, _about(reduction.remainder, goal), scalar), reduction, goal
    )


def _by_the_tangent_of_log(rewriter: Rewriter, polynomial: Polynomial) -> Theorem | None:
    """As in Gibbs's inequality: w log(y) >= w (1 - 1/y), with all the logarithms as one."""
    logs = {a: divisible_part(polynomial, (a,)) for a in atoms(polynomial) if a.head == "log"}
    weight = next(iter(logs.values()), Polynomial())
    sign = rewriter.context.sign(weight.as_term()) if logs else None
    ratios = [ratio(part, weight) for part in logs.values()]
    if not sign or not all(ratios):
        return None
    log_y = total(of_atoms(a) * (r or 0) * sign.side for a, r in zip(logs, ratios, strict=True))
    tangent = steps.instance(rules.axiom("exp_tangent"), [(log_y * -1).as_term()])
    product = Product(1, [sign.fact, tangent])
    rest = rewriter.reduce(polynomial - product.value())
    proof = rewriter.context.quickly(steps.about(rest.remainder, ">="))
    goal = steps.about(polynomial, ">=")
    return proof and rules.combine(goal, rest.zeros, [product, Product(1, [proof])])


def _termwise(
    rewriter: Rewriter, goal: Term, equations: list[Theorem], scalar: Prover
) -> Theorem | None:
    context = rewriter.context
    for form, inside, body in summands.guesses(rewriter, gap(goal), equations):
        each, whole = relation(body, goal.head, 0), over("sum", inside, body)
        if not is_plausible(inside.context.facts, each):
            continue
        is_the_form = relation(form.remainder.as_term(), "==", whole)
        if not (same := _equal(rewriter, is_the_form)):
            continue
        with suppress(Stuck):
            law = inside.for_each(_summand(rewriter.within(inside), each, scalar))
            if fact := context.plus(law).recall(relation(whole, goal.head, 0)):
                return _lifted(fact, Reduction(normal(whole), [*form.zeros, (UNIT, same)]), goal)
    return None
