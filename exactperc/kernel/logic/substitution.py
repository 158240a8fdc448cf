"""Substitution that never captures a variable."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from exactperc.kernel.logic.terms import Term
from exactperc.kernel.rejection import require


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace free variables, all at once. An array's value is an array or a `bind`."""
    if term.free.isdisjoint(values):
        return term
    if term in values:
        return values[term]
    if term.head == "bind":
        inner = {variable: values[variable] for variable in term.free if variable in values}
        taken = set(term.free.difference(inner)).union(*(value.free for value in inner.values()))
        for variable in term.args[:-1]:
            inner[variable] = fresh(variable, taken)
            taken.add(inner[variable])
        return Term("bind", *(substitute(arg, inner) for arg in term.args))
    args = [substitute(arg, values) for arg in term.args]
    if term.head == "entry" and args[0].head == "bind":
        return applied(args[0], *args[1:])
    return Term(term.head, *args)


@lru_cache(maxsize=1 << 15)
def applied(binder: Term, *values: Term) -> Term:
    """The body of a `bind`, at the given values of its variables."""
    require(len(values) == len(binder.args) - 1, "wrong number of indices")
    return substitute(binder.args[-1], dict(zip(binder.args[:-1], values, strict=True)))


def opened(binder: Term, avoid: Iterable[Term] = ()) -> tuple[Term, Term]:
    """The one variable of a `bind` and its body, renamed if needed to differ from `avoid`."""
    variable = fresh(binder.args[0], binder.free.union(avoid))
    return variable, applied(binder, variable)


def fresh(variable: Term, avoid: Iterable[Term]) -> Term:
    """The variable, with as many primes as it takes to have a name of its own."""
    name, taken = variable.label, {other.label for other in avoid}
    while name in taken:
        name += "'"
    return Term(variable.head, label=name)
