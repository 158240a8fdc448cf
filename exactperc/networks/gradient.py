"""The loss and gradient of a network, with every entry correctly rounded."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import compress, count, repeat
from operator import is_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactperc.errors import InputError, UndecidedError
from exactperc.exact.bulk_rounding import to_decimals, to_doubles
from exactperc.exact.numbers import exact_text, to_digits
from exactperc.exact.real import Real
from exactperc.networks.arithmetic.balls import Balls
from exactperc.networks.arithmetic.precision import Evaluation, Quantity
from exactperc.networks.arithmetic.run import Array, Place
from exactperc.networks.model.backward import GRADIENT
from exactperc.networks.network import Network, Slot
from exactperc.networks.sources import to_network
from exactperc.results import Result, Row, Rows, Text

_KINK_KEYS = "layer", "row", "unit"


def gradient(
    layers: Any,
    x: Any,
    label: Any = None,
    *,
    loss: str | None = None,
    reduction: str = "sum",
    upstream: Any = None,
    step: Any = None,
    digits: int = 20,
) -> "Gradient":
    """The loss and its gradient, for one input `x` or a batch of rows.

    `layers` is a list such as `[{"W": rows, "b": biases, "activation": name}, ...]`, a PyTorch
    module, a fitted scikit-learn MLP, or `{"model": equations, "parameters": arrays}`. `loss` is
    "cosh" (the default), "bce", "cross_entropy" or "mse". In place of label and loss, `upstream`
    gives the gradient of the output. With `step`, one step of gradient descent is taken.
    """
    options = {"loss": loss, "reduction": reduction, "upstream": upstream, "step": step}
    return Gradient(to_network(layers, x, label, **options), digits)


class Stage(NamedTuple):
    """One layer's part in backpropagation, with one row for each row of x."""

    inputs: NDArray[np.float64]  # with a last column of ones, if a dense layer has a bias
    fields: NDArray[np.float64]
    deltas: NDArray[np.float64]  # the derivatives of the loss by the fields


