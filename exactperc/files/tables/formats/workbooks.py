"""A sheet of an .xlsx file, as tab-separated text whose lines are the sheet's rows."""

import csv
import io
import re
import zipfile
import zlib
from typing import Any, NamedTuple

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    CellErrorType,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.files.tables.columns import Column, find
from exactperc.files.tables.spelling import is_number

UNPACKED_BYTES = 2**29
SHEET_CELLS = 50_000_000
SHARED_TEXT = 2**32

_FILLED_CELL = r"""\br\s*=\s*["']\$?%s["'][^<>/]*+>"""
_COLUMN = re.compile((_FILLED_CELL % r"([A-Za-z]++)\$?[0-9]++").encode())
_ROW = re.compile((_FILLED_CELL % r"[A-Za-z]*+\$?([0-9]++)").encode())
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


class Sheet(NamedTuple):
    """With `true_decimals`, some points in the text are ours, and say nothing of its author's."""

    text: str
    true_decimals: bool
    notes: list[str]


def read_sheet(data: bytes, sheet: Column | None) -> Sheet:
    try:
        book = CalamineWorkbook.from_filelike(_unpacked(data))
        names = book.sheet_names
        if sheet is None:
            name, rows = _only_table(book)
        else:
            rows = _read(book, name := names[find(sheet, names, "sheet")])
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"it is not a usable .xlsx workbook: {quoted(str(error))}") from None
    notes = [f"read the sheet {quoted(name)}, of {len(names)}"] if len(names) > 1 else []
    decimals = any(type(cell) is float and cell % 1 for row in rows for cell in row)
    return Sheet(_as_text(rows), decimals, notes if sheet is None else [])


def _only_table(book: CalamineWorkbook) -> tuple[str, list[list[Any]]]:
    """The one visible sheet with numbers in it, or else the one with anything in it."""
    tables, others = [], []
    for sheet in book.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
            rows = _read(book, sheet.name)
            if any(map(_has_number, rows)):
                tables.append((sheet.name, rows))
            elif rows:
                others.append((sheet.name, rows))
            if len(tables) > 1:
                break
    found = tables or others
    if len(found) > 1:
        both = " and ".join(quoted(name) for name, _ in found[:2])
        raise InputError(f"the sheets {both} both hold data: choose one with --sheet")
    if not found:
        raise InputError("it has no rows")
    return found[0]


def _has_number(row: list[Any]) -> bool:
    return any(is_number(_spelled(cell)) for cell in row)


def _read(book: CalamineWorkbook, name: str) -> list[list[Any]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return [[]] * sheet.start[0] + sheet.to_python(preserve_errors=True) if sheet.start else []


def _as_text(rows: list[list[Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(map(_spelled, row) for row in rows)
    return text.getvalue() or "\n"


def _spelled(cell: Any) -> str:
    if type(cell) is float:
        text = repr(cell).removesuffix(".0")
        # A true number is never in doubt, as the text 1.234 would be.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(cell, CellError):
        return "#N/A" if cell.type == CellErrorType.NA else cell.value
    return " ".join(str(cell).replace("\0", "\N{REPLACEMENT CHARACTER}").split())


def _unpacked(data: bytes) -> io.BytesIO:
    """The archive without compression, once it is known to be safe to load.

    calamine takes an archive at its word, holds the whole rectangle between a sheet's far corners,
    and copies a shared text for each cell that uses it.
    """
    stored = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(stored, "w") as copy:
        members = packed.infolist()
        size = sum(member.file_size for member in members)
        limits.require_within(size, UNPACKED_BYTES, "the workbook's unpacked size in bytes")
        if "xl/workbook.xml" not in packed.namelist():
            raise InputError("it is an archive, but not an .xlsx workbook: save it as .xlsx or CSV")
        longest = uses = 0
        for name, member in {member.filename: member for member in members}.items():
            with packed.open(member) as stream:
                xml = stream.read(member.file_size)
            if b"sheetData" in xml:
                limits.require_within(_area(xml), SHEET_CELLS, "the number of cells a sheet spans")
                uses += xml.count(b't="s"') + xml.count(b"t='s'")
            elif name.lower().endswith("sharedstrings.xml"):
                longest = max(longest, *map(len, xml.split(b"si>")))
            copy.writestr(name, xml)
        limits.require_within(longest * uses, SHARED_TEXT, "the longest text times the text cells")
    stored.seek(0)
    return stored


def _area(xml: bytes) -> int:
    """From A1 to the furthest row and column in use."""
    height = width = 0
    for start in range(0, len(xml), 2**22):
        span = start, start + 2**22 + 2**10
        for digits in set(_ROW.findall(xml, *span)):
            height = max(height, int(digits))
        for letters in set(_COLUMN.findall(xml, *span)):
            places = enumerate(reversed(letters.upper()[:8]))
            width = max(width, sum((letter - 64) * 26**k for k, letter in places))
    return height * width
