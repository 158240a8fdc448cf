"""A statement as typed on the command line, where names are not declared."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from exactperc import limits
from exactperc.errors import InputError, LimitError, quoted
from exactperc.kernel.logic.domain import conditions
from exactperc.kernel.logic.effort import Exhausted
from exactperc.kernel.logic.terms import Term, relation, statement, subterms
from exactperc.prover.syntax.expressions import ExpressionParser, Scope
from exactperc.prover.syntax.tokens import Tokens

_REAL_FUNCTIONS = ("exp", "log", "sinh", "cosh", "tanh", "sigmoid")


class Statement(NamedTuple):
    variables: list[Term]
    givens: list[Term]
    conclusions: list[Term]


def parse_statement(
    text: str, givens: Sequence[str], reals: Sequence[str], definitions: dict[str, Term]
) -> Statement:
    sources = {"the statement": text} | {
        f"condition {i}": given for i, given in enumerate(givens, 1)
    }
    for source, typed in sources.items():
        if not isinstance(typed, str):
            raise InputError(f"{source} must be text, not {quoted(typed)}")
    length = sum(map(len, sources.values()))
    limits.require_within(
        length, limits.STATEMENT_LENGTH, "the length of the statement and its conditions"
    )

    def parse(sort: Callable[[str], str], *, checking: bool) -> tuple[Scope, list[list[Term]]]:
        scope = Scope(definitions=definitions, undeclared=sort)
        return scope, [
            _comparisons(Tokens(typed, source, frozenset(["and", "or"])), scope, checking)
            for source, typed in sources.items()
        ]

    # Read it once with every name real, to see where each name stands.
    scope, draft = parse(lambda name: "real", checking=False)
    limits.require_within(len(scope.variables), limits.VARIABLES, "the number of variables")
    for name in reals:
        if name not in scope.variables:
            raise InputError(
                f"{quoted(name)} is declared real, but the statement has no such variable"
            )
    real = {*reals, *_real_by_position([formula for group in draft for formula in group])}
    scope, (conclusions, *groups) = parse(
        lambda name: "real" if name in real else "integer", checking=True
    )
    # A condition may need another one in order to be defined, so those that need none go first.
    ordered = sorted(
        (given for group in groups for given in group), key=lambda g: len(conditions(g))
    )
    variables = sorted(scope.variables.values(), key=lambda variable: variable.head)
    try:
        for conclusion in conclusions:
            conditions(statement(variables, ordered, conclusion))
    except Exhausted as error:
        raise LimitError(f"with its variables and conditions, {error}") from None
    return Statement(variables, ordered, conclusions)


def _comparisons(tokens: Tokens, scope: Scope, checking: bool) -> list[Term]:
    parser = ExpressionParser(tokens, scope)
    with parser.placing_errors():
        chains = parser.listed(parser.comparisons, "and", ",")
        found = [comparison for chain in chains for comparison in chain]
        if tokens.accept("or"):
            found = [_either([found, *parser.listed(parser.comparisons, "or")], tokens)]
        if tokens.peek().kind != "end":
            tokens.expected("an operator or the end")
        for comparison in found if checking else []:
            conditions(comparison)  # refuses a real where an integer belongs
    return found


def _either(alternatives: list[list[Term]], tokens: Tokens) -> Term:
    """`s == 1 or s == -1` says that (s - 1)*(s + 1) == 0."""
    if any([c.head for c in alternative] != ["=="] for alternative in alternatives):
        tokens.fail("`or` joins single equations only; try each other case by itself")
    return relation(Term("*", *(c.args[0] - c.args[1] for (c,) in alternatives)), "==", 0)


def _real_by_position(formulas: list[Term]) -> set[str]:
    """In log(Sum(w[i]*h, (i, 1, N))), h is real, but N counts and so stays an integer."""
    moving: set[Term] = set()
    inside: set[Term] = set()
    counting: set[Term] = set()
    for part in (part for formula in formulas for part in subterms(formula)):
        if part.head in _REAL_FUNCTIONS:
            inside |= part.free
        elif part.head == "diff":
            moving.add(part.args[1])
        elif part.head in ("sum", "call", "entry"):
            counting.update(*(arg.free for arg in part.args[1:]))
    return {variable.label for variable in moving | (inside - counting) if variable.head == "real"}
