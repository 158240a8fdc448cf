"""Correct rounding, to nearest with ties to even, of whatever encloses a real number.

Each function answers None when the enclosure is too wide to decide. Only `to_ball` reads Arb's
precision, so the others need no `working_precision` around them.
"""

import math
import struct
from fractions import Fraction
from functools import lru_cache
from sys import float_info
from typing import NamedTuple

from flint import arb, fmpz

from exactperc.exact.numbers import to_fraction
from exactperc.exact.precision import working_precision


class Interval(NamedTuple):
    """A number strictly between low * 10^exponent and high * 10^exponent, or equal to both.

    This says two things that no ball can: that a number is exactly 15e-1000000000000, and that it
    is below 1 by too little to compute.
    """

    low: fmpz
    high: fmpz
    exponent: int


Enclosure = arb | Fraction | Interval
Binary = tuple[int, int]  # mantissa * 2^exponent

_WIDEST_SHIFT = 2**22


def bits_for(digits: int) -> int:
    """A relative accuracy at which a ball nearly always decides this many digits."""
    return digits * 3322 // 1000 + 14


def to_decimal(value: Enclosure, digits: int) -> str | None:
    """`digits` significant digits, such as `0.7500` or `-1.663e-6`. Zero is `0`."""
    kept = digits + 2
    while interval := to_interval(value, kept):
        text = _interval_text(interval, digits)
        if text or not isinstance(value, arb) or value.rel_accuracy_bits() < 3 * kept:
            return text
        kept *= 2  # The ball is close to a tie, but knows more digits than were drawn from it.
    return None if infinity(value) is None else str(infinity(value))


def to_double(value: Enclosure) -> float | None:
    """The nearest double, subnormals included. Past the largest one it is an infinity."""
    if isinstance(value, arb):
        if not value.is_finite():
            return infinity(value)
        low, high = binary_bounds(value)
        below, above = _scaled_double(2, *low), _scaled_double(2, *high)
    elif isinstance(value, Interval):
        inwards = int(value.low < value.high)
        below = _scaled_double(10, int(value.low), value.exponent, nudge=inwards)
        above = _scaled_double(10, int(value.high), value.exponent, nudge=-inwards)
    else:
        return _quotient(value.numerator, value.denominator)
    if below == above == 0:  # The processor may have been told to take subnormals for zero.
        return above if to_fraction(below, "a bound") == to_fraction(above, "a bound") else None
    return above if below == above else None


def infinity(value: Enclosure) -> float | None:
    """The value, if it is exactly an infinity, as the logarithm of zero is."""
    if not isinstance(value, arb) or value.is_finite() or value.is_nan() or not value.is_exact():
        return None
    return float(value)


def to_ball(value: Enclosure) -> arb:
    """A ball that holds the value, at the working precision."""
    if isinstance(value, arb):
        return value
    if isinstance(value, Interval):
        ball, power = arb(value.low).union(arb(value.high)), arb(10) ** abs(value.exponent)
        return ball / power if value.exponent < 0 else ball * power
    return arb(value.numerator) / value.denominator


def rounded_ball(value: Enclosure, bits: int) -> arb:
    with working_precision(bits):
        return +to_ball(value)


def to_interval(value: Enclosure, digits: int) -> Interval | None:
    """Decimal bounds, of more than `digits` digits if need be. None if the ball is not finite."""
    if isinstance(value, arb):
        if not value.is_finite():
            return None
        middle, radius, exponent = value.mid_rad_10exp(digits)
        if radius:
            radius += 1  # A ball includes its ends, and an Interval does not.
        return Interval(middle - radius, middle + radius, int(exponent))
    if isinstance(value, Interval):
        return value
    above, below = fmpz(value.numerator), fmpz(value.denominator)
    places = digits + 2 - math.floor((above.bit_length() - below.bit_length()) * math.log10(2))
    floor, rest = divmod(above * fmpz(10) ** max(places, 0), below * fmpz(10) ** max(-places, 0))
    return Interval(floor, floor + bool(rest), -places)


def binary_bounds(ball: arb) -> tuple[Binary, Binary]:
    """A lower and an upper bound of a finite ball, each as mantissa and exponent."""
    middle, exponent = map(int, ball.mid().man_exp())
    radius, fine = map(int, ball.rad().man_exp())
    if not radius or not middle:
        exponent = fine if radius else exponent
    elif fine >= exponent:
        # Cap each shift, and round outwards: the two exponents can differ by 10^18.
        if fine - exponent > middle.bit_length() + 64:
            middle, radius, exponent = 0, (radius << 64) + 1, fine - 64
        else:
            radius <<= fine - exponent
    else:
        shift = min(exponent - fine, _WIDEST_SHIFT)
        radius = -(-radius >> exponent - fine - shift)
        middle, exponent = middle << shift, exponent - shift
    return (middle - radius, exponent), (middle + radius, exponent)


def _scaled_double(base: int, mantissa: int, exponent: int, nudge: int = 0) -> float:
    """Round mantissa * base^exponent, nudged off a tie by too little to reach another."""
    # Beyond these exponents the result is zero or infinite anyway.
    if exponent < 0:
        above, below = mantissa, base ** min(-exponent, mantissa.bit_length() + 1100)
    else:
        above, below = mantissa * base ** min(exponent, 1100), 1
    return _quotient((above << 1076) + nudge, below << 1076) if nudge else _quotient(above, below)


def _quotient(numerator: int, denominator: int) -> float:
    try:
        quotient = numerator / denominator  # Python rounds this correctly, at any size.
    except OverflowError:
        return math.inf if numerator > 0 else -math.inf
    if abs(quotient) >= float_info.min or not numerator:
        return quotient
    # A subnormal is put together from its bits, which no setting of the processor can flush.
    units, rest = divmod(abs(numerator) << 1074, denominator)
    units += 2 * rest + units % 2 > denominator
    return float(struct.unpack(">d", ((numerator < 0) << 63 | units).to_bytes(8))[0])


def _interval_text(interval: Interval, digits: int) -> str | None:
    low, high, exponent = interval
    sign = ""
    if low <= 0:
        if high >= 0:
            return "0" if low == high else None
        sign, low, high = "-", -high, -low
    extra = len(str(low)) - digits
    if extra < 1:
        padding = fmpz(10) ** (1 - extra)
        low, high, exponent, extra = low * padding, high * padding, exponent + extra - 1, 1
    unit, half = _unit_and_half(extra)
    rounded, past_tie = divmod(low + half, unit)
    if high - low + past_tie > unit:
        return None
    if not past_tie and low == high:
        rounded -= rounded % 2
    figures = str(rounded)
    return sign + lay_out(figures[:digits], exponent + extra + len(figures) - 1)


@lru_cache(maxsize=64)
def _unit_and_half(places: int) -> tuple[fmpz, fmpz]:
    return fmpz(10) ** places, fmpz(10) ** places // 2


def lay_out(figures: str, exponent: int) -> str:
    """Place the point as `%g` does, but keep trailing zeros: they are correct digits."""
    if -4 <= exponent < 0:
        return f"0.{'0' * (-exponent - 1)}{figures}"
    whole, suffix = (exponent + 1, "") if 0 <= exponent < len(figures) else (1, f"e{exponent:+}")
    return f"{figures[:whole]}.{figures[whole:]}".removesuffix(".") + suffix
