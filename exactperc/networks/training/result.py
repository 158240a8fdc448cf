"""What `train` returns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactperc.counting.cover import model_name
from exactperc.exact.labels import Labelling
from exactperc.exact.numbers import exact_text, to_integer
from exactperc.exact.points import Points
from exactperc.exact.real import Real
from exactperc.geometry.certificates import texts
from exactperc.geometry.margin import Margin, max_margin
from exactperc.geometry.separation import Separation, separate
from exactperc.networks.training import novikoff
from exactperc.networks.training.patterns import Patterns
from exactperc.networks.training.rule import Run
from exactperc.results import Result, Rows, Text

_OUTCOMES = {
    "converged": "yes",
    "not separable": "no, and it never can: the labels are not separable",
    "update limit": "not within the limit on updates; the labels are separable, so it would",
    "pass limit": "not within the limit on passes; the labels are separable, so it would",
}


@dataclass(frozen=True, eq=False)
class Task:
    """What was asked, and what follows from the data alone."""

    patterns: Patterns
    labelling: Labelling
    bias: bool
    source: str
    teacher: list[Fraction] | None

    @cached_property
    def separation(self) -> Separation:
        signed, signs = self.patterns.signed(), self.labelling.signs
        kept = slice(-1 if self.bias else None)
        points = Points(signed.values[:, kept] * signs[:, None], signed.scales[kept], self.source)
        return separate(points, signs, bias=self.bias)

    @cached_property
    def best(self) -> Margin:
        """Novikoff's gamma is the margin of the vectors (point, 1), through the origin."""
        signed = self.patterns.signed()
        return max_margin(signed, np.ones(len(signed), np.int8), bias=False)


class Update(NamedTuple):
    """One update: the pass (from 1) and the row that caused it, and the weights that it left."""

    pass_number: int
    row: int
    weights: list[Fraction]
    bias: Fraction

    def hyperplane_json(self) -> dict[str, Any]:
        return {"weights": list(map(exact_text, self.weights)), "bias": exact_text(self.bias)}

    def hyperplane_text(self, *, with_bias: bool) -> str:
        return f"weights {_listed(self.weights)}" + f"; bias {_readable(self.bias)}" * with_bias


