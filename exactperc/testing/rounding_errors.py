"""How far rounding moves each value of an ordinary forward and backward pass.

`Simulation` runs the pass with random rounding errors, and many such runs give the tolerance.
`Estimate` adds the same errors in quadrature, in one run, and lets most gradients pass sooner.
docs/gradient-checks.md explains both.
"""

import random
from math import prod, sqrt
from typing import Any

import numpy as np

from exactperc.exact.floats import FLOAT16, FLOAT32, FLOAT64, FloatType
from exactperc.networks.arithmetic.doubles import Doubles
from exactperc.networks.arithmetic.run import Array, Reading, Run, contract, factors_of
from exactperc.networks.model.backward import GRADIENT
from exactperc.networks.model.expressions import Expression, Indices
from exactperc.networks.model.functions import FUNCTIONS

_LIBRARY = 3  # how many roundings exp, tanh and the like may be off, in float32 or better
_NEAR_KINK = 3  # a field may be on either side if it is within this many times its error of zero
_SHORT_SUM = 32  # in 16 bits, code adds about this many terms of a row before it widens or pairs
_PIECES = 4  # a sum is cut into this many, to see how large it grows on the way
_DRIFT = 1 / 24  # the part of each addition's error that may all point one way
_MOST_STALLED = 0.25  # the largest share of a sum that this may cost
_BLOCK = 256  # a matrix product adds about this many terms in a row
_INDEPENDENT = 0.5  # the part of an error that differs between equal values
_TAIL = 4  # a value this many times below the floor may still be rounded up to a subnormal
_MOVES = ("top", "behind", "take", "put")


class _Rounding:
    """The most that one operation's rounding adds."""

    def __init__(self, dtype: FloatType) -> None:
        self.dtype = dtype
        # For float64, twice the unit roundoff: half of it is for the doubles used here.
        self.unit = 2.0 ** -min(dtype.precision, FLOAT64.precision - 1)
        self.wide_unit = min(self.unit, 2.0**-FLOAT32.precision)  # of long sums
        # Processors may flush subnormals to zero, but not those of float16.
        self.floor = dtype.least_normal * (self.unit if dtype == FLOAT16 else 1)

    def of_given(self, values: Array) -> Any:
        """Numbers that the dtype cannot hold are rounded to it first."""
        low_bits = np.uint64(2 ** (FLOAT64.precision - self.dtype.precision) - 1)
        inexact = (values.view(np.uint64) & low_bits) != 0 if low_bits else np.False_
        return self.unit * abs(values) * inexact if inexact.any() else 0.0

    def of_result(self, part: Expression, value: Array, run: Run) -> Any:
        if part.op in ("number", "size"):
            return self.of_given(value)
        if part.op in _MOVES or (part.op == "*" and any(map(_is_exact_factor, part.args))):
            return 0.0
        most = self.unit * abs(value)
        if part.op in ("+", "-"):
            return np.minimum(most, np.minimum(*map(abs, run.operands(part))))
        if part.op == "call":
            most = most + _LIBRARY * 2.0 ** -max(self.dtype.precision, FLOAT32.precision) * abs(
                value
            )
            if extra := FUNCTIONS[part.label].extra_error:
                return most + extra(self.dtype, *run.operands(part))
        return most


