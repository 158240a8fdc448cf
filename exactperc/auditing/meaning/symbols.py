"""What a name stands for: a bound variable, a definition written out, or a free variable.

A definition is written out under a `defined` node, and an argument under an `argument` node.
So a derivative can still be taken by either, and a statement can abbreviate the first.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping

from exactperc.auditing import limits
from exactperc.auditing.limits import Unread
from exactperc.auditing.meaning.functions import EULER, PI
from exactperc.auditing.meaning.scope import Definition, Key, Scope, general_key
from exactperc.auditing.meaning.tensors import RANKS, Tensor, entrywise, scalar
from exactperc.auditing.notation.readings import Reading
from exactperc.auditing.notation.trees import ZERO, Node, function, symbol

Bindings = Mapping[Node, Tensor]
# Any other letter below a name is a label, as x is in sigma_x, unless a sum runs over it.
_INDEX_LETTERS = re.compile(r"([a-dijklmnpqrst]|[KLMNPT]|mu|nu|tau|ell|alpha|beta)'?")


class Symbols(ABC):
    def __init__(
        self, scope: Scope, reading: Reading, values: Mapping[Key, Definition], *, expands: bool
    ) -> None:
        """Unless it `expands`, only functions and `values` are written out."""
        self.scope, self.reading, self.values, self.expands = scope, reading, values, expands
        self.shapes = dict(scope.shapes)
        self.used: dict[Definition, None] = {}
        self.held: dict[Definition, None] = {}  # those that were not written out
        self._bodies: dict[Definition, Node] = {}
        self._open: list[Definition] = []

    @abstractmethod
    def value(self, node: Node, bindings: Bindings) -> Tensor: ...

    def index(self, node: Node, bindings: Bindings) -> Node:
        if node.is_letter and node not in bindings and general_key(node) not in self.values:
            return node
        return bare(self.value(node, bindings).node)

    def shape(self, name: Node) -> str:
        if declared := self.shapes.get(general_key(name)):
            return declared
        if not name.bold:
            return "scalar"
        return "matrix" if name.label[0].isupper() else "column"

    def symbol(self, name: Node, bindings: Bindings) -> Tensor:
        if name in bindings:
            return bindings[name]
        indices = [self.index(index, bindings) for index in name.args]
        if not name.bold and (found := self._entry_of_whole(name, indices, bindings)):
            return found
        if found := self._defined(name.with_args(*indices), bindings):
            return found
        shape, label = self.shape(name), name.label
        if shape == "scalar" and not indices and (constant := self._constant(label)):
            return scalar(constant)
        if label in ("I", "I_bb") and shape == "matrix":
            return Tensor(shape, lambda i, j: function("delta", i, j))
        if shape == "matrix" and self.reading.prefers("a matrix's entries are in lower case"):
            label = label.lower()
        if label == "i" and not indices:
            self.reading.doubt("i may be the imaginary unit")
        if name.bold and indices:
            self.reading.doubt(f"an index of {label} may pick an entry or a whole vector")
        for index in [*indices]:
            if index.is_letter and not _INDEX_LETTERS.fullmatch(index.label):
                label += f"_{index.label}"
                indices.remove(index)

        def entry(*at: Node) -> Node:
            part = symbol(label, *indices, *at)
            found = self._defined(part, bindings) if at else None
            return found.node if found else part

        return Tensor(shape, entry)

    def _constant(self, label: str) -> Node | None:
        if label == "e" and not self.reading.prefers("e is a variable"):
            return EULER
        return PI if label == "pi" and not self.reading.prefers("pi is a variable") else None

    def definition(self, name: Node) -> Definition | None:
        for source in (self.values, self.scope.definitions):
            if found := source.get(name) or source.get(general_key(name)):
                return found
        return None

    def _entry_of_whole(self, name: Node, indices: list[Node], bindings: Bindings) -> Tensor | None:
        """x_i, where the vector x is an argument or has a definition."""
        own = self.definition(name.with_args(*indices))
        for whole in (symbol(name.label)._replace(bold=bold) for bold in (True, False)):
            if not indices or (whole not in bindings and own and own.line >= self._line(whole)):
                continue
            if whole in bindings or (self.definition(whole) and self.shape(whole) != "scalar"):
                tensor = bindings.get(whole) or self._defined(whole, bindings)
                if tensor and tensor.rank == len(indices):
                    return scalar(tensor.at(*indices))
        return None

    def _line(self, name: Node) -> int:
        return found.line if (found := self.definition(name)) else 0

    def _defined(self, name: Node, bindings: Bindings) -> Tensor | None:
        found = self.definition(name)
        if found and found in self._open and not found.parameters:
            raise Unread(f"the definition of {name.label} is circular")
        if not found or found in self._open:
            return None
        if found.parameters and self.reading.prefers("a function's name alone is a variable"):
            return None
        if not (self.expands or found.parameters or self.values.get(found.key) is found):
            self.held[found] = None
            return None
        places = zip(found.name.args, name.args, strict=True) if found.key != name else ()
        body = self.written_out(found, {**bindings, **{old: scalar(new) for old, new in places}})
        if not body:
            return None
        if not body.rank and RANKS[self.shape(name)]:
            if body.node != ZERO:
                self.reading.doubt(f"the shape of {name.label} is not clear")
                return None
            body = Tensor(self.shape(name), lambda *at: ZERO)
        return Tensor(
            body.shape, lambda *at: Node("defined", (body.at(*at), *name.args, *at), name.label)
        )

    def written_out(self, definition: Definition, bindings: Bindings) -> Tensor | None:
        """None, with a doubt, if the definition cannot be used."""
        if len(self._open) > limits.NESTING:
            raise Unread(f"its definitions are nested past the limit of {limits.NESTING} levels")
        self._open.append(definition)
        try:
            if definition.body:
                if definition not in self._bodies:
                    self._bodies[definition] = self.scope.parse(definition.body, self.reading)
                body = self.value(self._bodies[definition], bindings)
                self.used[definition] = None
                return body
        except Unread:
            pass
        finally:
            self._open.pop()
        self.held[definition] = None
        self.reading.doubt(f"the definition on line {definition.line} could not be used")
        return None

    def function_called(self, name: Node, count: int) -> Definition | None:
        found = self.scope.definitions.get(name) or self.scope.definitions.get(general_key(name))
        usable = found and len(found.parameters) == count and found not in self._open
        return found if usable else None

    def call(self, node: Node, bindings: Bindings) -> Tensor | None:
        """None if the function is not known."""
        name, *arguments = node.args
        if found := self.function_called(name, len(arguments)):
            inner = dict(bindings)
            for old, new in zip(found.name.args, name.args, strict=True):
                inner[old] = scalar(self.index(new, bindings))
            for parameter, argument in zip(found.parameters, arguments, strict=True):
                if argument != parameter:
                    inner[parameter] = passed(parameter, self.value(argument, bindings))
            return self.written_out(found, inner)
        if name.label == "C" and name.is_letter and len(arguments) == 2:
            if self.scope.counts_dichotomies:
                counts = (bare(self.value(argument, bindings).node) for argument in arguments)
                return scalar(function("C", *counts))
        elif name == symbol("sigma") and not arguments[1:] and self.scope.has_sigmoid:
            self.reading.doubt("sigma is taken for the logistic function")
            return entrywise(lambda x: function("sigmoid", x), self.value(arguments[0], bindings))
        return None

    def unknown(self, node: Node, bindings: Bindings) -> Tensor:
        """A value of an unknown function is one more variable, unless it has been defined."""
        found = self.values.get(node.label) or self.scope.definitions.get(node.label)
        if any(part in bindings for part in node.walk()):
            name, *arguments = node.args
            if node.head == "call" and all(a.is_letter and a in bindings for a in arguments):
                indices = [self.index(index, bindings) for index in (*name.args, *arguments)]
                if all(index.label[0] in "ijk" for index in indices if index.head == "bound"):
                    self.reading.doubt(f"the function {name.label} is not defined")
                    return scalar(symbol(f"{name.label}_of", *indices))
            raise Unread(f"{_shown(node)} is not defined")
        if found and found not in self._open and (body := self.written_out(found, bindings)):
            return body
        self.reading.doubt(f"{_shown(node)} is not defined")
        return scalar(Node("unknown", label=node.label))


def _shown(node: Node) -> str:
    return re.sub(r" ", "", node.label)


def passed(parameter: Node, tensor: Tensor) -> Tensor:
    label = "_".join([parameter.label, *(index.label for index in parameter.args)])
    return Tensor(tensor.shape, lambda *at: Node("argument", (tensor.at(*at), *at), label))


def bare(node: Node) -> Node:
    """With no record of which parts were defined or passed."""
    return node.rewritten(lambda n: bare(n.args[0]) if n.head in ("defined", "argument") else None)
