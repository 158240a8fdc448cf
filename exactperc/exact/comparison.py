"""Comparing enclosures with one another, and with the numbers of other libraries."""

import math
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

from flint import arb, fmpq, fmpz

from exactperc import limits
from exactperc.exact.numbers import to_fraction
from exactperc.exact.rounding import Enclosure, Interval, rounded_ball, to_interval


def to_enclosure(number: Any) -> Enclosure | None:
    """Any library's real number, exactly, with infinities and NaN as balls. Otherwise None."""
    if isinstance(number, arb):
        return number
    if isinstance(number, Rational | fmpz | fmpq) or (
        isinstance(number, float) and math.isfinite(number)
    ):
        return to_fraction(number, "the other number")
    if isinstance(number, Decimal) and number.is_finite():
        sign, digits, exponent = number.as_tuple()
        if abs(int(exponent)) > limits.EXPONENT:
            figures = (-1) ** sign * fmpz("".join(map(str, digits)))
            return Interval(figures, figures, int(exponent))
    if hasattr(number, "_mpf_"):  # mpmath's and SymPy's floats, whose exponents have no bound
        sign, mantissa, exponent, _ = number._mpf_
        if mantissa:
            return arb((int(-mantissa if sign else mantissa), int(exponent)))
        return arb(float(number))
    if not hasattr(number, "as_integer_ratio"):
        return None
    try:
        return Fraction(*map(int, number.as_integer_ratio()))
    except OverflowError:
        return arb(float(number))
    except ValueError:
        return arb(math.nan)


def bit_size(value: Enclosure) -> int:
    """About how many bits it takes to write an exact number."""
    if isinstance(value, Fraction):
        return max(value.numerator.bit_length(), value.denominator.bit_length())
    return int(value.bits() if isinstance(value, arb) else value.low.bit_length())


def sign_of_difference(left: Enclosure, right: Enclosure, bits: int) -> int | None:
    """The sign of left - right, if the enclosures show it."""
    if isinstance(left, Fraction) and isinstance(right, Fraction):
        return (left > right) - (left < right)
    x, y = rounded_ball(left, bits), rounded_ball(right, bits)
    if x < y or x > y or x == y:  # Each holds only if it is certain.
        return (x > y) - (x < y)
    a, b = (to_interval(value, bits // 3) for value in (left, right))
    if a is None or b is None:
        return None
    shift = a.exponent - b.exponent
    below, above = _scaled_sign(a.high, b.low, shift), _scaled_sign(a.low, b.high, shift)
    if below == above == 0:
        return 0
    return -1 if below <= 0 else 1 if above >= 0 else None


def _scaled_sign(left: fmpz, right: fmpz, shift: int) -> int:
    """The sign of left * 10^shift - right, for a shift of any size."""
    enough = max(left.bit_length(), right.bit_length()) // 3 + 1
    power = fmpz(10) ** min(abs(shift), enough)
    difference = left * power - right if shift > 0 else left - right * power
    return (difference > 0) - (difference < 0)
