"""Turns units into tokens: names with their accents, whole numbers, commands with arguments.

What only changes the look of a formula is dropped here.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from exactperc.auditing import limits
from exactperc.auditing.limits import Unread
from exactperc.auditing.notation import vocabulary as words
from exactperc.auditing.notation.macros import Unit, Units, joined, split

Tokens = Sequence["Token"]
_PAIRS = {"<=": "<=", ">=": ">=", ":=": ":=", "=:": "=:", "==": "=", r"\not=": "!="}
# In an outline, c is the {,} between thousands, and d is the dots after a decimal.
_NUMBER = re.compile(r"(?:[1-9]\d{0,2}(?:c\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+(?:d|\.{3})?)?")
_CONNECTIVE = re.compile(rf"\W*({words.CONNECTIVES})\b|\s*[(\[,.;]|.*:\s*$", re.I | re.DOTALL)
_WORD = re.compile(r"(?=.*[aeiou])[A-Za-z][a-z]{3,}|net|out|err|Var|var|Cov|cov|[A-Z]SE|KL|Pr")


class Token(NamedTuple):
    """A `word` is a name of several letters; `prose` is text that stands between formulas."""

    kind: Literal["letter", "word", "number", "function", "prose", "sign"]
    text: str
    start: int
    end: int
    arguments: tuple[Tokens, ...] = ()
    bold: bool = False

    @property
    def is_name(self) -> bool:
        return self.kind in ("letter", "word")


def spelling(tokens: Tokens) -> str:
    """The same for any two ways to typeset one expression."""
    return " ".join(
        token.text + "".join(f"{{{spelling(inner)}}}" for inner in token.arguments)
        for token in tokens
    )


def flattened(tokens: Tokens) -> Iterator[Token]:
    for token in tokens:
        yield token
        for inner in token.arguments:
            yield from flattened(inner)


def outside_brackets(tokens: Tokens) -> Iterator[tuple[int, Token]]:
    depth = 0
    for place, token in enumerate(tokens):
        if token.text in words.OPENING:
            depth += 1
        elif token.text in words.CLOSING:
            depth = max(depth - 1, 0)
        elif not depth:
            yield place, token


def separated(tokens: Tokens, *separators: str) -> list[Tokens]:
    cuts = [place for place, token in outside_brackets(tokens) if token.text in separators]
    return [tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]


def tokenize(units: list[Unit], depth: int = 0) -> list[Token]:
    if depth > limits.NESTING:
        raise Unread(f"it is nested past the limit of {limits.NESTING} levels")
    if len(units) > limits.FORMULA_TOKENS:
        raise Unread(f"it is longer than the limit of {limits.FORMULA_TOKENS:,} symbols")
    reader = _Reader(Units(units), depth)
    tokens: list[Token] = []
    while reader.units.peek():
        tokens += reader.next()
    return _merged(_infix(tokens))


class _Reader:
    def __init__(self, units: Units, depth: int) -> None:
        self.units, self.depth = units, depth
        self.bold = False  # after \bf
        self.previous = ""

    def next(self) -> list[Token]:
        unit = self.units.take()
        tokens = self._read(words.SPELLINGS.get(unit.text, unit.text), unit)
        if tokens:
            tokens[0] = tokens[0]._replace(start=unit.start)
            tokens[-1] = tokens[-1]._replace(end=max(self.units.end, tokens[-1].end))
            self.previous = tokens[-1].text
        return tokens

    def _argument(self) -> list[Token]:
        if self.units.peek() in ("{", ""):
            return tokenize(self.units.argument(), self.depth + 1)
        if self.depth > limits.NESTING:
            raise Unread(f"it is nested past the limit of {limits.NESTING} levels")
        return _merged(_Reader(self.units, self.depth + 1).next())

    def _read(self, text: str, unit: Unit) -> list[Token]:
        units, sign = self.units, Token("sign", text, unit.start, unit.end)
        if text in words.LETTERS or (len(text) == 1 and text.isascii() and text.isalpha()):
            return [
                sign._replace(kind="letter", text=words.LETTERS.get(text, text), bold=self.bold)
            ]
        if text[0] == "\\" and text[1:] in words.FUNCTIONS and text not in words.ARGUMENTS:
            if text in (r"\abs", r"\trace") and units.peek() == "{":
                return [_named(text[1:], sign), *_bracketed(self._argument(), sign)]
            return [_named(text[1:], sign)]
        if text in words.SPACES or text == r"\bf":
            self.bold |= text == r"\bf"
            return []
        if text in words.SIZES:
            return [] if units.accept(".") else self._argument()
        if text in words.DROPPED_WITH_ARGUMENT:
            units.accept("*")
            units.argument()
            return [sign._replace(text=r"\quad")] if text == r"\hspace" else []
        if text in words.TRANSPARENT:
            return self._argument()
        if text in words.BOLD:
            return [token._replace(bold=token.is_name) for token in self._argument()]
        if text in words.ACCENTS:
            return _accented(self._argument(), words.ACCENTS[text], sign)
        if text in words.UPRIGHT or text in words.TEXT:
            units.accept("*")
            return self._text(units.argument(), sign)
        if text in words.ARGUMENTS:
            root = units.option() if text == r"\sqrt" else None
            arguments = [self._argument() for _ in range(words.ARGUMENTS[text])]
            arguments += [tokenize(root, self.depth + 1)] if root else []
            return [sign._replace(arguments=tuple(arguments))]
        return self._special(sign)

    def _special(self, sign: Token) -> list[Token]:
        units = self.units
        match sign.text:
            case "{":
                units.rest.append(Unit("{", sign.start, sign.end))
                inside = self._argument()
                if [token.text for token in inside] == [","]:
                    return [sign._replace(text="{,}")]
                # Braces do not show, but an author who writes {a+b}/c means them as brackets.
                grouped = self.previous == "/" or units.peek() in ("/", "^")
                is_sum = len(separated(inside, "+", "-")) > 1
                return _bracketed(inside, sign) if grouped and is_sum else inside
            case r"\begin":
                return self._environment(joined(units.argument()).rstrip("*"), sign)
            case r"\end":
                units.argument()
                return []
            case r"\\":
                if re.match(r"\[-?[\d.]+ ?[a-z]{2}\]", joined(units.rest[:-12:-1])):
                    units.option()
            case r"\genfrac":
                left, _, rule, _ = (joined(units.argument()).strip() for _ in range(4))
                stacked = re.fullmatch(r"0(\.0*)?\s*[a-z]*", rule)
                command = r"\frac" if not stacked else r"\binom" if left == "(" else r"\atop"
                return [sign._replace(text=command, arguments=(self._argument(), self._argument()))]
            case r"\underbrace" | r"\overbrace":
                inside = self._argument()
                if units.accept("_") or units.accept("^"):
                    self._argument()
                # The brace may or may not stand for brackets, which only shows beside a factor.
                alone = self.previous in {"", "+", "&", *words.RELATIONS}
                is_sum = len(separated(inside[1:], "+", "-")) > 1
                return [sign, *inside] if is_sum and not alone else inside
            case r"\stackrel" | r"\overset" | r"\underset":
                remark, base = joined(units.argument()), self._argument()
                if not base or base[0].text not in words.RELATIONS or re.search("[?!]|set", remark):
                    remarked = tokenize(split(remark), self.depth + 1)
                    return [*base, sign._replace(text="_", arguments=(remarked,))]
                return [sign._replace(text=":=")] if re.search("def|Delta|tri", remark) else base
            case r"\Pr":
                return [sign._replace(kind="word", text="Pr")]
            case r"\norm":
                return [sign._replace(text=r"\|"), *self._argument(), sign._replace(text=r"\|")]
        return [sign]

    def _text(self, inside: list[Unit], sign: Token) -> list[Token]:
        text, is_text = joined(inside), sign.text in words.TEXT
        word = re.sub(r"\\[ ,;!]|~|[{}]", " ", text).strip()
        if word == "T" and sign.text != r"\textbf":
            return [sign._replace(text=r"\top") if self.depth else _named(word, sign)]
        if re.fullmatch("[A-Za-z]", word):
            return [sign._replace(kind="letter", text=word, bold=sign.text == r"\textbf")]
        if not re.search(r"(?<![\\a-zA-Z])[^\W\d_]{2}", word):
            return tokenize(inside, self.depth + 1)
        apart = is_text and self.previous in (r"\quad", ",") and " " in word
        if not self.depth and (_CONNECTIVE.match(word) or apart):
            return list(self._prose(inside, sign))
        return [_named(re.sub(r"\W+", "_", word).strip("_"), sign)]

    def _prose(self, inside: list[Unit], sign: Token) -> Iterator[Token]:
        in_formula = False
        for is_dollar, group in groupby(inside, lambda unit: unit.text == "$"):
            if is_dollar:
                in_formula = not in_formula
            elif in_formula:
                yield from tokenize(list(group), self.depth + 1)
            else:
                yield sign._replace(kind="prose", text=f" {joined(list(group))} ")

    def _environment(self, name: str, sign: Token) -> list[Token]:
        if name in ("array", "alignat", "alignedat", "IEEEeqnarray"):
            self.units.option()
            self.units.argument()
        inside, depth = [], 0
        while (unit := self.units.take()).text != r"\end" or depth:
            depth += (unit.text == r"\begin") - (unit.text == r"\end")
            inside.append(unit)
        self.units.argument()
        if name in ("vmatrix", "Vmatrix", "Bmatrix"):
            return [sign._replace(text=f"\\begin{{{name}}}")]
        if self.depth > limits.NESTING or sum(u.text == r"\begin" for u in inside) > limits.NESTING:
            raise Unread(f"it is nested past the limit of {limits.NESTING} levels")
        tokens = tokenize(inside, self.depth)
        if "cases" in name:
            return [sign._replace(text="cases", arguments=(tokens,))]
        related = any(token.text in words.RELATIONS for token in tokens)
        if name in words.MATRICES or (name == "array" and not related):
            return [sign._replace(text="matrix", arguments=(tokens,))]
        return tokens


def _named(word: str, place: Token) -> Token:
    if word in words.FUNCTIONS:
        return Token("function", words.FUNCTIONS[word], place.start, place.end)
    if word == "lim":
        return Token("sign", r"\lim", place.start, place.end)
    return Token("word" if word[1:] else "letter", word, place.start, place.end)


def _bracketed(tokens: list[Token], place: Token) -> list[Token]:
    return [place._replace(text="("), *tokens, place._replace(text=")")]


def _accented(tokens: list[Token], accent: str, sign: Token) -> list[Token]:
    if tokens and tokens[0].is_name and all(token.text in "_^" for token in tokens[1:]):
        return [tokens[0]._replace(text=f"{tokens[0].text}_{accent}"), *tokens[1:]]
    if accent == "bb" and spelling(tokens) == "1":
        return [sign._replace(kind="word", text="I_bb")]
    return [sign._replace(arguments=(tokens,))]


def _infix(tokens: list[Token]) -> list[Token]:
    """TeX's own {a \\over b} and {n \\choose k}."""
    for place, token in enumerate(tokens):
        if command := {r"\over": r"\frac", r"\choose": r"\binom"}.get(token.text):
            sides = _merged(tokens[:place]), _merged(tokens[place + 1 :])
            return [Token("sign", command, tokens[0].start, tokens[-1].end, sides)]
    return tokens


