"""One step of rewriting a function whose arguments are already rewritten."""

from fractions import Fraction
from math import isqrt
from typing import TYPE_CHECKING

from exactperc.kernel.instances.closed_forms import FACTORIAL
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import normal, of_atoms
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import ONE, ZERO, Term, lift, relation
from exactperc.kernel.rejection import Rejected
from exactperc.prover import steps
from exactperc.prover.algebra.inequalities import Effort
from exactperc.prover.algebra.monomials import atoms, lone_coefficient
from exactperc.prover.rewriting.exponentials import of_exp, of_log, of_power, value_at
from exactperc.prover.rewriting.parts import (
    LARGEST_MULTIPLE,
    halves_of,
    lowest_monomial,
    two_factors,
)
from exactperc.prover.rewriting.reciprocals import of_reciprocal
from exactperc.prover.rewriting.signs import SignedContext, is_index
from exactperc.prover.search.matching import guesses, spine

if TYPE_CHECKING:
    from exactperc.prover.rewriting.rewriter import Rewriter

_SIDES = {1: "positive", -1: "negative"}
_ODD, _EVEN = ("sin", "atan", "erf"), ("cos", "abs")
_UNFOLDED = ("sinh", "cosh", "tanh", "sigmoid")


def step(rewriter: "Rewriter", atom: Term) -> Theorem | None:
    context = rewriter.context
    match atom.head, atom.args:
        case "diff", _:
            try:
                return context.apply(rules.differentiate(atom))
            except Rejected:
                return None
        case "entry", _:
            return _entry(context, atom)
        case "delta", (x, y):
            return _delta(context, atom, x, y)
        case "/", (_, x):
            return of_reciprocal(context, atom, x)
        case "exp", (x,):
            return of_exp(context, atom, x, rewriter.unfolding)
        case "log", (x,):
            return of_log(context, atom, x)
        case "^", (base, exponent):
            return of_power(context, atom, base, exponent, rewriter.unfolding)
        case "call", (definition, n) if definition is FACTORIAL:
            is_past = normal(n).terms.get((), 0) in range(1, LARGEST_MULTIPLE)
            at_zero, at_next = rules.unfold(definition)
            return at_zero if n is ZERO else context.apply(at_next, [n - 1]) if is_past else None
        case "sqrt", (x,):
            return _root(context, atom, x)
        case "abs" | "sign", (x,) if sign := context.sign(x):
            return context.axiom(f"{atom.head}_{_SIDES[sign.side]}", x=x)
        case "abs", (x,) if pair := two_factors(x):
            a, b = (Term("abs", factor) for factor in pair)
            return context.recall(relation(Term("abs", pair[0] * pair[1]), "==", a * b))
        case "Max" | "Min", (x, y) if context.sign(x - y):
            return context.axiom(f"{atom.head}_definition", x=x, y=y)
        case head, (x,) if head in _UNFOLDED and rewriter.unfolding:
            return context.axiom(f"{head}_definition", x=x)
        case head, (x,) if head in (*_ODD, *_EVEN):
            return _symmetric(context, atom, x, rewriter.unfolding)
    return None


def _entry(context: SignedContext, atom: Term) -> Theorem | None:
    """By a general condition that gives it in terms of other arrays, or of a lesser entry."""
    array = atom.args[0]
    for law in context.laws:
        conclusion = spine(law.formula)[1]
        if conclusion.head != "==" or conclusion.args[0].args[:1] != (array,):
            continue
        for values in guesses(law.formula, {}, [atom], ()):
            fact = context.apply(law, values)
            if fact and atoms(normal(fact.formula.args[0])) == [atom]:
                value = normal(fact.formula.args[1])
                same = [other for other in atoms(value) if array in other.free]
                is_mirror = len(same) == 1 and {*same[0].args} == {*atom.args}
                if not same or (is_mirror and same[0].order < atom.order):
                    return fact
    return None


def _delta(context: SignedContext, atom: Term, x: Term, y: Term) -> Theorem | None:
    """Its value if that is known, and otherwise solved for its innermost index."""
    difference = normal(x - y)
    for name, comparison in (("delta_equal", "=="), ("delta_unequal", "!=")):
        if known := context.arithmetic.prove(relation(x, comparison, y), Effort.LINEAR):
            return steps.instance(rules.axiom(name), [x, y], known)
    alone = [
        v for v in atoms(difference) if not v.args and lone_coefficient(difference, v) in (1, -1)
    ]
    if not alone:
        return None
    variable = max(alone, key=lambda v: (is_index(v), v.label))
    value = (
        of_atoms(variable) - difference * (lone_coefficient(difference, variable) or 1)
    ).as_term()
    solved = Term("delta", variable, value)
    return None if solved is atom else context.recall(relation(atom, "==", solved))


def _symmetric(context: SignedContext, atom: Term, x: Term, unfolding: int) -> Theorem | None:
    """An odd or even function takes its argument with a plus sign. Sines also split theirs."""
    if x.head == "number" and (known := value_at(context, atom)):
        return known
    if x is ZERO:
        return None
    if normal(x).terms[lowest_monomial(normal(x))] < 0:
        opposite = normal(-x).as_term()
        mirrored = Term(atom.head, opposite)
        value = mirrored if atom.head in _EVEN else -mirrored
        return context.recall(relation(Term(atom.head, -opposite), "==", value))
    if atom.head in ("sin", "cos") and unfolding and (halves := halves_of(normal(x), unfolding)):
        (sin_a, sin_b), (cos_a, cos_b) = ([Term(f, h) for h in halves] for f in ("sin", "cos"))
        is_sine = atom.head == "sin"
        value = sin_a * cos_b + cos_a * sin_b if is_sine else cos_a * cos_b - sin_a * sin_b
        return context.recall(relation(Term(atom.head, halves[0] + halves[1]), "==", value))
    return value_at(context, atom)


def _root(context: SignedContext, atom: Term, x: Term) -> Theorem | None:
    """The root of a product of terms that are not negative is the product of their roots."""
    polynomial = normal(x)
    if (number := polynomial.constant()) is not None and number >= 0:
        root = lift(Fraction(isqrt(number.numerator), isqrt(number.denominator)))
        if root.label**2 == number:
            return context.recall(relation(Term("sqrt", root**2), "==", root))
    if x.head == "/" or (x.head == "number" and x.label > 0 and x.label.numerator == 1):
        y = x.args[1] if x.args else lift(x.label.denominator)
        return context.recall(relation(Term("sqrt", ONE / y), "==", Term("sqrt", y) / y))
    if x.head == "^" and x.args[1] is lift(2):
        return context.recall(relation(atom, "==", Term("abs", x.args[0])))
    if (pair := two_factors(x)) and all((sign := context.sign(y)) and sign.side > 0 for y in pair):
        a, b = pair
        return context.recall(
            relation(Term("sqrt", a * b), "==", Term("sqrt", a) * Term("sqrt", b))
        )
    return None
