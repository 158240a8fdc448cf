"""Arguments of binomial tails, with their values."""

from dataclasses import dataclass

from hypothesis import strategies as st

from exactperc.counting.tails import binomial_tail
from exactperc.exact.numbers import to_integer

_BOTH = False, True


@dataclass(frozen=True)
class Tail:
    """For B ~ Binomial(n, p), the doubles nearest Pr[B <= k], Pr[B > k] and their logarithms."""

    n: int
    k: int
    p: float
    cdf: float
    sf: float
    logcdf: float
    logsf: float


@st.composite
def tail_arguments(draw: st.DrawFn, *, max_n: int = 10**9) -> Tail:
    """Binomial tails: near the centre, far out, and past both ends of k and at both ends of p."""
    most = to_integer(max_n, "max_n", least=0, most=2**53)
    n = draw(st.integers(0, min(most, 2000)) | st.integers(0, most))
    p = draw(st.sampled_from([0.5, 0.0, 1.0]) | st.floats(0.01, 0.99) | st.floats(0, 1))
    centre, spread = round(n * p), round(5 * (n * p * (1 - p)) ** 0.5)
    near_the_centre = st.integers(centre - spread, centre + spread)
    k = draw(st.integers(-1, n) | near_the_centre | st.sampled_from([-1, n]))
    tails = (binomial_tail(n, k, p, upper=upper, log=log) for log in _BOTH for upper in _BOTH)
    return Tail(n, k, p, *map(float, tails))
