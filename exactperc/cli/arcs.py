import click

from exactperc.cli.common import json_option, plot_option, show


@click.command("arcs")
@click.option("--angles", required=True, metavar="A,B,...", help="Directions, in degrees.")
@click.option("--labels", metavar="SIGNS", help="One sign a pattern, as in ++-.  [default: all +]")
@plot_option
@json_option
def command(angles: str, labels: str | None, plot: str | None, as_json: bool) -> None:
    """Cut the circle of weights into arcs, one for each labelling of patterns in the plane."""
    from exactperc.geometry.arcs import arcs

    result = arcs(angles, labels)
    if plot is not None:
        from exactperc import plots

        plots.save(plots.plot_arcs(result), plot)
    show(result, as_json)
