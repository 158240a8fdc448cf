"""What is always worth knowing about indicators, and about sums over sign vectors."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, normal
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import Term, parts_of, relation, statement
from exactperc.prover import steps

if TYPE_CHECKING:
    from exactperc.prover.search.context import Context, Prover

_MOST_SIGNS_SPLIT = 8


def facts_about(atom: Term, context: "Context") -> Iterator[Theorem | None]:
    if atom.head == "indicator":
        yield from _indicator(atom, context)
    elif atom.head == "labellings" and rules.fits(Term("integer"), atom.args[1]):
        empty, by_last_sign, _ = rules.labellings(atom)
        if normal(atom.args[1]).terms.get((), 0) in range(1, _MOST_SIGNS_SPLIT + 1):
            yield context.apply(by_last_sign)
        else:
            yield context.apply(empty)


def _indicator(atom: Term, context: "Context") -> Iterator[Theorem]:
    (formula,) = atom.args
    look = context.establish if formula.is_comparison else context.known
    if fact := look(formula) or look(steps.opposite(formula)):
        yield _value(formula, fact)
        return
    for bound in (relation(atom, ">=", 0), relation(atom, "<=", 1)):
        yield steps.split(formula, lambda side: _bounded(bound, _value(formula, side)))  # noqa: B023


def _value(formula: Term, fact: Theorem) -> Theorem:
    """The indicator's value, from the formula or from its opposite."""
    if_it_holds, unless_zero = rules.indicator(formula)
    if fact.formula is formula:
        return rules.detach(if_it_holds, fact)
    nonzero = unless_zero.formula.args[0]
    clash = steps.contradiction(rules.detach(unless_zero, rules.assume(nonzero)), fact)
    return steps.by_contradiction(steps.opposite(nonzero), clash)


def _bounded(bound: Term, value: Theorem) -> Theorem:
    slack = [Product(1)] * (bound.args[1] is not value.formula.args[1])
    return rules.combine(bound, [(UNIT * (1 if bound.head == ">=" else -1), value)], slack)


def compared_with_zero(
    total: Term, comparison: str, context: "Context", prover: "Prover"
) -> Theorem:
    """A sum over sign vectors is >= 0, or == 0, since the prover shows that each term is."""
    (signs,), premises, nonnegative = parts_of(rules.labellings(total)[2].formula.args[0])
    summand = nonnegative.args[0]
    each = context.prove(statement([signs], premises, relation(summand, comparison, 0)), prover)
    one = steps.instance(each, [signs], *map(rules.assume, premises))

    def at_least_zero(sign: int) -> Theorem:
        goal = relation(summand * sign, ">=", 0)
        term = (
            rules.combine(goal, [(UNIT * sign, one)])
            if comparison == "=="
            else steps.restated(one, goal)
        )
        every = rules.generalize(signs, rules.discharge(premises[0], term))
        law = rules.labellings(
            Term("labellings", Term("bind", signs, summand * sign), total.args[1])
        )[2]
        return rules.detach(law, rules.restate(every, law.formula.args[0]))

    if comparison == ">=":
        return at_least_zero(1)
    below = steps.restated(at_least_zero(-1), relation(total, "<=", 0))
    above = steps.restated(at_least_zero(1), relation(0, "<=", total))
    return steps.from_both_sides(relation(total, "==", 0), below, above)
