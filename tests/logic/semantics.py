"""What terms mean, written from docs/trust.md in mpmath and sharing no code with the kernel.

Derivatives are central differences, limits are values very near the end, and integrals are Gauss
sums. z3 decides a quantifier over arrays or reals where it can, and otherwise it ranges over a
sample. Two more keys of an environment choose the reading:

- TOTAL: what is undefined has an arbitrary value, as it has inside a proof.
- SURE: a quantifier that a sample only failed to refute has no truth value.
"""

import math
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import product

import mpmath
from mpmath.calculus.quadrature import GaussLegendre

from tests.logic import deciding

mp = mpmath.mp.clone()
mp.dps = 130
TOLERANCE, STEP = mp.mpf(10) ** -20, mp.mpf(2) ** -90
OUTCOMES = range(8)
SAMPLES = {
    "integer": range(-4, 10),
    "real": [*OUTCOMES, -1, -0.5, 0.5, -(2**-9), 2**-9],
    "array": [lambda *i: 0, lambda *i: 1, lambda *i: sum(i) - 2, lambda *i: (-1) ** int(sum(i))],
}
TOTAL, SURE = "total", "sure"
FINE = "fine"  # within an indicator, the step of a limit must not pass for 0
SIDES = {"limit_at": (1, -1), "limit_from_above": (1,), "limit_from_below": (-1,)}


class Undefined(Exception):
    pass


def need(condition):
    if not condition:
        raise Undefined


def number(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else mp.mpf(x)


def whole(x):
    need(abs(x - mp.nint(x)) < TOLERANCE)
    return int(mp.nint(x))


def sign(x):
    return 0 if abs(x) < TOLERANCE else 1 if x > 0 else -1


def holds(formula, env):
    head, args = formula.head, formula.args
    if head == "implies":
        return not holds(args[0], env) or holds(args[1], env)
    if head == "all":
        return always(formula, env)
    if head == "converges":
        first, *others = approaching(args[0], env)
        wanted = first if args[1] is args[0] else value(args[1], env)
        return not any(sign(near - wanted) for near in (first, *others))
    gap = value(args[0], env) - value(args[1], env)
    side = int(mp.sign(gap)) * is_nonzero(gap) if FINE in env else sign(gap)
    return (
        side in {"==": [0], "!=": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1]}[head]
    )


def always(formula, env):
    variable, body = formula.args[0].args
    if variable.head != "integer" and TOTAL not in env:
        with suppress(deciding.Untranslatable):
            return deciding.is_valid(formula, env, value, holds)
    sample = list(SAMPLES[variable.head])
    if variable.head == "real":
        ends = [number(env[v]) for v in formula.free if v.head == "real"]
        sample += [(a + b) / 2 for a in ends for b in ends]
    if not all(holds(body, env | {variable: x}) for x in sample):
        return False
    need(SURE not in env or variable not in body.free or is_bounded(variable, body, env))
    return True


def is_bounded(variable, body, env):
    """Whether the body starts with a range that the sample covers."""
    if variable.head != "integer" or body.head != "implies" or body.args[1].head != "implies":
        return False
    low, high = body.args[0], body.args[1].args[0]
    if (low.head, low.args[-1], high.head, high.args[0]) != ("<=", variable, "<=", variable):
        return False
    ends = (low.args[0], high.args[1])
    return all(variable not in end.free and -4 <= value(end, env) <= 9 for end in ends)


def value(term, env):
    head, args = term.head, term.args
    if head == "number":
        return number(term.label)
    if head in ("integer", "real"):
        return number(env[term])
    if head == "indicator":
        return mp.mpf(holds(args[0], env | {FINE: True}))
    if head == "diff":
        return slope(term, env)
    if head.startswith("limit"):
        first, *others = approaching(term, env)
        need(not any(sign(near - first) for near in others))
        return first
    xs = [value(arg, env) for arg in args if arg.kind == "n"]
    if head in BINDERS:
        return BINDERS[head](function(args[0], env), *xs)
    if head == "entry":
        return number(env[args[0]](*xs))
    if head == "call":
        return call(args[0], whole(xs[0]), *xs[1:])
    operation, is_defined = OPERATIONS[head] if head in OPERATIONS else TOTAL_OPERATIONS[head]
    if is_defined(*xs):
        return operation(*xs)
    need(TOTAL in env)
    return 7 * xs[0] if head == "/" else mp.mpf(3)


