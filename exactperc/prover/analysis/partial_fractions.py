"""Splits a rational function into partial fractions. Nothing here is trusted."""

from math import prod

from flint import fmpq_poly

from exactperc.exact.numbers import from_fmpq, to_fmpq
from exactperc.kernel.logic.polynomials import Polynomial, normal
from exactperc.kernel.logic.terms import ONE, Term
from exactperc.prover.algebra.monomials import atoms

Piece = tuple[Term, Term, int]  # top, bottom, and the power of the bottom
_Fraction = tuple[fmpq_poly, fmpq_poly]


def partial_fractions(term: Term, t: Term) -> list[Piece] | None:
    """Parameters may stand in the coefficients above, but below only in a single fraction."""
    grouped: dict[tuple[Term, ...], list[Term]] = {}
    for monomial, c in normal(term).terms.items():
        moving = Polynomial([(tuple(atom for atom in monomial if t in atom.free), c)])
        grouped.setdefault(tuple(a for a in monomial if t not in a.free), []).append(
            moving.as_term()
        )
    pieces = []
    for constants, parts in grouped.items():
        whole = Term("+", *parts) if parts[1:] else parts[0]
        fraction = _as_fraction(whole, t)
        found = _split(*fraction, t) if fraction else _single(whole, t)
        if found is None:
            return None
        pieces += [(Term("*", top, ONE, *constants), bottom, k) for top, bottom, k in found]
    return pieces


def _single(term: Term, t: Term) -> list[Piece] | None:
    (monomial, c), *others = normal(term).terms.items()
    below = [atom for atom in monomial if atom is not t]
    if others or len(set(below)) != 1 or below[0].head != "/":
        return None
    bottom = below[0].args[1]
    if any(t in atom.free and atom is not t for atom in atoms(normal(bottom))):
        return None
    degree, above = max(m.count(t) for m in normal(bottom).terms), monomial.count(t)
    return (
        [(Polynomial([((t,) * above, c)]).as_term(), bottom, len(below))]
        if above < degree
        else None
    )


def _as_fraction(term: Term, t: Term) -> _Fraction | None:
    top, bottom = fmpq_poly(0), fmpq_poly(1)
    for monomial, c in normal(term).terms.items():
        above, below = fmpq_poly([to_fmpq(c)]), fmpq_poly(1)
        for atom in monomial:
            inverse = _as_fraction(atom.args[1], t) if atom.head == "/" else None
            if atom is t:
                above *= fmpq_poly([0, 1])
            elif inverse and inverse[0].degree() >= 0:
                above, below = above * inverse[1], below * inverse[0]
            else:
                return None
        top, bottom = top * below + above * bottom, bottom * below
    common = top.gcd(bottom)
    return top // common, bottom // common


def _split(top: fmpq_poly, bottom: fmpq_poly, t: Term) -> list[Piece]:
    pieces = [(_as_term(top // bottom, t), ONE, 0)]
    for factor, times in bottom.factor()[1]:
        full = prod([factor] * times, start=fmpq_poly(1))
        _, inverse, _ = (bottom // full).xgcd(full)
        share = top * inverse % full
        for k in range(times, 0, -1):
            share, digit = divmod(share, factor)
            pieces += [(_as_term(digit, t), _as_term(factor, t), k)] * (digit.degree() >= 0)
    return pieces


def _as_term(polynomial: fmpq_poly, t: Term) -> Term:
    coefficients = (from_fmpq(c) for c in polynomial.coeffs())
    return Polynomial(((t,) * k, c) for k, c in enumerate(coefficients)).as_term()
