"""exactperc loads only what it needs, changes no global setting, and can be called from threads."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import exactperc as ep

ROOT = Path(__file__).parent.parent


def python(code):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=environment
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "unloaded"),
    [
        (["--help"], "matplotlib numba numpy rich scipy sympy"),
        (["count", "4", "2"], "matplotlib numba numpy rich scipy sympy"),
        (["verify", "--brief"], "matplotlib numba scipy"),
    ],
)
def test_a_command_loads_only_what_it_needs(arguments, unloaded):
    code = f"""
import sys
from exactperc.cli.main import main
try:
    main({arguments})
except SystemExit as stop:
    print(stop.code, [name for name in {unloaded.split()} if name in sys.modules])
"""
    assert python(code) == "0 []"


def test_no_call_changes_a_global_setting():
    code = """
import decimal, gc, os, random, signal, sys
import flint, matplotlib, mpmath, numpy as np, scipy.optimize, sympy, threadpoolctl

def settings():
    return repr((
        flint.ctx.prec, flint.ctx.cap, flint.ctx.threads, mpmath.mp.prec, decimal.getcontext().prec,
        sys.get_int_max_str_digits(), sys.getrecursionlimit(), gc.isenabled(), np.geterr(),
        np.get_printoptions(), random.getstate(), np.random.get_state()[1].tolist(),
        signal.getsignal(signal.SIGINT), sorted(dict.items(matplotlib.rcParams), key=str),
        [pool["num_threads"] for pool in threadpoolctl.threadpool_info()], dict(os.environ),
    ))

flint.ctx.prec, mpmath.mp.prec, decimal.getcontext().prec = 17, 19, 3
before = settings()
import exactperc as ep
X = np.random.default_rng(0).normal(size=(200, 30))
results = [
    ep.binomial_tail(10**9, 5 * 10**8, digits=60), ep.capacity_window(1000), ep.cover_count(50, 20),
    ep.separate(X, X[:, 0] > 0, bias=True), ep.separate(X, np.arange(200) % 2, bias=True).kind,
    ep.max_margin(X, X[:, 0] > 0, bias=True), ep.train(X, X[:, 0] > 0, bias=True),
    ep.count_dichotomies(X[:9, :3], bias=True), ep.capacity(3, trials=5), ep.arcs("0,50"),
    ep.volume(X[:5, :3], X[:5, 0] > 0), ep.volume(X[:5, :5], X[:5, 0] > 0, samples=1000),
    ep.gradient([{"W": [[1, 2]], "b": [0]}], [3, 4], 1), ep.claim("exp(h) > 2"),
    ep.verify(["two-layer-gradients", "worked-update"]).to_html(),
]
texts = [str(result) for result in results]
print(settings() == before, texts[0][:22], "refuted" in texts[-1].split("</style>", 1)[1])
"""
    assert python(code) == f"True {str(ep.binomial_tail(10**9, 5 * 10**8, digits=60))[:22]} False"


def test_threads_at_different_precisions_get_the_answers_of_one_thread():
    network = [
        {"W": [[1, -2], [3, 1]], "b": [0, 1], "activation": "tanh"},
        {"W": [[1, 2]], "b": [0]},
    ]
    jobs = [
        job
        for digits in (5, 300, 20, 120) * 3
        for job in (
            lambda digits=digits: ep.binomial_tail(10**7, 4_999_000, digits=digits),
            lambda digits=digits: ep.gradient(network, [1, "1/3"], 1, digits=digits),
            lambda digits=digits: ep.volume([[1, 0], [1, 3]], [1, 1], kappa="1/7", digits=digits),
            lambda digits=digits: ep.claim(
                f"diff(tanh({digits}*h), h) == {digits}/cosh({digits}*h)^2", seconds=60
            ),
            lambda digits=digits: ep.claim(f"tanh(h) < 1 - 1/{digits}", seconds=60),
        )
    ]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            together = list(pool.map(lambda job: str(job()), jobs))
    finally:
        sys.setswitchinterval(interval)
    assert together == [str(job()) for job in jobs]
