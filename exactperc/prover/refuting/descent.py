"""Finds where an inequality fails by a little, by minimising the gap between its sides."""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from math import ceil, inf

from flint import arb

from exactperc.kernel.instances.values import NoValue
from exactperc.kernel.logic.terms import Term
from exactperc.prover.refuting.trials import Place, Trial

_PATIENCE = 12  # failed steps in a row, for each number that can move
_MOST_STEPS, _MOST_TERMS = 150, 600


def room(trial: Trial, inequality: Term, *, relative: bool) -> float:
    """By how much the inequality holds. A tie, from which no step leads down, counts as far."""
    with suppress(NoValue):
        left, right = map(arb, trial.sides(inequality, _MOST_TERMS))
        gap = right - left if "<" in inequality.head else left - right
        if gap != 0:
            return float(gap / (abs(left) + abs(right)) if relative else gap)
    return inf


def descend(
    trial: Trial,
    inequality: Term,
    places: list[Place],
    admitted: Callable[[Trial], Trial | None],
    draw: random.Random,
) -> Iterator[Trial]:
    """Random steps, each repeated at twice the length while it helps. Yields if the gap is shut."""
    relative = draw.random() < 0.5
    least, failures = room(trial, inequality, relative=relative), 0
    for _ in range(_MOST_STEPS):
        step = _step(trial, places, draw)
        failures += 1
        for _ in range(_PATIENCE):
            moved = admitted(trial.changed({place: trial[place] + x for place, x in step.items()}))
            if not moved or not (found := room(moved, inequality, relative=relative)) < least:
                break
            trial, least, failures = moved, found, 0
            step = {place: 2 * x for place, x in step.items()}
            if least < 0:
                yield trial
                return
        if failures > _PATIENCE * len(places):
            return


def _step(trial: Trial, places: list[Place], draw: random.Random) -> dict[Place, Fraction]:
    """One number, or all of them alike, or all apart, by a length of any scale."""
    scale, sign = Fraction(1, 2 ** draw.randrange(8)), draw.choice((1, -1))
    kind, step = draw.choice(("one", "one", "alike", "apart")), {}
    for place in [draw.choice(places)] if kind == "one" else places:
        length = scale * (1 + abs(int(trial[place])) // 2)
        if kind == "apart":
            length *= Fraction(draw.randint(-4, 4), 4)
        whole = place.variable.head == "integer"
        step[place] = sign * Fraction(
            (ceil if kind == "one" else round)(length) if whole else length
        )
    return step
