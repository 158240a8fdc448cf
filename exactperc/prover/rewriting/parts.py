"""Takes a polynomial apart, into factors or into two summands."""

from fractions import Fraction
from math import isqrt, lcm, prod

from exactperc.kernel.logic.polynomials import UNIT, Polynomial, by_order, normal, of_atoms
from exactperc.kernel.logic.terms import Term, lift
from exactperc.prover.algebra.monomials import factors, ratio

LARGEST_MULTIPLE, _LARGEST_TRIAL_DIVISOR = 12, 1000


def irreducible(polynomial: Polynomial) -> tuple[Fraction, list[Polynomial]]:
    """A number and the factors, each as often as it divides, with 1 as its lowest coefficient."""
    if len(polynomial.terms) == 1:
        found = [of_atoms(atom) for monomial in polynomial.terms for atom in monomial]
    else:
        found = [f for f, power in factors(polynomial) for _ in range(power)] or [polynomial]
    monic = [f * (1 / Fraction(f.terms[lowest_monomial(f)])) for f in found]
    return ratio(polynomial, prod(monic, start=UNIT)) or Fraction(0), monic


def lowest_monomial(polynomial: Polynomial) -> tuple[Term, ...]:
    return min(polynomial.terms, key=lambda m: (len(m), [*map(by_order, m)]))


def halves_of(exponent: Polynomial, parts: int = 0) -> tuple[Term, Term] | None:
    """Two simpler exponents with this sum, the constant first. They end as single terms with
    numerator 1 or -1 and, if `parts` is given, that denominator."""
    (monomial, c), *others = sorted(exponent.terms.items(), key=lambda term: len(term[0]))
    if others:
        return Polynomial([(monomial, c)]).as_term(), Polynomial(others).as_term()
    denominator = lcm(c.denominator, parts or 1)
    if not 1 < abs(count := int(c * denominator)) <= LARGEST_MULTIPLE:
        return None
    part = Polynomial([(monomial, Fraction(count // 2, denominator))])
    return part.as_term(), (exponent - part).as_term()


def _prime_factor(number: int) -> int | None:
    trials = range(2, min(isqrt(number), _LARGEST_TRIAL_DIVISOR) + 1)
    return next((p for p in trials if number % p == 0), None)


def two_factors(x: Term) -> tuple[Term, Term] | None:
    """Of a number that is no prime or prime's reciprocal, or of a product of atoms."""
    ((monomial, c), *others) = normal(x).terms.items() or [((), 0)]
    if others or not c:
        return None
    if len(monomial) + (c != 1) > 1:
        return monomial[0], Polynomial([(monomial[1:], c)]).as_term()
    if monomial or c == -1:
        return None
    if c < 0:
        return lift(-1), lift(-c)
    if c.numerator > 1 and c.denominator > 1:
        return lift(c.numerator), lift(Fraction(1, c.denominator))
    prime = _prime_factor(max(c.numerator, c.denominator))
    factor = prime and Fraction(prime) ** (1 if c > 1 else -1)
    return (lift(factor), lift(c / factor)) if factor else None
