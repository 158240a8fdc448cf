"""A model with exact numbers for all that it is given, and the way to lay its results out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

from exactperc.exact.numbers import to_fraction
from exactperc.limits import require_within
from exactperc.networks.model.equations import Model, Role
from exactperc.networks.model.expressions import ZERO, Expression, Index, Indices, shape_of, union

NUMBERS = 40_000_000  # the entries of all the arrays
MULTIPLICATIONS = 4_000_000_000  # in the forward pass


class Exact(NamedTuple):
    values: NDArray[Any]  # of float64, int64 or fmpq
    binary: bool = False  # whether it was given as floats


class Slot(NamedTuple):
    """An array of the model, as its user knows it."""

    name: str  # in the model
    shape: tuple[int, ...]
    title: str = ""  # in text, such as W1
    path: str = ""  # in a gradient, such as [0].W
    layer: int = 0
    key: str = ""
    frozen: bool = False  # so that its owner's code gives it no gradient


class Stop(NamedTuple):
    """The names of a layer's input and of its result before the activation."""

    input: str
    field: str
    has_bias: bool


@dataclass
class Network:
    """A source fills in everything up to `output`. The loss is then added as the last equation."""

    # A gradient is a list with a dict for each layer, a flat list, or one dict.
    layout: Literal["layers", "list", "names"]
    model: Model = field(default_factory=Model)
    values: dict[str, NDArray[Any]] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    parameters: list[Slot] = field(default_factory=list)
    inputs: list[Slot] = field(default_factory=list)
    binary: bool = False
    description: str = ""
    settings: list[dict[str, Any]] = field(default_factory=list)  # all of a layer but its numbers
    stops: list[Stop] = field(default_factory=list)
    dtypes: set[str] = field(default_factory=set)  # those in which its owner's code computes
    output: Expression = ZERO
    output_shape: tuple[int, ...] = ()

    loss: str = ""
    reduction: str = "sum"
    terms: int = 1  # how many the reduction adds up
    step: Fraction | None = None

    def add(self, role: Role, name: str, indices: Sequence[Index], exact: Exact) -> Expression:
        array = self.model.declare(role, name, indices)
        self.values[array.label] = exact.values.reshape(self.shape(array.indices))
        self.binary |= exact.binary
        return array

    def shape(self, indices: Indices) -> tuple[int, ...]:
        return shape_of(indices, self.sizes)

    def exact_value(self, name: str, place: tuple[int, ...]) -> Fraction:
        return to_fraction(self.values[name].item(place), name)

    def arranged(self, arrays: Sequence[Any]) -> Any:
        """One array for each parameter, laid out as the user laid out the parameters."""
        pairs = list(zip(self.parameters, arrays, strict=True))
        if self.layout == "list":
            return list(arrays)
        if self.layout == "names":
            return {slot.key: array for slot, array in pairs}
        layers: list[dict[str, Any]] = [{} for _ in self.settings]
        for slot, array in pairs:
            layers[slot.layer][slot.key] = array
        return layers

    @cached_property
    def multiplications(self) -> int:
        sums = (part for part in self._parts() if part.op == "sum")
        return 1 + sum(self._count(part.free + part.indices) for part in sums)

    def require_limits(self) -> None:
        names = *self.model.given, *self.model.equations
        numbers = sum(self._count(self.model.indices(name)) for name in names)
        # A product under a sum is never written out.
        parts = (part for part in self._parts() if part.op not in ("*", "/"))
        written = [
            self._count(union(p.free, () if _sums_a_product(p) else p.indices)) for p in parts
        ]
        what = "the number of weights, inputs and values of all layers"
        require_within(max([numbers, *written]), NUMBERS, what)
        require_within(self.multiplications, MULTIPLICATIONS, "the number of multiplications")

    def _count(self, indices: Indices) -> int:
        return prod(self.shape(indices))

    def _parts(self) -> Iterator[Expression]:
        waiting = [equation.body for equation in self.model.equations.values()]
        while waiting:
            yield (part := waiting.pop())
            waiting += part.args


def _sums_a_product(part: Expression) -> bool:
    is_product = part.op == "sum" and part.args[0].op in ("*", "/")
    return is_product and set(part.indices) <= set(part.args[0].free)
