"""What every format is cut into."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

DISPLAYS = (
    *("equation", "align", "alignat", "flalign", "gather", "multline", "eqnarray", "displaymath"),
    *("dmath", "IEEEeqnarray", "aligned", "split", "gathered", "math"),
)
_INSTRUCTION = re.compile(r"\s*exactperc\s*:(.*)", re.DOTALL)


class Piece(NamedTuple):
    """`section` marks a heading or the edge of an example; `macros` only defines macros."""

    kind: Literal["prose", "inline", "display", "section", "instruction", "macros"]
    text: str
    line: int
    cell: int | None = None


def instructions(comment: str, line: int) -> Iterator[Piece]:
    if found := _INSTRUCTION.match(comment):
        yield Piece("instruction", found[1].strip(), line)
