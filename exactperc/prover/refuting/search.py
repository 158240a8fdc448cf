"""Looks for numbers at which a statement's conditions hold and its conclusion fails."""

import random
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from exactperc.exact.precision import working_precision
from exactperc.kernel.instances.evaluation import Evaluator
from exactperc.kernel.instances.values import NoValue
from exactperc.kernel.instances.verdicts import MOST_TERMS, Point
from exactperc.kernel.logic.effort import Exhausted, check_time
from exactperc.kernel.logic.polynomials import by_order
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import LIMITS, Rational, Term, subterms
from exactperc.prover.refuting import choices, conditions, descent
from exactperc.prover.refuting.trials import FEW_TERMS, Place, Trial
from exactperc.prover.syntax.statements import Statement

BITS = 256
_A_FEW = 10
_TERMS_OF_A_SMALL_TRIAL, _STARTS_OF_A_DESCENT, _MOST_KEPT = 600, 8, 6


class Counterexample(NamedTuple):
    """Only proposed: the kernel has yet to check it."""

    conclusion: Term
    point: Point


class Search:
    """Each way of searching can be run again, and goes on where it stopped."""

    def __init__(self, problem: Statement, *, shrinking: bool = True) -> None:
        self._problem, self._shrinking = problem, shrinking
        self._draw = random.Random(0)
        self.is_met = not problem.givens  # whether some trial has met the conditions
        self.passed = 0
        self.ranges: dict[Term, tuple[Rational, Rational]] = {}
        # Trials that balls leave open: a tie between the sides, or a limit that has no enclosure.
        self.open: list[tuple[Term, Trial]] = []

    @cached_property
    def _small(self) -> choices.Choices:
        return choices.choices(self._problem, far=False)

    @cached_property
    def _large(self) -> choices.Choices:
        return choices.choices(self._problem, far=True)

    @cached_property
    def _in_order(self) -> Iterator[dict[Term, Rational]]:
        return choices.in_order(self._small)

    def smallest(self, count: int) -> Counterexample | None:
        trials = (self._trial(numbers) for numbers in islice(self._in_order, count))
        # The trials that meet the conditions as they stand come in order anyway.
        return self._first(t if conditions.meets(t, self._problem.givens) else None for t in trials)

    def typical(self, count: int) -> Counterexample | None:
        """Small numbers, but seldom 0 or 1, at which most wrong formulas are right."""
        return self._first(self._typical() for _ in range(count))

    def large(self, count: int) -> Counterexample | None:
        # The more variables, the more trials share the time.
        most_terms = max(MOST_TERMS // 10 ** len(self._problem.variables), FEW_TERMS)
        numbers = islice(choices.widely(self._large, self._draw), count)
        return self._first((self._met(self._trial(n, wide=True)) for n in numbers), most_terms)

    def narrowest(self, count: int) -> Counterexample | None:
        """Minimise the gap, each time from the best of a few starts."""
        for conclusion in (
            c for c in self._problem.conclusions * count if c.head not in ("==", "!=")
        ):
            starts = filter(None, (self._typical() for _ in range(_STARTS_OF_A_DESCENT)))
            room = partial(descent.room, inequality=conclusion, relative=True)
            start = min(starts, key=room, default=None)
            if start and (places := start.places([conclusion, *self._problem.givens])):
                admitted = partial(self._admitted, seed=self._draw.random())
                ends = descent.descend(start, conclusion, places, admitted, self._draw)
                if found := self._first(ends, FEW_TERMS):
                    return found
        return None

    def _trial(self, numbers: dict[Term, Rational], *, wide: bool = False) -> Trial:
        arrays = (v for v in self._problem.variables if v.head == "array")
        return Trial(
            {Place(variable): number for variable, number in numbers.items()},
            {array: choices.entries(self._draw, wide=wide) for array in arrays},
        )

    def _typical(self) -> Trial | None:
        check_time()
        return self._met(self._trial(choices.typical(self._small, self._draw)))

    def _met(self, trial: Trial) -> Trial | None:
        return conditions.met(trial, self._problem.givens, self._small, self._draw)

    def _admitted(self, trial: Trial, seed: float = 0) -> Trial | None:
        """With its equations solved again, for the same numbers each time."""
        with suppress(NoValue):
            trial = conditions.solved(trial, self._problem.givens, random.Random(seed))
            return trial if conditions.meets(trial, self._problem.givens) else None
        return None

    def _first(
        self, trials: Iterable[Trial | None], most_terms: int = _TERMS_OF_A_SMALL_TRIAL
    ) -> Counterexample | None:
        for trial in filter(None, trials):
            self.is_met = True
            if failing := self._failing(trial, most_terms):
                found = self.described(failing, trial)
                with suppress(Exhausted):  # a large counterexample is better than none
                    for smaller in self._shrunk(failing, trial) if self._shrinking else ():
                        found = self.described(failing, smaller)
                return found
        return None

    def _failing(self, trial: Trial, most_terms: int) -> Term | None:
        is_settled = True
        for conclusion in self._problem.conclusions:
            try:
                holds = Evaluator(most_terms).truth(conclusion, trial.values())
                is_open = holds is None and conclusion.head in ("<", ">", "!=")
            except NoValue:
                is_open = any(part.head in LIMITS for part in subterms(conclusion))
                holds, is_settled = None, False
            if holds is False:
                return conclusion
            is_new = all(trial.numbers != other.numbers for _, other in self.open)
            if is_open and is_new and len(self.open) < _MOST_KEPT and not trial.roots:
                self.open.append((conclusion, trial))
        if is_settled:
            self.passed += 1
            for variable in self._small:
                number = trial[Place(variable)]
                low, high = self.ranges.get(variable, (number, number))
                self.ranges[variable] = min(low, number), max(high, number)
        return None

    def _shrunk(self, conclusion: Term, trial: Trial) -> Iterator[Trial]:
        """Ever simpler counterexamples."""
        places = trial.places([conclusion, *self._problem.givens])
        entries = [place for place in places if place.indices]
        if len(entries) > _MOST_KEPT:
            entries = [place for place in entries if trial[place] not in choices.SIMPLE]
        for place in [*map(Place, self._small), *entries, *map(Place, self._small)]:
            now = Fraction(trial[place])
            for number in choices.simpler(now, self._small.get(place.variable)):
                if place.variable.head == "integer" and number.denominator != 1:
                    continue
                smaller = self._admitted(trial.changed({place: number}))
                if smaller and smaller[place] == number and smaller.truth(conclusion) is False:
                    yield (trial := smaller)
                    break

    def described(self, conclusion: Term, trial: Trial) -> Counterexample:
        formulas = [conclusion, *self._problem.givens]
        return Counterexample(conclusion, trial.point(formulas, MOST_TERMS))


def is_plausible(facts: Iterable[Theorem], goal: Term) -> bool:
    """False if a few trials refute the goal, which spares a search for its proof."""
    givens = [fact.formula for fact in facts if fact.formula in fact.assumptions]
    variables = sorted(goal.free.union(*(given.free for given in givens)), key=by_order)

    def holds(conditions: list[Term], formula: Term) -> bool:
        search = Search(Statement(variables, conditions, [formula]), shrinking=False)
        return not search.typical(_A_FEW)

    with working_precision(BITS):
        # No ball shows that an identity holds, such as the hypothesis of an induction.
        plain = [given for given in givens if given.head not in ("==", "implies")]
        equations = [given for given in givens if given.head == "==" and not holds(plain, given)]
        return holds([*plain, *equations], goal)
