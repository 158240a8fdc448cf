"""Text with a separator between its cells."""

from copy import copy
from typing import Any, NamedTuple

from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import to_flag, to_integer
from exactperc.files.tables.body import Cells
from exactperc.files.tables.layout import find_layout
from exactperc.files.tables.spelling import COMMA, POINT
from exactperc.files.tables.text import SPACES

_MARKS = {None: None, "point": POINT, ".": POINT, "comma": COMMA, ",": COMMA}
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}


class TextOptions(NamedTuple):
    """What the user said about a text. None leaves it to the rules."""

    header: bool | None
    separator: str | None
    decimal: int | None
    skip: int

    @classmethod
    def checked(cls, header: Any, separator: Any, decimal: Any, skip: Any) -> "TextOptions":
        if decimal not in _MARKS:
            raise InputError(f"decimal must be point or comma, not {quoted(decimal)}")
        character = _SEPARATORS.get(separator, separator)
        if character is not None and character not in list("\t ,;|:~^!@&"):
            raise InputError(
                f"separator must be tab, space or one of ,;|:~^!@&, not {quoted(separator)}"
            )
        header = None if header is None else to_flag(header, "header")
        return cls(header, character, _MARKS[decimal], to_integer(skip or 0, "skip", least=0))


def read_delimited(text: str, given: TextOptions) -> Cells:
    layout = find_layout(text, separator=given.separator, header=given.header, skip=given.skip)
    width = len(layout.names)
    return Cells(
        layout.names,
        [row.cells for row in layout.head if len(row.cells) >= width],
        lambda: copy(layout.body).blocks(layout.separator, width, layout.stride),
        layout.separator,
        given.decimal,
        layout.notes,
    )
