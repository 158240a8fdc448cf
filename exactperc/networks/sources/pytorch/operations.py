"""PyTorch's operations, as expressions. Each rule takes the tape and the operation's arguments."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from math import prod
from typing import Any

import torch

from exactperc.networks.model import layers
from exactperc.networks.model.expressions import (
    ONE,
    ZERO,
    Expression,
    Index,
    Indices,
    call,
    mean,
    total,
)
from exactperc.networks.model.functions import HALF, SOFTPLUS_THRESHOLD, log_softmax, softmax, step
from exactperc.networks.model.syntax import POWER
from exactperc.networks.sources.pytorch.tape import Tape, Unsupported, axis, wide

Rule = Callable[..., Expression]

# These only move entries about. Those that return a view need no rule at all.
MOVES = {"cat", "stack", "index", "index_select", "gather", "flip", "roll", "repeat"}
# These may carry an attention mask's minus infinities to its softmax.
MASKABLE = {
    *("add", "baddbmm", "masked_fill", "where", "clone", "_to_copy"),
    *("_softmax", "_safe_softmax", "_scaled_dot_product_flash_attention_for_cpu"),
}


def _plain(formula: Callable[..., Expression]) -> Rule:
    """A rule from a formula in the operation's positional arguments."""
    return lambda tape, *args, **_: formula(*map(tape.read, args))


def _add(tape: Tape, a: Any, b: Any, alpha: Any = 1, **_: Any) -> Expression:
    if alpha != 1 and torch.is_tensor(b) and b.isinf().any():
        raise Unsupported("it scales an infinity")
    return tape.read(a) + tape.read(b) * tape.read(alpha)


def _subtract(tape: Tape, a: Any, b: Any, alpha: Any = 1, **_: Any) -> Expression:
    return tape.read(a) - tape.read(b) * tape.read(alpha)


def _divide(tape: Tape, a: Any, b: Any, rounding_mode: Any = None, **_: Any) -> Expression:
    if rounding_mode:
        raise Unsupported("it rounds the quotient")
    return tape.read(a) / tape.read(b)


def _power(tape: Tape, base: Any, exponent: Any, **_: Any) -> Expression:
    if torch.is_tensor(exponent) or max(map(abs, exponent.as_integer_ratio())) > POWER:
        raise Unsupported("its exponent must be a number such as 2, -1 or 0.5")
    return tape.read(base) ** Fraction(exponent)


def _product(tape: Tape, a: Any, b: Any, **_: Any) -> Expression:
    """Of vectors, matrices, or stacks of matrices."""
    inner, shape = Index("k", a.shape[-1]), (*a.shape[:-1], *b.shape[-1:][: b.ndim - 1])
    rows = [axis(shape, dim) for dim in range(a.ndim - 1)]
    right = [*rows[:-1], inner, axis(shape, -1)] if b.ndim > 1 else [inner]
    return total(tape.read(a, [*rows, inner]) * tape.read(b, right), *wide(inner))


def _product_plus(tape: Tape, c: Any, a: Any, b: Any, beta: Any = 1, alpha: Any = 1) -> Expression:
    product = _product(tape, a, b) * tape.read(alpha)
    if tape.met_infinity or (beta != 1 and beta and c.isinf().any()):
        raise Unsupported("it multiplies an infinity")
    return product + (tape.read(c) * tape.read(beta) if beta else ZERO)


def _reduced(
    formula: Callable[..., Expression], tape: Tape, x: Any, dim: Any = None, keepdim: bool = False
) -> Expression:
    """`formula` takes x and the indices over which to reduce it."""
    dims = {d % max(x.ndim, 1) for d in dim} if dim else set(range(x.ndim))
    kept = [d for d in range(x.ndim) if keepdim or d not in dims]
    shape = [x.shape[d] for d in kept]
    indices = [
        Index(f"k{d}", length) if d in dims else axis(shape, kept.index(d))
        for d, length in enumerate(x.shape)
    ]
    return formula(tape.read(x, indices), *wide(*(indices[d] for d in sorted(dims) if indices)))


def _reduction(formula: Callable[..., Expression]) -> Rule:
    return lambda tape, *args, dtype=None, **kwargs: _reduced(formula, tape, *args, **kwargs)


