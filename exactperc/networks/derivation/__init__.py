"""Symbolic gradients: the model's backward pass, which the kernel then proves."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from exactperc import limits
from exactperc.errors import InputError, printable, quoted
from exactperc.files.documents import parse_json, read_bytes
from exactperc.files.output import AnyPath
from exactperc.files.text import decode
from exactperc.networks.derivation.passes import BackwardPass
from exactperc.networks.model.equations import Model
from exactperc.networks.model.syntax import parse_model
from exactperc.prover.library import Library

if TYPE_CHECKING:
    from exactperc.networks.derivation.chains import Derivation

EQUATIONS = 1_000


def derive(
    model: "str | AnyPath | Mapping[str, Any] | Sequence[int | str] | None" = None,
    *,
    widths: str | Sequence[int | str] | None = None,
    library: Library | None = None,
) -> "BackwardPass | Derivation":
    """A model's backward pass, or the gradient of a chain of tanh layers with these widths.

    `model` is equations as text, a file of them, or a network file or its contents. Widths run from
    the input to the one output, each a number or a capital letter, and may stand in its place.
    """
    library = library or Library(lazy=True)
    if model is not None and widths is not None:
        raise InputError("give a model or widths, not both")
    if isinstance(model, Mapping):
        return backward_pass(_of_network(model, "the network"), library)
    if isinstance(model, str) and "=" in model and not os.path.isfile(model):
        return backward_pass(parse_model(model, "model"), library)
    if isinstance(model, os.PathLike) or (isinstance(model, str) and "," not in model):
        return backward_pass(read_model(model), library)
    from exactperc.networks.derivation.chains import derive_chain

    chosen = next(given for given in (model, widths, "N,M,1") if given is not None)
    if not isinstance(chosen, str | Sequence):
        raise InputError(f"derive takes equations, a file or widths, not {quoted(chosen)}")
    return derive_chain(chosen.split(",") if isinstance(chosen, str) else chosen, library)


def read_model(path: AnyPath) -> Model:
    data, name = read_bytes(path, limits.JSON_BYTES), printable(path)
    text = decode(data, name)
    if text.lstrip().startswith("{"):
        return _of_network(parse_json(text, name), name)
    return parse_model(text, name)


def backward_pass(model: Model, library: Library) -> BackwardPass:
    limits.require_within(len(model.equations), EQUATIONS, "the number of equations")
    return BackwardPass(model, library)


def _of_network(document: Any, name: str) -> Model:
    from exactperc.networks.sources import from_document

    return from_document(document, name).model
