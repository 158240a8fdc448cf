"""What is always worth knowing about a function's value."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from math import gcd, isqrt, lcm, prod
from typing import TYPE_CHECKING

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Monomial, Polynomial, canonical, normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import ZERO, Rational, Term, is_integer, lift, relation, subterms
from exactperc.kernel.rejection import Rejected
from exactperc.prover.algebra.monomials import factors, ratio
from exactperc.prover.steps import about

if TYPE_CHECKING:
    from exactperc.prover.search.context import Context

_AXIOMS = {
    "sqrt": ["sqrt_square", "sqrt_nonnegative"],
    "abs": ["abs_positive", "abs_negative"],
    "sign": ["sign_positive", "sign_negative"],
    "floor": ["floor_below", "floor_above"],
    "Max": ["Max_definition"],
    "Min": ["Min_definition"],
    "pi": ["pi_positive"],
}
_UNFOLDING_AXIOMS = {"exp": ["exp_tangent"], "log": ["exp_log"]} | {
    f: [f"{f}_definition"] for f in ("sinh", "cosh", "tanh", "sigmoid")
}
_LONGEST_UNFOLDING, _LARGEST_OFFSET = 300, 4


def facts_about(atom: Term, context: "Context", *, unfolding: bool) -> Iterator[Theorem | None]:
    """`unfolding` also rewrites functions by their definitions."""
    head, args = atom.head, atom.args
    values = dict(zip("xy", args, strict=False))
    for name in _AXIOMS.get(head, []):
        yield context.axiom(name, **values)
    yield from context.marked_for(atom, unfolding=unfolding)
    for name in _UNFOLDING_AXIOMS.get(head, []) if unfolding else []:
        yield context.axiom(name, **values)
    match head:
        case "/":
            yield context.axiom("reciprocal", x=args[1])
            yield context.establish(relation(args[1], ">", 0)) or context.establish(
                relation(args[1], "!=", 0)
            )
        case "delta":
            yield context.axiom("delta_equal", **values) or context.axiom("delta_unequal", **values)
        case "log" if unfolding:
            yield _log_of_product(args[0], context)
        case "^" if is_integer(args[1]):
            yield _power_of_number(args[0], args[1], context)
        case "^":
            yield context.axiom("power_real", **values)
        case "diff":
            try:
                yield context.apply(rules.differentiate(atom))
            except Rejected:
                return  # no rule differentiates it; a hint may still know its value
        case "call":
            yield from _call(atom, context, unfolding)


def _log_of_product(x: Term, context: "Context") -> Theorem | None:
    found = [factor for factor, power in factors(normal(x)) for _ in range(power)]
    if len(found) < 2:
        return None
    first = found[0] * (1 if context.establish(about(found[0], ">")) else -1)
    rest = prod(found[1:], start=UNIT)
    a, b = first.as_term(), (rest * (ratio(normal(x), first * rest) or 1)).as_term()
    return context.recall(relation(Term("log", a * b), "==", Term("log", a) + Term("log", b)))


def _power_of_number(base: Term, n: Term, context: "Context") -> Theorem | None:
    """Reduce to prime bases: 4^n is 2^n 2^n, and (1/2)^n 2^n is 1^n."""
    if base.head != "number":
        return None
    if base.label == -1:
        return context.recall(relation(base ** (lift(2) * canonical(n / 2)), "==", 1))
    top, bottom = base.label.as_integer_ratio()
    prime = next((p for p in range(2, min(isqrt(abs(top)), 1000) + 1) if top % p == 0), None)
    if top < 0 or not (bottom > 1 or prime):
        return None
    x, y = (base, lift(bottom)) if bottom > 1 or not prime else (lift(prime), lift(top // prime))
    return context.recall(relation((x * y) ** n, "==", x**n * y**n))


def _call(atom: Term, context: "Context", unfolding: bool) -> Iterator[Theorem | None]:
    definition, n, *others = atom.args
    if not all(map(rules.fits, definition.args[1].args[1:-1], [n, *others])):
        return
    previous, *_, step = definition.args[1].args
    at_zero, at_next = rules.unfold(definition)
    if n is ZERO:
        yield context.apply(at_zero, others)
    elif len(others) == 1 and _is_marked(along_row := _absorption(atom), context):
        # Pascal's rule would unfold a whole triangle; this goes along one row.
        yield context.recall(along_row) if _is_short(others[0]) and others[0] is not n else None
    elif previous not in step.free:  # no recursion, so one step is all there is
        yield context.apply(at_next, [n - 1, *others]) if unfolding or _is_short(n) else None
    elif _is_short(n) or normal(n).terms.get((), 0) in range(1, _LARGEST_OFFSET):
        yield context.apply(at_next, [n - 1, *others])


def _is_marked(fact: Term, context: "Context") -> bool:
    """Whether a theorem about defined functions has this shape. One about any product may too."""
    patterns = (mark.pattern for mark, _ in context.theorems.fitting(fact))
    return any(part.head == "call" for pattern in patterns for part in subterms(pattern))


def _absorption(atom: Term) -> Term:
    """What holds if the atom is a binomial coefficient."""
    definition, n, k = atom.args[0], atom.args[1], atom.args[2] - 1
    later, earlier = Term("call", definition, n, k + 1), Term("call", definition, n, k)
    return relation((k + 1) * later, "==", (n - k) * earlier)


def _is_short(count: Term) -> bool:
    return count.head == "number" and count.label in range(1, _LONGEST_UNFOLDING)


def between_powers(atoms: list[Term], context: "Context") -> Iterator[Theorem | None]:
    """Split exponents into their smallest common parts, by x^(a + b) == x^a x^b."""
    exponents: dict[Term | None, list[Polynomial]] = defaultdict(list)
    for atom in atoms:
        if atom.head == "exp" or (atom.head == "^" and is_integer(atom.args[1])):
            exponents[atom.args[0] if atom.head == "^" else None].append(normal(atom.args[-1]))
    for base, family in exponents.items():
        units: dict[Monomial, Rational] = {}
        for monomial, c in (term for exponent in family for term in exponent.terms.items()):
            units[monomial] = _common_measure(units.get(monomial, 0), c)
        for exponent in family:
            if parts := _parts(exponent, units):
                a, b = (part.as_term() for part in parts)
                if base is None:
                    yield context.axiom("exp_add", x=a, y=b)
                else:
                    yield context.recall(relation(base ** (a + b), "==", base**a * base**b))


def _parts(
    exponent: Polynomial, units: dict[Monomial, Rational]
) -> tuple[Polynomial, Polynomial] | None:
    """a and b such that, of x^a, x^b and x^(a + b), two are simpler than the exponent's power."""
    terms = list(exponent.terms.items())
    if len(terms) == 1:
        ((monomial, c),) = terms
        if steps := int(c / units[monomial] / 2):
            half = Polynomial([(monomial, steps * units[monomial])])
            return half, exponent - half
    if negative := Polynomial((m, -c) for m, c in terms if c < 0):
        return exponent, negative
    return (Polynomial(terms[:1]), Polynomial(terms[1:])) if terms[1:] else None


def _common_measure(a: Rational, b: Rational) -> Fraction:
    return Fraction(gcd(a.numerator, b.numerator), lcm(a.denominator, b.denominator))
