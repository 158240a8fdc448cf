"""`separate`, and what it returns."""

from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from typing import Any

from exactperc.counting.cover import model_name
from exactperc.errors import printable
from exactperc.exact.labels import Labelling, to_labelling
from exactperc.exact.numbers import exact_text, to_flag, to_integer
from exactperc.files.tables import Table, as_table
from exactperc.geometry.certificates import certificate, texts
from exactperc.geometry.monomials import polynomial_features
from exactperc.geometry.separation import wording
from exactperc.geometry.separation.analysis import Analysis
from exactperc.geometry.separation.coefficients import Coefficients, find_coefficients
from exactperc.geometry.separation.problem import SeparationProblem
from exactperc.results import Result, Rows, Text


def separate(
    X: Any,
    y: Any = None,
    *,
    bias: bool,
    positive: Any = None,
    categorical: Any = (),
    drop_missing: bool = False,
    fractions: bool = False,
    degree: Any = 1,
    coefficients: bool = False,
    method: str | None = None,
) -> "Separation":
    """Whether a hyperplane strictly separates the labels `y` of the rows of `X`. Always certified.

    `positive` names the class that is +1. Columns of text or categories, and those listed in
    `categorical`, become indicators. `degree` uses all monomials up to that degree. `coefficients`
    adds them to the text, the JSON and `kind_certificate`. `method="exact"` guesses nothing.
    """
    reading = {"categorical": categorical, "drop_missing": drop_missing, "fractions": fractions}
    table = design_table(X, y, bias=bias, degree=degree, **reading)
    labelling = to_labelling(table.labels, len(table.points), positive=positive)
    return Separation(table, labelling, bias, degree, coefficients, method_for(X, method))


def method_for(X: Any, method: str | None) -> str:
    """A file's table is taken as the command takes it, so that both give the same weights."""
    if method is not None:
        return method
    return "once" if isinstance(X, Table) else "auto"


def design_table(X: Any, y: Any, *, bias: bool, degree: Any = 1, **reading: Any) -> Table:
    """The table with the columns that the weights multiply."""
    table = as_table(X, y, bias=bias, **reading)
    features = polynomial_features(table.points, degree)
    if features is table.points:
        return table
    return replace(table, points=replace(features, categories=table.points.categories))


