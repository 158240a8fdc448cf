"""The entry point: finds the subcommand, and turns errors into one line and an exit status."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from exactperc import __version__
from exactperc.errors import InputError, UndecidedError

COMMANDS = (
    *("verify", "check", "claim", "derive"),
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

    def invoke(self, ctx: click.Context) -> Any:
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:  # The reader has gone, as `head` does. Click would exit with 1.
            _discard_output()
            return 141
        return status


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="exactperc")
def exactperc() -> None:
    """Verify the mathematics of the perceptron, symbolically and in exact arithmetic.

    Exit status: 0 done; 1 refuted, rejected or not conforming; 2 bad input; 3 undecided.
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a subcommand. What it returns, if anything, is the exit status."""
    if sys.stdout is None:
        sys.exit(_fail("standard output is closed", 2))
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may hold what the terminal cannot show.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = exactperc.main(arguments, "exactperc", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        status = 2
    except click.ClickException as error:
        status = _fail(error.format_message(), 2)
    except InputError as error:
        status = _fail(str(error), 2)
    except MemoryError:
        status = _fail("this job needs more memory than the machine has", 2)
    except UndecidedError as error:
        status = _fail(f"undecided: {error}", 3)
    except click.Abort:
        status = _fail("interrupted", 130)
    except OSError as error:  # Above all, a full disk behind standard output.
        _discard_output()
        status = _fail(f"input or output failed: {error}", 2)
    sys.exit(status or 0)


def _discard_output() -> None:
    """Without this, Python tries again at exit, and complains."""
    with suppress(io.UnsupportedOperation), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())


def _fail(message: str, status: int) -> int:
    click.echo(f"exactperc: {message}", err=True)
    return status
