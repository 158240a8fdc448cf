"""Indexed expressions, such as Sum(W[j, i] * x[n, i], i). Each stands for a whole array."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from threading import Lock
from typing import Any, Literal, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

Operation = Literal[
    "number",  # label: a Fraction
    "size",  # label: the name of a size
    "entry",  # label: an array's name; indices: one for each of its axes
    "+",
    "-",
    "*",
    "/",
    "^",  # label: the exponent, a Fraction
    "sum",  # indices: those summed over
    "call",  # label: a function's name; indices: the one along which it acts, as softmax does
    "top",  # (u, z, keep): u at the place along the index where the kept z is largest
    "behind",  # (z, keep): 0 at that place, and 1 elsewhere
    "take",  # label: a Layout, from whose source entries are picked; indices: those of the result
    "put",  # label: a Layout, into whose source entries are added; indices: those of the result
]


class Index(NamedTuple):
    name: str
    size: int | str  # a number, or the name of one


Indices = tuple[Index, ...]


@dataclass(frozen=True, eq=False)
class Layout:
    """A reshape, a slice or a look-up: for each entry of `target`, its flat place in `source`."""

    source: Indices
    target: Indices
    places: NDArray[np.intp]

    @cached_property
    def repeats(self) -> bool:
        return bool(np.bincount(self.places.ravel()).max() > 1)


class Expression:
    """Equal expressions are one object. `free` orders the axes of the array that it stands for."""

    __slots__ = ("__weakref__", "args", "arrays", "free", "indices", "label", "op")
    op: Operation
    args: tuple["Expression", ...]
    label: Any
    indices: Indices
    free: Indices
    arrays: frozenset[str]  # the names that it reads

    def __new__(
        cls, op: Operation, *args: "Expression", label: Any = None, indices: Indices = ()
    ) -> "Expression":
        key = op, args, label, indices
        with _LOCK:
            if (self := _KNOWN.get(key)) is None:
                self = _KNOWN[key] = object.__new__(cls)
                self.op, self.args, self.label, self.indices = key
                self.free = _free(op, args, label, indices)
                own = frozenset([label] if op == "entry" else [])
                self.arrays = own.union(*(arg.arrays for arg in args))
        return self

    def __add__(self, other: "Operand") -> "Expression":
        other = lift(other)
        return other if self is ZERO else self if other is ZERO else Expression("+", self, other)

    def __sub__(self, other: "Operand") -> "Expression":
        other = lift(other)
        return -other if self is ZERO else self if other is ZERO else Expression("-", self, other)

    def __mul__(self, other: "Operand") -> "Expression":
        other = lift(other)
        if self.op == other.op == "number":
            return lift(self.label * other.label)
        if ZERO in (self, other):
            return ZERO
        return other if self is ONE else self if other is ONE else Expression("*", self, other)

    def __truediv__(self, other: "Operand") -> "Expression":
        other = lift(other)
        if self.op == other.op == "number" and other is not ZERO:
            return lift(self.label / other.label)
        return self if other is ONE else Expression("/", self, other)

    def __pow__(self, exponent: int | Fraction) -> "Expression":
        if exponent in (0, 1):
            return self if exponent else ONE
        return Expression("^", self, label=Fraction(exponent))

    def __neg__(self) -> "Expression":
        return -1 * self

    def __radd__(self, other: int | Fraction) -> "Expression":
        return lift(other) + self

    def __rsub__(self, other: int | Fraction) -> "Expression":
        return lift(other) - self

    def __rmul__(self, other: int | Fraction) -> "Expression":
        return lift(other) * self

    def __rtruediv__(self, other: int | Fraction) -> "Expression":
        return lift(other) / self

    def with_args(self, *args: "Expression") -> "Expression":
        return Expression(self.op, *args, label=self.label, indices=self.indices)


Operand = Expression | int | Fraction

_KNOWN: WeakValueDictionary[tuple[Any, ...], Expression] = WeakValueDictionary()
_LOCK = Lock()


def _free(op: Operation, args: tuple[Expression, ...], label: Any, indices: Indices) -> Indices:
    if op in ("take", "put"):
        return indices
    inner = union(*(arg.free for arg in args), indices)
    binds = op in ("sum", "top") or (op, label) == ("call", "logsumexp")
    return without(inner, indices) if binds else inner


def union(*groups: Iterable[Index]) -> Indices:
    return tuple(dict.fromkeys(index for group in groups for index in group))


def without(indices: Indices, removed: Indices) -> Indices:
    return tuple(index for index in indices if index not in removed)


def shape_of(indices: Indices, sizes: Mapping[str, int]) -> tuple[int, ...]:
    return tuple(sizes[size] if isinstance(size, str) else size for _, size in indices)


def lift(value: Operand) -> Expression:
    return value if isinstance(value, Expression) else Expression("number", label=Fraction(value))


ZERO, ONE = lift(0), lift(1)


def entry(name: str, indices: Iterable[Index] = ()) -> Expression:
    return Expression("entry", label=name, indices=tuple(indices))


def renamed(array: Expression, old: Index, new: Index) -> Expression:
    """An entry, read at another index."""
    return entry(array.label, (new if index == old else index for index in array.indices))


def size(*indices: Index) -> Expression:
    """How many values these indices take together."""
    count = ONE
    for _, length in indices:
        count *= Expression("size", label=length) if isinstance(length, str) else length
    return count


def total(body: Expression, *indices: Index) -> Expression:
    return Expression("sum", body, indices=indices) if indices and body is not ZERO else body


def mean(body: Expression, *indices: Index) -> Expression:
    return total(body, *indices) / size(*indices)


def call(name: str, *args: Operand, along: Index | None = None) -> Expression:
    return Expression("call", *map(lift, args), label=name, indices=(along,) if along else ())


def take(source: Expression, layout: Layout) -> Expression:
    return Expression("take", source, label=layout, indices=layout.target)


def put(target: Expression, layout: Layout) -> Expression:
    return Expression("put", target, label=layout, indices=layout.source)
