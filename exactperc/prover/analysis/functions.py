"""For large x, each function of a term equals something simpler."""

from contextlib import suppress

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, canonical, normal, total
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import LIMITS, ONE, PI, ZERO, Term, is_integer, lift, relation
from exactperc.prover import steps
from exactperc.prover.algebra.monomials import atoms
from exactperc.prover.analysis import counting, integrals, nested, series
from exactperc.prover.analysis.expansions import Expander, Parts, positive_factor
from exactperc.prover.analysis.horizon import X, coefficients
from exactperc.prover.analysis.laws import (
    chain,
    exp,
    follows,
    log,
    nonzero,
    same,
    shown,
    sqrt,
)
from exactperc.prover.analysis.taylor import T, flatness
from exactperc.prover.hypergeometric.shifts import is_factorial
from exactperc.prover.steps import Stuck, with_argument

_DEFINED = ("sinh", "cosh", "tanh", "sigmoid", "Max", "Min")
_SMOOTH = ("exp", "sin", "cos", "atan", "erf", "acos")
_SINGULAR_AT_ZERO = ("/", "log", "sqrt")


def step(expander: Expander, atom: Term) -> Theorem:
    head, u = atom.head, atom.args[-1]
    if head == "call" or (head == "log" and is_factorial(u)):
        return counting.step(expander, atom)
    if head in _DEFINED:
        return steps.instance(rules.axiom(f"{head}_definition"), atom.args)
    if head in (*_SMOOTH, *_SINGULAR_AT_ZERO):
        small = [part for part in atoms(normal(u)) if part in expander.small]
        centre = canonical(u - small[0]) if small else X
        if centre is ONE or (head in _SMOOTH and X not in centre.free):
            return _taylor(expander, atom, centre, small[0])
    match head:
        case "/" | "log" | "sqrt":
            return _of_leading(expander, atom, u)
        case "exp":
            return _exp(expander, atom, expander.parts(u))
        case "sin" | "cos":
            with suppress(Stuck):
                return _at_finite(expander, atom, expander.parts(u))
            return expander.estimate(atom, ZERO, ONE)
        case "atan" | "erf" | "acos":
            parts = expander.parts(u)
            return (_at_infinite if parts.large else _at_finite)(expander, atom, parts)
        case "abs" | "sign":
            return _by_sign(expander, atom, u)
        case "floor":
            return _floor(expander, atom, u)
        case "^":
            return _power(expander, atom, *atom.args)
        case "integral":
            return _integral(expander, atom)
        case "sum" | "product":
            return series.step(expander, atom)
        case _ if head in LIMITS:
            return nested.value(expander.context, atom)
        case "diff":
            return expander.conclusion(rules.differentiate(atom))
    raise Stuck(relation(atom, "==", atom), remark=f"the growth of {head} is not known")


def _taylor(expander: Expander, atom: Term, centre: Term, w: Term) -> Theorem:
    function = Term(atom.head, *atom.args[:-1], centre + T)
    radius = (ONE - centre**2) / 2 if atom.head == "acos" else ONE
    flat = flatness(expander.constants, function, radius, expander.order)
    positive, law = expander.horizon.witness(flat)
    near = expander.horizon.within(expander.vanishing.of(normal(w)), positive)
    estimate = expander.estimated(steps.instance(law, [w], near))
    expander.taylor_errors.add(estimate.formula.args[1].args[0].args[0])
    found = expander.expansion(estimate.formula.args[1])
    value = coefficients(found.remainder).get((), Polynomial())
    meaning = expander.named_small(found.remainder - value)
    goal = relation(atom, "==", value.as_term() + meaning.formula.args[0])
    return rules.combine(goal, [(UNIT, estimate), *found.zeros, (UNIT * -1, meaning)])


def _of_leading(expander: Expander, atom: Term, u: Term) -> Theorem:
    leading = expander.leading(u)
    c, m, v, fact, _ = leading
    if atom.head == "/":
        value = Term("*", ONE / c, expander.scale(-m), ONE / v)
        known = expander.constant_nonzero(c), positive_factor(leading)
        last = follows(expander.context, relation(fact.formula.args[0], "!=", 0), fact, *known)
    else:
        known = expander.constants.positive(c), positive_factor(leading)
        last = expander.positive(u)
        if atom.head == "log":
            value = Term("+", log(c), m, log(v))
        else:
            value = Term("*", sqrt(c), expander.scale(m / 2), sqrt(v))
    return follows(expander.context, relation(atom, "==", value), fact, *known, last)


