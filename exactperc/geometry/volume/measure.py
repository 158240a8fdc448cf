"""Deciding whether solutions exist, and choosing how to measure them."""

from dataclasses import replace
from fractions import Fraction
from math import sqrt
from typing import Any

from exactperc.errors import InputError
from exactperc.exact.labels import to_labelling
from exactperc.exact.numbers import to_digits, to_integer
from exactperc.exact.points import as_points
from exactperc.exact.tasks import Progress
from exactperc.geometry.confidence import LARGEST_SEED
from exactperc.geometry.margin import Margin
from exactperc.geometry.separation import separate
from exactperc.geometry.volume import sampling, walk
from exactperc.geometry.volume.angles import Turns
from exactperc.geometry.volume.body import DIMENSION, centred_body, dimension_of
from exactperc.geometry.volume.cap import cap_about
from exactperc.geometry.volume.estimate import Estimate
from exactperc.geometry.volume.patterns import Patterns, to_margin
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
    progress: Progress | None = None,
) -> Volume:
    """The fraction of the sphere w.w = N on which every field y w.x / sqrt(N) is at least kappa.

    It is enclosed, to `digits` digits, for N <= 2 and for N = 3 at zero margin. Elsewhere it is
    estimated, with an effort in proportion to `samples`. The model has no bias.
    """
    if bias:
        raise InputError("bias must be False for Gardner's volume: add a column of ones instead")
    margin, digits = to_margin(kappa), to_digits(digits)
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
    weights, best = _solve(binding, margin, is_sampled)
    formula: Fraction | Turns | None = None
    estimate = None
    if not len(binding.signs):
        formula = Fraction(1)
    elif N == 1:
        formula = Fraction(weights is not None, 2)
    elif weights is None or (best and best.margin_squared == margin**2):
        formula = Fraction(0)
    elif is_sampled:
        estimate = estimate_of(binding, margin, weights, best, samples, seed, progress)
    else:
        turns = arc_volume(binding, margin) if N == 2 else polygon_volume(binding, weights)
        formula = turns.fraction() or turns
    if is_sampled and isinstance(formula, Fraction):
        estimate = Estimate(formula, (formula, formula), 0, seed)
    square, largest = (best.margin_squared, best.margin) if best and margin else (None, None)
    solution = None if has_zero_field else weights
    return Volume(formula, estimate, digits, solution, margin, square, largest, patterns, labelling)


def _solve(
    patterns: Patterns, kappa: Fraction, is_sampled: bool
) -> tuple[list[int] | None, Margin | None]:
    """The direction of a solution, if there is one; and the maximum margin, where it is needed."""
    if not len(patterns.signs):
        return None, None
    separation = separate(patterns.points, patterns.signs, bias=False)
    centres_a_cap = is_sampled and min(patterns.points.shape) <= DIMENSION
    if not separation.separable or not (kappa or centres_a_cap):
        return separation.weights, None
    best = Margin(separation)
    return best.weights if (best.margin_squared or 0) >= kappa**2 else None, best


def estimate_of(
    patterns: Patterns,
    kappa: Fraction,
    weights: list[int],
    best: Margin | None,
    samples: int,
    seed: int,
    progress: Progress | None,
) -> Estimate:
    """Count uniform weights where enough of them are solutions, and otherwise walk."""
    cap, estimate = cap_about(weights, patterns, kappa), None
    is_too_wide = dimension_of(patterns, kappa) > DIMENSION
    if is_too_wide or sampling.sees_enough(patterns, kappa, samples, seed):
        estimate = sampling.estimate(patterns, kappa, samples, seed, progress)
    if estimate and not estimate.value and is_too_wide:
        why = f"no sample was a solution, and the walk is limited to N = {DIMENSION}"
        estimate = replace(estimate, reason=why)
    elif not estimate or not estimate.value:
        if body := centred_body(patterns, kappa, _spare(kappa, best), cap):
            estimate = walk.estimate(body, samples, seed, progress)
        else:
            estimate = Estimate(None, None, 0, seed, reason="the solutions are too thin to walk in")
    return estimate.at_least(cap.lower_bound())


def _spare(kappa: Fraction, best: Margin | None) -> float:
    """1 - kappa / (the maximum margin), without cancellation."""
    square = kappa**2 / best.margin_squared if best and best.margin_squared else Fraction(0)
    return float(1 - square) / (1 + sqrt(square))
