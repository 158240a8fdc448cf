"""The claims, users' statements beside SymPy's simplifier, derivations and proof files."""

import tempfile
from functools import partial
from pathlib import Path

import exactperc as ep
from benchmarks.harness import command, python
from exactperc.prover.library import SHIPPED

# SymPy's answers are not checked by anything, but it is what people reach for.
IDENTITIES = [
    ("diff(log(2*cosh(h)), h)", "tanh(h)"),
    ("diff(log(1 + exp(-2*h)), h, 2)", "1 - tanh(h)**2"),
    ("Sum(k**3, (k, 1, n))", "(n*(n + 1)/2)**2"),
    ("Sum((2*k + 1)**30 - (2*k - 1)**30, (k, 1, n))", "(2*n + 1)**30 - 1"),
    ("(a + b + c)**4*(a + b - c)**4", "((a + b)**2 - c**2)**4"),
]
SIMPLIFY = "import sympy; sympy.core.cache.clear_cache(); sympy.simplify(sympy.S({!r}).doit())"


def run(bench):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        bench.compare("exactperc verify", command("verify"))
        bench.compare("exactperc verify --all", command("verify", "--all"))
        page = folder / "report.html"
        bench.compare("exactperc verify --all --html", command("verify", "--all", "--html", page))
        bench.compare("verify()", ep.verify)
        for left, right in IDENTITIES:
            identity(bench, left, right)
        bench.compare(
            "exactperc claim about C", command("claim", "C(P,3) == P^2 - P + 2", "--given", "P > 0")
        )
        bench.compare("derive()", ep.derive)
        bench.compare("check(threshold.proof)", partial(ep.check, SHIPPED / "threshold.proof"))
        for widths in ("N,M,1", "9," * 4 + "1", "9," * 40 + "1"):
            bench.compare(
                f"exactperc derive, {widths.count(',')} layers",
                command("derive", "--widths", widths),
            )
        bench.compare(
            "exactperc check threshold.proof", command("check", SHIPPED / "threshold.proof")
        )
        for count in (200, 2000):
            path = folder / f"{count}.proof"
            theorems = (
                f"theorem t{i} given x > {i} show (x + {i})^2 > {i}*x by arithmetic"
                for i in range(count)
            )
            path.write_text("real x\n" + "\n".join(theorems))
            bench.compare(f"exactperc check, {count} theorems", command("check", path))


def identity(bench, left, right):
    from exactperc.kernel.logic import polynomials

    statement, code = f"{left} == {right}", SIMPLIFY.format(f"{left} - ({right})")

    def ours():
        for remembered in (polynomials.normal, polynomials.canonical, polynomials.gap):
            remembered.cache_clear()
        if ep.claim(statement, given="n >= 0").level != "proved":
            raise ArithmeticError("not proved")

    peer = {"SymPy": partial(exec, code, {})}
    bench.compare(f"claim {left}", ours, peer, target=("claim against SymPy", 2))
    process = {"SymPy": python("-c", code)}
    line = command("claim", statement, "--given", "n >= 0")
    bench.compare("  as a command", line, process, target=("exactperc claim against SymPy", 2))
