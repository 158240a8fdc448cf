"""What the document has said so far about its symbols."""

from dataclasses import dataclass, field
from functools import cached_property

from exactperc.auditing.limits import Unread
from exactperc.auditing.notation.parser import Parser
from exactperc.auditing.notation.readings import Reading, Usage
from exactperc.auditing.notation.tokens import Tokens, flattened
from exactperc.auditing.notation.trees import Node

# A general definition is filed under (name, bold, number of indices), and one that holds only
# for its own indices or arguments, such as x_0 or f(0), under its tree or its spelling.
Key = tuple[str, bool, int] | Node | str
_PARAGRAPHS_OF_AN_EXAMPLE = 16  # after which its values are forgotten, if no heading has come


def general_key(name: Node) -> Key:
    return name.label, name.bold, len(name.args)


def name_of(head: Node) -> Node:
    return head.args[0] if head.head == "call" else head


def names_in(tokens: Tokens) -> set[str]:
    return {token.text for token in flattened(tokens) if token.is_name}


@dataclass(frozen=True, eq=False)
class Written:
    """One side of a formula, and the names that its chain uses with no bracket after them."""

    tokens: Tokens
    alone: frozenset[str]


@dataclass(eq=False)
class Definition:
    head: Node  # a symbol, a call or something opaque
    body: Written | None  # None if it cannot be used, as for a recurrence
    beneath: set[str]  # the names that it depended on when it was made
    line: int
    section: int  # where it was made, or last used in a verified formula
    paragraph: int
    is_value: bool = False  # whether it belongs to one example
    is_solution: bool = False  # whether that value was found by solving
    is_instructed: bool = False  # whether a comment for the audit made it

    @property
    def name(self) -> Node:
        return name_of(self.head)

    @cached_property
    def uses(self) -> set[str]:
        return names_in(self.body.tokens) if self.body else set()

    @cached_property
    def parameters(self) -> tuple[Node, ...]:
        """Empty for f(0) = 1, which says nothing of other arguments."""
        arguments = self.head.args[1:] if self.head.head == "call" else ()
        distinct = len({a for a in arguments if a.head == "symbol"}) == len(arguments)
        used = not self.body or any(argument.label in self.beneath for argument in arguments)
        return arguments if distinct and used else ()

    @cached_property
    def free(self) -> set[str]:
        return self.uses - {parameter.label for parameter in self.parameters}

    @cached_property
    def key(self) -> Key:
        if self.head.head == "opaque" or (self.head.head == "call" and not self.parameters):
            return self.head.label
        indices = self.name.args
        used = not self.body or all(index.label in self.uses for index in indices)
        if used and len({index for index in indices if index.is_letter}) == len(indices):
            return general_key(self.name)
        return self.name


@dataclass
class Scope:
    counts_dichotomies: bool = False  # whether C(P, N) is Cover's count
    has_sigmoid: bool = False  # whether sigma(x) may be the logistic function
    has_distributions: bool = False  # whether the entries of a vector may add up to 1
    implies_sums: bool = False  # whether a repeated index may stand for a sum
    definitions: dict[Key, Definition] = field(default_factory=dict)
    integers: set[str] = field(default_factory=set)
    reals: set[str] = field(default_factory=set)
    one_hot: set[str] = field(default_factory=set)
    lengths: dict[str, Node] = field(default_factory=dict)  # of vectors
    # The rest is forgotten at the end of a section.
    section: int = 0
    values: dict[Key, Definition] = field(default_factory=dict)
    shapes: dict[Key, str] = field(default_factory=dict)
    dependences: set[tuple[str, str]] = field(default_factory=set)  # as dy/dx shows of y and x
    usage: Usage = field(default_factory=Usage)

    def enter(self, section: int, paragraph: int) -> None:
        if section != self.section:
            self.section, self.values, self.shapes = section, {}, {}
            self.dependences = set()
            functions = {d.name.label for d in self.definitions.values() if d.parameters}
            self.usage = Usage(called=functions)
        oldest = paragraph - _PARAGRAPHS_OF_AN_EXAMPLE
        self.values = {key: v for key, v in self.values.items() if v.paragraph >= oldest}

    def parse(self, written: Written, reading: Reading) -> Node:
        return Parser(self.usage, written.alone, reading).parse(written.tokens)

    def parsed(self, written: Written) -> Node | None:
        try:
            return self.parse(written, Reading())
        except Unread:
            return None

    def explains(self, head: Node) -> bool:
        """Whether a symbol or a call already has a meaning."""
        name, known = name_of(head), self.definitions
        if self.is_built_in(head) or (head.head != "symbol" and head.label in known):
            return True
        found = known.get(name) or known.get(general_key(name))
        if found and head.head == "call" and len(found.parameters) != len(head.args[1:]):
            return False
        return bool(found and found.body)

    def is_built_in(self, head: Node) -> bool:
        """Whether it has a meaning with no definition of its own, as f' and C(P, N) have."""
        name, count = name_of(head), len(head.args[1:]) if head.head == "call" else 0
        if (name.label, count) == ("C", 2):
            return self.counts_dichotomies
        plain = self.definitions.get(general_key(name._replace(label=name.label.rstrip("'"))))
        if name.label.endswith("'") and plain:
            return len(plain.parameters) == 1
        return (name.label, count) == ("sigma'", 1) and self.has_sigmoid

    def define(self, definition: Definition) -> None:
        name = definition.name.label
        if definition.parameters:
            self.usage.called.add(name)
            self.forget((name, False, 0))  # After f_c(x) = ..., a plain f may mean that.
            self.forget((f"{name}'", False, 0))  # which is now its derivative
        elif definition.head.is_letter:
            self.usage.called.discard(name)
            # After y = exp(x), x = log(y) turns the dependence round.
            for key in self._keys(definition.uses):
                if name in self.beneath(self.definitions[key].free):
                    del self.definitions[key]
        self.forget(definition.key)
        self.definitions[definition.key] = definition

    def forget(self, key: Key) -> None:
        self.definitions.pop(key, None)
        self.values.pop(key, None)

    def beneath(self, names: set[str]) -> set[str]:
        """These names, and all that their definitions depend on."""
        found, new = set(names), names
        while new:
            new = {name for key in self._keys(new) for name in self.definitions[key].free} - found
            found |= new
        return found

    def _keys(self, names: set[str]) -> list[Key]:
        keys = (
            (name, bold, count) for name in names for bold in (False, True) for count in range(4)
        )
        return [key for key in keys if key in self.definitions]