def _variance(tape: Tape, x: Any, dim: Any = None, correction: Any = None, **kw: Any) -> Expression:
    def formula(u: Expression, *over: Index) -> Expression:
        count = prod(int(index.size) for index in over) - Fraction(
            1 if correction is None else correction
        )
        return total((u - mean(u, *over)) ** 2, *over) / count

    return _reduced(formula, tape, x, dim, **kw)


def _logsumexp(u: Expression, *over: Index) -> Expression:
    for index in over:
        u = call("logsumexp", u, along=index)
    return u


def _vector_norm(tape: Tape, x: Any, order: Any = 2, *args: Any, **kwargs: Any) -> Expression:
    if order != 2:
        raise Unsupported("only the Euclidean norm has a rule")
    return _reduction(lambda u, *over: total(u**2, *over) ** HALF)(tape, x, *args, **kwargs)


def _kept(tape: Tape, scores: Any) -> Expression:
    """0 where a mask has made a score minus infinity, which ends here."""
    if not tape.met_infinity:
        return ONE
    tape.met_infinity = False
    return tape.flags(~scores.isneginf())


def _softmax(tape: Tape, z: Any, dim: int, *_: Any) -> Expression:
    scores, along = tape.read(z), axis(z.shape, dim)
    if tape.met_infinity and z.isneginf().all(dim).any():
        raise Unsupported("a mask hides a whole row")
    keep = _kept(tape, z)
    return softmax(scores, along, keep) if along.size != 1 else ONE


def _log_softmax(tape: Tape, z: Any, dim: int, *_: Any) -> Expression:
    return log_softmax(tape.read(z), axis(z.shape, dim)) if axis(z.shape, dim).size != 1 else ZERO


def _attention(
    tape: Tape,
    q: Any,
    k: Any,
    v: Any,
    dropout_p: float = 0,
    is_causal: bool = False,
    attn_mask: Any = None,
    scale: float | None = None,
) -> Expression:
    if dropout_p or k.shape[:2] != q.shape[:2]:
        raise Unsupported("it has dropout, or fewer heads of keys than of queries")
    batch, head, query = (axis(q.shape, dim) for dim in range(3))
    key, feature = axis(k.shape[:3], -1), Index("d", q.shape[-1])
    carried = Index("e", v.shape[-1])
    qkv = (
        tape.read(q, [batch, head, query, feature]),
        tape.read(k, [batch, head, key, feature]),
        tape.read(v, [batch, head, key, carried]),
    )
    if tape.met_infinity:
        raise Unsupported("it multiplies an infinity")
    visible = torch.ones(q.shape[2], k.shape[2], dtype=torch.bool, device=q.device)
    visible, offset = visible.tril() if is_causal else visible, ZERO
    if attn_mask is not None:
        visible, offset = visible & ~attn_mask.isneginf(), tape.read(attn_mask)
        tape.met_infinity = False
    if not visible.any(-1).all():
        raise Unsupported("a mask hides a whole row")
    mixed = layers.attention(
        tape.model,
        str(len(tape.model.equations)),
        qkv,
        key,
        feature,
        scale=None if scale is None else tape.read(scale),
        offset=offset,
        keep=ONE if visible.all() else tape.flags(visible),
    )
    # The result's last index has the name that the keys had until now.
    array = tape.model.define("mixed", mixed, wide(batch, head, query, carried))
    return Expression(
        "entry", label=array.label, indices=wide(batch, head, query, axis(v.shape, -1))
    )


def _norm(
    kind: Callable[..., Expression], tape: Tape, x: Any, shape: Any, gain: Any, bias: Any, eps: Any
) -> Expression:
    units: Indices = wide(*(axis(x.shape, -1 - dim) for dim in range(len(shape))))
    scaled = kind(tape.model, str(len(tape.model.equations)), tape.read(x), tape.read(eps), units)
    return scaled * tape.read(1 if gain is None else gain) + tape.read(0 if bias is None else bias)


def _rms_norm(tape: Tape, x: Any, shape: Any, gain: Any, eps: Any) -> Expression:
    eps = torch.finfo(x.dtype).eps if eps is None else eps
    return _norm(layers.rms_norm, tape, x, shape, gain, None, eps)


