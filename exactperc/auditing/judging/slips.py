"""The formulas that differ from a given one by a single slip of the pen.

A false formula that one slip separates from an identity was meant as that identity.
"""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from exactperc.auditing.meaning.symbols import bare
from exactperc.auditing.notation.trees import ONE, TWO, Node, joined, make, minus, number, symbol

_COUNTS = ("binomial", "factorial", "delta")


class Repair(NamedTuple):
    tree: Node
    slip: str


def repairs(relation: Node) -> Iterator[Repair]:
    parts = list(relation.walk())
    indices = {
        i for part in parts if part.head == "symbol" or part.label == "delta" for i in part.args
    }
    letters = sorted({letter for index in indices for letter in index.walk() if letter.is_letter})
    letters += [part.args[1] for part in parts if part.head in ("sum", "product")]
    if len(set(letters)) < 2:  # The right index may be just the one that is missing.
        letters += map(symbol, "ij")
    found = _within(relation, [*dict.fromkeys(letters)])
    # Signs and indices first, since a repair ends the search and there are many digits to try.
    return iter(sorted(dict.fromkeys(found), key=lambda repair: repair.slip == "a digit"))


def _within(node: Node, letters: list[Node]) -> Iterator[Repair]:
    for place, arg in enumerate(node.args):
        if node.head == "call" and not place:
            continue
        for new, slip in (*_changed(arg, node, place, letters), *_within(arg, letters)):
            yield Repair(node.with_args(*node.args[:place], new, *node.args[place + 1 :]), slip)


def _changed(node: Node, parent: Node, place: int, letters: list[Node]) -> Iterator[Repair]:
    is_index = parent.head == "symbol" or parent.label == "delta"
    is_bound = parent.head in ("sum", "product") and place > 1
    is_exponent = parent.head == "^" and place == 1
    is_count = (
        is_index or is_bound or is_exponent or parent.label in _COUNTS or parent.head == "call"
    )
    if place == 1 and parent.head in ("sum", "product"):
        yield from (Repair(other, "an index") for other in letters if other != node)
        return
    if node.head in ("unstated", "dots", "row"):
        return
    is_variable = place == 1 and parent.head in ("diff", "limit", "integral", "at")
    if node.head == "-":
        yield Repair(node.args[0], "a sign")
    elif parent.head not in ("*", "-") and not (is_index or is_bound or is_variable):
        yield Repair(make("-", node), "a sign")
    if node.head == "+" and node.args[1].head != "-" and parent.head == "-":
        yield Repair(joined("+", [make("-", node.args[0]), *node.args[1:]]), "a sign")
    if node.head == "number":
        yield from (
            Repair(number(other), "a digit") for other in _digits(node.label, zero=is_count)
        )
    if node.head == "symbol" and len(node.args) == 2:
        yield Repair(node.with_args(*node.args[::-1]), "an index")
    if node.is_letter and (is_index or (parent.head in ("+", "^") and node in letters)):
        yield from (Repair(other, "an index") for other in letters if other != node)
    if is_count and node.head != "number":
        slip = "an index" if is_index else "an exponent" if is_exponent else "a bound"
        if node.head == "+" and node.args[-1] in (ONE, make("-", ONE)):
            yield Repair(joined("+", [*node.args[:-1]]), slip)
        else:
            yield from (Repair(other, slip) for other in (make("+", node, ONE), minus(node, ONE)))
    elif node.head in ("symbol", "function", "call", "+", "norm") and not (
        is_variable or parent.head in ("relation", "abs")
    ):
        yield Repair(make("^", node, TWO), "an exponent")


def _digits(text: str, *, zero: bool) -> Iterator[str]:
    for place, old in enumerate(text if len(text) <= 4 else ""):
        for new in "1234567890" if old != "." else "":
            other = text[:place] + new + text[place + 1 :]
            if new != old and (zero or Fraction(other)):
                yield other
    if text in ("9", "10"):
        yield "10" if text == "9" else "9"


def is_trivial(relation: Node) -> bool:
    """Whether the sides are the same but for the order of terms and factors."""
    left, right = map(bare, relation.args)
    return not _terms(minus(left, right))


def _terms(node: Node) -> frozenset[tuple[object, Fraction]]:
    """Each product of a sum, with its coefficient. No bracket is multiplied out."""
    totals: dict[object, Fraction] = {}
    pending = [(node, Fraction(1))]
    while pending:
        term, weight = pending.pop()
        if term.head in ("+", "-"):
            pending += [(arg, -weight if term.head == "-" else weight) for arg in term.args]
            continue
        factors: Counter[object] = Counter()
        for factor in _factors(term):
            if factor.head == "number":
                weight *= Fraction(factor.label)
            else:
                label = factor.label.split()[0] if factor.head == "bound" else factor.label
                factors[factor.head, label, *map(_terms, factor.args)] += 1
        key = frozenset(factors.items())
        totals[key] = totals.get(key, Fraction(0)) + weight
    return frozenset((key, total) for key, total in totals.items() if total)


def _factors(node: Node) -> Iterator[Node]:
    if node.head == "*":
        for arg in node.args:
            yield from _factors(arg)
    elif node.head == "-":
        yield from (number(-1), *_factors(node.args[0]))
    elif node.head == "^" and node.args[1].integer in (0, 1, 2):
        yield from [*_factors(node.args[0])] * int(node.args[1].label)
    elif node.head == "/" and node.args[1] == ONE:
        yield from _factors(node.args[0])
    else:
        yield node
