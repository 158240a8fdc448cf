"""The value of a term at given numbers: a fraction where possible, otherwise an Arb ball."""

import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache, partial, reduce
from typing import Any

from flint import arb, fmpq, fmpz

from exactperc.counting.cover import count_bits, cover_count
from exactperc.exact.precision import working_precision
from exactperc.kernel.logic import effort
from exactperc.kernel.logic.derivatives import derivative
from exactperc.kernel.logic.substitution import applied
from exactperc.kernel.logic.terms import NEGATION, Term, is_integer
from exactperc.kernel.rejection import Rejected

Value = Any  # an fmpq or an arb
Values = Mapping[Term, Any]  # an array's value is a function of a tuple of integers

BITS = 256
_LARGEST = arb((1, 2**40))  # mantissa and exponent
_OPERATORS = {
    "+": operator.add,
    "*": operator.mul,
    "/": operator.truediv,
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
        self.exact = True  # no ball has been needed

    def truth(self, comparison: Term, values: Values) -> bool | None:
        """Whether the comparison holds; None if the balls do not settle it."""
        left, right = (self.value(side, values) for side in comparison.args)
        # Arb's comparisons are true only if they hold throughout the ball.
        if _OPERATORS[comparison.head](left - right, 0):
            return True
        return False if _OPERATORS[NEGATION[comparison.head]](left - right, 0) else None

    def value(self, term: Term, values: Values) -> Value:
        effort.check_time()
        value = self._value(term, values)
        if isinstance(value, arb):
            self.exact = False
            # The cap keeps a tower of exponentials from filling the memory with its exponent.
            _need(value.is_finite() and abs(value) < _LARGEST)
        return value

    def _value(self, term: Term, values: Values) -> Value:
        match term.head:
            case "number":
                return _fraction(term.label)
            case "integer" | "real":
                return _fraction(values[term])
            case "sum":
                return self._sum(term, values)
            case "diff":
                return self._slope(term, values)
        args = [self.value(arg, values) for arg in term.args if arg.kind == "n"]
        match term.head:
            case "+" | "*" | "/":
                _need(term.head != "/" or args[1] != 0)
                return reduce(partial(_apply, _OPERATORS[term.head]), args)
            case "-":
                return -args[0]
            case "^":
                return _power(args[0], args[1], whole=is_integer(term.args[1]))
            case "entry":
                return _fraction(values[term.args[0]](tuple(map(_integer, args))))
            case "delta":
                _need(all(isinstance(arg, fmpq) for arg in args))
                return fmpq(int(args[0] == args[1]))
            case "call":
                return fmpq(_count(term.args[0].label, *map(_integer, args)))
        return _function(term.head, args[0])

    def _sum(self, term: Term, values: Values) -> Value:
        index, body = term.args[0].args
        low, high = (_integer(self.value(bound, values)) for bound in term.args[1:])
        self._terms_left -= max(high - low + 1, 0)
        _need(self._terms_left >= 0)
        summands = (self.value(body, {**values, index: k}) for k in range(low, high + 1))
        return reduce(partial(_apply, operator.add), summands, fmpq(0))

    def _slope(self, term: Term, values: Values) -> Value:
        self.value(applied(term.args[0], term.args[1]), values)  # the function must be defined
        try:
            return self.value(_derivative(term), values)
        except Rejected:
            raise NoValue from None


def truth(comparison: Term, values: Values, most_terms: int = 2_000) -> bool | None:
    """Whether the comparison holds at these values; None if that cannot be told."""
    with suppress(NoValue), working_precision(BITS):
        return Evaluator(most_terms).truth(comparison, values)
    return None


@lru_cache(maxsize=64)
def _derivative(term: Term) -> Term:
    return derivative(term, set())


def _need(certain: bool) -> None:
    if not certain:
        raise NoValue


def _fraction(number: Any) -> fmpq:
    return fmpq(number.numerator, number.denominator)


def _integer(value: Value) -> int:
    _need(isinstance(value, fmpq) and value.denominator == 1)
    return int(value.numerator)


def _apply(operation: Callable[[Value, Value], Value], a: Value, b: Value) -> Value:
    """A fraction that would grow too long gives way to a ball."""
    if isinstance(a, fmpq) and isinstance(b, fmpq):
        a = a if a.height_bits() + b.height_bits() <= effort.NUMBER_BITS else arb(a)
    return operation(a, b)


def _power(base: Value, exponent: Value, *, whole: bool) -> Value:
    _need((exponent >= 0 or base != 0) if whole else base > 0)
    if not isinstance(exponent, fmpq) or exponent.denominator != 1:
        return arb(base) ** arb(exponent)
    _need(exponent.height_bits() < 63)
    times = int(exponent.numerator)
    short = isinstance(base, fmpq) and (base.height_bits() - 1) * abs(times) <= effort.NUMBER_BITS
    return (base if short else arb(base)) ** times


def _count(name: str, n: int, k: int = 0) -> int | fmpz:
    """The three defined functions that a typed statement can name."""
    _need(0 <= n < 2**60)
    if name == "factorial":
        _need(n * n.bit_length() <= effort.NUMBER_BITS)
        return fmpz.fac_ui(n)  # type: ignore[arg-type]
    if name == "C":
        _need(count_bits(n, max(k, 0)) <= effort.NUMBER_BITS)
        return cover_count(n, max(k, 0))
    _need(min(n, min(k, n - k) * n.bit_length()) <= effort.NUMBER_BITS)
    return fmpz.bin_uiui(n, k) if 0 <= k <= n else 0


def _function(name: str, x: Value) -> Value:
    if name == "abs":
        return abs(x)
    if name == "sign":
        _need(x != 0)
        return fmpq(1 if x > 0 else -1)
    _need(x > 0 if name == "log" else x >= 0 if name == "sqrt" else True)
    if name == "sqrt" and isinstance(x, fmpq):
        root = fmpq(x.numerator.isqrt(), x.denominator.isqrt())
        if root**2 == x:
            return root
    return 1 / (1 + arb(-x).exp()) if name == "sigmoid" else getattr(arb(x), name)()
