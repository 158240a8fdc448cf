"""Writes trees in the notation of `claim`, with defined symbols as its abbreviations."""

import re
from collections.abc import Mapping
from itertools import chain, count

from exactperc.auditing.limits import Unread
from exactperc.auditing.meaning.ranges import free_variables, is_variable
from exactperc.auditing.notation.trees import TWO, Node
from exactperc.prover.syntax.expressions import RESERVED

_SUM, _PRODUCT, _POWER, _ATOM = range(4)  # how tightly each binds
_BINDERS = {"sum": "Sum", "product": "Product", "integral": "Integral"}
_TAKEN = {*RESERVED, "pi", "oo", "inf", "and", "or", "for", "in", "binomial", "factorial", "C"}
_SPARE_LETTERS = "kmlpqrs"
Letters = Mapping[Node, str]  # the names of the bound variables in sight


class Printer:
    def __init__(self, trees: list[Node]) -> None:
        self.lets: dict[str, str] = {}
        self._names: dict[tuple[str, str, int], str] = {}
        parts = [part for tree in trees for part in tree.walk()]
        # An array that is only ever read at numbers is so many variables, such as x_1 and x_2.
        self._arrays = {
            (part.label, len(part.args))
            for part in parts
            if part.head == "symbol" and any(index.integer is None for index in part.args)
        }
        for part in sorted(parts, key=lambda part: len(part.args)):
            if part.head == "symbol":
                self.name(part)

    def name(self, node: Node) -> str:
        """Of a variable, an array or an abbreviation. No two of them share one."""
        indices = node.args[node.head == "defined" :]
        label, rank = node.label, len(indices)
        if all(i.integer is not None for i in indices) and (label, rank) not in self._arrays:
            label, rank = "_".join([label, *(index.label for index in indices)]), 0
        key = node.head, label, rank
        if key not in self._names:
            name = re.sub(
                r"[^A-Za-z0-9']+", "_", label.split()[0] if node.head == "bound" else label
            )
            name = name.strip("_'0123456789")[:1] + name.lstrip("_'0123456789")[1:40].rstrip("_")
            name = name or "x"
            while name in _TAKEN or name in self._names.values():
                name += "_"
            self._names[key] = name
        return self._names[key]

    def text(self, node: Node, letters: Letters, least: int = _SUM) -> str:
        text, strength = self._text(node, letters)
        return text if strength >= least else f"({text})"

    def _text(self, node: Node, letters: Letters) -> tuple[str, int]:
        def show(part: Node, least: int = _SUM) -> str:
            return self.text(part, letters, least)

        args = node.args
        match node.head:
            case "relation":
                return f" {'==' if node.label == '=' else node.label} ".join(map(show, args)), _SUM
            case "either":
                return " or ".join(map(show, args)), _SUM
            case "number" | "constant":
                return node.label, _ATOM
            case "infinity":
                return "oo", _ATOM
            case "bound" | "unknown":
                return letters.get(node) or self.name(node), _ATOM
            case "symbol":
                return self._entry(node, args, letters), _ATOM
            case "defined" if self._abbreviated(node):
                return self._entry(node, args[1:], letters), _ATOM
            case "defined" | "argument":
                return self._text(args[0], letters)
            case "+":
                terms = (
                    f" - {show(term.args[0], _PRODUCT)}"
                    if term.head == "-"
                    else f" + {show(term, _PRODUCT)}"
                    for term in args[1:]
                )
                return show(args[0]) + "".join(terms), _SUM
            case "-":
                return f"-{show(args[0], _PRODUCT)}", _SUM
            case "*":
                return "*".join(
                    show(f, _POWER if f.head == "/" and i else _PRODUCT) for i, f in enumerate(args)
                ), _PRODUCT
            case "/":
                return f"{show(args[0], _PRODUCT)}/{show(args[1], _POWER)}", _PRODUCT
            case "^" if args[0].head == "root" and args[1] == TWO:
                return self._text(args[0].args[0], letters)
            case "^":
                return f"{show(args[0], _ATOM)}^{show(args[1], _ATOM)}", _POWER
            case "function" | "diff" | "root":
                name = node.label or {"diff": "diff", "root": "sqrt"}[node.head]
                return f"{name}({', '.join(map(show, args))})", _ATOM
            case "sum" | "product" | "integral" | "limit" | "subs":
                letter = self._letter(args[1], node, letters)
                body = self.text(args[0], {**letters, args[1]: letter})
                rest = ", ".join(
                    [letter, *map(show, args[2:]), *[f'"{node.label}"'] * bool(node.label)]
                )
                if node.head in _BINDERS:
                    return f"{_BINDERS[node.head]}({body}, ({rest}))", _ATOM
                return f"{'Subs' if node.head == 'subs' else 'limit'}({body}, {rest})", _ATOM
        raise Unread(f"a {node.head} stands where a number is needed")

    def _entry(self, node: Node, indices: tuple[Node, ...], letters: Letters) -> str:
        name = self.name(node)
        if not indices or self._names.get((node.head, node.label, len(indices))) != name:
            return name
        return f"{name}[{', '.join(self.text(index, letters) for index in indices)}]"

    def _letter(self, variable: Node, within: Node, letters: Letters) -> str:
        """The author's letter for a bound variable, unless something under it has that name."""
        named = [part for part in within.walk() if part.head in ("symbol", "defined", "unknown")]
        outer = (letters.get(v) or self.name(v) for v in free_variables(within) if v not in named)
        taken = {*_TAKEN, *map(self.name, named), *outer}
        taken |= {
            name for (head, _, rank), name in self._names.items() if rank or head == "defined"
        }
        own = variable.label.split()[0]
        spare = _SPARE_LETTERS if own in "ijklm" else ()
        return next(
            c for c in chain([own], spare, (f"{own}{k}" for k in count(1))) if c not in taken
        )

    def _abbreviated(self, node: Node) -> bool:
        """Whether a `let` says the same as this use of a definition. The first use makes it."""
        body, *indices = node.args
        name = self.name(node)
        indices = indices if self._names.get((node.head, node.label, len(indices))) == name else []
        if len({index for index in indices if is_variable(index)}) != len(indices):
            return False
        letters: dict[Node, str] = {}
        stand_ins = [Node("bound", label=f"{letter} -") for letter in "jik"[: len(indices)]]
        for index, stand_in in zip(indices, stand_ins, strict=False):
            body = body.substituted(index, stand_in)
        if indices[3:] or any(
            v.head == "bound" and v not in stand_ins for v in free_variables(body)
        ):
            return False
        for stand_in in stand_ins:
            within = Node("sum", (body, stand_in))
            others = {
                other: letters.get(other, "") or "?" for other in stand_ins if other != stand_in
            }
            letters[stand_in] = self._letter(stand_in, within, others)
        head = f"{name}[{', '.join(letters.values())}]" if letters else name
        text = f"{head} = {self.text(body, letters)}"
        return self.lets.setdefault(name, text) == text
