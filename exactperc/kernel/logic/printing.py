"""Terms as text. A reader's only view of a theorem is this one, so it is trusted too."""

from decimal import Decimal
from itertools import groupby

from exactperc.kernel.logic.abbreviations import Abbreviations
from exactperc.kernel.logic.terms import (
    FALSE,
    FUNCTIONS,
    VARIABLES,
    Term,
    parts_of_exists,
    subterms,
)
from exactperc.kernel.rejection import Rejected

SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly a text binds
_OVER_A_RANGE = {"sum": "Sum", "product": "Product", "integral": "Integral"}
_SIDES = {"limit_at": "", "limit_from_above": ', "+"', "limit_from_below": ', "-"'}


def show(term: Term) -> str:
    """The term in full."""
    return Printer(Abbreviations()).show(term)


def definitions_in(term: Term) -> list[Term]:
    """Every definition on which the term's meaning rests, each after those that it uses."""
    found: dict[Term, None] = {}
    for part in subterms(term):
        if part.head == "definition" and part not in found:
            found |= dict.fromkeys([*(d for arg in part.args for d in definitions_in(arg)), part])
    return list(found)


def declared(variables: list[Term]) -> str:
    return ", ".join(
        f"{sort} {', '.join(variable.label for variable in group)}"
        for sort, group in groupby(variables, key=lambda variable: variable.head)
    )


class Printer:
    def __init__(self, abbreviations: Abbreviations) -> None:
        self.abbreviations = abbreviations

    def show(self, term: Term) -> str:
        return self._text(term)[0]

    def meaning(self, name: str, binder: Term) -> str:
        """The line that defines an abbreviation."""
        *parameters, body = binder.args
        sign = "means" if body.kind == "f" else "="
        text = self._text if self.abbreviations.is_alias(name, body) else self._written_out
        return f"{self._applied(name, *parameters)} {sign} {text(body)[0]}"

    def _text(self, term: Term) -> tuple[str, int]:
        use = self.abbreviations.use_for(term)
        return (self._applied(use.name, *use.arguments), ATOM) if use else self._written_out(term)

    def _written_out(self, term: Term) -> tuple[str, int]:
        args = term.args
        match term.head:
            case "number":
                # Decimal prints integers of any length.
                top, bottom = (f"{Decimal(part):f}" for part in term.label.as_integer_ratio())
                text, level = (top, ATOM) if bottom == "1" else (f"{top}/{bottom}", PRODUCT)
                return text, SUM if term.label < 0 else level
            case "+":
                later = (
                    f" - {self._tight(arg.args[0], PRODUCT)}"
                    if arg.head == "-" and not self.abbreviations.use_for(arg)
                    else f" + {self._tight(arg, PRODUCT)}"
                    for arg in args[1:]
                )
                return self.show(args[0]) + "".join(later), SUM
            case "-":
                return f"-{self._tight(args[0], PRODUCT)}", SUM
            case "*" | "/":
                later = (self._tight(arg, POWER) for arg in args[1:])
                return term.head.join([self._tight(args[0], PRODUCT), *later]), PRODUCT
            case "^":
                return f"{self._tight(args[0], ATOM)}^{self._tight(args[1], ATOM)}", POWER
            case _ if term.is_comparison:
                return f"{self.show(args[0])} {term.head} {self.show(args[1])}", ATOM
            case "all" | "implies" | "converges":
                return self._statement(term), SUM
        return self._atom(term), ATOM

    def _statement(self, term: Term) -> str:
        if term.head == "converges":
            limit, value = map(self.show, term.args)
            return f"{limit} exists" + ("" if term.args[0] is term.args[1] else f" and is {value}")
        if existential := parts_of_exists(term):
            return f"there exists {declared(existential[0])}: {self._all_of(existential[1])}"
        variables, premises, conclusion = self.abbreviations.parts_of(term)
        is_denial = conclusion is FALSE and bool(premises)
        ending = f"not ({self.show(premises.pop())})" if is_denial else self.show(conclusion)
        quantifiers = f"for all {declared(variables)}: " if variables else ""
        return quantifiers + (f"if {self._all_of(premises)}, then " if premises else "") + ending

    def _atom(self, term: Term) -> str:
        args = term.args
        match term.head:
            case head if head in VARIABLES:
                return str(term.label)
            case "pi":
                return "pi"
            case "entry":
                return f"{args[0].label}[{self._listed(*args[1:])}]"
            case "call":
                return self._applied(args[0].label, *args[1:])
            case "indicator":
                return f"[{self.show(args[0])}]"
            case "bind":
                return " -> ".join(map(self.show, args))
            case head if head in (*FUNCTIONS, "delta", "Max", "Min"):
                return self._applied(head, *args)
            case _ if args and args[0].head == "bind":
                variable, body = args[0].args
                return self._binding(term, variable, self.show(body))
        raise Rejected(f"there is no way to print {term.head}")

    def _binding(self, term: Term, variable: Term, body: str) -> str:
        others = term.args[1:]
        match term.head:
            case head if head in _OVER_A_RANGE:
                return f"{_OVER_A_RANGE[head]}({body}, ({self._listed(variable, *others)}))"
            case "labellings":
                return f"Sum({body}, ({variable.label}, {self._applied('signs', *others)}))"
            case "limit_at_infinity":
                return f"limit({body}, {declared([variable])}, oo)"
            case head if head in _SIDES:
                return f"limit({body}, {self._listed(variable, *others)}{_SIDES[head]})"
            case "mean":
                return f"E({body}, {variable.label})"
            case "diff":
                point, *indices = others
                by = f"{variable.label}[{self._listed(*indices)}]" if indices else variable.label
                at = "" if point is variable else f" at {variable.label} = {self.show(point)}"
                return f"diff({body}, {by}{at})"
        raise Rejected(f"there is no way to print {term.head}")

    def _tight(self, term: Term, level: int) -> str:
        text, binds = self._text(term)
        return text if binds >= level else f"({text})"

    def _all_of(self, formulas: list[Term]) -> str:
        return " and ".join(self._tight(formula, ATOM) for formula in formulas)

    def _applied(self, name: str, *arguments: Term) -> str:
        return f"{name}({self._listed(*arguments)})" if arguments else name

    def _listed(self, *terms: Term) -> str:
        return ", ".join(map(self.show, terms))
