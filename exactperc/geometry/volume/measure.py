"""Deciding whether solutions exist, and choosing how to measure them."""

from fractions import Fraction
from typing import Any

from exactperc.errors import InputError, quoted
from exactperc.exact.labels import to_labelling
from exactperc.exact.numbers import to_digits, to_fraction, to_integer
from exactperc.exact.points import as_points
from exactperc.exact.real import Real
from exactperc.geometry.confidence import LARGEST_SEED
from exactperc.geometry.margin import Margin
from exactperc.geometry.separation import separate
from exactperc.geometry.volume import sampling
from exactperc.geometry.volume.patterns import Patterns
from exactperc.geometry.volume.pruning import pruned
from exactperc.geometry.volume.regions import arc_volume, polygon_volume
from exactperc.geometry.volume.result import Volume

SAMPLES = 10**9


def volume(
    X: Any,
    y: Any,
    *,
    kappa: Any = 0,
    digits: int = 20,
    samples: int | None = None,
    seed: int = 0,
    positive: Any = None,
    bias: bool = False,
) -> Volume:
    """The fraction of the sphere w.w = N on which every field y w.x / sqrt(N) is at least kappa.

    It is enclosed, to `digits` digits, for N <= 2 and for N = 3 at zero margin. Elsewhere it is
    estimated from `samples` seeded weights. The model has no bias.
    """
    if bias:
        raise InputError("bias must be False for Gardner's volume: add a column of ones instead")
    margin, digits = to_fraction(kappa, "kappa"), to_digits(digits)
    if margin < 0:
        raise InputError(f"kappa must be at least 0, not {quoted(kappa)}")
    seed = to_integer(seed, "seed", least=0, most=LARGEST_SEED)
    points = as_points(X)
    P, N = points.shape
    if not P or not N:
        raise InputError(f"X must have a row and a column, not shape {points.shape}")
    samples = sampling.default_samples(P) if samples is None else samples
    samples = to_integer(samples, "samples", least=1, most=SAMPLES)
    labelling = to_labelling(y, P, positive=positive)
    patterns = Patterns(points, labelling.signs)

    # Theta(0) = 1, so at zero margin a zero pattern forbids nothing.
    binding = patterns if margin else patterns.nonzero()
    has_zero_field = len(binding.signs) < P
    is_sampled = N > 3 or (N == 3 and margin > 0)
    binding = binding if is_sampled else pruned(binding)
    weights, best = _solve(binding, margin)
    exact, estimate = None, None
    if not len(binding.signs):
        exact = Fraction(1)
    elif N == 1:
        exact = Fraction(weights is not None, 2)
    elif weights is None or (best and best.margin_squared == margin**2):
        exact = Fraction(0)
    elif is_sampled:
        estimate = sampling.estimate(binding, margin, samples, seed)
        value = Real.exact(estimate.value, min(digits, sampling.DIGITS))
    else:
        turns = arc_volume(binding, margin) if N == 2 else polygon_volume(binding, weights)
        exact, value = turns.fraction(), Real(turns.enclose, digits)
    if exact is not None:
        value = Real.exact(exact, digits)
        if is_sampled:
            estimate = sampling.Estimate(exact, (float(exact), float(exact)), 0, seed)
    square, largest = (best.margin_squared, best.margin) if best else (None, None)
    solution = None if has_zero_field else weights
    return Volume(value, exact, estimate, solution, margin, square, largest, patterns, labelling)


def _solve(patterns: Patterns, kappa: Fraction) -> tuple[list[int] | None, Margin | None]:
    """The direction of a solution, if there is one; and for kappa > 0, the maximum margin."""
    if not len(patterns.signs):
        return None, None
    separation = separate(patterns.points, patterns.signs, bias=False)
    if not kappa or not separation.separable:
        return separation.weights, None
    best = Margin(separation)
    return best.weights if (best.margin_squared or 0) >= kappa**2 else None, best
