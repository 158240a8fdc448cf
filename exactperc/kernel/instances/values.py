"""Arithmetic on values: a fraction where possible, and otherwise a ball that holds the number."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import arb, fmpq

from exactperc.kernel.logic.effort import NUMBER_BITS
from exactperc.kernel.logic.terms import NEGATION

Value = Any  # an fmpq or an arb

_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
}
_EXPONENT_BITS = 62  # FLINT takes an exponent as one machine word


class NoValue(Exception):
    """The term is undefined at these numbers, or may be, or is too costly to work out."""


def need(certain: bool) -> None:
    """Arb's comparisons are true only if they hold throughout the ball."""
    if not certain:
        raise NoValue


def fraction(number: Any) -> fmpq:
    return fmpq(number.numerator, number.denominator)


def integer(value: Value) -> int:
    need(isinstance(value, fmpq) and value.denominator == 1)
    return int(value.numerator)


def compare(left: Value, comparison: str, right: Value) -> bool | None:
    """None if the balls do not settle it."""
    if _COMPARISONS[comparison](left - right, 0):
        return True
    return False if _COMPARISONS[NEGATION[comparison]](left - right, 0) else None


def add(*values: Value) -> Value:
    return reduce(lambda a, b: _short(a, b) + b, values, fmpq(0))


def multiply(*values: Value) -> Value:
    return reduce(lambda a, b: _short(a, b) * b, values, fmpq(1))


def _short(a: Value, b: Value) -> Value:
    """`a`, as a ball if combining it with `b` could make too long a fraction."""
    exact = isinstance(a, fmpq) and isinstance(b, fmpq)
    return arb(a) if exact and a.height_bits() + b.height_bits() > NUMBER_BITS else a


def power(base: Value, exponent: Value, *, whole: bool) -> Value:
    """Unless the exponent is `whole` by its form, the base must be positive."""
    need((exponent >= 0 or base != 0) if whole else base > 0)
    if not isinstance(exponent, fmpq) or exponent.denominator != 1:
        return arb(base) ** arb(exponent)
    need(exponent.height_bits() <= _EXPONENT_BITS)
    times = integer(exponent)
    short = isinstance(base, fmpq) and (base.height_bits() - 1) * abs(times) <= NUMBER_BITS
    return (base if short else arb(base)) ** times


def _divide(top: Value, bottom: Value) -> Value:
    need(bottom != 0)
    return _short(top, bottom) / bottom


def _delta(a: Value, b: Value) -> fmpq:
    equal = compare(a, "==", b)
    need(equal is not None)
    return fmpq(1 if equal else 0)


def _sign(x: Value) -> fmpq:
    need(x != 0)
    return fmpq(1 if x > 0 else -1)


def _log(x: Value) -> Value:
    need(x > 0)
    return arb(x).log()


def _sqrt(x: Value) -> Value:
    need(x >= 0)
    if isinstance(x, fmpq) and (root := fmpq(x.numerator.isqrt(), x.denominator.isqrt())) ** 2 == x:
        return root
    return arb(x).sqrt()


# The heads whose value depends on the values of their arguments alone.
OPERATIONS: dict[str, Callable[..., Value]] = {
    "+": add,
    "*": multiply,
    "-": operator.neg,
    "/": _divide,
    "delta": _delta,
    "abs": abs,
    "sign": _sign,
    "sqrt": _sqrt,
    "log": _log,
    "exp": lambda x: arb(x).exp(),
    "sinh": lambda x: arb(x).sinh(),
    "cosh": lambda x: arb(x).cosh(),
    "tanh": lambda x: arb(x).tanh(),
    "sigmoid": lambda x: 1 / (1 + arb(-x).exp()),
}
