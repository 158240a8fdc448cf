"""Side conditions from the way a term is built: a sum of squares, a product of exponentials.

The normal form multiplies such things out, so this looks at the term as it was written.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import NamedTuple

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Monomial, Polynomial, by_order, gap, normal
from exactperc.kernel.logic.rules import Product, Theorem
from exactperc.kernel.logic.substitution import applied, fresh
from exactperc.kernel.logic.terms import (
    ZERO,
    Rational,
    Term,
    between,
    is_integer,
    lift,
    relation,
    subterms,
)
from exactperc.prover import steps
from exactperc.prover.algebra.inequalities import Effort
from exactperc.prover.algebra.monomials import atoms
from exactperc.prover.search.context import Context
from exactperc.prover.search.marks import Theorems
from exactperc.prover.search.sums import sum_of

_Key = frozenset[tuple[Monomial, Rational]]


class Sign(NamedTuple):
    """`fact` says that `side` times the term is positive, or is not negative."""

    side: int
    fact: Theorem

    @property
    def is_strict(self) -> bool:
        return rules.is_strict(self.fact.formula)


@dataclass(frozen=True)
class Inside:
    """The scope of a sum's index."""

    context: "SignedContext"
    index: Term
    bounds: list[Term]

    def for_each(self, fact: Theorem) -> Theorem:
        for bound in reversed(self.bounds):
            fact = rules.discharge(bound, fact)
        return rules.generalize(self.index, fact)


