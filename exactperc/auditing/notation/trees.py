"""One kind of tree, for a formula as it is written and for what it comes to."""

from collections.abc import Callable, Iterator
from typing import NamedTuple


class Node(NamedTuple):
    head: str
    args: tuple["Node", ...] = ()
    label: str = ""
    bold: bool = False

    def with_args(self, *args: "Node") -> "Node":
        return self._replace(args=args)

    def walk(self) -> Iterator["Node"]:
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.args)

    def has(self, *heads: str) -> bool:
        return any(node.head in heads for node in self.walk())

    def rewritten(self, rule: Callable[["Node"], "Node | None"]) -> "Node":
        """The tree with each outermost part replaced for which the rule has an answer."""
        return rule(self) or self.with_args(*(arg.rewritten(rule) for arg in self.args))

    def substituted(self, old: "Node", new: "Node") -> "Node":
        return self.rewritten(lambda node: new if node == old else None)

    @property
    def integer(self) -> int | None:
        return int(self.label) if self.head == "number" and self.label.isdigit() else None

    @property
    def is_numeral(self) -> bool:
        return (self.args[0] if self.head == "-" else self).head == "number"

    @property
    def is_letter(self) -> bool:
        return self.head == "symbol" and not self.args


def make(head: str, *args: Node) -> Node:
    return Node(head, args)


def number(value: int | str) -> Node:
    return Node("number", label=str(value))


def symbol(name: str, *indices: Node) -> Node:
    return Node("symbol", indices, name)


def function(name: str, *args: Node) -> Node:
    return Node("function", args, name)


def minus(left: Node, right: Node) -> Node:
    return make("+", left, make("-", right))


def joined(head: str, args: list[Node]) -> Node:
    return Node(head, tuple(args)) if args[1:] else args[0]


ZERO, ONE, TWO = number(0), number(1), number(2)
INFINITY, DOTS = Node("infinity"), Node("dots")
UNSTATED = Node("unstated")  # a bound of a sum that the author leaves out
