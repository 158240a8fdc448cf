"""The checks that decide a statement from numbers. Each takes the very formula that is printed."""

from collections.abc import Callable, Mapping
from typing import Any

from exactperc.kernel.instances.evaluation import Evaluator, Values
from exactperc.kernel.instances.values import NoValue, Value, need
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import NEGATION, Rational, Term, lift, negation, parts_of
from exactperc.kernel.rejection import Rejected, require

# What a counterexample prints: a rational for each variable, and for an array those of its entries
# that matter, by their indices.
Point = Mapping[Term, Any]

MOST_TERMS = 10**6  # in all the sums of one instance


def check_counterexample(formula: Term, point: Point) -> tuple[Value, Value]:
    """At the point the conditions hold and the conclusion fails. Returns its two sides."""
    conclusion, values = _admitted(formula, point)
    require(_truth(conclusion, values) is False, "the conclusion is not shown to fail there")
    left, right = (Evaluator(MOST_TERMS).value(side, values) for side in conclusion.args)
    return left, right


def denial(formula: Term, point: Point) -> Term:
    """What to prove, so that the point is a counterexample though no ball shows it."""
    conclusion, _ = _admitted(formula, point)
    require(all(v.head != "array" for v in conclusion.free), "an array cannot be written out")
    return substitute(negation(conclusion), {v: lift(point[v]) for v in conclusion.free})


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
    require(not formula.free and conclusion.head in NEGATION, "not a closed comparison")
    require(set(point) == set(variables), "each variable needs a value")
    values = {v: _entries(point[v]) if v.head == "array" else _number(v, point[v]) for v in point}
    require(all(_truth(p, values) for p in premises), "a condition is not shown to hold there")
    return conclusion, values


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
