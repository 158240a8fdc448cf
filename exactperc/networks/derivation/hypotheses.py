"""States and closes a theorem with any number of hypotheses, within the kernel's limit on nesting.

Each premise of a statement is one level of nesting. So many hypotheses are joined by "and" in
groups, and those in groups again. Their order is kept, since one may be defined only where an
earlier one holds.
"""

from collections.abc import Mapping
from math import ceil

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, by_order
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import FALSE, Term, denial, negation, statement
from exactperc.prover import steps

GROUP = 6  # premises side by side; five levels of such groups hold 7,776 hypotheses


class Hypotheses:
    def __init__(self, formulas: list[Term]) -> None:
        self._holds: dict[Term, dict[Term, Theorem]] = {}  # what each premise says
        self._premises = self._grouped(formulas)
        self.facts = {f: fact for p in self._premises for f, fact in self._holds[p].items()}

    def imply(self, conclusion: Term) -> Term:
        """The closed statement."""
        body = statement([], self._premises, conclusion)
        return statement(sorted(body.free, key=by_order), [], body)

    def closed(self, wanted: Term, proofs: Mapping[Term, Theorem]) -> Theorem:
        """A formula that is one of `proofs` under quantifiers and some of these premises."""
        if wanted in proofs:
            return proofs[wanted]
        if wanted.head == "all":
            variable, body = wanted.args[0].args
            return rules.generalize(variable, self.closed(body, proofs))
        premise, rest = wanted.args
        return rules.discharge(premise, given(self.closed(rest, proofs), self._holds[premise]))

    def _grouped(self, formulas: list[Term]) -> list[Term]:
        if len(formulas) <= GROUP:
            self._holds |= {formula: {formula: rules.assume(formula)} for formula in formulas}
            return formulas
        count = max(GROUP, ceil(len(formulas) / GROUP))
        groups = (formulas[start : start + count] for start in range(0, len(formulas), count))
        return [self._joined(self._grouped(group)) for group in groups]

    def _joined(self, parts: list[Term]) -> Term:
        """The kernel writes "A and B" as: it is false that A and B lead to a contradiction."""
        whole = denial(statement([], parts, FALSE))
        self._holds[whole] = {}
        for part in parts:
            # By its indicator, since denying an equation would square all its terms.
            if_it_holds, unless_zero = rules.indicator(part)
            nonzero = unless_zero.formula.args[0]
            one, zero = (
                rules.detach(if_it_holds, rules.assume(part)),
                rules.assume(negation(nonzero)),
            )
            clash = rules.combine(FALSE, [(UNIT, one), (UNIT * -1, zero)], [Product(1)])
            for premise in reversed(parts):
                clash = rules.discharge(premise, clash)
            clash = rules.detach(rules.assume(whole), clash)
            shown = {part: rules.detach(unless_zero, steps.by_contradiction(nonzero, clash))}
            self._holds[whole] |= {f: given(fact, shown) for f, fact in self._holds[part].items()}
        return whole


def given(theorem: Theorem, facts: Mapping[Term, Theorem]) -> Theorem:
    """The theorem, with these proofs in place of what it assumes."""
    for formula in theorem.assumptions:
        if formula in facts:
            theorem = rules.detach(rules.discharge(formula, theorem), facts[formula])
    return theorem
