"""Points held exactly and in bulk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import gcd
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactperc.exact.numbers import exact_text

_to_ints = np.frompyfunc(int, 1, 1)

# As Python integers, about this many stay in the processor's cache.
_CACHED_ENTRIES = 2**16


class Encoded(NamedTuple):
    """A column of categories that became one indicator for each level, except the `reference`."""

    column: str
    levels: tuple[str, ...]
    indicators: tuple[str, ...]
    reference: str | None = None


@dataclass(frozen=True, eq=False)
class Points:
    """One point a row. Entry (i, j) is exactly `values[i, j] * scales[j]`.

    `values` holds float64 (finite, and never subnormal), int64 or Python integers, and every scale
    is positive. `source` is "binary" if the input held floats, and otherwise "decimal".
    `np.asarray` gives doubles.
    """

    values: NDArray[Any]
    scales: tuple[Fraction, ...]
    source: str = "decimal"
    columns: tuple[str, ...] | None = None
    categories: tuple[Encoded, ...] = ()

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
            self.categories if len(kept) == len(self.scales) else (),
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
        return replace(self, values=self.values[rows])

    def without_first_levels(self) -> "Points":
        """For a model with a bias, which stands in for the first level of each category."""
        if all(each.reference is not None for each in self.categories):
            return self
        firsts = {each.indicators[0] for each in self.categories}
        kept = np.array([name not in firsts for name in self.columns or ()])
        categories = tuple(
            each._replace(indicators=each.indicators[1:], reference=each.levels[0])
            for each in self.categories
        )
        part: Points = self[:, kept]
        return replace(part, categories=categories)

    def with_bias(self) -> "Points":
        """The vectors (point, 1)."""
        values = np.ones((len(self), len(self.scales) + 1), self.values.dtype)
        values[:, :-1] = self.values
        columns = self.columns and (*self.columns, "bias")
        return Points(values, (*self.scales, Fraction(1)), self.source, columns)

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
        return replace(self, values=values, scales=scales)

    def unit_columns(self) -> tuple[NDArray[np.float64], NDArray[Any]]:
        """The doubles nearest `values / 2^exponents`, all within [-1, 1]; and the exponents."""
        try:
            floats = self.values.astype(float, copy=False)
        except OverflowError:
            sizes = np.abs(self.values).max(axis=0)
            exponents = np.array([size.bit_length() for size in sizes], int)
            return (self.values / (1 << exponents.astype(object))).astype(float), exponents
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
        texts, step = np.empty(self.shape, object), _CACHED_ENTRIES // (self.shape[1] + 1) + 100
        for start in range(0, len(self), step):
            block = self.take(slice(start, start + step)).integral()
            for j, scale in enumerate(block.scales):
                texts[start : start + step, j] = _texts(block.values[:, j].tolist(), scale)
        rows: list[list[str]] = texts.tolist()
        return rows


def _texts(column: list[int], scale: Fraction) -> list[str]:
    top, bottom = scale.as_integer_ratio()
    distinct = list(set(column))
    divisors = [gcd(value, bottom) for value in distinct]
    tails = {g: "" if g == bottom else f"/{exact_text(bottom // g)}" for g in set(divisors)}
    is_short = top * max(map(abs, distinct), default=0) < 10**600
    spell = str if is_short else exact_text
    known = {v: spell(v // g * top) + tails[g] for v, g in zip(distinct, divisors, strict=True)}
    return list(map(known.__getitem__, column))


def fits_doubles(values: NDArray[Any]) -> bool:
    if values.dtype.kind == "i":
        return bool(((values >= -(2**53)) & (values <= 2**53)).all())
    return values.dtype.kind == "f"


@lru_cache(maxsize=1024)
def _times_power_of_two(top: int, bottom: int, exponent: int) -> Fraction:
    return Fraction(top << max(exponent, 0), bottom << max(-exponent, 0))


def _nearest_doubles(column: NDArray[Any], scale: Fraction) -> NDArray[Any] | list[float]:
    """One correctly rounded operation on exact operands, where doubles can hold them."""
    top, bottom = scale.as_integer_ratio()
    if 1 in (top, bottom) and max(top, bottom) <= 2**53 and fits_doubles(column):
        return np.asarray(column.astype(float) * top / bottom)
    ratios = (value.as_integer_ratio() for value in column.tolist())
    return [_quotient(numerator * top, denominator * bottom) for numerator, denominator in ratios]


def _quotient(numerator: int, denominator: int) -> float:
    try:
        return numerator / denominator
    except OverflowError:
        return np.inf if numerator > 0 else -np.inf
