"""The rules of inference: the only way to make a Theorem."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from math import prod
from typing import NamedTuple, NoReturn

from exactperc.kernel.logic.axioms import AXIOMS
from exactperc.kernel.logic.convergence import within_epsilon
from exactperc.kernel.logic.derivatives import derivative
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, canonical, gap, total
from exactperc.kernel.logic.substitution import applied, fresh, opened, substitute
from exactperc.kernel.logic.terms import (
    FALSE,
    ONE,
    ZERO,
    Rational,
    Term,
    between,
    is_integer,
    negation,
    relation,
    statement,
)
from exactperc.kernel.rejection import Rejected, require


class Theorem:
    """`formula` is true wherever the `assumptions` are. Its proof used `axioms` and no others."""

    __slots__ = ("assumptions", "axioms", "formula")
    formula: Term
    assumptions: frozenset[Term]
    axioms: frozenset[str]

    def __init__(self, *arguments: object) -> None:
        raise Rejected("only a rule can make a theorem")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("theorems are immutable")


def _conclude(
    formula: Term,
    *sources: Theorem,
    adding: Iterable[Term] = (),
    dropping: Iterable[Term] = (),
    axioms: Iterable[str] = (),
) -> Theorem:
    require(type(formula) is Term and formula.kind == "f", "not a formula")
    require(all(type(source) is Theorem for source in sources), "not a theorem")
    theorem = object.__new__(Theorem)
    assumptions = frozenset(adding).union(*(source.assumptions for source in sources))
    object.__setattr__(theorem, "formula", formula)
    object.__setattr__(theorem, "assumptions", assumptions.difference(dropping))
    object.__setattr__(theorem, "axioms", frozenset(axioms).union(*(s.axioms for s in sources)))
    return theorem


# Logic


def axiom(name: str) -> Theorem:
    require(name in AXIOMS, f"there is no axiom {name}")
    return _conclude(AXIOMS[name], axioms=[name])


def assume(formula: Term) -> Theorem:
    return _conclude(formula, adding=[formula])


def discharge(premise: Term, theorem: Theorem) -> Theorem:
    return _conclude(Term("implies", premise, theorem.formula), theorem, dropping=[premise])


def detach(implication: Theorem, premise: Theorem) -> Theorem:
    require(implication.formula.head == "implies", "not an implication")
    wanted, conclusion = implication.formula.args
    require(premise.formula is wanted, "that is not the premise")
    return _conclude(conclusion, implication, premise)


def generalize(variable: Term, theorem: Theorem) -> Theorem:
    constrained = any(variable in assumption.free for assumption in theorem.assumptions)
    require(not constrained, f"{variable.label} is free in an assumption")
    return _conclude(statement([variable], [], theorem.formula), theorem)


def fits(variable: Term, value: Term) -> bool:
    """Whether the value has the variable's sort. An array's value is a function of reals."""
    if variable.head != "array":
        return value.kind == "n" and (variable.head == "real" or is_integer(value))
    return value.kind == "a" or (
        value.kind == "N" and all(v.head == "real" for v in value.args[:-1])
    )


def specialize(theorem: Theorem, value: Term) -> Theorem:
    require(theorem.formula.head == "all", "not a universal statement")
    (binder,) = theorem.formula.args
    variable = binder.args[0]
    require(fits(variable, value), f"the value of {variable.label} must be {variable.head}")
    return _conclude(applied(binder, value), theorem)


def restate(theorem: Theorem, formula: Term) -> Theorem:
    """The same theorem, with other names for its bound variables or its algebra rearranged."""
    require(canonical(theorem.formula) is canonical(formula), "that is another statement")
    return _conclude(formula, theorem)


def cases(when: Theorem, otherwise: Theorem) -> Theorem:
    """From `A implies G` and `not A implies G`, conclude G."""
    require(when.formula.head == "implies", "not an implication")
    condition, goal = when.formula.args
    other = Term("implies", negation(condition), goal)
    require(otherwise.formula is other, "the two cases do not cover one goal")
    return _conclude(goal, when, otherwise)


def absurd(contradiction: Theorem, goal: Term) -> Theorem:
    require(contradiction.formula is FALSE, "not a contradiction")
    return _conclude(goal, contradiction)


def induction(n: Term, start: Term, claim: Term) -> Theorem:
    """The principle of induction on n from `start`, for this claim."""
    require(n.head == "integer", "induction needs an integer variable")
    require(is_integer(start) and n not in start.free, "induction starts at a fixed integer")
    onwards = relation(n, ">=", start)
    base = substitute(claim, {n: start})
    step = statement([n], [onwards, claim], substitute(claim, {n: n + 1}))
    return _conclude(statement([], [base, step], statement([n], [onwards], claim)))


# Algebra


def is_strict(comparison: Term) -> bool:
    return comparison.head in ("<", ">", "!=")


class Product(NamedTuple):
    """weight * root^2 * the facts' gaps, which is never negative. A nonzero gap enters squared."""

    weight: Rational
    facts: Sequence[Theorem] = ()
    root: Polynomial = UNIT

    def value(self) -> Polynomial:
        require(
            type(self.weight) in (int, Fraction) and self.weight > 0, "a weight must be positive"
        )
        factors = [gap(f.formula) for f in self.facts for _ in range(1 + (f.formula.head == "!="))]
        return prod(factors, start=self.root * self.root * self.weight)

    def is_positive(self) -> bool:
        return bool(self.root.constant()) and all(is_strict(fact.formula) for fact in self.facts)


