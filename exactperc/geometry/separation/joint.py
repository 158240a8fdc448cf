"""All classes together: the multinomial model, which is also the multi-class perceptron."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc import limits
from exactperc.errors import printable
from exactperc.exact.labels import to_classes
from exactperc.exact.points import Points
from exactperc.files.tables import Table
from exactperc.geometry.certificates import texts
from exactperc.geometry.separation import wording
from exactperc.geometry.separation.analysis import Analysis
from exactperc.geometry.separation.problem import SeparationProblem, negatable
from exactperc.kernel.ties import CONTEST_ENTRIES, contests
from exactperc.results import Result, Rows, Text

# The joint answer comes unasked, so its limit is lower than that of one class against the rest.
DIMENSION = 1_000


class Joint(Result):
    """Each class has a linear score, and the largest decides. The first class's score is 0.

    `weights` and `bias` give each class's score, unless the `kind` is "overlap". Under them no row
    loses to another class, and each of `separated_rows` beats them all. Raises LimitError.
    """

    level = "certified"

    def __init__(self, table: Table, *, bias: bool, method: str) -> None:
        self.table, self.has_bias = table, bool(bias)
        self.classes, codes = to_classes(table.labels, len(table.points))
        points = table.points.with_bias() if bias else table.points
        rivals, width = len(self.classes) - 1, points.shape[1]
        self.analysis = Analysis(_contest_problem(points, codes, rivals, method))
        self.kind, self.separable = self.analysis.kind, self.analysis.weights is not None
        wins = np.bincount(np.array(self.analysis.separated, int) // rivals, minlength=len(points))
        self._separated = np.flatnonzero(wins == rivals)
        self.separated_rows: list[int] = table.rows[self._separated].tolist()

        self.weights: dict[str, list[int]] | None = None
        self.bias: dict[str, int] | None = None
        if vector := self.analysis.weights or self.analysis.weak_weights:
            vector = [0] * width + vector
            scores = {c: vector[k * width : (k + 1) * width] for k, c in enumerate(self.classes)}
            self.weights = {c: score[: width - self.has_bias] for c, score in scores.items()}
            self.bias = {c: score[-1] if bias else 0 for c, score in scores.items()}

    def __bool__(self) -> bool:
        return self.separable

    def __repr__(self) -> str:
        return f"<Joint: {self.kind}, {len(self.classes)} classes>"

    def json_fields(self) -> dict[str, Any]:
        answer: dict[str, Any] = {"separable": self.separable, "kind": self.kind}
        answer["separated_rows"] = Rows(self.separated_rows)
        if self.weights and self.bias:
            prefix = "" if self.separable else "weak_"
            answer[f"{prefix}weights"] = {c: texts(each) for c, each in self.weights.items()}
            answer[f"{prefix}bias"] = {c: texts([each])[0] for c, each in self.bias.items()}
        return answer

    def text_lines(self) -> dict[str, Text]:
        lines: dict[str, Text] = {"separable": "yes" if self.separable else "no"}
        lines["kind"] = wording.kind_text(self.kind, "multinomial estimate")
        if self.kind == "quasi-complete":
            places, most = self._separated.tolist(), wording.MOST_ROWS_SHOWN
            lines["separated rows"] = (
                wording.rows_text(self.table, places, most) if places else "none"
            )
        if self.weights and self.bias:
            names = [*self.table.columns, *["bias"] * self.has_bias]
            for name, weights in self.weights.items():
                score = [*weights, *[self.bias[name]] * self.has_bias]
                lines[f"score of {printable(name)}"] = wording.numbers_text(score, names)
        return lines


def _contest_problem(
    points: Points, codes: NDArray[np.intp], rivals: int, method: str
) -> SeparationProblem:
    """The kernel's contests for the single point 1, each entry then times the row's own point."""
    height, width = (rivals * size for size in points.shape)
    what = "in the joint model, {} of contests (rows x other classes) and weights"
    limits.require_within(min(height, width), DIMENSION, what.format("the lesser of the numbers"))
    limits.require_within(height * max(width, rivals), CONTEST_ENTRIES, what.format("the product"))
    by_class = np.array(contests([[1]] * (rivals + 1), range(rivals + 1), rivals + 1), np.int8)
    signs = by_class.reshape(rivals + 1, rivals, rivals)[codes]
    values = signs[..., None] * negatable(points.values)[:, None, None, :]
    rows = Points(values.reshape(height, width), points.scales * rivals)
    return SeparationProblem(rows, np.ones(height, np.int8), False, method)
