"""exactperc train"""

import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from exactperc.cli.common import json_option, progress_bar, show
from exactperc.cli.table_options import load_table, positive_option, table_options
from exactperc.results import Result

if TYPE_CHECKING:
    from exactperc.files.tables import Table
    from exactperc.networks.training import Training

# The exact margin can take far longer than training. Past these sizes it waits for --bound.
_BOUND_DIMENSION = 100
_BOUND_CELLS = 1_000_000


@click.command("train")
@click.argument("file")
@click.option("--no-bias", is_flag=True, help="Keep the hyperplane through the origin.")
@click.option("--start", metavar="W", help="The first weights, then the bias: 1,-0.5,0.")
@click.option("--teacher", metavar="W", help="A true hyperplane to compare with, written likewise.")
@click.option("--max-updates", metavar="K", help="Stop after K updates.  [default: 10,000,000]")
@click.option("--max-passes", metavar="K", help="Stop after K passes, separable or not.")
@click.option("--trace", is_flag=True, help="List every update.")
@click.option("--bound/--no-bound", default=None, help="Novikoff's bound.  [default: if quick]")
@click.option("--plot", metavar="OUT", help="Animate as .svg, .gif or .html; .png, .pdf are still.")
@positive_option
@table_options
@json_option
def command(
    file: str,
    no_bias: bool,
    start: str | None,
    teacher: str | None,
    max_updates: str | None,
    max_passes: str | None,
    trace: bool,
    bound: bool | None,
    plot: str | None,
    positive: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Train a perceptron by Rosenblatt's rule, in exact arithmetic.

    FILE is a table with one pattern a row, and its label in the last column.
    """
    from exactperc.networks.training.api import DEFAULT_UPDATES, train

    if plot is not None:
        from exactperc import plots

        plots.check_plot_path(plot, animated=True)
    table = load_table(file, options)
    X, y = table
    with progress_bar("updates") as progress:
        result = train(
            X,
            y,
            bias=not no_bias,
            positive=positive,
            start=start,
            teacher=teacher,
            max_updates=DEFAULT_UPDATES if max_updates is None else max_updates,
            max_passes=max_passes,
            progress=progress,
        )
    quick = min(X.shape) <= _BOUND_DIMENSION and X.values.size <= _BOUND_CELLS
    if quick if bound is None else bound:
        _ = result.bound
    if plot is not None:
        plots.save(plots.animate_training(X, y, result, teacher=result.teacher), plot)
    report = table.beside(result, kept=table.rows)
    if trace:
        sys.stdout.writelines((_traced_json if as_json else _traced_text)(report, result, table))
    else:
        show(report, as_json)


def _traced_json(report: Result, result: "Training", table: "Table") -> Iterator[str]:
    """A trace can have millions of entries, so it is written as it is made."""
    yield json.dumps(report.to_json(first_row=1)).removesuffix("}") + ', "trace": ['
    for number, update in enumerate(result.trace()):
        place = {"pass": update.pass_number, "row": int(table.rows[update.row]) + 1}
        yield ", " * bool(number) + json.dumps(place | update.hyperplane_json())
    yield "]}\n"


def _traced_text(report: Result, result: "Training", table: "Table") -> Iterator[str]:
    for number, update in enumerate(result.trace(), 1):
        place = f"update {number}, pass {update.pass_number}, row {table.rows[update.row] + 1}"
        yield f"{place}: {update.hyperplane_text(with_bias=result.has_bias)}\n"
    yield report.to_text(first_row=1) + "\n"
