"""What it means for a limit or a derivative to exist: the usual statement with epsilon."""

from exactperc.kernel.logic.substitution import applied, fresh, opened
from exactperc.kernel.logic.terms import ZERO, Term, exists, relation, statement
from exactperc.kernel.rejection import Rejected


def within_epsilon(term: Term, value: Term) -> Term:
    """For every epsilon > 0, the function is eventually within epsilon of the value."""
    limit = _difference_quotient(*term.args) if term.head == "diff" else term
    x, body = opened(limit.args[0], limit.free | value.free)
    epsilon = fresh(Term("real", label="epsilon"), {x, *limit.free, *value.free})
    close = relation(Term("abs", body - value), "<", epsilon)
    return statement([epsilon], [relation(epsilon, ">", 0)], eventually(limit, x, close))


def eventually(limit: Term, x: Term, formula: Term) -> Term:
    """The formula holds once x, which the limit does not mention, is near enough to its end."""
    d = fresh(Term("real", label="d"), {x, *limit.free, *formula.free})
    return exists([d], [relation(d, ">", 0), statement([x], _near(limit, x, d), formula)])


def _near(limit: Term, x: Term, d: Term) -> list[Term]:
    point = limit.args[-1]
    match limit.head:
        case "limit_at_infinity":
            return [relation(x, ">", d)]
        case "limit_from_above":
            return [relation(point, "<", x), relation(x, "<", point + d)]
        case "limit_from_below":
            return [relation(point - d, "<", x), relation(x, "<", point)]
        case "limit_at":
            return [
                relation(point - d, "<", x),
                relation(x, "<", point + d),
                relation(x, "!=", point),
            ]
    raise Rejected("not a limit")


def _difference_quotient(function: Term, point: Term) -> Term:
    t = fresh(Term("real", label="t"), function.free | point.free)
    quotient = (applied(function, point + t) - applied(function, point)) / t
    return Term("limit_at", Term("bind", t, quotient), ZERO)
