"""Labels and categories in a text: from cells to one level for each way of spelling a class."""

from collections import Counter
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.exact.categories import Categories
from exactperc.exact.labels import to_label, unquoted
from exactperc.files.tables.columns import Names
from exactperc.files.tables.spelling import COMMA, folded, is_missing_word, to_number
from exactperc.files.tables.text import Block, Indices

WORD_LENGTH = 1_000
DISTINCT_WORDS = 100_000
_SHORT = 8  # Bytes. Such a cell is compared as one integer.


class Words:
    """Collects the cells of some columns, and numbers their spellings."""

    def __init__(self, columns: list[int], names: Names) -> None:
        self.columns, self.names = columns, names
        self._numbers: dict[bytes, int] = {}
        self._codes: list[Indices] = []

    def add(self, block: Block) -> None:
        starts, lengths = spans(block, self.columns, self.names)
        codes, known = np.empty(starts.shape, np.intp), len(self._numbers)
        is_short = lengths <= _SHORT
        for chosen in (is_short, ~is_short):
            if chosen.any():
                codes[chosen] = self._numbered(cell_bytes(block, starts[chosen], lengths[chosen]))
        if len(self._numbers) > DISTINCT_WORDS:
            j = self.columns[(codes >= known).sum(axis=1).argmax()]
            what = f"with {self.names.describe(j)}, the number of distinct labels and categories"
            limits.require_within(len(self._numbers), DISTINCT_WORDS, what)
        self._codes.append(codes)

    def spellings(self) -> dict[int, Categories]:
        texts, columns = [cell.decode() for cell in self._numbers], {}
        for j, codes in zip(self.columns, np.hstack(self._codes), strict=True):
            used = np.unique(codes)
            columns[j] = Categories([texts[code] for code in used], used.searchsorted(codes))
        return columns

    def _numbered(self, cells: NDArray[np.bytes_]) -> Indices:
        keys = cells.view(np.uint64) if cells.itemsize == _SHORT else cells
        distinct = np.unique(keys)
        spellings = distinct.view(cells.dtype).tolist()
        numbers = [self._numbers.setdefault(cell, len(self._numbers)) for cell in spellings]
        return np.array(numbers)[distinct.searchsorted(keys)]


def spans(block: Block, columns: list[int], names: Names) -> tuple[Indices, Indices]:
    """Where these columns' cells start, and their lengths, with shape (columns, rows)."""
    starts = block.starts.T[columns]
    lengths = block.ends.T[columns] - starts
    for k, i in np.argwhere(lengths > WORD_LENGTH)[:1]:
        where = f"the length of {names.describe(columns[k])} on line {block.lines[i]}"
        limits.require_within(int(lengths[k, i]), WORD_LENGTH, where)
    return starts, lengths


def cell_bytes(block: Block, starts: Indices, lengths: Indices) -> NDArray[np.bytes_]:
    width, padded = max(int(lengths.max()), _SHORT), block.data
    if starts.max() + width > len(padded):
        padded = np.append(padded, np.zeros(width, np.uint8))
    cells = sliding_window_view(padded, width)[starts]
    cells *= np.arange(width, dtype=np.int16) < lengths.astype(np.int16)[:, None]
    return cells.view(f"S{width}").ravel()


def cleaned(spellings: Categories, *, decimal_comma: bool) -> Categories:
    """Without quotes, padding and missing values, and with every decimal mark a point."""
    texts = [unquoted(text.strip()).strip() for text in spellings.levels]
    return spellings.renamed(
        [None if is_missing_word(text) else _with_point(text, decimal_comma) for text in texts]
    )


def merged(column: Categories, name: str) -> tuple[Categories, list[str]]:
    """Each class in its commonest spelling, and the notes. 1 and 1.0 are one, as are a and A."""
    commonest: dict[Fraction | str, str] = {}
    names, changes = list(column.levels), []
    for code, _ in Counter(dict(enumerate(column.counts().tolist()))).most_common():
        value = to_label(text := column.levels[code])
        names[code] = commonest.setdefault(folded(text) if value == text else value, text)
        if names[code] != text:
            changes.append(f"{quoted(text)} as {quoted(names[code])}")
    if not changes:
        return column, []
    if len(commonest) == 1:
        raise InputError(
            f"the values of {name} differ only in spelling, and reading {changes[0]} leaves one "
            "class; if they are distinct classes, pass --match-case"
        )
    shown = ", ".join(changes[:5]) + ", ..." * (len(changes) > 5)
    return column.renamed(names), [f"read {shown} in {name} (--match-case keeps them apart)"]


def as_labels(column: Categories, *, keep_spellings: bool) -> NDArray[Any] | Categories:
    """A plain array, unless that would lose the classes' order, or spellings to keep apart."""
    column = column.in_use()
    if column.ranked or not all(isinstance(level, str | int | float) for level in column.levels):
        return column
    if set(map(type, column.levels)) in ({float}, {bool}):
        return np.array(column.levels)[column.codes]
    values = list(map(to_label, column.levels))
    if len(set(values)) < len(values):
        return column if keep_spellings else np.asarray(column)
    if all(map(_is_small_integer, values)):
        return np.array(list(map(int, values)))[column.codes]
    return np.asarray(column)


def _with_point(text: str, decimal_comma: bool) -> str:
    text = text.replace("\N{MINUS SIGN}", "-")
    number = to_number(text) if "," in text else None
    has_decimal_comma = number and number.mark == COMMA and (decimal_comma or not number.doubtful)
    return text.replace(".", "").replace(",", ".") if has_decimal_comma else text


def _is_small_integer(value: Fraction | str) -> bool:
    return isinstance(value, Fraction) and value.denominator == 1 and abs(value) < 2**63