def combine(
    goal: Term,
    zeros: Iterable[tuple[Polynomial, Theorem]] = (),
    products: Iterable[Product] = (),
    scale: Iterable[Theorem] = (),
) -> Theorem:
    """A comparison, from the identity: gap * scale = multiples of equations + products."""
    # Each argument is read once, here: an iterator read again would hide its assumptions.
    zeros, scale = [(factor, fact) for factor, fact in zeros], list(scale)
    products = [Product(weight, list(facts), root) for weight, facts, root in products]
    polynomials = [*(factor for factor, _ in zeros), *(product.root for product in products)]
    require(all(type(polynomial) is Polynomial for polynomial in polynomials), "not a polynomial")
    multiplier = Product(1, scale)
    require(multiplier.is_positive(), "the scale must be positive")
    require(all(fact.formula.head == "==" for _, fact in zeros), "a multiple needs an equation")
    require(goal.head != "==" or not products, "an equation follows from equations alone")
    if is_strict(goal):
        require(any(map(Product.is_positive, products)), "a strict goal needs a positive term")
    multiples = total(factor * gap(fact.formula) for factor, fact in zeros)
    difference = gap(goal) * multiplier.value() - multiples - total(map(Product.value, products))
    require(not difference, "the two sides differ")
    facts = (fact for product in products for fact in product.facts)
    return _conclude(goal, *(fact for _, fact in zeros), *facts, *scale)


# Calculus


def differentiate(term: Term, *, with_existence: bool = False) -> Theorem:
    """Under the conditions that make it exist, a `diff` term equals its derivative."""
    require(term.head == "diff", "not a derivative")
    premises = conditions(term)
    used: set[str] = set()
    conclusion = Term("converges" if with_existence else "==", term, derivative(term, used))
    return _conclude(statement([], premises, conclusion), axioms=used)


def convergence(formula: Term) -> tuple[Theorem, Theorem, Theorem]:
    """That a limit converges implies the statement with epsilon; the converse; and its value."""
    require(formula.head == "converges", "not a statement of convergence")
    meaning = within_epsilon(*formula.args)
    return (
        _conclude(Term("implies", formula, meaning)),
        _conclude(Term("implies", meaning, formula)),
        _conclude(Term("implies", formula, Term("==", *formula.args))),
    )


# Counting and definitions


def indicator(formula: Term) -> tuple[Theorem, Theorem]:
    """[A] is 1 if A holds, and A holds unless [A] is 0."""
    value = Term("indicator", formula)
    return (
        _conclude(Term("implies", formula, relation(value, "==", 1))),
        _conclude(Term("implies", relation(value, "!=", 0), formula)),
    )


def labellings(term: Term) -> tuple[Theorem, Theorem, Theorem]:
    """A sum over sign vectors: at length 0, split by the last sign, and if no term is negative.

    A sign vector of length P is an array that is 1 or -1 at 1, ..., P, and 0 everywhere else.
    """
    require(term.head == "labellings" and is_integer(term.args[1]), "not a sum over sign vectors")
    function, length = term.args
    signs, summand = opened(function, term.free)
    place, m = (fresh(Term(sort, label="m"), {signs, *term.free}) for sort in ("real", "integer"))
    old, is_last = Term("entry", signs, place), Term("delta", place, length)
    plus, minus = (
        applied(function, Term("bind", place, old + is_last * (last - old))) for last in (ONE, -ONE)
    )
    only = relation(term, "==", applied(function, Term("bind", place, ZERO)))
    split = relation(term, "==", Term("labellings", Term("bind", signs, plus + minus), length - 1))
    are_signs = statement(
        [m], between(1, m, length), relation(Term("entry", signs, m) ** 2, "==", 1)
    )
    each = statement([signs], [are_signs], relation(summand, ">=", 0))
    return (
        _conclude(Term("implies", relation(length, "==", 0), only)),
        _conclude(Term("implies", relation(length, ">=", 1), split)),
        _conclude(Term("implies", each, relation(term, ">=", 0))),
    )


def unfold(definition: Term) -> tuple[Theorem, Theorem]:
    """The equations at 0 and at n + 1. The step sees only the values at n, so it cannot loop."""
    require(definition.head == "definition", "not a definition")
    base, step = definition.args
    previous, n, *parameters = step.args[:-1]
    at_n = Term("bind", *parameters, Term("call", definition, n, *parameters))
    first = relation(Term("call", definition, ZERO, *parameters), "==", applied(base, *parameters))
    following = substitute(step.args[-1], {previous: at_n})
    later = relation(Term("call", definition, n + 1, *parameters), "==", following)
    return (
        _conclude(statement(parameters, [], first)),
        _conclude(statement([n, *parameters], [relation(n, ">=", 0)], later)),
    )


# Finished theorems


def publish(theorem: Theorem, prove: Callable[[Term], Theorem]) -> Theorem:
    """Accept a finished theorem: it assumes nothing, and is defined throughout its range."""
    require(not theorem.assumptions and not theorem.formula.free, "the theorem is not closed")
    needed = conditions(theorem.formula)
    proofs = [prove(condition) for condition in needed]
    require([proof.formula for proof in proofs] == needed, "a condition was not proved")
    require(not any(proof.assumptions for proof in proofs), "a condition rests on an assumption")
    return _conclude(theorem.formula, theorem, *proofs)


def publish_as(wanted: Term, theorem: Theorem, prove: Callable[[Term], Theorem]) -> Theorem:
    """Every verdict of `proved` comes through here: the theorem is the very statement asked for."""
    require(theorem.formula is wanted, "the theorem is not the statement that was to be proved")
    return publish(theorem, prove)
