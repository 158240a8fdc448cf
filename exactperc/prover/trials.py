"""Chooses the numbers at which to try a statement. A bad choice is harmless."""

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain, count, islice, pairwise, product
from math import floor, prod
from typing import Any

from flint import fmpq, fmpq_poly

from exactperc.exact.precision import working_precision
from exactperc.kernel.instances.evaluation import Evaluator, Values
from exactperc.kernel.instances.values import NoValue
from exactperc.kernel.logic.rules import gap
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import Rational, Term, lift, subterms
from exactperc.prover.algebra.monomials import atoms, degree
from exactperc.prover.syntax.statements import Statement

Choices = dict[Term, list[Rational]]

BITS = 256
_IN_ORDER = 3_000  # trials taken smallest first; the rest are drawn at random
_LARGER = (20, 30, 50, 64, 100, 1000, 10**6)
_FAR = (300, 3000, 10**4, 30_000, 10**5, 10**9, 10**15, 10**30, 10**100, 10**1000)
_FRACTIONS = (*(Fraction(1, n) for n in (2, 3, 10, 1000)), Fraction(3, 2), Fraction(9, 10))
_MOST_WRITTEN, _HIGHEST_DEGREE, _LONGEST_COEFFICIENT = 20, 8, 200


@dataclass
class Array:
    """Entries fixed by the trial's number. Those that are read are remembered, to be shown."""

    name: str
    trial: int
    read: dict[tuple[int, ...], Fraction] = field(default_factory=dict)

    def __call__(self, indices: tuple[int, ...]) -> Fraction:
        entry = random.Random(f"{self.name} {self.trial} {hash(indices)}").randint(-2, 3)
        scale = (1, 1, Fraction(1, 2), 100)[self.trial % 4 if self.trial > 100 else 0]
        return self.read.setdefault(indices, Fraction(entry * scale))


def truth(formula: Term, values: Values, most_terms: int = 2_000) -> bool | None:
    """Whether the formula holds at these values; None if that cannot be told."""
    with suppress(NoValue), working_precision(BITS):
        return Evaluator(most_terms).truth(formula, values)
    return None


def choices(problem: Statement, *, far: bool) -> Choices:
    """For each variable: small numbers, then larger ones, less any that a condition bars."""
    formulas = [*problem.givens, *problem.conclusions]
    numbers = (abs(t.label) for f in formulas for t in subterms(f) if t.head == "number")
    written = list(dict.fromkeys(numbers))[:_MOST_WRITTEN]
    near = [floor(number) + step for number in written for step in (0, 1, -1, 2, 3)]
    larger = sorted([*near, *written, *_LARGER, *(_FAR if far else ())])
    signed = [s * size for size in (0, 1, 2, *_FRACTIONS, *range(3, 13), *larger) for s in (1, -1)]
    found = {}
    for variable in (v for v in problem.variables if v.head != "array"):
        turning = _turning_points(variable, formulas if far else problem.givens)
        own = [given for given in problem.givens if given.free == {variable}]
        found[variable] = [
            number
            for number in dict.fromkeys([*signed, *turning])
            if variable.head == "real" or number.denominator == 1
            if all(truth(given, {variable: number}) for given in own)
        ]
    return found


def trials(problem: Statement, options: Choices) -> Iterator[Values]:
    pools, draw = list(options.values()), random.Random(0)
    arrays = [variable for variable in problem.variables if variable.head == "array"]
    shells = (
        [pool[i] for pool, i in zip(pools, ranks, strict=True)]
        for reach in range(max(map(len, pools), default=1))
        for ranks in product(*(range(min(len(pool), reach + 1)) for pool in pools))
        if max(ranks, default=0) == reach
    )
    drawn = ([pool[floor(len(pool) * draw.random() ** 2)] for pool in pools] for _ in count())
    more = all(pools) and (arrays or prod(map(len, pools)) > _IN_ORDER)
    # Every variable at its largest, which neither order would come to.
    ends = [[max(pool) for pool in pools]] if all(pools) and len(pools) > 2 else []
    in_turn = chain(islice(shells, _IN_ORDER), ends, drawn if more else ())
    for trial, numbers in enumerate(in_turn):
        values = dict(zip(options, numbers, strict=True))
        yield {**values, **{array: Array(array.label, trial) for array in arrays}}


def moved(values: Values, condition: Term) -> Iterator[Values]:
    """The values, with one variable moved to about where the condition begins to hold."""
    numbers = {v: lift(values[v]) for v in values if v in condition.free and v.head != "array"}
    for variable in numbers:
        alone = substitute(condition, {v: n for v, n in numbers.items() if v is not variable})
        for number in _turning_points(variable, [alone]):
            yield {**values, variable: number}


def _turning_points(variable: Term, comparisons: list[Term]) -> list[Rational]:
    """Numbers at, beside and between the roots of the comparisons that are polynomials in it."""
    roots = sorted({root for c in comparisons if c.free == {variable} for root in _roots(c)})
    beside = [floor(root) + step for root in roots for step in (0, 1, -1)]
    between = [(low + high) / 2 for low, high in pairwise(roots)]
    return [*beside, *([*roots, *between] if variable.head == "real" else ())]


def _roots(comparison: Term) -> list[Fraction]:
    """Close to the real roots, and at them if they are simple fractions."""
    polynomial = gap(comparison)
    if atoms(polynomial) != list(comparison.free) or degree(polynomial) > _HIGHEST_DEGREE:
        return []
    coefficients = [fmpq(0)] * (degree(polynomial) + 1)
    for monomial, c in polynomial.terms.items():
        coefficients[len(monomial)] = fmpq(c.numerator, c.denominator)
    if max(c.height_bits() for c in coefficients) > _LONGEST_COEFFICIENT:
        return []
    with working_precision(BITS):
        found: list[Any] = fmpq_poly(coefficients).complex_roots()
        close = [root.real.mid().fmpq() for root, _ in found if root.imag == 0]
    return [Fraction(int(root.p), int(root.q)).limit_denominator(10**9) for root in close]
