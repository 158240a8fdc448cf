"""A statement as typed on the command line, where names are not declared."""

import re
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple

from exactperc import limits
from exactperc.errors import InputError, LimitError, quoted
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.effort import Exhausted
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.terms import VARIABLES, Term, statement, subterms
from exactperc.prover.syntax.dependence import refuse_hidden_dependence
from exactperc.prover.syntax.expressions import Scope
from exactperc.prover.syntax.sorts import integer_names
from exactperc.prover.syntax.typed import Abbreviation, TypedParser, declare, tokens_of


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
    abbreviations: dict[str, Abbreviation] = {}
    for source, text in lets.items():
        declare(tokens_of(text, source), abbreviations, definitions)
    streams = [tokens_of(text, source) for source, text in sources.items()]

    def parse(sort: Callable[[str], str], *, checking: bool) -> tuple[Scope, list[list[Term]]]:
        scope = Scope(definitions=definitions, undeclared=sort)
        parsers = (TypedParser(copy(tokens), scope, abbreviations) for tokens in streams)
        return scope, [
            p.formulas(is_condition=i > 0, checking=checking) for i, p in enumerate(parsers)
        ]

    # Read it once with every name real, to see where each name stands.
    scope, draft = parse(lambda name: "real", checking=False)
    limits.require_within(len(scope.variables), limits.VARIABLES, "the number of variables")
    formulas = [formula for group in draft for formula in group]
    # An abbreviation that is never used must still be well written.
    others = [
        TypedParser(
            tokens_of(text, source), replace(scope, variables={}), abbreviations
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
        _refuse_stray_indices(parsed)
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


def _refuse_stray_indices(parsed: Statement) -> None:
    """Beside Sum(p[i], ...), the condition p[i] > 0 would speak of a single entry."""
    stated = frozenset[Term]().union(*(conclusion.free for conclusion in parsed.conclusions))
    parts = (part for conclusion in parsed.conclusions for part in subterms(conclusion))
    for binder, low, high in (part.args for part in parts if part.head in ("sum", "product")):
        index = binder.args[0]
        for given in parsed.givens:
            entries = (part for part in subterms(given) if part.head == "entry")
            if index in given.free - stated and any(index in entry.free for entry in entries):
                raise InputError(
                    f"the condition {show(given)} speaks of one {index.label} only: for all of "
                    f'them write "for {index.label} in {show(low)}..{show(high)}: {show(given)}", '
                    "and for one of them use another name"
                )
