"""Reasoning about all large x.

A fact here is a theorem about the free variable x which assumes `x > d` for some thresholds d.
Thresholds that are only known to exist, and names for long terms, are assumptions too. `closed`
removes them all at the end.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import count

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import Monomial, Polynomial
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import (
    ONE,
    ZERO,
    Term,
    exists,
    parts_of_exists,
    relation,
    statement,
)
from exactperc.prover import steps
from exactperc.prover.analysis.laws import follows
from exactperc.prover.search.context import Context
from exactperc.prover.search.convergence import with_epsilon

X = Term("real", label="_X")  # no user can type this name, or those below
_D = Term("real", label="_D")


def vanishes(term: Term) -> Term:
    return Term("converges", Term("limit_at_infinity", Term("bind", X, term)), ZERO)


def beyond(threshold: Term, formula: Term) -> Term:
    return statement([X], [relation(X, ">", threshold)], formula)


def some_positive(formula: Callable[[Term], Term]) -> Term:
    return exists([_D], [relation(_D, ">", 0), formula(_D)])


def function_in(vanishing: Theorem) -> Term:
    return vanishing.formula.args[0].args[0].args[1]


def coefficients(polynomial: Polynomial) -> dict[Monomial, Polynomial]:
    """The constant that multiplies each product of the atoms that move with x."""
    found = defaultdict(list)
    for monomial, c in polynomial.terms.items():
        moving = tuple(atom for atom in monomial if X in atom.free)
        found[moving].append((tuple(atom for atom in monomial if X not in atom.free), c))
    return {moving: Polynomial(terms) for moving, terms in found.items()}


class Horizon:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._numbers = count()
        self._positive: dict[Term, Theorem] = {}  # for each threshold
        # What was introduced, what is assumed of it, and how a contradiction gets rid of that.
        self._introduced: list[tuple[Term, list[Term], Callable[[Theorem], Theorem]]] = []

    def past(self, positive: Theorem) -> Theorem:
        """x > d, from d > 0."""
        threshold = positive.formula.args[0]
        self._positive[threshold] = positive
        return rules.assume(relation(X, ">", threshold))

    def witness(self, existence: Theorem) -> tuple[Theorem, Theorem]:
        """The two conditions on a new name for the positive number that exists."""
        (old,), conditions = parts_of_exists(existence.formula) or ([], [])
        d = Term("real", label=f"_d{next(self._numbers)}")
        positive, law = (substitute(condition, {old: d}) for condition in conditions)
        renamed = rules.restate(existence, exists([d], [positive, law]))
        self._introduced.append((d, [positive, law], lambda none: rules.detach(renamed, none)))
        return rules.assume(positive), rules.assume(law)

    def eventually(self, existence: Theorem) -> Theorem:
        """The fact about x, from: beyond some threshold, it holds of all x."""
        positive, law = self.witness(existence)
        return steps.instance(law, [X], self.past(positive))

    def within(self, vanishing: Theorem, positive: Theorem) -> Theorem:
        """|f| < epsilon, from: f vanishes, and epsilon > 0."""
        epsilon = positive.formula.args[0]
        close = self.eventually(steps.instance(with_epsilon(vanishing), [epsilon], positive))
        return rules.restate(close, relation(Term("abs", function_in(vanishing)), "<", epsilon))

    def named(self, term: Term) -> Theorem:
        """name == term, with a new name. That keeps the term from being multiplied out."""
        array = Term("array", label=f"_f{next(self._numbers)}")
        meaning = statement([X], [], relation(Term("entry", array, X), "==", term))

        def forget(none: Theorem) -> Theorem:
            unnamed = rules.specialize(none, Term("bind", X, term))
            itself = rules.generalize(X, rules.combine(relation(term, "==", term)))
            return rules.detach(unnamed, rules.restate(itself, unnamed.formula.args[0]))

        self._introduced.append((array, [meaning], forget))
        return rules.specialize(rules.assume(meaning), X)

    def always(self, fact: Theorem) -> tuple[Theorem, Theorem]:
        """That the fact holds of all x beyond one threshold, and that this is positive."""
        used = sorted((a for a in fact.assumptions if X in a.free), key=lambda a: a.order)
        threshold = Term("+", ONE, ZERO, *(past.args[1] for past in used))
        signs = {past: Product(1, [self._positive[past.args[1]]]) for past in used}
        far = rules.assume(relation(X, ">", threshold))
        for past in used:
            others = (sign for other, sign in signs.items() if other is not past)
            passed = rules.combine(past, products=[Product(1, [far]), Product(1), *others])
            fact = rules.detach(rules.discharge(past, fact), passed)
        positive = relation(threshold, ">", 0)
        law = rules.generalize(X, rules.discharge(far.formula, fact))
        return law, rules.combine(positive, products=[Product(1), *signs.values()])

    def vanishing(self, term: Term, *premises: Theorem, fact: Theorem | None = None) -> Theorem:
        """That the term vanishes, by a law. Its last premise may be a fact about large x."""
        last = [self.always(fact)[0]] if fact else []
        return follows(self.context, vanishes(term), *premises, *last)

    def closed(self, theorem: Theorem) -> Theorem:
        """The theorem, which mentions neither x nor a name, with no assumption about names."""
        goal = theorem.formula
        clash = steps.contradiction(theorem, rules.assume(steps.opposite(goal)))
        for name, assumed, remove in reversed(self._introduced):
            if not clash.assumptions.isdisjoint(assumed):
                for formula in reversed(assumed):
                    clash = rules.discharge(formula, clash)
                clash = remove(rules.generalize(name, clash))
        return steps.by_contradiction(goal, clash)
