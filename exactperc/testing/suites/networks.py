"""Losses and gradients. The loss is log(2 cosh z) - label z, with labels -1 and 1."""

import math
from typing import Any

from exactperc.exact.floats import FLOAT64, FloatType
from exactperc.networks.gradient import gradient
from exactperc.testing.suites.suite import ULPS, Dice, Inputs, Suite

_FIELDS = {
    "one": ("ordinary", 1.0, 1),
    "one-wrong": ("ordinary", 1.0, -1),
    "zero": ("zero-field", 0.0, 1),
    "zero-negative": ("zero-field", 0.0, -1),
    "tiny": ("edge", 2.0**-70, 1),
    "seven": ("saturated", 7.0, 1),
    "eighteen": ("saturated", 18.0, 1),
    "minus-eighteen": ("saturated", -18.0, -1),
    "forty-wrong": ("saturated", 40.0, -1),
    "three-hundred": ("saturated", 300.0, 1),
    "past-cosh": ("overflow underflow", 711.0, 1),
    "past-cosh-wrong": ("overflow", -711.0, 1),
    "million-wrong": ("overflow", 1e6, -1),
}
# Each has the field h.
_NEURONS = {
    name: (flags, {"w": [h, 0.25], "b": 0.5, "x": [1.0, -2.0], "label": label})
    for name, (flags, h, label) in _FIELDS.items()
}


def _two_layers(h: float, v: float, label: int) -> Inputs:
    """The first hidden unit has the field h and the weight v."""
    first = {"W": [[h, 0.25], [0.5, -0.25], [-0.75, 0.125]], "b": [0.5, -0.5, 0.25]}
    return {**first, "v": [v, -1.0, 0.5], "c": 0.25, "x": [1.0, -2.0], "label": label}


def _neuron_loss(h: float, label: int) -> Any:
    return gradient([{"W": [[h]]}], [1], label).loss


def _neuron_gradient(w: list[float], b: float, x: list[float], label: int) -> Any:
    (layer,) = gradient([{"W": [w], "b": [b]}], x, label).gradient
    return {"w": list(layer["W"][0]), "b": layer["b"][0]}


def _neuron_update(w: list[float], b: float, x: list[float], label: int, eta: float) -> Any:
    (layer,) = gradient([{"W": [w], "b": [b]}], x, label, step=eta).new_layers or []
    return {"w": list(layer["W"][0]), "b": layer["b"][0]}


def _update_ulps(dtype: FloatType, **inputs: Any) -> int:
    """A new weight far smaller than the old one has lost that many digits in any implementation."""
    if dtype != FLOAT64:  # There the ordinary cases, which alone do this, have a scale.
        return ULPS[dtype]
    new = _neuron_update(**inputs)
    pairs = zip([*inputs["w"], inputs["b"]], map(float, [*new["w"], new["b"]]), strict=True)
    return ULPS[dtype] * max([1, *(math.ceil(abs(old / now)) for old, now in pairs if now)])


def _two_layer_gradient(W: Any, b: Any, v: Any, c: float, x: list[float], label: int) -> Any:
    layers = [{"W": W, "b": b, "activation": "tanh"}, {"W": [v], "b": [c]}]
    first, second = gradient(layers, x, label).gradient
    hidden = {"W": first["W"].tolist(), "b": list(first["b"])}
    return hidden | {"v": list(second["W"][0]), "c": second["b"][0]}


def _two_layer_ulps(dtype: FloatType, v: list[float], c: float, **others: Any) -> int:
    """The output field is rounded, and a saturated loss changes by twice as much, relatively."""
    return max(ULPS[dtype], math.ceil(2 * (sum(map(abs, v)) + abs(c))))


def _draw_neuron(dice: Dice) -> Inputs:
    width = dice.integer(1, 3)
    return {
        "w": dice.grid(width),
        "b": dice.grid(1)[0],
        "x": dice.grid(width),
        "label": dice.sign(),
    }


def _draw_two_layers(dice: Dice) -> Inputs:
    width, hidden = dice.integer(1, 3), dice.integer(1, 3)
    first = {"W": [dice.grid(width) for _ in range(hidden)], "b": dice.grid(hidden)}
    second = {"v": dice.grid(hidden), "c": dice.grid(1)[0]}
    return {**first, **second, "x": dice.grid(width), "label": dice.sign()}


SUITES = [
    Suite(
        "neuron-loss",
        "log(2 cosh h) - label h.",
        {name: (flags, {"h": h, "label": label}) for name, (flags, h, label) in _FIELDS.items()},
        lambda dice: {"h": 2 * dice.grid(1)[0], "label": dice.sign()},
        _neuron_loss,
    ),
    Suite(
        "neuron-gradient",
        "The derivatives {w, b} of log(2 cosh h) - label h, where h = w.x + b.",
        _NEURONS,
        _draw_neuron,
        _neuron_gradient,
    ),
    Suite(
        "neuron-update",
        "The new {w, b} after one step of size eta down log(2 cosh h) - label h, h = w.x + b.",
        {
            "worked": (
                "zero-field",
                {"w": [0.0, 0.0], "b": 0.0, "x": [1.0, -1.0], "label": 1, "eta": 0.1},
            ),
            "no-step": ("edge", _NEURONS["one"][1] | {"eta": 0.0}),
            "faint": (
                "saturated",
                {"w": [18.0, 0.0], "b": 0.0, "x": [1.0, 1.0], "label": 1, "eta": 0.5},
            ),
            "past-cosh-wrong": ("overflow", _NEURONS["past-cosh-wrong"][1] | {"eta": 0.125}),
        },
        lambda dice: _draw_neuron(dice) | {"eta": dice.integer(1, 64) / 64},
        _neuron_update,
        _update_ulps,
    ),
    Suite(
        "two-layer-gradient",
        "The derivatives {W, b, v, c} of log(2 cosh z) - label z, where z = v.tanh(W x + b) + c.",
        {
            "plain": ("ordinary", _two_layers(1.0, 0.75, 1)),
            "zero-hidden-field": ("zero-field", _two_layers(0.0, 0.75, -1)),
            "zero-output-field": (
                "zero-field",
                _two_layers(1.0, 0.0, 1) | {"v": [0.0] * 3, "c": 0.0},
            ),
            "cut-route": ("edge", _two_layers(1.0, 0.0, 1)),
            "hidden-at-ten": ("saturated", _two_layers(10.0, 0.75, 1)),
            "hidden-at-forty": ("saturated", _two_layers(-40.0, 0.75, -1)),
            "output-saturated": ("saturated", _two_layers(1.0, 24.0, 1)),
            "hidden-past-cosh": ("overflow underflow", _two_layers(711.0, 0.75, 1)),
            "output-past-cosh": ("overflow", _two_layers(1.0, 1000.0, -1)),
        },
        _draw_two_layers,
        _two_layer_gradient,
        _two_layer_ulps,
    ),
]
