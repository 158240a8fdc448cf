"""Rosenblatt's rule against scikit-learn's Perceptron, which makes the same passes in doubles."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np

import exactperc as ep
from benchmarks.harness import command, python

# Rows, columns and the least distance from the teacher, in standard deviations.
CASES = (
    *((10, 2, 0.1), (100, 2, 0.05), (200, 20, 0.02), (2_000, 20, 0.02), (300, 300, 0)),
    *((10_000, 50, 0.02), (100_000, 50, 0.1), (1_000_000, 5, 0.1), (6_000, 784, 0.1)),
)
SCRIPT = """
import sys, numpy, sklearn.linear_model as models
table = numpy.loadtxt(sys.argv[1], delimiter=",")
model = models.Perceptron(shuffle=False, tol=None, max_iter=int(sys.argv[2]))
model.fit(table[:, :-1], table[:, -1])
"""


def integer_data(rows, columns, gap):
    rng = np.random.default_rng(rows + columns)
    X, teacher = rng.integers(-100, 101, (rows, columns)), rng.normal(size=columns)
    fields = X @ teacher / np.linalg.norm(teacher) / X.std()
    kept = np.abs(fields) > gap
    return X[kept], (fields[kept] > 0).astype(int)


def run(bench):
    from sklearn.linear_model import Perceptron

    warnings.simplefilter("ignore")
    for _ in range(3):  # From its third run on, a process uses machine code.
        ep.train(np.eye(9), np.ones(9), bias=True)
    for rows, columns, gap in CASES:
        X, y = integer_data(rows, columns, gap)
        result = ep.train(X, y, bias=True)
        # The peer is spared the last pass, which only confirms the weights.
        peer = Perceptron(shuffle=False, tol=None, max_iter=result.passes).fit(X, y)
        if (result.weights, result.bias) != (peer.coef_[0].tolist(), peer.intercept_[0]):
            raise AssertionError(f"the weights differ on {rows} x {columns}")
        name = f"{len(X):,} x {columns}, {result.passes:,} passes"
        for kind, data in (("int64", X), ("doubles", X.astype(float))):
            ours = partial(ep.train, data, y, bias=True)
            peers = {"scikit-learn": partial(peer.fit, data, y)}
            bench.compare(f"train {name}, as {kind}", ours, peers, target=(f"train, {kind}", 2))
        if rows in (100, 10_000):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "table.csv"
                np.savetxt(path, np.column_stack([X, y]), "%d", ",")
                bench.compare(
                    f"exactperc train --no-bound, {name}",
                    command("train", path, "--no-bound"),
                    {"a scikit-learn script": python("-c", SCRIPT, path, result.passes)},
                    target=("train, command", 2),
                )