class Simulation(Doubles):
    """One run in doubles, in which each result is moved as rounding to `dtype` might move it.

    `clean` is the same program without errors. If `smooth`, nothing underflows or crosses a kink.
    """

    keeps_all = False

    def __init__(self, clean: Doubles, dtype: FloatType, seed: int, *, smooth: bool = False):
        super().__init__(clean.program, clean.given, clean.sizes)
        dtype = dtype._replace(overflow_exponent=FLOAT64.overflow_exponent) if smooth else dtype
        self._clean, self._rounding, self._smooth = clean, _Rounding(dtype), smooth
        self._dice, self._draws = random.Random(seed), np.random.default_rng(seed)

    def load(self, given: Array) -> Array:
        values = super().load(given)
        return self._rounded(values, self._rounding.of_given(values))

    def compute(self, part: Expression) -> Any:
        if part.op == "call" and FUNCTIONS[part.label].jumps:
            return self._either_side(part)
        if part.op == "behind":
            return np.asarray(super().compute(part), float)
        value, adding = self._sum(part) if part.op == "sum" else (super().compute(part), 0.0)
        value = np.asarray(value, float)
        return self._rounded(value, self._rounding.of_result(part, value, self) + adding)

    def _rounded(self, value: Array, most: Any) -> Array:
        floor, sizes = self._rounding.floor, abs(value)
        if ((sizes < floor / self._rounding.unit) & (value != 0)).any():
            # Twice, as code that multiplies in another order underflows in other places.
            most, value = (
                most + 2 * np.minimum(_TAIL * sizes, floor),
                np.where(sizes < floor, 0, value),
            )
        return np.asarray(value + most * self._noise(value)) if np.any(most) else value

    def _noise(self, value: Array) -> Array:
        """Numbers of about [-1, 1], mostly a sawtooth in the value with a random period and phase.

        Its period is about an ulp. So, as in real rounding, nearly equal values get nearly equal
        errors, which then add up over a batch where independent ones would cancel. The rest is
        independent, since libraries do not treat all the rows of an array alike.
        """
        dtype, dice = self._rounding.dtype, self._dice
        bits = 64 - FLOAT64.precision + dtype.precision  # a tooth then spans 2^64
        teeth, phase = (2**bits + dice.getrandbits(bits)) % 2**64, dice.getrandbits(64)
        spaced = np.asarray(abs(value) + dtype.least_normal)  # subnormals are evenly spaced
        sawtooth = (spaced.view(np.uint64) * np.uint64(teeth) + np.uint64(phase)).view(np.int64)
        shared = sawtooth * np.copysign(2.0**-63 * sqrt(1 - _INDEPENDENT**2), value)
        return np.asarray(shared + self._draws.uniform(-_INDEPENDENT, _INDEPENDENT, value.shape))

    def _either_side(self, part: Expression) -> Any:
        (field,), true_field = self.operands(part), self._clean.value(part.args[0])
        if self._smooth:
            return self._clean.value(part)
        near = abs(true_field) <= _NEAR_KINK * abs(field - true_field)
        jump = 2 if part.label == "sign" else 1
        return self._clean.value(part) + near * jump * self._noise(field)

    def _sum(self, part: Expression) -> tuple[Array, Array]:
        """A sum, and what is lost in adding its terms one by one."""
        terms = prod(self.shape(part.indices))
        piece = -(-terms // _PIECES)

        def added(left: Array, right: Array) -> Array:
            running: Any = 0.0
            height: Any = 0.0
            for start in range(0, terms, piece):
                running = (
                    running + left[..., start : start + piece] @ right[:, start : start + piece]
                )
                height = height + abs(running) * piece / terms
            count = (left != 0).astype(np.float32) @ (right != 0).astype(np.float32)
            # Between the cuts the running sum wanders, by about this much.
            height = height + abs(left) @ abs(right) / np.sqrt(4 * count + 1)
            lost.append(self._lost(part, count, height, running))
            return np.asarray(running)

        lost: list[Array] = []
        if factors := factors_of(part):
            values = [self.value(factor) for factor in factors]
            return contract(part, values, added), contract(part, values, lambda *_: lost[0])
        value, shape = added(self.terms(part)[None], np.ones((1, terms, 1))), self.shape(part.free)
        return value.reshape(shape), lost[0].reshape(shape)

    def _lost(self, part: Expression, count: Array, height: Array, whole: Array) -> Any:
        """The error of a sum of `count` nonzero terms, whose running sum has this mean height."""
        unit, wide_unit = self._rounding.unit, self._rounding.wide_unit
        additions = np.maximum(count - 1, 0).astype(float)
        is_product = len({frozenset(factor.free) for factor in factors_of(part)}) > 1
        is_final = self.defining.removeprefix(GRADIENT).partition(",")[0] in self.given
        # How many terms may be added one by one in the dtype itself. Libraries add up a matrix
        # product in float32 or better, but a parameter's gradient may be gathered row by row.
        narrow = 1 / unit if is_final else 0 if is_product else _SHORT_SUM
        # Equal terms make equal errors, which grow faster than the square root.
        wide = wide_unit * (np.sqrt(additions) + additions * _DRIFT)
        lost = height * np.maximum(wide, unit * np.sqrt(np.minimum(additions, narrow)))
        if is_final and not is_product:  # In 16 bits, a long sum all but stops growing.
            lost += abs(whole) * np.minimum(2 * _DRIFT * additions * unit, _MOST_STALLED)
        return lost


class Estimate(Reading):
    """Each value is the sum of the squares of the largest errors that can reach that entry."""

    dtype = float

    def __init__(self, clean: Doubles, dtype: FloatType) -> None:
        super().__init__(clean.program, clean.given, clean.sizes)
        self._clean, self._rounding = clean, _Rounding(dtype)

    def load(self, given: Array) -> Array:
        squares = np.square(self._rounding.of_given(self._clean.load(given)))
        return np.broadcast_to(squares, given.shape)

    def compute(self, part: Expression) -> Any:
        value = self._clean.value(part)
        if part.op == "sum":
            squares = self._of_sum(part, value)
        else:
            own = self._rounding.of_result(part, value, self._clean)
            squares = self._inherited(part, value) + np.square(own)
        if self._rounding.dtype == FLOAT16 and part.op in ("*", "/", "sum"):
            squares = squares + self._rounding.floor**2  # Only in float16 is underflow common.
        return np.broadcast_to(squares, value.shape)

    def leaders(self, part: Expression, rows: Indices) -> Array:
        return self._clean.leaders(part, rows)

    def _inherited(self, part: Expression, value: Array) -> Any:
        if not part.args or part.op == "behind":
            return 0.0
        if part.op in _MOVES:
            return self.moved(part)
        (a, *others), (squares, *more) = self._clean.operands(part), self.operands(part)
        match part.op:
            case "+" | "-":
                return squares + more[0]
            case "*":
                return squares * others[0] ** 2 + more[0] * a**2
            case "/":
                return (squares + more[0] * value**2) / others[0] ** 2
            case "call" if FUNCTIONS[part.label].jumps:
                return (a**2 < _NEAR_KINK * squares) / 4
            case "call" | "^":
                step = 2.0**-26 * abs(a) + FLOAT64.least_normal
                if part.op == "^":
                    moved = self._clean.power(a + step, part.label)
                else:
                    moved = self._clean.function(part, a + step, *others)
                return squares * ((moved - value) / step) ** 2
        raise NotImplementedError(f"no rule for the error of {part.op}")

    def _of_sum(self, part: Expression, value: Array) -> Array:
        additions = min(prod(self.shape(part.indices)) - 1, _BLOCK)
        per_term = self._rounding.wide_unit**2 * additions / 4
        own = np.square(value * sqrt(self._rounding.unit**2 + per_term))
        if not (factors := factors_of(part)):
            squares = self.terms(part) + per_term * self._clean.terms(part) ** 2
            return np.asarray(own + squares.sum(1).reshape(value.shape))
        small, large = sorted(factors, key=lambda factor: self._clean.value(factor).size)
        squared = {factor: np.square(self._clean.value(factor)) for factor in factors}
        errors = {small: self.value(small) + per_term * squared[small], large: self.value(large)}
        for factor in factors:
            if (error := errors[factor]).any():
                own += contract(
                    part, (error if f is factor else squared[f] for f in factors), np.matmul
                )
        return np.asarray(own)


def _is_exact_factor(part: Expression) -> bool:
    """Whether it is always 0 or a power of two, with either sign."""
    if part.op == "number":
        return all(abs(n).bit_count() == 1 for n in part.label.as_integer_ratio())
    return part.op == "behind" or (part.op == "call" and FUNCTIONS[part.label].jumps)
