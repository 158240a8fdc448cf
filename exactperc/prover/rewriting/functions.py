"""One step of rewriting a function whose arguments are already rewritten."""

from collections.abc import Iterator
from fractions import Fraction
from math import isqrt, lcm, prod
from typing import TYPE_CHECKING

from exactperc.kernel.instances.closed_forms import FACTORIAL
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Polynomial, by_order, gap, normal, of_atoms
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import applied
from exactperc.kernel.logic.terms import ONE, ZERO, Term, is_integer, lift, relation
from exactperc.kernel.rejection import Rejected
from exactperc.prover import steps
from exactperc.prover.algebra.inequalities import Effort
from exactperc.prover.algebra.monomials import atoms, factors, lone_coefficient, ratio
from exactperc.prover.rewriting.fractions import together, vanishing
from exactperc.prover.rewriting.signs import SignedContext, is_index
from exactperc.prover.search.matching import guesses, spine

if TYPE_CHECKING:
    from exactperc.prover.rewriting.rewriter import Rewriter

_LARGEST_MULTIPLE, _LARGEST_TRIAL_DIVISOR = 12, 1000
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
            return _reciprocal(context, atom, x)
        case "exp", (x,):
            return _exp(context, atom, x, rewriter.unfolding)
        case "log", (x,):
            return _log(context, atom, x)
        case "^", (base, exponent):
            return _power(context, atom, base, exponent, rewriter.unfolding)
        case "call", (definition, n) if definition is FACTORIAL:
            is_past = normal(n).terms.get((), 0) in range(1, _LARGEST_MULTIPLE)
            at_zero, at_next = rules.unfold(definition)
            return at_zero if n is ZERO else context.apply(at_next, [n - 1]) if is_past else None
        case "sqrt", (x,):
            return _root(context, atom, x)
        case "abs" | "sign", (x,) if sign := context.sign(x):
            return context.axiom(f"{atom.head}_{_SIDES[sign.side]}", x=x)
        case "abs", (x,) if pair := _two_factors(x):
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


def _irreducible(polynomial: Polynomial) -> tuple[Fraction, list[Polynomial]]:
    """A number and the factors, each as often as it divides, with 1 as its leading coefficient."""
    if len(polynomial.terms) == 1:
        found = [of_atoms(atom) for monomial in polynomial.terms for atom in monomial]
    else:
        found = [f for f, power in factors(polynomial) for _ in range(power)] or [polynomial]
    monic = [f * (1 / Fraction(f.terms[_first(f)])) for f in found]
    return ratio(polynomial, prod(monic, start=UNIT)) or Fraction(0), monic


def _first(polynomial: Polynomial) -> tuple[Term, ...]:
    return min(polynomial.terms, key=lambda m: (len(m), [*map(by_order, m)]))


def _reciprocal(context: SignedContext, atom: Term, x: Term) -> Theorem | None:
    """1/x becomes a product of the reciprocals of irreducible polynomials."""
    if x.head == "sqrt" and (square := context.axiom("sqrt_square", x=x.args[0])):
        return _reciprocal_of_root(context, atom, square)
    over = together(context, normal(x))
    number, found = _irreducible(over.numerator) if over.numerator else (Fraction(0), [])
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


