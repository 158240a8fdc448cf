"""Works through a program's equations, on whole arrays."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from exactperc.errors import InputError, UndecidedError
from exactperc.networks.model.backward import GRADIENT, Program
from exactperc.networks.model.expressions import Expression, Indices, shape_of, union, without

Array = NDArray[Any]
Place = tuple[int, ...]

OPERATORS: dict[str, Callable[[Array, Array], Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.true_divide,
}


class Reading(ABC):
    """Each array is worked out when it is first needed. Its axes are its expression's `free`."""

    dtype: ClassVar[type] = object
    # Whether to keep plain arithmetic after its equation, or only what is costly to work out again.
    keeps_all: ClassVar[bool] = False

    def __init__(self, program: Program, given: Mapping[str, Array], sizes: Mapping[str, int]):
        self.program, self.given, self.sizes = program, given, sizes
        self._arrays: dict[str, Array] = {}
        self._kept: dict[Expression, Array] = {}
        self._recent: dict[Expression, Array] = {}
        self.defining = ""  # the name whose equation is being evaluated

    @abstractmethod
    def load(self, given: Array) -> Array:
        """A given array, as this reading holds it."""

    @abstractmethod
    def compute(self, part: Expression) -> Any:
        """The value of an expression, from those of its arguments."""

    def roughly(self, values: Array) -> Array:
        """Numbers that can be compared, to choose the top of a row. Any choice is valid."""
        return values

    def array(self, name: str) -> Array:
        # A stack and no recursion, since a network may be thousands of equations deep.
        wanted = [name]
        while wanted:
            if (last := wanted[-1]) in self._arrays:
                wanted.pop()
            elif last not in self.program:
                self._arrays[last] = self.load(self.given[last])
            elif missing := [n for n in self.program[last].body.arrays if n not in self._arrays]:
                wanted += sorted(missing)
            else:
                self._arrays[last] = self._solve(last)
        return self._arrays[name]

    def value(self, part: Expression) -> Array:
        if part.op == "entry":
            return self.array(part.label)
        costly = self.keeps_all or part.op in ("call", "sum")
        store = self._kept if costly else self._recent
        if (found := store.get(part)) is None:
            found = store[part] = np.asarray(self.compute(part), self.dtype)
        return found

    def moved(self, part: Expression) -> Any:
        """The operations that only pick entries and move them."""
        match part.op:
            case "top":
                row = self.spread(part.args[0], part.free + part.indices)
                return np.take_along_axis(row, self.leaders(part, part.free), -1)[..., 0]
            case "behind":
                rows = without(part.free, part.indices)
                behind = np.arange(*self.shape(part.indices)) != self.leaders(part, rows)
                return self.load(aligned(behind.astype(int), rows + part.indices, part.free))
            case "take":
                return self.spread(part.args[0], part.label.source).ravel()[part.label.places]
            case "put":
                return self._put(part)
        raise NotImplementedError(f"no rule evaluates {part.op}")

    def operands(self, part: Expression) -> list[Array]:
        return [aligned(self.value(arg), arg.free, part.free) for arg in part.args]

    def terms(self, part: Expression) -> Array:
        """The terms of a sum, with one row for each of its entries."""
        terms = self.spread(part.args[0], part.free + part.indices)
        return terms.reshape(prod(self.shape(part.free)), -1)

    def leaders(self, part: Expression, rows: Indices) -> Array:
        """For a `top` or a `behind`, the place of each row's largest kept score."""
        *_, z, keep = part.args
        scores, kept = (self.roughly(self.spread(arg, rows + part.indices)) for arg in (z, keep))
        return np.asarray(np.where(kept > 0, scores, -np.inf).argmax(-1, keepdims=True))

    def shape(self, indices: Indices) -> tuple[int, ...]:
        return shape_of(indices, self.sizes)

    def spread(self, part: Expression, indices: Indices) -> Array:
        """The value, with exactly these axes."""
        value = aligned(self.value(part), part.free, indices)
        full = len(part.free) == len(indices)
        return value if full else np.broadcast_to(value, self.shape(indices))

    def _solve(self, name: str) -> Array:
        self._recent.clear()
        with self._working_on(name):
            return self.spread(self.program[name].body, self.program[name].indices)

    @contextmanager
    def _working_on(self, name: str) -> Iterator[None]:
        self.defining = name
        try:
            yield
        except UndecidedError:
            raise
        except ArithmeticError as error:
            what = name.replace(GRADIENT, "the derivative by ")
            raise InputError(f"at these values, {what} {error}") from None

    def _put(self, part: Expression) -> Array:
        layout, shape = part.label, self.shape(part.indices)
        values = self.spread(part.args[0], layout.target)
        result = np.full(prod(shape), self.load(np.zeros((), int)))
        if layout.repeats:
            np.add.at(result, layout.places, values)
        else:
            result[layout.places.ravel()] = values.ravel()
        return result.reshape(shape)


