"""Binomial tails and point probabilities, exact or correctly rounded."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

from exactperc.counting.chance import TRIALS, Chance
from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import to_digits, to_fraction, to_integer
from exactperc.exact.real import Real
from exactperc.limits import require_within

DEFAULT_DIGITS = 20
PROBABILITY_BITS = 10**6

# Reading "1/2" would be a quarter of the cost of a far tail.
_parsed = lru_cache(maxsize=16)(to_fraction)


def binomial_tail(
    n: Any,
    k: Any,
    p: Any = "1/2",
    *,
    upper: bool = False,
    log: bool = False,
    digits: int | None = None,
    exact: bool = False,
) -> Any:
    """Pr[B <= k] for B ~ Binomial(n, p), or Pr[B > k] if `upper`, or its natural logarithm.

    Returns a Real of `digits` digits (20 by default), or a Fraction if `exact`.
    """
    n, k, p = to_trials(n), to_integer(k, "k"), to_probability(p)
    chance = Chance.of(n, k, p, point=False, complement=upper, log=log)
    return evaluate(chance, digits_wanted(digits, exact=exact, log=log))


def binomial_pmf(
    n: Any,
    k: Any,
    p: Any = "1/2",
    *,
    complement: bool = False,
    log: bool = False,
    digits: int | None = None,
    exact: bool = False,
) -> Any:
    """Pr[B = k], or Pr[B != k] if `complement`. In all else like `binomial_tail`."""
    n, k, p = to_trials(n), to_integer(k, "k"), to_probability(p)
    chance = Chance.of(n, k, p, point=True, complement=complement, log=log)
    return evaluate(chance, digits_wanted(digits, exact=exact, log=log))


def evaluate(chance: Chance, digits: int | None) -> Real | Fraction:
    return chance.fraction() if digits is None else chance.real(digits)


def digits_wanted(digits: Any, *, exact: bool, log: bool) -> int | None:
    """The number of digits to round to, or None for an exact fraction."""
    if not exact:
        return DEFAULT_DIGITS if digits is None else to_digits(digits)
    if log:
        raise InputError("a logarithm is not a fraction: ask for exact or for log, not both")
    if digits is not None:
        raise InputError("an exact value is printed in full: ask for exact or for digits, not both")
    return None


def to_trials(n: Any, name: str = "n") -> int:
    return to_integer(n, name, least=0, most=TRIALS)


def to_probability(p: Any, name: str = "p") -> Fraction:
    value = _parsed(p, name) if isinstance(p, str) else to_fraction(p, name)
    if not 0 <= value.numerator <= value.denominator:
        raise InputError(f"{name} must lie between 0 and 1, not {quoted(p)}")
    require_within(value.denominator.bit_length(), PROBABILITY_BITS, f"the size of {name} in bits")
    return value