class Separation(Result):
    """Integer `weights` and `bias` if separable; otherwise the `rows` that conflict.

    What does not apply is None. Without a bias in the model, `bias` is 0. Rows are positions in
    the input. All but the verdict and its weights are worked out, and checked, when first read.
    """

    level = "certified"

    def __init__(
        self,
        table: Table,
        labelling: Labelling,
        bias: bool,
        degree: Any,
        coefficients: bool,
        method: str,
    ) -> None:
        self.table, self.labelling, self.degree = table, labelling, to_integer(degree, "degree")
        self.problem = SeparationProblem(table.points, labelling.signs, bias, method)
        self.has_bias, self.source = bool(bias), table.points.source
        self._shows_coefficients = to_flag(coefficients, "coefficients")
        self.analysis = Analysis(self.problem)
        self.separable = self.analysis.weights is not None
        self.weights, self.bias = self.split(self.analysis.weights)

    def __bool__(self) -> bool:
        return self.separable

    def __repr__(self) -> str:
        answer = "separable" if self.separable else "not separable"
        return f"<Separation: {answer} {model_name(self.has_bias)}>"

    @property
    def columns(self) -> tuple[str, ...]:
        """The name of each weight's column."""
        return self.table.columns

    @property
    def rows(self) -> list[int] | None:
        return None if self.separable else self.in_input(self.analysis.conflicting)

    @property
    def multipliers(self) -> list[int] | None:
        """Positive integers for `rows`: the sum of multiplier x sign x (point, 1) is zero."""
        return self.analysis.multipliers and list(self.analysis.multipliers)

    @property
    def kind(self) -> str:
        """One of "complete", "quasi-complete" and "overlap"."""
        return self.analysis.kind

    @property
    def separated_rows(self) -> list[int]:
        """Every row to which some weights give a positive field, while no field is negative."""
        return self.in_input(self.analysis.separated)

    @property
    def weak_hyperplane(self) -> tuple[list[int], int] | None:
        """If quasi-complete: it has the separated rows on their side, and the others on it."""
        weights, bias = self.split(self.analysis.weak_weights)
        return None if weights is None or bias is None else (weights, bias)

    @property
    def coefficients(self) -> dict[str, str]:
        """For each column, and "bias": "finite", "+inf", "-inf", "either" or "aliased"."""
        names = [*self.columns, *["bias"] * self.has_bias]
        return dict(zip(names, self._coefficients.ranges, strict=True))

    @property
    def certificate(self) -> dict[str, Any]:
        """The certificate of `separable`."""
        return self.certify(self.analysis.evidence(of_kind=False) | self._signs)

    @property
    def kind_certificate(self) -> dict[str, Any]:
        """The certificate of `kind` and `separated_rows`, and of `coefficients` if asked for."""
        return self.certify(self.evidence())

    def certify(self, evidence: dict[str, Any]) -> dict[str, Any]:
        return certificate(self.problem.points, bias=self.has_bias, **evidence)

    def evidence(self) -> dict[str, Any]:
        """The part of `kind_certificate` that belongs to this labelling."""
        evidence = self.analysis.evidence(of_kind=True)
        if self._shows_coefficients:
            evidence["coefficients"] = deepcopy(self._coefficients.evidence)
        return evidence | self._signs

    def split(self, vector: list[int] | None) -> tuple[list[int] | None, int | None]:
        """The weights and the bias, from a vector that ends in the bias if the model has one."""
        if vector is None:
            return None, None
        return (vector[:-1], vector[-1]) if self.has_bias else (list(vector), 0)

    def in_input(self, places: list[int] | None) -> list[int]:
        """Rows that were kept, by their numbers in the input."""
        return list(self.table.rows[places or []].tolist())

    def json_fields(self) -> dict[str, Any]:
        return self.answer_json() | self.table.json_fields()

    def answer_json(self) -> dict[str, Any]:
        answer: dict[str, Any] = {"separable": self.separable, "kind": self.kind}
        answer["separated_rows"] = Rows(self.separated_rows)
        if self._shows_coefficients:
            answer["coefficients"] = self.coefficients
        if self.bias is not None:
            answer |= {"weights": texts(self.weights), "bias": exact_text(self.bias)}
        else:
            answer["rows"] = Rows(self.in_input(self.analysis.conflicting))
            answer["multipliers"] = texts(self.multipliers)
        if weak := self.weak_hyperplane:
            answer |= {"weak_weights": texts(weak[0]), "weak_bias": exact_text(weak[1])}
        classes = {"positive": self.labelling.positive, "negative": self.labelling.negative}
        return answer | classes | self.context_json()

    def context_json(self) -> dict[str, Any]:
        model = {"model": model_name(self.has_bias), "degree": self.degree}
        return model | {"input": self.source, "level": self.level}

    def text_lines(self) -> dict[str, Text]:
        classes = {"classes": str(self.labelling)}
        return self.answer_lines() | classes | self.context_lines()

    def answer_lines(self) -> dict[str, Text]:
        lines: dict[str, Text] = {"separable": "yes" if self.separable else "no"}
        lines["kind"] = wording.kind_text(self.kind, self._estimate)
        if self.kind == "quasi-complete":
            separated, most = self.analysis.separated, wording.MOST_ROWS_SHOWN
            lines["separated rows"] = wording.rows_text(self.table, separated, most)
        if self._shows_coefficients:
            found = self.coefficients
            lines["coefficients"] = wording.beside(list(found), list(found.values()))
        if self.weights is not None and self.bias is not None:
            return lines | self.hyperplane_lines(self.weights, self.bias)
        if weak := self.weak_hyperplane:
            lines |= self.hyperplane_lines(*weak, prefix="weak ")
        conflicting = self.analysis.conflicting or []
        lines["conflicting rows"] = wording.rows_text(self.table, conflicting)
        # So many multipliers take long to find, and are nearly always too long to read.
        many = len(conflicting) > wording.MOST_ROWS_SHOWN
        shown = wording.TOO_LONG if many else wording.numbers_text(self.multipliers or [])
        return lines | {"multipliers": shown}

    def context_lines(self) -> dict[str, Text]:
        evidence = f"{self.level}, on exact {self.source} values"
        lines: dict[str, Text] = {"model": model_name(self.has_bias), "evidence": evidence}
        return lines | self.table.text_lines()

    def hyperplane_lines(self, weights: list[int], bias: int, prefix: str = "") -> dict[str, str]:
        lines = {f"{prefix}weights": wording.numbers_text(weights, self.table.points.columns)}
        return lines | ({f"{prefix}bias": wording.numbers_text([bias])} if self.has_bias else {})

    @property
    def _estimate(self) -> str:
        """Of several classes, one against the rest says nothing about the multinomial model."""
        if self.labelling.negative != "the rest":
            return "logistic estimate"
        return f"estimate for {printable(self.labelling.positive)} against the rest"

    @property
    def _signs(self) -> dict[str, Any]:
        return {"signs": self.problem.signs.tolist()}

    @cached_property
    def _coefficients(self) -> Coefficients:
        return find_coefficients(self.analysis)
