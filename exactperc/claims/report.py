"""`verify`, and the report that it returns."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from textwrap import fill
from typing import Any

from exactperc import __version__
from exactperc.claims import theorems
from exactperc.claims.catalogue import CLAIMS
from exactperc.claims.findings import Finding, axioms_of, examine, introduction, tally
from exactperc.errors import InputError, quoted
from exactperc.kernel.logic.printing import show
from exactperc.prover.library import Library
from exactperc.results import Result

_WIDTH, _MARGIN = 100, 14
_SHORT_BRACKET = re.compile(r"[(\[][^()\[\]]{1,30}[)\]]")  # no line breaks inside one
_GLUE = "\N{NO-BREAK SPACE}"


@dataclass(frozen=True, repr=False)
class Report(Result):
    """If it is `full`, its text gives the evidence for each claim."""

    claims: list[Finding]
    full: bool = False

    @property
    def ok(self) -> bool:
        return all(finding.verdict == "verified" for finding in self.claims)

    @property
    def axioms(self) -> dict[str, str]:
        """The statement of each axiom that some theorem used."""
        return {name: show(formula) for name, formula in axioms_of(self.claims).items()}

    @property
    def tally(self) -> str:
        return tally(self.claims)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"<Report: {self.tally}>"

    def json_fields(self) -> dict[str, Any]:
        claims = [finding.to_json() for finding in self.claims]
        return {"ok": self.ok, "claims": claims, "axioms": self.axioms, "version": __version__}

    def text_lines(self) -> dict[str, str]:
        return {
            f.id: f"{f.verdict:<11}{', '.join(f.levels):<29}{f.standing}".rstrip()
            for f in self.claims
        }

    def to_text(self, first_row: int = 0, *, brief: bool = False) -> str:
        """If `brief`, only the verdicts and any failure."""
        defined: dict[str, str] = {}
        sections = []
        for finding, verdict in zip(self.claims, super().to_text().splitlines(), strict=True):
            details = [*_statement(finding)] if not brief or finding.failures else []
            details += _evidence(finding, defined) if self.full and not brief else []
            sections.append("\n".join([verdict.rstrip(), *map(_line, details)]))
        if brief:
            return "\n".join([*sections, "", self.tally])
        opening = [fill(text, _WIDTH) for text in introduction(self.claims)]
        axioms = [fill(f"axioms: {', '.join(self.axioms)}", _WIDTH)] * bool(
            self.full and self.axioms
        )
        return "\n\n".join([*opening, *sections, *axioms, self.tally])

    def to_html(self) -> str:
        """One page, with its figures, that needs no network."""
        from exactperc.claims.page import page

        return page(self.claims)

    def _repr_html_(self) -> str:
        from exactperc.claims.page import fragment

        return fragment(self.claims, figures=False)


def verify(ids: str | Iterable[str] = (), *, all: bool = False, full: bool = False) -> Report:
    """Check the claims with these ids: by default the seven key ones, and with `all` every one.

    The report prints the evidence if it is `full`, or if ids are given. Nothing is stored: each
    call replays the proofs and repeats the checks.
    """
    wanted = dict.fromkeys([ids] if isinstance(ids, str) else ids)
    for name in wanted:
        if name not in CLAIMS:
            near = get_close_matches(str(name).lower(), CLAIMS, 1)
            advice = f"did you mean {near[0]}?" if near else f"the claims are {', '.join(CLAIMS)}"
            raise InputError(f"there is no claim {quoted(name)}; {advice}")
    chosen = CLAIMS if all else wanted or [name for name, claim in CLAIMS.items() if claim.key]
    library = Library()
    return Report([examine(CLAIMS[name], library) for name in chosen], full or bool(wanted))


def _statement(finding: Finding) -> Iterator[tuple[str, str]]:
    yield "statement", finding.claim.statement
    yield from (("FAILED", failure) for failure in finding.failures)
    yield from (("caveat", f"{text} {shown}") for text, shown in finding.caveats if shown)


def _evidence(finding: Finding, defined: dict[str, str]) -> Iterator[tuple[str, str]]:
    """`defined` holds the last definition printed under each name, and gains this claim's."""
    yield from (("assumes", assumption) for assumption in finding.claim.assumptions)
    for label, name, text in [
        *(("defining", line, line) for line in finding.definitions),
        *(("where", m.name, m.text) for m in theorems.meanings(finding.theorems)),
    ]:
        if defined.get(name) != text:
            defined[name] = text
            yield label, text
    for evidence in finding.evidence:
        text = f"{evidence.theorem}: {evidence.stated.text}" if evidence.stated else evidence.detail
        yield evidence.level, text
    yield from (("remark", text) for text, shown in finding.caveats if not shown)


def _line(detail: tuple[str, str]) -> str:
    label, text = detail
    indent = " " * _MARGIN
    lines = [
        fill(
            _SHORT_BRACKET.sub(lambda inside: inside[0].replace(" ", _GLUE), part),
            _WIDTH,
            initial_indent=indent,
            subsequent_indent=indent + "  ",
            break_on_hyphens=False,
        )
        for part in text.splitlines()
    ]
    return f"  {label:<{_MARGIN - 2}}" + "\n".join(lines)[_MARGIN:].replace(_GLUE, " ")
