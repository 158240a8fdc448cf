"""Follows the steps and moves of a written proof."""

from dataclasses import replace
from functools import partial

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import fresh
from exactperc.kernel.logic.terms import Term, parts_of_exists
from exactperc.prover import steps
from exactperc.prover.search import convergence, moves
from exactperc.prover.search.context import Context, Prover
from exactperc.prover.search.hints import fates
from exactperc.prover.search.pool import Lemma
from exactperc.prover.search.unaided import unaided
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.items import Hint, Proof


def following(proof: Proof) -> Prover:
    return partial(_follow, proof)


def _follow(proof: Proof, context: Context, goal: Term) -> Theorem:
    try:
        if goal.head == "converges" and proof.witnesses and not proof.induction:
            sufficient = rules.convergence(goal)[1]
            return rules.detach(
                sufficient, context.prove(sufficient.formula.args[0], following(proof))
            )
        if proof.by_contradiction:
            rest = following(replace(proof, by_contradiction=False))
            return moves.by_contradiction(context, goal, rest)
        return _steps(proof, context, goal)
    except Stuck as stuck:
        stuck.line = stuck.line or proof.line
        raise


def _steps(proof: Proof, context: Context, goal: Term) -> Theorem:
    for position, (formula, justification, taken) in enumerate(proof.steps):
        fact = context.prove(formula, following(justification))
        if taken:
            return _take(fact, replace(proof, steps=proof.steps[position + 1 :]), context, goal)
        context = context.plus(fact)
    return _move(replace(proof, steps=[]), context, goal)


def _take(existence: Theorem, rest: Proof, context: Context, goal: Term) -> Theorem:
    variables, _ = parts_of_exists(existence.formula) or ([], [])
    for variable in variables:
        if fresh(variable, context.variables | goal.free) is not variable:
            remark = f"`take` needs a new name, and {variable.label} is in use"
            raise Stuck(existence.formula, context.facts, remark)
    return steps.using_witness(existence, lambda facts: _steps(rest, context.plus(*facts), goal))


def _move(proof: Proof, context: Context, goal: Term) -> Theorem:
    if proof.induction:
        rest = replace(proof, induction=None, branches=None)
        base, step = map(following, proof.branches or (rest, rest))
        return moves.induction(context, goal, proof.induction, base, step)
    if proof.witnesses:
        return moves.witness(
            context, goal, proof.witnesses, following(replace(proof, witnesses={}))
        )
    if proof.termwise:
        return moves.termwise(
            context, goal, proof.termwise, following(replace(proof, termwise=None))
        )
    if proof.cases:
        return moves.cases(
            context, goal, proof.cases[0], following(replace(proof, cases=proof.cases[1:]))
        )
    hinted = [(hint, _lemmas(hint, context)) for hint in proof.hints]
    lemmas = [lemma for _, found in hinted for lemma in found]
    context = context.plus(*context.consequences(lemmas, goal))
    try:
        return _close(proof, context, goal, lemmas)
    except Stuck as stuck:
        stuck.hints = fates(hinted, context, goal)
        raise


def _lemmas(hint: Hint, context: Context) -> list[Lemma]:
    if hint.name != "hypothesis":
        return [(context.theorems.named[hint.name], hint.values)]
    unfolds = "epsilon" in hint.values
    return [
        (
            convergence.with_epsilon(law) if unfolds and law.formula.head == "converges" else law,
            hint.values,
        )
        for law in context.laws
    ]


def _close(proof: Proof, context: Context, goal: Term, lemmas: list[Lemma]) -> Theorem:
    if not goal.is_comparison and (fact := context.known(goal)):
        return fact
    if parts_of_exists(goal):
        try:
            return moves.by_contradiction(context, goal, lambda c, g: _close(proof, c, g, lemmas))
        except Stuck:
            raise Stuck(goal, context.facts, "name the values with `with`") from None
    if proof.auto:
        return unaided(context, goal, lemmas)
    return context.close(goal, lemmas, [normal(root) for root in proof.squares])
