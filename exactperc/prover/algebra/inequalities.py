"""Refuting a set of inequalities: find products of them that add up to 0 > 0."""

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import combinations, combinations_with_replacement, islice
from math import ceil, gcd, lcm
from typing import NamedTuple

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Monomial, Polynomial, gap, of_atoms
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import FALSE, ZERO, Term, negation, relation
from exactperc.prover.algebra.cone import cancelling_weights
from exactperc.prover.algebra.equations import Equations
from exactperc.prover.algebra.monomials import completed_squares, quotient, square_root
from exactperc.prover.steps import about, by_contradiction, instance

_MOST_COLUMNS = 500
_MOST_TERMS_IN_A_FACTOR = 40


class Effort(IntEnum):
    LINEAR = 0  # the facts themselves
    SIGNS = 1  # and the signs of their monomials
    PRODUCTS = 2  # and squares, products and multiples


class Column(NamedTuple):
    """A polynomial known to be nonnegative. Its facts are proved only if it is used."""

    value: Polynomial
    strict: bool
    facts: tuple[Callable[[], Theorem], ...] = ()
    root: Polynomial = UNIT
    multiple: tuple[Polynomial, Theorem] | None = None  # if it is a multiple of an equation

    def times(self, other: "Column") -> "Column":
        strict = self.strict and other.strict
        return Column(
            self.value * other.value, strict, self.facts + other.facts, self.root * other.root
        )


def _square(root: Polynomial) -> Column:
    return Column(root * root, bool(root.constant()), root=root)


_ONE = _square(UNIT)


class Inequalities:
    """Facts, all reduced by one set of equations."""

    def __init__(
        self, equations: Equations, facts: list[Theorem], squares: list[Polynomial]
    ) -> None:
        self.equations, self._facts, self._squares = equations, facts, squares
        self._atom_signs: dict[Term, Column | None] = {}
        self._monomial_signs: dict[Monomial, Column | None] = {}

    @cached_property
    def _bounds(self) -> list[Column]:
        columns = (self._column(fact) for fact in self._facts if fact.formula.head != "!=")
        return list({(frozenset(c.value.terms.items()), c.strict): c for c in columns}.values())

    @cached_property
    def _zeros(self) -> list[Column]:
        return list(self._multiples_of_zero([()]))

    def _column(self, fact: Theorem) -> Column:
        polynomial, strict = gap(fact.formula), rules.is_strict(fact.formula)
        rounded = _rounded(polynomial, strict)
        reduction = self.equations.reduce(rounded or polynomial)
        return Column(
            reduction.remainder,
            strict and not rounded,
            (lambda: reduction.of(_round(fact, rounded) if rounded else fact),),
        )

    def prove(self, goal: Term, effort: Effort) -> Theorem | None:
        """An inequality, or with FALSE as the goal, that the facts contradict one another."""
        denial = self._column(rules.assume(negation(goal)))
        columns = [_ONE, denial, *self._bounds, *self._zeros]
        if effort == Effort.PRODUCTS:
            columns += islice(self._products(denial), _MOST_COLUMNS)
        if effort >= Effort.SIGNS:
            monomials = dict.fromkeys(m for c in columns for m in c.value.terms if len(m) > 1)
            columns += filter(None, map(self._sign, monomials))
        weights = cancelling_weights([c.value for c in columns], [c.strict for c in columns])
        if weights is None:
            return None
        used = [(columns[j], weight) for j, weight in weights.items()]
        zeros = [(c.multiple[0] * weight, c.multiple[1]) for c, weight in used if c.multiple]
        products = [Product(w, [f() for f in c.facts], c.root) for c, w in used if not c.multiple]
        return by_contradiction(goal, rules.combine(FALSE, zeros, products))

    def _products(self, denial: Column) -> Iterator[Column]:
        """Likely helpers, the likeliest first."""
        roots = [self.equations.reduce(root).remainder for root in self._squares]
        squares = [*map(_square, [*roots, *completed_squares(denial.value * -1)])]
        for fact in self._facts:
            if fact.formula.head == "!=":
                yield self._column(
                    rules.combine(
                        about(Product(1, [fact]).value(), ">"), products=[Product(1, [fact])]
                    )
                )
        bounds = [c for c in (denial, *self._bounds) if any(c.value.terms)]
        small = [c for c in bounds if len(c.value.terms) <= _MOST_TERMS_IN_A_FACTOR]
        yield from squares
        yield from (a.times(b) for a, b in combinations_with_replacement(small, 2))
        yield from (a.times(b) for a in squares[: len(roots)] for b in small)
        targets = dict.fromkeys(m for c in bounds for m in c.value.terms)
        for bound in small:
            signs = map(self._sign, _quotients(targets, bound.value))
            yield from (bound.times(sign) for sign in signs if sign)
        for equation in self.equations.unsolved:
            yield from self._multiples_of_zero(
                _quotients(targets, gap(equation.formula)), [equation]
            )
        if len(small) <= 8:
            yield from (_product(three) for three in combinations(small, 3))

    def _multiples_of_zero(
        self, monomials: Iterable[Monomial], equations: list[Theorem] | None = None
    ) -> Iterator[Column]:
        for monomial in monomials:
            for equation in equations or self.equations.unsolved:
                for factor in (of_atoms(*monomial), of_atoms(*monomial) * -1):
                    yield Column(factor * gap(equation.formula), False, multiple=(factor, equation))

    def _sign(self, monomial: Monomial) -> Column | None:
        """The monomial or its negative, whichever is known to be nonnegative."""
        if monomial not in self._monomial_signs:
            self._monomial_signs[monomial] = self._find_sign(monomial)
        return self._monomial_signs[monomial]

    def _atom_sign(self, atom: Term) -> Column | None:
        if atom not in self._atom_signs:
            self._atom_signs[atom] = self._find_atom_sign(atom)
        return self._atom_signs[atom]

    def _find_sign(self, monomial: Monomial) -> Column | None:
        root, rest = square_root(monomial)
        signs = [self._atom_sign(atom) for atom in rest]
        for atom in root:
            sign = self._atom_sign(atom)
            signs.append(sign.times(sign) if sign else _square(of_atoms(atom)))
        known = [sign for sign in signs if sign]
        return _product(known) if len(known) == len(signs) else None

    def _mentions(self, atom: Term) -> bool:
        """Whether any fact could give the atom a sign."""
        known = [
            *(c.value for c in self._bounds),
            *(gap(e.formula) for e in self.equations.unsolved),
        ]
        solved = any(pivot.atom is atom for pivot in self.equations.pivots)
        return solved or any((atom,) in polynomial.terms for polynomial in known)

    def _find_atom_sign(self, atom: Term) -> Column | None:
        if not self._mentions(atom):
            return None
        for comparison in (">", ">=", "<", "<="):
            if fact := self.prove(relation(atom, comparison, 0), Effort.LINEAR):
                return Column(gap(fact.formula), "=" not in comparison, (lambda: fact,))
        return None


