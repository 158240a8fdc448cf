"""A network with its inputs and labels, held exactly: from Python's values or from a file."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike, NDArray

from exactperc.errors import InputError, printable, quoted
from exactperc.exact.numbers import to_fmpq, to_fraction
from exactperc.exact.points import Points, as_points
from exactperc.files.documents import read_json
from exactperc.files.output import AnyPath
from exactperc.limits import require_within

LAYERS = 1_000
NUMBERS = 20_000_000  # weights, and the inputs and fields of all rows
MULTIPLICATIONS = 4_000_000_000  # weights times rows

ACTIVATIONS = ("tanh", "sigmoid", "relu", "identity", "sign")
LOSSES = {"cosh": "log(2 cosh z) - label z", "bce": "log(1 + exp z) - label z"}
REDUCTIONS = ("sum", "mean")
# Either loss is log(1 + exp(-gain * z)). These are the gains of the labels.
_GAINS = {"cosh": {-1: -2, 1: 2}, "bce": {0: -1, 1: 1}}

Matrix = list[list[Any]]


@dataclass(frozen=True)
class Layer:
    """One row a unit, of int, float or fmpq. A bias is the last column."""

    weights: Matrix
    has_bias: bool
    activation: str

    @property
    def inputs(self) -> int:
        return len(self.weights[0]) - self.has_bias

    def split(self, array: NDArray[Any]) -> dict[str, Any]:
        """An array shaped like `weights`, as "W" and "b"."""
        return {"W": array[:, :-1], "b": array[:, -1]} if self.has_bias else {"W": array}


@dataclass(frozen=True)
class Network:
    layers: list[Layer]
    inputs: Matrix
    gains: list[int]
    loss: str
    reduction: str
    step: fmpq | None
    source: str

    @property
    def share(self) -> fmpq:
        """The weight of one row in the loss."""
        return fmpq(1, len(self.inputs) if self.reduction == "mean" else 1)

    @property
    def multiplications(self) -> int:
        sizes = (len(layer.weights) * len(layer.weights[0]) for layer in self.layers)
        return len(self.inputs) * sum(sizes)


def read_network(path: AnyPath, *, step: Any = None) -> Network:
    document = read_json(path)
    _check_keys(document, printable(path), ("layers", "x", "label"), ("loss", "reduction"))
    return to_network(**document, step=step)


def to_network(
    layers: Any, x: Any, label: Any, *, loss: Any = "cosh", reduction: Any = "sum", step: Any = None
) -> Network:
    loss, reduction = _choice(loss, "loss", LOSSES), _choice(reduction, "reduction", REDUCTIONS)
    eta = None if step is None else to_fmpq(to_fraction(step, "step"))
    if isinstance(layers, str) or not isinstance(layers, Sequence) or not layers:
        raise InputError(f"layers must be a list of one or more layers, not {quoted(layers)}")
    require_within(len(layers), LAYERS, "the number of layers")
    inputs = _table(x, "x")
    rows, width = inputs.shape
    gains = _gains(label, rows, loss)
    tables, activations, source = [], [], "x"
    for depth, layer in enumerate(layers):
        name, last = f"layers[{depth}]", depth == len(layers) - 1
        tables.append(_weights_and_biases(layer, name, width, source))
        activations.append(_activation(layer, name, last=last))
        width, source = len(tables[-1][0]), name
    if width != 1:
        raise InputError(f"{source} is the last layer, so its W must have one row, not {width}")
    weights = sum(W.values.size for W, *_ in tables)
    fields = inputs.values.size + rows * sum(len(W) for W, *_ in tables)
    require_within(weights + fields, NUMBERS, "the number of weights, inputs and fields")
    require_within(weights * rows, MULTIPLICATIONS, "the number of weights times rows")
    sources = {inputs.source} | {part.source for table in tables for part in table}
    return Network(
        list(map(_layer, tables, activations)),
        _matrix(inputs),
        gains,
        loss,
        reduction,
        eta,
        "binary" if "binary" in sources else "decimal",
    )


def to_array(value: Any, name: str) -> NDArray[Any]:
    """An array or a tensor as an array, and nested lists as an array of their own objects."""
    try:
        if hasattr(value, "__array__"):
            plain: ArrayLike = value.detach().cpu() if hasattr(value, "detach") else value
            return np.asanyarray(plain)
        return np.array(value, object)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None


def _weights_and_biases(layer: Any, name: str, width: int, source: str) -> list[Points]:
    _check_keys(layer, name, ("W",), ("b", "activation"))
    W = _table(layer["W"], f"{name}.W")
    if W.shape[1] != width:
        hint = ": W has one row a unit, so it may be transposed" if len(W) == width else ""
        raise InputError(
            f"{name}.W has {W.shape[1]} columns, but {source} gives {width} inputs{hint}"
        )
    if layer.get("b") is None:
        return [W]
    b = _table(to_array(layer["b"], f"{name}.b").ravel(), f"{name}.b")
    if b.shape[1] != len(W):
        raise InputError(f"{name}.b has {b.shape[1]} entries, but W has {len(W)} rows")
    return [W, b]


def _activation(layer: Mapping[str, Any], name: str, *, last: bool) -> str:
    given = layer.get("activation")
    if given is None and not last:
        raise InputError(f"{name} needs an activation: {', '.join(ACTIVATIONS)}")
    activation = _choice("identity" if given is None else given, f"{name}.activation", ACTIVATIONS)
    if last and activation != "identity":
        raise InputError(
            f"{name} is the last layer, whose field enters the loss: "
            f"it takes no activation, not {quoted(given)}"
        )
    return activation


def _gains(label: Any, rows: int, loss: str) -> list[int]:
    labels, gains = to_array(label, "label").ravel().tolist(), _GAINS[loss]
    if len(labels) != rows:
        raise InputError(f"label has {len(labels)} entries, but x has {rows} rows")
    values = [to_fraction(value, f"label[{row}]") for row, value in enumerate(labels)]
    for row, value in enumerate(values):
        if value not in gains:
            other = "bce" if loss == "cosh" else "cosh"
            raise InputError(
                f"label[{row}] must be {min(gains)} or 1, not {quoted(str(labels[row]))} "
                f'(loss "{other}" takes {min(_GAINS[other])} and 1)'
            )
    return [gains[int(value)] for value in values]


def _table(value: Any, name: str) -> Points:
    """Rows of numbers. A flat list is one row."""
    if not isinstance(value, Points) and not hasattr(value, "columns"):
        value = to_array(value, name)
        if value.ndim not in (1, 2):
            raise InputError(f"{name} must be a list of numbers, or a list of such rows")
    table = _row(value, name) if len(value.shape) == 1 else as_points(value, name)
    if not table.values.size:
        raise InputError(f"{name} is empty")
    return table


def _row(values: NDArray[Any], name: str) -> Points:
    if values.dtype == object and any(isinstance(row, list | tuple | np.ndarray) for row in values):
        raise InputError(f"{name} has rows of different lengths")
    try:
        return as_points(values[None], name)
    except InputError as error:  # The caller's list has one index, not two.
        raise type(error)(str(error).replace(f"{name}[0, ", f"{name}[")) from None


def _layer(tables: list[Points], activation: str) -> Layer:
    weights = _matrix(tables[0])
    for biases in tables[1:]:
        for row, bias in zip(weights, _matrix(biases)[0], strict=True):
            row.append(bias)
    return Layer(weights, len(tables) > 1, activation)


def _matrix(table: Points) -> Matrix:
    if all(scale == 1 for scale in table.scales):
        return list(table.values.tolist())
    whole = table.integral()
    scales = list(map(to_fmpq, whole.scales))
    return [list(map(fmpq.__mul__, scales, row)) for row in whole.values.tolist()]


def _choice(value: Any, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or (choice := value.strip().lower()) not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {quoted(value)}")
    return choice


def _check_keys(members: Any, name: str, needed: Sequence[str], optional: Sequence[str]) -> None:
    known = ", ".join((*needed, *optional))
    if not isinstance(members, Mapping):
        raise InputError(f"{name} must be an object with the keys {known}, not {quoted(members)}")
    for key in members:
        if key not in needed and key not in optional:
            raise InputError(f"{name} has the unknown key {quoted(key)}; the keys are {known}")
    for key in needed:
        if key not in members:
            raise InputError(f'{name} has no "{key}"')
