"""Cover's count, and binomial tails with their logarithms."""

import math
from functools import partial

from exactperc.counting.cover import cover_count
from exactperc.counting.tails import binomial_tail
from exactperc.exact.floats import FloatType
from exactperc.testing.suites.suite import ULPS, Dice, Inputs, Suite, change_in_ulps, exactly

_COUNTS = [
    ("ordinary", 4, 2),
    ("ordinary", 20, 10),
    ("edge", 0, 3),
    ("edge", 1, 1),
    ("edge", 5, 0),
    ("edge", 7, 1),
    ("edge", 3, 10),
    ("edge", 10, 10),
    ("edge", 11, 10),
    ("overflow", 34, 17),
    ("overflow", 60, 25),
    ("overflow", 70, 33),
    ("overflow", 2000, 700),
    ("large-n", 10**12, 4),
]

_TAILS = {
    "fair-coin": ("ordinary", 10, 3, 0.5),
    "binary-three-tenths": ("ordinary", 10, 3, 0.3),
    "exactly-half": ("ordinary", 199, 99, 0.5),
    "no-trials": ("edge", 0, 0, 0.5),
    "no-successes": ("edge", 20, 0, 0.25),
    "k-below-zero": ("edge", 5, -1, 0.5),
    "k-is-n": ("edge", 5, 5, 0.5),
    "p-is-zero": ("edge", 5, 2, 0.0),
    "p-is-one": ("edge", 5, 2, 1.0),
    "far-lower": ("cancellation", 100, 5, 0.5),
    "far-upper": ("cancellation", 100, 94, 0.5),
    "tiny-p": ("cancellation", 1000, 0, 2.0**-60),
    "power-underflows": ("underflow", 1075, 38, 0.5),
    "upper-power-underflows": ("underflow", 1075, 1036, 0.5),
    "subnormal": ("underflow", 1070, 0, 0.5),
    "lower-below-doubles": ("underflow", 4999, 499, 0.5),
    "upper-below-doubles": ("underflow", 205, 199, 0.01),
    "binomial-overflows": ("overflow", 10**4, 4900, 0.5),
    "centre-of-1e8": ("large-n", 10**8, 3 * 10**7, 0.3),
    "centre-of-2p31": ("large-n", 2**31, 2**30, 0.5),
    "third-of-1e12": ("large-n underflow", 10**12, 333_333_333_333, 0.5),
    "shoulder-of-1e18": ("large-n", 10**18, 499_999_999 * 10**9, 0.5),
}


def _draw_count(dice: Dice) -> Inputs:
    return {"P": (P := dice.integer(1, 30)), "N": dice.integer(1, P)}


def _draw_tail(dice: Dice) -> Inputs:
    n, sixty_fourths = dice.integer(10, 200), dice.integer(8, 56)
    k = n * sixty_fourths // 64 + dice.integer(-math.isqrt(n) // 2, math.isqrt(n) // 2)
    return {"n": n, "k": min(max(k, 0), n - 1), "p": sixty_fourths / 64}


def _tail_ulps(dtype: FloatType, n: int, k: int, p: float, *, upper: bool, log: bool) -> int:
    """Also allow what moving p by four ulps does to the answer: at large n, that is most of it."""
    if p in (0, 1) or not 0 <= k < n:
        return ULPS[dtype]
    tail = partial(binomial_tail, n, k, upper=upper, log=log)
    return ULPS[dtype] + 4 * change_in_ulps(tail, p, dtype)


def _tail_suite(name: str, what: str, *, upper: bool, log: bool) -> Suite:
    return Suite(
        name,
        f"{what} for B ~ Binomial(n, p).",
        {case: (flags, {"n": n, "k": k, "p": p}) for case, (flags, n, k, p) in _TAILS.items()},
        _draw_tail,
        partial(binomial_tail, upper=upper, log=log),
        partial(_tail_ulps, upper=upper, log=log),
    )


SUITES = [
    Suite(
        "cover-count",
        "Cover's count C(P, N), through the origin, as an exact integer.",
        {f"{P}-in-{N}": (flags, {"P": P, "N": N}) for flags, P, N in _COUNTS},
        _draw_count,
        cover_count,
        exactly,
    ),
    _tail_suite("binomial-cdf", "Pr[B <= k]", upper=False, log=False),
    _tail_suite("binomial-logcdf", "log Pr[B <= k]", upper=False, log=True),
    _tail_suite("binomial-sf", "Pr[B > k]", upper=True, log=False),
    _tail_suite("binomial-logsf", "log Pr[B > k]", upper=True, log=True),
]
