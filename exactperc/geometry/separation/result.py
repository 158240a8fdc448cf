"""`separate`, and what it returns."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from flint import fmpq

from exactperc.counting.cover import model_name
from exactperc.exact.labels import Labelling, labellings, to_labelling
from exactperc.exact.numbers import exact_text
from exactperc.exact.points import as_points
from exactperc.geometry.certificates import certificate
from exactperc.geometry.separation import search
from exactperc.geometry.separation.problem import Problem
from exactperc.results import Result

_MEANINGS = {
    "complete": "no finite logistic estimate exists",
    "quasi-complete": "no finite logistic estimate exists",
    "overlap": "a finite logistic estimate exists",
}
_LONGEST_SHOWN = 2_000


def separate(
    X: Any, y: Any, *, bias: bool, positive: Any = None, method: str = "auto"
) -> "Separation":
    """Whether a hyperplane strictly separates the labels `y` of the rows of `X`. Always certified.

    `positive` names the class that is +1. `method="exact"` makes no floating-point guess.
    """
    points = as_points(X)
    labelling = to_labelling(y, len(points), positive=positive)
    return Separation(Problem(points, labelling.signs, bias, method), labelling)


def separate_classes(
    X: Any, y: Any, *, bias: bool, positive: Any = None, method: str = "auto"
) -> list["Separation"]:
    """Each class against the rest. Two classes, or a `positive` one, make a list of one."""
    points = as_points(X)
    return [
        Separation(Problem(points, labelling.signs, bias, method), labelling)
        for labelling in labellings(y, len(points), positive=positive)
    ]


class Separation(Result):
    """Integer `weights` and `bias` if separable; otherwise the `rows` that conflict.

    What does not apply is None. Without a bias in the model, `bias` is 0. `multipliers`, `kind`
    and the certificates are worked out, and checked, when first read.
    """

    level = "certified"

    def __init__(self, problem: Problem, labelling: Labelling) -> None:
        self.problem, self.labelling = problem, labelling
        self.has_bias, self.source = bool(problem.bias), problem.points.source
        self._verdict = search.decide(problem)
        self.separable = self._verdict.weights is not None
        self.weights, self.bias = self.split(self._verdict.weights)
        self.rows = self._verdict.rows and list(self._verdict.rows)

    def __bool__(self) -> bool:
        return self.separable

    def __repr__(self) -> str:
        answer = "separable" if self.separable else "not separable"
        return f"<Separation: {answer} {model_name(self.has_bias)}>"

    @cached_property
    def multipliers(self) -> list[int] | None:
        """Positive integers for `rows`: the sum of multiplier x sign x (point, 1) is zero."""
        verdict = self._verdict
        if verdict.rows and not verdict.multipliers:
            verdict = search.conflict_among(self.problem, verdict.rows) or verdict
        return verdict.multipliers and list(verdict.multipliers)

    @cached_property
    def kind(self) -> str:
        """One of "complete", "quasi-complete" and "overlap"."""
        rows, multipliers = self._verdict.rows, self._verdict.multipliers
        if rows is None:
            return "complete"
        if multipliers is None or search.surround_origin(self.problem, rows):
            return "overlap"
        return "quasi-complete" if self._stiemke[0] else "overlap"

    @property
    def weak_hyperplane(self) -> tuple[list[int], int] | None:
        """If quasi-complete: weights and a bias that put no row on the wrong side."""
        weights, bias = self.split(self._stiemke[0] if self.kind == "quasi-complete" else None)
        return None if weights is None or bias is None else (weights, bias)

    @property
    def certificate(self) -> dict[str, Any]:
        """The certificate of `separable`."""
        return self.certify(self.evidence(of_kind=False))

    @property
    def kind_certificate(self) -> dict[str, Any]:
        """The certificate of `kind`, which implies `separable`."""
        return self.certify(self.evidence())

    def certify(self, evidence: dict[str, Any]) -> dict[str, Any]:
        return certificate(self.problem.points, bias=self.has_bias, **evidence)

    def evidence(self, *, of_kind: bool = True) -> dict[str, Any]:
        """The part of a certificate that belongs to this labelling."""
        evidence: dict[str, Any]
        if self.separable:
            evidence = {"kind": "separable", "weights": texts(self._verdict.weights)}
        elif of_kind and self.kind == "overlap":
            raised, rows = self._stiemke[1], range(len(self.problem.signs))
            multipliers = [exact_text(raised[i]) if i in raised else "1" for i in rows]
            evidence = {"kind": "overlap", "multipliers": multipliers}
        else:
            evidence = {"kind": "not-separable", "rows": numbered(self._verdict.rows, 1)}
            evidence["multipliers"] = texts(self.multipliers)
            if of_kind:
                evidence |= {"kind": "quasi-complete", "weights": texts(self._stiemke[0])}
        return evidence | {"signs": self.problem.signs.tolist()}

    def split(self, vector: list[int] | None) -> tuple[list[int] | None, int | None]:
        """The weights and the bias, from a vector that ends in the bias if the model has one."""
        if vector is None:
            return None, None
        return (vector[:-1], vector[-1]) if self.has_bias else (list(vector), 0)

    def to_json(self, first_row: int = 0, kept: Sequence[int] | None = None) -> dict[str, Any]:
        """`kept` gives each row's number in its file, if some were left out."""
        answer: dict[str, Any] = {"separable": self.separable, "kind": self.kind}
        if self.bias is not None:
            answer |= {"weights": texts(self.weights), "bias": exact_text(self.bias)}
        else:
            answer["rows"] = numbered(self.rows, first_row, kept)
            answer["multipliers"] = texts(self.multipliers)
        if weak := self.weak_hyperplane:
            answer |= {"weak_weights": texts(weak[0]), "weak_bias": exact_text(weak[1])}
        classes = {"positive": self.labelling.positive, "negative": self.labelling.negative}
        context = {"model": model_name(self.has_bias), "input": self.source, "level": self.level}
        return answer | classes | context

    def summary(self, first_row: int = 0, kept: Sequence[int] | None = None) -> dict[str, str]:
        """It gives the kind only once that is known, so printing a result starts no search."""
        lines = {"separable": "yes" if self.separable else "no"}
        if self.separable or "kind" in vars(self):
            lines["kind"] = f"{self.kind}: {_MEANINGS[self.kind]}"
            if weak := self.weak_hyperplane:
                lines |= self.hyperplane_lines(*weak, prefix="weak ")
        if self.weights is not None and self.bias is not None:
            lines |= self.hyperplane_lines(self.weights, self.bias)
        else:
            lines["conflicting rows"] = ", ".join(map(str, numbered(self.rows, first_row, kept)))
            lines["multipliers"] = listed(
                self.multipliers if self.problem.width < 64 else self._verdict.multipliers
            )
        return lines | {
            "classes": str(self.labelling),
            "model": model_name(self.has_bias),
            "evidence": f"{self.level}, on exact {self.source} values",
        }

    def hyperplane_lines(self, weights: list[int], bias: int, prefix: str = "") -> dict[str, str]:
        lines = {f"{prefix}weights": listed(weights)}
        return lines | ({f"{prefix}bias": listed([bias])} if self.has_bias else {})

    @cached_property
    def _stiemke(self) -> tuple[list[int] | None, dict[int, fmpq]]:
        return search.weak_weights_or_balance(self.problem)


def texts(numbers: list[int] | None) -> list[str]:
    return list(map(exact_text, numbers or ()))


def numbered(rows: list[int] | None, first: int, kept: Sequence[int] | None = None) -> list[int]:
    return [first + (row if kept is None else int(kept[row])) for row in rows or ()]


def listed(numbers: list[int] | None) -> str:
    """Numbers for a reader. None stands for numbers too long to be worth working out unasked."""
    if numbers is None or sum(number.bit_length() for number in numbers) > 3 * _LONGEST_SHOWN:
        return "too long to show here; the JSON form has every digit"
    return ", ".join(texts(numbers))
