"""Excel's older workbooks, through xlrd, which also tells which rows and columns are hidden."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import xlrd  # type: ignore[import-untyped, unused-ignore]

from exactperc.errors import InputError, quoted
from exactperc.files.tables.formats.workbooks import Book, Sheet, letters


def open_xls(data: bytes) -> Book:
    with _damage_refused():
        book = xlrd.open_workbook(
            file_contents=data, logfile=io.StringIO(), formatting_info=True, on_demand=True
        )
        names = book.sheet_names()
        visible = [name for name in names if not book.sheet_by_name(name).visibility]

    def load(name: str) -> Sheet:
        sheet = book.sheet_by_name(name)
        rows = [
            [_value(kind, value, book.datemode) for kind, value in zip(*row, strict=True)]
            for row in ((sheet.row_types(i), sheet.row_values(i)) for i in range(sheet.nrows))
        ]
        hidden_rows, hidden_columns = (
            [range(k + 1, k + 2) for k, info in sorted(infos.items()) if info.hidden]
            for infos in (sheet.rowinfo_map, sheet.colinfo_map)
        )
        return Sheet(rows, hidden_rows, hidden_columns, _unsaved(sheet))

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
    if kind == xlrd.XL_CELL_DATE:
        with suppress(OverflowError, ValueError):
            return xlrd.xldate_as_datetime(value, datemode)
        return "#NUM!"
    return (
        "#N/A"
        if kind == xlrd.XL_CELL_ERROR
        else bool(value)
        if kind == xlrd.XL_CELL_BOOLEAN
        else value
    )


def _unsaved(sheet: Any) -> str | None:
    """A formula with no value comes as empty text. A column of those has at most its name."""
    for j in range(sheet.ncols):
        cells = list(zip(sheet.col_types(j), sheet.col_values(j), strict=True))
        if (xlrd.XL_CELL_TEXT, "") in cells and sum(value != "" for _, value in cells) <= 1:
            return f"{letters(j + 1)}{cells.index((xlrd.XL_CELL_TEXT, '')) + 1}"
    return None
