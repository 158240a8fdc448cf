"""The value of a term at given numbers: a fraction where possible, otherwise an Arb ball."""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from math import factorial, isqrt
from typing import Any

from flint import arb, fmpz

from exactperc.counting.cover import count_bits, cover_count
from exactperc.exact.rounding import to_ball
from exactperc.kernel.logic import effort
from exactperc.kernel.logic.derivatives import derivative
from exactperc.kernel.logic.substitution import applied
from exactperc.kernel.logic.terms import NEGATION, Term, is_integer
from exactperc.kernel.rejection import Rejected

Value = Fraction | arb
Values = Mapping[Term, Any]  # an array's value is a function of a tuple of integers

_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
}


class NoValue(Exception):
    """The term is undefined at these numbers, or may be, or is too costly to work out."""


class Evaluator:
    """Call it under `working_precision`. `most_terms` bounds the terms of all sums together."""

    def __init__(self, most_terms: int) -> None:
        self._terms_left = most_terms

    def truth(self, comparison: Term, values: Values) -> bool | None:
        """Whether the comparison holds; None if the balls do not settle it."""
        left, right = (self.value(side, values) for side in comparison.args)
        difference = _apply(operator.sub, left, right)
        # Arb's comparisons are true only if they hold throughout the ball.
        if _COMPARISONS[comparison.head](difference, 0):
            return True
        return False if _COMPARISONS[NEGATION[comparison.head]](difference, 0) else None

    def value(self, term: Term, values: Values) -> Value:
        effort.check_time()
        match term.head:
            case "number":
                return Fraction(term.label)
            case "integer" | "real":
                return Fraction(values[term])
            case "sum":
                return self._sum(term, values)
            case "diff":
                return self._slope(term, values)
        args = [self.value(arg, values) for arg in term.args if arg.kind == "n"]
        match term.head:
            case "+" | "*":
                return reduce(
                    lambda a, b: _apply(operator.add if term.head == "+" else operator.mul, a, b),
                    args,
                )
            case "-":
                return -args[0]
            case "/":
                _need(args[1] != 0)
                return _apply(operator.truediv, *args)
            case "^":
                return _power(args[0], args[1], whole=is_integer(term.args[1]))
            case "entry":
                return Fraction(values[term.args[0]](tuple(map(_integer, args))))
            case "delta":
                _need(all(isinstance(arg, Fraction) for arg in args))
                return Fraction(args[0] == args[1])
            case "call":
                return Fraction(_count(term.args[0].label, *map(_integer, args)))
        return _function(term.head, args[0])

    def _sum(self, term: Term, values: Values) -> Value:
        index, body = term.args[0].args
        low, high = (_integer(self.value(bound, values)) for bound in term.args[1:])
        self._terms_left -= max(high - low + 1, 0)
        _need(self._terms_left >= 0)
        total: Value = Fraction(0)
        for k in range(low, high + 1):
            total = _apply(operator.add, total, self.value(body, {**values, index: k}))
        return total

    def _slope(self, term: Term, values: Values) -> Value:
        self.value(applied(term.args[0], term.args[1]), values)  # the function must be defined
        try:
            return self.value(_derivative(term), values)
        except Rejected:
            raise NoValue from None


@lru_cache(maxsize=64)
def _derivative(term: Term) -> Term:
    return derivative(term, set())


def _need(certain: bool) -> None:
    if not certain:
        raise NoValue


def _integer(value: Value) -> int:
    if not isinstance(value, Fraction) or value.denominator != 1:
        raise NoValue
    return value.numerator


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _apply(operation: Callable[[Any, Any], Value], a: Value, b: Value) -> Value:
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        _need(_bits(a) + _bits(b) <= effort.NUMBER_BITS)
        return operation(a, b)
    return _finite(operation(to_ball(a), to_ball(b)))


def _finite(ball: Any) -> arb:
    # The cap keeps a tower of exponentials from filling the memory with its exponent.
    _need(ball.is_finite() and abs(ball) < arb(2) ** 2**40)
    return arb(ball)


def _power(base: Value, exponent: Value, *, whole: bool) -> Value:
    _need(exponent >= 0 or base != 0 if whole else base > 0)
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        _need(_bits(exponent) <= 64)
        if isinstance(base, Fraction):
            _need((_bits(base) - 1) * abs(exponent) <= effort.NUMBER_BITS)
            return base**exponent.numerator
        return _finite(base**exponent.numerator)
    return _finite(to_ball(base) ** to_ball(exponent))


def _count(name: str, n: int, k: int = 0) -> int:
    """The three defined functions that a typed statement can name."""
    _need(0 <= n < 2**60)
    if name == "factorial":
        _need(n * n.bit_length() <= effort.NUMBER_BITS)
        return factorial(n)
    if name == "C":
        _need(count_bits(n, max(k, 0)) <= effort.NUMBER_BITS)
        return cover_count(n, max(k, 0))
    _need(min(n, min(k, n - k) * n.bit_length()) <= effort.NUMBER_BITS)
    return int(fmpz.bin_uiui(n, k)) if 0 <= k <= n else 0


def _function(name: str, x: Value) -> Value:
    if name == "abs":
        return abs(x) if isinstance(x, Fraction) else arb(abs(x))
    if name == "sign":
        _need(x != 0)
        return Fraction(1 if x > 0 else -1)
    _need(x > 0 if name == "log" else x >= 0 if name == "sqrt" else True)
    if name == "sqrt" and isinstance(x, Fraction):
        root = Fraction(isqrt(x.numerator), isqrt(x.denominator))
        if root**2 == x:
            return root
    ball = to_ball(x)
    return _finite(1 / (1 + (-ball).exp()) if name == "sigmoid" else getattr(ball, name)())
