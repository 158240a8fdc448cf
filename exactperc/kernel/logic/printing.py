"""Terms as text. A reader's only view of a theorem is this one, so it is trusted too."""

from decimal import Decimal
from itertools import groupby

from exactperc.kernel.logic.terms import (
    FALSE,
    FUNCTIONS,
    VARIABLES,
    Term,
    parts_of,
    parts_of_exists,
    subterms,
)
from exactperc.kernel.rejection import Rejected

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_OVER_A_RANGE = {"sum": "Sum", "product": "Product", "integral": "Integral"}
_SIDES = {"limit_at": "", "limit_from_above": ', "+"', "limit_from_below": ', "-"'}


def show(term: Term) -> str:
    if term.kind != "f":
        return _number(term)[0]
    if term.is_comparison:
        return f"{show(term.args[0])} {term.head} {show(term.args[1])}"
    if term.head == "converges":
        limit, value = term.args
        return f"{show(limit)} exists" + ("" if value is limit else f" and is {show(value)}")
    if existential := parts_of_exists(term):
        return f"there exists {_declared(existential[0])}: {_all_of(existential[1])}"
    if term.head not in ("all", "implies"):
        raise Rejected(f"there is no way to print {term.head}")
    variables, premises, conclusion = parts_of(term)
    if conclusion is FALSE and premises:
        ending = f"not ({show(premises.pop())})"
    else:
        ending = show(conclusion)
    quantifiers = f"for all {_declared(variables)}: " if variables else ""
    return quantifiers + (f"if {_all_of(premises)}, then " if premises else "") + ending


def _declared(variables: list[Term]) -> str:
    return ", ".join(
        f"{sort} {', '.join(variable.label for variable in group)}"
        for sort, group in groupby(variables, key=lambda variable: variable.head)
    )


def _all_of(formulas: list[Term]) -> str:
    return " and ".join(show(f) if f.is_comparison else f"({show(f)})" for f in formulas)


def definitions_in(term: Term) -> list[Term]:
    """Every definition on which the term's meaning rests, each after those that it uses."""
    found: dict[Term, None] = {}
    for part in subterms(term):
        if part.head == "definition" and part not in found:
            found |= dict.fromkeys([*(d for arg in part.args for d in definitions_in(arg)), part])
    return list(found)


def _number(term: Term) -> tuple[str, int]:
    """The text, and how tightly it binds."""
    args = term.args
    match term.head:
        case "number":
            # Decimal prints integers of any length.
            top, bottom = (f"{Decimal(part):f}" for part in term.label.as_integer_ratio())
            text, level = (top, _ATOM) if bottom == "1" else (f"{top}/{bottom}", _PRODUCT)
            return text, _SUM if term.label < 0 else level
        case "+":
            later = (
                f" - {_tight(arg.args[0], _PRODUCT)}"
                if arg.head == "-"
                else f" + {_tight(arg, _PRODUCT)}"
                for arg in args[1:]
            )
            return show(args[0]) + "".join(later), _SUM
        case "-":
            return f"-{_tight(args[0], _PRODUCT)}", _SUM
        case "*" | "/":
            factors = [_tight(args[0], _PRODUCT), *(_tight(arg, _POWER) for arg in args[1:])]
            return term.head.join(factors), _PRODUCT
        case "^":
            return f"{_tight(args[0], _ATOM)}^{_tight(args[1], _ATOM)}", _POWER
    return _atom(term), _ATOM


def _atom(term: Term) -> str:
    args = term.args
    match term.head:
        case head if head in VARIABLES:
            return str(term.label)
        case "entry":
            return f"{args[0].label}[{_listed(*args[1:])}]"
        case "call":
            return f"{args[0].label}({_listed(*args[1:])})"
        case "pi":
            return "pi"
        case "indicator":
            return f"[{show(args[0])}]"
        case head if head in _OVER_A_RANGE:
            index, body = args[0].args
            return f"{_OVER_A_RANGE[head]}({show(body)}, ({_listed(index, *args[1:])}))"
        case "labellings":
            signs, body = args[0].args
            return f"Sum({show(body)}, ({show(signs)}, signs({show(args[1])})))"
        case "limit_at_infinity":
            variable, body = args[0].args
            return f"limit({show(body)}, {_declared([variable])}, oo)"
        case head if head in _SIDES:
            return f"limit({_listed(*reversed(args[0].args), args[1])}{_SIDES[head]})"
        case "mean":
            return f"E({_listed(*reversed(args[0].args))})"
        case "diff":
            variable, body = args[0].args
            by = show(Term("entry", variable, *args[2:]) if args[2:] else variable)
            at = "" if args[1] is variable else f" at {variable.label} = {show(args[1])}"
            return f"diff({show(body)}, {by}{at})"
        case head if head in (*FUNCTIONS, "delta", "Max", "Min"):
            return f"{head}({_listed(*args)})"
    raise Rejected(f"there is no way to print {term.head}")


def _tight(term: Term, level: int) -> str:
    text, binds = _number(term)
    return text if binds >= level else f"({text})"


def _listed(*terms: Term) -> str:
    return ", ".join(map(show, terms))
