"""Which array of the model each tensor holds.

Arrays belong to storages and not to tensors. So every view, be it a transpose, a slice or a
reshape, is understood from its strides alone, and a write in place is seen through all its views.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import accumulate
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from exactperc.exact.numbers import to_fraction
from exactperc.networks.model.equations import Role
from exactperc.networks.model.expressions import (
    ZERO,
    Expression,
    Index,
    Indices,
    Layout,
    entry,
    lift,
    take,
)
from exactperc.networks.network import Exact, Network
from exactperc.networks.sources.arrays import to_array, to_exact


class Unsupported(Exception):
    """Why the operation at hand is refused."""


class _Held(NamedTuple):
    array: Expression  # with no axes of length 1
    offset: int
    strides: list[tuple[int, int]]  # the length and the stride of each axis
    infinite: bool  # whether some entries are minus infinity, which the array does not show


def axis(shape: Sequence[int], dim: int) -> Index:
    """Named by its place from the right, so that tensors broadcast as they do in PyTorch."""
    dim = dim % len(shape) - len(shape) if shape else -1
    return Index(f"i{-dim}", shape[dim] if shape else 1)


def axes(shape: Sequence[int]) -> Indices:
    return wide(*(axis(shape, dim) for dim in range(len(shape))))


def wide(*indices: Index) -> Indices:
    return tuple(index for index in indices if index.size != 1)


def tensors_in(value: Any) -> Iterator[Any]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, list | tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from tensors_in(item)


class Tape:
    def __init__(self, network: Network) -> None:
        self.network, self.model = network, network.model
        self._held: dict[int, list[_Held]] = defaultdict(list)
        self._owned: dict[int, Any] = {}  # kept alive, so that no address is used twice
        self._allows_infinity = self.met_infinity = False
        self.meanings: dict[float, Expression] = {}  # floats that stand for irrational numbers

    def expect_scale(self, width: int) -> None:
        """PyTorch's attention divides by the root of a head's width, in one step or in two."""
        self.meanings[sqrt(1 / width)] = lift(width) ** Fraction(-1, 2)
        self.meanings[sqrt(1 / sqrt(width))] = lift(width) ** Fraction(-1, 4)
        self.meanings.pop(1, None)

    def given(self, role: Role, name: str, tensor: Any, exact: Exact) -> str:
        array = self.network.add(role, f"{role} {name}", axes(tensor.shape), exact)
        self._held[_storage(tensor)].append(_hold(array, tensor, infinite=False))
        return str(array.label)

    def own(self, result: Any) -> Any:
        """Note tensors that were made during this pass, and so may be overwritten."""
        self._owned |= {_storage(tensor): tensor for tensor in tensors_in(result)}
        return result

    def follows(self, tensor: Any) -> bool:
        """Whether it depends on the input or on a parameter."""
        if not tensor.numel():
            return False
        if _storage(tensor) not in self._held and tensor.grad_fn and not tensor._is_view():
            raise Unsupported("it reads a tensor that was computed before this forward pass")
        return _storage(tensor) in self._held

    def require_writable(self, tensor: Any, followed: bool) -> None:
        if _storage(tensor) not in self._owned:
            raise Unsupported("it changes the module's state, as batch norm does in training")
        if followed and tensor.nbytes != tensor.untyped_storage().nbytes():
            raise Unsupported("it writes into a part of a tensor")

    @contextmanager
    def reading(self, *, allows_infinity: bool) -> Iterator[None]:
        self._allows_infinity, self.met_infinity = allows_infinity, False
        yield
        self._allows_infinity = False

    def write(self, name: str, result: Any, body: Expression) -> None:
        """Only the first of several results is recorded: the others are for the backward pass."""
        tensor = next(tensors_in(result))
        if not tensor.is_floating_point():
            raise Unsupported(f"it gives {tensor.dtype}")
        array = self.model.define(f"{name}{len(self.model.equations)}", body, axes(tensor.shape))
        for other in tensors_in(result):
            self._held[_storage(other)] = []
        self._held[_storage(tensor)] = [_hold(array, tensor, infinite=self.met_infinity)]

    def read(self, value: Any, indices: Sequence[Index] | None = None) -> Expression:
        """A tensor at these indices, one for each of its axes; or a Python number."""
        if not isinstance(value, torch.Tensor):
            if value in self.meanings:
                return self.meanings[value]
            return (
                ZERO
                if self._is_infinite(value == -np.inf)
                else lift(to_fraction(value, "a number"))
            )
        if indices is None:
            indices = [axis(value.shape, dim) for dim in range(value.ndim)]
        lengths = zip(indices, value.shape, value.stride(), strict=True)
        moving = {index: (n, stride) for index, n, stride in lengths if n > 1 and stride}
        if not self.follows(value):
            return self._constant(
                value, [i for i, n in zip(indices, value.shape, strict=True) if n > 1]
            )
        for held in self._held[_storage(value)]:
            offset = int(value.storage_offset())
            if offset == held.offset and sorted(moving.values()) == sorted(held.strides):
                by_stride = {stride: index for index, stride in moving.items()}
                array = entry(held.array.label, (by_stride[stride] for stride in held.strides))
            elif (places := _places(held, offset, list(moving.values()))) is not None:
                array = take(held.array, Layout(held.array.indices, tuple(moving), places))
            else:
                continue
            self._is_infinite(held.infinite)
            return array
        raise Unsupported("it reads a result that is meant only for the backward pass")

    def flags(self, where: Any) -> Expression:
        """1 where a tensor of booleans is true, and 0 elsewhere."""
        return self._constant(where, axes(where.shape))

    def moved(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Expression:
        """For an operation that only moves its first argument's entries: run it on their places."""
        if any(map(self.follows, tensors_in((args[1:], kwargs)))):
            raise Unsupported("it picks entries by a computed value")
        sources = list(tensors_in(args[0]))
        starts = [0, *accumulate(source.numel() for source in sources)]
        numbered = [
            torch.arange(start, start + source.numel(), device=source.device).reshape(source.shape)
            for start, source in zip(starts, sources, strict=False)
        ]
        result = func(numbered[0] if torch.is_tensor(args[0]) else numbered, *args[1:], **kwargs)
        whole, target, numbers = ZERO, axes(result.shape), to_array(result, "").squeeze()
        for source, start, end in zip(sources, starts, starts[1:], strict=False):
            if (here := (result >= start) & (result < end)).any():
                layout = Layout(axes(source.shape), target, numbers.clip(start, end - 1) - start)
                whole += take(self.read(source), layout) * (1 if here.all() else self.flags(here))
        return whole

    def _constant(self, tensor: Any, indices: Sequence[Index]) -> Expression:
        values = to_array(tensor, "a constant")
        if self._is_infinite(np.isneginf(values).any()):
            values = np.where(np.isneginf(values), 0, values)
        name = f"constant {len(self.model.given)}"
        return self.network.add("constant", name, indices, to_exact(values, "a constant"))

    def _is_infinite(self, found: Any) -> bool:
        if found and not self._allows_infinity:
            raise Unsupported("it reads minus infinity, which only a softmax may")
        self.met_infinity |= bool(found)
        return bool(found)


def _storage(tensor: Any) -> int:
    return int(tensor.untyped_storage().data_ptr())


def _hold(array: Expression, tensor: Any, *, infinite: bool) -> _Held:
    strides = [pair for pair in zip(tensor.shape, tensor.stride(), strict=True) if pair[0] > 1]
    return _Held(array, tensor.storage_offset(), strides, infinite)


def _addresses(offset: int, strides: list[tuple[int, int]]) -> NDArray[np.intp]:
    addresses = np.array(offset)
    for length, stride in strides:
        addresses = addresses[..., None] + np.arange(length) * stride
    return addresses


def _places(held: _Held, offset: int, strides: list[tuple[int, int]]) -> NDArray[np.intp] | None:
    """Where in the held array each entry of a view lies, or None if one lies outside it."""
    known, wanted = _addresses(held.offset, held.strides).ravel(), _addresses(offset, strides)
    table = np.full(max(known[-1], wanted.max()) + 1, -1)
    table[known] = np.arange(len(known))
    places = np.asarray(table[wanted])
    return places if places.min() >= 0 else None
