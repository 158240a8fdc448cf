"""Equal arguments give equal values."""

from collections.abc import Iterator

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import gap, normal, of_atoms
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import fresh
from exactperc.kernel.logic.terms import Term, is_integer, lift, relation
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.inequalities import Effort
from exactperc.prover.algebra.monomials import degree, factors
from exactperc.prover.steps import about, function_of, instance


def pinned_equations(facts: list[Theorem]) -> Iterator[Theorem]:
    """The equations that linear bounds on integers force, as 0 <= k < 1 forces k == 0."""
    bounds = [
        fact
        for fact in facts
        if fact.formula.head != "=="
        and all(map(is_integer, fact.formula.args))
        and degree(gap(fact.formula)) == 1
    ]
    arithmetic = Arithmetic(bounds)
    for fact in bounds:
        slack = gap(fact.formula) - normal(lift(int(rules.is_strict(fact.formula))))
        if fact.formula.head != "!=" and arithmetic.prove(about(slack, "<="), Effort.LINEAR):
            yield from filter(None, [arithmetic.prove(about(slack, "=="), Effort.LINEAR)])


def roots(fact: Theorem) -> list[Term]:
    """Equations of which one must hold, as s^2 == 1 leaves s - 1 == 0 and s + 1 == 0."""
    found = factors(gap(fact.formula)) if fact.formula.head == "==" else []
    linear = all(degree(factor) == 1 for factor, _ in found)
    return [about(factor, "==") for factor, _ in found if linear]


def substituted(atom: Term, arithmetic: Arithmetic) -> Iterator[Theorem]:
    """The atom, with a variable replaced by the value that the equations give it."""
    solved = [pivot.atom for pivot in arithmetic.equations.pivots if not pivot.atom.args]
    for variable in filter(atom.free.__contains__, solved):
        value = arithmetic.equations.reduce(of_atoms(variable)).remainder.as_term()
        if value.free.isdisjoint(solved) and rules.fits(variable, value):
            yield from _replace(function_of(variable, atom), variable, value, arithmetic)
            return


def equal_atoms(atoms: list[Term], arithmetic: Arithmetic) -> Iterator[Theorem]:
    """Equations between atoms whose arguments the equations make equal."""
    first_with: dict[tuple[object, ...], Term] = {}
    for atom in atoms:
        key = [arithmetic.simplest(normal(arg)) if arg.kind == "n" else arg for arg in atom.args]
        twin = first_with.setdefault((atom.head, *key), atom)
        hole = fresh(Term("real", label="_y"), atom.free | twin.free)
        for i, (old, new) in enumerate(zip(atom.args, twin.args, strict=True)):
            if old is not new:
                shape = Term(atom.head, *twin.args[:i], hole, *atom.args[i + 1 :])
                yield from _replace(Term("bind", hole, shape), old, new, arithmetic)


def _replace(function: Term, old: Term, new: Term, arithmetic: Arithmetic) -> Iterator[Theorem]:
    if equal := arithmetic.prove(relation(old, "==", new), Effort.LINEAR):
        yield instance(rules.axiom("congruence"), [function, old, new], equal)
