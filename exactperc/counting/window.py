"""The range of P over which the probability of separability falls from one level to another."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist
from typing import Any

from exactperc.counting.cover import cover_chance, model_name, to_dimension
from exactperc.counting.tails import to_probability
from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import exact_text, to_integer
from exactperc.exact.rounding import to_decimal
from exactperc.results import Result

WINDOW_DIMENSION = 10**18


@dataclass(frozen=True, repr=False)
class Window(Result):
    """`P_high` and `P_low` are the least P at which C(P, N) / 2^P is at most `high` and `low`."""

    N: int
    bias: bool
    low: Fraction
    high: Fraction
    P_low: int
    P_high: int
    source: str

    @property
    def width(self) -> Fraction:
        """The width in alpha = P / N."""
        return Fraction(self.P_low - self.P_high, self.N)

    def json_fields(self) -> dict[str, Any]:
        return {
            "width": exact_text(self.width),
            "P_high": self.P_high,
            "P_low": self.P_low,
            "high": exact_text(self.high),
            "low": exact_text(self.low),
            "N": self.N,
            "bias": self.bias,
            "model": model_name(self.bias),
            "input": self.source,
            "level": "certified",
        }

    def text_lines(self) -> dict[str, str]:
        def crossing(P: int, level: Fraction) -> str:
            return f"{P}, the least P at which the probability is at most {exact_text(level)}"

        return {
            "width": f"{exact_text(self.width)} in alpha, about {to_decimal(self.width, 6)}",
            "P_high": crossing(self.P_high, self.high),
            "P_low": crossing(self.P_low, self.low),
            "model": f"N = {self.N}, {model_name(self.bias)}; {self.source} input",
            "level": "certified",
        }

    def __repr__(self) -> str:
        return f"Window(N={self.N}, bias={self.bias}, P_high={self.P_high}, P_low={self.P_low})"


def capacity_window(N: Any, *, low: Any = "0.1", high: Any = "0.9", bias: bool = False) -> Window:
    """Where the probability that P random labels are separable falls to `high`, and to `low`."""
    N = to_integer(N, "N", least=1, most=WINDOW_DIMENSION)
    levels = to_probability(low, "low"), to_probability(high, "high")
    if not levels[0]:
        raise InputError("low must be above 0, which the probability never reaches")
    if levels[0] > levels[1]:
        raise InputError(f"low must be at most high, not {quoted(low)} against {quoted(high)}")
    P_low, P_high = (_least_patterns(to_dimension(N, bias), level) for level in levels)
    source = "binary" if isinstance(low, float) or isinstance(high, float) else "decimal"
    return Window(N, bool(bias), *levels, P_low, P_high, source)


def _least_patterns(N: int, level: Fraction) -> int:
    if level == 1:
        return 0
    # Near 1 the two are compared by their distances from 1, which need far less precision.
    upper = 2 * level > 1
    small = 1 - level if upper else level

    def reached(P: int) -> bool:
        value = cover_chance(max(P, 0), N, complement=upper).real(20)
        return value >= small if upper else value <= small

    z = NormalDist().inv_cdf(max(float(small), 1e-300)) * (-1 if upper else 1)
    return _least(reached, guess=2 * N + round(z * (z - math.sqrt(z * z + 8 * N - 4)) / 2))


def _least(holds: Callable[[int], bool], guess: int) -> int:
    """The least integer from which on `holds` is true. Any guess gives the same answer."""
    below, above, stride = guess - 1, guess, 1
    if holds(guess):
        while holds(below):
            below, above, stride = below - stride, below, 2 * stride
    else:
        below, above = guess, guess + 1
        while not holds(above):
            below, above, stride = above, above + stride, 2 * stride
    while above - below > 1:
        middle = (below + above) // 2
        below, above = (below, middle) if holds(middle) else (middle, above)
    return above
