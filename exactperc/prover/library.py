"""Replays proof files through the kernel."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from exactperc import limits
from exactperc.errors import InputError, LimitError
from exactperc.files.documents import read_bytes
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.axioms import AXIOMS
from exactperc.kernel.logic.effort import Exhausted, time_limit
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term, parts_of
from exactperc.kernel.rejection import Rejected
from exactperc.prover.failures import explain
from exactperc.prover.search.context import Context
from exactperc.prover.search.tactics import following
from exactperc.prover.search.unaided import unaided
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.proof_files import Claimed, Definition, Import, ProofFileParser
from exactperc.prover.syntax.tokens import Token

# A wheel holds the proofs inside the package; a checkout holds them beside it.
_PACKAGE = Path(__file__).parent.parent
SHIPPED = _PACKAGE / "proofs" if (_PACKAGE / "proofs").is_dir() else _PACKAGE.parent / "proofs"


@dataclass
class Theory:
    """Everything that one file can use. `own` names the theorems that it proves itself."""

    theorems: dict[str, Theorem] = field(
        default_factory=lambda: {n: rules.axiom(n) for n in AXIOMS}
    )
    definitions: dict[str, Term] = field(default_factory=dict)
    own: list[str] = field(default_factory=list)

    def publish(self, theorem: Theorem) -> Theorem:
        """Have the kernel accept a theorem, once it is shown to be defined throughout."""
        return rules.publish(theorem, self.defined)

    def defined(self, condition: Term) -> Theorem:
        try:
            return Context(self.theorems).prove(
                condition, lambda c, goal: c.establish(goal) or unaided(c, goal)
            )
        except Stuck as stuck:
            stuck.remark = "the statement is defined only where this holds"
            raise


class Library:
    """Loads each file once. A failed step raises Rejected; unreadable text raises InputError."""

    def __init__(self) -> None:
        self._loaded: dict[Path, Theory | Exception] = {}
        self._loading: list[Path] = []

    def shipped(self, name: str) -> Theory:
        return self.load(SHIPPED / f"{name}.proof")

    def load(self, path: Path, data: bytes | None = None) -> Theory:
        """`data` is the file's content, if that has been read already."""
        if path not in self._loaded:
            self._loading.append(path)
            try:
                content = read_bytes(path, limits.PROOF_BYTES) if data is None else data
                self._loaded[path] = self._replay(content, path)
            except (InputError, Rejected) as error:
                self._loaded[path] = error
            finally:
                self._loading.pop()
        outcome = self._loaded[path]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _replay(self, data: bytes, path: Path) -> Theory:
        limits.require_within(len(data), limits.PROOF_BYTES, f"the size in bytes of {path}")
        source = f"proofs/{path.name}" if path.parent == SHIPPED else str(path)
        theory = Theory()

        def signature(name: str) -> list[Term] | None:
            return parts_of(theory.theorems[name].formula)[0] if name in theory.theorems else None

        parser = ProofFileParser(data.decode("utf-8-sig", "replace"), source, signature)
        parser.scope.definitions = theory.definitions
        for item in parser.items():
            if isinstance(item, Import):
                self._import(item.name, path, theory, parser)
                continue
            place = f"{source}, line {item.name.line}: {item.name.text}"
            try:
                with time_limit(1000 * limits.PROOF_SECONDS):
                    _add(item, theory, parser)
            except Stuck as stuck:
                where = f"{source}, line {stuck.line or item.name.line}"
                raise Rejected(
                    f"{where}: {item.name.text} is not proved\n{explain(stuck)}"
                ) from None
            except Rejected as error:
                raise Rejected(f"{place}: {error}") from None
            except (Exhausted, RecursionError) as error:
                reason = error if isinstance(error, Exhausted) else "its steps nest too deeply"
                raise LimitError(f"{place}: {reason}") from None
        return theory

    def _import(self, name: Token, importer: Path, theory: Theory, parser: ProofFileParser) -> None:
        # A file beside the importer comes first, so that no later release can take its name.
        candidates = (folder / f"{name.text}.proof" for folder in (importer.parent, SHIPPED))
        path = next(
            (path for path in candidates if path != importer and os.path.isfile(path)), None
        )
        if path is None:
            parser.tokens.fail(
                f"there is no {name.text}.proof beside this file or in the package", name
            )
        if path in self._loading or len(self._loading) > limits.NESTING:
            parser.tokens.fail(
                f"importing {name.text} leads in a circle, or past {limits.NESTING} levels", name
            )
        imported = self.load(path)
        for label, definition in imported.definitions.items():
            if theory.definitions.setdefault(label, definition) is not definition:
                parser.tokens.fail(f"{label} already has another definition", name)
        theory.theorems |= {n: t for n, t in imported.theorems.items() if n not in theory.own}


def _add(item: Definition | Claimed, theory: Theory, parser: ProofFileParser) -> None:
    name = item.name.text
    if isinstance(item, Definition):
        theory.definitions[name] = item.term
        found = dict(zip((f"{name}_zero", f"{name}_step"), rules.unfold(item.term), strict=True))
    else:
        found = {name: Context(theory.theorems).prove(item.formula, following(item.proof))}
    for label, theorem in found.items():
        if label in theory.own or label in AXIOMS or label == "hypothesis":
            parser.tokens.fail(f"the name {label} is taken", item.name)
        theory.theorems[label] = theory.publish(theorem)
        theory.own.append(label)
