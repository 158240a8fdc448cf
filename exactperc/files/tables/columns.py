"""Which columns are coordinates, and which is the label."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

from exactperc.errors import InputError, quoted
from exactperc.files.tables.spelling import folded

Column = str | int


@dataclass(frozen=True)
class Choice:
    """Columns count from 0 here. `names` has one for every column of the file."""

    names: list[str]
    coordinates: list[int]
    label: int | None
    ignored: set[int]

    @property
    def coordinate_names(self) -> tuple[str, ...]:
        return tuple(self.names[j] for j in self.coordinates)

    def describe(self, j: int) -> str:
        name = self.names[j]
        return name if name == _unnamed(j) else f"column {j + 1} ({quoted(name)})"


def choose(
    header: Sequence[str],
    label: Column | None,
    ignore: Column | Iterable[Column],
    spare: Iterable[int] = (),
) -> Choice:
    """`spare` columns are no part of the data, unless one is asked for as the label."""
    names = [" ".join(name.split()) or _unnamed(j) for j, name in enumerate(header)]
    wanted = ignore if isinstance(ignore, Iterable) and not isinstance(ignore, str) else [ignore]
    ignored = {find(column, names, "ignore") for column in wanted}
    left_out = ignored.union(spare)
    kept = [j for j in range(len(names)) if j not in left_out]
    if label is None:
        labelled = None
    elif label == -1:
        labelled = kept[-1] if kept else None
    elif (labelled := find(label, names, "label")) in ignored:
        raise InputError(f"the column {quoted(label)} cannot be both the label and ignored")
    coordinates = [j for j in kept if j != labelled]
    if not coordinates:
        besides = "" if labelled is None else f", besides the label {quoted(names[labelled])}"
        raise InputError(f"no column is left for the coordinates{besides}")
    return Choice(names, coordinates, labelled, ignored)


def find(wanted: Column, names: Sequence[str], option: str) -> int:
    """The place of a name as written; or of a number from 1; or of a name in another case."""
    if isinstance(wanted, Integral):
        found = [int(wanted) - 1] if 1 <= wanted <= len(names) else []
    else:
        text = str(wanted).strip()
        found = (
            [j for j, name in enumerate(names) if name == text]
            or [j for j in range(len(names)) if str(j + 1) == text]
            or [j for j, name in enumerate(names) if folded(name) == folded(text)]
        )
    if len(found) > 1:
        places = " and ".join(str(j + 1) for j in found[:2])
        raise InputError(f"--{option} {quoted(wanted)} names both {places}: give its number")
    if not found:
        shown = ", ".join(map(quoted, names[:8])) + (", ..." if len(names) > 8 else "")
        raise InputError(
            f"--{option} must be a number from 1 to {len(names):,} or a name ({shown}), "
            f"not {quoted(wanted)}"
        )
    return found[0]


def _unnamed(j: int) -> str:
    return f"column {j + 1}"
