"""Shows that a statement is defined throughout, which also gives its proof a head start."""

from contextlib import suppress

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import LIMITS, Term, parts_of, parts_of_exists, subterms
from exactperc.prover.deciding import methods
from exactperc.prover.rewriting.signs import SignedContext
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.statements import Statement
from exactperc.prover.theory import Theory


class Domain(Theory):
    """The theory, with what one statement needs. If `assuming`, what cannot be shown is assumed.

    `context` holds the conditions, and those facts that were hard to show, such as tanh(x) != 0
    for 1/tanh(x) or the value of a limit. They often help to prove the statement itself.
    """

    def __init__(
        self, theory: Theory, parsed: Statement, *, searching: bool = True, assuming: bool = False
    ) -> None:
        super().__init__(theory.theorems, theory.definitions, postponed=theory.postponed)
        self.context = SignedContext(theory.theorems)
        self.statement = Statement(parsed.variables, [], parsed.conclusions)
        self._searching = searching
        self.assumed: list[Term] = []
        self.missing: list[Term] = []
        self._proofs: dict[Term, Theorem] = {}
        for formula in [*parsed.givens, *parsed.conclusions]:
            for condition in conditions(formula):
                self._require(condition, assuming)
            if formula in parsed.givens and formula not in self.statement.givens:
                self._give(formula)

    def _give(self, formula: Term) -> None:
        self.statement.givens.append(formula)
        self.context = self.context.plus(rules.assume(formula))

    def _require(self, condition: Term, assuming: bool) -> None:
        if condition in self._proofs or condition in self.missing:
            return
        try:
            self._proofs[condition] = self.context.establish(condition) or self._hard(condition)
            self.context.remember(self._proofs[condition])
        except Stuck:
            if not (assuming and _may_be_assumed(condition)):
                self.missing.append(condition)
                return
            self.assumed.append(condition)
            self._give(condition)
            self._proofs[condition] = rules.assume(condition)

    def _hard(self, condition: Term) -> Theorem:
        if not self._searching:
            raise Stuck(condition)
        if condition.head == "converges" and condition.args[0].head in LIMITS:
            fact = methods.converging(self.context, condition.args[0])
            self.context = self.context.plus(fact)
            return self.context.close(condition)
        proof = self.context.prove(condition, methods.side_condition)
        if not parts_of_exists(condition):
            self.context = self.context.plus(proof)
        return proof

    def defined(self, condition: Term) -> Theorem:
        """The kernel asks for each condition with the statement's variables and premises."""
        inner, givens = condition, self.statement.givens
        with suppress(KeyError, IndexError):
            for _ in self.statement.variables:
                inner = inner.args[0].args[1]
            count = 0
            while inner not in self._proofs and inner.args[0] is givens[count]:
                inner, count = inner.args[1], count + 1
            proof = self.closed(self._proofs[inner], count)
            if proof.formula is condition:
                return proof
        return super().defined(condition)

    def closed(self, proof: Theorem, givens: int | None = None) -> Theorem:
        """A theorem of `context`, for all values that meet the conditions, or the first few."""
        for given in reversed(self.statement.givens[:givens]):
            proof = rules.discharge(given, proof)
        for variable in reversed(self.statement.variables):
            proof = rules.generalize(variable, proof)
        return proof

    def obstacle(self) -> str:
        """What is missing, and the options that would supply it."""
        texts = dict.fromkeys(filter(None, map(_what_is_needed, self.missing)))
        advice = " ".join(f'--given "{as_typed(c)}"' for c in self.missing if _can_be_typed(c))
        needed = " and ".join(texts)
        said = f"it is defined only where {needed}, which was not shown to hold throughout"
        return f"{said} (try {advice})" if advice else said


def _may_be_assumed(condition: Term) -> bool:
    """That a limit exists is part of what a statement says, and a fixed fact is true or false."""
    heads = {part.head for part in subterms(condition)}
    return bool(condition.free) and "converges" not in heads and not parts_of_exists(condition)


def _can_be_typed(condition: Term) -> bool:
    variables, _, conclusion = parts_of(condition)
    is_finite = all(variable.head == "integer" for variable in variables)
    is_simple = conclusion.is_comparison or (
        conclusion is not condition and _can_be_typed(conclusion)
    )
    return _may_be_assumed(condition) and is_finite and is_simple


def _what_is_needed(condition: Term) -> str:
    return as_typed(condition) if _can_be_typed(condition) else show(condition)


def as_typed(condition: Term) -> str:
    """In the notation of --given. Of `if n < 0, then x != 0` only the end can be written."""
    variables, premises, conclusion = parts_of(condition)
    if conclusion is condition:
        return show(condition)
    if not variables:
        return as_typed(conclusion)
    low, high = premises[0].args[0], premises[1].args[1]
    return f"for {show(variables[0])} in {show(low)}..{show(high)}: {as_typed(conclusion)}"
