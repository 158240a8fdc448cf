"""Looks for a counterexample and for a proof in turn, harder each time."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from exactperc.exact.precision import working_precision
from exactperc.kernel.instances import verdicts
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.effort import Exhausted, time_limit
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import FALSE, LIMITS, Term, relation, subterms
from exactperc.kernel.rejection import Rejected
from exactperc.prover.deciding import methods
from exactperc.prover.deciding.decision import Contradictory, Decision, point_text, value_text
from exactperc.prover.deciding.domain import Domain
from exactperc.prover.deciding.schedule import SHORT_TURN, Attempt, Schedule
from exactperc.prover.refuting.search import BITS, Counterexample, Search
from exactperc.prover.rewriting.comparing import by_rewriting
from exactperc.prover.search.context import Context, Prover
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.statements import Statement
from exactperc.prover.theory import Theory

_QUICK_TRIALS = 30


class Attempts:
    def __init__(
        self, parsed: Statement, theory: Theory, seconds: float, *, where_defined: bool = False
    ) -> None:
        self._parsed, self._theory, self._where_defined = parsed, theory, where_defined
        self._schedule, self._search = Schedule(seconds), Search(parsed)
        self._domain: Domain | None = None
        self._proofs: dict[Term, Theorem] = {}  # of the conclusions, as they are found
        self._obstacle = "no proof was found"

    def quickly(self) -> Decision:
        """Only a few typical numbers are tried."""
        self._search = Search(self._parsed, shrinking=False)
        self._obstacle = "no proof was sought"
        attempt = Attempt("small numbers", partial(self._refute, Search.typical, _QUICK_TRIALS))
        return self._schedule.run([attempt]) or self._undecided()

    def first_look(self) -> Decision | None:
        """A few numbers, and rewriting. Most statements need no more, and no other theorem."""
        return self._schedule.take_turns(
            [
                Attempt("small numbers", partial(self._refute, Search.smallest, 4), 0.3),
                Attempt("where it is defined", partial(self._find_domain, searching=False)),
                Attempt("rewriting", partial(self._prove, by_rewriting)),
            ]
        )

    def decide(self) -> Decision:
        return self._schedule.run(self._attempts()) or self._undecided()

    def _attempts(self) -> list[Attempt]:
        def refute(
            name: str,
            how: Callable[[Search, int], Counterexample | None],
            count: int,
            weight: float = 0.3,
        ) -> Attempt:
            return Attempt(name, partial(self._refute, how, count), weight)

        parsed = self._parsed
        parts = [part for f in (*parsed.givens, *parsed.conclusions) for part in subterms(f)]
        heads = {str(part.label) if part.head == "definition" else part.head for part in parts}
        first, *others = (
            Attempt(method.name, partial(self._prove, method.prover), method.weight)
            for method in methods.METHODS
            if method.suits(heads)
        )
        # No proof can start before this, which also finds each limit.
        defined = Attempt(
            "where it is defined", self._find_domain, 2 * sum(a.weight for a in (first, *others))
        )
        by_proof = Attempt("the value of each side", self._refute_by_proof, 0.5)
        if not parsed.variables:
            once = refute("working it out", Search.large, 1, 1)
            return [
                once,
                defined,
                first,
                *others,
                Attempt("working it out", self._work_out),
                by_proof,
            ]
        return [
            refute("small numbers", Search.smallest, 4),
            refute("small numbers", Search.typical, 4),
            defined,
            first,
            refute("small numbers", Search.typical, 40),
            *others,
            refute("small numbers", Search.smallest, 600),
            by_proof,
            refute("minimising the gap", Search.narrowest, 30, 0.7),
            refute("large numbers", Search.large, 5_000, 0.7),
        ]

    # Refuting

    def _refute(
        self, how: Callable[[Search, int], Counterexample | None], count: int
    ) -> Decision | None:
        with working_precision(BITS):
            if not (found := how(self._search, count)):
                return None
            with self._schedule.checking():
                formula = self._parsed.formula(found.conclusion)
                left, right = map(value_text, verdicts.check_counterexample(formula, found.point))
            return self._refuted(found, f"the left side is {left} and the right side is {right}")

    def _refute_by_proof(self) -> Decision | None:
        """Balls cannot show that log(2) < log(2) is false, or find a limit, but the kernel can."""
        for conclusion, trial in self._search.open:
            if any(variable.head == "array" for variable in conclusion.free):
                continue
            formula = self._parsed.formula(conclusion)
            with working_precision(BITS):
                found = self._search.described(conclusion, trial)
                sides = verdicts.sides_at(formula, found.point)
            domain = Domain(self._theory, Statement([], [], [Term(conclusion.head, *sides)]))
            if domain.missing:
                continue
            if any(part.head in LIMITS for part in subterms(conclusion)):
                equations = [methods.without_limits(domain.context, side) for side in sides]
            elif tie := domain.context.search(relation(sides[0], "==", sides[1])):
                equations = [tie, rules.combine(relation(sides[1], "==", sides[1]))]
            else:
                continue
            with self._schedule.checking(), suppress(Rejected, Stuck):
                published = [domain.publish_as(e.formula, e) for e in equations]
                with working_precision(BITS):
                    verdicts.check_rewritten(formula, found.point, published)
                said = (show(e.formula) for e in published if len({*e.formula.args}) > 1)
                proved = " and ".join(said) or "the two sides are equal"
                return self._refuted(found, f"the kernel proves that {proved}")
        return None

    def _refuted(self, found: Counterexample, detail: str) -> Decision:
        for variable, root in found.point.items():
            if isinstance(root, verdicts.Root):
                detail += f"; {variable.label} is rounded, and solves {show(root.equation)}"
        with working_precision(BITS):
            shown = point_text(found.point)
        return Decision(_text(self._parsed), "refuted", counterexample=shown, detail=detail)

    # Verifying

    def _find_domain(self, *, searching: bool = True) -> None:
        self._domain = Domain(
            self._theory,
            self._parsed,
            searching=searching,
            assuming=searching and self._where_defined,
        )
        if self._domain.missing:
            self._obstacle = self._domain.obstacle()

    def _prove(self, prover: Prover) -> Decision | None:
        if not (domain := self._domain):
            raise Exhausted("it has yet to be shown that the statement is defined")
        if domain.missing:
            return None
        for conclusion in self._parsed.conclusions:
            if conclusion not in self._proofs:
                self._proofs[conclusion] = domain.closed(prover(domain.context.anew(), conclusion))
        with self._schedule.checking():
            stated = domain.statement
            theorems = [
                domain.publish_as(stated.formula(c), self._proofs[c]) for c in stated.conclusions
            ]
        is_met = self._is_met(domain, prover)
        if self._where_defined and not is_met:
            self._obstacle = "no numbers were found that meet the conditions"
            return None
        return Decision(
            _text(stated),
            "verified",
            "proved",
            detail="" if is_met else "no numbers were found that meet the conditions",
            axioms=sorted({axiom for theorem in theorems for axiom in theorem.axioms}),
            assumed=[show(condition) for condition in domain.assumed],
        )

    def _is_met(self, domain: Domain, prover: Prover) -> bool:
        """Whether some numbers are found that meet the conditions. Anything is true of none."""
        search = (
            Search(domain.statement._replace(conclusions=[])) if domain.assumed else self._search
        )
        with suppress(Exhausted), time_limit(int(1000 * SHORT_TURN)), working_precision(BITS):
            for how in (Search.smallest, Search.typical, Search.large) * _QUICK_TRIALS:
                if not search.is_met:
                    how(search, 4)
        for refuter in () if search.is_met or domain.assumed else (Context.close, prover):
            with suppress(Exhausted, Stuck), time_limit(int(1000 * SHORT_TURN)):
                refuter(domain.context.anew(), FALSE)
                raise Contradictory(
                    "the conditions contradict one another, so they cover no case at all"
                )
        return search.is_met

    def _work_out(self) -> Decision | None:
        """With no variable there is one instance, and working it out settles the statement."""
        with suppress(Rejected), working_precision(BITS):
            formulas = map(self._parsed.formula, self._parsed.conclusions)
            exact = list(map(verdicts.check_instance, formulas))
            level = "certified" if all(exact) else "enclosed"
            return Decision(
                _text(self._parsed), "verified", level, detail="both sides were worked out"
            )
        return None

    def _undecided(self) -> Decision:
        search, tally = self._search, "no instance could be worked out"
        if search.passed:
            with working_precision(BITS):
                ranges = ", ".join(
                    f"{variable.label} from {value_text(low)} to {value_text(high)}"
                    for variable, (low, high) in search.ranges.items()
                )
            tally = f"no counterexample among the instances tried: {search.passed:,}"
            tally += f", with {ranges}" if ranges else ""
        tried, rejection = self._schedule.tried(), self._schedule.rejection
        obstacle = f"the kernel rejected a step: {rejection}" if rejection else self._obstacle
        return Decision(
            _text(self._parsed),
            detail=f"{obstacle}; {tally}",
            tried=[
                name if is_finished else f"{name} (cut short)"
                for name, is_finished in tried.items()
            ],
            passed=search.passed,
            exhausted=not all(tried.values()),
        )


def _text(stated: Statement) -> str:
    first, *others = stated.conclusions
    return " and ".join([show(stated.formula(first)), *map(show, others)])
