"""Theorems as a reader sees them: with their abbreviations, and with what they rest on."""

from collections.abc import Iterable
from typing import NamedTuple

from exactperc.kernel.logic.printing import Printer, definitions_in
from exactperc.kernel.logic.rules import Theorem, unfold
from exactperc.kernel.logic.terms import Term
from exactperc.prover.theory import Theory


class Meaning(NamedTuple):
    """What an abbreviation stands for."""

    name: str
    binder: Term
    printer: Printer

    @property
    def text(self) -> str:
        return self.printer.meaning(self.name, self.binder)


class Stated(NamedTuple):
    """A theorem, with the printer that knows the abbreviations of its file."""

    theorem: Theorem
    printer: Printer

    @property
    def text(self) -> str:
        return self.printer.show(self.theorem.formula)

    @property
    def meanings(self) -> list[Meaning]:
        behind = self.printer.abbreviations.behind(self.theorem.formula)
        return [Meaning(name, binder, self.printer) for name, binder in behind.items()]


def stated(theory: Theory, name: str) -> Stated:
    return Stated(theory.theorems[name], Printer(theory.abbreviations))


def defining_equations(theorems: Iterable[Stated]) -> list[Term]:
    """The two equations of each function that the theorems mention."""
    used = dict.fromkeys(d for each in theorems for d in definitions_in(each.theorem.formula))
    return [equation.formula for definition in used for equation in unfold(definition)]


def meanings(theorems: Iterable[Stated]) -> list[Meaning]:
    """Each abbreviation in the theorems, once."""
    return list({m.text: m for each in theorems for m in each.meanings}.values())


def axioms(theorems: Iterable[Stated]) -> list[str]:
    return sorted({axiom for each in theorems for axiom in each.theorem.axioms})
