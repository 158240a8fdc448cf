from typing import Any

import click

from exactperc.cli import values
from exactperc.cli.common import NUMERIC_ARGUMENTS
from exactperc.errors import InputError


@click.command(context_settings=NUMERIC_ARGUMENTS)
@click.argument("trials", metavar="n")
@click.argument("successes", metavar="k")
@click.option("--p", default="1/2", metavar="P", show_default=True, help="The chance of success.")
@click.option("--upper", is_flag=True, help="Pr[B > k] instead.")
@click.option("--point", "--pmf", is_flag=True, help="Pr[B = k] instead.")
@values.probability_options
def command(
    trials: str,
    successes: str,
    p: str,
    upper: bool,
    point: bool,
    complement: bool,
    as_csv: bool,
    as_json: bool,
    **form: Any,
) -> None:
    """A binomial tail, Pr[B <= k], for n trials.

    k can be a range, FIRST..LAST[..STEP].
    """
    from exactperc.counting import tables, tails
    from exactperc.exact.numbers import exact_text

    if upper and point:
        raise InputError("choose one of --upper and --point")
    n = values.to_size(trials, "n")
    k = values.to_sizes(successes, "k", as_json=as_json, as_csv=as_csv)
    if point:
        pmf: Any = tables.binomial_pmf_table if isinstance(k, range) else tails.binomial_pmf
        value = pmf(n, k, p, complement=complement, **form)
    else:
        tail: Any = tables.binomial_tail_table if isinstance(k, range) else tails.binomial_tail
        value = tail(n, k, p, upper=upper != complement, **form)
    event = f"Pr[B {'=' if point else '>' if upper else '<='} {'k' if isinstance(k, range) else k}]"
    quantity = values.quantity(event, complement=complement, log=form["log"])
    arguments = {"n": n, "k": k, "p": exact_text(tails.to_probability(p)), "input": "decimal"}
    model = f"B ~ Binomial({n}, {''.join(p.split())})"
    values.Answer("value", value, quantity, model, arguments, "k").show(as_json)
