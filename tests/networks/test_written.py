"""Models that users write: random ones, against mpmath and the kernel."""

import json
import random
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactperc as ep
from exactperc.networks.model.syntax import ELEMENTWISE
from tests.networks.plain import UNITS, agrees, mp, numbers, slope_at

HEADER = "input x[N]\nparameter W[M, N], v[M], s\n"
SIZES = {"i": 2, "m": 2, "j": 3, "k": 3}  # i and m run to N, and j and k to M
UNBOUNDED = ("log", "sqrt", "exp", "sinh", "cosh")


def expression(rng, scope, arrays, depth):
    """Text, and a function of the arrays' values and the indices' that computes it in mpmath."""
    usable = [
        (name, indices)
        for name, shape in arrays.items()
        for indices in product(scope, repeat=len(shape))
        if tuple(map(SIZES.get, indices)) == shape and len(set(indices)) == len(shape)
    ]
    if not depth:
        name, indices = rng.choices(usable, [1 + 4 * len(indices) for _, indices in usable])[0]
        text = f"{name}[{', '.join(indices)}]" if indices else name
        return text, lambda values, at: values[name][tuple(map(at.get, indices))]
    kind = rng.choice(["+", "-", "*", "*", "/", "call", "call", "power", "sum", "sum", "along"])
    index = rng.choice(scope if kind == "along" and scope else list(SIZES))
    binds = kind == "sum" or (kind == "along" and not scope)
    a, f = expression(rng, [*dict.fromkeys([*scope, index])] if binds else scope, arrays, depth - 1)

    def row(values, at):
        return [f(values, at | {index: n}) for n in range(SIZES[index])]

    def log_sum(values, at):
        return mp.log(mp.fsum(map(mp.exp, row(values, at))))

    span = f"({index}, 1, {'NM'[SIZES[index] - 2]})"
    if binds and rng.random() < 0.3:
        return f"logsumexp({a}, {span})", log_sum
    if binds:
        return f"Mean({a}, {span})", lambda *at: mp.fsum(row(*at)) / SIZES[index]
    if kind == "along" and rng.random() < 0.5:
        return f"softmax({a}, {index})", lambda *at: mp.exp(f(*at) - log_sum(*at))
    if kind == "along":
        return f"log_softmax({a}, {index})", lambda *at: f(*at) - log_sum(*at)
    if kind == "call" and (name := rng.choice(ELEMENTWISE)) in UNBOUNDED:
        return f"{name}(sigmoid({a}))", lambda *at: UNITS[name](UNITS["sigmoid"](f(*at)))
    if kind == "call":
        return f"{name}({a} - 0.1)", lambda *at: UNITS[name](f(*at) - mp.mpf("0.1"))
    if kind == "power":
        top, bottom = rng.choice([(3, 1), (-2, 1), (-1, 2), (2, 3)])
        return (
            f"(2 + sin({a}))^({top}/{bottom})",
            lambda *at: mp.root(2 + mp.sin(f(*at)), bottom) ** top,
        )
    b, g = expression(rng, scope, arrays, rng.randrange(depth))
    if kind == "/":
        return f"({a})/(1 + ({b})^2)", lambda *at: f(*at) / (1 + g(*at) ** 2)
    operation = {"+": mp.fadd, "-": mp.fsub, "*": mp.fmul}[kind]
    return f"(({a}) {kind} ({b}))", lambda *at: operation(f(*at), g(*at))


def random_model(seed):
    rng, arrays = random.Random(seed), {"x": (2,), "W": (3, 2), "v": (3,), "s": ()}
    draws = np.random.default_rng(seed)
    given = {name: draws.normal(size=shape) for name, shape in arrays.items()}
    first, f = expression(rng, ["j", "i"], arrays, 3)
    second, g = expression(rng, ["k", "m"], {"h": (3, 2), "s": (), "x": (2,)}, 2)
    text = f"{HEADER}h[j, i] = W[j, i]*({first})\nl = Sum(h[k, m]*({second}), k, m)"

    def loss(values):
        places = list(np.ndindex(3, 2))
        h = {(j, i): values["W"][j, i] * f(values, {"j": j, "i": i}) for j, i in places}
        return mp.fsum(h[k, m] * g(values | {"h": h}, {"k": k, "m": m}) for k, m in places)

    return text, given, loss


