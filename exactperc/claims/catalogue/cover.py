"""Cover's count: its recursion, its closed form and what follows at once."""

from collections import Counter
from fractions import Fraction
from functools import lru_cache

from exactperc.claims.catalogue import figures
from exactperc.claims.catalogue.instances import REPEATED_DIRECTION, generic_points, regions
from exactperc.claims.model import Caveat, Check, Claim, expect
from exactperc.counting.cover import cover_count, cover_probability
from exactperc.counting.sums import head_sum
from exactperc.prover.library import Library

_MOST_POINTS, _MOST_DIMENSIONS = 10, 5
_RANGE = f"N <= {_MOST_DIMENSIONS} and P <= {_MOST_POINTS}"
GENERIC = "P >= 1 patterns in general position in N >= 1 dimensions; no bias; separation is strict."


@lru_cache(maxsize=1)  # one run's claims share these; a new library is a new run
def _enumerated(library: Library) -> dict[tuple[int, int], set[tuple[int, ...]]]:
    sets = {N: generic_points(_MOST_POINTS, N) for N in range(1, _MOST_DIMENSIONS + 1)}
    return {
        (P, N): regions(points[:P])
        for N, points in sets.items()
        for P in range(1, _MOST_POINTS + 1)
    }


def _regions_obey_recursion(library: Library) -> str:
    found = _enumerated(library)
    for (P, N), before in found.items():
        if P == _MOST_POINTS:
            continue
        after, lower = found[P + 1, N], len(found.get((P, N - 1), ()))
        split = {
            signs for signs, count in Counter(signs[:-1] for signs in after).items() if count == 2
        }
        expect(len(after) == len(before) + lower, f"the recursion at P = {P}, N = {N}")
        expect(len(split) == lower, f"the regions split at P = {P}, N = {N}")
        if N > 1:
            *old, new = generic_points(_MOST_POINTS, N)[: P + 1]
            expect(
                split == regions(_on_hyperplane(old, new)), f"the restriction at P = {P}, N = {N}"
            )
    return (
        f"For seeded points in general position, {_RANGE}, the regions found by certified LP obey "
        "the recursion. A new hyperplane splits C(P,N-1) of them: exactly those that the old "
        "hyperplanes cut out of it."
    )


def _on_hyperplane(points: list[list[int]], normal: list[int]) -> list[list[int]]:
    """The points as they act on the weights orthogonal to `normal`, in one dimension less."""
    k = next(i for i, entry in enumerate(normal) if entry)
    return [[x[i] * normal[k] - x[k] * normal[i] for i in range(len(x)) if i != k] for x in points]


def _formula_matches_regions(library: Library) -> str:
    for (P, N), found in _enumerated(library).items():
        expect(len(found) == cover_count(P, N), f"P = {P}, N = {N}: LP finds {len(found)}")
    return (
        "It equals the number of dichotomies found by certified LP, for seeded points in "
        f"general position, {_RANGE}."
    )


def _half_by_summation(library: Library) -> str:
    for N in (*range(1, 201), 10**3, 10**4):
        expect(2 * (2 * head_sum(2 * N - 1, N - 1, 1, 1)) == 4**N, f"N = {N}")
    return "Summed term by term, with no appeal to symmetry, for N = 1 to 200, 1000 and 10000."


def _empty_space_counts_nothing(library: Library) -> str:
    one, two = (len(regions(generic_points(P, 1))) for P in (1, 2))
    expect(two != one + 1, "C(1,0) = 1 would do")
    return (
        f"Counting the one point of a 0-dimensional space as a region gives C(2,1) = {one + 1}; "
        f"LP finds {two}."
    )


def _dependent_points_count_less(library: Library) -> str:
    count = len(regions(REPEATED_DIRECTION))
    expect(count != cover_count(3, 2), "the formula held outside general position")
    return f"(1,0), (2,0), (0,1) have {count} dichotomies, not C(3,2) = {cover_count(3, 2)}."


def _bias_adds_a_dimension(library: Library) -> str:
    points, counts = [[0, 0], [1, 0], [0, 1], [2, 3]], []
    for P in (3, 4):
        counts.append(len(regions(points[:P], bias=True)))
        expect(counts[-1] == cover_count(P, 3) != cover_count(P, 2), f"{P} points with a bias")
    return f"With a bias, 3 and 4 points in the plane have {counts[0]} of 8 and {counts[1]} of 16."


