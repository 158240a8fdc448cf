"""Ends a network with its loss: a shipped one, the model's own, or a product with `upstream`."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc.errors import InputError, quoted
from exactperc.networks.model.expressions import Expression, Index, size, total
from exactperc.networks.model.layers import LOSSES, loss_terms
from exactperc.networks.network import Exact, Network
from exactperc.networks.sources.arrays import same_but_for_ones, to_exact
from exactperc.networks.sources.written import ROW

IGNORED = -100  # PyTorch's class number for a row that does not count
_LABELS = {"cosh": (-1, 1), "bce": (0, 1)}


def add_loss(network: Network, loss: str, label: Any) -> None:
    if label is None:
        raise InputError("a label is needed, or upstream in its place")
    labels, z = to_exact(label, "label"), network.output
    network.loss, classes = loss, None
    if loss == "cross_entropy":
        classes, labels, network.terms = _probabilities(network, labels)
    else:
        network.terms = prod(network.output_shape)
        if loss in _LABELS:
            _check_binary(network, labels.values)
        _require_like_output(network, labels.values, "label")
    y = network.add("label", "y", z.indices, labels)
    counted = size(*(index for index in z.indices if index != classes))
    if network.terms * prod(network.shape((classes,) if classes else ())) < labels.values.size:
        counted = network.add("constant", "counted", (), Exact(np.array(network.terms)))
    _reduce(network, total(loss_terms(loss, z, y, classes), *z.indices), counted)
    network.description += f", loss {LOSSES[loss]}"
    if network.terms > 1:
        each = "rows" if classes or _last_width(network) == 1 else "outputs"
        network.description += f", {network.reduction} over {network.terms:,} {each}"


def add_own_loss(network: Network) -> None:
    loss = network.output
    if set(loss.indices) - {ROW}:
        raise InputError(
            f"the model ends with the array {loss.label}, so it needs a loss or upstream"
        )
    network.terms = prod(network.output_shape)
    _reduce(network, total(loss, *loss.indices), size(*loss.indices))
    network.description += f", loss {loss.label}"
    if network.terms > 1:
        network.description += f", {network.reduction} over {network.terms:,} rows"


def add_upstream(network: Network, upstream: Any) -> None:
    given, z = to_exact(upstream, "upstream"), network.output
    _require_like_output(network, given.values, "upstream")
    weights = network.add("constant", "upstream", z.indices, given)
    network.model.define("l", total(weights * z, *z.indices), ())
    network.loss = "upstream"
    network.description += ", loss upstream . output"


def _reduce(network: Network, summed: Expression, count: Expression) -> None:
    network.model.define("l", summed / count if network.reduction == "mean" else summed, ())


def _last_width(network: Network) -> int:
    return network.output_shape[-1] if network.output_shape else 1


def _require_like_output(network: Network, values: NDArray[Any], name: str) -> None:
    shape = network.output_shape
    if same_but_for_ones(values.shape, shape):
        return
    if name == "label" and _last_width(network) == 1 and len(shape) <= 2:
        raise InputError(f"label has {values.size} entries, but x has {prod(shape)} rows")
    raise InputError(f"{name} has the shape {list(values.shape)}, but the output has {list(shape)}")


def _check_binary(network: Network, labels: NDArray[Any]) -> None:
    loss, last = network.loss, f"layers[{len(network.settings) - 1}]"
    if (
        network.settings
        and (unit := network.settings[-1].get("activation", "identity")) != "identity"
    ):
        raise InputError(
            f"{last} is the last layer, whose field enters the loss: "
            f"it takes no activation, not {quoted(unit)}"
        )
    if (width := _last_width(network)) > 1 and labels.size * width == prod(network.output_shape):
        cause = f"{last} is the last layer, so its W" if network.settings else "the last W"
        raise InputError(
            f'with the loss "{loss}" and one label a row, {cause} must have one row, not {width} '
            '(loss "cross_entropy" takes any number)'
        )
    low, high = _LABELS[loss]
    for row in np.flatnonzero((labels != low) & (labels != high))[:1]:
        other = "bce" if loss == "cosh" else "cosh"
        raise InputError(
            f"label[{row}] must be {low} or 1, not {quoted(str(labels.flat[row]))} "
            f'(loss "{other}" takes {_LABELS[other][0]} and 1)'
        )


def _probabilities(network: Network, labels: Exact) -> tuple[Index, Exact, int]:
    """The index of the classes, a probability for each output, and how many rows count."""
    shape, given = network.output_shape or (1,), labels.values
    is_rows = same_but_for_ones(given.shape, shape)
    # PyTorch has the classes on the second axis. A sequence model has them last.
    axes = [1, len(shape) - 1] if network.layout == "list" and len(shape) > 2 else [len(shape) - 1]
    fitting = [a for a in axes if is_rows or same_but_for_ones(given.shape, _without(shape, a))]
    axis = fitting[0] if fitting else axes[-1]
    if (count := shape[axis]) < 2:
        raise InputError('loss "cross_entropy" needs two or more outputs; for one, use "bce"')
    rows = prod(shape) // count
    lengths = network.shape(network.output.indices)
    wide = [i for i, n in zip(network.output.indices, lengths, strict=True) if n > 1]
    classes = wide[sum(n > 1 for n in shape[:axis])]
    if is_rows:
        for place in np.argwhere((given < 0) | (given > 1))[:1].tolist():
            raise InputError(f"label{place} must be a probability, not {given[*place]}")
        return classes, labels, rows
    if not fitting and given.shape != (rows,):
        raise InputError(
            f"label has the shape {list(given.shape)}, but the output has {list(shape)}: "
            "give a class number or a row of probabilities for each of its rows"
        )
    numbers = given.reshape(-1, 1)
    chosen, ignored = numbers == np.arange(count), numbers[:, 0] == IGNORED
    for row in np.flatnonzero(~chosen.any(1) & ~ignored)[:1]:
        raise InputError(
            f"label[{row}] must be a class number from 0 to {count - 1}, not {numbers[row, 0]}"
        )
    if ignored.all():
        raise InputError(f"every label is {IGNORED}, which marks a row that does not count")
    ones = np.moveaxis(chosen.reshape(*_without(shape, axis), count), -1, axis)
    return classes, Exact(ones.astype(np.int64)), rows - int(ignored.sum())


def _without(shape: tuple[int, ...], axis: int) -> tuple[int, ...]:
    return shape[:axis] + shape[axis + 1 :]
