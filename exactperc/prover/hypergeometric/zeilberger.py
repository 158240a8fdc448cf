"""Proposes a certificate by Zeilberger's algorithm, of which Gosper's is the case of one summand.

Given F_0(k), ..., F_J(k), it finds c_0 != 0, c_1, ..., c_J free of k, and G, with
c_0 F_0(k) + ... + c_J F_J(k) = G(k + 1) - G(k). See chapters 5 and 6 of Petkovsek, Wilf and
Zeilberger, "A = B". Nothing here is trusted: the kernel replays that identity.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import zip_longest
from typing import NamedTuple

from flint import fmpq_mpoly

from exactperc.kernel.logic.polynomials import UNIT, Polynomial, normal, of_atoms, total
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import ONE, ZERO, Term
from exactperc.prover.algebra.monomials import atoms, from_flint, to_flint
from exactperc.prover.hypergeometric.identities import Quotient, Quotients
from exactperc.prover.hypergeometric.rational import (
    Ratio,
    coefficients,
    lcm,
    shifted,
    solution,
    whole_number,
)
from exactperc.prover.hypergeometric.shifts import factorial, inverse, is_factorial, is_inverse
from exactperc.prover.rewriting.signs import SignedContext

_HIGHEST_DEGREE, _FURTHEST_POLE = 40, 8
Kind = frozenset[tuple[Term, int]]  # the atoms that hold the index, with their powers
Fraction = tuple[Polynomial, Polynomial]


class Certificate(NamedTuple):
    weights: list[Polynomial]
    antidifferences: list[Term]  # G, for each sum


class _NotHypergeometric(Exception):
    pass


def certificate(context: SignedContext, k: Term, sums: list[list[Term]]) -> Certificate | None:
    """Each of `sums` holds F_0, ..., F_J. One set of weights serves them all."""
    try:
        similar = [(i, *found) for i, s in enumerate(sums) for found in _by_kind(context, k, s)]
        growths = [_growth(context, k, kind) for _, kind, _ in similar]
    except _NotHypergeometric:
        return None
    fractions = [*growths, *(fraction for _, _, each in similar for fraction in each)]
    bases = [
        normal(arg)
        for _, kind, _ in similar
        for atom, _ in kind
        for arg in atom.args
        if arg.kind == "n"
    ]
    used = (atom for p in (*bases, *(p for f in fractions for p in f)) for atom in atoms(p))
    names = list(dict.fromkeys([k, *used]))

    def ratio(fraction: Fraction) -> Ratio:
        return Ratio.of(*(to_flint(polynomial, names) for polynomial in fraction))

    equations = [
        _GosperEquation([*map(ratio, each)], ratio(growth))
        for (_, _, each), growth in zip(similar, growths, strict=True)
    ]
    # The unknowns are each equation's polynomial, and then the weights with c_0 last.
    one, count = to_flint(UNIT, names), len(sums[0])
    width, rows, start = sum(e.unknowns for e in equations) + count, [], 0
    for equation in equations:
        after = width - count - start - equation.unknowns
        rows += [[*[one * 0] * start, *x, *[one * 0] * after, *c] for x, c in equation.rows()]
        start += equation.unknowns
    found = solution(rows, one, width)
    if found is None:
        return None
    values, parts = iter(found), [[ZERO, ZERO] for _ in sums]
    for (i, kind, _), equation in zip(similar, equations, strict=True):
        multiplier = equation.multiplier([next(values) for _ in range(equation.unknowns)])
        parts[i] += [_without_poles(kind, multiplier, names)] if multiplier.top else []
    weights = [from_flint(weight, names) for weight in values][::-1]
    return Certificate(weights, [Term("+", *each) for each in parts])


def _by_kind(
    context: SignedContext, k: Term, summands: list[Term]
) -> Iterator[tuple[Kind, list[Fraction]]]:
    """Split each summand into parts that are rational multiples of one another."""
    quotients = Quotients(context, summands)
    split = [_parts(quotients.of(summand), k) for summand in summands]
    for kind in dict.fromkeys(kind for parts in split for kind in parts):
        yield kind, [parts.get(kind, (Polynomial(), UNIT)) for parts in split]


def _parts(quotient: Quotient, k: Term) -> dict[Kind, Fraction]:
    def holds_index(atom: Term) -> bool:
        return bool(atom.args) and k in atom.free

    below, bottom = Counter[Term](), UNIT
    for factor in quotient.below.elements():
        if atoms(normal(factor)) == [factor] and holds_index(factor):
            below[factor] += 1
        elif any(map(holds_index, atoms(normal(factor)))):
            raise _NotHypergeometric
        else:
            bottom *= normal(factor)
    tops = defaultdict(list)
    for monomial, c in quotient.top.terms.items():
        powers = Counter(filter(holds_index, monomial))
        powers.subtract(below)
        kind = frozenset((atom, power) for atom, power in powers.items() if power)
        tops[kind].append(of_atoms(*(atom for atom in monomial if not holds_index(atom))) * c)
    return {kind: (total(terms), bottom) for kind, terms in tops.items()}


def _factors(kind: Kind) -> list[Term]:
    def reciprocal(atom: Term) -> Term:
        return inverse(atom.args[1]) if is_factorial(atom) else ONE / atom

    ordered = sorted(kind, key=lambda pair: pair[0].order)
    return [
        atom if power > 0 else reciprocal(atom)
        for atom, power in ordered
        for _ in range(abs(power))
    ]


def _growth(context: SignedContext, k: Term, kind: Kind) -> Fraction:
    """H(k + 1)/H(k), for the product H of these atoms."""
    here = Term("*", ONE, ONE, *_factors(kind))
    (_, (following, current)), *others = _by_kind(context, k, [substitute(here, {k: k + 1}), here])
    if others:
        raise _NotHypergeometric
    return following[0] * current[1], following[1] * current[0]


class _GosperEquation:
    """a(k) x(k + 1) - b(k - 1) x(k) = c(k) (c_0 p_0(k) + ... + c_J p_J(k)), for a polynomial x."""

    def __init__(self, multiples: list[Ratio], growth: Ratio) -> None:
        self._common = reduce(lcm, (multiple.bottom for multiple in multiples))
        self._a, b, self._c = _gosper_form(growth.times(self._common, shifted(self._common, 1)))
        self._b = shifted(b, -1)
        self._sides = [self._c * m.top * (self._common / m.bottom) for m in reversed(multiples)]
        self.unknowns = min(max(self._degree() + 1, 0), _HIGHEST_DEGREE)

    def _degree(self) -> int:
        """The highest degree that x can have."""
        a, b = coefficients(self._a), coefficients(self._b)
        right = max(len(coefficients(side)) for side in self._sides)
        if len(a) != len(b) or a[-1] != b[-1]:
            return right - max(len(a), len(b))
        # The leading terms cancel, and at one degree so do the next.
        special = whole_number(b[-2] - a[-2], a[-1]) if a[1:] else 0
        return max(right - len(a) + 1, special or 0)

    def rows(self) -> Iterator[tuple[tuple[fmpq_mpoly, ...], tuple[fmpq_mpoly, ...]]]:
        """For each power of k: the factors of x's coefficients, and of the weights."""
        k = self._a.context().gens()[0]
        left = [self._a * (k + 1) ** i - self._b * k**i for i in range(self.unknowns)]
        columns = map(coefficients, [*left, *(-side for side in self._sides)])
        for row in zip_longest(*columns, fillvalue=k * 0):
            yield row[: self.unknowns], row[self.unknowns :]

    def multiplier(self, x: list[fmpq_mpoly]) -> Ratio:
        """G over H."""
        k = self._a.context().gens()[0]
        polynomial = sum((c * k**i for i, c in enumerate(x)), k * 0)
        return Ratio.of(self._b * polynomial, self._c * self._common)


