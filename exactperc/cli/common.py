"""Options and output that several subcommands share."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from exactperc.results import Result

# For commands whose arguments can be negative numbers.
NUMERIC_ARGUMENTS = {"ignore_unknown_options": True}
VERDICT_STATUS = {"verified": 0, "refuted": 1, "undecided": 3}

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
digits_option = click.option(
    "--digits", metavar="D", default="20", show_default=True, help="Significant digits."
)
plot_option = click.option("--plot", metavar="OUT", help="Save a figure as .svg, .png or .pdf.")
certificate_option = click.option(
    "--certificate", metavar="OUT", help="Save a certificate for `exactperc check`."
)


def show(result: Result, as_json: bool) -> None:
    click.echo(json.dumps(result.to_json(first_row=1)) if as_json else result.to_text(first_row=1))


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float, float], None]]:
    """Yield `report(done, total)`, which draws a bar and an estimate if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
