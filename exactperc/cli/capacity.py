"""`exactperc capacity`: how often random labels are separable, beside Cover's curve."""

from typing import Any

import click

from exactperc.cli.common import (
    NUMERIC_ARGUMENTS,
    digits_option,
    json_option,
    plot_option,
    progress_bar,
    show,
)
from exactperc.cli.scheduler import executor_at, scheduler_option
from exactperc.cli.table_options import load_table, table_options
from exactperc.errors import InputError


@click.command("capacity", context_settings=NUMERIC_ARGUMENTS)
@click.argument("dimension", metavar="N", required=False)
@click.option("--patterns", default="gaussian", metavar="gaussian|signs|FILE", show_default=True)
@click.option("--trials", default="200", metavar="T", show_default=True)
@click.option("--seed", default="0", metavar="S", show_default=True)
@click.option(
    "--sizes", metavar="P,P,...", help="Numbers of patterns.  [default: to twice the critical load]"
)
@click.option("--kappa", metavar="K", default="0", help="The margin.  [default: 0]")
@click.option("--volumes", metavar="M", default="0", help="Estimate log V in M trials at each P.")
@digits_option
@plot_option
@scheduler_option
@json_option
@table_options
def command(
    dimension: str | None,
    patterns: str,
    trials: str,
    seed: str,
    sizes: str | None,
    kappa: str,
    volumes: str,
    digits: Any,
    plot: str | None,
    scheduler: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Label P patterns in N dimensions at random, and count the trials with a solution.

    With a FILE, every column is a coordinate unless --label or --ignore names it.
    """
    from exactperc.geometry.capacity import RANDOM_PATTERNS, capacity

    if plot is not None:
        from exactperc import plots

        plots.check_plot_path(plot)
    table = None
    if patterns.lower() not in RANDOM_PATTERNS:
        table = load_table(patterns, options, labelled=False)
    elif any(options.values()):
        raise InputError("the options that choose from a table need --patterns FILE")
    with executor_at(scheduler) as executor, progress_bar("capacity") as progress:
        result = capacity(
            dimension,
            patterns=patterns.lower() if table is None else table.points,
            trials=trials,
            seed=seed,
            sizes=None if sizes is None else sizes.split(","),
            kappa=kappa,
            volumes=volumes,
            digits=digits,
            executor=executor,
            progress=progress,
        )
    if plot is not None:
        plots.save(plots.plot_capacity(result), plot)
    show(result if table is None else table.beside(result), as_json)
