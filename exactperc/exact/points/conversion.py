"""The one conversion from whatever users pass to exact points."""

from collections.abc import Iterable, Iterator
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
from exactperc.exact.numbers import to_ratio
from exactperc.exact.points.held import Points, fits_doubles

# All entries together, once each column is over one denominator.
TOTAL_BITS = 2**33


def as_points(X: Any, name: str = "X", *, copy: bool = True) -> Points:
    """Rows of numbers, an array or a data frame, exactly. Errors call it `name`.

    Without `copy` the points may share memory with `X`, so they must not outlive the call.
    """
    if isinstance(X, Points):
        return X
    if names := _column_names(X):
        _require_size(len(X), len(names), name)
        columns = [X.iloc[:, j] if hasattr(X, "iloc") else X[key] for j, key in enumerate(names)]
        points = _from_columns([np.asarray(column) for column in columns], name)
        return replace(points, columns=tuple(map(str, names)))
    table = _as_table(X, name)
    points = _in_machine_numbers(table, name) or _from_columns(list(table.T), name)
    return replace(points, values=table.copy()) if copy and points.values is table else points


def _column_names(X: Any) -> list[Any]:
    """pandas and Polars have `columns`; Arrow has `column_names`."""
    names = getattr(X, "column_names", getattr(X, "columns", ()))
    return list(names) if isinstance(names, Iterable) else []


def _as_table(X: Any, name: str) -> NDArray[Any]:
    if hasattr(X, "toarray"):
        _require_size(X.shape[0], X.shape[-1], name)
        X = X.toarray()
    try:
        if hasattr(X, "__array__"):
            table = np.asarray(X.detach() if hasattr(X, "detach") else X)
        else:  # As objects: NumPy would round a large integer that stands beside a float.
            table = np.array(list(X) if isinstance(X, Iterator) else X, object)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a table of numbers: {error}") from None
    if table.ndim != 2:
        raise InputError(
            f"{name} must be a table, with one point a row and rows of one length, not {quoted(X)}"
        )
    _require_size(len(table), table.shape[1], name)
    if hasattr(X, "mask") and np.ma.is_masked(X):
        raise InputError(f"{name}{np.argwhere(X.mask)[0].tolist()} is masked")
    return table


def _require_size(rows: int, columns: int, name: str) -> None:
    limits.require_within(rows, limits.ROWS, f"the number of rows of {name}")
    limits.require_within(columns, limits.COLUMNS, f"the number of columns of {name}")
    limits.require_within(rows * columns, limits.CELLS, f"the number of entries of {name}")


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
    return Points(table.astype(float, copy=False), ones, "binary")


def _from_columns(columns: list[NDArray[Any]], name: str) -> Points:
    parts = [
        _in_machine_numbers(column[:, None], name, j) or _by_entry(column, name, j, len(columns))
        for j, column in enumerate(columns)
    ]
    source = "binary" if any(part.source == "binary" for part in parts) else "decimal"
    if source == "binary" and not all(fits_doubles(part.values) for part in parts):
        parts = [part.integral() for part in parts]
    values = np.hstack([part.values for part in parts]) if parts else np.zeros((0, 0))
    return Points(values, tuple(part.scales[0] for part in parts), source)


def _by_entry(column: NDArray[Any], name: str, j: int, width: int) -> Points:
    if column.dtype.kind in "mMV":
        raise InputError(f"{name}[:, {j}] must hold numbers, not {column.dtype}")
    entries = column.tolist()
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
    binary = any(issubclass(kind, float | np.floating) for kind in set(map(type, entries)))
    return Points(values[:, None], (Fraction(1, common),), "binary" if binary else "decimal")
