"""Finding what separates the cells."""

import re
from copy import copy
from itertools import islice

from exactperc.errors import InputError
from exactperc.files.tables.shape import HEAD_ROWS, TYPICAL_ROWS, commonest
from exactperc.files.tables.spelling import is_number
from exactperc.files.tables.text import SPACES, Cursor

_SEPARATORS = ("\t", ";", "|", ",", SPACES)
_HAS_NUMBER = re.compile("[0-9]|true|false", re.IGNORECASE)
_UNSPLIT = re.compile(r"[0-9][,;|\t]|[,;|\t] *[-+.]?[0-9]|[0-9] +[-+.]?[0-9]")


def find_separator(top: Cursor) -> str:
    """The one that cuts typical lines evenly, and leaves the fewest numbers run together."""
    head = list(islice(filter(str.strip, copy(top).lines()), HEAD_ROWS))
    lines = [line for line in head if _HAS_NUMBER.search(line)][-TYPICAL_ROWS:]
    sample = "".join(lines[-3:] if sum(map(len, lines)) > 2**16 else lines)
    wordy = "".join(line for line in head if not _HAS_NUMBER.search(line))

    def faults(separator: str) -> tuple[bool, int, bool, bool]:
        rows = _cells(sample, separator)
        width = commonest([len(row) for row in rows])
        even = [row[:50] for row in rows if len(row) == width]
        cells = [cell.strip() for row in even for cell in row if _UNSPLIT.search(cell)]
        unsplit = sum(cell.endswith(",") or not is_number(cell) for cell in cells)
        # Commas and spaces also occur within cells. Between those two, a header breaks a tie.
        headed = any(len(row) == width for row in _cells(wordy, separator))
        return width < 2, unsplit + len(rows) - len(even), separator in ", ", not headed

    present = [separator for separator in _SEPARATORS if separator in sample]
    if "\t" in present and SPACES not in present:
        present.append(SPACES)
    return min(present, key=faults) if len(present) > 1 else (present or [","])[0]


def _cells(text: str, separator: str) -> list[list[str]]:
    try:
        return [row.cells for row in Cursor(text).rows(separator, strict=False)]
    except InputError:
        return []
