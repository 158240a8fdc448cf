"""The gradients of a two-layer network and of one neuron."""

import random
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from itertools import product
from typing import TYPE_CHECKING, Any

from exactperc.claims.catalogue import figures
from exactperc.claims.model import Check, Claim, expect
from exactperc.claims.pins import pinned
from exactperc.exact.precision import working_precision
from exactperc.exact.rounding import to_ball
from exactperc.kernel.instances.evaluation import Evaluator
from exactperc.kernel.logic.polynomials import canonical
from exactperc.kernel.logic.rules import Theorem
from exactperc.kernel.logic.terms import Term, parts_of
from exactperc.kernel.rejection import require
from exactperc.prover.library import Library

if TYPE_CHECKING:
    from exactperc.networks.derivation.chains import Derivation

Numbers = dict[tuple[Any, ...], Fraction]  # by name and indices, such as ("W", 2, 1)

_TWO_LAYERS = tuple(
    f"gradients.{layer}_{part}" for layer in ("output", "hidden") for part in ("weight", "bias")
)
_ANY_DEPTH = (
    "backpropagation.backpropagation",
    "backpropagation.any_weight",
    "backpropagation.any_bias",
)
_NEURON = ("neuron.neuron_weight", "neuron.neuron_bias")
_WIDTHS = ((1, 1), (3, 2), (2, 4))
_DIGITS = 40


@lru_cache(maxsize=2)
def _derived(widths: str, library: Library) -> "Derivation":
    from exactperc.networks.derivation.chains import derive_chain

    return derive_chain(widths.split(","), library)


def _prove_derived(widths: str, references: tuple[str, ...], library: Library) -> str:
    from exactperc.networks.derivation.printing import text

    derivation = _derived(widths, library)
    lines = [
        "These were derived from the loss, route by route, and the kernel proved each as derived:"
    ]
    for formula, theorem, reference in zip(
        derivation.formulas, derivation.theorems, references, strict=True
    ):
        same = _shape(theorem) == _shape(pinned(library, reference).theorem)
        require(same, f"the derived dl/d{formula.parameter} is not the statement of {reference}")
        names = " * ".join(f"d{factor.of}/d{factor.by}" for factor in formula.route)
        slopes = " * ".join(f"({text(factor.slope)})" for factor in formula.route)
        lines.append(f"dl/d{formula.parameter} = {names} = {slopes}")
    return "\n".join(lines)


def _shape(theorem: Theorem) -> tuple[list[Term], list[Term]]:
    _, premises, equation = parts_of(theorem.formula)
    return premises, [canonical(side) for side in equation.args]


def _compare_with_differences(library: Library) -> str:
    import mpmath

    context = mpmath.mp.clone()
    context.dps = 3 * _DIGITS
    draw, entries = random.Random(0), 0
    for N, M in _WIDTHS:
        shapes = {"x": [N], "W": [M, N], "b": [M], "v": [M], "c": []}
        numbers: Numbers = {
            (name, *indices): Fraction(draw.randrange(-999, 1000, 2), 512)
            for name, shape in shapes.items()
            for indices in product(*(range(1, size + 1) for size in shape))
        }
        numbers |= {
            ("sigma",): Fraction(draw.choice((-1, 1))),
            ("N",): Fraction(N),
            ("M",): Fraction(M),
        }
        for theorem in _derived("N,M,1", library).theorems:
            slope, formula = parts_of(theorem.formula)[2].args
            name, indices = slope.args[1].label, [index.label for index in slope.args[2:]]
            for place in (key for key in numbers if key[0] == name):
                at = numbers | {
                    (index,): Fraction(value)
                    for index, value in zip(indices, place[1:], strict=True)
                }
                difference = _central_difference(context, numbers, place)
                expect(
                    _agree(formula, at, difference),
                    f"dl/d{name}{list(place[1:])} of a {N}-{M}-1 network",
                )
                entries += 1
    return (
        f"The derived formulas agree to {_DIGITS} digits with mpmath's central differences, "
        f"at all {entries} parameters of {len(_WIDTHS)} seeded random networks."
    )


def _central_difference(context: Any, numbers: Numbers, place: tuple[Any, ...]) -> str:
    """It shares no code with the formulas: the network is written out again, in mpmath."""
    N, M = int(numbers["N",]), int(numbers["M",])

    def loss(shift: Any) -> Any:
        at = {
            key: context.mpf(value.numerator) / value.denominator for key, value in numbers.items()
        }
        at[place] += shift
        fields = {
            j: sum(at["W", j, i] * at["x", i] for i in range(1, N + 1)) + at["b", j]
            for j in range(1, M + 1)
        }
        z = sum(at["v", j] * context.tanh(h) for j, h in fields.items()) + at["c",]
        return context.log(2 * context.cosh(z)) - at["sigma",] * z

    step = context.mpf(10) ** -_DIGITS
    return str((loss(step) - loss(-step)) / (2 * step))


def _agree(formula: Term, numbers: Numbers, difference: str) -> bool:
    def entry(name: str) -> Callable[[tuple[int, ...]], Fraction]:
        return lambda indices: numbers[name, *indices]

    values = {v: entry(v.label) if v.head == "array" else numbers[v.label,] for v in formula.free}
    with working_precision(512):
        value = to_ball(Evaluator(1000).value(formula, values))
        return bool(abs(value - to_ball(Fraction(difference))) * 10**_DIGITS < abs(value))


CLAIMS = [
    Claim(
        "two-layer-gradients",
        "Gradients of a two-layer network, and of any depth",
        "With a[j] = tanh(sum_i W[j,i] x[i] + b[j]), z = sum_j v[j] a[j] + c and delta = tanh z "
        "- sigma, the loss l = log(2 cosh z) - sigma z has dl/dv[j] = delta a[j], dl/dc = "
        "delta, dl/dW[j,i] = delta v[j] (1 - a[j]^2) x[i] and dl/db[j] = delta v[j] (1 - "
        "a[j]^2). The same backward recurrence gives the gradient at any depth.",
        (
            "Any number of inputs and of hidden tanh units; every value is real.",
            "At any depth, layer l has floor(n[l]) units and the activation g[l, .], which needs a "
            "derivative only at the fields that occur. The weights move by u.",
        ),
        (*_TWO_LAYERS, *_ANY_DEPTH),
        (
            Check("proved", partial(_prove_derived, "N,M,1", _TWO_LAYERS)),
            Check("sampled", _compare_with_differences),
        ),
        key=True,
        figures=(figures.ROUTE,),
    ),
    Claim(
        "neuron-gradients",
        "Gradients of one neuron",
        "With h = sum_i w[i] x[i] + b, the loss l = log(2 cosh h) - sigma h has "
        "dl/dw[i] = (tanh h - sigma) x[i] and dl/db = tanh h - sigma.",
        ("Any number of inputs; every value is real.",),
        _NEURON,
        (Check("proved", partial(_prove_derived, "N,1", _NEURON)),),
        figures=(figures.LOSS,),
    ),
]
