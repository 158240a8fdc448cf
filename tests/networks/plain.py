"""The textbook loss in mpmath, and its central differences: no formula shared with the product."""

from copy import deepcopy
from fractions import Fraction

import mpmath

mp = mpmath.MPContext()
mp.dps = 120

UNITS = {
    "tanh": mp.tanh,
    "sigmoid": lambda h: 1 / (1 + mp.exp(-h)),
    "relu": lambda h: max(h, 0),
    "identity": lambda h: h,
    "sign": mp.sign,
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
