"""Which names of a typed statement are integers, from where they stand."""

from collections.abc import Collection, Iterator
from itertools import combinations

from exactperc.errors import InputError
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.terms import Term, subterms

_INTEGERS_BY_HABIT = ("n", "N")


def integer_names(draft: list[Term], integers: Collection[str], reals: Collection[str]) -> set[str]:
    """`draft` holds the formulas as read with every free name real."""
    parts = [part for formula in draft for part in subterms(formula)]
    free = frozenset[Term]().union(*(formula.free for formula in draft))
    counts = [count for part in parts for count in _counts(part)]
    moving = {part.args[1].label for part in parts if part.head == "diff"}
    indices = {
        arg.label for part in parts if part.head == "delta" for arg in part.args if arg in free
    }
    found = {*integers, *({*_INTEGERS_BY_HABIT, *indices} - {*reals, *moving})}
    found |= {name.label for count in counts for name in _added(count) if name in free} - {*reals}
    for count in counts:
        for name in _multiplied(count):
            if name in free and name.label not in {*found, *reals}:
                raise InputError(
                    f"{show(count)} is a count, but {name.label} need not be an integer: give the "
                    f"count a name of its own with --given, or add --integer {name.label}"
                )
    return found


def _counts(term: Term) -> tuple[Term, ...]:
    """The arguments that must be integers."""
    if term.head == "diff":
        return term.args[2:]
    return term.args[1:] if term.head in ("sum", "product", "call", "entry") else ()


def _names(count: Term) -> Iterator[Term]:
    """The names that a count combines by arithmetic."""
    if count.head in ("integer", "real"):
        yield count
    elif count.head in ("+", "-", "*", "/", "^", "Max", "Min"):
        for arg in count.args:
            yield from _names(arg)


def _multiplied(count: Term) -> list[Term]:
    """The names that stand in a product with another. Only the product need be an integer."""
    factors = [set(_names(arg)) for arg in count.args] if count.head in ("*", "/") else []
    if any(a and b and len(a | b) > 1 for a, b in combinations(factors, 2)):
        return list(_names(count))
    return [name for arg in count.args if any(_names(count)) for name in _multiplied(arg)]


def _added(count: Term) -> set[Term]:
    """The names that stand by themselves somewhere in the count."""
    if count.head in ("+", "-", "Max", "Min"):
        return set().union(*map(_added, count.args))
    return set(_names(count)).difference(_multiplied(count))
