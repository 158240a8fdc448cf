"""Whatever users pass as an array, a choice or an object with keys."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.exact.floats import FLOAT_TYPES
from exactperc.exact.numbers import to_fmpq, to_fraction
from exactperc.exact.points import Points, as_points
from exactperc.exact.points.floats import has_subnormals
from exactperc.networks.network import Exact


def dtype_name(value: Any) -> str:
    """Of a dtype or a scalar type, from NumPy, PyTorch or JAX."""
    return str(getattr(value, "__name__", value)).removeprefix("torch.")


def promoted(*arrays: Any) -> set[str]:
    """The dtype in which NumPy would multiply these arrays. Lists count as float64."""
    names = [dtype_name(getattr(array, "dtype", "float64")) for array in arrays]
    return {next((name for name in FLOAT_TYPES if name in names), "float64")}


def to_array(value: Any, name: str) -> NDArray[Any]:
    """An array or a tensor as an array, and nested lists as an array of their own objects."""
    try:
        if not hasattr(value, "__array__"):
            rows = value if isinstance(value, list | tuple) else ()
            return (np.ma.array if any(map(np.ma.is_masked, rows)) else np.array)(value, object)
        # NumPy has no bfloat16, and float32 holds every one.
        short = dtype_name(getattr(value, "dtype", "")) == "bfloat16"
        if hasattr(value, "detach"):
            value = value.detach().cpu()
            return np.asarray((value.float() if short else value).numpy())
        return np.asanyarray(value, np.float32 if short else None)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None


def to_exact(value: Any, name: str) -> Exact:
    """A copy of an array with any number of axes."""
    if isinstance(value, Points) or hasattr(value, "columns"):
        exact = _from_points(as_points(value, name))
    else:
        exact = _from_array(to_array(value, name), name)
    if not exact.values.size:
        raise InputError(f"{name} is empty")
    return exact


def _from_array(array: NDArray[Any], name: str) -> Exact:
    if np.ma.is_masked(array):
        raise InputError(f"{name}{np.argwhere(np.ma.getmask(array))[0].tolist()} is masked")
    is_float = array.dtype.kind == "f" and array.itemsize <= 8
    if is_float and np.isfinite(array).all() and not has_subnormals(array.reshape(-1)):
        return Exact(np.array(array, float), binary=True)
    if not array.size:
        return Exact(array)
    columns = array.shape[-1] if array.ndim > 1 and array.shape[-1] <= limits.COLUMNS else 1
    try:
        values, binary = _from_points(as_points(array.reshape(-1, columns), name))
    except InputError:  # Again, now at the cost of naming each place.
        for place, value in np.ndenumerate(array):
            if isinstance(value, list | tuple | np.ndarray):
                raise InputError(f"{name} has rows of different lengths") from None
            to_fraction(value, f"{name}{list(place) or ''}")
        raise
    return Exact(values.reshape(array.shape), binary)


def _from_points(table: Points) -> Exact:
    values = table.values
    if values.dtype == object or any(scale != 1 for scale in table.scales):
        whole = table.integral()
        scales = list(map(to_fmpq, whole.scales))
        values = np.frompyfunc(fmpq.__mul__, 2, 1)(np.array(scales, object), whole.values)
    return Exact(values, table.source == "binary")


def same_but_for_ones(first: Sequence[int], second: Sequence[int]) -> bool:
    """Whether two shapes differ only by axes of length 1."""
    return [n for n in first if n != 1] == [n for n in second if n != 1]


def choice(value: Any, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or (chosen := value.strip().lower()) not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {quoted(value)}")
    return chosen


def check_keys(members: Any, name: str, needed: Sequence[str], optional: Sequence[str]) -> None:
    known = ", ".join((*needed, *optional)) or "none"
    if not isinstance(members, Mapping):
        raise InputError(f"{name} must be an object with the keys {known}, not {quoted(members)}")
    for key in members:
        if key not in needed and key not in optional:
            raise InputError(f"{name} has the unknown key {quoted(key)}; the keys are {known}")
    for key in needed:
        if key not in members:
            raise InputError(f'{name} has no "{key}"')
