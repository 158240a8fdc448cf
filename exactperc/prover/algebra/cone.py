"""Finds nonnegative weights that make sparse polynomials cancel, by the simplex method."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq

from exactperc.exact.numbers import from_fmpq, to_fmpq
from exactperc.kernel.logic.effort import check_time
from exactperc.kernel.logic.polynomials import Monomial, Polynomial

Row = dict[int, fmpq]


def cancelling_weights(
    columns: Sequence[Polynomial], strict: Sequence[bool]
) -> dict[int, Fraction] | None:
    """Positive weights on some columns, a strict one among them, whose weighted sum is zero."""
    useful = _cancellable(columns)
    by_monomial: dict[Monomial, Row] = defaultdict(dict)
    for j in useful:
        for monomial, c in columns[j].terms.items():
            by_monomial[monomial][j] = to_fmpq(c)
    # The weights form a cone, so every basis is degenerate: we look for a ray that raises the
    # strict columns' total. Each row is basic[j] = sum of row[k] * weight[k].
    basic: dict[int, Row] = {}
    gain: Row = {j: fmpq(1) for j in useful if strict[j]}
    rows = sorted(by_monomial.values(), key=len)
    while rows and gain:
        if row := rows.pop(0):
            entering = min(row, key=lambda j: len(columns[j].terms))
            basic[entering] = _solve_for(entering, row, [gain, *rows, *basic.values()])
    # Bland's rule, which cannot cycle.
    while rising := [j for j, slope in gain.items() if slope > 0]:
        entering = min(rising)
        blocking = [j for j, row in basic.items() if row.get(entering, 0) < 0]
        if not blocking:
            ray = {entering: fmpq(1)} | {j: r[entering] for j, r in basic.items() if entering in r}
            return {j: from_fmpq(weight) for j, weight in ray.items()}
        row = basic.pop(leaving := min(blocking)) | {leaving: fmpq(-1)}
        basic[entering] = _solve_for(entering, row, [gain, *basic.values()])
    return None


def _solve_for(entering: int, row: Row, others: list[Row]) -> Row:
    """Solve row = 0 for one weight, and substitute it in the other rows."""
    check_time()
    solved = {j: -c / row[entering] for j, c in row.items() if j != entering}
    for other in others:
        if factor := other.pop(entering, None):
            for j, c in solved.items():
                if value := other.get(j, 0) + factor * c:
                    other[j] = value
                else:
                    del other[j]
    return solved


def _cancellable(columns: Sequence[Polynomial]) -> list[int]:
    """Drop, again and again, each column with a term that no other column could cancel."""
    signs = [[(m, c > 0) for m, c in column.terms.items()] for column in columns]
    useful, before = list(range(len(columns))), -1
    while len(useful) != before:
        opposite = {(m, not positive) for j in useful for m, positive in signs[j]}
        useful, before = [j for j in useful if opposite.issuperset(signs[j])], len(useful)
    return useful
