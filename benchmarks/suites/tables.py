"""Reading tables, against the exact way (csv with Fraction) and against readers that round."""

import csv
import tempfile
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

import exactperc as ep
from benchmarks.harness import command

FORMATS = {"short decimals": "%.3f", "17-digit doubles": "%.17g", "np.savetxt's doubles": "%.18e"}
BYTES_A_CELL = {"%.3f": 6.5, "%.17g": 20, "%.18e": 25.5}
COLUMNS = 50


def write_table(path, rows, number_format):
    """Separable Gaussian rows. Long tables repeat their first 20,000, to be quick to make."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(min(rows, 20_000), COLUMNS))
    fields = X @ rng.normal(size=COLUMNS)
    table = np.column_stack([X, fields > 0])[np.abs(fields) > 0.02]
    template = ",".join([number_format] * COLUMNS) + ",%d\n"
    lines = [template % tuple(row) for row in table.tolist()]
    with path.open("w") as stream:
        stream.writelines(lines[i % len(lines)] for i in range(rows))


def with_fractions(path):
    with path.open(newline="") as stream:
        return [list(map(Fraction, row)) for row in csv.reader(stream)]


def run(bench):
    import pandas as pd

    from exactperc.files import tables  # noqa: F401 (loaded before the clock starts, like pandas)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, number_format in FORMATS.items():
            for megabytes in (0.01, 0.1, 10, 100):
                rows = int(megabytes * 1e6 / BYTES_A_CELL[number_format] / COLUMNS)
                write_table(path, rows, number_format)
                ours, case = partial(ep.read_table, path), f"{megabytes} MB of {name}"
                if megabytes < 100 or bench.long:
                    peer = {"csv with Fraction": partial(with_fractions, path)}
                    bench.compare(case, ours, peer, target=("tables, exact peer", 2), timeout=120)
                if megabytes in (0.1, 100):
                    rounding = {
                        "pandas": partial(pd.read_csv, path, header=None),
                        "np.loadtxt": partial(np.loadtxt, path, delimiter=","),
                    }
                    bench.compare(f"{case}, peers that round", ours, rounding)
        write_table(path, 100_000, "%.17g")
        bench.compare("separable, 100,000 x 50 17-digit doubles", command("separable", path))
