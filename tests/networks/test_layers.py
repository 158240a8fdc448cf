import json
from fractions import Fraction

import numpy as np
import pytest

import exactperc as ep
from tests.networks.ordinary import UNITS, arrays_of, draw, forward
from tests.networks.plain import OPERATIONS, agrees, loss_of_output, mp, numbers, slope_at

SEEDS = range(40)


def small(seed):
    return draw(seed, widths=(3,), depths=(1, 4), batches=(1, 2))


def test_the_seeds_reach_every_shipped_layer_and_loss():
    networks = list(map(small, SEEDS))
    layers = [layer for network in networks for layer in network["layers"]]
    assert {layer.get("activation") for layer in layers} == {None, *UNITS}
    assert len({(layer.get("type"), layer.get("causal")) for layer in layers}) == 8
    assert len({(network["loss"], network["reduction"]) for network in networks}) == 8


@pytest.mark.parametrize("seed", SEEDS)
def test_forty_digits_agree_with_central_differences(seed):
    network, rng = small(seed), np.random.default_rng(seed)
    result = ep.gradient(**network, digits=40)
    layers, x = network.pop("layers"), numbers(network.pop("x"))
    arrays = arrays_of(layers, numbers)

    def loss():
        return loss_of_output(forward(layers, arrays, x, OPERATIONS), **network)

    assert agrees(result.loss, loss())
    pairs = [
        (mine[k], got[k]) for mine, got in zip(arrays, result.gradient, strict=True) for k in mine
    ]
    for array, slopes in [*pairs, (x, result.input_gradient)]:
        place = tuple(rng.integers(array.shape))
        assert agrees(slopes[place], slope_at(array, place, loss))


def through(layer, x, upstream):
    return ep.gradient([layer], x, upstream=upstream)


def test_saturated_units_keep_their_digits():
    def text(value):
        return mp.nstr(value, 20, strip_zeros=False)

    def slope(activation, h):
        return str(through({"W": [[1]], "activation": activation}, [h], [1]).input_gradient[0])

    far = 10**6
    assert slope("gelu", -far) == text(mp.ncdf(-far) - far * mp.npdf(far))
    assert slope("silu", -far) == text((1 - far) * mp.exp(-far))
    assert slope("softplus", -far) == slope("elu", -far) == text(mp.exp(-far))
    result = ep.gradient([{"W": np.eye(3)}], [far, 0, 0], 0, loss="cross_entropy")
    assert str(result.loss) == text(2 * mp.exp(-far))
    assert list(map(str, result.input_gradient)) == [text(k * mp.exp(-far)) for k in (-2, 1, 1)]
    result = through({"type": "softmax"}, [0, far], [1, 3])
    assert list(map(str, result.input_gradient)) == [text(k * mp.exp(-far)) for k in (-2, 2)]


def test_exact_zeros_and_ties_are_decided():
    row = ["0.1", "0.2", "0.7"]
    for kind in ("softmax", "layer_norm"):
        assert through({"type": kind}, row, ["0.3"] * 3).to_json()["input_gradient"] == ["0"] * 3
    assert list(through({"type": "layer_norm"}, ["0.1"] * 3, row).output) == [0, 0, 0]
    blank = ep.gradient([{"W": [[0]] * 20}], [1], 0, loss="cross_entropy", digits=1)
    assert blank.gradient[0]["W"][0, 0] == Fraction(-19, 20)
    assert blank.to_json()["gradient"][0]["W"][:2] == [["-1"], ["0.05"]]
    fitted = ep.gradient([{"W": [["0.1"]]}], [3], "0.3", loss="mse").to_json()
    assert (fitted["loss"], fitted["gradient"]) == ("0", [{"W": [["0"]]}])


def test_the_key_bias_has_no_gradient_even_where_polynomials_are_too_long(monkeypatch):
    monkeypatch.setattr("exactperc.networks.arithmetic.precision.TERMS", 0)
    rng = np.random.default_rng(0)
    layer = {f"W{c}": rng.normal(size=(4, 4)) for c in "qkvo"}
    layer |= {f"b{c}": rng.normal(size=4) for c in "qkvo"} | {"type": "attention", "heads": 2}
    result = ep.gradient([layer], rng.normal(size=(3, 4)), upstream=np.ones((3, 4)), step=1)
    (texts,) = result.to_json()["gradient"]
    assert (texts["bk"], result.undecided) == (["0"] * 4, {})
    assert "0" not in texts["bq"]
    assert list(result.new_layers[0]["bk"]) == list(layer["bk"])


