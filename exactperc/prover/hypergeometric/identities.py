"""Proves an identity between hypergeometric terms, by putting it over one denominator."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, reduce
from math import prod
from operator import or_
from typing import NamedTuple

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import (
    UNIT,
    Monomial,
    Polynomial,
    normal,
    of_atoms,
    total,
)
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import ONE, ZERO, Term, is_integer, lift, relation
from exactperc.prover import steps
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.monomials import atoms, from_flint, ratio, to_flint
from exactperc.prover.hypergeometric.shifts import Shifts
from exactperc.prover.rewriting.signs import SignedContext
from exactperc.prover.steps import Stuck

Zeros = list[tuple[Polynomial, Theorem]]


class Quotient(NamedTuple):
    """Something times all the factors `below` is `top`. `prove` gives that equation."""

    top: Polynomial
    below: Counter[Term]
    prove: Callable[[], Theorem]

    @property
    def bottom(self) -> Polynomial:
        return _product(self.below)


def _product(factors: Counter[Term]) -> Polynomial:
    return prod(map(normal, factors.elements()), start=UNIT)


def _quotient(
    term: Term, top: Polynomial, below: Counter[Term], zeros: Callable[[], Zeros]
) -> Quotient:
    def prove() -> Theorem:
        cleared = Term("*", ONE, term, *below.elements())
        return rules.combine(relation(cleared, "==", top.as_term()), zeros())

    return Quotient(top, below, cache(prove))


def irreducible_factors(polynomial: Polynomial) -> Counter[Term]:
    names = atoms(polynomial)
    _, found = to_flint(polynomial, names).factor() if names else (1, [])
    return Counter({from_flint(factor, names).as_term(): int(power) for factor, power in found})


class Quotients:
    """The algebra is done at once. Side conditions are looked at only if a proof is asked for."""

    def __init__(self, context: SignedContext, terms: Iterable[Term]) -> None:
        self._context, self._shifts = context, Shifts(context, terms)
        self._of_atom = cache(self._find_for_atom)

    def of(self, term: Term) -> Quotient:
        groups: dict[Monomial, list[Polynomial]] = defaultdict(list)
        for monomial, c in normal(term).terms.items():
            changing = tuple(atom for atom in monomial if self._of_atom(atom))
            groups[changing].append(of_atoms(*(a for a in monomial if a not in changing)) * c)
        parts = [(total(rest), self._of_product(changing)) for changing, rest in groups.items()]
        below = reduce(or_, (part.below for _, part in parts), Counter[Term]())
        weighted = [(factor * _product(below - part.below), part) for factor, part in parts]
        top = total(weight * part.top for weight, part in weighted)
        return _quotient(term, top, below, lambda: [(w, part.prove()) for w, part in weighted])

    def _of_product(self, factors: Monomial) -> Quotient:
        if not factors:
            return _quotient(ONE, UNIT, Counter(), list)
        first, rest = self._of_atom(factors[0]), self._of_product(factors[1:])
        if first is None:
            raise ValueError("this atom has no step")
        others = of_atoms(*factors[1:])
        return _quotient(
            Term("*", ONE, *factors),
            first.top * rest.top,
            first.below + rest.below,
            lambda: [(others * rest.bottom, first.prove()), (first.top, rest.prove())],
        )

    def _find_for_atom(self, atom: Term) -> Quotient | None:
        if atom.head == "/":
            return self._of_reciprocal(atom)
        if not (step := self._shifts.step(atom)):
            return None
        value = self.of(step.value)
        return _quotient(
            atom,
            value.top,
            value.below,
            lambda: [(value.bottom, _needed(step.prove(), atom)), (UNIT, value.prove())],
        )

    def _of_reciprocal(self, atom: Term) -> Quotient:
        divisor = self.of(atom.args[1])
        if not divisor.top:
            raise Stuck(relation(atom.args[1], "!=", 0))
        below = irreducible_factors(divisor.top)
        scale = ratio(_product(below), divisor.top) or Fraction(1)

        def zeros() -> Zeros:
            nonzero = _needed(_nonzero(self._context, atom.args[1]), atom)
            inverse = steps.instance(rules.axiom("reciprocal"), [atom.args[1]], nonzero)
            return [(divisor.bottom * scale, inverse), (of_atoms(atom) * -scale, divisor.prove())]

        return _quotient(atom, divisor.bottom * scale, below, zeros)


def _needed(fact: Theorem | None, about: Term) -> Theorem:
    if fact is None:
        raise Stuck(relation(about, "==", about), remark="a side condition on this was not shown")
    return fact


def _nonzero(context: SignedContext, term: Term) -> Theorem | None:
    goal = relation(term, "!=", 0)
    if (fact := context.establish(goal)) or not is_integer(term):
        return fact
    # An odd number such as 2k - 1 is on one side of 0 or the other.
    try:
        return steps.split(
            relation(term, ">", 0), lambda side: _needed(context.plus(side).establish(goal), term)
        )
    except Stuck:
        return None


@cache
def _cancellation() -> Theorem:
    x, y = Term("real", label="x"), Term("real", label="y")
    zero, nonzero = rules.assume(relation(x * y, "==", 0)), rules.assume(relation(y, "!=", 0))
    law = rules.combine(relation(x, "==", 0), [(normal(y), zero)], scale=[nonzero])
    for premise in (nonzero, zero):
        law = rules.discharge(premise.formula, law)
    return rules.generalize(x, rules.generalize(y, law))


def cancelled(context: SignedContext, fact: Theorem, term: Term, factors: list[Term]) -> Theorem:
    """That the term is 0, from the fact that its product with these factors is."""
    products = [term]
    for factor in factors:
        products.append(products[-1] * factor)
    fact = steps.restated(fact, relation(products.pop(), "==", 0))
    for factor in reversed(factors):
        nonzero = _needed(_nonzero(context, factor), factor)
        fact = steps.instance(_cancellation(), [products.pop(), factor], fact, nonzero)
    return fact


def identity(context: SignedContext, goal: Term, known: Zeros | None = None) -> Theorem:
    """The equation, if its two sides differ by these multiples of known ones. Raises Stuck."""
    left, right = goal.args
    multiples = (m.as_term() * (f.formula.args[0] - f.formula.args[1]) for m, f in known or [])
    difference = left - Term("+", right, ZERO, *multiples)
    found = Quotients(context, [difference]).of(difference)
    zeros = [(UNIT, _vanishing(context, found.top, goal))] if found.top else []
    cleared = found.prove()
    zero = rules.combine(relation(cleared.formula.args[0], "==", 0), [(UNIT, cleared), *zeros])
    proof = cancelled(context, zero, difference, [*found.below.elements()])
    return rules.combine(goal, [(UNIT, proof), *(known or [])])


def _vanishing(context: SignedContext, numerator: Polynomial, goal: Term) -> Theorem:
    """What is left may vanish by the conditions, or since (-1)^n squared is 1."""
    signs = [atom for atom in atoms(numerator) if atom.head == "^" and atom.args[0] is lift(-1)]
    squares = (fact for sign in signs for fact in context.marked_for(sign, unfolding=False) if fact)
    equations = [f for f in (*squares, *context.comparisons) if f.formula.head == "=="]
    proof = Arithmetic(equations).eliminate(steps.about(numerator, "==")) if equations else None
    if not proof:
        raise Stuck(goal)
    return proof
