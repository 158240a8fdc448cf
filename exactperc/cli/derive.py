from pathlib import Path

import click

from exactperc.cli.common import json_option, show


@click.command("derive")
@click.argument("model", metavar="[MODEL]", required=False)
@click.option("--widths", help="With no MODEL: the widths of a tanh network.  [default: N,M,1]")
@click.option("--latex", is_flag=True, help="Print LaTeX.")
@json_option
def command(model: str | None, widths: str | None, latex: bool, as_json: bool) -> int:
    """Derive and prove a backward pass, route by route.

    \b
    MODEL is a network file, or a file of equations such as:
      input x[N]
      label y[K]
      parameter W[K, N], b[K]
      z[k] = Sum(W[k, i]*x[i], i) + b[k]
      l = -Sum(y[k]*log_softmax(z[k], k), k)
    """
    from exactperc.networks.derivation import derive

    derivation = derive(model if model in (None, "-") else Path(model), widths=widths)
    if latex and not as_json:
        click.echo(derivation.to_latex())
    else:
        show(derivation, as_json)
    return 0 if derivation.level else 3
