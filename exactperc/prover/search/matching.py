"""Guesses the values at which a theorem speaks of the atoms at hand. A bad guess is harmless."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import canonical, gap, normal, of_atoms
from exactperc.kernel.logic.substitution import applied, opened, substitute
from exactperc.kernel.logic.terms import VARIABLES, Term, parts_of
from exactperc.prover.algebra.monomials import all_atoms, atoms, lone_coefficient
from exactperc.prover.steps import function_of

Values = dict[Term, Term]
_MOST_INSTANCES = 12


@lru_cache(maxsize=1024)
def spine(formula: Term) -> tuple[list[Term], Term]:
    """All the variables, also those that follow a premise, and the last conclusion."""
    variables, _, conclusion = parts_of(formula)
    if conclusion.head != "all":
        return variables, conclusion
    later, conclusion = spine(conclusion)
    return variables + later, conclusion


def is_simple(formula: Term) -> bool:
    """Whether all its premises are comparisons."""
    _, premises, conclusion = parts_of(formula)
    inner = conclusion.head != "all" or is_simple(conclusion)
    return inner and all(premise.is_comparison for premise in premises)


def guesses(
    formula: Term, given: dict[str, Term], targets: list[Term], scope: Iterable[Term]
) -> list[list[Term]]:
    """Lists of values for the formula's variables.

    If some are `given`, the others keep their names; so does any that no match fixes.
    """
    unknowns, patterns = _patterns(formula)
    namesakes = {variable.label: variable for variable in scope}
    fixed = namesakes | given if given else {}
    start = {u: fixed[u.label[1:]] for u in unknowns if u.label[1:] in fixed}
    found: dict[tuple[Term, ...], None] = {}
    matches = _extend(start, patterns, targets, frozenset(unknowns))
    for values in [*islice(matches, 10 * _MOST_INSTANCES), start]:
        chosen = [values.get(u) or namesakes.get(u.label[1:]) for u in unknowns]
        if all(value and rules.fits(u, value) for u, value in zip(unknowns, chosen, strict=True)):
            found[tuple(filter(None, chosen))] = None
    return [list(values) for values in islice(found, _MOST_INSTANCES)]


@lru_cache(maxsize=1024)
def _patterns(formula: Term) -> tuple[list[Term], list[Term]]:
    """The variables, marked apart from any of the goal's, and the atoms that hold them."""
    variables, conclusion = spine(formula)
    marked = {variable: Term(variable.head, label=f"?{variable.label}") for variable in variables}
    unknowns = [marked[variable] for variable in variables]
    if conclusion.head == "converges":
        return unknowns, [canonical(substitute(conclusion.args[0], marked))]
    if not conclusion.is_comparison:
        return unknowns, []
    found = dict.fromkeys(all_atoms(gap(substitute(conclusion, marked))))
    return unknowns, [atom for atom in found if atom.head not in VARIABLES]


def _extend(
    values: Values, patterns: list[Term], targets: list[Term], unknowns: frozenset[Term]
) -> Iterator[Values]:
    for position, pattern in enumerate(patterns):
        if not (pattern.free & unknowns).difference(values):
            continue
        for target in targets:
            if pattern.head == target.head:
                longer = _match([(pattern, target)], dict(values), unknowns)
                if longer and len(longer) > len(values):
                    yield from _extend(longer, patterns[position + 1 :], targets, unknowns)
                    yield longer


def _match(
    pairs: list[tuple[Term, Term]], values: Values, unknowns: frozenset[Term]
) -> Values | None:
    """Solve what can be solved, in any order. None if two closed parts differ."""
    local: set[Term] = set()  # the variables of the binders that were entered
    waiting: list[tuple[Term, Term]] = []
    while pairs:
        original, target = pairs.pop()
        pattern, known = substitute(original, values), len(values)
        if pattern.kind == "a" and pattern in unknowns:
            values[pattern] = target
        elif pattern.kind == "f":
            if not unknowns.isdisjoint(pattern.free):
                waiting.append((pattern, target))
        elif pattern.kind == "N":
            variable, body = opened(target, pattern.free | local)
            local.add(variable)
            pairs.append((applied(pattern, variable), body))
        elif unknowns.isdisjoint(pattern.free):
            if pattern is not target and (pattern.kind != "n" or normal(pattern - target)):
                return None
        elif solution := _solve(pattern, target, unknowns, local):
            values |= solution
        elif (parts := _parts(pattern, target)) is None:
            return None
        elif parts:
            pairs += reversed(parts)
        else:
            waiting.append((pattern, target))
        if len(values) > known:
            pairs, waiting = pairs + waiting, []
    return values if all(local.isdisjoint(value.free) for value in values.values()) else None


def _solve(pattern: Term, target: Term, unknowns: frozenset[Term], local: set[Term]) -> Values:
    unknown, *others = pattern.free & unknowns
    if others:
        return {}
    if pattern.head == "entry" and pattern.args[0] is unknown:
        index, *more = pattern.args[1:]
        return {unknown: function_of(index, target)} if index in local and not more else {}
    if coefficient := unknown.kind == "n" and lone_coefficient(normal(pattern), unknown):
        value = (
            of_atoms(unknown) + normal(target - pattern) * (1 / Fraction(coefficient))
        ).as_term()
        return {unknown: value} if unknown not in value.free and rules.fits(unknown, value) else {}
    return {}


def _parts(pattern: Term, target: Term) -> list[tuple[Term, Term]] | None:
    """Pairs of parts to match next: none if there is no telling yet, None if the terms clash."""
    mine, theirs = (
        [atom for atom in atoms(normal(term)) if atom.args] for term in (pattern, target)
    )
    if mine == [pattern]:
        alike = (pattern.head, len(pattern.args)) == (target.head, len(target.args))
        return list(zip(pattern.args, target.args, strict=True)) if alike else None
    if len(mine) != len(theirs):
        return None if mine else []
    return list(zip(mine, theirs, strict=True))
