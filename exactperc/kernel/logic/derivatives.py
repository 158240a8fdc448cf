"""Differentiation by the sum, product and chain rules. It holds where `conditions` hold."""

from exactperc.kernel.logic.axioms import SLOPES, x
from exactperc.kernel.logic.substitution import opened, substitute
from exactperc.kernel.logic.terms import ONE, ZERO, Term, is_integer
from exactperc.kernel.rejection import Rejected, require


def derivative(term: Term, used: set[str]) -> Term:
    """The value of a `diff` term. The names of the table's rows that it takes go into `used`."""
    function, point, *indices = term.args
    variable, body = opened(function, term.free)
    return substitute(_slope(body, variable, indices, used), {variable: point})


def _slope(term: Term, variable: Term, indices: list[Term], used: set[str]) -> Term:
    def slope(part: Term) -> Term:
        return _slope(part, variable, indices, used)

    head, args = term.head, term.args
    if variable not in term.free:
        return ZERO
    match head:
        case "real":
            return ONE
        case "entry":
            require(len(args) - 1 == len(indices), "wrong number of indices")
            deltas = (Term("delta", *pair) for pair in zip(args[1:], indices, strict=True))
            return Term("*", ONE, *deltas)
        case "+" | "-":
            return Term(head, *map(slope, args))
        case "*":
            return Term(
                "+",
                *(Term("*", *args[:i], slope(arg), *args[i + 1 :]) for i, arg in enumerate(args)),
            )
        case "/":
            return (slope(args[0]) - term * slope(args[1])) / args[1]
        case "^" if is_integer(args[1]):
            return args[1] * args[0] ** (args[1] - 1) * slope(args[0])
        case "^":
            return term * slope(args[1] * Term("log", args[0]))
        case "sum":
            index, body = opened(args[0], term.free.union(*(i.free for i in indices)))
            return Term("sum", Term("bind", index, slope(body)), *args[1:])
        case "diff":
            return slope(derivative(term, used))
        case _ if head in SLOPES:
            used.add(f"{head}_derivative")
            return substitute(SLOPES[head], {x: args[0]}) * slope(args[0])
    raise Rejected(f"no rule differentiates {head}")
