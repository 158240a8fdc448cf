"""A chain of tanh layers, given by its widths: a formula for each parameter's gradient."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import sympy

from exactperc import limits
from exactperc.errors import InputError
from exactperc.exact.numbers import to_integer
from exactperc.kernel.logic.polynomials import by_order
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.substitution import substitute
from exactperc.kernel.logic.terms import ONE, Term, relation, statement
from exactperc.networks.derivation.passes import slopes_of
from exactperc.networks.derivation.printing import aligned, latex, text, to_sympy
from exactperc.networks.derivation.proof import Slope, prove_pass
from exactperc.networks.derivation.steps import named
from exactperc.networks.derivation.terms import Range, bound, summed, to_term, variable, within
from exactperc.networks.model.backward import GRADIENT, Route, routes
from exactperc.networks.model.equations import Equation, Model
from exactperc.networks.model.expressions import Index, call, entry
from exactperc.networks.model.layers import dense, loss_terms
from exactperc.prover.library import Library
from exactperc.prover.search.context import Context
from exactperc.prover.steps import function_of
from exactperc.results import Result

PROVED_WHOLE = 4  # layers of weights; a deeper chain gets the backward recurrence
# A parameter's own indices differ from every index that is summed over.
P, Q = (Term("integer", label=name) for name in "pq")


class Factor(NamedTuple):
    of: Any
    by: Any
    slope: Any


class Formula(NamedTuple):
    """dl/d`parameter`, for indices in `ranges`, is the product of `route` summed over `sums`."""

    parameter: Any
    ranges: list[tuple[Any, Any]]
    route: list[Factor]
    sums: list[tuple[Any, Any]]

    @property
    def expression(self) -> Any:
        product = sympy.Mul(*(factor.slope for factor in self.route))
        limits = [(index, 1, high) for index, high in self.sums]
        return sympy.Sum(product, *limits) if limits else product


@dataclass(frozen=True)
class Derivation(Result):
    """`formulas` hold SymPy expressions. `theorems` holds their proofs for all widths."""

    widths: list[Any]
    definitions: dict[Any, Any]
    formulas: list[Formula]
    theorems: list[Theorem]
    level: str | None
    verdict: str

    def json_fields(self) -> dict[str, Any]:
        return {
            "widths": [int(w) if w.is_Integer else str(w) for w in self.widths],
            "level": self.level,
            "proof": self.verdict,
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

    def text_lines(self) -> dict[str, str]:
        lines = {"model": "\n".join(self._equations())}
        for formula in self.formulas:
            ranges = ", ".join(f"{index} = 1..{width}" for index, width in formula.ranges)
            steps = (f"  d{f.of}/d{f.by} = {text(f.slope)}" for f in formula.route)
            answer = text(formula.expression) + f"   for {ranges}" * bool(ranges)
            lines[f"dl/d{formula.parameter}"] = "\n".join([answer, *steps])
        return lines | {"level": self.verdict}

    def to_latex(self) -> str:
        model = [f"{latex(name)} = {latex(value)}" for name, value in self.definitions.items()]
        return aligned([*model, *(_latex(formula, with_route=True) for formula in self.formulas)])

    def _repr_latex_(self) -> str:
        return f"$${self.to_latex()}$$"

    def _equations(self) -> list[str]:
        return [f"{name} = {text(value)}" for name, value in self.definitions.items()]


def derive_chain(widths: Sequence[Any], library: Library) -> Derivation:
    limits.require_within(len(widths) - 1, limits.DERIVED_LAYERS, "the number of layers")
    asked = [_width(width, position) for position, width in enumerate(widths, 1)]
    if len(asked) < 2 or asked[-1] != 1:
        raise InputError("widths must run from the input to one output, as 3,2,1 does")
    model, units = chain_model(len(asked) - 1)
    sides = [(to_term(e.left), to_term(e.body)) for e in model.equations.values()]
    if len(units) <= PROVED_WHOLE:
        formulas = closed_formulas(model)
        theorems = [prove_whole(model, formula, library) for formula in formulas]
        level: str | None = "proved"
        verdict = "proved"
    else:
        slopes = slopes_of(model)
        proof = prove_pass(model, slopes, library)
        theorems, level, verdict = proof.theorems, proof.level, proof.verdict
        sides += [(s.left, s.right) for s in slopes if s.array.label in model.equations]
        by_name = {slope.array.label: slope for slope in slopes}
        formulas = [_last_step(model, by_name[name]) for name in _from_the_output(model)]
    sizes = {to_sympy(bound(unit)): width for unit, width in zip(units, asked, strict=False)}
    definitions = {to_sympy(left): to_sympy(right).xreplace(sizes) for left, right in sides}
    shown = [_in_sympy(formula, sizes) for formula in formulas]
    return Derivation(asked, definitions, shown, theorems, level, verdict)


def chain_model(depth: int) -> tuple[Model, list[Index]]:
    """A model with this many layers of weights, and the index of each layer's inputs."""
    sizes = "NM"[:depth] if depth <= 2 else [f"N{n}" for n in range(depth)]
    names = "ijk"[:depth] if depth <= 3 else [f"i{n}" for n in range(depth)]
    model, units = Model(), list(map(Index, names, sizes))
    signal = model.declare("constant", "x", units[:1])
    for n, source in enumerate(units):
        unit, tag = units[n + 1 : n + 2], str(n + 1) * (depth > 2)
        W, b, h = [letter + tag for letter in "Wbh"] if unit else "vcz" if n else "wbh"
        weights = model.declare("parameter", W, [*unit, source])
        signal = model.define(
            h, dense(signal, weights, model.declare("parameter", b, unit), source)
        )
        if unit:
            signal = model.define(f"a{tag}", call("tanh", signal))
    model.define("l", loss_terms("cosh", signal, model.declare("label", "sigma"), None))
    return model, units


