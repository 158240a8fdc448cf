"""What terms mean, written from docs/trust.md in mpmath and sharing no code with the kernel.

Derivatives are central differences, and an inner quantifier ranges over a sample.
"""

import math
from fractions import Fraction

import mpmath

mp = mpmath.mp.clone()
mp.dps = 130
TOLERANCE, STEP = mp.mpf(10) ** -20, mp.mpf(2) ** -90
OUTCOMES = range(8)
SAMPLES = {"integer": range(-4, 10), "real": [*OUTCOMES, -1, -0.5, 0.5, -(2**-9), 2**-9]}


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
        variable, body = args[0].args
        return all(holds(body, env | {variable: x}) for x in SAMPLES[variable.head])
    side = sign(value(args[0], env) - value(args[1], env))
    return (
        side in {"==": [0], "!=": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1]}[head]
    )


def value(term, env):
    head, args = term.head, term.args
    if head == "number":
        return number(term.label)
    if head in ("integer", "real"):
        return number(env[term])
    if head in ("sum", "mean"):
        low, high = (value(bound, env) for bound in args[1:]) if args[1:] else (0, 7)
        terms = [function(args[0], env)(k) for k in range(whole(low), whole(high) + 1)]
        return mp.fsum(terms) / (len(OUTCOMES) if head == "mean" else 1)
    if head == "diff":
        return slope(term, env)
    xs = [value(arg, env) for arg in args if arg.kind == "n"]
    if head == "entry":
        return number(env[args[0]](*xs))
    if head == "call":
        return call(args[0], whole(xs[0]), *xs[1:])
    return OPERATIONS[head](*xs)


def function(binder, env):
    *variables, body = binder.args
    return lambda *xs: value(body, env | dict(zip(variables, xs, strict=True)))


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


def power(x, y):
    need(sign(x) > 0 or (y == mp.nint(y) and (y >= 0 or sign(x))))
    return x**y


def guarded(operation, condition):
    return lambda *xs: need(condition(*xs)) or operation(*xs)


OPERATIONS = {
    "+": lambda *xs: mp.fsum(xs),
    "*": lambda *xs: math.prod(xs),
    "-": lambda x: -x,
    "/": guarded(lambda x, y: x / y, lambda x, y: sign(y)),
    "^": power,
    "delta": lambda x, y: mp.mpf(not sign(x - y)),
    "log": guarded(mp.log, lambda x: x > 0),
    "sqrt": guarded(mp.sqrt, lambda x: x >= 0),
    "sign": guarded(mp.sign, sign),
    "sigmoid": lambda x: 1 / (1 + mp.exp(-x)),
    "abs": abs,
    **{name: getattr(mp, name) for name in ("exp", "sinh", "cosh", "tanh")},
}
