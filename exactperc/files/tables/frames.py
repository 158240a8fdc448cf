"""Columns that already have types, as in a data frame, a Parquet file or an array."""

import re
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc.errors import InputError, quoted
from exactperc.exact.categories import Categories
from exactperc.exact.labels import to_categories
from exactperc.exact.numbers import to_ratio
from exactperc.exact.points import Points, as_points
from exactperc.exact.points.conversion import from_columns
from exactperc.exact.points.frames import Frame, missing_in
from exactperc.files.tables.columns import listed
from exactperc.files.tables.source import Mask, Options, Source
from exactperc.files.tables.spelling import is_missing, is_missing_word, is_word, unlike_fractions

_SAMPLE_ROWS = 100
_RATIO = re.compile("[+-]?[0-9]+/[0-9]+")


class Typed(Source):
    def __init__(self, frame: Frame, options: Options) -> None:
        super().__init__(frame.names, options)
        self.columns, self.row_names = list(frame.columns), frame.row_names

    def sample(self, j: int) -> list[str]:
        head = self.columns[j][:_SAMPLE_ROWS]
        pairs = zip(head.tolist(), missing_in(head).tolist(), strict=True)
        return ["" if absent else _text(value) for value, absent in pairs]

    def tallies(self, columns: list[int]) -> list[NDArray[np.intp]]:
        return [self._levels(j).in_use().counts() for j in columns]

    def is_declared(self, j: int) -> bool:
        return isinstance(self.columns[j], Categories)

    def is_text(self, j: int) -> bool:
        values = self.columns[j]
        if isinstance(values, Categories) or values.dtype.kind not in "OSUT":
            return False
        cells = (v for v in np.asarray(values)[~missing_in(values)] if not is_missing(_text(v)))
        return self.is_word(next(cells, None))

    def is_word(self, value: Any) -> bool:
        """A frame has booleans of its own, so in one the text "true" is only a word."""
        text = _text(value)
        return isinstance(value, str | bytes) and (
            is_word(text) or text.lower() in ("true", "false")
        )

    def read(self, numeric: list[int], worded: list[int]) -> Mask:
        self._numeric, complete = numeric, np.ones(len(self.columns[0]), bool)
        for j in numeric:
            absent = self._absent(j)
            if absent.any():
                if not self.options.drop_missing:
                    raise self.missing(int(absent.argmax()), j)
                complete &= ~absent
                self.gaps[j] = np.count_nonzero(absent)
        return complete

    def categories(self, j: int) -> Categories:
        column = self._levels(j)
        if self.is_declared(j) or j == self.label:
            return column
        blank = [isinstance(v, str | bytes) and is_missing_word(_text(v)) for v in column.levels]
        return column.renamed([None if b else v for v, b in zip(column.levels, blank, strict=True)])

    def points(self, kept: Mask) -> Points:
        rows = slice(None) if kept.all() else kept
        columns = [np.asarray(self.columns[j])[rows] for j in self._numeric]
        if not columns:
            return Points(np.zeros((np.count_nonzero(kept), 0), np.int64), ())
        try:
            if len({column.dtype for column in columns}) == 1:
                return as_points(np.array(columns).T.copy(), copy=False)
            return from_columns(columns, "the table")
        except InputError:  # Again, now at the cost of naming the place.
            for j in self._numeric:
                self._require_numbers(j, np.flatnonzero(kept).tolist())
            raise

    def _levels(self, j: int) -> Categories:
        try:
            return to_categories(self.columns[j])
        except TypeError:
            raise InputError(
                f"{self.names.describe(j)} must hold one number or word in each row"
            ) from None

    def _absent(self, j: int) -> Mask:
        """Where a column of numbers has none. Among numbers written as text, that includes "?"."""
        absent, values = missing_in(self.columns[j]).copy(), np.asarray(self.columns[j])
        if values.dtype.kind in "mMV":
            kind = "dates or times" if values.dtype.kind != "V" else "records"
            raise InputError(f"{self.names.describe(j)} holds {kind}; {self.ways_out(j)}")
        if values.dtype.kind not in "OSUT" or str not in set(map(type, values.tolist())):
            return absent
        cells = [value.strip() if isinstance(value, str) else "0" for value in values.tolist()]
        absent |= np.fromiter(map(is_missing, cells), bool)
        present = [cell for cell, gone in zip(cells, absent.tolist(), strict=True) if not gone]
        are_ratios = not self.options.fractions and all(map(_RATIO.fullmatch, present))
        if are_ratios and (cell := unlike_fractions(present)):
            raise self.no_fraction(j, cell)
        return absent

    def _require_numbers(self, j: int, rows: list[int]) -> None:
        values = np.asarray(self.columns[j])
        if values.dtype.kind in "biuf":
            for i in np.intersect1d(np.flatnonzero(np.isinf(values)), rows).tolist():
                raise InputError(f"{self.place(i, j)} is infinite")
            return
        for i in rows:
            try:
                to_ratio(values[i], "it")
            except InputError:
                raise self.no_number(i, j, _text(values[i])) from None


class InMemory(Typed):
    """A frame that a program passed. Messages name rows by its index, and options as keywords."""

    first_row = 0

    def __init__(self, frame: Frame, options: Options) -> None:
        super().__init__(frame, options)
        for wanted in (options.label, options.ignore, options.keep, options.categorical):
            for column in listed(wanted):
                is_number = isinstance(column, Integral) and not isinstance(column, bool)
                if (
                    is_number
                    and str(column) in self.names
                    and self.names.index(str(column)) + 1 != column
                ):
                    raise InputError(
                        f"{column} could be a column's name or its number from 1: "
                        f"say which with '{column}' or 'column {column}'"
                    )

    def place(self, i: int, j: int) -> str:
        if self.row_names is None:
            return super().place(i, j)
        return f"row {quoted(self.row_names[i : i + 1].tolist()[0])}, {self.names.describe(j)}"

    def ways_out(self, j: int) -> str:
        return f"mend it, leave the column out, or encode it with categorical={self.names[j]!r}"


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    return quoted(value) if isinstance(value, int) else str(value).strip()
