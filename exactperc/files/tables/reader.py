"""read_table: from a file of any of the formats to exact points and labels."""

import io
from collections.abc import Iterable
from dataclasses import replace
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc.errors import InputError, printable, quoted
from exactperc.exact.numbers import to_flag, to_integer
from exactperc.exact.points import Points, as_points
from exactperc.files.documents import read_bytes
from exactperc.files.output import AnyPath
from exactperc.files.tables.body import Body, missing, require_size
from exactperc.files.tables.columns import Choice, Column, choose
from exactperc.files.tables.layout import Layout, find_layout
from exactperc.files.tables.scaling import to_integers
from exactperc.files.tables.spelling import COMMA, POINT, folded, is_number
from exactperc.files.tables.table import Table
from exactperc.files.tables.text import SPACES
from exactperc.files.text import decode

FILE_BYTES = 2**31

_MARKS = {None: None, "point": POINT, ".": POINT, "comma": COMMA, ",": COMMA}
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
_INDEX_NAMES = {"id", "index", "idx", "row", "no", "nr", "#"}


def read_table(
    path: AnyPath,
    *,
    label: Column | None = -1,
    ignore: Column | Iterable[Column] = (),
    drop_missing: bool = False,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    skip: int | str | None = None,
    sheet: Column | None = None,
    match_case: bool = False,
) -> Table:
    """Read delimited text, an .xlsx workbook or an .npy array; `"-"` is standard input.

    A column is a name, or a number from 1. `label` is the last column by default, and None makes
    every column a coordinate. `header`, `separator` ("tab", "space" or a character), `decimal`
    ("point" or "comma"), `skip` and `sheet` are needed only where the file leaves room for doubt.
    """
    if decimal not in _MARKS:
        raise InputError(f"decimal must be point or comma, not {quoted(decimal)}")
    separator = _to_separator(separator)
    header = None if header is None else to_flag(header, "header")
    skip = to_integer(skip or 0, "skip", least=0)
    data = read_bytes(path, FILE_BYTES)
    try:
        is_workbook = data.startswith(b"PK\x03\x04")
        if sheet is not None and not is_workbook:
            raise InputError("--sheet applies only to an .xlsx workbook")
        if data.startswith(b"\x93NUMPY"):
            return _from_array(_load_array(data), label, ignore, drop_missing)
        if is_workbook:
            from exactperc.files.tables.workbooks import read_sheet

            (text, true_decimals, notes), separator = read_sheet(data, sheet), "\t"
        else:
            text, true_decimals, notes = decode(data, "the file"), False, []
        del data

        layout = find_layout(text, separator=separator, header=header, skip=skip)
        body = _read_body(layout, label, ignore, drop_missing)
        mark = _MARKS[decimal] or (None if true_decimals else _decimal_mark(layout, body))
        notes += layout.notes + body.settle_doubts(mark)
        del text, layout

        labels = None
        if body.choice.label is not None:
            labels, merged = body.classes.labels(
                np.concatenate(body.codes), decimal_comma=mark == COMMA, match_case=match_case
            )
            notes += merged
        values, scales = to_integers(body.parts, body.choice.coordinate_names)
        points = Points(values, tuple(scales))
        return _table(points, labels, body.choice, np.concatenate(body.kept), notes)
    except InputError as error:
        name = "standard input" if path == "-" else printable(path)
        raise type(error)(f"{name}: {error}") from None


def _to_separator(given: str | None) -> str | None:
    separator = None if given is None else _SEPARATORS.get(given, given)
    if separator is None or (len(separator) == 1 and separator in "\t ,;|:~^!@&"):
        return separator
    raise InputError(f"separator must be tab, space or one of ,;|:~^!@&, not {quoted(given)}")


