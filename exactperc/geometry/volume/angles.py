"""Sums of angles whose sides are square roots: enclosed, and recognised when they are rational."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from flint import arb, fmpz

from exactperc.exact.precision import working_precision
from exactperc.exact.rounding import to_ball


class Angle(NamedTuple):
    """The argument of x + iy sqrt(c), strictly between -pi and pi."""

    x: int
    y: int
    c: int


@dataclass(frozen=True)
class Turns:
    """The number `offset + factor * sum(angles) / (2 pi)`."""

    angles: list[Angle]
    factor: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)

    def enclose(self, bits: int) -> arb:
        return to_ball(self.offset) + to_ball(self.factor) * self._turns()

    def fraction(self) -> Fraction | None:
        """The value if it is rational. No enclosure could show that, nor round a tie."""
        with working_precision(128):
            parts = (24 * self._turns()).unique_fmpz()
        if parts is None or not _is_rational_turn(self.angles):
            return None
        return self.offset + self.factor * Fraction(int(parts), 24)

    def _turns(self) -> arb:
        total = sum((arb.atan2(y * arb(c).sqrt(), arb(x)) for x, y, c in self.angles), arb(0))
        return total / (2 * arb.pi())


def _is_rational_turn(angles: list[Angle]) -> bool:
    """Whether the sum is a rational multiple of pi, and so a multiple of pi/12.

    It is just when the angles within each field Q(sqrt(-c)) sum to one (Conway, Radin and Sadun's
    splitting theorem). Such a sum has a rational squared cosine, which must be a multiple of 1/4.
    """
    pending = [angle for angle in angles if angle.y and angle.c]
    while pending:
        c = fmpz(pending[0].c)
        factors, others = [], []
        for angle in pending:
            root, remainder = (c * angle.c).sqrtrem()
            if remainder:
                others.append(angle)
            else:
                factors.append((angle.x * c, angle.y * root))
        x, y = _product(factors, c)
        if 4 * x * x % (x * x + c * y * y):
            return False
        pending = others
    return True


def _product(factors: list[tuple[fmpz, fmpz]], c: fmpz) -> tuple[fmpz, fmpz]:
    """The product of numbers x + y sqrt(-c), by halves so that long lists stay quick."""
    if len(factors) == 1:
        return factors[0]
    half = len(factors) // 2
    (x, y), (u, v) = _product(factors[:half], c), _product(factors[half:], c)
    return x * u - c * y * v, x * v + y * u
