"""What seeded experiments share: the confidence interval of a sampled fraction."""

LEVEL = 0.95
LARGEST_SEED = 2**128


def confidence_interval(successes: int, trials: int) -> tuple[float, float]:
    """Clopper and Pearson's interval, which covers every true fraction at least 95% of the time."""
    from scipy.special import betaincinv

    tail, failures = (1 - LEVEL) / 2, trials - successes
    low = betaincinv(successes, failures + 1, tail) if successes else 0
    high = betaincinv(successes + 1, failures, 1 - tail) if failures else 1
    return float(low), float(high)
