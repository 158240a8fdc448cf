"""Works out an integral: the kernel differentiates a proposed antiderivative."""

from contextlib import suppress
from functools import partial

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, gap, normal
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.substitution import opened
from exactperc.kernel.logic.terms import Term, relation
from exactperc.prover import steps
from exactperc.prover.algebra.monomials import all_atoms
from exactperc.prover.analysis.antiderivatives import Integrator
from exactperc.prover.analysis.constants import Constants
from exactperc.prover.analysis.laws import alike, chain, follows, same
from exactperc.prover.inequalities import inequality
from exactperc.prover.rewriting.comparing import by_rewriting
from exactperc.prover.rewriting.signs import signed
from exactperc.prover.rewriting.summands import replaced
from exactperc.prover.search.context import Context
from exactperc.prover.search.convergence import with_value
from exactperc.prover.steps import Stuck

_HOLE = Term("real", label="_y")


def without_integrals(context: Context, goal: Term) -> Theorem:
    difference = gap(goal).as_term()
    equal = worked_out(context, difference)
    if equal.formula.args[1] is difference:
        raise Stuck(goal)
    simpler = relation(equal.formula.args[1], goal.head.replace("<", ">"), 0)
    simplest = Constants(context).simplified(gap(simpler))
    proof = compared(context, steps.about(simplest.remainder, simpler.head))
    zeros = [(UNIT, equal), *simplest.zeros]
    if goal.head == "!=":
        zero = rules.assume(steps.opposite(goal))
        opposite = [(UNIT, zero), *((factor * -1, fact) for factor, fact in zeros)]
        clash = steps.contradiction(proof, rules.combine(steps.opposite(proof.formula), opposite))
        return steps.by_contradiction(goal, clash)
    if goal.head == "==":
        return rules.combine(goal, [*zeros, (UNIT, proof)])
    return rules.combine(goal, zeros, [Product(1, [proof])])


def compared(context: Context, goal: Term) -> Theorem:
    with suppress(Stuck):
        return by_rewriting(context, goal)
    return inequality(context, goal)


def worked_out(context: Context, term: Term) -> Theorem:
    """The term equals itself with each integral replaced by its value."""
    proof = same(term, term)
    while atom := next((a for a in all_atoms(normal(term)) if a.head == "integral"), None):
        shape = Term("bind", _HOLE, replaced(normal(term).as_term(), atom, _HOLE))
        step = alike(shape, evaluated(context, atom))
        proof, term = chain(proof, step), step.formula.args[1]
    return proof


def evaluated(context: Context, integral: Term) -> Theorem:
    """The integral equals the difference of an antiderivative at its ends."""
    context, (function, a, b) = signed(context), integral.args
    t, integrand = opened(function, context.variables | integral.free)
    between = rules.assume(relation((t - a) * (t - b), "<=", 0))
    inside = context
    for low, high in ((a, b), (b, a)):
        if ordered := context.establish(relation(low, "<=", high)):
            within = steps.restated(between, relation((t - low) * (t - high), "<=", 0))
            ends = (relation(t - low, ">=", 0), relation(high - t, ">=", 0))
            inside = context.plus(*(follows(context, end, ordered, within) for end in ends))
            break
    inner = worked_out(inside, integrand)
    antiderivative = Integrator(t, partial(_is_negative, inside)).of(inner.formula.args[1])
    slope = Term("diff", Term("bind", t, antiderivative), t)
    law = rules.differentiate(slope, with_existence=True)
    while law.formula.head == "implies":
        premise = law.formula.args[0]
        law = rules.detach(law, inside.establish(premise) or inside.prove(premise, inequality))
    equal = compared(inside, relation(law.formula.args[1], "==", inner.formula.args[1]))
    equal = rules.combine(
        relation(law.formula.args[1], "==", integrand), [(UNIT, equal), (UNIT * -1, inner)]
    )
    each = with_value(law, equal, Term("converges", slope, integrand))
    each = rules.generalize(t, rules.discharge(between.formula, each))
    functions = [Term("bind", t, body) for body in (antiderivative, integrand)]
    theorem = steps.instance(rules.axiom("fundamental_theorem"), [*functions, a, b])
    found = rules.detach(theorem, rules.restate(each, theorem.formula.args[0]))
    return chain(same(integral, found.formula.args[0]), found)


def _is_negative(context: Context, term: Term) -> bool:
    return bool(
        not context.establish(relation(term, ">", 0)) and context.establish(relation(term, "<", 0))
    )
