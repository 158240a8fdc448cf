"""Proposes antiderivatives by the rules of a first course. Nothing here is trusted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from exactperc.kernel.logic.polynomials import Monomial, Polynomial, canonical, normal
from exactperc.kernel.logic.substitution import fresh, substitute
from exactperc.kernel.logic.terms import ONE, PI, ZERO, Term, lift, relation, subterms
from exactperc.kernel.rejection import Rejected
from exactperc.prover.algebra.monomials import atoms, in_lowest_terms
from exactperc.prover.analysis.laws import exp, log, sqrt
from exactperc.prover.analysis.partial_fractions import partial_fractions
from exactperc.prover.analysis.taylor import slope
from exactperc.prover.rewriting.summands import replaced
from exactperc.prover.steps import Stuck

_DEEPEST = 8  # substitutions and integrations by parts, one inside the other
_WAVES = ("sin", "cos")
_SIMPLER_SLOPE = ("log", "atan", "acos", "erf")
_IN_EXPONENTIALS: dict[str, Callable[[Term], Term]] = {
    "sinh": lambda u: (exp(u) - exp(-u)) / 2,
    "cosh": lambda u: (exp(u) + exp(-u)) / 2,
    "tanh": lambda u: (exp(u) - exp(-u)) / (exp(u) + exp(-u)),
    "sigmoid": lambda u: ONE / (ONE + exp(-u)),
}


class Factors(NamedTuple):
    """A product of exp(exponent) and of constant powers of the bases."""

    constant: Term
    powers: dict[Term, Term]
    exponent: Term

    def as_term(self) -> Term:
        growth = exp(self.exponent) if self.exponent is not ZERO else ONE
        return Term("*", self.constant, growth, *(power(b, p) for b, p in self.powers.items()))

    def without(self, base: Term) -> "Factors":
        """With one power of the base fewer."""
        powers = self.powers | {base: canonical(self.powers[base] - 1)}
        return self._replace(powers={b: p for b, p in powers.items() if p is not ZERO})


def power(base: Term, exponent: Term) -> Term:
    """Written with reciprocals and square roots where it can be."""
    p = normal(exponent).constant()
    if p is None or p.denominator > 2:
        return base**exponent
    whole = base ** (p // 1) if p >= 0 else (ONE / base) ** -(p // 1)
    return whole * sqrt(base) if p.denominator == 2 else whole


def _is_natural(term: Term) -> bool:
    return term.head == "number" and term.label >= 0 and term.label.denominator == 1


def _over(top: Term, bottom: Term) -> Term:
    return canonical(top / bottom)


class Integrator:
    """`is_negative` tells the sign of a term over the range, which logarithms and roots need."""

    def __init__(self, t: Term, is_negative: Callable[[Term], bool], depth: int = 0) -> None:
        self.t, self._is_negative, self._depth = t, is_negative, depth

    def of(self, integrand: Term) -> Term:
        if self._depth > _DEEPEST:
            raise self._stuck(integrand)
        polynomial = normal(integrand)
        if any(atom.head == "/" and self.t in atom.free for atom in atoms(polynomial)):
            with suppress(Stuck):  # before the terms are parted, since their poles may cancel
                return self._rational(polynomial.as_term())
        with suppress(Stuck):
            parts = (self._product(self._factors(m)) * lift(c) for m, c in polynomial.terms.items())
            return canonical(Term("+", ZERO, ZERO, *parts))
        return self._by_substitution(polynomial.as_term())

    def _deeper(self, integrand: Term) -> Term:
        return Integrator(self.t, self._is_negative, self._depth + 1).of(integrand)

    def _stuck(self, integrand: Term) -> Stuck:
        return Stuck(relation(integrand, "==", integrand), remark="no antiderivative was found")

    def _coefficients(self, term: Term, degree: int) -> list[Term] | None:
        """From the constant one up, if the term is a polynomial in t of at most this degree."""
        found = defaultdict(list)
        for monomial, c in normal(term).terms.items():
            rest = tuple(atom for atom in monomial if atom is not self.t)
            if any(self.t in atom.free for atom in rest) or len(monomial) - len(rest) > degree:
                return None
            found[len(monomial) - len(rest)].append((rest, c))
        return [Polynomial(found[k]).as_term() for k in range(degree + 1)]

    def _factors(self, monomial: Monomial) -> Factors:
        constants, exponents = [ONE, ONE], [ZERO, ZERO]
        powers: dict[Term, Term] = defaultdict(lambda: ZERO)

        def take(term: Term, p: Term) -> None:
            terms = normal(term).terms
            is_whole = p.head == "number" and p.label.denominator == 1
            if self.t not in term.free:
                constants.append(power(term, p))
            elif term.head == "exp":
                exponents.append(term.args[0] * p)
            elif term.head == "/":
                take(term.args[1], canonical(-p))
            elif term.head == "sqrt":
                take(term.args[0], canonical(p / 2))
            elif len(terms) == 1 and atoms(normal(term)) != [term] and is_whole:
                ((inner, c),) = terms.items()
                for part in (lift(c), *inner):
                    take(part, p)
            elif term.head == "^" and self.t not in term.args[1].free:
                take(term.args[0], canonical(term.args[1] * p))
            elif term.head == "^":
                exponents.append(Term("*", term.args[1], log(term.args[0]), p))
            else:
                powers[term] = canonical(powers[term] + p)

        for atom, count in Counter(monomial).items():
            take(atom, lift(count))
        kept = {base: p for base, p in powers.items() if p is not ZERO}
        return Factors(Term("*", *constants), kept, canonical(Term("+", *exponents)))

    def _product(self, factors: Factors) -> Term:
        t, (constant, powers, exponent) = self.t, factors
        k = powers.get(t, ZERO)
        others = [base for base in powers if base is not t]
        if not others and exponent is ZERO:
            if k is lift(-1):
                return constant * log(-t if self._is_negative(t) else t)
            return constant * _over(power(t, canonical(k + 1)), k + 1)
        if _is_natural(k) and (quadratic := self._coefficients(exponent, 2)):
            if not others:
                return constant * self._exponential(int(k.label), *quadratic)
            if all(base.head in _WAVES and _is_natural(powers[base]) for base in others):
                with suppress(Stuck):
                    return self._waves(factors, others)
        if (
            k is exponent is ZERO
            and len(others) == 1
            and (arc := self._arc(others[0], powers[others[0]]))
        ):
            return constant * arc
        with suppress(Stuck):
            return self._rational(factors.as_term())
        with suppress(Stuck):
            return constant * self._by_substitution(factors._replace(constant=ONE).as_term())
        for base in others:
            if base.head in _SIMPLER_SLOPE and _is_natural(powers[base]):
                u = power(base, powers[base])
                v = self._deeper(factors._replace(powers=powers | {base: ZERO}).as_term())
                return u * v - self._deeper(slope(u, t) * v)
        for base in others:
            if base.head in _IN_EXPONENTIALS:
                unfolded = _IN_EXPONENTIALS[base.head](base.args[0])
                return self._deeper(replaced(factors.as_term(), base, unfolded))
        raise self._stuck(factors.as_term())

    def _arc(self, base: Term, p: Term) -> Term | None:
        """Of the square root of a quadratic, or of its reciprocal."""
        quadratic = self._coefficients(base, 2)
        if not quadratic or quadratic[2] is ZERO or canonical(p**2 * 4) is not ONE:
            return None
        c, b, a = quadratic
        rate, d = a * self.t * 2 + b, b**2 - a * c * 4
        if self._is_negative(a):
            plain = Term("acos", canonical(rate / sqrt(d))) / sqrt(canonical(-a))
        else:
            plain = log(rate / 2 + sqrt(a) * sqrt(base)) / sqrt(a)
        return plain if p.label < 0 else (rate * sqrt(base) / 4 - d * plain / 8) / a

    def _exponential(self, k: int, c: Term, b: Term, a: Term) -> Term:
        """Of t^k exp(a t^2 + b t + c)."""
        t = self.t
        whole = t**k * exp(Term("+", a * t**2, b * t, c))
        if a is ZERO:
            lower = self._exponential(k - 1, c, b, a) * k if k else ZERO
            return _over(whole - lower, b)
        if k == 0:
            root = sqrt(canonical(-a))
            height = exp(c - b**2 / a / 4) * sqrt(PI) / root / 2
            return height * Term("erf", root * (t + b / a / 2))
        # From the slope of t^(k - 1) exp(...)
        lower = t ** (k - 1) * whole.args[1]
        lower -= self._exponential(k - 1, c, b, a) * b if b is not ZERO else ZERO
        lower -= self._exponential(k - 2, c, b, a) * (k - 1) if k > 1 else ZERO
        return _over(lower / 2, a)

    def _waves(self, factors: Factors, waves: list[Term]) -> Term:
        """Of t^k exp(a t + c) times sines and cosines of linear terms."""
        first, rest = waves[0], factors.without(waves[0])
        if second := next((wave for wave in waves if wave in rest.powers), None):
            return self.of(rest.without(second).as_term() * _as_sum(first, second))
        growth, phase = (self._coefficients(u, 1) for u in (factors.exponent, first.args[0]))
        if not (growth and phase):
            raise self._stuck(factors.as_term())
        a, b = growth[1], phase[1]
        turned = Term("sin", *first.args) if first.head == "cos" else -Term("cos", *first.args)
        v = _over(rest._replace(powers={}).as_term() * (a * first + b * turned), a**2 + b**2)
        u = power(self.t, factors.powers.get(self.t, ZERO))
        return u * v - self.of(slope(u, self.t) * v)

    def _rational(self, integrand: Term) -> Term:
        pieces = partial_fractions(integrand, self.t)
        if pieces is None:
            raise self._stuck(integrand)
        return canonical(Term("+", ZERO, ZERO, *(self._fraction(*piece) for piece in pieces)))

    def _fraction(self, top: Term, bottom: Term, k: int) -> Term:
        """Of top/bottom^k, where the bottom is irreducible, and of a higher degree if k > 0."""
        if k == 0:
            return self.of(top)
        below, above = self._coefficients(bottom, 2), self._coefficients(top, 1)
        if not (below and above):
            raise self._stuck(top / bottom)
        (c, b, a), (q, p) = below, above
        if k == 1:
            outer = log(-bottom if self._is_negative(bottom) else bottom)
        else:
            outer = power(bottom, lift(1 - k)) / (1 - k)
        if a is ZERO:
            return _over(q * outer, b)
        rate, d = a * self.t * 2 + b, a * c * 4 - b**2
        if k == 1:
            plain = Term("atan", rate / sqrt(d)) * 2 / sqrt(d)
        else:
            lower = self._fraction(ONE, bottom, k - 1) * a * (4 * k - 6)
            plain = _over(rate * power(bottom, lift(1 - k)) + lower, d * (k - 1))
        return _over(p * outer / 2, a) + (q - _over(p * b / 2, a)) * plain

    def _by_substitution(self, integrand: Term) -> Term:
        s = fresh(Term("real", label="_s"), integrand.free)
        for u, in_s in self._substitutions(canonical(integrand), s):
            if self.t not in in_s.free:
                with suppress(Stuck):

                    def is_negative(term: Term, u: Term = u) -> bool:
                        return self._is_negative(substitute(term, {s: u}))

                    inner = Integrator(s, is_negative, self._depth + 2).of(in_s)
                    return substitute(inner, {s: u})
        raise self._stuck(integrand)

    def _substitutions(self, integrand: Term, s: Term) -> Iterator[tuple[Term, Term]]:
        """Terms u, each with the integrand over u's slope, in terms of s = u as far as it goes."""
        t = self.t
        functions = [p for p in subterms(integrand) if p.head not in "+*-" and t in p.free]
        inner = [arg for part in functions for arg in part.args if arg.kind == "n"]
        for u in dict.fromkeys([*functions, *inner]):
            if u is t or t not in u.free or u.kind != "n" or u.head == "/":
                continue
            if line := self._coefficients(u, 1):
                if line[0] is not ZERO or line[1] is not ONE:
                    rest = substitute(replaced(integrand, u, s), {t: (s - line[0]) / line[1]})
                    if u in inner and len(set(inner) - {ONE, t}) <= 2:
                        yield u, rest / line[1]
            elif u.head == "exp" and (line := self._coefficients(u.args[0], 1)):
                yield u, _in_powers(integrand, u, s) / s / line[1]
            else:
                with suppress(Rejected):
                    if rate := normal(_without_squared_roots(slope(u, t))):
                        top, bottom = in_lowest_terms(normal(integrand), rate)
                        yield u, replaced(top.as_term(), u, s) / replaced(bottom.as_term(), u, s)


def _in_powers(term: Term, u: Term, s: Term) -> Term:
    """The term with each whole power of u = exp(...) written as one of s."""
    for part in {part for part in subterms(term) if part.head == "exp"}:
        top, bottom = in_lowest_terms(normal(part.args[0]), normal(u.args[0]))
        times = normal(top.as_term() / bottom.as_term()).constant()
        if times is not None and times.denominator == 1:
            term = replaced(term, part, power(s, lift(times)))
    return term


def _as_sum(first: Term, second: Term) -> Term:
    """A product of two sines or cosines."""
    if (first.head, second.head) == ("cos", "sin"):
        first, second = second, first
    u, v = first.args[0], second.args[0]
    head = "cos" if first.head == second.head else "sin"
    return (Term(head, u - v) + Term(head, u + v) * (-1 if second.head == "sin" else 1)) / 2


def _without_squared_roots(term: Term) -> Term:
    """The slope of erf(t/sqrt(2)) holds (1/sqrt(2))^2, where an integrand has 1/2."""
    for root in {part for part in subterms(term) if part.head == "sqrt"}:
        term = replaced(term, root**2, root.args[0])
        term = replaced(term, (ONE / root) ** 2, ONE / root.args[0])
    return term