def function(binder, env):
    *variables, body = binder.args
    return lambda *xs: value(body, env | dict(zip(variables, xs, strict=True)))


def indices(low, high):
    need(high - low < 500)
    return range(whole(low), whole(high) + 1)


def sign_vectors(length):
    need(0 <= length <= 8)
    for signs in product((1, -1), repeat=whole(length)):
        entries = {(place,): entry for place, entry in enumerate(signs, 1)}
        yield lambda *i, entries=entries: entries.get(tuple(map(float, i)), 0)


@cache
def gauss_nodes():
    return GaussLegendre(mp).calc_nodes(5, mp.prec)


def integral(f, a, b):
    f(a), f(b)
    middle, half = (a + b) / 2, (b - a) / 2
    return half * mp.fsum(weight * f(middle + half * node) for node, weight in gauss_nodes())


BINDERS = {
    "sum": lambda f, low, high: mp.fsum(map(f, indices(low, high))),
    "product": lambda f, low, high: mp.fprod(map(f, indices(low, high))),
    "mean": lambda f: mp.fsum(map(f, OUTCOMES)) / len(OUTCOMES),
    "labellings": lambda f, length: mp.fsum(map(f, sign_vectors(length))),
    "integral": integral,
}


def approaching(term, env):
    """A limit's function, or a derivative's difference quotient, at a few points near the end."""
    f = function(term.args[0], env)
    if term.head == "limit_at_infinity":
        offsets = (0, 1, 5) if term.args[0].args[0].head == "integer" else (0, 1, 0.37)
        return [f(far + offset) for far in (1 / STEP, 3 / STEP) for offset in offsets]
    point = value(term.args[1], env)
    shifts = [side * step for side in SIDES.get(term.head, (1, -1)) for step in (STEP, STEP / 3)]
    if term.head == "diff":
        return [(f(point + shift) - f(point)) / shift for shift in shifts]
    return [f(point + shift) for shift in shifts]


def slope(term, env):
    binder, point, *indices = term.args
    place = tuple(value(index, env) for index in indices)

    def at(shift):
        if not indices:
            return function(binder, env)(value(point, env) + shift)
        return function(binder, env)(lambda *i: number(env[point](*i)) + shift * (i == place))

    at(0)
    return (at(STEP) - at(-STEP)) / (2 * STEP)


def call(definition, n, *parameters, memo={}):  # noqa: B006
    need(0 <= n < 60)
    if (key := (definition, n, parameters)) not in memo:
        base, step = (function(binder, {}) for binder in definition.args)
        memo[key] = (
            step(lambda *ys: call(definition, n - 1, *ys), n - 1, *parameters)
            if n
            else base(*parameters)
        )
    return memo[key]


def is_nonzero(x):
    """Below the steps of a limit, and above the errors of rounding."""
    return abs(x) > STEP**4


def has_power(x, y):
    need(abs(y) < 2**100)
    return (x > 0 and is_nonzero(x)) or (y == mp.nint(y) and (y >= 0 or is_nonzero(x)))


def moderate(operation):
    return lambda x: need(abs(x) < 2**200) or operation(x)


def floor(x):
    return mp.floor(x) if is_nonzero(x - mp.nint(x)) else mp.nint(x)


# Each partial function, with where it is defined.
OPERATIONS = {
    "/": (lambda x, y: x / y, lambda x, y: is_nonzero(y)),
    "^": (lambda x, y: x**y, has_power),
    "log": (mp.log, lambda x: x > 0 and is_nonzero(x)),
    "sqrt": (mp.sqrt, lambda x: x >= 0),
    "sign": (mp.sign, is_nonzero),
    "acos": (mp.acos, lambda x: abs(x) <= 1),
}
TOTAL_OPERATIONS = {
    name: (operation, lambda *xs: True)
    for name, operation in {
        "+": lambda *xs: mp.fsum(xs),
        "*": lambda *xs: math.prod(xs),
        "-": lambda x: -x,
        "pi": lambda: +mp.pi,
        "delta": lambda x, y: mp.mpf(not is_nonzero(x - y)),
        "sigmoid": moderate(lambda x: 1 / (1 + mp.exp(-x))),
        "abs": abs,
        "floor": floor,
        "Max": max,
        "Min": min,
        **{
            name: moderate(getattr(mp, name))
            for name in ("exp", "sinh", "cosh", "tanh", "sin", "cos", "atan", "erf")
        },
    }.items()
}
