"""Works out an integral: the kernel differentiates a proposed antiderivative."""

from contextlib import suppress
from functools import partial

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, canonical, gap, normal
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.substitution import opened
from exactperc.kernel.logic.terms import LIMITS, ONE, PI, Term, lift, relation, subterms
from exactperc.prover import steps
from exactperc.prover.algebra.monomials import all_atoms
from exactperc.prover.analysis.antiderivatives import Integrator
from exactperc.prover.analysis.constants import Constants
from exactperc.prover.analysis.laws import chain, exp, follows, same, sqrt
from exactperc.prover.inequalities import inequality
from exactperc.prover.rewriting.comparing import by_rewriting
from exactperc.prover.rewriting.rewriter import Rewriter
from exactperc.prover.rewriting.signs import SignedContext, signed
from exactperc.prover.rewriting.summands import replaced
from exactperc.prover.search.context import Context
from exactperc.prover.search.convergence import facts_about, with_value
from exactperc.prover.steps import Stuck, alike

_HOLE = Term("real", label="_y")
_WITH_CORNERS = ("abs", "Max", "Min")


def without_integrals(context: Context, goal: Term) -> Theorem:
    difference = gap(goal).as_term()
    equal = worked_out(context, difference)
    if equal.formula.args[1] is difference:
        raise Stuck(goal)
    simpler = relation(equal.formula.args[1], goal.head.replace("<", ">"), 0)
    simplest = Constants(context).simplified(gap(simpler))
    tails = [] if goal.head == "==" else _tail_bounds(context, simplest.remainder)
    proof = compared(context.plus(*tails), steps.about(simplest.remainder, simpler.head))
    zeros = [(UNIT, equal), *simplest.zeros]
    if goal.head == "!=":
        zero = rules.assume(steps.opposite(goal))
        opposite = [(UNIT, zero), *((factor * -1, fact) for factor, fact in zeros)]
        clash = steps.contradiction(proof, rules.combine(steps.opposite(proof.formula), opposite))
        return steps.by_contradiction(goal, clash)
    if goal.head == "==":
        return rules.combine(goal, [*zeros, (UNIT, proof)])
    return rules.combine(goal, zeros, [Product(1, [proof])])


def _tail_bounds(context: Context, polynomial: Polynomial) -> list[Theorem]:
    """Mills's bounds on each value of erf, in the same terms as the goal."""
    found = []
    for erf in (atom for atom in all_atoms(polynomial) if atom.head == "erf"):
        u = erf.args[0]
        bell = exp(-(u**2)) / sqrt(PI)
        lower = Term("*", lift(2), u, bell) / (ONE + lift(2) * u**2)
        for comparison, bound in (("<=", exp(-(u**2))), ("<=", bell / u), (">=", lower)):
            found.append(context.recall(relation(ONE - erf, comparison, bound)))
    return list(map(Rewriter(signed(context)).fact, filter(None, found)))


def compared(context: Context, goal: Term) -> Theorem:
    with suppress(Stuck):
        return by_rewriting(context, goal)
    return inequality(context, goal)


def worked_out(context: Context, term: Term) -> Theorem:
    """The term equals itself with each integral, and each known limit, replaced by its value."""
    proof = same(term, term)
    while equal := next(filter(None, (_value(context, a) for a in all_atoms(normal(term)))), None):
        atom = canonical(equal.formula.args[0])
        step = alike(Term("bind", _HOLE, replaced(canonical(term), atom, _HOLE)), equal)
        proof, term = chain(proof, step), step.formula.args[1]
    return proof


def _value(context: Context, atom: Term) -> Theorem | None:
    if atom.head == "integral":
        return evaluated(context, atom)
    known = facts_about(atom, context) if atom.head in LIMITS else ()
    return next((fact for fact in known if gap(fact.formula)), None)


def evaluated(context: Context, integral: Term) -> Theorem:
    """The integral equals the difference of an antiderivative at its ends."""
    context, (_, a, b) = signed(context), integral.args
    for low, high in ((a, b), (b, a)):
        if ordered := context.establish(relation(low, "<=", high)):
            return _by_antiderivative(context, integral, ordered)
    with suppress(Stuck):
        return _by_antiderivative(context, integral, None)
    # Both orders must lead to one formula.
    proofs = {}
    for side, order in ((relation(a, "<=", b),) * 2, (relation(a, ">", b), relation(b, "<=", a))):
        ordered = steps.restated(rules.assume(side), order)
        proofs[side] = _by_antiderivative(context.plus(ordered), integral, ordered)
    if len({proof.formula for proof in proofs.values()}) > 1:
        raise Stuck(relation(a, "<=", b))
    return steps.split(relation(a, "<=", b), lambda case: proofs[case.formula])


def _by_antiderivative(context: SignedContext, integral: Term, ordered: Theorem | None) -> Theorem:
    function, a, b = integral.args
    t, integrand = opened(function, context.variables | integral.free)
    between, inside = rules.assume(relation((t - a) * (t - b), "<=", 0)), context
    if ordered:
        low, high = ordered.formula.args
        within = steps.restated(between, relation((t - low) * (t - high), "<=", 0))
        ends = (relation(t - low, ">=", 0), relation(high - t, ">=", 0))
        inside = context.plus(*(follows(context, end, ordered, within) for end in ends))
    inner = worked_out(inside, integrand)
    has_corners = any(part.head in _WITH_CORNERS for part in subterms(integrand))
    if has_corners and (smooth := Rewriter(inside).equation(inner.formula.args[1])):
        inner = chain(inner, smooth)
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
