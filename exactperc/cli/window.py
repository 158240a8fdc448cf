import click

from exactperc.cli.common import NUMERIC_ARGUMENTS, json_option, show
from exactperc.cli.values import bias_option


@click.command(context_settings=NUMERIC_ARGUMENTS)
@click.argument("dimension", metavar="N")
@click.option("--low", default="0.1", metavar="LEVEL", show_default=True, help="The lower level.")
@click.option("--high", default="0.9", metavar="LEVEL", show_default=True, help="The upper level.")
@bias_option
@json_option
def command(dimension: str, low: str, high: str, bias: bool, as_json: bool) -> None:
    """The window of P in which separability is lost.

    Finds the least P at which the probability is at or below each level, in N dimensions.
    """
    from exactperc.counting.window import capacity_window

    show(capacity_window(dimension, low=low, high=high, bias=bias), as_json)
