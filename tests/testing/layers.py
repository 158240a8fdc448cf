"""The layers as their definitions have them, in mpmath, and derivatives by central differences."""

from functools import partial

import mpmath

mp = mpmath.MPContext()
mp.dps = 450  # A double near 1 can hide one near 1e-324.


def log_sum_exp(x):
    return max(x) + mp.log(mp.fsum(mp.exp(mp.mpf(entry) - max(x)) for entry in x))


def softmax(x):
    weights = [mp.exp(mp.mpf(entry) - max(x)) for entry in x]
    return [weight / mp.fsum(weights) for weight in weights]


def cross_entropy(logits, label):
    return -mp.log(softmax(logits)[label])


def gelu(x):
    return x * mp.ncdf(x) if abs(x) < 1000 else max(x, 0)


def gelu_tanh(x):
    x = mp.mpf(x)
    return x * (1 + mp.tanh(mp.sqrt(2 / mp.pi) * (x + mp.mpf("0.044715") * x**3))) / 2


def layer_norm(x, eps):
    centred = [entry - mp.fsum(x) / len(x) for entry in x]
    return [entry / mp.sqrt(mp.fdot(centred, centred) / len(x) + eps) for entry in centred]


def slope(function, x):
    step = mp.mpf(2) ** -100
    return (function(x + step) - function(x - step)) / (2 * step)


def gradient(function, x):
    return [slope(lambda t, i=i: function([*x[:i], t, *x[i + 1 :]]), x[i]) for i in range(len(x))]


LAYERS = {
    "softmax": softmax,
    "softmax-gradient": lambda x, upstream: gradient(lambda x: mp.fdot(upstream, softmax(x)), x),
    "log-sum-exp": log_sum_exp,
    "cross-entropy": cross_entropy,
    "cross-entropy-gradient": lambda logits, label: gradient(
        partial(cross_entropy, label=label), logits
    ),
    "gelu": gelu,
    "gelu-gradient": partial(slope, gelu),
    "gelu-tanh": gelu_tanh,
    "gelu-tanh-gradient": partial(slope, gelu_tanh),
    "layer-norm": layer_norm,
    "layer-norm-gradient": lambda x, eps, upstream: gradient(
        lambda x: mp.fdot(upstream, layer_norm(x, eps)), x
    ),
}
