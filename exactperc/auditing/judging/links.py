"""One relation of a chain, with all that the document says around it."""

from collections.abc import Mapping
from dataclasses import dataclass

from exactperc.auditing.judging.cues import Role
from exactperc.auditing.meaning.scope import Definition, Key, Written
from exactperc.auditing.notation.trees import Node
from exactperc.auditing.sentences import Sentence


@dataclass(frozen=True)
class Link:
    left: Written
    sign: str
    right: Written
    sentence: Sentence
    role: Role
    is_derivation: bool  # whether it is one of several equations in a row
    ends_in_a_number: bool  # whether its chain does
    values: Mapping[Key, Definition]  # that its own sentence gives
    conditions: tuple[Node, ...]  # of its own sentence
    assumptions: tuple[Node, ...]  # made earlier in its section
    suppositions: tuple[Node, ...]  # made in passing, or in other sections
    doubt: str  # why a counterexample may lie outside what the author meant
    may_redefine: bool = False  # whether its left side is a symbol that has a definition

    @property
    def is_supposed(self) -> bool:
        return self.role == "supposed" and not self.is_derivation
