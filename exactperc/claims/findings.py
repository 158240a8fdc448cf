"""Gathers the evidence for one claim, and gives the verdict."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from exactperc.claims.model import LEVELS, Claim, Level, Refuted
from exactperc.claims.pins import equations, pinned_theorem
from exactperc.errors import InputError, UndecidedError
from exactperc.kernel.logic.printing import definitions_in, show
from exactperc.kernel.rejection import Rejected
from exactperc.prover.library import Library


@dataclass(frozen=True)
class Evidence:
    """For a theorem, `detail` is the kernel's own statement of it."""

    level: Level
    detail: str
    theorem: str | None = None
    axioms: list[str] = field(default_factory=list)


@dataclass
class Finding:
    """A claim is refuted by a failed instance, and undecided if a proof fails or is missing."""

    claim: Claim
    evidence: list[Evidence] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)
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
    def axioms(self) -> list[str]:
        return sorted({axiom for evidence in self.evidence for axiom in evidence.axioms})

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "key": self.claim.key,
            "statement": self.claim.statement,
            "verdict": self.verdict,
            "level": self.level,
            "assumptions": list(self.claim.assumptions),
            "evidence": [asdict(evidence) for evidence in self.evidence],
            "definitions": self.definitions,
            "needs_caveat": self.needs_caveat,
            "caveats": [{"text": text, "counterexample": shown} for text, shown in self.caveats],
            "failures": self.failures,
        }


def examine(claim: Claim, library: Library) -> Finding:
    finding = Finding(claim)
    for reference in (*claim.theorems, *claim.related):
        with _recording_failure(finding):
            theorem = pinned_theorem(library, reference)
            finding.evidence.append(
                Evidence("proved", show(theorem.formula), reference, sorted(theorem.axioms))
            )
            lines = [line for d in definitions_in(theorem.formula) for line in equations(d)]
            finding.definitions += [line for line in lines if line not in finding.definitions]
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
