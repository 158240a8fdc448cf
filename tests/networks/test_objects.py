"""PyTorch modules and scikit-learn MLPs, taken as they are."""

import warnings

import numpy as np
import pytest

import exactperc as ep
from exactperc.testing import assert_gradient

torch = pytest.importorskip("torch")
from torch import nn  # noqa: E402

from tests.networks.modules import MODULES, Written, encoder, linear  # noqa: E402


def backward(module, x):
    output = module(x)
    upstream = torch.randn_like(output)
    output.backward(upstream)
    return upstream, [parameter.grad for parameter in module.parameters()]


@pytest.mark.parametrize("name", MODULES)
def test_modules_agree_with_autograd(name):
    make, shape = MODULES[name]
    torch.manual_seed(0)
    module, x = make().double(), torch.randn(shape, dtype=torch.float64, requires_grad=True)
    upstream, grads = backward(module, x)
    result = ep.gradient(module, x, upstream=upstream)
    assert result.undecided == {}
    pairs = zip([*result.to_numpy(), result.input_gradient], [*grads, x.grad], strict=True)
    for ours, theirs in pairs:
        theirs = 0 if theirs is None else theirs.numpy()
        np.testing.assert_allclose(ours.astype(float), theirs, atol=1e-13)
    assert_gradient(module, x, None, grads, upstream=upstream, input_gradient=x.grad)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_an_encoder_passes_in_every_dtype_and_a_wrong_one_fails(dtype):
    torch.manual_seed(0)
    module = nn.Sequential(nn.TransformerEncoderLayer(16, 4, 32, 0.0), nn.Linear(16, 5)).to(dtype)
    x, y = torch.randn(6, 2, 16).to(dtype), torch.randint(5, (6, 2))
    nn.functional.cross_entropy(module(x).flatten(0, 1), y.flatten()).backward()
    grads, options = [p.grad for p in module.parameters()], {"loss": "cross_entropy"}
    assert_gradient(module, x, y, grads, reduction="mean", **options)
    with pytest.raises(AssertionError, match="batch size, 12"):
        assert_gradient(module, x, y, grads, **options)
    grads[0] = 0 * grads[0]
    with pytest.raises(AssertionError, match=r"gradient\[0\]"):
        assert_gradient(module, x, y, grads, reduction="mean", **options)


def test_an_encoder_is_its_layers_to_forty_digits():
    torch.manual_seed(0)
    module, x, upstream = encoder(batch_first=True), torch.randn(2, 3, 4), torch.randn(2, 3, 4)
    W, b, Wo, bo, W1, b1, W2, b2, gain1, shift1, gain2, shift2 = module.parameters()
    attention = {"type": "attention", "heads": 2, "Wo": Wo, "bo": bo}
    for letter, weights, biases in zip("qkv", W.chunk(3), b.chunk(3), strict=True):
        attention |= {f"W{letter}": weights, f"b{letter}": biases}
    layers = [
        attention,
        {"type": "add", "with": "x"},
        {"type": "layer_norm", "gain": gain1, "b": shift1, "eps": 1e-5, "name": "middle"},
        {"W": W1, "b": b1, "activation": "relu"},
        {"W": W2, "b": b2},
        {"type": "add", "with": "middle"},
        {"type": "layer_norm", "gain": gain2, "b": shift2, "eps": 1e-5},
    ]
    whole, parts = (
        ep.gradient(m, x, upstream=upstream, digits=40).to_json() for m in (module, layers)
    )
    assert whole["input_gradient"] == parts["input_gradient"]
    assert whole["gradient"][1] == [t for c in "qkv" for t in parts["gradient"][0][f"b{c}"]]


def test_every_path_through_attention_has_the_exact_scale():
    attention, x = nn.MultiheadAttention(4, 2), torch.randn(3, 4)
    fused = nn.functional.scaled_dot_product_attention
    pairs = [
        (attention, Written(lambda m, x: m.a(x, x, x, need_weights=False), a=attention), x),
        (
            Written(lambda _, x: fused(x, x, x)),
            Written(lambda _, x: fused(*[x[None, None]] * 3)),
            x[:, :3],
        ),
    ]
    for *modules, rows in pairs:
        first, second = (ep.gradient(m, rows, upstream=rows, digits=40).loss for m in modules)
        assert str(first) == str(second)


def test_the_sum_of_a_fresh_encoder_has_zero_gradient_before_its_last_norm(monkeypatch):
    monkeypatch.setattr("exactperc.networks.arithmetic.precision.TERMS", 0)
    result = ep.gradient(encoder(), torch.randn(3, 4), upstream=torch.ones(3, 4))
    assert result.to_json()["input_gradient"] == [["0"] * 4] * 3


def test_the_classes_are_on_the_axis_where_pytorch_has_them():
    torch.manual_seed(0)
    module, x, y = linear(), torch.randn(2, 4, 4), torch.randint(4, (2, 4))
    loss = ep.gradient(module, x, y, loss="cross_entropy", reduction="mean").loss
    assert float(loss) == pytest.approx(nn.functional.cross_entropy(module(x), y).item())


