"""Turns whatever stops a command into one line and an exit status, which is never 1."""

import errno
import io
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Timer, current_thread, main_thread

import click

from exactperc.errors import InputError, UndecidedError, printable

BAD_INPUT, UNDECIDED, UNFINISHED = 2, 3, 4
INTERRUPTED, CLOSED_PIPE = 130, 141  # As shells report SIGINT and SIGPIPE.

_MESSAGE_LENGTH = 300


def exit_status(command: Callable[[], int]) -> int:
    """Run the command. Status 1 can come only from what it returns."""
    interrupted = Event()
    try:
        with _noting_interrupts(interrupted):
            return command()
    except BaseException as error:
        # Ctrl-C during an import or a compilation comes out as some other error.
        status, text = _explain(KeyboardInterrupt() if interrupted.is_set() else error)
        if status == UNFINISHED and sys.flags.dev_mode:
            sys.excepthook(type(error), error, error.__traceback__)
    with suppress(OSError):  # The status must get out even if the line cannot.
        click.echo(text, err=True, nl=bool(text))
    return status


def _explain(error: BaseException) -> tuple[int, str]:
    from concurrent.futures import BrokenExecutor

    from exactperc.files.output import is_failed_write

    match error:
        case KeyboardInterrupt():
            status, message = INTERRUPTED, "interrupted"
        case BrokenPipeError():  # The reader has gone, as `head` does.
            _discard_output()
            return CLOSED_PIPE, ""
        case click.exceptions.NoArgsIsHelpError():
            return BAD_INPUT, error.format_message()
        case click.ClickException():
            status, message = BAD_INPUT, error.format_message()
        case InputError():
            status, message = BAD_INPUT, str(error)
        case UndecidedError():
            status, message = UNDECIDED, f"undecided: {error}"
        case MemoryError() | OSError(errno=errno.ENOMEM):
            status, message = UNFINISHED, "could not finish: memory ran out"
        case BrokenExecutor():
            status, message = UNFINISHED, f"could not finish: a worker died ({_one_line(error)})"
        case OSError() if is_failed_write(error) or error.errno == errno.EBADF:
            _discard_output()
            status, message = BAD_INPUT, f"input or output failed: {error}"
        case OSError():
            status, message = UNFINISHED, f"could not finish: {_one_line(error)}"
        case _:
            fault = f"{type(error).__name__} at {_place(error)}: {_one_line(error)}"
            status, message = UNFINISHED, f"could not finish, through a fault of ours: {fault}"
    return status, f"exactperc: {message}"


def _one_line(error: BaseException) -> str:
    return printable(" ".join(str(error).split())[:_MESSAGE_LENGTH]) or "no message"


def _place(error: BaseException) -> str:
    """The last line of ours that ran, for a bug report."""
    from traceback import walk_tb

    steps = ((frame.f_globals.get("__name__"), n) for frame, n in walk_tb(error.__traceback__))
    return [f"{module}:{n}" for module, n in steps if str(module).startswith("exactperc.")][-1]


def _discard_output() -> None:
    """Without this, Python tries to write it again at exit, and complains."""
    with suppress(io.UnsupportedOperation), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())


@contextmanager
def _noting_interrupts(interrupted: Event) -> Iterator[None]:
    """Set the event on Ctrl-C, and raise KeyboardInterrupt until one gets through."""
    usual_handler, usual_hook = signal.getsignal(signal.SIGINT), sys.unraisablehook
    if usual_handler is not signal.default_int_handler or current_thread() is not main_thread():
        yield
        return
    repeats: list[Timer] = []

    def handler(number: int, frame: object) -> None:
        interrupted.set()
        raise KeyboardInterrupt

    def hook(dropped: "sys.UnraisableHookArgs") -> None:
        # Python drops an exception in a finalizer or a callback from C, of which numba has many.
        if dropped.exc_type is KeyboardInterrupt:
            repeats.append(Timer(0.05, signal.raise_signal, [signal.SIGINT]))
            repeats[-1].start()
        elif not interrupted.is_set():
            usual_hook(dropped)

    signal.signal(signal.SIGINT, handler)
    sys.unraisablehook = hook
    try:
        yield
    finally:
        for repeat in repeats:
            repeat.cancel()
        signal.signal(signal.SIGINT, usual_handler)
        sys.unraisablehook = usual_hook
