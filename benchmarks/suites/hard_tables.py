"""The verdict and its kind, beside HiGHS's two inexact LPs, on hard tables and on ordinary ones.

HiGHS is charged for its second LP only where the table is not separable.
"""

from functools import partial

import numpy as np
from scipy.optimize import linprog

import exactperc as ep
from benchmarks import hard_tables
from benchmarks.suites.separation import gaussian_tables, highs, real_tables

ORDINARY = ("ordinary tables, with the kind, against HiGHS", 4)
VERDICT = ("ordinary tables, the verdict alone, against HiGHS's first LP", 4)
HARD = ("hard tables, with the kind, against HiGHS", 1 / 5)
# HiGHS refuses a matrix with a larger entry, so its time would mean nothing.
LARGEST_FOR_HIGHS = 1e15


def run(bench):
    ordinary(bench)
    hard(bench)


def ordinary(bench):
    for tables, bias in ((real_tables(), True), (gaussian_tables(), False)):
        for title, X, y in tables:
            compare(bench, title, X, y, bias, ORDINARY)
            peers = {"HiGHS": partial(highs, np.asarray(X), y, bias)}
            bench.compare(
                "  the verdict", partial(ep.separate, X, y, bias=bias), peers, target=VERDICT
            )


def hard(bench):
    for family, sizes in hard_tables.SIZES.items():
        for P, N in sizes:
            random = np.random.default_rng(7)
            for labels, X, y in hard_tables.labelled(random, family(random, P, N)):
                compare(bench, f"{family.__name__}, {labels}", X, y, True, HARD)


def compare(bench, title, X, y, bias, target):
    def ours():
        return ep.separate(X, y, bias=bias).kind

    kind, floats = ours(), np.asarray(X)
    peers = {"HiGHS": partial(highs if kind == "complete" else both_programs, floats, y, bias)}
    name = "{} {} x {}, {}".format(title, *X.shape, kind)
    bench.compare(
        name, ours, peers if np.abs(floats).max() < LARGEST_FOR_HIGHS else None, target=target
    )


def both_programs(X, y, bias):
    """The second is Konis's: the largest sum of fields, none negative, for weights in a box."""
    highs(X, y, bias)
    rows = (np.c_[X, np.ones(len(X))] if bias else X) * y[:, None]
    linprog(-rows.sum(axis=0), -rows, np.zeros(len(rows)), bounds=(-1, 1))
