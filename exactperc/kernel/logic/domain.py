"""Where a term is defined, and where it is differentiable."""

from collections.abc import Iterator

from exactperc.kernel.logic.substitution import opened, substitute
from exactperc.kernel.logic.terms import FUNCTIONS, Term, is_integer, relation, statement
from exactperc.kernel.rejection import require

_SMOOTH = ("real", "+", "-", "*", "/", "^", *FUNCTIONS)


def conditions(term: Term) -> list[Term]:
    """Formulas which, if true, make every part of the term or formula defined."""
    return list(dict.fromkeys(_conditions(term, frozenset())))


def _conditions(term: Term, moving: frozenset[Term]) -> Iterator[Term]:
    """`moving` holds the variables of the derivatives that enclose the term."""
    head, args = term.head, term.args
    moves = not moving.isdisjoint(term.free)
    if head == "implies":
        yield from _conditions(args[0], moving)
        yield from (Term("implies", args[0], c) for c in _conditions(args[1], moving))
        return
    if head not in _SMOOTH:
        # Only an array's entries, a summand and a derivative's function and point may move.
        fixed = args[{"entry": 1, "sum": 1, "diff": 2}.get(head, 0) :]
        require(
            all(moving.isdisjoint(arg.free) for arg in fixed),
            "an index, a bound, an expectation or a defined function cannot be differentiated",
        )
    for arg in args:
        if arg.kind in "nf":
            yield from _conditions(arg, moving)
    match head:
        case "/":
            yield relation(args[1], "!=", 0)
        case "log":
            yield relation(args[0], ">", 0)
        case "sqrt":
            yield relation(args[0], ">" if moves else ">=", 0)
        case "sign" | "abs" if head == "sign" or moves:
            yield relation(args[0], "!=", 0)
        case "^" if not is_integer(args[1]):
            yield relation(args[0], ">", 0)
        case "^" if args[1].head != "number" or args[1].label < 0:
            yield Term("implies", relation(args[1], "<", 0), relation(args[0], "!=", 0))
        case "call":
            parameters = args[0].args[1].args[1:-1]
            for parameter, arg in zip(parameters, args[1:], strict=True):
                whole = parameter.head == "real" or is_integer(arg)
                require(whole, f"{args[0].label} needs an integer for {parameter.label}")
            yield relation(args[1], ">=", 0)
        case "sum" | "mean" | "all":
            require(all(map(is_integer, args[1:])), "the bounds of a sum must be integers")
            index, body = opened(args[0], term.free | moving)
            inside = (
                [relation(args[1], "<=", index), relation(index, "<=", args[2])] if args[1:] else []
            )
            yield from (statement([index], inside, c) for c in _conditions(body, moving))
        case "diff":
            variable, body = opened(args[0], term.free | moving)
            for condition in _conditions(body, moving | {variable}):
                yield substitute(condition, {variable: args[1]})
