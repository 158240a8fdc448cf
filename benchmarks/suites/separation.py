"""From an array to a checked answer, beside HiGHS and the exact solvers.

EXACTPERC_TABLES names a folder of real tables (*.csv, the label last) to add to scikit-learn's.
The exact solvers are looked for on PATH: soplex, esolver (QSopt_ex) and glpsol. They are not
charged for starting up.
"""

import math
import os
import re
import resource
import shutil
import subprocess
import time
from bisect import bisect_left
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.optimize import linprog
from sklearn import datasets

import exactperc as ep
from benchmarks.harness import OwnClock, command, python
from exactperc.exact.labels import labellings
from exactperc.exact.points import as_points
from exactperc.kernel.certificates import check_certificate

HIGHS = ("separability against HiGHS", 4)
HIGHS_MULTIPLIERS = ("inseparable from N = 100, with exact multipliers, against HiGHS", 2)
EXACT_REAL = ("real tables against the fastest exact solver", 3)
EXACT_LARGE = ("from N = 100 against the fastest exact solver", 100)
EXACT_MULTIPLIERS = ("inseparable from N = 100, with exact multipliers, against the same", 100)

SOLVERS = {
    "glpsol": ["--xcheck", "--nopresol", "--lp"],  # The presolver's "infeasible" is not checked.
    "esolver": ["-L"],
    "soplex": ["--readmode=1", "--solvemode=2", "-f0", "-o0"],
}
SCRIPT = """
import sys, numpy as np, scipy.optimize
table = np.loadtxt(sys.argv[1], delimiter=",")
rows = np.c_[table[:, :-1], np.ones(len(table))] * table[:, -1:]
scipy.optimize.linprog(0 * rows[0], -rows, -np.ones(len(rows)), bounds=(None, None))
"""
FEASIBLE = ("[optimal]", "solved exactly", "optimal solution found")
INFEASIBLE = ("[infeasible]", "is infeasible", "has no feasible solution")


def run(bench):
    with TemporaryDirectory() as name:
        folder = Path(name)
        for title, X, y in real_tables():
            compare(bench, folder, title, X, y, bias=True, exact=EXACT_REAL)
        for title, X, y in gaussian_tables():
            exact = EXACT_LARGE if X.shape[1] == 100 or (bench.long and X.shape[1] == 200) else None
            compare(bench, folder, title, X, y, bias=False, exact=exact)
        random = np.random.default_rng(3)
        for P in (10_000, 100_000):
            long_table(bench, random.standard_normal((P, 50)), random, P < 10**5 or bench.long)
        for N in (20, 100):
            peers = {"HiGHS, bisecting": partial(capacity_by_highs, N, 50)}
            bench.compare(
                f"capacity, N = {N}, 50 trials", partial(ep.capacity, N, trials=50), peers
            )
        bench.compare("exactperc capacity 20", command("capacity", 20))
        for P, N in ((100, 4), (1_000, 30), (10_000, 30), (100_000, 30)):
            as_commands(bench, folder / "table.csv", random.standard_normal((P, N)), random)


def as_commands(bench, path, X, random):
    X = X.round(4)
    np.savetxt(path, np.c_[X, np.sign(X @ random.standard_normal(X.shape[1]))], "%.4f", ",")
    name = "exactperc separable, {:,} x {}".format(*X.shape)
    peers = {"a HiGHS script": python("-c", SCRIPT, path)}
    bench.compare(name, command("separable", path), peers, target=("the command", 2))
    bench.compare("  --margin", command("separable", path, "--margin"))


def gaussian_tables():
    random = np.random.default_rng(2)
    for N in (10, 20, 50, 100, 200, 400):
        for alpha in (1.6, 2.6):
            P = round(alpha * N)
            yield "Gaussian", random.standard_normal((P, N)), random.choice([-1, 1], P)


def real_tables():
    for load, label in (
        (datasets.load_wine, 1),
        (datasets.load_breast_cancer, 1),
        (datasets.load_digits, 3),
        (datasets.load_digits, 8),
    ):
        X, y = load(return_X_y=True)
        decimals = as_points(X.astype(str))
        yield f"{load.__name__[5:]} ({label})", decimals, np.where(y == label, 1, -1)
    folder = os.environ.get("EXACTPERC_TABLES")
    for path in sorted(Path(folder).glob("*.csv")) if folder else ():
        X, y = ep.read_table(path, drop_missing=True)
        for labelling in labellings(y, len(X)):
            yield f"{path.stem[:12]} ({labelling.positive})", X, labelling.signs