class Training(Result):
    """The `weights` and `bias` after so many `updates` and `passes`, and whether it `converged`.

    `passes` counts those with an update. Without a bias in the model, `bias` is 0. Novikoff's
    `bound` is worked out when first read.
    """

    level = "certified"

    def __init__(self, task: Task, run: Run) -> None:
        self._task, self._steps, self._count = task, run.steps(), run.count
        self.labelling, self.has_bias, self.source = task.labelling, task.bias, task.source
        self.teacher = task.teacher
        self.converged, self.updates, self._at_limit = run.converged, run.updates, run.at_limit
        self.passes = int(self._steps[-1]) // run.count + 1 if run.updates else 0
        self.weights, self.bias = self._split(run.weights)

    def __repr__(self) -> str:
        return f"<Training: {self.outcome} after {self.updates:,} updates>"

    @property
    def separable(self) -> bool:
        return self.converged or self._task.separation.separable

    @property
    def outcome(self) -> str:
        """One of "converged", "not separable", "update limit" and "pass limit"."""
        if self.converged or not self.separable:
            return "converged" if self.converged else "not separable"
        return "update limit" if self._at_limit else "pass limit"

    @property
    def rows(self) -> list[int] | None:
        """The rows that conflict, if the labels are not separable."""
        return None if self.separable else self._task.separation.rows

    @property
    def multipliers(self) -> list[int] | None:
        return None if self.separable else self._task.separation.multipliers

    @property
    def updated_rows(self) -> NDArray[np.int64]:
        """The row that caused each update."""
        return np.remainder(self._steps, self._count, dtype=np.int64)

    def trace(self) -> Iterator[Update]:
        patterns = self._task.patterns
        weights = patterns.start
        for step in map(int, self._steps):
            passes, row = divmod(step, self._count)
            weights = list(map(int.__add__, weights, patterns.rows[row].tolist()))
            yield Update(passes + 1, row, *self._split(weights))

    def weights_after(self, counts: Iterable[int]) -> list[tuple[list[Fraction], Fraction]]:
        """The weights and the bias after each of these numbers of updates, which must not fall."""
        patterns, rows = self._task.patterns, self.updated_rows
        weights, done, found = patterns.start, 0, []
        for count in counts:
            count = to_integer(count, "a number of updates", least=done, most=self.updates)
            weights, done = patterns.after(weights, rows[done:count]), count
            found.append(self._split(weights))
        return found

    @cached_property
    def radius_squared(self) -> Fraction:
        return novikoff.radius_squared(self._task.patterns)

    @property
    def gamma_squared(self) -> Fraction | None:
        return self._task.best.margin_squared if self.separable else None

    @cached_property
    def bound(self) -> int | None:
        """No order of the rows needs more updates than this. None if they are not separable."""
        best = self._task.best.weights if self.separable else None
        return None if best is None else self._bound_from(list(map(Fraction, best)))

    @cached_property
    def teacher_bound(self) -> int | None:
        """The bound that the teacher's own margin gives, if the teacher separates the labels."""
        return None if self.teacher is None else self._bound_from(self.teacher)

    @cached_property
    def angle(self) -> Real | None:
        """Degrees between the trained hyperplane's normal and the teacher's."""
        if self.teacher is None:
            return None
        return novikoff.angle_between(self.weights, self.teacher[: len(self.weights)])

    def json_fields(self, kept: Sequence[int] | None = None) -> dict[str, Any]:
        """`kept` gives each row's number in its file. The bound appears once it has been read."""
        answer: dict[str, Any] = {
            "converged": self.converged,
            "updates": self.updates,
            "weights": list(map(exact_text, self.weights)),
            "bias": exact_text(self.bias),
            "passes": self.passes,
            "outcome": self.outcome,
            "separable": self.separable,
        }
        if not self.separable:
            answer["rows"] = self._conflict(kept)
            answer["multipliers"] = texts(self.multipliers)
        elif "bound" in vars(self):
            names = ("bound", "radius_squared", "gamma_squared")
            answer |= {name: exact_text(getattr(self, name)) for name in names}
        if self.teacher is not None:
            bound, angle = self.teacher_bound, self.angle
            answer["teacher_bound"] = None if bound is None else exact_text(bound)
            answer["angle"] = None if angle is None else str(angle)
        classes = {"positive": self.labelling.positive, "negative": self.labelling.negative}
        context = {"model": model_name(self.has_bias), "input": self.source, "level": self.level}
        return answer | classes | context

    def text_lines(self, kept: Sequence[int] | None = None) -> dict[str, Text]:
        lines: dict[str, Text] = {"converged": _OUTCOMES[self.outcome]}
        if not self.separable:
            lines["conflicting rows"] = self._conflict(kept)
        passes = f"{self.passes:,} pass" + "es" * (self.passes != 1)
        lines["updates"] = f"{self.updates:,}, in {passes}"
        lines["weights"] = _listed(self.weights)
        if self.has_bias:
            lines["bias"] = _readable(self.bias)
        if vars(self).get("bound") is not None:
            lines["Novikoff's bound"] = self._bound_text()
        if self.teacher is not None:
            lines["teacher"] = self._teacher_text()
        return lines | {
            "classes": str(self.labelling),
            "model": model_name(self.has_bias),
            "evidence": f"{self.level}, on exact {self.source} values",
        }

    def _conflict(self, kept: Sequence[int] | None) -> Rows:
        return Rows([row if kept is None else int(kept[row]) for row in self.rows or ()])

    def _split(self, weights: list[int]) -> tuple[list[Fraction], Fraction]:
        vector = self._task.patterns.true(weights)
        return (vector[:-1], vector[-1]) if self.has_bias else (vector, Fraction(0))

    def _bound_from(self, solution: list[Fraction]) -> int | None:
        return novikoff.update_bound(self._task.patterns, solution, self.radius_squared)

    def _bound_text(self) -> str:
        terms = {"R^2": self.radius_squared, "gamma^2": self.gamma_squared or Fraction(0)}
        shown = ", ".join(f"{name} = {_short(value)}" for name, value in terms.items())
        return f"at most {_short(Fraction(self.bound or 0))} updates ({shown})"

    def _teacher_text(self) -> str:
        angle = "" if self.angle is None else f"{self.angle.with_digits(4)} degrees away; "
        if self.teacher_bound is None:
            return f"{angle}it does not separate the labels"
        return f"{angle}its margin allows at most {_short(Fraction(self.teacher_bound))} updates"


def _listed(values: list[Fraction]) -> str:
    return ", ".join(map(_readable, values))


def _readable(value: Fraction) -> str:
    """Exact, and a decimal if that is short."""
    places = next((k for k in range(25) if 10**k % value.denominator == 0), None)
    if not places:
        return exact_text(value)
    return f"{Decimal(f'{exact_text(value * 10**places)}e-{places}'):f}"


def _short(value: Fraction) -> str:
    text = _readable(value)
    return text if len(text) <= 24 else f"about {Real.exact(value, 6)}"
