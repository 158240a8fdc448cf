"""What a proof file establishes, in words."""

from contextlib import suppress
from pathlib import Path

from exactperc.claims import theorems
from exactperc.errors import InputError
from exactperc.kernel.logic.effort import Exhausted, time_limit
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.rules import assume
from exactperc.kernel.logic.terms import FALSE, parts_of
from exactperc.prover.library import Library
from exactperc.prover.search.context import Context
from exactperc.prover.theory import Theory

_MILLISECONDS_FOR_A_CONTRADICTION = 200


def established(path: Path, data: bytes) -> list[str]:
    """Raises Rejected if a step fails."""
    theory = Library().load(path, data)
    if not theory.own:
        raise InputError(f"{path} holds no theorem and no certificate")
    own = {name: theorems.stated(theory, name) for name in theory.own}
    claimed = {name: each for name, each in own.items() if name not in theory.defining}
    vacuous = [name for name in claimed if _covers_no_case(name, theory)]
    return [
        *(f"{name}: {each.text}" for name, each in claimed.items()),
        *(f"where: {meaning.text}" for meaning in theorems.meanings(claimed.values())),
        *(f"defining: {show(line)}" for line in theorems.defining_equations(own.values())),
        f"axioms: {', '.join(theorems.axioms(own.values())) or 'none'}",
        *(
            f"note: the conditions of {name} contradict one another, so it covers no case"
            for name in vacuous
        ),
        *(f"note: {note}" for note in theory.notes),
    ]


def _covers_no_case(name: str, theory: Theory) -> bool:
    """A theorem that concludes 0 < 0 means to say just that."""
    _, premises, conclusion = parts_of(theory.theorems[name].formula)
    if premises and conclusion is not FALSE:
        with suppress(Exhausted, RecursionError), time_limit(_MILLISECONDS_FOR_A_CONTRADICTION):
            return bool(Context(theory.theorems, map(assume, premises)).search(FALSE))
    return False
