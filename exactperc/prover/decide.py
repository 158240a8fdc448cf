"""Decides a statement that a user typed: proves it, refutes it, or says what was tried."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import to_integer
from exactperc.exact.precision import working_precision
from exactperc.kernel.instances.closed_forms import COVER
from exactperc.kernel.instances.values import NoValue
from exactperc.kernel.instances.verdicts import check_counterexample, check_instance, denial
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.effort import Exhausted, time_limit
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.rules import Theorem, assume
from exactperc.kernel.logic.terms import FALSE, NEGATION, Term, relation, subterms
from exactperc.kernel.rejection import Rejected, require
from exactperc.prover.counterexamples import Counterexample, Instances, value_text
from exactperc.prover.library import Library
from exactperc.prover.search.context import Context, Prover
from exactperc.prover.search.unaided import unaided
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.statements import Statement, Typed, parse_statement
from exactperc.prover.theory import Theory
from exactperc.prover.trials import BITS
from exactperc.results import Result

_MOST_TIES = 3
_SHARE_FOR_A_HINT = 10  # a tenth of the time may go to trying the integers instead


@dataclass(frozen=True)
class Decision(Result):
    statement: str  # with its quantifiers and conditions
    verdict: str = "undecided"
    level: str | None = None
    counterexample: dict[str, str] | None = None
    detail: str = ""
    axioms: list[str] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)  # the methods, if none settled it
    exhausted: bool = False  # whether any of them was stopped by a limit

    def to_json(self, first_row: int = 0) -> dict[str, Any]:
        return asdict(self)

    def summary(self, first_row: int = 0) -> dict[str, str]:
        lines = {
            "verdict": f"{self.verdict} ({self.level})" if self.level else self.verdict,
            "statement": self.statement,
            "counterexample": ", ".join(map(" = ".join, (self.counterexample or {}).items())),
            "detail": self.detail,
            "axioms": ", ".join(self.axioms),
            "tried": "; ".join(self.tried),
        }
        if self.verdict == "undecided":
            lines["effort"] = (
                "ran out, so more --seconds may help"
                if self.exhausted
                else "did not run out, so more time would not help"
            )
        return {label: text for label, text in lines.items() if text}


def claim(
    statement: str,
    *,
    given: str | Sequence[str] = (),
    let: str | Sequence[str] = (),
    integer: str | Sequence[str] = (),
    real: str | Sequence[str] = (),
    seconds: Any = limits.CLAIM_SECONDS,
) -> Decision:
    """Decide a statement, for all values of its variables that meet the `given` conditions.

    `let` holds abbreviations, such as "a[j] = tanh(h[j])". A name is real unless `integer` lists
    it, it stands in an index, a bound or a count, or it is n or N and `real` does not list it.
    The search stops after `seconds` of processor time.
    """
    milliseconds = 1000 * to_integer(seconds, "seconds", least=1)
    typed = Typed(
        statement,
        _texts(given, "given"),
        _texts(let, "let"),
        _names(integer, "integer"),
        _names(real, "real"),
    )
    parsed = parse_statement(typed, _shipped().definitions)
    decision = _Attempts(parsed, _shipped()).decide(milliseconds)
    if decision.verdict == "verified":
        return decision
    remarks = [*_over_the_integers(typed, parsed, decision, milliseconds), *_reminders(parsed)]
    return replace(decision, detail="; ".join([decision.detail, *remarks]))


def _texts(given: Any, option: str) -> list[str]:
    texts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"{option} must be text or a list of texts, not {quoted(text)}")
    return texts


def _names(given: Any, option: str) -> list[str]:
    return [name for text in _texts(given, option) for name in text.replace(",", " ").split()]


@cache
def _shipped() -> Theory:
    return Library(lazy=True).shipped("corollaries")


def _reminders(parsed: Statement) -> Iterator[str]:
    """Notation that the user may have meant in another way."""
    if any(variable.label in ("e", "E") for variable in parsed.variables):
        yield "for Euler's number, write exp(1)"
    formulas = [*parsed.givens, *parsed.conclusions]
    if any(part is COVER for formula in formulas for part in subterms(formula)):
        yield "C is Cover's count, and the binomial coefficient is binomial(n, k)"


def _over_the_integers(
    typed: Typed, parsed: Statement, decision: Decision, milliseconds: int
) -> Iterator[str]:
    """Says so, if the statement is proved once some of its real names are taken as integers."""
    parts = [part for formula in parsed.conclusions for part in subterms(formula)]
    moving = {part.args[1] for part in parts if part.head == "diff"}
    reals = [
        v.label
        for v in parsed.variables
        if v.head == "real" and v not in moving and v.label not in typed.reals
    ]
    if decision.counterexample is None:
        exponents = {v.label for part in parts if part.head == "^" for v in part.args[1].free}
        suspects = [name for name in reals if name in exponents]
    else:
        suspects = [name for name in reals if "/" in decision.counterexample[name]]
    for names in dict.fromkeys([tuple(suspects), tuple(reals)] if suspects else []):
        with suppress(InputError):  # as when no integer meets the conditions
            again = typed._replace(integers=[*typed.integers, *names])
            attempts = _Attempts(parse_statement(again, _shipped().definitions), _shipped())
            if attempts.decide(milliseconds // _SHARE_FOR_A_HINT).level == "proved":
                options = " ".join(f"--integer {name}" for name in names)
                yield f"it is proved over the integers: add {options} if you meant those"
                return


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
        self.near, self.far = Instances(parsed, far=False), Instances(parsed, far=True)
        self.formulas = [parsed.formula(conclusion) for conclusion in parsed.conclusions]
        self.obstacle = "no proof was found"
        texts = [show(self.formulas[0]), *map(show, parsed.conclusions[1:])]
        self.decision = partial(Decision, " and ".join(texts))

    def decide(self, milliseconds: int) -> Decision:
        """Look for a counterexample and for a proof in turn, harder each time."""
        near, far = self.near, self.far
        finished: dict[str, bool] = {}
        for name, percent, attempt in (
            ("small numbers", 5, partial(self.refute, near, 4)),
            ("algebra", 10, partial(self.prove, Context.close)),
            ("small numbers", 5, partial(self.refute, near, 1_000)),
            ("small numbers", 5, self.refute_a_tie),
            ("known theorems, cases and induction", 50, partial(self.prove, _within_its_domain)),
            ("working it out", 10, self.work_out),
            ("large numbers", 15, partial(self.refute, far, 20_000)),
        ):
            finished.setdefault(name, True)
            try:
                with time_limit(milliseconds * percent // 100):
                    if decision := attempt():
                        return decision
            except (Stuck, NoValue):
                pass
            except (Exhausted, RecursionError):
                finished[name] = False
            except Rejected as error:  # as when a shipped proof file has been damaged
                self.obstacle = f"the kernel rejected a step: {str(error).splitlines()[0]}"
        widest = max(far, near, key=lambda search: search.passed)
        return self.decision(
            detail=f"{self.obstacle}; {widest.tried}",
            tried=[name if done else f"{name} (cut short)" for name, done in finished.items()],
            exhausted=not all(finished.values()),
        )

    def refute(self, search: Instances, trials: int) -> Decision | None:
        if not (found := search.run(trials)):
            return None
        with time_limit(1000 * limits.PROOF_SECONDS), working_precision(BITS):
            sides = check_counterexample(self.parsed.formula(found.conclusion), found.point)
        left, right = map(value_text, sides)
        return self._refuted(found, f"the left side is {left} and the right side is {right}")

    def refute_a_tie(self) -> Decision | None:
        """Balls cannot show that log(2) < log(2) is false, but the kernel can."""
        for conclusion, values in self.near.ties[:_MOST_TIES]:
            if any(variable.head == "array" for variable in conclusion.free):
                continue
            found = self.near.describe(conclusion, values)
            with working_precision(BITS):
                opposite = denial(self.parsed.formula(conclusion), found.point)
            context = Context(self.theory.theorems)
            if tie := context.search(relation(opposite.args[0], "==", opposite.args[1])):
                self._publish(opposite, context.plus(tie).close(opposite))
                return self._refuted(found, f"the kernel proves that {show(opposite)}")
        return None

    def _refuted(self, found: Counterexample, detail: str) -> Decision:
        return self.decision("refuted", counterexample=found.shown(), detail=detail)

    def prove(self, prover: Prover) -> Decision | None:
        if not self._is_defined:
            return None
        context = Context(self.theory.theorems)
        proofs = [context.prove(formula, prover) for formula in self.formulas]
        givens = [] if self.near.passed else self.parsed.givens
        if givens and context.plus(*map(assume, givens)).search(FALSE):
            raise InputError("the conditions contradict one another, so they cover no case at all")
        published = map(self._publish, self.formulas, proofs)
        axioms = sorted({axiom for theorem in published for axiom in theorem.axioms})
        return self.decision("verified", "proved", axioms=axioms)

    def _publish(self, formula: Term, proof: Theorem) -> Theorem:
        """This replays the shipped proofs that were used, which is no part of the search's time."""
        with time_limit(1000 * limits.PROOF_SECONDS):
            require(proof.formula is formula, "that is another theorem")
            return self.theory.publish(proof)

    def work_out(self) -> Decision | None:
        """With no variable there is one instance, and working it out settles the statement."""
        if self.parsed.variables:
            return None
        with suppress(Rejected), working_precision(BITS):
            exact = list(map(check_instance, self.formulas))
            level = "certified" if all(exact) else "enclosed"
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
