"""Simplifies the terms that do not move with a limit, and finds their signs."""

from contextlib import suppress

from exactperc.kernel.logic.polynomials import UNIT, Polynomial, canonical, normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import PI, Term, lift, relation
from exactperc.prover import steps
from exactperc.prover.algebra.equations import Equations, Pivot, Reduction
from exactperc.prover.algebra.monomials import atoms, ratio
from exactperc.prover.inequalities import inequality
from exactperc.prover.rewriting.fractions import together
from exactperc.prover.rewriting.rewriter import Rewriter
from exactperc.prover.rewriting.signs import Sign, signed
from exactperc.prover.search.context import Context
from exactperc.prover.steps import Stuck


class Constants:
    def __init__(self, context: Context) -> None:
        self.context = signed(context)
        self._rewriter = Rewriter(self.context)
        self._unfolding = Rewriter(self.context, unfolding=1)
        self._simplified: dict[Term, Reduction] = {}
        self._signs: dict[Term, Sign | None] = {}

    def simplified(self, polynomial: Polynomial) -> Reduction:
        if not any(polynomial.terms):
            return Reduction(polynomial)
        key = polynomial.as_term()
        if key not in self._simplified:
            found = self._rewriter.reduce(polynomial)
            if angles := self._known_angles(found.remainder):
                plain = Equations([], angles).reduce(found.remainder)
                rest = self.simplified(plain.remainder)
                found = Reduction(rest.remainder, [*found.zeros, *plain.zeros, *rest.zeros])
            self._simplified[key] = self._as_zero(found) or found
        return self._simplified[key]

    def _known_angles(self, polynomial: Polynomial) -> list[Pivot]:
        """Values such as acos(0) and sin(pi/4), which the rewriter leaves as they are."""
        return [
            Pivot(fact, atom, 1, UNIT)
            for atom in atoms(polynomial)
            if atom.head in ("sin", "cos", "atan", "acos")
            for fact in self.context.marked_for(_as_marked(atom), unfolding=False)
            if fact and fact.formula.head == "==" and canonical(fact.formula.args[0]) is atom
        ]

    def _as_zero(self, found: Reduction) -> Reduction | None:
        if len(found.remainder.terms) < 2:
            return None
        unfolded = self._unfolding.reduce(found.remainder)
        over_one = together(self.context, unfolded.remainder)
        zeros = [*found.zeros, *unfolded.zeros, *over_one.zeros]
        return None if over_one.numerator else Reduction(Polynomial(), zeros)

    def sign(self, term: Term) -> Sign | None:
        """A strict one."""
        if term not in self._signs:
            self._signs[term] = self._sign(term)
        return self._signs[term]

    def positive(self, term: Term) -> Theorem:
        sign = self.sign(term)
        if not sign or sign.side < 0:
            raise Stuck(relation(term, ">", 0))
        return steps.restated(sign.fact, relation(term, ">", 0))

    def _sign(self, term: Term) -> Sign | None:
        context = self.context
        for atom in atoms(normal(term)):
            for comparison in "><" if atom.head == "log" else ():
                if fact := context.recall(relation(atom, comparison, 0)):
                    context.remember(fact)
                    context = context.plus(fact)
                    break
        if (sign := context.sign(term)) and sign.is_strict:
            return sign
        for side in (1, -1):
            with suppress(Stuck):
                return Sign(side, inequality(context, relation(term * side, ">", 0)))
        return None


def _as_marked(atom: Term) -> Term:
    """The marks write pi/4 where the normal form has (1/4)*pi."""
    share = ratio(normal(PI), normal(atom.args[0]))
    return Term(atom.head, PI / lift(share)) if share and share > 1 else atom
