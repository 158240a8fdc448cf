"""Gathers a document's pieces into sentences, and its formulas into chains such as a = b < c."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from operator import attrgetter

from exactperc.auditing.documents.pieces import Piece
from exactperc.auditing.limits import Unread
from exactperc.auditing.notation.layout import parts, unwrapped
from exactperc.auditing.notation.macros import Macros, Unit
from exactperc.auditing.notation.tokens import Tokens, outside_brackets, spelling, tokenize
from exactperc.auditing.notation.vocabulary import CLOSING, OPENING, OPERATORS, RELATIONS

_SENTENCE_END = re.compile(
    r"(?<!\b[a-zA-Z]\.[a-z])(?<!\bcf)(?<!\b[Ee]q)([.?!][*_)\]]*(?=\s|$)|。|\n[ \t>]*\n\s*"
    r"|\n(?=\s*(?:[-*•|]|\d+\.)\s))"
)
_NEXT_EXAMPLE = re.compile(r"\W*(?:Example|Exercise|Problem|Question) \d")
_CHAINS_OF_A_SENTENCE = 50  # Each is compared with all the others, so a long table is cut up.
_HAS_RELATION = re.compile(r"[=<>≤≥≈]|\\(?:[lg]eq?|approx|simeq|neq?)(?![a-z])")
_UNPRINTED = re.compile(r"\\\\|&(?!\w+;)|\\no(?:number|tag)|\\(?:begin|end|label|tag) ?\{.*?\}")
_START = attrgetter("start")


@dataclass
class Side:
    tokens: Tokens
    text: str
    latex: str  # with macros written out

    def __add__(self, rest: "Side") -> "Side":
        text = f"{self.text} {rest.text}".strip()
        return Side([*self.tokens, *rest.tokens], text, f"{self.latex} {rest.latex}")


@dataclass
class Sign:
    relation: str
    text: str
    latex: str
    line: int
    cell: int | None


@dataclass
class Chain:
    sides: list[Side]
    signs: list[Sign]
    before: str = ""  # the prose since the chain before it, in its sentence
    after: str = ""
    row: int = 0  # the same for chains on one line of one display
    displayed: bool = False
    is_skipped: bool = False
    fault: str = ""  # why it could not even be cut into sides


@dataclass
class Sentence:
    chains: list[Chain] = field(default_factory=list)
    prose: str = ""  # with each formula that has no relation spelt between dollar signs
    mentions: list[Tokens] = field(default_factory=list)  # those formulas
    paragraph: int = 0
    section: int = 0
    lead_in: str = ""  # the sentence that opens the list which this one is in
    instruction: Piece | None = None


def sentences(pieces: Iterable[Piece]) -> Iterator[Sentence]:
    builder = _Builder()
    for piece in pieces:
        builder.add(piece)
    builder.end()
    return iter(builder.done)


class _Builder:
    def __init__(self) -> None:
        self.macros = Macros()
        self.done: list[Sentence] = []
        self.chains: list[Chain] = []  # of all sentences
        self.sentence = Sentence()
        self.before = ""
        self.row = 0
        self.skips = False  # whether a comment has asked to skip the next formula
        self.last: Chain | None = None  # which the next formula may continue
        self.leading: Chain | None = None  # the first of the last displayed row
        self.displayed = False  # whether the last thing read was a display
        self.broken = False  # whether a paragraph has ended since

    def add(self, piece: Piece) -> None:
        if piece.kind == "section":
            self._next_section()
        elif piece.kind == "prose":
            self._prose(piece.text)
        elif piece.kind == "instruction" and re.match(r"skip\b", piece.text, re.IGNORECASE):
            self._skip(piece)
        elif piece.kind == "instruction":
            self._instruction(piece)
        else:
            count = len(self.chains)
            self._formula(piece)
            for chain in self.chains[count:]:
                chain.is_skipped = self.skips
            self.skips &= len(self.chains) == count

    def _next_section(self) -> None:
        self.end()
        self.sentence.section += 1
        self.sentence.lead_in, self.last, self.leading = "", None, None

    def _skip(self, comment: Piece) -> None:
        """It applies to the formulas before it on its line, or else to the next."""
        for chain in self.chains[::-1]:
            if (chain.signs[-1].line, chain.signs[-1].cell) != (comment.line, comment.cell):
                break
            chain.is_skipped = True
        self.skips = not any(
            (c.signs[-1].line, c.signs[-1].cell) == (comment.line, comment.cell)
            for c in self.chains[-1:]
        )

    def end(self) -> None:
        old = self.sentence
        if old.chains or old.prose.strip():
            self.done.append(old)
        has_words = len(re.findall(r"(?<![\\$])\b[a-z]{3,}", old.prose)) > 2
        lead_in = old.prose if has_words else old.lead_in
        self.sentence = Sentence(paragraph=old.paragraph, section=old.section, lead_in=lead_in)
        self.before = ""

    def _instruction(self, piece: Piece) -> None:
        inner = _Builder()
        inner.macros = self.macros
        for place, part in enumerate(piece.text.split("$")):
            if place % 2:
                inner._formula(piece._replace(kind="inline", text=part))
                inner._say(" and ")
        mentions = [mention for part in (*inner.done, inner.sentence) for mention in part.mentions]
        # The sentence that it stands in is not finished yet, and so comes after it.
        self.done.append(
            replace(
                self.sentence, chains=inner.chains, prose="", mentions=mentions, instruction=piece
            )
        )

    def _prose(self, text: str) -> None:
        for place, part in enumerate(_SENTENCE_END.split(text)):
            if place % 2 and part.isspace():
                self.broken = True
            elif place % 2:
                self._say(part)
                self.end()
            elif part.strip():
                # A display stands in paragraphs of its own, and its sentence goes on after it.
                if self.broken and _NEXT_EXAMPLE.match(part):
                    self._next_section()
                self._resume(goes_on=self.displayed and part.lstrip()[0].islower())
                if self.displayed and part.lstrip()[0].isupper():
                    self.end()
                self.displayed = False
                self._say(part)
            else:
                self._say(" ")

    def _resume(self, *, goes_on: bool) -> None:
        if self.broken and not goes_on:
            if not self.sentence.prose.rstrip().endswith(":"):
                self.end()
            self.sentence.paragraph += 1
        self.broken = False

    def _say(self, text: str) -> None:
        self.before += text
        self.sentence.prose += text
        if self.sentence.chains:
            self.sentence.chains[-1].after += text
        if re.search(r"\w\w", text):
            self.last = None

    def _formula(self, piece: Piece) -> None:
        try:
            units = self.macros.expand(piece.text)
            tokens = unwrapped(tokenize(units))
        except Unread as fault:
            return self._unread(piece, str(fault))
        if piece.kind == "macros" or not tokens:
            return None
        self._resume(goes_on=piece.kind == "display")
        self.displayed = piece.kind == "display"
        self.row += 1
        related = False
        for clause in parts(tokens):
            if isinstance(clause, str):
                self.row += clause.startswith("\n")
                self._say(clause)
            else:
                related |= self._clause(clause, piece, units)
        unclosed = sum((token.text in OPENING) - (token.text in CLOSING) for token in tokens) > 0
        if unclosed and not related:
            self._unread(piece, "a bracket is not closed")
        if tokens[-1].text in ".?":
            self.end()
        return None

    def _unread(self, piece: Piece, fault: str) -> None:
        if piece.kind != "macros" and (found := _HAS_RELATION.search(piece.text)):
            line = piece.line + piece.text.count("\n", 0, found.start())
            sides = [Side((), " ".join(piece.text.split()), piece.text), Side((), "", "")]
            self._keep(Chain(sides, [Sign("=", "", "", line, piece.cell)], fault=fault))
        self.last = self.leading = None

    def _clause(self, tokens: Tokens, piece: Piece, units: list[Unit]) -> bool:
        cuts = [place for place, token in outside_brackets(tokens) if token.text in RELATIONS]
        sides = [
            _side(tokens[a + 1 : b], piece, units) for a, b in pairwise([-1, *cuts, len(tokens)])
        ]
        signs = []
        for token in (tokens[cut] for cut in cuts):
            sign = _side([token], piece, units)
            line = piece.line + piece.text.count("\n", 0, token.start)
            signs.append(Sign(token.text, sign.text, sign.latex, line, piece.cell))
        # A row that starts with a relation continues the row above, whatever remarks follow that.
        starts_row = piece.kind == "display" and not sides[0].tokens
        last = self.leading if starts_row and self.leading else self.last
        if last and _continues(last.sides[-1].tokens, sides[0].tokens, piece):
            last.sides[-1:] = [last.sides[-1] + sides[0], *sides[1:]]
            last.signs += signs
            self.last, last.row = last, self.row
            if signs and len(last.signs) == len(signs):  # It was a lone expression until now.
                self._keep(last)
            return True
        self.last = Chain(sides, signs, self.before, "", self.row, piece.kind == "display")
        if self.last.displayed and (not self.leading or self.leading.row != self.row):
            self.leading = self.last
        if signs:
            self._keep(self.last)
        else:
            lone = self.last
            self.sentence.mentions.append(tokens)
            self._say(f"${spelling(tokens)}$")
            self.last = lone
        return bool(signs)

    def _keep(self, chain: Chain) -> None:
        if len(self.sentence.chains) == _CHAINS_OF_A_SENTENCE:
            self.end()
        self.sentence.chains.append(chain)
        self.chains.append(chain)
        self.sentence.prose += " $=$ "
        self.before = ""


def _side(tokens: Tokens, piece: Piece, units: list[Unit]) -> Side:
    start, end = (tokens[0].start, tokens[-1].end) if tokens else (0, 0)
    inside = units[bisect_left(units, start, key=_START) : bisect_left(units, end, key=_START)]
    expanded = "".join(unit.text + " " * unit.text[1:].isalpha() for unit in inside)
    return Side(tokens, _tidied(piece.text[start:end]), _tidied(expanded))


def _tidied(source: str) -> str:
    if not re.search("matrix|cases|array", source):
        source = _UNPRINTED.sub(" ", source)
    depths = [*accumulate((c == "{") - (c == "}") for c in re.sub(r"\\.", "", source)), 0]
    unopened = -min(depths)
    return "{" * unopened + " ".join(source.split()) + "}" * (sum(depths[-2:]) + unopened)


def _continues(end: Tokens, start: Tokens, piece: Piece) -> bool:
    """Whether a formula goes on where the one just before it stopped."""
    if not end or not start or end[-1].text in OPERATORS:
        return True
    return piece.kind == "display" and start[0].text in OPERATORS - {"-"}
