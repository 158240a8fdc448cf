"""Has the kernel prove one step of a backward pass, for all sizes and all values.

For an equation `out[j] = body` that reads the array u, the theorem says that the derivative of
Sum(grad_out[j] * body, j) by u[p] is the sum of the routes to u[p], whatever grad_out is. The
kernel differentiates the body itself. The proof then follows `pull` through the body: it reorders
the sums where `pull` gathers a gradient, and sifts them where it reaches u.
"""

from collections.abc import Iterator
from functools import partial, reduce
from operator import add

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.derivatives import derivative
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.polynomials import by_order, normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import ZERO, Term, parts_of, relation, statement
from exactperc.networks.derivation.smoothness import Smoothness, simplified
from exactperc.networks.derivation.sums import Sums, chained
from exactperc.networks.derivation.terms import bound, ranges, summed, to_term, variable, within
from exactperc.networks.model.backward import Route, Visit, pull
from exactperc.networks.model.equations import Equation
from exactperc.networks.model.expressions import Expression, Indices, call, entry, without
from exactperc.networks.model.functions import FUNCTIONS
from exactperc.prover import steps
from exactperc.prover.library import Library
from exactperc.prover.search.context import Context
from exactperc.prover.steps import Stuck


class StepProver:
    def __init__(self, library: Library) -> None:
        shipped = library.shipped("models")
        self._theory = Smoothness(shipped.theorems, postponed=shipped.postponed)
        self._sums, self._blank = Sums(self._theory), Context(self._theory.theorems)
        self._slopes: dict[Expression, Theorem] = {}

    def prove(
        self, equation: Equation, g: Expression, array: Expression, claimed: list[Route]
    ) -> tuple[Theorem, list[Term]]:
        """The theorem, and those of its premises that say where the equation is smooth.

        `array` is any entry of u, and `claimed` are the routes to it through this equation.
        """
        places = [Term("integer", label=f"_p{n}") for n in range(len(array.indices))]
        moved = to_term(array, dict(zip(array.indices, places, strict=True)))
        weighted = to_term(equation.body) * to_term(g)
        slope = _by(moved, summed(weighted, ranges(equation.indices)))
        routes = [
            to_term(share, dict(zip(to.indices, places, strict=True))) for _, to, share in claimed
        ]
        goal = relation(slope, "==", reduce(add, routes) if routes else ZERO)
        sizes = [v for v in _variables(goal) if v.head == "integer" and v not in places]
        premises = [relation(size, ">=", 1) for size in sizes]
        premises += within(list(zip(places, map(bound, array.indices), strict=True)))
        known, assumed = list(map(rules.assume, premises)), []
        for needed in dict.fromkeys(map(simplified, conditions(goal))):
            try:
                self._theory.show(needed, known)
            except Stuck:
                known.append(rules.assume(needed))
                assumed.append(needed)
        first = self._theory.apply(rules.differentiate(slope), known)
        visits = pull(equation.body, g, equation.indices, {array.label}, "definition")
        moves = [move for visit in visits for move in self._moves(visit, moved, known)]
        theorem, body = chained(goal, [first, *moves]), statement([], premises + assumed, goal)
        claim = statement(_variables(body), [], body)
        proved = self._theory.publish_as(claim, steps.introduce(claim, [], lambda *_: theorem))
        letters = dict(zip(places, map(variable, array.indices), strict=True))
        return proved, [substitute(parts_of(condition)[2], letters) for condition in assumed]

    def _moves(self, visit: Visit, moved: Term, known: list[Theorem]) -> Iterator[Theorem]:
        """The equations that take a part's share of the derivative down to its arguments'."""
        part, scope, arriving, gathered = visit
        last = tuple(index for index in part.indices if index in part.free)
        order: Indices = without(part.free, last) + last
        change = derivative(_by(moved, to_term(part)), set())
        if (wanted := order + without(scope, order)) != scope:
            yield self._sums.reordered(to_term(arriving) * change, ranges(scope), ranges(wanted))
        if part.op == "entry" and order:
            yield self._sums.sifted(to_term(gathered), ranges(order), list(moved.args[1:]))
        elif part.op == "call" and not part.indices:
            slope = self._slope(part)
            if slope is not None:
                inner = to_term(gathered) * derivative(_by(moved, to_term(part.args[0])), set())
                law = steps.instance(slope, map(to_term, part.args))
                at_a_place = partial(self._scaled, law, inner, known)
                yield self._sums.termwise(ranges(order), at_a_place)

    def _slope(self, part: Expression) -> Theorem | None:
        """That a function's slope is the kernel's derivative, unless that is plain algebra."""
        args = [entry(f"_x{n}") for n in range(len(part.args))]
        generic, formula = call(part.label, *args), FUNCTIONS[part.label].slope
        assert formula
        x = to_term(args[0])
        slope = _by(x, to_term(generic))
        claim = relation(derivative(slope, set()), "==", to_term(formula(*args)))
        if not normal(claim.args[0] - claim.args[1]):
            return None
        if generic not in self._slopes:
            kinks = [c for c in conditions(slope) if not self._blank.establish(c)]

            def by_sides(context: Context, goal: Term) -> Theorem:
                return (not kinks and context.search(goal)) or steps.split(
                    relation(x, ">", 0), lambda side: context.plus(side).close(goal)
                )

            lemma = statement(list(map(to_term, args)), kinks, claim)
            self._slopes[generic] = self._blank.prove(lemma, by_sides)
        return self._slopes[generic]

    def _scaled(
        self, law: Theorem, factor: Term, known: list[Theorem], bounds: list[Theorem]
    ) -> Theorem:
        equation = self._theory.apply(law, known + bounds)
        left, right = (side * factor for side in equation.formula.args)
        return rules.combine(relation(left, "==", right), [(normal(factor), equation)])


def _by(moved: Term, term: Term) -> Term:
    """The derivative of a term by a real or by an entry."""
    place = moved.args or (moved,)
    return Term("diff", Term("bind", place[0], term), *place)


def _variables(term: Term) -> list[Term]:
    return sorted(term.free, key=by_order)
