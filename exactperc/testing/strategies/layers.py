"""Inputs of softmax, GELU and layer norm that are exact in a chosen type.

Answers are the nearest doubles. A row's gradient is that of its dot product with `upstream`.
"""

from dataclasses import dataclass
from typing import Any

from hypothesis import strategies as st

from exactperc.exact.floats import FloatType, to_float_type
from exactperc.testing import references
from exactperc.testing.strategies.parts import SIGNS, sizes

LENGTH = 1000

_MODERATE = st.integers(-32, 32).map(lambda n: n / 8)  # exact in every type


@dataclass(frozen=True)
class Softmax:
    """`cross_entropy` takes x as the logits, and `label` as the right class."""

    x: list[float]
    label: int
    upstream: list[float]
    softmax: list[float]
    softmax_gradient: list[float]
    log_sum_exp: float
    cross_entropy: float
    cross_entropy_gradient: list[float]


@dataclass(frozen=True)
class Gelu:
    x: float
    gelu: float
    gelu_gradient: float
    gelu_tanh: float
    gelu_tanh_gradient: float


@dataclass(frozen=True)
class LayerNorm:
    """Rounding the mean costs any code about `condition` roundoffs in each normed entry."""

    x: list[float]
    eps: float
    upstream: list[float]
    layer_norm: list[float]
    layer_norm_gradient: list[float]
    condition: float


@st.composite
def softmax_arguments(draw: st.DrawFn, *, max_length: int = 8, dtype: Any = "float64") -> Softmax:
    """Logits that tie, that lie far apart, and that share an offset at which exp overflows."""
    dtype, length = to_float_type(dtype), draw(sizes(1, max_length, "max_length", LENGTH))
    gaps = _MODERATE | st.integers(-60, 60) | st.integers(-10_000, 10_000)
    offset = draw(st.just(0) | st.integers(-1000, 1000) | _large(dtype))
    x = [dtype.nearest(offset + draw(gaps)) for _ in range(length)]
    label, upstream = draw(st.integers(0, length - 1)), [draw(_MODERATE) for _ in x]
    return Softmax(
        x,
        label,
        upstream,
        _doubles(references.softmax(x)),
        _doubles(references.softmax_gradient(x, upstream)),
        float(references.log_sum_exp(x)),
        float(references.cross_entropy(x, label)),
        _doubles(references.cross_entropy_gradient(x, label)),
    )


@st.composite
def gelu_arguments(draw: st.DrawFn, *, dtype: Any = "float64") -> Gelu:
    """Inputs near 0, in the negative tail where 1 + erf cancels, and where a cube overflows."""
    dtype = to_float_type(dtype)
    x = dtype.nearest(draw(_MODERATE | st.floats(-1, 1) | st.floats(-40, 10) | _large(dtype)))
    readings = references.activation, references.slope
    return Gelu(x, *(float(read(name, x)) for name in ("gelu", "gelu_tanh") for read in readings))


@st.composite
def layer_norm_arguments(
    draw: st.DrawFn, *, max_length: int = 8, dtype: Any = "float64"
) -> LayerNorm:
    """Rows that are constant, that vary by less than eps, and that lie far from 0."""
    dtype, length = to_float_type(dtype), draw(sizes(1, max_length, "max_length", LENGTH))
    unit = draw(st.sampled_from([1, 2**-12, 2**-6, 2**7, 0]))
    far = st.integers(0, dtype.precision - 4).map(lambda exponent: 2.0**exponent)
    offset = draw(st.just(0.0) | far) * draw(SIGNS) * (unit or 1)
    x = [dtype.nearest(offset + unit * draw(_MODERATE)) for _ in range(length)]
    eps = dtype.nearest(draw(st.sampled_from([1e-5, 1e-6, 1e-3])))
    upstream = [draw(_MODERATE) for _ in x]
    return LayerNorm(
        x,
        eps,
        upstream,
        _doubles(references.layer_norm(x, eps)),
        _doubles(references.layer_norm_gradient(x, eps, upstream)),
        max(map(abs, x)) / references.spread(x, eps),
    )


def _large(dtype: FloatType) -> st.SearchStrategy[float]:
    """Powers of two with room for a sum, as far as those whose square overflows float32."""
    exponents = st.integers(4, min(dtype.overflow_exponent - 2, 70))
    return st.builds(lambda sign, exponent: sign * 2.0**exponent, SIGNS, exponents)


def _doubles(values: list[Any]) -> list[float]:
    return list(map(float, values))
