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


def other_formats(folder, rows):
    """For each kind of table: its name, its file, and the usual reader, which rounds."""
    import pandas as pd
    import xlwt
    from scipy.io import arff
    from sklearn.datasets import dump_svmlight_file, load_svmlight_file

    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 20)).round(3)).add_prefix("x")
    frame["y"] = rng.integers(2, size=rows)
    mixed = frame.iloc[:, 15:].copy()
    for name in "abcde":
        mixed.insert(0, name, rng.choice(["north", "south", "east", "far west"], rows))
    mixed.insert(0, "id", rng.permutation(rows))

    mixed.to_csv(path := folder / "mixed.csv", index=False)
    yield "CSV, an id, 5 of text, 5 of numbers", path, lambda p: pd.get_dummies(pd.read_csv(p))
    sparse = rng.normal(size=(rows, 100)).round(3) * (rng.random((rows, 100)) < 0.2)
    dump_svmlight_file(sparse, frame["y"], str(path := folder / "table.libsvm"))
    yield "LIBSVM, 20 of 100 columns", path, lambda p: load_svmlight_file(p)[0].toarray()
    attributes = "".join(f"@attribute {name} real\n" for name in frame.columns[:-1])
    head = f"@relation r\n{attributes}@attribute y {{0,1}}\n@data\n"
    (path := folder / "table.arff").write_text(head + frame.to_csv(index=False, header=False))
    yield "ARFF, 20 columns", path, arff.loadarff
    frame.to_parquet(path := folder / "table.parquet")
    yield "Parquet, 20 columns", path, pd.read_parquet
    if rows <= 10_000:
        read_excel = partial(pd.read_excel, engine="calamine")
        frame.to_excel(path := folder / "table.xlsx", index=False, engine="openpyxl")
        yield ".xlsx, 20 columns", path, read_excel
        frame.to_excel(path := folder / "table.ods", index=False, engine="odf")
        yield ".ods, 20 columns", path, read_excel
        sheet = (book := xlwt.Workbook()).add_sheet("Sheet")
        for i, row in enumerate([list(frame), *frame.to_numpy().tolist()]):
            for j, cell in enumerate(row):
                sheet.write(i, j, cell)
        book.save(str(path := folder / "table.xls"))
        yield ".xls, 20 columns", path, read_excel


def run(bench):
    import pandas as pd

    from exactperc.files import tables  # noqa: F401 (loaded before the clock starts, like pandas)

    with tempfile.TemporaryDirectory() as folder:
        for rows in (2_000, 200_000):
            for name, path, peer in other_formats(Path(folder), rows):
                rounding = {"the usual reader": partial(peer, path)}
                bench.compare(f"{rows:,} rows: {name}", partial(ep.read_table, path), rounding)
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
