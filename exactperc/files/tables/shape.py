"""What the rows of data in a file look like, and so which lines cannot be data."""

import re
from collections import Counter
from itertools import islice

from exactperc.files.tables.spelling import folded, is_missing, is_number, is_word
from exactperc.files.tables.text import SPACES, Row

HEAD_ROWS = 100
TYPICAL_ROWS = 12
_WORD_COLUMNS = 20


class Shape:
    """Judged by the last rows of the head that hold a number, if the table has such rows.

    A row has `stride` cells, of which any past `width` are empty.
    """

    def __init__(self, rows: list[Row], separator: str) -> None:
        self.rows, self.separator = rows, separator
        typical = [row.cells for row in rows if any(map(is_number, row.cells))]
        typical = (typical or [row.cells for row in rows])[-TYPICAL_ROWS:]
        self.stride = commonest(list(map(len, typical)))
        typical = [cells for cells in typical if len(cells) == self.stride]
        self.width = max(map(filled_length, typical))
        columns = islice(zip(*reversed(typical), strict=True), self.width)
        self.numeric = list(map(_mostly_numbers, columns))

    def fits(self, row: Row) -> bool:
        return len(row.cells) >= self.width and filled_length(row.cells) <= self.stride

    def tally(self, row: Row) -> tuple[int, int]:
        """How many numbers, and how many names, the row has where numbers belong."""
        cells = [cell for cell, numeric in zip(row.cells, self.numeric, strict=False) if numeric]
        others = [cell for cell in cells if not is_number(cell)]
        return len(cells) - len(others), sum(map(is_name, others))

    def is_plainly_data(self, row: Row) -> bool:
        numbers, names = self.tally(row)
        return self.fits(row) and not names and 2 * numbers > sum(self.numeric)

    def is_set_apart(self, row: Row) -> bool:
        """By more empty lines than stand between the next two rows."""
        lines = [other.line for other in self.rows if other.line > row.line][:2]
        return bool(lines) and lines[0] - row.line > max(lines[-1] - lines[0], 1)

    def below(self, row: Row, j: int) -> list[str]:
        others = (other.cells for other in self.rows if other.line > row.line)
        return [cells[j] for cells in others if j < len(cells) and cells != row.cells]

    def has_known_word(self, row: Row) -> bool:
        """Whether a word of this row recurs below it, as a class or a category would."""
        pairs = enumerate(zip(row.cells, self.numeric, strict=False))
        places = [j for j, (cell, numeric) in pairs if not numeric and not is_missing(cell)]
        places = places[-_WORD_COLUMNS:] + places[:1]
        return any(folded(row.cells[j]) in map(folded, self.below(row, j)) for j in places)

    def is_remark(self, row: Row) -> bool:
        """A comment; or a line of words that does not fill the columns, and is like no row."""
        cells = [cell for cell in row.cells if cell]
        text = " ".join(cells)
        if text.startswith(("# ", "```", "\x1a")) and not (self.fits(row) and self.tally(row)[0]):
            return True
        if not _is_prose(text) or self.has_known_word(row):
            return False
        if self.separator == SPACES:
            return len(cells) != self.stride and not is_number("".join(cells[1:2]))
        return len(cells) < max(self.width, 2) and not any(map(is_number, cells))


def _is_prose(text: str) -> bool:
    """Not numbers with another separator, nor a missing value."""
    words, numbers = re.findall(r"[^\W\d]{2,}", text), re.findall(r"[0-9][0-9.]*", text)
    is_numeric = starts_as_number(text) and len(numbers) >= len(words)
    return not (is_numeric or is_missing(text) or is_number(text))


def _mostly_numbers(column: tuple[str, ...]) -> bool:
    """Of five cells. A tie goes to the first one given, since words above numbers are names."""
    cells = ((is_number(cell), cell) for cell in column)
    votes = list(islice((number for number, cell in cells if number or not is_missing(cell)), 5))
    return bool(votes) and 2 * sum(votes) + votes[0] > len(votes)


def is_name(cell: str) -> bool:
    return is_word(cell) and not is_missing(cell)


def starts_as_number(cell: str) -> bool:
    return re.match(r"\W*[0-9]", cell) is not None


def filled_length(cells: list[str]) -> int:
    return next((len(cells) - k for k, cell in enumerate(reversed(cells)) if cell), 0)


def commonest(values: list[int]) -> int:
    """A tie goes to the last."""
    return Counter(reversed(values)).most_common(1)[0][0] if values else 0
