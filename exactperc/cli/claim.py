from typing import Any

import click

from exactperc import limits
from exactperc.cli.common import NUMERIC_ARGUMENTS, VERDICT_STATUS, json_option, show


@click.command("claim", context_settings=NUMERIC_ARGUMENTS | {"help_option_names": ["--help"]})
@click.argument("statement")
@click.option("--given", multiple=True, metavar="CONDITION", help="A condition; may be repeated.")
@click.option(
    "--let",
    multiple=True,
    metavar='"NAME = EXPRESSION"',
    help="An abbreviation, such as a[j] = tanh(h[j]); may be repeated.",
)
@click.option("--integer", multiple=True, metavar="NAME", help="An integer; may be repeated.")
@click.option("--real", multiple=True, metavar="NAME", help="Take n or N as real.")
@click.option(
    "--seconds",
    default=str(limits.CLAIM_SECONDS),
    metavar="S",
    show_default=True,
    help="Stop searching after this much processor time.",
)
@click.option(
    "--where-defined", is_flag=True, help="Assume whatever makes it defined, and say what that is."
)
@json_option
def command(statement: str, as_json: bool, **options: Any) -> int:
    """Prove or refute a statement of your own.

    Write it as in SymPy: exactperc claim "C(P,3) == P^2 - P + 2" --given "P >= 1"

    Names are real, except n, N, and those that stand in an index, a bound or a count.
    """
    from exactperc.prover.decide import claim

    decision = claim(statement, **options)
    show(decision, as_json)
    return VERDICT_STATUS[decision.verdict]