class SignedContext(Context):
    """It also remembers each side condition by its gap, so that any spelling of it is found."""

    def __init__(self, theorems: Theorems, facts: Iterable[Theorem] = ()) -> None:
        super().__init__(theorems, facts)
        self.remembered_laws: list[Theorem] = []
        self._remembered: dict[_Key, list[Theorem]] = {}
        self._outer: SignedContext | None = None
        self._signs: dict[Term, Sign | None] = {}
        self._insides: dict[tuple[Term, Term], Inside] = {}

    def plus(self, *facts: Theorem) -> "SignedContext":
        return self.anew(*facts) if facts else self

    def anew(self, *facts: Theorem) -> "SignedContext":
        """It forgets what was not found, which may only have been for lack of time."""
        wider = SignedContext(self.theorems, [*self.facts, *facts])
        wider._outer, wider.remembered_laws = self, list(self.remembered_laws)
        for fact in facts:
            if fact.formula.is_comparison:
                wider.remember(fact)
        return wider

    def remember(self, fact: Theorem) -> None:
        """For side conditions only: unlike a fact, it does not burden every search."""
        if fact.formula.is_comparison:
            self._remembered.setdefault(_key(gap(fact.formula)), []).append(fact)
        elif fact.formula.head == "all":
            self.remembered_laws.append(fact)
            self._insides.clear()

    def _about(self, polynomial: Polynomial) -> list[Theorem]:
        outer = self._outer._about(polynomial) if self._outer else []
        return [*self._remembered.get(_key(polynomial), ()), *outer]

    def inside(self, low: Term, high: Term) -> Inside:
        """A new index in this range, with what the general statements say of it."""
        if (low, high) not in self._insides:
            depth = sum(is_index(variable) for variable in self.variables)
            index = fresh(
                Term("integer", label=f"~{depth:02}"), self.variables | low.free | high.free
            )
            bounds = between(low, index, high)
            context = self.plus(*map(rules.assume, bounds))
            stated = [found for law in self.laws if (found := context._at_index(law, index))]
            remembered = [context._at_index(law, index) for law in self.remembered_laws]
            context = context.plus(*stated)
            for fact in filter(None, remembered):
                context.remember(fact)
            self._insides[low, high] = Inside(context, index, bounds)
        return self._insides[low, high]

    def _at_index(self, law: Theorem, index: Term) -> Theorem | None:
        if law.formula.head != "all" or law.formula.args[0].args[0].head != "integer":
            return None
        law = rules.specialize(law, index)
        while law.formula.head == "implies":
            premise = law.formula.args[0]
            is_bound = premise.is_comparison and all(map(is_integer, premise.args))
            if not (is_bound and (proof := self.establish(premise))):
                return None
            law = rules.detach(law, proof)
        return law

    def _find(self, premise: Term) -> Theorem | None:
        if not premise.is_comparison:
            return self.known(premise) or self._for_each(premise) or super()._find(premise)
        if premise.head == "==" and not gap(premise):
            return rules.combine(premise)
        proof = self.quickly(premise) or super()._find(premise)
        if proof:
            self.remember(proof)
        return proof

    def _for_each(self, law: Term) -> Theorem | None:
        """`for k in low..high: ...`, by way of `inside`."""
        with suppress(IndexError, ValueError):
            k, body = law.args[0].args
            low, high = body.args[0].args[0], body.args[1].args[0].args[1]
            is_range = [body.args[0], body.args[1].args[0]] == between(low, k, high)
            if (
                law.head == "all"
                and k.head == "integer"
                and is_range
                and k not in (low + high).free
            ):
                inside = self.inside(low, high)
                each = applied(law.args[0], inside.index).args[1].args[1]
                if inside.index not in law.free and (proof := inside.context.establish(each)):
                    return rules.restate(inside.for_each(proof), law)
        return None

    def quickly(self, goal: Term) -> Theorem | None:
        """A comparison, from what is remembered or from the signs of its parts."""
        left, right = goal.args[::-1] if "<" in goal.head else goal.args
        if goal.head == "==":
            return None
        if goal.head == "!=" and (fact := self._nonzero(left - right)):
            return steps.nonzero(goal, Product(1, [fact]), gap(goal))
        sign = self.sign(left if right is ZERO else left - right)
        if sign and goal.head == "!=" and sign.is_strict:
            return steps.nonzero(goal, Product(1, [sign.fact]), UNIT * sign.side)
        if sign and sign.side > 0 and goal.head != "!=" and (sign.is_strict or "=" in goal.head):
            return steps.restated(sign.fact, goal)
        return None

    def sign(self, term: Term) -> Sign | None:
        if term not in self._signs:
            self._signs[term] = None  # a sign that needs itself is not found
            found = self._recalled_sign(term)
            if not (found and found.is_strict):
                found = _best([found, self._built_sign(term)])
            if found:
                self.remember(found.fact)
            self._signs[term] = found
        return self._signs[term]

    def _recalled_sign(self, term: Term) -> Sign | None:
        polynomial = normal(term)
        if (number := polynomial.constant()) is not None:
            return _signed(
                term, -1 if number < 0 else 1, [Product(abs(Fraction(number)))] if number else []
            )
        return _best(
            Sign(side, fact)
            for side in (1, -1)
            for fact in self._about(polynomial * side)
            if fact.formula.head not in ("==", "!=")
        )

    def _built_sign(self, term: Term) -> Sign | None:
        match term.head, term.args:
            case "-", (x,):
                return (sign := self.sign(x)) and Sign(-sign.side, sign.fact)
            case "*", factors:
                return self._of_product(term, factors) or self._by_arithmetic(term)
            case "/", (top, bottom) if number := normal(bottom).constant():
                return self._of_product(term, [top, lift(1 / Fraction(number))])
            case "/", (top, bottom):
                return self._of_quotient(term, top, bottom)
            case "^", (base, exponent) if exponent.head == "number" and exponent.label in range(
                1, 99
            ):
                return self._of_product(term, [base] * int(exponent.label))
            case "+", parts:
                return _best([self._of_sum(term, parts), self._by_arithmetic(term)])
            case "sum" | "product", _:
                return self._over_a_range(term)
        return self._of_function(term) or self._by_arithmetic(term)

    def _of_product(self, term: Term, factors: Iterable[Term]) -> Sign | None:
        listed, signs, root = list(factors), [], UNIT
        for factor in dict.fromkeys(listed):
            sign, count = self.sign(factor), listed.count(factor)
            if sign:
                signs += [sign] * count
            elif count % 2:
                return None
            elif nonzero := self._nonzero(factor):
                signs += [Sign(1, nonzero)] * (count // 2)  # which enters a product squared
            else:
                root = prod([normal(factor)] * (count // 2), start=root)
        side = prod(sign.side for sign in signs)
        return _signed(term, side, [Product(1, [sign.fact for sign in signs], root)])

    def _nonzero(self, term: Term) -> Theorem | None:
        about = (fact for side in (1, -1) for fact in self._about(normal(term) * side))
        return next((fact for fact in about if fact.formula.head == "!="), None)

    def _of_quotient(self, term: Term, top: Term, bottom: Term) -> Sign | None:
        above, below = self.sign(top), self.sign(bottom)
        if not (above and below and below.is_strict):
            return None
        nonzero = steps.nonzero(
            relation(bottom, "!=", 0), Product(1, [below.fact]), UNIT * below.side
        )
        inverse = steps.instance(rules.axiom("reciprocal"), [bottom], nonzero)
        side = above.side * below.side
        goal = relation(term * side, ">" if above.is_strict else ">=", 0)
        zeros = [(normal(top) * above.side, inverse)]
        return Sign(side, rules.combine(goal, zeros, [Product(1, [above.fact])], [below.fact]))

    def _of_sum(self, term: Term, parts: Iterable[Term]) -> Sign | None:
        signs = []
        for part in parts:
            if not (sign := self.sign(part)):
                return None
            signs += [sign] * bool(normal(part))
        if len({sign.side for sign in signs}) != 1:
            return None
        return _signed(term, signs[0].side, [Product(1, [sign.fact]) for sign in signs])

    def _over_a_range(self, term: Term) -> Sign | None:
        function, low, high = term.args
        inside = self.inside(low, high)
        if inside.index in term.free:
            return None
        body = applied(function, inside.index)
        sign = inside.context.sign(body)
        if not sign or (sign.side < 0 and term.head == "product"):
            return None
        signed = Term(term.head, Term("bind", inside.index, body * sign.side), low, high)
        for comparison in (">", ">=")[not sign.is_strict :]:
            each = steps.restated(sign.fact, relation(body * sign.side, comparison, 0))
            if fact := self.plus(inside.for_each(each)).recall(relation(signed, comparison, 0)):
                strict = self._by_one_term(signed) if comparison == ">=" else None
                return Sign(sign.side, strict or fact)
        return None

    def _by_one_term(self, total: Term) -> Theorem | None:
        """A sum of terms that are not negative is positive if one of them is."""
        parts = (part for fact in self.comparisons for part in subterms(fact.formula))
        indices = {i for part in parts if part.head == "entry" for i in part.args[1:]}
        for p in sorted(indices, key=by_order) if total.head == "sum" else ():
            sign = self.sign(applied(total.args[0], p)) if p.free <= self.variables else None
            if sign and sign.is_strict and sign.side > 0 and (above := self.above_term(total, p)):
                products = [Product(1, [above]), Product(1, [sign.fact])]
                return rules.combine(relation(total, ">", 0), products=products)
        return None

    def above_term(self, total: Term, p: Term) -> Theorem | None:
        """A sum of terms that are not negative is at least its term at p."""
        function, low, high = total.args
        k = self.inside(low, high).index
        picked = sum_of(Term("delta", k, p) * applied(function, k), k, low, high)
        term = applied(function, p)
        sifted = is_integer(p) and self.recall(relation(picked, "==", term))
        above = sifted and self.recall(
            relation(sum_of(applied(function, k), k, low, high), ">=", picked)
        )
        if not (sifted and above):
            return None
        return rules.combine(relation(total, ">=", term), [(UNIT, sifted)], [Product(1, [above])])

    def _of_function(self, term: Term) -> Sign | None:
        """From the axioms and the marked theorems about this function."""
        facts = list(self.marked_for(term, unfolding=False))
        if term.head == "sqrt":
            facts.append(self.axiom("sqrt_nonnegative", x=term.args[0]))
        elif term.head == "pi":
            facts.append(self.axiom("pi_positive"))
        elif term.head == "sigmoid":
            facts.append(self.recall(relation(term, ">", 0)))
        elif term.head in ("delta", "floor") or (
            term.head == "^" and is_integer(term.args[1]) and not any(facts)
        ):
            facts.append(self.recall(relation(term, ">=", 0)))
        elif term.head == "^":
            power = self.axiom("power_real", x=term.args[0], y=term.args[1])
            if power and (sign := self.sign(power.formula.args[1])):
                positive = [Product(1, [sign.fact])]
                facts.append(rules.combine(relation(term, ">", 0), [(UNIT, power)], positive))
        found = []
        for fact in filter(None, facts):
            slack = (normal(term) - gap(fact.formula)).constant()
            if fact.formula.head not in ("==", "!=") and slack is not None and slack >= 0:
                found.append(
                    _signed(term, 1, [Product(1, [fact]), *([Product(slack)] if slack else [])])
                )
        return _best(found)

    def _by_arithmetic(self, term: Term) -> Sign | None:
        """From the facts alone, as they stand, and the bounds of the logistic function."""
        found = atoms(normal(term))
        logistic = [atom for atom in found if atom.head == "sigmoid"]
        bounds = [self.recall(relation(s, *end)) for s in logistic for end in ((">", 0), ("<", 1))]
        context = self.plus(*filter(None, bounds))
        if not context.variables.issuperset(term.free) and not logistic:
            return None
        for side in (1, -1):
            if weak := context.arithmetic.prove(relation(term * side, ">=", 0), Effort.LINEAR):
                strict = context.arithmetic.prove(relation(term * side, ">", 0), Effort.LINEAR)
                return Sign(side, strict or weak)
        return None


def signed(context: Context) -> SignedContext:
    if isinstance(context, SignedContext):
        return context
    return SignedContext(context.theorems).plus(*context.facts)


def is_index(variable: Term) -> bool:
    """The indices that `inside` makes have names that no user can type, in order of depth."""
    return bool(variable.label.startswith("~"))


def _key(polynomial: Polynomial) -> _Key:
    return frozenset(polynomial.terms.items())


def _signed(term: Term, side: int, products: list[Product]) -> Sign:
    comparison = ">" if any(map(Product.is_positive, products)) else ">="
    return Sign(side, rules.combine(relation(term * side, comparison, 0), products=products))


def _best(signs: Iterable[Sign | None]) -> Sign | None:
    return max(filter(None, signs), key=lambda sign: sign.is_strict, default=None)
