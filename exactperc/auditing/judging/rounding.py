"""Worked numbers, whose decimals may have been rounded on the way."""

from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction

from exactperc.auditing.judging.attempts import Attempt
from exactperc.auditing.meaning.statements import relation
from exactperc.auditing.notation.trees import ONE, Node, make, minus, number

_DIGITS_OF_A_ROUNDED_NUMBER = 3  # One with fewer is more likely an exact input, as 0.6 is.


def numerals(tree: Node) -> list[str]:
    return [part.label for part in tree.walk() if part.head == "number"]


def _significant(numeral: str) -> int:
    digits = numeral.replace(".", "").lstrip("0")
    return len(digits if "." in numeral else digits.rstrip("0"))


def _last_place(numeral: str) -> Fraction:
    return Fraction(10) ** int(Decimal(numeral).as_tuple().exponent)


def is_round(side: Node) -> bool:
    """Like 1000 for 2^10, or 0.5: it claims an order of size, not digits."""
    if not side.is_numeral:
        return True
    (numeral,) = numerals(side)
    return _significant(numeral) <= 1 or ("." not in numeral and numeral.endswith("0"))


def explained_by_rounding(attempt: Attempt, rounded: Collection[str]) -> bool:
    """Whether the sides differ by no more than the rounding of their inputs may cause."""
    left, right = attempt.written.args
    results = [n for side in (left, right) if side.is_numeral for n in numerals(side)]
    inputs = numerals(attempt.tree)
    for result in results:
        inputs.remove(result)
    slack = sum(
        _last_place(numeral) / Fraction(numeral)
        for numeral in inputs
        if "." in numeral and Fraction(numeral)
        if numeral in rounded or _significant(numeral) >= _DIGITS_OF_A_ROUNDED_NUMBER
    )
    if not slack:
        return False
    places = sum(
        _last_place(numeral)
        for numeral in (*results, *inputs)
        if "." in numeral and (numeral in results or numeral in rounded)
    )
    bound = make("+", make("*", _exactly(slack), make("abs", right)), _exactly(places))
    gap = make("abs", minus(left, right))
    return not attempt.with_relation(relation(gap, "<=", bound)).fails_at_a_glance()


def _exactly(value: Fraction | int) -> Node:
    return make("/", number(value.numerator), number(value.denominator) if value else ONE)
