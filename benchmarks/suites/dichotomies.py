"""Counting and listing dichotomies, beside Sage's `n_regions` and an incremental z3 search.

EXACTPERC_SAGE_PYTHON names an interpreter that has passagemath-polyhedra.
"""

import json
import multiprocessing
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from itertools import product
from math import factorial
from pathlib import Path
from typing import Any

import numpy as np

import exactperc as ep
from benchmarks.harness import Bench, Job, NotInstalled, OwnClock, command
from tests.dichotomies.sets import E8, cube, type_a, z3_dichotomies, zero_one_vectors

CORES = os.sched_getaffinity(0)

SAGE = """
import json, sys, time
from sage.all__sagemath_polyhedra import QQ, HyperplaneArrangements
rows = json.load(sys.stdin)
space = HyperplaneArrangements(QQ, tuple(f"w{j}" for j in range(len(rows[0]))))
start = time.perf_counter()
count = space([[0, *row] for row in rows]).n_regions()
print(count, time.perf_counter() - start)
"""


def run(bench: Bench) -> None:
    random = np.random.default_rng(5)
    for n in 5, 6:  # Both routes are compiled once, here, and not in every fork.
        ep.count_dichotomies(cube(n), bias=True)
    _against_peers(bench, "4-cube with a bias", _lifted(cube(4)), targets=False)
    _against_peers(bench, "5-cube with a bias", _lifted(cube(5)), sage=5000)
    _against_peers(bench, "20 x 6 integers", random.integers(-99, 100, (20, 6)).tolist(), sage=2000)

    nearly = random.normal(size=(40, 6))
    nearly[20:] = nearly[:20] + np.roll(nearly[:20], 1, axis=0)
    digits = [[int(x * 1e15) ** 2 * int(np.sign(x)) + 1 for x in row] for row in nearly]
    counts = {
        "6-cube with a bias": _lifted(cube(6)),
        "20 x 6 Gaussian": random.normal(size=(20, 6)),
        "80 x 6 Gaussian": random.normal(size=(80, 6)),
        "26 x 13 Gaussian": random.normal(size=(26, 13)),
        "103 x 100 Gaussian": random.normal(size=(103, 100)),
        "40 x 6, nearly dependent": nearly,
        "40 x 6, 30 digits": digits,
        "500 Gaussian in the plane, bias": _lifted(random.normal(size=(500, 2))),
        "5,000 Gaussian in the plane, bias": _lifted(random.normal(size=(5000, 2))),
        "70 x 70 grid, bias": _lifted(product(range(70), repeat=2)),
        "500 Gaussian in space, bias": _lifted(random.normal(size=(500, 3))),
        "10^6 rows, 16 distinct": random.choice([-1.0, 1.0], (10**6, 4)),
    }
    for name, X in counts.items():
        bench.compare(f"count, {name}", _pinned(_count(X)))
    for name, X in ("20 x 6", counts["20 x 6 Gaussian"]), ("40 x 6", random.normal(size=(40, 6))):
        bench.compare(f"list, {name} Gaussian", _pinned(_list(X)))
    bench.compare("list with weights, 5-cube", _pinned(_list(_lifted(cube(5)), weights=True)))

    with tempfile.TemporaryDirectory() as folder:
        for n, options in (3, ()), (5, ()), (5, ("--list",)), (6, ()), (6, ("--stream",)):
            path = Path(folder, f"cube{n}.csv")
            np.savetxt(path, cube(n), "%d", ",")
            job = command("dichotomies", path, "--bias", *options)
            bench.compare(" ".join([f"command, {n}-cube", *options]), job)

    _merging(bench, random)
    if bench.long:
        X = random.normal(size=(70, 7))
        _on_cores(bench, "count, 70 x 7 Gaussian", _count(X, ep.cover_count(70, 7)))
        _on_cores(bench, "stream, 48 x 7 Gaussian", lambda: _drain(X[:48]))
        _on_cores(bench, "lp, 28 x 6 Gaussian", _count(X[:28, :6], 203_168, method="lp"))


