"""Refuses a derivative that would hold fixed a name which the conditions make vary."""

from collections.abc import Iterator

from exactperc.errors import InputError
from exactperc.kernel.logic.polynomials import gap
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.terms import Term, subterms
from exactperc.prover.algebra.monomials import atoms, lone_coefficient
from exactperc.prover.search.matching import spine


def refuse_hidden_dependence(givens: list[Term], conclusions: list[Term]) -> None:
    equations = [c for given in givens if (c := spine(given)[1]).head == "=="]
    for part in (part for formula in (*conclusions, *givens) for part in subterms(formula)):
        if part.head != "diff":
            continue
        function, variable = part.args[:2]
        for name, equation in _varying_with(variable, equations).items():
            if name in function.free:
                raise InputError(
                    f"the condition {show(equation)} makes {name.label} depend on "
                    f"{show(variable)}, but a derivative holds every other name fixed: "
                    f"define {name.label} with --let"
                )


def _varying_with(variable: Term, equations: list[Term]) -> dict[Term, Term]:
    """The names that depend on the variable, each with the equation that defines it."""
    found: dict[Term, Term] = {}
    for _ in equations:  # no chain of definitions is longer
        for equation in equations:
            for name in _defined(equation):
                if name is not variable and (equation.free - {name}) & {variable, *found}:
                    found.setdefault(name, equation)
    return found


def _defined(equation: Term) -> Iterator[Term]:
    """A name that is one whole side; failing that, each for which it is readily solved."""
    names = [name for name in equation.free if name.head != "integer"]
    alone = [side for side in equation.args if side.head in ("real", "entry")]
    if not alone:
        polynomial = gap(equation)
        alone = [atom for atom in atoms(polynomial) if lone_coefficient(polynomial, atom)]
        yield from (name for name in names if len(names) == 2 and name.head == "real")
    for term in alone:
        if term.head in ("real", "entry"):
            yield term.args[0] if term.args else term
