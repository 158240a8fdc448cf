"""What a proof file holds, once it is read."""

from dataclasses import dataclass, field
from typing import NamedTuple

from exactperc.kernel.logic.terms import Term
from exactperc.prover.syntax.tokens import Token


class Hint(NamedTuple):
    """A theorem to use, with the values of none, some or all of its variables."""

    name: str
    values: dict[str, Term]


class Induction(NamedTuple):
    variable: Term
    start: Term | None = None
    varying: tuple[Term, ...] = ()


@dataclass
class Proof:
    """The moves are made in this order: haves, induction, termwise, cases, and the hints."""

    line: int = 0
    haves: list[tuple[Term, "Proof"]] = field(default_factory=list)
    induction: Induction | None = None
    branches: tuple["Proof", "Proof"] | None = None  # base and step, if they differ
    termwise: Term | None = None
    cases: list[Term] = field(default_factory=list)
    hints: list[Hint] = field(default_factory=list)
    squares: list[Term] = field(default_factory=list)
    auto: bool = False


class Import(NamedTuple):
    name: Token


class Definition(NamedTuple):
    name: Token
    term: Term


class Claimed(NamedTuple):
    name: Token
    formula: Term
    proof: Proof
