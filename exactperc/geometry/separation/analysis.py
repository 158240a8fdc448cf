"""All that is known about one problem, with its evidence. Rows are the problem's own."""

from functools import cached_property
from typing import Any

from flint import fmpq

from exactperc.exact.numbers import exact_text
from exactperc.geometry.certificates import numbered, texts
from exactperc.geometry.feasibility import over_one_denominator
from exactperc.geometry.separation import search
from exactperc.geometry.separation.balance import Balance
from exactperc.geometry.separation.partition import (
    Partition,
    Step,
    find_partition,
    tied_multipliers,
)
from exactperc.geometry.separation.problem import SeparationProblem
from exactperc.kernel import linear


class Analysis:
    """`weights` separate the rows, or are None. The rest is worked out when it is first read."""

    def __init__(self, problem: SeparationProblem) -> None:
        self.problem, self._verdict = problem, search.first_verdict(problem)
        self.weights = self._verdict and self._verdict.weights
        if not (self._verdict or self._spanning or self._partition.steps):
            self.weights = self._partition.weights

    @property
    def kind(self) -> str:
        if self.weights is not None:
            return "complete"
        return "quasi-complete" if self.separated else "overlap"

    @cached_property
    def separated(self) -> list[int]:
        if self.weights is not None:
            return list(range(len(self.problem.signs)))
        return [] if self._spanning else self._partition.separated

    @property
    def weak_weights(self) -> list[int] | None:
        """If quasi-complete: weights that give separated rows a positive field, and others 0."""
        return self._partition.weights if self.kind == "quasi-complete" else None

    @property
    def conflicting(self) -> list[int] | None:
        """At most one more row than there are weights, which no weights separate."""
        return self._conflict and sorted(self._conflict.rows)

    @cached_property
    def multipliers(self) -> list[int] | None:
        """Exact ones, for the conflicting rows."""
        conflict = self._conflict
        if conflict and conflict.probes:
            conflict = search.exact_conflict(self.problem, sorted(conflict.rows))
        return conflict and conflict.multipliers

    def evidence(self, *, of_kind: bool) -> dict[str, Any]:
        """The fields of a certificate of the verdict; or of the kind and the separated rows."""
        if self.weights is not None:
            return {"kind": "separable", "weights": texts(self.weights)}
        if not of_kind:
            rows = numbered(self.conflicting)
            return {"kind": "not-separable", "rows": rows, "multipliers": texts(self.multipliers)}
        tied = sorted(set(range(len(self.problem.signs))) - set(self.separated))
        multipliers = self._multipliers_of(tied)
        if not self.separated:
            return {"kind": "overlap", "multipliers": multipliers}
        return {
            "kind": "quasi-complete",
            "separated_rows": numbered(self.separated),
            "weights": texts(self.weak_weights),
            "rows": numbered(tied),
            "multipliers": multipliers,
        }

    def _multipliers_of(self, tied: list[int]) -> list[str]:
        rows = self.problem.signed().integer_rows()
        spanning = self._spanning
        steps = [Step(spanning, range(len(rows)), rows)] if spanning else self._partition.steps
        found = tied_multipliers(steps, self.separated)
        (one, *whole), _ = over_one_denominator([fmpq(1), *found.values()])
        integers, unit = dict(zip(found, map(int, whole), strict=True)), int(one)
        linear.check_overlap([rows[i] for i in tied], [integers.get(i, unit) for i in tied])
        return [exact_text(found[i]) if i in found else "1" for i in tied]

    @cached_property
    def _partition(self) -> Partition:
        return find_partition(self.problem)

    @cached_property
    def _conflict(self) -> Balance | None:
        if self._verdict or self.weights is not None:
            return self._verdict and self._verdict.conflict
        tied = self._spanning or self._partition.steps[0].balance
        return search.conflict_within(self.problem, tied)

    @cached_property
    def _spanning(self) -> Balance | None:
        """Rows that balance and span every direction, which ties all the others; if soon found."""
        conflict = self._verdict and self._verdict.conflict
        if not conflict or conflict.rank < self.problem.width:
            return search.spanning_sample(self.problem)
        if conflict.probes:
            return conflict
        rows = self.problem.signed(conflict.rows).integer_rows()
        return None if linear.null_space(rows, self.problem.width) else conflict
