"""Proves the conditions under which an equation is smooth, such as that a divisor is not zero.

Each is an instance of one that was assumed, or follows from the signs of the sums in it.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import canonical
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import opened, substitute
from exactperc.kernel.logic.terms import Term, parts_of, relation, subterms
from exactperc.networks.derivation.sums import at_values
from exactperc.networks.derivation.terms import for_all
from exactperc.prover import steps
from exactperc.prover.search.context import Context
from exactperc.prover.steps import Stuck
from exactperc.prover.theory import Theory


class Smoothness(Theory):
    """Whoever publishes a statement sets `definedness`, since that rests on its hypotheses."""

    definedness: Callable[[Term], Theorem]

    def defined(self, condition: Term) -> Theorem:
        return self.definedness(condition)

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
        for law in known:
            if parts_of(law.formula)[2].head == goal.head:
                for instance in _instances(law, goal, facts):
                    if canonical(instance.formula) is canonical(goal):
                        return rules.restate(instance, goal)
        # Only the sizes, and what is assumed of the goal's own parts, can matter.
        near = [f for f in known if f.formula.is_comparison and f.formula.free <= goal.free]
        signs = [sign for part in _sums_in(goal) if (sign := self._sign(part, known))]
        if proof := Context(self.theorems, near + signs).establish(goal):
            return proof
        laws = [law for law in known if parts_of(law.formula)[2].head in (">", "!=")]
        assumed = [fact for law in laws for fact in _instances(law, goal, facts)]
        if assumed and (proof := Context(self.theorems, near + signs + assumed).establish(goal)):
            return proof
        # The goal may name an equation's left side, as the slope 1/(2*r) of r = sqrt(x) does.
        for law in (law for law in known if parts_of(law.formula)[2].head == "=="):
            for equation in _instances(law, goal, facts):
                if equation.formula.args[0] in subterms(goal):
                    others = [fact for fact in known if fact is not law]
                    written_out = self._comparison(_replaced(goal, *equation.formula.args), others)
                    if proof := Context(self.theorems, [equation, written_out]).establish(goal):
                        return proof
        raise Stuck(goal, near)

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
    return for_all(over, condition)


def _instances(law: Theorem, goal: Term, facts: dict[Term, Theorem]) -> Iterator[Theorem]:
    """What a law says for all indices in their ranges, at each choice of the goal's indices."""
    indices, premises, _ = parts_of(law.formula)
    integers = [variable for variable in goal.free if variable.head == "integer"]
    choices = [
        [place for place in integers if relation(place, "<=", upper.args[1]) in facts]
        for upper in premises[1::2]
    ]
    for places in product(*choices):
        values = dict(zip(indices, places, strict=True))
        yield steps.instance(law, places, *(facts[substitute(p, values)] for p in premises))


def _replaced(term: Term, old: Term, new: Term) -> Term:
    args = (_replaced(arg, old, new) for arg in term.args)
    return new if term is old else Term(term.head, *args, label=term.label)


def _sums_in(term: Term) -> Iterator[Term]:
    """Those that lie in no other."""
    if term.head == "sum":
        yield term
    else:
        for arg in term.args:
            yield from _sums_in(arg)
