"""A relation and the conditions near it, as the arguments of `claim`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

from exactperc.auditing import limits
from exactperc.auditing.limits import Unread
from exactperc.auditing.meaning.interpreter import Interpreter
from exactperc.auditing.meaning.printing import Printer
from exactperc.auditing.meaning.ranges import Ranges, free_variables, is_variable, places
from exactperc.auditing.meaning.symbols import bare
from exactperc.auditing.notation.trees import ONE, ZERO, Node, number, symbol

_MOST_ENTRIES = 100  # of a relation between listed vectors or matrices


@dataclass(frozen=True)
class Statement:
    text: str
    given: tuple[str, ...]
    let: tuple[str, ...]
    integer: tuple[str, ...]
    real: tuple[str, ...]


def relation(left: Node, sign: str, right: Node) -> Node:
    return Node("relation", (left, right), sign)


def quantities(tree: Node) -> list[str]:
    """The name of each free variable or array, once for each use, but not as an index."""
    if tree.head in ("symbol", "unknown"):
        return [tree.label]
    if tree.head in ("defined", "argument", "sum", "product"):
        return quantities(tree.args[0])
    if tree.head == "function" and tree.label == "delta":
        return []
    return [name for arg in tree.args[tree.head == "choice" :] for name in quantities(arg)]


def labels(tree: Node) -> set[str]:
    return {part.label for part in tree.walk() if part.head in ("symbol", "unknown")}


def statement(goal: Node, conditions: Sequence[Node], interpreter: Interpreter) -> Statement:
    """`goal` has been interpreted, and so have the `conditions`."""
    if next(islice(goal.walk(), limits.TREE_NODES, None), None):
        raise Unread(f"with its definitions it has more than {limits.TREE_NODES:,} parts")
    scope = interpreter.scope
    conditions = _bearing_on(goal, conditions, interpreter)
    ranges = Ranges([goal, *conditions], scope.lengths, interpreter.reading)
    goals = [ranges.filled(entry) for entry in _entries(goal, ranges)]
    conditions = [ranges.filled(entry) for c in conditions for entry in _entries(c, ranges)]
    printer = Printer([*goals, *conditions])
    text = " and ".join(printer.text(part, {}) for part in goals)
    reals = scope.reals | _moving(goals)
    natural = [printer.text(part, {}) for part in _natural(goals, conditions, ranges, reals)]
    stated = [_condition(condition, goals, ranges, printer) for condition in conditions]
    letters = {
        part.label: printer.name(part)
        for tree in (*goals, *conditions)
        for part in tree.walk()
        if part.is_letter
    }
    counts = {*_signs_powers(goals), *(size.label for size in _named_sizes(goals))} - {"n", "N"}
    integers = (scope.integers | counts) - reals
    return Statement(
        text,
        tuple(dict.fromkeys([*natural, *stated])),
        tuple(printer.lets.values()),
        tuple(name for label, name in letters.items() if label in integers),
        tuple(name for label, name in letters.items() if label in scope.reals),
    )


def _bearing_on(goal: Node, conditions: Sequence[Node], interpreter: Interpreter) -> list[Node]:
    """The conditions that share a symbol with the goal, or with one that does."""
    names = labels(goal)
    near = names.union(*(labels(c) for c in conditions if labels(c) & names))
    return [condition for condition in conditions if labels(condition) & near]


def _entries(tree: Node, ranges: Ranges) -> Iterator[Node]:
    """One relation for each entry, if it is between vectors whose entries are listed."""
    indices = [index for index in free_variables(tree) if ranges.listed(index)]
    for count, values in enumerate(product(*(range(ranges.listed(index)) for index in indices))):
        if count == _MOST_ENTRIES:
            raise Unread(f"it compares more than {_MOST_ENTRIES} entries")
        entry = tree
        for index, value in zip(indices, values, strict=True):
            entry = entry.substituted(index, number(value + 1))
        yield entry


def _natural(
    goals: list[Node], conditions: list[Node], ranges: Ranges, reals: set[str]
) -> Iterator[Node]:
    """Sizes count from 1, and indices lie within their sums."""
    parts = [part for tree in (*goals, *conditions) for part in tree.walk()]
    sizes = _named_sizes(goals + conditions)
    for part in parts:
        if part.head in ("sum", "product") and (
            part.args[2].has("symbol") or len(labels(part.args[3])) > 1
        ):
            if not part.args[2].has("bound") and not part.args[3].has("bound", "infinity"):
                yield relation(part.args[2], "<=", part.args[3])
        elif part.head in ("sum", "product"):
            sizes += [size for size in part.args[3].walk() if size.is_letter]
        elif part.head == "function" and part.label == "C":
            sizes += [size for size in part.walk() if size.is_letter]
    for size in dict.fromkeys(sizes):
        from_zero = {relation(size, ">=", ZERO), relation(ZERO, "<=", size)}
        if from_zero.isdisjoint(map(bare, conditions)) and size.label not in reals:
            yield relation(size, ">=", ONE)
    for index in dict.fromkeys(index for goal in goals for index in free_variables(goal)):
        if (ends := ranges.of(index)) and index not in sizes:
            lowest = relation(ends[0], "<=", index)
            yield lowest if ends[1].has("infinity") else relation(lowest, "<=", ends[1])
    for axis, index in (place for part in parts for place in places(part)):
        ends = ranges.of(axis)
        if ends and ends[1].is_letter and (index.integer or 0) > 1:
            yield relation(ends[1], ">=", index)


def _named_sizes(trees: list[Node]) -> list[Node]:
    """The letters n and N are sizes, and so is m beside n."""
    letters = {part.label for tree in trees for part in tree.walk() if part.is_letter}
    return [symbol(name) for name in ("nNm" if "n" in letters else "N") if name in letters]


def _condition(condition: Node, goals: list[Node], ranges: Ranges, printer: Printer) -> str:
    """A condition on x_i holds for every i, if the goal has a sum over the x_i."""
    parts = [part for goal in goals for part in goal.walk()]
    summed = {axis for part in parts for axis, index in places(part) if index.head == "bound"}
    free = set(free_variables(condition))
    indices = {
        index: ends
        for part in condition.walk()
        for axis, index in places(part)
        if axis in summed and is_variable(index) and index in free and (ends := ranges.of(index))
    }
    ranged = (
        f"for {printer.text(index, {})} in {printer.text(low, {})}..{printer.text(high, {})}: "
        for index, (low, high) in indices.items()
    )
    return "".join(ranged) + printer.text(condition, {})


def _moving(goals: list[Node]) -> set[str]:
    return {part.args[1].label for goal in goals for part in goal.walk() if part.head == "diff"}


def _signs_powers(goals: list[Node]) -> Iterator[str]:
    """The letters in the exponent of a negative number, which can only be integers."""
    for part in (part for goal in goals for part in goal.walk()):
        if part.head == "^" and part.args[0].head == "-":
            yield from labels(part.args[1])
