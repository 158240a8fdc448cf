"""Has the kernel prove what one equation `out[j] = body` adds to the chain rule.

Along a path, `out` has a slope if the arrays that it reads have one. And Sum(grad_out * slope of
out) is the sum, over the routes to those arrays, of Sum(the route's share * that array's slope).
The kernel differentiates the body itself. The proof then follows `pull` through the body, and
reorders the sums where `pull` gathers a gradient.
"""

from collections.abc import Collection, Iterator

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.derivatives import derivative
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.polynomials import UNIT, normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import ZERO, Term, relation, statement
from exactperc.networks.derivation.paths import TIME, Path
from exactperc.networks.derivation.smoothness import Smoothness
from exactperc.networks.derivation.sums import Sums, at_values, chained
from exactperc.networks.derivation.terms import Range, derivative_by, for_all, to_term, within
from exactperc.networks.model.backward import Visit, pull
from exactperc.networks.model.equations import Equation
from exactperc.networks.model.expressions import Expression, Indices, call, entry, without
from exactperc.networks.model.functions import FUNCTIONS
from exactperc.prover import steps
from exactperc.prover.library import Library
from exactperc.prover.search.context import Context
from exactperc.prover.search.convergence import value_of, with_value

_HOLE = entry("_hole")


class StepProver:
    def __init__(self, library: Library, path: Path, moving: Collection[str]) -> None:
        shipped = library.shipped("models")
        self.theory = Smoothness(shipped.theorems, postponed=shipped.postponed)
        self._one_slope = library.shipped("backpropagation").theorems[
            "equal_functions_have_one_slope"
        ]
        self._sums, self._blank = Sums(self.theory), Context(self.theory.theorems)
        self._slopes: dict[Expression, Theorem] = {}
        self._path, self._moving = path, moving

    def has_slope(self, array: Expression) -> Term:
        slope = self._path.slope(to_term(array))
        return for_all(self._path.ranges(array.indices), Term("converges", slope, slope))

    def prove(
        self, equation: Equation, g: Expression, forward: Theorem, known: list[Theorem]
    ) -> tuple[Theorem, Theorem]:
        """The two facts above. `forward` is the equation, all along the path."""
        path, over = self._path, self._path.ranges(equation.indices)
        slope, of_body = (path.slope(to_term(side)) for side in (equation.left, equation.body))
        found = self.theory.apply(
            rules.differentiate(of_body, with_existence=True), known + _bounds(over)
        )
        law = at_values(
            self._one_slope,
            f=slope.args[0],
            g=of_body.args[0],
            t=ZERO,
            slope=found.formula.args[1],
        )
        for premise in rules.generalize(TIME, _at(forward, TIME, over)), found:
            law = rules.detach(law, rules.restate(premise, law.formula.args[0]))
        found = rules.restate(law, Term("converges", slope, found.formula.args[1]))
        equal = value_of(found)
        turned = steps.restated(equal, relation(equal.formula.args[1], "==", slope))
        exists = with_value(found, turned, Term("converges", slope, slope))
        moves = [self._times(path.value(g), equal, over)]
        for visit in pull(equation.body, g, equation.indices, self._moving, "definition"):
            moves += self._moves(visit, known)
            if visit.part.op == "entry" and (
                same := self._named(visit.gathered, equation, forward)
            ):
                moves.append(self.times_slope(same, visit.part))
        return _in_range(exists, over), chained(moves)

    def times_slope(self, equation: Theorem, array: Expression) -> Theorem:
        """An equation at the array's indices, times the array's slope and summed over them."""
        slope = self._path.slope(to_term(array))
        return self._times(slope, equation, self._path.ranges(array.indices))

    def _times(self, factor: Term, equation: Theorem, over: list[Range]) -> Theorem:
        left, right = (side * factor for side in equation.formula.args)
        scaled = rules.combine(relation(left, "==", right), [(normal(factor), equation)])
        return self._sums.termwise(over, scaled)

    def _moves(self, visit: Visit, known: list[Theorem]) -> Iterator[Theorem]:
        """The equations that take a part's share of the derivative down to its arguments'."""
        (part, scope, arriving, gathered), path = visit, self._path
        last = tuple(index for index in part.indices if index in part.free)
        order: Indices = without(part.free, last) + last
        if (wanted := order + without(scope, order)) != scope:
            summand = path.value(arriving) * self._change(part)
            yield self._sums.reordered(summand, path.ranges(scope), path.ranges(wanted))
        if part.op == "call" and not part.indices and (slope := self._slope(part)):
            over = path.ranges(order)
            law = steps.instance(slope, map(path.value, part.args))
            inner = path.value(gathered) * self._change(part.args[0])
            yield self._times(inner, self.theory.apply(law, known + _bounds(over)), over)

    def _change(self, part: Expression) -> Term:
        return derivative(self._path.slope(to_term(part)), set())

    def _named(self, part: Expression, equation: Equation, forward: Theorem) -> Theorem | None:
        """That a part equals its `named` form, unless they are the same."""
        path, new = self._path, named(part, equation)
        if new is part:
            return None
        goal = relation(path.value(part), "==", path.value(new))
        if new is equation.left:
            return steps.restated(_at(forward, ZERO, path.ranges(equation.indices)), goal)
        changes = []
        for n, arg in enumerate(part.args):
            if not (same := self._named(arg, equation, forward)):
                continue
            if part.op == "sum":
                changes.append(self._sums.termwise(path.ranges(part.indices), same))
            else:
                around = path.value(part.with_args(*new.args[:n], _HOLE, *part.args[n + 1 :]))
                changes.append(steps.alike(Term("bind", to_term(_HOLE), around), same))
        return rules.combine(goal, [(UNIT, change) for change in changes])

    def _slope(self, part: Expression) -> Theorem | None:
        """That a function's slope is the kernel's derivative, unless that is plain algebra."""
        args = [entry(f"_x{n}") for n in range(len(part.args))]
        generic, formula = call(part.label, *args), FUNCTIONS[part.label].slope
        assert formula
        x = to_term(args[0])
        slope = derivative_by(x, to_term(generic))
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


def named(part: Expression, equation: Equation) -> Expression:
    """With the equation's left side in place of its right, wherever that occurs."""
    if part is equation.body and part.args and set(part.free) == set(equation.indices):
        return equation.left
    return part.with_args(*(named(arg, equation) for arg in part.args))


def at_indices(law: Theorem, over: list[Range]) -> Theorem:
    """What `for_all` says, at indices that are assumed to be in their ranges."""
    return steps.instance(law, [index for index, _ in over], *_bounds(over))


def _at(forward: Theorem, time: Term, over: list[Range]) -> Theorem:
    return at_indices(rules.specialize(forward, time), over)


def _bounds(over: list[Range]) -> list[Theorem]:
    return list(map(rules.assume, within(over)))


def _in_range(theorem: Theorem, over: list[Range]) -> Theorem:
    return steps.introduce(for_all(over, theorem.formula), [], lambda *_: theorem)
