"""Partial sums and products for large x: in closed form, or close to the sum of a known series."""

from contextlib import suppress
from itertools import permutations, product

from exactperc.kernel.instances.closed_forms import BINOMIAL
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, canonical, normal, total
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import applied, substitute
from exactperc.kernel.logic.terms import ONE, ZERO, Term, lift, relation, subterms
from exactperc.prover.algebra.monomials import in_lowest_terms
from exactperc.prover.analysis import counting
from exactperc.prover.analysis.antiderivatives import power
from exactperc.prover.analysis.expansions import Expander
from exactperc.prover.analysis.horizon import X
from exactperc.prover.analysis.integrals import compared
from exactperc.prover.analysis.known_series import like
from exactperc.prover.analysis.laws import chain, log, needed, same
from exactperc.prover.hypergeometric.identities import irreducible_factors
from exactperc.prover.hypergeometric.summing import by_telescoping, closed_form
from exactperc.prover.hypergeometric.zeilberger import certificate
from exactperc.prover.rewriting import ranges, relations
from exactperc.prover.rewriting.fractions import together
from exactperc.prover.rewriting.rewriter import Rewriter
from exactperc.prover.rewriting.signs import SignedContext
from exactperc.prover.rewriting.summands import replaced
from exactperc.prover.search import sums
from exactperc.prover.steps import Stuck, alike

_END, _K = Term("integer", label="_n"), Term("integer", label="_j")
_HOLE = Term("real", label="_y")
_FURTHEST_SHIFT = 4


def summed(expander: Expander, term: Term) -> Theorem:
    """The term equals itself with its sums worked out as they are written.

    The normal form would part a sum such as that of 1/k - 1/(k + 1) into two with no closed form.
    """
    proof = same(term, term)
    for part in dict.fromkeys(subterms(term)):
        is_outermost = part.head == "sum" and part.free <= term.free
        if is_outermost and X in part.free and X not in part.args[0].free:
            with suppress(Stuck):
                shape = Term("bind", _HOLE, replaced(proof.formula.args[1], part, _HOLE))
                proof = chain(proof, alike(shape, step(expander, part)))
    return proof


def step(expander: Expander, atom: Term) -> Theorem:
    function, low, high = atom.args
    if (length := normal(high - low).constant()) is not None:
        name = f"{atom.head}_{'empty' if length < 0 else 'last'}"
        law = needed(sums.axiom_at(name, atom, expander.context))
        return chain(same(atom, law.formula.args[0]), law)
    term = applied(function, _K)
    is_row = term.head == "call" and term.args[0] is BINOMIAL and term.args[2] is _K
    if atom.head == "sum" and is_row and low is ZERO and _K not in term.args[1].free:
        return counting.start_of_row(expander, atom, term.args[1])
    harmonic = sums.sum_of(ONE / _K, _K, ONE, high)
    if canonical(harmonic) is canonical(atom):
        close = expander.estimate(harmonic, log(high), ONE, expander.holds(relation(high, ">=", 1)))
        return chain(same(atom, harmonic), close)
    for known in like(term, _K) if atom.head == "sum" and low is ZERO else ():
        written = sums.sum_of(known.term, _K, low, high)
        if canonical(written) is canonical(atom) and X not in known.term.free:
            given = map(expander.holds, [relation(high, ">=", 0), *known.conditions])
            close = expander.estimate(written, known.value, known.error(high), *given)
            return chain(same(atom, written), close)
    # The search runs with a plain integer for the end, and with some terms in the range.
    general = replaced(atom, expander.variable, _END)
    if X in general.free:
        raise Stuck(relation(atom, "==", atom))
    long = relation(general.args[2], ">=", general.args[1] + 2)
    context = expander.context.plus(rules.assume(long))
    found = _product(context, general) if atom.head == "product" else _sum(context, general)
    law = rules.generalize(_END, rules.discharge(long, found))
    law = expander.conclusion(rules.specialize(law, expander.variable))
    return chain(same(atom, law.formula.args[0]), law)


