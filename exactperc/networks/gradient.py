"""The loss and gradient of a network, with every entry correctly rounded."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import compress, count, repeat
from operator import attrgetter, is_, methodcaller
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactperc.errors import UndecidedError
from exactperc.exact.bulk_rounding import to_decimals, to_doubles
from exactperc.exact.numbers import exact_text, to_digits
from exactperc.exact.real import Real
from exactperc.networks.backpropagation import Balls, Place
from exactperc.networks.evaluation import Evaluation, Quantity
from exactperc.networks.network import LOSSES, Matrix, Network, to_network
from exactperc.results import Result

Layers = list[dict[str, Any]]

_LOSS = attrgetter("loss")


def gradient(
    layers: Any,
    x: Any,
    label: Any,
    *,
    loss: str = "cosh",
    reduction: str = "sum",
    step: Any = None,
    digits: int = 20,
) -> "Gradient":
    """The loss and its gradient, for one input `x` or a batch of rows.

    `layers` run from input to output, each `{"W": rows, "b": biases, "activation": name}`. The
    last has one unit, of field z. `loss` is "cosh", log(2 cosh z) - label z with labels -1 and 1,
    or "bce", with labels 0 and 1. With `step`, one step of gradient descent of that size is taken.
    """
    return Gradient(to_network(layers, x, label, loss=loss, reduction=reduction, step=step), digits)


class Stage(NamedTuple):
    """One layer's part in backpropagation, with one row for each row of x."""

    inputs: NDArray[np.float64]  # with a last column of ones, if the layer has a bias
    fields: NDArray[np.float64]
    deltas: NDArray[np.float64]  # the derivatives of the loss by the fields


