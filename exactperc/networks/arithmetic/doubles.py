"""A program in plain doubles."""

from fractions import Fraction
from typing import Any

import numpy as np

from exactperc.exact.rounding import to_double
from exactperc.networks.arithmetic.run import Array, Run, each
from exactperc.networks.model.expressions import Expression
from exactperc.networks.model.functions import FUNCTIONS


class Doubles(Run):
    dtype, keeps_all = float, True

    def load(self, given: Array) -> Array:
        return to_doubles(given)

    def number(self, value: Fraction) -> Any:
        return to_double(value)

    def power(self, base: Array, exponent: Fraction) -> Array:
        return base ** float(exponent)

    def function(self, part: Expression, *args: Array) -> Any:
        if not (double := FUNCTIONS[part.label].double):
            raise NotImplementedError(f"{part.label} has no rule for doubles")
        return double(*args)

    def product(self, left: Array, right: Array) -> Array:
        return np.asarray(left @ right)


def to_doubles(given: Array) -> Array:
    if given.dtype == object:
        given = each(lambda value: to_double(Fraction(int(value.p), int(value.q))), given)
    return given.astype(float, copy=False)
