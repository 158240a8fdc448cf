"""Answers that share no code with the product."""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from math import comb

from flint import arb

from exactperc.exact.precision import working_precision


def pmf(n, k, p):
    return comb(n, k) * p**k * (1 - p) ** (n - k) if 0 <= k <= n else Fraction(0)


def tail(n, k, p):
    if p in (0, 1):
        return Fraction(k >= n * p)
    a, b = p.numerator, p.denominator - p.numerator
    total, term = 0, b**n
    for i in range(min(k, n) + 1):
        total, term = total + term, term * (n - i) * a // ((i + 1) * b)
    return Fraction(total, (a + b) ** n)


def arb_tail(n, k, p, bits):
    """Arb's incomplete beta function, at whatever precision gives `bits` good bits."""
    for extra in (70, 200, 600):
        with working_precision(bits + extra):
            q = arb(p.denominator - p.numerator) / p.denominator
            ball = q.beta_lower(n - k, k + 1, regularized=True)
        if ball.rel_accuracy_bits() >= bits:
            return ball
    raise ArithmeticError("Arb gave no answer")


def context(digits):
    return Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)


def rounded(value, digits):
    return context(digits).divide(Decimal(value.numerator), Decimal(value.denominator))


def ends(ball):
    middle, radius = (
        int(m) * Fraction(2) ** int(e) for m, e in (ball.mid().man_exp(), ball.rad().man_exp())
    )
    return middle - radius, middle + radius
