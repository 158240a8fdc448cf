from typing import Any

import click

from exactperc.cli import values
from exactperc.cli.common import NUMERIC_ARGUMENTS


@click.command(context_settings=NUMERIC_ARGUMENTS)
@click.argument("patterns", metavar="P")
@click.argument("dimension", metavar="N")
@values.bias_option
@values.probability_options
def command(
    patterns: str,
    dimension: str,
    bias: bool,
    exact: bool,
    log: bool,
    complement: bool,
    digits: str | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """The probability that random labels are separable.

    For P patterns in general position in N dimensions. P can be a range, FIRST..LAST[..STEP].
    """
    from exactperc.counting.cover import cover_probability, model_name
    from exactperc.counting.tables import cover_probability_table
    from exactperc.counting.tails import digits_wanted

    P = values.to_sizes(patterns, "P", as_json=as_json, as_csv=as_csv)
    N = values.to_size(dimension, "N")
    compute: Any = cover_probability_table if isinstance(P, range) else cover_probability
    length = digits_wanted(digits, exact=exact, log=log)
    value = compute(P, N, bias=bias, complement=complement, log=log, digits=length)
    at = "P" if isinstance(P, range) else P
    quantity = values.quantity(f"C({at}, {N + bias}) / 2^{at}", complement=complement, log=log)
    arguments = {"P": P, "N": N, "bias": bias}
    values.Answer("value", value, quantity, model_name(bias), arguments, "P").show(as_json)
