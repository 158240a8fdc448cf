"""LaTeX. pylatexenc tells formulas from prose, comments and verbatim text."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pylatexenc import latexwalker

from exactperc.auditing import limits
from exactperc.auditing.documents.pieces import DISPLAYS, Piece, instructions
from exactperc.auditing.notation.macros import definitions
from exactperc.errors import InputError
from exactperc.files.documents import read_bytes
from exactperc.files.text import decode

_HEADINGS = re.compile(r"part|chapter|(sub)*section|paragraph|frametitle|example|exercise|problem")
# Each of these starts afresh, as a heading does. A proof or a solution continues its statement.
_SELF_CONTAINED = re.compile(
    r"eg|ex|exa.*|exer.*|prob.*|question|th(eore)?m|lem(ma)?|prop.*|cor(ollary)?|def.*|frame"
)
_NOT_TEXT = re.compile(
    r"\\begin\{(lstlisting|minted|[Vv]erbatim\*?|comment|tikzpicture|tikzcd)\}"
    r"(?:(?!\\begin\{\1\}).)*?\\end\{\1\}|\\iffalse\b(?:(?!\\if).)*?\\(?:fi|else)\b",
    re.DOTALL,
)
_COMMENT = re.compile(r"(?<!\\)%.*")
_INCLUDED = re.compile(r"\\(input|include|usepackage)\s*\{([\w./ -]+)\}")
_SHORTHAND = re.compile(r"(\\\w+)\W*(?:\\def|\{)\s*(\\(?:begin|end)\{\w+\*?\})\s*\}$")


def pieces(text: str, path: Path) -> Iterator[Piece]:
    for included in _included(text, path.parent, {path.resolve()}):
        for start, end in definitions(included):
            yield Piece("macros", included[start:end], 1)
    text = _NOT_TEXT.sub(lambda found: _blank(found[0]), text)
    # Definitions of macros are taken out first, since they need not balance.
    macros, kept, position, line = [], [], 0, 1
    for start, end in definitions(_COMMENT.sub(lambda found: _blank(found[0]), text)):
        line += text.count("\n", position, start)
        macros.append(Piece("macros", text[start:end], line))
        line += text.count("\n", start, end)
        kept += [text[position:start], _blank(text[start:end])]
        position = end
    text = "".join([*kept, text[position:]])
    shorthands = {found[1]: found[2] for m in macros if (found := _SHORTHAND.search(m.text))}
    text = re.sub(r"\\[A-Za-z]+", lambda name: shorthands.get(name[0], name[0]), text)
    nodes = latexwalker.LatexWalker(text, tolerant_parsing=True).get_latex_nodes()[0]
    newlines = [found.start() for found in re.finditer("\n", text)]
    yield from sorted([*macros, *_walk(nodes, newlines)], key=lambda piece: piece.line)


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _included(text: str, folder: Path, seen: set[Path]) -> Iterator[str]:
    """The files that a document takes in, which are read for their macros alone."""
    for command, name in _INCLUDED.findall(_COMMENT.sub("", text)):
        suffix = ".sty" if command == "usepackage" else ".tex"
        path = folder / (name.removesuffix(suffix) + suffix)
        with suppress(InputError, OSError):
            if path.is_file() and path.resolve() not in seen and len(seen) < limits.INCLUDED_FILES:
                seen.add(path.resolve())
                inner = decode(read_bytes(path, limits.DOCUMENT_BYTES), name)
                yield from _included(inner, folder, seen)
                yield _COMMENT.sub("", inner)


def _walk(nodes: list[Any], newlines: list[int]) -> Iterator[Piece]:
    for node in filter(None, nodes):
        line = bisect_left(newlines, node.pos) + 1
        match node:
            case latexwalker.LatexCharsNode():
                yield Piece("prose", node.chars, line)
            case latexwalker.LatexCommentNode():
                yield from instructions(node.comment, line)
            case latexwalker.LatexMathNode():
                opening, closing = node.delimiters
                formula = node.latex_verbatim().removeprefix(opening).removesuffix(closing)
                yield Piece("inline" if node.displaytype == "inline" else "display", formula, line)
            case latexwalker.LatexEnvironmentNode():
                name = node.environmentname.rstrip("*")
                if name in DISPLAYS:
                    yield Piece("display", node.latex_verbatim(), line)
                    continue
                yield Piece("section" if _SELF_CONTAINED.fullmatch(name) else "prose", " ", line)
                yield from _walk(node.nodelist, newlines)
            case latexwalker.LatexGroupNode():
                yield from _walk(node.nodelist, newlines)
            case latexwalker.LatexMacroNode():
                heading = _HEADINGS.fullmatch(node.macroname)
                if heading:
                    yield Piece("section", "", line)
                yield Piece("prose", "\n\n" if node.macroname in ("item", "par") else " ", line)
                if node.nodeargd and node.macroname not in ("label", "ref", "eqref", "cite"):
                    yield from _walk(node.nodeargd.argnlist, newlines)
                if heading:
                    yield Piece("prose", ". ", bisect_left(newlines, node.pos + node.len) + 1)
            case _:  # a tie, an ampersand or a quotation mark
                yield Piece("prose", " ", line)
