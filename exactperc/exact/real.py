"""A real number that computes more of itself until each question has a certain answer."""

import math
from collections.abc import Callable
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, TypeVar

from flint import arb, fmpz

from exactperc.errors import UndecidedError
from exactperc.exact import formats, rounding
from exactperc.exact.comparison import bit_size, sign_of_difference, to_enclosure
from exactperc.exact.numbers import to_digits
from exactperc.exact.precision import working_precision
from exactperc.exact.rounding import Binary, Enclosure

TOP_BITS = 2**17
COMPARISON_BITS = 2**12

Answer = TypeVar("Answer")


class Shortfall(NamedTuple):
    """A number written as 2^power - gap, where the gap may be too small for any ball to show."""

    power: int
    gap: Callable[[int], Enclosure]


class Real:
    """A real number. `str` gives `digits` correctly rounded digits, `float` the nearest double.

    `enclose(bits)` runs under `working_precision(bits)` and returns an enclosure that narrows as
    `bits` grows. A question still open at `top` bits raises UndecidedError. `known` is a number
    of bits and an enclosure already at hand for it. A Real can be pickled if its `enclose` can.
    If `enclose` has a `shortfall` that is not None, comparisons use it.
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
            ball = rounding.rounded_ball(value, bits + 8)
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
        """Decimal's formats, rounded once from the true value. The default is `digits` digits."""
        if formats.has_precision(spec):
            return self._rounded_text(spec, ROUND_HALF_EVEN)
        return formats.format_digits(str(self), spec) if spec else str(self)

    # Without these two, `math` would round to a double first.
    def __floor__(self) -> int:
        return self._whole(ROUND_FLOOR)

    def __ceil__(self) -> int:
        return self._whole(ROUND_CEILING)

    def __float__(self) -> float:
        return self._decide(lambda value, _: rounding.to_double(value), 72)

    def _mpmath_(self, precision: int, direction: str) -> Any:
        """The hook behind `mpmath.mpf(real)`: round correctly to the caller's precision."""
        from mpmath import libmp, mp

        def rounded(value: Enclosure, bits: int) -> Any:
            if not (ball := rounding.rounded_ball(value, bits)).is_finite():
                return mp.mpf(float(self)) if rounding.infinity(value) else None
            ends = rounding.binary_bounds(ball)
            low, high = (libmp.from_man_exp(*end, precision, direction) for end in ends)
            return mp.make_mpf(low) if low == high else None

        return self._decide(rounded, min(precision + 20, self._top))

    def _sympy_(self) -> Any:
        """The hook behind `sympify`: a Rational if the value is a short one, or else a Float."""
        from mpmath import libmp, mp
        from sympy import Float, Rational

        bits = libmp.dps_to_prec(self.digits)
        if isinstance(value := self.with_digits(self.digits)._at(bits), Fraction):
            return Rational(value.numerator, value.denominator)
        nearest, side = self._mpmath_(bits, "n"), 0.0
        with suppress(UndecidedError):
            side = self._compare(nearest) or 0
        # SymPy compares with the Float. Two more bits keep it on the true side of a number like 1.
        nudge = mp.ldexp(side, mp.mag(nearest) - bits - 2) if side else 0
        return Float(mp.fadd(nearest, nudge, exact=True), precision=bits + 2)

    def __bool__(self) -> bool:
        return self != 0

    def __eq__(self, other: object) -> bool:
        sign = self._compare(other.real if isinstance(other, complex) and not other.imag else other)
        return NotImplemented if sign is None else sign == 0

    def __lt__(self, other: object) -> bool:
        return NotImplemented if (sign := self._compare(other)) is None else sign < 0

    def __le__(self, other: object) -> bool:
        return NotImplemented if (sign := self._compare(other)) is None else sign <= 0

    def __gt__(self, other: object) -> bool:
        return NotImplemented if (sign := self._compare(other)) is None else sign > 0

    def __ge__(self, other: object) -> bool:
        return NotImplemented if (sign := self._compare(other)) is None else sign >= 0

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Real, top=self._top), (self._enclose, self.digits)

    def _rounded_text(self, spec: str, direction: str) -> str:
        def formatted(value: Enclosure, bits: int) -> str | None:
            if interval := rounding.to_interval(value, bits // 3):
                return formats.format_interval(interval, spec, direction)
            return format(float(self), spec) if rounding.infinity(value) else None

        return self._decide(formatted, 64)

    def _whole(self, direction: str) -> int:
        if (text := self._rounded_text(".0f", direction)).endswith("inf"):
            raise OverflowError(f"{text} cannot be rounded to an integer")
        return int(fmpz(text))

    def _compare(self, other: Any) -> float | None:
        """The sign of self - other, which is NaN if other is, or None if other is no number."""
        # No precision shows two inexact values equal, so do not keep the caller waiting long.
        top = COMPARISON_BITS + rounding.bits_for(self.digits)
        if not isinstance(other, Real):
            if (number := to_enclosure(other)) is None:
                return None
            if isinstance(number, arb) and number.is_nan():
                return math.nan
            other, top = Real(partial(_constant, number)), top + bit_size(number)
        if self._enclose == other._enclose:
            return 0

        def sign(value: Enclosure, bits: int) -> int | None:
            return sign_of_difference(value, other._at(bits), bits)

        if (plain := sign(self._at(64), 64)) is not None:
            return plain
        for near, far, direction in (self, other, -1), (other, self, 1):
            shortfall = getattr(near._enclose, "shortfall", None)
            if shortfall and (gap := far._gap_below(shortfall.power)) is not None:
                own_gap = Real(shortfall.gap, self.digits, top=near._top)
                return direction * (own_gap._compare(gap) or 0)
        return self._decide(sign, 64, min(top, self._top))

    def _gap_below(self, power: int) -> "Real | Fraction | None":
        """2^power - self, if that is known without cancellation."""
        shortfall = getattr(self._enclose, "shortfall", None)
        if shortfall and shortfall.power == power:
            return Real(shortfall.gap, top=self._top)
        value = self._at(64)
        if isinstance(value, Fraction) and power <= bit_size(value) + 1:
            return (1 << power) - value
        return None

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
                shown = rounding.rounded_ball(value, 128).str(25, more=True)
                raise UndecidedError(f"at {bits:,} bits the value is known only to lie in {shown}")
            bits = min(2 * bits, top)
        return answer


def _constant(value: Enclosure, bits: int) -> Enclosure:
    return value
