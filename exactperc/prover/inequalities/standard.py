"""Specialises the shipped bounds, such as Sauer's and Hoeffding's, to the atoms at hand."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from exactperc.kernel.logic.polynomials import gap
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term, parts_of, relation
from exactperc.prover.algebra.monomials import all_atoms
from exactperc.prover.inequalities.region import Region
from exactperc.prover.search.matching import guesses

_BOUNDED = ("sum", "product", "call", "erf")
_ROUNDS = 2  # a bound may be in terms of a sum, which has bounds of its own


def bounded_atoms(formulas: Iterable[Term]) -> list[Term]:
    found = (atom for formula in formulas for atom in all_atoms(gap(formula)))
    return list(dict.fromkeys(atom for atom in found if atom.head in _BOUNDED))


def bounds_on(region: Region, formulas: list[Term]) -> Iterator[Theorem]:
    done: set[Term] = set()
    for _ in range(_ROUNDS):
        targets, formulas = [a for a in bounded_atoms(formulas) if a not in done], []
        done.update(targets)
        for theorem in region.context.theorems.named.values() if targets else ():
            subject = _subject(theorem.formula)
            for target in (
                atom for atom in targets if subject is not None and _alike(atom, subject)
            ):
                for values in guesses(theorem.formula, {}, [target], ()):
                    if fact := region.apply(theorem, values):
                        formulas.append(fact.formula)
                        yield fact


def _alike(atom: Term, other: Term) -> bool:
    return atom.head == other.head and (atom.head != "call" or atom.args[0] is other.args[0])


@lru_cache(maxsize=1 << 12)
def _subject(formula: Term) -> Term | None:
    """What an inequality bounds: the one such atom on its left, if that has all its variables."""
    variables, _, conclusion = parts_of(formula)
    if conclusion.head not in ("<", "<=", ">", ">=") or not conclusion.args[1].free:
        return None
    if not conclusion.args[0].free.issuperset(variables):
        return None
    left = bounded_atoms([relation(conclusion.args[0], "==", 0)])
    return left[0] if len(left) == 1 else None