def test_embeddings_tied_and_frozen_weights():
    torch.manual_seed(0)
    module = nn.Sequential(nn.Embedding(5, 4), linear(), nn.Tanh(), nn.Linear(4, 5))
    module[3].weight = module[0].weight
    module[1].requires_grad_(False)
    x = torch.tensor([1, 4, 1])
    upstream, grads = backward(module, x)
    assert_gradient(module, x, grads, upstream=upstream)
    assert ep.gradient(module, x, upstream=upstream).input_gradient is None
    with pytest.raises(AssertionError):
        assert_gradient(module, x, [*grads[:-1], None], upstream=upstream)


def test_a_custom_backward_kernel_is_judged_by_its_forward_pass():
    class Cube(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            context.save_for_backward(x)
            return x * x * x

        @staticmethod
        def backward(context, g):
            return 2 * g * context.saved_tensors[0] ** 2

    module, x = Written(lambda _, x: Cube.apply(x)), torch.randn(3, requires_grad=True)
    upstream, _ = backward(module, x)
    assert_gradient(module, x, upstream=upstream, input_gradient=x.grad * 1.5)
    with pytest.raises(AssertionError, match=r"input_gradient\["):
        assert_gradient(module, x, upstream=upstream, input_gradient=x.grad)


def test_autocast():
    torch.manual_seed(0)
    module, x = nn.Sequential(linear(), nn.GELU(), linear()), torch.randn(5, 4)
    with torch.autocast("cpu", torch.bfloat16):
        upstream, grads = backward(module, x)
        assert_gradient(module, x, grads, upstream=upstream)
    assert_gradient(module, x, grads, upstream=upstream, dtype=torch.bfloat16)
    with pytest.raises(AssertionError, match="as precise as bfloat16"):
        assert_gradient(module, x, grads, upstream=upstream.float())


def test_inference_mode_gives_the_same_digits():
    module, x = encoder(), torch.randn(3, 2, 4)
    usual = ep.gradient(module, x, upstream=x).to_json()
    with torch.inference_mode():
        assert ep.gradient(module, x, upstream=x).to_json() == usual


def assign_a_part(_, x):
    y = x.clone()
    y[0] = x[1]
    return y


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (nn.Conv1d(3, 1, 1), "Conv1d uses the operation convolution"),
        (nn.Dropout(0.5), "Dropout uses the operation bernoulli_"),
        (nn.BatchNorm1d(4), "BatchNorm1d uses"),
        (nn.Hardswish(), "hardswish"),
        (nn.Softplus(threshold=1), "threshold"),
        (nn.Linear(5, 1), "cannot run on x"),
        (Written(lambda _, x: x * x.detach()), "detach"),
        (Written(lambda _, x: x * x.sum().item()), "item"),
        (Written(lambda _, x: x * torch.tensor(x.tolist())), "tolist"),
        (Written(lambda _, x: x if x.sum() > 0 else -x), "gt"),
        (Written(lambda _, x: (x - torch.inf).exp()), "finite"),
        (Written(lambda _, x: (x + -torch.inf).exp()), "minus infinity"),
        (Written(assign_a_part), "a part of a tensor"),
    ],
)
def test_what_is_lacking_is_refused_by_name_and_nothing_changes(module, message):
    x = torch.randn(3, 4)
    before = [torch.get_rng_state(), x.clone(), *map(torch.clone, module.state_dict().values())]
    with pytest.raises(ep.InputError, match=message):
        ep.gradient(module, x, upstream=x)
    assert all(map(torch.equal, before, [torch.get_rng_state(), x, *module.state_dict().values()]))


@pytest.mark.parametrize(
    ("activation", "y"),
    [
        ("relu", ["b", "a", "c", "a"]),
        ("logistic", [1, 2, 2, 1]),
        ("tanh", [[0, 1], [1, 1], [0, 0], [1, 0]]),
        ("identity", [0.5, 1.5, -1.0, 2.0]),
    ],
)
def test_an_mlp_takes_the_step_that_scikit_learn_takes(activation, y):
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    x, is_regressor = np.random.default_rng(0).normal(size=(4, 3)), activation == "identity"
    options = {"activation": activation, "solver": "sgd", "alpha": 0, "momentum": 0}
    kind = MLPRegressor if is_regressor else MLPClassifier
    mlp = kind(
        hidden_layer_sizes=(3, 5), learning_rate_init=1, max_iter=1, random_state=0, **options
    )
    with pytest.raises(ep.InputError, match="not fitted"):
        ep.gradient(mlp, x, y)
    with warnings.catch_warnings(action="ignore"):
        mlp.fit(x, y)
    # It halves the squared error, and divides the loss of several labels by the rows alone.
    result = ep.gradient(mlp, x, y, step="1/8" if is_regressor else "1/4")
    slopes = result.to_numpy()
    assert_gradient(mlp, x, y, ([s["W"].T for s in slopes], [s["b"] for s in slopes]))
    mlp.partial_fit(x, y)
    for layer, W in zip(result.new_layers, mlp.coefs_, strict=True):
        np.testing.assert_allclose(layer["W"].astype(float), W.T, atol=1e-12)
