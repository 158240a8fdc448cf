"""Reads a model that a user wrote. Python's parser finds its structure, and nothing is executed."""

import ast
import warnings
from fractions import Fraction
from typing import NoReturn, cast, get_args

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import to_fraction
from exactperc.networks.model.backward import GRADIENT
from exactperc.networks.model.equations import Model, Role
from exactperc.networks.model.expressions import (
    ONE,
    ZERO,
    Expression,
    Index,
    Indices,
    call,
    entry,
    lift,
    mean,
    total,
)
from exactperc.networks.model.functions import HALF, PI
from exactperc.networks.model.layers import ACTIVATIONS

LINES = 5_000
DEPTH = 60  # of one equation, in which each operator is a level
AXES = 16  # indices in use at one place
POWER = 1_000
NUMBER_BITS = 4_000

ELEMENTWISE = (
    *(name for name in ACTIVATIONS if name != "identity"),
    *("exp", "log", "sqrt", "sinh", "cosh", "sin", "cos", "erf", "abs"),
)
ALONG = ("softmax", "log_softmax", "logsumexp")
_BINDERS = ("Sum", "Mean", "logsumexp")
_RESERVED = {*ELEMENTWISE, *ALONG, *_BINDERS, *get_args(Role), "pi"}

Scope = dict[str, Index]


def parse_model(text: str, source: str, rows: Indices = ()) -> Model:
    """With `rows`, the input and the label have those axes first, as has all that reads them."""
    parser, lines = _Parser(rows), text.splitlines()
    limits.require_within(len(lines), LINES, f"the number of lines of {source}")
    for number, line in enumerate(lines, 1):
        try:
            parser.read(line.partition("#")[0].strip().replace("^", "**"))
        except InputError as error:
            raise type(error)(f"{source}, line {number}: {error}") from None
    model = parser.model
    model.letters = parser.sizes | parser.index_names
    if not model.equations or not model.named("parameter", "input"):
        raise InputError(f"{source} needs an input or a parameter, and at least one equation")
    for role in ("input", "label"):
        if len(model.named(role)) > 1:
            raise InputError(f"{source} has more than one {role}: declare the others as constants")
    return model