def closed_formulas(model: Model) -> list[Formula]:
    """In the kernel's terms, for the weights and the biases of each layer from the output down."""
    parameters = model.named("parameter")
    found, formulas = routes(list(model.equations.values()), parameters, "definition"), []
    factors = {name: _factor(route) for name, (route,) in found.items()}
    for name in _from_the_output(model):
        indices, path = model.given[name], [name]
        while path[-1] in found:
            path.append(found[path[-1]][0].through.name)
        # Only the routes through unit p of a layer reach its parameters. q counts their inputs.
        letters = [Q] if len(parameters) == 2 else [P, Q]
        own = dict(zip(map(variable, indices), letters, strict=False))
        route = [Factor(*(substitute(t, own) for t in factors[n])) for n in reversed(path[:-1])]
        passed = dict.fromkeys(index for n in path[1:] for index in model.indices(n))
        sums: list[Range] = [(variable(i), bound(i)) for i in passed if i not in indices]
        ranges = [(own[variable(index)], bound(index)) for index in indices]
        formulas.append(Formula(route[-1].by, ranges, route, sums))
    return formulas


def prove_whole(model: Model, formula: Formula, library: Library) -> Theorem:
    """The formula against the kernel's derivative of the loss, with all names written out."""
    values: dict[Term, Term] = {}
    for equation in model.equations.values():
        left, body = to_term(equation.left), substitute(to_term(equation.body), values)
        name, *indices = left.args or (left,)
        values[name] = function_of(*indices, body) if indices else body
    place = formula.parameter.args or (formula.parameter,)
    slope = Term("diff", Term("bind", place[0], body), *place)
    factors = Term("*", ONE, *(factor.slope for factor in formula.route))
    product = summed(factors, formula.sums[::-1])  # as in SymPy, the first sum is the innermost
    equal = relation(slope, "==", substitute(product, values))
    claim = statement([], within(formula.ranges), equal)
    claim = statement(sorted(claim.free, key=by_order), [], claim)
    return library.shipped("sums").prove(claim, Context.close)


def _from_the_output(model: Model) -> list[str]:
    parameters = model.named("parameter")
    layers = zip(parameters[::2], parameters[1::2], strict=True)
    return list(chain.from_iterable(reversed(list(layers))))


def _last_step(model: Model, slope: Slope) -> Formula:
    """A parameter's gradient as the recurrence has it: that of its layer's field, times a slope."""
    ((name, share),) = slope.routes
    field, indices = model.equations[name], slope.array.indices
    own = dict(zip(map(variable, indices), [P, Q], strict=False))
    gradient = to_term(entry(GRADIENT + name, field.indices))
    route = [
        Factor(to_term(model.last.left), to_term(field.left), gradient),
        Factor(to_term(field.left), to_term(slope.array), _without_gradient(share, field)),
    ]
    route = [Factor(*(substitute(term, own) for term in factor)) for factor in route]
    return Formula(route[-1].by, [(own[variable(i)], bound(i)) for i in indices], route, [])


def _factor(route: Route) -> Factor:
    """A route's share is the next gradient times this slope, summed over that gradient's index."""
    through, share = route.through, named(route.share, route.through)
    slope = to_term(share.args[0] if share.op == "sum" else share)
    return Factor(to_term(through.left), to_term(route.to), _without_gradient(slope, through))


def _without_gradient(share: Term, through: Equation) -> Term:
    gradient = GRADIENT + through.name
    ones = {
        Term("real", label=gradient): ONE,
        Term("array", label=gradient): function_of(*map(variable, through.indices), ONE),
    }
    return substitute(share, ones)


def _in_sympy(formula: Formula, sizes: dict[Any, Any]) -> Formula:
    def pairs(ranges: list[Range]) -> list[tuple[Any, Any]]:
        return [(to_sympy(index), sizes[to_sympy(high)]) for index, high in ranges]

    route = [Factor(*map(to_sympy, factor)) for factor in formula.route]
    return Formula(route[-1].by, pairs(formula.ranges), route, pairs(formula.sums))


def _width(width: Any, position: int) -> Any:
    if isinstance(width, str) and re.fullmatch(r"[A-DF-VX-Z][0-9]{0,3}", width.strip()):
        return sympy.Symbol(width.strip(), integer=True)
    name = f"width {position} (a number, or a capital letter other than E and W)"
    return sympy.Integer(to_integer(width, name, least=1, most=10**18))


def _latex(formula: Formula, *, with_route: bool = False) -> str:
    def ratio(of: Any, by: Any) -> str:
        return rf"\frac{{\partial {latex(of)}}}{{\partial {latex(by)}}}"

    sums = "".join(rf"\sum_{{{latex(index)}}} " for index, _ in reversed(formula.sums))
    route = [sums + " ".join(ratio(f.of, f.by) for f in formula.route)] if with_route else []
    return " = ".join(
        [ratio(formula.route[0].of, formula.parameter), *route, latex(formula.expression)]
    )
