"""Reads a_1 + a_2 + ... + a_n as a sum, when the terms around the dots leave no choice."""

from exactperc.auditing.limits import Unread
from exactperc.auditing.notation.trees import DOTS, ONE, Node, joined, make, number, symbol

_INDEX = symbol("r")


def without_dots(node: Node) -> Node:
    place = node.args.index(DOTS)
    before, after = node.args[:place], node.args[place + 1 :]
    if before and after and not any(part.has("dots") for part in (*before, *after)):
        ends: set[tuple[int, Node]] = set()
        pattern = _pattern(before[-1], after[0], ends)
        if len(ends) == 1 and _INDEX not in node.walk():
            ((low, high),) = ends
            if not before[1:] or _instance(pattern, low - 1) == before[-2]:
                kept = list(before[:-1])
                while kept and _instance(pattern, low - 1) == kept[-1]:
                    low, kept = low - 1, kept[:-1]
                total = make("sum", pattern, _INDEX, number(low), high)
                return joined("+", [*kept, total, *after[1:]])
    raise Unread("the terms that the dots stand for are not clear")


def _pattern(first: Node, last: Node, ends: set[tuple[int, Node]]) -> Node:
    """What two terms have in common. Where they differ, the index runs between `ends`."""
    if first == last:
        return first
    steps_by_one = all(part.head in ("symbol", "number", "+", "-") for part in last.walk())
    if first.integer is not None and steps_by_one:
        ends.add((first.integer, last))
        return _INDEX
    if first._replace(args=()) != last._replace(args=()) or len(first.args) != len(last.args):
        raise Unread("the terms that the dots stand for are not clear")
    return first.with_args(
        *(_pattern(*pair, ends) for pair in zip(first.args, last.args, strict=True))
    )


def _instance(pattern: Node, value: int) -> Node | None:
    """A term as an author would write it, with no power of 0 or 1 and no division by 1."""
    term = pattern.substituted(_INDEX, number(value))
    if value < 0:
        return None
    if term.head in ("^", "/") and term.args[1] == ONE and pattern.args[0] != _INDEX:
        return term.args[0]
    return ONE if term.head == "^" and term.args[1].integer == 0 else term
