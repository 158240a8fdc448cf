"""Where notation is ambiguous, the usual sense is taken first, and the others can be tried."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from exactperc.auditing.notation.tokens import Tokens, flattened

_SCRIPTS = ("_", "^", "'")


@dataclass
class Reading:
    """One attempt to understand a formula, and what was uncertain in it."""

    unusual: str = ""  # the one ambiguity that is taken in its less usual sense
    ambiguities: dict[str, None] = field(default_factory=dict)
    doubts: dict[str, None] = field(default_factory=dict)

    def prefers(self, sense: str) -> bool:
        self.ambiguities[sense] = None
        return sense == self.unusual

    def doubt(self, reason: str) -> None:
        """A counterexample to this reading need not be one to what the author meant."""
        self.doubts[reason] = None


@dataclass
class Usage:
    """How the document has used each name so far."""

    called: set[str] = field(default_factory=set)  # as in f(x)
    alone: set[str] = field(default_factory=set)  # with no bracket after it

    def notice(self, tokens: Tokens) -> None:
        self.alone.update(alone(tokens))
        flat = list(flattened(tokens))
        for name, opening, inside, closing in zip(flat, flat[1:], flat[2:], flat[3:], strict=False):
            if name.is_name and opening.text == "(" and inside.is_name and closing.text in "),":
                self.called.add(name.text)


def alone(tokens: Tokens) -> Iterator[str]:
    """The names that have no bracket after them, and are not being differentiated."""
    for place, token in enumerate(tokens):
        following = (t.text for t in tokens[place + 1 : place + 5] if t.text not in _SCRIPTS)
        is_differentiated = place and tokens[place - 1].text in ("d", r"\partial", r"\nabla", r"\d")
        if token.is_name and next(following, "") not in ("(", "[") and not is_differentiated:
            yield token.text
        for inner in token.arguments:
            yield from alone(inner)
