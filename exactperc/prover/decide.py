"""Decides a statement that a user typed: proves it, refutes it, or says what was tried."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any

from exactperc import limits
from exactperc.errors import InputError
from exactperc.exact.numbers import to_integer
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.effort import Exhausted, time_limit
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.rules import assume
from exactperc.kernel.logic.terms import FALSE, FUNCTIONS, Term, statement, subterms
from exactperc.prover.counterexamples import Search, truth
from exactperc.prover.library import Library
from exactperc.prover.search.context import Context, Prover
from exactperc.prover.search.unaided import unaided
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.statements import Statement, parse_statement
from exactperc.prover.theory import Theory
from exactperc.results import Result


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
    parsed = parse_statement(statement, givens, reals, theory.definitions)
    return _decide(_Attempts(parsed, theory), milliseconds)


@cache
def _shipped() -> Theory:
    library = Library(lazy=True)
    theories = [library.shipped(name) for name in ("threshold", "neuron", "sign")]
    return replace(
        theories[0], theorems={n: t for theory in theories for n, t in theory.theorems.items()}
    )


def _decide(attempts: "_Attempts", milliseconds: int) -> Decision:
    """Look for a counterexample and for a proof in turn, harder each time."""
    for tenths, attempt in (
        (1, partial(attempts.refute, trials=4)),
        (1, partial(attempts.prove, Context.close)),
        (1, partial(attempts.refute, trials=1_000)),
        (5, partial(attempts.prove, unaided)),
        (1, attempts.work_out),
        (1, partial(attempts.refute, trials=20_000)),
    ):
        with suppress(Stuck, Exhausted, RecursionError), time_limit(milliseconds * tenths // 10):
            if decision := attempt():
                return decision
    return attempts.decision(detail=f"{attempts.obstacle}; {attempts.search.tried}")


class _Attempts:
    def __init__(self, parsed: Statement, theory: Theory) -> None:
        self.parsed, self.theory, self.search = parsed, theory, Search(*parsed)
        self.formulas = [statement(parsed.variables, parsed.givens, c) for c in parsed.conclusions]
        self.obstacle = "no proof was found"
        texts = [show(self.formulas[0]), *map(show, parsed.conclusions[1:])]
        self.decision = partial(Decision, " and ".join(texts))

    def refute(self, *, trials: int) -> Decision | None:
        if found := self.search.run(trials):
            detail = f"the left side is {found.left} and the right side is {found.right}"
            return self.decision("refuted", counterexample=found.values, detail=detail)
        return None

    def prove(self, prover: Prover) -> Decision | None:
        theory, givens = self.theory, self.parsed.givens
        if not self._is_defined:
            return None
        theorems = [theory.prove(formula, prover) for formula in self.formulas]
        if givens and Context(theory.theorems, map(assume, givens)).search(FALSE):
            raise InputError("the conditions contradict one another, so they cover no case at all")
        axioms = sorted({axiom for theorem in theorems for axiom in theorem.axioms})
        return self.decision("verified", "proved", axioms=axioms)

    def work_out(self) -> Decision | None:
        """With no variable there is one instance, and working it out settles the statement."""
        variables, givens, conclusions = self.parsed
        if variables or not all(truth(comparison, {}) for comparison in (*givens, *conclusions)):
            return None
        exact = not any(part.head in FUNCTIONS for f in self.formulas for part in subterms(f))
        level = "certified" if exact else "enclosed"
        return self.decision("verified", level, detail="both sides were worked out")

    @cached_property
    def _is_defined(self) -> bool:
        missing: dict[Term, None] = {}
        for condition in (condition for f in self.formulas for condition in conditions(f)):
            try:
                self.theory.defined(condition)
            except Stuck as stuck:
                missing[stuck.goal] = None
        if missing:
            needed = " and ".join(map(show, missing))
            usable = [
                goal for goal in missing if goal.free and goal.free <= {*self.parsed.variables}
            ]
            advice = " ".join(f'--given "{show(goal)}"' for goal in usable)
            self.obstacle = (
                f"it is defined only where {needed}, which was not shown to hold throughout"
            )
            self.obstacle += f" (try {advice})" if advice else ""
        return not missing
