"""Says where a proof got stuck."""

from textwrap import shorten

from exactperc.kernel.logic.polynomials import canonical
from exactperc.kernel.logic.printing import show
from exactperc.prover.steps import Stuck


def explain(stuck: Stuck) -> str:
    left, right = stuck.goal.args
    lines = [
        ("goal", show(stuck.goal)),
        ("left", show(canonical(left))),
        ("right", show(canonical(right))),
        *(("known", text) for text in dict.fromkeys(show(fact.formula) for fact in stuck.facts)),
        *[("note", stuck.remark)] * bool(stuck.remark),
    ]
    return "\n".join(f"  {label:<6}{shorten(text, 2000)}" for label, text in lines)
