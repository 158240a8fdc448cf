"""The shipped proof files, loaded once, and false variants of their theorems."""

import random
from functools import cache

from exactperc.kernel.logic.terms import Term, parts_of, statement
from exactperc.prover.library import SHIPPED, Library
from exactperc.prover.search.marks import Theorems
from exactperc.prover.search.tactics import following
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.items import Claimed, Definition
from exactperc.prover.syntax.proof_files import ProofFileParser
from exactperc.prover.theory import Theory
from tests.logic.instances import instance

FILES = sorted(path.stem for path in SHIPPED.glob("*.proof"))
LIBRARY = Library()


@cache
def written_proofs(file):
    theory = LIBRARY.shipped(file)

    def signature(name):
        return parts_of(theory.theorems[name].formula)[0] if name in theory.theorems.named else None

    parser = ProofFileParser((SHIPPED / f"{file}.proof").read_text(), file, signature)
    parser.scope.definitions = {
        n: d for n, d in theory.definitions.items() if f"{n}_zero" not in theory.own
    }
    found = {}
    for item in parser.items():
        if isinstance(item, Claimed):
            found[item.name.text] = item
        elif isinstance(item, Definition):
            parser.scope.definitions[item.name.text] = item.term
    return found


def _changed(term, change):
    """Each term that differs from this one by `change` at one place."""
    yield from change(term)
    for i, arg in enumerate(term.args if term.head != "definition" else ()):
        if term.head != "bind" or i == len(term.args) - 1:
            for other in _changed(arg, change):
                yield Term(term.head, *term.args[:i], other, *term.args[i + 1 :])


def _flipped_sign(term):
    if term.head == "+":
        yield Term("+", *term.args[:-1], -term.args[-1])
    elif term.kind == "f" and term.args[0].kind == "n":
        yield Term(term.head, term.args[0], -term.args[1])
        yield Term(term.head, -term.args[0], term.args[1])


def _off_by_one(term):
    if term.head == "sum":
        yield Term("sum", *term.args[:2], term.args[2] + 1)
    elif term.kind == "f" and term.args[0].kind == "n":
        yield from (Term(term.head, term.args[0], term.args[1] + step) for step in (1, -1))


def _missing_factor(term):
    if term.head == "*":
        for i in range(len(term.args)):
            yield Term("*", *term.args[:i], term.args[i] ** 0, *term.args[i + 1 :])


def false_variants(formula):
    """By kind of fault, variants that the independent semantics refutes on concrete numbers."""
    variables, premises, conclusion = parts_of(formula)
    body = statement([], premises, conclusion)
    kinds = {
        change.__name__: [statement(variables, [], other) for other in _changed(body, change)][::-1]
        for change in (_flipped_sign, _off_by_one, _missing_factor)
    }
    kinds["dropped assumption"] = [
        statement(variables, premises[:i] + premises[i + 1 :], conclusion)
        for i in range(len(premises))
    ]
    return {kind: filter(_is_false, variants) for kind, variants in kinds.items()}


def _is_false(formula):
    draw = random.Random(0)
    for _ in range(12):
        found = instance(formula, draw, tries=150)
        if not found or not found[1]:
            return bool(found)
    return False


def is_accepted(file, name, formula):
    """Whether the theorem's own written proof gets this formula past the kernel."""
    theory = LIBRARY.shipped(file)
    later = theory.own[theory.own.index(name) :]
    unknown = [theory.theorems[n] for n in later]
    earlier = Theory(Theorems({n: t for n, t in theory.theorems.named.items() if n not in later}))
    earlier.theorems.mark(m for m in theory.theorems.marks if set(m.theorems).isdisjoint(unknown))
    try:
        earlier.prove(formula, following(written_proofs(file)[name].proof))
    except Stuck:
        return False
    return True
