"""What is known at one point of a proof, and the search for a comparison from it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import Polynomial, normal
from exactperc.kernel.logic.rules import Theorem, gap
from exactperc.kernel.logic.substitution import applied
from exactperc.kernel.logic.terms import NEGATION, Term, parts_of, relation, statement
from exactperc.prover import steps
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.inequalities import Effort
from exactperc.prover.algebra.monomials import all_atoms, atoms, degree
from exactperc.prover.search import congruence, expansions, sums
from exactperc.prover.search.matching import guesses
from exactperc.prover.steps import Stuck

Lemma = tuple[Theorem, dict[str, Term]]  # with the values of none, some or all of its variables
_MOST_ATOMS = 3_000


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
        if not gap(goal) and goal.head == "==":
            return rules.combine(goal)
        pool = Pool(self, goal, about_facts=not side_condition)
        attempts = []
        for _ in pool.rounds([*lemmas, *((law, {}) for law in self.laws)]):
            attempts.append(Arithmetic([*self.comparisons, *pool.facts.values()], squares))
            # Most equations follow by elimination, which is quick, so every round tries that first.
            if (
                proof := attempts[-1].eliminate(goal)
                if goal.head == "=="
                else attempts.pop().prove(goal)
            ):
                return proof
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


class Pool:
    """The atoms that a goal involves, and the facts gathered about them."""

    def __init__(self, context: Context, goal: Term, *, about_facts: bool) -> None:
        self.context = context
        self.scope = context.variables | goal.free
        self.facts: dict[Term, Theorem] = {}
        self.atoms: dict[Term, None] = {}
        for formula in [goal, *(fact.formula for fact in context.comparisons if about_facts)]:
            self._notice(formula)

    def _notice(self, formula: Term) -> None:
        self.atoms |= dict.fromkeys(atom for atom in all_atoms(gap(formula)) if atom.args)

    def add(self, facts: Iterable[Theorem | None]) -> None:
        for fact in list(facts):
            if fact and fact.formula not in self.facts:
                self.facts[fact.formula] = fact
                self._notice(fact.formula)

    def rounds(self, lemmas: list[Lemma]) -> Iterator[None]:
        """Stop after each round that found something new."""
        tried = -1
        for round_number in range(4):
            if round_number != 2:
                self._instantiate(lemmas)
            self.expand(unfolding=round_number >= 2)
            if round_number:
                facts = [*self.context.comparisons, *self.facts.values()]
                self.add(congruence.equal_atoms(list(self.atoms), Arithmetic(facts)))
            if tried < len(self.facts):
                tried = len(self.facts)
                yield

    def _instantiate(self, lemmas: list[Lemma]) -> None:
        # What is spelled out comes first, so that its atoms are there for the rest to match.
        for spelled_out in (True, False):
            targets = list(self.atoms)
            self.add(
                self.context.apply(theorem, values)
                for theorem, given in lemmas
                if bool(given) == spelled_out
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
                if atom.head == "sum":
                    self.add(sums.facts_about(atom, context))
                    self.add([self._under_the_sum(atom)])
            done = len(known)
            if done == len(self.atoms):
                self.add(expansions.between_powers(known, context))
                self.add(sums.between_neighbours(known, context))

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
        f, (_, m, n) = steps.function_of(index, change), atom.args
        return self.context.plus(each).use("sum_of_zeros", f=f, m=m, n=n)
