"""The grammar of a typed statement: abbreviations, conditions on arrays, `~=` and more names."""

from collections.abc import Callable
from contextlib import ExitStack
from copy import copy
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from exactperc.errors import quoted
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.substitution import applied, fresh, substitute
from exactperc.kernel.logic.terms import ONE, ZERO, Term, between, lift, relation, statement
from exactperc.prover.steps import function_of
from exactperc.prover.syntax.expressions import RESERVED, ExpressionParser, Scope
from exactperc.prover.syntax.formulas import EXPRESSION_SIZE
from exactperc.prover.syntax.tokens import Token, Tokens

_KEYWORDS = frozenset(["and", "or"])
_CLOSING = {"[": "]", "(": ")"}
_ABOUT = "\N{ALMOST EQUAL TO}"
_SYMBOLS = {*"+-*/^!()[],=<>:~\"'", "==", "!=", "<=", ">=", "..", _ABOUT, *_KEYWORDS}
_ADVICE = {
    "|": "write abs(x)",
    "%": "write a - b*floor(a/b)",
    "//": "write floor(a/b)",
    "!!": "write a Product",
    "@": "write the sum over the shared index",
    "&": "write `and`",
    "\\": "`exactperc audit` reads LaTeX",
    "\N{INFINITY}": "write oo",
    "\N{SQUARE ROOT}": "write sqrt(x)",
    "\N{N-ARY SUMMATION}": "write Sum(term, (k, low, high))",
    "\N{INTEGRAL}": "write Integral(f, (t, a, b))",
    "->": "write limit(f, x, a), or give the condition with --given",
}
# These are functions only before a bracket, so they stay free as names of variables.
_OTHER_NAMES = {
    "max": "Max",
    "min": "Min",
    "sgn": "sign",
    "ceil": "ceiling",
    "KroneckerDelta": "delta",
    "arctan": "atan",
    "arccos": "acos",
    "arcsin": "asin",
    "Derivative": "diff",
    "summation": "Sum",
    "sum": "Sum",
    "product": "Product",
    "integrate": "Integral",
    "Limit": "limit",
}
_log = partial(Term, "log")
_WRITTEN_OUT: dict[tuple[str, int], Callable[..., Term]] = {
    ("log", 2): lambda x, base: _log(x) / _log(base),
    ("log2", 1): lambda x: _log(x) / _log(lift(2)),
    ("log10", 1): lambda x: _log(x) / _log(lift(10)),
    ("relu", 1): lambda x: Term("Max", x, ZERO),
    ("softplus", 1): lambda x: _log(ONE + Term("exp", x)),
    ("atanh", 1): lambda x: _log((ONE + x) / (ONE - x)) / 2,
    ("sech", 1): lambda x: ONE / Term("cosh", x),
    ("coth", 1): lambda x: Term("cosh", x) / Term("sinh", x),
    ("cot", 1): lambda x: Term("cos", x) / Term("sin", x),
    ("Rational", 2): lambda top, bottom: top / bottom,
}


def tokens_of(text: str, source: str) -> Tokens:
    """Notation that we lack is named here, before the grammar can take it for a missing bracket."""
    tokens, ahead = Tokens(text, source, _KEYWORDS), 0
    while (token := tokens.peek(ahead)).kind != "end":
        ahead += 1
        doubled = token.text + tokens.peek(ahead).text
        symbol = doubled if doubled in ("//", "!!") else token.text
        if token.kind == "symbol" and symbol not in _SYMBOLS:
            advice = f": {_ADVICE[symbol]}" if symbol in _ADVICE else ""
            tokens.fail(f"the notation {quoted(symbol)} is not supported{advice}", token)
    return tokens


class Abbreviation(NamedTuple):
    """Its text is read again at each use, so that its other names take their meaning there."""

    bracket: str  # "[" before indices, "(" before arguments, or "" if it has neither
    parameters: list[Term]
    body: Tokens


