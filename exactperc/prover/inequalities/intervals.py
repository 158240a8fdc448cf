"""Interval arithmetic whose every step the kernel can check.

The bounds are found at once, and proved only when asked for, so that a bound which turns out too
wide costs little.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, reduce
from itertools import product
from typing import NamedTuple

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, gap, normal, of_atoms
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import FALSE, PI, Rational, Term, lift, relation
from exactperc.prover import steps
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.inequalities import Effort
from exactperc.prover.inequalities.clearing import of_sum
from exactperc.prover.inequalities.region import Region, required
from exactperc.prover.steps import Stuck

_SERIES_ERROR = 2e-12  # that of the shipped series between -1 and 1, with room for rounding
_INVERSE_ERROR = 1e-9  # wider, since a bound on an inverse is checked by the function itself
_LARGEST_ARGUMENT, _LEAST_WIDTH = 256, 2**-200
_INVERSES: dict[str, Callable[[float], float]] = {
    "log": math.log,
    "sqrt": math.sqrt,
    "atan": math.atan,
}


class Interval(NamedTuple):
    """`proofs` gives two theorems, whose gaps are value - low and high - value."""

    value: Polynomial
    low: Fraction
    high: Fraction
    proofs: Callable[[], tuple[Theorem, Theorem]]


def _interval(
    value: Polynomial,
    low: Rational | float,
    high: Rational | float,
    prove: Callable[[Term], Theorem],
) -> Interval:
    """Rounded outwards, so that numbers stay short and the width is never zero."""
    try:
        below = Fraction(math.nextafter(low, -math.inf) - _LEAST_WIDTH)
        above = Fraction(math.nextafter(high, math.inf) + _LEAST_WIDTH)
    except OverflowError:
        raise Stuck(FALSE) from None

    @cache
    def proofs() -> tuple[Theorem, Theorem]:
        term = value.as_term()
        return prove(relation(term, ">=", below)), prove(relation(term, "<=", above))

    return Interval(value, below, above, proofs)


def _with_slack(goal: Term, products: list[Product], *zeros: tuple[Polynomial, Theorem]) -> Theorem:
    """The goal, whose gap is these terms plus a constant that is not negative."""
    rest = reduce(Polynomial.__sub__, map(Product.value, products), gap(goal))
    for factor, equation in zeros:
        rest -= factor * gap(equation.formula)
    slack = rest.terms.get((), 0)
    return rules.combine(goal, zeros, [*products, *([Product(slack)] if slack else [])])


def between(value: Polynomial, low: Fraction, high: Fraction, *facts: Theorem) -> Interval:
    """From facts that imply these bounds linearly."""
    known = Arithmetic(facts)
    return _interval(value, low, high, lambda goal: required(known.prove(goal, Effort.LINEAR)))


def times(a: Interval, b: Interval) -> Interval:
    """A product is a weighted mean of its values at the four corners."""
    corners = [x * y for x, y in product((a.high, a.low), (b.high, b.low))]
    area = (a.high - a.low) * (b.high - b.low)

    def prove(goal: Term) -> Theorem:
        facts = product(a.proofs(), b.proofs())
        weights = (abs(corner - goal.args[1].label) / area for corner in corners)
        return rules.combine(goal, products=list(map(Product, weights, facts)))

    return _interval(a.value * b.value, min(corners), max(corners), prove)


def _error_of_erf(x: float) -> float:
    """The series' first omitted term, or the distance between Mills's bounds, if that is less."""
    omitted = x**33 / (33 * math.factorial(16))
    between_bounds = math.exp(-x * x) / (x + 2 * x**3) if x > 1 else math.inf
    return _INVERSE_ERROR * 10 + min(omitted, between_bounds)


class Box:
    """Bounds on some variables, from which those on any elementary function of them follow."""

    def __init__(self, region: Region, given: dict[Term, Interval] | None = None) -> None:
        self._region, self._known = region, dict(given or {})
        self._constants: dict[Term, Interval] = {}

    def where(self, variable: Term, bounds: Interval) -> "Box":
        box = Box(self._region, {variable: bounds})
        box._constants = self._constants
        return box

    def prove(self, goal: Term) -> Theorem | None:
        if goal.head in ("==", "!="):
            return None
        bounds = self.enclose(gap(goal))
        if gap(goal).constant() is not None:
            holds = gap(goal).terms.get((), 0) > 0 or not (gap(goal) or rules.is_strict(goal))
            return _with_slack(goal, []) if holds else None
        return _with_slack(goal, [Product(1, bounds.proofs()[:1])]) if bounds.low > 0 else None

    def enclose(self, polynomial: Polynomial) -> Interval:
        parts = [(c, reduce(times, map(self._atom, m))) for m, c in polynomial.terms.items() if m]
        constant = polynomial.terms.get((), 0)
        low = constant + sum(min(c * part.low, c * part.high) for c, part in parts)
        high = constant + sum(max(c * part.low, c * part.high) for c, part in parts)

        def prove(goal: Term) -> Theorem:
            is_upper = goal.head == "<="
            used = [Product(max(c, -c), [part.proofs()[(c > 0) == is_upper]]) for c, part in parts]
            return _with_slack(goal, used)

        return _interval(polynomial, low, high, prove)

    def _atom(self, atom: Term) -> Interval:
        known = self._known if atom.free or atom in self._known else self._constants
        if atom not in known:
            known[atom] = self._function(atom)
        return known[atom]

    def _function(self, atom: Term) -> Interval:
        if atom is PI:
            return self._by_law(atom, math.pi, math.pi, _INVERSE_ERROR)
        if atom.head not in ("/", "exp", "erf", "sin", "cos", *_INVERSES):
            raise Stuck(FALSE)
        x = self.enclose(normal(atom.args[-1]))
        if atom.head == "/":
            return self._reciprocal(atom, x)
        if inverse := _INVERSES.get(atom.head):
            if x.low <= 0 and atom.head != "atan":
                raise Stuck(FALSE)
            return self._by_law(atom, inverse(float(x.low)), inverse(float(x.high)), _INVERSE_ERROR)
        if max(-x.low, x.high) > _LARGEST_ARGUMENT:
            raise Stuck(FALSE)
        if atom.args[0].head == "number":
            return self._at_a_number(atom)
        return self._circular(atom, x) if atom.head in ("sin", "cos") else self._rising(atom, x)

    def _by_law(self, atom: Term, low: float, high: float, error: float) -> Interval:
        def prove(goal: Term) -> Theorem:
            return required(next(self._region.laws(goal, self.prove), None))

        wider = low - error * (1 + abs(low)), high + error * (1 + abs(high))
        return _interval(of_atoms(atom), *wider, prove)

    def _reciprocal(self, atom: Term, x: Interval) -> Interval:
        if x.low <= 0 <= x.high:
            raise Stuck(FALSE)

        def prove(goal: Term) -> Theorem:
            side = 1 if x.low > 0 else -1
            sign = _with_slack(
                steps.about(x.value * side, ">"), [Product(1, [x.proofs()[x.low < 0]])]
            )
            nonzero = steps.nonzero(
                relation(atom.args[1], "!=", 0), Product(1, [sign]), UNIT * side
            )
            inverse = steps.instance(rules.axiom("reciprocal"), [atom.args[1]], nonzero)
            is_lower, bound = goal.head == ">=", abs(goal.args[1].label)
            scaled = _with_slack(
                steps.about(gap(goal) * gap(sign.formula), ">="),
                [Product(bound, [x.proofs()[is_lower]])],
                (UNIT * (side if is_lower else -side), inverse),
            )
            return rules.combine(goal, products=[Product(1, [scaled])], scale=[sign])

        return _interval(of_atoms(atom), 1 / x.high, 1 / x.low, prove)

    def _at_a_number(self, atom: Term) -> Interval:
        """By a series, after the argument has been halved often enough."""
        x = Fraction(atom.args[0].label)
        value = getattr(math, atom.head)(x)
        if atom.head == "erf" and x >= 0:
            return self._by_law(atom, value, value, _error_of_erf(float(x)))
        if atom.head == "erf":
            opposite = lift(-x)
            equation = required(
                self._region.law(Term("erf", -opposite), "==", -Term("erf", opposite))
            )
        elif abs(x) <= 1:
            return self._by_law(atom, value, value, _SERIES_ERROR)
        else:
            equation = required(of_sum(self._region, atom.head, lift(x / 2), lift(x / 2)))
        same = self.enclose(of_atoms(atom) - gap(equation.formula))

        def prove(goal: Term) -> Theorem:
            is_upper = goal.head == "<="
            zero = (UNIT * (-1 if is_upper else 1), equation)
            return _with_slack(goal, [Product(1, [same.proofs()[is_upper]])], zero)

        return _interval(of_atoms(atom), same.low, same.high, prove)

    def _moved(self, law: Term, x: Interval) -> Product:
        """A law that compares a function at x with its value at one end of x's interval."""
        known = Arithmetic(x.proofs())
        facts = self._region.laws(law, lambda premise: known.prove(premise, Effort.LINEAR))
        return Product(1, [required(next(facts, None))])

    def _rising(self, atom: Term, x: Interval) -> Interval:
        first, last = (Term(atom.head, lift(end)) for end in (x.low, x.high))

        def prove(goal: Term) -> Theorem:
            is_upper = goal.head == "<="
            law = relation(atom, "<=", last) if is_upper else relation(first, "<=", atom)
            end = self._atom(last if is_upper else first).proofs()[is_upper]
            return _with_slack(goal, [self._moved(law, x), Product(1, [end])])

        return _interval(of_atoms(atom), self._atom(first).low, self._atom(last).high, prove)

    def _circular(self, atom: Term, x: Interval) -> Interval:
        angle, start = atom.args[0], lift(x.low)
        first, width = self._atom(Term(atom.head, start)), x.high - x.low

        def prove(goal: Term) -> Theorem:
            is_upper = goal.head == "<="
            change = angle - start if is_upper else start - angle
            law = self._moved(relation(atom - Term(atom.head, start), goal.head, change), x)
            facts = first.proofs()[is_upper], x.proofs()[True]
            return _with_slack(goal, [law, *(Product(1, [fact]) for fact in facts)])

        return _interval(of_atoms(atom), first.low - width, first.high + width, prove)
