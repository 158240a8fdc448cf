"""Finding the table in a text: its separator, title, header and footer.

A line is passed over only if it cannot be a row of data. When that is in doubt the file is refused.
"""

import re
from copy import copy
from dataclasses import dataclass, field
from itertools import islice

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.files.tables.headers import find_header, is_prose
from exactperc.files.tables.separators import find_separator
from exactperc.files.tables.shape import HEAD_ROWS, Shape, filled_length
from exactperc.files.tables.spelling import folded, is_number
from exactperc.files.tables.text import SPACES, Cursor, Row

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
    shape = Shape(rows)
    first, names = find_header(rows, shape, separator, header)
    if first == len(rows) or not any(shape.numeric):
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
    if names and header is None and (any(map(is_number, cells)) or shape.has_known_class(names)):
        layout.notes.append(f"read line {names.line} as the header (--no-header makes it data)")
    layout.notes += _passed_over(_cut_footer(layout), "below")
    return layout


def _head(top: Cursor, separator: str) -> list[Row]:
    """The first rows, or fewer of them if they are long."""
    rows, room = [], HEAD_ROWS
    for row in copy(top).rows(separator, strict=False):
        limits.require_within(len(row.cells), limits.COLUMNS, "the number of columns")
        rows.append(row._replace(cells=list(map(str.strip, row.cells))))
        room -= min(1 + len(row.cells) // 30, 8)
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


def _cut_footer(layout: Layout) -> list[Row]:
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
        first, *rest = filter(None, cells)
        totals = [cell for cell in (first, *rest[-1:]) if folded(cell).rstrip(":") in _TOTALS]
        totals += [first] * (folded(first).rstrip(":") in _AVERAGES)
        totals = [word for word in totals if word not in seen]
        if not totals and (first in seen or not _is_remark(cells, layout)):
            break
        line = body.text.count("\n", 0, start) + 1
        if totals:
            raise InputError(f"line {line}, {quoted(totals[0])}, is a summary, not data: delete it")
        footer.insert(0, Row(line, start, cells))
        body.stop = start
    layout.head = [row for row in layout.head if row.start < body.stop]
    return footer


def _is_remark(cells: list[str], layout: Layout) -> bool:
    text = " ".join(filter(None, cells))
    if not is_prose(text) or not cells[0] or text.count('"') % 2:
        return False
    if text.startswith(("# ", "```", "\x1a")):
        return True
    if layout.separator == SPACES:
        return len(cells) != layout.stride and not any(map(is_number, cells[:2]))
    return (
        " " in text and filled_length(cells) < len(layout.names) and not any(map(is_number, cells))
    )


def _passed_over(rows: list[Row], where: str) -> list[str]:
    shown = [(row.line, " ".join(filter(None, row.cells))) for row in rows]
    return [f"passed over line {line}, {where} the data: {quoted(text)}" for line, text in shown]
