"""Says where a proof got stuck."""

from collections.abc import Iterator
from itertools import chain, count
from textwrap import shorten

from exactperc.kernel.logic.effort import Exhausted, time_limit
from exactperc.kernel.logic.polynomials import canonical
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.substitution import applied
from exactperc.kernel.logic.terms import VARIABLES, Term, subterms
from exactperc.prover.steps import Fate, Stuck

_LONGEST_LINE, _MOST_INSTANCES_SHOWN = 2_000, 3
_USUAL_NAMES = {"integer": "kijlm", "real": "tuv", "array": "sfg"}


def explain(stuck: Stuck) -> str:
    sides = stuck.goal.args if stuck.goal.is_comparison else ()
    lines = [
        ("goal", readable(stuck.goal)),
        *zip(("left", "right"), map(_expanded, sides), strict=False),
        *(("known", text) for text in dict.fromkeys(readable(f.formula) for f in stuck.facts)),
        *(("hint", text) for fate in stuck.hints for text in _told(fate)),
        *[("note", stuck.remark)] * bool(stuck.remark),
    ]
    return "\n".join(f"  {label:<6}{shorten(text, _LONGEST_LINE)}" for label, text in lines)


def _told(fate: Fate) -> Iterator[str]:
    for formula in list(dict.fromkeys(fate.gave))[:_MOST_INSTANCES_SHOWN]:
        yield f"{fate.name} gave {readable(formula)}"
    for formula in list(dict.fromkeys(fate.lacked))[:_MOST_INSTANCES_SHOWN]:
        yield f"{fate.name} was passed over for want of {readable(formula)}"
    if not fate.gave and not fate.lacked:
        yield f"{fate.name} matched nothing; give the values of its variables"


def _expanded(side: Term) -> str:
    """Its normal form, unless that is too large to find or to read."""
    try:
        with time_limit(1000):
            return readable(canonical(side))
    except Exhausted:
        return readable(side)


def readable(term: Term) -> str:
    """The term as text, with a letter for each bound variable that the normal form has named."""
    taken = {part.label for part in subterms(term) if part.head in VARIABLES}
    return show(_with_letters(term, taken))


def _with_letters(term: Term, taken: set[str]) -> Term:
    if not term.args or term.head == "definition":
        return term
    if term.head == "bind" and term.args[0].label.startswith("_"):
        letters = _USUAL_NAMES[term.args[0].head]
        names = chain(letters, (f"{letters[0]}{i}" for i in count(1)))
        variable = Term(term.args[0].head, label=next(n for n in names if n not in taken))
        body = _with_letters(applied(term, variable), taken | {variable.label})
        return Term("bind", variable, body)
    return Term(term.head, *(_with_letters(arg, taken) for arg in term.args))
