"""Gathers facts about the atoms that a goal involves, in ever wider rounds."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import gap, normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import PI, Term, relation, statement
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.monomials import all_atoms, atoms
from exactperc.prover.search import congruence, convergence, counting, expansions, products, sums
from exactperc.prover.search.matching import guesses, spine

if TYPE_CHECKING:
    from exactperc.prover.search.context import Context

Lemma = tuple[Theorem, dict[str, Term]]  # with the values of none, some or all of its variables
_MOST_ATOMS = 3_000
# Whether each round uses the lemmas, merges atoms that are equal, and unfolds definitions.
_ROUNDS = ((True, False, False), (True, True, False), (False, True, True), (True, True, True))


class Pool:
    """With `about_facts`, the atoms of what is known count as well as the goal's."""

    def __init__(self, context: "Context", goal: Term, *, about_facts: bool) -> None:
        self.context = context
        self.scope = context.variables | goal.free
        self.facts: dict[Term, Theorem] = {}
        self.atoms: dict[Term, None] = {}
        for formula in [goal, *(fact.formula for fact in context.comparisons if about_facts)]:
            self._notice(formula)

    def _notice(self, formula: Term) -> None:
        self.atoms |= dict.fromkeys(
            atom for atom in all_atoms(gap(formula)) if atom.args or atom is PI
        )

    def add(self, facts: Iterable[Theorem | None]) -> None:
        for fact in list(facts):
            if fact and fact.formula not in self.facts:
                self.facts[fact.formula] = fact
                self._notice(fact.formula)

    def rounds(self, lemmas: list[Lemma]) -> Iterator[None]:
        """Stop after each round that found something new."""
        tried = -1
        for using_lemmas, merging, unfolding in _ROUNDS:
            if using_lemmas:
                self.instantiate(lemmas)
            self.expand(unfolding=unfolding)
            if merging:
                facts = [*self.context.comparisons, *self.facts.values()]
                self.add(congruence.equal_atoms(list(self.atoms), Arithmetic(facts)))
            if tried < len(self.facts):
                tried = len(self.facts)
                yield

    def instantiate(self, lemmas: list[Lemma]) -> None:
        # What is spelled out comes first, so that its atoms are there for the rest to match.
        for spelled_out in (True, False):
            targets = list(self.atoms)
            self.add(
                self.context.apply(theorem, values)
                for theorem, given in lemmas
                if bool(given) == spelled_out and spine(theorem.formula)[1].is_comparison
                for values in guesses(theorem.formula, given, targets, self.scope)
            )

    def expand(self, *, unfolding: bool) -> None:
        """Add what is always worth knowing of each atom, and of the atoms that this brings."""
        context, done = self.context, 0
        while done < len(self.atoms) <= _MOST_ATOMS:
            known = list(self.atoms)
            for atom in known[done:]:
                self.add(congruence.substituted(atom, context.arithmetic))
                self.add(expansions.facts_about(atom, context, unfolding=unfolding))
                self.add(counting.facts_about(atom, context))
                self.add(convergence.facts_about(atom, context))
                if atom.head == "product":
                    self.add(products.facts_about(atom, context))
                if atom.head == "sum":
                    self.add(sums.facts_about(atom, context))
                    self.add([self._under_the_sum(atom)])
            done = len(known)
            if done == len(self.atoms):
                self.add(expansions.between_powers(known, context))
                self.add(sums.between_neighbours(known, context))
                self.add(products.between_neighbours(known, context))

    def _under_the_sum(self, atom: Term) -> Theorem | None:
        """Rewrite a summand that is itself a sum or a derivative."""
        index, body, inside = sums.summand(atom, self.scope)
        if not any(factor.head in ("sum", "diff") for factor in atoms(normal(body))):
            return None
        context = self.context.plus(*map(rules.assume, inside))
        pool = Pool(context, relation(body, "==", 0), about_facts=False)
        pool.expand(unfolding=False)
        reduction = Arithmetic(pool.facts.values()).equations.reduce(normal(body))
        if not reduction.zeros:
            return None
        change = body - reduction.remainder.as_term()
        each = self.context.prove(
            statement([index], inside, relation(change, "==", 0)),
            lambda _, goal: rules.combine(goal, reduction.zeros),
        )
        total = Term("sum", Term("bind", index, change), *atom.args[1:])
        return self.context.plus(each).recall(relation(total, "==", 0))
