import click

from exactperc.cli.common import json_option, show


@click.command("derive")
@click.option(
    "--widths", default="N,M,1", show_default=True, help="Layer widths, from input to output."
)
@click.option("--latex", is_flag=True, help="Print LaTeX.")
@json_option
def command(widths: str, latex: bool, as_json: bool) -> None:
    """Derive a tanh network's gradient formulas, route by route."""
    from exactperc.networks.derivation import derive

    derivation = derive(widths)
    if latex and not as_json:
        click.echo(derivation.to_latex())
    else:
        show(derivation, as_json)
