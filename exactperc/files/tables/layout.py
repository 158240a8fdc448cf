"""Finding the table in a text: its separator, title, header and footer.

A line is passed over only if it cannot be a row of data. When that is in doubt the file is refused.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice, pairwise

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.files.tables.spelling import folded, is_missing, is_number
from exactperc.files.tables.text import SPACES, Cursor, Row, ragged

HEAD_ROWS = 100
_TYPICAL_ROWS = 12
_FOOTER_LINES = 10

_SEPARATORS = ("\t", ";", "|", ",", SPACES)
_DIGIT = re.compile("[0-9]")
_STARTS_AS_NUMBER = re.compile(r"\W*[0-9]")
_UNSPLIT = re.compile(r"[0-9][,;|\t]|[,;|\t] *[-+.]?[0-9]|[0-9] +[-+.]?[0-9]")
_LABEL_NAMES = {"label", "labels", "class", "target", "outcome", "category", "species", "group"}
_TOTALS = {"total", "totals", "grand total", "sum", "mean", "average", "summe", "gesamt"}
_SKIP = "; if it is a title, pass over it with --skip"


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
    separator = separator or _find_separator(text, top)
    rows = _head(text, top, separator)
    if not rows:
        raise InputError("it has no rows")
    shape = _Shape(rows)
    limits.require_within(shape.stride, limits.COLUMNS, "the number of columns")
    first, names = _find_header(rows, shape, separator, header)
    if first == len(rows):
        raise InputError("it has no rows of numbers")

    cells = names.cells if names else []
    width = max(shape.width, _filled_length(cells))
    body = Cursor(text, rows[first].start, rows[first].line)
    layout = Layout(separator, (cells + [""] * width)[:width], shape.stride, rows[first:], body)
    layout.stride = max(layout.stride, width)
    passed = [row for row in rows[:first] if names is None or row.line != names.line]
    layout.notes += _passed_over(passed, "above")
    layout.notes += _passed_over(_cut_footer(layout), "below")
    return layout


def _head(text: str, top: Cursor, separator: str) -> list[Row]:
    """The first rows, or fewer of them if they are long."""
    rows, room = [], HEAD_ROWS
    for row in Cursor(text, top.start, top.line).rows(separator, strict=False):
        rows.append(row._replace(cells=list(map(str.strip, row.cells))))
        room -= min(1 + len(row.cells) // 30, 8)
        if room <= 0:
            break
    return rows


def _find_separator(text: str, top: Cursor) -> str:
    """The one that cuts typical lines evenly, and leaves the fewest numbers run together."""
    head = islice(filter(str.strip, Cursor(text, top.start).lines()), HEAD_ROWS)
    lines = [line for line in head if _DIGIT.search(line) or "true" in line.lower()]
    lines = lines[-_TYPICAL_ROWS:]
    sample = "".join(lines[-3:] if sum(map(len, lines)) > 2**16 else lines)

    def faults(separator: str) -> tuple[bool, int]:
        try:
            rows = [row.cells for row in Cursor(sample).rows(separator, strict=False)]
        except InputError:
            return True, len(sample)
        width = _commonest([len(row) for row in rows])
        distinct = [Counter(row[:50]) for row in rows if len(row) == width]
        unsplit = sum(
            count
            for cells in distinct
            for cell, count in cells.items()
            if _UNSPLIT.search(cell) and not is_number(cell.strip())
        )
        return width < 2, unsplit + len(rows) - len(distinct)

    present = [separator for separator in _SEPARATORS if separator in sample]
    if "\t" in present and SPACES not in present:
        present.append(SPACES)
    return min(present, key=faults) if len(present) > 1 else (present or [","])[0]


class _Shape:
    """What the rows of data look like, judged by the last rows of the head that hold a number."""

    def __init__(self, rows: list[Row]) -> None:
        numeric = [row.cells for row in rows if any(map(is_number, row.cells))]
        typical = (numeric or [rows[-1].cells])[-_TYPICAL_ROWS:]
        self.stride = _commonest([len(cells) for cells in typical])
        typical = [cells for cells in typical if len(cells) == self.stride]
        self.width = max(map(_filled_length, typical))
        columns = islice(zip(*reversed(typical), strict=True), self.width)
        self.numeric = [_mostly_numbers(column) for column in columns]
        self.rows = rows

    def tally(self, row: Row) -> tuple[int, int]:
        """How many numbers, and how many words, the row has where numbers belong."""
        cells = [cell for cell, numeric in zip(row.cells, self.numeric, strict=False) if numeric]
        numbers = sum(map(is_number, cells))
        return numbers, len(cells) - numbers - sum(map(is_missing, cells))

    def fits(self, row: Row) -> bool:
        return len(row.cells) >= self.width and _filled_length(row.cells) <= self.stride

    def is_data(self, row: Row) -> bool:
        numbers, words = self.tally(row)
        return self.fits(row) and not words and 2 * numbers > sum(self.numeric)

    def below(self, row: Row, j: int) -> list[str]:
        others = (other.cells for other in self.rows if other.line > row.line)
        return [cells[j] for cells in others if j < len(cells) and cells != row.cells]

    def words(self, row: Row) -> list[int]:
        """The columns of words in which this row has one."""
        pairs = enumerate(zip(row.cells, self.numeric, strict=False))
        return [j for j, (cell, numeric) in pairs if not numeric and not is_missing(cell)]

    def has_known_class(self, row: Row) -> bool:
        return any(folded(row.cells[j]) in map(folded, self.below(row, j)) for j in self.words(row))


def _find_header(
    rows: list[Row], shape: _Shape, separator: str, header: bool | None
) -> tuple[int, Row | None]:
    """Where the data start, and the row of names if there is one."""
    solid = next((i for i, row in enumerate(rows) if shape.is_data(row)), len(rows))
    above = [_without_hash(row) for row in rows[:solid]]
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
    row = _without_hash(rows[first])
    if not shape.fits(row):
        # R's write.table gives no name to the column of row names.
        counting = [str(i + 1) for i in range(len(rows) - first - 1)]
        if len(row.cells) == shape.stride - 1 and shape.below(row, 0) == counting:
            return first + 1, row._replace(cells=["", *row.cells])
        raise ragged(row.line, rows[first].cells, shape.stride, _SKIP)
    if _reads_as_names(row, shape) if header is None else header:
        return first + 1, row
    return first, None


def _could_be_names(row: Row, shape: _Shape) -> bool:
    numbers, words = shape.tally(row)
    filled = sum(map(bool, row.cells))
    wide = filled >= min(2, sum(shape.numeric) + len(shape.words(row))) or row.cells[0] == ""
    named = 2 * words >= sum(shape.numeric) and words > 0
    return shape.fits(row) and not numbers and named and wide and not shape.has_known_class(row)


def _merit_as_names(row: Row) -> tuple[bool, int]:
    names = {cell for cell in row.cells if cell and cell[0] not in "([" and not is_missing(cell)}
    return not any(map(_STARTS_AS_NUMBER.match, names)), len(names)


def _is_units(row: Row, shape: _Shape) -> bool:
    """Words between the header and the data, or a rule of dashes."""
    has_digits = any(map(_STARTS_AS_NUMBER.match, row.cells))
    is_comment = row.cells[0].startswith("#") and not shape.fits(row)
    return is_comment or not (has_digits or shape.has_known_class(row) or not shape.tally(row)[1])


def _is_title(row: Row, following: list[Row], shape: _Shape, separator: str) -> bool:
    cells = [cell for cell in row.cells if cell]
    if not _is_prose(" ".join(cells)) or shape.has_known_class(row):
        return False
    if len(cells) == 1:
        return True
    if shape.fits(row) or any(map(is_number, cells[1:] if separator != SPACES else ())):
        return False
    set_apart = any(other.line > row.line + 1 for other in following)
    return set_apart or separator == SPACES or cells[0][0] == "#" or 2 * len(cells) < shape.width


def _is_prose(text: str) -> bool:
    """Not numbers with another separator, nor a missing value."""
    words, numbers = re.findall(r"[^\W\d]{2,}", text), re.findall(r"[0-9][0-9.]*", text)
    numeric = _STARTS_AS_NUMBER.match(text) and len(numbers) >= len(words)
    return not (numeric or is_missing(text) or is_number(text))


def _reads_as_names(row: Row, shape: _Shape) -> bool:
    """Whether a first row that holds numbers is a header: years, or 0, 1, 2 as pandas writes."""
    if shape.has_known_class(row):
        return False
    cells = row.cells[: shape.width]
    numbers = [cell for cell in cells if is_number(cell)]
    words = [cell for cell in cells if not is_number(cell) and not is_missing(cell)]
    counts = len(numbers) >= 2 and numbers == [str(i) for i in range(len(numbers))]
    if any(folded(word) in _LABEL_NAMES for word in words):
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


def _cut_footer(layout: Layout) -> list[Row]:
    """Stop the body before any closing remarks, and refuse a row of totals."""
    body, footer = layout.body, list[Row]()
    for _ in range(_FOOTER_LINES):
        end = body.stop
        while end > body.start and body.text[end - 1] in "\n " + layout.separator:
            end -= 1
        start = body.text.rfind("\n", 0, end) + 1
        last = Cursor(body.text, start, stop=body.stop).rows(layout.separator, strict=False)
        cells = [cell.strip() for row in last for cell in row.cells]
        if start <= body.start or not cells:
            break
        word = next(filter(None, cells))
        others = (row.cells for row in layout.head if row.start != start)
        if any(word in other[: cells.index(word) + 1] for other in others):
            break
        is_total = folded(word).rstrip(":") in _TOTALS
        if not is_total and not _is_remark(cells, layout):
            body.stop = body.text.index("\n", end) + 1
            break
        line = body.text.count("\n", 0, start) + 1
        if is_total:
            raise InputError(f"line {line}, {quoted(word)}, is a summary and not data: delete it")
        footer.insert(0, Row(line, start, cells))
        body.stop = start
    layout.head = [row for row in layout.head if row.start < body.stop]
    return footer


def _is_remark(cells: list[str], layout: Layout) -> bool:
    text = " ".join(filter(None, cells))
    if not _is_prose(text) or not cells[0] or text.count('"') % 2:
        return False
    if text.startswith(("# ", "```", "\x1a")):
        return True
    if layout.separator == SPACES:
        return len(cells) != layout.stride and not any(map(is_number, cells[:2]))
    return (
        " " in text and _filled_length(cells) < len(layout.names) and not any(map(is_number, cells))
    )


def _passed_over(rows: list[Row], where: str) -> list[str]:
    shown = [(row.line, " ".join(filter(None, row.cells))) for row in rows]
    return [f"passed over line {line}, {where} the data: {quoted(text)}" for line, text in shown]


def _without_hash(row: Row) -> Row:
    """np.savetxt writes its header as a comment."""
    first, *rest = row.cells
    if first.startswith("# "):
        return row._replace(cells=[first[2:], *rest])
    return row


def _mostly_numbers(column: tuple[str, ...]) -> bool:
    """A tie goes to the first cell given, since words above numbers are names."""
    votes = [is_number(cell) for cell in islice((c for c in column if not is_missing(c)), 5)]
    return bool(votes) and 2 * sum(votes) + votes[0] > len(votes)


def _filled_length(cells: list[str]) -> int:
    return next((len(cells) - k for k, cell in enumerate(reversed(cells)) if cell), 0)


def _commonest(values: list[int]) -> int:
    """A tie goes to the last."""
    return Counter(reversed(values)).most_common(1)[0][0] if values else 0
