"""Gives a written formula its meaning, as numbers, entries of arrays and sums over them."""

from functools import partial, reduce

from exactperc.auditing import limits
from exactperc.auditing.limits import Unread
from exactperc.auditing.meaning import tensors
from exactperc.auditing.meaning.derivatives import Untied, derivative
from exactperc.auditing.meaning.functions import EULER, applied
from exactperc.auditing.meaning.scope import general_key
from exactperc.auditing.meaning.series import without_dots
from exactperc.auditing.meaning.symbols import Bindings, Symbols, passed
from exactperc.auditing.meaning.tensors import Tensor, bound, entrywise, scalar
from exactperc.auditing.notation.trees import DOTS, TWO, Node, function, make, symbol

_MOST_RESHAPINGS = 12


class _Reshaped(Exception):
    """A plain letter has turned out to be a vector or a matrix, so the reading starts again."""


class Interpreter(Symbols):
    steps = 0

    def relation(self, node: Node) -> Node:
        """A relation between vectors or matrices is one between their entries."""
        indexed = {part.label for part in node.walk() if part.head == "symbol" and part.args}
        for factor in (f for part in node.walk() if part.head == "dot" for f in part.args):
            if factor.is_letter and factor.label in indexed:  # as in x . y = x_1 y_1 + x_2 y_2
                self.shapes.setdefault(general_key(factor), "column")
        for _ in range(_MOST_RESHAPINGS):
            try:
                sides = self._alike(node.args, {})
                indices = [bound(letter) for letter in "ij"]
                return node.with_args(*(side.at(*indices[: side.rank]) for side in sides))
            except _Reshaped:
                continue
        raise Unread("the shapes of its vectors and matrices are not clear")

    def value(self, node: Node, bindings: Bindings) -> Tensor:
        self.steps += 1
        if self.steps > limits.TREE_NODES:
            raise Unread(f"with its definitions it has more than {limits.TREE_NODES:,} parts")
        args, value = node.args, partial(self.value, bindings=bindings)
        match node.head:
            case "number" | "infinity" | "unstated":
                return scalar(node)
            case "symbol":
                return self._function_alone(node, bindings) or self.symbol(node, bindings)
            case "call":
                found = self.call(node, bindings) or self._primed(node, bindings)
                return found or self.unknown(node, bindings)
            case "opaque":
                return self.unknown(node, bindings)
            case "+" if DOTS in args:
                self.reading.doubt("the terms that the dots stand for are a guess")
                return value(without_dots(node))
            case "+":
                return entrywise(partial(make, "+"), *self._alike(args, bindings))
            case "-" | "odot":
                return entrywise(partial(make, "-" if args[1:] == () else "*"), *map(value, args))
            case "/":
                return entrywise(partial(make, "/"), value(args[0]), scalar(value(args[1]).node))
            case "*" | "dot" | "cross" | "inner":
                return self._product(node, bindings)
            case "^":
                return self._power(value(args[0]), value(args[1]))
            case "function":
                return self._function(node, bindings)
            case "transpose":
                return self._shaped(args[0], bindings).transposed
            case "abs" | "norm":
                return self._length(node, bindings)
            case "entry":
                whole = self._shaped(args[0], bindings)
                if whole.rank != len(args[1:]):
                    raise Unread("a subscript does not fit what it stands on")
                return scalar(whole.at(*(self.index(index, bindings) for index in args[1:])))
            case "tuple":
                return tensors.listed([value(entry).node for entry in args])
            case "matrix":
                return _matrix([[value(entry).node for entry in row.args] for row in args])
            case "sum" | "product" | "integral" | "limit":
                return self._binder(node, bindings)
            case "at":
                return self.value(args[0], {**bindings, args[1]: passed(args[1], value(args[2]))})
            case "diff" | "gradient" | "at_point" | "prime" | "slope":
                return self._derivative(node, bindings)
            case "dots":
                raise Unread("the terms that the dots stand for are not clear")
            case "antiderivative":
                raise Unread("an integral has no limits")
        raise Unread(f"a {node.head} is not understood here")

    def _reshape(self, node: Node, shape: str = "") -> None:
        """Take the plain letters that must be vectors or matrices here for such."""
        if node.head == "symbol" and self.shape(node) == "scalar" and not self.definition(node):
            natural = "matrix" if node.label[0].isupper() else "column"
            self.shapes[general_key(node)] = shape or natural
            self.reading.doubt(f"{node.label} is taken for a vector or a matrix")
            raise _Reshaped
        if node.head in ("+", "-"):
            for term in node.args:
                self._reshape(term, shape)
        elif node.head in ("*", "dot", "/"):
            self._reshape(node.args[0 if node.head == "/" else -1])

    def _shaped(self, node: Node, bindings: Bindings) -> Tensor:
        if not (tensor := self.value(node, bindings)).rank:
            self._reshape(node)
            raise Unread("a number stands where a vector or a matrix is needed")
        return tensor

    def _alike(self, nodes: tuple[Node, ...], bindings: Bindings) -> list[Tensor]:
        parts = [self.value(node, bindings) for node in nodes]
        if not tensors.alike(*parts):
            shape = "matrix" if any(part.rank == 2 for part in parts) else "column"
            for node, part in zip(nodes, parts, strict=True):
                if not part.rank and not any(inner.bold for n in nodes for inner in n.walk()):
                    self._reshape(node, shape)
            raise Unread("numbers, vectors and matrices are added or compared")
        return parts

    def _product(self, node: Node, bindings: Bindings) -> Tensor:
        evaluate = self._shaped if node.head == "inner" else self.value
        factors = [evaluate(arg, bindings) for arg in node.args]
        if node.head != "*" and [factor.rank for factor in factors] == [1, 1]:
            if node.head == "cross":
                raise Unread("a cross product is not read")
            if (factors[0].shape, factors[1].shape) != ("column", "row"):
                return tensors.dot(*factors)
        if not any(part.bold for part in node.walk()):
            # An author who uses no bold type means vectors in w^T x and A x.
            for place in range(1, len(factors)):
                left, right = node.args[place - 1 : place + 1]
                if factors[place - 1].shape in ("row", "matrix") and not factors[place].rank:
                    self._reshape(right)
                elif factors[place].rank and left.head == "symbol" and left.label in "ABMQWX":
                    self._reshape(left)
        return reduce(tensors.product, factors)

    def _power(self, base: Tensor, exponent: Tensor) -> Tensor:
        if not base.rank and base.node == EULER:
            return entrywise(partial(function, "exp"), exponent)
        if base.rank == 1 and exponent.node == TWO:
            self.reading.doubt("the square of a vector is taken for its dot product")
            return tensors.dot(base, base)
        if base.rank == 2 and exponent.node == TWO:
            return tensors.product(base, base)
        return scalar(make("^", base.node, exponent.node))

    def _function(self, node: Node, bindings: Bindings) -> Tensor:
        if node.label == "softmax" and len(node.args) == 1:
            return tensors.softmax(self._shaped(node.args[0], bindings))
        if node.label == "trace" and len(node.args) == 1:
            if (matrix := self._shaped(node.args[0], bindings)).rank != 2:
                raise Unread("a trace is not taken of a matrix")
            return scalar(tensors.summed(lambda k: matrix.at(k, k)))
        if node.label in ("binomial", "delta", "factorial"):
            return scalar(applied(node.label, *(self.index(arg, bindings) for arg in node.args)))
        return entrywise(
            partial(applied, node.label), *(self.value(a, bindings) for a in node.args)
        )

    def _length(self, node: Node, bindings: Bindings) -> Tensor:
        inside = (self._shaped if node.head == "norm" else self.value)(node.args[0], bindings)
        if not inside.rank:
            return scalar(function("abs", inside.node))
        if (inside.rank, node.label) == (1, "1"):
            return scalar(tensors.total(inside, partial(function, "abs")))
        if node.label not in ("", "2", "F") or (inside.rank, node.head) == (2, "abs"):
            raise Unread("this norm is not read")
        if inside.rank == 2 and node.label != "F":
            self.reading.doubt("the norm of a matrix is taken for Frobenius's")
        return scalar(make("root", tensors.total(inside, lambda x: make("^", x, TWO))))

    def _binder(self, node: Node, bindings: Bindings) -> Tensor:
        body, variable, *ends = node.args
        limits_ = [self.value(end, bindings).node for end in ends]
        if node.head in ("sum", "product"):
            limits_ = [self.index(end, bindings) for end in ends]
        inner = bound(variable.label)
        term = self.value(body, {**bindings, variable: scalar(inner)})
        if node.head == "product" and term.rank:
            raise Unread("a product of vectors or matrices is not read")
        return entrywise(lambda entry: node.with_args(entry, inner, *limits_), term)

    def _parameters(self, name: Node) -> tuple[Node, ...]:
        name = name.args[0] if name.head == "call" else name
        found = self.definition(name) if name.head == "symbol" else None
        if not found or not found.parameters:
            raise Untied(f"the function {name.label or 'that is differentiated'} is not defined")
        return found.parameters

    def _derivative(self, node: Node, bindings: Bindings) -> Tensor:
        subject, *rest = node.args
        match node.head:
            case "at_point":
                found = self.definition(rest[0])
                variables = found.parameters if found and found.parameters else subject.args[1:]
                return self._at(subject, variables, rest[1:], bindings)
            case "slope":  # as in tanh'(h)
                inner, order = subject, 1
                while inner.head == "slope":
                    inner, order = inner.args[0], order + 1
                if len(inner.args) != 1:
                    raise Unread("a prime stands on a function of several arguments")
                variable = inner.args[0] if inner.args[0].head == "symbol" else symbol("u")
                slope = _repeated(inner.with_args(variable), variable, order)
                return self._at(slope, (variable,), [*inner.args], bindings)
            case "prime":
                letters = {n for n in subject.walk() if n.is_letter} - {symbol("e"), symbol("pi")}
                letters = letters & {symbol("x")} or letters
                if len(letters) != 1:
                    raise Unread("a prime does not say by what it differentiates")
                return self._differentiated(subject, letters.pop(), bindings)
            case "gradient":
                variables = self._parameters(subject)
                points = [*subject.args[1:]] if subject.head == "call" else [*variables]
                name = subject.args[0] if subject.head == "call" else subject
                parts = [make("diff", name, variable) for variable in variables]
                whole = make("tuple", *parts) if parts[1:] else parts[0]
                return self._at(whole, variables, points, bindings)
        return self._differentiated(subject, rest[0], bindings)

    def _at(
        self, node: Node, variables: tuple[Node, ...], points: list[Node], bindings: Bindings
    ) -> Tensor:
        if len(points) != len(variables):
            raise Unread("a function is given the wrong number of arguments")
        pairs = zip(variables, points, strict=True)
        moved = {v: passed(v, self.value(point, bindings)) for v, point in pairs if point != v}
        return self.value(node, {**bindings, **moved})

    def _unprimed(self, name: Node) -> Node | None:
        """The derivative that f' stands for, if f is a known function of one variable."""
        plain = name._replace(label=name.label.rstrip("'"))
        order = len(name.label) - len(plain.label)
        if order and (found := self.function_called(plain, 1)):
            return _repeated(plain, found.parameters[0], order)
        return None

    def _function_alone(self, name: Node, bindings: Bindings) -> Tensor | None:
        slope = self._unprimed(name)
        return self.value(slope, bindings) if slope else None

    def _primed(self, call: Node, bindings: Bindings) -> Tensor | None:
        name, *points = call.args
        if slope := self._unprimed(name):
            return self._at(slope, slope.args[1:], points, bindings)
        if name == symbol("sigma'") and self.scope.has_sigmoid and not points[1:]:
            self.reading.doubt("sigma is taken for the logistic function")
            return self.value(make("slope", function("sigmoid", *points)), bindings)
        return None

    def _differentiated(self, subject: Node, by: Node, bindings: Bindings) -> Tensor:
        body, variable = self.value(subject, bindings), self.value(by, bindings)
        if not body.rank and not variable.rank:
            return scalar(self._slope(body.node, variable.node))
        if body.rank + variable.rank > 2:
            raise Unread("a derivative has more than two indices")
        if not variable.rank:
            return Tensor(body.shape, lambda *at: self._slope(body.at(*at), variable.node))
        own = body.rank

        def entry(*at: Node) -> Node:
            return self._slope(body.at(*at[:own]), variable.at(*at[own:]))

        result = Tensor("matrix" if own else variable.shape, entry)
        if result.rank == 2:
            self.reading.doubt("a derivative's rows and columns may be the other way round")
        return result.transposed if self.reading.prefers("derivatives are transposed") else result

    def _slope(self, body: Node, variable: Node) -> Node:
        inside = {part.label for part in body.walk() if part.head == "symbol"} - {variable.label}
        inside -= {parameter.label for used in self.used for parameter in used.parameters}
        hidden = {name for name, by in self.scope.dependences if by == variable.label}
        # A hat marks a prediction, which depends on the parameters whether or not that is said.
        hidden |= {name for name in inside if name.endswith("_hat")} - {f"{variable.label}_hat"}
        for held in self.held:
            if not held.body or variable.label in self.scope.beneath(held.uses):
                hidden.add(held.name.label)
        if body.head != "symbol" and (names := sorted(inside & hidden)):
            raise Untied(f"how {names[0]} depends on {variable.label} is not understood")
        return derivative(body, variable)


def _repeated(node: Node, variable: Node, order: int) -> Node:
    return reduce(lambda inner, _: make("diff", inner, variable), range(order), node)


def _matrix(rows: list[list[Node]]) -> Tensor:
    if len({len(row) for row in rows}) != 1:
        raise Unread("the rows of a matrix differ in length")
    if len(rows) == 1:
        return tensors.listed(rows[0]).transposed
    if len(rows[0]) == 1:
        return tensors.listed([row[0] for row in rows])
    return Tensor("matrix", lambda i, j: tensors.chosen(i, [tensors.chosen(j, r) for r in rows]))
