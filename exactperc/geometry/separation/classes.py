"""`separate_classes`: each class against the rest, and all of them together."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from exactperc.errors import LimitError, printable
from exactperc.exact.labels import labellings
from exactperc.geometry.separation.joint import Joint
from exactperc.geometry.separation.result import Separation, design_table, method_for
from exactperc.results import Result, Text


def separate_classes(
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
) -> "Separations":
    """Each class against the rest. Two classes, or a `positive` one, make a list of one.

    The options are those of `separate`. The list's `joint` answers for all classes together.
    """
    reading = {"categorical": categorical, "drop_missing": drop_missing, "fractions": fractions}
    table = design_table(X, y, bias=bias, degree=degree, **reading)
    separations = [
        Separation(table, labelling, bias, degree, coefficients, method_for(X, method))
        for labelling in labellings(table.labels, len(table.points), positive=positive)
    ]
    return Separations(separations, separations)


class Separations(Result, list[Any]):
    """A list with a result for each class. A list of one prints as its only result does.

    The `results` are the `separations` themselves, or their margins.
    """

    def __init__(self, results: Iterable[Any], separations: list[Separation]) -> None:
        super().__init__(results)
        self._separations = separations

    @property
    def joint(self) -> Joint | None:
        """The answer for the multinomial model; None for a list of one, or past a limit."""
        return self._joint if isinstance(self._joint, Joint) else None

    @property
    def joint_reason(self) -> str | None:
        """Why `joint` is None."""
        return self._joint if isinstance(self._joint, str) else None

    @property
    def certificate(self) -> dict[str, Any]:
        """The certificate of every kind or margin in the list, and of `joint`."""
        parts = [result.evidence() for result in self]
        evidence = parts[0] if len(parts) == 1 else {"kind": "labellings", "parts": parts}
        if self.joint is not None:
            evidence["joint"] = self.joint.analysis.evidence(of_kind=True)
        return self._separations[0].certify(evidence)

    def json_fields(self) -> dict[str, Any]:
        if len(self) == 1:
            return dict(self[0].json_fields())
        answer: dict[str, Any] = {"separable": all(result.separable for result in self)}
        if self.joint is None:
            answer |= {"joint": None, "joint_reason": self.joint_reason}
        else:
            answer["joint"] = self.joint.json_fields()
        answer["classes"] = [result.answer_json() for result in self]
        first = self._separations[0]
        return answer | first.context_json() | first.table.json_fields()

    def text_lines(self) -> dict[str, Text]:
        if len(self) == 1:
            return dict(self[0].text_lines())
        lines: dict[str, Text]
        if self.joint is None:
            lines = {"all classes together": f"not worked out: {self.joint_reason}"}
        else:
            lines = {"all classes together": self.joint.text_lines()}
        for result, separation in zip(self, self._separations, strict=True):
            heading = f"{printable(separation.labelling.positive)} against the rest"
            lines[heading] = result.answer_lines()
        return lines | self._separations[0].context_lines()

    @cached_property
    def _joint(self) -> Joint | str:
        if len(self) == 1:
            return "the joint model needs three or more classes, and no `positive`"
        first = self._separations[0]
        try:
            return Joint(first.table, bias=first.has_bias, method=first.problem.method)
        except LimitError as error:
            return str(error)
