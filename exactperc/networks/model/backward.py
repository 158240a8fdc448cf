"""The chain rule, written once: from a model's equations to the equations of its backward pass."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from exactperc.networks.model.equations import Equation, Model
from exactperc.networks.model.expressions import (
    ONE,
    ZERO,
    Expression,
    Indices,
    entry,
    put,
    take,
    total,
    union,
    without,
)
from exactperc.networks.model.functions import FUNCTIONS, HALF, Form

GRADIENT = "grad_"  # grad_h is the derivative of the loss by h

Program = Mapping[str, Equation]


class Route(NamedTuple):
    """One place at which an equation reads an array, and that place's share of its gradient."""

    through: Equation
    to: Expression
    share: Expression


class Visit(NamedTuple):
    """The chain rule at one part of an equation, which stands once at each place in `scope`."""

    part: Expression
    scope: Indices
    arriving: Expression  # the gradient at each of those places
    gathered: Expression  # the same, summed over the indices that the part does not have


def routes(
    equations: Sequence[Equation], variables: Collection[str], form: Form
) -> dict[str, list[Route]]:
    """From the last equation back, the routes into each array between it and the variables."""
    moving, found = moved_by(equations, variables), defaultdict(list)
    for equation in reversed(equations):
        if equation is equations[-1] or equation.name in found:
            g = seed(equation, equations)
            for part, _, _, share in pull(equation.body, g, equation.indices, moving, form):
                if part.op == "entry":
                    found[part.label].append(Route(equation, part, share))
    return dict(found)


def moved_by(equations: Sequence[Equation], variables: Collection[str]) -> set[str]:
    moving = set(variables)
    for equation in equations:
        if not moving.isdisjoint(equation.body.arrays):
            moving.add(equation.name)
    return moving


def seed(equation: Equation, equations: Sequence[Equation]) -> Expression:
    """The gradient of an equation's left side. That of the loss is 1."""
    is_loss = equation is equations[-1] and not equation.indices
    return ONE if is_loss else entry(GRADIENT + equation.name, equation.indices)


def pull(
    part: Expression, g: Expression, scope: Indices, moving: Collection[str], form: Form
) -> Iterator[Visit]:
    """Hand the gradient g of a part down to the entries in it."""
    if g is ZERO or not any(name in moving for name in part.arrays):
        return
    gathered = total(g, *without(scope, part.free))
    yield Visit(part, scope, g, gathered)
    if part.op == "entry":
        return
    inner = without(part.free, part.indices) + part.indices
    if part.op in ("take", "put"):
        inner = part.label.source if part.op == "take" else part.label.target
    for arg, share in zip(part.args, _shares(part, gathered, form), strict=False):
        yield from pull(arg, share, inner, moving, form)


def _shares(part: Expression, g: Expression, form: Form) -> tuple[Expression, ...]:
    first, last = part.args[0], part.args[-1]
    match part.op:
        case "+" | "sum":
            return g, g
        case "-":
            return g, -g
        case "*":
            return g * last, g * first
        case "/":
            return g / last, -(g * part / last)
        case "^" if part.label.denominator > 1 and form == "definition":  # as the kernel has them
            return (g / (2 * part) if part.label == HALF else g * (part.label * part / first),)
        case "^":
            return (g * (part.label * first ** (part.label - 1)),)
        case "take":
            return (put(g, part.label),)
        case "put":
            return (take(g, part.label),)
        case "call" if slope := FUNCTIONS[part.label].slope:
            slope = (form == "stable" and FUNCTIONS[part.label].stable_slope) or slope
            return (slope(g, *part.args, *part.indices) if part.indices else g * slope(*part.args),)
    raise NotImplementedError(f"no rule differentiates {part.op} {part.label}")


def program(model: Model, form: Form) -> Program:
    """The forward and the backward pass, in basic functions only, ready to be evaluated."""
    variables = tuple((name, model.given[name]) for name in model.named("parameter", "input"))
    return _program(tuple(model.equations.values()), variables, form)


@lru_cache(maxsize=16)
def _program(
    forward: tuple[Equation, ...], variables: tuple[tuple[str, Indices], ...], form: Form
) -> Program:
    found, equations = routes(forward, dict(variables), form), list(forward)
    for name, indices in [*variables, *(equation[:2] for equation in forward[:-1])]:
        # Each route keeps the indices of its own equation, and so shares that one's values.
        shares = [
            Equation(f"{GRADIENT}{name}, route {number}", route.to.indices, route.share)
            for number, route in enumerate(found.get(name, []), 1)
        ]
        if len(shares) == 1:
            equations.append(shares[0]._replace(name=GRADIENT + name))
        else:
            whole = _added([entry(share.name, indices) for share in shares])
            equations += [*shares, Equation(GRADIENT + name, indices, whole)]
    done: dict[Expression, Expression] = {}
    return {e.name: e._replace(body=expanded(e.body, form, done)) for e in equations}


def _added(terms: list[Expression]) -> Expression:
    """In halves, to keep the nesting shallow."""
    if len(terms) < 2:
        return terms[0] if terms else ZERO
    return _added(terms[: len(terms) // 2]) + _added(terms[len(terms) // 2 :])


def expanded(part: Expression, form: Form, done: dict[Expression, Expression]) -> Expression:
    """The expression with each function replaced by its formula, if it has one in this form."""
    if part not in done:
        if part.op == "call" and (formula := FUNCTIONS[part.label].formula(form)):
            done[part] = expanded(formula(*part.args, *part.indices), form, done)
        else:
            new = part.with_args(*(expanded(arg, form, done) for arg in part.args))
            regroup = new.op == "sum" and form != "definition"
            done[part] = _regrouped(new.args[0], new.indices) if regroup else new
    return done[part]


def _regrouped(body: Expression, summed: Indices) -> Expression:
    """A sum of products, arranged as products of matrices with no larger array between them."""
    factors, outside = [], ONE
    for factor in _factors(body) if _is_outer(body) or any(map(_is_outer, body.args)) else [body]:
        if set(factor.free).isdisjoint(summed):
            outside *= factor
        else:
            factors.append(factor)
    while len(factors) > 2:
        a, b = min(combinations(factors, 2), key=lambda pair: len((pair[0] * pair[1]).free))
        factors.remove(a)
        factors.remove(b)
        elsewhere = union(*(factor.free for factor in factors))
        finished = tuple(i for i in without(summed, elsewhere) if i in (a * b).free)
        factors.append(total(a * b, *finished))
        summed = without(summed, finished)
    first, second, *_ = *factors, ONE, ONE
    return total(first * second, *summed) * outside


def _is_outer(part: Expression) -> bool:
    """Whether a product has more axes than any of its factors."""
    if part.op not in ("*", "/"):
        return False
    return all(len(arg.free) < len(part.free) or _is_outer(arg) for arg in part.args)


def _factors(part: Expression) -> list[Expression]:
    if part.op not in ("*", "/"):
        return [part]
    first, second = part.args[0], part.args[1] if part.op == "*" else 1 / part.args[1]
    return [f for arg in (first, second) for f in (_factors(arg) if _is_outer(arg) else [arg])]
