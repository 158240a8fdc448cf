"""`verify`, and the report that it returns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from textwrap import fill
from typing import Any

from exactperc import __version__
from exactperc.claims.catalogue import CLAIMS
from exactperc.claims.findings import Finding, examine
from exactperc.errors import InputError, quoted
from exactperc.kernel.logic.axioms import AXIOMS
from exactperc.kernel.logic.printing import show
from exactperc.prover.library import Library
from exactperc.results import Result

_WIDTH, _MARGIN = 100, 14


@dataclass(frozen=True, repr=False)
class Report(Result):
    claims: list[Finding]

    @property
    def ok(self) -> bool:
        return all(finding.verdict == "verified" for finding in self.claims)

    @property
    def axioms(self) -> dict[str, str]:
        """The statement of each axiom that some theorem used."""
        used = {axiom for finding in self.claims for axiom in finding.axioms}
        return {name: show(formula) for name, formula in AXIOMS.items() if name in used}

    @property
    def tally(self) -> str:
        verified = sum(finding.verdict == "verified" for finding in self.claims)
        return f"{verified} of {len(self.claims)} claims verified"

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"<Report: {self.tally}>"

    def to_json(self, first_row: int = 0) -> dict[str, Any]:
        claims = [finding.to_json() for finding in self.claims]
        return {"ok": self.ok, "claims": claims, "axioms": self.axioms, "version": __version__}

    def summary(self, first_row: int = 0) -> dict[str, str]:
        return {
            f.id: f"{f.verdict:<11}{', '.join(f.levels):<29}{f.standing}".rstrip()
            for f in self.claims
        }

    def to_text(self, first_row: int = 0, *, brief: bool = False) -> str:
        """Each claim in full, and then the verdicts. If `brief`, only failures are in full."""
        shown = [finding for finding in self.claims if not brief or finding.failures]
        sections = ["\n".join([finding.id, *map(_line, _details(finding))]) for finding in shown]
        return "\n\n".join([*sections, super().to_text(), self.tally])

    def to_html(self) -> str:
        """One page, with its figures, that needs no network."""
        from exactperc.claims.page import page

        return page(self)

    def _repr_html_(self) -> str:
        from exactperc.claims.page import fragment

        return fragment(self, figures=False)


def verify(ids: str | Iterable[str] = (), *, all: bool = False) -> Report:
    """Check the claims with these ids: by default the seven key ones, and with `all` every one.

    Nothing is stored: each call replays the proofs and repeats the checks.
    """
    wanted = dict.fromkeys([ids] if isinstance(ids, str) else ids)
    for name in wanted:
        if name not in CLAIMS:
            near = get_close_matches(str(name).lower(), CLAIMS, 1)
            advice = f"did you mean {near[0]}?" if near else f"the claims are {', '.join(CLAIMS)}"
            raise InputError(f"there is no claim {quoted(name)}; {advice}")
    chosen = CLAIMS if all else wanted or [name for name, claim in CLAIMS.items() if claim.key]
    library = Library()
    return Report([examine(CLAIMS[name], library) for name in chosen])


def _details(finding: Finding) -> Iterator[tuple[str, str]]:
    yield "statement", finding.claim.statement
    yield "verdict", finding.verdict
    yield from (("FAILED", failure) for failure in finding.failures)
    yield from (("assumes", assumption) for assumption in finding.claim.assumptions)
    for evidence in finding.evidence:
        if evidence.theorem:
            axioms = ", ".join(evidence.axioms) or "none"
            yield evidence.level, f"{evidence.theorem}: {evidence.detail}\naxioms: {axioms}"
        else:
            yield evidence.level, evidence.detail
    yield from (("defining", line) for line in finding.definitions)
    for text, counterexample in finding.caveats:
        yield "caveat", f"{text}\ncounterexample: {counterexample}" if counterexample else text


def _line(detail: tuple[str, str]) -> str:
    label, text = detail
    indent = " " * _MARGIN
    lines = [
        fill(
            part,
            _WIDTH,
            initial_indent=indent,
            subsequent_indent=indent + "  ",
            break_on_hyphens=False,
        )
        for part in text.splitlines()
    ]
    return f"  {label:<{_MARGIN - 2}}" + "\n".join(lines)[_MARGIN:]
