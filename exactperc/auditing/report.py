"""The audit of some documents: as text, as JSON, as annotations for GitHub, and as a page."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from exactperc.auditing.auditor import Auditor
from exactperc.auditing.documents import read_document
from exactperc.auditing.formulas import Formula
from exactperc.errors import InputError, printable
from exactperc.files.output import AnyPath
from exactperc.results import Result

OPEN = ("undecided", "unread")


@dataclass(frozen=True)
class Audit(Result):
    formulas: list[Formula]
    strict: bool = False

    @property
    def counts(self) -> Counter[str]:
        return Counter(formula.status for formula in self.formulas)

    @property
    def ok(self) -> bool:
        """No formula is refuted; and if `strict`, none is undecided or unread."""
        return not any(self.counts[status] for status in self._failing)

    @property
    def _failing(self) -> tuple[str, ...]:
        return ("refuted", *OPEN) if self.strict else ("refuted",)

    @property
    def tally(self) -> str:
        counts = self.counts
        return (
            f"{counts['verified']} verified, {counts['refuted']} refuted; "
            f"not checked: {counts['undecided']} undecided, {counts['unread']} unread, "
            f"{_counted(counts['definition'], 'definition')}, "
            f"{_counted(counts['condition'], 'condition')}"
        )

    def json_fields(self) -> dict[str, Any]:
        return {"ok": self.ok, "formulas": [formula.to_json() for formula in self.formulas]}

    def text_lines(self) -> dict[str, str]:
        return {"formulas": self.tally}

    def to_text(self, first_row: int = 0, *, brief: bool = False, everything: bool = False) -> str:
        """Each formula that asserts something, or if `brief` each that fails, and the tally."""
        lines, shown = [], self._failing if brief else ("verified", "refuted", *OPEN)
        for formula in self.formulas:
            if everything or formula.status in shown:
                lines.append(f"{formula.place}: {formula.status}: {formula.text}")
                lines += (f"  {label:<9}{text}" for label, text in formula.details)
        return "\n".join(map(printable, [*lines, self.tally]))

    def annotations(self) -> Iterator[str]:
        """Workflow commands, which GitHub Actions shows beside the lines of a pull request."""
        for formula in self.formulas:
            if formula.status in self._failing:
                kind = "error" if formula.status == "refuted" else "warning"
                # A line of a cell is no line of the notebook's file.
                line = "" if formula.cell else f",line={formula.line}"
                file = _escaped(formula.file).replace(":", "%3A").replace(",", "%2C")
                explained = (f"{label}: {text}" for label, text in formula.details)
                message = "\n".join([f"{formula.place}: {formula.text}", *explained])
                title = f"title=Formula {formula.status}"
                yield f"::{kind} file={file}{line},{title}::{_escaped(message)}"

    def to_html(self) -> str:
        from exactperc.auditing.page import page

        return page(self)

    def _repr_html_(self) -> str:
        from exactperc.auditing.page import fragment

        return fragment(self)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def audit(*paths: AnyPath, strict: bool = False) -> Audit:
    """Check the formulas of Markdown, plain text, LaTeX or notebook files, each on its own."""
    if not paths:
        raise InputError("audit needs the name of a file")
    documents = [read_document(path) for path in paths]  # so that a bad one fails before the work
    auditors = (Auditor(os.fspath(p), pieces) for p, pieces in zip(paths, documents, strict=True))
    return Audit([formula for auditor in auditors for formula in auditor.formulas()], strict)
