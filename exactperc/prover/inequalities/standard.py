"""Specialises the shipped bounds, such as Sauer's and Hoeffding's, to the atoms at hand."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product

from exactperc.kernel.logic.polynomials import gap, normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import ZERO, Term, parts_of
from exactperc.prover.algebra.monomials import all_atoms, atoms, degree
from exactperc.prover.inequalities.region import Region
from exactperc.prover.search.matching import guesses, spine

_BOUNDED = ("sum", "product", "call", "erf")
_ROUNDS = 2  # a bound may be in terms of a sum, which has bounds of its own


def bounded_atoms(formulas: Iterable[Term]) -> list[Term]:
    found = (atom for formula in formulas for atom in all_atoms(gap(formula)))
    return list(dict.fromkeys(atom for atom in found if atom.head in _BOUNDED))


def bounds_on(region: Region, formulas: list[Term]) -> Iterator[Theorem]:
    done: set[Term] = set()
    for _ in range(_ROUNDS):
        targets, formulas = [atom for atom in bounded_atoms(formulas) if atom not in done], []
        done.update(targets)
        for theorem, target in product(region.context.theorems.named.values(), targets):
            for values in _values(theorem.formula, target):
                if fact := region.apply(theorem, values):
                    formulas.append(fact.formula)
                    yield fact


def _values(formula: Term, target: Term) -> Iterator[list[Term]]:
    """Those at which the theorem bounds this very atom."""
    subject = _subject(formula)
    if subject is not None and subject.head == target.head:
        for values in guesses(formula, {}, [target], ()):
            named = dict(zip(spine(formula)[0], values, strict=True))
            if target in atoms(normal(substitute(subject, named))):
                yield values


@lru_cache(maxsize=1 << 12)
def _subject(formula: Term) -> Term | None:
    """What an inequality bounds: the one atom on its left, if that has all its variables."""
    variables, _, conclusion = parts_of(formula)
    if conclusion.head not in ("<", "<=", ">", ">=") or conclusion.args[1] is ZERO:
        return None
    left = normal(conclusion.args[0])
    if degree(left) != 1 or len(atoms(left)) != 1:
        return None
    (atom,) = atoms(left)
    return atom if atom.head in _BOUNDED and atom.free.issuperset(variables) else None
