"""Derivatives, sums, products, integrals and limits, as authors write them."""

import re
from typing import TYPE_CHECKING

from exactperc.auditing.limits import Unread
from exactperc.auditing.notation import names
from exactperc.auditing.notation.tokens import Tokens, flattened, separated, spelling
from exactperc.auditing.notation.trees import (
    INFINITY,
    ONE,
    UNSTATED,
    ZERO,
    Node,
    joined,
    make,
    minus,
    symbol,
)

if TYPE_CHECKING:
    from exactperc.auditing.notation.parser import Parser

_D = ("d", r"\partial", r"\d", r"\dd", r"\diff")
_HIGHEST_ORDER = 6


def operator(parser: "Parser") -> Node | None:
    """The operator that starts here, with what it acts on, if one does."""
    token = parser.peek()
    if at_differential(parser):
        parser.take()
        parser.differentials[-1] = names.scripted(parser)[0]
        return make("differential")
    if token.text == r"\frac" and all(part and part[0].text in _D for part in token.arguments):
        if token.arguments[1][1:] and token.arguments[1][1].text not in "+-^_":
            return _derivative(parser, *parser.take().arguments)
    elif token.text in _D and (slash := _slash(parser)):
        above = parser.tokens[parser.place : slash]
        parser.place = slash + 2
        names.scripted(parser)
        if len(above) > 1 and above[1].text == "^":
            parser.script("^")
        return _derivative(parser, above, parser.tokens[slash + 1 : parser.place])
    elif token.text in (r"\partial", r"\nabla"):
        return _subscripted(parser)
    elif token.text in (r"\sum", r"\prod"):
        return _sum(parser)
    elif token.text == r"\int":
        return _integral(parser)
    elif token.text == r"\lim":
        return _limit(parser)
    return None


def at_differential(parser: "Parser") -> bool:
    waiting = parser.differentials[-1:] == [None]
    return waiting and parser.at(*_D) and parser.peek(1).is_name and not _slash(parser)


def _slash(parser: "Parser") -> int:
    """The place of the slash in dy/dx, or 0."""
    for ahead in range(1, 12):
        text = parser.peek(ahead).text
        if text == "/" and parser.peek(ahead + 1).text == parser.peek().text:
            return parser.place + ahead if parser.peek(ahead + 2).is_name else 0
        if text in ("+", "-", "/", "", *_D):
            break
    return 0


def _derivative(parser: "Parser", above: Tokens, below: Tokens) -> Node:
    variables: list[Node] = []
    with parser.within(below):
        while parser.accept(*_D):
            if not parser.peek().is_name:
                raise Unread("a derivative is taken by something other than a symbol")
            variable, power = names.scripted(parser)
            power = parser.parse(exponent) if (exponent := parser.script("^")) else power
            variables += [variable] * _order(power)
    order = parser.parse(above[1].arguments[0]) if above[1:] and above[1].text == "^" else None
    if _order(order) != len(variables):
        raise Unread("the orders of a derivative do not agree")
    subject = above[2:] if order else above[1:]
    node = inner = parser.parse(subject) if subject else _operand(parser)
    for variable in reversed(variables):
        node = make("diff", node, variable)
    if subject and inner.head == "symbol" and parser.at("("):
        inside = parser.ahead_in_brackets()
        points = separated(inside, ",")
        usual = points[1:] or names.is_single(inside)
        if bool(usual) != parser.reading.prefers("a bracket after a derivative is the other kind"):
            parser.bracketed()
            return make("at_point", node, inner, *map(parser.parse, points))
    return node


def _order(power: Node | None) -> int:
    order = 1 if power is None else power.integer
    if not order or order > _HIGHEST_ORDER:
        raise Unread(f"only derivatives of order 1 to {_HIGHEST_ORDER} are read")
    return order


