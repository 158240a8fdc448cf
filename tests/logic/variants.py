"""False variants of a true statement."""

import random

from exactperc.kernel.logic.terms import Term, parts_of, statement
from tests.logic.instances import instance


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
        if term.is_comparison:
            yield Term(term.head, -term.args[0], term.args[1])


def _off_by_one(term):
    if term.head in ("sum", "product"):
        yield Term(term.head, *term.args[:2], term.args[2] + 1)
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
