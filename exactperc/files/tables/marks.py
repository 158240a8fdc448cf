"""Numbers that read two ways: 1,234 by the file's decimal mark, and 12/2019 by its column."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from exactperc.errors import InputError, quoted
from exactperc.files.tables.decimals import Decimals
from exactperc.files.tables.spelling import COMMA, POINT, SLASH, unlike_fractions
from exactperc.files.tables.text import Block, Indices


class Doubt(NamedTuple):
    """A cell's row and column, and its text."""

    i: int
    j: int
    cell: str


class Marks:
    """What the numbers of these columns show, block by block."""

    def __init__(self, columns: list[int]) -> None:
        self.columns = columns
        # The marks seen to be decimal, and for each mark the first cell in which it may not be.
        self.sure: set[int] = set()
        self.doubts: dict[int, Doubt] = {}
        # Which columns have a cell like 1.200, and which have one like 950.
        self._pointed, self._hundreds = np.zeros((2, len(columns)), bool)
        # The cells like a/b of each column, for as long as it has no other number.
        self._only_ratios = np.ones(len(columns), bool)
        self._ratios: dict[int, dict[str, None]] = defaultdict(dict)

    def add(self, block: Block, numbers: Decimals, absent: Indices, first_row: int) -> None:
        """`numbers` has shape (columns, rows), and `absent` counts each column's missing cells."""
        for mark in (POINT, COMMA):
            marked = numbers.mark == mark
            if (marked & ~numbers.doubtful).any():
                self.sure.add(mark)
            if mark not in self.doubts and (marked & numbers.doubtful).any():
                i, k = np.argwhere((marked & numbers.doubtful).T)[0].tolist()
                j = self.columns[k]
                self.doubts[mark] = Doubt(first_row + i, j, block.cell(i, j))
        if not self.sure:
            digits = (block.ends - block.starts).T[self.columns] - numbers.negative
            is_whole = (numbers.mark == 0) & (numbers.size != 0)
            self._hundreds |= (is_whole & (digits >= 2) & (digits <= 3)).any(axis=1)
            self._pointed |= (numbers.mark == POINT).any(axis=1)
        if self._only_ratios.any():
            is_ratio = numbers.mark == SLASH
            self._only_ratios &= is_ratio.sum(axis=1) + absent == len(block.lines)
            for k, i in np.argwhere(is_ratio & self._only_ratios[:, None]).tolist():
                self._ratios[k][block.cell(i, self.columns[k])] = None

    def doubtful_ratio(self) -> tuple[int, str] | None:
        """A column of nothing but a/b that may not hold fractions, and the cell that shows it."""
        for k, cells in self._ratios.items():
            if self._only_ratios[k] and (cell := unlike_fractions(list(cells))):
                return self.columns[k], cell
        return None

    def decimal_mark(self, separator: str) -> int | None:
        """The mark that the file's unambiguous numbers agree on, if there is one."""
        if self.sure or COMMA in self.doubts or separator == ";":
            return next(iter(self.sure)) if len(self.sure) == 1 else None
        # Whoever puts commas between cells writes decimal points. Others may group by points.
        return POINT if separator == "," or not (self._pointed & self._hundreds).any() else None


def settle(
    parts: list[Decimals], mark: int, cell: str, place: str, decimal: int | None
) -> list[str]:
    """Read each number like `cell` by the decimal mark, if that is known. Returns the notes."""
    whole = cell.replace(chr(mark), "")
    if decimal is None:
        raise InputError(
            f"{place}: {quoted(cell)} could mean {cell.replace(',', '.')} or {whole}; "
            "give the decimal mark with --decimal point or --decimal comma"
        )
    if mark == decimal:
        return []
    for part in parts:
        part.exponent[part.doubtful & (part.mark == mark)] += 3
    return [f"read {quoted(cell)} as {whole}, and others likewise ({place})"]
