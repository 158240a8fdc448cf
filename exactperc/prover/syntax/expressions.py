"""The grammar of numbers and comparisons, which is SymPy's notation with a few conveniences."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from math import log10
from typing import TypeVar

from exactperc import limits
from exactperc.errors import quoted
from exactperc.exact.numbers import to_fraction
from exactperc.kernel.logic.effort import Exhausted
from exactperc.kernel.logic.substitution import applied
from exactperc.kernel.logic.terms import FUNCTIONS, NEGATION, Term, lift, relation
from exactperc.kernel.rejection import Rejected
from exactperc.prover.syntax.tokens import Token, Tokens

T = TypeVar("T")
NUMBER_DIGITS = 1_000  # written out; printing a longer number is slow, and 10^5000 stays short
_SYNONYMS = {"Abs": "abs", "ln": "log"}
BUILT_IN = {**dict.fromkeys(FUNCTIONS, 1), "delta": 2}
RESERVED = frozenset({*BUILT_IN, *_SYNONYMS, "Sum", "E", "diff"})
# A typed statement has no expectation, so there E is free; but it must not take pi for a variable.
_NO_VARIABLES = RESERVED - {"E"} | {"pi", "\N{GREEK SMALL LETTER PI}", "oo", "inf"}


@dataclass
class Scope:
    """What names mean. `undeclared` gives the sort of a name that is used without one."""

    variables: dict[str, Term] = field(default_factory=dict)
    definitions: dict[str, Term] = field(default_factory=dict)
    abbreviations: dict[str, Term] = field(default_factory=dict)  # each a `bind`
    undeclared: Callable[[str], str] | None = None


class ExpressionParser:
    def __init__(self, tokens: Tokens, scope: Scope) -> None:
        self.tokens, self.scope = tokens, scope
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

    def comparisons(self) -> list[Term]:
        """`a <= b < c` is two comparisons."""
        found, left = [], self.expression()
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
        if self.tokens.accept("("):
            return self._closed(self._call(token))
        if self.tokens.accept("["):
            array = self.variable(token, "array")
            return self._closed(Term("entry", array, *self.listed(self.expression)), "]")
        if token.text in self.scope.abbreviations:
            return self._abbreviation(token, [])
        return self.variable(token, "integer", "real")

    def _closed(self, term: Term, bracket: str = ")") -> Term:
        self.tokens.expect(bracket)
        return term

    def variable(self, token: Token, *sorts: str) -> Term:
        name, scope = token.text, self.scope
        if name in (_NO_VARIABLES if scope.undeclared else RESERVED):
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

    def _call(self, token: Token) -> Term:
        name = _SYNONYMS.get(token.text, token.text)
        if name == "Sum":
            return self._sum()
        if name == "diff":
            return self._diff()
        if name == "E" and not self.scope.undeclared:
            body = self._closed(self.expression(), ",")
            return Term("mean", Term("bind", self.variable(self.tokens.name(), "real"), body))
        return self.application(token._replace(text=name), self.listed(self.expression))

    def application(self, token: Token, args: list[Term]) -> Term:
        name = token.text
        if name in BUILT_IN:
            self._count(token, args, BUILT_IN[name])
            return Term(name, *args)
        if name in self.scope.definitions:
            self._count(token, args, len(self.scope.definitions[name].args[0].args))
            return Term("call", self.scope.definitions[name], *args)
        if name not in self.scope.abbreviations:
            known = ", ".join([*self.scope.definitions, "Sum", "diff", *FUNCTIONS])
            advice = f"a product needs its *, and the functions are {known}"
            self.tokens.fail(f"unknown function {quoted(name)}: {advice}", token)
        return self._abbreviation(token, args)

    def _abbreviation(self, token: Token, args: list[Term]) -> Term:
        binder = self.scope.abbreviations[token.text]
        self._count(token, args, len(binder.args) - 1)
        return applied(binder, *args)

    def _count(self, token: Token, args: list[Term], wanted: int) -> None:
        if len(args) != wanted:
            self.tokens.fail(f"{token.text} takes {wanted} argument(s), not {len(args)}", token)

    def _sum(self) -> Term:
        index = Term("integer", label=self._index_ahead())
        with self.binding(index):
            body = self._closed(self.expression(), ",")
            self.tokens.expect("(")
            self._closed(self.variable(self.tokens.name(), "integer"), ",")
        low = self._closed(self.expression(), ",")
        return Term("sum", Term("bind", index, body), low, self._closed(self.expression()))

    def _index_ahead(self) -> str:
        """A sum names its index after the summand, which must be read with it in scope."""
        ahead = depth = 0
        while (token := self.tokens.peek(ahead)).kind != "end" and depth >= 0:
            if token.text == "," and not depth:
                break
            depth += (token.text in "([") - (token.text in ")]")
            ahead += 1
        if self.tokens.peek(ahead + 1).text != "(" or self.tokens.peek(ahead + 2).kind != "name":
            self.tokens.fail("a sum is written Sum(term, (k, low, high))")
        return self.tokens.peek(ahead + 2).text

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
        return term


def _product(factors: list[Term]) -> Term:
    return Term("*", *factors) if factors[1:] else factors[0]


def _negative(term: Term) -> Term:
    return lift(-Fraction(term.label)) if term.head == "number" else -term
