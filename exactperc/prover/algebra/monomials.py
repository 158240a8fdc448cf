"""Looking inside polynomials."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from exactperc.exact.numbers import from_fmpq, to_fmpq
from exactperc.kernel.logic.polynomials import (
    Monomial,
    Polynomial,
    by_order,
    normal,
    of_atoms,
)
from exactperc.kernel.logic.terms import Rational, Term

_MOST_TERMS_TO_FACTOR, _HIGHEST_DEGREE_TO_FACTOR = 200, 40
_TOO_MANY_TERMS, _TOO_HIGH_A_DEGREE = 2_000, 200  # even for a search that depends on factors
_MOST_SQUARES = 12


def atoms(polynomial: Polynomial) -> list[Term]:
    """The atoms, largest first."""
    return sorted({atom for m in polynomial.terms for atom in m}, key=by_order, reverse=True)


def all_atoms(polynomial: Polynomial) -> Iterator[Term]:
    """The atoms, and those in their arguments, but none from under a binder."""
    for atom in atoms(polynomial):
        yield atom
        for arg in atom.args:
            if arg.kind == "n":
                yield from all_atoms(normal(arg))


def degree(polynomial: Polynomial, atom: Term | None = None) -> int:
    return max((m.count(atom) if atom else len(m) for m in polynomial.terms), default=0)


def quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    rest = list(monomial)
    for atom in divisor:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


def divisible_part(polynomial: Polynomial, divisor: Monomial) -> Polynomial:
    """The terms that the monomial divides, each divided by it."""
    parts = ((quotient(m, divisor), c) for m, c in polynomial.terms.items())
    return Polynomial((m, c) for m, c in parts if m is not None)


def lone_coefficient(polynomial: Polynomial, atom: Term) -> Rational | None:
    """c, if the polynomial is c * atom plus terms without that atom."""
    return divisible_part(polynomial, (atom,)).constant() or None


def ratio(top: Polynomial, bottom: Polynomial) -> Fraction | None:
    """c, if top = c * bottom and bottom is not zero."""
    for monomial, coefficient in bottom.terms.items():
        c = Fraction(top.terms.get(monomial, 0)) / coefficient
        return None if top - bottom * c else c
    return None


def square_root(monomial: Monomial) -> tuple[Monomial, Monomial]:
    """(r, s) with monomial = r^2 s and no atom twice in s."""
    counts = Counter(monomial)
    root = tuple(atom for atom, count in counts.items() for _ in range(count // 2))
    return root, tuple(atom for atom, count in counts.items() if count % 2)


def completed_squares(polynomial: Polynomial) -> Iterator[Polynomial]:
    """Complete the square again and again, highest degree first, and yield each root."""
    for _ in range(_MOST_SQUARES):
        even = [m for m, c in polynomial.terms.items() if m and c > 0 and not square_root(m)[1]]
        if not even:
            return
        top = max(even, key=len)
        half, weight = square_root(top)[0], polynomial.terms[top]
        crossed = divisible_part(polynomial, half).terms.items()
        lower = Polynomial((m, c) for m, c in crossed if m != half and len(m) <= len(half))
        root = of_atoms(*half) + lower * (1 / Fraction(2 * weight))
        yield root
        polynomial -= root * root * weight


def factors(polynomial: Polynomial) -> list[tuple[Polynomial, int]]:
    """The irreducible factors and their powers, up to a constant; none if that would be slow."""
    if (
        len(polynomial.terms) > _MOST_TERMS_TO_FACTOR
        or not 1 < degree(polynomial) <= _HIGHEST_DEGREE_TO_FACTOR
    ):
        return []
    return factored(polynomial)[1]


def factored(polynomial: Polynomial) -> tuple[Fraction, list[tuple[Polynomial, int]]]:
    """A constant, and the irreducible factors with their powers. Each is written in one way."""
    names = atoms(polynomial)
    if not names:
        return Fraction(polynomial.terms.get((), 0)), []
    if len(polynomial.terms) > _TOO_MANY_TERMS or degree(polynomial) > _TOO_HIGH_A_DEGREE:
        return Fraction(1), [(polynomial, 1)]  # no time limit could interrupt FLINT
    weight, found = to_flint(polynomial, names).factor()
    powers = [(from_flint(factor, names), int(power)) for factor, power in found]
    return from_fmpq(weight), powers


def divided(top: Polynomial, bottom: Polynomial) -> Polynomial | None:
    """The quotient, if there is no remainder."""
    names = list(dict.fromkeys([*atoms(top), *atoms(bottom)]))
    whole, rest = divmod(to_flint(top, names), to_flint(bottom, names))
    return None if rest else from_flint(whole, names)


def coefficients(polynomial: Polynomial, atom: Term) -> list[Polynomial]:
    """What multiplies each power of the atom, from the power 0 up."""
    found: list[list[tuple[Monomial, Rational]]] = [[] for _ in range(degree(polynomial, atom) + 1)]
    for monomial, c in polynomial.terms.items():
        found[monomial.count(atom)].append((tuple(a for a in monomial if a is not atom), c))
    return list(map(Polynomial, found))


def in_lowest_terms(top: Polynomial, bottom: Polynomial) -> tuple[Polynomial, Polynomial]:
    """The same fraction with no common factor, and a leading coefficient of 1 below."""
    names = list(dict.fromkeys([*atoms(top), *atoms(bottom)]))
    if not names or not bottom:
        return top, bottom
    names.sort(key=by_order)
    above, below = to_flint(top, names), to_flint(bottom, names)
    common = above.gcd(below) * below.leading_coefficient()
    return from_flint(above / common, names), from_flint(below / common, names)


def to_flint(polynomial: Polynomial, names: list[Term]) -> fmpq_mpoly:
    """`names` are the atoms that FLINT's variables stand for."""
    exponents = {tuple(map(m.count, names)): to_fmpq(c) for m, c in polynomial.terms.items()}
    return fmpq_mpoly_ctx.get(("x", len(names))).from_dict(exponents)


def from_flint(polynomial: fmpq_mpoly, names: list[Term]) -> Polynomial:
    order = sorted(range(len(names)), key=lambda i: by_order(names[i]))
    return Polynomial(
        (
            tuple(names[i] for i in order for _ in range(counts[i])),
            from_fmpq(c),
        )
        for counts, c in polynomial.terms()
    )
