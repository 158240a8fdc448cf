"""Changes of variable, which turn a point where a function has no slope into one where it has."""

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import by_order, gap, of_atoms
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import ONE, Term, relation
from exactperc.prover import steps
from exactperc.prover.algebra.monomials import all_atoms
from exactperc.prover.inequalities.region import Region
from exactperc.prover.inequalities.samples import unknowns


def _can_change(goal: Term, x: Term) -> bool:
    """It is a variable, and no sum or array needs it to be an integer."""
    is_held = any(x in unknown.free for unknown in unknowns(gap(goal)) - {x})
    return x.head in ("real", "integer") and not is_held


def by_root(region: Region, goal: Term) -> Theorem | None:
    """Put t^2 for x, if sqrt(x) occurs."""
    for atom in all_atoms(gap(goal)):
        if atom.head == "sqrt" and _can_change(goal, atom.args[0]):
            t = region.fresh(goal)
            return _changed(
                region, goal, relation(t, ">=", 0), relation(atom.args[0], "==", t**2), atom
            )
    return None


def by_reciprocal(region: Region, goal: Term) -> Theorem | None:
    """Put 1/t for x, so that what happens at infinity can be seen at 0."""
    if set(region.spent) - {"case", "log", "exp", "bound", "value"}:
        return None
    for x in sorted(unknowns(gap(goal)), key=by_order):
        is_endless = _can_change(goal, x) and not region.samples.allow(
            of_atoms() * 10 - of_atoms(x)
        )
        if is_endless and region.positive(of_atoms(x)):
            t, inner = region.fresh(goal), region.after("reciprocal")
            if proof := _changed(
                inner, goal, relation(t, ">", 0), relation(x, "==", ONE / t), ONE / x
            ):
                return proof
    return None


def _changed(region: Region, goal: Term, sign: Term, equation: Term, value: Term) -> Theorem | None:
    """`sign` and `equation` hold if the new variable has this value."""
    t, x = sign.args[0], equation.args[0]
    inner = region.solving({x: rules.assume(equation)}).plus(rules.assume(sign), *region.facts)
    if not (proof := inner.prove(goal)):
        return None
    general = rules.generalize(t, rules.discharge(sign, rules.discharge(equation, proof)))
    return region.apply(steps.instance(general, [value]))
