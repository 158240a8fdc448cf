"""Training, separability and the dichotomies of a point set."""

from collections.abc import Iterable
from itertools import product
from operator import mul
from typing import Any

from exactperc.geometry.dichotomies import count_dichotomies
from exactperc.geometry.separation import separate
from exactperc.networks.training import train
from exactperc.testing.suites.suite import Dice, Inputs, Suite, exactly

_ULP = 2.0**-52


def _points(X: Iterable[Iterable[float]], *, bias: bool) -> Inputs:
    return {"X": [list(map(float, row)) for row in X], "bias": bias}


def _data(X: Iterable[Iterable[float]], signs: str, *, bias: bool = True) -> Inputs:
    return _points(X, bias=bias) | {"y": [1 if sign == "+" else -1 for sign in signs]}


def _cube(n: int) -> list[tuple[int, ...]]:
    return list(product((0, 1), repeat=n))


def _draw_rows(dice: Dice, rows: int, width: int) -> list[list[int]]:
    return [[dice.sign() * dice.integer(1, 9) for _ in range(width)] for _ in range(rows)]


def _draw_points(dice: Dice) -> Inputs:
    return _points(_draw_rows(dice, dice.integer(3, 8), dice.integer(2, 4)), bias=dice.sign() > 0)


def _draw_labelled(dice: Dice) -> Inputs:
    """At capacity, so about half are separable. Both classes occur."""
    width, bias = dice.integer(2, 8), dice.sign() > 0
    X = _draw_rows(dice, 2 * (width + bias), width)
    return _points(X, bias=bias) | {"y": [1, -1, *(dice.sign() for _ in X[2:])]}


def _draw_taught(dice: Dice) -> Inputs:
    """Labelled by a teacher, with both classes and no point on its boundary."""
    while True:
        bias = dice.sign() > 0
        teacher, *X = _draw_rows(dice, dice.integer(5, 13), dice.integer(2, 4))
        offset = bias * dice.integer(-9, 9)
        fields = [sum(map(mul, teacher, row)) + offset for row in X]
        if all(fields) and min(fields) < 0 < max(fields):
            return _data(X, "".join("+-"[field < 0] for field in fields), bias=bias)


def _trained(X: Any, y: list[int], bias: bool) -> Any:
    result = train(X, y, bias=bias)
    return {"weights": list(result.weights), "bias": result.bias}


SUITES = [
    Suite(
        "perceptron-training",
        "The final {weights, bias} of Rosenblatt's rule: start at zero, visit the rows in order, "
        "and add y (x, 1) whenever y h <= 0, until a whole pass changes nothing.",
        {
            "and": ("ordinary", _data(_cube(2), "---+")),
            "majority": ("ordinary", _data(_cube(3), "---+-+++")),
            "on-the-boundary": ("zero-field", _data([[1, 0], [0, 1]], "+-", bias=False)),
            "negative-first": ("zero-field", _data([[0, 1], [1, 0]], "-+", bias=False)),
            "zero-pattern": ("degenerate", _data([[0], [1], [1]], "+--")),
            "neighbours": ("slow", _data([[30], [31]], "-+")),
        },
        _draw_taught,
        _trained,
        exactly,
    ),
    Suite(
        "separability",
        "Whether some weights, with a bias if `bias`, give y h > 0 on every row.",
        {
            "and": ("ordinary", _data(_cube(2), "---+")),
            "xor": ("ordinary", _data(_cube(2), "-++-")),
            "needs-a-bias": ("ordinary", _data([[1], [2]], "-+", bias=False)),
            "both-labels": ("degenerate", _data([[1, 2], [3, 1], [1, 2]], "++-")),
            "zero-pattern": ("degenerate", _data([[0, 0], [1, 1]], "-+", bias=False)),
            "touching": ("degenerate", _data([[0, 0], [2, 2], [1, 1], [2, 0]], "++--")),
            "nearly-touching": (
                "nearly-degenerate",
                _data([[0, 0], [2, 2], [1 + _ULP, 1], [2, 0]], "++--"),
            ),
            "neighbours": ("slow", _data([[0], [1000], [1001]], "--+")),
            "timestamps": ("scale", _data([[1_700_000_000], [1_700_000_001]], "-+")),
            "billionth": ("scale", _data([[0], [1e-9]], "-+")),
            "far-scales": ("scale", _data([[1e-30, 1e30], [-1e-30, 1e30]], "+-", bias=False)),
        },
        _draw_labelled,
        lambda X, y, bias: separate(X, y, bias=bias).separable,
        exactly,
    ),
    Suite(
        "dichotomy-count",
        "How many labellings of the rows of X are strictly separable, with a bias if `bias`.",
        {
            "three-in-the-plane": ("ordinary", _points([[1, 0], [0, 1], [1, 1]], bias=False)),
            "square": ("ordinary", _points(_cube(2), bias=True)),
            "one-point": ("edge", _points([[2]], bias=False)),
            "cube": ("degenerate", _points(_cube(3), bias=True)),
            "corners": ("degenerate", _points(_cube(3)[1:], bias=False)),
            "zero-pattern": ("degenerate", _points(_cube(2), bias=False)),
            "repeated": ("degenerate", _points([[1, 2], [1, 2], [-2, -4], [0, 1]], bias=False)),
            "binary-tenths": (
                "nearly-degenerate",
                _points([[0.1, 0.3], [0.3, 0.9], [0.7, 2.1]], bias=False),
            ),
            "one-ulp-apart": ("nearly-degenerate", _points([[1, 1], [1, 1 + _ULP]], bias=False)),
            "timestamps": ("scale", _points([[1_700_000_000 + n] for n in range(4)], bias=True)),
        },
        _draw_points,
        count_dichotomies,
        exactly,
    ),
]
