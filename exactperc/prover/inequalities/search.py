"""The order in which the ways of proving an inequality are tried."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import gap
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import FALSE, Term
from exactperc.prover.algebra.monomials import atoms, degree
from exactperc.prover.inequalities import (
    algebraic,
    bounds,
    cases,
    effort,
    logarithms,
    pieces,
    slopes,
    variables,
)
from exactperc.prover.inequalities.clearing import cleared, root_of
from exactperc.prover.inequalities.intervals import Box
from exactperc.prover.inequalities.region import Region, Strategy, above_zero
from exactperc.prover.inequalities.rewriting import rewritten
from exactperc.prover.inequalities.samples import is_opaque, unknowns
from exactperc.prover.steps import Stuck


def search(region: Region, goal: Term) -> Theorem | None:
    polynomial, strict = gap(goal), rules.is_strict(goal)
    value = polynomial.constant()
    if value is not None and (value > 0 or not (value or strict)):
        return rules.combine(goal, products=[Product(value)] if value else [])
    if (reduction := rewritten(region, polynomial)).zeros:
        proof = region.prove(above_zero(reduction.remainder, strict=strict))
        return proof and reduction.to(goal, proof)
    if not region.samples.allow(polynomial, strict=strict):
        return None
    if not region.samples.size and (clash := region.linearly(FALSE)):
        return rules.absurd(clash, goal)
    if proof := algebraic.plainly(region, goal):
        return proof
    if (reduction := cleared(region, polynomial)).zeros:
        proof = region.prove(above_zero(reduction.remainder, strict=strict))
        return proof and reduction.to(goal, proof)
    if all(map(_is_linear, [goal, *(fact.formula for fact in region.facts)])):
        return None  # adding facts up would have found it
    return next(filter(None, (_attempt(s, region, goal) for s in _strategies(region, goal))), None)


def _is_linear(formula: Term) -> bool:
    is_plain = all(atom.head == "real" for atom in atoms(gap(formula)))
    return is_plain and degree(gap(formula)) <= 1 and formula.head != "!="


def _by_computing(region: Region, goal: Term) -> Theorem | None:
    return None if unknowns(gap(goal)) else Box(region).prove(goal)


def _attempt(strategy: Strategy, region: Region, goal: Term) -> Theorem | None:
    with suppress(Stuck):
        return strategy(region, goal)
    return None


def _by_calculus(region: Region, goal: Term) -> Theorem | None:
    """Any of these can lead far astray, so they take turns."""
    has_roots = any(map(root_of, _functions_in(goal)))
    strategies: list[Strategy] = [
        logarithms.by_log,
        *[algebraic.by_squaring] * has_roots,
        *(slopes.by_slope, cases.by_sign_of_a_factor, pieces.by_cutting),
        *(variables.from_infinity, logarithms.by_log_in_cases),
    ]
    return effort.first_to_succeed(partial(_attempt, s, region, goal) for s in strategies)


def _by_fewer_facts(region: Region, goal: Term) -> Theorem | None:
    """Facts on exp or log, which cases leave behind, are a burden where the goal holds without."""
    plain = [fact for fact in region.facts if not _functions_in(fact.formula)]
    if len(plain) == len(region.facts) or not (wider := region.keeping(plain)).samples.size:
        return None
    return wider.prove(goal)


def _functions_in(formula: Term) -> list[Term]:
    return [atom for atom in atoms(gap(formula)) if atom.free and not is_opaque(atom)]


def _strategies(region: Region, goal: Term) -> Iterator[Strategy]:
    yield from (_by_computing, algebraic.by_signs)
    if cases.open_question(region, goal):
        yield cases.by_cases
        return
    if algebraic.has_signed_factor(region, goal):
        yield algebraic.by_factors
        return
    yield algebraic.in_one_atom
    if "aside" in region.spent:  # it would only be good to know, so it must come cheaply
        yield from (algebraic.by_products, bounds.by_rounding)
        return
    yield from (_by_fewer_facts, bounds.by_known_bound)
    varying = _functions_in(goal)
    is_algebraic = all(map(root_of, varying))
    if is_algebraic or algebraic.needs_no_calculus(region, goal):
        yield from (algebraic.by_squaring, algebraic.by_products, bounds.by_rounding)
        yield algebraic.by_squares
    if is_algebraic:
        yield from (cases.by_sign_of_a_factor, cases.by_boundary)
        if varying or not (region.spent or degree(gap(goal)) == 1):
            yield from (pieces.by_intervals, slopes.by_slope)
    else:
        yield from (variables.by_inverse, logarithms.by_exp, pieces.by_intervals, _by_calculus)
    yield from (cases.by_contraposition, cases.by_least_integer)
