"""The LP route: give the points signs one by one, and ask an exact LP which branches live.

It makes no use of the engine's walk, nor of Cover's formula or recursion. The kernel checks each
node as it is found, and what is returned is the kernel's reading of the tree.
"""

from collections import defaultdict
from collections.abc import Generator, Iterator
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple, TypeGuard

from exactperc.exact.numbers import exact_text
from exactperc.exact.points import Points
from exactperc.exact.tasks import Progress, cores, run_tasks
from exactperc.geometry.dichotomies.arrangement import TrueWeights, independent_columns
from exactperc.geometry.dichotomies.simplex import Simplex, Vertex
from exactperc.geometry.feasibility import primitive
from exactperc.kernel.sign_tree import leaves

# The top of the tree is grown until it has this many branches, and each of them is a task.
TASKS = 64
# How many conflicts are tried, the last useful one first, before the LP is asked for another.
MEMORY = 16

# The newest row's bit, the mask of the negative rows, and a vertex that suits the earlier rows.
Branch = tuple[int, int, Vertex]


class Conflict(NamedTuple):
    """Rows that cannot have the signs which they had when it was found, nor the opposite ones."""

    rows: tuple[int, ...]
    multipliers: tuple[int, ...]


Node = Branch | Conflict | list[str] | None


class Search:
    def __init__(self, vectors: Points) -> None:
        whole = vectors.integral()
        self.rows, self.scales = whole.integer_rows(), whole.scales
        columns = independent_columns(self.rows)
        self.simplex = Simplex([[row[c] for c in columns] for row in self.rows])
        self.true_weights = TrueWeights(columns, self.scales)

    def nodes(self, executor: Executor | None, progress: Progress | None) -> Generator[Node]:
        top: list[Node] = [(1, 0, self.simplex.origin)]
        while 0 < len(branches := [node for node in top if _is_branch(node)]) < TASKS:
            grown = [self.grow(n, levels=1) if _is_branch(n) else [n] for n in top]
            top = [node for nodes in grown for node in nodes]
        grow = partial(self.grow, levels=len(self.rows))
        ahead = 4 * cores() if executor is None else len(branches)
        subtrees = run_tasks(grow, branches, executor=executor, progress=progress, ahead=ahead)
        with closing(subtrees):
            for node in top:
                yield from next(subtrees) if _is_branch(node) else [node]

    def grow(self, root: Branch, levels: int) -> list[Node]:
        """So many levels of a subtree, depth first. Deeper branches are left in it as they are."""
        simplex, last, cut = self.simplex, 1 << len(self.rows) - 1, root[0] << levels
        known: dict[int, list[tuple[int, int, int, Conflict]]] = defaultdict(list)
        nodes: list[Node] = []
        pending = [root]
        while pending:
            branch = bit, negative, vertex = pending.pop()
            if bit == cut:
                nodes.append(branch)
                continue
            if not bit & (vertex.below if bit & negative else vertex.above):
                memory = known[bit.bit_length()]
                if conflict := _recall(memory, negative):
                    nodes.append(conflict)
                    continue
                found = simplex.solve(vertex, (2 * bit - 1) ^ negative, negative)
                if isinstance(found, dict):
                    rows, multipliers = zip(*sorted(found.items()), strict=True)
                    nodes.append(conflict := Conflict(rows, tuple(primitive(multipliers))))
                    mask = sum(1 << row for row in rows)
                    memory[:] = (
                        (mask, mask & negative, mask & ~negative, conflict),
                        *memory[:MEMORY],
                    )
                    continue
                vertex = found
            if bit == last:
                nodes.append(list(map(exact_text, self.true_weights(simplex.weights(vertex)))))
            else:
                nodes.append(None)
                bit <<= 1
                pending += (bit, negative | bit, vertex), (bit, negative, vertex)
        return nodes


def checked_leaves(
    vectors: Points, executor: Executor | None, progress: Progress | None, tree: list[Any] | None
) -> Generator[tuple[str, list[int]]]:
    """The dichotomies that start with +, in order, with weights. `tree` collects the nodes."""
    search = Search(vectors)
    with closing(search.nodes(executor, progress)) as nodes:
        yield from leaves(search.rows, search.scales, _written(nodes, tree))


def _is_branch(node: Node) -> TypeGuard[Branch]:
    return type(node) is tuple


def _recall(memory: list[tuple[int, int, int, Conflict]], negative: int) -> Conflict | None:
    for entry in memory:
        mask, signs, opposite, conflict = entry
        if mask & negative in (signs, opposite):
            if entry is not memory[0]:
                memory.remove(entry)
                memory.insert(0, entry)
            return conflict
    return None


def _written(nodes: Iterator[Node], tree: list[Any] | None) -> Iterator[Any]:
    """The nodes as a certificate holds them: a conflict in full once, and later by its number."""
    numbers: dict[Conflict, int] = {}
    for node in nodes:
        written: Any = node
        if type(node) is Conflict and not (written := numbers.get(node)):
            numbers[node] = len(numbers) + 1
            rows, multipliers = [row + 1 for row in node.rows], map(exact_text, node.multipliers)
            written = {"rows": rows, "multipliers": list(multipliers)}
        if tree is not None:
            tree.append(written)
        yield written
