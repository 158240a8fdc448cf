"""What every result shares: one summary for terminals and notebooks, and one JSON form.

A result holds its rows counted from 0. Only this module numbers them, as the command does from 1.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, TypeAlias


@dataclass(frozen=True)
class Row:
    position: int


@dataclass(frozen=True)
class Rows:
    positions: Sequence[int]


# A tuple is its parts in a row, and a mapping is labelled lines.
Text: TypeAlias = "str | Row | Rows | tuple[Text, ...] | Mapping[str, Text]"


class Result(ABC):
    @abstractmethod
    def json_fields(self) -> dict[str, Any]:
        """What JSON can hold, and each `Row` and `Rows` as such."""

    @abstractmethod
    def text_lines(self) -> Mapping[str, Text]:
        """Labelled lines for a reader, the answer first."""

    def to_json(self, first_row: int = 0) -> dict[str, Any]:
        """The object that `--json` prints. Rows count from `first_row`; the command passes 1."""
        return {name: _numbered(value, first_row) for name, value in self.json_fields().items()}

    def summary(self, first_row: int = 0) -> dict[str, str]:
        return {label: _written(text, first_row) for label, text in self.text_lines().items()}

    def to_text(self, first_row: int = 0) -> str:
        return _written(self.summary(first_row), first_row)

    def __str__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        css = "text-align:left;vertical-align:top;white-space:pre-wrap;overflow-wrap:anywhere"
        rows = "".join(
            f'<tr><th style="{css}">{escape(label)}</th><td style="{css}">{escape(text)}</td></tr>'
            for label, text in self.summary().items()
        )
        return f"<table>{rows}</table>"


def _numbered(value: Any, first_row: int) -> Any:
    match value:
        case Row(position):
            return position + first_row
        case Rows(positions):
            return [position + first_row for position in positions]
        case dict():
            return {name: _numbered(each, first_row) for name, each in value.items()}
        case [dict() | list(), *_]:  # A list of plain values can be long, and holds no row.
            return [_numbered(each, first_row) for each in value]
    return value


def _written(text: Text, first_row: int) -> str:
    if isinstance(text, str):
        return text
    if isinstance(text, Row):
        return str(_numbered(text, first_row))
    if isinstance(text, Rows):
        return ", ".join(map(str, _numbered(text, first_row)))
    if isinstance(text, tuple):
        return "".join(_written(part, first_row) for part in text)
    width = max(map(len, text)) + 2
    return "\n".join(
        label.ljust(width) + _written(line, first_row).replace("\n", "\n" + " " * width)
        for label, line in text.items()
    )
