"""`python -m benchmarks.volume_coverage [SEEDS]`: how often a sampled volume's interval is right.

Each seed gets a new random basis. A line gives the intervals that covered log V, those withheld,
the mean error with its standard error, the worst relative error, and the processor time of one.
"""

import math
import sys
import time
from fractions import Fraction

import numpy as np

import exactperc as ep
from exactperc.geometry.volume import measure
from tests.volume import known


def cases(random):
    """The name, rows, margin and log V, and the options of `volume`."""
    yield "orthant, N = 20", *known.orthant(20), {}
    yield "orthant, N = 50", *known.orthant(50), {}
    yield "ordered weights, N = 50", *known.ordered(50), {}
    yield "60 degrees, P = 49 (direct)", *known.sixty_degrees(49), {}
    yield "60 degrees, P = 49 (walk)", *known.sixty_degrees(49), {"samples": 1}
    yield "load 2, N = 12", *known.blocks(4, random), {}
    yield "load 2, N = 51", *known.blocks(17, random), {}
    yield "a cap, N = 50, kappa 0.9", *known.orthogonal(1, 50, "0.9"), {}
    yield "20 orthogonal, N = 30, kappa 0.15", *known.orthogonal(20, 30, "0.15"), {}
    yield "orthant, N = 50, kappa 0.07", *known.orthogonal(50, 50, "0.07"), {}
    near = (1 - Fraction(1, 10**9)) / 5
    yield "orthant, N = 25, 1e-9 from the largest margin", *known.orthogonal(25, 25, near), {}
    yield "ordered weights, N = 20, least effort", *known.ordered(20), {"samples": 1}
    yield "ordered weights, N = 10, 30 times the effort", *known.ordered(10), {"samples": 3 * 10**7}
    for N, P, kappa in ((8, 16, 0), (6, 6, "0.5")):
        rows, logarithm = by_plain_sampling(P, N, kappa, random)
        yield (
            f"Gaussian, critical load, N = {N}, kappa {kappa}",
            rows,
            kappa,
            logarithm,
            {"samples": 1},
        )
    yield "ordered weights, N = 100", *known.ordered(100), {}


def by_plain_sampling(P, N, kappa, random):
    """Gaussian rows whose volume is just large enough for 10^8 uniform weights to measure."""
    while not float(ep.volume(rows := random.normal(size=(P, N)), [1] * P, kappa=kappa)) > 3e-4:
        pass
    hits = 0
    for _ in range(1000):
        weights = random.standard_normal((N, 10**5))
        hits += np.sum(
            (rows @ weights).min(axis=0) >= float(kappa) * np.linalg.norm(weights, axis=0)
        )
    return rows, math.log(hits / 10**8)


def in_a_random_basis(rows, kappa, logarithm, options, seed):
    turned = known.turned(rows, np.random.default_rng(seed))
    return ep.volume(turned, [1] * len(rows), kappa=kappa, seed=seed, **options).estimate, logarithm


def against_an_enclosure(N, share, seed):
    """New Gaussian patterns, at a share of their maximum margin. The product would not sample."""
    random = np.random.default_rng(seed)
    rows = random.normal(size=(random.integers(2, 40), N))
    signs = np.sign(rows[:, 0])
    best = ep.max_margin(rows, signs, bias=False)
    result = ep.volume(rows, signs, kappa=Fraction(float(best.margin) * share))
    estimate = measure.estimate_of(result.patterns, result.kappa, best.weights, best, 1, seed, None)
    return estimate, result.log_value


def report(name, trial, seeds):
    start, trials = time.process_time(), [trial(seed) for seed in range(seeds)]
    seconds = (time.process_time() - start) / seeds
    given = [(each.log_interval, truth) for each, truth in trials if each.log_interval]
    covered = sum(low <= truth <= high for (low, high), truth in given)
    truths = np.array([truth for _, truth in trials])
    errors = np.array([each.log_value for each, _ in trials]) - truths
    print(
        f"{name:<48}log V {truths.mean():8.1f}  {covered}/{len(given)}, "
        f"{seeds - len(given)} withheld  "
        f"bias {errors.mean():+.4f} ({errors.std() / math.sqrt(seeds):.4f})  "
        f"worst {np.abs(errors / truths).max():.2%}  {seconds:.2f} s",
        flush=True,
    )


def main(seeds):
    for N, share in ((2, 0), (2, 0.5), (2, 0.999), (3, 0)):
        name = f"enclosed, N = {N}, {share} of the largest margin"
        report(name, lambda seed, N=N, share=share: against_an_enclosure(N, share, seed), 5 * seeds)
    for name, *case in cases(np.random.default_rng(0)):
        count = seeds // 5 if case[0].shape[1] > 60 else seeds
        report(name, lambda seed, case=case: in_a_random_basis(*case, seed), count)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
