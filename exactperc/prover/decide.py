"""Decides a statement that a user typed: proves it, refutes it, or says what was tried."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from typing import Any

from exactperc import limits
from exactperc.errors import InputError
from exactperc.exact.numbers import to_integer
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.effort import Exhausted, time_limit
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.rules import assume
from exactperc.kernel.logic.terms import FALSE, FUNCTIONS, Term, parts_of, statement, subterms
from exactperc.prover.counterexamples import Counterexample, Search, truth
from exactperc.prover.library import Library, Theory
from exactperc.prover.search.context import Context
from exactperc.prover.search.unaided import unaided
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.statements import Statement, parse_statement
from exactperc.results import Result

_QUICK_TRIALS, _ALL_TRIALS = 300, 20_000


@dataclass(frozen=True)
class Decision(Result):
    statement: str  # with its quantifiers and conditions
    verdict: str = "undecided"
    level: str | None = None
    counterexample: dict[str, str] | None = None
    detail: str = ""
    axioms: list[str] = field(default_factory=list)

    def to_json(self, first_row: int = 0) -> dict[str, Any]:
        return asdict(self)

    def summary(self, first_row: int = 0) -> dict[str, str]:
        lines = {
            "verdict": f"{self.verdict} ({self.level})" if self.level else self.verdict,
            "statement": self.statement,
            "counterexample": ", ".join(map(" = ".join, (self.counterexample or {}).items())),
            "detail": self.detail,
            "axioms": ", ".join(self.axioms),
        }
        return {label: text for label, text in lines.items() if text}


def claim(
    statement: str,
    *,
    given: str | Sequence[str] = (),
    real: str | Sequence[str] = (),
    seconds: Any = limits.CLAIM_SECONDS,
) -> Decision:
    """Decide a statement, for all values of its variables that meet the `given` conditions.

    A name is real if `real` lists it, if it is differentiated, or if it stands inside exp, log,
    sinh, cosh, tanh or sigmoid; otherwise it is an integer. The search stops after `seconds`.
    """
    milliseconds = 1000 * to_integer(seconds, "seconds", least=1)
    givens = [given] if isinstance(given, str) else list(given)
    reals = [
        name
        for names in ([real] if isinstance(real, str) else real)
        for name in names.replace(",", " ").split()
    ]
    theory = _shipped()
    return _decide(
        parse_statement(statement, givens, reals, theory.definitions), theory, milliseconds
    )


@cache
def _shipped() -> Theory:
    library, theory = Library(), Theory()
    for name in ("threshold", "neuron", "sign"):
        theory.theorems |= library.shipped(name).theorems
        theory.definitions |= library.shipped(name).definitions
    return theory


def _decide(parsed: Statement, theory: Theory, milliseconds: int) -> Decision:
    variables, givens, conclusions = parsed
    formulas = [statement(variables, givens, conclusion) for conclusion in conclusions]
    undecided = Decision(" and ".join([show(formulas[0]), *map(show, conclusions[1:])]))
    search, reason = None, "no proof was found"
    with suppress(Exhausted), time_limit(milliseconds // 5):
        search = Search(*parsed)
        if found := search.run(_QUICK_TRIALS):
            return _refuted(undecided, found)
    try:
        with time_limit(milliseconds * 3 // 5):
            if missing := _missing_conditions(formulas, theory):
                reason = missing
            else:
                return _proved(undecided, parsed, formulas, theory)
    except (Stuck, RecursionError):
        pass
    except Exhausted as error:
        reason += f" before {error}"
    with suppress(Exhausted), time_limit(milliseconds // 5):
        # With no variable there is one instance, and working it out settles the statement.
        if not variables and all(truth(comparison, {}) for comparison in (*givens, *conclusions)):
            exact = not any(part.head in FUNCTIONS for f in formulas for part in subterms(f))
            return replace(
                undecided,
                verdict="verified",
                level="certified" if exact else "enclosed",
                detail="both sides were worked out",
            )
        if search and (found := search.run(_ALL_TRIALS)):
            return _refuted(undecided, found)
    return replace(undecided, detail=f"{reason}; {search.tried}" if search else reason)


def _refuted(decision: Decision, found: Counterexample) -> Decision:
    detail = f"the left side is {found.left} and the right side is {found.right}"
    return replace(decision, verdict="refuted", counterexample=found.values, detail=detail)


def _missing_conditions(formulas: list[Term], theory: Theory) -> str:
    missing = {}
    for condition in (condition for formula in formulas for condition in conditions(formula)):
        try:
            theory.defined(condition)
        except Stuck as stuck:
            missing[show(stuck.goal)] = stuck.goal.free <= set(parts_of(formulas[0])[0])
    if not missing:
        return ""
    advice = " ".join(f'--given "{needed}"' for needed, usable in missing.items() if usable)
    return (
        f"it is defined only where {' and '.join(missing)}, which was not shown to hold throughout"
        + (f" (try {advice})" if advice else "")
    )


def _proved(
    decision: Decision, parsed: Statement, formulas: list[Term], theory: Theory
) -> Decision:
    context = Context(theory.theorems)
    theorems = [theory.publish(context.prove(formula, unaided)) for formula in formulas]
    if parsed.givens and context.plus(*map(assume, parsed.givens)).search(FALSE):
        raise InputError("the conditions contradict one another, so they cover no case at all")
    axioms = sorted(frozenset[str]().union(*(theorem.axioms for theorem in theorems)))
    return replace(decision, verdict="verified", level="proved", axioms=axioms)
