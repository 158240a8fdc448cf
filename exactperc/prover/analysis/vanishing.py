"""Proves that an expansion vanishes, from the laws of limits and of growth."""

from fractions import Fraction
from typing import TYPE_CHECKING

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import (
    UNIT,
    Monomial,
    Polynomial,
    by_order,
    canonical,
    normal,
    of_atoms,
)
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import ONE, ZERO, Term, lift, relation
from exactperc.prover import steps
from exactperc.prover.algebra.monomials import atoms
from exactperc.prover.analysis.horizon import (
    X,
    coefficients,
    function_in,
    vanishes,
)
from exactperc.prover.analysis.laws import exp, exp_positive, follows, shown

if TYPE_CHECKING:
    from exactperc.prover.analysis.expansions import Expander


class Vanishing:
    def __init__(self, expander: "Expander") -> None:
        self._expander, self.context, self.horizon = expander, expander.context, expander.horizon
        self._known: dict[Term, Theorem] = {}

    def named(self, polynomial: Polynomial) -> Theorem:
        """name == polynomial, with a new name that is then known to vanish too."""
        vanishing, meaning = self.of(polynomial), self.horizon.named(polynomial.as_term())
        name = meaning.formula.args[0]
        self._known[name] = self.horizon.vanishing(name, vanishing, fact=meaning)
        return meaning

    def of(self, polynomial: Polynomial) -> Theorem:
        """That an expansion vanishes, each of whose monomials does."""
        parts = []
        for moving, coefficient in coefficients(polynomial).items():
            part = self._product_vanishes(moving)
            parts.append(self._times(coefficient.as_term(), part) if coefficient - UNIT else part)
        parts = parts or [self._times(ZERO, self.grows(self._expander.variable))]
        while len(parts) > 1:  # pair by pair, which keeps most of the sums short
            first, second, *parts = parts
            both = function_in(first) + function_in(second)
            parts.append(self.horizon.vanishing(both, first, second))
        return rules.restate(parts[0], vanishes(polynomial.as_term()))

    def _times(self, constant: Term, vanishing: Theorem) -> Theorem:
        return self.horizon.vanishing(constant * function_in(vanishing), vanishing)

    def _product_vanishes(self, moving: Monomial) -> Theorem:
        key = of_atoms(*moving).as_term()
        if key not in self._known:
            *others, last = sorted(moving, key=lambda atom: atom in self._expander.bounded)
            if not others:
                fact = self._falls(last.args[0])
            elif last in self._expander.bounded:
                first = self._product_vanishes(tuple(others))
                product = function_in(first) * last
                fact = self.horizon.vanishing(product, first, fact=self._expander.bounded[last])
            else:
                first, second = map(self._product_vanishes, (tuple(others), (last,)))
                product = function_in(first) * function_in(second)
                fact = self.horizon.vanishing(product, first, second)
            self._known[key] = fact
        return self._known[key]

    def grows(self, term: Term) -> Theorem:
        """That exp(-term) vanishes, for the variable or one of its repeated logarithms."""
        key = exp(-term)
        if key not in self._known:
            if term is self._expander.variable:
                low = shown(self.context, -term, "<", ONE - X) if term is X else None
                low = low or steps.instance(rules.axiom("floor_above"), [X])
                fact = steps.restated(low, relation(-term, "<", ONE - X))
                self._known[key] = self.horizon.vanishing(key, fact=fact)
            else:
                (inner,) = term.args
                fact = steps.restated(
                    self._expander.as_scale(inner), relation(exp(term), "==", inner)
                )
                self._known[key] = self.horizon.vanishing(key, self.grows(inner), fact=fact)
        return self._known[key]

    def _falls(self, exponent: Term) -> Theorem:
        """That exp(exponent) vanishes."""
        logarithms = sorted(atoms(normal(exponent)), key=by_order)
        first, last = logarithms[0], logarithms[-1]
        is_tower = all(self._expander.depth(atom) is not None for atom in logarithms)
        if is_tower and not normal(exponent + first):
            fact = self.grows(first)
        elif is_tower and not normal(exponent + first - last):
            fact = self._beats_logarithm(first, last)
        else:
            leading = self._expander.leading(exponent)
            c, grown = leading.coefficient, leading.exponent
            negative = self._expander.constants.positive(-c)
            below = Product(1, [negative, exp_positive(self.context, grown), leading.above_half])
            goal = relation(exponent, "<=", c / 2 * exp(grown))
            bound = rules.combine(goal, [(UNIT * -1, leading.fact)], [below])
            return self._faster(bound)
        return rules.restate(fact, vanishes(exp(exponent)))

    def _faster(self, bound: Theorem) -> Theorem:
        """From exponent <= c*s, where c < 0 and the scale s grows."""
        exponent, (c, scale) = bound.formula.args[0], bound.formula.args[1].args
        falling = -scale.args[0]
        slower = self._product_vanishes((canonical(self._expander.scale(falling)),))
        slower = rules.restate(slower, vanishes(exp(falling)))
        negative = steps.restated(self._expander.constants.positive(-c), relation(c, "<", 0))
        return self.horizon.vanishing(exp(exponent), slower, negative, fact=bound)

    def _beats_logarithm(self, first: Term, last: Term) -> Theorem:
        """exp(last - first) vanishes, where `last` is a repeated logarithm of `first`."""
        (inner,) = last.args
        if inner is first:
            law = follows(self.context, relation(last - exp(last), "<=", -exp(last) / 2))
            goal = relation(last - first, "<=", lift(Fraction(-1, 2)) * exp(last))
            bound = rules.combine(
                goal, [(UNIT, self._expander.as_scale(first))], [Product(1, [law])]
            )
            return self._faster(bound)
        halves = [last - inner, inner - first]
        both = self._product_vanishes(
            tuple(canonical(self._expander.scale(half)) for half in halves)
        )
        law = steps.instance(rules.axiom("exp_add"), halves)
        fact = steps.restated(law, relation(exp(last - first), "==", function_in(both)))
        return self.horizon.vanishing(exp(last - first), both, fact=fact)
