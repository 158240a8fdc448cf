"""Gathers the evidence for one claim, and gives the verdict."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from exactperc.claims.model import LEVELS, Claim, Level, Refuted
from exactperc.claims.pins import pinned
from exactperc.claims.theorems import Stated, axioms, defining_equations
from exactperc.errors import InputError, UndecidedError
from exactperc.kernel.logic.axioms import AXIOMS
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.terms import Term
from exactperc.kernel.rejection import Rejected
from exactperc.prover.library import Library

_COVERS_COUNT = (
    "C(P,N) is Cover's count, and not a binomial coefficient: of the 2^P labellings of P patterns "
    "in general position in N dimensions, it is the number that a perceptron can realise."
)


@dataclass(frozen=True)
class Evidence:
    """For a theorem, `detail` is the kernel's own statement of it, with nothing abbreviated."""

    level: Level
    detail: str
    theorem: str | None = None
    stated: Stated | None = None

    @property
    def axioms(self) -> list[str]:
        return axioms([self.stated] if self.stated else [])

    def to_json(self) -> dict[str, Any]:
        return {
            "level": self.level,
            "detail": self.detail,
            "theorem": self.theorem,
            "axioms": self.axioms,
        }


@dataclass
class Finding:
    """A claim is refuted by a failed instance, and undecided if a proof fails or is missing."""

    claim: Claim
    evidence: list[Evidence] = field(default_factory=list)
    caveats: list[tuple[str, str | None]] = field(default_factory=list)  # text, counterexample
    failures: list[str] = field(default_factory=list)
    refuted: bool = False

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def verdict(self) -> str:
        return "refuted" if self.refuted else "undecided" if self.failures else "verified"

    @property
    def levels(self) -> list[Level]:
        """Its statement's level, then the lower ones of its evidence; none unless verified."""
        found = {evidence.level for evidence in self.evidence if not self.failures}
        return [level for level in LEVELS[LEVELS.index(self.claim.level) :] if level in found]

    @property
    def level(self) -> Level | None:
        return None if self.failures else self.claim.level

    @property
    def needs_caveat(self) -> bool:
        return any(caveat.counterexample for caveat in self.claim.caveats)

    @property
    def standing(self) -> str:
        """Whether the claim holds as it is usually stated."""
        return (
            "" if self.failures else "needs its caveat" if self.needs_caveat else "holds as stated"
        )

    @property
    def theorems(self) -> list[Stated]:
        return [evidence.stated for evidence in self.evidence if evidence.stated]

    @property
    def definitions(self) -> list[str]:
        return [show(equation) for equation in defining_equations(self.theorems)]

    @property
    def axioms(self) -> list[str]:
        return axioms(self.theorems)

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "title": self.claim.title,
            "key": self.claim.key,
            "statement": self.claim.statement,
            "verdict": self.verdict,
            "level": self.level,
            "assumptions": list(self.claim.assumptions),
            "evidence": [evidence.to_json() for evidence in self.evidence],
            "definitions": self.definitions,
            "needs_caveat": self.needs_caveat,
            "caveats": [{"text": text, "counterexample": shown} for text, shown in self.caveats],
            "failures": self.failures,
        }


def tally(findings: list[Finding]) -> str:
    verified = sum(finding.verdict == "verified" for finding in findings)
    return f"{verified} of {len(findings)} claims verified"


def axioms_of(findings: list[Finding]) -> dict[str, Term]:
    used = {axiom for finding in findings for axiom in finding.axioms}
    return {name: formula for name, formula in AXIOMS.items() if name in used}


def introduction(findings: list[Finding]) -> list[str]:
    """What a reader must be told before these claims."""
    texts = (text for f in findings for text in (f.claim.statement, *f.definitions))
    return [_COVERS_COUNT] if any("C(" in text for text in texts) else []


def examine(claim: Claim, library: Library) -> Finding:
    finding = Finding(claim)
    for reference in (*claim.theorems, *claim.related):
        with _recording_failure(finding):
            stated = pinned(library, reference)
            finding.evidence.append(
                Evidence("proved", show(stated.theorem.formula), reference, stated)
            )
    for check in claim.checks:
        with _recording_failure(finding):
            finding.evidence.append(Evidence(check.level, check.run(library)))
    for text, counterexample in claim.caveats:
        with _recording_failure(finding):
            finding.caveats.append((text, counterexample(library) if counterexample else None))
    return finding


@contextmanager
def _recording_failure(finding: Finding) -> Iterator[None]:
    try:
        yield
    except Refuted as instance:
        finding.refuted = True
        finding.failures.append(f"it fails at: {instance}")
    except (Rejected, InputError, UndecidedError) as error:
        if str(error) not in finding.failures:
            finding.failures.append(str(error))
