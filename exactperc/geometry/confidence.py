"""What seeded experiments share: their random streams, and the interval of a fraction."""

import numpy as np

LEVEL = 0.95
LARGEST_SEED = 2**128


def stream(seed: int, purpose: str, number: int = 0) -> np.random.Generator:
    """Streams that differ in purpose or number are independent."""
    key = (*purpose.encode(), number)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def confidence_interval(successes: int, trials: int) -> tuple[float, float]:
    """Clopper and Pearson's interval, which covers every true fraction at least 95% of the time."""
    from scipy.special import betaincinv

    tail, failures = (1 - LEVEL) / 2, trials - successes
    low = betaincinv(successes, failures + 1, tail) if successes else 0
    high = betaincinv(successes + 1, failures, 1 - tail) if failures else 1
    return float(low), float(high)
