"""Looks for a proof with no moves given: known theorems first, then cases and induction."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from exactperc.kernel.logic.polynomials import by_order, gap, normal, of_atoms
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import (
    FUNCTIONS,
    Term,
    negation,
    parts_of,
    relation,
    subterms,
)
from exactperc.prover.algebra.monomials import all_atoms, atoms, divisible_part
from exactperc.prover.search import congruence, moves
from exactperc.prover.search.context import Context
from exactperc.prover.search.matching import guesses
from exactperc.prover.search.pool import Lemma
from exactperc.prover.steps import Stuck, about, instance
from exactperc.prover.syntax.items import Induction

_DEEPEST, _MOST_SPLITS, _WIDEST_RANGE = 3, 5, 64


def unaided(context: Context, goal: Term, hints: Sequence[Lemma] = ()) -> Theorem:
    if not goal.is_comparison:
        return context.close(goal, hints)
    context = context.plus(*_without_denominators(context))
    for fact in context.comparisons:
        if (roots := congruence.roots(fact)) and not any(map(context.establish, roots)):
            with suppress(Stuck):
                return moves.one_of(context, goal, roots, partial(unaided, hints=hints))
    relevant: list[Lemma] = [(theorem, {}) for theorem in _relevant(context, goal)]
    if proof := context.search(goal, hints):
        return proof
    for lemma in relevant:
        if proof := context.search(goal, [*hints, lemma]):
            return proof
    for depth in range(_DEEPEST + 1):
        with suppress(Stuck):
            return _attempt(context, goal, [hints, [*hints, *relevant]], depth, may_induct=True)
    raise Stuck(goal, context.facts)


def by_known_theorems(context: Context, goal: Term) -> Theorem:
    """A quick look: only theorems that, once specialised, speak of the goal's own functions."""
    targets = [atom for atom in dict.fromkeys(all_atoms(gap(goal))) if atom.args]
    facts: dict[Term, Theorem] = {}
    for theorem in _relevant(context, goal):
        for values in guesses(theorem.formula, {}, targets, ()):
            _, _, conclusion = parts_of(instance(theorem, values).formula)
            found = all_atoms(gap(conclusion)) if conclusion.is_comparison else ()
            named = {atom for atom in found if atom.head in ("call", "sum", *FUNCTIONS)}
            if named and named.issubset(targets) and (fact := context.apply(theorem, values)):
                facts[fact.formula] = fact
    if not facts:
        raise Stuck(goal)
    return context.plus(*facts.values()).close(goal)


def _without_denominators(context: Context) -> Iterator[Theorem]:
    """P/N <= 1 is of more use as N - P >= 0."""
    for fact in context.comparisons:
        polynomial = gap(fact.formula)
        for reciprocal in (atom for atom in atoms(polynomial) if atom.head == "/"):
            top = divisible_part(polynomial, (reciprocal,))
            cleared = top + (polynomial - top * of_atoms(reciprocal)) * normal(reciprocal.args[1])
            wanted = about(cleared, fact.formula.head.replace("<", ">"))
            if all(not atom.args for atom in atoms(cleared)) and (proof := context.search(wanted)):
                yield proof


def _attempt(
    context: Context, goal: Term, choices: list[Sequence[Lemma]], depth: int, *, may_induct: bool
) -> Theorem:
    for lemmas in choices[: 1 + (choices[0] != choices[1])]:
        if proof := context.search(goal, lemmas):
            return proof
    if not depth:
        raise Stuck(goal)
    attempt = partial(_attempt, choices=choices, depth=depth - 1, may_induct=may_induct)
    integers = sorted(
        (variable for variable in goal.free if variable.head == "integer"), key=by_order
    )
    for n in integers:
        least = moves.least_value(context, n)
        if (
            least
            and context.establish(relation(n, "<=", least + _WIDEST_RANGE))
            and not context.establish(relation(n, "<=", least))
        ):
            with suppress(Stuck):  # a short range is taken value by value, at no cost in depth
                return moves.cases(
                    context, goal, relation(n, "<=", least), partial(attempt, depth=depth)
                )
        if least and may_induct:
            inner = partial(attempt, may_induct=False)
            with suppress(Stuck):
                return moves.induction(context, goal, Induction(n), inner, inner)
    for condition in list(islice(_open_questions(context, integers), _MOST_SPLITS)):
        with suppress(Stuck):
            return moves.cases(context, goal, condition, attempt)
    raise Stuck(goal)


def _open_questions(context: Context, integers: list[Term]) -> Iterator[Term]:
    """Conditions that some fact needed, and that are neither known nor known to fail."""
    for condition in [*context.open_premises, *(relation(n, ">=", 1) for n in integers)]:
        sides = (condition, negation(condition)) if condition.is_comparison else ()
        if sides and atoms(gap(condition)) and not any(map(context.establish, sides)):
            yield condition


def _relevant(context: Context, goal: Term) -> Iterator[Theorem]:
    """The theorems whose conclusions speak only of functions that the problem mentions."""
    mentioned = set().union(
        *(_functions(f) for f in [goal, *(fact.formula for fact in context.facts)])
    )
    for theorem in context.theorems.named.values():
        variables, _, conclusion = parts_of(theorem.formula)
        functions = _functions(conclusion)
        if functions and functions <= mentioned and all(v.head != "array" for v in variables):
            yield theorem


def _functions(formula: Term) -> set[object]:
    return {
        part if part.head == "definition" else part.head
        for part in subterms(formula)
        if part.head in ("definition", "sum", "diff", *FUNCTIONS)
    }
