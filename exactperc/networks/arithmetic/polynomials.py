"""A network's values as rational polynomials in named irrational numbers, its atoms.

Balls cannot show that terms cancel exactly, or that a value lies e^-2000000 past a tie. Here equal
terms cancel, and a saturated unit is a rational number plus a small atom. Every rewriting is an
identity, so one that is missed can leave a value undecided, but never wrong.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache, partial
from math import prod
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq, fmpq_mat

from exactperc.exact.numbers import from_fmpq, to_fmpq
from exactperc.exact.precision import working_precision
from exactperc.exact.rounding import Enclosure, to_interval
from exactperc.networks.arithmetic.balls import power
from exactperc.networks.arithmetic.run import Array, Run, each
from exactperc.networks.model.backward import Program
from exactperc.networks.model.expressions import Expression
from exactperc.networks.model.functions import FUNCTIONS

TERMS = 3_000_000  # multiplied out for one question
_LONGEST_EXPANSION = 16
_HALF = fmpq(1, 2)
# For each basic function, the one argument at which it is rational, and its value there.
_RATIONAL_AT = {
    **dict.fromkeys(("expm1", "log1p", "sinh", "sin", "erf"), (0, 0)),
    **dict.fromkeys(("exp", "cosh", "cos"), (0, 1)),
    "log": (1, 0),
}

Terms = dict[tuple[int, ...], fmpq]  # from a sorted tuple of atoms to its coefficient


class Intractable(Exception):
    """The polynomials are too long, or a kink's side is unknown."""


class Polynomial:
    """Never a constant: those are plain fmpq."""

    __slots__ = ("ring", "terms")

    def __init__(self, ring: "Ring", terms: Terms) -> None:
        self.ring, self.terms = ring, terms

    def __add__(self, other: Any) -> Any:
        return self.ring.dot((self, other), (1, 1))

    def __sub__(self, other: Any) -> Any:
        return self.ring.dot((self, other), (1, -1))

    def __rsub__(self, other: Any) -> Any:
        return self.ring.dot((self, other), (-1, 1))

    def __mul__(self, other: Any) -> Any:
        return self.ring.dot((self,), (other,))

    __radd__, __rmul__ = __add__, __mul__


