"""The primitives: for each function, its value, its slope and its rounding error.

A function has up to three formulas, all equal. The definition is what `derive` prints and proves.
The usual one is what ordinary code computes, so the tolerance follows its rounding. The stable one
never subtracts nearly equal numbers, and gives the reference values.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, Literal

import numpy as np
from flint import arb

from exactperc.errors import LimitError
from exactperc.exact.floats import FloatType
from exactperc.networks.model.expressions import ONE, ZERO, Expression, Index, call, mean, total

Form = Literal["definition", "usual", "stable"]
Formula = Callable[..., Expression]

FIELD_EXPONENT = 1_000
_LARGEST_FIELD = arb(10**FIELD_EXPONENT)
SOFTPLUS_THRESHOLD = 20  # above it PyTorch takes softplus(x) to be x


@dataclass(frozen=True)
class Function:
    """Only the first argument is differentiated.

    A function along an index has that index as its last argument. Its slope is a matrix, so its
    `slope` takes the gradient of its result first, and gives that of its argument.
    """

    slope: Formula | None = None  # None for the helpers that only other formulas call
    stable_slope: Formula | None = None
    definition: Formula | None = None
    usual: Formula | None = None
    stable: Formula | None = None
    # A basic function is evaluated directly, and the others through their formulas.
    ball: Callable[..., arb] | None = None
    double: Callable[..., Any] | None = None
    jumps: bool = False  # at zero, and is constant elsewhere
    # What honest code may lose beyond a few ulps, from the float type and the arguments.
    extra_error: Callable[..., Any] | None = None

    def formula(self, form: Form) -> Formula | None:
        """None if the function stands as it is in this form."""
        if form == "definition":
            return self.definition
        chosen = self.stable if form == "stable" else self.usual
        return chosen or (None if self.double else self.definition)


exp, expm1, log, log1p, sinh, cosh, tanh, sigmoid, softplus, erf, sin, cos = (
    partial(call, name)
    for name in "exp expm1 log log1p sinh cosh tanh sigmoid softplus erf sin cos".split()  # noqa: SIM905
)
sign, step, negative_part, normal_cdf = (
    partial(call, name) for name in ("sign", "step", "negative_part", "normal_cdf")
)
HALF, PI = Fraction(1, 2), call("pi")
_ROOT_TWO = (2 * ONE) ** HALF
_CUBIC = Fraction("0.044715")  # the tanh form of GELU is defined with this constant
_LEAK = Fraction("0.01")


def _limited(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    """For functions that are exponentially large or small."""

    def limited(x: arb) -> arb:
        if abs(x) > _LARGEST_FIELD:
            raise LimitError(f"a field of the network is past the limit of 1e{FIELD_EXPONENT}")
        return function(x)

    return limited


def _log_ball(x: arb) -> arb:
    if x <= 0:
        raise ArithmeticError("takes the logarithm of a number that is not positive")
    return x.log()


def _softplus_ball(x: arb) -> arb:
    return x + (-x).exp().log1p() if x.mid() > 0 else x.exp().log1p()


def _sigmoid_doubles(x: Any) -> Any:
    odds = np.exp(-abs(x))
    return np.where(x > 0, 1, odds) / (1 + odds)


def _special(name: str, x: Any) -> Any:
    from scipy import special

    return getattr(special, name)(x)


def _sigmoid_error(dtype: FloatType, x: Any) -> Any:
    """1 / (1 + exp(-x)) is 0 once exp(-x) overflows."""
    return np.where(x < np.log(dtype.least_normal), np.exp(x), 0)


def _threshold_error(x: Any) -> Any:
    return np.where(x > SOFTPLUS_THRESHOLD, np.exp(-x), 0)


def _sum_error(dtype: FloatType, x: Any, larger: Any) -> Any:
    """What x loses when it is added to a larger number."""
    return np.minimum(abs(x), 2.0**-dtype.precision * abs(larger))


def _bell(x: Expression) -> Expression:
    """The normal density, in the shape that the chain rule gives it."""
    return exp(-((x / _ROOT_TWO) ** 2)) / _ROOT_TWO / PI**HALF


def _gelu_field(x: Expression) -> Expression:
    return (2 / PI) ** HALF * (x + _CUBIC * x**3)


def _gelu_field_slope(x: Expression) -> Expression:
    return (2 / PI) ** HALF * (1 + 3 * _CUBIC * x**2)


def _tanh_slope(x: Expression) -> Expression:
    return 4 * (sigmoid(2 * x) * sigmoid(-2 * x))


def _leaky_slope(x: Expression, leak: Expression = _LEAK * ONE) -> Expression:
    return step(x) + leak * (1 - step(x))


class _Row:
    """A row of scores, measured from its largest. Where `keep` is 0 a score is minus infinity."""

    def __init__(self, z: Expression, keep: Expression, k: Index) -> None:
        self.z, self.keep, self.k = z, keep, k
        self.behind = Expression("behind", z, keep, indices=(k,))
        self.gap = self.below_top(z) * keep
        self.weight = exp(self.gap) * keep
        self.rest = total(self.weight * self.behind, k)
        self.trailing = self.weight * self.behind / (1 + self.rest)  # softmax, but 0 at the top

    def top(self, u: Expression) -> Expression:
        return Expression("top", u, self.z, self.keep, indices=(self.k,))

    def below_top(self, u: Expression) -> Expression:
        return (u - self.top(u)) * self.behind

    def completed(self, trailing: Expression, whole: Expression) -> Expression:
        """Fill in the top entry, so that the row adds up to `whole`."""
        return trailing + (1 - self.behind) * (whole - total(trailing, self.k))

    def usual_softmax(self) -> Expression:
        return self.weight / total(self.weight, self.k)

    def usual_log_sum(self) -> Expression:
        return log(total(self.weight, self.k))

    def softmax(self) -> Expression:
        return self.completed(self.trailing, ONE)

    def softmax_slope(self, g: Expression) -> Expression:
        gain = self.below_top(g)
        return self.completed(self.trailing * (gain - total(self.trailing * gain, self.k)), ZERO)

    def log_softmax_slope(self, g: Expression) -> Expression:
        return self.completed(g * self.behind - self.trailing * total(g, self.k), ZERO)


def softmax(z: Expression, k: Index, keep: Expression = ONE) -> Expression:
    return call("softmax", z, keep, along=k)


def log_softmax(z: Expression, k: Index) -> Expression:
    return call("log_softmax", z, along=k)


def _usual_log_softmax(z: Expression, k: Index) -> Expression:
    row = _Row(z, ONE, k)
    return row.gap - call("added_to", row.usual_log_sum(), row.top(z))


FUNCTIONS: dict[str, Function] = {
    "exp": Function(exp, ball=_limited(arb.exp), double=np.exp),
    "log": Function(lambda x: 1 / x, ball=_log_ball, double=np.log),
    "sinh": Function(cosh, ball=_limited(arb.sinh), double=np.sinh),
    "cosh": Function(sinh, ball=_limited(arb.cosh), double=np.cosh),
    "sin": Function(cos, ball=_limited(arb.sin), double=np.sin),
    "cos": Function(lambda x: -sin(x), ball=_limited(arb.cos), double=np.cos),
    "expm1": Function(
        exp, definition=lambda x: exp(x) - 1, ball=_limited(arb.expm1), double=np.expm1
    ),
    "log1p": Function(
        lambda x: 1 / (1 + x), definition=lambda x: log(1 + x), ball=arb.log1p, double=np.log1p
    ),
    "erf": Function(
        lambda x: 2 / PI**HALF * exp(-(x**2)),
        ball=_limited(arb.erf),
        double=partial(_special, "erf"),
    ),
    "tanh": Function(
        lambda x: 1 - tanh(x) ** 2, _tanh_slope, ball=_limited(arb.tanh), double=np.tanh
    ),
    "sigmoid": Function(
        lambda x: sigmoid(x) * (1 - sigmoid(x)),
        lambda x: sigmoid(x) * sigmoid(-x),
        ball=_limited(lambda x: 1 / (1 + (-x).exp())),
        double=_sigmoid_doubles,
        extra_error=_sigmoid_error,
    ),
    "softplus": Function(
        partial(call, "softplus_slope"),
        sigmoid,
        definition=lambda x: log(1 + exp(x)),
        ball=_limited(_softplus_ball),
        double=partial(np.logaddexp, 0),
        extra_error=lambda dtype, x: _sum_error(dtype, np.exp(x), 1) + _threshold_error(x),
    ),
    "sign": Function(
        lambda x: ZERO, definition=lambda x: x / call("abs", x), double=np.sign, jumps=True
    ),
    "step": Function(
        lambda x: ZERO,
        definition=lambda x: (1 + call("slope_of_abs", x)) / 2,
        double=lambda x: (x > 0).astype(float),
        jumps=True,
    ),
    "abs": Function(
        partial(call, "slope_of_abs"), usual=lambda x: x * sign(x), stable=lambda x: x * sign(x)
    ),
    "relu": Function(
        step,
        definition=lambda x: (x + call("abs", x)) / 2,
        usual=lambda x: x * step(x),
        stable=lambda x: x * step(x),
    ),
    "leaky_relu": Function(
        _leaky_slope,
        definition=lambda x, leak=_LEAK * ONE: call("relu", x) + leak * negative_part(x),
        usual=lambda x, *leak: x * _leaky_slope(x, *leak),
        stable=lambda x, *leak: x * _leaky_slope(x, *leak),
    ),
    "elu": Function(
        # Code that takes the slope from the output, as y + 1, loses what this does.
        lambda x: call("added_to", exp(negative_part(x)), 1),
        lambda x: exp(negative_part(x)),
        definition=lambda x: exp(negative_part(x)) - 1 - negative_part(-x),
        stable=lambda x: expm1(negative_part(x)) - negative_part(-x),
    ),
    "silu": Function(
        lambda x: sigmoid(x) * (1 + x * (1 - sigmoid(x))),
        lambda x: sigmoid(x) * (1 + x * sigmoid(-x)),
        definition=lambda x: x * sigmoid(x),
    ),
    "gelu": Function(
        lambda x: (1 + erf(x / _ROOT_TWO)) / 2 + x * _bell(x),
        lambda x: normal_cdf(x) + x * _bell(x),
        definition=lambda x: x * ((1 + erf(x / _ROOT_TWO)) / 2),
        stable=lambda x: x * normal_cdf(x),
    ),
    "gelu_tanh": Function(
        lambda x: (
            (1 + tanh(_gelu_field(x)) + x * (1 - tanh(_gelu_field(x)) ** 2) * _gelu_field_slope(x))
            / 2
        ),
        lambda x: (
            sigmoid(2 * _gelu_field(x)) + x * _tanh_slope(_gelu_field(x)) * _gelu_field_slope(x) / 2
        ),
        definition=lambda x: x * ((1 + tanh(_gelu_field(x))) / 2),
        stable=lambda x: x * sigmoid(2 * _gelu_field(x)),
    ),
    # Along an index
    "softmax": Function(
        lambda g, z, keep, k: softmax(z, k, keep) * (g - total(g * softmax(z, k, keep), k)),
        lambda g, z, keep, k: _Row(z, keep, k).softmax_slope(g),
        definition=lambda z, keep, k: keep * exp(z) / total(keep * exp(z), k),
        usual=lambda z, keep, k: _Row(z, keep, k).usual_softmax(),
        stable=lambda z, keep, k: _Row(z, keep, k).softmax(),
    ),
    "log_softmax": Function(
        lambda g, z, k: g - call("probability", z, along=k) * total(g, k),
        lambda g, z, k: _Row(z, ONE, k).log_softmax_slope(g),
        definition=lambda z, k: z - log(total(exp(z), k)),
        usual=_usual_log_softmax,
        stable=lambda z, k: _Row(z, ONE, k).gap - log1p(_Row(z, ONE, k).rest),
    ),
    "logsumexp": Function(
        lambda g, z, k: g * call("probability", z, along=k),
        lambda g, z, k: g * softmax(z, k),
        definition=lambda z, k: log(total(exp(z), k)),
        usual=lambda z, k: _Row(z, ONE, k).top(z) + _Row(z, ONE, k).usual_log_sum(),
        stable=lambda z, k: _Row(z, ONE, k).top(z) + log1p(_Row(z, ONE, k).rest),
    ),
    # x itself, where x has mean zero whatever the weights. A constant in its gradient then changes
    # nothing, and taking it out keeps exact the zeros that the sum of a layer norm's outputs gives.
    "centred": Function(
        lambda g, x, *over: g, lambda g, x, *over: g - mean(g, *over), definition=lambda x, *over: x
    ),
    # The losses of one output z with the label y
    "cosh_loss": Function(
        lambda z, y: tanh(z) - y,
        lambda z, y: (1 - y) * sigmoid(2 * z) - (1 + y) * sigmoid(-2 * z),
        definition=lambda z, y: log(2 * cosh(z)) - y * z,
        stable=lambda z, y: ((1 + y) * softplus(-2 * z) + (1 - y) * softplus(2 * z)) / 2,
    ),
    "bce_loss": Function(
        lambda z, y: sigmoid(z) - y,
        lambda z, y: (1 - y) * sigmoid(z) - y * sigmoid(-z),
        definition=lambda z, y: softplus(z) - y * z,
        stable=lambda z, y: y * softplus(-z) + (1 - y) * softplus(z),
    ),
    # Helpers
    "pi": Function(ball=arb.pi, double=lambda: np.pi),
    # The sign again. A proof can name it, but differentiates only x / abs(x).
    "slope_of_abs": Function(usual=sign, stable=sign),
    "negative_part": Function(
        definition=lambda x: (x - call("abs", x)) / 2,
        ball=lambda x: x if x < 0 else arb() if x >= 0 else x.union(arb()),
        double=partial(np.minimum, 0),
    ),
    "normal_cdf": Function(
        ball=_limited(lambda x: (-x / arb(2).sqrt()).erfc() / 2), double=partial(_special, "ndtr")
    ),
    "softplus_slope": Function(
        definition=sigmoid,
        double=_sigmoid_doubles,
        extra_error=lambda dtype, x: _sigmoid_error(dtype, x) + _threshold_error(x),
    ),
    # Softmax, as the exponential of its logarithm
    "probability": Function(
        definition=lambda z, k: softmax(z, k), usual=lambda z, k: exp(log_softmax(z, k))
    ),
    # x, after it has been added to a larger number and taken off again
    "added_to": Function(
        definition=lambda x, larger: x,
        double=lambda x, larger: x + 0 * larger,
        extra_error=_sum_error,
    ),
}
