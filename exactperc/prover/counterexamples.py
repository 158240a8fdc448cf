"""Looks for small numbers at which a statement's conditions hold and its conclusion fails."""

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain, count, islice, product
from math import floor, prod

from exactperc.exact.numbers import exact_text
from exactperc.exact.precision import working_precision
from exactperc.exact.rounding import to_decimal
from exactperc.kernel.logic.terms import Term, subterms
from exactperc.prover.evaluation import Evaluator, NoValue, Values

_BITS = 256
_TERMS_A_TRIAL, _TERMS_OF_A_LONE_TRIAL = 2_000, 10**6
_IN_ORDER = 3_000  # trials taken smallest first; the rest are drawn at random
_LARGER = (20, 30, 50, 64, 100, 1000, 10**6)
_FRACTIONS = (*(Fraction(1, n) for n in (2, 3, 10, 1000)), Fraction(3, 2), Fraction(9, 10))


@dataclass
class _Array:
    """Small entries, fixed by a seed. Those that are read are remembered, to be shown."""

    seed: str
    read: dict[tuple[int, ...], int] = field(default_factory=dict)

    def __call__(self, indices: tuple[int, ...]) -> int:
        return self.read.setdefault(
            indices, random.Random(f"{self.seed}{hash(indices)}").randint(-2, 3)
        )


@dataclass(frozen=True)
class Counterexample:
    values: dict[str, str]
    left: str
    right: str


class Search:
    """Can be run again, and goes on where it stopped. `tried` describes the ground covered."""

    def __init__(self, variables: list[Term], givens: list[Term], conclusions: list[Term]) -> None:
        self._givens, self._conclusions = givens, conclusions
        self._arrays = [variable for variable in variables if variable.head == "array"]
        self._numbers = [variable for variable in variables if variable.head != "array"]
        self._trials = self._in_turn()
        self._passed = 0
        self._ranges: dict[Term, tuple[Fraction, Fraction]] = {}

    @cached_property
    def _choices(self) -> dict[Term, list[Fraction]]:
        return {variable: self._candidates(variable) for variable in self._numbers}

    @property
    def tried(self) -> str:
        ranges = ", ".join(
            f"{variable.label} from {exact_text(low)} to {exact_text(high)}"
            for variable, (low, high) in self._ranges.items()
        )
        return f"no counterexample among the instances tried: {self._passed:,}" + (
            f", with {ranges}" if ranges else ""
        )

    def run(self, trials: int) -> Counterexample | None:
        for values in islice(self._trials, trials):
            if self._failing(values):
                return self._describe(self._shrunk(values))
        return None

    def _candidates(self, variable: Term) -> list[Fraction]:
        """Small numbers, then those near the statement's own, less any that a condition bars."""
        formulas = [*self._givens, *self._conclusions]
        written = dict.fromkeys(
            abs(t.label) for f in formulas for t in subterms(f) if t.head == "number"
        )
        near = [floor(number) + step for number in islice(written, 20) for step in (0, 1, -1, 2, 3)]
        sizes: list[Fraction | int] = [
            0,
            1,
            2,
            *(_FRACTIONS if variable.head == "real" else ()),
            *range(3, 13),
        ]
        sizes += sorted(
            [*near, *_LARGER, *(islice(written, 20) if variable.head == "real" else ())]
        )
        own = [given for given in self._givens if given.free == {variable}]
        numbers = dict.fromkeys(sign * Fraction(size) for size in sizes for sign in (1, -1))
        return [number for number in numbers if all(truth(g, {variable: number}) for g in own)]

    def _in_turn(self) -> Iterator[Values]:
        pools, draw = list(self._choices.values()), random.Random(0)
        shells = (
            [pool[i] for pool, i in zip(pools, ranks, strict=True)]
            for reach in range(max(map(len, pools), default=1))
            for ranks in product(*(range(min(len(pool), reach + 1)) for pool in pools))
            if max(ranks, default=0) == reach
        )
        drawn = ([pool[floor(len(pool) * draw.random() ** 2)] for pool in pools] for _ in count())
        more = all(pools) and (self._arrays or prod(map(len, pools)) > _IN_ORDER)
        for trial, numbers in enumerate(chain(islice(shells, _IN_ORDER), drawn if more else ())):
            arrays = {array: _Array(f"{array.label}{trial}") for array in self._arrays}
            yield {**dict(zip(self._choices, numbers, strict=True)), **arrays}

    def _failing(self, values: Values) -> Term | None:
        if not all(truth(given, values) for given in self._givens):
            return None
        truths = [truth(conclusion, values) for conclusion in self._conclusions]
        if False in truths:
            return self._conclusions[truths.index(False)]
        self._passed += 1
        for variable in self._choices:
            low, high = self._ranges.get(variable, (values[variable],) * 2)
            self._ranges[variable] = min(low, values[variable]), max(high, values[variable])
        return None

    def _shrunk(self, values: Values) -> Values:
        for variable, pool in self._choices.items():
            options = ({**values, variable: number} for number in pool)
            values = next(filter(self._failing, options))
        return values

    def _describe(self, numbers: Values) -> Counterexample:
        values = {**numbers, **{array: _Array(numbers[array].seed) for array in self._arrays}}
        failing = self._failing(values) or self._conclusions[0]
        shown = {variable.label: exact_text(values[variable]) for variable in self._choices}
        for array in self._arrays:
            for indices, entry in sorted(values[array].read.items()):
                shown[f"{array.label}[{', '.join(map(exact_text, indices))}]"] = str(entry)
        left, right = (_text(side, values) for side in failing.args)
        return Counterexample(shown, left, right)


def _evaluator(values: Values) -> Evaluator:
    return Evaluator(_TERMS_A_TRIAL if values else _TERMS_OF_A_LONE_TRIAL)


def _text(term: Term, values: Values) -> str:
    with working_precision(_BITS):
        value = _evaluator(values).value(term, values)
        if isinstance(value, Fraction):
            return exact_text(value)
        return to_decimal(value, 20) or value.str(20)


def truth(comparison: Term, values: Values) -> bool | None:
    """Whether the comparison holds at these values; None if that cannot be told."""
    with suppress(NoValue), working_precision(_BITS):
        return _evaluator(values).truth(comparison, values)
    return None
