"""Which names of a typed statement are integers, from where they stand."""

from collections.abc import Collection, Iterator
from itertools import combinations

from exactperc.errors import InputError
from exactperc.kernel.instances.evaluation import bounded
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.terms import LIMITS, Term, subterms

_INTEGERS_BY_HABIT = ("n", "N")


def integer_names(draft: list[Term], integers: Collection[str], reals: Collection[str]) -> set[str]:
    """`draft` holds the formulas as read with every free name real."""
    parts = [part for formula in draft for part in subterms(formula)]
    # A limit at infinity runs over its variable's sort, which is found like that of a free name.
    running = {part.args[0].args[0] for part in parts if part.head == "limit_at_infinity"}
    free = running.union(*(formula.free for formula in draft))
    for part in parts:
        if part.head in ("integral", *LIMITS[1:]):
            _refuse_integer(part.args[0], set(integers) - {name.label for name in free})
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


def _refuse_integer(function: Term, integers: set[str]) -> None:
    variable, body = function.args
    counted = {name for p in subterms(body) for count in _counts(p) for name in _names(count)}
    if variable in counted or variable.label in integers:
        raise InputError(
            f"{variable.label} must be an integer, but in an integral or in a limit at a finite "
            "point it runs over the reals"
        )


def _counts(term: Term) -> tuple[Term, ...]:
    """The arguments that must be integers."""
    if term.head == "all":  # for k in low..high
        return bounded(term)[1:3]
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
