"""The threshold at alpha = 2, and the width of its window."""

from flint import arb

from exactperc.claims.catalogue import figures
from exactperc.claims.model import Caveat, Check, Claim, expect
from exactperc.counting.cover import cover_chance
from exactperc.counting.window import capacity_window
from exactperc.exact.precision import working_precision
from exactperc.exact.rounding import to_ball, to_decimal
from exactperc.prover.library import Library

_BITS = 96
_ROOTS = (10, 100, 1000, 10**4, 10**6)  # sqrt(N)


def _width_nears_its_limit(library: Library) -> str:
    widths = [capacity_window(root**2).width * root for root in _ROOTS]
    with working_precision(_BITS):
        limit = 4 * (arb(4) / 5).erfinv()
        for root, width in zip(_ROOTS, widths, strict=True):
            expect(abs(to_ball(width) - limit) * root < 1, f"the width at N = {root**2}")
    return (
        "The 10-90% width in alpha, times sqrt(N), is "
        f"{', '.join(str(to_decimal(w, 7)) for w in widths)} at N = 10^2, 10^4, 10^6, 10^8, "
        f"10^12: each within N^(-1/2) of 4 erfinv(4/5) = {to_decimal(limit, 7)}."
    )


def _curve_nears_the_normal(library: Library) -> str:
    with working_precision(_BITS):
        for root in _ROOTS:
            for t in range(-3, 4):
                chance = to_ball(cover_chance(2 * root**2 + t * root, root**2)(_BITS))
                expect(
                    abs(chance - (arb(t) / 2).erfc() / 2) * root < 0.25, f"N = {root**2}, t = {t}"
                )
    return (
        "At alpha = 2 + t/sqrt(N), for the same N and t = -3, ..., 3, the probability is within "
        "N^(-1/2)/4 of Phi(-t/sqrt(2))."
    )


CLAIMS = [
    Claim(
        "capacity-threshold",
        "The capacity is two patterns a dimension",
        "If the load P/N tends to alpha, the fraction of labellings that are separable tends to 1 "
        "for alpha < 2 and to 0 for alpha > 2. It falls over a window whose width is exactly of "
        "order N^(-1/2).",
        ("Labels are independent and equally likely; patterns are in general position.",),
        (
            *("capacity.all_separable_in_the_limit", "capacity.none_separable_in_the_limit"),
            *(
                "labellings.cover_theorem",
                "cover.probability_is_a_tail",
                "binomials.binomial_mean",
                "binomials.binomial_variance",
            ),
            *("threshold.bound_above", "threshold.bound_below", "threshold.vanishes_above"),
            *("threshold.certain_below", "threshold.window_lower_bound"),
        ),
        (Check("enclosed", _width_nears_its_limit), Check("enclosed", _curve_nears_the_normal)),
        (
            Caveat("The binomial's mean and variance are at n = P - 1."),
            Caveat(
                "The limiting curve and the constant of its width are checked at the listed N, "
                "not proved."
            ),
        ),
        key=True,
        figures=(figures.REALIZABILITY, figures.COLLAPSE),
    ),
    Claim(
        "threshold-gap",
        "How far the threshold is from the mean",
        "The threshold N - 1 minus the mean (P-1)/2 is N(1 - alpha/2) - 1/2.",
        ("P = alpha N.",),
        ("binomials.binomial_mean", "threshold.threshold_gap"),
        caveats=(Caveat("The term usually written O(1) is exactly -1/2."),),
        figures=(figures.REALIZABILITY,),
    ),
]
