"""The normal form: a polynomial with rational coefficients, whose atoms are all other terms.

Terms with one normal form have one value. It uses the ring laws, the linearity of finite sums
and of expectation, and the renaming of bound variables, and nothing else. Limits and integrals
are not linear here, since the parts of one that exists need not exist.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from math import prod
from operator import attrgetter
from types import MappingProxyType
from typing import NoReturn

from exactperc.kernel.logic import effort
from exactperc.kernel.logic.substitution import applied, fresh
from exactperc.kernel.logic.terms import ONE, ZERO, Rational, Term, lift, relation
from exactperc.kernel.rejection import require

Monomial = tuple[Term, ...]  # sorted, with an atom repeated as often as its power
by_order = attrgetter("order")
_WORD_BITS = 64  # arithmetic on shorter integers is too quick to be worth timing


class Polynomial:
    __slots__ = ("terms",)
    terms: MappingProxyType[Monomial, Rational]

    def __init__(self, terms: Iterable[tuple[Monomial, Rational]] = ()) -> None:
        total: dict[Monomial, Rational] = {}
        for monomial, coefficient in terms:
            value = total[monomial] = total.get(monomial, 0) + coefficient
            if type(value) is not int or value.bit_length() > _WORD_BITS:
                effort.afford_number(*value.as_integer_ratio())
        effort.check_time()
        # Asking for the denominator also keeps floats out.
        exact = {m: c.numerator if c.denominator == 1 else c for m, c in total.items() if c}
        object.__setattr__(self, "terms", MappingProxyType(exact))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("polynomials are immutable")

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return total([self, other])

    def __sub__(self, other: "Polynomial") -> "Polynomial":
        return self + other * -1

    def __mul__(self, other: "Polynomial | Rational") -> "Polynomial":
        if not isinstance(other, Polynomial):
            is_one = type(other) is int and other == 1
            return self if is_one else Polynomial((m, c * other) for m, c in self.terms.items())
        if self is UNIT or other is UNIT:
            return other if self is UNIT else self
        effort.afford(len(self.terms) * len(other.terms), effort.SIZE, "the size of a product")
        return Polynomial(
            (_times(m, n), c * d) for m, c in self.terms.items() for n, d in other.terms.items()
        )

    def constant(self) -> Rational | None:
        """The polynomial's value, if it has no atoms."""
        return None if any(self.terms) else self.terms.get((), 0)

    def as_term(self) -> Term:
        """The one term that stands for this polynomial."""
        summands = [
            _joined("*", [lift(c)] * (c != 1) + _powers(m), ONE) for m, c in self.terms.items()
        ]
        return _joined("+", sorted(summands, key=by_order, reverse=True), ZERO)


UNIT = Polynomial([((), 1)])


def total(polynomials: Iterable[Polynomial]) -> Polynomial:
    return Polynomial(item for polynomial in polynomials for item in polynomial.terms.items())


def of_atoms(*atoms: Term) -> Polynomial:
    return Polynomial([(_times(atoms, ()), 1)])


@lru_cache(maxsize=1 << 15)
def normal(term: Term) -> Polynomial:
    match term.head:
        case "number":
            return Polynomial([((), term.label)])
        case "+":
            return total(map(normal, term.args))
        case "-":
            return normal(term.args[0]) * -1
        case "*":
            return prod(map(normal, term.args[1:]), start=normal(term.args[0]))
        case "/":
            top, bottom = map(normal, term.args)
            divisor = bottom.constant()
            return top * (1 / Fraction(divisor) if divisor else of_atoms(ONE / bottom.as_term()))
        case "^":
            return _power(*map(normal, term.args))
        case "sum" | "labellings" | "mean":
            return _linear(term)
    require(term.kind == "n", "not a number")
    return of_atoms(Term(term.head, *map(canonical, term.args), label=term.label))


@lru_cache(maxsize=1 << 12)
def gap(comparison: Term) -> Polynomial:
    """The polynomial that a comparison says is zero, nonzero, nonnegative or positive."""
    require(comparison.is_comparison, "not a comparison")
    left, right = map(normal, comparison.args)
    return right - left if comparison.head in ("<=", "<") else left - right


@lru_cache(maxsize=1 << 15)
def canonical(term: Term) -> Term:
    """One representative for all the terms, or formulas, with this one's normal form."""
    if term.kind == "n":
        return normal(term).as_term()
    if term.head in ("==", "!="):
        return relation(gap(term).as_term(), term.head, 0)
    if term.is_comparison:
        return relation(0, term.head.replace(">", "<"), gap(term).as_term())
    if term.kind == "f":
        return Term(term.head, *map(canonical, term.args))
    if term.head != "bind":
        return term
    require(len(term.args) == 2, "only a function of one variable has a normal form")
    # Naming a variable after the binders below it makes the name independent of the original.
    binder = _renamed(term, _height(term))
    return binder if _height(binder) == _height(term) else _renamed(term, _height(binder))


def _renamed(binder: Term, height: int) -> Term:
    variable = fresh(Term(binder.args[0].head, label=f"_{height}"), binder.free)
    return Term("bind", variable, canonical(applied(binder, variable)))


@lru_cache(maxsize=1 << 15)
def _height(term: Term) -> int:
    if term.head == "definition":
        return 0
    return (term.head == "bind") + max(map(_height, term.args), default=0)


def _power(base: Polynomial, exponent: Polynomial) -> Polynomial:
    value, times = base.constant(), exponent.constant()
    if isinstance(times, int) and value:
        bits = max(abs(value.numerator), value.denominator).bit_length() - 1
        effort.afford(bits * abs(times), effort.NUMBER_BITS, "the length in bits of a power")
        return UNIT * Fraction(value) ** times
    if isinstance(times, int) and times >= 0:
        effort.afford(times, effort.DEGREE, "the degree of a power")
        return prod([base] * times, start=UNIT)
    return of_atoms(base.as_term() ** exponent.as_term())


def _linear(term: Term) -> Polynomial:
    """Split a sum or an expectation by monomial, and take out the factors that do not vary."""
    index, body = term.args[0].args
    bounds = [canonical(bound) for bound in term.args[1:]]
    pieces = []
    for monomial, coefficient in normal(body).terms.items():
        varying = [atom for atom in monomial if index in atom.free]
        factors = [atom for atom in monomial if index not in atom.free]
        if varying or term.head != "mean":  # the expectation of 1 is 1
            binder = canonical(Term("bind", index, of_atoms(*varying).as_term()))
            factors.append(Term(term.head, binder, *bounds))
        pieces.append(of_atoms(*factors) * coefficient)
    return total(pieces)


@lru_cache(maxsize=1 << 15)
def _times(left: Monomial, right: Monomial) -> Monomial:
    effort.afford(len(left) + len(right), effort.DEGREE, "the degree of a product")
    return tuple(sorted(left + right, key=by_order))


def _powers(monomial: Monomial) -> list[Term]:
    counts = {atom: monomial.count(atom) for atom in dict.fromkeys(monomial)}
    return [atom**count if count > 1 else atom for atom, count in counts.items()]


def _joined(head: str, parts: list[Term], empty: Term) -> Term:
    return Term(head, *parts) if len(parts) > 1 else parts[0] if parts else empty
