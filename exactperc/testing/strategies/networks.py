"""Saturated networks with their gradients."""

from dataclasses import dataclass, field
from typing import Any

from hypothesis import strategies as st

from exactperc.networks.gradient import gradient
from exactperc.testing.strategies.parts import SIGNS, sizes


@dataclass(frozen=True)
class SaturatedNetwork:
    """`loss` and `gradient` are the nearest doubles."""

    layers: list[dict[str, Any]]
    x: list[float]
    label: int
    loss: float
    gradient: list[dict[str, Any]] = field(repr=False, compare=False)


@st.composite
def saturated_networks(
    draw: st.DrawFn, *, max_layers: int = 3, max_width: int = 3, loss: str = "cosh"
) -> SaturatedNetwork:
    """Networks of tanh and sigmoid units, in which some field lies between 7 and 10^6 from 0."""
    depth, width = (
        draw(sizes(1, max_layers, "max_layers", 20)),
        sizes(1, max_width, "max_width", 20),
    )
    number = st.integers(-8, 8).map(lambda n: n / 8)
    x = [draw(number) for _ in range(draw(width))]
    layers: list[dict[str, Any]] = []
    for units in [*(draw(width) for _ in range(depth - 1)), 1]:
        inputs = len(layers[-1]["b"] if layers else x)
        W = [[draw(number) for _ in range(inputs)] for _ in range(units)]
        layers.append({"W": W, "b": [draw(number) for _ in W]})
    for layer in layers[:-1]:
        layer["activation"] = draw(st.sampled_from(["tanh", "sigmoid"]))
    # No input or weight is above 1, so the rest of a field is at most the number of inputs.
    layer = layers[draw(st.integers(0, depth - 1))]
    level = draw(st.integers(7, 50) | st.integers(300, 800) | st.integers(800, 10**6 - 40))
    layer["b"][0] = float(draw(SIGNS) * (level + len(layer["W"][0])))
    label = draw(st.sampled_from([1, 0 if loss == "bce" else -1]))
    reference = gradient(layers, x, label, loss=loss)
    return SaturatedNetwork(layers, x, label, float(reference.loss), reference.to_numpy())
