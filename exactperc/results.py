"""What every result shares: one summary for terminals and notebooks, and one JSON form."""

from abc import ABC, abstractmethod
from html import escape
from typing import Any


class Result(ABC):
    @abstractmethod
    def to_json(self, first_row: int = 0) -> dict[str, Any]:
        """The object that `--json` prints. Rows count from `first_row`; the command passes 1."""

    @abstractmethod
    def summary(self, first_row: int = 0) -> dict[str, str]:
        """Labelled lines for a reader, the answer first."""

    def to_text(self, first_row: int = 0) -> str:
        lines = self.summary(first_row)
        width = max(map(len, lines)) + 2
        return "\n".join(
            label.ljust(width) + text.replace("\n", "\n" + " " * width)
            for label, text in lines.items()
        )

    def __str__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        css = "text-align:left;vertical-align:top;white-space:pre-wrap;overflow-wrap:anywhere"
        rows = "".join(
            f'<tr><th style="{css}">{escape(label)}</th><td style="{css}">{escape(text)}</td></tr>'
            for label, text in self.summary().items()
        )
        return f"<table>{rows}</table>"
