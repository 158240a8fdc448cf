"""The two ways in: `read_table` for a whole table, and `as_table` for points beside labels."""

import os
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from exactperc.errors import InputError, printable
from exactperc.exact.labels import to_column
from exactperc.exact.numbers import to_flag
from exactperc.exact.points import Points, as_points
from exactperc.exact.points.conversion import to_array
from exactperc.exact.points.frames import Frame, to_frame
from exactperc.files.documents import read_bytes
from exactperc.files.tables.assembly import assemble
from exactperc.files.tables.columns import Column, Columns, listed
from exactperc.files.tables.frames import InMemory
from exactperc.files.tables.source import Options
from exactperc.files.tables.table import Table

FILE_BYTES = 2**31


class Saved(NamedTuple):
    """A file's name and content, for a caller that must read it twice."""

    path: str
    data: bytes


def read_table(
    path: Any,
    *,
    label: Column | None = -1,
    ignore: Columns = (),
    keep: Columns | bool = (),
    categorical: Columns = (),
    encode: bool = True,
    drop_missing: bool = False,
    fractions: bool = False,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    skip: int | str | None = None,
    sheet: Column | None = None,
    match_case: bool = False,
) -> Table:
    """Read a file in any of the formats, or a data frame; `"-"` is standard input.

    A column is a name, or a number from 1. `label` is the last column by default, and None makes
    every column a coordinate. Identifiers are left out, except those in `keep` (True keeps all).
    Text becomes indicators, as do the columns in `categorical`; without `encode` it is refused.
    `header`, `separator` ("tab", "space" or a character), `decimal` ("point" or "comma"), `skip`,
    `sheet` and `fractions` are needed only where the file leaves room for doubt.
    """
    flags = {"encode": encode, "drop_missing": drop_missing, "fractions": fractions}
    flags = {name: to_flag(value, name) for name, value in flags.items()}
    keep = keep if isinstance(keep, bool) else listed(keep)
    options = Options(
        label, listed(ignore), keep, listed(categorical), match_case=match_case, **flags
    )
    if not isinstance(path, str | os.PathLike) and (frame := to_frame(path, "the frame")):
        return assemble(InMemory(frame, options))

    from exactperc.files.tables.formats import TextOptions, open_source

    text_options = TextOptions.checked(header, separator, decimal, skip)
    path, data = path if isinstance(path, Saved) else (path, read_bytes(path, FILE_BYTES))
    try:
        opened = open_source(data, options, text_options, sheet)
        del data
        return assemble(opened)
    except InputError as error:
        name = "standard input" if path == "-" else printable(path)
        raise type(error)(f"{name}: {error}") from None


def as_table(
    X: Any,
    y: Any = None,
    *,
    bias: bool,
    categorical: Columns = (),
    drop_missing: bool = False,
    fractions: bool = False,
) -> Table:
    """Points and labels as a model sees them, with categories encoded and incomplete rows dropped.

    Every column of `X` is used. If `X` is a data frame, `y` can be the name of one of its columns.
    """
    bias, drop_missing = to_flag(bias, "bias"), to_flag(drop_missing, "drop_missing")
    categorical = [] if categorical is None else listed(categorical)
    is_read = isinstance(X, Table | Points)
    if is_read and categorical:
        raise InputError("X has already been read: give categorical= to read_table")
    if isinstance(X, Table):
        return (X if y is None else replace(X, labels=y, label=None)).for_model(bias)
    frame = None if is_read else to_frame(X, "X")
    if is_read or not (frame or categorical or drop_missing):
        points = as_points(X)
        return Table(points, y, None, np.arange(len(points)), np.arange(0)).for_model(bias)

    if frame is None:
        array = to_array(X, "X")
        frame = Frame([""] * array.shape[1], list(array.T))
    is_apart = y is not None and not isinstance(y, str)
    if is_apart:
        rows = len(frame.columns[0]) if frame.columns else 0
        frame = Frame(
            [*frame.names, "the labels"], [*frame.columns, to_column(y, rows)], frame.row_names
        )
    options = Options(-1 if is_apart else y, categorical=categorical, drop_missing=drop_missing)
    source = InMemory(frame, replace(options, fractions=to_flag(fractions, "fractions")))
    source.finds_identifiers = False
    if is_apart:
        source.label = len(frame.names) - 1
    table = assemble(source)
    return (replace(table, label=None) if is_apart else table).for_model(bias)
