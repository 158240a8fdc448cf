"""Replays proof files through the kernel."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from threading import Lock

from exactperc import limits
from exactperc.errors import InputError, LimitError
from exactperc.files.documents import read_bytes
from exactperc.files.text import decode
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.effort import Exhausted, time_limit
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term
from exactperc.kernel.rejection import Rejected
from exactperc.prover.failures import explain
from exactperc.prover.search.marks import Mark, mark_on_request
from exactperc.prover.search.matching import spine
from exactperc.prover.search.tactics import following
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.expressions import Scope
from exactperc.prover.syntax.formats import FIRST_AXIOMS, FIRST_NAMES
from exactperc.prover.syntax.items import Claimed, Definition, Import, Use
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
            theorem = theory.theorems.named.get(name)
            return spine(theorem.formula)[0] if theorem else None

        parser = ProofFileParser(decode(data, source), source, signature, lazy=self._lazy)
        parser.scope.definitions = theory.definitions
        parser.scope.borrowed = theory.borrowed_functions
        if parser.format.number > 1:  # A file in format 1 has its theorems printed in full.
            theory.abbreviations = parser.abbreviated
        for item in parser.items():
            match item:
                case Import(name):
                    _merge(self._import(name, path, parser), theory, parser, name)
                case Use():
                    theory.theorems.mark(_marks(item, theory, parser))
                case Definition() | Claimed():
                    self._add(item, theory, parser)
        if path.parent == SHIPPED:
            _lend_later_names(theory, parser.scope)
        return theory

    def _add(self, item: Definition | Claimed, theory: Theory, parser: ProofFileParser) -> None:
        name, earlier = item.name.text, replace(theory, theorems=theory.theorems.copy())
        if isinstance(item, Definition):
            theory.definitions[name] = item.term
            equations = zip((f"{name}_zero", f"{name}_step"), rules.unfold(item.term), strict=True)
            found = [
                (n, t.formula, partial(earlier.publish_as, t.formula, t)) for n, t in equations
            ]
            theory.defining.update(label for label, _, _ in found)
        else:
            found = [(name, item.formula, partial(_prove, earlier, item))]
        for label, formula, prove in found:
            if label in theory.own or label in FIRST_AXIOMS or label == "hypothesis":
                parser.tokens.fail(f"the name {label} is taken", item.name)
            replay = cache(partial(_replay_theorem, prove, parser.tokens.source, item.name))
            self._postponed.setdefault(formula, replay)
            theorem = theory.theorems.named[label] = (
                rules.assume(formula) if self._lazy else replay()
            )
            theory.own.append(label)
            theory.borrowed_theorems.discard(label)
            is_users = self._loading[-1].parent != SHIPPED
            if is_users and parser.format.number == 1 and label in FIRST_NAMES:
                theory.theorems.mark(_marks_of_namesake(label, theorem))

    def _import(self, name: Token, importer: Path, parser: ProofFileParser) -> Theory:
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
        return self.load(path)


_SHIPPED_LAZILY, _LOADING = Library(lazy=True), Lock()


def known_theory(file: str = "known") -> Theory:
    """All that `claim` knows, or a part. A theorem's proof is replayed when it is first needed."""
    with _LOADING:
        return _SHIPPED_LAZILY.shipped(file)


def _merge(imported: Theory, theory: Theory, parser: ProofFileParser, name: Token) -> None:
    for label, definition in imported.definitions.items():
        if theory.definitions.setdefault(label, definition) is not definition:
            parser.tokens.fail(f"{label} already has another definition", name)
        if label in parser.scope.abbreviations:
            clash = f"{name.text} defines {label}, which a `let` above has given another meaning"
            if parser.format.number > 1:
                parser.tokens.fail(clash, name)
            theory.notes.append(
                f"line {name.line}: {clash}; {label}(...) is the definition from here on"
            )
    theory.borrowed_functions |= imported.borrowed_functions
    parser.abbreviated.borrow(imported.abbreviations)
    users = theory.theorems.named.keys() - theory.borrowed_theorems
    for label, theorem in imported.theorems.named.items():
        is_borrowed = label in imported.borrowed_theorems
        if label not in (users if is_borrowed else theory.own):
            theory.theorems.named[label] = theorem
            (theory.borrowed_theorems.add if is_borrowed else theory.borrowed_theorems.discard)(
                label
            )
    theory.theorems.mark(imported.theorems.marks)


def _lend_later_names(theory: Theory, scope: Scope) -> None:
    """Importers may use a shipped file's new names, or take them for something of their own."""
    theory.borrowed_theorems |= set(theory.own) - FIRST_NAMES
    for name in theory.definitions.keys() - FIRST_NAMES:
        theory.borrowed_functions[name] = theory.definitions.pop(name)
    theory.borrowed_functions |= {n: a for n, a in scope.abbreviations.items() if not a.free}


def _marks(use: Use, theory: Theory, parser: ProofFileParser) -> list[Mark]:
    theorems = tuple(theory.theorems.named[name.text] for name in use.names)
    if use.pattern is None:
        return [mark_on_request(theorem) for theorem in theorems]
    given = {variable.label for variable in use.pattern.free}
    for name, theorem in zip(use.names, theorems, strict=True):
        if missing := [v.label for v in spine(theorem.formula)[0] if v.label not in given]:
            parser.tokens.fail(f"the pattern gives no value to {missing[0]} of {name.text}", name)
    return [Mark(theorems, use.pattern, use.unfolding)]


def _marks_of_namesake(name: str, theorem: Theorem) -> list[Mark]:
    """Format 1 has no marks. There, a theorem is used unasked as the shipped one of its name is."""
    shipped = known_theory().theorems
    return [
        mark._replace(theorems=(theorem,))
        for mark in shipped.marks
        if shipped.named.get(name) in mark.theorems
    ]


def _prove(theory: Theory, item: Claimed) -> Theorem:
    return theory.prove(item.formula, following(item.read_proof()))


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
