"""Expands a term for large x, with a theorem that it equals its expansion.

An expansion is a polynomial in four kinds of atom: constants; scales such as exp(-2 log x) or
exp(exp(log x)), of which a monomial has at most one; small atoms, which vanish; and bounded ones,
which lie between -1 and 1. A small atom names a term with an expansion of its own, which takes its
place only if the leading terms cancel.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import (
    UNIT,
    Monomial,
    Polynomial,
    by_order,
    canonical,
    gap,
    normal,
    of_atoms,
    total,
)
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import ONE, ZERO, Term, lift, relation
from exactperc.prover import steps
from exactperc.prover.algebra.equations import Equations, Pivot, Reduction
from exactperc.prover.algebra.monomials import atoms, quotient
from exactperc.prover.analysis import nested
from exactperc.prover.analysis.constants import Constants
from exactperc.prover.analysis.horizon import (
    Horizon,
    X,
    beyond,
    coefficients,
    some_positive,
    vanishes,
)
from exactperc.prover.analysis.laws import (
    chain,
    exp,
    exp_positive,
    follows,
    log,
    needed,
    nonzero,
    size,
)
from exactperc.prover.analysis.vanishing import Vanishing
from exactperc.prover.inequalities import inequality
from exactperc.prover.rewriting.signs import Sign
from exactperc.prover.steps import Stuck

_MOST_MONOMIALS = 2  # in the expansion of one atom
_HALF = lift(Fraction(1, 2))


class Leading(NamedTuple):
    """`fact` says that a term is coefficient * exp(exponent) * factor. The factor tends to 1."""

    coefficient: Term
    exponent: Term
    factor: Term
    fact: Theorem
    above_half: Theorem  # of the factor


class Parts(NamedTuple):
    """`fact` says that a term is the sum of these. What is `large` has constant coefficients."""

    large: Polynomial
    constant: Polynomial
    bounded: Polynomial
    small: Polynomial
    fact: Theorem


class Expander:
    """`variable` is x or floor(x). `step` says that an atom equals a simpler term."""

    def __init__(
        self,
        constants: Constants,
        variable: Term,
        order: int,
        step: Callable[["Expander", Term], Theorem],
    ) -> None:
        self.constants, self.context = constants, constants.context
        self.variable, self.order, self._step = variable, order, step
        self.horizon = Horizon(self.context)
        self.vanishing = Vanishing(self)
        self.small: dict[Term, Theorem] = {}  # each small atom equals its expansion
        self.taylor_errors: set[Term] = set()
        self.needs_more_terms = False
        self.bounded: dict[Term, Theorem] = {}
        self._scales: set[Term] = set()
        self._expanded: dict[Term, Theorem] = {}
        self._leading: dict[Term, Leading] = {}
        self._logarithms: dict[Term, Theorem] = {}

    def unsettled(self, polynomial: Polynomial) -> Stuck:
        """A bounded atom leads. If it is the error of a Taylor polynomial, a longer one may do."""
        self.needs_more_terms |= not self.taylor_errors.isdisjoint(atoms(polynomial))
        return Stuck(vanishes(polynomial.as_term()))

    # Atoms

    def scale(self, exponent: Term) -> Term:
        """exp(exponent). That must be made of growing scales and of log x, log log x and so on."""
        self._scales.add(canonical(exp(exponent)))
        return exp(exponent)

    def depth(self, term: Term) -> int | None:
        """0 for the variable, 1 for its logarithm, and so on; None for any other term."""
        inner = self.depth(term.args[0]) if term.head == "log" else None
        return 0 if term is self.variable else None if inner is None else inner + 1

    def as_scale(self, term: Term) -> Theorem:
        """term == exp(log(term)), for the variable or one of its repeated logarithms."""
        if term not in self._logarithms:
            negative = some_positive(lambda d: beyond(d, relation(-term, "<", 0)))
            below = self.horizon.eventually(
                follows(self.context, negative, self.vanishing.grows(term))
            )
            positive = steps.restated(below, relation(term, ">", 0))
            law = steps.instance(rules.axiom("exp_log"), [term], positive)
            goal = relation(term, "==", self.scale(log(term)))
            self._logarithms[term] = steps.restated(law, goal)
        return self._logarithms[term]

    def named_small(self, polynomial: Polynomial) -> Theorem:
        """name == polynomial, for an expansion that vanishes. A short one is its own name."""
        term = polynomial.as_term()
        if not polynomial or term in self.small:
            return rules.combine(relation(term, "==", term))
        for meaning in self.small.values():
            if meaning.formula.args[1] is term:
                return meaning
        meaning = self.vanishing.named(polynomial)
        self.small[meaning.formula.args[0]] = meaning
        return meaning

    def estimate(self, atom: Term, value: Term, error: Term, *given: Theorem) -> Theorem:
        """By the law which says that the atom is within the error of the value."""
        close = relation(size(atom - value), "<=", size(error))
        return self.estimated(follows(self.context, close, *given))

    def estimated(self, close: Theorem) -> Theorem:
        """a == b + B*c with a new bounded atom B, from |a - b| <= |c|."""
        (error,), (bound,) = (side.args for side in close.formula.args)
        divisor = bound + Term("delta", bound, ZERO)
        never_zero = follows(self.context, relation(divisor, "!=", 0))
        inverse = steps.instance(rules.axiom("reciprocal"), [divisor], never_zero)
        meaning = self.horizon.named(error / divisor)
        name = meaning.formula.args[0]
        zeros = [(normal(divisor), meaning), (normal(error), inverse)]
        share = rules.combine(relation(name * divisor, "==", error), zeros)
        self.bounded[name] = follows(self.context, relation(size(name), "<=", 1), close, share)
        product = follows(self.context, relation(name * bound, "==", error), close, share)
        exact, opposite = error.args
        return steps.restated(product, relation(exact, "==", name * bound - opposite))

    # Expanding

    def expansion(self, term: Term) -> Reduction:
        found = Reduction(normal(term))
        for atom in atoms(found.remainder):
            if X in atom.free and not self._is_final(atom):
                self._replace(found, atom, self._of_atom(atom))
        self._tidy(found)
        return found

    def _is_final(self, atom: Term) -> bool:
        return atom in self._scales or atom in self.small or atom in self.bounded

    def _of_atom(self, atom: Term) -> Theorem:
        if atom not in self._expanded:
            is_logarithm = self.depth(atom) is not None
            step = self.as_scale(atom) if is_logarithm else self._step(self, atom)
            if gap(step.formula):
                simpler = step.formula.args[1]
                step = chain(step, self._compact(simpler))
            elif not self._is_final(atom):
                raise Stuck(step.formula)
            self._expanded[atom] = step
        return self._expanded[atom]

    def _compact(self, term: Term) -> Theorem:
        """The term equals its expansion, in which one name stands for all that follows the
        leading monomial. Products of long expansions would otherwise be longer still."""
        found = self.expansion(term)
        parts = coefficients(found.remainder)
        if len(parts) > _MOST_MONOMIALS and self.small.keys() & set(atoms(found.remainder)):
            with suppress(Stuck):
                top = self._largest(map(self._exponent, parts))
                steady = [m for m in parts if self._exponent(m) is top and not self._is_small(m)]
                if [len(moving) for moving in steady] == [int(top is not ZERO)]:
                    fact = self.leading(found.remainder.as_term()).fact
                    short = fact.formula.args[1]
                    return chain(
                        _equation(term, found), fact, _equation(short, self.expansion(short))
                    )
        return _equation(term, found)

    def _replace(self, found: Reduction, atom: Term, equal: Theorem) -> None:
        if gap(equal.formula):
            step = Equations([], [Pivot(equal, atom, 1, UNIT)]).reduce(found.remainder)
            found.remainder = step.remainder
            found.zeros += step.zeros
            self._merge_scales(found)

    def _merge_scales(self, found: Reduction) -> None:
        merged = []
        for monomial, c in found.remainder.terms.items():
            scales = [atom for atom in monomial if atom in self._scales and X in atom.free]
            rest = Polynomial([(tuple(atom for atom in monomial if atom not in scales), c)])
            while len(scales) > 1:
                exponents = [scales.pop().args[0] for _ in range(2)]
                law = steps.instance(rules.axiom("exp_add"), exponents)
                found.zeros.append((rest * of_atoms(*scales) * -1, law))
                scales.append(canonical(self.scale(exponents[0] + exponents[1])))
            merged.append(rest * of_atoms(*scales))
        found.remainder = total(merged)

    def _tidy(self, found: Reduction) -> None:
        """Merge the scales, and simplify the coefficients so that those that are zero go."""
        self._merge_scales(found)
        tidied = []
        for moving, coefficient in coefficients(found.remainder).items():
            simpler, factor = self.constants.simplified(coefficient), of_atoms(*moving)
            found.zeros += [(multiple * factor, fact) for multiple, fact in simpler.zeros]
            tidied.append(simpler.remainder * factor)
        found.remainder = total(tidied)

    def _refine(self, found: Reduction, among: Iterable[Monomial]) -> None:
        """In each of these monomials, one small factor gives way to its expansion.

        The oldest is the quickest to bring out a smaller scale, after which the rest can stay.
        """
        parts, changes = coefficients(found.remainder), []
        for moving in among:
            if atom := next((atom for atom in self.small if atom in moving), None):
                rest = parts[moving] * of_atoms(*quotient(moving, (atom,)) or ())
                changes.append((rest, self.small[atom]))
        if not changes:
            raise self.unsettled(found.remainder)
        found.remainder -= total(rest * gap(meaning.formula) for rest, meaning in changes)
        found.zeros += changes
        self._tidy(found)

    # Comparing

    def _exponent(self, monomial: Monomial) -> Term:
        return next((atom.args[0] for atom in monomial if atom in self._scales), ZERO)

    def _is_small(self, monomial: Monomial) -> bool:
        return any(atom in self.small for atom in monomial)

    def direction(self, exponent: Term) -> int:
        """1 if exp(exponent) grows, -1 if it vanishes, and 0 if it is 1."""
        parts = coefficients(normal(exponent))
        if not parts:
            return 0
        if all(self.depth(atom) is not None for (atom,) in parts):
            leading = parts[min(parts, key=lambda monomial: by_order(monomial[0]))].as_term()
        else:
            leading = self.leading(exponent).coefficient
        if not (sign := self.constants.sign(leading)):
            raise Stuck(relation(leading, "!=", 0))
        return sign.side

    def _largest(self, exponents: Iterable[Term]) -> Term:
        return reduce(lambda a, b: a if self.direction(a - b) > 0 else b, dict.fromkeys(exponents))

    def parts(self, term: Term) -> Parts:
        found = self.expansion(term)
        while True:
            kinds: list[list[Polynomial]] = [[], [], [], []]
            large, constant, bounded, small = kinds
            open_ended = []
            for moving, coefficient in coefficients(found.remainder).items():
                direction = self.direction(self._exponent(moving))
                if direction > 0:
                    kind = large
                    open_ended += [moving] * (len(moving) > 1)
                elif direction < 0 or self._is_small(moving):
                    kind = small
                else:
                    kind = bounded if moving else constant
                kind.append(coefficient * of_atoms(*moving))
            if not open_ended:
                a, b, c, d = map(total, kinds)
                return Parts(a, b, c, d, _equation(term, found))
            self._refine(found, open_ended)

    def leading(self, term: Term) -> Leading:
        term = canonical(term)
        if term not in self._leading:
            self._leading[term] = self._find_leading(term)
        return self._leading[term]

    def _find_leading(self, term: Term) -> Leading:
        found = self.expansion(term)
        while True:
            parts = coefficients(found.remainder)
            if not parts:
                raise Stuck(relation(term, "!=", 0))
            top = self._largest(map(self._exponent, parts))
            largest = [moving for moving in parts if self._exponent(moving) is top]
            steady = [moving for moving in largest if not self._is_small(moving)]
            if steady and self.bounded.keys().isdisjoint(a for m in steady for a in m):
                break
            self._refine(found, [] if steady else largest)
        c = parts[steady[0]].as_term()
        inverse = steps.instance(rules.axiom("reciprocal"), [c], self.constant_nonzero(c))
        rest = found.remainder - parts[steady[0]] * of_atoms(*steady[0])
        relative = rest.as_term() * (ONE / c) * self.scale(-top)
        expanded = self.expansion(relative)
        meaning = self.named_small(expanded.remainder)
        w = meaning.formula.args[0]
        # rest is c*exp(top)*w, since c/c and exp(top)*exp(-top) are 1.
        first, one = normal(c * self.scale(top)), self._exp_zero()
        zeros = [*found.zeros, *((first * factor, fact) for factor, fact in expanded.zeros)]
        opposite = steps.instance(rules.axiom("exp_add"), [top, -top])
        zeros += [(first * -1, meaning), (rest * normal(exp(top) * exp(-top)) * -1, inverse)]
        zeros += [(rest, opposite), (rest * -1, one)]
        zeros += [(normal(c) * -1, one)] * (top is ZERO)
        fact = rules.combine(relation(term, "==", Term("*", c, exp(top), ONE + w)), zeros)
        return Leading(c, top, ONE + w, fact, self._above_half(w))

    def _above_half(self, w: Term) -> Theorem:
        goal = relation(ONE + w, ">", ONE / 2)
        if w is ZERO:
            return rules.combine(goal, products=[Product(_HALF.label)])
        half = rules.combine(relation(ONE / 2, ">", 0), products=[Product(_HALF.label)])
        return follows(self.context, goal, self.horizon.within(self.vanishing.of(normal(w)), half))

    def _exp_zero(self) -> Theorem:
        return follows(self.context, relation(exp(ZERO), "==", 1))

    def constant_nonzero(self, c: Term) -> Theorem:
        if fact := self.context.establish(relation(c, "!=", 0)):
            return fact
        sign = self.constants.sign(c)
        return needed(sign and nonzero(c, *sign))

    def sign(self, term: Term) -> Sign:
        """The strict sign that the term has for large x."""
        leading = self.leading(term)
        if not (sign := self.constants.sign(leading.coefficient)):
            raise Stuck(relation(leading.coefficient, ">", 0))
        facts = [sign.fact, exp_positive(self.context, leading.exponent), positive_factor(leading)]
        goal = relation(term if sign.side > 0 else -term, ">", 0)
        zeros = [(UNIT * sign.side, leading.fact)]
        return Sign(sign.side, rules.combine(goal, zeros, [Product(1, facts)]))

    def positive(self, term: Term) -> Theorem:
        side, fact = self.sign(term)
        return needed(fact if side > 0 else None)

    def holds(self, formula: Term) -> Theorem:
        """A comparison that is true for large x."""
        if formula.head == "implies" and formula.args[0].is_comparison:
            with suppress(Stuck):
                return rules.discharge(formula.args[0], self.holds(formula.args[1]))
            premise = rules.assume(formula.args[0])
            clash = steps.contradiction(premise, self.holds(steps.opposite(premise.formula)))
            return rules.discharge(premise.formula, rules.absurd(clash, formula.args[1]))
        if not formula.is_comparison:
            return self.context.establish(formula) or nested.condition(self.context, formula)
        if formula.head == "==" or X not in gap(formula).as_term().free:
            return self.context.establish(formula) or inequality(self.context, formula)
        side, fact = self.sign(gap(formula).as_term())
        if formula.head == "!=":
            return steps.nonzero(formula, Product(1, [fact]), UNIT * side)
        return steps.restated(needed(fact if side > 0 else None), formula)

    def conclusion(self, law: Theorem) -> Theorem:
        """Of a law whose premises hold for large x."""
        while law.formula.head == "implies":
            law = rules.detach(law, self.holds(law.formula.args[0]))
        return law


def positive_factor(leading: Leading) -> Theorem:
    products = [Product(1, [leading.above_half]), Product(_HALF.label)]
    return rules.combine(relation(leading.factor, ">", 0), products=products)


def _equation(term: Term, found: Reduction) -> Theorem:
    return rules.combine(relation(term, "==", found.remainder.as_term()), found.zeros)
