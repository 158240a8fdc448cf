"""Replays proof files through the kernel."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from exactperc import limits
from exactperc.errors import InputError, LimitError
from exactperc.files.documents import read_bytes
from exactperc.files.text import decode
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.axioms import AXIOMS
from exactperc.kernel.logic.effort import Exhausted, time_limit
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term, parts_of
from exactperc.kernel.rejection import Rejected
from exactperc.prover.failures import explain
from exactperc.prover.search.tactics import following
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.items import Claimed, Definition, Import
from exactperc.prover.syntax.proof_files import ProofFileParser
from exactperc.prover.syntax.tokens import Token
from exactperc.prover.theory import Theory

# A wheel holds the proofs inside the package; a checkout holds them beside it.
_PACKAGE = Path(__file__).parent.parent
SHIPPED = _PACKAGE / "proofs" if (_PACKAGE / "proofs").is_dir() else _PACKAGE.parent / "proofs"


class Library:
    """Loads each file once. A failed step raises Rejected; unreadable text raises InputError.

    If `lazy`, a theorem's proof is replayed only when another proof turns out to need it.
    """

    def __init__(self, *, lazy: bool = False) -> None:
        self._lazy = lazy
        self._postponed: dict[Term, Callable[[], Theorem]] = {}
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
        theory = Theory(postponed=self._postponed)

        def signature(name: str) -> list[Term] | None:
            return parts_of(theory.theorems[name].formula)[0] if name in theory.theorems else None

        parser = ProofFileParser(decode(data, source), source, signature)
        parser.scope.definitions = theory.definitions
        for item in parser.items():
            if isinstance(item, Import):
                self._import(item.name, path, theory, parser)
            else:
                self._add(item, theory, parser)
        return theory

    def _add(self, item: Definition | Claimed, theory: Theory, parser: ProofFileParser) -> None:
        name, earlier = item.name.text, replace(theory, theorems=dict(theory.theorems))
        if isinstance(item, Definition):
            theory.definitions[name] = item.term
            equations = zip((f"{name}_zero", f"{name}_step"), rules.unfold(item.term), strict=True)
            found = [(label, t.formula, partial(earlier.publish, t)) for label, t in equations]
        else:
            found = [
                (name, item.formula, partial(earlier.prove, item.formula, following(item.proof)))
            ]
        for label, formula, prove in found:
            if label in theory.own or label in AXIOMS or label == "hypothesis":
                parser.tokens.fail(f"the name {label} is taken", item.name)
            replay = cache(partial(_replay_theorem, prove, parser.tokens.source, item.name))
            self._postponed.setdefault(formula, replay)
            theory.theorems[label] = rules.assume(formula) if self._lazy else replay()
            theory.own.append(label)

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


def _replay_theorem(prove: Callable[[], Theorem], source: str, name: Token) -> Theorem:
    """Limit the time for one theorem, and say where it failed."""
    place = f"{source}, line {name.line}: {name.text}"
    try:
        with time_limit(1000 * limits.PROOF_SECONDS):
            return prove()
    except Stuck as stuck:
        where = f"{source}, line {stuck.line or name.line}"
        raise Rejected(f"{where}: {name.text} is not proved\n{explain(stuck)}") from None
    except Rejected as error:
        raise Rejected(f"{place}: {error}") from None
    except Exhausted as error:
        raise LimitError(f"{place}: {error}") from None
    except RecursionError:
        raise LimitError(f"{place}: its steps nest past Python's limit") from None
