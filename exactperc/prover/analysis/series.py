"""Partial sums and products for large x: in closed form, or close to the sum of a known series."""

from contextlib import suppress
from itertools import permutations, product

from exactperc.kernel.instances.closed_forms import BINOMIAL
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, canonical, normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import applied, substitute
from exactperc.kernel.logic.terms import ZERO, Term, relation, subterms
from exactperc.prover.analysis import counting
from exactperc.prover.analysis.expansions import Expander
from exactperc.prover.analysis.horizon import X
from exactperc.prover.analysis.integrals import compared
from exactperc.prover.analysis.laws import alike, chain, needed, same
from exactperc.prover.hypergeometric.summing import closed_form
from exactperc.prover.rewriting import ranges
from exactperc.prover.rewriting.rewriter import Rewriter
from exactperc.prover.rewriting.signs import SignedContext
from exactperc.prover.rewriting.summands import replaced
from exactperc.prover.search import sums
from exactperc.prover.steps import Stuck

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
    return closed_form(context, atom) or _telescoped(context, atom)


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
    raise Stuck(relation(atom, "==", atom), remark="no closed form was found")
