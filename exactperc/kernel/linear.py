"""Exact checks of what can be said about the solutions of `row . weights > 0`.

A row is a signed pattern: sign x (point, 1) with a bias, and sign x point without one. Rows hold
integers. Column j stands for those integers times a positive `scales[j]`, which changes no
dependency among the rows. The field of a row is `row . weights`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import gcd, lcm
from operator import mul

from flint import fmpz, fmpz_mat

from exactperc.kernel.rejection import Rejected, require

Rows = Sequence[list[int]]

# Past this size, FLINT multiplies so much faster that converting the rows pays.
_LONG = 2**2000


def check_weights(rows: Rows, weights: Sequence[int]) -> None:
    """Separable: every field is positive."""
    for number, field in enumerate(fields_of(rows, weights), 1):
        if field <= 0:
            raise Rejected(f"the weights do not put row {number} strictly on its side")


def check_multipliers(rows: Rows, multipliers: Sequence[int]) -> None:
    """Not separable (Gordan): the same combination of the fields is 0, so not all are positive."""
    require(not any(combination(rows, multipliers)), "the weighted rows do not sum to zero")


def check_overlap(rows: Rows, multipliers: Sequence[int]) -> None:
    """Overlap (Stiemke): if any field is positive, then another is negative."""
    require(all(multiplier > 0 for multiplier in multipliers), "a multiplier is not positive")
    require(len(multipliers) == len(rows), "there must be one multiplier for each row")
    # Nearly all rows share one long multiplier, so rows that share one are added up first.
    sharing = defaultdict(list)
    for row, multiplier in zip(rows, multipliers, strict=True):
        sharing[multiplier].append(row)
    totals = [list(map(sum, zip(*group, strict=True))) for group in sharing.values()]
    check_multipliers(totals, list(sharing))


def check_surrounding(rows: Rows, probes: Rows) -> None:
    """Any n + 1 rows that are within 1 of these, entry by entry, surround the origin.

    That is, they span all n dimensions, and positive multipliers make them sum to zero; so a table
    that holds them overlaps. Showing this is far cheaper than finding the multipliers.

    Let F[j][i] be the field of row i under probe j, and give the last row the multiplier 1. The
    others, m, must solve m[j] = (-F[j][n] - sum of F[j][i] m[i] over i != j) / F[j][j]. Under the
    condition below, the right side maps the cube [0, 1]^n into its interior, so it has a fixed
    point there. The condition also makes F diagonally dominant. Hence the rows span, and so do
    the probes; and a combination of rows whose field is 0 under every probe is zero.
    """
    n = len(probes)
    require(n > 0 and len(rows) == n + 1, "there must be one more row than probes")
    _require_width([*rows, *probes], n)
    table = fmpz_mat(list(probes)) * fmpz_mat(list(rows)).transpose()
    for j, (*fields, last) in enumerate(table.tolist()):
        own, error = fields.pop(j), sum(map(abs, probes[j]))
        others = sum(map(abs, fields)) + (n + 1) * error
        require(others < -last < own - others, "the rows are not shown to surround the origin")


def check_balance(rows: Rows, multipliers: Sequence[int], probes: Rows) -> list[list[int]]:
    """Positive multipliers near these make the rows sum to zero. Returns the rows' null space.

    Showing this is far cheaper than finding those multipliers. With r probes, the first r are to
    be corrected by factors 1 + d[i]. Let F[j][i] be the field under probe j of row i times its
    multiplier, and e[j] that of the whole sum; then d must solve F d = -e. The condition below
    makes F diagonally dominant, and puts each d[i] between -1 and 1. So the corrected sum has the
    field 0 under every probe. It lies in the span of the first r rows, and F is invertible; so it
    is zero.
    """
    require(all(multiplier > 0 for multiplier in multipliers), "a multiplier is not positive")
    total, r = combination(rows, multipliers), len(probes)
    _require_width(probes, len(total))
    require(0 < r < len(rows), "there must be probes, and more rows than probes")
    table = fmpz_mat(list(probes)) * fmpz_mat([*rows[:r], total]).transpose()
    for j, (*fields, error) in enumerate(table.tolist()):
        spread = sum(map(mul, map(abs, fields), multipliers)) + abs(error)
        require(spread < 2 * fields[j] * multipliers[j], "the rows are not shown to balance")
    if r == len(total):
        return []
    null = null_space(rows[:r], len(total))
    require(not any(map(any, fields_under(rows, null))), "the first rows do not span the others")
    return null


def check_margin(
    rows: Rows,
    scales: Sequence[Fraction],
    weights: Sequence[int],
    support: Rows,
    multipliers: Sequence[int],
    *,
    bias: bool,
) -> Fraction:
    """The squared margin of these weights, which no hyperplane betters on the `support` rows.

    Let v be the mean of the support, weighted by the multipliers; with a bias its last entry is 0.
    Under any unit normal and any bias, the same mean of the fields is at most |v|. So no margin
    exceeds |v|, and the weights are the best if theirs equals it.
    """
    integers, denominator = in_row_units(weights, scales)
    least = min(fields_of(rows, integers), default=0)
    require(least > 0, "the weights do not separate the rows")
    total = combination(support, multipliers)
    require(len(total) == len(scales), "the support has rows of the wrong length")
    require(not bias or total[-1] == 0, "the two classes do not have equal total multipliers")
    units, common = in_row_units([1] * len(scales), scales)
    total_squared = sum((entry * unit) ** 2 for entry, unit in zip(total, units, strict=True))
    normal_squared = sum(fmpz(weight) ** 2 for weight in (weights[:-1] if bias else weights))
    top, bottom = least**2, denominator**2 * normal_squared
    equal = top * (common * sum(multipliers)) ** 2 == total_squared * bottom
    require(equal, "the multipliers do not show that this margin is the largest")
    return Fraction(int(top), int(bottom))


def in_row_units(weights: Sequence[int], scales: Sequence[Fraction]) -> tuple[list[int], int]:
    """Weights for the true columns, as integer weights for the rows over a positive denominator."""
    require(len(weights) == len(scales), f"there must be {len(scales)} weights")
    denominator = lcm(*(scale.denominator for scale in scales))
    units = (scale.numerator * (denominator // scale.denominator) for scale in scales)
    return [weight * unit for weight, unit in zip(weights, units, strict=True)], denominator


def null_space(rows: Rows, width: int) -> list[list[int]]:
    """A basis of the weights that give each of these rows the field 0."""
    if not rows:
        return [[int(j == k) for j in range(width)] for k in range(width)]
    basis, count = fmpz_mat(list(rows)).nullspace()
    return [shortest([int(basis[j, k]) for j in range(width)]) for k in range(count)]


def shortest(vector: list[int]) -> list[int]:
    """The shortest integer vector in the direction of this one, which is not zero."""
    common = gcd(*vector)
    return [entry // common for entry in vector]


def fields_under(rows: Rows, directions: Rows) -> list[list[int]]:
    """For each row, its field under each direction. Columns that no direction uses are skipped."""
    used = [j for j, column in enumerate(zip(*directions, strict=True)) if any(column)]
    if not (rows and used):
        return [[0] * len(directions) for _ in rows]
    product = fmpz_mat(restricted(rows, used)) * fmpz_mat(restricted(directions, used)).transpose()
    return [[int(field) if field else 0 for field in row] for row in product.tolist()]


def restricted(rows: Rows, columns: Sequence[int]) -> list[list[int]]:
    return [[row[j] for j in columns] for row in rows]


def fields_of(rows: Rows, weights: Sequence[int]) -> Iterator[int | fmpz]:
    _require_width(rows, len(weights))
    if max(map(abs, weights), default=0) > _LONG:
        column = fmpz_mat([list(weights)]).transpose()
        yield from ((fmpz_mat([row]) * column)[0, 0] for row in rows)
        return
    for row in rows:
        field = sum(map(mul, row, weights))
        # A float or a NumPy integer, which may round or overflow, shows in the type of the sum.
        if type(field) is not int:
            raise Rejected("rows and weights must hold Python integers")
        yield field


def combination(rows: Rows, multipliers: Sequence[int]) -> list[int | fmpz]:
    require(len(multipliers) == len(rows), "there must be one multiplier for each row")
    require(all(multiplier >= 0 for multiplier in multipliers), "a multiplier is negative")
    require(any(multipliers), "no multiplier is positive")
    _require_width(rows, len(rows[0]))
    return list(fields_of(list(map(list, zip(*rows, strict=True))), multipliers))


def _require_width(rows: Rows, width: int) -> None:
    require(set(map(len, rows)) <= {width}, f"every row must have {width} entries")
