"""Softmax, log-sum-exp, cross-entropy, GELU and layer norm, and their gradients."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from exactperc.exact.floats import FloatType
from exactperc.testing import references
from exactperc.testing.suites.suite import FLAGS, ULPS, Dice, Inputs, Suite, change_in_ulps

_FLAGS = FLAGS | {
    "underflow": "A step of the plain formula, or the answer, is too small for a machine number.",
    "cancellation": "The plain formula subtracts nearly equal numbers.",
    "saturated": "A probability so near 0 or 1 that 1 - p, taken as written, loses its digits.",
    "zero-field": "An input of exactly 0.",
}
_suite = partial(Suite, flags=_FLAGS, scale=lambda **inputs: 0.0)

# Each type fails at its own size: exp overflows at 12 in float16, at 89 in float32 and bfloat16,
# and at 710 in float64. Each row has the class that cross-entropy takes as the right one.
_LOGITS = {
    "three": ("ordinary", [1.0, 2.0, 3.0], 0),
    "one-class": ("edge", [3.0], 0),
    "all-equal": ("edge", [2.0, 2.0, 2.0, 2.0], 3),
    "two-largest": ("edge", [5.0, -1.0, 5.0], 2),
    "masked": ("underflow", [1.0, -1e4, 2.0], 0),
    "ahead-by-7": ("saturated", [0.0, -7.0, -8.0], 0),
    "ahead-by-20": ("saturated", [-21.0, 0.0, -20.0], 1),
    "ahead-by-50": ("saturated", [25.0, -25.0, -26.0], 0),
    "behind-by-50": ("underflow", [25.0, -25.0, 24.0], 1),
    "behind-by-1000": ("overflow underflow", [1000.0, 0.0, 1000.0], 1),
    "near-12": ("overflow", [12.0, 13.0, 11.0], 2),
    "near-100": ("overflow", [100.0, 102.0, 97.0], 2),
    "near-1000": ("overflow", [1000.0, 996.0, 1000.0], 1),
    "near-minus-20": ("underflow", [-20.0, -21.0, -19.0], 1),
    "near-minus-1000": ("underflow", [-1000.0, -1004.0, -1000.0], 0),
    "near-a-million": ("overflow cancellation", [1e6, 1e6 + 1, 1e6 - 2], 1),
    "near-1e300": ("overflow cancellation", [1e300, -1e300, 1e300], 0),
}

_GELU = {
    "one": ("ordinary", 1.0),
    "minimum": ("ordinary", -0.751953125),
    "zero": ("zero-field", 0.0),
    "tiny": ("edge", 2.0**-70),
    "minus-tiny": ("edge", -(2.0**-70)),
    **{f"minus-{x}": ("saturated cancellation", -float(x)) for x in (3, 4, 6, 9, 20, 37)},
    "minus-300": ("overflow underflow", -300.0),
    "minus-a-million": ("overflow underflow", -1e6),
    "ten": ("saturated", 10.0),
    "three-hundred": ("overflow", 300.0),
    "1e20": ("overflow", 1e20),
    "1e200": ("overflow", 1e200),
}
_GELU_TAIL = -3  # Ordinary inputs lie above this.

_EPS = 1e-5  # PyTorch's default
_ROWS = {
    "three": ("ordinary", [1.0, 2.0, 4.0], _EPS),
    "one-at-the-mean": ("ordinary", [1.0, 2.0, 3.0], _EPS),
    "large-eps": ("ordinary", [1.0, 2.0, 4.0], 0.5),
    "no-eps": ("edge", [1.0, -2.0, 4.0], 0.0),
    "one-entry": ("edge", [0.0], _EPS),
    "zeros": ("edge", [0.0, 0.0, 0.0], _EPS),
    "constant": ("edge cancellation", [0.1] * 7, _EPS),
    "variance-below-eps": ("edge", [2.0**-12, -(2.0**-11), 0.0], _EPS),
    "outlier": ("edge", [100.0, 0.5, -0.25, 1.0], _EPS),
    "wide": ("overflow", [600.0, -400.0, 100.0], _EPS),
    **{
        f"offset-{offset}": ("cancellation", [offset + x for x in (-1.0, 0.0, 2.0)], _EPS)
        for offset in (30, 200, 10**4, 10**9)
    },
}


def _with_upstream(inputs: Inputs) -> Inputs:
    """Entries that differ, and do not sum to zero, so that no term of a gradient can hide."""
    return inputs | {"upstream": [1.0, -0.5, 0.25, 2.0, -1.0, 0.5, 1.5][: len(inputs["x"])]}


def _draw_row(dice: Dice) -> Inputs:
    return {"x": [4 * x for x in dice.grid(dice.integer(3, 8))]}


def _draw_logits(dice: Dice) -> Inputs:
    logits = _draw_row(dice)["x"]
    return {"logits": logits, "label": dice.integer(0, len(logits) - 1)}


def _draw_upstream(draw: Callable[[Dice], Inputs], dice: Dice) -> Inputs:
    return (inputs := draw(dice)) | {"upstream": dice.grid(len(inputs["x"]))}


def _draw_normed(dice: Dice) -> Inputs:
    """With both signs, so that the mean is not large beside the spread."""
    first, second, *rest = _draw_row(dice)["x"]
    return {"x": [-1 - abs(first) / 2, 1 + abs(second) / 2, *rest], "eps": _EPS}


def _largest(values: list[Any]) -> float:
    return max(abs(float(value)) for value in values)


def _gelu_ulps(function: Callable[[float], Any], dtype: FloatType, x: float) -> int:
    """The tail falls so fast that rounding x / sqrt(2) shows. Allow for two ulps of x."""
    return ULPS[dtype] + (2 * change_in_ulps(function, x, dtype) if x <= _GELU_TAIL else 0)


def _norm_scale(x: list[float], eps: float) -> float:
    """Only the row as a whole is accurate: an entry at the mean has no digits of its own."""
    return _largest(references.layer_norm(x, eps)) or 1.0


def _norm_ulps(dtype: FloatType, x: list[float], eps: float, **others: Any) -> int:
    """The mean is rounded at the size of x. The plain variance loses the square of this."""
    return ULPS[dtype] + math.floor(
        2 * _largest(x) / references.spread(x, eps) / _norm_scale(x, eps)
    )


def _gelu_suite(name: str, description: str, function: Callable[[float], Any]) -> Suite:
    return _suite(
        name,
        description,
        {case: (flags, {"x": x}) for case, (flags, x) in _GELU.items()},
        lambda dice: {"x": dice.integer(64 * _GELU_TAIL + 1, -64 * _GELU_TAIL) / 64},
        function,
        partial(_gelu_ulps, function),
    )


_PLAIN = {case: (flags, {"x": x}) for case, (flags, x, _) in _LOGITS.items()}
_LABELLED = {case: (flags, {"logits": x, "label": n}) for case, (flags, x, n) in _LOGITS.items()}
_NORMED = {case: (flags, {"x": x, "eps": eps}) for case, (flags, x, eps) in _ROWS.items()}
_TANH_FORM = "x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2"

SUITES = [
    _suite(
        "softmax",
        "exp(x[i]) / sum(exp(x)) for each i.",
        _PLAIN,
        _draw_row,
        references.softmax,
    ),
    _suite(
        "softmax-gradient",
        "The derivatives of upstream . softmax(x) by x.",
        {case: (flags, _with_upstream(inputs)) for case, (flags, inputs) in _PLAIN.items()},
        partial(_draw_upstream, _draw_row),
        references.softmax_gradient,
        scale=lambda x, upstream: _largest(references.softmax_gradient(x, upstream)),
    ),
    _suite(
        "log-sum-exp",
        "log(sum(exp(x))).",
        _PLAIN | {"log-probabilities": ("cancellation", {"x": [-0.6931471805599453] * 2})},
        _draw_row,
        references.log_sum_exp,
        scale=lambda x: max(-max(x), 0.0),  # A negative maximum may cancel with the logarithm.
    ),
    _suite(
        "cross-entropy",
        "log(sum(exp(logits))) - logits[label], with classes numbered from 0.",
        _LABELLED,
        _draw_logits,
        references.cross_entropy,
    ),
    _suite(
        "cross-entropy-gradient",
        "The derivatives of log(sum(exp(logits))) - logits[label] by the logits.",
        _LABELLED,
        _draw_logits,
        references.cross_entropy_gradient,
    ),
    _gelu_suite("gelu", "x (1 + erf(x / sqrt(2))) / 2.", partial(references.activation, "gelu")),
    _gelu_suite(
        "gelu-gradient",
        "The derivative of x (1 + erf(x / sqrt(2))) / 2.",
        partial(references.slope, "gelu"),
    ),
    _gelu_suite("gelu-tanh", f"{_TANH_FORM}.", partial(references.activation, "gelu_tanh")),
    _gelu_suite(
        "gelu-tanh-gradient",
        f"The derivative of {_TANH_FORM}.",
        partial(references.slope, "gelu_tanh"),
    ),
    _suite(
        "layer-norm",
        "(x - mean) / sqrt(variance + eps), where the variance divides by the length of x.",
        _NORMED,
        _draw_normed,
        references.layer_norm,
        _norm_ulps,
        scale=_norm_scale,
    ),
    _suite(
        "layer-norm-gradient",
        "The derivatives of upstream . (x - mean) / sqrt(variance + eps) by x.",
        {case: (flags, _with_upstream(inputs)) for case, (flags, inputs) in _NORMED.items()},
        partial(_draw_upstream, _draw_normed),
        references.layer_norm_gradient,
        _norm_ulps,
        scale=lambda x, eps, upstream: _largest(upstream) / references.spread(x, eps),
    ),
]
