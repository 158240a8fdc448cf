"""The kernel's terms as HTML: the logic in words, which can wrap, and the algebra in MathML."""

from collections.abc import Callable
from html import escape
from itertools import groupby
from unicodedata import lookup

from exactperc.kernel.logic.printing import ATOM, POWER, PRODUCT, SUM, Printer
from exactperc.kernel.logic.terms import FALSE, FUNCTIONS, Term, parts_of_exists

_GREEK = ("alpha", "beta", "gamma", "delta", "epsilon", "kappa", "sigma")
_SIGNS = {"==": "=", "!=": "&ne;", "<=": "&le;", ">=": "&ge;", "<": "&lt;", ">": "&gt;"}
_OPERATORS = {"sum": "&sum;", "product": "&prod;"}
_SIDES = {"limit_at": "", "limit_from_above": "+", "limit_from_below": "&minus;"}
_MINUS, _THIN = "<mo>&minus;</mo>", '<mspace width="0.17em"></mspace>'


def _row(*parts: str) -> str:
    return f"<mrow>{''.join(parts)}</mrow>"


def _mo(sign: str) -> str:
    return f"<mo>{sign}</mo>"


def _fenced(inside: str, left: str = "(", right: str = ")") -> str:
    return _row(_mo(left), inside, _mo(right))


def _tag(name: str, *parts: str) -> str:
    return f"<{name}>{''.join(map(_row, parts))}</{name}>"


def _name(label: str) -> str:
    """delta_z is a Greek letter with a subscript, and in_general_position is a phrase."""
    stem, _, subscript = label.partition("_")
    if stem in _GREEK:
        letter = f"<mi>{lookup(f'GREEK SMALL LETTER {stem.upper()}')}</mi>"
        return _tag("msub", letter, _name(subscript)) if subscript else letter
    return f"<mi>{escape(label).replace('_', '&nbsp;')}</mi>"


def _math(*parts: str) -> str:
    """Each part is an element of its own, so that a long line can break between them."""
    return "<wbr/>".join(f'<math displaystyle="true">{part}</math>' for part in parts)


