"""The chain rule, route by route. Every factor is SymPy's derivative of one model equation."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from sympy import Mul, Sum, cosh, sinh, symbols, tanh

from exactperc.networks.derivation.model import LOSS, Model

# A parameter's own indices differ from every summation index, which SymPy would capture.
P, Q = symbols("p q", integer=True)


class Factor(NamedTuple):
    of: Any
    by: Any
    slope: Any


@dataclass(frozen=True)
class Formula:
    """dl/d`parameter`, for indices in `ranges`, is the product of `route` summed over `sums`."""

    parameter: Any
    ranges: list[tuple[Any, Any]]
    route: list[Factor]
    sums: list[tuple[Any, int, Any]]
    expression: Any

    def at(self, sizes: dict[Any, Any]) -> "Formula":
        return replace(
            self,
            ranges=[(index, sizes[width]) for index, width in self.ranges],
            sums=[(index, low, sizes[width]) for index, low, width in self.sums],
            expression=self.expression.xreplace(sizes),
        )


def derive_formulas(model: Model) -> list[Formula]:
    """The weights' and the biases' formulas for each layer, from the output down."""
    slope = cache(lambda of, by: Factor(of, by, _slope(model, of, by)))
    route, formulas = [slope(LOSS, model.layers[-1].field)], []
    sums: list[tuple[Any, int, Any]] = []
    for n, layer in reversed(list(enumerate(model.layers))):
        # Only the routes through unit p of this layer reach its parameters.
        rename = {layer.unit: P, layer.source: Q} if layer.unit else {layer.source: P if n else Q}
        widths = {layer.unit: model.widths[n + 1], layer.source: model.widths[n]}
        for parameter in (layer.weight, layer.bias):
            factors = [
                Factor(*(part.xreplace(rename) for part in f))
                for f in [*route, slope(layer.field, parameter)]
            ]
            ranges = [(rename[index], widths[index]) for index in getattr(parameter, "indices", ())]
            product = Mul(*(factor.slope for factor in factors))
            expression = Sum(product, *reversed(sums)) if sums else product
            formulas.append(Formula(parameter.xreplace(rename), ranges, factors, sums, expression))
        if n:
            sums = [*sums, (layer.unit, 1, model.widths[n + 1])] if layer.unit else sums
            route = [
                *route,
                slope(layer.field, layer.input),
                slope(layer.input, model.layers[n - 1].field),
            ]
    return formulas


def _slope(model: Model, of: Any, by: Any) -> Any:
    """d`of`/d`by`, written with the model's own names."""
    definition = model.definitions[of]
    for total in definition.atoms(Sum):
        # One term of the sum holds `by` at a time: the one at by's own index.
        definition = definition.xreplace({total: total.function})
    slope = definition.diff(by).replace(sinh, lambda z: tanh(z) * cosh(z))
    return slope.xreplace({model.definitions[of]: of})
