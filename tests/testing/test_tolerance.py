"""Correct code passes and faulty code fails. benchmarks/gradient_rates.py does this at length."""

from itertools import pairwise

import numpy as np
import pytest

import exactperc as ep
from exactperc.testing import TooLooseError, assert_gradient
from tests.networks.ordinary import draw, in_jax, in_numpy, in_torch

DTYPES = ["float64", "float32", "float16", "bfloat16"]


def chain(widths, rows, activation="tanh", scale=1, seed=0):
    rng = np.random.default_rng(seed)
    layers = [
        {"W": scale * rng.normal(size=(m, n)) / n**0.5, "b": np.zeros(m), "activation": activation}
        for n, m in pairwise(widths)
    ]
    del layers[-1]["activation"]
    data = {"x": rng.normal(size=(rows, widths[0])), "label": rng.choice([-1, 1], (rows, 1))}
    return {"layers": layers, "loss": "cosh", "reduction": "sum"} | data


def changed(gradient, change):
    return [{key: change(part) for key, part in layer.items()} for layer in gradient]


def message(network, gradient, **options):
    with pytest.raises(AssertionError) as failure:
        assert_gradient(**network, gradient=gradient, **options)
    return str(failure.value)


@pytest.mark.parametrize("dtype", DTYPES)
def test_correct_code_passes(dtype):
    pytest.importorskip("torch")
    pytest.importorskip("ml_dtypes")
    for seed in range(15):
        network = draw(seed)
        assert_gradient(**network, gradient=in_numpy(**network, dtype=dtype))
        assert_gradient(**network, gradient=in_torch(**network, dtype=dtype))
        if "16" in dtype:
            mixed = in_torch(**network, dtype=dtype, mixed=True)
            assert_gradient(**network, gradient=mixed, dtype=dtype)


def test_jax_passes_in_bfloat16():
    pytest.importorskip("jax")
    network = draw(15)
    assert_gradient(**network, gradient=in_jax(**network, dtype="bfloat16"))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("widths", [(64, 32, 1), (100, 32, 1), (784, 1), (16,) * 9 + (1,)])
def test_zeros_and_a_flipped_sign_fail_in_sixteen_bits(widths, dtype):
    pytest.importorskip("ml_dtypes")
    network = chain(widths, 4)
    right = in_numpy(**network, dtype=dtype)
    assert_gradient(**network, gradient=right)
    assert message(network, changed(right, np.zeros_like)).startswith("gradient[")
    assert "sign is flipped" in message(network, changed(right, np.negative))


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_half_a_percent_fails_at_five_layers(activation):
    network = chain((64,) * 5 + (1,), 16, activation)
    gradient = in_numpy(**network, dtype="float32")
    gradient[0]["W"] *= 1.005
    assert message(network, gradient).startswith("gradient[0].W")


@pytest.mark.parametrize(
    ("fault", "layer"),
    [
        ("transposed weight", None),
        ("softmax term", {"type": "softmax"}),
        ("norm term", {"type": "layer_norm", "gain": np.ones(8), "b": np.zeros(8)}),
        ("tanh GELU", None),
    ],
)
def test_planted_faults_fail(fault, layer):
    network = chain((8, 8, 8, 1), 4, "gelu")
    network["layers"][1:1] = [layer] if layer else []
    text = message(network, in_numpy(**network, dtype="float32", fault=fault))
    assert ("tanh form of GELU" in text) == (fault == "tanh GELU")


def test_a_wrong_scale_shows_in_the_whole_array_before_any_entry():
    network = chain((64, 64, 1), 32)
    gradient = in_numpy(**network, dtype="float16")
    gradient[0]["W"] = gradient[0]["W"].astype(float) * 1.005
    assert "gradient[0].W is on the whole 1.00" in message(network, gradient)


def test_weight_decay_is_named():
    network = chain((8, 8, 1), 4)
    gradient = in_numpy(**network, dtype="float32")
    for slopes, layer in zip(gradient, network["layers"], strict=True):
        slopes["W"] += 1e-3 * layer["W"]
    assert "0.001 times the weights" in message(network, gradient)


def test_equal_rows_do_not_hide_their_shared_error():
    network = chain((8, 8, 1), 500)
    network["x"][:] = network["x"][0]
    for dtype in ("float32", "float16"):
        assert_gradient(**network, gradient=in_numpy(**network, dtype=dtype))


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_saturated_unit_may_give_zero_but_never_the_wrong_sign(dtype):
    pytest.importorskip("ml_dtypes")
    network = chain((1, 1), 1) | {"x": np.ones((1, 1)), "label": np.ones((1, 1))}
    for h in (2, 3, 5, 7, 17, 20):
        network["layers"][0]["W"][:] = h
        assert_gradient(**network, gradient=in_numpy(**network, dtype=dtype))
        if h < 5 or dtype != "float16":
            true = ep.gradient(**network).to_numpy()
            assert message(network, changed(true, np.negative), dtype=dtype)


def test_a_check_too_loose_to_tell_says_so():
    network = chain((12,) * 31 + (1,), 1, scale=4)
    network["loss"] = "mse"
    assert_gradient(**network, gradient=in_numpy(**network))
    zeros = changed(in_numpy(**network), np.zeros_like)
    with pytest.raises(TooLooseError, match="too loose to tell") as failure:
        assert_gradient(**network, gradient=zeros, dtype="bfloat16")
    assert isinstance(failure.value, ep.UndecidedError)
