"""A sentence's chains, parsed, with the conditions and values that each lays down for the rest."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from exactperc.auditing.formulas import Finding
from exactperc.auditing.judging import cues
from exactperc.auditing.judging.declarations import membership
from exactperc.auditing.limits import Unread
from exactperc.auditing.meaning.scope import Definition, Key, Scope, Written, general_key, names_in
from exactperc.auditing.meaning.statements import relation
from exactperc.auditing.notation.readings import alone
from exactperc.auditing.notation.tokens import spelling
from exactperc.auditing.notation.trees import Node, symbol
from exactperc.auditing.notation.vocabulary import COMPARISONS
from exactperc.auditing.sentences import Chain, Sentence

_IN_A_LITERAL = ("number", "-", "/", "tuple", "matrix", "row", "transpose", "infinity")
_LIST_AFTER = re.compile(
    r"\s*,\s*\$(?:[-\d., ]+|\d[^$]*dots[^$]*|\\dots[^$]*)\$(?:\s*,\s*\$[^$]*\$)*"
)
_LIST_BEFORE = re.compile(r"(?:\$\w+\$\s*,\s*)+$")


def is_literal(tree: Node) -> bool:
    return all(part.head in _IN_A_LITERAL for part in tree.walk())


def is_head(tree: Node) -> bool:
    """Whether a definition could start with this."""
    return tree.head in ("symbol", "call", "opaque")


@dataclass(eq=False)
class Clause:
    scope: Scope
    sentence: Sentence
    chain: Chain
    sides: list[Written]
    trees: list[Node | None]  # None for a side that does not parse
    role: cues.Role = "stated"
    conditions: list[Node] = field(default_factory=list)
    values: dict[Key, Definition] = field(default_factory=dict)
    findings: dict[int, Finding] = field(default_factory=dict)  # by the number of the link

    @cached_property
    def signs(self) -> list[str]:
        return [sign.relation for sign in self.chain.signs]

    @cached_property
    def names(self) -> set[str]:
        return {name for side in self.sides for name in names_in(side.tokens)}

    @property
    def is_simple(self) -> bool:
        """Whether it only compares lone symbols and numbers, as 0 < p < 1 does."""
        if r"\in" in self.signs or spelling(self.sides[-1].tokens) == r"\pm 1":
            return True
        return all(tree and (tree.head == "symbol" or is_literal(tree)) for tree in self.trees)

    @property
    def is_premise(self) -> bool:
        return bool(self.conditions or self.values)

    def definition(self, head: Node, body: Written | None) -> Definition:
        beneath = self.scope.beneath(names_in(body.tokens)) if body else set()
        line, sentence = self.chain.signs[0].line, self.sentence
        return Definition(head, body, beneath, line, sentence.section, sentence.paragraph)

    def lay_down(self) -> None:
        """Find the conditions and the values that it states."""
        for place, sign in enumerate(self.signs):
            left, right = self.trees[place : place + 2]
            tokens = self.sides[place + 1].tokens
            if not left:
                continue
            subjects = [left, *(self._listed_before() if left.is_letter and not place else ())]
            more = _LIST_AFTER.match(self.chain.after) if place + 1 == len(self.signs) else None
            if sign == r"\in" or (sign == "=" and spelling(tokens) == r"\pm 1"):
                with suppress(Unread):
                    self.conditions += [
                        c for s in subjects for c in membership(s, tokens, self.scope)
                    ]
                    self.findings[place] = Finding("condition")
            elif (
                sign == "="
                and left.is_letter
                and (more or (not right and r"\dots" in spelling(tokens) and len(tokens) < 4))
            ):
                self.findings[place] = Finding("condition", "it lists values")
                self.scope.values.pop(general_key(left), None)
                if more and right and "dots" in more[0]:
                    self.conditions.append(relation(right, "<=", left))
            elif not right or sign not in COMPARISONS or (sign == "=" and self.signs[1:]):
                continue
            elif sign == "=" and is_head(left) and left not in right.walk():
                value = self.definition(left, self.sides[1])
                if not value.parameters and (self.role == "supposed" or is_literal(right)):
                    self.values[value.key] = value
            elif not left.has("infinity") and not right.has("infinity"):
                self.conditions += [relation(subject, sign, right) for subject in subjects]

    def _listed_before(self) -> Iterator[Node]:
        """The a of "a, b > 0"."""
        if listed := _LIST_BEFORE.search(self.chain.before):
            yield from map(symbol, re.findall(r"\$(\w+)\$", listed[0]))


def clauses_of(sentence: Sentence, scope: Scope) -> list[Clause]:
    clauses: list[Clause] = []
    for chain in sentence.chains:
        names = frozenset(name for side in chain.sides for name in alone(side.tokens))
        sides = [Written(side.tokens, names) for side in chain.sides]
        clause = Clause(scope, sentence, chain, sides, [scope.parsed(side) for side in sides])
        previous = clauses[-1].role if clauses else None
        clause.role = cues.role(chain, previous, is_simple=clause.is_simple)
        if sentence.instruction:
            clause.role = "supposed"
        if clause.is_simple or clause.role in ("supposed", "assumed"):
            clause.lay_down()
        clauses.append(clause)
    return clauses


def premises_of(clause: Clause, clauses: list[Clause]) -> list[Clause]:
    """The clauses of its sentence whose conditions and values apply to this one."""
    place = clauses.index(clause)
    lead = clauses[0].is_premise  # "If A then B, and if C then D", against "B if A, and D if C"

    def applies(other: int) -> bool:
        if clause.is_premise:
            qualifies = clauses[other].role == "supposed" != clause.role and not clause.is_simple
            return (other < place or qualifies) and not _are_rivals(clause, clauses[other])
        # A value that is only reported after a formula is its outcome.
        is_outcome = clauses[other].values and clauses[other].role in ("stated", "concluded")
        return other < place or not is_outcome

    def distance(other: int) -> tuple[bool, bool, int]:
        return (
            clauses[other].chain.row != clause.chain.row,
            (other < place) != lead,
            abs(other - place),
        )

    chosen: list[int] = []
    candidates = (p for p, other in enumerate(clauses) if p != place and other.is_premise)
    for other in sorted(filter(applies, candidates), key=distance):
        rivals = [p for p in chosen if _are_rivals(clauses[p], clauses[other])]
        # Two bounds in a row, as in "x > 0 and x < 1", belong together.
        if all(
            abs(p - other) == 1
            and not clauses[other].values
            and "and" in clauses[max(p, other)].chain.before
            for p in rivals
        ):
            chosen.append(other)
    return [clauses[other] for other in sorted(chosen)]


def _are_rivals(one: Clause, other: Clause) -> bool:
    return one.names == other.names or bool(one.values.keys() & other.values.keys())