def _product(columns: Iterable[Column]) -> Column:
    return reduce(Column.times, columns)


def _quotients(targets: Iterable[Monomial], polynomial: Polynomial) -> Iterable[Monomial]:
    """The monomials that take one of the polynomial's terms to one of the targets."""
    found = (quotient(target, term) for target in targets for term in polynomial.terms if term)
    return dict.fromkeys(filter(None, found))


def sharpened(fact: Theorem) -> Theorem:
    """An inequality, made as strong as it can be if it speaks only of integers."""
    rounded = _rounded(gap(fact.formula), rules.is_strict(fact.formula))
    return _round(fact, rounded) if rounded else fact


@lru_cache(maxsize=1 << 12)
def _rounded(polynomial: Polynomial, strict: bool) -> Polynomial | None:
    """Over the integers, 2n - 1 >= 0 and n > 0 both mean n - 1 >= 0. None if nothing is gained."""
    varying = {m: c for m, c in polynomial.terms.items() if m}
    if not varying or not all(atom.head == "integer" for m in varying for atom in m):
        return None
    unit = Fraction(
        gcd(*(c.numerator for c in varying.values())),
        lcm(*(c.denominator for c in varying.values())),
    )
    constant = polynomial.terms.get((), 0) / unit
    if constant.denominator == 1 and not strict:
        return None
    return Polynomial(varying.items()) * (1 / unit) + UNIT * (ceil(constant) - 1)


def _round(fact: Theorem, rounded: Polynomial) -> Theorem:
    original, whole = gap(fact.formula), rounded + UNIT
    monomial = next(filter(None, rounded.terms))
    weight = Fraction(rounded.terms[monomial]) / original.terms[monomial]
    slack = (whole - original * weight).constant()
    products = [Product(weight, [fact]), *([Product(slack)] if slack else [])]
    positive = rules.combine(relation(0, "<", whole.as_term()), products=products)
    return instance(rules.axiom("discreteness"), [ZERO, whole.as_term()], positive)
