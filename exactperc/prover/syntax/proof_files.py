"""The grammar of proof files. docs/proofs.md describes it."""

from collections.abc import Callable, Iterator

from exactperc import limits
from exactperc.errors import quoted
from exactperc.kernel.logic.terms import VARIABLES, Term, relation, statement
from exactperc.prover.steps import function_of
from exactperc.prover.syntax.expressions import RESERVED, ExpressionParser, Scope
from exactperc.prover.syntax.items import Claimed, Definition, Hint, Import, Induction, Proof
from exactperc.prover.syntax.tokens import Token, Tokens

FORMAT = "1"
EXPRESSION_SIZE = 20_000  # numbers, names and operations, with abbreviations written out
KEYWORDS = frozenset(
    {*VARIABLES, "format", "import", "define", "let", "theorem", "axiom", "given", "show"}
    | {"have", "by", "base", "step", "for", "in", "if", "and", "on", "from", "varying", "using"}
    | {"arithmetic", "induction", "cases", "termwise", "square", "auto"}
)


class ProofFileParser(ExpressionParser):
    """`signature(name)` gives a known theorem's variables, so that each hint is checked here."""

    def __init__(
        self, text: str, source: str, signature: Callable[[str], list[Term] | None]
    ) -> None:
        super().__init__(Tokens(text, source, KEYWORDS), Scope())
        self._signature = signature
        self._recursion: tuple[str, int, Term, Term] | None = None  # name, arity, n, values at n

    def items(self) -> Iterator[Import | Definition | Claimed]:
        """One item at a time: the caller adds to the scope before the next is read."""
        if self.tokens.accept("format") and not self.tokens.accept(FORMAT):
            self.tokens.fail(f"this release reads format {FORMAT} only")
        while self.tokens.peek().kind != "end":
            with self.placing_errors():
                item = self._item()
            if item:
                yield item

    def _item(self) -> Import | Definition | Claimed | None:
        match self.tokens.accept(*VARIABLES, "import", "define", "let", "theorem", "axiom"):
            case "import":
                return Import(self.tokens.name())
            case "define":
                return self._definition()
            case "theorem":
                return self._theorem()
            case "let":
                self._let()
            case "axiom":
                self.tokens.fail(
                    "the axioms are fixed; a proof file cannot add one", self.tokens.peek(-1)
                )
            case "":
                self.tokens.expected("import, integer, real, array, define, let or theorem")
            case sort:
                self.listed(lambda: self._declare(sort))
        return None

    def _new_name(self) -> Token:
        token, scope = self.tokens.name(), self.scope
        if any(
            token.text in names
            for names in (RESERVED, scope.variables, scope.definitions, scope.abbreviations)
        ):
            self.tokens.fail(f"{token.text} already has a meaning", token)
        return token

    def _declare(self, sort: str) -> None:
        name = self._new_name().text
        self.scope.variables[name] = Term(sort, label=name)

    def _number_variable(self) -> Term:
        return self.variable(self.tokens.name(), "integer", "real")

    def _parameters(self) -> list[Term]:
        """The rest of a list of parameters, after the first."""
        parameters = self.listed(self._number_variable) if self.tokens.accept(",") else []
        self.tokens.expect(")")
        return parameters

    def _let(self) -> None:
        name = self._new_name().text
        parameters = (
            [self._number_variable(), *self._parameters()] if self.tokens.accept("(") else []
        )
        self.tokens.expect("=")
        self.scope.abbreviations[name] = Term("bind", *parameters, self.expression())

    def _definition(self) -> Definition:
        name = self._new_name()
        for text in ("(", "0"):
            self.tokens.expect(text)
        parameters = self._parameters()
        self.tokens.expect("=")
        base = Term("bind", *parameters, self.expression())
        for text in ("and", name.text, "("):
            self.tokens.expect(text)
        n, previous = self.variable(self.tokens.name(), "integer"), Term("array", label="_previous")
        for text in ("+", "1"):
            self.tokens.expect(text)
        if self._parameters() != parameters:
            self.tokens.fail("both lines of a definition take the same parameters")
        self.tokens.expect("=")
        self._recursion = (name.text, 1 + len(parameters), n, previous)
        step = Term("bind", previous, n, *parameters, self.expression())
        self._recursion = None
        return Definition(name, Term("definition", base, step, label=name.text))

    def application(self, token: Token, args: list[Term]) -> Term:
        if not self._recursion or token.text != self._recursion[0]:
            return super().application(token, args)
        name, arity, n, previous = self._recursion
        if args[0] is not n or n in self.bound:
            self.tokens.fail(f"{name}({n.label} + 1) may use {name} at {n.label} only", token)
        self._count(token, args, arity)
        return Term("entry", previous, *args[1:])

    def _theorem(self) -> Claimed:
        name, premises = self.tokens.name(), []
        while self.tokens.accept("given"):
            premises += [premise for group in self.listed(self._formulas) for premise in group]
        self.tokens.expect("show")
        body = statement([], premises, self.formula())
        variables = [
            variable for variable in self.scope.variables.values() if variable in body.free
        ]
        return Claimed(name, statement(variables, [], body), self._proof())

    def formula(self) -> Term:
        first, *others = self._formulas()
        return self.tokens.fail("prove one comparison at a time") if others else first

    def expression(self) -> Term:
        """Abbreviations can make a short text stand for more than could be printed."""
        term = super().expression()
        self.tokens.require_within(term.size, EXPRESSION_SIZE, "the size of an expression")
        return term

    def _formulas(self) -> list[Term]:
        if self.tokens.peek().text not in ("for", "if"):
            return self.comparisons()
        variables, premises = [], []
        if self.tokens.accept("for"):
            for variable, bounds in self.listed(self._range):
                variables.append(variable)
                premises += bounds
        if self.tokens.accept("if"):
            premises += [c for chain in self.listed(self.comparisons, "and") for c in chain]
        self.tokens.expect(":")
        with self.nested():
            return [statement(variables, premises, self.formula())]

    def _range(self) -> tuple[Term, list[Term]]:
        variable = self._number_variable()
        if not self.tokens.accept("in"):
            return variable, []
        low = self.expression()
        self.tokens.expect("..")
        return variable, [
            relation(low, "<=", variable),
            relation(variable, "<=", self.expression()),
        ]

    def _proof(self) -> Proof:
        haves = []
        while self.tokens.accept("have"):
            haves.append((self.formula(), self._by()))
            self.tokens.require_within(len(haves), limits.PROOF_STEPS, "the number of steps")
        proof = self._by()
        proof.haves = haves
        if proof.induction and self.tokens.accept("base"):
            with self.nested():
                base = self._proof()
                self.tokens.expect("step")
                proof.branches = (base, self._proof())
        return proof

    def _by(self) -> Proof:
        proof = Proof(self.tokens.peek().line)
        self.tokens.expect("by")
        self.listed(lambda: self._move(proof))
        return proof

    def _move(self, proof: Proof) -> None:
        match self.tokens.accept("arithmetic", "auto", "induction", "cases", "termwise", "square"):
            case "auto":
                proof.auto = True
            case "induction" if proof.induction:
                self.tokens.fail("one induction at a time: use base and step for another")
            case "induction":
                self.tokens.expect("on")
                variable = self.variable(self.tokens.name(), "integer")
                start = self.expression() if self.tokens.accept("from") else None
                varying = (
                    self.listed(self._number_variable, "and")
                    if self.tokens.accept("varying")
                    else []
                )
                proof.induction = Induction(variable, start, tuple(varying))
            case "cases":
                self.tokens.expect("on")
                proof.cases += self.comparisons()
                self.tokens.require_within(len(proof.cases), limits.NESTING, "the number of splits")
            case "termwise":
                self.tokens.expect("in")
                proof.termwise = self._number_variable()
            case "square":
                self.tokens.expect("(")
                proof.squares.append(self._closed(self.expression()))
            case "":
                self.tokens.accept("using")
                proof.hints.append(self._hint())

    def _hint(self) -> Hint:
        token = self.tokens.name()
        variables = self._signature(token.text)
        if variables is None and token.text != "hypothesis":
            self.tokens.fail(f"no earlier theorem or axiom is named {quoted(token.text)}", token)
        values = (
            dict(self.listed(lambda: self._value(token, variables)))
            if self.tokens.accept("(")
            else {}
        )
        if values:
            self.tokens.expect(")")
        return Hint(token.text, values)

    def _value(self, theorem: Token, variables: list[Term] | None) -> tuple[str, Term]:
        """`k = n + 1`; for an array, `f = g`, `f = k -> k^2` or `f = j -> k -> j*k`."""
        name = self.tokens.name()
        sorts = {
            v.label: v.head
            for v in (self.scope.variables.values() if variables is None else variables)
        }
        if name.text not in sorts:
            self.tokens.fail(f"{theorem.text} has no variable {quoted(name.text)}", name)
        self.tokens.expect("=")
        if sorts[name.text] != "array":
            return name.text, self.expression()
        if self.tokens.peek(1).text != "->":
            return name.text, self.variable(self.tokens.name(), "array")
        parameters = []
        while self.tokens.peek(1).text == "->":
            parameters.append(self._number_variable())
            self.tokens.take()
        return name.text, function_of(*parameters, self.expression())
