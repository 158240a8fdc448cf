"""Compares somebody's gradient with the reference, and says what went wrong."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from exactperc.errors import InputError, UndecidedError, quoted
from exactperc.exact.floats import FLOAT64, FLOAT_TYPES, FloatType, to_float_type
from exactperc.exact.numbers import to_fraction
from exactperc.networks.arithmetic.doubles import suitable_threads
from exactperc.networks.arithmetic.run import Array
from exactperc.networks.network import Network, Slot
from exactperc.networks.sources import scikit, to_network
from exactperc.networks.sources.arrays import dtype_name, to_array
from exactperc.testing.slips import explanations
from exactperc.testing.tolerance import Judge, Parts


class TooLooseError(AssertionError, UndecidedError):
    """Rounding is as large as the gradient, so the check can neither pass nor blame the code."""


def assert_gradient(
    layers: Any,
    x: Any,
    label: Any = None,
    gradient: Any = None,
    *,
    loss: str | None = None,
    reduction: str = "sum",
    upstream: Any = None,
    input_gradient: Any = None,
    strict: bool = False,
    rtol: Any = None,
    dtype: Any = None,
) -> None:
    """Raise AssertionError unless rounding in `dtype` explains every error in `gradient`.

    The network and its loss are given as to `exactperc.gradient`. `gradient` is laid out as that
    function's result is, or is one flat list. `input_gradient` is checked too, if it is given.
    `dtype` is by default the coarsest among the arrays. `strict` also demands a relative error of
    at most `rtol` in each entry; by default that is half of the dtype's digits.
    """
    __tracebackhide__ = True
    if upstream is not None and gradient is None:
        label, gradient = None, label
    network = to_network(layers, x, label, loss=loss, reduction=reduction, upstream=upstream)
    if scikit.is_mlp(layers):
        gradient = scikit.as_layers(layers, gradient)
    given = _input_parts(network, input_gradient)
    if gradient is not None or not given:
        given = _parameter_parts(network, gradient) | given
    if not given:
        raise InputError("there is nothing to check: pass input_gradient")
    judge = Judge(network, list(given), _dtype(dtype, network, given))
    if rtol is not None:
        rtol = float(to_fraction(rtol, "rtol"))
    elif strict:
        rtol = judge.dtype.ulp(1) ** 0.5
    parts = {slot: _doubles(part, slot, judge.title(slot)) for slot, part in given.items()}
    with np.errstate(all="ignore"), suitable_threads(network.multiplications):
        fault = _shape_fault(judge, parts)
        if not fault and not judge.is_plainly_right(parts):
            fault = judge.fault(parts)
            if not fault and rtol is None and (doubt := judge.doubt(parts)):
                raise TooLooseError(doubt)
        if fault:
            raise AssertionError("\n".join([fault, *explanations(judge, parts)]))
        if rtol is not None and (fault := judge.strict_fault(parts, rtol)):
            raise AssertionError(fault)


def _shape_fault(judge: Judge, parts: Parts) -> str | None:
    for slot, part in parts.items():
        if part.shape != slot.shape:
            return f"{judge.title(slot)} has shape {part.shape}, not {slot.shape}"
    return None


def _parameter_parts(network: Network, gradient: Any) -> dict[Slot, Any]:
    slots = network.parameters
    items = list(gradient) if isinstance(gradient, Sequence | Iterator) else []
    if isinstance(gradient, Mapping):
        items = [gradient.get(slot.title) for slot in slots]
    elif network.layout == "layers" and items and all(isinstance(i, Mapping) for i in items):
        fits = len(items) == len(network.settings)
        items = [items[slot.layer].get(slot.key) for slot in slots] if fits else []
    elif network.layout == "layers" and len(items) < len(slots):
        pairs = (item if isinstance(item, list | tuple) else [item] for item in items)
        items = [part for pair in pairs for part in pair if part is not None]
    if len(items) != len(slots) or (network.layout != "list" and any(i is None for i in items)):
        wanted = ", ".join(s.path if network.layout == "layers" else s.title for s in slots)
        raise InputError(f"gradient must hold {wanted or 'nothing'}, not {quoted(gradient)}")
    if slots and all(item is None for item in items) and not all(slot.frozen for slot in slots):
        raise InputError("every gradient is None: call backward() first")
    # PyTorch leaves None for a parameter that is frozen, or that the loss does not use.
    return {
        slot: np.zeros(slot.shape) if item is None else item
        for slot, item in zip(slots, items, strict=True)
        if not (item is None and slot.frozen)
    }


def _input_parts(network: Network, input_gradient: Any) -> dict[Slot, Any]:
    if input_gradient is None:
        return {}
    items = [input_gradient] if len(network.inputs) == 1 else input_gradient
    if not isinstance(items, Sequence) or len(items) != len(network.inputs):
        raise InputError(f"input_gradient must hold {len(network.inputs)} arrays, one an input")
    return dict(zip(network.inputs, items, strict=True))


def _doubles(part: Any, slot: Slot, name: str) -> Array:
    array = to_array(part, name)
    try:
        casting: Any = "unsafe" if array.dtype == object else "same_kind"
        return np.array(
            array.astype(float, casting=casting, copy=False), ndmin=len(slot.shape), copy=None
        )
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None


def _dtype(chosen: Any, network: Network, given: Mapping[Slot, Any]) -> FloatType:
    if chosen is not None:
        return FLOAT64 if dtype_name(chosen) == "float" else to_float_type(chosen)
    names = network.dtypes | {dtype_name(getattr(part, "dtype", "")) for part in given.values()}
    found = (FLOAT_TYPES[name] for name in names if name in FLOAT_TYPES)
    return min(found, key=lambda dtype: dtype.precision, default=FLOAT64)
