"""What the audit says about one link of a chain."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

Status = Literal["verified", "refuted", "undecided", "unread", "definition", "condition"]


@dataclass(frozen=True)
class Finding:
    """`read_as`, `given`, `let`, `integer` and `real` are the arguments that `claim` was given."""

    status: Status
    reason: str = ""
    read_as: str | None = None
    given: list[str] = field(default_factory=list)
    let: list[str] = field(default_factory=list)
    integer: list[str] = field(default_factory=list)
    real: list[str] = field(default_factory=list)
    level: str | None = None
    counterexample: dict[str, str] | None = None


@dataclass(frozen=True, kw_only=True)
class Formula(Finding):
    file: str
    line: int  # of the relation sign, from 1
    cell: int | None  # in a notebook, from 1
    text: str
    latex: str  # the same, with the author's macros written out

    @property
    def place(self) -> str:
        return place_in(self.file, self.line, self.cell)

    @property
    def details(self) -> list[tuple[str, str]]:
        lines = {
            "read as": self.read_as,
            "where": "; ".join(self.let),
            "given": "; ".join([*self.given, *(f"integer {name}" for name in self.integer)]),
            "fails at": ", ".join(map(" = ".join, (self.counterexample or {}).items())),
            "reason": self.reason,
        }
        return [(label, text) for label, text in lines.items() if text]

    def to_json(self) -> dict[str, Any]:
        place = {"file": self.file, "line": self.line} | ({"cell": self.cell} if self.cell else {})
        finding = {part.name: getattr(self, part.name) for part in fields(Finding)}
        return {**place, "text": self.text, **finding, "reason": self.reason or None}


def place_in(file: str, line: int, cell: int | None) -> str:
    return f"{file}:cell {cell}:{line}" if cell else f"{file}:{line}"
