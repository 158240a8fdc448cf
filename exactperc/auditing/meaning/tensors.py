"""Vectors and matrices, as rules that give the entry at a row and a column."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from exactperc.auditing.limits import Unread
from exactperc.auditing.notation.trees import UNSTATED, ZERO, Node, function, make

_SERIAL = count()
_TRANSPOSED = {"scalar": "scalar", "column": "row", "row": "column", "matrix": "matrix"}
_PRODUCTS = {
    ("row", "column"): "scalar",
    ("row", "matrix"): "row",
    ("matrix", "column"): "column",
    ("matrix", "matrix"): "matrix",
}
RANKS = {"scalar": 0, "column": 1, "row": 1, "matrix": 2}


class Tensor(NamedTuple):
    shape: str  # scalar, column, row or matrix
    at: Callable[..., Node]  # takes as many indices as the rank

    @property
    def rank(self) -> int:
        return RANKS[self.shape]

    @property
    def node(self) -> Node:
        if self.rank:
            raise Unread("a vector or a matrix stands where a number is needed")
        return self.at()

    @property
    def transposed(self) -> "Tensor":
        return Tensor(_TRANSPOSED[self.shape], lambda *indices: self.at(*indices[::-1]))


def scalar(node: Node) -> Tensor:
    return Tensor("scalar", lambda: node)


def bound(letter: str) -> Node:
    """A variable that no other equals, to be printed as this letter if that is free."""
    return Node("bound", label=f"{letter} {next(_SERIAL)}")


def summed(term: Callable[[Node], Node]) -> Node:
    index = bound("k")
    return make("sum", term(index), index, UNSTATED, UNSTATED)


def listed(entries: list[Node]) -> Tensor:
    return Tensor("column", lambda index: chosen(index, entries))


def chosen(index: Node, entries: list[Node]) -> Node:
    if index.integer is None:
        return make("choice", index, *entries)
    if not 1 <= index.integer <= len(entries):
        raise Unread("an index lies outside its vector")
    return entries[index.integer - 1]


def entrywise(rule: Callable[..., Node], *parts: Tensor) -> Tensor:
    """A scalar among the parts is the same at every entry."""
    widest = max(parts, key=lambda part: part.rank)
    if any(0 < part.rank < widest.rank for part in parts):
        raise Unread("a vector and a matrix are combined entry by entry")
    if not widest.rank:
        return scalar(rule(*(part.node for part in parts)))
    return Tensor(widest.shape, lambda *at: rule(*(part.at(*at[: part.rank]) for part in parts)))


def alike(*parts: Tensor) -> bool:
    """Whether they can be added or compared. A zero has every shape."""
    return len({part.rank for part in parts if part.rank or part.node != ZERO}) <= 1


def times(left: Node, right: Node) -> Node:
    return make("*", left, right)


def dot(left: Tensor, right: Tensor) -> Tensor:
    return Tensor("scalar", lambda: summed(lambda k: times(left.at(k), right.at(k))))


def product(left: Tensor, right: Tensor) -> Tensor:
    if not left.rank or not right.rank:
        return entrywise(times, left, right)
    if (left.shape, right.shape) == ("column", "row"):
        return Tensor("matrix", lambda i, j: times(left.at(i), right.at(j)))
    if (left.shape, right.shape) not in _PRODUCTS:
        raise Unread(f"a {left.shape} is multiplied by a {right.shape}")
    own = left.rank - 1
    return Tensor(
        _PRODUCTS[left.shape, right.shape],
        lambda *at: summed(lambda k: times(left.at(*at[:own], k), right.at(k, *at[own:]))),
    )


def total(tensor: Tensor, term: Callable[[Node], Node]) -> Node:
    """The sum of a function over all entries."""
    if tensor.rank == 1:
        return summed(lambda k: term(tensor.at(k)))
    return summed(lambda i: summed(lambda j: term(tensor.at(i, j))))


def softmax(scores: Tensor) -> Tensor:
    if scores.rank != 1:
        raise Unread("softmax is not applied to a vector")
    return Tensor(
        scores.shape,
        lambda i: make(
            "/", function("exp", scores.at(i)), total(scores, lambda x: function("exp", x))
        ),
    )
