import click

from exactperc import limits
from exactperc.cli.common import NUMERIC_ARGUMENTS, VERDICT_STATUS, json_option, show


@click.command("claim", context_settings=NUMERIC_ARGUMENTS | {"help_option_names": ["--help"]})
@click.argument("statement")
@click.option("--given", multiple=True, metavar="CONDITION", help="A condition; may be repeated.")
@click.option("--real", multiple=True, metavar="NAME", help="A real variable; may be repeated.")
@click.option(
    "--seconds",
    default=str(limits.CLAIM_SECONDS),
    metavar="S",
    show_default=True,
    help="Stop searching after this long.",
)
@json_option
def command(
    statement: str, given: tuple[str, ...], real: tuple[str, ...], seconds: str, as_json: bool
) -> int:
    """Prove or refute a statement of your own.

    Write it as in SymPy: exactperc claim "C(P,3) == P^2 - P + 2" --given "P >= 1"
    """
    from exactperc.prover.decide import claim

    decision = claim(statement, given=given, real=real, seconds=seconds)
    show(decision, as_json)
    return VERDICT_STATUS[decision.verdict]
