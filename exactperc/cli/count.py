import click

from exactperc.cli.common import NUMERIC_ARGUMENTS, json_option
from exactperc.cli.values import Answer, bias_option, csv_option, to_size, to_sizes


@click.command(context_settings=NUMERIC_ARGUMENTS)
@click.argument("patterns", metavar="P")
@click.argument("dimension", metavar="N")
@bias_option
@click.option("--digits", metavar="D", help="Round to D significant digits.  [default: in full]")
@csv_option
@json_option
def command(
    patterns: str, dimension: str, bias: bool, digits: int | None, as_csv: bool, as_json: bool
) -> None:
    """Cover's count of separable labellings.

    For P patterns in general position in N dimensions. P can be a range, FIRST..LAST[..STEP].
    """
    from exactperc.counting.cover import cover_count, model_name

    P, N = to_sizes(patterns, "P", as_json=as_json, as_csv=as_csv), to_size(dimension, "N")
    if isinstance(P, range):
        from exactperc.counting.tables import cover_count_table

        count: object = cover_count_table(P, N, bias=bias, digits=digits)
    else:
        count = cover_count(P, N, bias=bias, digits=digits)
    quantity = f"C({'P' if isinstance(P, range) else P}, {N + bias})"
    arguments = {"P": P, "N": N, "bias": bias}
    Answer("count", count, quantity, model_name(bias), arguments, "P").show(as_json)