class Gradient(Result):
    """Each number is a Real, rounded when it is read. `to_json` and `to_numpy` round in bulk."""

    def __init__(self, network: Network, digits: int = 20) -> None:
        self._network, self.digits, self.source = network, to_digits(digits), network.source
        self._now = Evaluation(network, self.digits)
        self._next = None if network.step is None else Evaluation(network, self.digits, self._now)
        self.loss: Real = self._now.real(_LOSS)
        self.new_loss: Real | None = self._next.real(_LOSS) if self._next else None
        # Each (layer, row, unit) at which a ReLU or sign unit has a field of exactly zero.
        self.kinks: list[Place] = self._now.first(attrgetter("kinks"))

    @cached_property
    def gradient(self) -> Layers:
        """Shaped like `layers`: for each, "W" and "b" as arrays of Real."""
        return self._arrays(self._reals(new=False), object)

    @cached_property
    def new_layers(self) -> Layers | None:
        """The layers after the step, if one was asked for."""
        return self._activated(self._arrays(self._reals(new=True), object)) if self._next else None

    def to_numpy(self) -> Layers:
        """The gradient as arrays of the nearest doubles."""
        doubles = self._entries(
            to_doubles, lambda entry, _: float(self._now.real(entry)), new=False
        )
        return self._arrays(doubles, np.float64)

    def trace(self) -> list[Stage]:
        """What each layer saw, as doubles that are close but not always the nearest."""

        def stages(run: Balls) -> list[Stage]:
            return [
                Stage(np.array(a, float).T, np.array(run.fields(n), float), np.array(d, float).T)
                for n, (d, a) in enumerate(run.factors)
            ]

        return list(self._now.first(stages))

    @property
    def undecided(self) -> dict[str, str]:
        """The enclosure of each entry whose digits are still open at the top precision."""
        return self._digits[1]

    def to_json(self, first_row: int = 0) -> dict[str, Any]:
        texts, undecided = self._digits
        document = {"loss": texts["loss"], "gradient": self._lists(texts["gradient"])}
        if self._network.step is not None:
            document["step"] = exact_text(self._network.step)
            document["new_layers"] = self._activated(self._lists(texts["new_layers"]))
            document["new_loss"] = texts["new_loss"]
        names = "layer", "row", "unit"
        return document | {
            "kinks": [
                {name: index + first_row for name, index in zip(names, place, strict=True)}
                for place in self.kinks
            ],
            "undecided": dict(undecided),
            "model": self._model(),
            "input": self.source,
            "digits": self.digits,
            "level": "enclosed",
        }

    def summary(self, first_row: int = 0) -> dict[str, str]:
        document = self.to_json(first_row)
        lines = {"loss": document["loss"]} | _tables("dl/d", document["gradient"])
        if self._next:
            lines |= {"new loss": document["new_loss"]} | _tables("new ", document["new_layers"])
        if kinks := document["kinks"]:
            first = ", ".join(f"{name} {index}" for name, index in kinks[0].items())
            lines["kinks"] = (
                f"{len(kinks):,}, the first at {first}: "
                "no derivative exists there, and the unit's output and slope are taken as 0"
            )
        if self.undecided:
            lines["undecided"] = "\n".join(map(" lies in ".join, self.undecided.items()))
        return lines | {
            "model": f"{document['model']}; {self.source} input",
            "level": "enclosed: every digit is correctly rounded",
        }

    def __repr__(self) -> str:
        return f"Gradient(loss={self.loss!r}, model={self._model()!r})"

    @cached_property
    def _digits(self) -> tuple[dict[str, Any], dict[str, str]]:
        undecided = {}

        def text(evaluation: Evaluation, prefix: str, quantity: Quantity, path: str = "") -> str:
            try:
                return str(evaluation.real(quantity))
            except UndecidedError:
                undecided[prefix + path] = evaluation.narrowest(quantity)
                return "undecided"

        def matrices(prefix: str, *, new: bool) -> list[Matrix]:
            quick = partial(to_decimals, digits=self.digits)
            return self._entries(quick, partial(text, self._now, prefix), new=new)

        texts = {
            "loss": text(self._now, "loss", _LOSS),
            "gradient": matrices("gradient", new=False),
        }
        if self._next:
            texts["new_layers"] = matrices("new_layers", new=True)
            texts["new_loss"] = text(self._next, "new_loss", _LOSS)
        return texts, undecided

    def _reals(self, *, new: bool) -> list[Matrix]:
        return self._entries(
            lambda row: [None] * len(row), lambda entry, _: self._now.real(entry), new=new
        )

    def _entries(
        self, quick: Callable[[Any], Any], slow: Callable[[Quantity, str], Any], *, new: bool
    ) -> list[Matrix]:
        """`quick` of each row of slopes or new weights. Where it gives None, `slow` decides."""
        whole, single = ("new_weights", "new_weight") if new else ("gradient", "slope")
        matrices: list[Matrix] = self._now.first(
            lambda run: [list(map(quick, matrix)) for matrix in getattr(run, whole)]
        )
        for depth, (layer, matrix) in enumerate(zip(self._network.layers, matrices, strict=True)):
            for unit, row in enumerate(matrix):
                for column in compress(count(), map(is_, row, repeat(None))):
                    name = f"W[{unit}][{column}]" if column < layer.inputs else f"b[{unit}]"
                    entry = methodcaller(single, depth, unit, column)
                    row[column] = slow(entry, f"[{depth}].{name}")
        return matrices

    def _arrays(self, matrices: list[Matrix], dtype: type) -> Layers:
        layers = zip(self._network.layers, matrices, strict=True)
        return [layer.split(np.array(matrix, dtype)) for layer, matrix in layers]

    def _lists(self, matrices: list[Matrix]) -> Layers:
        layers = self._arrays(matrices, object)
        return [{name: array.tolist() for name, array in layer.items()} for layer in layers]

    def _activated(self, layers: Layers) -> Layers:
        for new, old in zip(layers[:-1], self._network.layers, strict=False):
            new["activation"] = old.activation
        return layers

    def _model(self) -> str:
        network = self._network
        widths = network.layers[0].inputs, *(len(layer.weights) for layer in network.layers)
        model = f"{'-'.join(map(str, widths))} network, loss {LOSSES[network.loss]}"
        rows = len(network.inputs)
        return model if rows == 1 else f"{model}, {network.reduction} over {rows:,} rows"


def _tables(prefix: str, layers: Layers) -> dict[str, str]:
    """Aligned text for each layer's W and b, which are numbered from 1 as in the formulas."""
    tables = {}
    for number, layer in enumerate(layers, 1):
        for name, rows in {"W": layer["W"], "b": [layer.get("b")]}.items():
            if name in layer:
                widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
                lines = ("  ".join(map(str.rjust, row, widths)) for row in rows)
                tables[f"{prefix}{name}{number}"] = "\n".join(lines)
    return tables