def declare(tokens: Tokens, known: dict[str, Abbreviation], definitions: dict[str, Term]) -> None:
    name = tokens.name()
    parameters: list[Term] = []
    if name.text in {*known, *definitions, *(RESERVED - {"E"})}:
        tokens.fail(f"{name.text} already has a meaning", name)
    if bracket := tokens.accept(*_CLOSING):
        while not parameters or tokens.accept(","):
            parameters.append(
                Term("integer" if bracket == "[" else "real", label=tokens.name().text)
            )
        if len(set(parameters)) < len(parameters):
            tokens.fail("a parameter is repeated")
        tokens.expect(_CLOSING[bracket])
    if not tokens.accept("=", "=="):
        tokens.expected("'='")
    known[name.text] = Abbreviation(bracket, parameters, tokens)


class TypedParser(ExpressionParser):
    def __init__(self, tokens: Tokens, scope: Scope, lets: dict[str, Abbreviation]) -> None:
        super().__init__(tokens, scope)
        self._lets = lets
        self._open: list[str] = []  # the abbreviations being read
        self._written_out: dict[tuple[object, ...], Term] = {}

    def formulas(self, *, is_condition: bool, checking: bool) -> list[Term]:
        with self.placing_errors():
            found = self._condition() if is_condition else self._joined()
            self._end()
            for formula in found if checking else []:
                conditions(formula)  # refuses a real where an integer belongs
        return found

    def _joined(self) -> list[Term]:
        if self._at_a_quantifier():
            self.tokens.fail("`for` is supported at the start of a condition only")
        found = [c for chain in self.listed(self.comparisons, "and", ",") for c in chain]
        if self.tokens.accept("or"):
            return [self._either([found, *self.listed(self.comparisons, "or")])]
        return found

    def _at_a_quantifier(self) -> bool:
        return self.tokens.peek().text == "for" and self.tokens.peek(1).kind == "name"

    def _condition(self) -> list[Term]:
        if not self._at_a_quantifier():
            return self._joined()
        self.tokens.take()
        return self._for_each()

    def _for_each(self) -> list[Term]:
        """`k in 1..n: ...`, after `for`. What follows holds for each k, to the end of the text."""
        index = Term("integer", label=self.tokens.name().text)
        self.tokens.expect("in")
        low = self._closed(self.expression(), "..")
        high = self.expression()
        if index.label in {name.label for name in low.free | high.free}:
            self.tokens.fail(f"the range of {index.label} cannot mention {index.label}")
        with self.nested(), self.binding(index):
            if self.tokens.accept(","):
                found = self._for_each()
            else:
                self.tokens.expect(":")
                found = self._condition()
        return [statement([index], between(low, index, high), formula) for formula in found]

    def comparisons(self, first: Term | None = None) -> list[Term]:
        """`x ~= 0.64` says that x rounds to 0.64 or starts with it, and so may `0.64 ~= x`."""
        start, left = copy(self.tokens), first or self.expression()
        if self.tokens.accept("~"):
            self.tokens.expect("=")
        elif not self.tokens.accept(_ABOUT):
            return super().comparisons(left)
        later, right = copy(self.tokens), self.expression()
        for decimal, tokens, other in ((right, later, left), (left, start, right)):
            sign = tokens.accept("+", "-")
            if decimal.head == "number" and tokens.peek().kind == "number":
                unit = Fraction(10) ** int(Decimal(tokens.peek().text).as_tuple().exponent)
                size, measured = abs(decimal.label), -other if sign == "-" else other
                return [
                    relation(size - unit / 2, "<=", measured),
                    relation(measured, "<", size + unit),
                ]
        return self.tokens.fail("one side of ~= must be a decimal, such as 0.6457 or 1.2e-5")

    def abbreviation(self) -> Term:
        """The function that the text, `NAME = EXPRESSION`, defines."""
        with self.placing_errors():
            return self._function(self.tokens.name())

    def _end(self) -> None:
        if self.tokens.peek().kind != "end":
            self.tokens.expected("an operator or the end")

    def _either(self, alternatives: list[list[Term]]) -> Term:
        """`s == 1 or s == -1` says that (s - 1)*(s + 1) == 0."""
        if any([c.head for c in alternative] != ["=="] for alternative in alternatives):
            self.tokens.fail("`or` joins single equations only; try each other case by itself")
        return relation(Term("*", *(c.args[0] - c.args[1] for (c,) in alternatives)), "==", 0)

    def _primary(self) -> Term:
        token = self.tokens.peek()
        if token.text == "oo":
            self.tokens.fail("oo is supported only as a bound, or as the point of a limit")
        if not self._is_abbreviation(token):
            return super()._primary()
        let, args = self._lets[self.tokens.take().text], []
        if let.bracket:
            self.tokens.expect(let.bracket)
            args = self.listed(self.expression)
            self.tokens.expect(_CLOSING[let.bracket])
            self._count(token, args, len(let.parameters))
        term = applied(self._function(token), *args)
        self.tokens.require_within(term.size, EXPRESSION_SIZE, "the size of an expression")
        return term

    def _is_abbreviation(self, name: Token) -> bool:
        return name.text in self._lets and all(v.label != name.text for v in self.bound)

    def _call(self, token: Token) -> Term:
        name = _OTHER_NAMES.get(token.text, token.text)
        if name == "Subs":
            return self._substitution()
        functions = {*self.built_in, *self.scope.definitions, *(name for name, _ in _WRITTEN_OUT)}
        if name not in functions - {"oo", "inf"}:
            self.tokens.fail(
                f"the function {quoted(name)} is not supported: a product needs its *, and --let "
                "defines a function of your own",
                token,
            )
        return super()._call(token._replace(text=name))

    def application(self, token: Token, args: list[Term]) -> Term:
        for (name, count), written_out in _WRITTEN_OUT.items():
            if name == token.text and (count == len(args) or name not in self.built_in):
                self._count(token, args, count)
                return written_out(*args)
        return super().application(token, args)

    def _substitution(self) -> Term:
        """Subs(f, x, a) is f with a in the place of x."""
        starts = self._later_arguments()
        if len(starts) != 2:
            self.tokens.fail("a substitution is written Subs(term, x, value)")
        variable = Term("real", label=self.tokens.peek(starts[0]).text)
        with self.binding(variable):
            body = self._closed(self.expression(), ",")
            self._closed(self.variable(self.tokens.name(), "real"), ",")
        return substitute(body, {variable: self.expression()})

    def _diff(self) -> Term:
        """A derivative by an abbreviation is taken as if that were a variable, at its value."""
        names = [self.tokens.peek(ahead) for ahead in self._later_arguments()]
        by = next(filter(self._is_abbreviation, names), None)
        if by is None:
            return super()._diff()
        if any(name.kind != "number" for name in names[1:]) or self._lets[by.text].bracket == "(":
            self.tokens.fail(f"write one diff inside another to differentiate by {by.text}", by)
        meaning = self._function(by)
        *parameters, value = meaning.args
        variable = Term("array" if parameters else "real", label=by.text)
        with self.binding(variable):
            term = super()._diff()
        if not parameters:
            return substitute(term, {variable: value})
        # Move the one entry by t, and differentiate by t at 0.
        place, order = term.args[2:], 0
        while term.head == "diff" and term.args[1:] == (variable, *place):
            term, order = term.args[0].args[1], order + 1
        taken = meaning.free.union(term.free, *(index.free for index in place))
        t = fresh(Term("real", label="t"), taken)
        indices: list[Term] = []
        for parameter in parameters:
            indices.append(fresh(parameter, {t, *taken, *indices}))
        self._count(by, list(place), len(indices))
        step = Term("*", t, *(Term("delta", *pair) for pair in zip(indices, place, strict=True)))
        term = substitute(
            term, {variable: function_of(*indices, applied(meaning, *indices) + step)}
        )
        for _ in range(order):
            term = Term("diff", Term("bind", t, term), t)
        return substitute(term, {t: ZERO})

    def _function(self, name: Token) -> Term:
        """An abbreviation as a function of its parameters."""
        let, key = self._lets[name.text], (name.text, *self.bound)
        if name.text in self._open:
            self.tokens.fail(f"{name.text} is defined in terms of itself", name)
        if key not in self._written_out:
            outer, self.tokens = self.tokens, copy(let.body)
            self._open.append(name.text)
            with ExitStack() as stack:
                for parameter in let.parameters:
                    stack.enter_context(self.binding(parameter))
                self._written_out[key] = Term("bind", *let.parameters, self.expression())
            self._end()
            self.tokens = outer
            self._open.pop()
        return self._written_out[key]
