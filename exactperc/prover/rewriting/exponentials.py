"""One step of rewriting an exponential, a logarithm or a power."""

from collections.abc import Iterator
from math import prod

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, gap, normal, of_atoms
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import applied
from exactperc.kernel.logic.terms import ONE, ZERO, Term, is_integer, lift, relation
from exactperc.prover import steps
from exactperc.prover.algebra.monomials import ratio
from exactperc.prover.rewriting.fractions import together
from exactperc.prover.rewriting.parts import halves_of, irreducible, two_factors
from exactperc.prover.rewriting.signs import SignedContext


def of_exp(context: SignedContext, atom: Term, x: Term, parts: int) -> Theorem | None:
    if x is ZERO:
        return value_at(context, atom)
    if x.head == "log":
        return context.axiom("exp_log", x=x.args[0])
    if halves := halves_of(normal(x), parts):
        return context.axiom("exp_add", x=halves[0], y=halves[1])
    if min(normal(x).terms.values()) > 0:
        return None
    one = value_at(context, Term("exp", ZERO))
    backwards = one and steps.restated(one, relation(1, "==", Term("exp", ZERO)))
    return _as_reciprocal(
        context, atom, Term("exp", -x), context.axiom("exp_add", x=x, y=-x), backwards
    )


def of_log(context: SignedContext, atom: Term, x: Term) -> Theorem | None:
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
    number, found = irreducible(over.numerator)
    parts = [
        *map(of_atoms, over.reciprocals),
        *found,
        *([UNIT * number] if abs(number) != 1 else []),
    ]
    if x.head == "number":
        parts = list(map(normal, two_factors(x) or ()))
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


def of_power(
    context: SignedContext, atom: Term, base: Term, n: Term, unfolding: int
) -> Theorem | None:
    if value := value_at(context, atom):
        return value
    if n.head == "number" and n.label.denominator == 2:
        twice = lift(n.label.numerator)
        return context.recall(relation(base ** (twice / 2), "==", Term("sqrt", base) ** twice))
    is_exponential = base.head == "exp" or (unfolding and base.head != "number" and n.free)
    if not is_integer(n) or is_exponential:
        sign = context.sign(base)
        if (sign and sign.is_strict and sign.side > 0) or not is_integer(n):
            return context.axiom("power_real", x=base, y=n)
    if pair := two_factors(base):
        a, b = pair
        if law := context.recall(relation((a * b) ** n, "==", a**n * b**n)):
            return law
    if base.head == "/" or (base.head == "number" and base.label > 0 and base.label.numerator == 1):
        return _power_of_reciprocal(context, atom, base, n)
    if halves := halves_of(normal(n)):
        a, b = halves
        return context.recall(relation(base ** (a + b), "==", base**a * base**b))
    if min(normal(n).terms.values()) > 0:
        return None
    law = context.recall(relation(base ** (n + -n), "==", base**n * base**-n))
    return law and _as_reciprocal(context, atom, base**-n, law)


def _power_of_reciprocal(context: SignedContext, atom: Term, base: Term, n: Term) -> Theorem | None:
    x = base.args[1] if base.args else lift(base.label.denominator)
    hole = Term("real", label="_y")
    one, inverse = value_at(context, ONE**n), context.axiom("reciprocal", x=x)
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


def value_at(context: SignedContext, atom: Term) -> Theorem | None:
    """The marked theorem, if any, that gives the atom's value as a number."""
    for fact in filter(None, context.marked_for(atom, unfolding=False)):
        if (
            fact.formula.head == "=="
            and (gap(fact.formula) - of_atoms(atom)).constant() is not None
        ):
            return fact
    return None
