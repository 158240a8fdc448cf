"""Conditions that authors take for granted. A formula that holds under one raises no alarm."""

from collections.abc import Iterator
from dataclasses import replace

from exactperc.auditing.judging import cues
from exactperc.auditing.judging.attempts import Attempt
from exactperc.auditing.judging.declarations import adds_up_to_one
from exactperc.auditing.judging.links import Link
from exactperc.auditing.meaning.statements import relation
from exactperc.auditing.notation.trees import ONE, ZERO, Node, make, symbol


def unstated_condition(link: Link, attempt: Attempt) -> str:
    match attempt.written.args:
        case (Node("/", (above, below)), whole) if above.integer and below.integer:
            if above.integer // below.integer == whole.integer:
                return "the division is rounded down"
    for words, conditions in _conventions(link, attempt):
        narrower = replace(attempt, conditions=(*attempt.conditions, *conditions))
        if conditions and not narrower.fails_at_a_glance() and narrower.verdict != "refuted":
            return words
    return ""


def _conventions(link: Link, attempt: Attempt) -> Iterator[tuple[str, list[Node]]]:
    parts = list(attempt.tree.walk())
    stated = {part for condition in attempt.conditions for part in condition.walk()}
    free = [part for part in parts if part.head == "symbol" and part not in stated]
    summed = [*dict.fromkeys(p.label for p in free if len(p.args) == 1 and p.has("bound"))]
    has_signs = any(
        part.head == "root" or part.label in ("sqrt", "abs", "acos", "atan") for part in parts
    )
    if (attempt.sign != "=" or has_signs) and not cues.is_universal(link.sentence):
        # Lengths and variances are positive without saying, as in sqrt(s^2) = s.
        entries = [*(p for p in free if not p.has("bound")), *map(_entry, summed)]
        positive = [relation(p, ">", ZERO) for p in dict.fromkeys(entries)]
        yield "its variables are positive", positive
        if attempt.sign == "=" and any(part.label in ("sin", "cos") for part in parts):
            angles = (p for part in parts if part.label in ("sin", "cos") for p in part.args)
            yield "its angles are acute", [*positive, *(relation(a, "<", ONE) for a in angles)]
    if symbol("p") in free and symbol("q") in free:
        yield "p + q = 1", [relation(make("+", symbol("p"), symbol("q")), "=", ONE)]
    if attempt.scope.has_distributions:
        for names in [*([name] for name in summed), summed]:
            words = f"the entries of {' and of '.join(names)} add up to 1"
            yield words, [*map(adds_up_to_one, names)]


def _entry(name: str) -> Node:
    return symbol(name, symbol("k"))