class _Parser:
    def __init__(self, rows: Indices) -> None:
        self.model, self.rows, self.line = Model(), rows, ""
        self.axes: dict[str, list[int | str]] = {}  # each array's sizes, as the user sees them
        self.sizes: set[str] = set()
        self.index_names: set[str] = set()

    def read(self, line: str) -> None:
        limits.require_within(len(line), limits.STATEMENT_LENGTH, "its length")
        word, *rest = line.split(None, 1) or [""]
        if (role := word.removesuffix("s")) in get_args(Role) and rest and "=" not in line:
            listed = self._parsed(rest[0])
            if not isinstance(listed, ast.Expr):
                self._expected("names such as W[M, N], b[M]", listed)
            for item in _items(listed.value):
                self._declare(cast(Role, role), item)
        elif line:
            match self._parsed(line):
                case ast.Assign([target], body):
                    self._define(target, body)
                case other:
                    self._expected("an equation, or input, parameter, label or constant", other)

    def _parsed(self, line: str) -> ast.stmt:
        self.line = line
        try:
            with warnings.catch_warnings(action="ignore"):
                statements = ast.parse(line).body
        except SyntaxError as error:
            raise InputError(f"cannot read {quoted(line)}: {error.msg}") from None
        except (RecursionError, MemoryError):
            raise InputError(f"it is nested past the limit of {DEPTH} levels") from None
        if len(statements) != 1:
            raise InputError("write one equation a line")
        level: list[ast.AST] = [statements[0]]
        for _ in range(DEPTH):
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level:
            raise InputError(f"it is nested past the limit of {DEPTH} levels: name its parts")
        return statements[0]

    def _declare(self, role: Role, node: ast.expr) -> None:
        name, parts = self._indexed(node)
        self._claim(name, sizes := [self._size(part) for part in parts])
        indices = [Index(f"_i{axis + 1}", size) for axis, size in enumerate(sizes)]
        self.model.declare(role, name, [*self.rows * (role in ("input", "label")), *indices])

    def _define(self, target: ast.expr, node: ast.expr) -> None:
        name, parts = self._indexed(target)
        scope = {index.name: index for index in (self._bind(part, node) for part in parts)}
        if len(scope) < len(parts):
            raise InputError(f"the indices of {name} must differ")
        body = self._expression(node, scope)
        self._claim(name, [index.size for index in scope.values()])
        self.model.define(name, body, (*(i for i in self.rows if i in body.free), *scope.values()))

    def _claim(self, name: str, sizes: list[int | str]) -> None:
        self._require_unused(name, self.sizes, self.index_names)
        limits.require_within(len(sizes), AXES, f"the number of indices of {name}")
        self.axes[name] = sizes

    def _require_unused(self, name: str, *others: set[str]) -> None:
        if name in _RESERVED or name.startswith((GRADIENT, "_")):
            raise InputError(f"the name {name} is reserved")
        if name in self.axes or any(name in names for names in others):
            raise InputError(f"the name {name} already has a meaning")

    def _size(self, node: ast.expr) -> int | str:
        match node:
            case ast.Constant(int(count)) if 1 <= count <= 10**18:
                return int(count)
            case ast.Name(name):
                self._require_unused(name, self.index_names)
                self.sizes.add(name)
                return name
        self._expected("a size, such as N or 3", node)

    def _bind(self, node: ast.expr, body: ast.expr) -> Index:
        """An index runs over the axis at which it stands, unless (i, 1, N) spells its range out."""
        match node:
            case ast.Tuple([ast.Name(name), ast.Constant(1), last]):
                if isinstance(last, ast.Name) and last.id not in self.sizes:
                    raise InputError(f"{last.id} is not the size of any array")
                size: int | str | None = self._size(last)
            case ast.Name(name):
                size = self._range(name, body)
            case _:
                self._expected("an index, such as i or (i, 1, N)", node)
        if size is None:
            raise InputError(f"{name} indexes no array that is defined, so its range is unknown")
        self._require_unused(name, self.sizes)
        self.index_names.add(name)
        return Index(name, size)

    def _range(self, index: str, node: ast.AST) -> int | str | None:
        match node:
            case ast.Call(ast.Name(name), [_, *bound]) if name in _BINDERS:
                if any(getattr(_items(item)[0], "id", None) == index for item in bound):
                    return None
            case ast.Subscript(ast.Name(name), parts):
                pairs = zip(_items(parts), self._known(name), strict=False)
                return next((n for part, n in pairs if getattr(part, "id", None) == index), None)
        return next(filter(None, (self._range(index, n) for n in ast.iter_child_nodes(node))), None)

    def _expression(self, node: ast.expr, scope: Scope) -> Expression:
        limits.require_within(len(scope), AXES, "the number of indices in use")
        match node:
            case ast.Constant(int() | float() as value) if not isinstance(value, bool):
                number = to_fraction(ast.get_source_segment(self.line, node), "a number")
                bits = max(number.as_integer_ratio()).bit_length()
                limits.require_within(bits, NUMBER_BITS, "the length in bits of a number")
                return lift(number)
            case ast.Name("pi"):
                return PI
            case ast.Name(name) if name in self.sizes:
                return Expression("size", label=name)
            case ast.Name() | ast.Subscript():
                return self._entry(node, scope)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return (-1 if isinstance(sign, ast.USub) else 1) * self._expression(operand, scope)
            case ast.BinOp(left, operator, right):
                a, b = self._expression(left, scope), self._expression(right, scope)
                return self._operation(node, operator, a, b)
            case ast.Call(ast.Name(name), [first, *rest], []):
                return self._call(name, first, rest, scope)
        self._expected("a number, an entry, or a function of them", node)

    def _operation(
        self, node: ast.expr, operator: ast.operator, a: Expression, b: Expression
    ) -> Expression:
        match operator:
            case ast.Add():
                return a + b
            case ast.Sub():
                return a - b
            case ast.Mult():
                return a * b
            case ast.Div() if b is ZERO:
                raise InputError("it divides by zero")
            case ast.Div():
                return a / b
            case ast.Pow() if b.op == "number":
                exponent: Fraction = b.label
                longest = max(abs(exponent.numerator), exponent.denominator)
                limits.require_within(longest, POWER, "an exponent's numerator or denominator")
                return a**exponent
            case ast.Pow():
                raise InputError("an exponent must be a number: write exp(y*log(x)) for x^y")
        self._expected("one of + - * / ^", node)

    def _call(self, name: str, first: ast.expr, rest: list[ast.expr], scope: Scope) -> Expression:
        if name in ELEMENTWISE and not rest:
            x = self._expression(first, scope)
            return x**HALF if name == "sqrt" else call(name, x)
        if name in _BINDERS and rest and (name != "logsumexp" or len(rest) == 1):
            bound = {index.name: index for index in (self._bind(item, first) for item in rest)}
            if len(bound) < len(rest):
                raise InputError(f"the indices of a {name} must differ")
            body = self._expression(first, scope | bound)
            if name == "logsumexp":
                return call(name, body, along=next(iter(bound.values())))
            return (total if name == "Sum" else mean)(body, *bound.values())
        if name in ALONG and len(rest) == 1:
            keep = [ONE] * (name == "softmax")
            z, along = self._expression(first, scope), self._index(rest[0], scope)
            return call(name, z, *keep, along=along)
        if name in ELEMENTWISE:
            raise InputError(f"{name} takes one argument")
        if name in (*ALONG, *_BINDERS):
            raise InputError(f"{name} takes an expression and an index, as in {name}(z[k], k)")
        known = ", ".join(("Sum", "Mean", *ALONG, *ELEMENTWISE))
        raise InputError(f"unknown function {quoted(name)}; the functions are {known}")

    def _entry(self, node: ast.expr, scope: Scope) -> Expression:
        name, parts = self._indexed(node)
        sizes = self._known(name)
        if len(parts) != len(sizes):
            raise InputError(f"{name} has {len(sizes)} indices, not {len(parts)}")
        indices = [self._index(part, scope) for part in parts]
        if len(set(indices)) < len(indices):
            raise InputError(f"the indices of {name} must differ")
        for index, size in zip(indices, sizes, strict=True):
            if index.size != size:
                raise InputError(
                    f"{index.name} runs to {index.size}, but that axis of {name} runs to {size}"
                )
        return entry(name, [*(i for i in self.rows if i in self.model.indices(name)), *indices])

    def _known(self, name: str) -> list[int | str]:
        if name not in self.axes:
            raise InputError(f"{quoted(name)} is not an array that was declared or defined above")
        return self.axes[name]

    def _index(self, node: ast.expr, scope: Scope) -> Index:
        if not isinstance(node, ast.Name) or node.id not in scope:
            self._expected("an index of the left side or of a Sum", node)
        return scope[node.id]

    def _indexed(self, node: ast.expr) -> tuple[str, list[ast.expr]]:
        match node:
            case ast.Name(name):
                return name, []
            case ast.Subscript(ast.Name(name), parts):
                return name, _items(parts)
        self._expected("a name such as c or W[j, i]", node)

    def _expected(self, what: str, node: ast.AST) -> NoReturn:
        found = ast.get_source_segment(self.line, node)
        raise InputError(f"expected {what}, found {quoted(found)}")


def _items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple) and node.elts else [node]
