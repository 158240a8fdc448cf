"""A program in Arb's balls, which enclose every value at the working precision."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from flint import arb, arb_mat

from exactperc.exact.numbers import to_fmpq
from exactperc.networks.arithmetic.run import Array, Place, Run, each
from exactperc.networks.model.backward import Program
from exactperc.networks.model.expressions import Expression
from exactperc.networks.model.functions import FUNCTIONS

_ZERO = arb()
_AT_SIGN = {
    "sign": {-1: arb(-1), 0: _ZERO, 1: arb(1), None: arb(0, 1)},
    "step": {-1: _ZERO, 0: _ZERO, 1: arb(1), None: arb(0.5, 0.5)},
}


class Balls(Run):
    """`exact_sign(expression, place)` settles a ball that holds zero, or answers None."""

    def __init__(
        self,
        program: Program,
        given: Mapping[str, Array],
        sizes: Mapping[str, int],
        exact_sign: Callable[[Expression, Place], int | None],
    ) -> None:
        super().__init__(program, given, sizes)
        self._exact_sign = exact_sign
        # The equation and the place of each argument that lies exactly on a jump.
        self.kinks: dict[tuple[Expression, Place], str] = {}

    def load(self, given: Array) -> Array:
        return each(arb, given)

    def number(self, value: Fraction) -> arb:
        return arb(to_fmpq(value))

    def combine(self, op: str, left: Array, right: Array) -> Array:
        if op == "/" and any(map(arb.is_zero, right.flat)):
            raise ArithmeticError("divides by zero")
        return super().combine(op, left, right)

    def power(self, base: Array, exponent: Fraction) -> Array:
        return base * base if exponent == 2 else each(partial(power, exponent), base)

    def function(self, part: Expression, *args: Array) -> Any:
        function = FUNCTIONS[part.label]
        if function.jumps:
            return each(_AT_SIGN[part.label].__getitem__, self._signs(part.args[0], *args))
        if not function.ball:
            raise NotImplementedError(f"{part.label} has no rule for balls")
        return np.frompyfunc(function.ball, len(args), 1)(*args)

    def product(self, left: Array, right: Array) -> Array:
        result = np.empty((*left.shape[:2], right.shape[2]), object)
        for a, b, matrix in zip(left, right, result, strict=True):
            entries = (_matrix(a) * _matrix(b)).entries()
            matrix[:] = np.fromiter(entries, object, matrix.size).reshape(matrix.shape)
        return result

    def roughly(self, values: Array) -> Array:
        return each(arb.mid, values)

    def _signs(self, argument: Expression, values: Array) -> Array:
        signs = each(lambda x: 1 if x > _ZERO else -1 if x < _ZERO else 0, values)
        for place in map(tuple, np.argwhere(signs == 0).tolist()):
            if not values[place].is_zero():
                signs[place] = self._exact_sign(argument, place)
            if signs[place] == 0:
                self.kinks.setdefault((argument, place), self.defining)
        return signs


def power(exponent: Fraction, base: arb) -> arb:
    if exponent < 0 and base.is_zero():
        raise ArithmeticError("divides by zero")
    if exponent.denominator > 1 and not base.is_zero():
        if base < 0:
            raise ArithmeticError("takes a root of a negative number")
        base = base.sqrt() if exponent.denominator == 2 else base ** (1 / arb(exponent.denominator))
    return base**exponent.numerator


def _matrix(values: Array) -> arb_mat:
    return arb_mat(len(values), values.shape[1], values.ravel().tolist())