def _halves(exponent: Polynomial, parts: int = 0) -> tuple[Term, Term] | None:
    """Two simpler exponents with this sum, the constant first. They end as single terms with
    numerator 1 or -1 and, if `parts` is given, that denominator."""
    (monomial, c), *others = sorted(exponent.terms.items(), key=lambda term: len(term[0]))
    if others:
        return Polynomial([(monomial, c)]).as_term(), Polynomial(others).as_term()
    denominator = lcm(c.denominator, parts or 1)
    if not 1 < abs(count := int(c * denominator)) <= _LARGEST_MULTIPLE:
        return None
    part = Polynomial([(monomial, Fraction(count // 2, denominator))])
    return part.as_term(), (exponent - part).as_term()


def _symmetric(context: SignedContext, atom: Term, x: Term, unfolding: int) -> Theorem | None:
    """An odd or even function takes its argument with a plus sign. Sines also split theirs."""
    if x.head == "number" and (known := _value_at(context, atom)):
        return known
    if x is ZERO:
        return None
    if normal(x).terms[_first(normal(x))] < 0:
        opposite = normal(-x).as_term()
        mirrored = Term(atom.head, opposite)
        value = mirrored if atom.head in _EVEN else -mirrored
        return context.recall(relation(Term(atom.head, -opposite), "==", value))
    if atom.head in ("sin", "cos") and unfolding and (halves := _halves(normal(x), unfolding)):
        (sin_a, sin_b), (cos_a, cos_b) = ([Term(f, h) for h in halves] for f in ("sin", "cos"))
        is_sine = atom.head == "sin"
        value = sin_a * cos_b + cos_a * sin_b if is_sine else cos_a * cos_b - sin_a * sin_b
        return context.recall(relation(Term(atom.head, halves[0] + halves[1]), "==", value))
    return _value_at(context, atom)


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
    if (pair := _two_factors(x)) and all((sign := context.sign(y)) and sign.side > 0 for y in pair):
        a, b = pair
        return context.recall(
            relation(Term("sqrt", a * b), "==", Term("sqrt", a) * Term("sqrt", b))
        )
    return None


def _as_reciprocal(
    context: SignedContext, atom: Term, other: Term, *laws: Theorem | None
) -> Theorem | None:
    """atom == 1/other, from laws whose gaps add up to 1 - atom*other."""
    inverse = context.axiom("reciprocal", x=other)
    if not inverse or not all(laws):
        return None
    reciprocal = normal(ONE / other)
    zeros = [(reciprocal * -1, law) for law in filter(None, laws)]
    return rules.combine(
        relation(atom, "==", ONE / other), [*zeros, (of_atoms(atom) * -1, inverse)]
    )


def _exp(context: SignedContext, atom: Term, x: Term, parts: int) -> Theorem | None:
    if x is ZERO:
        return _value_at(context, atom)
    if x.head == "log":
        return context.axiom("exp_log", x=x.args[0])
    if halves := _halves(normal(x), parts):
        return context.axiom("exp_add", x=halves[0], y=halves[1])
    if min(normal(x).terms.values()) > 0:
        return None
    one = _value_at(context, Term("exp", ZERO))
    backwards = one and steps.restated(one, relation(1, "==", Term("exp", ZERO)))
    return _as_reciprocal(
        context, atom, Term("exp", -x), context.axiom("exp_add", x=x, y=-x), backwards
    )


def _value_at(context: SignedContext, atom: Term) -> Theorem | None:
    """The marked theorem, if any, that gives the atom's value as a number."""
    for fact in filter(None, context.marked_for(atom, unfolding=False)):
        if (
            fact.formula.head == "=="
            and (gap(fact.formula) - of_atoms(atom)).constant() is not None
        ):
            return fact
    return None


def _prime_factor(number: int) -> int | None:
    trials = range(2, min(isqrt(number), _LARGEST_TRIAL_DIVISOR) + 1)
    return next((p for p in trials if number % p == 0), None)


def _two_factors(x: Term) -> tuple[Term, Term] | None:
    """Of a number that is no prime or prime's reciprocal, or of a product of atoms."""
    ((monomial, c), *others) = normal(x).terms.items() or [((), 0)]
    if others or not c:
        return None
    if len(monomial) + (c != 1) > 1:
        return monomial[0], Polynomial([(monomial[1:], c)]).as_term()
    if monomial or c == -1:
        return None
    if c < 0:
        return lift(-1), lift(-c)
    if c.numerator > 1 and c.denominator > 1:
        return lift(c.numerator), lift(Fraction(1, c.denominator))
    prime = _prime_factor(max(c.numerator, c.denominator))
    factor = prime and Fraction(prime) ** (1 if c > 1 else -1)
    return (lift(factor), lift(c / factor)) if factor else None


def _log(context: SignedContext, atom: Term, x: Term) -> Theorem | None:
    match x.head, x.args:
        case "number", _ if x.label == 1:
            return context.recall(relation(atom, "==", 0))
        case "number", _ if x.label > 0 and x.label.numerator == 1:
            whole = lift(x.label.denominator)
            return context.recall(relation(Term("log", ONE / whole), "==", -Term("log", whole)))
        case "exp", (y,):
            return context.recall(relation(atom, "==", y))
        case "/", (_, y):
            return context.recall(relation(atom, "==", -Term("log", y)))
        case "sqrt", (y,):
            return context.recall(relation(atom, "==", Term("log", y) / 2))
        case "^", (base, exponent):
            return context.recall(relation(atom, "==", exponent * Term("log", base)))
        case "product", (function, low, high):
            k = function.args[0]
            logs = Term("sum", Term("bind", k, Term("log", applied(function, k))), low, high)
            return context.recall(relation(atom, "==", logs))
    for a, b, equal in _positive_factors(context, x):
        law = context.recall(relation(Term("log", a * b), "==", Term("log", a) + Term("log", b)))
        if law:
            hole = Term("real", label="_y")
            same = steps.instance(
                rules.axiom("congruence"), [Term("bind", hole, Term("log", hole)), x, a * b], equal
            )
            return rules.combine(
                relation(atom, "==", law.formula.args[1]), [(UNIT, same), (UNIT, law)]
            )
    return None


def _positive_factors(context: SignedContext, x: Term) -> Iterator[tuple[Term, Term, Theorem]]:
    """a and b, with a theorem that x is a*b, where a is positive. Then b is positive if x is."""
    over = together(context, normal(x))
    if not over.numerator:
        return
    number, found = _irreducible(over.numerator)
    parts = [
        *map(of_atoms, over.reciprocals),
        *found,
        *([UNIT * number] if abs(number) != 1 else []),
    ]
    if x.head == "number":
        parts = list(map(normal, _two_factors(x) or ()))
    whole = of_atoms(*over.reciprocals) * over.numerator
    for i, part in enumerate(parts if parts[1:] else []):
        sign = context.sign(part.as_term())
        if sign and sign.is_strict:
            a, rest = part * sign.side, prod(parts[:i] + parts[i + 1 :], start=UNIT)
            b = rest * (ratio(whole, a * rest) or 1)
            equal = rules.combine(relation(x, "==", a.as_term() * b.as_term()), over.zeros)
            if positive := context.establish(relation(x, ">", 0)):
                zeros, products = [(UNIT * -1, equal)], [rules.Product(1, [positive])]
                context.remember(rules.combine(steps.about(b, ">"), zeros, products, [sign.fact]))
                yield a.as_term(), b.as_term(), equal


def _power(
    context: SignedContext, atom: Term, base: Term, n: Term, unfolding: int
) -> Theorem | None:
    if value := _value_at(context, atom):
        return value
    if n.head == "number" and n.label.denominator == 2:
        twice = lift(n.label.numerator)
        return context.recall(relation(base ** (twice / 2), "==", Term("sqrt", base) ** twice))
    is_exponential = base.head == "exp" or (unfolding and base.head != "number" and n.free)
    if not is_integer(n) or is_exponential:
        sign = context.sign(base)
        if (sign and sign.is_strict and sign.side > 0) or not is_integer(n):
            return context.axiom("power_real", x=base, y=n)
    if pair := _two_factors(base):
        a, b = pair
        if law := context.recall(relation((a * b) ** n, "==", a**n * b**n)):
            return law
    if base.head == "/" or (base.head == "number" and base.label > 0 and base.label.numerator == 1):
        return _power_of_reciprocal(context, atom, base, n)
    if halves := _halves(normal(n)):
        a, b = halves
        return context.recall(relation(base ** (a + b), "==", base**a * base**b))
    if min(normal(n).terms.values()) > 0:
        return None
    law = context.recall(relation(base ** (n + -n), "==", base**n * base**-n))
    return law and _as_reciprocal(context, atom, base**-n, law)


def _power_of_reciprocal(context: SignedContext, atom: Term, base: Term, n: Term) -> Theorem | None:
    x = base.args[1] if base.args else lift(base.label.denominator)
    hole = Term("real", label="_y")
    one, inverse = _value_at(context, ONE**n), context.axiom("reciprocal", x=x)
    if not (one and inverse):
        return None
    same = steps.instance(
        rules.axiom("congruence"),
        [Term("bind", hole, hole**n), ONE, x * base],
        rules.combine(relation(1, "==", x * base), [(UNIT * -1, inverse)]),
    )
    law = context.recall(relation((x * base) ** n, "==", x**n * base**n))
    return _as_reciprocal(
        context, atom, x**n, law, same, steps.restated(one, relation(1, "==", ONE**n))
    )
