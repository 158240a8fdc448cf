"""The textbook loss in mpmath, and its central differences: no formula shared with the product."""

from copy import deepcopy
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np

mp = mpmath.MPContext()
mp.dps = 120

UNITS = {
    "tanh": mp.tanh,
    "sigmoid": lambda h: 1 / (1 + mp.exp(-h)),
    "relu": lambda h: max(h, mp.zero),
    "identity": lambda h: h,
    "gelu": lambda h: h * mp.ncdf(h),
    "gelu_tanh": lambda h: h * (1 + mp.tanh(mp.sqrt(2 / mp.pi) * (h + h**3 * 44715 / 10**6))) / 2,
    "silu": lambda h: h / (1 + mp.exp(-h)),
    "softplus": lambda h: mp.log(1 + mp.exp(h)),
    "leaky_relu": lambda h: h if h > 0 else h / 100,
    "elu": lambda h: h if h > 0 else mp.exp(h) - 1,
    "abs": abs,
    **{name: getattr(mp, name) for name in ["sign", "exp", "log", "sqrt", "erf"]},
    **{name: getattr(mp, name) for name in ["sinh", "cosh", "sin", "cos"]},
}


def number(value):
    if isinstance(value, mp.mpf):
        return value
    return mp.mpf(Fraction(value).numerator) / Fraction(value).denominator


def plain_loss(layers, x, label, loss="cosh", reduction="sum"):
    total = 0
    for row, y in zip(x, label, strict=True):
        a = list(map(number, row))
        for layer in layers:
            b = layer.get("b", [0] * len(layer["W"]))
            h = [mp.fdot(map(number, w), a) + number(c) for w, c in zip(layer["W"], b, strict=True)]
            a = list(map(UNITS[layer.get("activation", "identity")], h))
        (z,) = a
        total += mp.log(2 * mp.cosh(z) if loss == "cosh" else 1 + mp.exp(z)) - y * z
    return total / len(x) if reduction == "mean" else total


def central_difference(layers, place, *data, **options):
    depth, name, *index = place
    losses = []
    for offset in (Fraction(1, 10**45), -Fraction(1, 10**45)):
        moved = deepcopy(layers)
        row = moved[depth][name] if name == "b" else moved[depth][name][index[0]]
        row[index[-1]] = Fraction(row[index[-1]]) + offset
        losses.append(plain_loss(moved, *data, **options))
    return (losses[0] - losses[1]) * 10**45 / 2


def numbers(array):
    return np.frompyfunc(number, 1, 1)(np.asarray(array))


def _each(name):
    return np.frompyfunc(UNITS[name], 1, 1)


def _softmax(z, keep=1):
    weights = _each("exp")(z) * keep
    return weights / weights.sum(-1, keepdims=True)


def _rms_norm(a, gain, b):
    return a / _each("sqrt")((a * a).sum(-1, keepdims=True) / len(gain) + mp.mpf("1e-5")) * gain + b


def _attention(q, k, v, causal):
    q, k, v = (u.swapaxes(-2, -3) for u in (q, k, v))
    scores = q @ k.swapaxes(-1, -2) / mp.sqrt(q.shape[-1])
    return (_softmax(scores, np.tri(q.shape[-2]) >= causal) @ v).swapaxes(-2, -3)


OPERATIONS = {name: _each(name) for name in UNITS} | {
    "linear": lambda a, W, b: a @ W.T + b,
    "softmax": _softmax,
    "rms_norm": _rms_norm,
    "layer_norm": lambda a, gain, b: _rms_norm(a - a.sum(-1, keepdims=True) / len(b), gain, b),
    "attention": _attention,
}


def loss_of_output(z, label, loss, reduction):
    if loss == "cross_entropy":
        terms = -_each("log")(np.take_along_axis(_softmax(z), label[..., None], -1))
    elif loss == "mse":
        terms = (z - numbers(label)) ** 2
    else:
        terms = _each("log")(2 * _each("cosh")(z) if loss == "cosh" else 1 + _each("exp")(z))
        terms = terms - numbers(label) * z
    return terms.sum() / (terms.size if reduction == "mean" else 1)


def slope_at(array, place, loss):
    """The central difference of `loss()`, which reads the array."""
    old, step, values = array[place], mp.mpf(10) ** -45, []
    for array[place] in (old + step, old - step):
        values.append(loss())
    array[place] = old
    return (values[0] - values[1]) / (2 * step)


def agrees(real, value):
    """Whether the Real's 40 digits are those of the value."""
    return Decimal(str(real)) == (Decimal(mp.nstr(value, 40)) if abs(value) > 1e-68 else 0)
