"""A statement as typed on the command line, where names are not declared."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from copy import copy
from typing import NamedTuple

from exactperc import limits
from exactperc.errors import InputError, LimitError, quoted
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.effort import Exhausted
from exactperc.kernel.logic.substitution import applied
from exactperc.kernel.logic.terms import VARIABLES, Term, relation, statement, subterms
from exactperc.prover.syntax.dependence import refuse_hidden_dependence
from exactperc.prover.syntax.expressions import RESERVED, ExpressionParser, Scope
from exactperc.prover.syntax.sorts import integer_names
from exactperc.prover.syntax.tokens import Token, Tokens

EXPRESSION_SIZE = 20_000  # numbers, names and operations, with abbreviations written out
_KEYWORDS = frozenset(["and", "or"])


class Typed(NamedTuple):
    """What the user wrote."""

    text: str
    givens: Sequence[str] = ()
    lets: Sequence[str] = ()
    integers: Sequence[str] = ()
    reals: Sequence[str] = ()


class Statement(NamedTuple):
    variables: list[Term]
    givens: list[Term]
    conclusions: list[Term]

    def formula(self, conclusion: Term) -> Term:
        return statement(self.variables, self.givens, conclusion)


def parse_statement(typed: Typed, definitions: dict[str, Term]) -> Statement:
    sources = {"the statement": typed.text} | _numbered("condition", typed.givens)
    lets = _numbered("abbreviation", typed.lets)
    _check_text(sources | lets)
    abbreviations: dict[str, _Abbreviation] = {}
    for source, text in lets.items():
        _declare(Tokens(text, source, _KEYWORDS), abbreviations, definitions)

    def parse(sort: Callable[[str], str], *, checking: bool) -> tuple[Scope, list[list[Term]]]:
        scope = Scope(definitions=definitions, undeclared=sort)
        return scope, [
            _Parser(Tokens(text, source, _KEYWORDS), scope, abbreviations).formulas(checking)
            for source, text in sources.items()
        ]

    # Read it once with every name real, to see where each name stands.
    scope, draft = parse(lambda name: "real", checking=False)
    limits.require_within(len(scope.variables), limits.VARIABLES, "the number of variables")
    formulas = [formula for group in draft for formula in group]
    # An abbreviation that is never used must still be well written.
    others = [
        _Parser(
            Tokens(text, source), Scope({}, definitions, {}, lambda name: "real"), abbreviations
        ).abbreviation()
        for source, text in lets.items()
    ]
    _check_declarations(typed, [*formulas, *others])
    whole = integer_names(formulas, typed.integers, typed.reals)
    scope, (conclusions, *groups) = parse(
        lambda name: "integer" if name in whole else "real", checking=True
    )
    # A condition may need another one in order to be defined, so those that need none go first.
    givens = sorted(
        (given for group in groups for given in group), key=lambda g: len(conditions(g))
    )
    variables = sorted(scope.variables.values(), key=lambda variable: variable.head)
    parsed = Statement(variables, givens, conclusions)
    try:
        for conclusion in conclusions:
            conditions(parsed.formula(conclusion))
        refuse_hidden_dependence(givens, conclusions)
    except Exhausted as error:
        raise LimitError(f"with its variables and conditions, {error}") from None
    return parsed


def _numbered(what: str, texts: Sequence[str]) -> dict[str, str]:
    return {f"{what} {i}": text for i, text in enumerate(texts, 1)}


def _check_text(sources: dict[str, str]) -> None:
    for source, text in sources.items():
        if not isinstance(text, str):
            raise InputError(f"{source} must be text, not {quoted(text)}")
    length = sum(map(len, sources.values()))
    limits.require_within(
        length, limits.STATEMENT_LENGTH, "the length of the statement and its conditions"
    )
    if unspaced := re.search(r"(?<=\S)!=", sources["the statement"]):
        raise InputError(
            f"the statement, column {unspaced.start() + 1}: != is ambiguous with no space before "
            "it: write 'a! == b' for a factorial, or 'a != b' for not equal"
        )


def _check_declarations(typed: Typed, terms: list[Term]) -> None:
    sorts = {p.label: p.head for term in terms for p in subterms(term) if p.head in VARIABLES}
    for sort, names in (("integer", typed.integers), ("real", typed.reals)):
        for name in names:
            declared = f"{quoted(name)} is declared {sort}"
            if name not in sorts:
                raise InputError(f"{declared}, but the statement has no such variable")
            if sort == "integer" and name in typed.reals:
                raise InputError(f"{declared}, and also real")
            if sort == "integer" and sorts[name] == "array":
                raise InputError(f"{declared}, but it is an array, whose entries are real")


class _Abbreviation(NamedTuple):
    """Its text is read again at each use, so that its other names take their meaning there."""

    bracket: str  # "[" before indices, "(" before arguments, or "" if it has neither
    parameters: list[Term]
    body: Tokens


_CLOSING = {"[": "]", "(": ")"}


def _declare(tokens: Tokens, known: dict[str, _Abbreviation], definitions: dict[str, Term]) -> None:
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
    known[name.text] = _Abbreviation(bracket, parameters, tokens)


class _Parser(ExpressionParser):
    def __init__(self, tokens: Tokens, scope: Scope, lets: dict[str, _Abbreviation]) -> None:
        super().__init__(tokens, scope)
        self._lets = lets
        self._open: list[str] = []  # the abbreviations being read
        self._written_out: dict[tuple[object, ...], Term] = {}

    def formulas(self, checking: bool) -> list[Term]:
        with self.placing_errors():
            chains = self.listed(self.comparisons, "and", ",")
            found = [comparison for chain in chains for comparison in chain]
            if self.tokens.accept("or"):
                found = [self._either([found, *self.listed(self.comparisons, "or")])]
            self._end()
            for comparison in found if checking else []:
                conditions(comparison)  # refuses a real where an integer belongs
        return found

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
        if token.text not in self._lets or any(v.label == token.text for v in self.bound):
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
