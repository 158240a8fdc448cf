"""The grammar of one side of a formula: sums, products with no sign, brackets and functions."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from exactperc.auditing import limits
from exactperc.auditing.limits import Unread
from exactperc.auditing.notation import calculus, names
from exactperc.auditing.notation.cursor import Cursor
from exactperc.auditing.notation.readings import Reading, Usage
from exactperc.auditing.notation.tokens import Tokens, separated, spelling
from exactperc.auditing.notation.trees import (
    DOTS,
    INFINITY,
    ONE,
    TWO,
    Node,
    function,
    joined,
    make,
    number,
)
from exactperc.auditing.notation.vocabulary import OPENING

_PRODUCTS = {r"\cdot": "dot", r"\times": "cross", "*": "dot", r"\odot": "odot", r"\circ": "odot"}
_BIG = (r"\sum", r"\prod", r"\int", r"\lim")
_STARTS = (*OPENING, *_BIG, r"\frac", r"\binom", r"\sqrt", r"\partial", r"\nabla", "matrix")
_INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan", "tanh": "atanh", "sigmoid": "logit"}


class Parser(Cursor):
    def __init__(self, usage: Usage, alone: frozenset[str], reading: Reading) -> None:
        """`alone` holds the names that this very formula uses with no bracket after them."""
        super().__init__(())
        self.usage, self.alone, self.reading = usage, alone, reading
        self.bar = ""  # the bar that will close an absolute value or a norm
        self.differentials: list[Node | None] = []  # of the integrals that are open
        self._depth = 0

    @contextmanager
    def within(self, tokens: Tokens) -> Iterator[None]:
        """Read these tokens, all of them, and then go on from the present place."""
        outer = self.tokens, self.place, self.bar
        self.tokens, self.place, self.bar = tokens, 0, ""
        try:
            yield
            if not self.at(""):
                self.fail()
        finally:
            self.tokens, self.place, self.bar = outer

    def parse(self, tokens: Tokens) -> Node:
        with self.within(tokens):
            return self.expression()

    def expression(self) -> Node:
        terms: list[Node] = []
        while not terms or self.at("+", "-"):
            terms.append(self.term())
            if self.at("|") and self.peek(1).text == "_" and not self.bar:
                self.take()
                if terms[1:]:
                    self.reading.doubt("a bar may apply to all the terms before it")
                terms[-1] = calculus.evaluated(self, terms[-1])
        return joined("+", terms)

    def term(self) -> Node:
        if sign := self.accept("+", "-"):
            with self._nested():
                return self.term() if sign == "+" else make("-", self.term())
        node = self.run()
        for _ in range(limits.NESTING):
            if not (operator := self.accept("/", *_PRODUCTS)):
                return node
            if operator == r"\circ":
                self.reading.doubt("a circle may stand for composition")
            negative = self.accept("-")
            factors = self.factors()
            factors[0] = make("-", factors[0]) if negative else factors[0]
            if operator != "/":
                node = make(_PRODUCTS[operator], node, joined("*", factors))
            elif factors[1:] and self.reading.prefers("only one factor divides"):
                node = make("*", make("/", node, factors[0]), *factors[1:])
            else:
                node = make("/", node, joined("*", factors))
        raise Unread(f"it has a product of more than {limits.NESTING} factors")

    def run(self) -> Node:
        return joined("*", self.factors())

    def factors(self) -> list[Node]:
        """Those that stand side by side."""
        factors = [self.factor()]
        while self.starts_factor() and factors[-1].head != "differential":
            if self.peek().kind == self.peek(-1).kind == "number":
                raise Unread("two numbers stand side by side")
            factors.append(self.factor())
        match factors:
            case [Node("number") as whole, Node("/", (Node("number"), Node("number"))) as part]:
                if self.reading.prefers("a mixed number"):
                    return [make("+", whole, part)]
        return factors

    def starts_factor(self) -> bool:
        if self.at("|", r"\|"):
            evaluates = self.peek(1).text == "_"
            return not evaluates and not self.bar.startswith(self.peek().text)
        return self.peek().kind not in ("sign", "prose") or self.at(*_STARTS)

    @contextmanager
    def _nested(self) -> Iterator[None]:
        if self._depth >= limits.NESTING:
            raise Unread(f"it is nested past the limit of {limits.NESTING} levels")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def factor(self) -> Node:
        with self._nested():
            return self.suffixed(calculus.operator(self) or self._primary())

    def suffixed(self, node: Node) -> Node:
        for _ in range(limits.NESTING):
            if self.accept("!"):
                if self.at("!"):
                    self.fail()
                node = function("factorial", node)
            elif self.accept(r"\%"):
                node = make("/", node, number(100))
            elif self.accept("'"):
                node = make("prime", node)
            elif self.at("_") and self.peek(1).text == "^" and self.peek(-1).text == "]":
                node = calculus.evaluated(self, node)
            elif (below := self.script("_")) is not None:
                node = make("entry", node, *names.indices(self, below))
            elif (above := self.script("^")) is not None:
                node = self._raised(node, above)
            else:
                return node
        self.fail()

    def _raised(self, base: Node, above: Tokens) -> Node:
        text = spelling(above)
        if text in ("T", "t"):
            shaped = base.has("tuple", "matrix", "transpose") or any(n.bold for n in base.walk())
            usual = shaped or (text == "T" and (self.starts_factor() or base.label != "e"))
            if usual != (text == "T" and self.reading.prefers("T is a power")):
                return make("transpose", base)
        if text == "'":
            return make("prime", base)
        return make("transpose", base) if text == r"\top" else make("^", base, self.parse(above))

    def _primary(self) -> Node:
        token = self.peek()
        if token.is_name:
            return names.named(self)
        if token.text in OPENING:
            return self._brackets()
        if token.text in ("|", r"\|"):
            return self._bars()
        self.take()
        if token.kind == "number":
            return number(f"0{token.text}" if token.text[0] == "." else token.text)
        if token.kind == "function":
            return self._function(token.text)
        match token.text, token.arguments:
            case r"\frac", (above, below):
                return make("/", self.parse(above), self.parse(below))
            case r"\binom", (above, below):
                return function("binomial", self.parse(above), self.parse(below))
            case r"\sqrt", (inside,):
                return function("sqrt", self.parse(inside))
            case r"\sqrt", (inside, root):
                return make("^", self.parse(inside), make("/", ONE, self.parse(root)))
            case "matrix", (inside,):
                rows = [separated(row, "&") for row in separated(inside, r"\\") if row]
                return make("matrix", *(make("row", *map(self.parse, row)) for row in rows))
            case r"\infty", _:
                return INFINITY
            case r"\dots", _:
                return DOTS
        self.place -= 1
        self.fail()

    def _brackets(self) -> Node:
        opening = self.peek().text
        inside = self.bracketed()
        if opening == "(" and [token.text for token in inside] == [r"\atop"]:
            return function("binomial", *map(self.parse, inside[0].arguments))
        parts = [self.parse(part) for part in separated(inside, ",")]
        if opening == r"\langle" and len(parts) == 2:
            return make("inner", *parts)
        if opening == r"\langle" or (opening == r"\{" and parts[1:]):
            raise Unread("sets and averages are not read")
        if opening == r"\{" or (opening == "[" and parts[0].head in ("number", "symbol")):
            self.reading.doubt("a bracket may have a meaning of its own")
        return make("tuple", *parts) if parts[1:] else parts[0]

    def _bars(self) -> Node:
        start = self.place
        if self.at("|") and self.peek(1).text == "|":
            with suppress(Unread):
                return self._between("|", 2)
            self.place = start
        return self._between(self.peek().text, 1)

    def _between(self, bar: str, count: int) -> Node:
        outer, self.bar = self.bar, bar
        self.place += count
        try:
            inside = self.expression()
        finally:
            self.bar = outer
        if not all(self.accept(bar) for _ in range(count)):
            raise Unread("a bar is not closed")
        if (bar, count) == ("|", 1):
            return make("abs", inside)
        kind = spelling(self.script("_") or ())
        if self.at("^") and self.peek(1).text == "_":  # the power came first
            power = self.parse(self.take().arguments[0])
            return make("^", Node("norm", (inside,), spelling(self.script("_") or ())), power)
        return Node("norm", (inside,), kind)

    def _function(self, name: str) -> Node:
        primes = 0
        while self.accept("'"):
            primes += 1
        below, above = self.scripts()
        power = self.parse(above) if above else None
        if power == make("-", ONE):
            if name not in _INVERSES:
                raise Unread(f"the inverse of {name} is not read")
            name, power = _INVERSES[name], None
        if below and name not in ("log", "softmax"):
            raise Unread(f"{name} with a subscript is not read")
        bracketed = self.at("(", "[", r"\{")
        if bracketed:
            arguments = [self.parse(part) for part in separated(self.bracketed(), ",")]
        else:
            arguments = [self._argument()]
        if bracketed and self.at("^") and self.reading.prefers("a power belongs to the argument"):
            arguments[0] = self.suffixed(arguments[0])
        if name == "log" and not below and self.reading.prefers("logarithms are to base 2"):
            node = make("/", function("ln", *arguments), function("ln", TWO))
        elif name == "log" and not below and self.reading.prefers("logarithms are to base 10"):
            node = make("/", function("ln", *arguments), function("ln", number(10)))
        elif name == "log" and below:
            node = make("/", function("ln", *arguments), function("ln", self.parse(below)))
        else:
            node = function(name, *arguments)
            node = make("entry", node, *names.indices(self, below)) if below else node
        for _ in range(primes):
            node = make("slope", node)
        return make("^", node, power) if power else node

    def _argument(self) -> Node:
        """Of a function with no brackets: sin 2x is sin(2x), but sin x cos x has two factors."""
        if self.at("-"):
            return self.term()
        start, factors = self.place, [self.factor()]
        while (self.peek().is_name or self.at(r"\sqrt")) and not calculus.at_differential(self):
            factors.append(self.factor())
        if factors[1:] and self.reading.prefers("a function takes only the next factor"):
            self.place = start
            return self.factor()
        if self.at("/") and self.peek(1).kind == "number" and factors[0].head != "number":
            self.reading.doubt("a function's argument has no brackets")
        more = self.at("/") or (self.starts_factor() and not calculus.at_differential(self))
        if more and self.reading.prefers("a function takes all the factors after it"):
            self.place = start
            return self.term()
        return joined("*", factors)
