"""Brings the sums of an inequality out of logarithms, denominators, roots and definitions.

Each way takes `polynomial > 0` or `polynomial >= 0`, and hands an equivalent goal to the prover.
"""

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import Polynomial, gap, of_atoms
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import Term, relation, subterms
from exactperc.prover import steps
from exactperc.prover.algebra.monomials import all_atoms, atoms, lone_coefficient
from exactperc.prover.rewriting.fractions import together
from exactperc.prover.rewriting.relations import replacing
from exactperc.prover.rewriting.rewriter import Rewriter
from exactperc.prover.rewriting.signs import SignedContext
from exactperc.prover.search.context import Prover


def has_ranges(term: Term) -> bool:
    return any(part.head in ("sum", "product") for part in subterms(term))


def _holding_sums(goal: Term, head: str) -> list[Term]:
    return [atom for atom in atoms(gap(goal)) if atom.head == head and has_ranges(atom)]


def _by_exponentials(context: SignedContext, goal: Term, prover: Prover) -> Theorem | None:
    if not _holding_sums(goal, "log"):
        return None
    exponent = gap(goal).as_term()
    raised = relation(Term("exp", exponent), goal.head, 1)
    if any(
        atom.head == "log" for atom in all_atoms(Rewriter(context).reduce(gap(raised)).remainder)
    ):
        return None
    law = context.recall(Term("implies", raised, relation(exponent, goal.head, 0)))
    return law and steps.restated(rules.detach(law, prover(context, raised)), goal)


def _by_its_numerator(context: SignedContext, goal: Term, prover: Prover) -> Theorem | None:
    if not _holding_sums(goal, "/"):
        return None
    found = together(context, gap(goal))
    sign = context.sign(of_atoms(*found.reciprocals).as_term())
    if not (found.reciprocals and sign and sign.is_strict):
        return None
    above = prover(context, steps.about(found.numerator * sign.side, goal.head))
    return rules.combine(goal, found.zeros, [Product(1, [sign.fact, above])])


def _by_squares(context: SignedContext, goal: Term, prover: Prover) -> Theorem | None:
    for root in _holding_sums(goal, "sqrt") if goal.head == ">=" else ():
        bound = (gap(goal) + of_atoms(root)).as_term()
        if lone_coefficient(gap(goal), root) == -1 and context.quickly(relation(bound, ">=", 0)):
            squared = prover(context, relation(root.args[0], "<=", bound**2))
            law = context.plus(squared).recall(relation(root - bound, "<=", 0))
            return law and steps.restated(law, goal)
    return None


def _by_logarithms(context: SignedContext, goal: Term, prover: Prover) -> Theorem | None:
    terms = sorted(gap(goal).terms.items(), key=lambda term: term[1])
    if goal.head != ">=" or len(terms) != 2 or not _holding_sums(goal, "product"):
        return None
    x, y = (Polynomial([terms[0]]) * -1).as_term(), Polynomial([terms[1]]).as_term()
    if not all(context.quickly(relation(side, ">", 0)) for side in (x, y)):
        return None
    logarithms = prover(context, relation(Term("log", x), "<=", Term("log", y)))
    law = context.plus(logarithms).recall(relation(x - y, "<=", 0))
    return law and steps.restated(law, goal)


def _by_definition(context: SignedContext, goal: Term, prover: Prover) -> Theorem | None:
    """Beside another sum, write out a function that is defined as one, as Cover's count is."""
    for call in (atom for atom in atoms(gap(goal)) if atom.head == "call"):
        definition, n, *others = call.args
        previous, *_, step = definition.args[1].args
        if previous not in step.free and has_ranges(step) and _holding_sums(goal, "sum"):
            law = context.apply(rules.unfold(definition)[1], [n - 1, *others])
            found = replacing({call: law}, gap(goal)) if law else None
            if found and found.zeros:
                proof = prover(context, steps.about(found.remainder, goal.head))
                return rules.combine(goal, found.zeros, [Product(1, [proof])])
    return None


WAYS = (_by_definition, _by_exponentials, _by_its_numerator, _by_squares, _by_logarithms)
