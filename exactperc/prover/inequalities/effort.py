"""Keeps the search from losing itself down one path."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from exactperc.kernel.logic.effort import check_time
from exactperc.kernel.logic.rules import Theorem

Key = TypeVar("Key")
Value = TypeVar("Value")
_DEEPEST = 60
_ALLOWANCES = (250, 1500, math.inf)  # of goals, for each choice in turn


class _UsedUp(Exception):
    pass


@dataclass
class _Allowance:
    goals: float


_GOALS_OPEN = ContextVar("goals open", default=0)
_ALLOWANCE: ContextVar[_Allowance | None] = ContextVar("allowance", default=None)


@contextmanager
def one_goal() -> Iterator[bool]:
    """Counts a goal, and says whether it is not nested too deeply to be tried."""
    check_time()
    if allowance := _ALLOWANCE.get():
        allowance.goals -= 1
        if allowance.goals < 0:
            raise _UsedUp
    token = _GOALS_OPEN.set(_GOALS_OPEN.get() + 1)
    try:
        yield _GOALS_OPEN.get() <= _DEEPEST
    finally:
        _GOALS_OPEN.reset(token)


@contextmanager
def pending(memory: dict[Key, Value], key: Key, meanwhile: Value) -> Iterator[None]:
    """What is remembered while the answer is sought. It is forgotten if that is cut short."""
    memory[key] = meanwhile
    try:
        yield
    except BaseException:
        del memory[key]
        raise


def first_to_succeed(choices: Iterable[Callable[[], Theorem | None]]) -> Theorem | None:
    """The outermost choices get a little effort each, and then more. Inner ones share theirs."""
    if _ALLOWANCE.get():
        return next(filter(None, (choice() for choice in choices)), None)
    for goals in _ALLOWANCES:
        unfinished = []
        for choice in choices:
            token = _ALLOWANCE.set(_Allowance(goals))
            try:
                if proof := choice():
                    return proof
            except _UsedUp:
                unfinished.append(choice)
            finally:
                _ALLOWANCE.reset(token)
        choices = unfinished
    return None
