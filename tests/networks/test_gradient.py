import itertools
import json
import math
import random
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import flint
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactperc as ep
from exactperc.networks.arithmetic import polynomials
from exactperc.networks.arithmetic.balls import Balls
from exactperc.networks.model.backward import program
from exactperc.networks.sources import to_network
from tests.networks.plain import central_difference, mp, number, plain_loss

ACTIVATIONS = ("tanh", "sigmoid", "relu", "identity", "sign")
EXAMPLE = {
    "layers": [
        {"W": [["1/2", -1], [0.25, 2]], "b": [0, 0.1], "activation": "tanh"},
        {"W": [[1, -1]], "b": [0]},
    ],
    "x": [1, -1],
    "label": 1,
}


def neuron(h, label, x=1, **options):
    return ep.gradient([{"W": [[0]], "b": [h]}], [x], label, **options)


def random_network(rng, activations, value):
    widths = [rng.randint(1, 3) for _ in range(rng.randint(1, 4))] + [1]
    layers = [
        {
            "W": [[value() for _ in range(inputs)] for _ in range(units)],
            "b": [value() for _ in range(units)],
            "activation": rng.choice(activations),
        }
        for inputs, units in itertools.pairwise(widths)
    ]
    del layers[-1]["activation"]
    if rng.random() < 0.3:
        del rng.choice(layers)["b"]
    options = {"loss": rng.choice(["cosh", "bce"]), "reduction": rng.choice(["sum", "mean"])}
    x = [[value() for _ in range(widths[0])] for _ in range(rng.randint(1, 3))]
    label = [rng.choice([1, -1 if options["loss"] == "cosh" else 0]) for _ in x]
    return layers, x, label, options


def rounded(value, digits):
    return Decimal(mp.nstr(value, digits)) if abs(value) > 1e-70 else 0


@pytest.mark.parametrize("seed", range(40))
def test_every_digit_agrees_with_central_differences(seed):
    rng = random.Random(seed)
    layers, x, label, options = random_network(rng, ACTIVATIONS, lambda: rng.uniform(-1.5, 1.5))
    result = ep.gradient(layers, x, label, digits=30, step="1/10", **options)
    document, doubles = result.to_json(), result.to_numpy()
    assert Decimal(document["loss"]) == rounded(plain_loss(layers, x, label, **options), 30)
    stepped = []
    for depth, layer in enumerate(layers):
        stepped.append(dict(layer))
        for name in layer.keys() - {"activation"}:
            stepped[depth][name] = new = np.array(layer[name], object)
            for index in np.ndindex(new.shape):
                slope = central_difference(layers, (depth, name, *index), x, label, **options)
                new[index] = number(new[index]) - slope / 10
                text = np.array(document["gradient"][depth][name])[index]
                assert Decimal(text) == rounded(slope, 30)
                assert str(result.gradient[depth][name][index]) == text
                assert doubles[depth][name][index] == float(rounded(slope, 60))
                assert float(result.new_layers[depth][name][index]) == float(new[index])
    assert Decimal(document["new_loss"]) == rounded(plain_loss(stepped, x, label, **options), 30)


@pytest.mark.parametrize("seed", range(150))
def test_networks_full_of_coincidences_are_decided_and_both_arithmetics_agree(seed):
    rng = random.Random(seed)
    values = ["0", "0", "1", "-1", "0.1", "-0.1", "0.5", "2"]
    layers, x, label, options = random_network(rng, ACTIVATIONS, lambda: rng.choice(values))
    x, label = x + [[-Fraction(v) for v in row] for row in x], label * 2
    assert ep.gradient(layers, x, label, digits=1, step="0.5", **options).undecided == {}
    network = to_network(layers, x, label, **options)
    data = program(network.model, "stable"), network.values, network.sizes
    exact = polynomials.Polynomials(*data, ring := polynomials.Ring(200, 800))
    with flint.ctx.workprec(200):
        balls = Balls(*data, lambda field, place: ring.sign(exact.value(field)[place]))
        names = ["l", "grad_x", *(f"grad_{slot.name}" for slot in network.parameters)]
        pairs = [
            p for n in names for p in zip(balls.array(n).flat, exact.array(n).flat, strict=True)
        ]
        assert all(abs(ball - ring.ball(value)) < 1e-50 for ball, value in pairs)


def test_hard_cases():
    assert str(neuron(18, 1).loss) == "2.3195228302435691193e-16"
    assert str(neuron(711, 1).loss) == "2.7117317971193492835e-618"
    assert str(neuron(7, 1).gradient[0]["b"][0]) == "-1.6630560553282642836e-6"
    assert neuron(0, 1).gradient[0]["b"][0] == -1
    assert neuron(0, -1).gradient[0]["b"][0] == 1


