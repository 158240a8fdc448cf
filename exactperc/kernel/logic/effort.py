"""Bounds on the kernel's work. They can stop a step, and can never make one pass."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic_ns, thread_time_ns

DEPTH = 100
SIZE = 1_000_000
DEGREE = 2_000
NUMBER_BITS = 1_000_000

# The deadline in processor time, and the soonest that it can pass by the wall clock.
_DEADLINES: ContextVar[tuple[int, int] | None] = ContextVar("deadlines", default=None)


class Exhausted(Exception):
    """A term grew too large, or the time ran out."""


def afford(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise Exhausted(f"{what} passes the limit of {limit:,}")


def afford_number(numerator: int, denominator: int) -> None:
    """One step of arithmetic cannot be interrupted, and on fractions its cost is quadratic."""
    check_time()
    if numerator.bit_length() + 2 * denominator.bit_length() > NUMBER_BITS:
        raise Exhausted(f"a number passes the limit of {NUMBER_BITS:,} bits")


def check_time() -> None:
    """Only processor time counts, so a busy machine changes no answer. It is slow to read."""
    deadlines = _DEADLINES.get()
    if deadlines is not None and monotonic_ns() > deadlines[1]:
        left = deadlines[0] - thread_time_ns()
        if left < 0:
            raise Exhausted("the time limit passed")
        _DEADLINES.set((deadlines[0], monotonic_ns() + left))


@contextmanager
def time_limit(milliseconds: int) -> Iterator[None]:
    allowed = milliseconds * 10**6
    token = _DEADLINES.set((thread_time_ns() + allowed, monotonic_ns() + allowed))
    try:
        yield
    finally:
        _DEADLINES.reset(token)
