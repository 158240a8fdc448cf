"""`python -m benchmarks [--long] [SUITE...]` times every feature beside its fastest peer."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import click

from benchmarks.harness import Bench

SUITES = sorted(path.stem for path in (Path(__file__).parent / "suites").glob("[a-z]*.py"))


@click.command(help=__doc__)
@click.argument("suites", nargs=-1, type=click.Choice(SUITES))
@click.option("--long", is_flag=True, help="Include the cases that take minutes.")
def main(suites: tuple[str, ...], long: bool) -> None:
    if len(suites) != 1:
        # One process a suite, so that none is charged for the memory of another.
        for suite in suites or SUITES:
            subprocess.run([sys.executable, "-m", "benchmarks", suite, *["--long"] * long])
        return
    print(f"\n# {suites[0]}: best time, peak memory | peer's time (ratio)", flush=True)
    bench = Bench(long=long)
    import_module(f"benchmarks.suites.{suites[0]}").run(bench)
    bench.print_targets()


if __name__ == "__main__":
    main()
