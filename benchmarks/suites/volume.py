"""Gardner's volume beside SciPy and plain sampling, both inexact; and the time of each figure."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.optimize import linprog
from scipy.spatial import ConvexHull
from scipy.stats import multivariate_normal

import exactperc as ep
from benchmarks.harness import command
from exactperc import plots


def run(bench):
    volumes(bench)
    small_volumes(bench)
    for P in (500, 5_000):
        angles = np.random.default_rng(P).uniform(0, 360, P)
        bench.compare(f"arcs, P = {P:,}", partial(ep.arcs, angles))
    with TemporaryDirectory() as folder:
        figures(bench, Path(folder))


def volumes(bench):
    for P in (10, 1_000, 100_000, *[1_000_000] * bench.long):
        X, y = taught(P, 3)
        peers = {"HiGHS + Qhull": partial(hull_volume, X, y)}
        if P <= 10:
            peers["multivariate_normal.cdf"] = partial(orthant, X, y)
        bench.compare(
            f"volume, {P:,} x 3", partial(printed, X, y), peers, target=("enclosed volume", 2)
        )
        bench.compare(f"volume, {P:,} x 2, a margin", partial(printed, *taught(P, 2), kappa="0.1"))
    for P, N in ((8, 4), (10, 30), (20, 5), (3, 100)):
        X, y = taught(P, N)
        bench.compare(
            f"volume, {P:,} x {N}, a million samples",
            partial(printed, X, y),
            {"NumPy": partial(plain_sampling, X, y)},
            target=("sampled volume", 2),
        )


def small_volumes(bench):
    """No peer here gets these right: plain sampling sees nothing, and SciPy's CDF is far off."""
    ep.volume(np.eye(20), [1] * 20)  # Compiles the walk.
    for N in (20, 50, 100):
        rows = np.diff(np.eye(N), axis=0)
        bench.compare(f"log V, ordered weights, N = {N}", partial(printed, rows, [1] * (N - 1)))
    for P, N in ((100, 50), (1_000, 50), (10_000, 50), (200, 100)):
        bench.compare(f"log V, {P:,} x {N}", partial(printed, *taught(P, N)))
    bench.compare("log V, 100 x 50, a margin", partial(printed, *taught(100, 50), kappa="1/4"))
    for N in (20, 100):
        job = partial(ep.capacity, N, kappa="1/2", trials=50)
        bench.compare(f"capacity at a margin, N = {N}, 50 trials", job)


def figures(bench, folder):
    bench.compare("realizability as SVG", lambda: plots.to_svg(plots.plot_realizability()))
    arcs = command("arcs", "--angles", "0,50,110", "--plot", folder / "arcs.svg")
    bench.compare("exactperc arcs --plot", arcs)
    for P in (100, 100_000):
        X, y = taught(P, 2)
        np.savetxt(table := folder / f"{P}.csv", np.column_stack([X, y]), "%.6f", ",")
        bench.compare(f"exactperc volume, {P:,} x 2", command("volume", table))
        training = ep.train(X, y, bias=True)
        for suffix in ("svg", "gif"):
            job = partial(animated, X, y, training, folder / f"training.{suffix}")
            bench.compare(f"training as {suffix.upper()}, {P:,} x 2", job)


def taught(P, N):
    """Gaussian patterns, moved off the plane that labels them."""
    X = np.random.default_rng(P + N).normal(size=(P, N))
    y = np.sign(X[:, 0])
    X[:, 0] += y / 4
    return X, y


def printed(X, y, **options):
    return str(ep.volume(X, y, **options))


def animated(X, y, training, path):
    plots.save(plots.animate_training(X, y, training), path)


def orthant(X, y):
    rows = X * y[:, None]
    return multivariate_normal(cov=rows @ rows.T, allow_singular=True).cdf(np.zeros(len(rows)))


def hull_volume(X, y):
    rows = X * y[:, None]
    weights = linprog(np.zeros(3), -rows, -np.ones(len(rows)), bounds=(None, None)).x
    chart = np.delete(rows, abs(weights).argmax(), axis=1) / (rows @ weights)[:, None]
    corners = rows[ConvexHull(chart).vertices]
    corners /= np.linalg.norm(corners, axis=1, keepdims=True)
    return 0.5 - np.arccos((corners * np.roll(corners, 1, axis=0)).sum(axis=1)).sum() / (4 * np.pi)


def plain_sampling(X, y):
    random, rows = np.random.default_rng(0), X * y[:, None]
    batches = (rows @ random.standard_normal((X.shape[1], 2_000)) for _ in range(500))
    return sum(np.count_nonzero(fields.min(axis=0) >= 0) for fields in batches) / 1e6
