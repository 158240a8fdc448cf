"""Terms as text. A reader's only view of a theorem is this one, so it is trusted too."""

from decimal import Decimal
from itertools import groupby

from exactperc.kernel.logic.terms import NEGATION, VARIABLES, Term, parts_of, subterms

_SUM, _PRODUCT, _POWER, _ATOM = range(4)


def show(term: Term) -> str:
    if term.kind != "f":
        return _number(term)[0]
    if term.head in NEGATION:
        return f"{show(term.args[0])} {term.head} {show(term.args[1])}"
    variables, premises, conclusion = parts_of(term)
    groups = [
        f"{sort} {', '.join(variable.label for variable in group)}"
        for sort, group in groupby(variables, key=lambda variable: variable.head)
    ]
    shown = [show(p) if p.head in NEGATION else f"({show(p)})" for p in premises]
    quantifiers = f"for all {', '.join(groups)}: " if groups else ""
    return quantifiers + (f"if {' and '.join(shown)}, then " if shown else "") + show(conclusion)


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
        case "sum":
            index, body = args[0].args
            return f"Sum({show(body)}, ({_listed(index, *args[1:])}))"
        case "mean":
            return f"E({_listed(*reversed(args[0].args))})"
        case "diff":
            variable, body = args[0].args
            by = show(Term("entry", variable, *args[2:]) if args[2:] else variable)
            at = "" if args[1] is variable else f" at {variable.label} = {show(args[1])}"
            return f"diff({show(body)}, {by}{at})"
    return f"{term.head}({_listed(*args)})"


def _tight(term: Term, level: int) -> str:
    text, binds = _number(term)
    return text if binds >= level else f"({text})"


def _listed(*terms: Term) -> str:
    return ", ".join(map(show, terms))
