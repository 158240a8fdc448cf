"""A network given as equations, with numbers for their arrays."""

from collections.abc import Mapping
from typing import Any

from exactperc.errors import InputError, quoted
from exactperc.networks.model.equations import Model
from exactperc.networks.model.expressions import Index
from exactperc.networks.model.syntax import parse_model
from exactperc.networks.network import Exact, Network, Slot
from exactperc.networks.sources.arrays import check_keys, promoted, same_but_for_ones, to_exact

KEYS = "model", "parameters", "constants"
ROW = Index("_n", "_rows")  # names that no model can use


def model_text(value: Any) -> str:
    lines = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(line, str) for line in lines):
        raise InputError(f"model must be text, or a list of its lines, not {quoted(value)}")
    return "\n".join(lines)


def from_equations(written: Mapping[str, Any], x: Any, label: Any) -> Network:
    """`x` may have one more axis than the model's input, and is then a batch."""
    check_keys(written, "layers", KEYS[:1], KEYS[1:])
    text = model_text(written["model"])
    model = parse_model(text, "model")
    given = _numbers(model, written, x, label)
    inputs = model.named("input")
    if any(given[name][1].values.ndim > len(model.given[name]) for name in inputs):
        model = parse_model(text, "model", (ROW,))
    network = Network("names", model, description=f"model of {len(model.equations)} equations")
    for name, (path, exact) in given.items():
        _fit(network, name, path, exact)
        if model.roles[name] == "parameter":
            network.parameters.append(Slot(name, exact.values.shape, name, f".{name}", key=name))
    network.inputs = [Slot(name, given[name][1].values.shape, name) for name in inputs]
    network.output, network.output_shape = model.last.left, network.shape(model.last.indices)
    network.dtypes = promoted(*written.get("parameters", {}).values(), *[x] * len(inputs))
    return network


def _numbers(
    model: Model, written: Mapping[str, Any], x: Any, label: Any
) -> dict[str, tuple[str, Exact]]:
    """For each array that the model declares, its name in messages and its numbers."""
    found: dict[str, tuple[str, Any]] = {}
    for role in ("parameter", "constant"):
        check_keys(numbers := written.get(f"{role}s", {}), f"{role}s", model.named(role), ())
        found |= {name: (f"{role}s.{name}", numbers[name]) for name in model.named(role)}
    if x is not None and not model.named("input"):
        raise InputError("x is given, but the model declares no input")
    found |= dict.fromkeys(model.named("input"), ("x", x))
    found |= dict.fromkeys(model.named("label"), ("label", label))
    return {name: (path, to_exact(value, path)) for name, (path, value) in found.items()}


def _fit(network: Network, name: str, path: str, exact: Exact) -> None:
    """The first array that has a size gives it its value."""
    indices, shape = network.model.given[name], exact.values.shape
    lengths = shape if len(shape) == len(indices) else ()
    for (_, size), length in zip(indices, lengths, strict=False):
        if isinstance(size, str):
            network.sizes.setdefault(size, length)
    wanted = [
        network.sizes.get(size, size) if isinstance(size, str) else size for _, size in indices
    ]
    if any(isinstance(n, str) for n in wanted) or not same_but_for_ones(
        network.shape(indices), shape
    ):
        declared = ", ".join(str(size).lstrip("_") for _, size in indices)
        raise InputError(
            f"{path} has the shape {list(shape)}, but the model needs [{declared}], "
            f"which is [{', '.join(map(str, wanted))}]"
        )
    network.values[name] = exact.values.reshape(network.shape(indices))
    network.binary |= exact.binary
