"""The shipped layers and losses, which are only equations.

An index that a layer does not mention, such as the row of a batch, passes through it. `tag` ends
each name that it defines.
"""

from exactperc.networks.model.equations import Model
from exactperc.networks.model.expressions import (
    ONE,
    Expression,
    Index,
    Indices,
    call,
    mean,
    size,
    total,
)
from exactperc.networks.model.functions import HALF, log_softmax, softmax

ACTIVATIONS = (
    *("tanh", "sigmoid", "relu", "identity", "sign"),
    *("gelu", "gelu_tanh", "silu", "softplus", "leaky_relu", "elu"),
)
LOSSES = {
    "cosh": "log(2 cosh z) - label z",
    "bce": "log(1 + exp z) - label z",
    "cross_entropy": "cross-entropy of softmax(z)",
    "mse": "(z - label)^2",
}


def dense(x: Expression, W: Expression, b: Expression, *sources: Index) -> Expression:
    product = W * x if len(x.free) == len(sources) else x * W  # so that the rows come first
    return total(product, *sources) + b


def rms_norm(model: Model, tag: str, x: Expression, eps: Expression, units: Indices) -> Expression:
    variance = model.define(f"var{tag}", mean(x**2, *units))
    return x * model.define(f"r{tag}", (variance + eps) ** -HALF)


def layer_norm(
    model: Model, tag: str, x: Expression, eps: Expression, units: Indices
) -> Expression:
    centre = model.define(f"m{tag}", mean(x, *units))
    scaled = rms_norm(model, tag, model.define(f"c{tag}", x - centre), eps, units)
    return Expression("call", scaled, label="centred", indices=units) if units else scaled


def attention(
    model: Model,
    tag: str,
    qkv: tuple[Expression, Expression, Expression],
    key: Index,
    feature: Index,
    *,
    scale: Expression | None = None,
    offset: Expression | int = 0,
    keep: Expression = ONE,
) -> Expression:
    """`key` runs over the positions attended to, and `feature` over what q and k compare."""
    q, k, v = qkv
    products = total(q * k, feature)
    scores = products / size(feature) ** HALF if scale is None else products * scale
    weights = softmax(model.define(f"s{tag}", scores + offset), key, keep)
    return total(model.define(f"p{tag}", weights) * v, key)


def loss_terms(loss: str, z: Expression, y: Expression, classes: Index | None) -> Expression:
    """What the loss adds up, over all the entries of the output z."""
    match loss:
        case "cosh" | "bce":
            return call(f"{loss}_loss", z, y)
        case "mse":
            return (z - y) ** 2
        case "cross_entropy" if classes:
            return -(y * log_softmax(z, classes))
    raise NotImplementedError(f"no equations for the loss {loss}")
