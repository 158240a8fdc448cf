"""What the rows of data in a file look like."""

from collections import Counter
from itertools import islice

from exactperc.files.tables.spelling import folded, is_missing, is_number
from exactperc.files.tables.text import Row

HEAD_ROWS = 100
TYPICAL_ROWS = 12


class Shape:
    """What the rows of data look like, judged by the last rows of the head that hold a number."""

    def __init__(self, rows: list[Row]) -> None:
        numeric = [row.cells for row in rows if any(map(is_number, row.cells))]
        typical = (numeric or [rows[-1].cells])[-TYPICAL_ROWS:]
        self.stride = commonest([len(cells) for cells in typical])
        typical = [cells for cells in typical if len(cells) == self.stride]
        self.width = max(map(filled_length, typical))
        columns = islice(zip(*reversed(typical), strict=True), self.width)
        self.numeric = [_mostly_numbers(column) for column in columns]
        self.rows = rows

    def tally(self, row: Row) -> tuple[int, int]:
        """How many numbers, and how many words, the row has where numbers belong."""
        cells = [cell for cell, numeric in zip(row.cells, self.numeric, strict=False) if numeric]
        numbers = sum(map(is_number, cells))
        return numbers, len(cells) - numbers - sum(map(is_missing, cells))

    def fits(self, row: Row) -> bool:
        return len(row.cells) >= self.width and filled_length(row.cells) <= self.stride

    def is_data(self, row: Row) -> bool:
        numbers, words = self.tally(row)
        return self.fits(row) and not words and 2 * numbers > sum(self.numeric)

    def below(self, row: Row, j: int) -> list[str]:
        others = (other.cells for other in self.rows if other.line > row.line)
        return [cells[j] for cells in others if j < len(cells) and cells != row.cells]

    def words(self, row: Row) -> list[int]:
        """The columns of words in which this row has one: the outermost, if there are many."""
        pairs = enumerate(zip(row.cells, self.numeric, strict=False))
        found = [j for j, (cell, numeric) in pairs if not numeric and not is_missing(cell)]
        return found if len(found) <= 20 else found[:10] + found[-10:]

    def has_known_class(self, row: Row) -> bool:
        return any(folded(row.cells[j]) in map(folded, self.below(row, j)) for j in self.words(row))


def _mostly_numbers(column: tuple[str, ...]) -> bool:
    """A tie goes to the first cell given, since words above numbers are names."""
    votes = [is_number(cell) for cell in islice((c for c in column if not is_missing(c)), 5)]
    return bool(votes) and 2 * sum(votes) + votes[0] > len(votes)


def filled_length(cells: list[str]) -> int:
    return next((len(cells) - k for k, cell in enumerate(reversed(cells)) if cell), 0)


def commonest(values: list[int]) -> int:
    """A tie goes to the last."""
    return Counter(reversed(values)).most_common(1)[0][0] if values else 0
