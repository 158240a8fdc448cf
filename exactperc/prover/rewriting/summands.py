"""Guesses one summand whose sum is a given polynomial, to compare sums term by term."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.derivatives import derivative
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, by_order, gap, normal, total
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import fresh
from exactperc.kernel.logic.terms import ONE, Term, lift, relation, subterms
from exactperc.kernel.rejection import Rejected
from exactperc.prover.algebra.equations import Reduction
from exactperc.prover.algebra.monomials import atoms
from exactperc.prover.rewriting import nesting, relations
from exactperc.prover.rewriting.ranges import over, summand_of
from exactperc.prover.rewriting.rewriter import Rewriter
from exactperc.prover.rewriting.signs import Inside, is_index

_MOST_GIVEN_SUMS = 3


def guesses(
    rewriter: Rewriter, polynomial: Polynomial, equations: list[Theorem]
) -> Iterator[tuple[Reduction, Inside, Term]]:
    """Each is a form of the polynomial, a range, and a summand whose sum should equal that form."""
    # Within a summand, a sum that does not depend on the index is only a number.
    indices = sorted(filter(is_index, rewriter.context.variables), key=by_order)
    if not any(atom.free.issuperset(indices[-1:]) for atom in _sums(polynomial)):
        return
    given = [fact for fact in equations if _sums(gap(fact.formula))][:_MOST_GIVEN_SUMS]
    for form in _forms(rewriter, polynomial, given):
        for bounds in dict.fromkeys(atom.args[1:] for atom in _sums(form.remainder)):
            inside = rewriter.context.inside(*bounds)
            body, rest = summand_of(form.remainder, inside)
            if _sums(rest):
                continue
            if not rest:
                yield form, inside, body
            for weight in _weights(inside, given):
                # Each term takes its share of what stands outside the sum.
                shared = body + rest.as_term() * weight
                if rest and not form.zeros:
                    yield form, inside, shared
                if not form.zeros:
                    yield from ((form, inside, b) for b in _above_tangents(inside, shared, weight))


def _sums(polynomial: Polynomial) -> list[Term]:
    return [atom for atom in atoms(polynomial) if atom.head == "sum"]


def _weights(inside: Inside, given: list[Theorem]) -> Iterator[Term]:
    """Summands whose sum is 1."""
    _, low, high = over("sum", inside, ONE).args
    yield ONE / (high - low + 1)
    for fact in given:
        body, rest = summand_of(gap(fact.formula), inside)
        if whole := rest.constant():
            yield body / lift(-whole)


def _above_tangents(inside: Inside, body: Term, weight: Term) -> Iterator[Term]:
    """As for Jensen's inequality: less the tangent at an entry's mean, which adds up to 0."""
    entries = (
        part for part in subterms(body) if part.head == "entry" and inside.index in part.free
    )
    for entry in dict.fromkeys(entries):
        t = fresh(Term("real", label="_t"), body.free)
        mean = over("sum", inside, weight * entry)
        if entry not in subterms(weight):
            with suppress(Rejected):
                slope = derivative(
                    Term("diff", Term("bind", t, replaced(body, entry, t)), mean), set()
                )
                yield body - slope * (entry - mean)


def replaced(term: Term, old: Term, new: Term) -> Term:
    """Everywhere but under a binder."""
    if term is old or term.kind != "n" or not term.args:
        return new if term is old else term
    return Term(term.head, *(replaced(arg, old, new) for arg in term.args))


def _forms(rewriter: Rewriter, polynomial: Polynomial, given: list[Theorem]) -> Iterator[Reduction]:
    """Forms of the polynomial in which all its sums may have one range."""
    context, found = rewriter.context, _sums(polynomial)
    yield Reduction(polynomial)
    # A condition such as Sum(p[i], ...) == 1 may be needed on either side.
    for weights in product((0, 1, -1), repeat=len(given)):
        zeros = [(UNIT * w, fact) for w, fact in zip(weights, given, strict=True) if w]
        if zeros:
            yield Reduction(
                polynomial - total(factor * gap(f.formula) for factor, f in zeros), zeros
            )
    for atom in found:
        for law in nesting.other_orders(context, atom):
            yield relations.replacing({atom: law}, polynomial)
    ranges = dict.fromkeys(atom.args[1:] for atom in found)
    for how in (_cut_to, _shifted_to, partial(_shifted_to, backwards=True)) * (len(ranges) > 1):
        for target in ranges:
            laws = {a: how(rewriter, a, *target) for a in found if a.args[1:] != target}
            if all(laws.values()):
                yield relations.replacing({a: law for a, law in laws.items() if law}, polynomial)


def _cut_to(rewriter: Rewriter, atom: Term, low: Term, high: Term) -> Theorem | None:
    """The sum over this range, and what lies before and after it."""
    context, (function, first, last) = rewriter.context, atom.args
    before = relations.cut(context, atom, low - 1)
    after = relations.cut(context, Term("sum", function, low, last), high)
    if not (before and after):
        return None
    parts = [Term("sum", function, *ends) for ends in ((first, low - 1), (high + 1, last))]
    ends = [found.formula.args[1] if (found := rewriter.equation(part)) else part for part in parts]
    zeros = [(UNIT, fact) for fact in (before, after, *filter(None, map(rewriter.equation, parts)))]
    return rules.combine(
        relation(atom, "==", Term("+", Term("sum", function, low, high), *ends)), zeros
    )


def _shifted_to(
    rewriter: Rewriter, atom: Term, low: Term, high: Term, backwards: bool = False
) -> Theorem | None:
    _, first, last = atom.args
    if normal(last - first - (high - low)):
        return None
    offset = high + first if backwards else low - first
    return relations.moved(rewriter.context, atom, offset, backwards=backwards)
