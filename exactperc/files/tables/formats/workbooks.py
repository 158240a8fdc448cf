"""One sheet of a workbook, as tab-separated text whose lines and columns are the sheet's own."""

import csv
import io
from collections.abc import Callable
from typing import Any, NamedTuple

from exactperc.errors import InputError, quoted
from exactperc.files.tables.body import Cells
from exactperc.files.tables.columns import Column, find
from exactperc.files.tables.formats.delimited import TextOptions, read_delimited
from exactperc.files.tables.shape import HEAD_ROWS
from exactperc.files.tables.spelling import is_number


class Sheet(NamedTuple):
    """`rows` start at A1, and hidden rows and columns count from 1.

    `unsaved` names a cell whose formula has no value that was ever calculated.
    """

    rows: list[list[Any]]
    hidden_rows: list[range]
    hidden_columns: list[range]
    unsaved: str | None


class Book(NamedTuple):
    names: list[str]
    visible: list[str]
    load: Callable[[str], Sheet]


def read_sheet(book: Book, wanted: Column | None, given: TextOptions) -> Cells:
    if wanted is None:
        name, sheet = _only_table(book)
    else:
        sheet = book.load(name := book.names[find(wanted, book.names, "sheet")])
    if sheet.unsaved:
        raise InputError(
            f"the formula in cell {sheet.unsaved} of the sheet {quoted(name)} has not been "
            "calculated: open the workbook in a spreadsheet, recalculate and save it first; "
            "or delete the formula"
        )
    cells = read_delimited(_as_text(sheet.rows), given._replace(separator="\t"))
    if any(type(cell) is float and cell % 1 for row in sheet.rows for cell in row):
        cells.separator = None  # Some points in the text are ours, and say nothing of its author's.
    is_chosen = wanted is None and len(book.names) > 1
    cells.notes[:0] = [f"read the sheet {quoted(name)}, of {len(book.names)}"] * is_chosen
    cells.notes += _notes(sheet, cells)
    return cells


def letters(number: int) -> str:
    """A column as a spreadsheet names it: 1 is A, and 27 is AA."""
    return letters((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number else ""


def _only_table(book: Book) -> tuple[str, Sheet]:
    """The one visible sheet with numbers in it, or else the one with anything in it."""
    tables, others = [], []
    for name in book.visible:
        sheet = book.load(name)
        if sheet.unsaved or any(is_number(_spelled(cell)) for row in sheet.rows for cell in row):
            tables.append((name, sheet))
        elif any(map(any, sheet.rows)):
            others.append((name, sheet))
        if len(tables) > 1:
            break
    found = tables or others
    if len(found) > 1:
        both = " and ".join(quoted(name) for name, _ in found[:2])
        raise InputError(f"the sheets {both} both hold data: choose one with --sheet")
    if not found:
        raise InputError("it has no rows")
    return found[0]


def _notes(sheet: Sheet, cells: Cells) -> list[str]:
    """What someone who looks at the sheet would not expect."""
    notes, head = [], [cells.header, *cells.head[:HEAD_ROWS]]
    first = next((j + 1 for j, column in enumerate(zip(*head, strict=False)) if any(column)), 1)
    if first > 1:
        notes.append(f"the table starts in column {letters(first)}, which is column {first} here")
    for kind, spans, start, end, name in (
        ("rows", sheet.hidden_rows, 1, len(sheet.rows), str),
        ("columns", sheet.hidden_columns, first, len(cells.header), letters),
    ):
        hidden = [
            n for span in spans for n in range(max(span.start, start), min(span.stop, end + 1))
        ]
        if hidden:
            shown = ", ".join(map(name, hidden[:20])) + ", ..." * (len(hidden) > 20)
            notes.append(f"the sheet has hidden {kind}, which were read like the others: {shown}")
    return notes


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
    return " ".join(str(cell).replace("\0", "\N{REPLACEMENT CHARACTER}").split())
