"""Telling a title, a header and a row of units from the first row of data."""

import re
from itertools import pairwise

from exactperc.errors import InputError, quoted
from exactperc.files.tables.shape import Shape
from exactperc.files.tables.spelling import folded, is_missing, is_number
from exactperc.files.tables.text import SPACES, Row, ragged

_STARTS_AS_NUMBER = re.compile(r"\W*[0-9]")
_FAILED_NUMBER = re.compile(r"[+-]?(inf|infinity|∞)|#[A-Z/0]+[!?]", re.IGNORECASE)
_LABEL_NAMES = {"label", "labels", "class", "target", "outcome", "category", "species", "group"}
_SKIP = "; if it is a title, pass over it with --skip"


def find_header(
    rows: list[Row], shape: Shape, separator: str, header: bool | None
) -> tuple[int, Row | None]:
    """Where the data start, and the row of names if there is one."""
    solid = next((i for i, row in enumerate(rows) if shape.is_data(row)), len(rows))
    above = [_without_hash(row, separator) for row in rows[:solid]]
    candidates = [i for i, row in enumerate(above) if _could_be_names(row, shape)]
    if candidates and header is not False:
        best = max(candidates, key=lambda i: (_merit_as_names(above[i]), i))
        first = best + 1
        while first < solid and _is_units(rows[first], shape):
            first += 1
        return first, above[best]

    first = 0
    while first < solid and _is_title(rows[first], rows[first + 1 :][:1], shape, separator):
        first += 1
    if first == len(rows):
        return first, None
    row = _without_hash(rows[first], separator)
    if not shape.fits(row):
        counting = [str(i + 1) for i in range(len(rows) - first - 1)]
        if _may_omit_index(row, shape) and shape.below(row, 0) == counting and len(counting) > 3:
            return first + 1, row._replace(cells=["", *row.cells])
        raise ragged(row.line, rows[first].cells, shape.stride, _SKIP)
    if header is None and separator == SPACES and _stands_alone(rows[first:], shape):
        raise InputError(
            f"line {row.line}, {quoted(' '.join(row.cells))}, could be a title or a row of data: "
            f"say which with --skip {row.line} or --no-header"
        )
    if _reads_as_names(row, shape) if header is None else header:
        return first + 1, row
    return first, None


def _could_be_names(row: Row, shape: Shape) -> bool:
    numbers, words = shape.tally(row)
    filled = sum(map(bool, row.cells))
    wide = filled >= min(2, sum(shape.numeric) + len(shape.words(row))) or row.cells[0] == ""
    failed = sum(map(bool, map(_FAILED_NUMBER.fullmatch, row.cells)))
    named = 2 * words >= sum(shape.numeric) and words > failed
    return shape.fits(row) and not numbers and named and wide and not shape.has_known_class(row)


def _merit_as_names(row: Row) -> tuple[bool, int]:
    names = {cell for cell in row.cells if cell and cell[0] not in "([" and not is_missing(cell)}
    return not any(map(_STARTS_AS_NUMBER.match, names)), len(names)


def _is_units(row: Row, shape: Shape) -> bool:
    """Words between the header and the data, or a rule of dashes."""
    if row.cells[0].startswith("#") and not shape.fits(row):
        return True
    if any(map(_STARTS_AS_NUMBER.match, row.cells)) or shape.has_known_class(row):
        return False
    return shape.tally(row)[1] > 0 or not "".join(row.cells).strip("-")


def _is_title(row: Row, following: list[Row], shape: Shape, separator: str) -> bool:
    cells = [cell for cell in row.cells if cell]
    if not is_prose(" ".join(cells)) or shape.has_known_class(row):
        return False
    if len(cells) == 1:
        return True
    set_apart = any(other.line > row.line + 1 for other in following)
    if separator == SPACES and set_apart and shape.tally(row)[1] > shape.tally(row)[0]:
        return True
    has_numbers = separator != SPACES and any(map(is_number, cells[1:]))
    if has_numbers or shape.fits(_without_hash(row, separator)):
        return False
    if set_apart or cells[0][0] == "#":
        return True
    return not _may_omit_index(row, shape) and (separator == SPACES or 2 * len(cells) < shape.width)


def _stands_alone(rows: list[Row], shape: Shape) -> bool:
    """Whether the first row is set apart, with a word of its own: "Survey 2020" above "yes 7"."""
    gaps = [below.line - row.line for row, below in pairwise(rows[:3])]
    has_own_word = bool(shape.words(rows[0])) and not shape.has_known_class(rows[0])
    return len(gaps) == 2 and gaps[0] > gaps[1] and (has_own_word or shape.tally(rows[0])[1] > 0)


def _may_omit_index(row: Row, shape: Shape) -> bool:
    """R's write.table has one name too few, since its first column numbers the rows."""
    column = shape.below(row, 0)
    numbered = all(map(str.isdigit, column)) and len(set(column)) == len(column)
    return len(row.cells) == shape.stride - 1 and numbered


def is_prose(text: str) -> bool:
    """Not numbers with another separator, nor a missing value."""
    words, numbers = re.findall(r"[^\W\d]{2,}", text), re.findall(r"[0-9][0-9.]*", text)
    numeric = _STARTS_AS_NUMBER.match(text) and len(numbers) >= len(words)
    return not (numeric or is_missing(text) or is_number(text))


def _reads_as_names(row: Row, shape: Shape) -> bool:
    """Whether a first row that is like data is a header: years, or 0, 1, 2 as pandas writes."""
    cells = row.cells[: shape.width]
    if any(map(_FAILED_NUMBER.fullmatch, cells)):
        return False
    if shape.has_known_class(row):
        # A column can share its name with a class, as y does above the labels y and n.
        numbers_there, words_there = shape.tally(row)
        if numbers_there or not words_there or re.search(r"\b[0-9]", " ".join(cells)):
            return False
        if words_there > 1:
            return True
    numbers = [cell for cell in cells if is_number(cell)]
    words = [j for j, cell in enumerate(cells) if not is_number(cell) and not is_missing(cell)]
    counts = len(numbers) >= 2 and numbers == [str(i) for i in range(len(numbers))]
    named = [j for j in words if folded(cells[j]) in _LABEL_NAMES]
    if named and len(set(shape.below(row, named[-1]))) > 1:
        return True
    if counts and len(numbers) > 2 and (not cells[0] or shape.tally(row)[1]):
        return True

    last = shape.below(row, shape.width - 1)
    odd_one_out = cells[-1] not in last and 2 <= len(set(last)) <= len(last) / 2
    rising = all((len(a), a) < (len(b), b) for a, b in pairwise(numbers)) and len(numbers) > 1
    column = shape.below(row, 0)
    measured = len(column) >= 8 and not any(cell.lstrip("+-").isdigit() for cell in column)
    if counts and len(numbers) > 2 and measured and odd_one_out:
        return True
    suspect = (counts and (len(numbers) > 3 or measured or odd_one_out)) or (
        rising and odd_one_out and bool(words)
    )
    if suspect or shape.tally(row)[1]:
        raise InputError(
            f"line {row.line}, {quoted(', '.join(cells))}, could be a header or a row of data: "
            "say which with --header or --no-header"
        )
    return False


def _without_hash(row: Row, separator: str) -> Row:
    """np.savetxt writes its header as a comment."""
    first, *rest = row.cells
    if first == "#" and separator == SPACES and rest:
        return row._replace(cells=rest)
    return row._replace(cells=[first.removeprefix("# "), *rest])
