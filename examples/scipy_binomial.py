"""SciPy's binomial tails against the reference. Run: python examples/scipy_binomial.py"""

from scipy.special import bdtr
from scipy.stats import binom

from exactperc.testing import conform


def old_cdf(n, k, p):
    return bdtr(k, n, p)


if __name__ == "__main__":
    for title, suite, function in [
        ("binom.cdf", "binomial-cdf", binom.cdf),
        ("binom.logcdf", "binomial-logcdf", binom.logcdf),
        ("binom.logsf", "binomial-logsf", binom.logsf),
        ("special.bdtr", "binomial-cdf", old_cdf),
    ]:
        result = conform(suite, function)
        print(f"{title}: {result.passed} passed, {result.failed} failed")
        for failure in result.failures:
            print(f"  {failure.call}: {failure.reason}")
