"""What sampling suggests about a volume, however far below the doubles it lies."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from flint import arb

from exactperc.exact.precision import working_precision
from exactperc.exact.real import Real
from exactperc.exact.rounding import lay_out, to_ball
from exactperc.geometry.volume.patterns import log2_of

DIGITS = 4
SMALLEST_DOUBLE = math.ulp(0.0)


@dataclass(frozen=True)
class Estimate:
    """`ends` are those of a 95% interval. If they are None, `reason` says why.

    Where no estimate could be made, `value` is None too. `method` is None if nothing was sampled.
    """

    value: Fraction | None
    ends: tuple[Fraction, Fraction] | None
    samples: int
    seed: int
    method: Literal["direct", "walk"] | None = None
    reason: str | None = None
    lower_bound: Decimal = Decimal(0)

    @property
    def interval(self) -> tuple[float, float] | None:
        """An upper end below the smallest double is rounded up to it."""
        if not self.ends:
            return None
        low, high = self.ends
        return float(low), max(float(high), SMALLEST_DOUBLE) if high else 0.0

    @property
    def log_value(self) -> float | None:
        return None if self.value is None else log_of(self.value)

    @property
    def log_interval(self) -> tuple[float, float] | None:
        return self.ends and (log_of(self.ends[0]), log_of(self.ends[1]))

    def bounds(self) -> list[str] | None:
        """The interval, rounded outwards."""
        if not self.ends:
            return None
        low, high = self.ends
        return [decimal_text(rounded(low, up=False)), decimal_text(rounded(high, up=True))]

    def at_least(self, bound: Decimal) -> "Estimate":
        """With a rigorous lower bound. If the value fell short of it, it is the better value."""
        is_short = self.value and self.ends and self.value < bound <= self.ends[1]
        return replace(self, value=Fraction(bound) if is_short else self.value, lower_bound=bound)


def log_of(value: Fraction) -> float:
    if value > SMALLEST_DOUBLE * 2**53:
        return math.log(value)
    return log2_of(value) * math.log(2) if value else -math.inf


def exp_of(logarithm: float) -> Fraction:
    power, rest = divmod(logarithm / math.log(2), 1)
    return Fraction(2**rest) * Fraction(2) ** int(power)


def rounded_down(value: Real) -> Decimal:
    mantissa, exponent = value.with_digits(2 * DIGITS).bounds()[0]
    return rounded(arb((mantissa, exponent)), up=False)


def rounded(value: arb | Fraction, *, up: bool) -> Decimal:
    """A short decimal on a known side of a number that is positive or exactly 0."""
    if value == 0:
        return Decimal(0)
    with working_precision(128):
        exponent = math.floor(float(to_ball(value).log() / arb(10).log())) - DIGITS + 1
        if isinstance(value, Fraction):
            figures = (math.ceil if up else math.floor)(value / Fraction(10) ** exponent)
        else:
            scaled = value / arb(10) ** exponent
            figures = int((scaled.upper().ceil() if up else scaled.lower().floor()).fmpz())
    return Decimal(f"{figures}e{exponent}")


def decimal_text(value: Decimal) -> str:
    figures = "".join(map(str, value.as_tuple().digits))[:DIGITS]
    return lay_out(figures, value.adjusted()) if value else "0"
