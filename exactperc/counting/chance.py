"""One binomial probability: its edge cases, its exact value and its enclosures."""

import math
from fractions import Fraction
from typing import NamedTuple

from flint import arb, fmpz

from exactperc.counting import beta, sums
from exactperc.errors import LimitError
from exactperc.exact.precision import working_precision
from exactperc.exact.real import TOP_BITS, Real, Shortfall
from exactperc.exact.rounding import Enclosure, Interval, to_ball

TRIALS = 10**19
EXACT_TRIALS = 10**7
EXACT_BITS = 4 * 10**7


class Chance(NamedTuple):
    """A probability, written through a part that is at most about 1/2, so that nothing cancels.

    The part is Pr[B <= k], or Pr[B = k] if `point`, for B ~ Binomial(n, a / (a + b)). The value is
    the part or, if `complement`, one minus it; or the logarithm of that.
    """

    n: int
    k: int
    a: int
    b: int
    point: bool
    complement: bool
    log: bool

    @classmethod
    def of(
        cls, n: int, k: int, p: Fraction, *, point: bool, complement: bool, log: bool
    ) -> "Chance":
        a, d = p.as_integer_ratio()
        if point and k == 0:
            point = False
        elif point and k == n:
            point, k, complement = False, n - 1, not complement
        if point and 2 * k > n:
            k, a = n - k, d - a
        elif not point and 2 * (n * a - k * d) < d:
            k, a, complement = n - k - 1, d - a, not complement
        return cls(n, k, a, d - a, point, complement, log)

    def constant_part(self) -> Fraction | None:
        """The part, where it takes no arithmetic: at the edges, and 1/2 by symmetry."""
        if self.k < 0 or not self.a or not self.b:
            return Fraction(0)
        if self.a == self.b and self.n == 2 * self.k + 1 and not self.point:
            return Fraction(1, 2)
        return None

    def fraction(self) -> Fraction:
        """The exact value, before any logarithm."""
        part = self.constant_part()
        if part is None:
            self.require_exact_size()
            part = self._exact_part()
        return 1 - part if self.complement else part

    def require_exact_size(self) -> None:
        if self.n > EXACT_TRIALS or self.n * math.log2(self.a + self.b) > EXACT_BITS:
            raise LimitError(
                f"an exact fraction is limited to {EXACT_TRIALS:,} trials and {EXACT_BITS:,} bits, "
                "and this one is longer: ask for a rounded value with --digits (digits= in Python)"
            )

    def real(self, digits: int, known: tuple[int, Enclosure] | None = None) -> Real:
        # With a tiny p the value can be within a factor 1 + p, or 1 + p^2, of a tie.
        top = TOP_BITS + 3 * (self.a + self.b).bit_length()
        return Real(self, digits, top=top, known=known)  # type: ignore[arg-type]

    @property
    def shortfall(self) -> Shortfall | None:
        if self.log or not self.complement:
            return None
        return Shortfall(0, self._replace(complement=False))  # type: ignore[arg-type]

    def __call__(self, bits: int) -> Enclosure:
        return self.from_part(self._part(bits), bits)

    def from_part(self, part: Enclosure, bits: int) -> Enclosure:
        """An enclosure of the value from one of the part, at the working precision."""
        if not self.complement:
            if not self.log:
                return part
            return arb("-inf") if isinstance(part, Fraction) and not part else to_ball(part).log()
        if isinstance(part, Fraction) and not self.log:
            return 1 - part
        ball = to_ball(part)
        if 0 < ball < arb((1, -bits)):
            # No ball would show on which side the value lies, of 1 or of a tie.
            places = bits * 3 // 10
            one = fmpz(10) ** places
            if not self.log:
                return Interval(one - 1, one, -places)
            if isinstance(part, Interval):  # x < -log(1 - x) < x + x^2
                return Interval(-part.high * (one + 1), -part.low * one, part.exponent - places)
        return (-ball).log1p() if self.log else 1 - ball

    def _part(self, bits: int) -> Enclosure:
        """Exact once that is no dearer than a ball, which is how ties come to an end."""
        n, k, a, b = self[:4]
        if (constant := self.constant_part()) is not None:
            return constant
        if n * (a + b).bit_length() <= 4 * bits:
            return self._exact_part()
        if k * (n * (a + b)).bit_length() <= 4 * bits:
            return self._part_near_the_end(bits)
        if not self.point:
            return beta.lower_tail(n, k, a, b, bits)
        with working_precision(bits + beta.guard_bits(n)):
            return beta.weight(n, k, a, b) * (a + b) / (a * (n - k))

    def _exact_part(self) -> Fraction:
        n, k, a, b = self[:4]
        total = self._head() * fmpz(b) ** (n - k) if self.point else sums.tail_sum(n, k, a, b)
        return sums.lowest_terms(total, a + b, n)

    def _part_near_the_end(self, bits: int) -> Enclosure:
        """A short integer times a power. However large n is, that is exact for q = 1/2 or 1/10."""
        n, k, a, b = self[:4]
        if (places := _decimal_places(a + b)) is not None:
            scale = fmpz(10) ** places // (a + b)
            if n * (b * scale - 1).bit_length() <= 4 * bits:
                whole = self._head() * fmpz(b) ** (n - k) * scale**n
                return Interval(whole, whole, -places * n)
        with working_precision(bits + beta.guard_bits(n)):
            return self._head() * arb(b) ** (n - k) / arb(a + b) ** n

    def _head(self) -> fmpz:
        n, k, a, b = self[:4]
        return fmpz.bin_uiui(n, k) * fmpz(a) ** k if self.point else sums.head_sum(n, k, a, b)


def _decimal_places(denominator: int) -> int | None:
    """The least power of ten that the denominator divides."""
    twos = (denominator & -denominator).bit_length() - 1
    fives = round(math.log(denominator >> twos, 5))
    return max(twos, fives) if 5**fives << twos == denominator else None
