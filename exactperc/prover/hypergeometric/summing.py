"""Proves an equation between hypergeometric sums and closed forms, from a certificate.

Let D(n) be the difference of the two sides. The certificate makes c_0 D(n) + ... + c_J D(n - J)
telescope, and what is left of it is an identity between single terms. So D vanishes by induction,
once c_0 is not zero and the first cases hold. With J = 0 no induction is needed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import (
    UNIT,
    Polynomial,
    by_order,
    gap,
    normal,
    of_atoms,
    total,
)
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import applied, fresh, substitute
from exactperc.kernel.logic.terms import ONE, ZERO, Term, relation
from exactperc.prover import steps
from exactperc.prover.algebra.monomials import atoms, in_lowest_terms, quotient, ratio
from exactperc.prover.hypergeometric.identities import (
    Quotients,
    Zeros,
    cancelled,
    identity,
    irreducible_factors,
)
from exactperc.prover.hypergeometric.zeilberger import Certificate, certificate
from exactperc.prover.rewriting import ranges
from exactperc.prover.rewriting.signs import SignedContext, signed
from exactperc.prover.search import moves, sums
from exactperc.prover.search.context import Context
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.items import Induction

_HIGHEST_ORDER, _MOST_FURTHER_CASES = 3, 2
_K = Term("integer", label="_k")


class Sum(NamedTuple):
    summand: Term  # in _K
    low: Term
    high: Term

    def at(self, n: Term, value: Term) -> "Sum":
        return Sum(*(substitute(part, {n: value}) for part in self))


def by_telescoping(context: Context, goal: Term) -> Theorem:
    if goal.head == "==":
        context, long_sums = signed(context), _sums_in(goal)
        for attempt in _attempts(context, goal, long_sums):
            with suppress(Stuck):
                return attempt()
    raise Stuck(goal)


def _attempts(
    context: SignedContext, goal: Term, long_sums: list[Sum]
) -> Iterator[Callable[[], Theorem]]:
    yield partial(identity, context, goal)
    if long_sums and (found := _certificate(context, [[each] for each in long_sums])):
        yield partial(_from_earlier, context, goal, [[each] for each in long_sums], found, [])
    if len(long_sums) == 1:
        yield partial(_from_plainer_sum, context, goal, *long_sums)
    for order in range(1, _HIGHEST_ORDER + 1 if long_sums else 2):
        for n in _variables(context, goal, long_sums):
            shifted = [[each.at(n, n - j) for j in range(order + 1)] for each in long_sums]
            found = _certificate(context, shifted) if long_sums else _of_products(context, goal, n)
            for further in range(_MOST_FURTHER_CASES + 1):
                if found:
                    yield partial(_by_induction, context, goal, n, shifted, found, order + further)


def _certificate(context: SignedContext, rows: list[list[Sum]]) -> Certificate | None:
    return certificate(context, _K, [[each.summand for each in row] for row in rows])


def _of_products(context: SignedContext, goal: Term, n: Term) -> Certificate | None:
    """The weights under which the terms that hold a product cancel between n and n - 1."""
    holding = (
        (monomial, c)
        for monomial, c in gap(goal).terms.items()
        if any(atom.head == "product" and n in atom.free for atom in monomial)
    )
    now = Polynomial(holding).as_term()
    before = substitute(now, {n: n - 1})
    here, there = map(Quotients(context, [now, before]).of, (now, before))
    first, second = in_lowest_terms(there.top * here.bottom, here.top * there.bottom * -1)
    return Certificate([first, second], []) if first else None


def _from_plainer_sum(context: SignedContext, goal: Term, whole: Sum) -> Theorem:
    """A sum with a polynomial factor is often a multiple of the sum without it, as a moment is.

    Its own recurrence would have a c_0 that vanishes somewhere.
    """
    monomial = next(iter(normal(whole.summand).terms), ())
    plain = whole._replace(
        summand=of_atoms(*(a for a in monomial if a.args and _K in a.free)).as_term()
    )
    found = _K in atoms(normal(whole.summand)) and _certificate(context, [[whole, plain]])
    telescoped = next(_telescoped(context, [whole, plain], found, 0), None) if found else None
    if not (found and telescoped and found.weights[1]):
        raise Stuck(goal)
    total_of_plain = sums.sum_of(plain.summand, _K, plain.low, plain.high)
    first, second = found.weights
    rest = (first * gap(goal) + second * normal(total_of_plain) - gap(telescoped.formula)).as_term()
    value = Quotients(context, [rest]).of(rest)
    top, bottom = (part.as_term() for part in in_lowest_terms(value.top, value.bottom * second))
    plainer = by_telescoping(context, relation(total_of_plain, "==", top / bottom))
    return _from_earlier(context, goal, [[whole, plain]], found, [plainer])


def closed_form(context: Context, atom: Term) -> Theorem | None:
    """A sum as a few single terms, if Gosper's algorithm finds that it has such a form."""
    context, whole = signed(context), Sum(applied(atom.args[0], _K), *atom.args[1:])
    found = _certificate(context, [[whole]])
    telescoped = next(_telescoped(context, [whole], found, 0), None) if found else None
    if not (found and telescoped):
        return None
    narrow, ends = telescoped.formula.args
    bounds = zip((whole.low, whole.high), narrow.args[1:], strict=True)
    left_out = [
        substitute(whole.summand, {_K: end}) for end, inner in bounds if normal(end - inner)
    ]
    goal = relation(atom, "==", Term("+", ends / found.weights[0].as_term(), ZERO, *left_out))
    with suppress(Stuck):
        return _from_earlier(context, goal, [[whole]], found, [])
    return None