def test_a_tiny_slope_is_not_taken_for_an_ignored_one():
    model = """parameter c[K], s[K], z[K]
    p[k] = softmax(z[k] + s[k]*Sum(c[j], j), k)
    l = Sum(p[k]*z[k], k)"""
    nearly = 1 + Fraction(1, 10**80)
    parameters = {"c": [1, 2], "s": [1, nearly], "z": ["0.3", "0.4"]}
    result = ep.gradient({"model": model, "parameters": parameters}, None)
    assert 0 < result.gradient["c"][0] < 1e-80


def test_labels_follow_pytorch():
    layers, x = [{"W": [[1, 2], [0, 1], [3, -1]]}], [[1, 0], [0, 1], [1, 1]]

    def loss(rows, label):
        return str(ep.gradient(layers, rows, label, loss="cross_entropy", reduction="mean").loss)

    assert loss(x, [2, 0, 1]) == loss(x, np.eye(3)[[2, 0, 1]])
    assert loss(x, [2, 0, -100]) == loss(x[:2], [2, 0])
    squares = ep.gradient(layers, x, np.zeros((3, 3)), loss="mse", reduction="mean")
    assert squares.loss == Fraction(30, 9)


def test_new_layers_are_a_network_again(run):
    network = json.loads(json.dumps(draw(15, widths=(3,)), default=np.ndarray.tolist))
    first = run(
        "gradient", "-", "--step", "0.01", "--json", stdin=json.dumps(network).encode()
    ).json
    again = ep.gradient(**network | {"layers": first["new_layers"]})
    assert {"type", "with"} <= {key for layer in first["new_layers"] for key in layer}
    assert float(again.loss) == pytest.approx(float(first["new_loss"]), rel=1e-14)


def test_the_command_shows_the_input_gradient(run):
    file = {"layers": [{"W": [[2, 3]]}], "x": [1, 1]}
    custom = run("gradient", "-", "--json", stdin=json.dumps(file | {"upstream": [1]}).encode())
    assert list(map(float, custom.json["input_gradient"])) == [2, 3]
    labelled = json.dumps(file | {"label": 1}).encode()
    assert "dl/dx" not in run("gradient", "-", stdin=labelled).out
    assert "dl/dx" in run("gradient", "-", "--input-gradient", stdin=labelled).out


EYE = [[1, 0], [0, 1]]
HEADS = {"type": "attention", "heads": 1, "Wq": EYE, "Wk": EYE, "Wv": EYE, "Wo": EYE}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": [0, 2]}, "label[1] must be a class number from 0 to 1, not 2"),
        ({"label": [0, "0.5"]}, "label[1] must be a class number"),
        ({"label": [[1, 0], [2, -1]]}, "label[1, 0] must be a probability"),
        ({"label": [0, 1, 1]}, "label has the shape [3]"),
        ({"label": None}, "a label is needed"),
        ({"loss": "mse"}, "label has the shape [2], but the output has [2, 2]"),
        ({"upstream": EYE}, "upstream takes the place of"),
        ({"layers": [{"W": [[1, 1]]}]}, 'for one, use "bce"'),
        ({"layers": [{"type": "conv"}]}, "layers[0].type must be one of"),
        ({"layers": [{"type": "add", "with": "y"}]}, "layers[0].with must be an earlier"),
        ({"layers": [{"W": [[1, 1]]}, {"type": "add", "with": "x"}]}, "joins 1 units with the 2"),
        ({"layers": [{"type": "rms_norm", "gain": [1]}]}, "layers[0].gain has 1 entries"),
        ({"layers": [{"type": "layer_norm", "eps": 0}], "x": [[1, 1]] * 2}, "r1 divides by zero"),
        ({"layers": [HEADS | {"heads": 3}]}, "the 3 heads must share"),
        ({"layers": [HEADS], "x": np.ones((5000, 2)), "label": [0] * 5000}, "past the limit"),
        ({"x": np.ma.array(EYE, mask=EYE)}, "x[0, 0] is masked"),
        ({"x": list(np.ma.array(EYE, mask=EYE))}, "x[0, 0] is masked"),
    ],
)
def test_bad_networks(change, message):
    network = {"layers": [{"W": EYE}], "x": EYE, "label": [0, 1], "loss": "cross_entropy"}
    with pytest.raises(ep.InputError) as error:
        ep.gradient(**network | change)
    assert message in str(error.value)