def _gelu(tape: Tape, x: Any, approximate: str = "none") -> Expression:
    return call("gelu_tanh" if approximate == "tanh" else "gelu", tape.read(x))


def _softplus(tape: Tape, x: Any, beta: Any = 1, threshold: Any = SOFTPLUS_THRESHOLD) -> Expression:
    if threshold < SOFTPLUS_THRESHOLD:
        raise Unsupported(f"its threshold is below {SOFTPLUS_THRESHOLD}")
    return call("softplus", tape.read(x) * tape.read(beta)) / tape.read(beta)


def _elu(tape: Tape, x: Any, alpha: Any = 1, scale: Any = 1, input_scale: Any = 1) -> Expression:
    u = tape.read(x)
    if (alpha, input_scale) == (1, 1):
        return call("elu", u) * tape.read(scale)
    below = tape.read(alpha) * call("elu", u * tape.read(input_scale))
    return (step(u) * u + (1 - step(u)) * below) * tape.read(scale)


def _glu(tape: Tape, x: Any, dim: int = -1) -> Expression:
    value, gate = map(tape.read, x.chunk(2, dim))
    return value * call("sigmoid", gate)


def _where(tape: Tape, condition: Any, a: Any, b: Any) -> Expression:
    return tape.flags(condition) * tape.read(a) + tape.flags(~condition) * tape.read(b)


def _embedding(tape: Tape, table: Any, rows: Any, padding: int = -1, *options: Any) -> Expression:
    if any(options[:1]) or (padding >= 0 and (rows == padding).any()):
        raise Unsupported("with padding_idx or scale_grad_by_freq, its gradient is not the slope")
    return tape.moved(torch.ops.aten.index.Tensor, (table, [rows]), {})


_SAME_NAME = "exp expm1 log log1p sinh cosh tanh sin cos erf sigmoid relu silu abs sign"

RULES: dict[str, Rule] = {
    **{name: _plain(partial(call, name)) for name in _SAME_NAME.split()},
    **dict.fromkeys(("clone", "_to_copy"), _plain(lambda x: x)),
    **dict.fromkeys(("mm", "bmm", "mv", "dot"), _product),
    **dict.fromkeys(("addmm", "baddbmm", "addmv"), _product_plus),
    **dict.fromkeys(("_softmax", "_safe_softmax"), _softmax),
    "copy": lambda tape, _, source, *__: tape.read(source),
    "add": _add,
    "sub": _subtract,
    "rsub": lambda tape, a, b, alpha=1: _subtract(tape, b, a, alpha),
    "mul": _plain(lambda a, b: a * b),
    "addcmul": lambda tape, c, a, b, value=1: (
        tape.read(c) + tape.read(a) * tape.read(b) * tape.read(value)
    ),
    "div": _divide,
    "neg": _plain(lambda x: -x),
    "reciprocal": _plain(lambda x: 1 / x),
    "sqrt": _plain(lambda x: x**HALF),
    "rsqrt": _plain(lambda x: x**-HALF),
    "pow": _power,
    "clamp_min": _plain(lambda x, least: x + call("relu", least - x)),
    "gelu": _gelu,
    "softplus": _softplus,
    "log_sigmoid_forward": _plain(lambda x: -call("softplus", -x)),
    "leaky_relu": lambda tape, x, leak=0.01: call("leaky_relu", tape.read(x), tape.read(leak)),
    "elu": _elu,
    "glu": _glu,
    "sum": _reduction(total),
    "mean": _reduction(mean),
    "logsumexp": _reduction(_logsumexp),
    "var": _variance,
    "std": lambda *args, **kwargs: _variance(*args, **kwargs) ** HALF,
    "linalg_vector_norm": _vector_norm,
    "_log_softmax": _log_softmax,
    "native_layer_norm": partial(_norm, layers.layer_norm),
    "_fused_rms_norm": _rms_norm,
    "_scaled_dot_product_flash_attention_for_cpu": _attention,
    "where": _where,
    "masked_fill": lambda tape, x, mask, value: _where(tape, mask, value, x),
    "embedding": _embedding,
}
