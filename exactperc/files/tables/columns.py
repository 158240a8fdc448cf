"""A table's columns, as options name them and as messages do."""

import shlex
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

from exactperc.errors import InputError, printable, quoted
from exactperc.files.tables.spelling import folded

Column = str | int
Columns = Column | Iterable[Column]


class Names(list[str]):
    """A name for every column. `given` has them as in the header, where some may be empty."""

    def __init__(self, header: Sequence[str]) -> None:
        self.given = [" ".join(name.split()) for name in header]
        super().__init__(name or f"column {j + 1}" for j, name in enumerate(self.given))

    def describe(self, j: int) -> str:
        return f"column {j + 1} ({quoted(self[j])})" if self.given[j] else self[j]

    def option(self, j: int) -> str:
        """What to type for this column: its number, unless that is another column's name."""
        is_taken = str(j + 1) in self and self[j] != str(j + 1)
        if not is_taken:
            return str(j + 1)
        return shlex.quote(printable(self[j] if self.count(self[j]) == 1 else f"column {j + 1}"))

    def find_all(self, wanted: Columns, option: str) -> set[int]:
        return {find(column, self, option) for column in listed(wanted)}


def listed(wanted: Any) -> list[Any]:
    """One column, or several."""
    return (
        list(wanted) if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    )


def find(wanted: Column, names: Sequence[str], option: str) -> int:
    """The place of a name as written; or of a number from 1; or of a name in another case."""
    if isinstance(wanted, Integral):
        found = [int(wanted) - 1] if 1 <= wanted <= len(names) else []
    else:
        text = " ".join(str(wanted).split())
        found = (
            [j for j, name in enumerate(names) if name == text]
            or [j for j in range(len(names)) if text in (str(j + 1), f"column {j + 1}")]
            or [j for j, name in enumerate(names) if folded(name) == folded(text)]
        )
    if len(found) > 1:
        places = " and ".join(str(j + 1) for j in found[:2])
        raise InputError(
            f"--{option} {quoted(wanted)} names both {places}: "
            f"give its number, as in 'column {found[1] + 1}'"
        )
    if not found:
        shown = ", ".join(map(quoted, names[:8])) + (", ..." if len(names) > 8 else "")
        raise InputError(
            f"--{option} must be a number from 1 to {len(names):,} or a name ({shown}), "
            f"not {quoted(wanted)}"
        )
    return found[0]


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """Names that can be keys beside "bias". As in pandas, a second x is x.1."""
    taken, repeats = {"bias": None}, dict[str, int]()
    for name in names:
        new = name
        while new in taken:
            repeats[name] = repeats.get(name, 0) + 1
            new = f"{name}.{repeats[name]}"
        taken[new] = None
    return tuple(taken)[1:]
