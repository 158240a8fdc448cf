"""What reading a file or a data frame gives."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc.errors import printable
from exactperc.exact.points import Encoded, Points
from exactperc.results import Result, Rows


@dataclass(frozen=True, eq=False)
class Table(Result):
    """Unpacks as `X, y`. `rows` and `dropped` number the data rows, kept and left out, from 0.

    `notes` says what was left out of the file, and what was read other than as written.
    """

    points: Points
    labels: Any
    label: str | None
    rows: NDArray[np.intp]
    dropped: NDArray[np.intp]
    notes: tuple[str, ...] = ()
    row_names: Any = None

    def __iter__(self) -> Iterator[Any]:
        return iter((self.points, self.labels))

    @property
    def columns(self) -> tuple[str, ...]:
        return self.points.columns or tuple(f"column {j + 1}" for j in range(self.points.shape[1]))

    @cached_property
    def index(self) -> list[Any] | None:
        """If the table was a pandas frame: its index at each row that was kept."""
        return None if self.row_names is None else self.row_names.tolist()

    def for_model(self, bias: bool) -> "Table":
        """With a bias, the first level of each category needs no indicator."""
        return replace(self, points=self.points.without_first_levels()) if bias else self

    def json_fields(self) -> dict[str, Any]:
        answer = {"columns": list(self.columns), "label": self.label, "rows_used": len(self.rows)}
        encoded = [
            {"column": each.column, "levels": list(each.levels), "reference": each.reference}
            for each in self.points.categories
        ]
        dropped = self.dropped.tolist()
        extras = {"encoded": encoded, "dropped_rows": dropped and Rows(dropped)}
        return answer | {key: value for key, value in extras.items() if value}

    def text_lines(self) -> dict[str, str]:
        label = "" if self.label is None else f"; label: {printable(self.label)}"
        lines = {"columns": _listed(self.columns) + label}
        if self.points.categories:
            lines["encoded"] = "\n".join(map(_how, self.points.categories))
        gaps = f" ({len(self.dropped):,} left out for missing values)" if len(self.dropped) else ""
        return lines | {"rows used": f"{len(self.rows):,}{gaps}"}

    def beside(self, result: Any, **keywords: Any) -> Result:
        """A result, followed by the columns and rows that it used. `keywords` go to its methods."""
        return _Beside(result, self, keywords)


def _listed(names: tuple[str, ...]) -> str:
    shown = list(map(printable, names))
    return ", ".join(
        shown if len(shown) <= 12 else [*shown[:6], "...", f"{shown[-1]} ({len(shown):,})"]
    )


def _how(encoded: Encoded) -> str:
    name = printable(encoded.column)
    if encoded.reference is None:
        return f"{name}: indicators of {_listed(encoded.levels)}"
    if len(encoded.levels) == 1:
        return f"{name}: no indicator, since it is always {printable(encoded.reference)}"
    others = _listed(encoded.levels[1:])
    return f"{name}: indicators of {others}, against {printable(encoded.reference)}"


@dataclass(frozen=True)
class _Beside(Result):
    result: Any
    table: Table
    keywords: dict[str, Any]

    def json_fields(self) -> dict[str, Any]:
        return {**self.result.json_fields(**self.keywords), **self.table.json_fields()}

    def text_lines(self) -> dict[str, str]:
        return {**self.result.text_lines(**self.keywords), **self.table.text_lines()}
