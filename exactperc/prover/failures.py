"""Says where a proof got stuck."""

from textwrap import shorten

from exactperc.kernel.logic.effort import Exhausted, time_limit
from exactperc.kernel.logic.polynomials import canonical
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.terms import Term
from exactperc.prover.steps import Stuck


def explain(stuck: Stuck) -> str:
    left, right = stuck.goal.args
    lines = [
        ("goal", show(stuck.goal)),
        ("left", _expanded(left)),
        ("right", _expanded(right)),
        *(("known", text) for text in dict.fromkeys(show(fact.formula) for fact in stuck.facts)),
        *[("note", stuck.remark)] * bool(stuck.remark),
    ]
    return "\n".join(f"  {label:<6}{shorten(text, 2000)}" for label, text in lines)


def _expanded(side: Term) -> str:
    """Its normal form, unless that is too large to find or to read."""
    try:
        with time_limit(1000):
            return show(canonical(side))
    except Exhausted:
        return show(side)
