"""Bounds on the kernel's work. They can stop a step, and can never make one pass."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic_ns

DEPTH = 100
SIZE = 1_000_000
DEGREE = 2_000
NUMBER_BITS = 1_000_000

_DEADLINE: ContextVar[int | None] = ContextVar("deadline", default=None)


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
    deadline = _DEADLINE.get()
    if deadline is not None and monotonic_ns() > deadline:
        raise Exhausted("the time limit passed")


@contextmanager
def time_limit(milliseconds: int) -> Iterator[None]:
    token = _DEADLINE.set(monotonic_ns() + milliseconds * 10**6)
    try:
        yield
    finally:
        _DEADLINE.reset(token)