def _sums_in(goal: Term) -> list[Sum]:
    """One for each range of symbolic length."""
    summands = defaultdict(list)
    for monomial, c in gap(goal).terms.items():
        long = (a for a in monomial if a.head == "sum" and atoms(normal(a.args[2] - a.args[1])))
        if atom := next(long, None):
            others = of_atoms(*quotient(monomial, (atom,)) or ())
            summands[atom.args[1:]].append(others * normal(applied(atom.args[0], _K)) * c)
    return [Sum(total(terms).as_term(), *bounds) for bounds, terms in summands.items()]


def _variables(context: Context, goal: Term, long_sums: list[Sum]) -> list[Term]:
    """Those that induction can start from. One in a bound comes first, as it leaves short sums."""
    bounds = frozenset[Term]().union(*(each.low.free | each.high.free for each in long_sums))
    usable = (v for v in goal.free if v.head == "integer" and moves.least_value(context, v))
    return sorted(usable, key=lambda variable: (variable not in bounds, by_order(variable)))


def _from_earlier(
    context: SignedContext,
    goal: Term,
    shifted: list[list[Sum]],
    found: Certificate,
    earlier: list[Theorem],
) -> Theorem:
    """The goal, from its cases at n - 1, ..., n - J."""
    first, *later = found.weights
    known: Zeros = [(weight * -1, fact) for weight, fact in zip(later, earlier, strict=True)]
    for i, row in enumerate(shifted):
        telescoped = next(_telescoped(context, row, found, i), None)
        if telescoped is None:
            raise Stuck(goal)
        known.append((UNIT, telescoped))
    difference, factors = goal.args[0] - goal.args[1], [*irreducible_factors(first).elements()]
    whole = Term("*", difference, ONE, *factors)
    scale = ratio(normal(Term("*", ONE, ONE, *factors)), first) or 1
    fact = identity(context, relation(whole, "==", 0), [(m * scale, f) for m, f in known])
    return steps.restated(cancelled(context, fact, difference, factors), goal)


def _telescoped(
    context: SignedContext, row: list[Sum], found: Certificate, i: int
) -> Iterator[Theorem]:
    """The weighted summands add up to G's ends, over the range that all share, or one a little
    narrower if G is not defined at an end."""
    low = max((each.low for each in row), key=lambda end: normal(end).terms.get((), 0))
    high = min((each.high for each in row), key=lambda end: normal(end).terms.get((), 0))
    weighted = Term(
        "+", ZERO, *(w.as_term() * s.summand for w, s in zip(found.weights, row, strict=True))
    )
    following = Term("bind", _K, substitute(found.antidifferences[i], {_K: _K + 1}))
    for start, end in ((low, high), (low, high - 1), (low + 1, high), (low + 1, high - 1)):
        inside = context.inside(start, end)
        k = inside.index
        with suppress(Stuck):
            if not (ends := sums.telescoped(following, start, end, context)):
                continue
            step = applied(following, k) - applied(following, k - 1)
            each = identity(inside.context, relation(substitute(weighted, {_K: k}), "==", step))
            if alike := ranges.alike(context, inside, each):
                whole = sums.sum_of(weighted, _K, start, end)
                goal = relation(whole, "==", ends.formula.args[1])
                yield rules.combine(goal, [(UNIT, alike), (UNIT, ends)])


def _by_induction(
    context: SignedContext,
    goal: Term,
    n: Term,
    shifted: list[list[Sum]],
    found: Certificate,
    cases: int,
) -> Theorem:
    """Strong induction on n, of which the first few `cases` are proved one by one."""
    start = moves.least_value(context, n) or ZERO
    # Facts about n become part of the claim, and those that make the goal defined are not needed.
    plain = [f for f in context.facts if n not in f.formula.free or _is_plain(f.formula)]
    bound = fresh(Term("integer", label="_m"), context.variables)
    within = rules.assume(relation(n, "<=", bound))

    def step(known: Context, goal: Term) -> Theorem:
        hypothesis = known.laws[-1]
        rest = SignedContext(known.theorems, [f for f in known.facts if f is not hypothesis])

        def from_case(index: int, here: SignedContext) -> Theorem:
            if index == cases:
                earlier = [here.apply(hypothesis, [n - j]) for j in range(1, len(found.weights))]
                if not all(earlier):
                    raise Stuck(goal)
                return _from_earlier(here, goal, shifted, found, [*filter(None, earlier)])
            # The general case comes first, since it is the one that may fail.
            return steps.split(
                relation(n, ">", start + index),
                lambda side: (
                    from_case(index + 1, here.plus(side))
                    if side.formula.head == ">"
                    else _at_value(here.plus(side), goal, n, start + index)
                ),
            )

        return from_case(0, rest)

    move = Induction(bound, normal(start - 1).as_term(), (n,))
    proof = moves.induction(
        SignedContext(context.theorems, [*plain, within]), goal, move, Context.close, step
    )
    general = rules.generalize(bound, rules.discharge(within.formula, proof))
    return steps.instance(general, [n], context.close(relation(n, "<=", n)))


def _is_plain(formula: Term) -> bool:
    return formula.is_comparison and not any(atom.args for atom in atoms(gap(formula)))


def _at_value(context: SignedContext, goal: Term, n: Term, value: Term) -> Theorem:
    value = normal(value).as_term()
    equal = context.close(relation(n, "==", value))
    instance = by_telescoping(context.plus(equal), substitute(goal, {n: value}))
    difference = steps.function_of(n, goal.args[0] - goal.args[1])
    same = steps.instance(rules.axiom("congruence"), [difference, n, value], equal)
    return rules.combine(goal, [(UNIT, same), (UNIT, instance)])
