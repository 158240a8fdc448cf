"""What is always worth knowing about a finite product."""

from collections.abc import Iterator
from itertools import permutations
from typing import TYPE_CHECKING

from exactperc.kernel.logic.polynomials import normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term
from exactperc.prover.search.sums import axiom_at

if TYPE_CHECKING:
    from exactperc.prover.search.context import Context

_LONGEST_WRITTEN_OUT, _WIDEST_GAP = 100, 10


def facts_about(atom: Term, context: "Context") -> Iterator[Theorem | None]:
    _, low, high = atom.args
    if empty := axiom_at("product_empty", atom, context):
        yield empty
    elif normal(high - low).constant() in range(_LONGEST_WRITTEN_OUT):
        yield axiom_at("product_last", atom, context)


def between_neighbours(known: list[Term], context: "Context") -> Iterator[Theorem | None]:
    """Take the last factor off a product whose range passes a little beyond another's."""
    products = [atom for atom in known if atom.head == "product"][: 2 * _WIDEST_GAP]
    for wide, narrow in permutations(products, 2):
        beyond = normal(wide.args[2] - narrow.args[2]).constant()
        if wide.args[:2] == narrow.args[:2] and beyond in range(1, _WIDEST_GAP):
            yield axiom_at("product_last", wide, context)
