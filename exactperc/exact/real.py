"""A real number that computes more of itself until each question has a certain answer."""

import math
import numbers
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import partial, total_ordering
from typing import Any, TypeVar

from flint import arb, fmpz

from exactperc.errors import UndecidedError
from exactperc.exact import rounding
from exactperc.exact.numbers import to_digits, to_fraction
from exactperc.exact.precision import working_precision
from exactperc.exact.rounding import Binary, Enclosure

TOP_BITS = 2**17
COMPARISON_BITS = 2**12

Answer = TypeVar("Answer")


@total_ordering
class Real:
    """A real number. `str` gives `digits` correctly rounded digits, `float` the nearest double.

    `enclose(bits)` runs under `working_precision(bits)` and returns an enclosure that narrows as
    `bits` grows. A question still open at `top` bits raises UndecidedError. `known` is a number
    of bits and an enclosure already at hand for it. A Real can be pickled if its `enclose` can.
    """

    __slots__ = ("_best", "_enclose", "_top", "digits")

    def __init__(
        self,
        enclose: Callable[[int], Enclosure],
        digits: int = 20,
        *,
        top: int = TOP_BITS,
        known: tuple[int, Enclosure] | None = None,
    ) -> None:
        self._enclose, self.digits, self._top = enclose, digits, top
        self._best = known

    @classmethod
    def exact(cls, value: Fraction | int, digits: int = 20) -> "Real":
        return cls(partial(_constant, Fraction(value)), digits)

    def with_digits(self, digits: int) -> "Real":
        """The same number, printed to another length."""
        return Real(self._enclose, to_digits(digits), top=self._top)

    def bounds(self) -> tuple[Binary, Binary]:
        """A lower and an upper bound, each `(mantissa, exponent)` for mantissa * 2^exponent.

        They differ by less than a unit in the last printed digit.
        """
        wanted = rounding.bits_for(self.digits)

        def narrow_bounds(value: Enclosure, bits: int) -> tuple[Binary, Binary] | None:
            if rounding.infinity(value):
                raise OverflowError(f"{self} has no mantissa and exponent")
            ball = _rounded_ball(value, bits + 8)
            return rounding.binary_bounds(ball) if ball.rel_accuracy_bits() > wanted - 10 else None

        return self._decide(narrow_bounds, wanted)

    def __str__(self) -> str:
        bits = rounding.bits_for(self.digits)
        return self._decide(lambda value, _: rounding.to_decimal(value, self.digits), bits)

    def __repr__(self) -> str:
        try:
            return f"Real({self})"
        except UndecidedError as error:
            return f"Real(undecided: {error})"

    def _repr_latex_(self) -> str:
        figures, _, exponent = str(self).partition("e")
        return rf"${figures} \times 10^{{{int(exponent)}}}$" if exponent else f"${figures}$"

    def __format__(self, spec: str) -> str:
        """Decimal's formats, such as `.5f` and `>12.3e`, rounded once from the true value."""
        if "." not in spec:
            return format(str(self), spec)

        def formatted(value: Enclosure, bits: int) -> str | None:
            if not (interval := rounding.to_interval(value, bits // 3)):
                return format(float(self), spec) if rounding.infinity(value) else None
            low, high = (_formatted(end, interval.exponent, spec) for end in interval[:2])
            return low if low == high else None

        return self._decide(formatted, 64)

    def __float__(self) -> float:
        return self._decide(lambda value, _: rounding.to_double(value), 72)

    def _mpmath_(self, precision: int, direction: str) -> Any:
        """The hook behind `mpmath.mpf(real)`: round correctly to the caller's precision."""
        from mpmath import libmp, mp

        def rounded(value: Enclosure, bits: int) -> Any:
            if not (ball := _rounded_ball(value, bits)).is_finite():
                return mp.mpf(float(self)) if rounding.infinity(value) else None
            ends = rounding.binary_bounds(ball)
            low, high = (libmp.from_man_exp(*end, precision, direction) for end in ends)
            return mp.make_mpf(low) if low == high else None

        return self._decide(rounded, min(precision + 20, self._top))

    def __bool__(self) -> bool:
        return self != 0

    def __eq__(self, other: object) -> bool:
        sign = self._compare(other)
        return NotImplemented if sign is None else sign == 0

    def __lt__(self, other: object) -> bool:
        sign = self._compare(other)
        return NotImplemented if sign is None else sign < 0

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Real, top=self._top), (self._enclose, self.digits)

    def _compare(self, other: Any) -> int | None:
        """The sign of self - other, or None if other is no number."""
        # No precision shows two inexact values equal, so do not keep the caller waiting long.
        top = COMPARISON_BITS + rounding.bits_for(self.digits)
        if isinstance(other, float) or hasattr(other, "_mpf_"):
            other = None if math.isnan(other) else Real(partial(_constant, arb(other)))
        elif isinstance(other, numbers.Real | Decimal):
            value = other if isinstance(other, Fraction) else to_fraction(other, "the other number")
            other, top = Real.exact(value), top + value.denominator.bit_length()
        if not isinstance(other, Real):
            return None
        if self._enclose == other._enclose:
            return 0
        top = min(top, self._top)
        return self._decide(lambda value, bits: _sign(value, other._at(bits), bits), 64, top)

    def _at(self, bits: int) -> Enclosure:
        best = self._best
        if best is None or (best[0] < bits and not isinstance(best[1], Fraction)):
            with working_precision(bits):
                best = self._best = bits, self._enclose(bits)
        return best[1]

    def _decide(
        self, question: Callable[[Enclosure, int], Answer | None], bits: int, top: int = 0
    ) -> Answer:
        top = top or self._top
        while (answer := question(value := self._at(bits), bits)) is None:
            if bits >= top:
                shown = _rounded_ball(value, 128).str(25, more=True)
                raise UndecidedError(f"at {bits:,} bits the value is known only to lie in {shown}")
            bits = min(2 * bits, top)
        return answer


def _constant(value: Enclosure, bits: int) -> Enclosure:
    return value


def _formatted(figures: fmpz, exponent: int, spec: str) -> str:
    if not figures:
        return format(0.0, spec)
    # Decimal's exponents stop near 10^18, so keep any excess aside.
    held = max(-(10**17), min(exponent, 10**17))
    text = format(Decimal(f"{figures}e{held}"), spec)
    return re.sub(r"(?<=[eE])[+-]\d+", lambda shown: f"{int(shown[0]) + exponent - held:+}", text)


def _rounded_ball(value: Enclosure, bits: int) -> arb:
    with working_precision(bits):
        return +rounding.to_ball(value)


def _sign(left: Enclosure, right: Enclosure, bits: int) -> int | None:
    """The sign of left - right, if the enclosures show it."""
    if isinstance(left, Fraction) and isinstance(right, Fraction):
        return (left > right) - (left < right)
    x, y = _rounded_ball(left, bits), _rounded_ball(right, bits)
    if x < y or x > y or x == y:  # Each holds only if it is certain.
        return (x > y) - (x < y)
    a, b = (rounding.to_interval(value, bits // 3) for value in (left, right))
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
