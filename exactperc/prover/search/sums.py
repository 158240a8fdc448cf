"""What is always worth knowing about a finite sum."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import TYPE_CHECKING

from flint import fmpq_poly

from exactperc.exact.numbers import from_fmpq
from exactperc.kernel.logic.polynomials import normal, of_atoms, total
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import applied, opened, substitute
from exactperc.kernel.logic.terms import Term, between, lift, relation, subterms
from exactperc.prover.algebra.monomials import atoms, degree, divisible_part
from exactperc.prover.steps import function_of

if TYPE_CHECKING:
    from exactperc.prover.search.context import Context

_LONGEST_WRITTEN_OUT, _WIDEST_GAP, _HIGHEST_POWER = 300, 10, 100


def summand(atom: Term, avoid: Iterable[Term] = ()) -> tuple[Term, Term, list[Term]]:
    """The index, the summand, and the bounds on the index."""
    binder, low, high = atom.args
    index, body = opened(binder, atom.free.union(avoid))
    return index, body, between(low, index, high)


def sum_of(body: Term, index: Term, low: Term, high: Term) -> Term:
    return Term("sum", Term("bind", index, body), low, high)


def axiom_at(name: str, atom: Term, context: "Context") -> Theorem | None:
    index, body, _ = summand(atom)
    return context.axiom(name, f=function_of(index, body), m=atom.args[1], n=atom.args[2])


def facts_about(atom: Term, context: "Context") -> Iterator[Theorem | None]:
    _, low, high = atom.args
    if empty := axiom_at("sum_empty", atom, context):
        yield empty
        return
    index, body, _ = summand(atom)
    factors = atoms(normal(body))
    if closed_form := of_a_power(atom, context):
        yield closed_form
        return
    for delta in factors:
        if delta.head == "delta" and delta.args[0] is index and index not in delta.args[1].free:
            rest = divisible_part(normal(body), (delta,)).as_term()
            sifted = substitute(rest, {index: delta.args[1]})
            yield context.recall(relation(sum_of(delta * rest, index, low, high), "==", sifted))
    if offset := _offset(index, body):
        shifted = sum_of(
            substitute(body, {index: index - offset}), index, low + offset, high + offset
        )
        yield context.recall(relation(sum_of(body, index, low, high), "==", shifted))
    if normal(high - low).constant() in range(_LONGEST_WRITTEN_OUT):
        yield axiom_at("sum_last", atom, context)


def of_a_power(atom: Term, context: "Context") -> Theorem | None:
    """The closed form, if the summand is a power of the index."""
    index, body, _ = summand(atom)
    if atoms(normal(body)) not in ([], [index]) or degree(normal(body)) > _HIGHEST_POWER:
        return None
    f = Term("bind", index, _antidifference(index, degree(normal(body))))
    return telescoped(f, atom.args[1], atom.args[2], context)


def telescoped(function: Term, low: Term, high: Term, context: "Context") -> Theorem | None:
    """The sum of f(k) - f(k - 1)."""
    k, value = opened(function, low.free | high.free)
    differences = sum_of(value - applied(function, k - 1), k, low, high)
    ends = applied(function, high) - applied(function, low - 1)
    return context.recall(relation(differences, "==", ends))


def _offset(index: Term, body: Term) -> Term | None:
    """c, if the summand's functions take the index as index + c only, with c not 0."""
    functions = [part for part in subterms(body) if part.head in ("call", "entry")]
    args = [arg for function in functions for arg in function.args[1:] if index in arg.free]
    offsets = {normal(arg - index).constant() for arg in args}
    offset = offsets.pop() if len(offsets) == 1 else None
    return lift(offset) if offset else None


def _antidifference(k: Term, power: int) -> Term:
    """F with F(k) - F(k - 1) = k^power, from a Bernoulli polynomial."""
    shifted = fmpq_poly.bernoulli_poly(power + 1)(fmpq_poly([1, 1])) / (power + 1)
    return total(
        of_atoms(*[k] * i) * from_fmpq(c) for i, c in enumerate(shifted.coeffs())
    ).as_term()


def between_neighbours(known: list[Term], context: "Context") -> Iterator[Theorem | None]:
    """Peel an end off a sum whose range passes a little beyond another's."""
    families = defaultdict(list)
    for atom in known:
        if atom.head == "sum":
            families[atom.args[0]].append(atom)
    for family in families.values():
        for wide, narrow in permutations(family[: 2 * _WIDEST_GAP], 2):
            before = normal(narrow.args[1] - wide.args[1]).constant()
            after = normal(wide.args[2] - narrow.args[2]).constant()
            if before is not None and after in range(1, _WIDEST_GAP):
                yield axiom_at("sum_last", wide, context)
            elif before in range(1, _WIDEST_GAP) and after == 0:
                function, low, high = wide.args
                peeled = applied(function, low) + Term("sum", function, low + 1, high)
                yield context.recall(relation(wide, "==", peeled))
