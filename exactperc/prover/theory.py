"""The theorems and definitions that a proof can use."""

from collections.abc import Callable
from dataclasses import dataclass, field

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.axioms import AXIOMS
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term
from exactperc.prover.search.context import Context, Prover
from exactperc.prover.search.unaided import unaided
from exactperc.prover.steps import Stuck


@dataclass
class Theory:
    """`own` names the theorems of this file itself.

    A theorem may stand here as a mere assumption, with its proof in `postponed`. That proof is
    replayed when something that used the theorem is published.
    """

    theorems: dict[str, Theorem] = field(
        default_factory=lambda: {name: rules.axiom(name) for name in AXIOMS}
    )
    definitions: dict[str, Term] = field(default_factory=dict)
    own: list[str] = field(default_factory=list)
    postponed: dict[Term, Callable[[], Theorem]] = field(default_factory=dict)

    def prove(self, formula: Term, prover: Prover) -> Theorem:
        return self.publish(Context(self.theorems).prove(formula, prover))

    def publish(self, theorem: Theorem) -> Theorem:
        """Have the kernel accept a theorem, once it is shown to be defined throughout."""
        return rules.publish(
            self._settled(theorem), lambda needed: self._settled(self.defined(needed))
        )

    def defined(self, condition: Term) -> Theorem:
        try:
            return Context(self.theorems).prove(
                condition, lambda c, goal: c.establish(goal) or unaided(c, goal)
            )
        except Stuck as stuck:
            stuck.remark = "the statement is defined only where this holds"
            raise

    def _settled(self, theorem: Theorem) -> Theorem:
        for formula in theorem.assumptions:
            theorem = rules.detach(rules.discharge(formula, theorem), self.postponed[formula]())
        return theorem