def check_values(seed):
    text, given, loss = random_model(seed)
    values = {name: np.array(numbers(array), object) for name, array in given.items()}
    x = given.pop("x")
    result = ep.gradient({"model": text, "parameters": given}, x, digits=40)
    assert agrees(result.loss, loss(values))
    for name, slopes in (result.gradient | {"x": result.input_gradient}).items():
        place = (-1,) * slopes.ndim
        assert agrees(slopes[place], slope_at(values[name], place, lambda: loss(values)))


@pytest.mark.parametrize("seed", range(40))
def test_random_models_agree_with_central_differences(seed):
    check_values(seed)


@pytest.mark.parametrize("seed", range(4))
def test_random_models_are_proved(seed):
    assert ep.derive(random_model(seed)[0]).level == "proved"


def test_equations_and_layers_agree_on_a_batch(run):
    lines = ["input x[N]", "parameters W[K, N]", "z[k] = Sum(W[k, i]*x[i], i)  # the logits"]
    own = [*lines, "label y[K]", "l = -Sum(y[k]*log_softmax(z[k], k), k)"]
    W, data = [[1, "0.5"], [0, -2], [3, 1]], {"x": [[1, 2], [0, -1]], "reduction": "mean"}
    shipped = data | {"label": [2, 0], "loss": "cross_entropy"}
    expected = ep.gradient([{"W": W}], **shipped).to_json()["gradient"][0]
    for file in (
        shipped | {"model": lines},
        data | {"model": own, "label": [[0, 0, 1], [1, 0, 0]]},
    ):
        text = json.dumps(file | {"parameters": {"W": W}}).encode()
        assert run("gradient", "-", "--json", stdin=text).json["gradient"] == expected
        assert run("derive", "-", "--json", stdin=text).json["level"] == "proved"


def test_a_kink_is_named_by_its_array():
    result = ep.gradient({"model": "input x[N]\ny[i] = relu(x[i])"}, [1, 0], upstream=[1, 1])
    assert result.kinks == [("y", 1)]
    assert result.to_json(first_row=1)["kinks"] == [{"array": "y", "index": [2]}]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("l = Sum(W[j, i]*x[j], i, j)", "line 3: j runs to M, but that axis of x runs to N"),
        ("l = x[i]", "expected an index of the left side or of a Sum, found 'i'"),
        ("l = Sum(W[j], j)", "W has 2 indices, not 1"),
        ("l = Sum(x[i], (i, 0, N))", "expected an index, such as i or (i, 1, N)"),
        ("h[j] = s", "its range is unknown"),
        ("l = s*q", "'q' is not an array"),
        ("l = 2 s", "cannot read"),
        ("l = s^s", "an exponent must be a number"),
        ("l = __import__('os')", "unknown function '__import__'"),
        ("s = s", "the name s already has a meaning"),
        ("grad_s = s", "reserved"),
        ("l = " + "-" * 100 + "s", "past the limit"),
        ("l = " + "(" * 1000 + "s" + ")" * 1000, "cannot read"),
        ("l = log(-s)", "l takes the logarithm of a number that is not positive"),
        ("l = 1/(s - 1)", "l divides by zero"),
        ("l = sqrt(s - 1)", "the derivative by s divides by zero"),
        ("l = Sum(s, (i, 1, 1000000000))", "past the limit"),
        ("h[i] = x[i]", "it needs a loss or upstream"),
        ("constant c\nl = c*s", 'constants has no "c"'),
    ],
)
def test_bad_models(run, line, message):
    file = {"model": HEADER + line, "parameters": {"W": [[1, 2]], "v": [1], "s": 1}, "x": [1, 2]}
    outcome = run("gradient", "-", stdin=json.dumps(file).encode())
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert message in outcome.err


WORDS = "Sum( softmax( logsumexp( relu( ( ) [ ] , = + - * / ^ x[i] v[j] W[j,i] s i j N 0 1 .5 \n h"


@given(st.lists(st.sampled_from([*WORDS.split(" "), "input ", "\0", "é", ";", "()"]), max_size=9))
def test_fuzzed_models_give_an_answer_or_a_message(words):
    model = {"model": f"{HEADER}l = {''.join(words)}", "parameters": {"W": [[1]], "v": [1], "s": 1}}
    try:
        assert ep.gradient(model, [1]).to_json()["loss"]
    except ep.InputError as error:
        assert "\n" not in str(error)
