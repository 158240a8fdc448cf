from typing import Any

import click

from exactperc.cli.common import digits_option, json_option, plot_option, progress_bar, show
from exactperc.cli.table_options import load_table, positive_option, table_options


@click.command("volume")
@click.argument("file")
@click.option("--kappa", metavar="K", default="0", help="The margin.  [default: 0]")
@click.option("--samples", metavar="M", help="The effort, where the volume is sampled.")
@click.option("--seed", metavar="S", default="0", help="Seed of the samples.  [default: 0]")
@positive_option
@table_options
@digits_option
@plot_option
@json_option
def command(
    file: str,
    kappa: str,
    samples: Any,
    seed: Any,
    positive: str | None,
    digits: Any,
    plot: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Gardner's volume: the fraction of weights, with no bias, that give every row its margin."""
    from exactperc.geometry.volume import volume

    if plot is not None:
        from exactperc import plots

        plots.check_plot_path(plot)
    table = load_table(file, options)
    X, y = table
    with progress_bar("volume") as progress:
        result = volume(
            X,
            y,
            kappa=kappa,
            digits=digits,
            samples=samples,
            seed=seed,
            positive=positive,
            progress=progress,
        )
    if plot is not None:
        plots.save(plots.plot_volume(result), plot)
    show(table.beside(result), as_json)
