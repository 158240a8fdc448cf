"""The backward pass of any model, route by route, with a theorem for each step."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from exactperc import limits
from exactperc.kernel.logic.effort import Exhausted, time_limit
from exactperc.kernel.logic.polynomials import canonical
from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import ZERO, Term, relation
from exactperc.kernel.rejection import Rejected
from exactperc.networks.derivation.proof import StepProver
from exactperc.networks.derivation.terms import to_term, variable
from exactperc.networks.model.backward import GRADIENT, Route, moved_by, routes, seed
from exactperc.networks.model.equations import Equation, Model
from exactperc.networks.model.expressions import Expression, entry
from exactperc.prover.library import Library
from exactperc.prover.steps import Stuck
from exactperc.results import Result

WHAT_IS_PROVED = (
    "the kernel proved each equation's backward step, for all sizes and values; "
    "the chain rule joins the steps"
)


class Slope(NamedTuple):
    """The gradient of one array: its entry, and each route as an equation's name and a share."""

    left: Term
    routes: list[tuple[str, Term]]

    @property
    def right(self) -> Term:
        shares = [share for _, share in self.routes]
        return Term("+", *shares) if shares[1:] else shares[0] if shares else ZERO


@dataclass
class Proofs:
    theorems: list[Theorem] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)  # for all indices in their ranges
    unproved: list[str] = field(default_factory=list)

    @property
    def level(self) -> str | None:
        return None if self.unproved else "proved"

    @property
    def verdict(self) -> str:
        if self.unproved:
            return f"none: the kernel did not finish {', '.join(self.unproved)}"
        return f"proved: {WHAT_IS_PROVED}"


def prove_steps(model: Model, library: Library) -> Proofs:
    equations, variables = list(model.equations.values()), model.named("parameter", "input")
    found, moving = routes(equations, variables, "definition"), moved_by(equations, variables)
    prover, proofs = StepProver(library), Proofs()
    conditions: dict[Term, str] = {}
    for equation in reversed(equations):
        reached = equation is equations[-1] or equation.name in found
        for name in sorted(equation.body.arrays & moving) if reached else []:
            claimed = [route for route in found.get(name, []) if route.through is equation]
            array = claimed[0].to if claimed else entry(name, model.indices(name))
            g = seed(equation, equations)
            try:
                with time_limit(1000 * limits.PROOF_SECONDS):
                    theorem, assumed = prover.prove(equation, g, array, claimed)
            except (Stuck, Exhausted, Rejected):
                proofs.unproved.append(f"the step from {equation.name} to {name}")
                continue
            proofs.theorems.append(theorem)
            for condition in assumed:
                conditions.setdefault(canonical(condition), show(condition))
    proofs.conditions = list(conditions.values())
    return proofs


class BackwardPass(Result):
    """`slopes` run from the last equation back. `theorems` has one for each step."""

    def __init__(self, model: Model, library: Library) -> None:
        equations, variables = list(model.equations.values()), model.named("parameter", "input")
        self._last, found = equations[-1], routes(equations, variables, "definition")
        self.equations = [relation(to_term(e.left), "==", _right_side(e)) for e in equations]
        names = [name for name in reversed(model.equations) if name in found] + list(variables)[
            ::-1
        ]
        self.slopes = [_slope(model, name, found.get(name, [])) for name in names]
        self._proofs = prove_steps(model, library)
        self.theorems, self.level = self._proofs.theorems, self._proofs.level

    def to_json(self, first_row: int = 0) -> dict[str, Any]:
        from exactperc.networks.derivation.printing import latex_of

        return {
            "level": self.level,
            "proof": self._proofs.verdict,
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
            "conditions": list(self._proofs.conditions),
            "unproved": list(self._proofs.unproved),
            "theorems": [show(theorem.formula) for theorem in self.theorems],
        }

    def summary(self, first_row: int = 0) -> dict[str, str]:
        last = self._last.name
        meaning = f"{GRADIENT}u is the derivative of {last} by u"
        if self._last.indices:
            meaning = f"{GRADIENT}u is the derivative of a loss by u, and {GRADIENT}{last} is given"
        lines = {"model": "\n".join(map(_assignment, self.equations)), "notation": meaning}
        for left, shares in self.slopes:
            texts = [f"{show(share)}   through {name}" for name, share in shares]
            lines[show(left)] = "\n+ ".join(texts) or "0"
        if self._proofs.conditions:
            lines["where"] = "\n".join(self._proofs.conditions)
        return lines | {"level": self._proofs.verdict}

    def to_latex(self) -> str:
        from exactperc.networks.derivation.printing import aligned, latex_of

        backward = (relation(slope.left, "==", slope.right) for slope in self.slopes)
        return aligned(map(latex_of, [*self.equations, *backward]))

    def _repr_latex_(self) -> str:
        return f"$${self.to_latex()}$$"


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
    return Slope(to_term(entry(GRADIENT + name, indices)), shares)


def named(part: Expression, equation: Equation) -> Expression:
    """With the equation's left side in place of its right, wherever that occurs."""
    if part is equation.body and part.args and set(part.free) == set(equation.indices):
        return equation.left
    return part.with_args(*(named(arg, equation) for arg in part.args))
