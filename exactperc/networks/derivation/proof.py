"""Has the kernel prove a whole backward pass, as one theorem for all sizes and all values.

Let the parameters and inputs move along any path that has a slope at _t = 0. If the model's
equations hold along it, and the printed gradients' equations hold at 0, then the loss has the slope
Sum(gradient * slope), over all the parameters and inputs.

Each equation's step is proved from its own few hypotheses. In the sum of the steps and the
gradients' equations, every array between the parameters and the loss cancels.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from exactperc import limits
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.effort import Exhausted, time_limit
from exactperc.kernel.logic.polynomials import UNIT, by_order, canonical
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import ZERO, Term, parts_of, relation, statement
from exactperc.kernel.rejection import Rejected
from exactperc.networks.derivation.hypotheses import Hypotheses, given
from exactperc.networks.derivation.paths import TIME, Path
from exactperc.networks.derivation.smoothness import simplified
from exactperc.networks.derivation.steps import StepProver, at_indices
from exactperc.networks.derivation.terms import derivative_by, for_all, ranges, summed, to_term
from exactperc.networks.model import expressions
from exactperc.networks.model.backward import GRADIENT, moved_by, pull, seed
from exactperc.networks.model.equations import Equation, Model
from exactperc.networks.model.expressions import Expression, entry
from exactperc.prover.library import Library
from exactperc.prover.search.convergence import with_value
from exactperc.prover.steps import Stuck


class Slope(NamedTuple):
    """The gradient of one array, and each route to it as an equation's name and a share."""

    array: Expression
    routes: list[tuple[str, Term]]

    @property
    def left(self) -> Term:
        return to_term(entry(GRADIENT + self.array.label, self.array.indices))

    @property
    def right(self) -> Term:
        return _added([share for _, share in self.routes])

    @property
    def formula(self) -> Term:
        return for_all(ranges(self.array.indices), relation(self.left, "==", self.right))


class Proof(NamedTuple):
    theorems: list[Theorem]  # the one theorem, or none
    conditions: list[str]  # for all indices in their ranges
    rows: dict[str, str]  # as in Path
    unproved: list[str]

    @property
    def level(self) -> str | None:
        return None if self.unproved else "proved"

    @property
    def verdict(self) -> str:
        if self.unproved:
            return f"none: the kernel did not finish {', '.join(self.unproved)}"
        return "proved: the kernel proved that this backward pass gives the gradient, for all sizes"


def prove_pass(model: Model, slopes: list[Slope], library: Library) -> Proof:
    """`slopes` are the equations to be printed. The kernel takes them as they are."""
    prover = _PassProver(model, slopes, library)
    try:
        theorems, unproved = [prover.prove()], []
    except (Stuck, Exhausted, Rejected):
        theorems, unproved = [], [prover.working_on]
    return Proof(theorems, list(prover.conditions.values()), prover.path.rows, unproved)


