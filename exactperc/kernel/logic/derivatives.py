"""Differentiation by the sum, product and chain rules. It holds where `conditions` hold."""

from exactperc.kernel.logic.axioms import EXTREMES, SLOPES, x, y
from exactperc.kernel.logic.domain import slope_in_index
from exactperc.kernel.logic.substitution import applied, opened, substitute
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
        case "entry" if any(variable in index.free for index in args[1:]):
            outer = slope_in_index(term, variable)
            return outer * slope(outer.args[1])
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
        case "Max" | "Min":
            used.add(f"{head}_definition")
            return slope(substitute(EXTREMES[head], {x: args[0], y: args[1]}))
        case "sum" | "product":
            function, low, high = args
            index, body = opened(function, term.free.union(*(i.free for i in indices)))
            summand = slope(body)
            if head == "product":
                before = Term("product", function, low, index - 1)
                summand = Term("*", before, summand, Term("product", function, index + 1, high))
            return Term("sum", Term("bind", index, summand), low, high)
        case "integral" if variable not in args[0].free:
            function, low, high = args
            return applied(function, high) * slope(high) - applied(function, low) * slope(low)
        case "diff":
            return slope(derivative(term, used))
        case _ if head in SLOPES:
            used.add(f"{head}_derivative")
            return substitute(SLOPES[head], {x: args[0]}) * slope(args[0])
    raise Rejected(f"no rule differentiates {head}")
