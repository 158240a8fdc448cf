"""Finds out what became of each hint, once a step has failed."""

from exactperc.kernel.logic.terms import Term
from exactperc.prover.search.context import Context
from exactperc.prover.search.matching import guesses
from exactperc.prover.search.pool import Lemma, Pool
from exactperc.prover.steps import Fate
from exactperc.prover.syntax.items import Hint


def fates(hinted: list[tuple[Hint, list[Lemma]]], context: Context, goal: Term) -> list[Fate]:
    targets = []
    if goal.is_comparison:
        pool = Pool(context, goal, about_facts=True)
        list(pool.rounds([lemma for _, lemmas in hinted for lemma in lemmas]))
        targets = list(pool.atoms)
    found = []
    for hint, lemmas in hinted:
        trial = Context(context.theorems, context.facts)
        gave, lacked = [], []
        for theorem, given in lemmas:
            for values in guesses(theorem.formula, given, targets, context.variables | goal.free):
                trial.open_premises.clear()
                if fact := trial.apply(theorem, values):
                    gave.append(fact.formula)
                else:
                    lacked += list(trial.open_premises)[-1:]
        found.append(Fate(hint.name, gave, lacked))
    return found
