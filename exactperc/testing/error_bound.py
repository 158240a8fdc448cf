"""A running bound on the rounding error of the textbook backward pass.

It holds for sums in any order, for inputs that were rounded to the dtype first, with or without
subnormals, and for tanh and sigmoid within 4 ulps. docs/gradients.md derives it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc.networks.gradient import Stage
from exactperc.networks.network import Network

Array = NDArray[np.float64]
Spread = Callable[[Array, Array], Array]

_LIBRARY = 8  # 4 ulps, in unit roundoffs


def in_quadrature(errors: Array, weights: Array) -> Array:
    """How independent errors add up: an estimate, where `np.matmul` gives a bound."""
    largest = errors.max() or 1.0
    return np.asarray(largest * np.sqrt((errors / largest) ** 2 @ weights**2))


def error_bounds(
    network: Network, trace: list[Stage], dtype: np.dtype[Any], spread: Spread = np.matmul
) -> list[Array]:
    """For each layer, how far each entry of an honest gradient can be from the true one."""
    u, tiny = float(np.finfo(dtype).eps) / 2, float(np.finfo(dtype).smallest_normal)

    def dot_error(left: Array, right: Array) -> Array:
        # Four more roundings than terms: of each operand, and of the division by the batch size.
        terms = len(right)
        return np.asarray(np.expm1((terms + 4) * u) * (left @ right) + 2 * terms * tiny)

    weights = [np.array(layer.weights, float) for layer in network.layers]
    sizes = [abs(W) + tiny / u for W in weights]
    units = [layer.activation for layer in network.layers]
    units[-1] = "tanh" if network.loss == "cosh" else "sigmoid"
    input_errors, slopes = [], []
    error = np.full((len(network.inputs), network.layers[0].inputs), tiny)
    for layer, stage, W, unit in zip(network.layers, trace, sizes, units, strict=True):
        error = np.pad(error, ((0, 0), (0, int(layer.has_bias))))
        input_errors.append(error)
        field_error = spread(error, W.T) + dot_error(abs(stage.inputs) + error, W.T)
        error, slope, slope_error = _unit_errors(unit, stage.fields, field_error, u)
        slopes.append((slope, slope_error))

    error = float(network.share) * error * (1 + 4 * u) + 4 * u * abs(trace[-1].deltas) + tiny
    bounds = []
    for depth in reversed(range(len(trace))):
        inputs, deltas = abs(trace[depth].inputs), abs(trace[depth].deltas)
        largest = inputs + input_errors[depth]
        bounds.append(
            error.T @ largest
            + deltas.T @ input_errors[depth]
            + dot_error((deltas + error).T, largest)
        )
        if depth:
            width, (slope, slope_error) = network.layers[depth].inputs, slopes[depth - 1]
            W = sizes[depth][:, :width]
            pull_error = spread(error, W) + dot_error(deltas + error, W)
            pull = abs(trace[depth].deltas @ weights[depth][:, :width]) + 2 * pull_error
            error = pull_error * slope + pull * (slope_error + 2 * u * (slope + slope_error)) + tiny
    return [np.where(np.isnan(bound), np.inf, bound) for bound in reversed(bounds)]


def _unit_errors(unit: str, h: Array, error: Array, u: float) -> tuple[Array, Array, Array]:
    """From the error of a field: the error of the output, the slope, and the error of the slope."""
    near_kink = (abs(h) <= error).astype(float)
    if unit == "relu":
        return error * (h + error > 0), (h > 0).astype(float), near_kink
    if unit == "sign":
        return 2 * near_kink, np.zeros_like(h), np.zeros_like(h)
    if unit == "identity":
        return error, np.ones_like(h), np.zeros_like(h)
    # sigmoid(h) = (1 + tanh(h / 2)) / 2, so one set of formulas serves both.
    scale = 1 if unit == "tanh" else 0.5
    size, slope = np.tanh(scale * abs(h)), (scale / np.cosh(scale * h)) ** 2
    steepest = (scale / np.cosh(scale * np.maximum(abs(h) - error, 0))) ** 2
    moved = np.minimum(steepest * error, 2 * scale)
    output_error = moved + _LIBRARY * u * (size + moved if unit == "tanh" else 1)
    # The textbook slopes, 1 - a^2 and a (1 - a), come from the output and lose what it lost.
    slope_error = output_error * (2 * scale * size + output_error) + u * (1 + 3 * _LIBRARY * slope)
    return output_error, slope, slope_error