def _plane_counts(library: Library) -> str:
    counts = [len(regions(generic_points(P, 2))) for P in (2, 3, 4)]
    expect(counts == [4, 6, 8], f"LP finds {counts}")
    return "Certified LP finds {} of 4, {} of 8 and {} of 16.".format(*counts)


def _likely_is_not_certain(library: Library) -> str:
    chance = cover_probability(19, 10, digits=6)
    expect(
        Fraction(1, 2) < chance < 1 and str(chance) == "0.592735", f"the probability is {chance}"
    )
    return f"At P = 19, N = 10 the load is below 2, and the probability is {chance}."


_WITH_BIAS = Caveat(
    "A bias makes the count C(P,N+1), when the vectors (x,1) are in general position.",
    _bias_adds_a_dimension,
)

CLAIMS = [
    Claim(
        "cover-recursion",
        "Cover's recursion",
        "The number C(P,N) of separable labellings obeys C(P+1,N) = C(P,N) + C(P,N-1).",
        (GENERIC,),
        ("labellings.count_recursion", "labellings.cover_theorem", "cover.no_dimension"),
        (Check("certified", _regions_obey_recursion),),
        (Caveat("At N = 1 it needs C(P,0) = 0.", _empty_space_counts_nothing),),
        key=True,
        related=("cover.recursion",),
        figures=(figures.TWO_LINES, figures.THREE_LINES),
    ),
    Claim(
        "cover-closed-form",
        "Cover's theorem",
        "P patterns in general position in N dimensions have exactly C(P,N) = 2 sum_{k<N} "
        "binomial(P-1,k) separable labellings. That sum is the only solution of the recursion with "
        "C(1,N) = 2 and C(P,1) = 2.",
        (GENERIC,),
        (
            *("labellings.cover_theorem", "position.general_position_exists"),
            *("cover.closed_form", "cover.recursion", "cover.one_pattern", "cover.one_dimension"),
            *("cover.uniqueness", "binomials.binomial_factorials"),
        ),
        (Check("certified", _formula_matches_regions),),
        (Caveat("It needs general position.", _dependent_points_count_less), _WITH_BIAS),
        key=True,
        related=("labellings.cover_theorem_with_bias",),
        figures=(figures.TWO_LINES, figures.THREE_LINES, figures.FOUR_LINES),
    ),
    Claim(
        "half-at-capacity",
        "One half at capacity",
        "Exactly half of the labellings of 2N patterns are separable: C(2N,N)/2^(2N) = 1/2.",
        (GENERIC,),
        ("labellings.half_are_separable", "cover.half_at_capacity"),
        (Check("certified", _half_by_summation),),
        key=True,
        figures=(figures.REALIZABILITY,),
    ),
    Claim(
        "realizable-probability",
        "The separable fraction is a binomial tail",
        "The fraction C(P,N)/2^P of labellings that are separable is Pr[B <= N-1], for B ~ "
        "Binomial(P-1, 1/2).",
        (GENERIC,),
        ("labellings.separable_fraction_is_a_tail", "cover.probability_is_a_tail"),
        figures=(figures.REALIZABILITY,),
    ),
    Claim(
        "two-dimensions",
        "The count in the plane",
        "In the plane, P patterns have C(P,2) = 2P separable labellings.",
        (GENERIC,),
        ("labellings.separable_in_the_plane", "cover.two_dimensions"),
        (Check("certified", _plane_counts),),
        (_WITH_BIAS,),
        figures=(figures.TWO_LINES, figures.THREE_LINES, figures.FOUR_LINES),
    ),
    Claim(
        "typical-not-every",
        "When every labelling is separable",
        "Every labelling is separable, C(P,N) = 2^P, exactly when P <= N.",
        ("P >= 0 patterns in general position in N >= 0 dimensions.",),
        (
            *("labellings.all_are_separable", "labellings.some_are_not_separable"),
            *("cover.every_labelling", "cover.not_every_labelling"),
        ),
        caveats=(
            Caveat("Below alpha = 2 a solution is likely, not certain.", _likely_is_not_certain),
        ),
        figures=(figures.REALIZABILITY,),
    ),
]
