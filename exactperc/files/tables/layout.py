"""Finding the table in a text: its separator, title, header and footer.

A line is passed over only if it cannot be a row of data. When that is in doubt the file is refused.
"""

import re
import sys
from copy import copy
from dataclasses import dataclass, field
from itertools import islice

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.files.tables.headers import find_header
from exactperc.files.tables.separators import find_separator
from exactperc.files.tables.shape import HEAD_ROWS, Shape, filled_length
from exactperc.files.tables.spelling import folded, is_number
from exactperc.files.tables.text import Cursor, Row

_FOOTER_LINES = 10

_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt"}
_AVERAGES = {"mean", "average"}  # At the end of a row, these are more likely to be classes.


@dataclass
class Layout:
    """`head` has the first rows of data, and `names` is empty for a column that has none."""

    separator: str
    names: list[str]
    stride: int
    head: list[Row]
    body: Cursor
    notes: list[str] = field(default_factory=list)


def find_layout(text: str, *, separator: str | None, header: bool | None, skip: int) -> Layout:
    top = Cursor(text)
    for _ in islice(top.lines(), min(skip, len(text))):
        pass
    top.drop_empty_end()
    stated, separator = separator, separator or find_separator(top)
    rows = _head(top, separator)
    if not rows:
        raise InputError("it has no rows")
    shape = Shape(rows, separator)
    if len(rows) == 1 and not any(shape.numeric):
        raise InputError("it has no rows of numbers")
    first, names = find_header(shape, header)
    if first == len(rows):
        raise InputError("it has no rows of numbers")
    if not stated and separator == "," and _may_be_one_column(rows, first):
        raise InputError(
            f"line {rows[first].line} could be two numbers, or one with a decimal comma: "
            "say which with --separator comma or --separator tab"
        )

    cells = names.cells if names else []
    width = max(shape.width, filled_length(cells))
    body = Cursor(text, rows[first].start, rows[first].line, top.stop)
    layout = Layout(separator, (cells + [""] * width)[:width], shape.stride, rows[first:], body)
    layout.stride = max(layout.stride, width)
    passed = [row for row in rows[:first] if names is None or row.line != names.line]
    layout.notes += _passed_over(passed, "above")
    if names and header is None and (any(map(is_number, cells)) or shape.has_known_word(names)):
        layout.notes.append(f"read line {names.line} as the header (--no-header makes it data)")
    layout.notes += _passed_over(_cut_footer(layout, shape), "below")
    return layout


def _head(top: Cursor, separator: str) -> list[Row]:
    """The first rows. If they are long there are fewer, down to a quarter."""
    rows, room = [], HEAD_ROWS
    for row in copy(top).rows(separator, strict=False):
        limits.require_within(len(row.cells), limits.COLUMNS, "the number of columns")
        rows.append(row._replace(cells=list(map(str.strip, row.cells))))
        room -= min(1 + len(row.cells) // 30, 4)
        if room <= 0:
            break
    return rows


def _may_be_one_column(rows: list[Row], first: int) -> bool:
    """Pairs of digits, as in 1,5. A single name above them, or a pair like 1,05, raises doubt."""
    lines, above = [",".join(row.cells) for row in rows[first:]], rows[first - 1]
    if not all(re.fullmatch("-?[0-9]+,[0-9]+", line) for line in lines):
        return False
    if above.line == rows[first].line - 1:
        return " " not in ", ".join(above.cells)
    return any(re.search("^-0,|,0[0-9]", line) for line in lines)


def _cut_footer(layout: Layout, shape: Shape) -> list[Row]:
    """Stop the body before any closing remarks, and refuse a row of totals."""
    body, footer = layout.body, list[Row]()
    for _ in range(_FOOTER_LINES):
        body.drop_empty_end()
        start = body.text.rfind("\n", 0, body.stop - 1) + 1
        last = Cursor(body.text, start, stop=body.stop).rows(layout.separator, strict=False)
        cells = [cell.strip() for row in last for cell in row.cells]
        if start <= body.start or not cells:
            break
        seen = {cell for row in layout.head if row.start != start for cell in row.cells}
        first, *rest = filled = list(filter(None, cells))
        summaries = [(first, _TOTALS | _AVERAGES), *((cell, _TOTALS) for cell in rest[-1:])]
        totals = [c for c, words in summaries if c not in seen and folded(c).rstrip(":") in words]
        # One word alone may be a row that was cut short, and an odd quote ends a longer cell.
        text = " ".join(filled)
        is_whole = cells[0] and (" " in text or text[0] in "`\x1a") and not text.count('"') % 2
        is_remark = (
            is_whole and first not in seen and shape.is_remark(Row(sys.maxsize, start, cells))
        )
        if not (totals or is_remark):
            break
        line = body.text.count("\n", 0, start) + 1
        if totals:
            raise InputError(f"line {line}, {quoted(totals[0])}, is a summary, not data: delete it")
        footer.insert(0, Row(line, start, cells))
        body.stop = start
    layout.head = [row for row in layout.head if row.start < body.stop]
    return footer


def _passed_over(rows: list[Row], where: str) -> list[str]:
    shown = [(row.line, " ".join(filter(None, row.cells))) for row in rows]
    return [f"passed over line {line}, {where} the data: {quoted(text)}" for line, text in shown]
