"""Encloses the tail of a series or of an improper integral, from how its function grows.

For every t >= T >= 3, the function is defined and lies in c * t^p * exp(b t + a t^2), where c is a
ball and a, b and p are numbers. The rules below keep that true, or find no value.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from flint import arb, fmpq

from exactperc.kernel.instances.closed_forms import FACTORIAL
from exactperc.kernel.instances.values import NoValue, Value, need, power
from exactperc.kernel.logic.axioms import EXTREMES, x, y
from exactperc.kernel.logic.polynomials import normal, of_atoms
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import ONE, Term, is_integer, lift

_ZERO = fmpq(0)
_BOUNDS = {"sin": 1, "cos": 1, "tanh": 1, "erf": 1, "atan": 2}


class Growth(NamedTuple):
    c: arb
    p: Value = _ZERO
    b: Value = _ZERO
    a: Value = _ZERO

    def times(self, other: "Growth") -> "Growth":
        return Growth(self.c * other.c, self.p + other.p, self.b + other.b, self.a + other.a)

    def to_the(self, exponent: Value, *, whole: bool) -> "Growth":
        c = power(self.c, exponent, whole=whole)
        return Growth(c, self.p * exponent, self.b * exponent, self.a * exponent)


class Tail:
    """`value` gives the value of a term in which t does not occur."""

    def __init__(self, t: Term, start: int, value: Callable[[Term], Value]) -> None:
        need(start >= 3)
        self._t, self._value = t, value
        self._start, self._start_term = arb(start), lift(start)

    def total(self, term: Term) -> arb:
        """The integral from T on or, if t is an integer, the sum from T + 1 on."""
        g, start = self._growth(term), self._start
        if g.a == 0 and g.b == 0:
            need(g.p < -1)
            # A falling function's sum lies between its integrals from T + 1 and from T.
            ends = start.union(start + 1) if self._t.head == "integer" else start
            return arb(g.c * ends ** arb(g.p + 1) / -(g.p + 1))
        need(self._rate(g) > 0)
        return arb(self._at_most_its_start(g) / self._rate(g))

    def _rate(self, g: Growth) -> Value:
        """From T on, the logarithm of t^p exp(b t + a t^2) falls at least this fast."""
        need(g.a <= 0)
        return -(2 * g.a * self._start + g.b + (0 if g.p <= 0 else abs(g.p) / self._start))

    def _falls(self, g: Growth) -> bool:
        return bool(g.a <= 0 and self._rate(g) >= 0)

    def _at_most_its_start(self, g: Growth) -> arb:
        start = self._start
        return g.c * arb(0).union((g.p * start.log() + g.b * start + g.a * start**2).exp())

    def _range(self, g: Growth) -> arb:
        """A ball that holds the function from T on."""
        if g.p == 0 and g.b == 0 and g.a == 0:
            return g.c
        need(self._falls(g))
        return self._at_most_its_start(g)

    def _plus(self, one: Growth, other: Growth) -> Growth:
        for large, small in ((one, other), (other, one)):
            ratio = small.times(Growth(arb(1), -large.p, -large.b, -large.a))
            if self._falls(ratio):
                return large._replace(c=large.c + self._range(ratio))
        raise NoValue

    def _growth(self, term: Term) -> Growth:
        t, head, args = self._t, term.head, term.args
        if t not in term.free:
            return Growth(arb(self._value(term)))
        match head:
            case "integer" | "real":
                return Growth(arb(1), fmpq(1))
            case "+" | "*":
                return reduce(self._plus if head == "+" else Growth.times, map(self._growth, args))
            case "-" | "abs":
                g = self._growth(args[0])
                return g._replace(c=-g.c if head == "-" else abs(g.c))
            case "/":
                return self._growth(args[0]).times(self._reciprocal(args[1]))
            case "^":
                return self._power(*args)
            case "sqrt":
                return self._growth(args[0]).to_the(fmpq(1, 2), whole=False)
            case "exp":
                return self._exp(args[0])
            case "log":
                return self._log(self._growth(args[0]))
            case "cosh" | "sinh":
                up, down = Term("exp", args[0]), Term("exp", -args[0])
                return self._growth((up + down if head == "cosh" else up - down) / 2)
            case "sigmoid":
                return self._growth(ONE / (ONE + Term("exp", -args[0])))
            case "Max" | "Min":
                return self._growth(substitute(EXTREMES[head], {x: args[0], y: args[1]}))
        need(head in _BOUNDS)
        self._growth(args[0])  # which shows that it is defined
        return Growth(arb(0, _BOUNDS[head]))

    def _reciprocal(self, term: Term) -> Growth:
        if term.head == "*":
            return reduce(Growth.times, map(self._reciprocal, term.args))
        if term.head == "call" and term.args[0] is FACTORIAL and self._t in term.free:
            # One term of the series of exp(T) is T^m/m!, so 1/m! is at most exp(T)/T^m.
            m, start = term.args[1], self._start_term
            need(is_integer(m) and self._growth(m).c >= 0)
            return self._exp(start - m * Term("log", start)).times(Growth(arb(0).union(1)))
        return self._growth(term).to_the(fmpq(-1), whole=True)

    def _power(self, base: Term, exponent: Term) -> Growth:
        if self._t not in exponent.free:
            return self._growth(base).to_the(self._value(exponent), whole=is_integer(exponent))
        if is_integer(exponent) and self._t not in base.free and self._value(base) < 0:
            return self._exp(exponent * Term("log", -base)).times(Growth(arb(0, 1)))
        return self._exp(exponent * Term("log", base))

    def _exp(self, exponent: Term) -> Growth:
        """The terms in t and t^2 give b and a. The others must stay bounded."""
        self._growth(exponent)  # which shows that it is defined
        rest, coefficients = arb(0), {(self._t,): _ZERO, (self._t, self._t): _ZERO}
        for monomial, number in normal(exponent).terms.items():
            varying = tuple(atom for atom in monomial if self._t in atom.free)
            fixed = of_atoms(*(atom for atom in monomial if atom not in varying)) * number
            if varying in coefficients:
                coefficients[varying] += self._value(fixed.as_term())
            else:
                rest += self._range(self._growth((of_atoms(*monomial) * number).as_term()))
        return Growth(rest.exp(), _ZERO, *coefficients.values())

    def _log(self, g: Growth) -> Growth:
        need(g.c > 0)
        # With L = log T, log t is at most L (t/T)^(1/L), since 1 + u <= exp(u).
        L = self._start.log()
        log_t = Growth(g.p * arb(0).union(L / arb(1).exp()), 1 / L)
        parts = [log_t, Growth(arb(g.b), fmpq(1)), Growth(arb(g.a), fmpq(2))]
        return reduce(
            self._plus, (part for part in parts if not part.c.is_zero()), Growth(g.c.log())
        )