def _operand(parser: "Parser") -> Node:
    """What d/dx acts on: one bracket, or else the factors up to the next sign."""
    start, bracketed = parser.place, parser.at("(", "[", r"\{")
    if parser.at("-"):
        return parser.term()
    first = parser.factor()
    if not parser.starts_factor() and not parser.at("/", r"\cdot", r"\times"):
        return first
    if bracketed != parser.reading.prefers("a derivative reaches the other distance"):
        return first
    parser.place = start
    return parser.term()


def _subscripted(parser: "Parser") -> Node:
    sign = parser.take().text
    below, above = parser.scripts()
    if (sign == r"\nabla" and above) or (sign == r"\partial" and not below):
        raise Unread(f"this use of {sign} is not read")
    if not below:
        return make("gradient", parser.factor())
    variable, node = parser.parse(below), _operand(parser)
    if variable.head != "symbol":
        raise Unread("a derivative is taken by something other than a symbol")
    for _ in range(_order(parser.parse(above) if above else None)):
        node = make("diff", node, variable)
    return node


def evaluated(parser: "Parser", node: Node) -> Node:
    """An expression followed by a bar with x = 0, or by the two limits of an integral."""
    below, above = parser.scripts()
    *named, low = [parser.parse(side) for side in separated(below or (), "=")]
    letters = {part for part in node.walk() if part.is_letter} - {symbol("e"), symbol("pi")}
    variables = named or [*letters] if named or len(letters) == 1 else [*letters & {symbol("x")}]
    if len(variables) != 1 or variables[0].head != "symbol":
        raise Unread("it is not clear which variable takes the value")
    if not named:
        parser.reading.doubt(f"{variables[0].label} is taken for the variable")
    at_low = make("at", node, variables[0], low)
    if not above:
        return at_low
    return minus(make("at", node, variables[0], parser.parse(separated(above, "=")[-1])), at_low)


def _sum(parser: "Parser") -> Node:
    head = "sum" if parser.take().text == r"\sum" else "product"
    below, above = parser.scripts()
    high = parser.parse(above) if above else UNSTATED
    terms = [parser.term()]
    if not below or (below[0].kind == "number" and not below[1:]):
        low = parser.parse(below) if below else UNSTATED
        return make(head, terms[0], _unnamed_index(parser, terms[0], high), low, high)
    indices, low, high, left_out = _range(parser, below, high)
    while parser.at("+", "-") and _continues(parser, indices):
        terms.append(parser.term())
    node = joined("+", terms)
    if low.head == "tuple":  # over listed values
        cases = [make("at", node, indices[0], value) for value in low.args]
        return joined("+" if head == "sum" else "*", cases)
    if left_out:
        if head == "product":
            raise Unread("a product that leaves out a factor is not read")
        skipped = make("at", node, indices[0], left_out)
        return minus(make(head, node, indices[0], low, high), skipped)
    for index in reversed(indices):
        node = make(head, node, index, low, high)
    return node


def _continues(parser: "Parser", indices: list[Node]) -> bool:
    """Whether the next term belongs to the sum, as it does if it uses the index."""
    following = separated(parser.tokens[parser.place + 1 :], "+", "-")[0]
    texts = {token.text for token in flattened(following)}
    if r"\sum" in texts or not any(index.label in texts for index in indices):
        return False
    return not parser.reading.prefers("a sum ends at the next sign")


def _unnamed_index(parser: "Parser", body: Node, high: Node) -> Node:
    symbols = [node for node in body.walk() if node.head == "symbol"]
    found = {part for node in symbols for part in node.args if part.is_letter}
    found = (found or {node for node in symbols if node.label in ("i", "k", "n")}) - {high}
    if len(found) != 1:
        raise Unread("a sum does not say what it runs over")
    parser.reading.doubt("a sum does not name its index")
    return found.pop()


