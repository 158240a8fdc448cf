"""The checks that decide a statement from numbers. Each takes the very formula that is printed."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from flint import arb

from exactperc.kernel.instances.evaluation import Evaluator, Values
from exactperc.kernel.instances.values import NoValue, Value, fraction, need
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import LIMITS, Rational, Term, lift, parts_of, relation, subterms
from exactperc.kernel.rejection import Rejected, require

# What a counterexample prints: for each variable a rational or a Root, and for an array those of
# its entries that matter, by their indices.
Point = Mapping[Term, Any]

MOST_TERMS = 10**6  # in all the sums of one instance


class Root(NamedTuple):
    """A number between two rationals at which one of the conditions, an equation, holds."""

    equation: Term
    low: Rational
    high: Rational

    def ball(self) -> arb:
        return arb(fraction(self.low)).union(fraction(self.high))


def check_counterexample(formula: Term, point: Point) -> tuple[Value, Value]:
    """At the point the conditions hold and the conclusion fails. Returns its two sides."""
    conclusion, values = _admitted(formula, point)
    require(_truth(conclusion, values) is False, "the conclusion is not shown to fail there")
    left, right = (Evaluator(MOST_TERMS).value(side, values) for side in conclusion.args)
    return left, right


def sides_at(formula: Term, point: Point) -> list[Term]:
    """The two sides of the conclusion, with a point of rationals put in for the variables."""
    conclusion, _ = _admitted(formula, point)
    return [substitute(side, {v: lift(point[v]) for v in side.free}) for side in conclusion.args]


def check_rewritten(formula: Term, point: Point, equations: Sequence[Theorem]) -> None:
    """The conclusion fails at the point, once each side is replaced by what a published theorem
    says that it equals. This serves where no ball does: for a limit, or for a tie."""
    for equation, side in zip(equations, sides_at(formula, point), strict=True):
        says = equation.formula
        require(type(equation) is Theorem and not equation.assumptions, "not a closed theorem")
        require(says.head == "==" and says.args[0] is side, "the theorem is about another term")
    left, right = (equation.formula.args[1] for equation in equations)
    comparison = parts_of(formula)[2].head
    rewritten = relation(0, comparison, 0) if left is right else relation(left, comparison, right)
    check_counterexample(rewritten, {})


def check_instance(formula: Term) -> bool:
    """A statement with no variable holds. Returns whether fractions sufficed, with no ball."""
    conclusion, _ = _admitted(formula, {})
    evaluator = Evaluator(MOST_TERMS)
    for part in (*parts_of(formula)[1], conclusion):
        require(_truth(part, {}, evaluator) is True, "it is not shown to hold")
    return evaluator.exact


def _admitted(formula: Term, point: Point) -> tuple[Term, Values]:
    """The conclusion and the values, once the point is seen to lie in the statement's range."""
    variables, premises, conclusion = parts_of(formula)
    require(not formula.free and conclusion.is_comparison, "not a closed comparison")
    require(set(point) == set(variables), "each variable needs a value")
    roots = {v: root for v, root in point.items() if isinstance(root, Root)}
    values: dict[Term, Any] = {
        v: _entries(given) if v.head == "array" else _number(v, given)
        for v, given in point.items()
        if v not in roots
    }
    for variable, root in roots.items():
        require(root.equation in premises, "a root must solve a condition of its own")
        premises.remove(root.equation)
        values[variable] = _root(variable, root, values)
    require(all(_truth(p, values) for p in premises), "a condition is not shown to hold there")
    return conclusion, values


def _root(variable: Term, root: Root, earlier: Values) -> arb:
    """By the intermediate value theorem. Whatever has a value on a ball is continuous on it."""
    equation = root.equation
    require(variable.head == "real" and equation.head == "==", "a root is a real that solves ==")
    require(equation.free <= {variable, *earlier}, "the equation has two unknowns")
    require(all(part.head not in LIMITS for part in subterms(equation)), "a limit may jump")
    _truth(equation, {**earlier, variable: root.ball()})
    ends = [{**earlier, variable: _number(variable, end)} for end in (root.low, root.high)]
    signs = {_truth(Term("<", *equation.args), values) for values in ends}
    require(signs == {True, False}, "the equation's two sides do not cross there")
    return root.ball()


def _number(variable: Term, number: Rational) -> Rational:
    lift(number)  # which rejects all but rationals
    require(variable.head == "real" or number.denominator == 1, "an integer has another value")
    return number


def _entries(entries: Mapping[tuple[int, ...], Rational]) -> Callable[[tuple[int, ...]], Rational]:
    checked = {indices: lift(entry).label for indices, entry in entries.items()}

    def entry(indices: tuple[int, ...]) -> Any:
        need(indices in checked)
        return checked[indices]

    return entry


def _truth(formula: Term, values: Values, evaluator: Evaluator | None = None) -> bool | None:
    try:
        return (evaluator or Evaluator(MOST_TERMS)).truth(formula, values)
    except NoValue:
        raise Rejected("a term has no value there") from None
