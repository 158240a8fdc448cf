"""Reads a printed theorem back into a term, knowing only the sorts of its names."""

from fractions import Fraction

from exactperc.kernel.logic.printing import definitions_in
from exactperc.kernel.logic.terms import VARIABLES, Term, denial, exists, lift, statement, subterms
from exactperc.prover.syntax.expressions import Scope
from exactperc.prover.syntax.formats import NEWEST
from exactperc.prover.syntax.formulas import FormulaParser
from exactperc.prover.syntax.tokens import Tokens

KEYWORDS = NEWEST.keywords | {"all", "there", "then", "means"}


class Reader(FormulaParser):
    def starts_general(self, ahead=0):
        return self.tokens.peek(ahead).text == "there" or super().starts_general(ahead)

    def formulas(self):
        if self.tokens.peek().text == "(" and self._closes_a_statement():
            self.tokens.take()
            return [self._closed(self.formula())]
        return super().formulas()

    def _closes_a_statement(self):
        ahead, depth = 1, 1
        while depth:
            text = self.tokens.peek(ahead).text
            if depth == 1 and text in ("exists", "==", "!=", "<", "<=", ">", ">="):
                return True
            depth, ahead = depth + (text in "([") - (text in ")]"), ahead + 1
        return False

    def _general(self):
        accept, expect = self.tokens.accept, self.tokens.expect
        if self.tokens.peek().kind == "name":
            return self._primary()
        if accept("not"):
            return denial(self.formula())
        if accept("there"):
            expect("exists")
            return exists(self._declared(), self.conjunction())
        variables = self._declared() if accept("for") and accept("all") else []
        premises = self.conjunction() if accept("if") else []
        if premises:
            expect(","), expect("then")
        return statement(variables, premises, self.formula())

    def _declared(self):
        variables, sort = [], None
        while not variables or self.tokens.accept(","):
            sort = self.tokens.accept(*VARIABLES) or sort
            variables.append(Term(sort, label=self.tokens.name().text))
        self.tokens.expect(":")
        self.scope.variables |= {variable.label: variable for variable in variables}
        return variables

    def value(self, sort):
        """The variables of a function that is passed to an abbreviation are real."""
        outer, ahead = dict(self.scope.variables), 0
        while self.tokens.peek(ahead + 1).text == "->":
            name = self.tokens.peek(ahead).text
            self.scope.variables[name], ahead = Term("real", label=name), ahead + 2
        found = super().value(sort)
        self.scope.variables = outer
        return found


def read(theorem, meanings, terms):
    """`terms` are the theorem and each meaning's binder, of which only the names are used."""
    definitions = {d.label: d for term in terms for d in definitions_in(term)}
    abbreviations = {}

    def reader(text, term):
        variables = {p.label: p for p in reversed([*subterms(term)]) if p.head in VARIABLES}
        return Reader(
            Tokens(text, "printed", KEYWORDS), Scope(variables, definitions, abbreviations)
        )

    for text, binder in zip(meanings, terms[1:], strict=True):
        line = reader(text, binder)
        name, parameters = line.tokens.name().text, []
        if line.tokens.accept("("):
            parameters = line._closed(line.listed(line.any_variable))
        body = line.expression() if line.tokens.take().text == "=" else line.formula()
        assert line.tokens.peek().kind == "end"
        abbreviations[name] = Term("bind", *parameters, body)
    whole = reader(theorem, terms[0])
    found = whole.formula()
    assert whole.tokens.peek().kind == "end"
    return found


def regrouped(term):
    """Print does not tell (a + b) + c from a + b + c, nor the number -1 from 1 negated."""
    if not term.args or term.head == "definition":
        return term
    first, *others = map(regrouped, term.args)
    if term.head == "-" and first.head == "number":
        return lift(-Fraction(first.label))
    is_nested = term.head in ("+", "*") and first.head == term.head
    return Term(term.head, *(first.args if is_nested else [first]), *others)
