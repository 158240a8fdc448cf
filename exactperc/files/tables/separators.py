"""Finding what separates the cells."""

import re
from copy import copy
from itertools import islice, pairwise

from exactperc.errors import InputError, quoted
from exactperc.files.tables.shape import HEAD_ROWS, TYPICAL_ROWS, commonest
from exactperc.files.tables.spelling import is_number
from exactperc.files.tables.text import SPACES, Cursor

_SEPARATORS = ("\t", ";", "|", ",", SPACES)
_HAS_NUMBER = re.compile("[0-9]|true|false", re.IGNORECASE).search
_BEGINS_WITH_NUMBER = re.compile(r"\W*[0-9]").match
_UNSPLIT = re.compile(r"[0-9][,;|\t]|[,;|\t] *[-+.]?[0-9]|[0-9] +[-+.]?[0-9]")


def find_separator(top: Cursor) -> str:
    """The one that cuts typical lines evenly, and leaves the fewest numbers run together."""
    head = list(islice(filter(str.strip, copy(top).lines()), HEAD_ROWS))
    # A title may hold a year. If the rows begin with a number, it is easily told from them.
    is_typical = _BEGINS_WITH_NUMBER if head and _BEGINS_WITH_NUMBER(head[-1]) else _HAS_NUMBER
    lines = list(filter(is_typical, head))[-TYPICAL_ROWS:]
    opening = [line.strip() for line in islice(copy(top).lines(), 2)]
    if len(lines) > 2 and opening == [lines[0].strip(), ""]:
        del lines[0]  # Set apart at the top, it may be a title.
    sample = "".join(lines[-3:] if sum(map(len, lines)) > 2**16 else lines)
    pairs = pairwise(islice(copy(top).lines(), HEAD_ROWS))
    wordy = "".join(line for line, below in pairs if is_typical(below) and not is_typical(line))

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
    if len(present) < 2:
        return (present or [","])[0]
    scores = {separator: faults(separator) for separator in present}
    best = min(scores, key=scores.__getitem__)
    is_tied = best == "," and scores[best] == scores.get(SPACES) == (False, 0, True, True)
    if is_tied and re.search(r",\S", sample):  # A comma before a space is no part of a cell.
        raise InputError(
            f"{quoted(lines[-1].strip())} could be cut at commas or at spaces: "
            "say which with --separator comma or --separator space"
        )
    return best


def _cells(text: str, separator: str) -> list[list[str]]:
    try:
        return [row.cells for row in Cursor(text).rows(separator, strict=False)]
    except InputError:
        return []
