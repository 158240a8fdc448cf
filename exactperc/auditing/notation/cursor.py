"""A place in a list of tokens."""

from typing import NoReturn

from exactperc.auditing.limits import Unread
from exactperc.auditing.notation.tokens import Token, Tokens
from exactperc.auditing.notation.vocabulary import CLOSING, OPENING

_END = Token("sign", "", 0, 0)


class Cursor:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.place = tokens, 0

    def peek(self, ahead: int = 0) -> Token:
        place = self.place + ahead
        return self.tokens[place] if 0 <= place < len(self.tokens) else _END

    def take(self) -> Token:
        self.place += 1
        return self.peek(-1)

    def at(self, *texts: str) -> bool:
        return self.peek().text in texts

    def accept(self, *texts: str) -> str:
        return self.take().text if self.at(*texts) else ""

    def script(self, sign: str) -> Tokens | None:
        return self.take().arguments[0] if self.at(sign) else None

    def scripts(self) -> tuple[Tokens | None, Tokens | None]:
        """A subscript and a superscript, which may come in either order."""
        below, above = self.script("_"), self.script("^")
        return self.script("_") if below is None else below, above

    def bracketed(self) -> Tokens:
        """What stands between the next token, which is a bracket, and its partner."""
        opening, start, depth = self.take().text, self.place, 1
        while depth:
            if self.at(""):
                raise Unread("a bracket is not closed")
            text = self.take().text
            depth += (text in OPENING) - (text in CLOSING)
        if self.peek(-1).text != OPENING[opening]:
            raise Unread("its brackets do not match")
        return self.tokens[start : self.place - 1]

    def ahead_in_brackets(self) -> Tokens:
        start = self.place
        inside = self.bracketed()
        self.place = start
        return inside

    def fail(self) -> NoReturn:
        if self.at(""):
            raise Unread("a side ends where more was expected")
        raise Unread(f"the notation {self.peek().text.strip()} is not understood here")
