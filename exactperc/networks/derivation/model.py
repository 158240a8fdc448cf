"""A network of tanh units and its loss, as SymPy equations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sympy import IndexedBase, Integer, Sum, Symbol, cosh, log, tanh

from exactperc import limits
from exactperc.errors import InputError
from exactperc.exact.numbers import to_integer

LOSS, LABEL = Symbol("l"), Symbol("sigma")


@dataclass(frozen=True)
class Layer:
    """Each quantity stands at generic indices: `unit` for this layer, `source` for its input."""

    unit: Any  # None for the one output
    source: Any
    weight: Any
    bias: Any
    field: Any
    input: Any


@dataclass(frozen=True)
class Model:
    widths: list[Any]
    layers: list[Layer]
    definitions: dict[Any, Any]  # each quantity, in terms of those before it

    def at(self, sizes: dict[Any, Any]) -> "Model":
        definitions = {name: value.xreplace(sizes) for name, value in self.definitions.items()}
        return Model([sizes.get(width, width) for width in self.widths], self.layers, definitions)


def read_widths(widths: Sequence[Any]) -> list[Any]:
    limits.require_within(len(widths) - 1, limits.DERIVED_LAYERS, "the number of layers")
    sizes = [_width(width, position) for position, width in enumerate(widths, 1)]
    if len(sizes) < 2 or sizes[-1] != 1:
        raise InputError("widths must run from the input to one output, as 3,2,1 does")
    return sizes


def build_model(depth: int) -> Model:
    """A model with this many layers of weights, and a symbol for each width but the last."""
    letters = "NM"[:depth] if depth <= 2 else [f"N{n}" for n in range(depth)]
    sizes = [*(Symbol(letter, integer=True) for letter in letters), Integer(1)]
    names = "ijk"[:depth] if depth <= 3 else [f"i{n}" for n in range(depth)]
    indices = [Symbol(name, integer=True) for name in names]
    layers, definitions, signal = [], {}, IndexedBase("x")[indices[0]]
    for n, source in enumerate(indices):
        if n < depth - 1:
            unit = indices[n + 1]
            W, b, h, a = (IndexedBase(name + str(n + 1) * (depth > 2)) for name in "Wbha")
            layer = Layer(unit, source, W[unit, source], b[unit], h[unit], signal)
        else:
            weights, bias, field = "vcz" if n else "wbh"
            layer = Layer(
                None, source, IndexedBase(weights)[source], Symbol(bias), Symbol(field), signal
            )
        layers.append(layer)
        definitions[layer.field] = Sum(layer.weight * signal, (source, 1, sizes[n])) + layer.bias
        if layer.unit:
            signal = a[unit]
            definitions[signal] = tanh(layer.field)
    z = layers[-1].field
    return Model(sizes, layers, definitions | {LOSS: log(2 * cosh(z)) - LABEL * z})


def _width(width: Any, position: int) -> Any:
    if isinstance(width, str) and re.fullmatch(r"[A-DF-VX-Z][0-9]{0,3}", width.strip()):
        return Symbol(width.strip(), integer=True)
    name = f"width {position} (a number, or a capital letter other than E and W)"
    return Integer(to_integer(width, name, least=1, most=10**18))
