"""The grammar of proof files. docs/proofs.md describes it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.kernel.logic.abbreviations import Abbreviations
from exactperc.kernel.logic.terms import VARIABLES, Term, exists, statement
from exactperc.prover.syntax.expressions import Scope
from exactperc.prover.syntax.formats import FORMATS, NEWEST
from exactperc.prover.syntax.formulas import FormulaParser
from exactperc.prover.syntax.items import (
    Claimed,
    Definition,
    Hint,
    Import,
    Induction,
    Proof,
    Step,
    Use,
)
from exactperc.prover.syntax.tokens import Token, Tokens

Item = Import | Definition | Claimed | Use
_MOVES = ("arithmetic", "auto", "induction", "with", "cases", "termwise", "square")
_OPENINGS = ("import", "define", "let", "theorem", "axiom", "use", "unfold", *VARIABLES)
_BLANK = r"(?:\s|\#[^\n]*+)*+"
_FORMAT_LINE = re.compile(rf"{_BLANK}format\b{_BLANK}(\w+)")


class ProofFileParser(FormulaParser):
    """`signature(name)` gives a known theorem's variables, so that each hint is checked here."""

    def __init__(
        self,
        text: str,
        source: str,
        signature: Callable[[str], list[Term] | None],
        *,
        lazy: bool = False,
    ) -> None:
        """If `lazy`, a proof is passed over, and read only when it is asked for."""
        stated = _FORMAT_LINE.match(text)
        self.format = FORMATS.get(stated[1] if stated else "1", NEWEST)
        super().__init__(Tokens(text, source, self.format.keywords), Scope())
        self.built_in = self.format.built_in
        self._signature, self._lazy = signature, lazy
        self._recursion: tuple[str, int, Term, Term] | None = None  # name, arity, n, values at n

    def items(self) -> Iterator[Item]:
        """One item at a time: the caller adds to the scope before the next is read."""
        if self.tokens.accept("format") and not self.tokens.accept(*FORMATS):
            self.tokens.fail(f"this release reads formats {' and '.join(FORMATS)}")
        while self.tokens.peek().kind != "end":
            with self.placing_errors(), self._suggesting_a_format():
                item = self._item()
            if item:
                yield item

    @contextmanager
    def _suggesting_a_format(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            later = (NEWEST.keywords | NEWEST.built_in) - self.format.keywords - self.built_in
            if words := [word for word in sorted(later) if quoted(word) in str(error)]:
                advice = f"for {words[0]}, start the file with `format {NEWEST.number}`"
                raise InputError(f"{error}; {advice}") from None
            raise

    def _item(self) -> Item | None:
        word = self.keyword(*_OPENINGS)
        match word:
            case "use" | "unfold":
                names = self.listed(self._theorem_name, "or")
                pattern = self.expression() if self.keyword("at") else None
                return Use(names, pattern, unfolding=word == "unfold")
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
            for names in (self.built_in, scope.variables, scope.definitions, scope.abbreviations)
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
        parameters = []
        if self.tokens.accept("("):
            parameters = self.listed(self.any_variable)
            self.tokens.expect(")")
        self.tokens.expect("=")
        body = self.formula() if self.starts_general() else self.expression()
        self.scope.abbreviations[name] = Term("bind", *parameters, body)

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
            premises += [premise for group in self.listed(self.formulas) for premise in group]
        self.tokens.expect("show")
        body = statement([], premises, self.formula())
        variables = [
            variable for variable in self.scope.variables.values() if variable in body.free
        ]
        if self._lazy:
            return Claimed(name, statement(variables, [], body), self._passed_over()._proof_here)
        proof = self._proof()
        return Claimed(name, statement(variables, [], body), lambda: proof)

    def _proof_here(self) -> Proof:
        """Read on a copy, since two threads may ask at once."""
        reader = copy(self)
        reader.tokens, reader.bound, reader.abbreviated = copy(self.tokens), [], Abbreviations()
        reader.scope = replace(self.scope, variables=dict(self.scope.variables))
        return reader._proof()

    def _passed_over(self) -> "ProofFileParser":
        """Move on to the next item, and return a parser that still stands where this one did."""
        later = copy(self)
        later.tokens = copy(self.tokens)
        later.scope = replace(
            self.scope,
            variables=dict(self.scope.variables),
            definitions=dict(self.scope.definitions),
            abbreviations=dict(self.scope.abbreviations),
        )
        # After a comma, `integer` and `real` give the sort of a limit's variable.
        while (token := self.tokens.peek()).kind != "end":
            if (
                token.kind == "symbol"
                and token.text in _OPENINGS
                and self.tokens.peek(-1).text != ","
            ):
                break
            self.tokens.take()
        return later

    def _proof(self) -> Proof:
        by_contradiction = bool(self.keyword("suppose"))
        if by_contradiction:
            self.tokens.expect("not")
        steps = []
        while word := self.keyword("have", "take"):
            formula = self.formula() if word == "have" else self._taken()
            steps.append(Step(formula, self._justification(), taken=word == "take"))
            self.tokens.require_within(len(steps), limits.PROOF_STEPS, "the number of steps")
        proof = self._by()
        proof.by_contradiction, proof.steps = by_contradiction, steps
        if proof.induction and self.tokens.accept("base"):
            with self.nested():
                base = self._proof()
                self.tokens.expect("step")
                proof.branches = (base, self._proof())
        return proof

    def _taken(self) -> Term:
        variables = self.listed(self.any_variable)
        self.tokens.expect("such")
        self.tokens.expect("that")
        return exists(variables, self.conjunction())

    def _justification(self) -> Proof:
        if not self.keyword("proof"):
            return self._by()
        with self.nested():
            proof = self._proof()
        self.tokens.expect("end")
        return proof

    def _by(self) -> Proof:
        proof = Proof(self.tokens.peek().line)
        self.tokens.expect("by")
        self.listed(lambda: self._move(proof))
        return proof

    def _move(self, proof: Proof) -> None:
        match self.keyword(*_MOVES):
            case "with":
                variable = self.any_variable()
                self.tokens.expect("=")
                proof.witnesses[variable.label] = self.value(variable.head)
            case "auto":
                proof.auto = True
            case "induction" if proof.induction:
                self.tokens.fail("one induction at a time: use base and step for another")
            case "induction":
                self.tokens.expect("on")
                variable = self.variable(self.tokens.name(), "integer")
                start = self.expression() if self.tokens.accept("from") else None
                varying = (
                    self.listed(self.any_variable, "and") if self.tokens.accept("varying") else []
                )
                proof.induction = Induction(variable, start, tuple(varying))
            case "cases":
                self.tokens.expect("on")
                proof.cases += self.formulas()
                self.tokens.require_within(len(proof.cases), limits.NESTING, "the number of splits")
            case "termwise":
                self.tokens.expect("in")
                proof.termwise = self.any_variable()
            case "square":
                self.tokens.expect("(")
                proof.squares.append(self._closed(self.expression()))
            case "":
                self.tokens.accept("using")
                proof.hints.append(self._hint())

    def _theorem_name(self) -> Token:
        token = self.tokens.name()
        if self._signature(token.text) is None:
            self.tokens.fail(f"no earlier theorem or axiom is named {quoted(token.text)}", token)
        return token

    def _hint(self) -> Hint:
        is_hypothesis = self.tokens.peek().text == "hypothesis"
        token = self.tokens.name() if is_hypothesis else self._theorem_name()
        variables = self._signature(token.text)
        values = (
            dict(self.listed(lambda: self._value(token, variables)))
            if self.tokens.accept("(")
            else {}
        )
        if values:
            self.tokens.expect(")")
        return Hint(token.text, values)

    def _value(self, theorem: Token, variables: list[Term] | None) -> tuple[str, Term]:
        name = self.tokens.name()
        sorts = {
            v.label: v.head
            for v in (self.scope.variables.values() if variables is None else variables)
        }
        if name.text not in sorts:
            self.tokens.fail(f"{theorem.text} has no variable {quoted(name.text)}", name)
        self.tokens.expect("=")
        return name.text, self.value(sorts[name.text])
