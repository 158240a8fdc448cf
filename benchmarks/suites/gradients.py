"""Gradients with every entry rounded to text, beside plain backpropagation in mpmath."""

import json
import tempfile
from itertools import pairwise
from pathlib import Path

import mpmath
import numpy as np

import exactperc as ep
from benchmarks.harness import command
from exactperc.testing import assert_gradient

TARGET = "gradient against mpmath at 128 bits", 10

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
    return layers, rng.normal(size=(rows, widths[0])), rng.choice([-1, 1], rows)


def in_mpmath(layers, x, label):
    """The textbook pass, on `fdot`, mpmath's fastest way. It rounds nothing and proves nothing."""
    units = {
        "tanh": (mp.tanh, lambda a: 1 - a * a),
        "relu": (lambda h: max(h, mp.zero), lambda a: int(a > 0)),
        None: (mp.tanh, None),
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
    deltas = [[t - y] for (t,), y in zip(outputs[-1], label.tolist(), strict=True)]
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


def run(bench):
    cases = [
        ((784, 128, 1), 32, "tanh", TARGET),
        ((784, 128, 1), 32, "relu", TARGET),
        ((64, 64, 64, 64, 64, 1), 64, "tanh", None),
        ((2, 2, 1), 1, "tanh", None),
        ((20, 20, 1), 10, "tanh", None),
    ]
    if bench.long:
        cases += [((784, 128, 1), 320, "tanh", TARGET), ((784, 1280, 1), 32, "tanh", TARGET)]
    for widths, rows, activation, target in cases:
        data = network(widths, rows, activation)
        bench.compare(
            f"{'-'.join(map(str, widths))} {activation}, {rows} rows, all entries to 20 digits",
            lambda data=data: ep.gradient(*data).to_json(),
            {"mpmath": lambda data=data: in_mpmath(*data)},
            target=target,
            timeout=120,
        )
    layers, x, label = network((784, 128, 1), 32, "tanh")
    doubles = ep.gradient(layers, x, label).to_numpy
    bench.compare("784-128-1, as nearest doubles", lambda: ep.gradient(layers, x, label).to_numpy())
    mine = doubles()
    bench.compare("784-128-1, assert_gradient", lambda: assert_gradient(layers, x, label, mine))
    with tempfile.TemporaryDirectory() as folder:
        path, document = Path(folder, "network.json"), {"layers": layers, "x": x, "label": label}
        path.write_text(json.dumps(document, default=np.ndarray.tolist))
        bench.compare("784-128-1, the command with --json", command("gradient", path, "--json"))
        bench.compare("784-128-1, the command with --step", command("gradient", path, "--step", 1))
        bench.compare("vectors, all suites", command("vectors", "--out", folder))
    bench.compare("conform, cover-count", lambda: ep.conform("cover-count", ep.cover_count))
    line = command("conform", "cover-count", "--python", "exactperc:cover_count")
    bench.compare("  as a command", line)
