"""Where an inequality is to hold: the facts, points that meet them, and what is proved so far."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from fractions import Fraction

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import Polynomial, gap
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.substitution import fresh
from exactperc.kernel.logic.terms import FALSE, Term, negation, parts_of_exists, relation
from exactperc.prover import steps
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.inequalities import Effort
from exactperc.prover.algebra.monomials import divided, factored
from exactperc.prover.inequalities import clearing, effort, rewriting, tidying
from exactperc.prover.inequalities.samples import Samples, meeting
from exactperc.prover.rewriting.signs import signed
from exactperc.prover.search.context import Context
from exactperc.prover.search.matching import spine
from exactperc.prover.steps import Stuck, about

Establish = Callable[[Term], Theorem | None]
Strategy = Callable[["Region", Term], Theorem | None]
_AXIOMS = {
    "sqrt": ["sqrt_nonnegative"],
    "floor": ["floor_below", "floor_above"],
    "pi": ["pi_positive"],
}


def above_zero(polynomial: Polynomial, *, strict: bool) -> Term:
    return about(polynomial, ">" if strict else ">=")


def required(proof: Theorem | None) -> Theorem:
    if proof is None:
        raise Stuck(FALSE)
    return proof


class Region:
    """Its facts are rewritten and free of denominators. `solved` holds the values of some atoms.

    A region made from another lies within it, so what was proved there may be used here.
    """

    def __init__(self, context: Context, search: Strategy) -> None:
        self.context, self._search = signed(context), search
        self.facts: list[Theorem] = []
        self.solved: dict[Term, Theorem] = {}
        self.rewritten: dict[Term, Theorem | None] = {}
        self.variables = context.variables
        self.spent: tuple[str, ...] = ()  # the costly moves that led here
        self._proved: dict[Term, Theorem | None] = {}
        self._about: dict[Term, list[Theorem]] = {}
        self._samples: Samples | None = None
        self._arithmetic: Arithmetic | None = None

    # Making regions

    def keeping(self, facts: Iterable[Theorem]) -> "Region":
        region = copy(self)
        region.facts, region._samples, region._arithmetic = list(facts), None, None
        region._proved = {goal: proof for goal, proof in self._proved.items() if proof}
        region._about = {}
        region.rewritten = {a: e for a, e in self.rewritten.items() if rewriting.is_final(a, e)}
        return region

    def after(self, move: str) -> "Region":
        region = copy(self)
        region.spent, region._proved = (*self.spent, move), dict(self._proved)
        return region

    def plus(self, *facts: Theorem) -> "Region":
        """The plainest facts go first, since they may be needed to rewrite the others."""
        region = self.keeping(fact for fact in self.facts if not tidying.is_provisional(fact))
        region.variables = self.variables.union(*(fact.formula.free for fact in facts))
        region._proved |= {fact.formula: fact for fact in facts}
        pending = sorted([*facts, *filter(tidying.is_provisional, self.facts)], key=tidying.rank)
        while pending:
            fact = tidying.tidied(region, pending.pop(0))
            if simpler := tidying.cancelled(region, fact):
                pending += simpler
            elif solution := tidying.solution(region, fact):
                pending, region = [*region.facts, *pending], region.solving(solution)
            elif tidying.is_news(region, fact):
                region = region.keeping([*region.facts, fact])
        return region

    def solving(self, solution: dict[Term, Theorem]) -> "Region":
        """With these values, and no facts: they have yet to be rewritten by them."""
        region = self.keeping([])
        region.solved, region.rewritten = self.solved | solution, {}
        return region

    def split(self, condition: Term, prove: Callable[["Region"], Theorem | None]) -> Theorem:
        return steps.split(condition, lambda side: required(prove(self.plus(side))))

    def fresh(self, *others: Term) -> Term:
        return fresh(Term("real", label="t"), self.variables.union(*(o.free for o in others)))

    @property
    def samples(self) -> Samples:
        if self._samples is None:
            self._samples = meeting(fact.formula for fact in self.facts)
        return self._samples

    # Proving

    def prove(self, goal: Term) -> Theorem | None:
        """An inequality."""
        if goal not in self._proved:
            with effort.one_goal() as is_allowed:
                if not is_allowed:
                    return None
                with effort.pending(self._proved, goal, None):  # a goal that needs itself fails
                    self._proved[goal] = self._search(self, goal)
        return self._proved[goal]

    def is_known(self, formula: Term) -> bool:
        return bool(self._proved.get(formula))

    def positive(self, polynomial: Polynomial, *, strict: bool = True) -> Theorem | None:
        return self.prove(above_zero(polynomial, strict=strict))

    def sign(self, polynomial: Polynomial, *, strict: bool) -> Theorem | None:
        """That the polynomial, or else its negative, is above zero."""
        return self.positive(polynomial, strict=strict) or self.positive(
            polynomial * -1, strict=strict
        )

    def linearly(self, goal: Term) -> Theorem | None:
        if self._arithmetic is None:
            self._arithmetic = Arithmetic(self.facts)
        return self._arithmetic.prove(goal, Effort.LINEAR)

    def establish(self, formula: Term) -> Theorem | None:
        if proof := self._proved.get(formula):
            return proof
        if formula.head == "implies" and formula.args[0].is_comparison:
            premise, conclusion = formula.args
            if denied := self.establish(negation(premise)):
                clash = steps.contradiction(rules.assume(premise), denied)
                return rules.discharge(premise, rules.absurd(clash, conclusion))
            proof = self.establish(conclusion)
            return proof and rules.discharge(premise, proof)
        if not formula.is_comparison:
            return self.context.plus(*self.facts).establish(formula)
        if formula.head == "!=":
            self._proved[formula] = self._nonzero(formula)
            return self._proved[formula]
        return self.identity(formula) if formula.head == "==" else self.prove(formula)

    def identity(self, goal: Term) -> Theorem | None:
        """An equation whose sides become the same once they are rewritten and cleared."""
        first = rewriting.rewritten(self, gap(goal))
        second = clearing.cleared(self, first.remainder)
        if second.remainder:
            return None
        return first.to(goal, second.to(about(first.remainder, "=="), None))

    def _nonzero(self, goal: Term) -> Theorem | None:
        polynomial = gap(goal)
        for fact in (*self.facts, *self.context.comparisons) if polynomial else ():
            value = Product(1, [fact]).value() if rules.is_strict(fact.formula) else None
            if value and (cofactor := divided(value, polynomial)):
                return steps.nonzero(goal, Product(1, [fact]), cofactor)
        if sign := self.sign(polynomial, strict=True):
            return steps.nonzero(goal, Product(1, [sign, sign]), polynomial)
        weight, found = factored(polynomial)
        if sum(power for _, power in found) > 1:
            each = [self.establish(about(f, "!=")) for f, power in found for _ in range(power)]
            if all(each):
                square = Product(Fraction(weight) ** 2, list(filter(None, each)))
                return steps.nonzero(goal, square, polynomial)
        rewritten = rewriting.rewritten(self, polynomial)
        reduction = rewritten if rewritten.zeros else clearing.cleared(self, polynomial)
        if reduction.zeros and (simpler := self.establish(about(reduction.remainder, "!="))):
            clash = steps.contradiction(simpler, reduction.of(rules.assume(negation(goal))))
            return steps.by_contradiction(goal, clash)
        return self.context.establish(goal)

    # Using theorems

    def apply(
        self, theorem: Theorem, values: Iterable[Term] = (), establish: Establish | None = None
    ) -> Theorem | None:
        """Its conclusion at these values, if its premises can be established."""
        remaining = list(values)
        while theorem.formula.head in ("all", "implies") and not parts_of_exists(theorem.formula):
            if theorem.formula.head == "all":
                if not remaining:
                    return None
                theorem = rules.specialize(theorem, remaining.pop(0))
                continue
            if not (premise := (establish or self.establish)(theorem.formula.args[0])):
                return None
            theorem = rules.detach(theorem, premise)
        return theorem

    def axiom(self, name: str, *values: Term) -> Theorem | None:
        return self.apply(rules.axiom(name), values)

    def laws(self, pattern: Term, establish: Establish | None = None) -> Iterator[Theorem]:
        """What the marked theorems say of an atom, or those that have this very conclusion."""
        for mark, named in self.context.theorems.fitting(pattern):
            # A law such as `exp(x) <= y` is for numbers, and would fit far too much.
            is_loose = mark.pattern.head in ("<=", ">=") and mark.pattern.args[1].head == "real"
            for theorem in () if mark.unfolding or (is_loose and not establish) else mark.theorems:
                variables, _ = spine(theorem.formula)
                values = [named[v.label] for v in variables if v.label in named]
                fit = len(values) == len(variables) and all(map(rules.fits, variables, values))
                if fit and (fact := self.apply(theorem, values, establish)):
                    yield fact
                    break

    def law(self, left: Term, comparison: str, right: Term | int) -> Theorem | None:
        return next(self.laws(relation(left, comparison, right)), None)

    def about(self, atom: Term) -> list[Theorem]:
        """The signs and bounds that an atom has by its kind."""
        if atom not in self._about:
            with effort.pending(self._about, atom, []):
                aside = self.after("aside")
                found = [aside.axiom(name, *atom.args) for name in _AXIOMS.get(atom.head, [])]
                if atom.head in ("sum", "product") and (sign := self.context.sign(atom)):
                    found.append(sign.fact)
                self._about[atom] = [*aside.laws(atom), *filter(None, found)]
        return self._about[atom]
