"""The theorems in scope, and those among them that a proof file lets the prover use unasked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.axioms import AXIOMS
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import VARIABLES, Term, parts_of, statement
from exactperc.prover.steps import function_of


class Mark(NamedTuple):
    """Use the first of these theorems that applies, at whatever fits the pattern."""

    theorems: tuple[Theorem, ...]
    pattern: Term
    unfolding: bool = False


def mark_on_request(theorem: Theorem) -> Mark:
    """Its pattern is its conclusion; if that is about a bare variable, with its premises."""
    _, premises, conclusion = parts_of(theorem.formula)
    is_bare = conclusion.args[0].head in VARIABLES
    return Mark((theorem,), statement([], premises, conclusion) if is_bare else conclusion)


@dataclass
class Theorems:
    """A mark holds its theorems themselves, so a later theorem of the same name cannot hide one."""

    named: dict[str, Theorem] = field(
        default_factory=lambda: {name: rules.axiom(name) for name in AXIOMS}
    )
    marks: dict[Mark, None] = field(default_factory=dict)
    _by_head: dict[str, list[Mark]] = field(default_factory=lambda: defaultdict(list))

    def __getitem__(self, name: str) -> Theorem:
        return self.named[name]

    def mark(self, marks: Iterable[Mark]) -> None:
        for mark in marks:
            if mark not in self.marks:
                self.marks[mark] = None
                self._by_head[_key(mark.pattern)].append(mark)

    def copy(self) -> "Theorems":
        by_head = defaultdict(list, {key: list(marks) for key, marks in self._by_head.items()})
        return Theorems(dict(self.named), dict(self.marks), by_head)

    def fitting(self, term: Term) -> Iterator[tuple[Mark, dict[str, Term]]]:
        """Each mark whose pattern fits, with the values that this gives its variables."""
        for mark in self._by_head.get(_key(term), ()):
            values: dict[str, Term] = {}
            if _fits(mark.pattern, term, {}, values):
                yield mark, values


def _key(term: Term) -> str:
    return f"{term.head} {term.args[0].head}" if term.kind == "f" else term.head


def _fits(pattern: Term, term: Term, bound: dict[Term, Term], values: dict[str, Term]) -> bool:
    """Compare the two as they are written. `bound` pairs the variables of the binders entered."""
    if pattern in bound:
        return term is bound[pattern]
    if pattern.head in VARIABLES:
        is_free = term.free.isdisjoint(bound.values())
        return is_free and values.setdefault(pattern.label, term) is term
    if pattern.head == "entry":
        # f[k] under a binder of k gives f its value, and any other entry fits whatever it meets.
        array, *indices = pattern.args
        if indices and all(index in bound for index in indices):
            function = function_of(*(bound[index] for index in indices), term)
            values.setdefault(array.label, function)
        return True
    if (pattern.head, pattern.label, len(pattern.args)) != (term.head, term.label, len(term.args)):
        return False
    if pattern.head == "bind":
        (mine, pattern), (theirs, term) = pattern.args, term.args
        return mine.head == theirs.head and _fits(pattern, term, bound | {mine: theirs}, values)
    pairs = zip(pattern.args, term.args, strict=True)
    return pattern.head == "definition" or all(_fits(a, b, bound, values) for a, b in pairs)
