"""The backward pass of any model, route by route, with the theorem that it gives the gradient."""

from typing import Any

from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.terms import Term, relation
from exactperc.networks.derivation.proof import Slope, prove_pass
from exactperc.networks.derivation.steps import named
from exactperc.networks.derivation.terms import to_term, variable
from exactperc.networks.model.backward import GRADIENT, Route, routes
from exactperc.networks.model.equations import Equation, Model
from exactperc.networks.model.expressions import entry
from exactperc.prover.library import Library
from exactperc.results import Result


class BackwardPass(Result):
    """`slopes` run from the last equation back. `theorems` holds the one theorem about them."""

    def __init__(self, model: Model, library: Library) -> None:
        self._last, self.slopes = model.last, slopes_of(model)
        self.equations = [
            relation(to_term(e.left), "==", _right_side(e)) for e in model.equations.values()
        ]
        self._proof = prove_pass(model, self.slopes, library)
        self.theorems, self.level = self._proof.theorems, self._proof.level

    def json_fields(self) -> dict[str, Any]:
        from exactperc.networks.derivation.printing import latex_of

        return {
            "level": self.level,
            "proof": self._proof.verdict,
            "model": list(map(_assignment, self.equations)),
            "formulas": [
                {
                    "of": show(slope.left),
                    "formula": show(slope.right),
                    "latex": latex_of(relation(slope.left, "==", slope.right)),
                    "routes": [{"through": name, "share": show(s)} for name, s in slope.routes],
                }
                for slope in self.slopes
            ],
            "conditions": list(self._proof.conditions),
            "unproved": list(self._proof.unproved),
            "theorems": [show(theorem.formula) for theorem in self.theorems],
            "rows": dict(self._proof.rows),
        }

    def text_lines(self) -> dict[str, str]:
        last = self._last.name
        meaning = f"{GRADIENT}u is the derivative of {last} by u"
        if self._last.indices:
            meaning = f"{GRADIENT}u is the derivative of a loss by u, and {GRADIENT}{last} is given"
        lines = {"model": "\n".join(map(_assignment, self.equations)), "notation": meaning}
        for slope in self.slopes:
            texts = [f"{show(share)}   through {name}" for name, share in slope.routes]
            lines[show(slope.left)] = "\n+ ".join(texts) or "0"
        if self._proof.conditions:
            lines["where"] = "\n".join(self._proof.conditions)
        return lines | {"level": self._proof.verdict}

    def to_latex(self) -> str:
        from exactperc.networks.derivation.printing import aligned, latex_of

        backward = (relation(slope.left, "==", slope.right) for slope in self.slopes)
        return aligned(map(latex_of, [*self.equations, *backward]))

    def _repr_latex_(self) -> str:
        return f"$${self.to_latex()}$$"


def slopes_of(model: Model) -> list[Slope]:
    variables = model.named("parameter", "input")
    found = routes(list(model.equations.values()), variables, "definition")
    names = [*variables, *(name for name in model.equations if name in found)]
    return [_slope(model, name, found.get(name, [])) for name in reversed(names)]


def _right_side(equation: Equation) -> Term:
    return to_term(equation.body, {index: variable(index) for index in equation.indices})


def _assignment(equation: Term) -> str:
    return " = ".join(map(show, equation.args))


def _slope(model: Model, name: str, found: list[Route]) -> Slope:
    """All the routes, at the indices of the first."""
    indices = found[0].to.indices if found else model.indices(name)
    places = list(map(variable, indices))
    shares = [
        (through.name, to_term(named(share, through), dict(zip(to.indices, places, strict=True))))
        for through, to, share in found
    ]
    return Slope(entry(name, indices), shares)
