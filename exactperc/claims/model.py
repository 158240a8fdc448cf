"""What a claim is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from exactperc.prover.library import Library

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from exactperc.plots import Animation

Level = Literal["proved", "certified", "enclosed", "sampled"]
LEVELS: tuple[Level, ...] = ("proved", "certified", "enclosed", "sampled")


class Refuted(Exception):
    """A check met an instance on which the claim fails. The message names it."""


def expect(holds: object, instance: str) -> None:
    if not holds:
        raise Refuted(instance)


class Check(NamedTuple):
    """`run` returns what it confirmed, or raises Refuted."""

    level: Level
    run: Callable[[Library], str]


class Caveat(NamedTuple):
    """With a `counterexample`, the claim as usually stated is false. With none, it is a remark."""

    text: str
    counterexample: Callable[[Library], str] | None = None


class Figure(NamedTuple):
    caption: str
    draw: Callable[[], "Axes | Animation"]


@dataclass(frozen=True)
class Claim:
    """`theorems` are pinned theorems, named as `file.theorem`, that prove the whole statement.

    If there are none, the statement rests on the first check. `related` theorems prove only a
    part of it, or something beside it.
    """

    id: str
    title: str
    statement: str
    assumptions: tuple[str, ...]
    theorems: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    caveats: tuple[Caveat, ...] = ()
    key: bool = False
    related: tuple[str, ...] = ()
    figures: tuple[Figure, ...] = ()

    @property
    def level(self) -> Level:
        """That of the main statement, and not of its best piece of evidence."""
        return "proved" if self.theorems else self.checks[0].level
