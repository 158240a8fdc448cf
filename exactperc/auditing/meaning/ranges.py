"""The range of each index, found from the arrays that it runs along."""

from collections.abc import Hashable, Iterator, Mapping

from exactperc.auditing.limits import Unread
from exactperc.auditing.meaning.tensors import chosen
from exactperc.auditing.notation.readings import Reading
from exactperc.auditing.notation.trees import ONE, UNSTATED, Node, joined, number, symbol

Range = tuple[Node, Node]
_SIZES = ("N", "n", "M", "m", "K", "P", "d", "D")


def places(node: Node) -> Iterator[tuple[Hashable, Node]]:
    """Each index of an array's entry, with a name for the axis that it stands on."""
    if node.head in ("symbol", "defined"):
        indices = node.args[node.head == "defined" :]
        for place, index in enumerate(indices):
            yield (node.label, len(indices), place), index


def is_variable(node: Node) -> bool:
    return node.is_letter or node.head == "bound"


def free_variables(node: Node) -> Iterator[Node]:
    """Letters, and bound variables whose sum or derivative lies outside this tree."""
    parts = list(node.walk())
    binders = ("sum", "product", "integral", "limit", "subs")
    inner = {part.args[1] for part in parts if part.head in binders}
    return iter(dict.fromkeys(part for part in parts if is_variable(part) and part not in inner))


class Ranges:
    """Indices and axes that meet form one group, which has one range."""

    def __init__(self, trees: list[Node], lengths: Mapping[str, Node], reading: Reading) -> None:
        self._parent: dict[Hashable, Hashable] = {}
        self._reading = reading
        parts = [part for tree in trees for part in tree.walk()]
        self._letters = {part.label for part in parts if part.head in ("symbol", "defined")}
        self._stated: dict[Hashable, Range] = {}
        self._listed: dict[Hashable, int] = {}  # the lengths of vectors given entry by entry
        for part in parts:
            for axis, index in places(part):
                if is_variable(index):
                    self._join(axis, index)
            if (
                part.label == "delta"
                and part.head == "function"
                and all(map(is_variable, part.args))
            ):
                self._join(*part.args)
        sums = [part for part in parts if part.head in ("sum", "product")]
        for total in sums:
            if UNSTATED not in total.args[2:] and not any(
                end.has("bound") for end in total.args[2:]
            ):
                self._stated.setdefault(self._root(total.args[1]), (total.args[2], total.args[3]))
        for part in parts:
            if part.head == "choice" and self._listed.setdefault(
                self._root(part.args[0]), len(part.args) - 1
            ) != len(part.args[1:]):
                raise Unread("vectors of different lengths are combined")
        for total in sums:
            root = self._root(total.args[1])
            if total.args[3] != UNSTATED and not total.args[3].has("bound"):
                self._stated.setdefault(root, (ONE, total.args[3]))
        axes = {self._root(axis): axis for part in parts for axis, _ in places(part)}
        for total in (total for total in sums if UNSTATED in total.args[2:]):
            root = self._root(total.args[1])
            if root not in self._stated and root not in self._listed:
                if root not in axes and (total.args[1] in total.args[0].walk() or not axes):
                    raise Unread("a sum has no bounds, and runs along no vector")
                vectors = [name for name in lengths if self._root((name, 1, 0)) == root]
                self._stated[root] = ONE, lengths[vectors[0]] if vectors else self._size(parts)

    def _root(self, item: Hashable) -> Hashable:
        while item in self._parent:
            item = self._parent[item]
        return item

    def _join(self, one: Hashable, other: Hashable) -> None:
        if self._root(one) != self._root(other):
            self._parent[self._root(other)] = self._root(one)

    def _size(self, parts: list[Node]) -> Node:
        """A name for a length that the document does not give."""
        taken = {part.label for ends in self._stated.values() for e in ends for part in e.walk()}
        taken |= {index.label for part in parts for _, index in places(part)}
        idle = [name for name in _SIZES[:5] if name not in taken and symbol(name) in parts]
        if idle and not self._reading.prefers("a sum's length is not named"):
            self._reading.doubt(f"a sum with no bounds is taken to have {idle[0]} terms")
            return symbol(idle[0])
        names = (*_SIZES, *(f"N_{serial}" for serial in range(len(taken) + len(self._letters))))
        return symbol(next(name for name in names if name not in self._letters | taken))

    def of(self, item: Hashable) -> Range | None:
        root = self._root(item)
        return (ONE, number(self._listed[root])) if root in self._listed else self._stated.get(root)

    def listed(self, index: Node) -> int:
        return self._listed.get(self._root(index), 0)

    def filled(self, node: Node) -> Node:
        """With bounds on every sum, and sums along listed vectors written term by term."""
        if node.head == "choice":
            if node.args[0].integer is None:
                raise Unread("an index into a listed vector is not a number")
            return self.filled(chosen(node.args[0], [*node.args[1:]]))
        if node.head in ("sum", "product"):
            body, index, *ends = node.args
            whole = self.of(index) or ends
            low, high = (whole[place] if end == UNSTATED else end for place, end in enumerate(ends))
            if count := self.listed(index):
                last = count if high.is_letter else high.integer
                if low.integer is None or last is None or not low.integer <= last <= count:
                    raise Unread("a sum does not fit the vector that it runs along")
                terms = [body.substituted(index, number(k)) for k in range(low.integer, last + 1)]
                return joined("+" if node.head == "sum" else "*", [*map(self.filled, terms)])
            return node.with_args(self.filled(body), index, low, high)
        return node.with_args(*map(self.filled, node.args))