def _sum(context: SignedContext, atom: Term) -> Theorem:
    with suppress(Stuck):
        return closed_form(context, atom) or _telescoped(context, atom)
    return _by_known_series(context, atom)


def _by_known_series(context: SignedContext, atom: Term) -> Theorem:
    """The sum is a multiple of a known one, plus one that Gosper's algorithm can do."""
    function, low, high = atom.args
    summand, last = substitute(applied(function, _K), {_K: _K + low}), canonical(high - low)
    moved = sums.sum_of(summand, _K, ZERO, last)
    shift = needed(relations.moved(context, atom, -low, backwards=False))
    inside = context.plus(rules.assume(relation(_K, ">=", 0)))
    for known in like(summand, _K):
        found = certificate(inside, _K, [[summand, known.term]])
        if found and found.weights[0]:
            mine, theirs = in_lowest_terms(found.weights[0], found.weights[1] * -1)
            factor = theirs.as_term() / mine.as_term()
            rest = sums.sum_of(summand - factor * known.term, _K, ZERO, last)
            if equal := closed_form(context, rest) if normal(rest) else same(rest, ZERO):
                value = equal.formula.args[1] + (moved - rest)
                return rules.combine(relation(atom, "==", value), [(UNIT, shift), (UNIT, equal)])
    raise Stuck(relation(atom, "==", atom), remark="no closed form was found")


def _telescoped(context: SignedContext, atom: Term) -> Theorem:
    """A sum whose terms cancel with later ones, whatever functions they hold."""
    function, low, high = atom.args
    inside = context.inside(low, high)
    k, summand = inside.index, applied(function, inside.index)
    rewritten = Rewriter(inside.context).reduce(normal(summand)).remainder
    for form in (normal(summand), rewritten):
        if partial := _antidifference(form, k):
            difference = partial - substitute(partial, {k: k - 1})
            each = compared(inside.context, relation(summand, "==", difference))
            termwise = needed(ranges.alike(context, inside, each))
            ends = needed(sums.telescoped(Term("bind", k, partial), low, high, context))
            goal = relation(atom, "==", ends.formula.args[1])
            return rules.combine(goal, [(UNIT, termwise), (UNIT, ends)])
    raise Stuck(relation(atom, "==", atom), remark="no closed form was found")


def _antidifference(summand: Polynomial, k: Term) -> Term | None:
    """G with G(k) - G(k - 1) = summand, by moving each monomial back onto an earlier one."""
    parts = [ZERO, ZERO]
    while summand:
        for (late, early), shift in product(
            permutations(summand.terms, 2), range(1, _FURTHEST_SHIFT + 1)
        ):
            term = Polynomial([(late, summand.terms[late])]).as_term()
            moved = normal(substitute(term, {k: k - shift}))
            if list(moved.terms) == [early]:
                parts += [substitute(term, {k: k - j}) for j in range(shift)]
                summand += moved - normal(term)
                break
        else:
            return None
    return canonical(Term("+", *parts))


def _product(context: SignedContext, atom: Term) -> Theorem:
    """A product of a rational function whose factors cancel with later ones."""
    function, low, high = atom.args
    inside = context.inside(low, high)
    k, factor = inside.index, applied(function, inside.index)
    over = together(inside.context, normal(factor))
    logarithm = _logarithm(over.numerator)
    for reciprocal in over.reciprocals:
        logarithm -= _logarithm(normal(reciprocal.args[1]))
    logarithms = _antidifference(logarithm, k)
    if logarithms is None:
        raise Stuck(relation(atom, "==", atom), remark="no closed form was found")
    powers = normal(logarithms).terms.items()
    partial = Term("*", ONE, ONE, *(power(log_of.args[0], lift(c)) for (log_of,), c in powers))
    start, end = (substitute(partial, {k: place}) for place in (low - 1, high))
    return by_telescoping(context, relation(atom, "==", end / canonical(start)))


def _logarithm(polynomial: Polynomial) -> Polynomial:
    """As a sum over its factors. A constant factor is dropped, and the proof then fails."""
    found = irreducible_factors(polynomial)
    return total(normal(log(factor)) * times for factor, times in found.items())
