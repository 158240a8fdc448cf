"""A model's expressions as the kernel's terms, with each function replaced by its definition."""

from collections.abc import Mapping

from exactperc.kernel.logic.substitution import fresh
from exactperc.kernel.logic.terms import FUNCTIONS, ONE, PI, Term, between, lift, statement
from exactperc.networks.model.backward import expanded
from exactperc.networks.model.expressions import Expression, Index, Indices
from exactperc.networks.model.functions import HALF

Range = tuple[Term, Term]  # an index, and the bound to which it runs from 1


def variable(index: Index) -> Term:
    return Term("integer", label=index.name)


def bound(index: Index) -> Term:
    return Term("integer", label=index.size) if isinstance(index.size, str) else lift(index.size)


def ranges(indices: Indices) -> list[Range]:
    return [(variable(index), bound(index)) for index in indices]


def within(over: list[Range]) -> list[Term]:
    return [formula for index, high in over for formula in between(1, index, high)]


def for_all(over: list[Range], formula: Term) -> Term:
    return statement([index for index, _ in over], within(over), formula)


def derivative_by(moved: Term, term: Term) -> Term:
    """The derivative of a term by a real or by an entry."""
    place = moved.args or (moved,)
    return Term("diff", Term("bind", place[0], term), *place)


def summed(body: Term, over: list[Range]) -> Term:
    """The first range is the outermost."""
    for index, high in reversed(over):
        body = Term("sum", Term("bind", index, body), ONE, high)
    return body


def to_term(part: Expression, places: Mapping[Index, Term] | None = None) -> Term:
    """A free index stands at its place in `places`, or else under its own name."""
    own = {index: variable(index) for index in part.free}
    return _term(expanded(part, "definition", {}), own | dict(places or {}))


def _term(part: Expression, places: dict[Index, Term]) -> Term:
    if part.op == "sum":
        inner = dict(places)
        for index in part.indices:
            inner[index] = fresh(variable(index), inner.values())
        body, over = _term(part.args[0], inner), [(inner[i], bound(i)) for i in part.indices]
        return -summed(body.args[0], over) if body.head == "-" else summed(body, over)
    args = [_term(arg, places) for arg in part.args]
    match part.op:
        case "number":
            return lift(part.label)
        case "size":
            return Term("integer", label=part.label)
        case "entry" if part.indices:
            return Term(
                "entry", Term("array", label=part.label), *(places[i] for i in part.indices)
            )
        case "entry":
            return Term("real", label=part.label)
        case "*" if args[0] is lift(-1):
            return _negative(args[1])
        case "*":
            return _product(*args)
        case "+" | "/":
            return Term(part.op, *args)
        case "-":
            return args[0] + _negative(args[1])
        case "^":
            return Term("sqrt", *args) if part.label == HALF else args[0] ** lift(part.label)
        case "call" if part.label == "pi":
            return PI
        case "call" if (
            head := "sign" if part.label == "slope_of_abs" else part.label
        ) in FUNCTIONS:
            return Term(head, *args)
    raise NotImplementedError(f"the kernel has no term for {part.op} {part.label}")


def _product(left: Term, right: Term) -> Term:
    """Flat, with any minus sign in front, as a reader would write it."""
    if left.head == "-":
        return _negative(_product(left.args[0], right))
    if right.head == "-":
        return _negative(_product(left, right.args[0]))
    return Term(
        "*", *(f for arg in (left, right) for f in (arg.args if arg.head == "*" else [arg]))
    )


def _negative(term: Term) -> Term:
    return term.args[0] if term.head == "-" else -term
