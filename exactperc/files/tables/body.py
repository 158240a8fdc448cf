"""Reading the rows of data: every cell becomes a number or a label, or is named in an error."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.files.tables.classes import Classes
from exactperc.files.tables.columns import Choice
from exactperc.files.tables.decimals import Decimals, Mask, scan
from exactperc.files.tables.spelling import COMMA, POINT, Number, is_missing, to_number
from exactperc.files.tables.text import Block, Indices

_DATE = re.compile(r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}|[0-9]+:[0-9]{2}")
_ZERO = Number(False, 0, 0, 0, False)


@dataclass
class Body:
    """Collects the blocks of one table. `empty` columns are thought to hold nothing."""

    choice: Choice
    empty: list[int]
    drop_missing: bool
    classes: Classes = field(default_factory=Classes)
    parts: list[Decimals] = field(default_factory=list)
    codes: list[Indices] = field(default_factory=list)
    kept: list[Mask] = field(default_factory=list)
    rows: int = 0
    # The marks seen to be decimal, and for each mark the first cell in which it may not be.
    sure: set[int] = field(default_factory=set)
    doubts: dict[int, tuple[str, str]] = field(default_factory=dict)

    def add(self, block: Block) -> None:
        require_size(self.rows + len(block.lines), len(self.choice.coordinates))
        for j in self.empty:
            for i in np.flatnonzero(block.starts[:, j] < block.ends[:, j]).tolist():
                if _cell(block, i, j):
                    raise InputError(
                        f"{self._place(block, i, j)} has a value, in a column that was empty "
                        f"above; leave the column out with --ignore {j + 1}"
                    )
        numbers, kept = self._numbers(block)
        if self.choice.label is not None:
            codes = self.classes.codes(block, self.choice.label)
            if not (self.drop_missing or codes.all()):
                raise missing(self._place(block, int(codes.argmin()), self.choice.label))
            kept &= codes != 0
            self.codes.append(codes[kept])
        self._note_marks(block, numbers)
        self.parts.append(numbers if kept.all() else Decimals._make(a[:, kept] for a in numbers))
        self.kept.append(kept)
        self.rows += len(block.lines)

    def settle_doubts(self, decimal: int | None) -> list[str]:
        """Read each number like 1,234 by the decimal mark, if that is known. Returns the notes."""
        notes = []
        for mark, (place, cell) in self.doubts.items():
            whole = cell.replace(chr(mark), "")
            if decimal is None:
                raise InputError(
                    f"{place}: {quoted(cell)} could mean {cell.replace(',', '.')} or {whole}; "
                    "give the decimal mark with --decimal point or --decimal comma"
                )
            if mark != decimal:
                notes.append(f"read {quoted(cell)} as {whole}, and others likewise ({place})")
                for part in self.parts:
                    part.exponent[part.doubtful & (part.mark == mark)] += 3
        return notes

    def _numbers(self, block: Block) -> tuple[Decimals, Mask]:
        """The coordinates, with shape (columns, rows), and which rows have all of theirs."""
        columns = self.choice.coordinates
        starts = block.starts.T[columns].ravel()
        ends = block.ends.T[columns].ravel()
        numbers, plain = scan(block.data, starts, ends - starts)
        kept = np.ones(len(block.lines), bool)
        if not plain.all():
            # Row by row, so that an error is the first in the file.
            rows, places = np.nonzero(~plain.reshape(len(columns), -1).T)
            cells = places * len(kept) + rows
            data, seen = block.data.tobytes(), dict[bytes, int]()
            spans = zip(starts[cells].tolist(), ends[cells].tolist(), strict=True)
            codes = np.array([seen.setdefault(data[a:b], len(seen)) for a, b in spans])
            firsts = np.unique(codes, return_index=True)[1]
            where = zip(seen, rows[firsts].tolist(), places[firsts].tolist(), strict=True)
            read = [self._spelled(text.decode(), block, i, columns[k]) for text, i, k in where]
            kept[rows[np.array([number is None for number in read])[codes]]] = False
            numbers = _patched(numbers, cells, [number or _ZERO for number in read], codes)
        return Decimals._make(array.reshape(len(columns), -1) for array in numbers), kept

    def _spelled(self, cell: str, block: Block, i: int, j: int) -> Number | None:
        cell = cell.strip()
        try:
            number = to_number(cell)
        except InputError as error:
            raise type(error)(f"{self._place(block, i, j)}: {error}") from None
        if number or (self.drop_missing and is_missing(cell)):
            return number
        if is_missing(cell):
            raise missing(self._place(block, i, j))
        kind = "a date or a time, not a number" if _DATE.match(cell) else "not a finite number"
        raise InputError(
            f"{self._place(block, i, j)}: {quoted(cell)} is {kind}; mend it, leave the column out "
            f"with --ignore {j + 1}, or, if it holds the labels, pass --label {j + 1}"
        )

    def _note_marks(self, block: Block, numbers: Decimals) -> None:
        for mark in (POINT, COMMA):
            marked = numbers.mark == mark
            if (marked & ~numbers.doubtful).any():
                self.sure.add(mark)
            if mark not in self.doubts and (marked & numbers.doubtful).any():
                i, k = np.argwhere((marked & numbers.doubtful).T)[0].tolist()
                j = self.choice.coordinates[k]
                self.doubts[mark] = self._place(block, i, j), _cell(block, i, j)

    def _place(self, block: Block, i: int, j: int) -> str:
        return f"row {self.rows + i + 1} (line {block.lines[i]}), {self.choice.describe(j)}"


def missing(place: str) -> InputError:
    return InputError(f"{place}: the value is missing; --drop-missing leaves such rows out")


def require_size(rows: int, columns: int) -> None:
    limits.require_within(rows, limits.ROWS, "the number of rows")
    limits.require_within(columns, limits.COLUMNS, "the number of columns")
    limits.require_within(rows * columns, limits.CELLS, "the number of cells")


def _cell(block: Block, i: int, j: int) -> str:
    return block.data[block.starts[i, j] : block.ends[i, j]].tobytes().decode().strip()


def _patched(numbers: Decimals, cells: Indices, read: list[Number], codes: Indices) -> Decimals:
    """The bulk reading, with `read[codes[k]]` in the place of cell `cells[k]`."""
    if any(type(number.size) is not int or number.size >= 2**32 for number in read):
        words = all(type(number.size) is int and number.size < 2**64 for number in read)
        numbers = numbers._replace(size=numbers.size.astype(np.uint64 if words else object))
    arrays: tuple[NDArray[Any], ...] = numbers
    for array, values in zip(arrays, zip(*read, strict=True), strict=True):
        array[cells] = np.array(values, array.dtype)[codes]
    return numbers