@pytest.mark.parametrize("h", [711, 10**6, 10**30])
def test_saturation_does_not_cancel(h):
    assert str(neuron(h, 1).loss) == mp.nstr(mp.exp(-2 * h), 20, strip_zeros=False)
    layers = [{"W": [[h]], "activation": "tanh"}, {"W": [[1]]}]
    slope = (mp.tanh(1) - 1) * 4 * mp.exp(-2 * h)
    text = ep.gradient(layers, [1], 1).to_json()["gradient"][0]["W"][0][0]
    assert text == mp.nstr(slope, 20, strip_zeros=False)


def test_worked_update():
    result = ep.gradient([{"W": [[0, 0]], "b": [0]}], [1, -1], 1, step="1/10", digits=6)
    assert list(result.new_layers[0]["W"][0]) == [Fraction(1, 10), Fraction(-1, 10)]
    assert result.new_layers[0]["b"][0] == Fraction(1, 10)
    assert (str(result.loss), str(result.new_loss)) == ("0.693147", "0.437488")


@pytest.mark.parametrize(("x", "text"), [("0.15", "0.2"), ("0.25", "0.2"), ("0.35", "0.4")])
def test_exact_ties_go_to_even(x, text):
    assert str(neuron(0, -1, x, digits=1).gradient[0]["W"][0, 0]) == text


@pytest.mark.parametrize("h", [711, 10**6])
def test_saturation_breaks_ties(h):
    assert str(neuron(h, -1, "0.075", digits=1).gradient[0]["W"][0, 0]) == "0.1"
    assert str(neuron(Fraction(5 * h, 4), -1, digits=1).loss) == ("2e+3" if h == 711 else "3e+6")
    # The sum of these two inputs is half way between two doubles.
    x = [[1.0], [3 * 2.0**-53]]
    result = ep.gradient([{"W": [[0]], "b": [h]}], x, [0, 0], loss="bce")
    assert result.to_numpy()[0]["W"][0, 0] == 1 + 2.0**-52


def test_saturated_rows_cancel_down_to_what_is_left():
    result = ep.gradient([{"W": [[1]], "b": [0]}], [[10**6], [-(10**6) - 1]], [-1, 1])
    left = 2 * (mp.exp(-2 * 10**6 - 2) - mp.exp(-2 * 10**6))
    assert str(result.gradient[0]["b"][0]) == mp.nstr(left, 20, strip_zeros=False)


def test_mirrored_rows_cancel_exactly_at_any_depth():
    rng = np.random.default_rng(0)
    layers = [{"W": rng.normal(size=(4, 4)), "b": [0] * 4, "activation": "tanh"} for _ in range(8)]
    layers.append({"W": rng.normal(size=(1, 4)), "b": [0]})
    x = rng.normal(size=4)
    document = ep.gradient(layers, [x, -x], [1, -1]).to_json()
    assert {text for layer in document["gradient"] for text in layer["b"]} == {"0"}
    assert "0" not in document["gradient"][0]["W"][0]


@pytest.mark.parametrize("activation", ["relu", "sign"])
def test_a_decimal_field_on_a_kink_is_found_and_reported(activation):
    layers = [{"W": [["0.1", "0.2"]], "b": ["-0.3"], "activation": activation}, {"W": [[1]]}]
    result = ep.gradient(layers, [1, 1], 1)
    assert result.kinks == [(0, 0, 0)]
    assert result.to_json()["gradient"] == [{"W": [["0", "0"]], "b": ["0"]}, {"W": [["0"]]}]
    assert "kinks" in result.summary()
    layers[0]["b"] = [Fraction(-3, 10) + Fraction(1, 10**500)]
    beside = ep.gradient(layers, [1, 1], 1)
    assert beside.kinks == []
    assert beside.gradient[1]["W"][0, 0] < 0


def test_a_kink_after_irrational_units():
    def slope(second):
        hidden = {"W": [[10**6], [second]], "activation": "tanh"}
        layers = [hidden, {"W": [[1, -1]], "b": [0], "activation": "relu"}, {"W": [[1]]}]
        return str(ep.gradient(layers, [1], 1, digits=3).gradient[1]["b"][0])

    assert [slope(10**6 + offset) for offset in (-1, 0, 1)] == ["-1.00", "0", "0"]


