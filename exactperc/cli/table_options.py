"""The options of every command that reads a table, and their loader.

A command takes `**options`, and hands them to `load_table`.
"""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING, Any, TypeVar

import click

from exactperc.errors import InputError, printable

if TYPE_CHECKING:
    from exactperc.files.tables import Table

_Command = TypeVar("_Command", bound=Callable[..., Any])

_OUTPUTS = ("out", "certificate", "checkpoint", "plot")

positive_option = click.option(
    "--positive", metavar="VALUE", help="The label that is +1.  [default: the later of two]"
)

_OPTIONS = (
    click.option("--label", metavar="COLUMN", help="The labels: a name, or a number from 1."),
    click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave a column out."),
    click.option("--keep", metavar="COLUMN", multiple=True, help="Keep a column like id."),
    click.option("--categorical", metavar="COLUMN", multiple=True, help="Encode as categories."),
    click.option("--fractions", is_flag=True, help="Read every a/b as a fraction."),
    click.option("--drop-missing", is_flag=True, help="Leave out rows with a missing value."),
    click.option("--header/--no-header", default=None, help="Whether the first row is names."),
    click.option("--separator", metavar="CHAR", help="Between cells: a character, tab or space."),
    click.option("--decimal", metavar="MARK", help="The decimal mark: point or comma."),
    click.option("--skip", metavar="LINES", help="Pass over this many lines at the top."),
    click.option("--sheet", metavar="SHEET", help="A workbook's sheet: a name, or a number."),
    click.option("--match-case", is_flag=True, help="Keep the labels a and A apart."),
)


def table_options(command: _Command) -> _Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def load_table(
    file: str,
    options: Mapping[str, Any],
    *,
    labelled: bool = True,
    bias: bool | None = None,
    width: int | None = None,
) -> "Table":
    """Read FILE, and say what was left out. Unless `labelled`, only --label makes a label.

    Text is encoded if `bias` says for which model. Identifiers are kept if only then the
    table has `width` coordinates, as for a certificate that was made with them.
    """
    from exactperc.files.documents import read_bytes
    from exactperc.files.tables.reader import FILE_BYTES, Saved, read_table

    _require_separate_files(file)
    default_label = -1 if labelled else None
    label = default_label if options["label"] is None else options["label"]
    # A pipe can be read only once.
    source = file if width is None else Saved(file, read_bytes(file, FILE_BYTES))

    def read(**changes: Any) -> "Table":
        chosen = {**options, "label": label, "encode": bias is not None, **changes}
        return read_table(source, **chosen).for_model(bool(bias))

    def with_identifiers() -> "Table | None":
        with suppress(InputError):
            if width is not None and (table := read(keep=True)).points.shape[1] == width:
                note = "kept every identifier, as the certificate does"
                return replace(table, notes=(*table.notes, note))
        return None

    try:
        table = read()
    except InputError:
        if (kept := with_identifiers()) is None:
            raise
        table = kept
    if width not in (None, table.points.shape[1]):
        table = with_identifiers() or table
    for note in table.notes:
        click.echo(f"exactperc: note: {note}", err=True)
    return table


def _require_separate_files(file: str) -> None:
    """No output of the running command may replace its table, or another of its outputs."""
    given = click.get_current_context().params
    paths = {"the table": "/dev/stdin" if file == "-" else file}
    paths |= {f"--{name}": given[name] for name in _OUTPUTS if given.get(name)}
    for (first, one), (second, other) in combinations(paths.items(), 2):
        try:
            is_same = os.path.samefile(one, other)
        except OSError:
            is_same = os.path.realpath(one) == os.path.realpath(other)
        if is_same:
            raise InputError(f"{first} and {second} name the same file: {printable(other)}")
