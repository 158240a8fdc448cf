"""`rounding`'s answers for many balls at once, under `working_precision`.

A double guesses where each ball lies, and ball arithmetic confirms the guess. What it does not
confirm takes the slow way.
"""

from collections.abc import Sequence
from math import floor, inf, log10, nextafter, ulp

from flint import arb

from exactperc.exact.rounding import lay_out, to_decimal, to_double


def to_decimals(balls: Sequence[arb], digits: int) -> list[str | None]:
    # Leave this power of ten out: it could be a number of the decade below, rounded too coarsely.
    half, doubtful = arb(0, 0.5), "1".ljust(digits, "0")
    scales: dict[int, tuple[arb, arb]] = {}
    texts: list[str | None] = []
    for ball in balls:
        guess = float(ball)
        if 0.0 < (size := abs(guess)) < inf:
            exponent, negative = floor(log10(size)), guess < 0.0
            if exponent not in scales:
                scale = arb(10) ** (digits - 1 - exponent)
                scales[exponent] = scale, -scale
            # An integer that is alone within 1/2 of a ball is nearest to all of it, with no tie.
            nearest = (ball * scales[exponent][negative] + half).unique_fmpz()
            if nearest and len(figures := nearest.str()) == digits and figures != doubtful:
                text = lay_out(figures, exponent)
                texts.append("-" + text if negative else text)
                continue
        texts.append("0" if ball.is_zero() else to_decimal(ball, digits))
    return texts


def to_doubles(balls: Sequence[arb]) -> list[float | None]:
    return [
        guess if abs(ball - guess) < ulp(nextafter(guess, 0)) / 2 else to_double(ball)
        for ball, guess in zip(balls, map(float, balls), strict=True)
    ]
