"""Which rows are separated, and which coefficients are infinite, in exact arithmetic.

Call weights admissible if they give no row a negative field. A row is separated if some admissible
weights give it a positive field, and tied otherwise. Rows and fields are as in `linear.py`.
"""

from collections.abc import Sequence
from itertools import chain

from flint import fmpz_mat

from exactperc.kernel import linear
from exactperc.kernel.linear import Rows, fields_under, null_space, restricted
from exactperc.kernel.rejection import require

# The entries of all contests together.
CONTEST_ENTRIES = 20_000_000

_RANGES = {(): "finite", (1,): "+inf", (-1,): "-inf", (-1, 1): "either"}


class Ties:
    """The rows that are known to be tied, gathered one checked step at a time.

    Admissible weights give the tied rows the field 0. So the weights in `columns`, which suffice,
    are a combination of `directions`. The `undecided` rows are the others, and `reduced` has their
    fields under each direction: the same question again, with fewer rows and fewer unknowns.
    """

    def __init__(self, rows: Rows) -> None:
        self.rows, self.undecided = rows, list(range(len(rows)))
        is_wide = len(rows[0]) > len(rows)
        self.columns = independent_columns(rows) if is_wide else list(range(len(rows[0])))
        self.reduced = self._narrow = restricted(rows, self.columns) if is_wide else rows
        self.directions = null_space([], len(self.columns))

    def add(self, places: Sequence[int], multipliers: Sequence[int], probes: Rows | None) -> None:
        """The reduced rows at these places balance, so none has a positive field by itself."""
        rows = [self.reduced[i] for i in places]
        if probes is None:
            linear.check_overlap(rows, multipliers)
            null = null_space(rows, len(self.directions))
        else:
            null = linear.check_balance(rows, multipliers, probes)
        combined = fields_under(list(map(list, zip(*self.directions, strict=True))), null)
        self.directions = [linear.shortest(list(each)) for each in zip(*combined, strict=True)]
        tied = {self.undecided[i] for i in places}
        others = [i for i in self.undecided if i not in tied] if self.directions else []
        fields = fields_under([self._narrow[i] for i in others], self.directions)
        self.undecided = [i for i, row in zip(others, fields, strict=True) if any(row)]
        self.reduced = list(filter(any, fields))

    def separated(self, weights: Sequence[int]) -> list[int]:
        """The undecided rows, once these weights show that all of them are separated."""
        found = positive_rows(self.rows, weights)
        require(found == self.undecided, "the weights leave an undecided row on the boundary")
        return found


def positive_rows(rows: Rows, weights: Sequence[int]) -> list[int]:
    """The rows to which these weights, which must be admissible, give a positive field."""
    fields = list(linear.fields_of(rows, weights))
    require(all(field >= 0 for field in fields), "the weights put a row on the wrong side")
    return [i for i, field in enumerate(fields) if field]


def check_coefficients(
    rows: Rows,
    separated: Sequence[int],
    examples: Rows,
    bounds: Sequence[tuple[int, Sequence[int], Sequence[int]]],
    *,
    bias: bool,
) -> list[str]:
    """The signs that each weight takes, over admissible weights that are 0 in aliased columns.

    `separated` must already be established. `examples` are such weights, and show the signs that
    occur. A bound is a column, some rows and their multipliers, and shows that a sign does not:
    wherever the tied rows have the field 0, that combination of fields is the column's weight
    times a constant. The combination is never negative, so the weight keeps one sign.
    """
    columns, directions = free_directions(rows, separated, bias=bias)
    for weights in examples:
        positive_rows(rows, weights)
    bounded = set()
    for column, numbers, multipliers in bounds:
        require(column in columns, "a bound is on a column that is aliased or is not there")
        total = linear.combination([rows[i] for i in numbers], multipliers)
        (fields,) = fields_under([[int(total[j]) for j in columns]], directions)
        entries = [direction[columns.index(column)] for direction in directions]
        is_multiple = any(fields) and fmpz_mat([fields, entries]).rank() == 1
        require(is_multiple, f"the bound on weight {column + 1} does not hold")
        bounded.add(column)

    ranges = []
    for j in range(len(rows[0])):
        signs = sorted({1 if weights[j] > 0 else -1 for weights in examples if weights[j]})
        if j not in columns:
            require(not signs, "an example has a weight in an aliased column")
            ranges.append("aliased")
            continue
        if any(direction[columns.index(j)] for direction in directions):
            shown = len(signs) + (j in bounded) == 2
            require(shown, f"weight {j + 1} needs examples of both signs, or of one and a bound")
        ranges.append(_RANGES[tuple(signs)])
    return ranges


def contests(points: Rows, classes: Sequence[int], count: int) -> list[list[int]]:
    """The rows of the multinomial model: one for each point and each class but its own, in order.

    The weights are those of each class's score in turn, but for the first, whose score is 0. A
    row's field is by how much the point's own class beats the other.
    """
    rows = []
    for point, own in zip(points, classes, strict=True):
        zero, negated = [0] * len(point), [-entry for entry in point]
        for rival in range(count):
            if rival != own:
                blocks = {own: point, rival: negated}
                rows.append(list(chain.from_iterable(blocks.get(k, zero) for k in range(1, count))))
    return rows


def free_directions(rows: Rows, separated: Sequence[int], *, bias: bool) -> tuple[list[int], Rows]:
    """The columns that are not aliased; and a basis of their weights that keep tied rows at 0."""
    order = list(range(len(rows[0])))
    order = order[-1:] + order[:-1] if bias else order
    columns = [order[j] for j in independent_columns(restricted(rows, order))]
    tied = [rows[i] for i in sorted(set(range(len(rows))) - set(separated))]
    return columns, null_space(restricted(tied, columns), len(columns))


def independent_columns(rows: Rows) -> list[int]:
    """Those that are not combinations of earlier ones. Of a wide table, the first few may do."""
    width = len(rows)
    most = fmpz_mat(list(rows)).transpose().rank() if width < len(rows[0]) else 0
    while True:
        echelon, _, rank = fmpz_mat([row[:width] for row in rows]).rref()
        if rank >= most:
            columns = iter(range(width))
            return [next(j for j in columns if echelon[i, j]) for i in range(rank)]
        width *= 2
