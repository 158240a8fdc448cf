"""A stream of tokens that knows where each one stands."""

import re
from typing import NamedTuple, NoReturn

from exactperc import limits
from exactperc.errors import InputError, quoted

NAME_LENGTH = 100

# Python counts superscripts and fractions as letters, which would make a name of x⁴ or of ½.
_NO_LETTERS = r"\W²³¹¼-¾\u02b0-\u02ff\u1d2c-\u1d61\u1d9b-\u1dbf\u2070-\u207f\u2150-\u215f"
_TOKEN = re.compile(
    rf"""(?P<blank>\s+|\#[^\n]*)
      | (?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
      | (?P<name>[^{_NO_LETTERS}\d_](?:[^{_NO_LETTERS}]|')*)
      | (?P<symbol>\*\*|[<>=!]=|->|\.\.|.)""",
    re.VERBOSE,
)
_SPELLINGS = {
    "**": "^",
    "\N{LESS-THAN OR EQUAL TO}": "<=",
    "\N{GREATER-THAN OR EQUAL TO}": ">=",
    "\N{NOT EQUAL TO}": "!=",
    "\N{MINUS SIGN}": "-",
    **dict.fromkeys("\N{MULTIPLICATION SIGN}\N{MIDDLE DOT}", "*"),
}


class Token(NamedTuple):
    kind: str  # number, name, symbol or end
    text: str
    line: int
    column: int


class Tokens:
    def __init__(self, text: str, source: str, keywords: frozenset[str] = frozenset()) -> None:
        self.source = source
        self._tokens: list[Token] = []
        self._position = 0
        line, line_start = 1, 0
        for match in _TOKEN.finditer(text):
            word, kind = match[0], str(match.lastgroup)
            if kind != "blank":
                kind = "symbol" if word in keywords else kind
                column = match.start() - line_start + 1
                self._tokens.append(Token(kind, _SPELLINGS.get(word, word), line, column))
            elif "\n" in word:
                line, line_start = line + word.count("\n"), match.start() + word.rindex("\n") + 1
        self._tokens.append(Token("end", "", line, len(text) - line_start + 1))
        self._several_lines = line > 1

    def peek(self, ahead: int = 0) -> Token:
        try:
            return self._tokens[self._position + ahead]
        except IndexError:
            return self._tokens[-1]

    def take(self) -> Token:
        token = self.peek()
        self._position += 1
        return token

    def accept(self, *texts: str) -> str:
        """Take the next token if it is one of these, and return it; otherwise return ''."""
        return self.take().text if self.peek().text in texts else ""

    def expect(self, text: str) -> None:
        if not self.accept(text):
            self.expected(f"'{text}'")

    def name(self) -> Token:
        if self.peek().kind != "name":
            self.expected("a name")
        self.require_within(len(self.peek().text), NAME_LENGTH, "the length of a name")
        return self.take()

    def require_within(self, amount: int, limit: int, what: str) -> None:
        if amount > limit:
            limits.require_within(amount, limit, f"{self.place()}: {what}")

    def expected(self, what: str) -> NoReturn:
        found = "the end" if self.peek().kind == "end" else quoted(self.peek().text)
        self.fail(f"expected {what}, found {found}")

    def fail(self, reason: str, at: Token | None = None) -> NoReturn:
        raise InputError(f"{self.place(at)}: {reason}")

    def place(self, at: Token | None = None) -> str:
        token = at or self.peek()
        line = f" line {token.line}," if self._several_lines else ""
        return f"{self.source},{line} column {token.column}"
