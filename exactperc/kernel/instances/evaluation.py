"""The value of a term, and the truth of a formula, at given numbers."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from flint import arb, fmpq

from exactperc.kernel.instances.closed_forms import CLOSED_FORMS
from exactperc.kernel.instances.integrals import integral
from exactperc.kernel.instances.tails import Tail
from exactperc.kernel.instances.values import (
    OPERATIONS,
    NoValue,
    Value,
    add,
    compare,
    fraction,
    integer,
    multiply,
    need,
    power,
)
from exactperc.kernel.logic import effort
from exactperc.kernel.logic.derivatives import derivative
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import LIMITS, Term, is_integer, lift
from exactperc.kernel.rejection import Rejected

Values = Mapping[Term, Any]  # a rational or a ball; for an array, a function of a tuple of integers
_Place = tuple[Term, int, tuple[int, ...]]  # a definition, its first argument, and the others

_LARGEST = arb((1, 2**40))  # mantissa and exponent
_SERIES_STARTS = (16, 64, 256, 1024, 4096, 16384)
_INTEGRAL_STARTS = tuple(4**i for i in range(2, 14))
_SMALL_TAIL = 2.0**-60


class _Earlier(Exception):
    """A recursion needs its value at this place first."""


class Evaluator:
    """`most_terms` bounds the terms of all sums and the steps of all recursions together."""

    def __init__(self, most_terms: int) -> None:
        self._terms_left = most_terms
        self._recursions: dict[_Place, Value] = {}
        self.exact = True  # no ball has been needed

    def truth(self, formula: Term, values: Values) -> bool | None:
        """Whether the formula holds; None if the balls do not settle it."""
        if formula.is_comparison:
            left, right = (self.value(side, values) for side in formula.args)
            return compare(left, formula.head, right)
        if formula.head == "implies":
            premise, conclusion = formula.args
            applies = self.truth(premise, values)
            return None if applies is None else not applies or self.truth(conclusion, values)
        if formula.head == "all":
            index, low, high, body = bounded(formula)
            if index.head == "real":
                first, last = self.value(low, values), self.value(high, values)
                throughout = {**values, index: arb(first).union(last)}
                return bool(first > last) or self.truth(body, throughout) or None
            found = {self.truth(body, {**values, index: k}) for k in self._range(low, high, values)}
            return False if False in found else None if None in found else True
        need(formula.head != "converges")
        raise Rejected(f"no rule evaluates {formula.head}")

    def value(self, term: Term, values: Values) -> Value:
        effort.check_time()
        value = self._value(term, values)
        if isinstance(value, arb):
            self.exact = False
            # The cap keeps a tower of exponentials from filling the memory with its exponent.
            need(abs(value) < _LARGEST)
        return value

    def _value(self, term: Term, values: Values) -> Value:
        head, args = term.head, term.args
        if head in OPERATIONS:
            return OPERATIONS[head](*(self.value(arg, values) for arg in args))
        match head:
            case "number":
                return fraction(term.label)
            case "integer" | "real":
                return _given(values[term])
            case "entry":
                return _given(values[args[0]](self._integers(args[1:], values)))
            case "^":
                base, exponent = (self.value(arg, values) for arg in args)
                return power(base, exponent, whole=is_integer(args[1]))
            case "sum" | "product":
                index, body = args[0].args
                indices = self._range(args[1], args[2], values)
                join = add if head == "sum" else multiply
                return join(*(self.value(body, {**values, index: k}) for k in indices))
            case "integral":
                low, high = (self.value(end, values) for end in args[1:])
                return integral(args[0], low, high, self, values)
            case "limit_at_infinity":
                return self._to_infinity(*_open_ended(term), values)
            case "indicator":
                holds = self.truth(args[0], values)
                need(holds is not None)
                return fmpq(1 if holds else 0)
            case "diff":
                needed, slope = _derivative(term)
                need(all(self.truth(condition, values) for condition in needed))
                return self.value(slope, values)
            case "call":
                n, *others = self._integers(args[1:], values)
                need(n >= 0)
                if args[0] in CLOSED_FORMS:
                    return fmpq(CLOSED_FORMS[args[0]](n, *others))
                return self.recursion(args[0], n, *others)
        need(head not in ("mean", "labellings", *LIMITS))
        raise Rejected(f"no rule evaluates {head}")

    def _to_infinity(self, function: Term, low: Term, values: Values) -> Value:
        """A series or an improper integral: a first part, and a tail that is small if it can be."""
        t, body = function.args
        first, best = self.value(low, values), None
        is_series = t.head == "integer"
        for start in _SERIES_STARTS if is_series else _INTEGRAL_STARTS:
            if start > first and not (is_series and start - first > self._terms_left // 2):
                with suppress(NoValue):
                    best = start, Tail(t, start, partial(self.value, values=values)).total(body)
                    if best[1].rad() < _SMALL_TAIL:
                        break
        if best is None:
            raise NoValue
        start, tail = best
        if not is_series:
            return integral(function, first, start, self, values) + tail
        indices = self._range(low, lift(start), values)
        return add(tail, *(self.value(body, {**values, t: k}) for k in indices))

    def _integers(self, terms: tuple[Term, ...], values: Values) -> tuple[int, ...]:
        return tuple(integer(self.value(term, values)) for term in terms)

    def _range(self, low: Term, high: Term, values: Values) -> range:
        first, last = self._integers((low, high), values)
        self._spend(max(last - first + 1, 0))
        return range(first, last + 1)

    def _spend(self, terms: int) -> None:
        self._terms_left -= terms
        need(self._terms_left >= 0)

    def recursion(self, definition: Term, n: int, *others: int) -> Value:
        """A defined function, by its two equations. The stack is a list, so n may be large."""
        pending = [(definition, n, others)]
        while pending:
            self._spend(1)
            try:
                self._recursions[pending[-1]] = self._one_step(*pending[-1])
                pending.pop()
            except _Earlier as earlier:
                pending.append(earlier.args)
        return self._recursions[definition, n, others]

    def _one_step(self, definition: Term, n: int, others: tuple[int, ...]) -> Value:
        def previous(indices: tuple[int, ...]) -> Value:
            need(len(indices) == len(others))
            if (definition, n - 1, indices) not in self._recursions:
                raise _Earlier(definition, n - 1, indices)
            return self._recursions[definition, n - 1, indices]

        base, step = definition.args
        *variables, body = (step if n else base).args
        given = (previous, n - 1, *others) if n else others
        return self.value(body, dict(zip(variables, given, strict=True)))


def bounded(formula: Term) -> tuple[Term, Term, Term, Term]:
    """k, a, b and F of `for all k: if a <= k and k <= b, then F`. No other has a value."""
    index, body = formula.args[0].args
    ends = []
    for side in (1, 0):
        need(index.head != "array" and body.head == "implies")
        bound, body = body.args
        need(bound.head == "<=" and bound.args[side] is index)
        ends.append(bound.args[1 - side])
    need(all(index not in end.free for end in ends))
    return index, ends[0], ends[1], body


def _open_ended(limit: Term) -> tuple[Term, Term]:
    """The function and the lower bound of a series or improper integral, mirrored if need be."""
    end, finite = limit.args[0].args
    need(finite.head == "integral" or (finite.head == "sum" and end.head == "integer"))
    function, low, high = finite.args
    if low is -end:
        t, body = function.args
        function, low, high = Term("bind", t, substitute(body, {t: -t})), -high, end
    need(high is end and end not in function.free | low.free)
    return function, low


def _given(number: Any) -> Value:
    return number if isinstance(number, arb) else fraction(number)


@lru_cache(maxsize=64)
def _derivative(term: Term) -> tuple[list[Term], Term]:
    """The conditions under which the derivative exists, and its value there."""
    try:
        return conditions(term), derivative(term, set())
    except Rejected:
        raise NoValue from None
