"""What the user may have meant instead, for a statement that is not verified."""

from collections.abc import Iterator

from exactperc.kernel.instances.closed_forms import COVER
from exactperc.kernel.logic.terms import subterms
from exactperc.prover.deciding.decision import Decision
from exactperc.prover.syntax.statements import Statement


def reminders(parsed: Statement) -> Iterator[str]:
    if any(variable.label in ("e", "E") for variable in parsed.variables):
        yield "for Euler's number, write exp(1)"
    formulas = [*parsed.givens, *parsed.conclusions]
    if any(part is COVER for formula in formulas for part in subterms(formula)):
        yield "C is Cover's count, and the binomial coefficient is binomial(n, k)"


def possible_integers(parsed: Statement, decision: Decision) -> list[list[str]]:
    """Sets of real names which, as integers, might make the statement true. The least is first."""
    parts = [part for formula in parsed.conclusions for part in subterms(formula)]
    moving = {part.args[1] for part in parts if part.head == "diff"}
    reals = [v.label for v in parsed.variables if v.head == "real" and v not in moving]
    if decision.counterexample is None:
        exponents = {v.label for part in parts if part.head == "^" for v in part.args[1].free}
        suspects = [name for name in reals if name in exponents]
    else:
        suspects = [
            name for name in reals if not decision.counterexample[name].lstrip("-").isdigit()
        ]
    return [] if not suspects else [suspects] if suspects == reals else [suspects, reals]