def _merging(bench: Bench, random: np.random.Generator) -> None:
    mixed = random.permutation(_lifted(cube(8))) @ random.integers(-999, 1000, (9, 9))
    symmetric = {
        # CountingChambers.jl reports under 6 s for these, given their symmetry group.
        "0/1 vectors of length 7": (zero_one_vectors(7), 347_326_352),
        "7-cube with a bias": (_lifted(cube(7)), 8_378_070_864),
        "8-cube with a bias": (_lifted(cube(8)), 17_561_539_552_946),
        "the same, shuffled, in another basis": (mixed, 17_561_539_552_946),
        "the roots of E8": (E8, 696_729_600),
        "the roots of A20": (type_a(21), factorial(21)),
        "14 x 14 x 14 grid, bias": (_lifted(product(range(14), repeat=3)), None),
        "7-cube less three corners": (np.delete(_lifted(cube(7)), [5, 46, 113], axis=0), None),
    }
    for name, (X, known) in symmetric.items():
        bench.compare(f"merge, {name}", _pinned(_count(X, known), 2))
    if bench.long:
        nine = _count(_lifted(cube(9)), 144_130_531_453_121_108)
        _on_cores(bench, "merge, 9-cube with a bias", nine)
    for shape in (185, 4), (45, 6), (24, 12):  # The smallest that are searched for symmetry.
        X = random.integers(-99, 100, shape)
        walk = {"the walk alone": _pinned(_count(X, method="walk"))}
        name = "no structure, {} x {} integers".format(*shape)
        bench.compare(name, _pinned(_count(X)), walk, target=("no structure", 1 / 1.1))


def _against_peers(
    bench: Bench, name: str, rows: list[list[int]], *, sage: float = 0, targets: bool = True
) -> None:
    """The peers take minutes on the cases that have targets, so those wait for --long."""
    count, raced = ep.count_dichotomies(rows, bias=False), bench.long or not targets
    z3 = {"z3": _once(_pinned(lambda: _expect(len(z3_dichotomies(rows)), count)))} if raced else {}
    races = (
        (
            "count",
            _count(rows),
            {"Sage": _pinned(lambda: _sage(rows, count))} if raced else {},
            sage,
        ),
        ("list", _list(rows), z3, 1000),
        ("list by lp", _list(rows, method="lp"), z3, 5),
    )
    for what, job, peers, ratio in races:
        target = (what, ratio) if targets else None
        bench.compare(f"{what}, {name}", _pinned(job), peers, target=target, timeout=600)


def _on_cores(bench: Bench, name: str, job: Job) -> None:
    target = ("two cores", 1.7) if bench.long else None
    peers = {"one core": _pinned(job)}
    bench.compare(f"{name}, two cores", _pinned(job, 2), peers, target=target, timeout=900)


def _count(X: Any, known: int | None = None, **options: Any) -> Job:
    return lambda: _expect(ep.count_dichotomies(X, bias=False, **options), known)


def _list(X: Any, **options: Any) -> Job:
    return lambda: ep.dichotomies(X, bias=False, **options)


def _drain(X: Any) -> None:
    count = sum(1 for _ in ep.iter_dichotomies(X, bias=False))
    _expect(count, ep.cover_count(*X.shape))


def _sage(rows: list[list[int]], count: int) -> OwnClock:
    if not (python := os.environ.get("EXACTPERC_SAGE_PYTHON")):
        raise NotInstalled
    reply = subprocess.check_output([python, "-c", SAGE], input=json.dumps(rows), text=True).split()
    _expect(int(reply[0]), count)
    return OwnClock(float(reply[1]))


def _expect(count: int, known: int | None) -> None:
    if known not in (None, count):
        raise ValueError(f"counted {count}, not {known}")


def _lifted(points: Any) -> list[list[Any]]:
    return [[*point, 1] for point in points]


def _pinned(job: Job, cores: int = 1) -> Job:
    def pinned() -> object:
        os.sched_setaffinity(0, sorted(CORES)[-cores:])
        return job()

    return pinned


def _once(job: Job) -> Callable[[], OwnClock]:
    """A slow peer that several cases share: the first fork to time it leaves the figure here."""
    seconds = multiprocessing.Value("d", 0)

    def timed() -> OwnClock:
        if not seconds.value:
            start = time.perf_counter()
            job()
            seconds.value = time.perf_counter() - start
        return OwnClock(seconds.value)

    return timed
