"""What reading a file gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc.errors import printable
from exactperc.exact.points import Points
from exactperc.results import Result


@dataclass(frozen=True, eq=False)
class Table(Result):
    """Unpacks as `X, y`. `rows` numbers the data rows that were kept, from 0.

    `notes` says what was left out of the file, and what was read other than as written.
    """

    points: Points
    labels: NDArray[Any] | None
    columns: tuple[str, ...]
    label: str | None
    rows: NDArray[np.intp]
    notes: tuple[str, ...]

    def __iter__(self) -> Iterator[Any]:
        return iter((self.points, self.labels))

    def to_json(self, first_row: int = 0) -> dict[str, Any]:
        return {"columns": list(self.columns), "label": self.label, "rows_used": len(self.rows)}

    def summary(self, first_row: int = 0) -> dict[str, str]:
        names = [printable(name) for name in self.columns]
        shown = names if len(names) <= 12 else [*names[:6], "...", f"{names[-1]} ({len(names):,})"]
        label = "" if self.label is None else f"; label: {printable(self.label)}"
        return {"columns": ", ".join(shown) + label, "rows used": f"{len(self.rows):,}"}

    def beside(self, result: Any, **keywords: Any) -> Result:
        """A result, followed by the columns and rows that it used. `keywords` go to its methods."""
        return _Beside(result, self, keywords)


@dataclass(frozen=True)
class _Beside(Result):
    result: Any
    table: Table
    keywords: dict[str, Any]

    def to_json(self, first_row: int = 0) -> dict[str, Any]:
        return {**self.result.to_json(first_row, **self.keywords), **self.table.to_json()}

    def summary(self, first_row: int = 0) -> dict[str, str]:
        return {**self.result.summary(first_row, **self.keywords), **self.table.summary()}
