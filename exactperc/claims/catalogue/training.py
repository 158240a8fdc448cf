"""Rosenblatt's perceptron and its learning rule."""

from typing import TYPE_CHECKING, Any

from exactperc.claims.catalogue import figures
from exactperc.claims.catalogue.instances import ON_INSTANCES, XOR, taught_points
from exactperc.claims.model import Caveat, Check, Claim, expect
from exactperc.geometry.separation import separate
from exactperc.prover.library import Library

if TYPE_CHECKING:
    from exactperc.networks.training import Training


def _train(X: Any, y: Any, **options: Any) -> "Training":
    from exactperc.networks.training import train

    return train(X, y, **options)


def _xor_has_a_certificate(library: Library) -> str:
    found = separate(*XOR, bias=True)
    expect(not found.separable, f"the weights {found.weights}")
    return (
        "The four signed corners of XOR, each with its 1, sum to zero under the multipliers "
        f"{found.multipliers}."
    )


def _updates_within_bound(library: Library) -> str:
    runs = [_train(*taught_points(seed), bias=True) for seed in range(10)]
    for seed, run in enumerate(runs):
        expect(run.converged and run.updates <= (run.bound or 0), f"the set with seed {seed}")
    return f"On {len(runs)} seeded separable sets, exact training stops within the bound."


def _gamma_is_not_the_margin(library: Library) -> str:
    from exactperc.geometry.margin import max_margin

    X, y = [[10], [12]], [-1, 1]
    run, squared = _train(X, y, bias=True), max_margin(X, y, bias=True).margin_squared
    naive = run.radius_squared / (squared or 1)
    expect(naive < run.updates <= (run.bound or 0), f"{run.updates} updates against {naive}")
    return (
        f"Separating 10 from 12 takes {run.updates} updates. margin_squared = {squared} would "
        f"allow only {naive}; gamma^2 = {run.gamma_squared} allows {run.bound}."
    )


def _updates_grow_without_bound(library: Library) -> str:
    counts: dict[int, int] = {}
    for P, N in ((2, 2), (5, 3)):
        for K in (3, 10, 30):
            points = [[1, 0] + [0] * (N - 2)] * (P - 1) + [[-K, 1] + [0] * (N - 2)]
            run = _train(points, [1] * P, bias=False)
            expect(run.converged and run.updates > K, f"P = {P}, N = {N}, K = {K}")
            counts.setdefault(K, run.updates)
    return (
        "Training on (1,0) and (-K,1) converges, after "
        f"{', '.join(f'{n} updates at K = {K}' for K, n in counts.items())}."
    )


def _trained_lines_separate(library: Library) -> str:
    for seed in range(10):
        X, y = taught_points(seed)
        run = _train(X, y, bias=True)
        for (x1, x2), label in zip(X, y, strict=True):
            field = run.weights[0] * x1 + run.weights[1] * x2 + run.bias
            expect(label * field > 0, f"({x1}, {x2}) in the set with seed {seed}")
    return (
        "On 10 seeded separable sets, every point has a positive signed field under the trained "
        "line."
    )


def _line_can_be_far_off(library: Library) -> str:
    run = _train([[1, 10], [-1, -10]], [1, -1], bias=False, teacher=[1, 0])
    angle = run.angle and run.angle.with_digits(2)
    expect(run.converged and str(angle) == "84", f"the angle is {angle}")
    return (
        f"The points +-(1,10), labelled by their first coordinate, give a line {angle} degrees off."
    )


CLAIMS = [
    Claim(
        "feasible-not-fast",
        "Separable does not mean quick to learn",
        "At fixed P >= 2 and N >= 2, separable sets can need arbitrarily many perceptron "
        "updates: the signed patterns (1,0) and (-K,1) need more than K.",
        (
            "Training starts at zero, and may take its mistakes in any order. Repeated patterns "
            "and zero coordinates make up any larger P and N.",
        ),
        ("slow_training.feasible_but_slow",),
        (Check("certified", _updates_grow_without_bound),),
        figures=(figures.SLOW_TRAINING,),
    ),
    Claim(
        "rosenblatt-example",
        "A worked prediction",
        "x = (2,-1), w = (1/2,1) and b = -1/5 give the field -1/5, so the class -1.",
        ("The decimals 0.5 and -0.2 are exact.",),
        ("geometry.rosenblatt_field", "geometry.rosenblatt_example"),
        figures=(figures.SIGN,),
    ),
    Claim(
        "linear-only",
        "What one perceptron cannot do",
        "XOR is not separable. The weights and biases that satisfy every constraint form a "
        "convex cone.",
        ("Separation is strict, so the cone is open and leaves out the origin.",),
        ("geometry.xor_is_not_separable", "geometry.feasible_cone"),
        (Check("certified", _xor_has_a_certificate),),
        figures=(figures.XOR,),
    ),
    Claim(
        "greedy-training",
        "Rosenblatt's rule converges",
        "On separable data Rosenblatt's rule, started at zero, stops within (R/gamma)^2 updates.",
        (
            "Every pattern has length at most R, and some unit vector gives each a signed field "
            "of at least gamma > 0.",
        ),
        ("training.novikoff", "training.update_is_a_subgradient_step"),
        (Check("certified", _updates_within_bound),),
        (
            Caveat(
                "With a bias, R and gamma belong to the vectors (x,1), so gamma^2 is not "
                "margin_squared.",
                _gamma_is_not_the_margin,
            ),
            Caveat(
                "The rule does descend a loss: the second theorem shows that it is subgradient "
                "descent on max(0, -y h)."
            ),
        ),
        figures=(figures.TRAINING,),
    ),
    Claim(
        "trained-line",
        "What the trained line achieves",
        "The trained line separates the data.",
        ("The data are separable, and training runs until a whole pass makes no update.",),
        checks=(Check("certified", _trained_lines_separate),),
        caveats=(Caveat("It need not lie near the true line.", _line_can_be_far_off), ON_INSTANCES),
        figures=(figures.TRAINING,),
    ),
]
