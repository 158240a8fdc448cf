"""Where a term is defined, and where it is differentiable."""

from collections.abc import Iterator

from exactperc.kernel.logic.convergence import eventually
from exactperc.kernel.logic.substitution import applied, fresh, opened, substitute
from exactperc.kernel.logic.terms import (
    FUNCTIONS,
    LIMITS,
    NEGATION,
    VARIABLES,
    Term,
    between,
    is_integer,
    relation,
    statement,
)
from exactperc.kernel.rejection import Rejected, require

# Continuous wherever they are defined.
_CONTINUOUS = ("+", "-", "*", "/", "^", "Max", "Min", *(f for f in FUNCTIONS if f != "floor"))
_ALWAYS_DEFINED = (
    *("number", "pi", *VARIABLES, *NEGATION, "+", "-", "*", "delta", "indicator", "floor"),
    *("exp", "sinh", "cosh", "tanh", "sigmoid", "sin", "cos", "atan", "erf"),
)
# Of the other heads, the positions of the arguments that a derivative can pass through.
_MAY_MOVE = {"sum": (0,), "product": (0,), "diff": (0, 1), "integral": (1, 2)}


def conditions(term: Term) -> list[Term]:
    """Formulas which, if true, make every part of the term or formula defined."""
    return list(dict.fromkeys(_conditions(term, (), None)))


def _conditions(term: Term, moving: tuple[Term, ...], defining: Term | None) -> Iterator[Term]:
    """`moving` holds the variables of the derivatives that enclose the term, and `defining` is
    the definition of which it is a line, if any."""
    head, args = term.head, term.args
    moving = () if term.free.isdisjoint(moving) else moving

    def within(part: Term, *also_moving: Term) -> Iterator[Term]:
        return _conditions(part, (*moving, *also_moving), defining)

    def inside() -> tuple[Term, Term]:
        return opened(args[0], term.free.union(moving))

    if head == "implies":
        yield from within(args[0])
        yield from (Term("implies", args[0], needed) for needed in within(args[1]))
        return
    if head == "converges":
        yield from _around(args[0], defining)
        yield from within(args[1]) if args[1] is not args[0] else ()
        return
    if head not in (*_CONTINUOUS, "entry"):
        fixed = [arg for i, arg in enumerate(args) if i not in _MAY_MOVE.get(head, ())]
        reason = f"no rule differentiates {args[0].label if head == 'call' else head} here"
        require(all(arg.free.isdisjoint(moving) for arg in fixed), reason)
    for arg in args:
        if arg.kind in ("n", "f"):
            yield from within(arg)
    match head:
        case "entry":
            if any(not index.free.isdisjoint(moving) for index in args[1:]):
                require(len(moving) == 1, "an array can be differentiated once by its index")
                slope = slope_in_index(term, moving[0])
                yield Term("converges", slope, slope)
        case "call":
            yield from _of_call(term, defining)
        case "sum" | "product" | "labellings" | "mean" | "all":
            require(all(map(is_integer, args[1:])), "the bounds of a sum must be integers")
            index, body = inside()
            bounds = between(args[1], index, args[2]) if head in ("sum", "product") else []
            yield from (statement([index], bounds, needed) for needed in within(body))
            yield from [relation(args[1], ">=", 0)] if head == "labellings" else ()
        case "integral":
            t, body = inside()
            _require_continuous(body, t)
            # To differentiate by a bound, we ask for a smooth integrand.
            for needed in within(body, t) if moving else within(body):
                yield statement([t], between(args[1], t, args[2]), needed)
                yield statement([t], between(args[2], t, args[1]), needed)
        case "diff":
            variable, body = inside()
            yield from (
                substitute(needed, {variable: args[1]}) for needed in within(body, variable)
            )
        case _ if head in LIMITS:
            yield from _around(term, defining)
            yield Term("converges", term, term)
        case _ if head not in _ALWAYS_DEFINED:
            yield from _of_function(term, smooth=bool(moving))


def _of_function(term: Term, *, smooth: bool) -> list[Term]:
    """Where a function is defined; if `smooth`, an open set on which it has every derivative."""
    at_least = ">" if smooth else ">="
    match term.head, term.args:
        case "/", (_, divisor):
            return [relation(divisor, "!=", 0)]
        case "^", (base, exponent) if not is_integer(exponent):
            return [relation(base, ">", 0)]
        case "^", (base, exponent):
            natural = exponent.head == "number" and exponent.label >= 0
            invertible = Term("implies", relation(exponent, "<", 0), relation(base, "!=", 0))
            return [] if natural else [invertible]
        case "log", (x,):
            return [relation(x, ">", 0)]
        case "sqrt", (x,):
            return [relation(x, at_least, 0)]
        case "acos", (x,):
            return [relation(x, at_least, -1), relation(1, at_least, x)]
        case "sign", (x,):
            return [relation(x, "!=", 0)]
        case "abs", (x,):
            return [relation(x, "!=", 0)] if smooth else []
        case "Max" | "Min", (x, y):
            return [relation(x, "!=", y)] if smooth else []
    raise Rejected(f"it is not known where {term.head} is defined")


def _of_call(call: Term, defining: Term | None) -> Iterator[Term]:
    """A defined function needs a natural number, and both lines of its definition defined."""
    definition, *arguments = call.args
    base, step = definition.args
    previous, n, *parameters, following = step.args
    for parameter, argument in zip([n, *parameters], arguments, strict=True):
        whole = parameter.head == "real" or is_integer(argument)
        require(whole, f"{definition.label} needs an integer for {parameter.label}")
    yield relation(arguments[0], ">=", 0)
    if definition is not defining:
        for needed in _conditions(applied(base, *parameters), (), definition):
            yield statement(parameters, [], needed)
        at_n = Term("bind", *parameters, Term("call", definition, n, *parameters))
        for needed in _conditions(substitute(following, {previous: at_n}), (), definition):
            yield statement([n, *parameters], [relation(n, ">=", 0)], needed)


def _around(term: Term, defining: Term | None) -> Iterator[Term]:
    """The function of a limit or a derivative is defined near its point; a derivative's, at it."""
    function, *point = term.args
    limit = Term("limit_at", *term.args) if term.head == "diff" else term
    x, body = opened(function, term.free)
    for part in [*point, applied(function, *point)] if term.head == "diff" else point:
        yield from _conditions(part, (), defining)
    yield from (eventually(limit, x, needed) for needed in _conditions(body, (), defining))


def _require_continuous(term: Term, t: Term) -> None:
    if t in term.free and term is not t:
        # A bound of a sum is an integer, so it could hold t only under a floor or an indicator.
        continuous = term.head in (*_CONTINUOUS, "sum", "product", "integral", "bind")
        require(continuous, f"an integrand must be continuous, which {term.head} need not be")
        for arg in term.args:
            _require_continuous(arg, t)


def slope_in_index(entry: Term, variable: Term) -> Term:
    """The derivative of an array, as a function of the one index that the variable moves."""
    moved = [i for i, arg in enumerate(entry.args) if variable in arg.free]
    require(len(moved) == 1, "an array can be differentiated by one index only")
    place, u = moved[0], fresh(Term("real", label="u"), entry.free)
    function = Term("bind", u, Term("entry", *entry.args[:place], u, *entry.args[place + 1 :]))
    return Term("diff", function, entry.args[place])