class _PassProver:
    def __init__(self, model: Model, slopes: list[Slope], library: Library) -> None:
        self._model, self._slopes = model, slopes
        self._variables = model.named("parameter", "input")
        self._moving = moved_by(list(model.equations.values()), self._variables) | {model.last.name}
        self._equations = _leading_to_the_last(model, self._moving)
        reached = {model.last.name, *(slope.array.label for slope in slopes)}
        self._gradients = {
            e.name: seed(e, self._equations) for e in self._equations if e.name in reached
        }
        weighted = self._gradients[model.last.name] * model.last.left
        self._loss = summed(to_term(weighted), ranges(model.last.indices))
        formulas = [*map(_formula, self._equations), *(slope.formula for slope in slopes)]
        self.path = Path([*formulas, self._loss], self._moving)
        self._steps = StepProver(library, self.path, self._moving)
        self._theory = self._steps.theory
        self._hypotheses: dict[Term, Theorem] = {}  # each is defined where the earlier ones hold
        self._defined: dict[Term, Theorem] = {}
        self._known: dict[str, list[Theorem]] = {}  # of each equation, at the start of the path
        self.conditions: dict[Term, str] = {}
        self.working_on = ""

    def prove(self) -> Theorem:
        for name in self._variables:
            self._suppose(self._has_slope(name).formula, [])
        existence, totals = [], []
        for equation in self._equations:
            with self._part(f"the step through {equation.name}"):
                exists, step = self._step(equation)
                existence.append(rules.restate(exists, self._has_slope(equation.name).formula))
                totals.append((UNIT, step))
        for slope in self._slopes:
            with self._part(f"the gradient of {slope.array.label}"):
                totals.append((UNIT * -1, self._backward(slope)))
        with self._part("the sum of the steps", len(totals)):
            converges = self._slope_of_the_loss()
            gradient = self._gradient()
            hypotheses = Hypotheses(list(self._hypotheses))
            facts = dict(hypotheses.facts)
            for exists in existence:
                facts[exists.formula] = given(exists, facts)
            limit, value = converges.formula.args
            zeros = [(sign, given(total, facts)) for sign, total in totals]
            equal = rules.combine(relation(value, "==", gradient), zeros)
            goal = Term("converges", limit, gradient)
            theorem = with_value(given(converges, facts), equal, goal)
            claim = hypotheses.imply(goal)
            self._theory.definedness = lambda needed: hypotheses.closed(needed, self._defined)
            return self._theory.publish_as(claim, hypotheses.closed(claim, {goal: theorem}))

    @contextmanager
    def _part(self, name: str, count: int = 1) -> Iterator[None]:
        self.working_on = name
        with time_limit(1000 * limits.PROOF_SECONDS * max(count, 1)):
            yield

    def _step(self, equation: Equation) -> tuple[Theorem, Theorem]:
        # No route reaches an array that is read only through `sign`, but it must have a slope.
        formula, g = _formula(equation), self._gradients.get(equation.name, expressions.ZERO)
        sizes = sorted((v for v in formula.free if v.head == "integer"), key=by_order)
        along = [self._suppose(self.path.along(relation(size, ">=", 1)), []) for size in sizes]
        start = list(along)
        for needed in self._smooth_where(equation, g):
            moved = self.path.along(needed)
            try:
                law = rules.generalize(TIME, self._theory.show(moved, along))
            except Stuck:
                law = self._suppose_along(moved, along)
                self.conditions.setdefault(
                    canonical(parts_of(needed)[2]), show(parts_of(needed)[2])
                )
            along.append(rules.specialize(law, TIME))
            start.append(rules.specialize(law, ZERO))
        forward = self._suppose_along(self.path.along(formula), along)
        self._known[equation.name] = [*start, rules.specialize(forward, ZERO)]
        reads = map(self._has_slope, sorted(equation.body.arrays & self._moving))
        return self._steps.prove(equation, g, forward, [*start, *reads])

    def _smooth_where(self, equation: Equation, g: Expression) -> list[Term]:
        """The conditions for the equation to have a slope, and for its routes to be defined."""
        body = summed(to_term(equation.body), ranges(equation.indices))
        terms = [body]
        for name in sorted(equation.body.arrays & self._moving):
            places = dict.fromkeys(self._model.indices(name), ZERO)
            terms.append(
                derivative_by(to_term(entry(name, self._model.indices(name)), places), body)
            )
        for visit in pull(equation.body, g, equation.indices, self._moving, "definition"):
            if visit.part.op == "entry":
                terms.append(summed(to_term(visit.gathered), ranges(visit.part.indices)))
        # What smoothness asks comes first, since it implies that the body is defined.
        found = (needed for term in (*terms[1:], body) for needed in conditions(term))
        return list(dict.fromkeys(map(simplified, found)))

    def _backward(self, slope: Slope) -> Theorem:
        for route in slope.routes:
            alone = slope._replace(routes=[route]).formula
            self._define(self.path.at_start(alone), self._known[route[0]])
        law = self._suppose(self.path.at_start(slope.formula), [])
        equation = at_indices(law, self.path.ranges(slope.array.indices))
        return self._steps.times_slope(equation, slope.array)

    def _slope_of_the_loss(self) -> Theorem:
        law = rules.differentiate(self.path.slope(self._loss), with_existence=True)
        return self._theory.apply(law, [self._has_slope(self._model.last.name)])

    def _gradient(self) -> Term:
        """Sum(gradient * slope) over the parameters and inputs."""
        terms = []
        for slope in (slope for slope in self._slopes if slope.array.label in self._variables):
            product = self.path.along(slope.left) * self.path.slope(to_term(slope.array))
            terms.append(summed(product, self.path.ranges(slope.array.indices)))
            self._define(terms[-1], [self._has_slope(slope.array.label)])
        return _added(terms)

    def _has_slope(self, name: str) -> Theorem:
        return rules.assume(self._steps.has_slope(entry(name, self._model.indices(name))))

    def _suppose(self, formula: Term, known: list[Theorem]) -> Theorem:
        self._define(formula, known)
        return self._hypotheses.setdefault(formula, rules.assume(formula))

    def _suppose_along(self, formula: Term, known: list[Theorem]) -> Theorem:
        self._define(formula, known)
        always = statement([TIME], [], formula)
        return self._hypotheses.setdefault(always, rules.assume(always))

    def _define(self, term: Term, known: list[Theorem]) -> None:
        for needed in conditions(term):
            if needed not in self._defined:
                self._defined[needed] = self._theory.show(needed, known)


def _leading_to_the_last(model: Model, moving: set[str]) -> list[Equation]:
    """The equations that move and that the last one rests on. The theorem needs no others."""
    read = {model.last.name}
    for equation in reversed(model.equations.values()):
        if equation.name in read:
            read |= equation.body.arrays & moving
    return [equation for name, equation in model.equations.items() if name in read]


def _formula(equation: Equation) -> Term:
    sides = to_term(equation.left), to_term(equation.body)
    return for_all(ranges(equation.indices), relation(sides[0], "==", sides[1]))


def _added(terms: list[Term]) -> Term:
    return Term("+", *terms) if terms[1:] else terms[0] if terms else ZERO
