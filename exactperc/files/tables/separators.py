"""Finding what separates the cells: the character that cuts the rows evenly."""

import re
from copy import copy
from itertools import islice

from exactperc.errors import InputError, quoted
from exactperc.files.tables.shape import HEAD_ROWS, TYPICAL_ROWS, commonest, starts_as_number
from exactperc.files.tables.spelling import is_number
from exactperc.files.tables.text import SPACES, Cursor

# In order of preference: the later ones also occur within cells.
_SEPARATORS = ("\t", ";", "|", ",", SPACES)
_RUN_TOGETHER = re.compile(r'[0-9][,;|\t]|[,;|\t] *[-+.]?[0-9]|[0-9] +[-+.]?[0-9]| "[^"]*$')
_JUDGED_CELLS = 50  # Of each row.


def find_separator(top: Cursor) -> str:
    head = list(islice(filter(str.strip, copy(top).lines()), HEAD_ROWS))
    # Rows of data are likelier than remarks to begin with a number, or at least to have a digit.
    with_digit = [line for line in head if re.search("[0-9]", line)]
    leading = list(filter(starts_as_number, with_digit))
    lines = leading if 2 * len(leading) >= len(with_digit) else with_digit
    lines = lines if 10 * len(lines) > len(head) else head
    sample = "".join(lines[-TYPICAL_ROWS:])
    present = [each for each in _SEPARATORS if each in sample] or [","]
    if "\t" in present and SPACES not in present:  # Tabs may align the columns, as spaces do.
        present.append(SPACES)
    if len(present) == 1:
        return present[0]
    faults = {each: _faults(_rows(sample, each)) for each in present}
    best = min(faults, key=faults.__getitem__)
    is_tied = best == "," and faults[best] == faults.get(SPACES) == (False, 0)
    if not (is_tied and re.search(",[0-9]", sample)):
        return best

    # "1,5 a" is cut evenly at commas and at spaces, so a header right above it must decide.
    above = top.text[top.start : top.text.index(lines[0], top.start)].splitlines()[-1:]
    for each in (",", SPACES):
        widths = [len(row) for row in _rows("".join(above) + "\n" + lines[-1], each)]
        if widths[1:] == widths[:1]:
            return each
    raise InputError(
        f"{quoted(lines[-1].strip())} could be cut at commas or at spaces: "
        "say which with --separator comma or --separator space"
    )


def _faults(rows: list[list[str]]) -> tuple[bool, int]:
    """Whether most lines were left whole; and the uneven lines and the cells run together."""
    width = commonest(list(map(len, rows)))
    uneven = sum(len(row) not in (1, width) for row in rows)
    cells = [c.strip() for row in rows for c in row[:_JUDGED_CELLS] if _RUN_TOGETHER.search(c)]
    return width < 2, uneven + sum(cell.endswith(",") or not is_number(cell) for cell in cells)


def _rows(text: str, separator: str) -> list[list[str]]:
    try:
        return [row.cells for row in Cursor(text).rows(separator, strict=False)]
    except InputError:
        return []
