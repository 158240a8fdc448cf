from itertools import pairwise

import numpy as np
import pytest

import exactperc as ep
from exactperc.testing import assert_gradient

UNITS = {
    "tanh": (np.tanh, lambda a: 1 - a * a),
    "sigmoid": (lambda h: 1 / (1 + np.exp(-h)), lambda a: a * (1 - a)),
    "relu": (lambda h: np.maximum(h, 0), lambda a: a > 0),
    "identity": (lambda h: h, np.ones_like),
    "sign": (np.sign, np.zeros_like),
}

ACTIVATIONS = list(UNITS)


@np.errstate(all="ignore")
def backward(layers, x, label, dtype, loss="cosh", reduction="sum", forget_slope=False):
    outputs = [np.asarray(x, dtype)]
    for layer in layers:
        field = outputs[-1] @ np.asarray(layer["W"], dtype).T + np.asarray(layer["b"], dtype)
        unit = layer.get("activation", "tanh" if loss == "cosh" else "sigmoid")
        outputs.append(UNITS[unit][0](field))
    delta = outputs.pop() - np.asarray(label, dtype)[:, None]
    delta /= len(x) if reduction == "mean" else 1
    gradient = []
    for depth in reversed(range(len(layers))):
        gradient.insert(0, {"W": delta.T @ outputs[depth], "b": delta.sum(0)})
        delta = delta @ np.asarray(layers[depth]["W"], dtype)
        if depth and not forget_slope:
            delta *= UNITS[layers[depth - 1]["activation"]][1](outputs[depth])
    return gradient


def network(rng, widths, rows, units=("tanh",), scale=1.0, loss="cosh"):
    layers = [
        {"W": scale * rng.normal(size=(m, n)) / n**0.5, "b": scale * rng.normal(size=m) / 4}
        for n, m in pairwise(widths)
    ]
    for layer in layers[:-1]:
        layer["activation"] = str(rng.choice(units))
    label = rng.choice([-1 if loss == "cosh" else 0, 1], rows)
    return layers, rng.normal(size=(rows, widths[0])), label


def any_network(seed):
    rng = np.random.default_rng(seed)
    widths = [*rng.choice([1, 2, 3, 8, 20], rng.integers(1, 6)), 1]
    options = {"loss": ["cosh", "bce"][seed % 2], "reduction": ["sum", "mean"][seed // 2 % 2]}
    scale = rng.choice([1e-12, 1e-3, 0.3, 1, 1, 3, 10, 100])
    layers, x, label = network(rng, widths, rng.integers(1, 9), ACTIVATIONS, scale, options["loss"])
    if seed % 5 == 0:  # Fields on kinks, or a rounding error away from them.
        x = x.round()
        layers = [layer | {"W": layer["W"].round(1), "b": layer["b"].round(1)} for layer in layers]
    return (layers, x, label), options


def message(*arguments, **options):
    with pytest.raises(AssertionError) as failure:
        assert_gradient(*arguments, **options)
    return str(failure.value)


def scaled(gradient, factor):
    return [{name: part * factor for name, part in layer.items()} for layer in gradient]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_honest_passes_succeed(dtype):
    for seed in range(150):
        data, options = any_network(seed)
        assert_gradient(*data, backward(*data, dtype, **options), **options)


def test_honest_autograd_succeeds():
    torch = pytest.importorskip("torch")
    units = {"identity": torch.clone} | {n: getattr(torch, n) for n in UNITS if n != "identity"}
    for seed in range(100):
        (layers, x, label), options = any_network(seed)
        dtype = torch.float32 if seed % 3 else torch.float64
        a, y, parameters = torch.tensor(x, dtype=dtype), torch.tensor(label, dtype=dtype), []
        for layer in layers:
            W, b = (torch.tensor(layer[name], dtype=dtype, requires_grad=True) for name in "Wb")
            a = units[layer.get("activation", "identity")](a @ W.T + b)
            parameters += [W, b]
        z, y = (a[:, 0], y) if options["loss"] == "bce" else (2 * a[:, 0], (y + 1) / 2)
        bce = torch.nn.functional.binary_cross_entropy_with_logits
        gradient = torch.autograd.grad(bce(z, y, reduction=options["reduction"]), parameters)
        assert_gradient(layers, x, label, gradient, **options)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("seed", range(3))
def test_planted_faults_fail_and_are_named(dtype, seed):
    data = network(np.random.default_rng(seed), (4, 4, 3, 1), 5, ("tanh", "sigmoid"))
    right = backward(*data, dtype)
    assert "sign is flipped" in message(*data, scaled(right, -1))
    assert "factor 2" in message(*data, scaled(right, 0.5))
    assert "factor 2" in message(*data, scaled(right, 2))
    assert "batch size" in message(*data, backward(*data, dtype, reduction="mean"))
    assert "batch size" in message(*data, right, reduction="mean")
    assert 'loss="bce"' in message(*data, backward(*data[:2], data[2] > 0, dtype, loss="bce"))
    for depth in (0, 1):
        turned = scaled(right, 1)
        turned[depth]["W"] = turned[depth]["W"].T
        assert f"gradient[{depth}].W is the transpose" in message(*data, turned)
    assert message(*data, backward(*data, dtype, forget_slope=True)).count("\n") == 2
    for wrong in (np.nan, np.inf, right[1]["W"][2, 1] + 2000 * np.finfo(dtype).eps):
        changed = scaled(right, 1)
        changed[1]["W"][2, 1] = wrong
        assert message(*data, changed).startswith("gradient[1].W[2][1] is")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_zero_at_seven_fails(dtype):
    data = [{"W": [[7]], "b": [0]}], [[1]], [1]
    assert_gradient(*data, backward(*data, dtype))
    assert "not -1.66305605532826" in message(*data, scaled(backward(*data, dtype), 0))


def test_strict_demands_relative_accuracy():
    data = [{"W": [[20]], "b": [0]}], [[1]], [1]
    assert_gradient(*data, backward(*data, float))
    assert "relative error" in message(*data, backward(*data, float), strict=True)
    stable = -2 / (1 + np.exp(40))
    assert_gradient(*data, [(stable, stable)], strict=True)
    assert "relative error" in message(*data, [(stable * 1.001, stable)], rtol=1e-4)


def test_a_deep_network_does_not_hide_a_gross_error():
    data = network(np.random.default_rng(0), (60,) * 9 + (1,), 2)
    right = backward(*data, np.float32)
    assert_gradient(*data, right)
    right[0]["W"] *= -1
    assert "gradient[0].W" in message(*data, right)


def test_the_dtype_is_read_from_the_arrays_or_given():
    layers, x, label = data = network(np.random.default_rng(0), (3, 3, 1), 4)
    widened = [[part.tolist() for part in layer.values()] for layer in backward(*data, np.float32)]
    assert "float64" in message(*data, widened)
    assert_gradient(*data, widened, dtype=np.float32)
    layers[0]["W"] = layers[0]["W"].astype(np.float32)
    assert_gradient(layers, x.astype(np.float32), label, widened)


@pytest.mark.parametrize("gradient", [[], None, [{"W": [[1]]}], [[[1]], None], [["a"], [1]]])
def test_a_malformed_gradient_is_bad_input(gradient):
    with pytest.raises(ep.InputError, match="gradient"):
        assert_gradient([{"W": [[7]], "b": [0]}], [1], 1, gradient)
