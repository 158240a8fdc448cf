"""Brings a fact to the form in which a region keeps it."""

from fractions import Fraction
from typing import TYPE_CHECKING

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, gap, normal, of_atoms
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import FALSE, ONE, Term, negation, relation
from exactperc.prover import steps
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.inequalities import Effort, sharpened
from exactperc.prover.algebra.monomials import all_atoms, atoms, divided, factors, ratio
from exactperc.prover.inequalities.clearing import cleared, of_root
from exactperc.prover.inequalities.rewriting import PIECEWISE, rewritten
from exactperc.prover.inequalities.samples import linear_parts, unknowns
from exactperc.prover.steps import about

if TYPE_CHECKING:
    from exactperc.prover.inequalities.region import Region


def is_provisional(fact: Theorem) -> bool:
    """Whether a further fact could let this one be put more simply."""
    inside = all_atoms(gap(fact.formula))
    return fact.formula.head == "!=" or any(atom.head in PIECEWISE for atom in inside)


def rank(fact: Theorem) -> tuple[bool, bool]:
    return any(atom.args for atom in atoms(gap(fact.formula))), is_provisional(fact)


def is_news(region: "Region", fact: Theorem) -> bool:
    def said(theorem: Theorem) -> tuple[object, ...]:
        return theorem.formula.head.replace("<", ">"), gap(theorem.formula).as_term()

    is_empty = not gap(fact.formula) and not rules.is_strict(fact.formula)
    return not is_empty and said(fact) not in map(said, region.facts)


def tidied(region: "Region", fact: Theorem) -> Theorem:
    """Rewritten, without denominators, and as strong as it can readily be made."""
    if fact.formula.head == "!=":
        return _signed(region, fact)
    fact = rewritten(region, gap(fact.formula)).of(fact)
    fact = cleared(region, gap(fact.formula)).of(fact)
    return fact if fact.formula.head == "==" else _pinned(region, sharpened(fact))


def _signed(region: "Region", fact: Theorem) -> Theorem:
    """p != 0 is of more use as p > 0 or p < 0."""
    if not (weak := region.sign(gap(fact.formula), strict=False)):
        return fact
    goal = about(gap(weak.formula), ">")
    denied = Product(1, [weak, rules.assume(negation(goal))])
    clash = rules.combine(FALSE, products=[Product(1, [fact]), denied])
    return tidied(region, steps.by_contradiction(goal, clash))


def _pinned(region: "Region", fact: Theorem) -> Theorem:
    """With its reverse among the facts, a weak inequality is an equation."""
    for other in region.facts:
        is_weak = {fact.formula.head, other.formula.head} <= {"<=", ">="}
        if is_weak and (ratio(gap(fact.formula), gap(other.formula)) or 0) < 0:
            equation = about(gap(fact.formula), "==")
            return Arithmetic([fact, other]).prove(equation, Effort.LINEAR) or fact
    return fact


def cancelled(region: "Region", fact: Theorem) -> list[Theorem]:
    """The fact without a factor whose sign is known, and what it says of that factor."""
    if fact.formula.head == "!=":
        return []
    polynomial, strict = gap(fact.formula), rules.is_strict(fact.formula)
    found = factors(polynomial)
    for factor, power in found if sum(power for _, power in found) > 1 else ():
        sign = region.sign(factor, strict=not strict)
        known = Product(1, [sign]) if sign else Product(1, [], factor)
        rest = divided(polynomial, known.value()) or UNIT
        if strict and (sign or power > 1):
            goal = about(rest, ">")
            denied = known._replace(facts=[*known.facts, rules.assume(negation(goal))])
            clash = rules.combine(FALSE, products=[Product(1, [fact]), denied])
            cofactor = divided(polynomial, factor) or UNIT
            nonzero = steps.nonzero(about(factor, "!="), Product(1, [fact]), cofactor)
            return [steps.by_contradiction(goal, clash), nonzero]
        if sign and fact.formula.head == "==":
            return [rules.combine(about(rest, "=="), [(UNIT, fact)], scale=[sign])]
        if sign:
            return [rules.combine(about(rest, ">="), [], [Product(1, [fact])], [sign])]
    return _under_the_root(region, fact) if strict and len(polynomial.terms) == 1 else []


def _under_the_root(region: "Region", fact: Theorem) -> list[Theorem]:
    """sqrt(x) > 0 says that x > 0."""
    ((monomial, c),) = gap(fact.formula).terms.items()
    if [atom.head for atom in monomial] != ["sqrt"] or not (square := of_root(region, *monomial)):
        return []
    twice = Product(Fraction(c) ** -2, [fact, fact])
    return [rules.combine(relation(monomial[0].args[0], ">", 0), [(UNIT * -1, square)], [twice])]


def solution(region: "Region", fact: Theorem) -> dict[Term, Theorem]:
    """An equation, solved for a variable or an opaque atom, without a fraction if possible."""
    polynomial = gap(fact.formula)
    candidates = unknowns(polynomial) if fact.formula.head == "==" else ()
    options = {atom: parts for atom in candidates if (parts := linear_parts(polynomial, atom))}

    def preference(atom: Term) -> tuple[object, ...]:
        return options[atom][1].constant() is not None, atom.head != "integer", atom.order

    for atom in sorted(options, key=preference, reverse=True):
        rest, slope = options[atom]
        one_over = normal(ONE / slope.as_term())
        value = rest * one_over * -1
        is_of_its_sort = atom.head != "integer" or rules.fits(atom, value.as_term())
        is_apart = atom not in value.as_term().free
        if is_of_its_sort and is_apart and (inverse := region.axiom("reciprocal", slope.as_term())):
            zeros = [(one_over, fact), (of_atoms(atom) * -1, inverse)]
            return {atom: rules.combine(about(of_atoms(atom) - value, "=="), zeros)}
    return {}
