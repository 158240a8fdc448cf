"""From the columns of any source to a table: which are used and how, and which rows are kept."""

from typing import Any, NamedTuple

import numpy as np

from exactperc.errors import InputError, quoted
from exactperc.exact.categories import MISSING, Categories
from exactperc.files.tables import encoding
from exactperc.files.tables.classes import as_labels
from exactperc.files.tables.columns import find
from exactperc.files.tables.identifiers import MANY_ROWS, find_identifiers, require_no_counter
from exactperc.files.tables.source import Mask, Source
from exactperc.files.tables.table import Table


class Roles(NamedTuple):
    """Coordinates are encoded if the user `asked`, the format `declared` them so, or are `text`."""

    coordinates: list[int]
    label: int | None
    asked: list[int]
    declared: list[int]
    text: list[int]


def assemble(source: Source) -> Table:
    options, roles = source.options, _roles(source)
    encoded = sorted(roles.asked + roles.declared + roles.text)
    numeric = sorted(set(roles.coordinates) - set(encoded))
    labelled = [] if roles.label is None else [roles.label]

    kept = source.read(numeric, encoded + labelled)
    whole = {j: source.categories(j) for j in encoded + labelled}
    for j in roles.text:
        encoding.require_words(source, j, whole[j])
    for j in roles.text + roles.declared * (len(kept) >= MANY_ROWS):
        encoding.require_repeats(source, j, whole[j])
    for j, column in whole.items():
        if not options.drop_missing and column.codes.min(initial=0) == MISSING:
            raise source.missing(int(column.codes.argmin()), j)
        source.gaps[j] = np.count_nonzero(column.codes == MISSING)
        kept &= column.codes != MISSING
    if not kept.any():
        raise _too_many_gaps(source, "") if len(kept) else InputError("it has no rows")

    numbers, worded = source.points(kept), {j: column[kept] for j, column in whole.items()}
    labels, name = None, None
    if roles.label is not None:
        if encoded and options.label == -1 and source.label is None:
            encoding.require_evident_label(source, roles.label, numeric, numbers, worded)
        _require_every_class(source, whole[roles.label], kept)
        is_literal = options.match_case or source.is_declared(roles.label)
        labels = as_labels(worded.pop(roles.label), keep_spellings=is_literal)
        name = source.names[roles.label]
    points = encoding.with_indicators(source, roles.coordinates, numbers, worded)

    rows, dropped = np.flatnonzero(kept), np.flatnonzero(~kept)
    if len(dropped):
        shown = ", ".join(map(str, dropped[:20] + source.first_row)) + ", ..." * (len(dropped) > 20)
        source.notes.append(
            f"left out {len(dropped):,} of {len(kept):,} rows for missing values: {shown}"
        )
    row_names: Any = None if source.row_names is None else source.row_names[kept]
    return Table(points, labels, name, rows, dropped, tuple(source.notes), row_names)


def _roles(source: Source) -> Roles:
    names, options = source.names, source.options
    if not names:
        raise InputError("it has no columns")
    categorical = names.find_all(options.categorical, "categorical")
    columns, label = _choose_columns(source, categorical)
    # With no label at all, a column of text is likely to be the outcome.
    may_encode = options.encode and (label is not None or not source.finds_identifiers)
    others = [j for j in columns if j not in categorical]
    declared = list(filter(source.is_declared, others))
    if declared and not may_encode:
        j = declared[0]
        raise InputError(f"{names.describe(j)} holds categories; {source.ways_out(j)}")
    text = [j for j in others if may_encode and not source.is_declared(j) and source.is_text(j)]
    return Roles(columns, label, sorted(categorical.intersection(columns)), declared, text)


def _choose_columns(source: Source, categorical: set[int]) -> tuple[list[int], int | None]:
    """The coordinates, and the label."""
    names, options = source.names, source.options
    ignored = names.find_all(options.ignore, "ignore")
    kept = set() if isinstance(options.keep, bool) else names.find_all(options.keep, "keep")
    label = source.label if options.label == -1 else None
    if options.label is not None and options.label != -1:
        label = find(options.label, names, "label")
    for role, chosen in (("the label", {label}), ("kept", kept), ("categorical", categorical)):
        for j in ignored & chosen:
            raise InputError(f"the column {quoted(names[j])} cannot be both {role} and ignored")

    # The label that a format names is never a coordinate.
    left_out = ignored | (source.spare - kept) | {label, source.label}
    columns = [j for j in range(len(names)) if j not in left_out]
    takes_last = options.label == -1 and label is None
    if source.finds_identifiers:
        # In two rows, even a column of classes has distinct values.
        suspects = columns[:-1] if takes_last and len(source.sample(0)) <= 2 else columns
        identifiers = set(find_identifiers(source, suspects, kept | categorical))
        columns = [j for j in columns if j not in identifiers]
    if takes_last and columns:
        label = columns.pop()
    if not columns:
        besides = "" if label is None else f", besides the label {quoted(names[label])}"
        notes = "".join(f"; {note}" for note in source.notes if note.startswith("left out"))
        raise InputError(f"no column is left for the coordinates{besides}{notes}")
    if source.finds_identifiers:
        require_no_counter(source, columns, kept | categorical)
    return columns, label


def _require_every_class(source: Source, labels: Categories, kept: Mask) -> None:
    if kept.all():
        return
    for code in np.flatnonzero((labels.counts() > 0) & (labels[kept].counts() == 0)):
        raise _too_many_gaps(source, quoted(labels.levels[code]))


def _too_many_gaps(source: Source, lost_class: str) -> InputError:
    rows = f"every row of the class {lost_class}" if lost_class else "every row"
    loss = ", so a whole class would be dropped" if lost_class else ""
    worst = int(source.gaps.argmax())
    return InputError(
        f"{rows} has a missing value{loss}; {source.names.describe(worst)} lacks the most "
        f"({source.gaps[worst]:,}), and --ignore {source.names.option(worst)} leaves it out"
    )
