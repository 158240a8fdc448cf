"""Whether one trial's patterns have a solution. Floats guess, and the kernel checks the answer."""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from exactperc.geometry.margin import Margin
from exactperc.geometry.separation import separate
from exactperc.geometry.separation.analysis import Analysis
from exactperc.geometry.separation.guesses import guess_separation
from exactperc.geometry.separation.problem import SeparationProblem
from exactperc.geometry.volume.patterns import Floats, Patterns, log2_of
from exactperc.kernel.margin_bounds import check_margin_missed, check_margin_reached
from exactperc.kernel.rejection import Rejected


def seems_feasible(patterns: Patterns, kappa: Fraction) -> bool:
    problem = SeparationProblem(patterns.points, patterns.signs, bias=False)
    if not kappa and problem.is_guessed:
        return guess_separation(problem).normal is not None
    if kappa and (guess := _nearest_mean(patterns, kappa)):
        return bool(np.linalg.norm(guess[1]) >= 1)
    return is_feasible(patterns, kappa)


def is_feasible(patterns: Patterns, kappa: Fraction) -> bool:
    """At zero margin, whether they are strictly separable."""
    if not kappa:
        problem = SeparationProblem(patterns.points, patterns.signs, bias=False)
        return Analysis(problem).weights is not None
    if guess := _nearest_mean(patterns, kappa):
        shares, mean = guess
        with suppress(Rejected):
            if np.linalg.norm(mean) >= 1:
                check_margin_reached(*patterns.integers(kappa), _integers(mean))
                return True
            support = patterns.take(shares > 0)
            check_margin_missed(*support.integers(kappa), _integers(shares[shares > 0]))
            return False
    # The margin is too near the maximum for doubles, as often happens with sign patterns.
    best = Margin(separate(patterns.points, patterns.signs, bias=False))
    return (best.margin_squared or 0) >= kappa**2


@np.errstate(all="ignore")
def _nearest_mean(patterns: Patterns, kappa: Fraction) -> tuple[Floats, Floats] | None:
    """Shares for the rows, and their mean in units of kappa: its length is the maximum margin."""
    from scipy.optimize import nnls

    rows = np.asarray(patterns.points) * patterns.signs[:, None]
    peak = np.abs(rows).max()
    try:
        # With a last equation that the shares sum to 1, they are in the proportions that we want.
        shares = nnls(np.vstack([rows.T / peak, np.ones(len(rows))]), [0] * rows.shape[1] + [1])[0]
    except (RuntimeError, ValueError):  # It cycled, or the rows do not fit doubles.
        return None
    mean = shares @ rows / shares.sum() / np.exp2(log2_of(kappa))
    return (shares, mean) if np.isfinite(mean).all() else None


def _integers(vector: Floats) -> list[int]:
    return [round(entry) for entry in (vector / np.abs(vector).max() * 2**53).tolist()]
