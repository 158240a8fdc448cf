"""Proves a comparison by rewriting it, and then by what relates its sums, or term by term."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, by_order, gap, normal
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.terms import ONE, Term, is_integer, relation, subterms
from exactperc.prover import steps
from exactperc.prover.algebra.arithmetic import Arithmetic
from exactperc.prover.algebra.equations import Equations, Reduction, substitution
from exactperc.prover.algebra.monomials import all_atoms, atoms
from exactperc.prover.refuting.search import is_plausible
from exactperc.prover.rewriting import relations
from exactperc.prover.rewriting.fractions import together
from exactperc.prover.rewriting.ranges import over, summand_of
from exactperc.prover.rewriting.rewriter import Rewriter
from exactperc.prover.rewriting.signs import SignedContext, signed
from exactperc.prover.search import moves
from exactperc.prover.search.context import Context, Prover
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.items import Induction

_UNFOLDABLE = ("sinh", "cosh", "tanh", "sigmoid", "^")
_MOST_ROUNDS, _MOST_GIVEN_SUMS = 6, 3


def by_rewriting(context: Context, goal: Term, scalar: Prover = Context.close) -> Theorem:
    """`scalar` gets what is left once sums have been dealt with."""
    context = signed(context)
    if proof := context.quickly(goal):
        return proof
    if goal.head == "!=":
        raise Stuck(goal)
    rewriter = Rewriter(context)
    reduction = rewriter.reduce(gap(goal))
    simpler = _about(reduction.remainder, goal)
    if goal.head == "==" and (proof := _identity(rewriter, simpler)):
        return _lifted(proof, reduction, goal)
    deltas = [atom for atom in atoms(reduction.remainder) if atom.head == "delta"]
    if deltas:
        again = partial(by_rewriting, scalar=scalar)
        proof = moves.cases(
            context, simpler, relation(deltas[0].args[0], "==", deltas[0].args[1]), again
        )
    else:
        proof = _compared(rewriter, simpler, goal, scalar)
    return _lifted(proof, reduction, goal)


def by_induction(context: Context, goal: Term, scalar: Prover = Context.close) -> Theorem:
    """On an upper bound, with rewriting for both halves."""
    ends = {
        v for part in subterms(goal) if part.head in ("sum", "product") for v in part.args[2].free
    }
    half = partial(by_rewriting, scalar=scalar)
    for n in sorted(ends & goal.free, key=by_order) or [
        v for v in goal.free if v.head == "integer"
    ]:
        with suppress(Stuck):
            return moves.induction(signed(context), goal, Induction(n), half, half)
    raise Stuck(goal)


def _about(polynomial: Polynomial, like: Term) -> Term:
    return steps.about(polynomial, like.head.replace("<", ">"))


def _lifted(proof: Theorem, reduction: Reduction, goal: Term) -> Theorem:
    """The goal, from the same comparison of its remainder."""
    if goal.head == "==":
        return rules.combine(goal, [*reduction.zeros, (UNIT, proof)])
    return rules.combine(goal, reduction.zeros, [Product(1, [proof])])


def _atoms_of(formulas: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(atom for formula in formulas for atom in all_atoms(gap(formula))))


def _equations(rewriter: Rewriter, goal: Term) -> list[Theorem]:
    """The known equations and those between the sums, all rewritten."""
    context = rewriter.context
    found = {f.formula: rewriter.fact(f) for f in context.comparisons if f.formula.head == "=="}
    count = -1
    for _ in range(_MOST_ROUNDS):
        others = [fact.formula for fact in context.comparisons if fact.formula.head != "=="]
        known = _atoms_of([goal, *(fact.formula for fact in found.values()), *others])
        if count == len(known):
            break
        count = len(known)
        for fact in filter(None, relations.equations(context, known)):
            if fact.formula not in found:
                found[fact.formula] = rewriter.fact(fact)
    return [fact for fact in found.values() if gap(fact.formula)]


def _identity(rewriter: Rewriter, goal: Term) -> Theorem | None:
    """An equation, if it is one between rational functions of the atoms."""
    context = rewriter.context
    if not (over_one := together(context, gap(goal))).numerator:
        return rules.combine(goal, over_one.zeros)
    if facts := _equations(rewriter, goal):
        reduction = Equations(reversed(facts)).solve(substitution).reduce(gap(goal))
        if not (over_one := together(context, reduction.remainder)).numerator:
            return rules.combine(goal, [*reduction.zeros, *over_one.zeros])
    if rewriter.unfolding or not any(part.head in _UNFOLDABLE for part in subterms(goal)):
        return None
    unfolding = Rewriter(context, unfolding=True)
    reduction = unfolding.reduce(gap(goal))
    proof = _identity(unfolding, _about(reduction.remainder, goal)) if reduction.zeros else None
    return proof and _lifted(proof, reduction, goal)


def _compared(rewriter: Rewriter, goal: Term, written: Term, scalar: Prover) -> Theorem:
    """`written` is the goal before it was rewritten, whose squares may still be seen."""
    context = rewriter.context
    equations = _equations(rewriter, goal)
    facts = [rewriter.fact(fact) for fact in context.comparisons]
    known = _atoms_of([goal, *(fact.formula for fact in facts)])
    if not any(atom.head in ("sum", "product") for atom in known) and not _has_ranges(written):
        return scalar(context.plus(*(f for f in facts if f not in context.comparisons)), goal)
    bounds: list[Theorem | None] = []
    if goal.head != "==":
        parts = (p for p in subterms(written) if p.head == "sum" and p.free <= written.free)
        bounds += [sign.fact for sign in map(context.sign, parts) if sign]
        indices = [
            arg
            for atom in known
            if atom.head == "entry"
            for arg in atom.args[1:]
            if is_integer(arg)
        ]
        bounds += relations.inequalities(context, known, list(dict.fromkeys(indices)))
    facts += [*equations, *map(rewriter.fact, filter(None, bounds))]
    facts = list({fact.formula: fact for fact in facts if any(gap(fact.formula).terms)}.values())
    if goal.head != "==" and (proof := Arithmetic(facts).prove(goal)):
        return proof
    if proof := _termwise(rewriter, goal, equations, scalar):
        return proof
    informed = SignedContext(context.theorems).plus(*context.laws, *facts)
    return scalar(informed, goal)


def _has_ranges(formula: Term) -> bool:
    return any(part.head in ("sum", "product") for part in subterms(formula))


def _termwise(
    rewriter: Rewriter, goal: Term, equations: list[Theorem], scalar: Prover
) -> Theorem | None:
    context = rewriter.context
    for reduction in _over_one_range(rewriter, gap(goal), equations):
        found = [atom for atom in atoms(reduction.remainder) if atom.head == "sum"]
        if not found:
            continue
        _, low, high = found[0].args
        inside = context.inside(low, high)
        body, rest = summand_of(reduction.remainder, inside)
        zeros, count = list(reduction.zeros), high - low + 1
        if any(atom.head == "sum" for atom in atoms(rest)):
            continue
        if rest:  # each term takes an equal share of it
            inverse = context.axiom("reciprocal", x=count)
            share = rest.as_term() / count
            if not (inverse and (counted := rewriter.equation(over("sum", inside, ONE)))):
                continue
            body += share
            zeros += [(normal(-share), counted), (rest * -1, inverse)]
        each = relation(body, goal.head, 0)
        if is_plausible(inside.context.facts, each):
            with suppress(Stuck):
                law = inside.for_each(by_rewriting(inside.context, each, scalar))
                if whole := context.plus(law).recall(
                    relation(over("sum", inside, body), goal.head, 0)
                ):
                    return _lifted(whole, Reduction(reduction.remainder, zeros), goal)
    return None


def _over_one_range(
    rewriter: Rewriter, polynomial: Polynomial, equations: list[Theorem]
) -> Iterator[Reduction]:
    """Forms of the polynomial in which all its sums may have one range."""
    yield Reduction(polynomial)
    # A condition such as Sum(p[i], ...) == 1 may be needed on either side.
    given = [f for f in equations if any(atom.head == "sum" for atom in atoms(gap(f.formula)))]
    for weights in product((0, 1, -1), repeat=min(len(given), _MOST_GIVEN_SUMS)):
        zeros = [
            (UNIT * weight, fact) for weight, fact in zip(weights, given, strict=False) if weight
        ]
        remainder = polynomial
        for factor, fact in zeros:
            remainder -= factor * gap(fact.formula)
        if zeros:
            yield Reduction(remainder, zeros)
    found = [atom for atom in atoms(polynomial) if atom.head == "sum"]
    if len({atom.args[1:] for atom in found}) > 1:
        for how in (_cut_to, _shifted_to, partial(_shifted_to, backwards=True)):
            for target in dict.fromkeys(atom.args[1:] for atom in found):
                laws = [law for atom in found for law in how(rewriter.context, atom, *target)]
                if all(laws):
                    solved = [rewriter.fact(law) for law in laws if law]
                    yield relations.replacing(solved, polynomial)


def _cut_to(context: SignedContext, atom: Term, low: Term, high: Term) -> Iterator[Theorem | None]:
    if atom.args[1] is not low:
        yield relations.cut(context, atom, low - 1)
    if atom.args[2] is not high:
        yield relations.cut(context, Term("sum", atom.args[0], low, atom.args[2]), high)


def _shifted_to(
    context: SignedContext, atom: Term, low: Term, high: Term, backwards: bool = False
) -> Iterator[Theorem | None]:
    _, first, last = atom.args
    if (first, last) != (low, high):
        offset = high + first if backwards else low - first
        is_as_long = not normal(last - first - (high - low))
        yield relations.moved(context, atom, offset, backwards=backwards) if is_as_long else None
