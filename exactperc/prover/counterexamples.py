"""Looks for numbers at which a statement's conditions hold and its conclusion fails."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from flint import arb, fmpq

from exactperc.exact.numbers import exact_text
from exactperc.exact.precision import working_precision
from exactperc.exact.rounding import to_decimal
from exactperc.kernel.instances.evaluation import Evaluator, Values
from exactperc.kernel.instances.values import NoValue, Value
from exactperc.kernel.instances.verdicts import MOST_TERMS, Point
from exactperc.kernel.logic.effort import Exhausted
from exactperc.kernel.logic.terms import Rational, Term
from exactperc.prover import trials
from exactperc.prover.syntax.statements import Statement
from exactperc.prover.trials import BITS, truth

_TERMS_OF_A_NEAR_TRIAL, _BITS_SHOWN_IN_FULL = 200, 200


class Counterexample(NamedTuple):
    """Only proposed: the kernel has yet to check it."""

    conclusion: Term
    point: Point

    def shown(self) -> dict[str, str]:
        numbers = {v.label: exact_text(x) for v, x in self.point.items() if v.head != "array"}
        return numbers | {
            f"{array.label}[{', '.join(map(exact_text, indices))}]": exact_text(entry)
            for array, entries in self.point.items()
            if array.head == "array"
            for indices, entry in sorted(entries.items())
        }


class Instances:
    """Can be run again, and goes on where it stopped. If `far`, it tries huge numbers too."""

    def __init__(self, problem: Statement, *, far: bool) -> None:
        self._problem, self._far = problem, far
        # The more variables, the more trials share the time.
        share = MOST_TERMS // 10 ** len(problem.variables)
        self._most_terms = max(share, 2_000) if far else _TERMS_OF_A_NEAR_TRIAL
        self._admitted = self._meeting_conditions()
        self.passed = 0
        self.ranges: dict[Term, tuple[Rational, Rational]] = {}
        self.ties: list[tuple[Term, Values]] = []  # conclusions whose sides no ball tells apart

    @cached_property
    def _choices(self) -> trials.Choices:
        return trials.choices(self._problem, far=self._far)

    @property
    def tried(self) -> str:
        if not self.passed:
            return "no instance could be worked out"
        ranges = ", ".join(
            f"{variable.label} from {value_text(low)} to {value_text(high)}"
            for variable, (low, high) in self.ranges.items()
        )
        tally = f"no counterexample among the instances tried: {self.passed:,}"
        return f"{tally}, with {ranges}" if ranges else tally

    def run(self, count: int) -> Counterexample | None:
        for values in islice(self._admitted, count):
            if values is not None and (failing := self._failing(values)):
                found = self.describe(failing, values)
                with suppress(Exhausted):  # a large counterexample is better than none
                    found = self.describe(failing, self._shrunk(failing, values))
                return found
        return None

    def _meeting_conditions(self) -> Iterator[Values | None]:
        """None stands for a trial that missed, so that those count towards the effort."""
        for values in trials.trials(self._problem, self._choices):
            if not (unmet := self._unmet(values)):
                yield values
                continue
            yield None
            if self._far:
                yield from (v for v in trials.moved(values, unmet) if not self._unmet(v))

    def _unmet(self, values: Values) -> Term | None:
        return next((g for g in self._problem.givens if not truth(g, values)), None)

    def _failing(self, values: Values) -> Term | None:
        with suppress(NoValue), working_precision(BITS):
            for conclusion in self._problem.conclusions:
                holds = Evaluator(self._most_terms).truth(conclusion, values)
                if holds is False:
                    return conclusion
                if holds is None and conclusion.head in ("<", ">", "!="):
                    self.ties.append((conclusion, values))
            self.passed += 1
            for variable in self._choices:
                low, high = self.ranges.get(variable, (values[variable],) * 2)
                self.ranges[variable] = min(low, values[variable]), max(high, values[variable])
        return None

    def _shrunk(self, conclusion: Term, values: Values) -> Values:
        for variable, pool in self._choices.items():
            for smaller in ({**values, variable: number} for number in pool):
                if not self._unmet(smaller) and truth(conclusion, smaller) is False:
                    values = smaller
                if smaller[variable] == values[variable]:
                    break
        return values

    def describe(self, conclusion: Term, values: Values) -> Counterexample:
        arrays = {v: trials.Array(v.label, a.trial) for v, a in values.items() if v.head == "array"}
        values = {**values, **arrays}  # fresh ones, to learn which entries this instance reads
        self._unmet(values)
        truth(conclusion, values, MOST_TERMS)
        return Counterexample(conclusion, {**values, **{v: a.read for v, a in arrays.items()}})


def value_text(value: Value) -> str:
    """A short fraction in full, and anything else to 20 digits."""
    if not isinstance(value, arb):
        fraction = fmpq(value.numerator, value.denominator)
        if fraction.height_bits() <= _BITS_SHOWN_IN_FULL:
            return exact_text(fraction)
        with working_precision(BITS):
            return value_text(arb(fraction))
    return to_decimal(value, 20) or value.str(20)
