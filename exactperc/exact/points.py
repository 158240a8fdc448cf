"""Points held exactly and in bulk, and the one conversion from whatever users pass."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import to_fraction

# All entries together, once each column is over one denominator.
TOTAL_BITS = 2**33

_ONE = Fraction(1)
_to_ints = np.frompyfunc(int, 1, 1)


@dataclass(frozen=True, eq=False)
class Points:
    """One point a row. Entry (i, j) is exactly `values[i, j] * scales[j]`.

    `values` holds finite float64, int64 or Python integers, and every scale is positive. `source`
    is "binary" if the input held floats, and otherwise "decimal". `np.asarray` gives doubles.
    """

    values: NDArray[Any]
    scales: tuple[Fraction, ...]
    source: str = "decimal"
    columns: tuple[str, ...] | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.values), len(self.scales)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<Points: {len(self):,} x {len(self.scales):,}, exact {self.source} values>"

    def __iter__(self) -> Iterator[list[Fraction]]:
        return iter(self.fractions())

    def __getitem__(self, index: Any) -> Any:
        """As for an array. A table stays Points; a row, a column or an entry becomes Fractions."""
        rows, columns = index if isinstance(index, tuple) else (index, slice(None))
        rows, columns = np.arange(len(self))[rows], np.arange(len(self.scales))[columns]
        kept = np.atleast_1d(columns)
        part = Points(
            self.values[np.ix_(np.atleast_1d(rows), kept)],
            tuple(self.scales[j] for j in kept),
            self.source,
            self.columns and tuple(self.columns[j] for j in kept),
        )
        if rows.ndim and columns.ndim:
            return part
        entries = [entry for row in part for entry in row]
        return entries if rows.ndim or columns.ndim else entries[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if dtype is not None and np.dtype(dtype) == object:
            return np.array(self.fractions(), object).reshape(self.shape)
        floats = np.empty(self.shape)
        for j, (column, scale) in enumerate(zip(self.values.T, self.scales, strict=True)):
            floats[:, j] = _nearest_doubles(column, scale)
        return floats.astype(dtype, copy=False)

    def take(self, rows: Sequence[int] | NDArray[Any] | slice) -> "Points":
        return Points(self.values[rows], self.scales, self.source, self.columns)

    def with_bias(self) -> "Points":
        """The vectors (point, 1)."""
        values = np.ones((len(self), len(self.scales) + 1), self.values.dtype)
        values[:, :-1] = self.values
        columns = self.columns and (*self.columns, "bias")
        return Points(values, (*self.scales, _ONE), self.source, columns)

    def integral(self) -> "Points":
        """The same points, with int64 or Python integers as values."""
        if self.values.dtype.kind != "f":
            return self
        mantissas, exponents = np.frexp(self.values)
        digits = (mantissas * 2.0**53).astype(np.int64)
        lowest_bits = np.frexp(digits & -digits)[1] + exponents - 54
        units = lowest_bits.min(axis=0, where=digits != 0, initial=2000)
        units[units == 2000] = 0
        bits = (exponents - units).max(where=digits != 0, initial=0)
        if bits < 64:
            values = np.ldexp(self.values, -units).astype(np.int64)
        elif bits < 1024:
            values = _to_ints(np.ldexp(self.values, -units))
        else:
            values = digits.astype(object) << (exponents - units + 1074).astype(object) >> 1127
        pairs = zip(self.scales, units.tolist(), strict=True)
        scales = tuple([_times_power_of_two(*s.as_integer_ratio(), unit) for s, unit in pairs])
        return Points(values, scales, self.source, self.columns)

    def unit_columns(self) -> tuple[NDArray[np.float64], NDArray[Any]]:
        """The doubles nearest `values / 2^exponents`, all within [-1, 1]; and the exponents."""
        if self.values.dtype == object:
            sizes = np.abs(self.values).max(axis=0)
            exponents = np.array([size.bit_length() for size in sizes], int)
            return (self.values / (1 << exponents.astype(object))).astype(float), exponents
        floats = self.values.astype(float, copy=False)
        exponents = np.frexp(np.abs(floats).max(axis=0))[1]
        return np.ldexp(floats, -exponents), exponents

    def integer_rows(self) -> list[list[int]]:
        """Each column times a positive number, which changes no dependency and no dichotomy."""
        rows: list[list[int]] = self.integral().values.tolist()
        return rows

    def fractions(self, rows: Sequence[int] | NDArray[Any] | None = None) -> list[list[Fraction]]:
        chosen = self if rows is None else self.take(rows)
        return [
            [Fraction(value) * scale for value, scale in zip(row, self.scales, strict=True)]
            for row in chosen.values.tolist()
        ]

    def texts(self) -> list[list[str]]:
        """The entries as a certificate holds them: "3" or "-51/10"."""
        whole = self.integral()
        texts = np.empty(self.shape, object)
        for j, scale in enumerate(whole.scales):
            column, factor = whole.values[:, j].tolist(), fmpq(*scale.as_integer_ratio())
            known = {value: str(value * factor) for value in set(column)}
            texts[:, j] = [known[value] for value in column]
        rows: list[list[str]] = texts.tolist()
        return rows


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
    ones = (_ONE,) * table.shape[1]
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
    if source == "binary" and not all(_fits_doubles(part.values) for part in parts):
        parts = [part.integral() for part in parts]
    values = np.hstack([part.values for part in parts]) if parts else np.zeros((0, 0))
    return Points(values, tuple(part.scales[0] for part in parts), source)


def _by_entry(column: NDArray[Any], name: str, j: int, width: int) -> Points:
    if column.dtype.kind in "mMV":
        raise InputError(f"{name}[:, {j}] must hold numbers, not {column.dtype}")
    entries = [bool(entry) if type(entry) is np.bool_ else entry for entry in column.tolist()]
    exact = [to_fraction(entry, f"{name}[{i}, {j}]") for i, entry in enumerate(entries)]
    common, what = 1, f"the size in bits of {name}, with column {j} over one denominator,"
    for denominator in {entry.denominator for entry in exact}:
        common = lcm(common, denominator)
        limits.require_within(common.bit_length() * len(exact) * width, TOTAL_BITS, what)
    values = np.array([x.numerator * (common // x.denominator) for x in exact], object)
    with suppress(OverflowError):
        values = values.astype(np.int64)
    binary = any(isinstance(entry, float | np.floating) for entry in entries)
    return Points(values[:, None], (Fraction(1, common),), "binary" if binary else "decimal")


def _fits_doubles(values: NDArray[Any]) -> bool:
    if values.dtype.kind == "i":
        return bool(((values >= -(2**53)) & (values <= 2**53)).all())
    return values.dtype.kind == "f"


@lru_cache(maxsize=1024)
def _times_power_of_two(top: int, bottom: int, exponent: int) -> Fraction:
    return Fraction(top << max(exponent, 0), bottom << max(-exponent, 0))


def _nearest_doubles(column: NDArray[Any], scale: Fraction) -> NDArray[Any] | list[float]:
    """One correctly rounded operation on exact operands, where doubles can hold them."""
    top, bottom = scale.as_integer_ratio()
    if 1 in (top, bottom) and max(top, bottom) <= 2**53 and _fits_doubles(column):
        return np.asarray(column.astype(float) * top / bottom)
    ratios = (value.as_integer_ratio() for value in column.tolist())
    return [_quotient(numerator * top, denominator * bottom) for numerator, denominator in ratios]


def _quotient(numerator: int, denominator: int) -> float:
    try:
        return numerator / denominator
    except OverflowError:
        return np.inf if numerator > 0 else -np.inf