def _read_body(
    layout: Layout, label: Column | None, ignore: Column | Iterable[Column], drop_missing: bool
) -> Body:
    width = len(layout.names)
    rows = [row.cells for row in layout.head if len(row.cells) >= width]
    unnamed = [j for j, name in enumerate(layout.names) if not name]
    empty = [j for j in unnamed if rows and not any(cells[j] for cells in rows)]
    first = [cells[0] for cells in rows]
    has_index = layout.names[0] in ("", "Unnamed: 0") and any(layout.names) and 0 not in empty
    choice = choose(layout.names, label, ignore, [*empty, 0] if has_index else empty)

    if has_index and 0 not in (choice.label, *choice.ignored):
        measured = any(is_number(cell) and not cell.isdigit() for cell in first)
        if measured or len(set(first)) < len(first):
            raise InputError(
                "column 1 has no name in the header: give it one, or leave it out with --ignore 1"
            )
        layout.notes.append("left out column 1, an index with no name")
    if choice.coordinates[0] == 0 and folded(layout.names[0]) in _INDEX_NAMES:
        layout.notes.append(f"{choice.describe(0)} is a coordinate; --ignore 1 leaves it out")

    body = Body(choice, [j for j in empty if j not in choice.ignored], drop_missing)
    for block in layout.body.blocks(layout.separator, width, layout.stride):
        body.add(block)
    if not body.rows:
        raise InputError("it has no rows of numbers")
    return body


def _decimal_mark(layout: Layout, body: Body) -> int | None:
    """The mark that the file's unambiguous numbers agree on, if there is one."""
    if body.sure or COMMA in body.doubts or layout.separator == ";":
        return next(iter(body.sure)) if len(body.sure) == 1 else None
    if layout.separator == "\t" and body.doubts:
        # Spreadsheets write tabs too, and there 987 beside 1.234 may be a count.
        for j in body.choice.coordinates:
            cells = [row.cells[j].lstrip("+-") for row in layout.head]
            if any("." in cell for cell in cells) and any(
                cell.isdigit() and 2 <= len(cell) <= 3 for cell in cells
            ):
                return None
    return POINT


def _load_array(data: bytes) -> NDArray[Any]:
    try:
        array: NDArray[Any] = np.load(io.BytesIO(data), allow_pickle=False)
    except (ValueError, MemoryError, OverflowError, SyntaxError, TokenError, TypeError) as error:
        raise InputError(f"it is not a usable .npy array: {quoted(str(error))}") from None
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2):
        raise InputError(
            f"it must be a table of real numbers, not {array.dtype.name} with shape {array.shape}"
        )
    return array if array.ndim == 2 else array[:, None]


def _from_array(
    array: NDArray[Any], label: Column | None, ignore: Column | Iterable[Column], drop_missing: bool
) -> Table:
    require_size(*array.shape)
    choice = choose([""] * array.shape[1], label, ignore)
    finite = np.isfinite(array)
    finite[:, list(choice.ignored)] = True
    faults = np.argwhere(~finite & ~np.isnan(array) if drop_missing else ~finite)
    for i, j in faults[:1].tolist():
        place = f"row {i + 1}, {choice.describe(j)}"
        raise missing(place) if np.isnan(array[i, j]) else InputError(f"{place} is infinite")
    kept = finite.all(axis=1)
    labels = None if choice.label is None else array[kept, choice.label]
    return _table(as_points(array[np.ix_(kept, choice.coordinates)]), labels, choice, kept, [])


def _table(
    points: Points,
    labels: NDArray[Any] | None,
    choice: Choice,
    kept: NDArray[np.bool_],
    notes: list[str],
) -> Table:
    dropped = np.flatnonzero(~kept)
    if not kept.any():
        raise InputError("every row has a missing value" if len(kept) else "it has no rows")
    if len(dropped):
        shown = ", ".join(map(str, dropped[:20] + 1)) + (", ..." if len(dropped) > 20 else "")
        notes.append(f"left out {len(dropped):,} of {len(kept):,} rows for missing values: {shown}")
    names = choice.coordinate_names
    label = None if choice.label is None else choice.names[choice.label]
    rows = np.flatnonzero(kept)
    return Table(replace(points, columns=names), labels, names, label, rows, tuple(notes))
