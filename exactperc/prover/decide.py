"""Decides a statement that a user typed: proves it, refutes it, or says what was tried."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property, partial
from typing import Any

from exactperc import limits
from exactperc.errors import InputError
from exactperc.exact.numbers import to_integer
from exactperc.exact.precision import working_precision
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.effort import Exhausted, time_limit
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.rules import Theorem, assume
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import FALSE, NEGATION, Term, lift, relation, statement
from exactperc.kernel.rejection import Rejected
from exactperc.prover.counterexamples import MOST_TERMS, Counterexample, Search
from exactperc.prover.evaluation import BITS, Evaluator, NoValue
from exactperc.prover.library import Library
from exactperc.prover.search.context import Context, Prover
from exactperc.prover.search.unaided import unaided
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.statements import Statement, parse_statement
from exactperc.prover.theory import Theory
from exactperc.results import Result

_MOST_TIES = 3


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
    sinh, cosh, tanh or sigmoid and nowhere as a count or an index; otherwise it is an integer.
    The search stops after `seconds`.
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
    return Library(lazy=True).shipped("corollaries")


def _decide(attempts: "_Attempts", milliseconds: int) -> Decision:
    """Look for a counterexample and for a proof in turn, harder each time."""
    near, far = attempts.near, attempts.far
    for percent, attempt in (
        (5, partial(attempts.refute, near, 4)),
        (10, partial(attempts.prove, Context.close)),
        (5, partial(attempts.refute, near, 1_000)),
        (5, attempts.refute_a_tie),
        (50, partial(attempts.prove, _within_its_domain)),
        (10, attempts.work_out),
        (15, partial(attempts.refute, far, 20_000)),
    ):
        try:
            with time_limit(milliseconds * percent // 100):
                if decision := attempt():
                    return decision
        except (Stuck, Exhausted, RecursionError):
            pass
        except Rejected as error:  # as when a shipped proof file has been damaged
            attempts.obstacle = f"the kernel rejected a step: {str(error).splitlines()[0]}"
    widest = max(far, near, key=lambda search: search.passed)
    return attempts.decision(detail=f"{attempts.obstacle}; {widest.tried}")


def _within_its_domain(context: Context, goal: Term) -> Theorem:
    """What makes the goal defined, such as tanh(x) != 0 for 1/tanh(x), often helps to prove it."""
    for needed in conditions(goal):
        if needed.head in NEGATION and not context.establish(needed):
            context = context.plus(unaided(context, needed))
    return unaided(context, goal)


class _Attempts:
    """Each gives a decision or None, or runs out of its share of the time."""

    def __init__(self, parsed: Statement, theory: Theory) -> None:
        self.parsed, self.theory = parsed, theory
        self.near, self.far = Search(parsed, far=False), Search(parsed, far=True)
        self.formulas = [statement(parsed.variables, parsed.givens, c) for c in parsed.conclusions]
        self.obstacle = "no proof was found"
        texts = [show(self.formulas[0]), *map(show, parsed.conclusions[1:])]
        self.decision = partial(Decision, " and ".join(texts))

    def refute(self, search: Search, trials: int) -> Decision | None:
        found = search.run(trials)
        return self._refuted(found) if found else None

    def refute_a_tie(self) -> Decision | None:
        """Balls cannot show that log(2) < log(2) is false, but the kernel can."""
        for conclusion, values in self.near.ties[:_MOST_TIES]:
            numbers = {v: lift(values[v]) for v in conclusion.free if v.head != "array"}
            equation = substitute(relation(conclusion.args[0], "==", conclusion.args[1]), numbers)
            if not equation.free and (proof := Context(self.theory.theorems).search(equation)):
                found = self.near.describe(conclusion, values)
                self._publish(proof)
                return self._refuted(found)
        return None

    def _refuted(self, found: Counterexample) -> Decision:
        detail = f"the left side is {found.left} and the right side is {found.right}"
        if not {"e", "E"}.isdisjoint(found.values):
            detail += " (for Euler's number, write exp(1))"
        return self.decision("refuted", counterexample=found.values, detail=detail)

    def prove(self, prover: Prover) -> Decision | None:
        if not self._is_defined:
            return None
        context = Context(self.theory.theorems)
        proofs = [context.prove(formula, prover) for formula in self.formulas]
        givens = [] if self.near.passed else self.parsed.givens
        if givens and context.plus(*map(assume, givens)).search(FALSE):
            raise InputError("the conditions contradict one another, so they cover no case at all")
        axioms = sorted({axiom for proof in proofs for axiom in self._publish(proof).axioms})
        return self.decision("verified", "proved", axioms=axioms)

    def _publish(self, proof: Theorem) -> Theorem:
        """This replays the shipped proofs that were used, which is no part of the search's time."""
        with time_limit(1000 * limits.PROOF_SECONDS):
            return self.theory.publish(proof)

    def work_out(self) -> Decision | None:
        """With no variable there is one instance, and working it out settles the statement."""
        variables, givens, conclusions = self.parsed
        evaluator = Evaluator(MOST_TERMS)
        with suppress(NoValue), working_precision(BITS):
            if not variables and all(evaluator.truth(c, {}) for c in (*givens, *conclusions)):
                level = "certified" if evaluator.exact else "enclosed"
                return self.decision("verified", level, detail="both sides were worked out")
        return None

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
