"""The dull paths: converting input, large certificates, and the first call of compiled code."""

import os
import tempfile
from decimal import Decimal
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import command
from exactperc.exact.points import as_points

COLUMNS = 50


def run(bench):
    for rows in (2_000, 20_000):
        conversions(bench, np.random.default_rng(rows).normal(size=(rows, COLUMNS)))
    with tempfile.TemporaryDirectory() as name:
        certificates(bench, Path(name))
        first_calls(bench, Path(name))


def conversions(bench, X):
    import pandas as pd

    texts = X.round(6).astype(str)
    inputs = {
        "an array of doubles": X,
        "a data frame": pd.DataFrame(X),
        "lists of floats": X.tolist(),
        "lists of text": texts.tolist(),
        "lists of Decimal": [list(map(Decimal, row)) for row in texts.tolist()],
        "lists of Fraction": [list(map(Fraction, row)) for row in texts.tolist()],
    }
    for name, table in inputs.items():
        peers = {"Fraction": partial(to_fractions, table)} if "Fraction" not in name else None
        bench.compare(
            f"{len(X):,} x {COLUMNS} from {name}",
            partial(as_points, table),
            peers,
            target=("conversion", 2),
        )


def to_fractions(table):
    rows = table if isinstance(table, list) else np.asarray(table).tolist()
    return [list(map(Fraction, row)) for row in rows]


def certificates(bench, folder):
    table, saved = folder / "table.npy", folder / "certificate.json"

    def write_and_check(name, *arguments):
        job = command(*arguments, "--certificate", saved)
        bench.compare(f"write a certificate, {name}", job)
        bench.compare(f"  check its {saved.stat().st_size / 1e6:.3g} MB", command("check", saved))

    random = np.random.default_rng(0)
    for rows in (10_000, 100_000):
        X = random.normal(size=(rows, COLUMNS))
        for name, y in (("separable", X[:, 0] > X[:, 1]), ("overlap", random.random(rows) < 0.5)):
            np.save(table, np.column_stack([X, y]))
            write_and_check(f"{rows:,} x {COLUMNS}, {name}", "separable", table)
    for rows in (14, 22):
        np.save(table, random.integers(-99, 100, (rows, 6)))
        write_and_check(f"sign tree of {rows} x 6", "dichotomies", table)


def first_calls(bench, folder):
    random, table = np.random.default_rng(0), folder / "table.npy"
    np.save(table, random.normal(size=(30, 6)))
    compiled(bench, "dichotomies", table)
    X = random.integers(-100, 101, (5_000, COLUMNS))
    np.save(table, np.column_stack([X, X[:, 0] > X[:, 1]]))
    compiled(bench, "train", table, "--no-bound")
    compiled(bench, "verify")


def compiled(bench, *arguments):
    job = command(*arguments)

    def with_nothing_cached():
        with tempfile.TemporaryDirectory() as cache:
            os.environ["NUMBA_CACHE_DIR"] = cache  # Each job has a process of its own.
            job()

    bench.compare(f"exactperc {arguments[0]}, the first time", with_nothing_cached)
    bench.compare("  later", job)
