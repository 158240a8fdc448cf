"""From whatever describes a network, be it a file, a list or a library's object, to a Network."""

import sys
from collections.abc import Mapping
from typing import Any

from exactperc.errors import InputError, printable
from exactperc.exact.numbers import to_fraction
from exactperc.files.documents import read_json
from exactperc.files.output import AnyPath
from exactperc.networks.model.layers import LOSSES
from exactperc.networks.network import Network
from exactperc.networks.sources import losses, scikit, written
from exactperc.networks.sources.arrays import check_keys, choice
from exactperc.networks.sources.layer_list import from_layers

REDUCTIONS = ("sum", "mean")
_DATA_KEYS = "label", "loss", "reduction", "upstream"


def read_network(path: AnyPath, *, step: Any = None) -> Network:
    return from_document(read_json(path), printable(path), step=step)


def from_document(document: Any, name: str, *, step: Any = None) -> Network:
    if isinstance(document, Mapping) and "model" in document:
        check_keys(document, name, (), (*written.KEYS, "x", *_DATA_KEYS))
        layers = {key: document[key] for key in written.KEYS if key in document}
    else:
        check_keys(document, name, ("layers", "x"), _DATA_KEYS)
        layers = document["layers"]
    options = {key: document[key] for key in _DATA_KEYS if key in document}
    return to_network(layers, document.get("x"), **options, step=step)


def to_network(
    layers: Any,
    x: Any,
    label: Any = None,
    *,
    loss: Any = None,
    reduction: Any = "sum",
    upstream: Any = None,
    step: Any = None,
) -> Network:
    loss = None if loss is None else choice(loss, "loss", LOSSES)
    reduction = choice(reduction, "reduction", REDUCTIONS)
    if upstream is not None and (label is not None or loss or reduction != "sum"):
        raise InputError("upstream takes the place of label, loss and reduction: leave them out")
    if scikit.is_mlp(layers):
        mlp, layers = layers, scikit.layers_of(layers, x)
        if upstream is None and (loss := loss or scikit.loss_of(mlp)) == scikit.loss_of(mlp):
            label = label if label is None else scikit.class_numbers(mlp, label)
    network = _forward(layers, x, label)
    network.reduction = reduction
    network.step = None if step is None else to_fraction(step, "step")
    reads_label = bool(network.model.named("label"))
    if upstream is not None:
        losses.add_upstream(network, upstream)
    elif loss and reads_label:
        raise InputError("the model reads the label, so it ends with its own loss: leave loss out")
    elif network.layout == "names" and not loss and (reads_label or label is None):
        losses.add_own_loss(network)
    else:
        losses.add_loss(network, loss or "cosh", label)
    network.require_limits()
    return network


def _forward(layers: Any, x: Any, label: Any) -> Network:
    # Whoever holds a module has imported PyTorch already.
    if (torch := sys.modules.get("torch")) and isinstance(layers, torch.nn.Module):
        from exactperc.networks.sources.pytorch import from_module

        return from_module(layers, x)
    if isinstance(layers, Mapping) and "model" in layers:
        return written.from_equations(layers, x, label)
    return from_layers(layers, x)
