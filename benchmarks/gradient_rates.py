"""How often `assert_gradient` passes correct code, and fails faulty code.

Run: python -m benchmarks.gradient_rates [MODELS [FIRST_SEED]]. It needs PyTorch and JAX.

A fault counts as visible if, in some array, it moves an entry by more than ten times the largest
error that the correct NumPy code makes in that array, and by more than ten roundings of its largest
entry.
"""

import sys
from collections import Counter
from functools import partial

import ml_dtypes  # noqa: F401 (it teaches NumPy the name bfloat16)
import numpy as np

from exactperc.exact.floats import FLOAT_TYPES
from exactperc.networks.sources.arrays import to_array
from exactperc.testing import TooLooseError, assert_gradient
from tests.networks.ordinary import draw, in_jax, in_numpy, in_torch

VISIBLE = 10
SHARE = 4  # JAX and the faults are slow, so each gets one model in this many
IN_THE_CODE = ("transposed weight", "softmax term", "norm term", "tanh GELU")
IN_THE_RESULT = {
    "zeros": lambda slopes, weights: 0 * slopes,
    "flipped sign": lambda slopes, weights: -slopes,
    "scale 0.5%": lambda slopes, weights: slopes * 1.005,
    "weight decay 1e-3": lambda slopes, weights: slopes + 1e-3 * weights,
}


def verdict(network, gradient, dtype):
    if not all(np.isfinite(part).all() for part in doubles(gradient)):
        return "not finite"
    try:
        assert_gradient(**network, gradient=gradient, dtype=dtype)
    except AssertionError as failure:
        return "too loose" if isinstance(failure, TooLooseError) else "failed"
    return "passed"


def doubles(gradient):
    return [to_array(part, "").astype(float) for layer in gradient for part in layer.values()]


def faults(network, dtype):
    """Each fault's name, and the gradient that it gives."""
    for name in IN_THE_CODE:
        yield name, in_numpy(**network, dtype=dtype, fault=name)
    pairs = list(zip(in_numpy(**network, dtype=dtype), network["layers"], strict=True))
    for name, change in IN_THE_RESULT.items():
        yield name, [{k: change(g[k].astype(float), layer[k]) for k in g} for g, layer in pairs]


def is_visible(faulty, correct, true, dtype):
    unit = 2.0 ** -FLOAT_TYPES[dtype].precision
    return any(
        abs(wrong - right).max() > VISIBLE * max(abs(right - t).max(), unit * abs(t).max())
        for wrong, right, t in zip(*map(doubles, (faulty, correct, true)), strict=True)
    )


def main(models=300, first=0):
    counts = Counter()
    for seed in range(first, first + models):
        network = draw(seed)
        true = in_numpy(**network)
        for dtype in FLOAT_TYPES:
            codes = {"NumPy": in_numpy, "PyTorch": in_torch}
            codes |= {"autocast": partial(in_torch, mixed=True)} if "16" in dtype else {}
            codes |= {"JAX": in_jax} if seed % SHARE == 0 else {}
            for name, code in codes.items():
                outcome = verdict(network, code(**network, dtype=dtype), dtype)
                counts["correct", name, dtype, outcome] += 1
                if outcome != "passed":
                    print(f"seed {seed}, {name} in {dtype}: {outcome}", flush=True)
            correct = in_numpy(**network, dtype=dtype)
            for name, faulty in faults(network, dtype) if seed % SHARE == 1 else []:
                if is_visible(faulty, correct, true, dtype):
                    counts["faulty", name, dtype, verdict(network, faulty, dtype)] += 1
    for key, count in sorted(counts.items()):
        print(*key, count, sep="\t")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
