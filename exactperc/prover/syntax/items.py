"""What a proof file holds, once it is read."""

from collections.abc import Callable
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


class Step(NamedTuple):
    """A statement to prove and then know. If it says that values exist, they may be `taken`."""

    formula: Term
    proof: "Proof"
    taken: bool = False


@dataclass
class Proof:
    """After its steps, the moves are made in the order of these fields."""

    line: int = 0
    by_contradiction: bool = False
    steps: list[Step] = field(default_factory=list)
    induction: Induction | None = None
    branches: tuple["Proof", "Proof"] | None = None  # base and step, if they differ
    witnesses: dict[str, Term] = field(default_factory=dict)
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


class Use(NamedTuple):
    """Lets the prover use the first of these theorems that applies, without being asked."""

    names: list[Token]
    pattern: Term | None  # at each term of this shape; if None, when it needs that very fact
    unfolding: bool  # only once simpler facts have failed


class Claimed(NamedTuple):
    name: Token
    formula: Term
    read_proof: Callable[[], Proof]
