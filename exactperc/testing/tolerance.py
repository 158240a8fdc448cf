"""Decides whether rounding explains the errors of a gradient."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from exactperc.exact.floats import FLOAT32, FloatType
from exactperc.networks.arithmetic.doubles import Doubles
from exactperc.networks.arithmetic.run import Array, Reading
from exactperc.networks.gradient import Gradient
from exactperc.networks.model.backward import GRADIENT, program
from exactperc.networks.model.functions import Form
from exactperc.networks.network import Network, Slot
from exactperc.testing.rounding_errors import Estimate, Simulation

Parts = dict[Slot, Array]  # the arrays of a gradient

RUNS = 24
DEVIATIONS = 6  # an entry may be off by this many times its root mean square error in the runs
_QUICK = 3  # an entry within this many times its estimate needs no runs
_LEADING_DIGIT = 1 / 4  # an array that is off by more than this share has lost its leading digit
# An array fails if it is off by the first share of its length, and no run is off by the second.
_ALL_WRONG, _HALF_RIGHT = 0.9, 0.45
_NEVER_ZERO = 0.75  # an array of zeros fails if no run is off by this share
_ROUNDED_ZERO = 1e-13  # the share of the largest array below which doubles cannot tell one from 0
_STRETCH = 3  # roundings by which an array's scale may be off, whatever the runs show
_NEGLIGIBLE = 1e-3  # a gradient this far below every run's error is zero, as far as the dtype goes
_EXACT_FOR_A_MESSAGE = 10**7  # multiplications


class _Spread(NamedTuple):
    """What the runs showed of one array."""

    tolerance: Array  # of each entry
    longest: float  # the length of the largest error
    stretch: float  # the tolerance of the array's scale


class Judge:
    def __init__(self, network: Network, slots: list[Slot], dtype: FloatType) -> None:
        self.network, self.slots, self.dtype = network, slots, dtype
        # Only in 16 bits can a wrong factor that matters hide within each entry's tolerance.
        self._slack = _STRETCH * dtype.ulp(1) / 2 if dtype.precision < FLOAT32.precision else np.inf

    def run(self, form: Form) -> Doubles:
        return Doubles(program(self.network.model, form), self.network.values, self.network.sizes)

    def read(self, run: Reading) -> Parts:
        return {slot: run.array(GRADIENT + slot.name).reshape(slot.shape) for slot in self.slots}

    def is_plainly_right(self, parts: Parts) -> bool:
        """The quick test, which can only accept."""
        squares, plain = self.read(Estimate(self._usual, self.dtype)), self.read(self._usual)
        sizes = {slot: np.vdot(values, values) for slot, values in plain.items()}
        for slot, part in parts.items():
            error = np.square(part - plain[slot])
            # An array such as attention's key bias is all zero but for rounding.
            is_zero = sizes[slot] < _ROUNDED_ZERO**2 * max(sizes.values()) < np.inf
            if not (is_zero or error.sum() < _LEADING_DIGIT**2 * sizes[slot]):
                return False
            if not is_zero and abs(np.vdot(part, plain[slot]) / sizes[slot] - 1) > 2 * self._slack:
                return False
            error /= _QUICK**2
            if not np.all(error <= squares[slot]):
                return False
        return True

    def fault(self, parts: Parts) -> str | None:
        """A description of the worst entry, if any is wrong."""
        tolerances = {slot: self._spread[slot].tolerance for slot in parts}
        reason = f"rounding in {self.dtype.name} explains at most"
        if fault := self._beyond(parts, self.expected, tolerances, reason):
            return fault
        for slot, part in parts.items():
            error, (_, longest, allowed) = part - self.expected[slot], self._spread[slot]
            true, off = _length(self.expected[slot]), _length(error)
            is_blank = not part.any() and longest < _NEVER_ZERO * true
            if is_blank or (off >= _ALL_WRONG * true > 0 and longest < _HALF_RIGHT * true):
                return (
                    f"{self.title(slot)} is off by {off / true:.0%} of its length.\n"
                    f"Rounding in {self.dtype.name} explains about {longest / true:.0%}."
                )
            if abs(stretch := _stretch(error, self.expected[slot])) > allowed:
                return (
                    f"{self.title(slot)} is on the whole {1 + stretch:.4g} times the right one.\n"
                    f"Rounding in {self.dtype.name} explains a factor within {allowed:.2g} of 1."
                )
        return None

    def explains(self, parts: Parts, expected: Parts) -> bool:
        """Whether the parts are these other values, but for rounding."""
        return all(
            (abs(part - expected[slot]) <= 2 * self._spread[slot].tolerance).all()
            and _length(part - expected[slot])
            <= _length(part - self.expected[slot]) / 4 + 2 * self._spread[slot].longest
            for slot, part in parts.items()
        )

    def strict_fault(self, parts: Parts, rtol: float) -> str | None:
        exact = {slot: self._exact.slopes(slot) for slot in parts}
        allowed = {slot: rtol * abs(e) + self.dtype.least_normal for slot, e in exact.items()}
        return self._beyond(parts, exact, allowed, f"a relative error of {rtol:.2g} allows")

    def doubt(self, parts: Parts) -> str | None:
        """Why a gradient within the tolerance is still not confirmed, if it is not.

        There is no doubt if the usual formulas lose the digit to saturation, underflow or a kink,
        which runs without those show, or if the true gradient is zero.
        """
        largest = max(abs(expected).max() for expected in self.expected.values())
        lost = [
            slot
            for slot, part in parts.items()
            if abs(part - self.expected[slot]).max() > 2 * _LEADING_DIGIT * largest
        ]
        if not lost or largest < self.dtype.least_normal:
            return None
        stable = self.run("stable")
        runs = (Simulation(stable, self.dtype, seed, smooth=True) for seed in range(RUNS // 3))
        errors = [
            max(abs(run[slot] - self.expected[slot]).max() for slot in lost)
            for run in map(self.read, runs)
        ]
        widest = max(largest, *(np.max(self._spread[slot].tolerance) for slot in lost))
        is_benign = DEVIATIONS * np.max(errors) < _LEADING_DIGIT * widest < np.inf
        is_flipped = all(abs(p + self.expected[s]).max() < largest / 8 for s, p in parts.items())
        if (
            (is_benign and not is_flipped)
            or largest < _NEGLIGIBLE * np.min(errors) < np.inf
            or self._vanishes()
        ):
            return None
        return (
            f"{self.title(lost[0])} does not have the leading digit right, but in "
            f"{self.dtype.name} the check is too loose to tell why: on these values, "
            "rounding alone can be as large as the gradient.\n"
            "Check the same code in a wider dtype, or on a smaller network."
        )

    def title(self, slot: Slot) -> str:
        return ("input_gradient" if slot in self.network.inputs else "gradient") + slot.path

    @cached_property
    def expected(self) -> Parts:
        """From the stable formulas in doubles. The runs are measured from the same values."""
        parts = self.read(self.run("stable"))
        if all(np.isfinite(part).all() for part in parts.values()):
            return parts
        return {slot: self._exact.slopes(slot) for slot in self.slots}

    @cached_property
    def _usual(self) -> Doubles:
        return self.run("usual")

    @cached_property
    def _exact(self) -> Gradient:
        return Gradient(self.network)

    def _vanishes(self) -> bool:
        return not any(self._exact.slopes(slot).any() for slot in self.slots)

    @cached_property
    def _spread(self) -> dict[Slot, _Spread]:
        roots = {slot: np.zeros(slot.shape) for slot in self.slots}
        longest, stretch = dict.fromkeys(self.slots, 0.0), dict.fromkeys(self.slots, 0.0)
        for seed in range(RUNS):
            for slot, part in self.read(Simulation(self._usual, self.dtype, seed)).items():
                error = np.nan_to_num(part - self.expected[slot], nan=np.inf)
                roots[slot] = np.hypot(roots[slot], error)
                longest[slot] = max(longest[slot], _length(error))
                stretch[slot] = np.hypot(stretch[slot], _stretch(error, self.expected[slot]))
        scale, least = DEVIATIONS / RUNS**0.5, DEVIATIONS * self.dtype.ulp(0) / 2
        return {
            slot: _Spread(root * scale + least, longest[slot], stretch[slot] * scale + self._slack)
            for slot, root in roots.items()
        }

    def _beyond(self, parts: Parts, expected: Parts, allowed: Parts, reason: str) -> str | None:
        errors, wrong = {}, 0
        for slot, part in parts.items():
            error = np.where(part == expected[slot], 0, abs(part - expected[slot]))
            is_wrong = ~(error <= allowed[slot]) | (~np.isfinite(part) & (error != 0))
            errors[slot] = np.where(is_wrong, np.nan_to_num(error, nan=np.inf), -1)
            wrong += int(is_wrong.sum())
        if not wrong:
            return None
        slot = max(errors, key=lambda slot: errors[slot].max())
        place = np.unravel_index(errors[slot].argmax(), slot.shape)
        got, true = float(parts[slot][place]), float(expected[slot][place])
        shown = f"about {true:.12g}"
        if self.network.multiplications <= _EXACT_FOR_A_MESSAGE:
            shown = repr(self._exact.slope(slot, place))
        most = np.asarray(allowed[slot])[place]
        return (
            f"{self.title(slot)}{''.join(f'[{i}]' for i in place)} is {got!r}, not {shown}\n"
            f"The error is {abs(got - true):.3g}; {reason} {most:.3g}.\n"
            f"It is the worst of {wrong:,} wrong, among {sum(map(np.size, parts.values())):,}."
        )


def _length(values: Any) -> float:
    """The Euclidean length, without overflow or underflow on the way."""
    largest = float(np.abs(values).max())
    return largest * float(np.linalg.norm(values / largest)) if 0 < largest < np.inf else largest


def _stretch(error: Array, true: Array) -> float:
    """The multiple of the true array that the error holds, by least squares."""
    length = _length(true)
    return float(np.vdot(error / length, true / length)) if length else 0.0
