"""`exactperc dichotomies`: count or list the labellings that a hyperplane realises."""

import json
import sys
from collections.abc import Iterable
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from exactperc.cli.common import certificate_option, json_option, progress_bar, show
from exactperc.cli.scheduler import executor_at, scheduler_option
from exactperc.cli.table_options import load_table, table_options
from exactperc.errors import InputError


@click.command()
@click.argument("file")
@click.option("--bias", is_flag=True, help="Let the hyperplane leave the origin.")
@click.option("--degree", metavar="D", default="1", help="Use all monomials of degree 1 to D.")
@click.option("--list", "listed", is_flag=True, help="List them too, in dictionary order.")
@click.option("--stream", is_flag=True, help="Only list them, as they are found, in little memory.")
@click.option("--weights", is_flag=True, help="List them with weights, the bias last.")
@click.option("--out", metavar="OUT", help="Save the list to this file instead of printing it.")
@click.option(
    "--method",
    type=click.Choice(["engine", "walk", "merge", "lp"], case_sensitive=False),
    help="The engine picks walk or merge; lp makes a certificate.  [default: engine]",
)
@click.option("--checkpoint", metavar="FILE", help="Save a count's progress, and resume from it.")
@certificate_option
@scheduler_option
@json_option
@table_options
def command(
    file: str,
    bias: bool,
    degree: str,
    listed: bool,
    stream: bool,
    weights: bool,
    out: str | None,
    method: str | None,
    checkpoint: str | None,
    certificate: str | None,
    scheduler: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Count the labellings of FILE's rows that a hyperplane separates.

    Every column is a coordinate, unless --label or --ignore names it.
    """
    from exactperc.files.output import atomic_path
    from exactperc.geometry.dichotomies.api import describe_dichotomies, stream_as_text

    if stream and (as_json or certificate):
        raise InputError(
            "--stream writes only lines of signs: use --list with --json or --certificate"
        )
    table = load_table(file, options, labelled=False)
    with ExitStack() as stack:
        # A path that cannot be written is refused before the work, and not after it.
        list_path = stack.enter_context(atomic_path(out)) if out else None
        proof_path = stack.enter_context(atomic_path(certificate)) if certificate else None
        job: dict[str, Any] = {"bias": bias, "degree": degree, "weights": weights}
        job |= {"checkpoint": checkpoint, "executor": stack.enter_context(executor_at(scheduler))}
        if method:
            job["method"] = method
        if out or not stream:  # A bar would be drawn among the lines of a stream.
            job["progress"] = stack.enter_context(progress_bar("dichotomies"))
        if stream:
            return _write(stream_as_text(table.points, **job), list_path)
        listed = listed or bool(out)
        result = describe_dichotomies(
            table.points, listed=listed, certified=bool(certificate), **job
        )
        if proof_path:
            proof_path.write_text(json.dumps(result.certificate) + "\n", encoding="ascii")
        if list_path:
            _write(result.lines(), list_path)
            result = replace(result, signs=None, weights=None)
    rows = table.rows[list(result.dependent_rows)].tolist()
    show(replace(result, dependent_rows=tuple(rows), table=table), as_json)
    if result.signs is not None and not as_json:
        click.echo()
        _write(result.lines(), None)


def _write(chunks: Iterable[str], path: Path | None) -> None:
    with path.open("w", newline="\n") if path else nullcontext(sys.stdout) as stream:
        stream.writelines(chunks)
