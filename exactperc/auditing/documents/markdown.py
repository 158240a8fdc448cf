"""Markdown and plain text. markdown-it finds code and headings; the rest holds the formulas."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from exactperc.auditing.documents.pieces import DISPLAYS, Piece, instructions

_BLOCKS = MarkdownIt("commonmark").disable(["inline", "html_block", "reference"])
_IN_PARAGRAPH = r"(?!\n[ \t>]*\n)"
# Formulas are matched across blocks, since a line of one may look like a list or a heading.
_MARKS = re.compile(
    rf"""<!--(?P<comment>(?:(?!<!--).)*?)-->
      | <(?P<tag>pre|code|script|style)\b(?:(?!<(?P=tag)\b).)*?</(?P=tag)>
      | \$`(?P<quoted>[^`]+)`\$ | \{{math\}}`(?P<role>[^`]+)`
      | (?<!`)(?P<ticks>`+)(?!`)(?:{_IN_PARAGRAPH}.)+?(?<!`)(?P=ticks)(?!`)
      | \$\$(?P<dollars>(?:\\.|[^\\\0])+?)\$\$
      | (?P<opening>\\\\?)\[(?P<brackets>(?:(?!(?<!\\)\\\[)[^\0])+?)(?P=opening)\]
      | (?P<slash>\\\\?)\((?P<parentheses>(?:(?!\\\()[^\0])+?)(?P=slash)\)
      | (?P<environment>\\begin\{{(?P<name>(?:{"|".join(DISPLAYS)})\*?)\}}
          (?:(?!\\begin\{{(?P=name)\}})[^\0])*?\\end\{{(?P=name)\}})
      | \\[$`\\]
      | \$(?P<dollar>(?:{_IN_PARAGRAPH}
          (?:\\(?:text\w*|mbox)\{{[^{{}}]*\}}|\\.|[^$\\\0`]))++)\$(?!\d)
      | (?P<section>\0)""",
    re.VERBOSE | re.DOTALL,
)
_INLINE = ("quoted", "role", "parentheses", "dollar")
_DISPLAYED = ("dollars", "brackets", "environment")
_PRICE = re.compile(r"\d[\d,.]*[kKMB]?[\s,;)]+[A-Za-z]{2,}\s[^\\]*[\s(]$")  # $5 and then $


def pieces(text: str) -> Iterator[Piece]:
    text = _without_code(text)
    position, line = 0, 1
    start = 0
    while found := _MARKS.search(text, start):
        if found["dollar"] and _PRICE.match(found["dollar"]):
            start = found.start() + 1
            continue
        yield Piece("prose", text[position : found.start()], line)
        line += text.count("\n", position, found.start())
        if found["section"]:
            yield Piece("section", "", line)
        elif found["comment"]:
            yield from instructions(found["comment"], line)
        for group in (*_INLINE, *_DISPLAYED):
            if found[group]:
                formula = re.sub(r"(?m)(?<=\n)[ \t]*>(?=\s)", " ", found[group])  # in a quotation
                yield Piece("inline" if group in _INLINE else "display", formula, line)
        line += found[0].count("\n")
        start = position = found.end()
    yield Piece("prose", text[position:], line)


def _without_code(text: str) -> str:
    """The same lines, with code left blank and a null character before each heading."""
    lines = text.split("\n")
    for block in _BLOCKS.parse(text):
        first, last = block.map or (0, 0)
        if block.type == "heading_open" and (block.markup[0] == "#" or _is_title(lines[first])):
            lines[first] = f"\0{lines[first]}."
        elif block.type == "fence":
            lines[first:last] = _fenced(block.info.strip(), lines[first:last], block.markup)
        elif block.type == "code_block" and not re.search(r"\\[a-z]|\$.*\$", block.content):
            # Indented text is as often a formula, or part of one, as it is code.
            lines[first:last] = [line.replace("$", " ") for line in lines[first:last]]
    return "\n".join(lines)


def _is_title(line: str) -> bool:
    """A line of a formula, followed by a lone `=` or `-`, looks like a heading too."""
    return bool(re.fullmatch(r"[\w ,:'-]*[^\W\d]{3}[\w ,:'?-]*", line))


def _fenced(language: str, lines: list[str], fence: str) -> list[str]:
    """A `math` fence is a display, and a MyST directive other than code holds more Markdown."""
    inside = lines[1:-1] if lines[1:] and fence in lines[-1] else lines[1:]
    ending = [""] * (len(lines) - len(inside) - 1)
    if language in ("math", "{math}") and ending:
        return ["$$", *(re.sub(r"^\s*:\w+:.*", "", line) for line in inside), "$$"]
    if re.match(r"\{(note|tip|hint|important|admonition|exercise|solution|prf:)", language):
        return ["", *_without_code("\n".join(inside)).split("\n")[: len(inside)], *ending]
    return [""] * len(lines)
