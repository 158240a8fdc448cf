"""The LP route: give the points signs one by one, and ask an exact LP which branches live.

It makes no use of the engine's walk, nor of Cover's formula or recursion. The kernel checks each
node as it is found, and what is returned is the kernel's reading of the tree.
"""

from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from math import comb
from typing import Any, NamedTuple, TypeGuard

from exactperc.exact.numbers import exact_text
from exactperc.exact.points import Points
from exactperc.exact.tasks import cores, run_tasks
from exactperc.geometry.dichotomies.arrangement import TrueWeights, independent_columns
from exactperc.geometry.dichotomies.checkpoint import read_integer
from exactperc.geometry.dichotomies.resources import Resources
from exactperc.geometry.dichotomies.simplex import Simplex, Vertex
from exactperc.geometry.feasibility import primitive
from exactperc.kernel.sign_tree import leaves

# The top of the tree is grown until it has enough branches, and each of them is a task. Enough is
# one for so many signs in the whole list, which take about a second, within these bounds.
TASK_SIGNS, FEWEST_TASKS, MOST_TASKS = 200_000, 64, 4096
# How many conflicts are tried, the last useful one first, before the LP is asked for another.
MEMORY = 16

# The newest row's bit, the mask of the negative rows, and a vertex that suits the earlier rows.
Branch = tuple[int, int, Vertex]


class Conflict(NamedTuple):
    """Rows that cannot have the signs which they had when it was found, nor the opposite ones."""

    rows: tuple[int, ...]
    multipliers: tuple[int, ...]


Node = Branch | Conflict | list[str] | None


class SignTree:
    def __init__(self, vectors: Points) -> None:
        whole = vectors.integral()
        self.rows, self.scales = whole.integer_rows(), whole.scales
        columns = independent_columns(self.rows)
        self.simplex = Simplex([[row[c] for c in columns] for row in self.rows])
        self.true_weights = TrueWeights(columns, self.scales)

    def nodes(self, resources: Resources) -> Generator[Node]:
        root: Branch = (1, 0, self.simplex.origin)
        top = self.grow(root, depth := self._depth_of_top(root))
        with closing(self._subtrees(list(filter(_is_branch, top)), depth, resources)) as subtrees:
            for node in top:
                yield from next(subtrees) if _is_branch(node) else [node]

    def _depth_of_top(self, root: Branch) -> int:
        size, rank = len(self.rows), len(self.simplex.origin.edges)
        # A rough size, from the corners where hyperplanes meet. It only divides the work.
        signs = 2 * comb(size, min(max(rank - 1, 0), size // 2)) * size
        enough = min(max(signs // TASK_SIGNS, FEWEST_TASKS), MOST_TASKS)
        branches, depth = [root], 0
        while 0 < len(branches) < enough:
            branches = [n for branch in branches for n in self.grow(branch, 1) if _is_branch(n)]
            depth += 1
        return depth

    def _subtrees(
        self, branches: list[Branch], depth: int, resources: Resources
    ) -> Generator[list[Node]]:
        """The subtree of each branch: first those that a checkpoint holds, then the rest."""
        executor, progress, checkpoint = resources
        names = [f"subtree {depth} {negative:x}" for _, negative, _ in branches]
        done = 0
        while done < len(names) and (saved := checkpoint.read(names[done])):
            done += 1
            yield _unpacked(saved)
        grow, unsaved = partial(self.grow, levels=len(self.rows)), {}
        ahead = 4 * cores() if executor is None else len(branches)
        answers = run_tasks(grow, branches[done:], executor=executor, ahead=ahead, short=True)
        with closing(answers):
            for number, nodes in enumerate(answers, done + 1):
                if checkpoint.path is not None:
                    unsaved[names[number - 1]] = partial(_packed, nodes)
                if checkpoint.is_due() or number == len(names):
                    checkpoint.write(**unsaved)
                    unsaved.clear()
                if progress:
                    progress(number, len(names))
                yield nodes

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
    vectors: Points, resources: Resources, tree: list[Any] | None
) -> Generator[tuple[str, list[int]]]:
    """The dichotomies that start with +, in order, with weights. `tree` collects the nodes."""
    search = SignTree(vectors)
    with closing(search.nodes(resources)) as nodes:
        yield from leaves(search.rows, search.scales, _written(nodes, tree))


def _packed(nodes: list[Node]) -> list[Any]:
    """For a checkpoint. The kernel checks saved nodes as it does new ones."""
    return [
        {"rows": node.rows, "multipliers": list(map(exact_text, node.multipliers))}
        if type(node) is Conflict
        else node
        for node in nodes
    ]


def _unpacked(nodes: list[Any]) -> list[Node]:
    return [
        Conflict(tuple(node["rows"]), tuple(map(read_integer, node["multipliers"])))
        if type(node) is dict
        else node
        for node in nodes
    ]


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
