"""The series that have no closed partial sums, but whose error a shipped theorem bounds."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from exactperc.kernel.instances.closed_forms import BINOMIAL
from exactperc.kernel.logic.polynomials import canonical
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import ONE, Term, lift, relation, subterms
from exactperc.prover.analysis.antiderivatives import power
from exactperc.prover.analysis.counting import binomial
from exactperc.prover.analysis.laws import exp, log, size
from exactperc.prover.hypergeometric.shifts import factorial, is_factorial


class Series(NamedTuple):
    """The sum of `term` from 0 to n is within `error(n)` of `value`."""

    term: Term
    value: Term
    error: Callable[[Term], Term]
    conditions: list[Term]


def like(summand: Term, k: Term) -> Iterator[Series]:
    """Those whose terms may be the summand times a rational function of k."""
    x = canonical(_rate(summand, k))
    for call in (part for part in subterms(summand) if part.head == "call" and k in part.free):
        if is_factorial(call):
            yield _exponential(x, k)
        elif call.args[0] is BINOMIAL:
            _, top, bottom = call.args
            r = canonical(top - bottom if k in bottom.free else bottom)
            if k not in r.free:
                yield _negative_binomial(x, r, k)
    if x is not ONE:
        yield _logarithmic(x, k)


def _logarithmic(x: Term, k: Term) -> Series:
    return Series(
        x ** (k + 1) / (k + 1),
        -log(ONE - x),
        lambda n: x / (ONE - size(x)) * x ** (n + 1),
        [relation(size(x), "<", 1)],
    )


def _exponential(x: Term, k: Term) -> Series:
    height = x * exp(lift(2) * size(x))
    return Series(x**k / factorial(k), exp(x), lambda n: height / factorial(n) * x**n, [])


def _negative_binomial(x: Term, r: Term, k: Term) -> Series:
    value = ONE / (ONE - x) ** (r + 1)
    return Series(
        binomial(k + r, k) * x**k,
        value,
        lambda n: value * Term("*", r + 1, binomial(n + r, n), x ** (n + 1)),
        [relation(r, ">=", 0), relation(0, "<=", x), relation(x, "<", 1)],
    )


def _rate(term: Term, k: Term) -> Term:
    """The factor by which the powers in a product grow with each step of k."""

    def step(exponent: Term) -> Term:
        return canonical(substitute(exponent, {k: k + 1}) - exponent)

    match term.head, term.args:
        case _ if k not in term.free:
            return ONE
        case "*" | "-", factors:
            return Term("*", ONE, *(_rate(factor, k) for factor in factors))
        case "/", (top, bottom):
            return _rate(top, k) / _rate(bottom, k)
        case "^", (base, exponent) if k not in base.free:
            return power(base, step(exponent))
        case "exp", (exponent,):
            return exp(step(exponent))
    return ONE
