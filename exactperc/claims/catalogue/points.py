"""What general position and strictness have to do with the count."""

import random
from fractions import Fraction
from itertools import combinations_with_replacement, product

from exactperc.claims.catalogue import figures
from exactperc.claims.catalogue.instances import (
    ON_INSTANCES,
    REPEATED_DIRECTION,
    Rows,
    generic_points,
    in_general_position,
    regions,
)
from exactperc.claims.model import Caveat, Check, Claim, expect
from exactperc.counting.cover import cover_count
from exactperc.geometry.separation import separate
from exactperc.prover.library import Library


def _gaussian_draws(library: Library) -> str:
    draw, sizes = random.Random(0), [(2 * N + 1, N) for N in range(1, 6) for _ in range(4)]
    for P, N in sizes:
        doubles = [[Fraction(draw.gauss(0, 1)) for _ in range(N)] for _ in range(P)]
        scale = max(entry.denominator for row in doubles for entry in row)
        points = [[int(entry * scale) for entry in row] for row in doubles]
        expect(in_general_position(points), f"a draw of {P} points in {N} dimensions")
    return (
        f"In {len(sizes)} seeded draws of 2N + 1 points, N = 1 to 5, every N x N determinant is "
        "nonzero, in exact arithmetic."
    )


def _sign_patterns_are_not_generic(library: Library) -> str:
    # Flipping a pattern flips its label and changes no count, so each may start with +1.
    corners = [(1, *rest) for rest in product((-1, 1), repeat=2)]
    counts = [len(regions(patterns)) for patterns in product(corners, repeat=3)]
    fraction = Fraction(sum(counts), 8 * len(counts))
    expect(fraction == Fraction(43, 64), f"the fraction is {fraction}")
    return f"Over all sign patterns at N = P = 3, the separable fraction is {fraction}, not 1."


def _structure_lowers_the_count(library: Library) -> str:
    plane = [point for point in product((-1, 0, 1, 2), (0, 1)) if any(point)]
    space = [point for point in product((0, 1), repeat=3) if any(point)]
    sets = [*combinations_with_replacement(plane, 3), *combinations_with_replacement(space, 4)]
    for points in sets:
        count, most = len(regions(points)), cover_count(len(points), len(points[0]))
        expect(count == most if in_general_position(points) else count < most, f"{points}")
    return (
        f"On all {len(sets)} sets of 3 points from a grid in the plane and of 4 from the cube, "
        "repeats included, certified LP finds C(P,N) in general position and fewer otherwise."
    )


def _collinear_is_not_dependent(library: Library) -> str:
    count = len(regions([[1, 0], [1, 1], [1, 2]]))
    expect(count == cover_count(3, 2), f"the count is {count}")
    return f"(1,0), (1,1), (1,2) lie on a line that misses the origin, and still have {count}."


def _weak_count(points: Rows) -> int:
    """If the points span the space, some w != 0 is on no wrong side unless the classes overlap."""
    labellings = product((1, -1), repeat=len(points))
    return sum(separate(points, labels, bias=False).kind != "overlap" for labels in labellings)


def _strict_equals_weak(library: Library) -> str:
    sizes = [(P, N) for N in (1, 2, 3) for P in range(N, 7)]
    for P, N in sizes:
        points = generic_points(P, N)
        expect(_weak_count(points) == len(regions(points)), f"{points}")
    return "The two counts agree on seeded points in general position, for N <= 3 and N <= P <= 6."


def _weak_counts_more(library: Library) -> str:
    strict, weak = len(regions(REPEATED_DIRECTION)), _weak_count(REPEATED_DIRECTION)
    expect((strict, weak) == (4, 8), f"the counts are {strict} and {weak}")
    return f"(1,0), (2,0), (0,1) have {strict} strict dichotomies and {weak} weak ones."


CLAIMS = [
    Claim(
        "general-position",
        "Gaussian patterns are in general position",
        "Seeded Gaussian draws are in general position: every N or fewer patterns are linearly "
        "independent.",
        ("Each draw is taken at its exact binary value.",),
        checks=(Check("certified", _gaussian_draws),),
        caveats=(
            Caveat("That this happens with probability one is cited, not proved."),
            Caveat("It fails for random sign patterns.", _sign_patterns_are_not_generic),
        ),
        figures=(figures.THREE_LINES,),
    ),
    Claim(
        "structured-patterns",
        "Structure lowers the count",
        "The count never exceeds C(P,N), and is lower when some N or fewer patterns are "
        "linearly dependent.",
        ("No bias; no pattern is zero.",),
        checks=(Check("certified", _structure_lowers_the_count),),
        caveats=(
            Caveat('"Collinear" must mean linearly dependent.', _collinear_is_not_dependent),
            Caveat(
                "The bound is proved. That dependence lowers the count is checked on instances."
            ),
        ),
        related=("labellings.cover_bound",),
        figures=(figures.REPEATED_LINE,),
    ),
    Claim(
        "strict-convention",
        "Strict and weak separation",
        "Strict and weak separation give the same count.",
        ("The patterns are in general position, and w != 0.",),
        checks=(Check("certified", _strict_equals_weak),),
        caveats=(Caveat("It holds only in general position.", _weak_counts_more), ON_INSTANCES),
        figures=(figures.THREE_LINES,),
    ),
]
