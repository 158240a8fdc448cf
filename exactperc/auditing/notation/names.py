"""A name with its indices, labels and primes, and whether a bracket after it is a call."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from exactperc.auditing.limits import Unread
from exactperc.auditing.notation.tokens import Token, Tokens, flattened, separated, spelling
from exactperc.auditing.notation.trees import ONE, Node, function, make, number, symbol
from exactperc.auditing.notation.vocabulary import RELATIONS

if TYPE_CHECKING:
    from exactperc.auditing.notation.parser import Parser

_UPPER_INDICES = ("mu", "nu", "l", "ell", "L")  # patterns and layers, which are seldom powers
_LABELS = {"*": "star", "+": "plus", "-": "minus", r"\dagger": "dagger", r"\circ": ""}
_SHORT_WORDS = re.compile("in|of|old|new|opt|[a-z]*[aeou][a-z]{2,}|[a-z]{2,}[aeou][a-z]*|[A-Z]{2,}")
_TAKE_SQUARE_BRACKETS = re.compile("E|E_bb|P|P_bb|H|V|V_bb|I_bb|[fg]")


def named(parser: "Parser") -> Node:
    start = parser.place
    node, power = scripted(parser)
    if node.label == "I_bb" and parser.at("(", "[", r"\{"):
        sides = separated(parser.ahead_in_brackets(), "=")
        if len(sides) == 2:
            parser.bracketed()
            return function("delta", *map(parser.parse, sides))
    if node.head == "symbol" and _is_call(parser, node):
        node = _call(parser, node, start)
        if power == make("-", ONE):
            return opaque(parser.tokens[start : parser.place])
    return make("^", node, power) if power else node


def scripted(parser: "Parser") -> tuple[Node, Node | None]:
    """A name with all that belongs to it, and its power, if that stands before an index."""
    token = parser.take()
    name, upper, lower, power = token.text, [], [], None
    if _is_prefix(parser, token):
        token = parser.take()
        name = f"{name}{'_' * (name != 'd')}{token.text}"
        parser.reading.doubt(f"{name} may be a differential or a product")
    while True:
        if parser.accept("'"):
            name += "'"
        elif (below := parser.script("_")) is not None:
            try:
                lower += indices(parser, below)
            except Unread:
                name += f"_{label(below)}"
        elif parser.at("^") and not power:
            above = parser.peek().arguments[0]
            if above and {part.text for part in above} == {"'"}:
                name += "'" * len(above)
            elif suffix := _upper_label(above):
                name += f"_{suffix}"
            elif index := _upper_index(parser, token, above):
                upper.append(index)
            elif parser.peek(1).text == "_" and spelling(above) not in ("T", r"\top"):
                power = parser.parse(above)
            elif parser.peek(1).text == "_":  # a transpose before its index
                parser.tokens = _exchanged(parser.tokens, parser.place)
                continue
            elif name in parser.usage.called and parser.peek(1).text == "(":
                power = parser.parse(above)
            else:
                break
            parser.take()
        else:
            break
    if name == "delta" and len(lower) == 2 and not upper:
        return function("delta", *lower), power
    return symbol(name, *upper, *lower)._replace(bold=token.bold), power


def _exchanged(tokens: Tokens, place: int) -> Tokens:
    return [*tokens[:place], tokens[place + 1], tokens[place], *tokens[place + 2 :]]


def _is_prefix(parser: "Parser", token: Token) -> bool:
    """Whether this is the first half of a name such as dx or Delta w."""
    following = parser.peek()
    if token.text not in ("d", "Delta") or not following.is_name:
        return False
    return not parser.reading.prefers("d is a factor")


def _upper_label(above: Tokens) -> str:
    text = spelling(above)
    if len(above) == 1 and (above[0].kind == "word" or text in ("max", "min")):
        return text
    if numbered := re.fullmatch(r"[(\[] (\d+|\w\w+|n e w|o l d) [)\]]|(n e w|o l d)", text):
        return (numbered[1] or numbered[2]).replace(" ", "")
    return _LABELS.get(text, "")


def _upper_index(parser: "Parser", base: Token, above: Tokens) -> Node | None:
    text = spelling(above)
    if base.text == "e" or text in ("T", r"\top", "- 1", "2") or not above:
        return None
    with suppress(Unread):
        if re.fullmatch(r"[(\[][^()\[\]]*[)\]]", text):
            return parser.parse(above[1:-1])
        usual = above[0].text in _UPPER_INDICES or (base.bold and base.text.islower())
        could_be = above[0].is_name and len(above) in (1, 3)
        if usual != (could_be and parser.reading.prefers("a superscript is the other kind")):
            return parser.parse(above)
    return None


def indices(parser: "Parser", below: Tokens) -> list[Node]:
    """Those of a subscript, which is refused if it is a label such as `max`."""
    letters = "".join(token.text if token.text[1:] == "" else " " for token in below)
    if _SHORT_WORDS.fullmatch(letters) or any(t.kind in ("word", "function") for t in below):
        raise Unread("a subscript is a word")
    if all(token.kind == "letter" for token in below):
        return [symbol(token.text) for token in below]
    if len(below) == 2 and {token.kind for token in below} == {"letter", "number"}:
        doubled = below[0].text == "2" and below[1].text in "nkmN"
        if doubled == parser.reading.prefers("a subscript such as 2k is the other kind"):
            return [number(t.text) if t.kind == "number" else symbol(t.text) for t in below]
    found = [parser.parse(part) for part in separated(below, ",")]
    if any(index.has("call", "opaque", "tuple", "dots", "infinity", "/") for index in found):
        raise Unread("a subscript is no index")
    if any(part.head == "symbol" and part.args for index in found for part in index.walk()):
        parser.reading.doubt("a subscript has a subscript of its own")
    return found


def label(tokens: Tokens) -> str:
    text = spelling(tokens).replace("+", "plus").replace("-", "minus").replace("*", "star")
    return re.sub(r"[\W_]+", "_", text.replace(" ", "")).strip("_")


def opaque(tokens: Tokens) -> Node:
    """Something that has a value, though how it depends on its parts is not known."""
    parts = (symbol(token.text) for token in flattened(tokens) if token.is_name)
    return Node("opaque", tuple(parts), spelling(tokens))


def is_single(tokens: Tokens) -> bool:
    """One name or number, which nobody would put in brackets only to multiply by it."""
    return bool(tokens) and all(token.text in ("_", "^", "'") for token in tokens[1:])


def _is_call(parser: "Parser", node: Node) -> bool:
    name = node.label
    plain = name.rstrip("'")
    is_word = len(plain) > 1 and plain[0].isupper() and plain[1:].isalpha()
    if parser.at("[", r"\{"):
        takes_them = _TAKE_SQUARE_BRACKETS.fullmatch(plain) or is_word
        return (bool(takes_them) and name not in parser.alone) or _is_list(parser)
    if not parser.at("("):
        return False
    if _is_list(parser) or name.endswith("_bb"):
        return True
    inside = parser.ahead_in_brackets()
    if plain in parser.usage.called and name not in parser.alone:
        return True
    if is_single(inside) and inside[-1].text != "^":
        usual = True
    elif name in parser.alone:
        usual = False
    else:
        usual = plain in ("f", "g", "O", "o", "Gamma") or is_word
        if not usual and name not in parser.usage.alone:
            parser.reading.doubt(f"{name} may be a function")
    return usual != parser.reading.prefers("a name before a bracket is the other kind")


def _is_list(parser: "Parser") -> bool:
    inside = parser.ahead_in_brackets()
    bars = sum(token.text in ("|", r"\|") for token in inside)
    return bars == 1 or len(separated(inside, ",", ";", *RELATIONS)) > 1


def _call(parser: "Parser", name: Node, start: int) -> Node:
    inside = parser.bracketed()
    is_conditional = sum(token.text == "|" for token in inside) == 1
    try:
        parts = separated(inside, ",", ";", *"|" * is_conditional)
        signs = {"+": ONE, "-": make("-", ONE)}  # as in p(+ | x)
        arguments = [signs.get(spelling(part)) or parser.parse(part) for part in parts]
    except Unread:
        return opaque(parser.tokens[start : parser.place])
    unknown = opaque(parser.tokens[start : parser.place])
    return Node("call", (name, *arguments), unknown.label)
