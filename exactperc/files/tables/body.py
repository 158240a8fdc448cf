"""The rows of data in a text: every cell becomes a number or a word, or is named in an error."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc.errors import InputError, quoted
from exactperc.exact.categories import Categories
from exactperc.exact.labels import unquoted
from exactperc.exact.points import Points
from exactperc.exact.points.frames import require_size
from exactperc.files.tables import classes
from exactperc.files.tables.decimals import Decimals, scan
from exactperc.files.tables.marks import Marks, settle
from exactperc.files.tables.scaling import to_integers
from exactperc.files.tables.source import Mask, Options, Source
from exactperc.files.tables.spelling import COMMA, Number, is_missing, is_word, to_number
from exactperc.files.tables.text import Block, Indices

_ZERO = Number(False, 0, 0, 0, False)


@dataclass
class Cells:
    """What a format that holds text hands over. `blocks` starts from the top at each call.

    `decimal` is the decimal mark if it is known; if not, `separator` is a clue to it, unless it is
    None. `levels` has the categories of each column for which the format lists them.
    """

    header: list[str]
    head: list[list[str]]
    blocks: Callable[[], Iterator[Block]]
    separator: str | None = None
    decimal: int | None = None
    notes: list[str] = field(default_factory=list)
    levels: dict[int, list[str]] = field(default_factory=dict)
    label: int | None = None


class Body(Source):
    def __init__(self, cells: Cells, options: Options) -> None:
        super().__init__(cells.header, options)
        self.cells, self.notes, self.label = cells, list(cells.notes), cells.label
        unnamed = [j for j, name in enumerate(self.names.given) if not name]
        self.spare = {j for j in unnamed if cells.head and not any(self.sample(j))}
        self._lines: list[Indices] = []
        self._rows = 0

    def sample(self, j: int) -> list[str]:
        return [row[j] for row in self.cells.head]

    def tallies(self, columns: list[int]) -> list[Indices]:
        # Hashes take less room than cells. If two collide, the column is only refused.
        hashes: dict[int, list[Indices]] = {j: [] for j in columns}
        for block in self.cells.blocks() if columns else ():
            spans = classes.spans(block, columns, self.names)
            for parts, starts, lengths in zip(hashes.values(), *spans, strict=True):
                cells = classes.cell_bytes(block, starts, lengths).tolist()
                parts.append(np.fromiter(map(hash, cells), np.intp, len(cells)))
        return [np.unique_counts(np.concatenate(parts)).counts for parts in hashes.values()]

    def is_declared(self, j: int) -> bool:
        return j in self.cells.levels

    def is_text(self, j: int) -> bool:
        cells = (unquoted(row[j]) for row in self.cells.head)
        kinds = (is_word(cell) for cell in cells if not is_missing(cell))
        return next(kinds, False) and all(kinds)

    def read(self, numeric: list[int], worded: list[int]) -> Mask:
        self._numeric, self._marks, self._parts = numeric, Marks(numeric), list[Decimals]()
        words = classes.Words(worded, self.names)
        empty = self.spare - self.names.find_all(self.options.ignore, "ignore")
        complete = []
        for block in self.cells.blocks():
            require_size(self._rows + len(block.lines), len(numeric))
            self._lines.append(block.lines)
            self._require_empty(block, empty)
            complete.append(self._add_numbers(block))
            words.add(block)
            self._rows += len(block.lines)
        if not complete:
            raise InputError("it has no rows of numbers")
        self._settle_doubts()
        self._spellings = words.spellings()
        return np.concatenate(complete)

    def categories(self, j: int) -> Categories:
        spellings = self._spellings.pop(j)
        if j in self.cells.levels:
            return self._as_listed(spellings, j)
        column = classes.cleaned(spellings, decimal_comma=self._decimal == COMMA)
        if not self.options.match_case:
            column, notes = classes.merged(column, self.names.describe(j))
            self.notes += notes
        return column

    def points(self, kept: Mask) -> Points:
        if not self._numeric:
            return Points(np.zeros((np.count_nonzero(kept), 0), np.int64), ())
        if not kept.all():
            masks = np.split(kept, np.cumsum(list(map(len, self._lines)))[:-1])
            for k, mask in enumerate(masks):
                self._parts[k] = Decimals._make(array[:, mask] for array in self._parts[k])
        values, scales = to_integers(self._parts, [self.names[j] for j in self._numeric])
        return Points(values, tuple(scales))

    def place(self, i: int, j: int) -> str:
        return f"row {i + 1} (line {np.concatenate(self._lines)[i]}), {self.names.describe(j)}"

    def _require_empty(self, block: Block, columns: set[int]) -> None:
        for j in columns:
            for i in np.flatnonzero(block.starts[:, j] < block.ends[:, j]).tolist():
                if block.cell(i, j):
                    raise InputError(
                        f"{self.place(self._rows + i, j)} has a value, in a column that was empty "
                        f"above; leave the column out with --ignore {self.names.option(j)}"
                    )

    def _add_numbers(self, block: Block) -> Mask:
        """Returns which of the block's rows have all of their numbers."""
        columns, complete = self._numeric, np.ones(len(block.lines), bool)
        if not columns:
            return complete
        starts = block.starts.T[columns].ravel()
        ends = block.ends.T[columns].ravel()
        numbers, plain = scan(block.data, starts, ends - starts)
        absent = np.zeros(len(columns), np.intp)
        if not plain.all():
            # Row by row, so that an error is the first in the file.
            rows, places = np.nonzero(~plain.reshape(len(columns), -1).T)
            cells = places * len(complete) + rows
            data, seen = block.data.tobytes(), dict[bytes, int]()
            spans = zip(starts[cells].tolist(), ends[cells].tolist(), strict=True)
            codes = np.array([seen.setdefault(data[a:b], len(seen)) for a, b in spans])
            firsts = np.unique(codes, return_index=True)[1]
            where = zip(seen, rows[firsts].tolist(), places[firsts].tolist(), strict=True)
            read = [self._spelled(t.decode(), self._rows + i, columns[k]) for t, i, k in where]
            is_absent = np.array([number is None for number in read])[codes]
            complete[rows[is_absent]] = False
            absent = np.bincount(places[is_absent], minlength=len(columns))
            numbers = _patched(numbers, cells, [number or _ZERO for number in read], codes)
        numbers = Decimals._make(array.reshape(len(columns), -1) for array in numbers)
        self.gaps[columns] += absent
        self._marks.add(block, numbers, absent, self._rows)
        self._parts.append(numbers)
        return complete

    def _spelled(self, cell: str, i: int, j: int) -> Number | None:
        cell = unquoted(cell.strip())
        try:
            number = to_number(cell)
        except InputError as error:
            raise type(error)(f"{self.place(i, j)}: {error}") from None
        if number or (self.options.drop_missing and is_missing(cell)):
            return number
        raise self.missing(i, j) if is_missing(cell) else self.no_number(i, j, cell)

    def _settle_doubts(self) -> None:
        if not self.options.fractions and (doubt := self._marks.doubtful_ratio()):
            raise self.no_fraction(*doubt)
        self._decimal, separator = self.cells.decimal, self.cells.separator
        if self._decimal is None and separator is not None:
            self._decimal = self._marks.decimal_mark(separator)
        for mark, (i, j, cell) in self._marks.doubts.items():
            self.notes += settle(self._parts, mark, cell, self.place(i, j), self._decimal)

    def _as_listed(self, spellings: Categories, j: int) -> Categories:
        levels = self.cells.levels[j]
        numbers = {"?": -1} | {level: code for code, level in enumerate(levels)}
        for code, text in enumerate(spellings.levels):
            if text.strip() not in numbers:
                place = self.place(int(np.argmax(spellings.codes == code)), j)
                raise InputError(f"{place}: {quoted(text)} is not among its declared values")
        codes = np.array([numbers[text.strip()] for text in spellings.levels])[spellings.codes]
        return Categories(levels, codes, listed=True)


def _patched(numbers: Decimals, cells: Indices, read: list[Number], codes: Indices) -> Decimals:
    """The bulk reading, with `read[codes[k]]` in the place of cell `cells[k]`."""
    if any(type(number.size) is not int or number.size >= 2**32 for number in read):
        words = all(type(number.size) is int and number.size < 2**64 for number in read)
        numbers = numbers._replace(size=numbers.size.astype(np.uint64 if words else object))
    arrays: tuple[NDArray[Any], ...] = numbers
    for array, values in zip(arrays, zip(*read, strict=True), strict=True):
        array[cells] = np.array(values, array.dtype)[codes]
    return numbers
