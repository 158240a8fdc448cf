"""Expressions as text and LaTeX, with subtracted terms last in every release of SymPy."""

from typing import Any

from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter


class _MinusLast:
    def _as_ordered_terms(self, total: Any, order: Any = None) -> list[Any]:
        return sorted(total.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())


class _Text(_MinusLast, StrPrinter):  # type: ignore[misc]
    pass


class _Latex(_MinusLast, LatexPrinter):  # type: ignore[misc]
    pass


def text(expression: Any) -> str:
    return str(_Text().doprint(expression))


def latex(expression: Any) -> str:
    return str(_Latex().doprint(expression))