def _range(
    parser: "Parser", below: Tokens, high: Node
) -> tuple[list[Node], Node, Node, Node | None]:
    """The indices, their bounds, and a value that is left out."""
    relations = ("=", "<", "<=", ">", ">=", "!=", r"\in")
    signs = " ".join(token.text for token in below if token.text in relations)
    parts = separated(below, *relations)
    between = re.fullmatch("<=? <=?", signs)
    indices = [parser.parse(part) for part in separated(parts[1 if between else 0], ",")]
    if not all(index.is_letter and not index.bold for index in indices):
        raise Unread("the range of a sum is not understood")
    last, single = spelling(parts[-1]), len(indices) == 1
    if single and last in (r"\pm 1", r"\{ \pm 1 \}"):
        return indices, make("tuple", ONE, make("-", ONE)), high, None
    if single and signs == r"\in" and re.fullmatch(r"\\\{[-+\d, ]+\\\}", last):
        return (
            indices,
            make("tuple", *map(parser.parse, separated(parts[1][1:-1], ","))),
            high,
            None,
        )
    if not signs:
        return indices, UNSTATED, high, None
    bound = parser.parse(parts[-1])
    if between:
        low = parser.parse(parts[0])
        low = make("+", low, ONE) if signs.startswith("< ") else low
        return indices, low, bound if signs.endswith("=") else minus(bound, ONE), None
    if signs == "=":
        return indices, bound, high, None
    if signs == "!=" and single:
        return indices, UNSTATED, high, bound
    if signs in ("<", "<=") and single and bound.label not in ("j", "k"):
        low = ONE if parser.reading.prefers("a sum starts at 1") else ZERO
        return indices, low, bound if signs == "<=" else minus(bound, ONE), None
    if signs == ">=" and bound.head == "number":
        return indices, bound, INFINITY if high == UNSTATED else high, None
    raise Unread("the range of a sum is not understood")


def _integral(parser: "Parser") -> Node:
    parser.take()
    below, above = parser.scripts()
    if below and spelling(below) == "R_bb":
        bounds = [make("-", INFINITY), INFINITY]
    elif bool(below) != bool(above):
        raise Unread("an integral over a region is not read")
    else:
        bounds = [parser.parse(separated(bound, "=")[-1]) for bound in (below, above) if bound]
    parser.differentials.append(None)
    try:
        terms = [parser.term()]
        if terms[0].head == "differential" and parser.starts_factor():
            terms = [parser.term()]
        while parser.differentials[-1] is None and parser.at("+", "-"):
            terms.append(parser.term())
    finally:
        variable = parser.differentials.pop()
    if variable is None or not variable.is_letter or variable.bold:
        raise Unread("an integral is not over one variable")
    body = _without_differential(joined("+", terms))
    return make("integral" if bounds else "antiderivative", body, variable, *bounds)


def _without_differential(node: Node) -> Node:
    if node.head == "differential":
        return ONE
    if node.head == "*" and node.args[-1].head == "differential":
        return _without_differential(joined("*", [*node.args[:-1]]))
    return node.with_args(*map(_without_differential, node.args))


def _limit(parser: "Parser") -> Node:
    parser.take()
    below = parser.script("_") or ()
    sides = separated(below, r"\to", r"\downarrow", r"\uparrow")
    if len(sides) != 2 or not sides[1] or not (variable := parser.parse(sides[0])).is_letter:
        raise Unread("a limit does not say what tends to what")
    point, side = (
        sides[1],
        {r"\downarrow": "+", r"\uparrow": "-"}.get(below[len(sides[0])].text, ""),
    )
    if marked := re.fullmatch(r"[_^]\{([+-])\}|([+-])", spelling(point[-1:])):
        point, side = point[:-1], marked[1] or marked[2]
    terms = [parser.term()]
    while parser.at("+", "-") and r"\lim" not in spelling(parser.tokens[parser.place :]):
        terms.append(parser.term())
    return Node("limit", (joined("+", terms), variable, parser.parse(point)), side)
