"""The grammar of statements in proof files: comparisons, quantifiers and convergence."""

from itertools import cycle

from exactperc.kernel.logic.abbreviations import Abbreviations, Use
from exactperc.kernel.logic.substitution import applied, fresh
from exactperc.kernel.logic.terms import VARIABLES, Term, between, denial, exists, statement
from exactperc.prover.syntax.expressions import ExpressionParser, Scope
from exactperc.prover.syntax.tokens import Token, Tokens

EXPRESSION_SIZE = 20_000  # numbers, names and operations, with abbreviations written out
_OPENINGS = ("for", "if", "exists", "not")


class FormulaParser(ExpressionParser):
    def __init__(self, tokens: Tokens, scope: Scope) -> None:
        super().__init__(tokens, scope)
        self.abbreviated = Abbreviations()

    def _abbreviation(self, token: Token, binder: Term, args: list[Term]) -> Term:
        self._count(token, args, len(binder.args) - 1)
        return self.abbreviated.written_out(Use(token.text, binder, tuple(map(_lettered, args))))

    def keyword(self, *words: str) -> str:
        """Take one of these words, unless this file's format leaves it free as a name."""
        return self.tokens.accept(*words) if self.tokens.peek().kind == "symbol" else ""

    def any_variable(self) -> Term:
        return self.variable(self.tokens.name(), *VARIABLES)

    def expression(self) -> Term:
        return self._bounded(super().expression())

    def _bounded(self, term: Term) -> Term:
        """Abbreviations can make a short text stand for more than could be printed."""
        self.tokens.require_within(term.size, EXPRESSION_SIZE, "the size of an expression")
        return term

    def _primary(self) -> Term:
        if self.tokens.accept("["):
            return self._closed(Term("indicator", self.formula()), "]")
        return super()._primary()

    def starts_general(self, ahead: int = 0) -> bool:
        """Whether a statement comes next that is more than a comparison."""
        token = self.tokens.peek(ahead)
        if token.kind == "symbol":
            return token.text in _OPENINGS
        known = self.meaning(token.text) if token.text not in self.scope.variables else None
        return known is not None and known.kind == "F"

    def formula(self) -> Term:
        first, *others = self.formulas()
        return self.tokens.fail("prove one comparison at a time") if others else first

    def formulas(self) -> list[Term]:
        """One statement, or the comparisons of one chain."""
        if self.tokens.peek().text == "(" and self.starts_general(1):
            self.tokens.take()
            with self.nested():
                return [self._closed(self.formula())]
        if self.starts_general():
            with self.nested():
                return [self._general()]
        left = self.expression()
        if not self.keyword("exists"):
            return self.comparisons(left)
        has_value = [self.tokens.peek(ahead).text for ahead in (0, 1)] == ["and", "is"]
        if has_value:
            self.tokens.expect("and")
            self.tokens.expect("is")
        return [Term("converges", left, self.expression() if has_value else left)]

    def conjunction(self) -> list[Term]:
        found: list[Term] = []
        while True:
            is_open_ended = self.tokens.peek().text in ("for", "if")
            found += self.formulas()
            if is_open_ended and self.tokens.peek().text == "and":
                self.tokens.fail(
                    "does this `and` belong inside the `for` or `if`? Write parentheses"
                )
            if not self.tokens.accept("and"):
                return found

    def _general(self) -> Term:
        if self.tokens.peek().kind == "name":
            return self._bounded(self._primary())
        if self.keyword("not"):
            return denial(self.formula())
        variables, premises = [], []
        if quantifier := self.keyword("for", "exists"):
            for variable, bounds in self.listed(self._range):
                variables.append(variable)
                premises += bounds
        if quantifier != "exists" and self.tokens.accept("if"):
            premises += self.conjunction()
        self.tokens.expect(":")
        if quantifier == "exists":
            return exists(variables, premises + self.conjunction())
        return statement(variables, premises, self.formula())

    def _range(self) -> tuple[Term, list[Term]]:
        variable = self.any_variable()
        if not self.tokens.accept("in"):
            return variable, []
        low = self.expression()
        self.tokens.expect("..")
        return variable, between(low, variable, self.expression())


def _lettered(argument: Term) -> Term:
    """A function's variables get letters, since an argument is printed."""
    if argument.head != "bind":
        return argument
    variables: list[Term] = []
    for _, letter in zip(argument.args[:-1], cycle("jiq"), strict=False):
        variables.append(fresh(Term("real", label=letter), [*argument.free, *variables]))
    return Term("bind", *variables, applied(argument, *variables))
