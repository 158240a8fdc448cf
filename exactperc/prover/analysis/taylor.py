"""Taylor's theorem for a function of a small atom."""

from fractions import Fraction
from math import factorial

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.derivatives import derivative
from exactperc.kernel.logic.polynomials import canonical
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import ONE, ZERO, Term, lift, relation, statement
from exactperc.prover.analysis.constants import Constants
from exactperc.prover.analysis.horizon import some_positive
from exactperc.prover.analysis.laws import follows, needed, same, size

T = Term("real", label="_t")


def slope(term: Term, variable: Term) -> Term:
    return canonical(derivative(Term("diff", Term("bind", variable, term), variable), set()))


def flatness(constants: Constants, function: Term, radius: Term, order: int) -> Theorem:
    """Near t = 0, the function is within |t^order| of its Taylor polynomial of that order."""
    context, near = constants.context, [relation(-radius, "<", T), relation(T, "<", radius)]
    inside = context.plus(*map(rules.assume, near))
    slopes = [function]
    for _ in range(order):
        slopes.append(slope(slopes[-1], T))
    values = [canonical(substitute(each, {T: ZERO})) for each in slopes]
    # The error of the k-th derivative is flat to order - k, from the highest k down.
    flat, inner = None, ZERO
    for k in reversed(range(order)):
        terms = (
            Term("*", value, lift(Fraction(1, factorial(j))), T**j if j else ONE)
            for j, value in enumerate(values[k:])
        )
        error = slopes[k] - Term("+", *terms)
        start = same(substitute(error, {T: ZERO}), ZERO)
        point = Term("diff", Term("bind", T, error), T if flat else ZERO)
        law = needed(
            (inside if flat else context).apply(rules.differentiate(point, with_existence=True))
        )
        law = rules.restate(law, Term("converges", point, inner))
        if flat:
            for bound in reversed(near):
                law = rules.discharge(bound, law)
            done = lift(order - k - 1)
            natural = rules.combine(relation(done, ">=", 0), products=[Product(done.label)])
            premises = natural, flat, constants.positive(radius), rules.generalize(T, law), start
            flat = follows(context, _is_flat(error, done + 1), *premises)
        else:
            flat = follows(context, _is_flat(error, ONE), law, start)
        flat, inner = rules.restate(flat, _is_flat(error, lift(order - k))), error
    return needed(flat)


def _is_flat(error: Term, order: Term) -> Term:
    small = relation(size(error), "<=", size(T**order))
    return some_positive(lambda d: statement([T], [relation(size(T), "<", d)], small))
