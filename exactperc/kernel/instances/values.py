"""Arithmetic on values: a fraction where possible, and otherwise a ball that holds the number."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import acb, arb, fmpq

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
    # Unlike the real power, the complex one has a value on a ball centred at 0.
    return base**times if short else (acb(base) ** times).real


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


def _floor(x: Value) -> fmpq:
    need(isinstance(x, fmpq) or abs(x) < 2**_EXPONENT_BITS)
    whole = x.floor() if isinstance(x, fmpq) else x.floor().unique_fmpz()
    need(whole is not None)
    return fmpq(whole)


def _max(a: Value, b: Value) -> Value:
    return a if a >= b else b if b >= a else arb(a).union(b)


def _acos(x: Value) -> Value:
    need(-1 <= x <= 1)
    return arb(x).acos()


# The heads whose value depends on the values of their arguments alone. One that jumps has a
# value on a ball only if it is constant there, so what has a value on a ball is continuous on it.
OPERATIONS: dict[str, Callable[..., Value]] = {
    "+": add,
    "*": multiply,
    "-": operator.neg,
    "/": _divide,
    "delta": _delta,
    "abs": abs,
    "floor": _floor,
    "Max": _max,
    "Min": lambda a, b: -_max(-a, -b),
    "pi": arb.pi,
    "sin": lambda x: arb(x).sin(),
    "cos": lambda x: arb(x).cos(),
    "atan": lambda x: arb(x).atan(),
    "acos": _acos,
    "erf": lambda x: arb(x).erf(),
    "sign": _sign,
    "sqrt": _sqrt,
    "log": _log,
    "exp": lambda x: arb(x).exp(),
    "sinh": lambda x: arb(x).sinh(),
    "cosh": lambda x: arb(x).cosh(),
    "tanh": lambda x: arb(x).tanh(),
    "sigmoid": lambda x: 1 / (1 + arb(-x).exp()),
}
