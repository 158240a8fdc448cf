"""The entry point: finds the subcommand and runs it."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from exactperc import __version__
from exactperc.cli.failures import exit_status
from exactperc.errors import InputError

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
COMMANDS = (
    *("audit", "verify", "check", "claim", "derive"),
    *("count", "probability", "tail", "window"),
    *("separable", "dichotomies", "capacity", "arcs", "volume"),
    *("gradient", "train", "vectors", "conform"),
)


class _LazyGroup(click.Group):
    """Each subcommand is `command` in the module of its name, imported only when it is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"exactperc.cli.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="exactperc")
def exactperc() -> None:
    """Verify the mathematics of the perceptron, symbolically and in exact arithmetic.

    Exit status: 0 done; 1 refuted, rejected or not conforming; 2 bad input; 3 undecided; 4 could
    not finish.
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a subcommand. What it returns, if anything, is the exit status."""
    if "_EXACTPERC_COMPLETE" in os.environ:  # A shell is asking click for completions.
        exactperc.main(prog_name="exactperc")
    # Proofs keep millions of small objects, which Python by default would search far too often.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.exit(exit_status(lambda: _run(sys.argv[1:] if arguments is None else arguments)))


def _run(arguments: Sequence[str]) -> int:
    if sys.stdout is None:
        raise InputError("standard output is closed")
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may hold what the terminal cannot show.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Click's own `main` would expand ~ and * on Windows, take an EOFError for Ctrl-C, and exit
    # with 1 on a closed pipe.
    try:
        with exactperc.make_context("exactperc", list(arguments)) as context:
            status = exactperc.invoke(context)
    except click.exceptions.Exit as stop:  # After --help or --version.
        status = stop.exit_code
    sys.stdout.flush()
    return status or 0
