"""The theorems and definitions that a proof can use."""

from collections.abc import Callable
from dataclasses import dataclass, field

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.abbreviations import Abbreviations
from exactperc.kernel.logic.axioms import AXIOMS
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import ONE, Term, parts_of_exists
from exactperc.prover.search import moves
from exactperc.prover.search.context import Context, Prover
from exactperc.prover.search.marks import Theorems
from exactperc.prover.search.unaided import unaided
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.formats import FIRST_AXIOMS


@dataclass
class Theory:
    """What one proof file knows at one point.

    A theorem may stand here as a mere assumption, with its proof in `postponed`. That proof is
    replayed when something that used the theorem is published.
    """

    theorems: Theorems = field(default_factory=Theorems)
    definitions: dict[str, Term] = field(default_factory=dict)
    own: list[str] = field(default_factory=list)  # the theorems of this file itself
    defining: set[str] = field(default_factory=set)  # those of them that are a definition's lines
    abbreviations: Abbreviations = field(default_factory=Abbreviations)  # for printing
    notes: list[str] = field(default_factory=list)  # what its author would want to be told
    postponed: dict[Term, Callable[[], Theorem]] = field(default_factory=dict)
    # Shipped names that the first release did not have give way to a user's own.
    borrowed_functions: dict[str, Term] = field(default_factory=dict)
    borrowed_theorems: set[str] = field(default_factory=lambda: set(AXIOMS) - FIRST_AXIOMS)

    def prove(self, formula: Term, prover: Prover) -> Theorem:
        return self.publish_as(formula, Context(self.theorems).prove(formula, prover))

    def publish_as(self, formula: Term, theorem: Theorem) -> Theorem:
        """Have the kernel accept that the theorem is this formula, and is defined throughout."""
        return rules.publish_as(
            formula, self._settled(theorem), lambda needed: self._settled(self.defined(needed))
        )

    def defined(self, condition: Term) -> Theorem:
        try:
            return Context(self.theorems).prove(condition, _side_condition)
        except Stuck as stuck:
            stuck.remark = "the statement is defined only where this holds"
            raise

    def _settled(self, theorem: Theorem) -> Theorem:
        for formula in theorem.assumptions & self.postponed.keys():
            theorem = rules.detach(rules.discharge(formula, theorem), self.postponed[formula]())
        return theorem


def _side_condition(context: Context, goal: Term) -> Theorem:
    if fact := context.establish(goal):
        return fact
    try:
        return unaided(context, goal)
    except Stuck:
        if not parts_of_exists(goal):
            raise
    # The function of a limit must be defined near its end, and mostly is so within a distance of 1.
    return moves.witness(context, goal, {"d": ONE}, _side_condition)
