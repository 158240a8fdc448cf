"""The conditions of earlier sentences that may still apply."""

from collections import deque
from collections.abc import Iterable
from typing import Literal, NamedTuple

from exactperc.auditing.notation.trees import Node

Reach = Literal["sentence", "section", "document"]
_MOST_REMEMBERED = 40


class _Premise(NamedTuple):
    condition: Node
    subject: frozenset[str]
    section: int
    reach: Reach


class Premises:
    def __init__(self) -> None:
        self._stated: deque[_Premise] = deque(maxlen=_MOST_REMEMBERED)
        self._given: list[_Premise] = []  # by the author's comments, which are never forgotten

    def add(self, conditions: Iterable[Node], section: int, reach: Reach) -> None:
        """Conditions on some symbols take the place of earlier ones on the same symbols."""
        new = [_Premise(c, _subject(c), section, reach) for c in conditions]
        known = self._given if reach == "document" else self._stated
        for old in [*known]:
            if any((old.subject, old.reach) == (premise.subject, reach) for premise in new):
                known.remove(old)
        known.extend(new)

    def given(self, names: set[str]) -> tuple[Node, ...]:
        return _on(names, self._given)

    def assumed(self, section: int, names: set[str]) -> tuple[Node, ...]:
        """Those that this section has laid down."""
        return _on(names, (p for p in self._stated if (p.section, p.reach) == (section, "section")))

    def in_passing(self, section: int, names: set[str]) -> tuple[Node, ...]:
        """Those of this section's single sentences, and the ranges of other sections."""
        here = (p for p in self._stated if (p.section, p.reach) == (section, "sentence"))
        before = (p for p in self._stated if p.section != section and p.reach == "section")
        return _on(names, [*here, *(p for p in before if p.condition.label != "=")])


def _subject(condition: Node) -> frozenset[str]:
    return frozenset(part.label for part in condition.walk() if part.head == "symbol")


def _on(names: set[str], premises: Iterable[_Premise]) -> tuple[Node, ...]:
    return tuple(premise.condition for premise in premises if premise.subject & names)
