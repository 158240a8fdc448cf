"""Workbooks that are zip archives, .xlsx and .ods. calamine reads the values.

It takes an archive at its word, holds the whole rectangle between a sheet's far corners, and copies
a shared text for each cell that uses it. So `xlsx` and `ods` measure it first. They also find what
calamine does not report: hidden rows and columns, and formulas that have no value.
"""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.files.tables.formats import ods, xlsx
from exactperc.files.tables.formats.workbooks import Book, Sheet

UNPACKED_BYTES = 2**29
SHEET_CELLS = 50_000_000
SHARED_TEXT = 2**32

_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, EOFError, OSError)


def open_archive(data: bytes) -> Book:
    with _damage_refused():
        parts = _unpacked(data)
        if "xl/workbook.xml" in parts:
            area, text = xlsx.extent(parts)
            inspect = xlsx.inspect
        elif parts.get("mimetype", b"").startswith(ods.MIMETYPE):
            area, text = ods.extent(parts)
            inspect = ods.inspect
            parts["content.xml"] = ods.without_errors(parts["content.xml"])
        else:
            raise InputError(
                "it is an archive, but no .xlsx or .ods workbook: unpack or convert it"
            )
        limits.require_within(area, SHEET_CELLS, "the number of cells a sheet spans")
        limits.require_within(text, SHARED_TEXT, "the longest text times the text cells")
        book = CalamineWorkbook.from_filelike(_stored(parts))

    def load(name: str) -> Sheet:
        with _damage_refused():
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            rows = (
                sheet.to_python(skip_empty_area=False, preserve_errors=True) if sheet.start else []
            )
            # Errors are missing values, but a column of them must not pass for an empty one.
            rows = [["#N/A" if type(c) is CellError else c for c in row] for row in rows]
            return Sheet(rows, *inspect(parts, name))

    wanted = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    visible = [each.name for each in book.sheets_metadata if (each.typ, each.visible) == wanted]
    return Book(book.sheet_names, visible, load)


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, LookupError, RuntimeError, ValueError) as error:
        raise InputError(
            f"it is not a usable .xlsx or .ods workbook: {quoted(str(error))}"
        ) from None


def _unpacked(data: bytes) -> dict[str, bytes]:
    parts = {}
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        size = sum(member.file_size for member in packed.infolist())
        limits.require_within(size, UNPACKED_BYTES, "the workbook's unpacked size in bytes")
        for member in packed.infolist():
            with packed.open(member) as stream:
                parts[member.filename] = stream.read(member.file_size)
    return parts


def _stored(parts: dict[str, bytes]) -> io.BytesIO:
    """An archive of just the bytes that were checked."""
    stored = io.BytesIO()
    with zipfile.ZipFile(stored, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    stored.seek(0)
    return stored
