"""Comparing two sides by their logarithms, or by their exponentials."""

from collections.abc import Iterator
from fractions import Fraction
from math import lcm

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, gap, of_atoms
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import Term, relation
from exactperc.prover import steps
from exactperc.prover.algebra.monomials import atoms, coefficients
from exactperc.prover.inequalities.clearing import LARGEST_MULTIPLE, root_of
from exactperc.prover.inequalities.region import Region, above_zero, required
from exactperc.prover.inequalities.samples import is_opaque


def _sides(region: Region, goal: Term) -> Iterator[tuple[Polynomial, Polynomial]]:
    """The gap as high - low, where an exponential is a factor of one, and not in the other."""
    for atom in atoms(gap(goal)):
        if atom.head == "exp" and atom.free and not root_of(atom):
            rest, *between, _ = coefficients(gap(goal), atom)
            if rest and not any(between):
                for high in (rest, gap(goal) - rest):
                    if region.samples.allow(high) and region.samples.size:
                        yield high, high - gap(goal)


def _compared(region: Region, goal: Term, high: Polynomial, low: Polynomial) -> Theorem | None:
    a, b = low.as_term(), high.as_term()
    of_a = region.axiom("exp_log", a)
    of_b = of_a and region.axiom("exp_log", b)
    comparison = "<" if rules.is_strict(goal) else "<="
    exp_a, exp_b = (Term("exp", Term("log", x)) for x in (a, b))
    if of_a and of_b and (order := region.after("log").law(exp_a, comparison, exp_b)):
        return rules.combine(goal, [(UNIT, of_a), (UNIT * -1, of_b)], [Product(1, [order])])
    return None


def by_log(region: Region, goal: Term) -> Theorem | None:
    if region.spent[-1:] == ("exp",) or region.spent.count("log") > 1:
        return None
    for high, low in _sides(region, goal):
        if region.samples.allow(low) and (sign := region.positive(high)):
            return (
                _compared(region, goal, high, low)
                if region.positive(low)
                else _in_cases(region, goal, sign)
            )
    return None


def by_log_in_cases(region: Region, goal: Term) -> Theorem | None:
    """For a lower side that changes sign."""
    for high, low in _sides(region, goal) if {"log", "exp"}.isdisjoint(region.spent) else ():
        if not region.samples.allow(low) and (sign := region.positive(high)):
            return _in_cases(region, goal, sign)
    return None


def _in_cases(region: Region, goal: Term, high: Theorem) -> Theorem:
    """The lower side has a logarithm only where it is positive. Elsewhere the goal is plain."""
    low = gap(high.formula) - gap(goal)

    def branch(side: Theorem) -> Theorem:
        if side.formula.head == ">":
            return required(_compared(region.plus(side), goal, gap(high.formula), low))
        return rules.combine(goal, products=[Product(1, [high]), Product(1, [side])])

    return steps.split(above_zero(low, strict=True), branch)


def by_exp(region: Region, goal: Term) -> Theorem | None:
    """A sum of logarithms is the logarithm of a product, which may be algebraic."""
    terms = gap(goal).terms
    logs = {m: c for m, c in terms.items() if len(m) == 1 and m[0].head == "log"}
    inside = {a for m in logs for a in atoms(gap(relation(m[0].args[0], ">", 0)))}
    others = Polynomial((m, c) for m, c in terms.items() if m not in logs)
    is_tidy = all(Term("exp", of_atoms(*m).as_term()) in inside for m in others.terms)
    is_simpler = is_tidy and not (others and "log" in region.spent)
    # The argument of a logarithm, once it is out in the open, may be replaced by a bound.
    has_bounds = any(atom.args and is_opaque(atom) for atom in inside)
    if not logs or not (is_simpler or has_bounds) or "exp" in region.spent:
        return None
    scale = lcm(*(c.denominator for c in logs.values()))
    if max(abs(Fraction(c)) for c in logs.values()) * scale > LARGEST_MULTIPLE:
        return None
    x, comparison = (gap(goal) * scale).as_term(), ">" if rules.is_strict(goal) else ">="
    raised = region.after("exp").prove(relation(Term("exp", x), comparison, 1))
    lowered = raised and next(
        region.laws(Term("implies", raised.formula, relation(x, comparison, 0)), lambda _: raised),
        None,
    )
    return lowered and rules.combine(goal, products=[Product(Fraction(1, scale), [lowered])])
