"""The grammar of numbers and comparisons, which is SymPy's notation with a few conveniences."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial, reduce
from math import log10
from typing import TypeVar

from exactperc import limits
from exactperc.errors import quoted
from exactperc.exact.numbers import to_fraction
from exactperc.kernel.logic.effort import Exhausted
from exactperc.kernel.logic.substitution import applied, fresh, substitute
from exactperc.kernel.logic.terms import FUNCTIONS, NEGATION, ONE, PI, ZERO, Term, lift, relation
from exactperc.kernel.rejection import Rejected
from exactperc.prover.steps import function_of
from exactperc.prover.syntax.formats import NEWEST
from exactperc.prover.syntax.tokens import Token, Tokens

T = TypeVar("T")
NUMBER_DIGITS = 1_000  # written out; printing a longer number is slow, and 10^5000 stays short
_OF_ONE_ARGUMENT: dict[str, Callable[[Term], Term]] = {
    **{head: partial(Term, head) for head in FUNCTIONS},
    "Abs": partial(Term, "abs"),
    "ln": partial(Term, "log"),
    "tan": lambda x: Term("sin", x) / Term("cos", x),
    "asin": lambda x: PI / 2 - Term("acos", x),
    "erfc": lambda x: ONE - Term("erf", x),
    "ceiling": lambda x: -Term("floor", -x),
}
_OVER_RANGES = {"Sum": "sum", "Product": "product", "Integral": "integral"}
_ONE_SIDED = {"+": "limit_from_above", "-": "limit_from_below"}
_PI_SIGN = "\N{GREEK SMALL LETTER PI}"
# A typed statement has no expectation, so there E is free; but inf must not pass for a variable.
RESERVED = NEWEST.built_in - {"E", "signs"} | {_PI_SIGN, "inf"}


@dataclass
class Scope:
    """What names mean. `undeclared` gives the sort of a name that is used without one."""

    variables: dict[str, Term] = field(default_factory=dict)
    definitions: dict[str, Term] = field(default_factory=dict)
    abbreviations: dict[str, Term] = field(default_factory=dict)  # each a `bind`
    undeclared: Callable[[str], str] | None = None
    borrowed: dict[str, Term] = field(default_factory=dict)  # functions that give way to any other


class ExpressionParser:
    def __init__(self, tokens: Tokens, scope: Scope) -> None:
        self.tokens, self.scope = tokens, scope
        self.built_in = RESERVED if scope.undeclared else NEWEST.built_in
        self.bound: list[Term] = []  # the indices of the enclosing sums
        self._nesting = 0

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        """Turn the kernel's refusal to build a term into a message that says where."""
        try:
            yield
        except (Rejected, Exhausted) as error:
            self.tokens.fail(str(error))

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._nesting += 1
        self.tokens.require_within(self._nesting, limits.NESTING, "nesting")
        yield
        self._nesting -= 1

    def listed(self, item: Callable[[], T], *separators: str) -> list[T]:
        items = [item()]
        while self.tokens.accept(*separators or [","]):
            items.append(item())
        return items

    def comparisons(self, first: Term | None = None) -> list[Term]:
        """`a <= b < c` is two comparisons. `first` is a, if that has been read."""
        found, left = [], first or self.expression()
        while comparison := self.tokens.accept("=", *NEGATION):
            right = self.expression()
            found.append(relation(left, "==" if comparison == "=" else comparison, right))
            left = right
        return found or self.tokens.expected("an operator or a comparison such as == or <=")

    def expression(self) -> Term:
        summands = [self._product()]
        while sign := self.tokens.accept("+", "-"):
            summands.append(self._product() if sign == "+" else -self._product())
        return Term("+", *summands) if summands[1:] else summands[0]

    def _product(self) -> Term:
        factors = [self._signed()]
        while (operator := self.tokens.accept("*", "/")) or self._juxtaposed():
            if operator != "/":
                factors.append(self._signed())
                continue
            factors = [_product(factors) / self._signed()]
            self._refuse_juxtaposition("divisor")
        return _product(factors)

    def _juxtaposed(self) -> bool:
        """Whether a product goes on with no sign, as in 2N, 2(N + 1) and (a + b)(a - b)."""
        last, following = self.tokens.peek(-1), self.tokens.peek()
        starts = following.text == "(" or following.kind == "name"
        return starts and (last.kind == "number" or last.text == ")")

    def _refuse_juxtaposition(self, what: str) -> None:
        if self._juxtaposed():
            self.tokens.fail(f"is this part of the {what}? Write parentheses or *")

    def _signed(self) -> Term:
        with self.nested():
            if sign := self.tokens.accept("+", "-"):
                operand = self._signed()
                return operand if sign == "+" else _negative(operand)
            base = self._primary()
            if "factorial" in self.scope.definitions and self.tokens.accept("!"):
                base = Term("call", self.scope.definitions["factorial"], base)
            if not self.tokens.accept("^"):
                return base
            power = base ** self._signed()
            if base.label in ("e", "E") and power.args[1].free and self.scope.undeclared:
                self.tokens.fail(f"write exp(x) for {base.label}^x")
            self._refuse_juxtaposition("exponent")
            return power

    def _primary(self) -> Term:
        token = self.tokens.peek()
        if token.kind == "number":
            number = to_fraction(token.text, f"the number at {self.tokens.place()}")
            digits = int(log10(max(number.as_integer_ratio()))) + 1
            self.tokens.require_within(digits, NUMBER_DIGITS, "the number of digits")
            self.tokens.take()
            return lift(number)
        if self.tokens.accept("("):
            return self._closed(self.expression())
        if token.kind != "name":
            self.tokens.expected("a number, a name or '('")
        self.tokens.name()
        if token.text in ("pi", _PI_SIGN) and token.text in self.built_in:
            return PI
        if self.tokens.accept("("):
            return self._closed(self._call(token))
        if self.tokens.accept("["):
            array = self.variable(token, "array")
            return self._closed(Term("entry", array, *self.listed(self.expression)), "]")
        if token.text in self.scope.abbreviations:
            return self._abbreviation(token, self.scope.abbreviations[token.text], [])
        return self.variable(token, "integer", "real")

    def _closed(self, term: Term, bracket: str = ")") -> Term:
        self.tokens.expect(bracket)
        return term

    def variable(self, token: Token, *sorts: str) -> Term:
        name, scope = token.text, self.scope
        if name in self.built_in:
            self.tokens.fail(f"{name} cannot stand here as a number or a variable", token)
        if name not in scope.variables:
            if scope.undeclared is None:
                self.tokens.fail(f"{quoted(name)} is not declared as {' or '.join(sorts)}", token)
            sort = "array" if sorts == ("array",) else scope.undeclared(name)
            scope.variables[name] = Term(sort, label=name)
        if scope.variables[name].head not in sorts:
            actual = scope.variables[name].head
            self.tokens.fail(f"{name} is {actual}, and must be {' or '.join(sorts)} here", token)
        return scope.variables[name]

    def meaning(self, name: str) -> Term | None:
        """The definition or the abbreviation that has this name."""
        scope = self.scope
        return (
            scope.definitions.get(name) or scope.abbreviations.get(name) or scope.borrowed.get(name)
        )

    def _call(self, token: Token) -> Term:
        match token.text if token.text in self.built_in else None:
            case name if name in _OVER_RANGES:
                return self._over_ranges(token)
            case "limit":
                return self._limit()
            case "diff":
                return self._diff()
            case "E":
                body = self._closed(self.expression(), ",")
                return Term("mean", Term("bind", self.variable(self.tokens.name(), "real"), body))
        # An abbreviation's parameters say which of its arguments are arrays.
        known = self.meaning(token.text)
        sorts = iter([v.head for v in known.args[:-1]] if known and known.head == "bind" else [])
        return self.application(token, self.listed(lambda: self.value(next(sorts, "real"))))

    def value(self, sort: str) -> Term:
        """What a variable of this sort stands for. For an array: `g`, or `j -> k -> j*k`."""
        if sort != "array":
            return self.expression()
        if self.tokens.peek(1).text != "->":
            name = self.tokens.name()
            known = self.meaning(name.text) if name.text not in self.scope.variables else None
            if known and known.kind == "N" and known.args[1:]:
                return function_of(*known.args)
            return self.variable(name, "array")
        parameters = []
        while self.tokens.peek(1).text == "->":
            parameters.append(self.variable(self.tokens.name(), "integer", "real"))
            self.tokens.take()
        return function_of(*parameters, self.expression())

    def application(self, token: Token, args: list[Term]) -> Term:
        match token.text if token.text in self.built_in else None:
            case "Max" | "Min" if args[1:]:
                return reduce(partial(Term, token.text), args)
            case "Max" | "Min" | "delta":
                self._count(token, args, 2)
                return Term(token.text, *args)
            case str(name) if name in _OF_ONE_ARGUMENT:
                self._count(token, args, 1)
                return _OF_ONE_ARGUMENT[name](args[0])
        known = self.meaning(token.text)
        if known is None:
            names = ", ".join([*self.scope.definitions, *sorted(self.built_in - {"inf", _PI_SIGN})])
            advice = f"a product needs its *, and the known names are {names}"
            self.tokens.fail(f"unknown function {quoted(token.text)}: {advice}", token)
        if known.head == "bind":
            return self._abbreviation(token, known, args)
        self._count(token, args, len(known.args[0].args))
        return Term("call", known, *args)

    def _abbreviation(self, token: Token, binder: Term, args: list[Term]) -> Term:
        self._count(token, args, len(binder.args) - 1)
        return applied(binder, *args)

    def _count(self, token: Token, args: list[Term], wanted: int) -> None:
        if len(args) != wanted:
            self.tokens.fail(f"{token.text} takes {wanted} argument(s), not {len(args)}", token)

    def _later_arguments(self) -> list[int]:
        """How far ahead each argument after the first starts. They name what the first binds."""
        starts, ahead, depth = [], 0, 0
        while (token := self.tokens.peek(ahead)).kind != "end" and depth >= 0:
            ahead += 1
            depth += (token.text in ("(", "[")) - (token.text in (")", "]"))
            if token.text == "," and not depth:
                starts.append(ahead)
        return starts

    def _over_ranges(self, name: Token) -> Term:
        """A sum, product or integral. As in SymPy, the first range is the innermost."""
        head, starts, peek = _OVER_RANGES[name.text], self._later_arguments(), self.tokens.peek
        if not starts or any(peek(i).text != "(" or peek(i + 1).kind != "name" for i in starts):
            self.tokens.fail(f"a {head} is written {name.text}(term, (k, low, high))")
        self.tokens.require_within(len(starts), limits.NESTING, "the number of ranges")
        variables = []
        for i in starts:
            of_signs = head == "sum" and peek(i + 3).text == "signs" and "signs" in self.built_in
            sort = "array" if of_signs else "real" if head == "integral" else "integer"
            variables.append(Term(sort, label=peek(i + 1).text))
        scopes = [ExitStack() for _ in variables]
        for variable, scope in reversed(list(zip(variables, scopes, strict=True))):
            scope.enter_context(self.binding(variable))
        term = self.expression()
        for variable, scope in zip(variables, scopes, strict=True):
            self.tokens.expect(",")
            self.tokens.expect("(")
            self._closed(self.variable(self.tokens.name(), variable.head), ",")
            scope.close()
            term = self._closed(self._range_of(head, Term("bind", variable, term)))
        return term

    def _range_of(self, head: str, function: Term) -> Term:
        if function.args[0].head == "array":
            self.tokens.expect("signs")
            self.tokens.expect("(")
            return Term("labellings", function, self._closed(self.expression()))
        low = self._bound("-")
        self.tokens.expect(",")
        high = self._bound("+")
        if low or high:
            return _between(head, function, low, high)
        # Each end is a limit of its own, so that neither can cancel the other.
        above = _between(head, function, ZERO if head == "integral" else ONE, None)
        return Term("*" if head == "product" else "+", _between(head, function, None, ZERO), above)

    def _bound(self, open_end: str) -> Term | None:
        """None stands for the infinity of this sign."""
        sign = self._infinity()
        if sign and sign != open_end:
            self.tokens.fail("-oo can only be a lower bound, and oo an upper one")
        return None if sign else self.expression()

    def _infinity(self, ahead: int | None = None) -> str:
        """The sign of `oo` or `-oo`, which is taken unless it is `ahead`; otherwise ''."""
        first = self.tokens.peek(ahead or 0).text
        length = 1 + (first in ("+", "-"))
        if "oo" not in self.built_in or self.tokens.peek((ahead or 0) + length - 1).text != "oo":
            return ""
        for _ in range(length if ahead is None else 0):
            self.tokens.take()
        return "-" if first == "-" else "+"

    def _limit(self) -> Term:
        variable, is_declared = self._limit_variable()
        with self.binding(variable):
            body = self._closed(self.expression(), ",")
            if is_declared:
                self.tokens.take()
            self._closed(self.variable(self.tokens.name(), variable.head), ",")
        if sign := self._infinity():
            body = body if sign == "+" else substitute(body, {variable: -variable})
            return Term("limit_at_infinity", Term("bind", variable, body))
        point, head = self.expression(), "limit_at"
        if self.tokens.accept(","):
            quote, side = self.tokens.accept('"', "'"), self.tokens.accept(*_ONE_SIDED)
            if not (quote and side and self.tokens.accept(quote)):
                self.tokens.expected('the side, "+" or "-"')
            head = _ONE_SIDED[side]
        return Term(head, Term("bind", variable, body), point)

    def _limit_variable(self) -> tuple[Term, bool]:
        """The variable, and whether its sort is written before it. At a finite point it is real."""
        starts, peek = self._later_arguments(), self.tokens.peek
        if len(starts) < 2:
            self.tokens.fail("a limit is written limit(term, x, point)")
        name = peek(starts[1] - 2).text
        if starts[1] - starts[0] == 3 and peek(starts[0]).text in ("integer", "real"):
            return Term(peek(starts[0]).text, label=name), True
        outer, undeclared = self.scope.variables.get(name), self.scope.undeclared
        sort = outer.head if outer else undeclared(name) if undeclared else "real"
        return Term(sort if self._infinity(starts[1]) else "real", label=name), False

    @contextmanager
    def binding(self, variable: Term) -> Iterator[None]:
        if variable.label in self.scope.abbreviations:
            self.tokens.fail(f"{variable.label} is an abbreviation, and cannot be bound")
        outer = self.scope.variables.get(variable.label)
        self.scope.variables[variable.label] = variable
        self.bound.append(variable)
        yield
        del self.bound[-1], self.scope.variables[variable.label]
        if outer:
            self.scope.variables[variable.label] = outer

    def _diff(self) -> Term:
        term = self._closed(self.expression(), ",")
        place: tuple[Term, ...] = ()
        for item in self.listed(self.expression):
            times = 1
            if place and item.head == "number" and item.label in range(1, limits.NESTING):
                times = int(item.label) - 1  # diff(f, h, 2)
            elif item.head in ("real", "entry"):
                place = item.args or (item,)
            else:
                self.tokens.fail("a derivative is taken by a real variable or an array's entry")
            for _ in range(times):
                term = Term("diff", Term("bind", place[0], term), *place)
        if self.tokens.accept("at"):
            if place[1:] or self.variable(self.tokens.name(), "real") is not place[0]:
                self.tokens.fail("a derivative at a point is written diff(f, x at x = 0)")
            self.tokens.expect("=")
            return Term("diff", term.args[0], self.expression())
        return term


def _between(head: str, function: Term, low: Term | None, high: Term | None) -> Term:
    """An end that is None is infinite, which makes this a limit."""
    if low and high:
        return Term(head, function, low, high)
    used = function.free.union(function.args[:1], *(end.free for end in (low, high) if end))
    end = fresh(Term("real", label="b") if head == "integral" else Term("integer", label="n"), used)
    return Term(
        "limit_at_infinity", Term("bind", end, Term(head, function, low or -end, high or end))
    )


def _product(factors: list[Term]) -> Term:
    return Term("*", *factors) if factors[1:] else factors[0]


def _negative(term: Term) -> Term:
    return lift(-Fraction(term.label)) if term.head == "number" else -term