def _gosper_form(growth: Ratio) -> tuple[fmpq_mpoly, fmpq_mpoly, fmpq_mpoly]:
    """The growth as a(k)/b(k) c(k + 1)/c(k), where no b(k + h), h >= 0, shares a factor with a."""
    a, b, c = growth.top, growth.bottom, growth.top**0
    pairs = ((f, g) for f, _ in a.factor()[1] for g, _ in b.factor()[1])
    for h in sorted({h for f, g in pairs if (h := _distance(f, g)) and 0 < h <= _HIGHEST_DEGREE}):
        common = a.gcd(shifted(b, h))
        a, b = a / common, b / shifted(common, -h)
        for back in range(1, h + 1):
            c *= shifted(common, -back)
    return a, b, c


def _distance(first: fmpq_mpoly, second: fmpq_mpoly) -> int | None:
    """The only h for which first(k) could be a multiple of second(k + h)."""
    f, g = coefficients(first), coefficients(second)
    if len(f) != len(g) or len(f) < 2:
        return None
    return whole_number(f[-2] * g[-1] - g[-2] * f[-1], f[-1] * g[-1] * (len(f) - 1))


def _without_poles(kind: Kind, multiplier: Ratio, names: list[Term]) -> Term:
    """G, with the multiplier's poles taken into its factors, so that it is more widely defined."""

    def flint(term: Term) -> fmpq_mpoly:
        return to_flint(normal(term), names)

    def divides(factor: fmpq_mpoly, polynomial: fmpq_mpoly) -> bool:
        return not factor.is_constant() and not polynomial.gcd(factor).is_constant()

    def has_pole(start: Term, direction: int) -> bool:
        return any(
            divides(flint(start) + direction * i, multiplier.bottom) for i in range(_FURTHEST_POLE)
        )

    factors = []
    for factor in _factors(kind):
        n = factor.args[-1]
        if is_inverse(factor):
            while has_pole(n + 1, 1):
                n, multiplier = n + 1, multiplier.times(flint(n + 1))
            factor = inverse(n)
        elif is_factorial(factor):
            while has_pole(n, -1):
                n, multiplier = n - 1, multiplier.times(flint(n))
            while divides(flint(n + 1), multiplier.top):
                n, multiplier = n + 1, multiplier.times(flint(ONE), flint(n + 1))
            factor = factorial(n)
        elif factor.head == "^":
            base = flint(factor.args[0])
            while not base.is_constant() and not multiplier.top % base:
                n, multiplier = n + 1, multiplier.times(flint(ONE), base)
            factor = factor.args[0] ** n
        factors.append(factor)
    top, bottom = (from_flint(p, names).as_term() for p in (multiplier.top, multiplier.bottom))
    return Term("*", ONE, top / bottom, *factors)
