"""Terms: one immutable tree for numbers, formulas and definitions, well formed by construction."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from threading import Lock
from typing import Any, NoReturn
from weakref import WeakValueDictionary

from exactperc.kernel.logic import effort
from exactperc.kernel.rejection import require

Rational = int | Fraction

VARIABLES = ("integer", "real", "array")
FUNCTIONS = (
    *("exp", "log", "sinh", "cosh", "tanh", "sigmoid", "sqrt", "abs", "sign"),
    *("sin", "cos", "atan", "acos", "erf", "floor"),
)
LIMITS = ("limit_at_infinity", "limit_at", "limit_from_above", "limit_from_below")
NEGATION = {"==": "!=", "!=": "==", "<=": ">", ">": "<=", "<": ">=", ">=": "<"}

# Each head's arguments, as a pattern over kinds, and the kind that it makes. The kinds are
# n (number), f (formula), a (array), d (definition), and N and F (n and f under a binder).
_SIGNATURES = {
    **dict.fromkeys(("number", "integer", "real", "pi"), ("", "n")),
    **dict.fromkeys(("+", "*"), ("nn+", "n")),
    **dict.fromkeys(("/", "^", "delta", "Max", "Min"), ("nn", "n")),
    **dict.fromkeys(("-", *FUNCTIONS), ("n", "n")),
    **dict.fromkeys(NEGATION, ("nn", "f")),
    "array": ("", "a"),
    "entry": ("an*", "n"),  # array, indices
    **dict.fromkeys(("sum", "product", "integral"), ("Nnn", "n")),  # function, low, high
    "labellings": ("Nn", "n"),  # the sum of a function over all sign vectors of this length
    "indicator": ("f", "n"),  # 1 if the formula holds, and 0 if not
    "limit_at_infinity": ("N", "n"),
    **dict.fromkeys(LIMITS[1:], ("Nn", "n")),  # function, point
    "converges": ("nn", "f"),  # this limit or derivative exists, and has this value
    "mean": ("N", "n"),  # the expectation of a function of the outcome
    "diff": ("N(n|an+)", "n"),  # function, point; or function, array, the entry's indices
    "definition": ("NN", "d"),  # value at 0, value at n + 1
    "call": ("dn+", "n"),
    "implies": ("ff", "f"),
    "all": ("F", "f"),
    "bind": ("[na]*[nf]", ""),  # variables, body: the only binder
}


# The sorts that each head's one bound variable may have.
_BOUND_SORTS = {
    "all": VARIABLES,
    "labellings": ("array",),
    "limit_at_infinity": ("integer", "real"),
    **dict.fromkeys(("sum", "product"), ("integer",)),
    **dict.fromkeys(("mean", "integral", *LIMITS[1:]), ("real",)),
}


class Term:
    """Equal terms are one object, so `is` compares them."""

    __slots__ = ("__weakref__", "args", "depth", "free", "head", "kind", "label", "order", "size")
    head: str
    args: tuple["Term", ...]
    label: Any  # a number's value, or a variable's or definition's name
    kind: str
    free: frozenset["Term"]
    depth: int
    size: int
    order: tuple[Any, ...]  # a total order in which a term follows its parts

    def __new__(cls, head: str, *args: "Term", label: Rational | str = "") -> "Term":
        require(type(label) in ((int, Fraction) if head == "number" else (str,)), "bad label")
        term = _TERMS.get((head, args, label))
        if term is None:
            with _LOCK:
                term = _TERMS.setdefault((head, args, label), _build(head, args, label))
        return term

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("terms are immutable")

    @property
    def is_comparison(self) -> bool:
        return self.head in NEGATION

    def __add__(self, other: "Term | int") -> "Term":
        return Term("+", self, lift(other))

    def __sub__(self, other: "Term | int") -> "Term":
        return Term("+", self, -lift(other))

    def __mul__(self, other: "Term | int") -> "Term":
        return Term("*", self, lift(other))

    def __truediv__(self, other: "Term | int") -> "Term":
        return Term("/", self, lift(other))

    def __pow__(self, other: "Term | int") -> "Term":
        return Term("^", self, lift(other))

    def __neg__(self) -> "Term":
        return Term("-", self)


_TERMS: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()
_LOCK = Lock()


@lru_cache(maxsize=1 << 10)
def _fullmatch(pattern: str, kinds: str) -> bool:
    return bool(re.fullmatch(pattern, kinds))


def _build(head: str, args: tuple[Term, ...], label: Rational | str) -> Term:
    effort.check_time()
    require(head in _SIGNATURES and all(type(arg) is Term for arg in args), "unknown term")
    pattern, kind = _SIGNATURES[head]
    require(_fullmatch(pattern, "".join([arg.kind for arg in args])), f"ill-formed {head}")
    require(label == "" or head in ("number", "definition", *VARIABLES), "bad label")
    _check_binding(head, args)
    term = object.__new__(Term)
    free = frozenset([term] if head in VARIABLES else []).union(*(arg.free for arg in args))
    if head == "bind":
        kind, free = args[-1].kind.upper(), free.difference(args[:-1])
    parts = () if head == "definition" else args  # nothing walks into a definition
    depth = 1 + max((part.depth for part in parts), default=0)
    size = 1 + sum(part.size for part in parts)
    effort.afford(depth, effort.DEPTH, "the nesting of a term")
    effort.afford(size, effort.SIZE, "the size of a term")
    order = (size, head, label, *(arg.order for arg in args))
    for name, value in zip(
        ("head", "args", "label", "kind", "free", "depth", "size", "order"),
        (head, args, label, kind, free, depth, size, order),
        strict=True,
    ):
        object.__setattr__(term, name, value)
    return term


def _check_binding(head: str, args: tuple[Term, ...]) -> None:
    """Each binder binds what it should, and no name means two things in one place."""
    sorts = [variable.head for variable in args[0].args[:-1]] if args else []
    if head == "bind":
        require(all(variable.head in VARIABLES for variable in args[:-1]), "cannot bind a term")
        names = [variable.label for variable in (*args[:-1], *args[-1].free.difference(args[:-1]))]
        require(len(set(names)) == len(names), "one name stands for two variables")
    elif head in _BOUND_SORTS:
        allowed = _BOUND_SORTS[head]
        reason = f"{head} runs over one {' or '.join(allowed)} variable"
        require(len(sorts) == 1 and sorts[0] in allowed, reason)
    elif head == "converges":
        by_a_real = args[0].head == "diff" and args[0].args[1].kind == "n"
        require(args[0].head in LIMITS or by_a_real, "only a limit or a derivative can converge")
    elif head == "diff":
        wanted = "array" if args[1].kind == "a" else "real"
        require(sorts == [wanted], "a derivative is taken by a real or by an array's entry")
    elif head == "definition":
        step_sorts = [variable.head for variable in args[1].args[:-1]]
        require("array" not in sorts, "a definition's parameters are numbers")
        require(step_sorts == ["array", "integer", *sorts], "a definition recurs on an integer")
        require(not args[0].free and not args[1].free, "a definition uses only its parameters")
    elif head == "call":
        require(len(args) == len(args[0].args[0].args) + 1, "wrong number of arguments")


def lift(value: Term | Rational) -> Term:
    return value if isinstance(value, Term) else Term("number", label=value)


ZERO, ONE, PI = lift(0), lift(1), Term("pi")


def relation(left: Term | Rational, comparison: str, right: Term | Rational) -> Term:
    require(comparison in NEGATION, "unknown comparison")
    return Term(comparison, lift(left), lift(right))


FALSE = relation(0, "<", 0)


def between(low: Term | Rational, middle: Term, high: Term | Rational) -> list[Term]:
    return [relation(low, "<=", middle), relation(middle, "<=", high)]


def negation(formula: Term) -> Term:
    require(formula.is_comparison, "only a comparison can be negated")
    return Term(NEGATION[formula.head], *formula.args)


def statement(variables: Iterable[Term], premises: Iterable[Term], conclusion: Term) -> Term:
    """For all the variables, the premises imply the conclusion."""
    for premise in reversed(list(premises)):
        conclusion = Term("implies", premise, conclusion)
    for variable in reversed(list(variables)):
        conclusion = Term("all", Term("bind", variable, conclusion))
    return conclusion


def denial(formula: Term) -> Term:
    """That a formula does not hold."""
    return Term("implies", formula, FALSE)


def exists(variables: Iterable[Term], conditions: Iterable[Term]) -> Term:
    """Some values meet the conditions: it is not so that all values fail them."""
    return denial(statement(variables, conditions, FALSE))


def parts_of(formula: Term, *, whole_exists: bool = True) -> tuple[list[Term], list[Term], Term]:
    """The inverse of `statement`. A conclusion that `exists` made is normally left whole."""
    variables, premises = [], []
    while formula.head == "all":
        variable, formula = formula.args[0].args
        variables.append(variable)
    while formula.head == "implies" and not (whole_exists and parts_of_exists(formula)):
        premise, formula = formula.args
        premises.append(premise)
    return variables, premises, formula


def parts_of_exists(formula: Term) -> tuple[list[Term], list[Term]] | None:
    """The inverse of `exists`; None for a formula of another shape."""
    if formula.head != "implies" or formula.args[1] is not FALSE:
        return None
    variables, conditions, conclusion = parts_of(formula.args[0], whole_exists=False)
    return (variables, conditions) if variables and conditions and conclusion is FALSE else None


def subterms(term: Term) -> Iterator[Term]:
    yield term
    if term.head != "definition":
        for arg in term.args:
            yield from subterms(arg)


def is_integer(term: Term) -> bool:
    """Whether the term is an integer by its form alone."""
    if term.head == "number":
        return bool(term.label.denominator == 1)
    if term.head == "^":
        exponent = term.args[1]
        natural = exponent.head == "number" and is_integer(exponent) and exponent.label >= 0
        return natural and is_integer(term.args[0])
    return term.head in ("integer", "floor", "indicator") or (
        term.head in ("+", "-", "*", "Max", "Min") and all(map(is_integer, term.args))
    )
