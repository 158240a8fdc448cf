"""Holding Ctrl-C back from code that would swallow it, or turn it into another error."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def deferred_interrupt() -> Iterator[Callable[[], None]]:
    """Ctrl-C takes effect when the block ends, or sooner if it calls the function yielded."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield lambda: None  # No exception can be raised here.
        return
    held: list[tuple[int, Any]] = []

    def deliver() -> None:
        if held and threading.current_thread() is threading.main_thread():
            handler(*held.pop())

    signal.signal(signal.SIGINT, lambda number, frame: held.append((number, frame)))
    try:
        yield deliver
    finally:
        signal.signal(signal.SIGINT, handler)
        deliver()
