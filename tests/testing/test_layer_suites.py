"""The suites for layers, put to careful code, to libraries, and to code with known faults."""

import math
from functools import cache, partial

import numpy as np
import pytest
import scipy.special

from exactperc.testing import conform, conformance, dtypes
from tests.testing.test_dtypes import in_type

torch = pytest.importorskip("torch")
F = torch.nn.functional
TYPES = [torch.float64, torch.float32, torch.float16, torch.bfloat16]
ROOT_TWO, STEEPNESS = math.sqrt(2), math.sqrt(8 / math.pi)


def backward(function, upstream=None, **inputs):
    """By autograd, with respect to the first input."""
    x = next(iter(inputs.values())).requires_grad_()
    return torch.autograd.grad(function(**inputs), x, upstream)[0]


def with_gradients(functions):
    gradients = {f"{name}-gradient": partial(backward, f) for name, f in functions.items()}
    del gradients["log-sum-exp-gradient"]
    return functions | gradients


def softmax(x):
    return (x - x.max()).exp() / (x - x.max()).exp().sum()


def log_sum_exp(x):
    ordered = x.sort().values
    return ordered[-1] + (ordered[:-1] - ordered[-1]).exp().sum().log1p()


def softmax_gradient(x, upstream):
    return softmax(x) * ((upstream[:, None] - upstream) @ softmax(x))


def cross_entropy_gradient(logits, label):
    is_label = torch.arange(len(logits)) == label
    others = softmax(logits) * ~is_label
    return others - is_label * others.sum()


def gelu_tanh_gradient(x):
    x = x.clamp(-30, 30)
    u = STEEPNESS * (x + 0.044715 * x * x * x)
    return u.sigmoid() * (1 + (-u).sigmoid() * x * STEEPNESS * (1 + 3 * 0.044715 * x * x))


def normed(x, eps):
    """And the spread. Squares are summed in float32 at least, as float16 needs."""
    centred, wide = x - x.mean(), torch.promote_types(x.dtype, torch.float32)
    spread = (centred.to(wide).square().mean() + eps).sqrt().to(x.dtype)
    return centred / spread, spread


def layer_norm_gradient(x, eps, upstream, *, both_terms=True):
    y, spread = normed(x, eps)
    return (upstream - upstream.mean() - both_terms * y * (upstream * y).mean()) / spread


CAREFUL = {
    "softmax": softmax,
    "softmax-gradient": softmax_gradient,
    "log-sum-exp": log_sum_exp,
    "cross-entropy": lambda logits, label: log_sum_exp(logits - logits[int(label)]),
    "cross-entropy-gradient": cross_entropy_gradient,
    "gelu": lambda x: x / 2 * (-x / ROOT_TWO).erfc(),
    "gelu-gradient": lambda x: (
        (-x / ROOT_TWO).erfc() / 2 + x * (-x * x / 2).exp() / math.sqrt(2 * math.pi)
    ),
    "gelu-tanh": lambda x: x * (STEEPNESS * (x + 0.044715 * x * x * x)).sigmoid(),
    "gelu-tanh-gradient": gelu_tanh_gradient,
    "layer-norm": lambda x, eps: normed(x, eps)[0],
    "layer-norm-gradient": layer_norm_gradient,
}
PLAIN = with_gradients(
    {
        "softmax": lambda x: x.exp() / x.exp().sum(),
        "log-sum-exp": lambda x: x.exp().sum().log(),
        "cross-entropy": lambda logits, label: logits.exp().sum().log() - logits[int(label)],
        "gelu": lambda x: x * (1 + (x / ROOT_TWO).erf()) / 2,
        "gelu-tanh": lambda x: x * (1 + (STEEPNESS / 2 * (x + 0.044715 * x**3)).tanh()) / 2,
        "layer-norm": lambda x, eps: (x - x.mean()) / ((x * x).mean() - x.mean() ** 2 + eps).sqrt(),
    }
)
PYTORCH = with_gradients(
    {
        "softmax": lambda x: x.softmax(0),
        "log-sum-exp": lambda x: x.logsumexp(0),
        "cross-entropy": lambda logits, label: F.cross_entropy(logits, label.long()),
        "gelu": lambda x: F.gelu(x),
        "gelu-tanh": lambda x: F.gelu(x, approximate="tanh"),
        "layer-norm": lambda x, eps: F.layer_norm(x, x.shape, eps=eps.item()),
    }
)

