"""Seeded networks, and their gradients as ordinary NumPy, PyTorch and JAX code computes them."""

import math

import numpy as np
from scipy.special import erf

SMOOTH = ["tanh", "sigmoid", "gelu", "gelu_tanh", "silu", "softplus", "elu"]
UNITS = [*SMOOTH, "relu", "leaky_relu"]
ROOT = math.sqrt(2 / math.pi)


def draw(seed, *, widths=(2, 5, 16, 40), depths=(1, 6), batches=(1, 3, 8, 32), units=UNITS):
    """The arguments of `ep.gradient`. Half of the networks are more than dense layers."""
    rng = np.random.default_rng(seed)
    scale, is_plain = rng.choice([0.5, 1, 1, 1.5]), rng.random() < 0.5
    rows = (int(rng.choice(batches)),) if is_plain or rng.random() < 0.5 else (2, 4)
    width = int(rng.choice(widths))
    x, layers = rng.normal(size=(*rows, width)) if seed % 3 else rng.random((*rows, width)), []

    def weights(m, n):
        return scale * rng.normal(size=(m, n)) / n**0.5

    def dense(m, n, **more):
        return {"W": weights(m, n), "b": rng.normal(size=m) / 8} | more

    for depth in range(rng.integers(*depths)):
        inner, unit = int(rng.choice(widths)), str(rng.choice(units))
        layers.append(dense(inner, width, activation=unit, name=f"{depth}"))
        width = inner
        kinds = ["layer_norm", "rms_norm", "softmax", "add", "multiply", "attention"]
        match "" if is_plain else rng.choice(kinds):
            case "layer_norm" | "rms_norm" as kind if width > 2:
                gain, b = 1 + rng.normal(size=width) / 4, rng.normal(size=width) / 8
                layers.append({"type": str(kind), "gain": gain, "b": b})
            case "softmax":
                layers.append({"type": "softmax"})
            case "add" | "multiply" as kind:
                layers += [
                    dense(width, width, activation=unit),
                    {"type": str(kind), "with": f"{depth}"},
                ]
            case "attention" if len(rows) > 1:
                layer = {"type": "attention", "heads": 2, "causal": bool(seed % 2)}
                for letter in "qkvo":
                    part = dense(width, 4) if letter == "o" else dense(4, width)
                    layer |= {f"W{letter}": part["W"], f"b{letter}": part["b"]}
                layers += [layer, {"type": "add", "with": f"{depth}"}]
    loss = str(rng.choice(["cross_entropy", "cross_entropy", "mse", "bce", "cosh"]))
    outputs = int(rng.choice([2, 3, 10])) if loss in ("cross_entropy", "mse") else 1
    label = {
        "cross_entropy": rng.integers(outputs, size=rows),
        "mse": rng.normal(size=(*rows, outputs)),
        "bce": rng.integers(2, size=(*rows, 1)),
        "cosh": rng.choice([-1, 1], (*rows, 1)),
    }[loss]
    options = {"loss": loss, "reduction": str(rng.choice(["sum", "mean"]))}
    return {"layers": [*layers, dense(outputs, width)], "x": x, "label": label} | options


def arrays_of(layers, convert):
    return [{k: convert(v) for k, v in a.items() if isinstance(v, np.ndarray)} for a in layers]


def _sigmoid(h):
    return 1 / (1 + np.exp(-h))


def _unit(name, h, fault):
    """The output and the slope."""
    match "gelu_tanh" if (name, fault) == ("gelu", "tanh GELU") else name:
        case "tanh":
            return np.tanh(h), 1 - np.tanh(h) ** 2
        case "sigmoid":
            return _sigmoid(h), _sigmoid(h) * (1 - _sigmoid(h))
        case "relu":
            return np.maximum(h, 0), h > 0
        case "leaky_relu":
            return np.where(h > 0, h, 0.01 * h), np.where(h > 0, 1, 0.01)
        case "elu":
            a = np.where(h > 0, h, np.exp(np.minimum(h, 0)) - 1)
            return a, np.where(h > 0, 1, a + 1)
        case "softplus":
            return np.maximum(h, 0) + np.log1p(np.exp(-abs(h))), _sigmoid(h)
        case "silu":
            return h * _sigmoid(h), _sigmoid(h) + h * _sigmoid(h) * (1 - _sigmoid(h))
        case "gelu":
            cdf = 0.5 * (1 + erf((h / math.sqrt(2)).astype(float)).astype(h.dtype))
            return h * cdf, cdf + h * np.exp(-h * h / 2) / math.sqrt(2 * math.pi)
        case "gelu_tanh":
            t = np.tanh(ROOT * (h + 0.044715 * h**3))
            return h * (1 + t) / 2, (1 + t + h * (1 - t * t) * ROOT * (1 + 0.134145 * h * h)) / 2
    return h, np.ones_like(h)


