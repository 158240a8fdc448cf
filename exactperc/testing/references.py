"""The true values of single layers, for the suites and the strategies. Each is a small network."""

import math
from statistics import pvariance
from typing import Any

from exactperc.exact.real import Real
from exactperc.networks.gradient import Gradient, gradient

Row = list[float]

_SOFTMAX = "y[k] = softmax(x[k], k)"
_LOG_SUM_EXP = "y = logsumexp(x[k], k)"
_LOG_SOFTMAX = "y[k] = log_softmax(x[k], k)"


def softmax(x: Row) -> list[Real]:
    return list(_run(_SOFTMAX, x, [0] * len(x)).output)


def softmax_gradient(x: Row, upstream: Row) -> list[Real]:
    return list(_run(_SOFTMAX, x, upstream).input_gradient)


def log_sum_exp(x: Row) -> Real:
    return _run(_LOG_SUM_EXP, x).loss


def cross_entropy(logits: Row, label: int) -> Real:
    return _cross_entropy(logits, label).loss


def cross_entropy_gradient(logits: Row, label: int) -> list[Real]:
    return list(_cross_entropy(logits, label).input_gradient)


def activation(name: str, x: float) -> Real:
    return _run(f"y[k] = {name}(x[k])", [x], [1]).loss


def slope(name: str, x: float) -> Real:
    derivative: Real = _run(f"y[k] = {name}(x[k])", [x], [1]).input_gradient[0]
    return derivative


def layer_norm(x: Row, eps: float) -> list[Real]:
    return list(_layer_norm(x, eps, [0] * len(x)).output)


def layer_norm_gradient(x: Row, eps: float, upstream: Row) -> list[Real]:
    return list(_layer_norm(x, eps, upstream).input_gradient)


def spread(x: Row, eps: float) -> float:
    """About what layer norm divides by. It is used only for tolerances."""
    return math.sqrt(pvariance(x) + eps)


def _cross_entropy(logits: Row, label: int) -> Gradient:
    """Not the shipped loss, which refuses a row of one class."""
    return _run(_LOG_SOFTMAX, logits, [-(k == label) for k in range(len(logits))])


def _layer_norm(x: Row, eps: float, upstream: Any) -> Gradient:
    return gradient([{"type": "layer_norm", "eps": eps}], x, upstream=upstream)


def _run(equation: str, x: Row, upstream: Any = None) -> Gradient:
    return gradient({"model": ["input x[N]", equation]}, x, upstream=upstream)
