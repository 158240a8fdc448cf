"""Follows the moves of a written proof."""

from dataclasses import replace
from functools import partial

from exactperc.kernel.logic.polynomials import normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term
from exactperc.prover.search import moves
from exactperc.prover.search.context import Context, Prover
from exactperc.prover.search.unaided import unaided
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.items import Proof


def following(proof: Proof) -> Prover:
    return partial(_follow, proof)


def _follow(proof: Proof, context: Context, goal: Term) -> Theorem:
    try:
        for formula, justification in proof.haves:
            context = context.plus(context.prove(formula, following(justification)))
        return _move(replace(proof, haves=[]), context, goal)
    except Stuck as stuck:
        stuck.line = stuck.line or proof.line
        raise


def _move(proof: Proof, context: Context, goal: Term) -> Theorem:
    if proof.induction:
        rest = replace(proof, induction=None, branches=None)
        base, step = map(following, proof.branches or (rest, rest))
        return moves.induction(context, goal, proof.induction, base, step)
    if proof.termwise:
        return moves.termwise(
            context, goal, proof.termwise, following(replace(proof, termwise=None))
        )
    if proof.cases:
        return moves.cases(
            context, goal, proof.cases[0], following(replace(proof, cases=proof.cases[1:]))
        )
    lemmas = [
        (theorem, hint.values)
        for hint in proof.hints
        for theorem in (
            context.laws if hint.name == "hypothesis" else [context.theorems[hint.name]]
        )
    ]
    if proof.auto:
        return unaided(context, goal, lemmas)
    return context.close(goal, lemmas, [normal(root) for root in proof.squares])
