"""Puts nested sums in one order, which depends only on how their indices are joined.

A sum of products of sums is one sum over several indices. The index that looks least, by the
factors in which it stands, goes outermost; the sums inside it are then ordered in the same way.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, canonical, normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import applied, substitute
from exactperc.kernel.logic.terms import Term, between, relation
from exactperc.prover.rewriting.signs import SignedContext
from exactperc.prover.search.sums import sum_of

_MOST_INDICES = 7


@dataclass(eq=False)
class Nest:
    """A sum over `index` of the product of the factors and of the inner nests."""

    index: Term
    bounds: tuple[Term, ...]
    factors: list[Term]
    inner: list["Nest"]

    def all(self) -> list["Nest"]:
        return [self, *(nest for child in self.inner for nest in child.all())]

    def body(self, leaving: "Nest | None" = None) -> Term:
        parts = [*self.factors, *(nest.term() for nest in self.inner if nest is not leaving)]
        return Term("*", UNIT.as_term(), UNIT.as_term(), *parts)

    def term(self) -> Term:
        return sum_of(self.body(), self.index, *self.bounds)


def reordered(context: SignedContext, atom: Term) -> Theorem | None:
    """The sum, with its least index outermost; None if it is there already."""
    nest = _nest(atom, [])
    if not nest.inner or len(nest.all()) > _MOST_INDICES:
        return None
    looks = _looks(nest.all())
    least = min(nest.all(), key=lambda other: looks[other.index])
    return None if least is nest else _raised(context, nest, least)[1]


def other_orders(context: SignedContext, atom: Term) -> Iterator[Theorem]:
    """The sum, with each of its other indices outermost."""
    nest = _nest(atom, [])
    others = nest.all()[1:_MOST_INDICES]
    return filter(None, (_raised(context, nest, other)[1] for other in others))


def _nest(atom: Term, indices: list[Term]) -> Nest:
    """A sum whose bounds depend on another index cannot move, and stays a factor."""
    index = Term("integer", label=f"@{len(indices)}")
    indices.append(index)
    (monomial,) = normal(applied(atom.args[0], index)).terms
    factors, inner = [], []
    for factor in monomial:
        if factor.head == "sum" and all(
            bound.free.isdisjoint(indices) for bound in factor.args[1:]
        ):
            inner.append(_nest(factor, indices))
        else:
            factors.append(factor)
    return Nest(index, atom.args[1:], factors, inner)


def _looks(nests: list[Nest]) -> dict[Term, int]:
    """Rank the indices by their bounds, and then repeatedly by the ranks of their neighbours."""
    factors = [factor for nest in nests for factor in nest.factors]
    keys: dict[Term, object] = {nest.index: [b.order for b in nest.bounds] for nest in nests}
    for _ in nests:
        ranks = _ranks(keys)
        if len(set(ranks.values())) == len(ranks):
            break
        names = {index: Term("integer", label=f"#{rank}") for index, rank in ranks.items()}
        for index in keys:
            seen = names | {index: Term("integer", label="#")}
            around = (canonical(substitute(f, seen)).order for f in factors if index in f.free)
            keys[index] = (ranks[index], sorted(around))
    return _ranks(keys)


def _ranks(keys: dict[Term, object]) -> dict[Term, int]:
    ordered = sorted(keys.values())  # type: ignore[type-var]
    return {index: ordered.index(key) for index, key in keys.items()}


def _raised(context: SignedContext, nest: Nest, target: Nest) -> tuple[Term, Theorem | None]:
    """The function of the target's index whose sum is the nest, and the theorem that says so."""
    child = next(inner for inner in nest.inner if any(other is target for other in inner.all()))
    rest, j, i = nest.body(leaving=child), nest.index, target.index
    zeros = []
    if child is target:
        body = child.body()
    else:
        body, equal = _raised(context, child, target)
        if not equal:
            return body, None
        change = rest * (equal.formula.args[0] - equal.formula.args[1])
        each = rules.combine(relation(change, "==", 0), [(normal(rest), equal)])
        for bound in reversed(between(nest.bounds[0], j, nest.bounds[1])):
            each = rules.discharge(bound, each)
        wanted = relation(sum_of(change, j, *nest.bounds), "==", 0)
        zeros.append(context.plus(rules.generalize(j, each)).recall(wanted))
    old = sum_of(sum_of(rest * body, i, *target.bounds), j, *nest.bounds)
    function = sum_of(rest * body, j, *nest.bounds)
    new = sum_of(function, i, *target.bounds)
    zeros.append(context.recall(relation(old, "==", new)))
    if not all(zeros):
        return function, None
    multiples = [(UNIT, zero) for zero in filter(None, zeros)]
    return function, rules.combine(relation(nest.term(), "==", new), multiples)
