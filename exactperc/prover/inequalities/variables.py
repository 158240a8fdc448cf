"""Changes of variable, which turn a point where a function has no slope into one where it has."""

from collections.abc import Iterator
from functools import partial

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, by_order, gap, of_atoms
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import PI, Term, between, lift, relation
from exactperc.prover.algebra.monomials import all_atoms
from exactperc.prover.inequalities import effort
from exactperc.prover.inequalities.region import Region
from exactperc.prover.inequalities.samples import unknowns

_FAR = 10  # a variable that the samples take beyond this is taken to be unbounded


def _can_change(goal: Term, x: Term) -> bool:
    """It is a variable, and no sum or array needs it to be an integer."""
    is_held = any(x in unknown.free for unknown in unknowns(gap(goal)) - {x})
    return x.head in ("real", "integer") and not is_held


def by_inverse(region: Region, goal: Term) -> Theorem | None:
    """Put t^2 for x if sqrt(x) occurs, and cos(t) if acos(x) does."""
    t = region.fresh(goal)
    for atom in all_atoms(gap(goal)):
        if atom.head == "sqrt" and _can_change(goal, atom.args[0]):
            return _changed(region, goal, atom.args[0], t**2, {t: atom}, [relation(t, ">=", 0)])
        if atom.head == "acos" and _can_change(goal, atom.args[0]):
            return _changed(
                region, goal, atom.args[0], Term("cos", t), {t: atom}, between(0, t, PI)
            )
    return None


def from_infinity(region: Region, goal: Term) -> Theorem | None:
    """Put 1/t, -log(t) or log(t) for x, so that what happens at infinity can be seen at 0."""
    if set(region.spent) - {"case", "log", "exp", "bound", "value"}:
        return None
    t, inner, inside = region.fresh(goal), region.after("change"), list(all_atoms(gap(goal)))

    def changes(x: Term) -> Iterator[tuple[Term, Term]]:
        for side in (1, -1):
            if region.samples.allow(UNIT * _FAR - of_atoms(x) * side):
                continue
            if Term("exp", x) in inside:
                yield Term("log", t) * -side, Term("exp", x * -side)
            elif region.positive(of_atoms(x) * side):
                yield lift(side) / t, lift(side) / x

    return effort.first_to_succeed(
        partial(_changed, inner, goal, x, old, {t: new}, [relation(t, ">", 0)])
        for x in sorted(unknowns(gap(goal)), key=by_order)
        if _can_change(goal, x)
        for old, new in changes(x)
    )


def _changed(
    region: Region, goal: Term, x: Term, old: Term, new: dict[Term, Term], bounds: list[Term]
) -> Theorem | None:
    """x equals `old`, and the bounds hold, if the new variable has the value in `new`."""
    ((t, value),), equation = new.items(), relation(x, "==", old)
    inner = region.solving({x: rules.assume(equation)}).plus(*map(rules.assume, bounds))
    if not (proof := inner.plus(*region.facts).prove(goal)):
        return None
    for premise in (equation, *bounds):
        proof = rules.discharge(premise, proof)
    return region.apply(rules.generalize(t, proof), [value])
