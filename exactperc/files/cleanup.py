"""Cleaning up after a block, even if SIGTERM or SIGHUP ends the process within it."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import current_thread, main_thread

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_pending: list[Callable[[], object]] = []


@contextmanager
def cleaning_up(action: Callable[[], object]) -> Iterator[None]:
    """Like `finally: action()`, which these signals would skip. The action may run twice.

    A signal that the program handles or ignores, as under `nohup`, is left alone. Ours is set only
    while needed, since a handler in Python has to wait for compiled code to return.
    """
    _pending.append(action)
    try:
        _replace_handler(signal.SIG_DFL, _clean_up_and_die)
        yield
    finally:
        try:
            action()
        finally:
            _pending.remove(action)
            if not _pending:
                _replace_handler(_clean_up_and_die, signal.SIG_DFL)


def _replace_handler(old: object, new: Callable[[int, object], None] | signal.Handlers) -> None:
    if current_thread() is main_thread():  # No other thread may set one.
        for number in _SIGNALS:
            if signal.getsignal(number) is old:
                signal.signal(number, new)


def _clean_up_and_die(number: int, frame: object) -> None:
    for action in _pending[::-1]:
        with suppress(OSError):
            action()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # The first process of a container survives its own signal.