FAULTS = [
    ("softmax", lambda x: softmax(x.abs())),
    ("softmax-gradient", lambda x, upstream: upstream * softmax(x) * (1 - softmax(x))),
    ("log-sum-exp", lambda x: x.max()),
    ("log-sum-exp", lambda x: x.clamp(-80, 80).double().exp().sum().log()),
    ("cross-entropy", lambda logits, label: -(softmax(logits)[int(label)] + 1e-7).log()),
    ("cross-entropy-gradient", lambda logits, label: softmax(logits)),
    ("gelu", CAREFUL["gelu-tanh"]),
    ("gelu-tanh", CAREFUL["gelu"]),
    ("gelu-gradient", gelu_tanh_gradient),
    ("layer-norm", lambda x, eps: (x - x.mean()) / (x.std(correction=0) + eps)),
    ("layer-norm", lambda x, eps: (x - x.mean()) / (x.var(correction=len(x) > 1) + eps).sqrt()),
    ("layer-norm-gradient", partial(layer_norm_gradient, both_terms=False)),
]


@pytest.fixture(scope="module", autouse=True)
def cases_made_once():
    with pytest.MonkeyPatch.context() as patch:
        made = cache(conformance.make_vectors)
        patch.setattr(conformance, "make_vectors", made)
        patch.setattr(dtypes, "make_vectors", made)
        yield


@pytest.mark.parametrize("dtype", TYPES, ids=str)
@pytest.mark.parametrize("suite", CAREFUL)
def test_careful_code_passes_and_plain_code_fails_only_hard_cases(suite, dtype):
    careful, plain, library = (
        conform(suite, in_type(functions[suite], dtype), dtype=dtype)
        for functions in (CAREFUL, PLAIN, PYTORCH)
    )
    assert careful and careful.passed >= 30, careful
    assert not any("ordinary" in failure.flags for failure in plain.failures), plain
    # The term that the plain slope loses is smaller than bfloat16's rounding of the other.
    assert not plain or (suite, dtype) == ("gelu-gradient", torch.bfloat16)
    excused = {"saturated", "overflow"} if suite == "gelu-tanh-gradient" else {"saturated"}
    assert all(excused.intersection(failure.flags) for failure in library.failures), library


@pytest.mark.parametrize("dtype", TYPES, ids=str)
@pytest.mark.parametrize(("suite", "function"), FAULTS, ids=[suite for suite, _ in FAULTS])
def test_a_planted_fault_fails_in_every_type(suite, function, dtype):
    result = conform(suite, in_type(function, dtype), dtype=dtype)
    assert not result and not any("reported" in failure.reason for failure in result.failures)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_numpy_and_scipy_pass(dtype):
    def cross_entropy(logits, label):
        return scipy.special.logsumexp(dtype(logits) - dtype(logits[label]))

    def layer_norm(x, eps):
        return (dtype(x) - dtype(x).mean()) / np.sqrt(dtype(x).var() + eps)

    functions = {
        "softmax": lambda x: scipy.special.softmax(dtype(x)),
        "log-sum-exp": lambda x: scipy.special.logsumexp(dtype(x)),
        "cross-entropy": cross_entropy,
        "gelu": lambda x: dtype(x) * scipy.special.ndtr(dtype(x)),
        "layer-norm": layer_norm,
    }
    for suite, function in functions.items():
        assert (result := conform(suite, function, dtype=dtype)), result
