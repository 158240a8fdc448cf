"""The standard functions, in terms of those that `claim` has."""

from collections.abc import Callable

from exactperc.auditing.limits import Unread
from exactperc.auditing.notation.trees import ONE, TWO, ZERO, Node, function, make, minus

_SAME = {
    **dict.fromkeys(("exp", "log", "sqrt", "abs", "sign", "sigmoid", "factorial"), 1),
    **dict.fromkeys(("sinh", "cosh", "tanh", "sin", "cos", "acos", "atan", "erf", "erfc"), 1),
    **dict.fromkeys(("binomial", "delta", "C"), 2),
}
PI, EULER = Node("constant", label="pi"), Node("constant", label="exp(1)")
_WRITTEN_OUT: dict[str, Callable[[Node], Node]] = {
    "ln": lambda x: function("log", x),
    "tan": lambda x: make("/", function("sin", x), function("cos", x)),
    "cot": lambda x: make("/", function("cos", x), function("sin", x)),
    "sec": lambda x: make("/", ONE, function("cos", x)),
    "csc": lambda x: make("/", ONE, function("sin", x)),
    "sech": lambda x: make("/", ONE, function("cosh", x)),
    "coth": lambda x: make("/", ONE, function("tanh", x)),
    "asin": lambda x: minus(make("/", PI, TWO), function("acos", x)),
    "atanh": lambda x: make("/", function("log", make("/", make("+", ONE, x), minus(ONE, x))), TWO),
    "relu": lambda x: function("Max", ZERO, x),
    "softplus": lambda x: function("log", make("+", ONE, function("exp", x))),
    "logit": lambda x: function("log", make("/", x, minus(ONE, x))),
}


def applied(name: str, *arguments: Node) -> Node:
    if _SAME.get(name) == len(arguments):
        return function(name, *arguments)
    if name in ("max", "min") and arguments[1:]:
        rest = applied(name, *arguments[1:]) if arguments[2:] else arguments[1]
        return function(name.title(), arguments[0], rest)
    if name in _WRITTEN_OUT and len(arguments) == 1:
        return _WRITTEN_OUT[name](*arguments)
    raise Unread(f"{name} of {len(arguments)} argument(s) is not read")
