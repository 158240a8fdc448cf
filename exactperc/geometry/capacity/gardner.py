"""Gardner's critical load. We enclose the formula; that it is the large-N threshold is cited."""

from fractions import Fraction
from functools import partial

from flint import arb

from exactperc.exact.real import Real
from exactperc.exact.rounding import to_ball


def critical_load(kappa: Fraction, digits: int) -> Real:
    """1 over the Gaussian mean of (t + kappa)^2, taken from t = -kappa upward."""
    return Real(partial(_enclose, kappa), digits) if kappa else Real.exact(2, digits)


def _enclose(kappa: Fraction, bits: int) -> arb:
    k = to_ball(kappa)
    below = (-k / arb(2).sqrt()).erfc() / 2
    density = (-k * k / 2).exp() / (2 * arb.pi()).sqrt()
    return 1 / ((1 + k * k) * below + k * density)
