"""Why the field is divided by sqrt(N)."""

import random
from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from operator import mul

from exactperc.claims.catalogue import figures
from exactperc.claims.model import Caveat, Check, Claim, expect
from exactperc.prover.library import Library

_LARGEST = 10


def _variance(fields: Sequence[int]) -> Fraction:
    return (
        Fraction(sum(h * h for h in fields), len(fields)) - Fraction(sum(fields), len(fields)) ** 2
    )


def _sum_over_signs(library: Library) -> str:
    draw = random.Random(0)
    for N in range(1, _LARGEST + 1):
        # Reflecting (1, ..., 1) in the plane normal to u gives a rational point w of the sphere.
        u = [draw.randint(1, 9) for _ in range(N)]
        scale = sum(map(mul, u, u))
        scaled = [scale - 2 * sum(u) * entry for entry in u]
        fields = [sum(map(mul, scaled, x)) for x in product((-1, 1), repeat=N)]
        expect(sum(map(mul, scaled, scaled)) == N * scale**2, f"w is off the sphere at N = {N}")
        expect(_variance(fields) == N * scale**2, f"N = {N}, w = {scaled}/{scale}")
    return (
        "Summed over all 2^N sign inputs, the variance is exactly N at a rational point of the "
        f"sphere, for N = 1 to {_LARGEST}."
    )


def _each_condition_matters(library: Library) -> str:
    signs = list(product((-1, 1), repeat=2))
    correlated = _variance([x + x for x, _ in signs])
    stretched = _variance([2 * x + 2 * y for x, y in signs])
    chosen = _variance([x * x + y * y for x, y in signs])
    expect(2 not in (correlated, stretched, chosen), "a condition on the inputs was not needed")
    return (
        f"At N = 2 the variance should be 2. With w = (1, 1) it is {correlated} if x[1] = x[2], "
        f"and {stretched} for inputs of +-2; with w = x it is {chosen}."
    )


CLAIMS = [
    Claim(
        "field-normalization",
        "Why the field is divided by the root of N",
        "The field sum_i w[i] x[i] has variance sum_i w[i]^2. On the sphere w.w = N that is N, "
        "so the field divided by sqrt(N) has variance 1.",
        ("The inputs are uncorrelated, of unit variance, and independent of w.",),
        ("variance.field_variance", "variance.normalized_variance"),
        (Check("certified", _sum_over_signs),),
        (
            Caveat(
                "None of the three conditions on the inputs can be dropped.",
                _each_condition_matters,
            ),
        ),
        key=True,
        figures=(figures.NORMALIZED_FIELDS,),
    ),
]