def _softmax(z):
    e = np.exp(z - z.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


@np.errstate(all="ignore")
def in_numpy(layers, x, label, loss, reduction, dtype="float64", fault=None):
    """A backward pass written by hand, with a planted fault if one is named."""

    def cast(array):
        return np.asarray(array).astype(dtype)

    def flat(array):
        return array.reshape(-1, array.shape[-1])

    def linear(a, p, grads, letter=""):
        W = p[f"W{letter}"]

        def back(g):
            grads[f"W{letter}"], grads[f"b{letter}"] = cast(flat(g).T @ flat(a)), flat(g).sum(0)
            return cast(g @ (W.T if fault == "transposed weight" and W.shape == W.T.shape else W))

        return cast(a @ W.T) + p[f"b{letter}"], back

    def softmax(z):
        s, whole = _softmax(z), fault != "softmax term"
        return s, lambda g: cast(s * (g - whole * (g * s).sum(-1, keepdims=True)))

    def norm(a, p, grads, centred):
        c = a - a.mean(-1, keepdims=True) if centred else a
        r = cast(1 / np.sqrt((c * c).mean(-1, keepdims=True) + 1e-5))

        def back(g):
            grads["gain"], grads["b"] = flat(g * (c * r)).sum(0), flat(g).sum(0)
            g = g * p["gain"]
            along = (fault != "norm term") * (c * r) * (g * (c * r)).mean(-1, keepdims=True)
            return cast(r * (g - centred * g.mean(-1, keepdims=True) - along))

        return c * r * p["gain"] + p["b"], back

    def attention(a, p, grads, layer):
        def split(u):
            return u.reshape(*u.shape[:-1], layer["heads"], -1).swapaxes(-2, -3)

        def join(u):
            return cast(u).swapaxes(-2, -3).reshape(*a.shape[:-1], -1)

        projections, backs = zip(*(linear(a, p, grads, letter) for letter in "qkv"), strict=True)
        q, k, v = map(split, projections)
        scores = cast(q @ k.swapaxes(-1, -2) / math.sqrt(q.shape[-1]))
        hidden = np.tri(a.shape[-2]) < layer["causal"]
        weights, back_softmax = softmax(cast(np.where(hidden, -np.inf, scores)))
        out, back_out = linear(join(weights @ v), p, grads, "o")

        def back(g):
            g = split(back_out(g))
            s = cast(back_softmax(cast(g @ v.swapaxes(-1, -2))) / math.sqrt(q.shape[-1]))
            parts = s @ k, s.swapaxes(-1, -2) @ q, weights.swapaxes(-1, -2) @ g
            return sum(f(join(part)) for f, part in zip(backs, parts, strict=True))

        return out, back

    a, named, tape, gradient, waiting = cast(x), {}, [], [{} for _ in layers], {}

    def joined(a, name, product):
        def back(g):
            waiting[name] = g * a if product else g
            return g * named[name] if product else g

        return a * named[name] if product else a + named[name], back

    for layer, p, grads in zip(layers, arrays_of(layers, cast), gradient, strict=True):
        match kind := layer.get("type", "dense"):
            case "dense":
                h, back = linear(a, p, grads)
            case "softmax":
                h, back = softmax(a)
            case "attention":
                h, back = attention(a, p, grads, layer)
            case "add" | "multiply":
                h, back = joined(a, layer["with"], kind == "multiply")
            case _:
                h, back = norm(a, p, grads, kind == "layer_norm")
        a, slope = map(cast, _unit(layer.get("activation"), cast(h), fault))
        named[layer.get("name")] = a
        tape.append((layer.get("name"), slope, back))
    y = cast(np.eye(a.shape[-1])[label] if loss == "cross_entropy" else label)
    link = {"cross_entropy": _softmax, "bce": _sigmoid, "cosh": np.tanh}.get(loss)
    g = link(a) - y if link else 2 * (a - y)
    g = cast(g / label.size if reduction == "mean" else g)
    for name, slope, back in reversed(tape):
        g = back(cast((g + waiting[name] if name in waiting else g) * slope))
    return gradient


def forward(layers, arrays, a, ops):
    named = {}
    for layer, p in zip(layers, arrays, strict=True):
        match kind := layer.get("type", "dense"):
            case "dense":
                a = ops["linear"](a, p["W"], p["b"])
            case "add" | "multiply":
                a = a + named[layer["with"]] if kind == "add" else a * named[layer["with"]]
            case "attention":
                projections = (ops["linear"](a, p[f"W{c}"], p[f"b{c}"]) for c in "qkv")
                qkv = [u.reshape(*u.shape[:-1], layer["heads"], -1) for u in projections]
                mixed = ops[kind](*qkv, layer["causal"]).reshape(*a.shape[:-1], -1)
                a = ops["linear"](mixed, p["Wo"], p["bo"])
            case _:
                a = ops[kind](a, **p)
        a = named[layer.get("name")] = ops[layer["activation"]](a) if "activation" in layer else a
    return a


def in_torch(layers, x, label, loss, reduction, dtype="float64", mixed=False):
    """With `mixed`, the weights are float32 and the pass runs under autocast."""
    import torch
    from torch.nn import functional as F

    def cast(array):
        return torch.tensor(array, dtype=getattr(torch, "float32" if mixed else dtype))

    ops = {name: getattr(F, name, None) for name in [*UNITS, "linear"]} | {
        "gelu_tanh": lambda h: F.gelu(h, approximate="tanh"),
        "softmax": lambda a: a.softmax(-1),
        "layer_norm": lambda a, gain, b: F.layer_norm(a, gain.shape, gain, b),
        "rms_norm": lambda a, gain, b: F.rms_norm(a, gain.shape, gain.to(a.dtype), 1e-5) + b,
        "attention": lambda q, k, v, causal: F.scaled_dot_product_attention(
            *(u.transpose(1, 2) for u in (q, k, v)), is_causal=causal
        ).transpose(1, 2),
    }
    arrays = arrays_of(layers, lambda array: cast(array).requires_grad_())
    with torch.autocast("cpu", getattr(torch, dtype) if mixed else None, enabled=mixed):
        z, y = forward(layers, arrays, cast(x), ops), cast(label)
        if loss == "cross_entropy":
            z, y = z.flatten(0, -2), torch.tensor(label).flatten()
        elif loss == "cosh":
            z, y = 2 * z, (y + 1) / 2
        other = F.binary_cross_entropy_with_logits
        function = {"cross_entropy": F.cross_entropy, "mse": F.mse_loss}.get(loss, other)
        value = function(z, y, reduction=reduction)
    value.backward()
    return [{key: array.grad for key, array in layer.items()} for layer in arrays]


def in_jax(layers, x, label, loss, reduction, dtype="float64"):
    import jax
    from jax import nn
    from jax import numpy as jnp

    def attention(q, k, v, causal):
        scores = jnp.einsum("bshd,bthd->bhst", q, k) / math.sqrt(q.shape[-1])
        weights = nn.softmax(scores, where=np.tri(q.shape[1]) >= causal)
        return jnp.einsum("bhst,bthd->bshd", weights, v)

    def rms_norm(a, gain, b):
        return a * jax.lax.rsqrt((a * a).mean(-1, keepdims=True) + 1e-5) * gain + b

    ops = {name: getattr(nn, name, None) for name in [*UNITS, "softmax"]} | {
        "gelu": lambda h: nn.gelu(h, approximate=False),
        "gelu_tanh": nn.gelu,
        "linear": lambda a, W, b: a @ W.T + b,
        "layer_norm": lambda a, gain, b: rms_norm(a - a.mean(-1, keepdims=True), gain, b),
        "rms_norm": rms_norm,
        "attention": attention,
    }

    def value(arrays, x, y):
        z = forward(layers, arrays, x, ops)
        terms = {
            "cross_entropy": lambda: -jnp.take_along_axis(nn.log_softmax(z), label[..., None], -1),
            "mse": lambda: (z - y) ** 2,
            "bce": lambda: nn.softplus(z) - y * z,
            "cosh": lambda: jnp.logaddexp(z, -z) - y * z,
        }[loss]()
        return terms.mean() if reduction == "mean" else terms.sum()

    with jax.enable_x64(dtype == "float64"):
        arrays = arrays_of(layers, lambda array: jnp.asarray(array, dtype))
        return jax.jit(jax.grad(value))(arrays, jnp.asarray(x, dtype), jnp.asarray(label, dtype))