class Gradient(Result):
    """Each number is a Real, rounded when it is read. `to_json` and `to_numpy` round in bulk.

    With `shows_input`, the text and the JSON hold the input's gradient, as they do for `upstream`.
    """

    def __init__(self, network: Network, digits: int = 20, *, shows_input: bool = False) -> None:
        self._network, self.digits = network, to_digits(digits)
        self.source = "binary" if network.binary else "decimal"
        self._shows_input = bool(network.inputs) and (shows_input or network.loss == "upstream")
        self._loss = Quantity(network.model.last.name)
        self._now = Evaluation(network, self.digits)
        self._next = None if network.step is None else Evaluation(network, self.digits, self._now)
        self.loss: Real = self._now.real(self._loss)
        self.new_loss: Real | None = self._next.real(self._loss) if self._next else None
        # Each place at which a unit such as ReLU has a field of exactly zero: its (layer, row,
        # unit), or if the network is no list of layers, its array's name and its index.
        self.kinks: list[tuple[Any, ...]] = self._now.first(self._kinks)

    @cached_property
    def gradient(self) -> Any:
        """Arrays of Real, laid out as the parameters are."""
        return self._network.arranged([self._reals(*_slopes(s)) for s in self._network.parameters])

    @cached_property
    def input_gradient(self) -> Any:
        """An array of Real shaped like x. It is None if x holds only whole numbers to look up."""
        return _one_or_all([self._reals(*_slopes(slot)) for slot in self._network.inputs])

    @cached_property
    def output(self) -> Array:
        """What the network gives, before the loss, as an array of Real."""
        name = self._network.output.label
        return self._reals(Quantity(name), Slot(name, self._network.output_shape))

    @cached_property
    def new_layers(self) -> Any:
        """The parameters after the step, if one was asked for."""
        if not self._next:
            return None
        return self._restacked([self._reals(*_stepped(s)) for s in self._network.parameters])

    def to_numpy(self) -> Any:
        """The gradient as arrays of the nearest doubles."""
        return self._network.arranged(list(map(self.slopes, self._network.parameters)))

    def slopes(self, slot: Slot) -> NDArray[np.float64]:
        """The nearest doubles to the gradient of one parameter or input."""
        quantity, _ = _slopes(slot)
        entries = self._entries(
            quantity, to_doubles, lambda p, _: float(self._now.real(quantity, p))
        )
        return np.array(entries, float).reshape(slot.shape)

    def slope(self, slot: Slot, place: tuple[Any, ...]) -> float:
        """One of those, without the cost of the others."""
        flat = np.ravel_multi_index(place, slot.shape) if place else 0
        inner = np.unravel_index(flat, self._network.values[slot.name].shape)
        return float(self._now.real(_slopes(slot)[0], tuple(map(int, inner))))

    def trace(self) -> list[Stage]:
        """What each layer saw, as doubles that are close but not always the nearest."""
        if not self._network.stops:
            raise InputError("only a list of layers has a trace")

        def stages(run: Balls) -> list[Stage]:
            found = []
            for source, field, has_bias in self._network.stops:
                a, h, delta = (
                    run.array(n).astype(float) for n in (source, field, GRADIENT + field)
                )
                found.append(Stage(np.insert(a, a.shape[-1], 1, -1) if has_bias else a, h, delta))
            return found

        return list(self._now.first(stages))

    @property
    def undecided(self) -> dict[str, str]:
        """The enclosure of each entry whose digits are still open at the top precision."""
        return self._digits[1]

    def json_fields(self) -> dict[str, Any]:
        network, (texts, undecided) = self._network, self._digits
        lists = {key: [array.tolist() for array in arrays] for key, arrays in texts.items()}
        document = {"loss": lists["loss"][0], "gradient": network.arranged(lists["gradient"])}
        if self._shows_input:
            document["input_gradient"] = _one_or_all(lists["input_gradient"])
        if network.step is not None:
            document["step"] = exact_text(network.step)
            document["new_layers"] = self._restacked(lists["new_layers"])
            document["new_loss"] = lists["new_loss"][0]
        return document | {
            "kinks": [_kink(place) for place in self.kinks],
            "undecided": dict(undecided),
            "model": network.description,
            "input": self.source,
            "digits": self.digits,
            "level": "enclosed",
        }

    def text_lines(self) -> dict[str, Text]:
        network, texts = self._network, self._digits[0]
        lines: dict[str, Text] = {"loss": texts["loss"][0].item()}
        lines |= _tables("dl/d", network.parameters, texts["gradient"])
        if self._shows_input:
            lines |= _tables("dl/d", network.inputs, texts["input_gradient"])
        if self._next:
            lines["new loss"] = texts["new_loss"][0].item()
            lines |= _tables("new ", network.parameters, texts["new_layers"])
        if self.kinks:
            lines["kinks"] = (
                f"{len(self.kinks):,}, the first at ",
                _kink_text(self.kinks[0]),
                ": no derivative exists there, and the slope is taken as PyTorch takes it",
            )
        if self.undecided:
            lines["undecided"] = "\n".join(map(" lies in ".join, self.undecided.items()))
        return lines | {
            "model": f"{network.description}; {self.source} input",
            "level": "enclosed: every digit is correctly rounded",
        }

    def __repr__(self) -> str:
        return f"Gradient(loss={self.loss!r}, model={self._network.description!r})"

    @cached_property
    def _digits(self) -> tuple[dict[str, list[Array]], dict[str, str]]:
        """For each key of the JSON, its arrays of text; and the entries that are undecided."""
        network, undecided = self._network, {}

        def text(evaluation: Evaluation, quantity: Quantity, place: Place, path: str) -> str:
            try:
                return str(evaluation.real(quantity, place))
            except UndecidedError:
                undecided[path] = evaluation.narrowest(quantity, place)
                return "undecided"

        def array(key: str, quantity: Quantity, slot: Slot) -> Array:
            def slow(place: Place, flat: int) -> str:
                index = "".join(f"[{i}]" for i in np.unravel_index(flat, slot.shape))
                return text(self._now, quantity, place, f"{key}{slot.path}{index}")

            entries = self._entries(quantity, partial(to_decimals, digits=self.digits), slow)
            return np.array(entries, object).reshape(slot.shape)

        texts = {
            "loss": [np.array(text(self._now, self._loss, (), "loss"), object)],
            "gradient": [array("gradient", *_slopes(slot)) for slot in network.parameters],
        }
        if self._shows_input:
            texts["input_gradient"] = [array("input_gradient", *_slopes(s)) for s in network.inputs]
        if self._next:
            texts["new_layers"] = [array("new_layers", *_stepped(s)) for s in network.parameters]
            texts["new_loss"] = [np.array(text(self._next, self._loss, (), "new_loss"), object)]
        return texts, undecided

    def _reals(self, quantity: Quantity, slot: Slot) -> Array:
        places = np.ndindex(self._network.shape(self._network.model.indices(slot.name)))
        reals = (self._now.real(quantity, place) for place in places)
        return np.fromiter(reals, object).reshape(slot.shape)

    def _entries(
        self, quantity: Quantity, quick: Callable[[Any], Any], slow: Callable[[Place, int], Any]
    ) -> list[Any]:
        """`quick` of all the balls, as one flat list. Where it gives None, `slow` decides."""
        balls = self._now.first(partial(self._now.whole, quantity))
        entries: list[Any] = self._now.first(lambda _: quick(balls.ravel().tolist()))
        for flat in compress(count(), map(is_, entries, repeat(None))):
            entries[flat] = slow(tuple(map(int, np.unravel_index(flat, balls.shape))), flat)
        return entries

    def _restacked(self, arrays: list[Any]) -> Any:
        """New parameters, with all else that their layers said."""
        arranged = self._network.arranged(arrays)
        for layer, settings in zip(arranged, self._network.settings, strict=False):
            layer |= settings
        return arranged

    def _kinks(self, run: Balls) -> list[tuple[Any, ...]]:
        layers = {stop.field: depth for depth, stop in enumerate(self._network.stops)}
        found: list[tuple[Any, ...]] = []
        for (field, place), name in run.kinks.items():
            if field.op == "entry" and field.label in layers:
                row = np.ravel_multi_index(place[:-1], run.shape(field.free[:-1]))
                found.append((layers[field.label], int(row), place[-1]))
            else:
                found.append((name, *place))
        return found


