"""A network given as a list of layers, from input to output."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import exact_text, to_flag, to_fraction, to_integer
from exactperc.limits import require_within
from exactperc.networks.model import layers as shipped
from exactperc.networks.model.expressions import (
    ONE,
    ZERO,
    Expression,
    Index,
    Indices,
    call,
    lift,
    renamed,
)
from exactperc.networks.model.functions import softmax
from exactperc.networks.network import Exact, Network, Slot, Stop
from exactperc.networks.sources.arrays import check_keys, choice, promoted, to_exact

LAYERS = 1_000
EPS = "1e-5"

# For each type of layer, the keys that it needs and those that it may have.
_KEYS = {
    "dense": (("W",), ("b",)),
    "softmax": ((), ()),
    "layer_norm": ((), ("gain", "b", "eps")),
    "rms_norm": ((), ("gain", "b", "eps")),
    "add": (("with",), ()),
    "multiply": (("with",), ()),
    "attention": (("heads", "Wq", "Wk", "Wv", "Wo"), ("bq", "bk", "bv", "bo", "causal")),
}
_COMMON_KEYS = "activation", "type", "name", "input"


def from_layers(layers: Any, x: Any) -> Network:
    if isinstance(layers, str) or not isinstance(layers, Sequence) or not layers:
        kinds = "a list of one or more layers, a PyTorch module, a scikit-learn MLP or a model"
        raise InputError(f"layers must be {kinds}, not {quoted(layers)}")
    require_within(len(layers), LAYERS, "the number of layers")
    stack = _Stack(to_exact(x, "x"))
    for layer in layers:
        stack.push(layer)
    network = stack.network
    network.output, network.output_shape = stack.top, (*network.inputs[0].shape[:-1], stack.width)
    widths = "-".join(map(str, stack.widths))
    is_plain = len(stack.widths) > len(layers)
    network.description = f"{widths} network" if is_plain else f"{len(layers)}-layer network"
    # NumPy widens a float32 pass as soon as it meets the labels, so note how it began.
    network.dtypes = promoted(x, layers[0].get("W", x))
    return network


class _Stack:
    """Each layer's result has the axes of the rows, and then one axis of units."""

    def __init__(self, x: Exact) -> None:
        self.network = network = Network("layers")
        self.model, shape = network.model, x.values.shape
        if not 1 <= len(shape) <= 3:
            raise InputError("x must be a list of numbers, a list of such rows, or a list of those")
        self.rows: Indices = (Index("n", "P"), Index("s", "T"))[: max(len(shape) - 1, 1)]
        network.sizes |= zip("PT", shape[:-1] or (1,), strict=False)
        self._size_names: dict[int, str] = {}
        self.top = network.add("input", "x", [*self.rows, self._index("i0", shape[-1])], x)
        network.inputs.append(Slot("x", shape, "x"))
        self.named, self.widths, self.source = {"x": self.top}, [shape[-1]], "x"
        self.depth = -1
        self.layer: Mapping[str, Any] = {}
        self.bare = ""  # the last layer, if it is dense and names no activation

    @property
    def name(self) -> str:
        return f"layers[{self.depth}]"

    @property
    def tag(self) -> str:
        return str(self.depth + 1)

    @property
    def unit(self) -> Index:
        return self.top.indices[-1]

    @property
    def width(self) -> int:
        return self.network.shape((self.unit,))[0]

    def push(self, layer: Any) -> None:
        self.depth, self.layer = self.depth + 1, layer
        given = layer.get("type", "dense") if isinstance(layer, Mapping) else "dense"
        kind = choice(given, f"{self.name}.type", _KEYS)
        check_keys(layer, self.name, _KEYS[kind][0], (*_KEYS[kind][1], *_COMMON_KEYS))
        self.settings = {
            key: layer[key] for key in ("type", "name", "input", "with") if key in layer
        }
        if "input" in layer:
            self.top, self.source = self._earlier("input"), quoted(layer["input"])
        elif kind == "dense" and self.bare:
            raise InputError(f"{self.bare} needs an activation: {', '.join(shipped.ACTIVATIONS)}")
        entered, (body, unit) = self.top, self._body(kind)
        self.top = self.model.define(f"h{self.tag}", body, (*self.rows, unit))
        has_bias = kind == "dense" and layer.get("b") is not None
        self.network.stops.append(Stop(entered.label, self.top.label, has_bias))
        self.bare = self.name if kind == "dense" and layer.get("activation") is None else ""
        if layer.get("activation") is not None:
            activation = choice(layer["activation"], f"{self.name}.activation", shipped.ACTIVATIONS)
            self.settings["activation"] = activation
            if activation != "identity":
                self.top = self.model.define(f"a{self.tag}", call(activation, self.top))
        if "name" in layer:
            if not isinstance(layer["name"], str) or layer["name"] in self.named:
                raise InputError(
                    f"{self.name}.name must be a new name, not {quoted(layer['name'])}"
                )
            self.named[layer["name"]] = self.top
        self.network.settings.append(self.settings)
        self.source = self.name

    def _body(self, kind: str) -> tuple[Expression, Index]:
        match kind:
            case "dense":
                W = self._matrix("W", self.width, self.source)
                self.widths.append(len(W.values))
                unit = self._index(f"i{self.tag}", len(W.values))
                return self._dense(self.top, W, "", (unit,), (self.unit,)), unit
            case "attention":
                return self._attention()
            case "softmax":
                return softmax(self.top, self.unit), self.unit
            case "layer_norm" | "rms_norm":
                return self._norm(kind), self.unit
            case "add":
                return self.top + self._partner(), self.unit
            case "multiply":
                return self.top * self._partner(), self.unit
        raise NotImplementedError(f"no equations for a layer of type {kind}")

    def _dense(
        self, x: Expression, W: Exact, letter: str, units: Indices, sources: Indices
    ) -> Expression:
        weights = self._parameter(f"W{letter}", W, units + sources)
        biases = self._vector(f"b{letter}", units, f"W{letter} has {len(W.values)} rows", ZERO)
        return shipped.dense(x, weights, biases, *sources)

    def _norm(self, kind: str) -> Expression:
        eps = to_fraction(self.layer.get("eps", EPS), f"{self.name}.eps")
        if eps < 0:
            raise InputError(f"{self.name}.eps must not be negative")
        self.settings["eps"] = exact_text(eps)
        norm = shipped.layer_norm if kind == "layer_norm" else shipped.rms_norm
        scaled = norm(self.model, self.tag, self.top, lift(eps), (self.unit,))
        units, count = (self.unit,), f"{self.source} gives {self.width} inputs"
        gain = self._vector("gain", units, count, ONE)
        return scaled * gain + self._vector("b", units, count, ZERO)

    def _attention(self) -> tuple[Expression, Index]:
        if len(self.network.inputs[0].shape) < 2:
            raise InputError(f"{self.name} is attention, so x needs one row for each position")
        heads = to_integer(self.layer["heads"], f"{self.name}.heads", least=1)
        causal = to_flag(self.layer.get("causal", False), f"{self.name}.causal")
        self.settings |= {"heads": heads, "causal": causal}
        W = {letter: self._matrix(f"W{letter}", self.width, self.source) for letter in "qkv"}
        rows = {letter: len(W[letter].values) for letter in W}
        if rows["q"] != rows["k"] or rows["q"] % heads or rows["v"] % heads:
            raise InputError(
                f"{self.name}: Wq and Wk need equally many rows, and the {heads} heads must share "
                f"those and Wv's evenly; they have {rows['q']}, {rows['k']} and {rows['v']}"
            )
        head, query = self._index("u", heads), self.rows[-1]
        compared, carried = (
            self._index("d", rows["q"] // heads),
            self._index("e", rows["v"] // heads),
        )
        key = Index("t", query.size)

        def projected(letter: str, feature: Index, position: Index) -> Expression:
            x, units = renamed(self.top, query, position), (head, feature)
            body = self._dense(x, W[letter], letter, units, (self.unit,))
            return self.model.define(f"{letter}{self.tag}", body)

        q, k = projected("q", compared, query), projected("k", compared, key)
        v, keep = projected("v", carried, key), ONE
        if causal:
            earlier = np.tri(*self.network.shape((query,)), dtype=np.int64)
            keep = self.network.add("constant", f"keep{self.tag}", (query, key), Exact(earlier))
        mixed = shipped.attention(self.model, self.tag, (q, k, v), key, compared, keep=keep)
        out = self._matrix("Wo", rows["v"], "Wv")
        unit, heard = self._index(f"i{self.tag}", len(out.values)), f"o{self.tag}"
        return self._dense(
            self.model.define(heard, mixed), out, "o", (unit,), (head, carried)
        ), unit

    def _partner(self) -> Expression:
        other = self._earlier("with")
        if (unit := other.indices[-1]).size != self.unit.size:
            raise InputError(
                f"{self.name} joins {self.width} units with the "
                f"{self.network.shape((unit,))[0]} of {quoted(self.layer['with'])}"
            )
        return renamed(other, unit, self.unit)

    def _earlier(self, key: str) -> Expression:
        if not isinstance(name := self.layer[key], str) or name not in self.named:
            known = ", ".join(map(quoted, self.named))
            raise InputError(
                f"{self.name}.{key} must be an earlier layer's name ({known}), not {quoted(name)}"
            )
        return self.named[name]

    def _index(self, name: str, count: int) -> Index:
        """Equal sizes get one name, since a later layer may join their axes."""
        size = self._size_names.setdefault(count, f"N{len(self._size_names)}")
        self.network.sizes[size] = count
        return Index(name, size)

    def _matrix(self, key: str, width: int, source: str) -> Exact:
        """A flat list is one row."""
        name = f"{self.name}.{key}"
        values, binary = to_exact(self.layer[key], name)
        if values.ndim not in (1, 2):
            raise InputError(f"{name} must be a list of numbers, or a list of such rows")
        W = np.atleast_2d(values)
        if W.shape[1] != width:
            hint = ": W has one row a unit, so it may be transposed" if len(W) == width else ""
            raise InputError(
                f"{name} has {W.shape[1]} columns, but {source} gives {width} inputs{hint}"
            )
        return Exact(W, binary)

    def _vector(self, key: str, indices: Indices, reason: str, absent: Expression) -> Expression:
        if self.layer.get(key) is None:
            return absent
        values, binary = to_exact(self.layer[key], f"{self.name}.{key}")
        if values.size != np.prod(self.network.shape(indices)):
            raise InputError(f"{self.name}.{key} has {values.size} entries, but {reason}")
        return self._parameter(key, Exact(values.ravel(), binary), indices)

    def _parameter(self, key: str, exact: Exact, indices: Indices) -> Expression:
        array = self.network.add("parameter", f"{key}{self.tag}", indices, exact)
        path = f"[{self.depth}].{key}"
        slot = Slot(array.label, exact.values.shape, array.label, path, self.depth, key)
        self.network.parameters.append(slot)
        return array
