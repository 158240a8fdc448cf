"""The one conversion from whatever users pass to exact points."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import repeat
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.exact.categories import Categories
from exactperc.exact.numbers import to_ratio
from exactperc.exact.points.floats import exact_entries, has_subnormals, to_doubles
from exactperc.exact.points.frames import (
    Values,
    is_masked_array,
    missing_in,
    require_size,
    to_frame,
)
from exactperc.exact.points.held import Points, fits_doubles

# All entries together, once each column is over one denominator.
TOTAL_BITS = 2**33


def as_points(X: Any, name: str = "X", *, copy: bool = True) -> Points:
    """Rows of numbers, an array or a data frame, exactly. Errors call it `name`.

    Without `copy` the points may share memory with `X`, so they must not outlive the call.
    """
    if isinstance(X, Points):
        return X
    if frame := to_frame(X, name):
        columns = [_amounts(values, name, j) for j, values in enumerate(frame.columns)]
        return replace(from_columns(columns, name), columns=tuple(frame.names))
    table = to_array(X, name)
    if is_masked_array(table) and np.ma.is_masked(table):
        raise InputError(f"{name}{np.argwhere(np.ma.getmask(table))[0].tolist()} is masked")
    table = np.asarray(table)
    points = _in_machine_numbers(table, name) or from_columns(list(table.T), name)
    return replace(points, values=table.copy()) if copy and points.values is table else points


def _amounts(values: Values, name: str, j: int) -> NDArray[Any]:
    if isinstance(values, Categories):
        raise InputError(
            f"{name}[:, {j}] holds categories, not numbers; ep.read_table(frame, label=...) "
            "encodes them"
        )
    if (missing := missing_in(values)).any():
        raise InputError(
            f"{name}[{missing.argmax()}, {j}] is missing; "
            "ep.read_table(frame, label=..., drop_missing=True) leaves such rows out"
        )
    return np.asarray(values)


def to_array(X: Any, name: str) -> NDArray[Any]:
    """Two dimensions, with no entry rounded and no mask lost."""
    if hasattr(X, "toarray"):
        require_size(X.shape[0], X.shape[-1], f" of {name}")
        X = X.toarray()
    try:
        if is_masked_array(X):
            table: NDArray[Any] = X
        elif hasattr(X, "__array__"):
            table = np.asarray(X.detach() if hasattr(X, "detach") else X)
        else:  # As objects: NumPy would round a large integer that stands beside a float.
            table = _as_objects(list(X) if isinstance(X, Iterator) else X)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a table of numbers: {error}") from None
    if table.ndim != 2:
        raise InputError(
            f"{name} must be a table, with one point a row and rows of one length, not {quoted(X)}"
        )
    require_size(len(table), table.shape[1], f" of {name}")
    return table


def _as_objects(rows: Any) -> NDArray[Any]:
    table = np.array(rows, object)
    if table.ndim != 2 or set(map(type, rows)) <= {list, tuple}:
        return table
    # NumPy has looked beneath the mask of any row that has one, and has widened its floats.
    mask = np.zeros(table.shape, bool)
    for i, row in enumerate(rows):
        if np.ma.is_masked(row):
            mask[i] = row.mask
        elif getattr(row, "dtype", None) == np.float32:
            table[i] = to_doubles(np.asarray(row))
    return np.ma.array(table, mask=mask)


def _in_machine_numbers(table: NDArray[Any], name: str, first_column: int = 0) -> Points | None:
    """The table in int64 or float64, if one of them holds every entry exactly."""
    if table.dtype == object:
        types = set(map(type, table.flat))
        with suppress(OverflowError):
            if types <= {int, bool, np.int64}:
                table = table.astype(np.int64)
            elif types <= {int, bool, float, np.float64}:
                floats = table.astype(float)
                table = floats if int not in types or (floats == table).all() else table
    ones = (Fraction(1),) * table.shape[1]
    if table.dtype.kind in "biu" and np.can_cast(table.dtype, np.int64):
        return Points(table.astype(np.int64, copy=False), ones)
    if table.dtype.kind != "f" or table.itemsize > 8:
        return None
    if not np.isfinite(table).all():
        i, j = np.argwhere(~np.isfinite(table))[0]
        place = f"{name}[{i}, {first_column + j}]"
        raise InputError(f"{place} must be a finite number, not {table[i, j]}")
    doubles = to_doubles(table)
    return None if has_subnormals(doubles) else Points(doubles, ones, "binary")


def from_columns(columns: list[NDArray[Any]], name: str) -> Points:
    parts = [
        _in_machine_numbers(column[:, None], name, j) or _by_entry(column, name, j, len(columns))
        for j, column in enumerate(columns)
    ]
    return side_by_side(parts)


def side_by_side(parts: list[Points]) -> Points:
    source = "binary" if any(part.source == "binary" for part in parts) else "decimal"
    if source == "binary" and not all(fits_doubles(part.values) for part in parts):
        parts = [part.integral() for part in parts]
    values = np.hstack([part.values for part in parts]) if parts else np.zeros((0, 0))
    return Points(values, tuple(scale for part in parts for scale in part.scales), source)


def _by_entry(column: NDArray[Any], name: str, j: int, width: int) -> Points:
    if column.dtype.kind in "mMV":
        raise InputError(f"{name}[:, {j}] must hold numbers, not {column.dtype}")
    entries = exact_entries(column)
    try:
        exact = list(map(to_ratio, entries, repeat(name)))
    except InputError:  # Again, now at the cost of naming each place.
        exact = [to_ratio(entry, f"{name}[{i}, {j}]") for i, entry in enumerate(entries)]
    common, what = 1, f"the size in bits of {name}, with column {j} over one denominator,"
    for denominator in {bottom for _, bottom in exact}:
        common = lcm(common, denominator)
        limits.require_within(common.bit_length() * len(exact) * width, TOTAL_BITS, what)
    values = np.array([top * (common // bottom) for top, bottom in exact], object)
    with suppress(OverflowError):
        values = values.astype(np.int64)
    binary = any(issubclass(kind, float | np.floating) for kind in set(map(type, column.tolist())))
    return Points(values[:, None], (Fraction(1, common),), "binary" if binary else "decimal")
