"""Columns that name or count the rows. In a table sorted by class, they separate the classes."""

import re

from exactperc.errors import InputError
from exactperc.files.tables.source import Source
from exactperc.files.tables.spelling import is_missing, is_number

# In fewer rows, 1, 2, 3 is as likely to be a coordinate.
MANY_ROWS = 20

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|[0-9]+|#")
_OWNERS = "row|record|case|obs|sample|subject|patient|person|passenger|user|customer|student|uu|gu"
_IDENTIFIER = re.compile(rf"id( .*)?|.* id|({_OWNERS})id|row ?(names?|num(ber)?|no)|unnamed 0( 1)?")
# These mean a row's number only at the front. Elsewhere, NO may be a gas and row a place.
_FIRST_NAMES = {"index", "idx", "row", "no", "nr", "#"}
# What R calls a column that had no name when it was read.
_R_NAMES = {"X", "X.1", "...1"}
_WHOLE = re.compile(r"[0-9]+(\.0)?")


def find_identifiers(source: Source, columns: list[int], kept: set[int]) -> list[int]:
    """Those of `columns` to leave out, and not `kept`. A column in doubt is refused."""
    names, first = source.names, min(set(range(len(source.names))) - source.spare, default=0)
    left_out, suspects = [], []
    for j in columns:
        is_index = j == first and names.given[j] in ("", "Unnamed: 0") and any(names.given)
        if j in kept:
            continue
        if is_index:
            _require_index(source, j)
            source.notes.append(f"left out column {j + 1}, an index with no name")
            left_out.append(j)
        elif source.options.keep is not True and _is_named_so(names.given[j], j == first):
            suspects += [j] * _could_identify(source.sample(j))

    for j, tally in zip(suspects, source.tallies(suspects), strict=True):
        option, rows = names.option(j), tally.sum()
        if len(tally) == rows:
            source.notes.append(
                f"left out {names.describe(j)}, an identifier (--keep {option} keeps it)"
            )
            left_out.append(j)
        elif rows >= MANY_ROWS and 2 * (tally == 1).sum() > rows:
            raise _in_doubt(source, j, "looks like an identifier, but some of its values repeat")
        else:
            source.notes.append(
                f"{names.describe(j)} repeats, so it is used (--ignore {option} leaves it out)"
            )
    return left_out


def require_no_counter(source: Source, coordinates: list[int], kept: set[int]) -> None:
    j, name = coordinates[0], source.names.given[coordinates[0]]
    is_first = set(range(j)) <= source.spare
    if source.options.keep is True or j in kept or len(coordinates) < 2 or not is_first:
        return
    if not name or name in _R_NAMES:
        cells = [cell.removesuffix(".0") for cell in source.sample(j)]
        counts = ([str(start + i) for i in range(len(cells))] for start in (0, 1))
        if len(cells) >= MANY_ROWS and cells in counts:
            raise _in_doubt(source, j, "counts the rows")


def _is_named_so(name: str, is_first: bool) -> bool:
    """PassengerId and patient_id are, and lipid is not."""
    words = " ".join(_WORDS.findall(name)).lower()
    return bool(_IDENTIFIER.fullmatch(words)) or (is_first and words in _FIRST_NAMES)


def _could_identify(cells: list[str]) -> bool:
    """Whole numbers and words can. An ID of 2.5 is an inner diameter."""
    numbers = [cell for cell in cells if is_number(cell)]
    words = [cell for cell in cells if not is_number(cell) and not is_missing(cell)]
    return bool(words) or all(map(_WHOLE.fullmatch, numbers))


def _require_index(source: Source, j: int) -> None:
    cells = source.sample(j)
    if not _could_identify(cells) or len(set(cells)) < len(cells):
        raise _in_doubt(source, j, "has no name in the header")


def _in_doubt(source: Source, j: int, reason: str) -> InputError:
    option = source.names.option(j)
    return InputError(
        f"{source.names.describe(j)} {reason}: leave it out with --ignore {option}, "
        f"or make it a coordinate with --keep {option}"
    )
