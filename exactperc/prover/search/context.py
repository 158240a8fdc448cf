"""What is known at one point of a proof, and the search for a comparison from it."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import Polynomial
from exactperc.kernel.logic.rules import Theorem, gap
from exactperc.kernel.logic.substitution import applied
from exactperc.kernel.logic.terms import NEGATION, Term, parts_of, relation
from exactperc.prover import steps
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.inequalities import Effort
from exactperc.prover.algebra.monomials import atoms, degree
from exactperc.prover.search import congruence
from exactperc.prover.search.pool import Lemma, Pool
from exactperc.prover.steps import Stuck


class Context:
    def __init__(self, theorems: Mapping[str, Theorem], facts: Iterable[Theorem] = ()) -> None:
        self.theorems, self.facts = theorems, list(facts)
        self.laws = [fact for fact in self.facts if fact.formula.head not in NEGATION]
        self.comparisons = [fact for fact in self.facts if fact.formula.head in NEGATION]
        self.variables = frozenset[Term]().union(
            *(formula.free for fact in self.facts for formula in (fact.formula, *fact.assumptions))
        )
        self.open_premises: dict[Term, None] = {}  # those that a case split might supply
        self._settled: dict[Term, Theorem | None] = {fact.formula: fact for fact in self.facts}

    def plus(self, *facts: Theorem) -> "Context":
        return Context(self.theorems, [*self.facts, *facts]) if facts else self

    @cached_property
    def arithmetic(self) -> Arithmetic:
        pinned = congruence.pinned_equations(self.comparisons)
        return Arithmetic([*self.comparisons, *pinned])

    def use(self, name: str, **values: Term) -> Theorem | None:
        """A named theorem at these values, if it is loaded and its premises can be established."""
        theorem = self.theorems.get(name)
        variables = parts_of(theorem.formula)[0] if theorem else []
        if not theorem or {variable.label for variable in variables} != set(values):
            return None
        chosen = [values[variable.label] for variable in variables]
        return self.apply(theorem, chosen) if all(map(rules.fits, variables, chosen)) else None

    def apply(self, theorem: Theorem, values: Iterable[Term] = ()) -> Theorem | None:
        theorem = steps.instance(theorem, values)
        while theorem.formula.head == "implies":
            premise = self.establish(theorem.formula.args[0])
            if premise is None:
                self.open_premises[theorem.formula.args[0]] = None
                return None
            theorem = rules.detach(theorem, premise)
        return theorem if theorem.formula.head in NEGATION else None

    def establish(self, premise: Term) -> Theorem | None:
        """A side condition, with no hints."""
        if premise not in self._settled:
            self._settled[premise] = None  # a condition that needs itself fails
            self._settled[premise] = self._find(premise)
        return self._settled[premise]

    def _find(self, premise: Term) -> Theorem | None:
        if premise.head == "all":
            variable, body = premise.args[0].args
            for law in self.laws:
                if law.formula.head == "all" and _is_renaming(law.formula, variable, body):
                    return steps.renamed(law, variable)
        if premise.head not in NEGATION:
            # A law that itself needs a general premise could lead back here without end.
            simple = [
                fact
                for fact in self.facts
                if all(p.head in NEGATION for p in parts_of(fact.formula)[1])
            ]
            try:
                return Context(self.theorems, simple).prove(premise, Context.close)
            except Stuck:
                return None
        if any(atom.args for atom in atoms(gap(premise))):
            return self.search(premise, side_condition=True)
        linear = degree(gap(premise)) <= 1 and all(v.head == "integer" for v in premise.free)
        return self.arithmetic.prove(premise, Effort.LINEAR if linear else Effort.PRODUCTS)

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
        is_equation = goal.head == "=="
        if is_equation and not gap(goal):
            return rules.combine(goal)
        pool = Pool(self, goal, about_facts=not side_condition)
        attempts = []
        for _ in pool.rounds([*lemmas, *((law, {}) for law in self.laws)]):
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

    def _through_exp(self, goal: Term) -> Theorem | None:
        """Compare logarithms by comparing their exponentials."""
        if goal.head == "!=" or not any(atom.head == "log" for atom in atoms(gap(goal))):
            return None
        comparison = goal.head.replace("<", ">")
        raised = self.search(
            relation(Term("exp", gap(goal).as_term()), comparison, 1), side_condition=True
        )
        name = {"==": "exp_is_one", ">=": "exp_at_least_one", ">": "exp_above_one"}[comparison]
        fact = raised and self.plus(raised).use(name, x=gap(goal).as_term())
        return fact and steps.restated(fact, goal)


def _is_renaming(universal: Term, variable: Term, body: Term) -> bool:
    (binder,) = universal.args
    alike = binder.args[0].head == variable.head and variable not in binder.free
    return alike and applied(binder, variable) is body


Prover = Callable[[Context, Term], Theorem]
