"""What is always worth knowing about a function's value. Each name is an axiom or a theorem."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from math import gcd, isqrt, lcm, prod
from typing import TYPE_CHECKING

from exactperc.kernel.logic import rules
from exactperc.kernel.logic.polynomials import UNIT, Monomial, Polynomial, canonical, normal
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import ONE, ZERO, Rational, Term, is_integer, lift, relation
from exactperc.kernel.rejection import Rejected
from exactperc.prover.algebra.monomials import factors, ratio
from exactperc.prover.steps import about

if TYPE_CHECKING:
    from exactperc.prover.search.context import Context

_BASIC = {
    "exp": ["exp_positive"],
    "cosh": ["cosh_positive"],
    "sqrt": ["sqrt_square", "sqrt_nonnegative", "sqrt_positive"],
    "abs": ["abs_positive", "abs_negative", "abs_nonnegative"],
    "sign": ["sign_positive", "sign_negative"],
}
_UNFOLDING = {"exp": ["exp_tangent"], "log": ["exp_log"]} | {
    f: [f"{f}_definition"] for f in ("sinh", "cosh", "tanh", "sigmoid")
}
_LONGEST_UNFOLDING, _LARGEST_OFFSET = 300, 4


def facts_about(atom: Term, context: "Context", *, unfolding: bool) -> Iterator[Theorem | None]:
    """`unfolding` also rewrites functions by their definitions."""
    head, args, use = atom.head, atom.args, context.use
    for name in _BASIC.get(head, []) + (_UNFOLDING.get(head, []) if unfolding else []):
        yield use(name, x=args[0])
    match head:
        case "/":
            yield use("reciprocal", x=args[1])
            yield context.establish(relation(args[1], ">", 0)) or context.establish(
                relation(args[1], "!=", 0)
            )
        case "delta":
            yield use("delta_equal", x=args[0], y=args[1]) or use(
                "delta_unequal", x=args[0], y=args[1]
            )
        case "exp" if args[0] is ZERO:
            yield use("exp_zero")
        case "log" if unfolding:
            yield from _logarithm(args[0], context)
        case "^" if is_integer(args[1]):
            yield from _integer_power(args[0], args[1], context)
        case "^":
            yield use("power_real", x=args[0], y=args[1])
        case "diff":
            try:
                yield context.apply(rules.differentiate(atom))
            except Rejected:
                return  # no rule differentiates it; a hint may still know its value
        case "call":
            yield from _call(atom, context, unfolding)


def _logarithm(x: Term, context: "Context") -> Iterator[Theorem | None]:
    if x.head in ("exp", "/"):
        yield context.use("log_exp" if x.head == "exp" else "log_of_reciprocal", x=x.args[-1])
    elif "log_of_product" in context.theorems and (found := factors(normal(x))):
        first, *others = (factor for factor, power in found for _ in range(power))
        first *= 1 if context.establish(about(first, ">")) else -1
        rest = prod(others, start=UNIT)
        rest *= ratio(normal(x), first * rest) or 1
        if others:
            yield context.use("log_of_product", x=first.as_term(), y=rest.as_term())


def _integer_power(base: Term, n: Term, context: "Context") -> Iterator[Theorem | None]:
    yield context.use("power_positive", x=base, n=n) or context.use("power_nonzero", x=base, n=n)
    if base is ONE:
        yield context.use("power_of_one", n=n)
    elif base.head == "number" and base.label == -1:
        yield context.use("alternating_sign", n=n)
        yield context.use("even_power", n=canonical(n / 2))
    elif base.head == "number" and base.label > 0:
        # Reduce to prime bases: 4^n is 2^n 2^n, and (1/2)^n 2^n is 1^n.
        top, bottom = base.label.as_integer_ratio()
        prime = next((p for p in range(2, min(isqrt(top), 1000) + 1) if top % p == 0), None)
        if bottom > 1:
            yield context.use("power_of_product", x=base, y=lift(bottom), n=n)
        elif prime:
            yield context.use("power_of_product", x=lift(prime), y=lift(top // prime), n=n)


def _call(atom: Term, context: "Context", unfolding: bool) -> Iterator[Theorem | None]:
    definition, n, *others = atom.args
    if not all(map(rules.fits, definition.args[1].args[1:-1], [n, *others])):
        return
    previous, *_, step = definition.args[1].args
    at_zero, at_next = rules.unfold(definition)
    if definition.label == "factorial":
        yield context.use("factorial_positive", n=n)
    if n is ZERO:
        yield context.apply(at_zero, others)
    elif definition.label == "binomial" and len(others) == 1 and "absorption" in context.theorems:
        yield from _binomial(n, others[0], context)
    elif previous not in step.free:  # no recursion, so one step is all there is
        yield context.apply(at_next, [n - 1, *others]) if unfolding or _is_short(n) else None
    elif _is_short(n) or normal(n).terms.get((), 0) in range(1, _LARGEST_OFFSET):
        yield context.apply(at_next, [n - 1, *others])


def _binomial(n: Term, k: Term, context: "Context") -> Iterator[Theorem | None]:
    use = context.use
    yield use("binomial_negative", n=n, k=k) or use("binomial_above", n=n, k=k)
    yield use("binomial_positive", n=n, k=k) or use("binomial_nonnegative", n=n, k=k)
    if k is ZERO:
        yield use("binomial_first", n=n)
    elif k is n:
        yield use("binomial_last", n=n)
    elif _is_short(k):
        yield use("absorption", n=n, k=k - 1)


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
                    yield context.use("exp_add", x=a, y=b)
                else:
                    yield context.use("power_add", x=base, m=a, n=b) or context.use(
                        "power_add_natural", x=base, m=a, n=b
                    )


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
