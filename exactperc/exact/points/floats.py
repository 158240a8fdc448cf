"""Floats whose value does not depend on the processor's mode.

A library such as PyTorch can tell the processor to take every subnormal number for zero. That
changes comparisons, conversions, `frexp` and `as_integer_ratio`, but not the bits. So subnormals
are found and read by their bits, and never stay in an array of floats.
"""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

_CACHED_ENTRIES = 2**15


def has_subnormals(floats: NDArray[Any]) -> bool:
    step = _CACHED_ENTRIES * len(floats) // max(floats.size, 1) + 1
    parts = (_sizes_less_one(floats[i : i + step]) for i in range(0, len(floats), step))
    return floats.size > 0 and any(part.min() < _normal_less_one(floats) for part in parts)


def to_doubles(floats: NDArray[Any]) -> NDArray[np.float64]:
    """Floats of any width up to 64 bits. A narrower type's subnormals are ordinary doubles."""
    doubles = floats.astype(float, copy=False)
    if floats.itemsize < 8 and has_subnormals(floats):
        tiny = _are_subnormal(floats)
        doubles[tiny] = np.ldexp(_units(floats[tiny]).astype(float), _unit_exponent(floats))
    return doubles


def exact_entries(column: NDArray[Any]) -> list[Any]:
    """The entries as Python's numbers, with a Fraction for each subnormal."""
    entries: list[Any] = column.tolist()
    if column.dtype == object:
        kinds = {kind for kind in set(map(type, entries)) if issubclass(kind, float | np.float32)}
        groups = [[i for i, entry in enumerate(entries) if type(entry) is kind] for kind in kinds]
        parts = [(np.array(group), np.array([entries[i] for i in group])) for group in groups]
    else:
        is_float = column.dtype.kind == "f" and column.itemsize <= 8
        parts = [(np.arange(len(column)), column)] if is_float else []
    for places, floats in parts:
        tiny, unit = _are_subnormal(floats), 2 ** -_unit_exponent(floats)
        for i, units in zip(places[tiny].tolist(), _units(floats[tiny]).tolist(), strict=True):
            entries[i] = Fraction(units, unit)
    return entries


def _bits(floats: NDArray[Any], kind: str) -> NDArray[Any]:
    return floats.view(floats.dtype.str.replace("f", kind))


def _are_subnormal(floats: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(_sizes_less_one(floats) < _normal_less_one(floats))


def _sizes_less_one(floats: NDArray[Any]) -> NDArray[Any]:
    """Doubling the bits drops the sign, and subtracting 1 wraps zero round to the top."""
    sizes: NDArray[Any] = _bits(floats, "u") + _bits(floats, "u")
    sizes -= 1
    return sizes


def _normal_less_one(floats: NDArray[Any]) -> int:
    """`_sizes_less_one` of the smallest normal number."""
    return (2 << int(np.finfo(floats.dtype).nmant)) - 1


def _units(subnormals: NDArray[Any]) -> NDArray[np.int64]:
    """Each as a multiple of the smallest positive number of its type."""
    bits = _bits(subnormals, "i").astype(np.int64)
    sizes = bits & ((1 << np.finfo(subnormals.dtype).nmant) - 1)
    return np.where(bits < 0, -sizes, sizes)


def _unit_exponent(floats: NDArray[Any]) -> int:
    info = np.finfo(floats.dtype)
    return int(info.minexp - info.nmant)
