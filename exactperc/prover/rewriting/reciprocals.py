"""One step of rewriting a reciprocal."""

from fractions import Fraction
from math import prod

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, normal, of_atoms
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import ONE, Term, relation
from exactperc.prover import steps
from exactperc.prover.rewriting.fractions import together, vanishing
from exactperc.prover.rewriting.parts import irreducible
from exactperc.prover.rewriting.signs import SignedContext


def of_reciprocal(context: SignedContext, atom: Term, x: Term) -> Theorem | None:
    """1/x becomes a product of the reciprocals of irreducible polynomials."""
    if x.head == "sqrt" and (square := context.axiom("sqrt_square", x=x.args[0])):
        return _reciprocal_of_root(context, atom, square)
    over = together(context, normal(x))
    number, found = irreducible(over.numerator) if over.numerator else (Fraction(0), [])
    if not number or (number == 1 and len(found) == 1 and not over.zeros):
        return None
    nonzero = context.establish(relation(x, "!=", 0))
    if not nonzero:
        return None
    for i, factor in enumerate(found):
        others = prod(found[:i] + found[i + 1 :], start=of_atoms(*over.reciprocals) * number)
        goal = steps.about(factor, "!=")
        zero = rules.combine(
            relation(x, "==", 0), [(others, rules.assume(steps.opposite(goal))), *over.zeros]
        )
        context.remember(steps.by_contradiction(goal, steps.contradiction(nonzero, zero)))
    value = UNIT * (1 / number)
    for part in (*(r.args[1] for r in over.reciprocals), *(ONE / f.as_term() for f in found)):
        value *= normal(part)
    one = vanishing(context, relation(x * value.as_term(), "==", 1))
    inverse = steps.instance(rules.axiom("reciprocal"), [x], nonzero)
    goal = relation(atom, "==", value.as_term())
    return one and rules.combine(goal, [(value, inverse), (of_atoms(atom) * -1, one)])


def _reciprocal_of_root(context: SignedContext, atom: Term, square: Theorem) -> Theorem | None:
    """1/sqrt(y) is sqrt(y)/y, which leaves no root in a denominator."""
    root, y = atom.args[1], atom.args[1].args[0]
    of_root, of_y = context.axiom("reciprocal", x=root), context.axiom("reciprocal", x=y)
    if not (of_root and of_y):
        return None
    value, r = normal(root / y), of_atoms(atom)
    zeros = [(value, of_root), (r * -1, of_y), (r * normal(ONE / y) * -1, square)]
    return rules.combine(relation(atom, "==", root / y), zeros)
