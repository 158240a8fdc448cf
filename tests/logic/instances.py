"""Concrete values that meet a statement's premises."""

import math
from contextlib import suppress
from fractions import Fraction

from exactperc.kernel.logic.terms import parts_of
from tests.logic.semantics import Undefined, holds, mp

REALS = [Fraction(n, 2) for n in range(-5, 7)] + [0, 1, 1, -1, Fraction(1, 8)]


def random_array(draw):
    coefficients = [draw.randint(-3, 3) for _ in range(4)]
    offset = draw.choice([0, 1, -2, 3])
    return lambda *i: (
        offset
        + sum(
            c * x ** (1 + n % 2) for n, (c, x) in enumerate(zip(coefficients, i * 2, strict=False))
        )
    )


def independent_signs(s, i):
    return i + (-1) ** (int(s) >> max(int(i) - 1, 0) & 1)


def cover_table(P, N):
    return 2 * sum(math.comb(max(int(P) - 1, 0), k) for k in range(int(N)))


def perceptron(t, i):
    """The weights after t updates by the patterns (1, 0, 0), (0, 1, 0), (0, 0, 1)."""
    return int(1 <= i <= t)


ZEROS = {"f": lambda *i: 0, "w": lambda *i: 0}
TRAINING = {
    "w": perceptron,
    "x": lambda s, i: int(i == s + 1),
    "u": lambda i: Fraction(2 if i < 3 else 1, 3),
    "N": 3,
    "gamma": Fraction(1, 3),
}
# Premises such as "the inputs are uncorrelated" are never met by chance.
SPECIAL = [
    {},
    ZEROS,
    {"f": lambda t: t * t, "g": lambda t: t * t},
    {"f": lambda t: int(t > 9)},
    {"f": lambda t: t * t, "g": lambda t: 2 * t},
    {"x": mp.pi / 2},
    {"D": cover_table},
    {"x": independent_signs},
    {"x": independent_signs, "w": lambda i: (-1) ** int(i)},
    {"x": lambda s, i: independent_signs(s, i) - i},
    {"x": lambda j, i: (i == j) * j},
    {"w": lambda i: 3, "b": -1},
    {"alpha": 3, "N": 2, "P": 6},
    {"alpha": 1, "N": 3, "P": 3},
    {"K": 2, "p": 7, "q": 3},
    TRAINING,
]


def instance(formula, draw, tries=3000):
    """Values at which the premises hold, and whether the conclusion does; None if none is found."""
    variables, premises, conclusion = parts_of(formula)
    names = {variable.label for variable in variables}
    fitting = [
        special
        for special in SPECIAL
        if names >= set(special) or special is ZEROS or special is TRAINING
    ]
    for _ in range(tries if variables else 1):
        special = draw.choice(fitting)
        env = {
            v: special.get(v.label)
            or (
                random_array(draw)
                if v.head == "array"
                else draw.randint(-2, 5)
                if v.head == "integer"
                else draw.choice(REALS)
            )
            for v in variables
        }
        with suppress(Undefined, TypeError):  # a special value may have the wrong sort or arity
            if all(holds(premise, env) for premise in sorted(premises, key=lambda p: p.size)):
                return env, holds(conclusion, env)
    return None
