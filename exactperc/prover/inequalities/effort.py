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
_ALLOWANCES = (300, 1500)  # of goals, for each choice in turn


@dataclass
class _Allowance:
    granted: float
    used: int = 0


class _UsedUp(Exception):
    def __init__(self, allowance: _Allowance) -> None:
        self.allowance = allowance


_GOALS_OPEN = ContextVar("goals open", default=0)
_OPEN: ContextVar[tuple[_Allowance, ...]] = ContextVar("allowances", default=())


@contextmanager
def one_goal() -> Iterator[bool]:
    """Counts a goal, and says whether it is not nested too deeply to be tried."""
    check_time()
    for allowance in _OPEN.get():
        allowance.used += 1
        if allowance.used > allowance.granted:
            raise _UsedUp(allowance)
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
    """Each choice gets a little effort, and then those that were cut short get more."""
    outer = _OPEN.get()
    most = outer[-1].granted if outer else math.inf
    for goals in (granted for granted in _ALLOWANCES if granted < most):
        unfinished = []
        for choice in choices:
            token = _OPEN.set((*outer, allowance := _Allowance(goals)))
            try:
                if proof := choice():
                    return proof
            except _UsedUp as used_up:
                if used_up.allowance is not allowance:
                    raise
                unfinished.append(choice)
            finally:
                _OPEN.reset(token)
        choices = unfinished
    return next(filter(None, (choice() for choice in choices)), None)
