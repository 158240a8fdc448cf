"""`conform` on code that computes in float32, float16 or bfloat16."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

import exactperc as ep
from exactperc.exact.floats import FLOAT_TYPES
from exactperc.testing import conform, make_vectors
from tests.testing.test_vectors import INDEPENDENT, SAMPLE

torch = pytest.importorskip("torch")
narrow = pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)


@given(st.integers(-(2**24), 2**24), st.integers(-149, 104), st.integers(0, 23))
def test_rounding_agrees_with_pytorch(mantissa, exponent, dropped):
    for x in (
        math.ldexp(mantissa >> dropped, exponent),
        math.ldexp(mantissa >> dropped, exponent % 40 - 30),
    ):
        for name, dtype in FLOAT_TYPES.items():
            assert dtype.nearest(x) == torch.tensor(x, dtype=getattr(torch, name)).item()


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_doubles_are_as_python_has_them(x):
    assert (FLOAT_TYPES["float64"].nearest(x), FLOAT_TYPES["float64"].ulp(x)) == (x, math.ulp(x))


def in_type(function, dtype):
    """Give the function tensors, so that it rounds to the type after each operation."""

    def tensor(value):
        result = torch.tensor(value, dtype=dtype)
        assert result.tolist() == value, "an input is not exact in the type"
        return result

    return lambda **inputs: function(**{name: tensor(value) for name, value in inputs.items()})


def networks(loss, delta, slope):
    def gradient(w, b, x, label):
        return {"w": delta(w @ x + b, label) * x, "b": delta(w @ x + b, label)}

    def update(w, b, x, label, eta):
        step = gradient(w, b, x, label)
        return {"w": w - eta * step["w"], "b": b - eta * step["b"]}

    def two_layers(W, b, v, c, x, label):
        a = (W @ x + b).tanh()
        top = delta(v @ a + c, label)
        back = top * v * slope(W @ x + b)
        return {"W": back.outer(x), "b": back, "v": top * a, "c": top}

    names = "neuron-loss", "neuron-gradient", "neuron-update", "two-layer-gradient"
    return dict(zip(names, (loss, gradient, update, two_layers), strict=True))


STABLE = networks(
    lambda h, label: torch.logaddexp(0 * h, -2 * label * h),
    lambda h, label: -2 * label * (-2 * label * h).sigmoid(),
    lambda h: 4 * (2 * h).sigmoid() * (-2 * h).sigmoid(),
)
PLAIN = networks(
    lambda h, label: (2 * h.cosh()).log() - label * h,
    lambda h, label: h.tanh() - label,
    lambda h: 1 - h.tanh() ** 2,
)


def times(value, factor):
    if isinstance(value, dict):
        return {name: member * factor for name, member in value.items()}
    return value * factor


@narrow
@pytest.mark.parametrize("suite", STABLE)
def test_stable_code_passes_and_plain_code_fails_only_hard_cases(suite, dtype):
    result = conform(suite, in_type(STABLE[suite], dtype), dtype=dtype)
    assert result and result.passed >= 24, result
    assert not conform(suite, in_type(STABLE[suite], dtype))
    plain = conform(suite, in_type(PLAIN[suite], dtype), dtype=dtype)
    assert not any("ordinary" in failure.flags for failure in plain.failures), plain
    # In float16 the saturated cases of the other suites underflow, so that a plain 0 is right.
    assert not plain or (dtype == torch.float16 and suite not in ("neuron-loss", "neuron-gradient"))


@narrow
@pytest.mark.parametrize("suite", STABLE)
def test_a_small_error_of_scale_fails(suite, dtype):
    factor = {torch.float32: 1.00005, torch.float16: 1.02, torch.bfloat16: 1.08}[dtype]
    scaled = in_type(lambda **inputs: times(STABLE[suite](**inputs), factor), dtype)
    assert not conform(suite, scaled, dtype=dtype)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("suite", ["binomial-logsf", "neuron-update", "perceptron-training"])
def test_answers_are_those_of_the_rounded_inputs(suite, dtype):
    skip = ["large-n"] if suite.startswith("binomial") else []
    result = conform(suite, INDEPENDENT[suite], dtype=dtype, ulps=0.5, skip=skip)
    assert result and result.passed > 20, result


def test_tails_in_float32():
    def cdf(n, k, p):
        return np.float32(scipy.stats.binom.cdf(k, n, np.float32(p)))

    assert conform("binomial-cdf", cdf, dtype=np.float32)
    assert not conform("binomial-cdf", lambda n, k, p: cdf(n, k - 1, p), dtype=np.dtype("float32"))


def test_counts_stay_exact_as_far_as_the_type_holds_them():
    assert conform("cover-count", lambda P, N: np.float32(ep.cover_count(P, N)), dtype="float32")
    assert not conform("cover-count", lambda P, N: ep.cover_count(P, N) + 1, dtype="float32").passed


def test_saved_files_are_judged_as_their_suites_are(tmp_path):
    assert conform(SAMPLE, INDEPENDENT["binomial-logcdf"], dtype="float32").passed == 3
    path, function = tmp_path / "saved.json", in_type(STABLE["neuron-update"], torch.float16)
    path.write_text(json.dumps(make_vectors("neuron-update", seed=3)).replace(".0}", "}"))
    named = conform("neuron-update", function, dtype="float16", seed=3)
    assert conform(path, function, dtype="float16") == named


def test_a_users_own_case_keeps_its_answer_or_is_skipped(tmp_path):
    document = make_vectors("neuron-loss")
    for case, h in zip(document["cases"], ["0.5", "0.1"], strict=False):
        case |= {"input": {"h": h, "label": 1}, "expected": {"exact": "7", "double": 7}}
    Path(path := tmp_path / "own.json").write_text(
        json.dumps(document | {"cases": document["cases"][:2]})
    )
    result = conform(path, lambda h, label: 7.00001, dtype="float32")
    assert (result.passed, result.failed, result.beyond_dtype) == (1, 0, 1)
    assert not conform(path, lambda h, label: 7.001, dtype="float32")


def test_the_command(run, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import numpy as np\n"
        "def loss(h, label): return np.logaddexp(np.float16(0), np.float16(-2 * label * h))\n"
    )
    line = "conform", "neuron-loss", "--python", f"{tmp_path}/mine.py:loss", "--dtype"
    outcome = run(*line, "float16")
    assert outcome.status == 0 and "2 beyond the range or digits of float16" in outcome.out
    assert run(*line, "float32").status == 1 and run(*line, "float8").status == 2
    with pytest.raises(ep.InputError, match="dtype must be one of float64, float32"):
        conform("neuron-loss", abs, dtype=int)
