"""The largest spherical cap of solutions about one solution, and so a rigorous lower bound on V."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from operator import mul

import numpy as np
from flint import arb, fmpz

from exactperc.exact.precision import working_precision
from exactperc.exact.real import Real
from exactperc.geometry.volume.estimate import rounded_down
from exactperc.geometry.volume.patterns import Patterns, unit_vector

# Far more than the error of a unit row's product with a unit vector, or of its threshold.
_SURE = 1e-8


@dataclass(frozen=True)
class Cap:
    """Every direction whose angle to `centre` is acute, with at most this sine, is a solution."""

    centre: list[int]
    sine: arb

    def lower_bound(self) -> Decimal:
        """The cap's share of the sphere, which is an incomplete beta function, rounded down."""

        def share(bits: int) -> arb:
            a, b = arb(len(self.centre) - 1) / 2, arb(1) / 2
            return (self.sine**2).beta_lower(a, b, regularized=1) / 2

        return rounded_down(Real(share))


def cap_about(weights: list[int], patterns: Patterns, kappa: Fraction) -> Cap:
    """`weights` must give every row more than the margin."""
    # The angle that a row allows is at least its room, so most rows are seen not to bind.
    units, thresholds = patterns.on_unit_sphere(kappa)
    rooms = units @ unit_vector(weights) - thresholds
    sine = _least_sine(weights, patterns.take(np.array([rooms.argmin()])), kappa)
    close = rooms < np.arcsin(float(sine)) + _SURE
    return Cap(weights, _least_sine(weights, patterns.take(close), kappa))


def _least_sine(weights: list[int], patterns: Patterns, kappa: Fraction) -> arb:
    """A row allows the angle asin(field / length) - asin(kappa / length), for unit weights.

    Its sine is written so that only integers are subtracted. The answer is a lower bound.
    """
    rows, margin = patterns.integers(kappa)
    vector = list(map(fmpz, weights))
    norm = sum(map(mul, vector, vector))
    with working_precision(64):
        least = 1 - arb(2) ** -53  # Arb's beta function is singular at 1.
        for row in rows:
            field, square = sum(map(mul, row, vector)), sum(map(mul, row, row))
            across = field * arb(square - margin**2).sqrt()
            across += margin * arb(square * norm - field**2).sqrt()
            least = min(least, ((field**2 - margin**2 * norm) / across / arb(norm).sqrt()).lower())
    return least