def _finite_part(expander: Expander, parts: Parts) -> tuple[Term, Theorem]:
    """c + w with a small atom w, and that the term is this plus what is large or bounded."""
    meaning = expander.named_small(parts.small)
    finite = parts.constant.as_term() + meaning.formula.args[0]
    whole = Term("+", parts.large.as_term(), parts.bounded.as_term(), finite)
    goal = relation(parts.fact.formula.args[0], "==", whole)
    return finite, rules.combine(goal, [(UNIT, parts.fact), (UNIT * -1, meaning)])


def _at_finite(expander: Expander, atom: Term, parts: Parts) -> Theorem:
    if parts.large or parts.bounded:
        raise expander.unsettled(parts.bounded)
    return with_argument(atom, 0, _finite_part(expander, parts)[1])


def _exp(expander: Expander, atom: Term, parts: Parts) -> Theorem:
    if parts.bounded:
        raise expander.unsettled(parts.bounded)
    finite, equal = _finite_part(expander, parts)
    # In an exponent, log x stands for itself and not for exp(log log x).
    zeros, terms = [(UNIT, equal)], []
    for (scale,), c in coefficients(parts.large).items():
        if (expander.depth(scale.args[0]) or 0) > 1:
            scale = scale.args[0].args[0]
            zeros.append((c * -1, expander.as_scale(scale)))
        terms.append(c * normal(scale))
    exponent = total(terms).as_term()
    expander.scale(exponent)
    equal = rules.combine(relation(atom.args[0], "==", exponent + finite), zeros)
    split = steps.instance(rules.axiom("exp_add"), [exponent, finite])
    if not normal(finite):
        return with_argument(atom, 0, equal)
    return chain(with_argument(atom, 0, equal), split)


def _at_infinite(expander: Expander, atom: Term, parts: Parts) -> Theorem:
    context, (u,) = expander.context, atom.args
    side, positive = expander.sign(u)
    if side < 0:
        opposite = canonical(-u)
        odd = relation(Term(atom.head, -opposite), "==", -Term(atom.head, opposite))
        law = follows(context, odd)
        return chain(same(atom, odd.args[0]), law)
    if atom.head == "erf":
        tail = exp(-(u**2)) / sqrt(PI) / u
        return expander.estimate(atom, ONE - tail, tail / u / u, positive)
    small = Term("atan", ONE / u)
    law = follows(context, relation(small, "==", PI / 2 - atom), positive)
    return rules.combine(relation(atom, "==", PI / 2 - small), [(UNIT, law)])


def _by_sign(expander: Expander, atom: Term, u: Term) -> Theorem:
    try:
        side, fact = expander.sign(u)
    except Stuck:
        if atom.head == "sign":
            raise
        return expander.estimate(atom, ZERO, u)
    name = f"{atom.head}_{'positive' if side > 0 else 'negative'}"
    law = steps.instance(rules.axiom(name), [u])
    return rules.detach(law, steps.restated(fact, law.formula.args[0]))


def _floor(expander: Expander, atom: Term, u: Term) -> Theorem:
    """Its value if it settles on one, and otherwise within 1 of its argument."""
    parts = expander.parts(u)
    number = parts.constant.constant()
    for n in () if parts.large or number is None else (number // 1, number // 1 - 1):
        with suppress(Stuck):
            ends = relation(n, "<=", u), relation(u, "<", lift(n) + 1)
            given = [expander.holds(end) for end in ends]
            return follows(expander.context, relation(atom, "==", n), *given)
    return expander.estimate(atom, u, ONE)


def _power(expander: Expander, atom: Term, base: Term, n: Term) -> Theorem:
    context = expander.context
    if n.head == "number" and is_integer(n):
        n = lift(-n.label)
        premise = nonzero(base, *expander.sign(base))
        law = follows(context, relation(base**-n, "==", ONE / base**n), premise)
        return chain(same(atom, law.formula.args[0]), law)
    with suppress(Stuck):
        positive = (expander if X in base.free else expander.constants).positive(base)
        return steps.instance(rules.axiom("power_real"), [base, n], positive)
    if X in base.free or not is_integer(n):
        raise Stuck(relation(base, ">", 0))
    # Only the size of the power is then known. The last radius is below 1 if the base's size is.
    sign = expander.constants.sign(base)
    radius = canonical(-base if sign else (base**2 + 1) / 2)
    ends = shown(context, -radius, "<=", base), shown(context, base, "<=", radius)
    natural = expander.holds(relation(n, ">=", 0))
    return expander.estimate(atom, ZERO, radius**n, natural, *ends)


def _integral(expander: Expander, atom: Term) -> Theorem:
    _, low, high = atom.args
    orders = (relation(low, "<=", high), relation(high, "<=", low))
    for order in orders:
        with suppress(Stuck):
            ordered = expander.holds(order)
            break
    else:
        raise Stuck(orders[0])
    return integrals.evaluated(expander.context.plus(ordered), atom)
