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
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LONGEST_SECONDS, BYTES, RECENT_TESTS, SLOWEST_TESTS = 600, 2**32, 40, 40
SKIPPED = "notices_a_missing_check"  # these tests break the kernel themselves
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


class Runner:
    """A pytest plugin that runs chosen tests in a chosen order, and notes how each went."""

    def __init__(self, chosen: list[str] | None) -> None:
        self.chosen, self.seconds, self.failed = chosen, {}, ""

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        by_name = {item.nodeid: item for item in items if SKIPPED not in item.nodeid}
        items[:] = [by_name[name] for name in self.chosen or by_name if name in by_name]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.seconds[report.nodeid] = self.seconds.get(report.nodeid, 0) + report.duration
        self.failed = report.nodeid if report.failed else self.failed


def run(folder: str, chosen: list[str] | None, cpu_seconds: int) -> tuple[bool, Runner]:
    """Whether the tests pass, in a process of their own."""

    def child() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
        resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(1, 2)
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        options = ["-p", "_hypothesis_pytestplugin", "-x", "--tb=no", "--assert=plain"]
        files = {name.partition("::")[0] for name in chosen} if chosen else [folder]
        status = pytest.main([*options, "--hypothesis-profile=unshrunk", *files], plugins=[runner])
        sending.send((status == 0, runner))
        os._exit(0)

    runner, (receiving, sending) = Runner(chosen), multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    sending.close()
    try:
        return receiving.recv()
    except EOFError:  # It ran out of time or memory.
        return False, runner
    finally:
        process.join()


@cache
def quickest_first(folder: str) -> tuple[list[str], int]:
    """The tests, and the processor time past which a mutant is taken to hang."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    passed, runner = run(folder, None, LONGEST_SECONDS)
    if not passed:
        sys.exit(f"the tests fail before any mutation: {runner.failed}")
    spent = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    return sorted(runner.seconds, key=runner.seconds.get), int(2 * spent) + 2


def survivors(path: Path) -> Iterator[str]:
    folder = "tests/logic" if "logic" in path.parts else "tests/kernel"
    tests, cpu_seconds = quickest_first(folder)
    source, count = path.read_text(), 0
    recent: list[str] = []  # Neighbouring mutants mostly fail the same few tests.
    for change, text in mutants(source):
        path.write_text(text)
        count += 1
        for chosen in filter(None, (recent, tests)):
            passed, runner = run(folder, chosen, cpu_seconds)
            if not passed:
                break
        if passed:
            yield f"survives {path}:{change}"
        elif runner.failed in tests[:-SLOWEST_TESTS]:
            recent = list(dict.fromkeys([runner.failed, *recent]))[:RECENT_TESTS]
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
