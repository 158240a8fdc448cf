"""Writes factorials, powers, sums and products whose arguments differ by a number in terms of one.

Each step only multiplies or adds, so it holds also where a binomial coefficient is 0: factorials
move down to the least among them, and their inverses move up to the greatest.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from exactperc.kernel.instances.closed_forms import BINOMIAL, FACTORIAL
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import applied
from exactperc.kernel.logic.terms import ONE, ZERO, Rational, Term, is_integer, relation
from exactperc.prover.algebra.inequalities import Effort
from exactperc.prover.algebra.monomials import atoms
from exactperc.prover.library import known_theory
from exactperc.prover.rewriting.rewriter import Rewriter
from exactperc.prover.rewriting.signs import SignedContext
from exactperc.prover.search.sums import axiom_at

_LONGEST_SHIFT = 30


class Step(NamedTuple):
    """An atom's value. `prove` gives the equation, or None if a side condition fails."""

    value: Term
    prove: Callable[[], Theorem | None]


@cache
def _inverse_factorial() -> Term:
    return known_theory().borrowed_functions["inverse_factorial"]


def factorial(n: Term) -> Term:
    return Term("call", FACTORIAL, n)


def is_factorial(term: Term) -> bool:
    return term.head == "call" and term.args[0] is FACTORIAL


def inverse(n: Term) -> Term:
    """1/n!, and 0 for a negative n."""
    return Term("call", _inverse_factorial(), ZERO, n)


def is_inverse(atom: Term) -> bool:
    return atom.head == "call" and atom.args[0] is _inverse_factorial()


def _split(term: Term) -> tuple[Term, Rational]:
    """The part that varies, and the number that is added to it."""
    offset = normal(term).terms.get((), 0)
    return (normal(term) - UNIT * offset).as_term(), offset


class Shifts:
    """The steps for all the atoms that these terms lead to."""

    def __init__(self, context: SignedContext, terms: Iterable[Term]) -> None:
        self.context, self._rewriter = context, Rewriter(context)
        self._least: dict[tuple[object, ...], Rational] = {}
        terms, before = list(terms), None
        while before != self._least:  # A step can bring an atom beyond the least so far.
            before = dict(self._least)
            self._survey(terms, set())

    def _survey(self, terms: Iterable[Term], seen: set[Term]) -> None:
        for atom in (atom for term in terms for atom in atoms(normal(term))):
            if atom not in seen:
                seen.add(atom)
                step = self.step(atom)
                self._survey([step.value] if step else atom.args[1:] * (atom.head == "/"), seen)

    def _is_past(self, family: tuple[object, ...], offset: Rational) -> bool:
        """Whether an atom lies beyond the least of its family, which it joins."""
        least = self._least[family] = min(self._least.get(family, offset), offset)
        return 0 < offset - least <= _LONGEST_SHIFT

    def _recalled(self, atom: Term, value: Term) -> Step:
        return Step(value, lambda: self.context.recall(relation(atom, "==", value)))

    def step(self, atom: Term) -> Step | None:
        match atom.head, atom.args:
            case "call", (definition, n, k) if definition is BINOMIAL:
                return self._recalled(atom, Term("*", factorial(n), inverse(k), inverse(n - k)))
            case "call", (definition, n) if definition is FACTORIAL:
                return self._factorial(n)
            case "call", (_, _, n) if is_inverse(atom):
                return self._inverse(atom, n)
            case "sum" | "product", _:
                return self._over_a_range(atom)
            case "^", (base, n) if is_integer(n) and not self.context.establish(
                relation(base, "!=", 0)
            ):
                if self._is_past((base, _split(n)[0]), _split(n)[1]):
                    value = base * base ** (n - 1)
                    return Step(value, lambda: self.context.axiom("power_step", x=base, n=n - 1))
            case "^" | "exp", _:
                equation = self._rewriter.equation(atom)
                return Step(equation.formula.args[1], lambda: equation) if equation else None
        return None

    def _factorial(self, n: Term) -> Step | None:
        at_zero, at_next = rules.unfold(FACTORIAL)
        varying, offset = _split(n)
        if n is ZERO:
            return Step(ONE, lambda: at_zero)
        self._is_past(("factorial", ZERO), 0)
        if not self._is_past(("factorial", varying), offset):
            return None
        return Step(n * factorial(n - 1), lambda: self.context.apply(at_next, [n - 1]))

    def _inverse(self, atom: Term, n: Term) -> Step | None:
        varying, offset = _split(n)
        if self.context.arithmetic.prove(relation(n, "<", 0), Effort.LINEAR):
            return self._recalled(atom, ZERO)
        # A factorial's argument is not negative, so from there on this is its plain reciprocal.
        natural = 0 if varying is ZERO else self._least.get(("factorial", varying))
        if natural is not None and offset >= natural:
            return self._recalled(atom, ONE / factorial(n))
        if self._is_past(("inverse", varying), -offset) or natural is not None:
            return self._recalled(atom, (n + 1) * inverse(n + 1))
        return None

    def _over_a_range(self, atom: Term) -> Step | None:
        """Peel off an end, until the range is empty or the narrowest of its family."""
        function, low, high = atom.args
        (start, first), (end, last) = _split(low), _split(high)
        join, nothing = ("+", ZERO) if atom.head == "sum" else ("*", ONE)
        family = (atom.head, function, start, end)
        if start is end and last < first:
            return Step(nothing, lambda: axiom_at(f"{atom.head}_empty", atom, self.context))
        if (
            last - first < _LONGEST_SHIFT
            if start is end
            else self._is_past((*family, "high"), last)
        ):
            rest = Term(join, Term(atom.head, function, low, high - 1), applied(function, high))
            return Step(rest, lambda: axiom_at(f"{atom.head}_last", atom, self.context))
        if atom.head == "sum" and self._is_past((*family, "low"), -first):
            return self._recalled(
                atom, applied(function, low) + Term("sum", function, low + 1, high)
            )
        return None
