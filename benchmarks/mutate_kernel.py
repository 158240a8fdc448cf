"""`python -m benchmarks.mutate_kernel [FILE...]` breaks the kernel in small ways, one at a time.

It prints each mutant that the kernel's tests let through. A survivor must change only a message,
a limit or the speed, or make the kernel refuse more; any other needs a new test.
"""

import ast
import compileall
import multiprocessing
import os
import re
import resource
import shutil
import sys
import tempfile
from collections.abc import Iterator
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
CPU_SECONDS, BYTES, RECENT_TESTS = 60, 2**32, 8
SWAPS = {
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.Mult],
}
NAMES = {"all": "any", "any": "all", "ONE": "ZERO", "ZERO": "ONE", "min": "max", "max": "min"}
COMPARISONS = {">": ">=", ">=": "<=", "<": "<=", "<=": ">=", "!=": "==", "==": "!="}


def replacements(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Expr(ast.Call() | ast.Yield() | ast.YieldFrom()) | ast.Raise():
            yield ast.Pass()
        case ast.Compare(left, ops, rights):
            for i, op in enumerate(ops):
                is_text = isinstance(getattr(rights[i], "value", None), str)
                for other in SWAPS[type(op)][: 1 if is_text else None]:
                    yield ast.Compare(left, [*ops[:i], other(), *ops[i + 1 :]], rights)
        case ast.BinOp(left, ast.BitOr(), right):
            yield from (left, right)
        case ast.BinOp(left, op, right) if type(op) in SWAPS:
            yield ast.BinOp(left, SWAPS[type(op)][0](), right)
        case ast.BoolOp(_, values):
            yield from values
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse)
        case ast.Call(function, args, keywords) if getattr(function, "id", "") == "_conclude":
            for i in range(1, len(args)):
                yield ast.Call(function, args[:i] + args[i + 1 :], keywords)
            if keywords:
                yield ast.Call(function, args, [])
        case ast.Constant(int(value)):
            yield ast.Constant(value + 1)
        case ast.Constant(str(value)) if value in COMPARISONS:
            yield ast.Constant(COMPARISONS[value])
        case ast.Name(name, ast.Load()) if name in NAMES:
            yield ast.Name(NAMES[name], ast.Load())


def mutants(source: str) -> Iterator[tuple[str, str]]:
    """What was changed, and the changed source."""
    tree = ast.parse(source)
    for parent in list(ast.walk(tree)):
        for field, value in ast.iter_fields(parent):
            if field in ("annotation", "returns", "decorator_list"):
                continue
            for i, node in enumerate(value if isinstance(value, list) else [value]):
                for other in replacements(node):
                    changed = [*value[:i], other, *value[i + 1 :]] if node is not value else other
                    setattr(parent, field, changed)
                    text = ast.unparse(tree)
                    setattr(parent, field, value)
                    place = f"{node.lineno}:{node.col_offset + 1}"
                    yield f"{place}: {ast.unparse(node)} -> {ast.unparse(other)}", text


class FirstFailure:
    """A pytest plugin that reports which test failed."""

    def __init__(self, pipe: Connection) -> None:
        self.pipe = pipe

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self.pipe.send(report.nodeid.partition("[")[0])


def failure(tests: list[str]) -> str | None:
    """The test that failed, or '' if none can be named; None if all pass."""

    def run() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(1, 2)
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        options = ["-p", "_hypothesis_pytestplugin", "-x", "--tb=no", "--assert=plain"]
        options += ["--hypothesis-profile=unshrunk", "-k", "not notices_a_missing_check"]
        os._exit(pytest.main([*options, *tests], plugins=[FirstFailure(sending)]))

    receiving, sending = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    child.join()
    return None if child.exitcode == 0 else receiving.recv() if receiving.poll() else ""


def survivors(path: Path) -> Iterator[str]:
    tests = ["tests/logic" if "logic" in path.parts else "tests/kernel"]
    if failure(tests) is not None:
        sys.exit("the tests fail before any mutation")
    source, count = path.read_text(), 0
    recent: list[str] = []  # Neighbouring mutants mostly fail the same few tests.
    for count, (change, text) in enumerate(mutants(source), 1):  # noqa: B007
        path.write_text(text)
        failed = failure(recent) if recent else None
        failed = failure(tests) if failed is None else failed
        if failed is None:
            yield f"survives {path}:{change}"
        elif failed:
            recent = list(dict.fromkeys([failed, *recent]))[:RECENT_TESTS]
    path.write_text(source)
    yield f"{path}: {count} mutants"


def main() -> None:
    names = sys.argv[1:] or [p.relative_to(ROOT) for p in (ROOT / "exactperc/kernel").rglob("*.py")]
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(
            ROOT, scratch, ignore=shutil.ignore_patterns(".*", "__pycache__"), dirs_exist_ok=True
        )
        os.chdir(scratch)
        # Spare each mutant the work that does not depend on it.
        compileall.compile_dir(".", rx=re.compile("exactperc/kernel"), quiet=1)
        sys.dont_write_bytecode = True
        for library in ("click", "flint", "hypothesis.strategies", "mpmath", "numpy", "z3"):
            import_module(library)
        for path in map(Path, names):
            for line in survivors(path):
                print(line, flush=True)


if __name__ == "__main__":
    main()