def _merged(tokens: list[Token]) -> list[Token]:
    """Joins digits into numbers, letters that spell a word, and signs such as `:=`."""
    # One character stands for each token, so that patterns can find the runs.
    outline = "".join(map(_outline, tokens))
    merged, place = [], 0
    while place < len(tokens):
        token, length = tokens[place], 1
        pair = "".join(t.text for t in tokens[place : place + 2])
        if number := _NUMBER.match(outline, place):
            length = len(number[0])
            token = token._replace(kind="number", text=number[0].replace("c", "").rstrip(".d"))
        elif outline.startswith("...", place):
            token, length = token._replace(text=r"\dots"), 3
        elif pair == "!=" != token.text and place and _means_unequal(tokens[place - 1 : place + 4]):
            token, length = token._replace(text=pair), 2
        elif pair in _PAIRS and pair != token.text:
            token, length = token._replace(text=_PAIRS[pair]), 2
        elif outline[place] == "a" and (word := _word(tokens, outline, place)):
            token, length = _named(word, token), len(word)
        merged.append(token._replace(end=tokens[place + length - 1].end))
        place += length
    return merged


def _means_unequal(around: Tokens) -> bool:
    """x != 0 and x!=0 are written as in a program, but 4!=24 and n!=n(n-1)! have factorials."""
    before, mark, equals, *after = around
    is_short = before.is_name and len(after) == 1
    return mark.end == equals.start and (before.end < mark.start or is_short)


def _outline(token: Token) -> str:
    if token.kind == "sign" and token.text in "0123456789.":
        return token.text
    if token.kind == "letter" and len(token.text) == 1 and token.end - token.start == 1:
        return "a"
    return {"{,}": "c", r"\dots": "d"}.get(token.text, " ")


def _word(tokens: list[Token], outline: str, start: int) -> str:
    """The word that letters typed side by side spell, as `exp` and `loss` do, if any."""
    end = start + 1
    while outline.startswith("a", end) and tokens[end].start == tokens[end - 1].end:
        end += 1
    word = "".join(token.text for token in tokens[start:end])
    if word in words.FUNCTIONS and word != "tr":
        return word
    if any(word.endswith(name) for name in words.FUNCTIONS if name[2:]):  # as in xlog(x)
        return ""
    return word if _WORD.fullmatch(word) else ""
