"""Symbolic gradients: SymPy derives them from the loss, and the kernel proves what it derived."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from exactperc.kernel.logic.rules import Theorem
from exactperc.networks.derivation.model import Model, build_model, read_widths
from exactperc.networks.derivation.printing import latex, text
from exactperc.networks.derivation.proof import prove_formula
from exactperc.networks.derivation.routes import Formula, derive_formulas
from exactperc.prover.library import Library
from exactperc.results import Result

DEEPEST_PROVED = 4  # layers of weights; the kernel's work more than doubles with each


@dataclass(frozen=True)
class Derivation(Result):
    """`formulas` hold SymPy expressions. `theorems` holds their proofs for all widths."""

    model: Model
    formulas: list[Formula]
    theorems: list[Theorem]

    @property
    def level(self) -> str | None:
        return "proved" if self.theorems else None

    def to_json(self, first_row: int = 0) -> dict[str, Any]:
        return {
            "widths": [int(w) if w.is_Integer else str(w) for w in self.model.widths],
            "level": self.level,
            "model": self._equations(),
            "formulas": [
                {
                    "parameter": str(formula.parameter),
                    "formula": text(formula.expression),
                    "latex": _latex(formula),
                    "route": [
                        {"of": str(f.of), "by": str(f.by), "factor": text(f.slope)}
                        for f in formula.route
                    ],
                }
                for formula in self.formulas
            ],
        }

    def summary(self, first_row: int = 0) -> dict[str, str]:
        lines = {"model": "\n".join(self._equations())}
        for formula in self.formulas:
            ranges = ", ".join(f"{index} = 1..{width}" for index, width in formula.ranges)
            steps = (f"  d{f.of}/d{f.by} = {text(f.slope)}" for f in formula.route)
            answer = text(formula.expression) + f"   for {ranges}" * bool(ranges)
            lines[f"dl/d{formula.parameter}"] = "\n".join([answer, *steps])
        unproved = f"none: derived by SymPy; the kernel proves up to {DEEPEST_PROVED} layers"
        return lines | {"level": self.level or unproved}

    def to_latex(self) -> str:
        model = [latex(sympy.Eq(*pair, evaluate=False)) for pair in self.model.definitions.items()]
        lines = [*model, *(_latex(formula, with_route=True) for formula in self.formulas)]
        body = " \\\\\n".join(line.replace(" = ", " &= ", 1) for line in lines)
        return f"\\begin{{aligned}}\n{body}\n\\end{{aligned}}"

    def _repr_latex_(self) -> str:
        return f"$${self.to_latex()}$$"

    def _equations(self) -> list[str]:
        return [f"{name} = {text(value)}" for name, value in self.model.definitions.items()]


def derive(
    widths: str | Sequence[int | str] = "N,M,1", *, library: Library | None = None
) -> Derivation:
    """The gradient of log(2 cosh z) - sigma z for a network of tanh units.

    `widths` runs from the input to the one output; each is a number or a capital letter.
    """
    sizes = read_widths(widths.split(",") if isinstance(widths, str) else widths)
    model = build_model(len(sizes) - 1)
    formulas, theorems = derive_formulas(model), []
    if len(model.layers) <= DEEPEST_PROVED:
        theory = (library or Library(lazy=True)).shipped("sums")
        theorems = [prove_formula(model, formula, theory) for formula in formulas]
    asked = dict(zip(model.widths, sizes, strict=True))
    return Derivation(model.at(asked), [formula.at(asked) for formula in formulas], theorems)


def _latex(formula: Formula, *, with_route: bool = False) -> str:
    def ratio(of: Any, by: Any) -> str:
        return rf"\frac{{\partial {latex(of)}}}{{\partial {latex(by)}}}"

    sums = "".join(rf"\sum_{{{latex(index)}}} " for index, _, _ in formula.sums)
    route = [sums + " ".join(ratio(f.of, f.by) for f in formula.route)] if with_route else []
    return " = ".join(
        [ratio(formula.route[0].of, formula.parameter), *route, latex(formula.expression)]
    )
