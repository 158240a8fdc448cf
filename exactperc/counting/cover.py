"""Cover's count of the separable labellings of P patterns in general position in N dimensions."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, overload

from flint import arb

from exactperc.counting.chance import EXACT_TRIALS, Chance
from exactperc.counting.sums import row_sum
from exactperc.counting.tails import digits_wanted, evaluate, to_trials
from exactperc.errors import LimitError
from exactperc.exact.numbers import to_digits, to_flag, to_integer
from exactperc.exact.precision import working_precision
from exactperc.exact.real import Real, Shortfall
from exactperc.exact.rounding import Enclosure, to_ball

_HALF = Fraction(1, 2)


@overload
def cover_count(P: Any, N: Any, *, bias: bool = ..., digits: None = ...) -> int: ...
@overload
def cover_count(P: Any, N: Any, *, bias: bool = ..., digits: int) -> Real: ...
def cover_count(P: Any, N: Any, *, bias: bool = False, digits: int | None = None) -> int | Real:
    """C(P, N) = 2 * sum of binomial(P - 1, i) for i < N; with a bias, C(P, N + 1).

    Returns an int, or a Real if `digits` is given.
    """
    P, N = to_trials(P, "P"), to_dimension(N, bias)
    if digits is not None:
        return rounded_count(P, N, to_digits(digits))
    if P > EXACT_TRIALS:
        require_exact_count(P, N)
    return _count(P, N)


def cover_probability(
    P: Any,
    N: Any,
    *,
    bias: bool = False,
    complement: bool = False,
    log: bool = False,
    digits: int | None = None,
) -> Any:
    """C(P, N) / 2^P, the chance that random labels are separable, or one minus it.

    Returns a Fraction, or a Real if `digits` or `log` is given.
    """
    chance = cover_chance(to_trials(P, "P"), to_dimension(N, bias), complement=complement, log=log)
    return evaluate(chance, digits_wanted(digits, exact=digits is None and not log, log=log))


def cover_chance(P: int, N: int, *, complement: bool = False, log: bool = False) -> Chance:
    n, k = (P - 1, N - 1) if P else (0, 0)
    return Chance.of(n, k, _HALF, point=False, complement=complement, log=log)


def rounded_count(
    P: int, N: int, digits: int, probability: tuple[int, Enclosure] | None = None
) -> Real:
    """`probability` is a number of bits and an enclosure of C(P, N) / 2^P already at hand."""
    known = None
    if probability:
        with working_precision(probability[0] + 8):
            known = probability[0], to_ball(probability[1]) * arb((1, P))
    return Real(_Count(P, N), digits, known=known)


def require_exact_count(P: int, N: int) -> None:
    if count_bits(P, N) > EXACT_TRIALS:
        raise LimitError(
            f"an exact count is limited to {EXACT_TRIALS:,} bits, and this one may be longer: "
            "ask for a rounded value with --digits (digits= in Python)"
        )


def to_dimension(N: Any, bias: bool) -> int:
    """The number of weights: a bias is one more."""
    return to_integer(N, "N", least=0) + to_flag(bias, "bias")


def model_name(bias: bool) -> str:
    return "with a bias" if bias else "through the origin"


def count_bits(P: int, N: int) -> float:
    """A bound on log2 C(P, N), which is small for a small N even when P is not."""
    return P if 2 * N >= P else min(P, 1 + N * math.log2(math.e * P / max(N, 1)))


def _count(P: int, N: int) -> int:
    if P <= N:
        return 1 << P
    return 2 * row_sum(P - 1, N - 1) if N else 0


@dataclass(frozen=True)
class _Count:
    """Encloses C(P, N), or 2^P - C(P, N) if `complement`."""

    P: int
    N: int
    complement: bool = False

    @property
    def shortfall(self) -> Shortfall | None:
        if self.complement or 2 * self.N <= self.P:
            return None
        return Shortfall(self.P, _Count(self.P, self.N, complement=True))

    def __call__(self, bits: int) -> Enclosure:
        P, N = self.P, self.N
        if count_bits(P, N) <= 4 * bits:
            return Fraction((1 << P) - _count(P, N) if self.complement else _count(P, N))
        return to_ball(cover_chance(P, N, complement=self.complement)(bits)) * arb((1, P))