def compare(bench, folder, title, X, y, *, bias, exact):
    def ours():
        return ep.separate(X, y, bias=bias)

    separable = ours().separable
    title += " {} x {}, ".format(*X.shape) + ("yes" if separable else "no")
    floats = {"HiGHS": partial(highs, np.asarray(X), y, bias)}
    exacts = fastest_exact_solver(folder, X, y, bias, separable, bench.long) if exact else {}
    bench.compare(title, ours, floats, target=HIGHS)
    if exacts:
        bench.compare("  the same", ours, exacts, target=exact, timeout=300)
    if not separable and X.shape[1] >= 100:
        for peers, target in ((floats, HIGHS_MULTIPLIERS), (exacts, EXACT_MULTIPLIERS)):
            if peers:
                bench.compare(
                    "  with multipliers",
                    lambda: ours().multipliers,
                    peers,
                    target=target,
                    timeout=300,
                )


def long_table(bench, X, random, thorough):
    size = "{:,} x {}".format(*X.shape)
    teacher = np.sign(X @ random.standard_normal(X.shape[1]))
    for name, y in (("separable", teacher), ("overlapping", random.choice([-1, 1], len(X)))):
        ours = partial(ep.separate, X, y, bias=True)
        peers = {"HiGHS": partial(highs, X, y, True)} if thorough else None
        bench.compare(f"{size}, {name}", ours, peers)
        if thorough:
            bench.compare("  with its certificate", lambda ours=ours: ours().kind_certificate)
            bench.compare("  checking that", partial(timed_check, ours))
    if thorough:
        bench.compare(f"{size}, largest margin", partial(ep.max_margin, X, teacher, bias=True))


def timed_check(separate):
    document, start = separate().kind_certificate, time.perf_counter()
    check_certificate(document)
    return OwnClock(time.perf_counter() - start)


def highs(X, y, bias):
    rows = (np.c_[X, np.ones(len(X))] if bias else X) * y[:, None]
    return linprog(np.zeros(rows.shape[1]), -rows, -np.ones(len(rows)), bounds=(None, None))


def capacity_by_highs(N, trials):
    random, sizes = np.random.default_rng(0), range(N // 10, 4 * N + 1, N // 10)

    def trial(X, y):
        return bisect_left(sizes, True, key=lambda P: not highs(X[:P], y[:P], False).success)

    return [
        trial(random.standard_normal((4 * N, N)), random.choice([-1, 1], 4 * N))
        for _ in range(trials)
    ]


def fastest_exact_solver(folder, X, y, bias, separable, long):
    """Race every solver on both forms, and return the quickest that gives the right answer."""
    points = as_points(X).with_bias() if bias else as_points(X)
    best = patience = 200 if long else 8
    solvers = list(filter(shutil.which, SOLVERS))
    winner = {"no exact solver within": partial(OwnClock, patience)} if solvers else {}
    for solver in solvers:
        rows = signed_texts(points, y, solver)
        idle = folder / "idle.lp"
        idle.write_text(primal([["+1"]]))
        start_up = min(solve(solver, idle, 10)[0] for _ in range(5))
        for form in (gordan, primal):
            path = folder / f"{solver}-{form.__name__}.lp"
            path.write_text(form(rows))
            seconds, feasible = solve(solver, path, 1.5 * best + 0.1)
            if seconds - start_up < best and feasible == (separable == (form is primal)):
                best = seconds - start_up
                winner = {f"{solver} {form.__name__}": partial(net_time, solver, path, start_up)}
    return winner


def net_time(solver, path, start_up):
    return OwnClock(max(solve(solver, path, None)[0] - start_up, 1e-6))


def solve(solver, path, timeout):
    """The CPU time taken, and whether the program is feasible; None if there was no answer."""
    start = children_time()
    try:
        done = subprocess.run(
            [solver, *SOLVERS[solver], path], capture_output=True, text=True, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        return math.inf, None
    seconds, log = children_time() - start, (done.stdout + done.stderr).lower()
    verdicts = re.findall("|".join(map(re.escape, FEASIBLE + INFEASIBLE)), log)
    return seconds, verdicts[-1] in FEASIBLE if verdicts else None


def children_time():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def signed_texts(points, y, solver):
    """glpsol reads only doubles, so it gets decimals as integers; the others read fractions."""
    rows = points.values.tolist() if solver == "glpsol" else points.fractions()
    return [
        [f"{'+' if value * sign >= 0 else '-'}{abs(value)}" for value in row]
        for row, sign in zip(rows, y.tolist(), strict=True)
    ]


def primal(rows):
    free = "".join(f" x{j} free\n" for j in range(len(rows[0])))
    return program([f"{combination(row)} >= 1" for row in rows], f"Bounds\n{free}")


def gordan(rows):
    zero = [f"{combination(column)} = 0" for column in zip(*rows, strict=True)]
    return program([*zero, f"{combination(['+1'] * len(rows))} = 1"], "")


def combination(coefficients):
    terms = [f" {c} x{j}" for j, c in enumerate(coefficients) if c != "+0" or j == 0]
    return "\n".join(terms)


def program(constraints, bounds):
    named = "".join(f" c{i}:{constraint}\n" for i, constraint in enumerate(constraints))
    return f"Minimize\n obj: 0 x0\nSubject To\n{named}{bounds}End\n"
