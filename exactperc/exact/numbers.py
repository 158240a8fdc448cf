"""Single exact numbers, from whatever users pass and back to text of any length."""

import re
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

from flint import fmpq, fmpz

from exactperc import limits
from exactperc.errors import InputError, quoted

_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?)([0-9]+))?")


def to_fraction(value: Any, name: str) -> Fraction:
    """The exact value of text, an integer, a rational, a Decimal or a float of any width."""
    if type(value) is Fraction:
        return value
    if (
        type(value) is Decimal
        and value.is_finite()
        and len(str(value)) + abs(value.adjusted()) < 999
    ):
        return Fraction(value)  # far inside the limits, and three times as fast as parsing
    if isinstance(value, str | Decimal):
        return _parse(str(value), name)
    if isinstance(value, Rational | fmpz | fmpq):
        return Fraction(int(value.numerator), int(value.denominator))
    if _is_numpy_bool(value):
        return Fraction(bool(value))
    try:
        return Fraction(*value.as_integer_ratio())
    except AttributeError:
        kinds = "an int, float, Fraction, Decimal or text"
        raise InputError(f"{name} must be a finite number ({kinds}), not {quoted(value)}") from None
    except (OverflowError, ValueError):
        raise InputError(f"{name} must be a finite number, not {quoted(value)}") from None


def to_integer(value: Any, name: str, *, least: int | None = None, most: int | None = None) -> int:
    """A whole number, at least `least`; `most` is a stated limit."""
    if type(value) is int:
        number = value
    else:
        number, denominator = to_fraction(value, name).as_integer_ratio()
        if denominator != 1:
            raise InputError(f"{name} must be a whole number, not {quoted(value)}")
    if least is not None and number < least:
        raise InputError(f"{name} must be at least {least}, not {quoted(number)}")
    if most is not None:
        limits.require_within(number, most, name)
    return number


def to_digits(digits: Any) -> int:
    return to_integer(digits, "digits", least=1, most=limits.DIGITS)


def to_flag(value: Any, name: str) -> bool:
    """For a choice that changes the question, where the text "False" must not count as true."""
    if not (isinstance(value, bool) or _is_numpy_bool(value)):
        raise InputError(f"{name} must be True or False, not {quoted(value)}")
    return bool(value)


def to_fmpq(value: int | float | Fraction) -> fmpq:
    return fmpq(*value.as_integer_ratio())


def exact_text(value: int | Fraction | fmpz | fmpq) -> str:
    """`"15"` or `"3/4"`, in full: FLINT prints in near-linear time, and has no digit limit."""
    numerator = str(fmpz(value.numerator))
    return numerator if value.denominator == 1 else f"{numerator}/{fmpz(value.denominator)}"


def _is_numpy_bool(value: Any) -> bool:
    """Told without importing NumPy."""
    return getattr(value, "shape", None) == () and getattr(value, "dtype", None) == "bool"


def _parse(text: str, name: str) -> Fraction:
    limits.require_within(len(text), limits.NUMBER_LENGTH, f"the length of {name}")
    parts = [_DECIMAL.fullmatch(part.strip()) for part in text.split("/", 1)]
    values = [_decimal(part, name) for part in parts if part]
    if len(values) < len(parts):
        raise InputError(f"{name} must be a number such as 12, 0.5, 1/3 or 1e6, not {quoted(text)}")
    if len(values) == 1:
        return values[0]
    if not values[1]:
        raise InputError(f"{name} divides by zero: {quoted(text)}")
    return values[0] / values[1]


def _decimal(match: re.Match[str], name: str) -> Fraction:
    sign, whole, places, exponent_sign, exponent_digits = match.groups("")
    size = int(fmpz(exponent_digits or "0"))
    limits.require_within(size, limits.EXPONENT, f"the exponent of {name}")
    exponent = (-size if exponent_sign == "-" else size) - len(places)
    digits = int(fmpz(whole + places)) * (-1 if sign == "-" else 1)
    return Fraction(digits * 10 ** max(exponent, 0), 10 ** max(-exponent, 0))
