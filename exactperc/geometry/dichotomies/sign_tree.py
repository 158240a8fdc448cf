"""The LP route: give the points signs one by one, and ask an exact LP which branches live.

It shares nothing with the engine, and knows nothing of Cover's formula or recursion. The kernel
checks each node as it is found, and what is returned is the kernel's reading of the tree.
"""

from collections import defaultdict
from collections.abc import Generator, Iterator
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from operator import mul
from typing import Any, NamedTuple

from exactperc.exact.numbers import exact_text
from exactperc.exact.points import Points
from exactperc.exact.tasks import Progress, run_tasks
from exactperc.geometry.feasibility import balance_columns, nearest_point, primitive
from exactperc.kernel.linear import in_row_units
from exactperc.kernel.sign_tree import leaves

# The top of the tree is grown until it has this many branches, and each of them is a task.
TASKS = 48
# How many conflicts are tried, the last useful one first, before the LP is asked for another.
MEMORY = 64


class Branch(NamedTuple):
    """Signs for the first `depth` points, and weights that realise all but perhaps the last."""

    depth: int
    negative: int  # Bit i is set if point i is negative.
    weights: list[int]
    support: list[int]  # The rows that pinned those weights, where the next LP starts.


class Conflict(NamedTuple):
    """Signs that cannot stand together, nor can their opposites."""

    rows: int  # Both are masks, like a Branch's.
    negative: int
    multipliers: tuple[tuple[int, int], ...]


Node = Branch | Conflict | list[str] | None


def checked_leaves(
    vectors: Points, executor: Executor | None, progress: Progress | None, tree: list[Any] | None
) -> Generator[tuple[str, list[int]]]:
    """The dichotomies that start with +, in order, with weights. `tree` collects the nodes."""
    whole = vectors.integral()
    rows = whole.integer_rows()
    balanced, shifts = balance_columns(rows)
    inverses = [2**shift / scale for shift, scale in zip(shifts, whole.scales, strict=True)]
    units, _ = in_row_units([1] * len(shifts), inverses)
    with closing(_nodes(balanced, units, executor, progress)) as nodes:
        yield from leaves(rows, whole.scales, _written(nodes, tree))


def _nodes(
    rows: list[list[int]], units: list[int], executor: Executor | None, progress: Progress | None
) -> Generator[Node]:
    top: list[Node] = [Branch(1, 0, [0] * len(units), [])]
    while 0 < len(branches := [node for node in top if isinstance(node, Branch)]) < TASKS:
        grown = [_grow(rows, units, n, n.depth) if isinstance(n, Branch) else [n] for n in top]
        top = [node for nodes in grown for node in nodes]
    grow = partial(_grow, rows, units, until=len(rows))
    with closing(
        run_tasks(grow, branches, executor=executor, progress=progress, ahead=8)
    ) as subtrees:
        for node in top:
            yield from next(subtrees) if isinstance(node, Branch) else [node]


def _grow(rows: list[list[int]], units: list[int], root: Branch, until: int) -> list[Node]:
    """The subtree, depth first. Branches deeper than `until` are left in it as they are."""
    sides = [(row, [-entry for entry in row]) for row in rows]
    known: dict[int, list[Conflict]] = defaultdict(list)
    nodes: list[Node] = []
    pending = [root]
    while pending:
        branch = depth, negative, weights, support = pending.pop()
        last = depth - 1
        if depth > until:
            nodes.append(branch)
            continue
        if sum(map(mul, sides[last][negative >> last], weights)) <= 0:
            if conflict := _recall(known[last], negative):
                nodes.append(conflict)
                continue
            signed = [sides[i][negative >> i & 1] for i in range(depth)]
            weights, multipliers = nearest_point(
                signed, [0] * depth, [last, *support], roughly=True
            )
            support = list(multipliers)
            if not any(weights):
                mask = sum(1 << i for i in support)
                nodes.append(conflict := Conflict(mask, negative & mask, (*multipliers.items(),)))
                known[last][:] = conflict, *known[last][:MEMORY]
                continue
        if depth == len(rows):
            nodes.append(list(map(exact_text, primitive(list(map(mul, weights, units))))))
        else:
            nodes.append(None)
            pending.append(Branch(depth + 1, negative | 1 << depth, weights, support))
            pending.append(Branch(depth + 1, negative, weights, support))
    return nodes


def _recall(conflicts: list[Conflict], negative: int) -> Conflict | None:
    for place, (rows, signs, _) in enumerate(conflicts):
        if negative & rows ^ signs in (0, rows):
            conflicts.insert(0, conflicts.pop(place))
            return conflicts[0]
    return None


def _written(nodes: Iterator[Node], tree: list[Any] | None) -> Iterator[Any]:
    """The nodes as a certificate holds them: a conflict in full once, and later by its number."""
    numbers: dict[tuple[tuple[int, int], ...], int] = {}
    for node in nodes:
        written: Any = node
        if isinstance(node, Conflict) and not (written := numbers.get(node.multipliers)):
            numbers[node.multipliers] = len(numbers) + 1
            written = {
                "rows": [row + 1 for row, _ in node.multipliers],
                "multipliers": [exact_text(multiplier) for _, multiplier in node.multipliers],
            }
        if tree is not None:
            tree.append(written)
        yield written
