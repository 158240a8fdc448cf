"""Rounded gradients beside backpropagation in mpmath, and `assert_gradient` beside PyTorch."""

import json
import tempfile
from copy import deepcopy
from functools import partial
from itertools import pairwise
from pathlib import Path

import mpmath
import numpy as np

import exactperc as ep
from benchmarks.harness import command
from exactperc.testing import assert_gradient

TARGET = "gradient against mpmath at 128 bits", 10
CHECK = "assert_gradient against 30 float64 passes of PyTorch", 1
MODELS = Path(__file__).parents[2] / "examples" / "models"

mp = mpmath.MPContext()
mp.prec = 128


def network(widths, rows, activation):
    rng = np.random.default_rng(0)
    layers = [
        {"W": rng.normal(size=(units, n)) / n**0.5, "b": rng.normal(size=units) / 10}
        for n, units in pairwise(widths)
    ]
    for layer in layers[:-1]:
        layer["activation"] = activation
    label = rng.choice([-1, 1], rows) if widths[-1] == 1 else rng.integers(widths[-1], size=rows)
    return layers, rng.normal(size=(rows, widths[0])), label


def in_mpmath(layers, x, label):
    """The textbook pass, on `fdot`, mpmath's fastest way. It rounds nothing and proves nothing."""
    units = {
        "tanh": (mp.tanh, lambda a: 1 - a * a),
        "relu": (lambda h: max(h, mp.zero), lambda a: int(a > 0)),
        None: (mp.tanh if len(layers[-1]["b"]) == 1 else mp.exp, None),
    }
    weights = [
        [list(map(mp.mpf, row)) for row in np.c_[layer["W"], layer["b"]].tolist()]
        for layer in layers
    ]
    outputs = [[list(map(mp.mpf, row)) for row in x.tolist()]]
    for layer, W in zip(layers, weights, strict=True):
        unit = units[layer.get("activation")][0]
        outputs[-1] = [[*row, mp.one] for row in outputs[-1]]
        outputs.append([[unit(mp.fdot(w, row)) for w in W] for row in outputs[-1]])
    deltas = [
        [row[0] - y] if len(row) == 1 else [e / total - (k == y) for k, e in enumerate(row)]
        for row, total, y in zip(
            outputs[-1], map(mp.fsum, outputs[-1]), label.tolist(), strict=True
        )
    ]
    gradient = []
    for depth in reversed(range(len(layers))):
        inputs = list(zip(*outputs[depth], strict=True))
        gradient.append([[mp.fdot(d, a) for a in inputs] for d in zip(*deltas, strict=True)])
        if depth:
            slope = units[layers[depth - 1]["activation"]][1]
            columns = list(zip(*weights[depth], strict=True))[:-1]
            deltas = [
                [mp.fdot(d, w) * slope(a) for w, a in zip(columns, row, strict=False)]
                for d, row in zip(deltas, outputs[depth], strict=True)
            ]
    return gradient


def check_modules(bench):
    import torch
    from torch import nn

    torch.manual_seed(0)
    torch.set_num_threads(1)  # Its threads do not survive the harness's fork.

    def mlp(hidden, unit):
        return nn.Sequential(nn.Linear(784, hidden), unit, nn.Linear(hidden, 10))

    encoder = nn.TransformerEncoderLayer(64, 4, 256, 0.0, batch_first=True)
    cases = {
        "784-128-10 ReLU": (mlp(128, nn.ReLU()), (32, 784), CHECK),
        "784-128-10 GELU": (mlp(128, nn.GELU()), (32, 784), CHECK),
        "784-1280-10 ReLU": (mlp(1280, nn.ReLU()), (32, 784), None),
        "encoder layer, 4 x 16 x 64": (nn.Sequential(encoder, nn.Flatten()), (4, 16, 64), None),
    }
    for name, (module, shape, target) in cases.items():
        x, y = torch.randn(shape), torch.randint(10, shape[:1])

        def passes(module, x, count, y=y):
            for _ in range(count):
                module.zero_grad()
                nn.functional.cross_entropy(module(x), y).backward()
            return [parameter.grad for parameter in module.parameters()]

        peer = partial(passes, deepcopy(module).double(), x.double(), 30)
        for dtype in (torch.float64, torch.float32, torch.bfloat16):
            mine, rows = deepcopy(module).to(dtype), x.to(dtype)
            arguments = mine, rows, y, passes(mine, rows, 1)
            check = partial(assert_gradient, *arguments, loss="cross_entropy", reduction="mean")
            bench.compare(
                f"assert_gradient, {name}, {dtype}", check, {"30 passes": peer}, target=target
            )


def run(bench):
    cases = [
        ((784, 128, 1), 32, "tanh", TARGET),
        ((784, 128, 10), 32, "relu", TARGET),
        ((64, 64, 64, 64, 64, 1), 64, "tanh", None),
        ((2, 2, 1), 1, "tanh", None),
        ((20, 20, 1), 10, "tanh", None),
    ]
    if bench.long:
        cases += [((784, 128, 10), 320, "tanh", TARGET), ((784, 1280, 10), 32, "tanh", TARGET)]
    for widths, rows, activation, target in cases:
        data = network(widths, rows, activation)
        loss = "cosh" if widths[-1] == 1 else "cross_entropy"
        bench.compare(
            f"{'-'.join(map(str, widths))} {activation}, {rows} rows, all entries to 20 digits",
            lambda data=data, loss=loss: ep.gradient(*data, loss=loss).to_json(),
            {"mpmath": lambda data=data: in_mpmath(*data)},
            target=target,
            timeout=120,
        )
    layers, x, label = network((784, 128, 1), 32, "tanh")
    bench.compare("784-128-1, as nearest doubles", lambda: ep.gradient(layers, x, label).to_numpy())
    for model in sorted(MODELS.iterdir()):
        bench.compare(f"derive {model.name}", command("derive", model))
    for depth in (5, 50):
        widths = "N," * depth + "1"
        bench.compare(f"derive, {depth} tanh layers", command("derive", "--widths", widths))
    with tempfile.TemporaryDirectory() as folder:
        path, document = Path(folder, "network.json"), {"layers": layers, "x": x, "label": label}
        path.write_text(json.dumps(document, default=np.ndarray.tolist))
        bench.compare("784-128-1, the command with --json", command("gradient", path, "--json"))
        bench.compare("784-128-1, the command with --step", command("gradient", path, "--step", 1))
        bench.compare("vectors, all suites", command("vectors", "--out", folder))
    bench.compare("conform, cover-count", lambda: ep.conform("cover-count", ep.cover_count))
    line = command("conform", "cover-count", "--python", "exactperc:cover_count")
    bench.compare("  as a command", line)
    check_modules(bench)  # last, so that the others are not charged for PyTorch's memory