class Ring:
    """The atoms of one network. Each is a function of a polynomial in earlier ones."""

    def __init__(self, bits: int, top: int) -> None:
        self.bits, self.top, self.budget = bits, top, TERMS
        self._atoms: list[tuple[Callable[[arb], arb], Any]] = []
        self._names: dict[object, Polynomial] = {}
        self._sides: dict[object, tuple[int, bool]] = {}
        self._balls: dict[int, list[arb]] = defaultdict(list)

    def dot(self, left: Iterable[Any], right: Iterable[Any]) -> Any:
        total: Terms = defaultdict(fmpq)
        for a, b in zip(map(_terms, left), map(_terms, right), strict=True):
            if min(len(a), len(b)) > 1 and len(a) * len(b) > _LONGEST_EXPANSION:
                a, b = self._shortened(a), self._shortened(b)
            self.budget -= len(a) * len(b)
            if self.budget < 0:
                raise Intractable
            for first, p in a.items():
                for second, q in b.items():
                    total[tuple(sorted(first + second))] += p * q
        terms = {atoms: factor for atoms, factor in total.items() if factor}
        return Polynomial(self, terms) if any(terms) else terms.get((), fmpq())

    def atom(self, function: Any, argument: Any) -> Polynomial:
        key = function, _key(argument)
        if key not in self._names:
            self._names[key] = Polynomial(self, {(len(self._atoms),): fmpq(1)})
            self._atoms.append((function, argument))
        return self._names[key]

    def side(self, u: Any) -> tuple[int, bool]:
        """Roughly, the sign of u and whether |u| < 1. For -u it is always the opposite sign."""
        if (key := _key(u)) not in self._sides:
            with working_precision(self.bits):
                middle = self.ball(u).mid()
            sign, small = -1 if middle < 0 else 1, -1 < middle < 1
            self._sides[key], self._sides[_key(-1 * u)] = (sign, small), (-sign, small)
        return self._sides[key]

    def sign(self, value: Any) -> int:
        if not isinstance(value, Polynomial):
            return int(value > 0) - int(value < 0)
        bits = self.bits
        while True:
            with working_precision(bits):
                ball = self.ball(value)
            if not ball.contains(0):
                return 1 if ball > 0 else -1
            if bits >= self.top:
                raise Intractable
            bits *= 2

    def ball(self, value: Any) -> arb:
        terms, known = _terms(value), self._balls[ctx.prec]
        needed = max((atoms[-1] + 1 for atoms in terms if atoms), default=0)
        for function, argument in self._atoms[len(known) : needed]:
            known.append(function(self.ball(argument)))
        parts = (prod(map(known.__getitem__, atoms), start=arb(c)) for atoms, c in terms.items())
        return sum(parts, arb())

    def enclose(self, value: Any) -> Enclosure:
        constant = _terms(value).get((), fmpq())
        rational = from_fmpq(constant)
        if not isinstance(value, Polynomial):
            return rational
        rest, near = self.ball(value - constant), to_interval(rational, ctx.prec // 3)
        if constant and near and near.low == near.high and abs(rest) < arb(10) ** near.exponent:
            if rest > 0:
                return near._replace(high=near.high + 1)
            if rest < 0:
                return near._replace(low=near.low - 1)
        return rest + constant

    def _shortened(self, terms: Terms) -> Terms:
        """Name all but the constant, so that products do not grow with the number of paths."""
        if len(terms) <= 2:
            return terms
        lead = terms[max(terms)]
        rest = Polynomial(self, {atoms: c / lead for atoms, c in terms.items() if atoms})
        return _terms(self.atom(arb, rest) * lead + terms.get((), 0))


class Polynomials(Run):
    def __init__(
        self, program: Program, given: Mapping[str, Array], sizes: Mapping[str, int], ring: Ring
    ) -> None:
        super().__init__(program, given, sizes)
        self.ring = ring

    def load(self, given: Array) -> Array:
        return given if given.dtype == object else each(to_fmpq, given)

    def number(self, value: Fraction) -> fmpq:
        return to_fmpq(value)

    def combine(self, op: str, left: Array, right: Array) -> Array:
        if op == "/":
            op, right = "*", self.power(right, Fraction(-1))
        return super().combine(op, left, right)

    def power(self, base: Array, exponent: Fraction) -> Array:
        return each(partial(self._power, exponent), base)

    def function(self, part: Expression, *args: Array) -> Any:
        if part.label == "pi":
            return self.ring.atom(_pi, fmpq())
        return each(partial(self._function, part.label), *args)

    def product(self, left: Array, right: Array) -> Array:
        result = np.empty((*left.shape[:2], right.shape[2]), object)
        for a, b, matrix in zip(left, right, result, strict=True):
            if Polynomial not in map(type, (*a.flat, *b.flat)):
                matrix[:] = (fmpq_mat(a.tolist()) * fmpq_mat(b.tolist())).tolist()
            elif int(np.count_nonzero(a, 0) @ np.count_nonzero(b, 1)) > self.ring.budget:
                raise Intractable
            else:
                matrix[:] = [[self.ring.dot(row, column) for column in b.T] for row in a]
        return result

    def add_up(self, terms: Array) -> Array:
        return np.array([self.ring.dot(row, [1] * len(row)) for row in terms], object)

    def roughly(self, values: Array) -> Array:
        with working_precision(self.ring.bits):
            return each(lambda value: self.ring.ball(value).mid(), values)

    def _power(self, exponent: Fraction, base: Any) -> Any:
        top, bottom = exponent.as_integer_ratio()
        if not isinstance(base, Polynomial):
            if base == 0 and top < 0:
                raise ArithmeticError("divides by zero")
            root = fmpq(abs(base.p).root(bottom), base.q.root(bottom)) if bottom > 1 else base
            if root**bottom == base and abs(top) <= _LONGEST_EXPANSION:
                return root**top
        elif bottom == 1 and 0 < top <= _LONGEST_EXPANSION:
            return prod([base] * top)
        return self.ring.atom(_raising_to(exponent), base)

    def _function(self, name: str, u: Any) -> Any:
        ring, ball = self.ring, FUNCTIONS[name].ball
        match name:
            case "sign":
                return fmpq(ring.sign(u))
            case "step":
                return fmpq(int(ring.sign(u) > 0))
            case "negative_part":
                return u if ring.sign(u) < 0 else fmpq()
            case "tanh":
                return 2 * self._function("sigmoid", 2 * u) - 1
            case "sigmoid" | "normal_cdf" if u == 0:
                return _HALF
            case "sigmoid" | "normal_cdf":  # f(u) + f(-u) = 1, and the smaller one is the atom
                sign, small = ring.side(u)
                if small and name == "sigmoid":
                    tail = (1 - ring.atom(arb.tanh, u * fmpq(sign, 2))) * _HALF
                else:
                    tail = ring.atom(ball, u * -sign)
                return 1 - tail if sign > 0 else tail
            case "softplus" if u != 0 and ring.side(u)[0] > 0:
                return u + ring.atom(ball, -1 * u)
            case "softplus":
                return ring.atom(ball, u)
            case "expm1" if u != 0 and not ring.side(u)[1]:
                return self._function("exp", u) - 1
        argument, value = _RATIONAL_AT[name]
        return fmpq(value) if u == argument else ring.atom(ball, u)


@cache
def _raising_to(exponent: Fraction) -> Callable[[arb], arb]:
    """One object for each exponent, so that equal powers are one atom."""
    return partial(power, exponent)


def _pi(_: arb) -> arb:
    return arb.pi()


def _terms(value: Any) -> Terms:
    return value.terms if type(value) is Polynomial else {(): value} if value else {}


def _key(value: Any) -> object:
    return frozenset(_terms(value).items())
