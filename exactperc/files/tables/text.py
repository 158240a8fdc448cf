"""Text to rows of cells.

The csv module defines what a row is. A stretch of text that needs none of its rules, as most do, is
cut at its separators in bulk.
"""

import csv
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactperc import limits
from exactperc.errors import InputError
from exactperc.exact.labels import unquoted

LINE_LENGTH = 2**24
SPACES = " "  # As a separator: any run of spaces and tabs.

_BLOCK = 2**18  # Characters. A block's arrays then fit in the processor's cache.
_QUOTE, _NEWLINE, _SPACE = b'"\n '
_PADDING = bytes(64)

Indices = NDArray[np.intp]


class Row(NamedTuple):
    line: int
    start: int
    cells: list[str]


class Block(NamedTuple):
    """Rows of cells. Cell (i, j) is `data[starts[i, j]:ends[i, j]]`, and row i is on `lines[i]`."""

    data: NDArray[np.uint8]
    starts: Indices
    ends: Indices
    lines: Indices

    def cell(self, i: int, j: int) -> str:
        return unquoted(self.data[self.starts[i, j] : self.ends[i, j]].tobytes().decode().strip())


class Cursor:
    """A place in a text whose lines all end in a line feed."""

    def __init__(self, text: str, start: int = 0, line: int = 1, stop: int | None = None) -> None:
        self.text, self.start, self.line = text, start, line
        self.stop = len(text) if stop is None else stop

    def lines(self) -> Iterator[str]:
        while self.start < self.stop:
            start, self.start = self.start, self.text.index("\n", self.start) + 1
            if self.start - start > LINE_LENGTH:
                limits.require_within(self.start - start, LINE_LENGTH, "the length of a line")
            self.line += 1
            yield self.text[start : self.start]

    def drop_empty_end(self) -> None:
        """Stop at the last line that holds more than separators, as a saved sheet may not."""
        end, filled = self.stop, 0
        while end > self.start and not filled:
            begin = max(self.start, end - 2**12)
            filled = len(self.text[begin:end].rstrip("\n\t ,;"))
            end = begin + filled
        self.stop = self.text.index("\n", end) + 1 if filled else self.start

    def rows(self, separator: str, *, strict: bool) -> Iterator[Row]:
        """The rows from here on that are not empty. Their cells may have spaces around them."""
        lines = self.lines()
        if separator == SPACES:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        line, start = self.line, self.start
        try:
            for cells in csv.reader(
                lines, delimiter=separator, skipinitialspace=True, strict=strict
            ):
                if any(map(str.strip, cells)):
                    yield Row(line, start, cells)
                line, start = self.line, self.start
        except csv.Error as error:
            raise InputError(
                f"line {line} has a stray quotation mark or too long a cell ({error})"
            ) from None

    def blocks(self, separator: str, width: int, stride: int) -> Iterator[Block]:
        """The rest of the text. Rows have `width` cells, and often empty ones up to `stride`."""
        while self.start < self.stop:
            stop = self._end_of_stretch()
            block = cut(self.text[self.start : stop], separator, width, stride, self.line)
            if block is None:
                block = self._parse(separator, width, stop)
            else:
                self.start, self.line = stop, self.line + len(block.lines)
            if len(block.lines):
                yield block

    def stretches(self) -> Iterator[tuple[str, int]]:
        """The rest of the text in pieces of whole lines, each with the number of its first."""
        while self.start < self.stop:
            stretch = self.text[self.start : self._end_of_stretch()]
            yield stretch, self.line
            self.start, self.line = self.start + len(stretch), self.line + stretch.count("\n")

    def _end_of_stretch(self) -> int:
        return self.text.index("\n", min(self.start + _BLOCK, self.stop - 1)) + 1

    def _parse(self, separator: str, width: int, stop: int) -> Block:
        rows, lines = [], []
        for line, _, cells in self.rows(separator, strict=True):
            if len(cells) < width or any(map(str.strip, cells[width:])):
                raise ragged(line, cells, width)
            rows.append(cells[:width])
            lines.append(line)
            if self.start >= stop:
                break
        return to_block(rows, lines, width)


def to_block(rows: list[list[str]], lines: list[int], width: int) -> Block:
    data = to_bytes("\0".join(chain(*rows, [""])))
    ends = np.flatnonzero(data == 0)[: len(rows) * width]
    starts = np.append(0, ends + 1)[:-1]
    return Block(data, starts.reshape(-1, width), ends.reshape(-1, width), np.array(lines))


def ragged(line: int, cells: list[str], width: int, advice: str = "") -> InputError:
    count = f"{len(cells):,} cell" + "s" * (len(cells) != 1)
    return InputError(f"line {line} has {count}, where the table has {width:,}{advice}")


def to_bytes(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode() + _PADDING, np.uint8)


def cut(text: str, separator: str, width: int, stride: int, line: int) -> Block | None:
    """None unless each line is one row of `stride` cells, and quotes only enclose whole cells."""
    data = to_bytes(text)
    breaks = data == _NEWLINE
    count = int(np.count_nonzero(breaks))
    if separator == SPACES:
        inside = (data != _SPACE) & (data != ord("\t")) & (data != 0) & ~breaks
        edges = np.flatnonzero(np.diff(inside, prepend=False))
        starts, ends = edges[::2].copy(), edges[1::2].copy()
    else:
        ends = np.flatnonzero(breaks | (data == ord(separator)))
        starts = np.append(0, ends[:-1] + 1)
    if len(ends) != count * stride:
        return None
    line_ends = np.flatnonzero(breaks)
    if (ends[stride - 1 :: stride] > line_ends).any():
        return None
    if (starts[stride::stride] <= line_ends[:-1]).any():
        return None

    if separator != SPACES and " " in text:
        _trim(data, starts, ends)
    if '"' in text:
        quoted = (data[starts] == _QUOTE) & (data[ends - 1] == _QUOTE) & (ends - starts >= 2)
        if 2 * np.count_nonzero(quoted) != np.count_nonzero(data == _QUOTE):
            return None
        starts, ends = starts + quoted, ends - quoted
    starts, ends = starts.reshape(count, stride), ends.reshape(count, stride)
    if (starts[:, width:] < ends[:, width:]).any() or _has_empty_row(data, starts, ends):
        return None
    return Block(data, starts[:, :width], ends[:, :width], np.arange(line, line + count))


def _trim(data: NDArray[np.uint8], starts: Indices, ends: Indices) -> None:
    """Drop the spaces that align a column. Any others are left to the cell's own reading."""
    for edges, step, offset in ((starts, 1, 0), (ends, -1, -1)):
        padded = np.flatnonzero(data[edges + offset] == _SPACE)
        for _ in range(32):
            padded = padded[starts[padded] < ends[padded]]
            if not len(padded):
                break
            edges[padded] += step
            padded = padded[data[edges[padded] + offset] == _SPACE]


def _has_empty_row(data: NDArray[np.uint8], starts: Indices, ends: Indices) -> bool:
    """True also of rows that only may be empty: each cell starts with what could be a space."""
    rows = np.arange(len(starts))
    for j in range(starts.shape[1]):
        first = data[starts[rows, j]]
        rows = rows[(starts[rows, j] == ends[rows, j]) | (first <= _SPACE) | (first >= 128)]
        if not len(rows):
            return False
    return True
