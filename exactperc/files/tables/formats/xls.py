"""Excel's older workbooks, through xlrd, which also tells which rows and columns are hidden."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import repeat
from typing import Any

import xlrd  # type: ignore[import-untyped, unused-ignore]

from exactperc.errors import InputError, quoted
from exactperc.files.tables.formats.workbooks import Book, Sheet, letters

# xlrd gives these as numbers.
_CODED = {xlrd.XL_CELL_DATE, xlrd.XL_CELL_ERROR, xlrd.XL_CELL_BOOLEAN}


def open_xls(data: bytes) -> Book:
    with _damage_refused():
        book = xlrd.open_workbook(
            file_contents=data, logfile=io.StringIO(), formatting_info=True, on_demand=True
        )
        names = book.sheet_names()
        visible = [name for name in names if not book.sheet_by_name(name).visibility]

    def load(name: str) -> Sheet:
        sheet = book.sheet_by_name(name)
        rows = [sheet.row_values(i) for i in range(sheet.nrows)]
        for i, row in enumerate(rows):
            if not _CODED.isdisjoint(kinds := sheet.row_types(i)):
                row[:] = map(_value, kinds, row, repeat(book.datemode))
        hidden_rows, hidden_columns = (
            [range(k + 1, k + 2) for k, info in sorted(infos.items()) if info.hidden]
            for infos in (sheet.rowinfo_map, sheet.colinfo_map)
        )
        return Sheet(rows, hidden_rows, hidden_columns, _unsaved(sheet, rows))

    return Book(names, visible, load)


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # xlrd lets any of Python's errors through.
        raise InputError(
            f"it is not a usable .xls workbook, or it has a password: {quoted(str(error))}"
        ) from None


def _value(kind: int, value: Any, datemode: int) -> Any:
    if kind == xlrd.XL_CELL_BOOLEAN:
        return bool(value)
    if kind == xlrd.XL_CELL_DATE:
        with suppress(OverflowError, ValueError):
            return xlrd.xldate_as_datetime(value, datemode)
    return "#N/A" if kind in _CODED else value


def _unsaved(sheet: Any, rows: list[list[Any]]) -> str | None:
    """A formula with no value comes as empty text. A column of those has at most its name."""
    for j, column in enumerate(zip(*rows, strict=True)):
        if len(column) - column.count("") <= 1:
            for i, cell in enumerate(column):
                if cell == "" and sheet.cell_type(i, j) == xlrd.XL_CELL_TEXT:
                    return f"{letters(j + 1)}{i + 1}"
    return None
