"""Splitting a region into parts in which the goal is simpler."""

from collections.abc import Iterator

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import by_order, gap
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import ZERO, Term, is_integer, negation, relation
from exactperc.prover import steps
from exactperc.prover.algebra.monomials import all_atoms, atoms, degree
from exactperc.prover.algebra.univariate import ends
from exactperc.prover.inequalities.algebraic import factors_of
from exactperc.prover.inequalities.region import Region, above_zero
from exactperc.prover.inequalities.samples import is_opaque, unknowns

_MOST_QUESTIONS, _MOST_FACTORS, _MOST_VALUES = 10, 3, 6


def _questions(region: Region, goal: Term) -> Iterator[Term]:
    """What decides the value of a piecewise function or a power, for the innermost first."""
    formulas = [goal, *(f.formula for f in region.facts if f.formula.free & goal.free)]
    for atom in sorted({a for formula in formulas for a in all_atoms(gap(formula))}, key=by_order):
        match atom.head, atom.args:
            case "abs" | "sign", (x,):
                yield relation(x, ">=", 0)
            case "delta", (x, y):
                yield relation(x, "==", y)
            case "^", (base, n) if base is ZERO and is_integer(n):
                yield relation(n, "==", 0)
            case "^", (base, _) if region.establish(relation(base, ">=", 0)):
                yield relation(base, "==", 0)
    for formula in formulas:
        if formula.head == "!=":
            yield relation(formula.args[0], ">", formula.args[1])


def open_question(region: Region, goal: Term) -> Term | None:
    if region.spent.count("case") >= _MOST_QUESTIONS:
        return None
    asked = (
        q
        for q in _questions(region, goal)
        if not region.is_known(q) and not region.is_known(negation(q))
    )
    return next(asked, None)


def by_cases(region: Region, goal: Term) -> Theorem | None:
    question = open_question(region, goal)
    return region.after("case").split(question, lambda r: r.prove(goal)) if question else None


def by_sign_of_a_factor(region: Region, goal: Term) -> Theorem | None:
    """The factors change sign together."""
    if not factors_of(goal) or region.spent.count("factor") >= _MOST_FACTORS:
        return None
    condition = above_zero(factors_of(goal)[0][0], strict=False)
    return region.after("factor").split(condition, lambda part: part.prove(goal))


def by_least_integer(region: Region, goal: Term) -> Theorem | None:
    """What holds of all integers may fail between the first few. Take those one by one."""
    found = sorted(unknowns(gap(goal)), key=by_order)
    most = _MOST_VALUES if len(found) == 1 else 2
    if region.spent.count("value") >= most or set(region.spent) - {"value", "case"}:
        return None
    for n in found:
        if n.head == "integer" and (low := ends(n, region.facts)[0]) and region.samples.size:
            return region.after("value").split(relation(n, "==", low.at), lambda r: r.prove(goal))
    return None


def by_boundary(region: Region, goal: Term) -> Theorem | None:
    """A fact that is strict can be divided by, so take the case of equality apart."""
    for fact in region.facts if "boundary" not in region.spent else ():
        polynomial = gap(fact.formula)
        is_weak = fact.formula.head in ("<=", ">=") and degree(polynomial) == 1
        if is_weak and all(x.head == "real" and x in goal.free for x in atoms(polynomial)):
            condition = above_zero(polynomial, strict=True)
            return region.after("boundary").split(condition, lambda part: part.prove(goal))
    return None


def by_contraposition(region: Region, goal: Term) -> Theorem | None:
    """The work lies in a fact, so show that it fails wherever the goal does."""
    if set(region.spent) - {"case", "value"}:
        return None
    for fact in region.facts:
        formula = fact.formula
        is_hard = any(a.free and not is_opaque(a) for a in atoms(gap(formula)))
        if is_hard and formula.head != "!=" and formula.free & goal.free:
            others = region.after("denial").keeping(f for f in region.facts if f is not fact)
            if denied := others.plus(rules.assume(negation(goal))).establish(negation(formula)):
                return steps.by_contradiction(goal, steps.contradiction(fact, denied))
    return None
