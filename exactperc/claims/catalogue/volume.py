"""The sphere of weights, and Gardner's volume on it."""

from fractions import Fraction
from itertools import pairwise, product

from exactperc.claims.catalogue import figures
from exactperc.claims.catalogue.instances import regions
from exactperc.claims.model import Caveat, Check, Claim, expect
from exactperc.claims.pins import pinned
from exactperc.geometry.arcs import arcs
from exactperc.prover.library import Library

_ANGLES = (0, 50, 110, 205, 340)
_ORTHOGONAL = ([[3]], [[1, 2], [-2, 1]], [[1, 2, 2], [2, 1, -2], [2, -2, 1]])


def _volumes_sum_to_one(library: Library) -> str:
    for P in range(1, len(_ANGLES) + 1):
        volumes = [arcs(_ANGLES[:P], labels).volume for labels in product((1, -1), repeat=P)]
        expect(sum(volumes) == 1 and min(volumes) >= 0, f"the angles {_ANGLES[:P]}")
    return (
        "In the plane, the exact volumes of all 2^P labellings sum to 1, for P = 1 to "
        f"{len(_ANGLES)}."
    )


def _volume_falls_with_margin(library: Library) -> str:
    from exactperc.geometry.volume import volume

    margins = ("0", "1/4", "1/2", "3/4")
    results = [volume([[1, 0], [1, 1], [2, -1]], [1, 1, 1], kappa=k, digits=4) for k in margins]
    values = [result.value or 0 for result in results]
    expect(values[0] <= 1 and all(a > b >= 0 for a, b in pairwise(values)), f"the volumes {values}")
    return (
        f"For (1,0), (1,1), (2,-1), all positive, V is {', '.join(map(str, values))} at kappa = "
        f"{', '.join(margins)}."
    )


def _step_at_zero_matters(library: Library) -> str:
    from exactperc.geometry.volume import volume

    total = sum(
        volume([[0, 0], [1, 0]], labels).exact or 0 for labels in product((1, -1), repeat=2)
    )
    expect(total != 1, "a zero pattern changed nothing")
    return (
        f"A zero pattern meets both of its labels, so the volumes for (0,0), (1,0) sum to {total}."
    )


def _orthogonal_volumes(library: Library) -> str:
    from exactperc.geometry.volume import volume

    for patterns in _ORTHOGONAL:
        N = len(patterns)
        expect(len(regions(patterns)) == 2**N, f"the labellings of {patterns}")
        for labels in product((1, -1), repeat=N):
            expect(volume(patterns, labels).exact == Fraction(1, 2**N), f"{patterns} with {labels}")
    return "For orthogonal patterns in 1, 2 and 3 dimensions, every labelling has V = 2^-N exactly."


def _no_boundary_without_weights(library: Library) -> str:
    pinned(library, "geometry.zero_weights")
    return (
        "With w = 0 the field is b everywhere: h = 0 is the whole space if b = 0, and empty if "
        "b = 1."
    )


CLAIMS = [
    Claim(
        "boundary-hyperplane",
        "The boundary is a hyperplane",
        "The boundary h = 0 is a hyperplane normal to w: it has a point x, and y is on it "
        "exactly when y - x is orthogonal to w.",
        ("w != 0, in any dimension.",),
        ("geometry.boundary_has_a_point", "geometry.boundary_is_normal", "geometry.zero_weights"),
        caveats=(Caveat("It needs w != 0.", _no_boundary_without_weights),),
        figures=(figures.BOUNDARY,),
    ),
    Claim(
        "scale-redundancy",
        "The length of the weights does not matter",
        "Positive scaling keeps every sign, and takes any strict solution to any margin.",
        ("Finitely many patterns, so that the signed fields have a least value s > 0.",),
        ("geometry.scaling_keeps_signs", "geometry.scaling_reaches_any_margin"),
        figures=(figures.VOLUME,),
    ),
    Claim(
        "gardner-volume",
        "Gardner's volume",
        "V is the fraction of the sphere on which every signed field, divided by sqrt(N), is at "
        "least kappa. It never rises as kappa grows. At kappa = 0 the "
        "volumes of all labellings sum to 1, so their mean is 2^-P.",
        ("The measure is uniform on w.w = N, and no pattern is zero.",),
        related=("geometry.larger_margin_is_stricter",),
        checks=(
            Check("certified", _volumes_sum_to_one),
            Check("enclosed", _volume_falls_with_margin),
        ),
        caveats=(
            Caveat(
                "Theta(0) = 1. At kappa = 0 that matters only for a zero pattern.",
                _step_at_zero_matters,
            ),
            Caveat(
                "The kernel has no measure on the sphere: it proves that the integrand never "
                "rises. The rest is checked on instances."
            ),
        ),
        figures=(figures.VOLUME,),
    ),
    Claim(
        "vanishing-volume",
        "A tiny volume is not an empty one",
        "N orthogonal patterns have V = 2^-N at kappa = 0, and every labelling is separable: a "
        "vanishing volume is not infeasibility.",
        ("The patterns are orthogonal and not zero.",),
        related=("geometry.orthogonal_patterns_separate",),
        checks=(Check("certified", _orthogonal_volumes),),
        caveats=(
            Caveat("Separability is proved for every N. The value of V is checked for N <= 3."),
        ),
        figures=(figures.VANISHING_VOLUME,),
    ),
]
