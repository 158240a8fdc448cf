"""What is known at one point of a proof, and the search for a comparison from it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from functools import cached_property

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import Polynomial, canonical, gap
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import PI, Term, parts_of_exists, relation
from exactperc.prover import steps
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.inequalities import Effort
from exactperc.prover.algebra.monomials import atoms, degree
from exactperc.prover.search import congruence, convergence
from exactperc.prover.search.marks import Theorems
from exactperc.prover.search.matching import guesses, is_simple, spine
from exactperc.prover.search.pool import Lemma, Pool
from exactperc.prover.steps import Stuck

# A law can need a side condition, and that another law, without end.
_DEEPEST_USE_OF_LAWS = 2
_SIDE_CONDITIONS_OPEN = ContextVar("side conditions open", default=0)


class Context:
    def __init__(self, theorems: Theorems, facts: Iterable[Theorem] = ()) -> None:
        self.theorems, self.facts = theorems, list(facts)
        self.laws = [fact for fact in self.facts if not fact.formula.is_comparison]
        self.comparisons = [fact for fact in self.facts if fact.formula.is_comparison]
        self.variables = frozenset[Term]().union(
            *(formula.free for fact in self.facts for formula in (fact.formula, *fact.assumptions))
        )
        self.open_premises: dict[Term, None] = {}  # those that a case split might supply
        self._settled: dict[Term, Theorem | None] = {fact.formula: fact for fact in self.facts}

    def plus(self, *facts: Theorem) -> "Context":
        return type(self)(self.theorems, [*self.facts, *facts]) if facts else self

    @cached_property
    def arithmetic(self) -> Arithmetic:
        pinned = congruence.pinned_equations(self.comparisons)
        return Arithmetic([*self.comparisons, *pinned])

    # Using theorems

    def axiom(self, name: str, **values: Term) -> Theorem | None:
        """An axiom at these values, if its premises can be established."""
        return self._at(rules.axiom(name), values)

    def marked_for(self, atom: Term, *, unfolding: bool) -> Iterator[Theorem | None]:
        """What the marked theorems say of an atom."""
        for mark, values in self.theorems.fitting(atom):
            if unfolding or not mark.unfolding:
                yield next(filter(None, (self._at(t, values) for t in mark.theorems)), None)

    def recall(self, wanted: Term) -> Theorem | None:
        """This very fact, from a marked theorem whose conclusion is written in the same way."""
        for mark, values in self.theorems.fitting(wanted):
            (theorem,) = mark.theorems
            chosen = _values_for(theorem, values)
            found = None if chosen is None else steps.instance(theorem, chosen)
            if found and (proof := self._leading_to(found, wanted)):
                return proof
        return None

    def _at(self, theorem: Theorem, values: Mapping[str, Term]) -> Theorem | None:
        chosen = _values_for(theorem, values)
        return None if chosen is None else self.apply(theorem, chosen)

    def apply(self, theorem: Theorem, values: Iterable[Term] = ()) -> Theorem | None:
        """Its last conclusion at these values, if its premises can be established."""
        remaining = iter(values)
        while theorem.formula.head in ("all", "implies") and not parts_of_exists(theorem.formula):
            first = theorem.formula.args[0]
            if theorem.formula.head == "all":
                if (value := next(remaining, None)) is None:
                    return None
                theorem = rules.specialize(theorem, value)
            elif premise := self.establish(first):
                theorem = rules.detach(theorem, premise)
            else:
                self.open_premises[first] = None
                return None
        return theorem

    # Side conditions

    def establish(self, premise: Term) -> Theorem | None:
        """A side condition, with no hints."""
        if premise not in self._settled:
            self._settled[premise] = None  # a condition that needs itself fails
            self._settled[premise] = self._find(premise)
        return self._settled[premise]

    def _find(self, premise: Term) -> Theorem | None:
        if not premise.is_comparison:
            return self.known(premise) or self._in_general(premise)
        if any(atom.args or atom is PI for atom in atoms(gap(premise))):
            return self._search_aside(premise)
        linear = degree(gap(premise)) <= 1 and all(v.head == "integer" for v in premise.free)
        return self.arithmetic.prove(premise, Effort.LINEAR if linear else Effort.PRODUCTS)

    def _search_aside(self, premise: Term) -> Theorem | None:
        token = _SIDE_CONDITIONS_OPEN.set(_SIDE_CONDITIONS_OPEN.get() + 1)
        try:
            return self.search(premise, side_condition=True)
        finally:
            _SIDE_CONDITIONS_OPEN.reset(token)

    def known(self, formula: Term) -> Theorem | None:
        """A general statement that is a fact, or that a fact implies, up to its normal form."""
        for law in self.laws:
            if proof := self._leading_to(law, formula):
                return proof
        return convergence.known(self, formula) if formula.head == "converges" else None

    def _leading_to(self, theorem: Theorem, formula: Term) -> Theorem | None:
        """The formula, if the theorem concludes it while its variables keep their names."""
        if _same(theorem.formula, formula):
            return theorem if theorem.formula is formula else rules.restate(theorem, formula)
        first = theorem.formula.args[0]
        if theorem.formula.head == "all" and first.args[0] in formula.free:
            return self._leading_to(rules.specialize(theorem, first.args[0]), formula)
        if theorem.formula.head != "implies":
            return None
        # Look ahead before establishing the premise, which is the costly part.
        proof = self._leading_to(rules.detach(theorem, rules.assume(first)), formula)
        premise = proof and self.establish(first)
        if proof and not premise:
            self.open_premises[first] = None
        return proof and premise and rules.detach(rules.discharge(first, proof), premise)

    def _in_general(self, formula: Term) -> Theorem | None:
        if formula.head == "converges" or parts_of_exists(formula):
            return None
        # A law that itself needs a general premise could lead back here without end.
        simple = [fact for fact in self.facts if is_simple(fact.formula)]
        try:
            return type(self)(self.theorems, simple).prove(formula, Context.close)
        except Stuck:
            return None

    # Goals

    def prove(self, formula: Term, prover: "Prover") -> Theorem:
        """A statement: take up its variables and premises, and hand its conclusion on."""
        return steps.introduce(
            formula, self.variables, lambda facts, goal: prover(self.plus(*facts), goal)
        )

    def close(
        self, goal: Term, lemmas: Iterable[Lemma] = (), squares: Iterable[Polynomial] = ()
    ) -> Theorem:
        proof = self.search(goal, lemmas, squares)
        if proof is None:
            raise Stuck(goal, self.facts)
        return proof

    def search(
        self,
        goal: Term,
        lemmas: Iterable[Lemma] = (),
        squares: Iterable[Polynomial] = (),
        *,
        side_condition: bool = False,
    ) -> Theorem | None:
        """Gather facts about the atoms at hand in ever wider rounds, until arithmetic suffices."""
        if not goal.is_comparison:
            return self.plus(*self.consequences(lemmas, goal)).known(goal)
        is_equation = goal.head == "=="
        if is_equation and not gap(goal):
            return rules.combine(goal)
        lemmas, squares = list(lemmas), list(squares)
        pool = Pool(self, goal, about_facts=not side_condition)
        # Most steps need only their hints, and gathering more is what takes the time.
        pool.instantiate(lemmas)
        hinted = Arithmetic([*self.comparisons, *pool.facts.values()])
        if proof := hinted.eliminate(goal) if is_equation else hinted.prove(goal, Effort.LINEAR):
            return proof
        attempts = []
        laws = self.laws if _SIDE_CONDITIONS_OPEN.get() <= _DEEPEST_USE_OF_LAWS else []
        for _ in pool.rounds([*lemmas, *((law, {}) for law in laws)]):
            arithmetic = Arithmetic([*self.comparisons, *pool.facts.values()], squares)
            if proof := (arithmetic.eliminate if is_equation else arithmetic.prove)(goal):
                return proof
            if is_equation:
                attempts.append(arithmetic)
        # Most equations follow by elimination, which is quick, so every round tried that first.
        for arithmetic in attempts:
            if proof := arithmetic.prove(goal):
                return proof
        return None if side_condition else self._through_exp(goal)

    def consequences(self, lemmas: Iterable[Lemma], goal: Term) -> list[Theorem]:
        """What the lemmas say exists or converges. Each may use what those before it gave."""
        found: list[Theorem] = []
        for theorem, given in lemmas:
            if not spine(theorem.formula)[1].is_comparison:
                known = self.plus(*found)
                choices = guesses(theorem.formula, given, [], self.variables | goal.free)
                found += filter(None, (known.apply(theorem, values) for values in choices))
        return found

    def _through_exp(self, goal: Term) -> Theorem | None:
        """Compare logarithms by comparing their exponentials."""
        if goal.head == "!=" or not any(atom.head == "log" for atom in atoms(gap(goal))):
            return None
        comparison = goal.head.replace("<", ">")
        raised = self.search(
            relation(Term("exp", gap(goal).as_term()), comparison, 1), side_condition=True
        )
        lowered = relation(gap(goal).as_term(), comparison, 0)
        law = raised and self.recall(Term("implies", raised.formula, lowered))
        return raised and law and steps.restated(rules.detach(law, raised), goal)


def _values_for(theorem: Theorem, values: Mapping[str, Term]) -> list[Term] | None:
    variables, _ = spine(theorem.formula)
    chosen = [values[variable.label] for variable in variables if variable.label in values]
    fit = len(chosen) == len(variables) and all(map(rules.fits, variables, chosen))
    return chosen if fit else None


def _same(formula: Term, other: Term) -> bool:
    return formula is other or (
        formula.head == other.head and canonical(formula) is canonical(other)
    )


Prover = Callable[[Context, Term], Theorem]
