"""The common slips that can account for the whole of a wrong gradient."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from exactperc.exact.floats import BFLOAT16, FLOAT16, FLOAT32
from exactperc.networks.arithmetic.doubles import to_doubles
from exactperc.networks.model.expressions import Expression, call
from exactperc.testing.tolerance import Judge, Parts

_LOSSES = 'the factor 2 between the losses, "cosh" at z being "bce" at 2z'
# A function that may have been taken for another: what stood in its place, and what to say.
_MIX_UPS: dict[str, tuple[Callable[..., Expression], str]] = {
    "cosh_loss": (lambda z, y: call("bce_loss", z, (1 + y) / 2), f'loss="bce": mind {_LOSSES}'),
    "bce_loss": (lambda z, y: call("cosh_loss", z, 2 * y - 1), f'loss="cosh": mind {_LOSSES}'),
    "gelu": (lambda x: call("gelu_tanh", x), "the tanh form of GELU, not of the exact one"),
    "gelu_tanh": (lambda x: call("gelu", x), "the exact GELU, not of its tanh form"),
}


def explanations(judge: Judge, parts: Parts) -> Iterator[str]:
    for slot, part in parts.items():
        if part.ndim == 2 and part.T.shape == slot.shape:
            fits = part.shape == slot.shape and judge.fault({slot: part}) is None
            if not fits and judge.fault({slot: part.T}) is None:
                name = judge.title(slot)
                yield f"{name} is the transpose of the right one: W has one row a unit."
    if any(part.shape != slot.shape for slot, part in parts.items()):
        return
    for factor, text in _factors(judge):
        if judge.explains({slot: part / factor for slot, part in parts.items()}, judge.expected):
            yield f"The gradient is {text}."
    for name, (other, text) in _MIX_UPS.items():
        if (variant := _variant(judge, name, other)) and judge.explains(parts, variant):
            yield f"The gradient is that of {text}."
    yield from _weight_decay(judge, parts)
    yield from _narrower_dtype(judge, parts)


def _factors(judge: Judge) -> Iterator[tuple[float, str]]:
    network = judge.network
    yield -1, "minus the right one: the sign is flipped"
    if network.loss in ("cosh", "bce"):
        yield 2, f"twice the right one, which is {_LOSSES}"
        yield 0.5, f"half the right one, which is {_LOSSES}"
    if network.loss == "mse":
        yield 0.5, 'half the right one: "mse" has no factor 1/2, as in PyTorch'
    if network.terms > 1:
        batch = f"the batch size, {network.terms}"
        if network.reduction == "sum":
            yield 1 / network.terms, f'the right one over {batch}: pass reduction="mean"'
        else:
            yield network.terms, f'the right one times {batch}: pass reduction="sum"'


def _variant(judge: Judge, name: str, other: Callable[..., Expression]) -> Parts | None:
    """The gradient with another function in place of this one, if the model has it."""

    def swapped(part: Expression) -> Expression:
        args = map(swapped, part.args)
        return other(*args) if (part.op, part.label) == ("call", name) else part.with_args(*args)

    model = judge.network.model
    equations = {n: e._replace(body=swapped(e.body)) for n, e in model.equations.items()}
    if equations == model.equations:
        return None
    network = replace(judge.network, model=replace(model, equations=equations))
    return Judge(network, judge.slots, judge.dtype).expected


def _weight_decay(judge: Judge, parts: Parts) -> Iterator[str]:
    wrong = [slot for slot, part in parts.items() if judge.fault({slot: part})]
    weights = {s: to_doubles(judge.network.values[s.name]).reshape(s.shape) for s in wrong}
    along = sum(np.vdot(parts[slot] - judge.expected[slot], w) for slot, w in weights.items())
    if sum(w.size for w in weights.values()) > 2 and along > 0:
        rate = along / sum(np.vdot(w, w) for w in weights.values())
        rest = {slot: parts[slot] - rate * w for slot, w in weights.items()}
        if not judge.fault(rest):
            yield f"The gradient holds {rate:.3g} times the weights, as weight decay adds."


def _narrower_dtype(judge: Judge, parts: Parts) -> Iterator[str]:
    """An array shows that it has been through a narrower dtype by the zeros in its last bits."""
    for dtype in (BFLOAT16, FLOAT16, FLOAT32):
        low_bits = np.uint64(2 ** (53 - dtype.precision) - 1)
        narrow = any(p.any() and not (p.view(np.uint64) & low_bits).any() for p in parts.values())
        if narrow and dtype.precision < judge.dtype.precision:
            if not Judge(judge.network, judge.slots, dtype).fault(parts):
                yield f"It is as precise as {dtype.name}. If you meant that, pass it as dtype."
            return
