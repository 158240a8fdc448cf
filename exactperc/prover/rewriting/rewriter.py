"""Rewrites each atom of a polynomial from the inside out, with a theorem for every step."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Monomial, Polynomial, gap, normal, of_atoms
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import applied, fresh
from exactperc.kernel.logic.terms import LIMITS, Term, relation
from exactperc.prover import steps
from exactperc.prover.algebra.equations import Equations, Pivot, Reduction
from exactperc.prover.algebra.monomials import atoms, degree, divisible_part
from exactperc.prover.rewriting import functions, ranges
from exactperc.prover.rewriting.fractions import square_of
from exactperc.prover.rewriting.signs import Inside, SignedContext, is_index
from exactperc.prover.search.convergence import facts_about as values_of_limit

_MOST_TERMS_TO_CANCEL = 3  # in a denominator; dividing by a longer one only spreads it about
_KEPT_WHOLE = ("diff", "integral", "indicator", "mean", "labellings", *LIMITS)


class Rewriter:
    """With `unfolding` = q, it also writes tanh, sigmoid and their like in terms of exp, and takes
    the arguments of exp, sin and cos apart into q-ths. `solved` holds equations to rewrite by."""

    def __init__(
        self, context: SignedContext, *, unfolding: int = 0, solved: Sequence[Pivot] = ()
    ) -> None:
        self.context, self.unfolding, self._solved = context, unfolding, solved
        self._rewritten: dict[Term, Theorem | None] = {}
        self._inner: dict[Term, Rewriter] = {}

    def within(self, inside: Inside) -> "Rewriter":
        key = inside.bounds[0].args[0] - inside.bounds[1].args[1]
        if key not in self._inner or self._inner[key].context is not inside.context:
            self._inner[key] = Rewriter(
                inside.context, unfolding=self.unfolding, solved=self._solved
            )
        return self._inner[key]

    def equation(self, term: Term) -> Theorem | None:
        """That the term equals its rewritten form; None if nothing changes."""
        reduction = self.reduce(normal(term))
        if not reduction.zeros:
            return None
        return rules.combine(relation(term, "==", reduction.remainder.as_term()), reduction.zeros)

    def fact(self, fact: Theorem) -> Theorem:
        """A comparison, rewritten."""
        reduction = self.reduce(gap(fact.formula))
        if fact.formula.head != "!=" or not reduction.zeros:
            return reduction.of(fact)
        goal = steps.about(reduction.remainder, "!=")
        zero = rules.assume(steps.opposite(goal))
        equal = rules.combine(steps.opposite(fact.formula), [(UNIT, zero), *reduction.zeros])
        return steps.by_contradiction(goal, steps.contradiction(fact, equal))

    def reduce(self, polynomial: Polynomial) -> Reduction:
        found = ((atom, self._atom(atom)) for atom in atoms(polynomial))
        pivots = [Pivot(equation, atom, 1, UNIT) for atom, equation in found if equation]
        reduction = Equations([], pivots).reduce(polynomial)
        while step := next(self._cancellations(reduction.remainder), None):
            reduction.remainder -= step[0] * gap(step[1].formula)
            reduction.zeros.append(step)
        return reduction

    def _cancellations(self, polynomial: Polynomial) -> Iterator[tuple[Polynomial, Theorem]]:
        """Multiples of laws such as x (1/x) == 1 that take the place of a product."""
        for atom in atoms(polynomial):
            below = normal(atom.args[1]).terms if atom.head == "/" else {}
            if 0 < len(below) <= _MOST_TERMS_TO_CANCEL:
                leading = max(below, key=_degree_first)
                top = divisible_part(polynomial, (*leading, atom))
                if top and (inverse := self.context.axiom("reciprocal", x=atom.args[1])):
                    yield top * (1 / Fraction(below[leading])), inverse
            is_squared = degree(polynomial, atom) > 1 and (atom.head != "sin" or self.unfolding)
            if is_squared and atom.head != "/" and (square := square_of(self.context, atom)):
                yield divisible_part(polynomial, (atom, atom)), square

    def _atom(self, atom: Term) -> Theorem | None:
        if atom not in self._rewritten:
            self._rewritten[atom] = None  # an atom that comes back to itself stays
            step = self._arguments(atom) or self._stated.get(atom) or self._step(atom)
            if step and gap(step.formula):
                rest = self.reduce(of_atoms(atom) - gap(step.formula))
                if atom not in atoms(rest.remainder):
                    goal = relation(atom, "==", rest.remainder.as_term())
                    self._rewritten[atom] = rules.combine(goal, [(UNIT, step), *rest.zeros])
        return self._rewritten[atom]

    def _step(self, atom: Term) -> Theorem | None:
        """A theorem whose gap is the atom, less something simpler."""
        if atom.head in LIMITS:
            return next(values_of_limit(atom, self.context), None)
        if atom.head in ("sum", "product"):
            return ranges.step(self, atom)
        return functions.step(self, atom)

    def _arguments(self, atom: Term) -> Theorem | None:
        """Rewrite the first argument that changes, or else the function under a sum or product."""
        for i, old in enumerate(() if atom.head in _KEPT_WHOLE else atom.args):
            if old.kind == "n" and (equal := self.equation(old)):
                new = equal.formula.args[1]
                self._carry_sign(atom, old)
                hole = fresh(Term("real", label="_y"), atom.free | new.free)
                shape = Term(
                    "bind", hole, Term(atom.head, *atom.args[:i], hole, *atom.args[i + 1 :])
                )
                return steps.instance(rules.axiom("congruence"), [shape, old, new], equal)
        return self._under(atom) if atom.head in ("sum", "product") else None

    def _carry_sign(self, atom: Term, argument: Term) -> None:
        """What made the atom defined is harder to see once its argument is rewritten."""
        if atom.head in ("/", "log", "sqrt", "^"):
            sign = self.context.sign(argument)
            known = [sign.fact] if sign else []
            if atom.head == "/" and not (sign and sign.is_strict):
                known += filter(None, [self.context.establish(relation(argument, "!=", 0))])
            for fact in known:
                self.context.remember(self.fact(fact))

    def _under(self, atom: Term) -> Theorem | None:
        function, low, high = atom.args
        inside = self.context.inside(low, high)
        body = applied(function, inside.index)
        if inside.index in atom.free or not (equal := self.within(inside).equation(body)):
            return None
        return ranges.alike(self.context, inside, equal, atom.head)

    @cached_property
    def _stated(self) -> dict[Term, Theorem]:
        """The conditions that give a variable's or a sum's value, each solved for it."""
        solved: dict[Term, Theorem] = {}
        for pivot in [*self.context.arithmetic.equations.pivots, *self._solved]:
            polynomial = gap(pivot.equation.formula) * pivot.cofactor
            value = (of_atoms(pivot.atom) - polynomial).as_term()
            is_variable = pivot.atom.head in ("integer", "real") and not is_index(pivot.atom)
            is_wanted = pivot in self._solved and pivot.atom.head in ("sum", "product")
            if is_wanted or (is_variable and rules.fits(pivot.atom, value)):
                goal = relation(pivot.atom, "==", value)
                solved[pivot.atom] = rules.combine(goal, [(pivot.cofactor, pivot.equation)])
        return solved


def _degree_first(monomial: Monomial) -> tuple[object, ...]:
    return len(monomial), [atom.order for atom in reversed(monomial)]
