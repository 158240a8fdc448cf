"""Python's format specifications, applied to enclosures whatever the caller's decimal context."""

import re
from decimal import ROUND_HALF_EVEN, Context, Decimal, localcontext

from flint import fmpz

from exactperc.exact.rounding import Interval
from exactperc.limits import require_within

FIXED_POINT_PLACES = 10**7

_DECIMAL_EXPONENT = 10**17  # Decimal's exponents stop near 10^18.


def has_precision(spec: str) -> bool:
    return bool(re.search(r"\.[0-9]", spec))


def format_interval(interval: Interval, spec: str, rounding: str = ROUND_HALF_EVEN) -> str | None:
    """The text to which every number in the interval rounds, if there is one."""
    low, high, exponent = interval
    if low == high == 0:
        return format(0.0, spec)  # Decimal would show the exponent of a zero.
    if low < high:
        # An end is excluded, and may be a tie. A format too fine to ignore this step inwards
        # also tells the two ends apart.
        low, high, exponent = 10 * low + 1, 10 * high - 1, exponent - 1
    first, second = (_format(end, exponent, spec, rounding) for end in (low, high))
    return first if first == second else None


def format_digits(text: str, spec: str) -> str:
    """Lay out all the digits of a number's text, by a specification with no precision."""
    if text.endswith("inf"):
        return format(float(text), spec)
    mantissa, _, exponent = text.partition("e")
    whole, _, decimals = mantissa.partition(".")
    if not spec.endswith(tuple("eEfFgGn%")):
        spec += "e" if exponent else "f"
    return _format(fmpz(whole + decimals), int(exponent or 0) - len(decimals), spec)


def _format(figures: fmpz, exponent: int, spec: str, rounding: str = ROUND_HALF_EVEN) -> str:
    if spec.endswith(tuple("fF%")):
        places = exponent if has_precision(spec) else abs(exponent)
        require_within(places, FIXED_POINT_PLACES, "the number of places in fixed-point notation")
    held = max(-_DECIMAL_EXPONENT, min(exponent, _DECIMAL_EXPONENT))
    with localcontext(Context(rounding=rounding, capitals=1)):
        text = format(Decimal(f"{figures}e{held}"), spec)
    if held == exponent:
        return text
    return re.sub(r"(?<=[eE])[+-]\d+", lambda shown: f"{int(shown[0]) + exponent - held:+}", text)
