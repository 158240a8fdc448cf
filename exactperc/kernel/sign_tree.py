"""The check of a sign tree, which shows that a list of dichotomies is the whole list.

The tree gives the points signs, one point at each level. Every branch must end in weights that
realise all its signs, or in a conflict among the signs so far. Negating the weights negates every
sign, so the tree starts with the first point positive, and each leaf stands for two dichotomies.
No formula for the number of dichotomies is used.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from exactperc.kernel.linear import Rows, check_multipliers, check_weights, in_row_units
from exactperc.kernel.reading import read_list, read_rationals, require_fields
from exactperc.kernel.rejection import Rejected, require


def check_sign_tree(rows: Rows, scales: Sequence[Fraction], body: dict[str, Any]) -> str:
    require_fields(body, "kind", "count", "tree")
    require(type(body["tree"]) is list, "tree must be a list")
    count = str(2 * sum(1 for _ in leaves(rows, scales, body["tree"])))
    require(body["count"] == count, f'count must be "{count}", twice the number of leaves')
    return f"there are exactly {count} dichotomies"


def leaves(
    rows: Rows, scales: Sequence[Fraction], tree: Iterable[Any]
) -> Iterator[tuple[str, list[int]]]:
    """The signs and weights of each leaf. Only once this has ended are they known to be all.

    `tree` lists the nodes depth first, + before -. A node is one of:

        None          a branch on the next point's sign
        a list        weights
        a dict        a conflict: `rows`, and `multipliers` under which they sum to zero
        an int        an earlier conflict again, by its number from 1
    """
    sides = [{"+": row, "-": [-entry for entry in row]} for row in rows]
    signs: list[str] = []
    signed: list[list[int]] = []
    conflicts: list[tuple[list[int], list[int], set[tuple[str, ...]]]] = []
    pending = [(0, "+")]
    for place, node in enumerate(tree, 1):
        try:
            require(len(pending) > 0, "the tree has already ended")
            point, sign = pending.pop()
            require(point < len(rows), "the tree branches past the last point")
            signs[point:], signed[point:] = [sign], [sides[point][sign]]
            if node is None:
                pending += (point + 1, "-"), (point + 1, "+")
            elif type(node) is list:
                require(len(signs) == len(rows), "weights stand before every point has a sign")
                weights, _ = read_rationals(node, "weights")
                check_weights(signed, in_row_units(weights, scales)[0])
                yield "".join(signs), weights
            else:
                if type(node) is not int:
                    conflicts.append((*_read_conflict(node), set()))
                    node = len(conflicts)
                require(1 <= node <= len(conflicts), "no earlier conflict has this number")
                chosen, multipliers, checked = conflicts[node - 1]
                require(max(chosen) <= point, "a conflict uses a point that has no sign yet")
                pattern = tuple([signs[i] for i in chosen])
                if pattern not in checked:
                    check_multipliers([signed[i] for i in chosen], multipliers)
                    checked.add(pattern)
        except Rejected as rejection:
            raise type(rejection)(f"node {place} of the tree: {rejection}") from None
    require(not pending, "the tree leaves a branch open")


def _read_conflict(node: Any) -> tuple[list[int], list[int]]:
    require_fields(node, "rows", "multipliers")
    numbers = read_list(node["rows"], int, "rows")
    require(min(numbers, default=0) >= 1, "rows must number points, from 1")
    return [number - 1 for number in numbers], read_rationals(node["multipliers"], "multipliers")[0]