class Run(Reading):
    """A reading whose values are numbers, in the arithmetic that a subclass supplies."""

    @abstractmethod
    def number(self, value: Fraction) -> Any: ...

    @abstractmethod
    def power(self, base: Array, exponent: Fraction) -> Array: ...

    @abstractmethod
    def function(self, part: Expression, *args: Array) -> Any: ...

    @abstractmethod
    def product(self, left: Array, right: Array) -> Array:
        """Of two stacks of matrices."""

    def combine(self, op: str, left: Array, right: Array) -> Array:
        return OPERATORS[op](left, right)

    def add_up(self, terms: Array) -> Array:
        """The sum of each row of a matrix."""
        return np.asarray(terms.sum(1))

    def entry(self, name: str, place: Place) -> Any:
        """One entry. Of a product of matrices, it is found without the cost of the others."""
        _, indices, body = self.program[name]
        if name in self._arrays or not (factors := factors_of(body)):
            return self.array(name)[place]
        at = {index: slice(i, i + 1) for index, i in zip(indices, place, strict=True)}
        keys: list[Any] = [tuple(at.get(i, slice(None)) for i in f.free) for f in factors]
        rows = (self.value(factor)[key] for factor, key in zip(factors, keys, strict=True))
        with self._working_on(name):
            return contract(body, rows, self.product).item()

    def compute(self, part: Expression) -> Any:
        match part.op:
            case "number":
                return self.number(part.label)
            case "size":
                return self.number(Fraction(self.sizes[part.label]))
            case "+" | "-" | "*" | "/":
                return self.combine(part.op, *self.operands(part))
            case "^":
                return self.power(self.value(part.args[0]), part.label)
            case "call":
                return self.function(part, *self.operands(part))
            case "sum" if factors := factors_of(part):
                return contract(part, map(self.value, factors), self.product)
            case "sum":
                return self.add_up(self.terms(part)).reshape(self.shape(part.free))
        return self.moved(part)


def aligned(array: Array, axes: Indices, wanted: Indices) -> Array:
    """A view with its axes in the wanted order, and of length 1 where it had none."""
    if axes == wanted or not axes:
        return array
    order, key = _alignment(axes, wanted)
    return np.asarray(array.transpose(order)[key])


@lru_cache(maxsize=4096)
def _alignment(axes: Indices, wanted: Indices) -> tuple[Any, Any]:
    order = [axes.index(index) for index in wanted if index in axes]
    return order, tuple(slice(None) if index in axes else None for index in wanted)


def factors_of(part: Expression) -> tuple[Expression, ...]:
    """The two factors of a sum that is a product of matrices, and otherwise nothing."""
    if part.op != "sum" or part.args[0].op != "*":
        return ()
    factors = part.args[0].args
    return factors if all(i in f.free for f in factors for i in part.indices) else ()


def contract(
    part: Expression, values: Iterable[Array], product: Callable[[Array, Array], Array]
) -> Array:
    """The sum `part`, on these values of its two factors."""
    (left, right), (a, b) = values, (factor.free for factor in part.args[0].args)
    shared, rows, columns = _roles(a, b, part.indices)
    left = aligned(left, a, shared + rows + part.indices)
    right = aligned(right, b, shared + part.indices + columns)
    stack, summed = len(shared), len(part.indices)
    shape = left.shape[:-summed] + right.shape[stack + summed :]
    count, terms = prod(shape[:stack]), prod(left.shape[-summed:])
    result = product(left.reshape(count, -1, terms), right.reshape(count, terms, -1))
    return aligned(result.reshape(shape), shared + rows + columns, part.free)


@lru_cache(maxsize=4096)
def _roles(a: Indices, b: Indices, summed: Indices) -> tuple[Indices, Indices, Indices]:
    rows, columns = without(a, b), without(b, a)
    return without(union(a, b), rows + columns + summed), rows, columns


def each(function: Callable[[Any], Any], values: Array) -> Array:
    return np.asarray(np.frompyfunc(function, 1, 1)(values), object)