def test_what_is_not_settled_is_undecided(monkeypatch, run):
    monkeypatch.setattr("exactperc.networks.arithmetic.precision.TERMS", 0)
    network = {"layers": [{"W": [[1]], "b": [0]}], "x": [[1], [-1]], "label": [1, -1]}
    outcome = run("gradient", "-", "--json", stdin=json.dumps(network).encode())
    assert outcome.status == 3
    assert outcome.json["gradient"] == [{"W": [["-0.47681168808847022376"]], "b": ["undecided"]}]
    assert outcome.json["undecided"]["gradient[0].b[0]"].startswith("[+/- ")
    with pytest.raises(ep.UndecidedError):
        str(ep.gradient(**network).gradient[0]["b"][0])
    hidden = {"W": [[1], [1]], "activation": "tanh"}
    layers = [hidden, {"W": [[1, -1]], "b": [0], "activation": "relu"}, {"W": [[1]]}]
    kinked = ep.gradient(layers, [1], 1)
    assert kinked.kinks == []
    assert "gradient[1].b[0]" in kinked.undecided


def test_a_deep_chaotic_network_keeps_every_digit():
    rng = np.random.default_rng(1)
    layers = [{"W": rng.normal(size=(6, 6)) * 2, "activation": "tanh"} for _ in range(300)]
    layers.append({"W": rng.normal(size=(1, 6))})
    short, long = (ep.gradient(layers, np.ones(6), 1, digits=digits) for digits in (20, 400))
    assert short.undecided == {}
    for mine, finer in zip(short.to_numpy(), long.to_numpy(), strict=True):
        assert (mine["W"] == finer["W"]).all()
    assert short.gradient[0]["W"][0, 0] != 0


def test_threads_share_a_result_and_leave_the_precision_alone():
    before, result = flint.ctx.prec, ep.gradient(**EXAMPLE)
    with ThreadPoolExecutor(4) as pool:
        texts = list(pool.map(lambda d: str(result.loss.with_digits(d)), range(10, 100, 5)))
    loss = plain_loss(EXAMPLE["layers"], [EXAMPLE["x"]], [1])
    assert [Decimal(text) for text in texts] == [rounded(loss, d) for d in range(10, 100, 5)]
    assert flint.ctx.prec == before


def test_the_command_reads_decimals_exactly_and_its_new_layers_are_a_network(run):
    outcome = run("gradient", "-", "--step", "0.1", "--json", stdin=json.dumps(EXAMPLE).encode())
    decimal = json.loads(json.dumps(EXAMPLE), parse_float=str)
    assert outcome.json == ep.gradient(**decimal, step="0.1").to_json()
    assert (outcome.status, outcome.json["input"]) == (0, "decimal")
    assert outcome.json["loss"] != str(ep.gradient(**EXAMPLE).loss)
    again = ep.gradient(outcome.json["new_layers"], EXAMPLE["x"], 1)
    assert math.isclose(float(again.loss), float(outcome.json["new_loss"]))
    assert "dl/dW1" in run("gradient", "-", stdin=json.dumps(EXAMPLE).encode()).out


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": 0}, 'loss "bce" takes 0 and 1'),
        ({"label": [1, 1]}, "label has 2 entries, but x has 1 rows"),
        ({"x": [1, 2, 3]}, "layers[0].W has 2 columns, but x gives 3 inputs"),
        ({"x": [[1, 2], [3]]}, "x has rows of different lengths"),
        ({"x": []}, "x is empty"),
        ({"x": [1, math.nan]}, "x[1] must be a finite number"),
        ({"reduce": "mean"}, "unknown key 'reduce'"),
        ({"loss": "hinge"}, "loss must be one of cosh, bce"),
        ({"layers": [{"W": [[1], [2]]}]}, "may be transposed"),
        ({"layers": [{"W": [[1, 2], [3, 4]]}]}, "must have one row"),
        ({"layers": [{"W": [[1, 2]], "b": [1, 2]}]}, "layers[0].b has 2 entries"),
        ({"layers": [{"W": [[1, 2]]}, {"W": [[1]]}]}, "layers[0] needs an activation"),
        ({"layers": [{"W": [[1, 2]], "activation": "tanh"}]}, "takes no activation"),
        ({"layers": [{"W": [["1e2000", 2]]}]}, "past the limit of 1e1000"),
        ({"layers": [{"W": [[1]]}] * 1001}, "past the limit of 1,000"),
    ],
)
def test_bad_files(run, change, message):
    outcome = run("gradient", "-", stdin=json.dumps(EXAMPLE | change).encode())
    assert outcome.status == 2
    assert message in outcome.err


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2) | st.floats() | st.sampled_from(["relu", "1/0"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["W", "b", "activation"]), inner)
    ),
    max_leaves=6,
)


@given(st.sampled_from(["layers", "x", "label", "loss", "W", "b", "activation"]), JUNK)
def test_fuzzed_networks_give_an_answer_or_a_message(key, junk):
    network = json.loads(json.dumps(EXAMPLE))
    (network["layers"][0] if key in ("W", "b", "activation") else network)[key] = junk
    try:
        assert ep.gradient(**network).to_json()["loss"]
    except ep.InputError as error:
        assert "\n" not in str(error)
