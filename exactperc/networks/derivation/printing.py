"""Terms as SymPy's expressions, and those as text and LaTeX. No verdict rests on SymPy."""

from collections.abc import Iterable
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from exactperc.kernel.logic.terms import FUNCTIONS, Term
from exactperc.networks.model.backward import GRADIENT

_OPERATORS = {
    "+": sympy.Add,
    "*": sympy.Mul,
    "^": sympy.Pow,
    "/": lambda top, bottom: top / bottom,
    "-": lambda x: -x,
    "pi": lambda: sympy.pi,
    "abs": sympy.Abs,
    "sigmoid": sympy.Function("sigmoid"),
}


def to_sympy(term: Term) -> Any:
    match term.head:
        case "number":
            return sympy.Rational(*term.label.as_integer_ratio())
        case "integer":
            return sympy.Symbol(term.label, integer=True)
        case "real":
            return sympy.Symbol(term.label)
        case "entry":
            return sympy.IndexedBase(term.args[0].label)[*map(to_sympy, term.args[1:])]
        case "sum":
            (index, body), *bounds = term.args[0].args, *term.args[1:]
            return sympy.Sum(to_sympy(body), (to_sympy(index), *map(to_sympy, bounds)))
        case head if head in _OPERATORS or head in FUNCTIONS:
            return (_OPERATORS.get(head) or getattr(sympy, head))(*map(to_sympy, term.args))
    raise NotImplementedError(f"no formula has {term.head}")


class _MinusLast:
    """Subtracted terms come last, in every release of SymPy."""

    def _as_ordered_terms(self, total: Any, order: Any = None) -> list[Any]:
        return sorted(total.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())


class _Text(_MinusLast, StrPrinter):  # type: ignore[misc]
    pass


class _Latex(_MinusLast, LatexPrinter):  # type: ignore[misc]
    def _print_Symbol(self, symbol: Any, style: str = "plain") -> str:
        """A gradient has a bar over its array's name."""
        if (name := symbol.name.removeprefix(GRADIENT)) != symbol.name:
            return rf"\overline{{{self._print(sympy.Symbol(name))}}}"
        if name.startswith("_") or name.endswith("_") or "__" in name:
            return r"\mathit{" + str(name).replace("_", r"\_") + "}"
        return str(super()._print_Symbol(symbol, style))


def text(expression: Any) -> str:
    return str(_Text().doprint(expression))


def latex(expression: Any) -> str:
    return str(_Latex().doprint(expression))


def latex_of(equation: Term) -> str:
    return " = ".join(latex(to_sympy(side)) for side in equation.args)


def aligned(lines: Iterable[str]) -> str:
    body = " \\\\\n".join(line.replace(" = ", " &= ", 1) for line in lines)
    return f"\\begin{{aligned}}\n{body}\n\\end{{aligned}}"