def _slopes(slot: Slot) -> tuple[Quantity, Slot]:
    return Quantity(GRADIENT + slot.name), slot


def _stepped(slot: Slot) -> tuple[Quantity, Slot]:
    return Quantity(slot.name, stepped=True), slot


def _one_or_all(arrays: list[Any]) -> Any:
    return arrays[0] if len(arrays) == 1 else arrays or None


def _kink_text(place: tuple[Any, ...]) -> Text:
    if isinstance(place[0], str):
        return f"array {place[0]}, index [", Rows(place[1:]), "]"
    named = zip(_KINK_KEYS, place, strict=True)
    return tuple((", " * bool(n), f"{key} ", Row(i)) for n, (key, i) in enumerate(named))


def _kink(place: tuple[Any, ...]) -> dict[str, Any]:
    if isinstance(place[0], str):
        return {"array": place[0], "index": Rows(place[1:])}
    return {key: Row(i) for key, i in zip(_KINK_KEYS, place, strict=True)}


def _tables(prefix: str, slots: Sequence[Slot], arrays: Sequence[Array]) -> dict[str, str]:
    """Aligned text for each array, with a line for each row along its last axis."""
    tables = {}
    for slot, array in zip(slots, arrays, strict=True):
        rows = array.reshape(-1, slot.shape[-1] if slot.shape else 1).tolist()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.rjust, row, widths)) for row in rows)
        tables[prefix + slot.title] = "\n".join(lines)
    return tables
