"""The binary floating-point types that other people's code computes in."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

from exactperc.errors import InputError, quoted


class FloatType(NamedTuple):
    """Numbers of `precision` significant bits, below 2^`overflow_exponent`, with subnormals."""

    name: str
    precision: int
    overflow_exponent: int

    @property
    def least_normal(self) -> float:
        return math.ldexp(1, 2 - self.overflow_exponent)

    def ulp(self, x: float) -> Fraction:
        """The spacing of the type's numbers around a finite x."""
        return Fraction(2) ** self._last_place(x)

    def nearest(self, x: float) -> float:
        """x rounded to the type, with ties to even. Past its largest number that is an infinity."""
        if self == FLOAT64 or not math.isfinite(x):
            return x
        place = self._last_place(x)
        rounded = round(x / 2.0**place) * 2.0**place
        return rounded if abs(rounded) < 2**self.overflow_exponent else math.copysign(math.inf, x)

    def _last_place(self, x: float) -> int:
        return math.frexp(max(self.least_normal, abs(x)))[1] - self.precision


FLOAT64, FLOAT32 = FloatType("float64", 53, 1024), FloatType("float32", 24, 128)
FLOAT16, BFLOAT16 = FloatType("float16", 11, 16), FloatType("bfloat16", 8, 128)
FLOAT_TYPES = {dtype.name: dtype for dtype in (FLOAT64, FLOAT32, FLOAT16, BFLOAT16)}


def to_float_type(dtype: Any) -> FloatType:
    """From its name, or from NumPy's, PyTorch's or JAX's object for it."""
    name = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.").lower()
    if name not in FLOAT_TYPES:
        raise InputError(f"dtype must be one of {', '.join(FLOAT_TYPES)}, not {quoted(dtype)}")
    return FLOAT_TYPES[name]