class Typesetter:
    def __init__(self, printer: Printer) -> None:
        self._abbreviations = printer.abbreviations

    def statement(self, formula: Term) -> str:
        return self._words(formula, _math)

    def meaning(self, name: str, binder: Term) -> str:
        *parameters, body = binder.args
        left, named = (
            _math(self._applied(name, *parameters)),
            self._abbreviations.is_alias(name, body),
        )
        if body.kind == "f":
            return f"{left} means: {self._words(body, _math, named=named)}"
        return f"{left}<wbr/>{_math(_row(_mo('='), self._number(body, named=named)[0]))}"

    # Formulas

    def _words(self, formula: Term, math: Callable[..., str], *, named: bool = True) -> str:
        """`math` sets pieces of mathematics among the words."""
        if named and (use := self._abbreviations.use_for(formula)):
            return math(self._applied(use.name, *use.arguments))
        if formula.is_comparison:
            left, right = map(self._show, formula.args)
            return math(left, _row(_mo(_SIGNS[formula.head]), right))
        if formula.head == "converges":
            limit, value = (math(self._show(arg)) for arg in formula.args)
            return f"{limit} exists" + ("" if limit == value else f" and is {value}")
        if existential := parts_of_exists(formula):
            variables, conditions = existential
            declared = self._declared(variables, math)
            return f"there exists {declared} with {self._all_of(conditions, math)}"
        variables, premises, conclusion = self._abbreviations.parts_of(formula)
        is_denial = conclusion is FALSE and bool(premises)
        ending = self._words(premises.pop() if is_denial else conclusion, math)
        return "".join(
            [
                f"for all {self._declared(variables, math)}: " if variables else "",
                f"if {self._all_of(premises, math)}, then " if premises else "",
                f"it is false that {ending}" if is_denial else ending,
            ]
        )

    def _declared(self, variables: list[Term], math: Callable[..., str]) -> str:
        return ", ".join(
            f"{sort} {math(self._listed(*group))}"
            for sort, group in groupby(variables, key=lambda variable: variable.head)
        )

    def _all_of(self, formulas: list[Term], math: Callable[..., str]) -> str:
        def is_plain(formula: Term) -> bool:
            return formula.is_comparison or bool(self._abbreviations.use_for(formula))

        return " and ".join(
            self._words(f, math) if is_plain(f) else f"({self._words(f, math)})" for f in formulas
        )

    # Numbers

    def _show(self, term: Term) -> str:
        return self._number(term)[0]

    def _tight(self, term: Term, level: int) -> str:
        text, binds = self._number(term)
        return text if binds >= level else _fenced(text)

    def _listed(self, *terms: Term) -> str:
        return _row(_mo(",").join(map(self._show, terms)))

    def _applied(self, name: str, *arguments: Term) -> str:
        return _row(_name(name), _fenced(self._listed(*arguments))) if arguments else _name(name)

    def _number(self, term: Term, *, named: bool = True) -> tuple[str, int]:
        """The MathML, and how tightly it binds."""
        if named and (use := self._abbreviations.use_for(term)):
            return self._applied(use.name, *use.arguments), ATOM
        match term.head, term.args:
            case "number", _:
                top, bottom = (f"<mn>{abs(part)}</mn>" for part in term.label.as_integer_ratio())
                size = (
                    (top, ATOM)
                    if term.label.denominator == 1
                    else (_tag("mfrac", top, bottom), POWER)
                )
                return (_row(_MINUS, size[0]), SUM) if term.label < 0 else size
            case "+", (first, *others):
                later = (
                    _MINUS + self._tight(arg.args[0], PRODUCT)
                    if arg.head == "-"
                    else _mo("+") + self._tight(arg, PRODUCT)
                    for arg in others
                )
                return _row(self._show(first), *later), SUM
            case "-", (x,):
                return _row(_MINUS, self._tight(x, PRODUCT)), SUM
            case "*", (*earlier, last):
                # A sum reaches to the right, so it needs brackets unless it is the last factor.
                factors = [*(self._tight(x, POWER) for x in earlier), self._tight(last, PRODUCT)]
                is_number = [x.head == "number" for x in term.args]
                glue = _mo("&sdot;") if any(is_number[1:]) or not self._is_lettered(term) else _THIN
                return _row(glue.join(factors)), PRODUCT
            case "/", (top, bottom):
                return _tag("mfrac", self._show(top), self._show(bottom)), POWER
            case "^", (base, exponent):
                return _tag("msup", self._tight(base, ATOM), self._show(exponent)), POWER
            case "bind", _:
                return _row(_mo("&map;").join(map(self._show, term.args))), SUM
            case _, (function, *_) if function.head == "bind":
                return self._binding(term, *function.args), PRODUCT
        return self._atom(term), ATOM

    def _is_lettered(self, product: Term) -> bool:
        """Whether every factor is a number, one letter or an entry, so that no dot is needed."""
        return all(
            x.head in ("number", "entry") or len(x.label) == 1 or x.label in _GREEK
            for x in product.args
        )

    def _atom(self, term: Term) -> str:
        match term.head, term.args:
            case "integer" | "real" | "array", _:
                return _name(term.label)
            case "pi", _:
                return "<mi>&pi;</mi>"
            case "entry", (array, *indices):
                return _tag("msub", _name(array.label), self._listed(*indices))
            case "call", (definition, n, k) if definition.label == "binomial":
                return _fenced(
                    f'<mfrac linethickness="0">{_row(self._show(n))}{_row(self._show(k))}</mfrac>'
                )
            case "call", (definition, *arguments):
                return self._applied(definition.label, *arguments)
            case "indicator", (formula,):
                words = self._words(formula, lambda *parts: f"</mtext>{''.join(parts)}<mtext>")
                spaced = words.replace(" <", "&nbsp;<").replace("> ", ">&nbsp;")
                return _fenced(f"<mtext>{spaced}</mtext>", "[", "]")
            case "sqrt", (x,):
                return _tag("msqrt", self._show(x))
            case "abs", (x,):
                return _fenced(self._show(x), "|", "|")
            case "floor", (x,):
                return _fenced(self._show(x), "&lfloor;", "&rfloor;")
            case head, arguments if head in (*FUNCTIONS, "delta", "Max", "Min"):
                return self._applied(head, *arguments)
        raise NotImplementedError(f"there is no way to typeset {term.head}")

    def _binding(self, term: Term, variable: Term, function: Term) -> str:
        name, body = self._show(variable), self._tight(function, PRODUCT)
        others = [self._show(arg) for arg in term.args[1:]]
        match term.head:
            case "integral":
                return _row(_tag("msubsup", _mo("&int;"), *others), body, _THIN, "<mi>d</mi>", name)
            case "sum" | "product":
                start = _row(name, _mo("="), others[0])
                return _row(_tag("munderover", _mo(_OPERATORS[term.head]), start, others[1]), body)
            case "labellings":
                signs = _tag("msup", _fenced(_mo("&plusmn;") + "<mn>1</mn>", "{", "}"), others[0])
                return _row(_tag("munder", _mo("&sum;"), name + _mo("&isin;") + signs), body)
            case "mean":
                return _row(
                    _tag("msub", "<mi>E</mi>", name), _fenced(self._show(function), "[", "]")
                )
            case "diff":
                by = _tag("msub", name, self._listed(*term.args[2:])) if others[1:] else name
                slope = _row(_tag("mfrac", "<mi>&part;</mi>", f"<mi>&part;</mi>{by}"), body)
                at = name + _mo("=") + others[0]
                return slope if others[0] == name else _tag("msub", _row(slope, _mo("|")), at)
            case "limit_at_infinity":
                end = "<mi>&infin;</mi>"
            case head if head in _SIDES:
                end = _tag("msup", others[0], _mo(_SIDES[head]))
            case head:
                raise NotImplementedError(f"there is no way to typeset {head}")
        return _row(_tag("munder", "<mi>lim</mi>", name + _mo("&rarr;") + end), _THIN, body)
