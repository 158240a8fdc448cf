"""Compares somebody's gradient with the reference, and says what went wrong."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import to_fraction
from exactperc.networks.gradient import Gradient
from exactperc.networks.network import Network, to_array, to_network
from exactperc.testing.error_bound import Array, error_bounds, in_quadrature

# Each array of a gradient, by its place: "[0].W", "[0].b", ...
Parts = dict[str, Array]

# The worst-case bound of a deep network allows anything. So an error also fails if it is above
# both this share of its array's largest entry and this multiple of the estimate in quadrature.
_GROSS_SHARE, _GROSS_MULTIPLE = 0.01, 10


def assert_gradient(
    layers: Any,
    x: Any,
    label: Any,
    gradient: Any,
    *,
    loss: str = "cosh",
    reduction: str = "sum",
    strict: bool = False,
    rtol: Any = None,
    dtype: Any = None,
) -> None:
    """Raise AssertionError unless rounding in `dtype` explains every error in `gradient`.

    `gradient` is shaped like `layers`, or is a list of (W, b) pairs, or one flat list W, b, W, b.
    `dtype` is by default the coarsest among its arrays. `strict` also demands a relative error of
    at most `rtol` in each entry; by default that is half of the dtype's digits.
    """
    __tracebackhide__ = True
    network = to_network(layers, x, label, loss=loss, reduction=reduction)
    given = _given_parts(network, gradient)
    kind = _dtype(dtype, list(given.values()), [x, layers[0]["W"]])
    if rtol is not None:
        rtol = float(to_fraction(rtol, "rtol"))
    elif strict:
        rtol = float(np.finfo(kind).eps) ** 0.5
    parts = {name: _doubles(part, name) for name, part in given.items()}
    with np.errstate(all="ignore"):
        judge = _Judge(network, kind, rtol)
        if fault := judge.shape_fault(parts) or judge.fault(parts):
            raise AssertionError("\n".join([fault, *_explanations(judge, parts)]))


class _Judge:
    def __init__(self, network: Network, dtype: np.dtype[Any], rtol: float | None) -> None:
        self.network, self.dtype, self.rtol = network, dtype, rtol
        reference = Gradient(network)
        self.expected, trace = _parts(reference.to_numpy()), reference.trace()
        self.bounds, self.estimates = (
            _parts([layer.split(e) for layer, e in zip(network.layers, errors, strict=True)])
            for errors in (
                error_bounds(network, trace, dtype),
                error_bounds(network, trace, dtype, in_quadrature),
            )
        )

    def shape_fault(self, parts: Parts) -> str | None:
        for name, expected in self.expected.items():
            if parts[name].shape != expected.shape:
                return f"gradient{name} has shape {parts[name].shape}, not {expected.shape}"
        return None

    def fault(self, parts: Parts) -> str | None:
        """A description of the worst entry, if any is wrong."""
        if fault := self._beyond(parts, self.bounds, f"rounding in {self.dtype} explains at most"):
            return fault
        if self.rtol is not None:
            tiny = float(np.finfo(self.dtype).smallest_normal)
            relative = {name: self.rtol * abs(e) + tiny for name, e in self.expected.items()}
            return self._beyond(parts, relative, f"a relative error of {self.rtol:.2g} allows")
        plausible = {
            name: np.maximum(
                _GROSS_MULTIPLE * self.estimates[name], _GROSS_SHARE * abs(expected).max()
            )
            for name, expected in self.expected.items()
        }
        reason = (
            f"the worst-case bound for {self.dtype} is too wide to judge this network "
            "(more precision would settle it), but rounding hardly explains more than"
        )
        return self._beyond(parts, plausible, reason)

    def accepts(self, parts: Parts) -> bool:
        return not self.shape_fault(parts) and not self.fault(parts)

    def _beyond(self, parts: Parts, allowed: Parts, reason: str) -> str | None:
        excess = {}
        for name, part in parts.items():
            expected = self.expected[name]
            ratio = np.where(np.isfinite(part), abs(part - expected) / allowed[name], np.inf)
            excess[name] = np.where(part == expected, 0, np.where(np.isnan(ratio), np.inf, ratio))
        if not (wrong := sum(int((ratios > 1).sum()) for ratios in excess.values())):
            return None
        name = max(excess, key=lambda name: excess[name].max())
        index = np.unravel_index(excess[name].argmax(), excess[name].shape)
        got, true = float(parts[name][index]), float(self.expected[name][index])
        return (
            f"gradient{name}{''.join(f'[{i}]' for i in index)} is {got!r}, not {true!r}\n"
            f"The error is {abs(got - true):.3g}; {reason} {allowed[name][index]:.3g}.\n"
            f"It is the worst of {wrong:,} wrong, among {sum(map(np.size, parts.values())):,}."
        )


def _explanations(judge: _Judge, parts: Parts) -> Iterator[str]:
    """Each common slip that accounts for the whole of a wrong gradient."""
    network = judge.network
    for name, part in parts.items():
        expected = judge.expected[name]
        if part.ndim == 2 and part.T.shape == expected.shape:
            fits = part.shape == expected.shape and judge.fault({name: part}) is None
            if not fits and judge.fault({name: part.T}) is None:
                yield f"gradient{name} is the transpose of the right one: W has one row a unit."
    if judge.shape_fault(parts):
        return
    rows, cosh = len(network.inputs), network.loss == "cosh"
    losses = 'the factor 2 between the losses, "cosh" at z being "bce" at 2z'
    factors = [
        (-1.0, "minus the right one: the sign is flipped"),
        (2.0, f"twice the right one, which is {losses}"),
        (0.5, f"half the right one, which is {losses}"),
    ]
    if rows > 1:
        batch = f"the batch size, {rows}"
        if network.reduction == "sum":
            factors.append((1 / rows, f'the right one over {batch}: pass reduction="mean"'))
        else:
            factors.append((rows, f'the right one times {batch}: pass reduction="sum"'))
    for factor, text in factors:
        if judge.accepts({name: part / factor for name, part in parts.items()}):
            yield f"The gradient is {text}."
    gains = [gain // 2 if cosh else 2 * gain for gain in network.gains]
    other = replace(network, loss="bce" if cosh else "cosh", gains=gains)
    if _Judge(other, judge.dtype, judge.rtol).accepts(parts):
        yield f'The gradient is that of loss="{other.loss}": mind {losses}.'


def _parts(layers: Sequence[Mapping[str, Any]]) -> Parts:
    return {f"[{n}].{name}": part for n, layer in enumerate(layers) for name, part in layer.items()}


def _given_parts(network: Network, gradient: Any) -> Parts:
    keys = [["W", "b"][: 1 + layer.has_bias] for layer in network.layers]
    names = list(_parts([dict.fromkeys(layer) for layer in keys]))
    items = list(gradient) if isinstance(gradient, Sequence | Iterator) else []
    if items and all(isinstance(item, Mapping) for item in items):
        found = _parts(items)
        items = [found.get(name) for name in names] if len(items) == len(keys) else []
    elif len(items) == len(keys) < len(names):
        pairs = (item if isinstance(item, list | tuple) else [item] for item in items)
        items = [part for pair in pairs for part in pair if part is not None]
    if len(items) != len(names) or any(item is None for item in items):
        raise InputError(f"gradient must hold {', '.join(names)}, not {quoted(gradient)}")
    return {
        name: np.array(to_array(item, f"gradient{name}"), ndmin=2 if name.endswith("W") else 1)
        for name, item in zip(names, items, strict=True)
    }


def _doubles(part: Any, name: str) -> Array:
    try:
        return np.asarray(
            part.astype(float, casting="unsafe" if part.dtype == object else "same_kind")
        )
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"gradient{name} must be an array of numbers: {error}") from None


def _dtype(chosen: Any, parts: list[Any], first_product: list[Any]) -> np.dtype[Any]:
    floats = "float16", "float32", "float64"

    def name(dtype: Any) -> str:
        return str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")

    if chosen is not None:
        if name(chosen) not in (*floats, "float"):
            raise InputError(f"dtype must be one of {', '.join(floats)}, not {quoted(chosen)}")
        return np.dtype(name(chosen))
    # NumPy widens a float32 pass as soon as it meets the labels, so look at how it began, too.
    began = max(name(getattr(value, "dtype", "float64")) for value in first_product)
    return np.dtype(min({"float64", began, *(name(part.dtype) for part in parts)} & set(floats)))
