"""Finding the header and the first row of data, by the rules that docs/tables.md states."""

import re
from itertools import pairwise, takewhile

from exactperc.errors import InputError, quoted
from exactperc.files.tables.shape import Shape, is_name, starts_as_number
from exactperc.files.tables.spelling import folded, is_number
from exactperc.files.tables.text import SPACES, Row, ragged

_LABEL_NAMES = {"label", "labels", "class", "target", "outcome", "category", "species", "group"}
# It takes this many rows to show what a column never holds, and columns to rule out chance.
_TELLING = 8


def find_header(shape: Shape, header: bool | None) -> tuple[int, Row | None]:
    """Where among the shape's rows the data start, and the row of names if there is one."""
    rows = [_without_hash(row, shape.separator) for row in shape.rows]
    above = list(takewhile(lambda row: not shape.is_plainly_data(row), rows))
    named = [i for i, row in enumerate(above) if _has_names(row, shape)]
    if named and header is not False:
        best = max(named, key=lambda i: (_merit_as_names(above[i]), i))
        units = list(takewhile(lambda row: _is_units(row, shape), above[best + 1 :]))
        return best + 1 + len(units), above[best]

    first = next((i for i in range(len(rows)) if not _is_title(i, shape)), None)
    if first is None:
        raise InputError("it has no rows of numbers")
    row = rows[first]
    if _lacks_index_name(row, shape):
        return first + 1, row._replace(cells=["", *row.cells])
    if not shape.fits(row):
        advice = "; if it is a title, pass over it with --skip"
        raise ragged(row.line, shape.rows[first].cells, shape.stride, advice)
    header = _is_header(row, shape) if header is None else header
    if header is None:
        reason = "" if any(shape.numeric) else "the table is text alone, so "
        raise InputError(
            f"{reason}line {row.line}, {quoted(', '.join(row.cells))}, could be a header, a title "
            f"or a row of data: say which with --header or --no-header, or with --skip {row.line}"
        )
    return (first + 1, row) if header else (first, None)


def _has_names(row: Row, shape: Shape) -> bool:
    """Words above the numbers. If another word recurs, as y above y and n, it takes two."""
    numbers, names = shape.tally(row)
    if numbers or not shape.fits(row) or (shape.width > 1 and not any(row.cells[1:])):
        return False
    if shape.has_known_word(row):
        return names > 1 and not re.search(r"\b[0-9]", " ".join(row.cells))
    return 2 * names >= max(sum(shape.numeric), 1)


def _merit_as_names(row: Row) -> tuple[bool, int]:
    names = {cell for cell in row.cells if cell and cell[0] not in "([-"}
    return not any(map(starts_as_number, names)), len(names)


def _is_units(row: Row, shape: Shape) -> bool:
    """Words, a comment or a rule of dashes, between the header and the data."""
    if row.cells[0].startswith("#") and not shape.fits(row):
        return True
    if any(map(starts_as_number, row.cells)) or shape.has_known_word(row):
        return False
    return shape.tally(row)[1] > 0 or not "".join(row.cells).strip("-")


def _is_title(i: int, shape: Shape) -> bool:
    """A remark that is no header with too few names: it is one cell, a comment, or set apart."""
    row = shape.rows[i]
    cells = [cell for cell in row.cells if cell]
    if shape.separator == SPACES and len(cells) != shape.stride - 1:
        cells = [" ".join(cells)]
    is_comment = cells[0][0] == "#" and not shape.fits(_without_hash(row, shape.separator))
    return shape.is_remark(row) and (len(cells) == 1 or is_comment or shape.is_set_apart(row))


def _lacks_index_name(row: Row, shape: Shape) -> bool:
    """R's write.table has one name too few, since its first column numbers the rows."""
    column = shape.below(row, 0)
    counts = len(column) > 3 and column == [str(i + 1) for i in range(len(column))]
    return counts and len(row.cells) == shape.stride - 1 and not any(map(is_number, row.cells))


def _is_header(row: Row, shape: Shape) -> bool | None:
    """For a first row that is much like data. None means that it could be either."""
    cells, (numbers, names) = row.cells[: shape.width], shape.tally(row)
    if not any(shape.numeric):
        return None
    if shape.has_known_word(row):
        return None if names == 1 and not numbers else False
    classes = shape.below(row, shape.width - 1)
    if folded(cells[-1]) in _LABEL_NAMES and len(set(classes)) > 1:
        return True
    written = [cell for cell in cells if is_number(cell)]
    if written[:2] in (["0", "1"], ["0", "0"]) and _counts_from_zero(written):
        return _is_numbering(row, shape)
    has_new_class = not shape.numeric[-1] and 2 <= len(set(classes)) <= len(classes) / 2
    rises = len(written) > 1 and all((len(a), a) < (len(b), b) for a, b in pairwise(written))
    may_be_title = shape.separator == SPACES and shape.is_set_apart(row) and numbers < len(cells)
    return None if names or (has_new_class and rises) or may_be_title else False


def _counts_from_zero(cells: list[str]) -> bool:
    """As pandas numbers its columns. Joining frames starts the count again: 0, 1, 2, 0."""
    return all(b in ("0", str(int(a) + 1)) for a, b in pairwise(cells))


def _is_numbering(row: Row, shape: Shape) -> bool | None:
    """Whether 0, 1, 2, ... are names. They are if the columns hold another kind of thing."""
    first, last = shape.below(row, 0), shape.below(row, shape.width - 1)
    has_index = not row.cells[0] and all(map(_is_whole, first)) and len(set(first)) == len(first)
    is_above_words = is_number(row.cells[shape.width - 1]) and last and all(map(is_name, last))
    if has_index or is_above_words or shape.tally(row)[1]:
        return True

    # Otherwise it takes many rows to tell: all decimals, or all below the highest name.
    places = [j for j, cell in enumerate(row.cells) if is_number(cell)]
    run = [j for k, j in enumerate(places) if row.cells[j] == str(k)]
    columns = {row.cells[j]: shape.below(row, j) for j in run[-_TELLING:]}
    decimal = sum(not any(map(_is_whole, cells)) for cells in columns.values())
    lower = all(_is_whole(c) and float(c) < len(run) - 1 for c in columns[str(len(run) - 1)])
    if len(first) >= _TELLING and (
        (decimal > 1 and len(run) > 2) or (lower and len(run) >= _TELLING)
    ):
        return True
    is_new = len(run) > 1 and all(name not in cells for name, cells in columns.items())
    is_told = len(first) >= _TELLING or (decimal == len(run) and len(first) > 2)
    return None if len(run) > 3 or (is_new and is_told) else False


def _is_whole(cell: str) -> bool:
    return cell.removeprefix("-").isdecimal()


def _without_hash(row: Row, separator: str) -> Row:
    """np.savetxt writes its header as a comment."""
    first, *rest = row.cells
    if first == "#" and separator == SPACES and rest:
        return row._replace(cells=rest)
    return row._replace(cells=[first.removeprefix("# "), *rest])
