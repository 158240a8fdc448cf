"""Proves a comparison from other comparisons, with every function left uninterpreted."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from math import prod

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, by_order, gap
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import FALSE, Term, negation, relation
from exactperc.prover import steps
from exactperc.prover.algebra.equations import Equations, division, substitution
from exactperc.prover.algebra.inequalities import Effort, Inequalities
from exactperc.prover.algebra.monomials import atoms, factors, in_lowest_terms, ratio
from exactperc.prover.steps import about

_MOST_TERMS_BOTH_WAYS = 8
_SIDES = ((">", UNIT), ("<", UNIT * -1))


class Arithmetic:
    def __init__(self, facts: Iterable[Theorem], squares: Iterable[Polynomial] = ()) -> None:
        self._facts, self._squares = list(facts), list(squares)
        self._orderings = [fact for fact in self._facts if fact.formula.head != "=="]
        self._nonzero = [fact for fact in self._facts if fact.formula.head == "!="]
        self.equations = Equations(f for f in self._facts if f.formula.head == "==").solve(
            substitution
        )
        self._plain = Inequalities(self.equations, self._orderings, self._squares)

    @cached_property
    def _cleared(self) -> Inequalities:
        """The same facts with denominators cleared, the outermost first."""
        unsolved = sorted(
            self.equations.unsolved,
            key=lambda equation: [*map(by_order, atoms(gap(equation.formula)))],
            reverse=True,
        )
        equations = Equations(unsolved, self.equations.pivots)
        equations.solve(partial(division, prove=self._sign_of_product))
        return Inequalities(equations, self._orderings, self._squares)

    def _views(self) -> Iterator[Inequalities]:
        yield self._plain
        if self.equations.unsolved:
            yield self._cleared

    def prove(self, goal: Term, most: Effort = Effort.PRODUCTS) -> Theorem | None:
        if goal.head == "==":
            return self.eliminate(goal) or self._from_both_sides(goal, most)
        if goal.head == "!=":
            return self._difference(goal, most)
        for effort in list(Effort)[: most + 1]:
            for view in self._views():
                if effort == Effort.PRODUCTS and (proof := self._by_factors(goal, view)):
                    return proof
                if proof := view.prove(goal, effort):
                    return proof
        return self._by_nonzero(goal, most)

    def simplest(self, polynomial: Polynomial) -> tuple[Term, Term]:
        """A numerator and a denominator, alike for polynomials that the equations make equal."""
        top, bottom = self.equations.reduce(polynomial).remainder, UNIT
        if any(atom.head == "/" for atom in atoms(top)):
            cleared = self._cleared.equations.reduce(top)
            top, bottom = in_lowest_terms(cleared.remainder, Product(1, cleared.scale).value())
        return top.as_term(), bottom.as_term()

    def eliminate(self, goal: Term) -> Theorem | None:
        """An equation, from the equations alone."""
        for view in self._views():
            reduction = view.equations.reduce(gap(goal))
            if not reduction.remainder:
                return rules.combine(goal, reduction.zeros, scale=reduction.scale)
        for fact in self._nonzero:
            # A factor that is not zero can be cancelled.
            reduction = view.equations.reduce(gap(goal) * Product(1, [fact]).value())
            if not reduction.remainder:
                return rules.combine(goal, reduction.zeros, scale=[fact, *reduction.scale])
        return None

    def _from_both_sides(self, goal: Term, most: Effort) -> Theorem | None:
        left, right = goal.args
        # Products are costly, and hardly ever close an equation of which much is left.
        if len(self.equations.reduce(gap(goal)).remainder.terms) > _MOST_TERMS_BOTH_WAYS:
            most = min(most, Effort.LINEAR)
        below = self.prove(relation(left, "<=", right), most)
        above = below and self.prove(relation(right, "<=", left), most)
        return below and above and steps.from_both_sides(goal, below, above)

    def _difference(self, goal: Term, most: Effort) -> Theorem | None:
        if proof := self._sign_of_product(goal):
            return proof
        for comparison, cofactor in _SIDES:
            if sign := self.prove(Term(comparison, *goal.args), min(most, Effort.SIGNS)):
                return steps.nonzero(goal, Product(1, [sign]), cofactor)
        denied = Arithmetic([rules.assume(negation(goal)), *self._facts], self._squares)
        contradiction = denied.prove(FALSE, most)
        return contradiction and steps.by_contradiction(goal, contradiction)

    def _sign_of_product(self, goal: Term) -> Theorem | None:
        return self._sign(goal) or self._by_factors(goal, self._plain)

    def _sign(self, goal: Term) -> Theorem | None:
        """A quick look for a sign, which never needs denominators cleared."""
        if goal.head != "!=":
            return self._plain.prove(goal, Effort.LINEAR) or self._plain.prove(goal, Effort.SIGNS)
        for comparison, cofactor in _SIDES:
            if sign := self._sign(Term(comparison, *goal.args)):
                return steps.nonzero(goal, Product(1, [sign]), cofactor)
        wanted = self.equations.reduce(gap(goal))
        for fact in self._nonzero:
            known = self.equations.reduce(gap(fact.formula))
            if (times := ratio(known.remainder, wanted.remainder)) is not None:
                zero = wanted.of(rules.assume(negation(goal)))
                equal = rules.combine(negation(fact.formula), [(UNIT * times, zero), *known.zeros])
                return steps.by_contradiction(goal, steps.contradiction(fact, equal))
        return None

    def _by_factors(self, goal: Term, view: Inequalities) -> Theorem | None:
        """The sign of a product, from the signs of its factors."""
        reduction = view.equations.reduce(gap(goal))
        found = factors(reduction.remainder)
        if sum(power for _, power in found) < 2:
            return None
        root, signs = UNIT, []
        wanted: list[tuple[str, ...]]
        for factor, power in found:
            if goal.head in ("<=", ">="):
                root *= prod([factor] * (power // 2), start=UNIT)
                wanted = [(">=", "<=")] * (power % 2)
            elif goal.head == "!=":
                wanted = [("!=",)] * power
            else:
                wanted = [("!=",)] * (power // 2) + [(">", "<")] * (power % 2)
            for comparisons in wanted:
                sign = next(filter(None, (self._sign(about(factor, c)) for c in comparisons)), None)
                if sign is None:
                    return None
                signs.append(sign)
        value = Product(1, signs, root).value()
        if goal.head == "!=":
            weight = ratio(reduction.remainder * reduction.remainder, value) or 1
            zero = reduction.of(rules.assume(negation(goal)))
            contradiction = rules.combine(
                FALSE, [(reduction.remainder * -1, zero)], [Product(weight, signs)]
            )
            return steps.by_contradiction(goal, contradiction)
        weight = ratio(reduction.remainder, value) or 0
        return (
            rules.combine(goal, reduction.zeros, [Product(weight, signs, root)], reduction.scale)
            if weight > 0
            else None
        )

    def _by_nonzero(self, goal: Term, most: Effort) -> Theorem | None:
        """Use a fact a != b: it fails if a == b follows, and it makes a <= b strict."""
        for fact in self._nonzero:
            for view in self._views():
                reduction = view.equations.reduce(gap(fact.formula))
                if not reduction.remainder:
                    equation = rules.combine(
                        negation(fact.formula), reduction.zeros, scale=reduction.scale
                    )
                    return rules.absurd(steps.contradiction(fact, equation), goal)
            for low, high in (fact.formula.args, fact.formula.args[::-1]):
                if weak := self._plain.prove(relation(low, "<=", high), Effort.LINEAR):
                    strict = relation(low, "<", high)
                    reverse = steps.restated(
                        rules.assume(negation(strict)), relation(high, "<=", low)
                    )
                    equal = steps.from_both_sides(relation(low, "==", high), weak, reverse)
                    clash = steps.contradiction(fact, steps.restated(equal, negation(fact.formula)))
                    others = [other for other in self._facts if other is not fact]
                    sharper = [*others, steps.by_contradiction(strict, clash)]
                    return Arithmetic(sharper, self._squares).prove(goal, most)
        return None
