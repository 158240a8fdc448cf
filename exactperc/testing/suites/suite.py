"""What a suite is made of."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import count
from typing import Any

from exactperc.exact.floats import BFLOAT16, FLOAT16, FLOAT32, FLOAT64, FloatType
from exactperc.exact.numbers import to_fraction

# The usual tolerance leaves about twelve, five, two and one and a half digits.
ULPS = {FLOAT64: 4096, FLOAT32: 128, FLOAT16: 8, BFLOAT16: 4}

Inputs = dict[str, Any]

FLAGS = {
    "ordinary": "Any implementation should pass: a failure means a wrong formula or convention.",
    "edge": "An end of the range, where loops are empty and formulas divide zero by zero.",
    "overflow": "The answer, or a step of the plain formula, is too large for a machine number.",
    "underflow": "A step of the plain formula, or the answer, is below the least normal double.",
    "large-n": "So many trials that sums, 32-bit integers and differences of lgamma fail.",
    "cancellation": "The plain formula subtracts nearly equal numbers, such as 1 - cdf.",
    "zero-field": "A field of exactly 0, where abs, max, sign, < and <= need care.",
    "saturated": "A unit so far out that 1 - tanh(h), taken as written, loses its digits.",
    "slow": "Separable, but a trainer that stops early does not find out.",
    "scale": "Margins tiny beside the coordinates, which a fixed tolerance takes for zero.",
    "degenerate": "Repeated, zero or dependent patterns, to which general position is no guide.",
    "nearly-degenerate": "Patterns that are independent by less than a solver's tolerance.",
}


class Dice:
    """Draws from SHA-256 alone, so that a seed means the same on any platform and version."""

    def __init__(self, seed: str) -> None:
        self._digests = (sha256(f"{seed} {n}".encode()).digest() for n in count())

    def integer(self, least: int, most: int) -> int:
        return least + int.from_bytes(next(self._digests)) % (most - least + 1)

    def sign(self) -> int:
        return 2 * self.integer(0, 1) - 1

    def grid(self, length: int) -> list[float]:
        """Multiples of 1/64 in [-1, 1], whose short dot products are exact in any precision."""
        return [self.integer(-64, 64) / 64 for _ in range(length)]


@dataclass(frozen=True)
class Suite:
    """`chosen` maps each case's name to its flags and inputs. A name is never given a new input.

    `answer` and `scale` take the inputs by name, and `ulps` takes the type and then the inputs.
    Where an answer cannot be expected to more digits than the terms that cancel in it, `scale` is
    the size of those terms. A suite without it is in format 1.
    """

    name: str
    description: str
    chosen: dict[str, tuple[str, Inputs]]
    draw: Callable[[Dice], Inputs]
    answer: Callable[..., Any]
    ulps: Callable[..., int] = lambda dtype, **inputs: ULPS[dtype]
    scale: Callable[..., float] | None = None
    flags: dict[str, str] = field(default_factory=FLAGS.copy)


def change_in_ulps(function: Callable[[float], Any], x: float, dtype: FloatType) -> int:
    """How far the function moves when x moves away from zero by one ulp."""
    moved = x + math.copysign(dtype.ulp(x), x)
    here, there = (to_fraction(float(function(at)), "a value") for at in (x, moved))
    return math.ceil(abs(there - here) / dtype.ulp(float(here)))


def exactly(dtype: FloatType, **inputs: Any) -> int:
    return 0
