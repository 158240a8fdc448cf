"""Single exact numbers, from whatever users pass and back to text of any length."""

import re
import struct
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from sys import float_info
from typing import Any

from flint import fmpq, fmpz

from exactperc import limits
from exactperc.errors import InputError, quoted

_DECIMAL = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?([0-9]++))?")


def to_fraction(value: Any, name: str) -> Fraction:
    """The exact value of text, an integer, a rational, a Decimal or a float of any width."""
    return value if type(value) is Fraction else Fraction(*to_ratio(value, name))


def to_ratio(value: Any, name: str) -> tuple[int, int]:
    """`to_fraction` as a numerator and a denominator, which take far less time to make."""
    if type(value) is Fraction or type(value) is int:
        return value.as_integer_ratio()
    if isinstance(value, float) and abs(value) < float_info.min:
        return _subnormal(value)
    if isinstance(value, str | Decimal):
        return _parse(str(value), name)
    if isinstance(value, Rational | fmpz | fmpq):
        return int(value.numerator), int(value.denominator)
    if _is_numpy_bool(value):
        return int(value), 1
    try:
        top, bottom = value.as_integer_ratio()
        return int(top), int(bottom)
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
        number, denominator = to_ratio(value, name)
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
    return fmpq(*to_ratio(value, "a number"))


def from_fmpq(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def exact_text(value: int | Fraction | fmpz | fmpq) -> str:
    """`"15"` or `"3/4"`, in full: FLINT prints in near-linear time, and has no digit limit."""
    numerator = str(fmpz(value.numerator))
    return numerator if value.denominator == 1 else f"{numerator}/{fmpz(value.denominator)}"


def _subnormal(value: float) -> tuple[int, int]:
    """From its bits: a processor can be told to take it for zero, and PyTorch offers to."""
    negative, units = divmod(int.from_bytes(struct.pack(">d", value)), 2**63)
    return Fraction(-units if negative else units, 2**1074).as_integer_ratio() if units else (0, 1)


def _is_numpy_bool(value: Any) -> bool:
    """Told without importing NumPy."""
    return getattr(value, "shape", None) == () and getattr(value, "dtype", None) == "bool"


def _parse(text: str, name: str) -> tuple[int, int]:
    if len(text) > limits.NUMBER_LENGTH:
        limits.require_within(len(text), limits.NUMBER_LENGTH, f"the length of {name}")
    above, slash, below = text.partition("/")
    top = _decimal(above.strip(), name)
    if top and not slash:
        return top
    bottom = _decimal(below.strip(), name)
    if not top or not bottom:
        raise InputError(f"{name} must be a number such as 12, 0.5, 1/3 or 1e6, not {quoted(text)}")
    if not bottom[0]:
        raise InputError(f"{name} divides by zero: {quoted(text)}")
    return Fraction(top[0] * bottom[1], top[1] * bottom[0]).as_integer_ratio()


def _decimal(text: str, name: str) -> tuple[int, int] | None:
    if not (match := _DECIMAL.fullmatch(text)):
        return None
    if exponent := match[1]:
        limits.require_within(int(fmpz(exponent)), limits.EXPONENT, f"the exponent of {name}")
    return Decimal(text).as_integer_ratio()  # Exact, whatever the context's precision.
