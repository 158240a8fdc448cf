"""A network's values as rational polynomials in named irrational numbers, its atoms.

Balls cannot show that terms cancel exactly, or that a value lies e^-2000000 past a tie. Here equal
terms cancel, and a saturated unit is a rational number plus a small atom. Every rewriting is an
identity, so one that is missed can leave a value undecided, but never wrong.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from math import prod
from typing import Any

from flint import arb, ctx, fmpq, fmpq_mat

from exactperc.exact.numbers import to_fmpq
from exactperc.exact.precision import working_precision
from exactperc.exact.rounding import Enclosure, to_interval
from exactperc.networks.backpropagation import Backpropagation, Place, logistic, softplus
from exactperc.networks.network import Matrix, Network

TERMS = 3_000_000  # multiplied out for one question
_LONGEST_EXPANSION = 16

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

    def atom(self, function: Callable[[arb], arb], argument: Any) -> Polynomial:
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
        rational = Fraction(int(constant.p), int(constant.q))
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


class Polynomials(Backpropagation):
    def __init__(self, network: Network, weights: Sequence[Matrix], ring: Ring) -> None:
        super().__init__(network, list(map(_rational, weights)), _rational(network.inputs))
        self.ring = ring

    def product(self, left: Matrix, right: Matrix) -> Matrix:
        if any(Polynomial in map(type, row) for row in left + right):
            return [[self.ring.dot(row, column) for column in right] for row in left]
        return (fmpq_mat(left) * fmpq_mat(right).transpose()).tolist()

    def logistic(self, u: Any) -> tuple[Any, Any]:
        if u == 0:
            return fmpq(1, 2), fmpq(1, 2)
        sign, small = self.ring.side(u)
        if small:
            tail = (1 - self.ring.atom(arb.tanh, u * fmpq(sign, 2))) * fmpq(1, 2)
        else:
            tail = self.ring.atom(_tail, u * sign)
        return (1 - tail, tail) if sign > 0 else (tail, 1 - tail)

    def softplus(self, u: Any) -> Any:
        if u != 0 and self.ring.side(u)[0] > 0:
            return u + self.ring.atom(softplus, -1 * u)
        return self.ring.atom(softplus, u)

    def tanh(self, h: Any) -> Any:
        up, down = self.logistic(2 * h)
        return up - down

    def sign(self, h: Any, place: Place) -> int:
        return self.ring.sign(h)


def _tail(u: arb) -> arb:
    return logistic(u)[1]


def _terms(value: Any) -> Terms:
    return value.terms if type(value) is Polynomial else {(): value} if value else {}


def _key(value: Any) -> object:
    return frozenset(_terms(value).items())


def _rational(matrix: Matrix) -> Matrix:
    return [[to_fmpq(v) if type(v) is float else v for v in row] for row in matrix]
