"""Chooses the numbers at which to try a statement."""

import random
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import chain, pairwise, product, takewhile
from math import floor, prod
from typing import Any

from flint import fmpq, fmpq_poly

from exactperc.exact.numbers import from_fmpq, to_fmpq
from exactperc.kernel.logic.polynomials import gap
from exactperc.kernel.logic.terms import Rational, Term, subterms
from exactperc.prover.algebra.monomials import atoms, degree
from exactperc.prover.refuting.trials import Place, Trial
from exactperc.prover.syntax.statements import Statement

Choices = dict[Term, list[Rational]]

SIMPLE: list[Rational] = [1, 2, -1, 3, Fraction(1, 2), -2, Fraction(1, 3), 0]
_IN_ORDER = 3_000  # trials taken smallest first; the rest are drawn at random
_LARGER = (20, 30, 50, 64, 100, 1000, 10**6)
_FAR = (300, 3000, 10**4, 30_000, 10**5, 10**9, 10**15, 10**30, 10**100, 10**1000)
_FRACTIONS = (*(Fraction(1, n) for n in (2, 3, 10, 1000)), Fraction(3, 2), Fraction(9, 10))
_MOST_WRITTEN, _HIGHEST_DEGREE, _LONGEST_COEFFICIENT = 20, 8, 200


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
        turning = turning_points(variable, formulas if far else problem.givens)
        own = [given for given in problem.givens if given.free == {variable}]
        found[variable] = [
            number
            for number in dict.fromkeys([*signed, *turning])
            if variable.head == "real" or number.denominator == 1
            if all(Trial({Place(variable): number}, {}).truth(given) for given in own)
        ] or [0]  # which the conditions may yet move
    return found


def in_order(options: Choices) -> Iterator[dict[Term, Rational]]:
    """Every choice, the smallest first."""
    pools = list(options.values())
    return (
        {variable: options[variable][i] for variable, i in zip(options, ranks, strict=True)}
        for reach in range(max(map(len, pools), default=1))
        for ranks in product(*(range(min(len(pool), reach + 1)) for pool in pools))
        if max(ranks, default=0) == reach
    )


def typical(options: Choices, draw: random.Random) -> dict[Term, Rational]:
    numbers = {}
    for variable, pool in options.items():
        liked = [2, 3, 2, 3, 1, 4] if variable.head == "integer" else pool[3:19]
        usual = [number for number in liked if number in pool]
        numbers[variable] = draw.choice(usual if usual and draw.random() < 0.8 else pool[:12])
    return numbers


def widely(options: Choices, draw: random.Random) -> Iterator[dict[Term, Rational]]:
    """Every choice if there are few. Otherwise the largest, and then any."""
    if 1 < prod(map(len, options.values())) <= _IN_ORDER:
        yield from in_order(options)
        return
    yield {variable: max(pool) for variable, pool in options.items()}
    while True:
        yield {v: pool[floor(len(pool) * draw.random() ** 2)] for v, pool in options.items()}


def entries(draw: random.Random, *, wide: bool) -> Callable[[tuple[int, ...]], Rational]:
    """An array, each of whose entries is drawn when it is first read."""
    kinds: list[list[Rational]] = [
        SIMPLE,
        SIMPLE,
        SIMPLE[:2],
        [100 * x for x in SIMPLE],
        [Fraction(x, 10) for x in SIMPLE],
    ]
    pool = draw.choice(kinds) if wide else SIMPLE
    return cache(lambda indices: draw.choice(pool))


def simpler(number: Fraction, pool: list[Rational] | None) -> Iterator[Rational]:
    """Numbers that would make a plainer counterexample, the plainest first."""
    magnitude = int(number).bit_length() * 3 // 10  # about the number of its digits
    rounded = (round(number, digits - magnitude) for digits in range(-1, 8))
    return takewhile(lambda other: other != number, chain(pool or [0, *SIMPLE], rounded))


def turning_points(variable: Term, comparisons: list[Term]) -> list[Rational]:
    """Numbers at, beside and between the roots of the comparisons that are polynomials in it."""
    roots = sorted({root for c in comparisons for root in _roots(c, variable)})
    beside = [floor(root) + step for root in roots for step in (0, 1, -1)]
    between = [(low + high) / 2 for low, high in pairwise(roots)]
    return [*beside, *([*roots, *between] if variable.head == "real" else ())]


def _roots(comparison: Term, variable: Term) -> list[Fraction]:
    """Close to the real roots, and at them if they are simple fractions."""
    if not comparison.is_comparison or comparison.free != {variable}:
        return []
    polynomial = gap(comparison)
    if atoms(polynomial) != list(comparison.free) or degree(polynomial) > _HIGHEST_DEGREE:
        return []
    coefficients = [fmpq(0)] * (degree(polynomial) + 1)
    for monomial, c in polynomial.terms.items():
        coefficients[len(monomial)] = to_fmpq(c)
    if max(c.height_bits() for c in coefficients) > _LONGEST_COEFFICIENT:
        return []
    found: list[Any] = fmpq_poly(coefficients).complex_roots()
    close = [root.real.mid().fmpq() for root, _ in found if root.imag == 0]
    return [from_fmpq(root).limit_denominator(10**9) for root in close]
