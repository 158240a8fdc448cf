"""Proves the conditions under which an equation is smooth, such as that a divisor is not zero.

Each is an instance of one that was assumed, or follows from the signs of the sums in it.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import canonical
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import opened, substitute
from exactperc.kernel.logic.terms import Term, parts_of, relation, statement
from exactperc.networks.derivation.sums import at_values
from exactperc.networks.derivation.terms import within
from exactperc.prover import steps
from exactperc.prover.search.context import Context
from exactperc.prover.steps import Stuck
from exactperc.prover.theory import Theory


class Smoothness(Theory):
    def defined(self, condition: Term) -> Theorem:
        return self.show(condition, [])

    def show(self, condition: Term, known: list[Theorem]) -> Theorem:
        taken = {variable for fact in known for variable in fact.formula.free}
        return steps.introduce(
            condition, taken, lambda facts, goal: self._comparison(goal, known + facts)
        )

    def apply(self, theorem: Theorem, known: list[Theorem]) -> Theorem:
        """Its conclusion, once its premises are shown."""
        while theorem.formula.head == "implies":
            theorem = rules.detach(theorem, self.show(theorem.formula.args[0], known))
        return theorem

    def _comparison(self, goal: Term, known: list[Theorem]) -> Theorem:
        facts = {fact.formula: fact for fact in known}
        if goal in facts:
            return facts[goal]
        for fact in known:
            if instance := _instance(fact, goal, facts):
                return instance
        # Only the sizes, and what is assumed of the goal's own parts, can matter.
        near = [f for f in known if f.formula.is_comparison and f.formula.free <= goal.free]
        signs = [sign for part in _sums_in(goal) if (sign := self._sign(part, known))]
        if not (proof := Context(self.theorems, near + signs).establish(goal)):
            raise Stuck(goal, near)
        return proof

    def _sign(self, total: Term, known: list[Theorem]) -> Theorem | None:
        function, low, high = total.args
        index, summand = opened(function, total.free)
        f = steps.function_of(index, summand)
        for name in ("sum_of_positive_terms", "sum_nonnegative"):
            with suppress(Stuck):
                return self.apply(at_values(self.theorems[name], f=f, m=low, n=high), known)
        return None


def simplified(condition: Term) -> Term:
    """The condition, over only those indices that its conclusion mentions."""
    highs: dict[Term, Term] = {}
    while not condition.is_comparison:
        indices, premises, condition = parts_of(condition)
        highs |= {p.args[0]: p.args[1] for p in premises if p.args[0] in indices}
    over = [(index, high) for index, high in highs.items() if index in condition.free]
    return statement([index for index, _ in over], within(over), condition)


def _instance(law: Theorem, goal: Term, facts: dict[Term, Theorem]) -> Theorem | None:
    """The goal, from a simplified condition at some of the goal's indices."""
    indices, premises, conclusion = parts_of(law.formula)
    if conclusion.head != goal.head:
        return None
    integers = [variable for variable in goal.free if variable.head == "integer"]
    choices = [
        [place for place in integers if relation(place, "<=", upper.args[1]) in facts]
        for upper in premises[1::2]
    ]
    for places in product(*choices):
        values = dict(zip(indices, places, strict=True))
        if canonical(substitute(conclusion, values)) is canonical(goal):
            bounds = (facts[substitute(premise, values)] for premise in premises)
            return rules.restate(steps.instance(law, places, *bounds), goal)
    return None


def _sums_in(term: Term) -> Iterator[Term]:
    """Those that lie in no other."""
    if term.head == "sum":
        yield term
    else:
        for arg in term.args:
            yield from _sums_in(arg)
