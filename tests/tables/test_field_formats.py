"""LIBSVM, ARFF and Parquet, compared with the readers that round; and formats refused by name."""

import bz2
import contextlib
import io
import random
import sys
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
from scipy.io import arff
from sklearn.datasets import dump_svmlight_file

import exactperc as ep
from exactperc.files.tables.formats import libsvm

LIBSVM = "# made here\n+1 1:0.1 3:1e-30 # a remark\n\n-1\n-1\t3:1.200 2:-950 \n"
ARFF = """% A remark
@RELATION 'two words'
@attribute 'leaf length' REAL
@ATTRIBUTE shade {9, 'a, b', NA, "it\\'s"}
@attribute class {yes,no}

@data
0.1,9,yes
1.200, 'a, b', no % a remark
% 7,9,no
950\tNA\tno
{1 'it\\'s', 2 no}
{}
?,9,no
"""


def parquet(frame):
    frame.to_parquet(stream := io.BytesIO())
    return stream.getvalue()


def test_libsvm(read):
    table = read(LIBSVM)
    assert list(table.points) == [[F("0.1"), 0, F("1e-30")], [0, 0, 0], [0, -950, F("1.2")]]
    assert (list(table.labels), table.columns[0]) == ([1, -1, -1], "feature 1")
    assert read(LIBSVM, label=None).points.shape == (3, 3)
    assert list(read("1 10:30\n0 11:45\n").labels) == ["10:30", "11:45"]


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm_as_scikit_learn_writes_it(read, monkeypatch, zero_based):
    monkeypatch.setattr(libsvm, "_BLOCK_CELLS", 500)
    monkeypatch.setattr("exactperc.files.tables.text._BLOCK", 2_000)
    rng = np.random.default_rng(0)
    X = rng.integers(-999, 999, (80, 120)) / 8 * (rng.random((80, 120)) < 0.1)
    y, stream = rng.integers(3, size=80), io.BytesIO()
    dump_svmlight_file(X, y, stream, zero_based=zero_based, comment="x", query_id=np.arange(80))
    table = read(stream.getvalue())
    assert (np.asarray(table.points).tolist(), list(table.labels)) == (X.tolist(), list(y))


def test_arff(read):
    table = read(ARFF, drop_missing=True)
    assert table.columns == ("leaf length", "shade=9", "shade=a, b", "shade=NA", "shade=it's")
    assert table.points[:, 0] == [F("0.1"), F("1.2"), 950, 0, 0]
    assert np.asarray(table.points)[:, 1:].argmax(axis=1).tolist() == [0, 1, 2, 3, 0]
    assert list(table.labels) == ["yes", "no", "no", "no", "yes"]


def test_arff_agrees_with_scipy(read):
    rng = np.random.default_rng(1)
    rows = "".join(f"{a},{b:.3e},{rng.choice(['p', 'q'])}\n" for a, b in rng.normal(size=(300, 2)))
    text = (
        "@relation r\n@attribute a real\n@attribute b numeric\n@attribute c {p,q}\n@data\n" + rows
    )
    (X, y), (theirs, _) = read(text), arff.loadarff(io.StringIO(text))
    assert np.asarray(X).T.tolist() == [theirs["a"].tolist(), theirs["b"].tolist()]
    assert list(y) == theirs["c"].astype(str).tolist()


def test_parquet(read):
    frame = pd.DataFrame(
        {
            "f": [0.1, 2.0, 3.0],
            "d": [Decimal("0.1"), Decimal(2), Decimal(3)],
            "n": pd.array([2**62 + 1, 2, None]),
            "y": pd.Categorical(["high", "low", "low"], ["low", "high"], ordered=True),
        },
        index=pd.Index([5, 3, 9], name="person"),
    )
    table = read(parquet(frame), drop_missing=True)
    assert list(table.points) == [[F(0.1), F("0.1"), 2**62 + 1], [2, 2, 2]]
    assert (table.label, ep.separate(*table, bias=True).labelling.positive) == ("y", "high")
    assert "index" in table.notes[0]


def test_parquet_names_its_extra(read, monkeypatch):
    data = parquet(pd.DataFrame({"x": [1], "y": [1]}))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ep.InputError, match=r"Parquet.*exactperc\[parquet\]"):
        read(data)


def stata(version):
    pd.DataFrame({"x": [1, 2]}).to_stata(stream := io.BytesIO(), version=version)
    return stream.getvalue()


REFUSED = [
    ("1 1:2\n0 1:2 1:3\n", "line 2 has the index 1 twice"),
    ("1 1:2\n\n0 1:2 3\n", "line 3.*not LIBSVM"),
    ("1,2 1:2\n", "one label"),
    ("1 1:2\n0 2:x\n", r"line 2.*'feature 2'.*'x'"),
    ("1 1:2 999999999:1\n", "columns.*past the limit"),
    (ARFF.replace("?,9", "1,8"), r"line 14.*'8' is not among"),
    (ARFF.replace("?,9,no", "1,9"), "line 14 has 2 cells"),
    (ARFF.replace("?,9,no", "1,9,no,{5}"), "line 14.*weight"),
    (ARFF.replace("{}", "{3 1}"), "line 13.*from 0 to 2"),
    (ARFF.replace("REAL", "relational"), "line 3.*'relational'"),
    (ARFF, r"row 6 \(line 14\).*missing"),
    (stata(114), "Stata.*export delimited"),
    (stata(118), "Stata.*export delimited"),
    (b"$FL2@(#) IBM SPSS STATISTICS\0", "SPSS.*CSV"),
    (bz2.compress(b"1 1:2\n"), "compressed"),
    (b"PAR1\0\0PAR1", "not a usable Parquet"),
]


@pytest.mark.parametrize(("data", "message"), REFUSED, ids=range(len(REFUSED)))
def test_refusals_name_the_cause(read, data, message):
    with pytest.raises(ep.InputError, match=message):
        read(data)


@pytest.mark.parametrize(
    "data",
    [LIBSVM.encode(), ARFF.encode(), parquet(pd.DataFrame({"x": [1, 2], "y": ["a", "b"]}))],
    ids=["libsvm", "arff", "parquet"],
)
def test_damaged_files_are_read_or_refused(read, data):
    rng = random.Random(5)
    for _ in range(200):
        place = rng.randrange(len(data))
        patch = rng.choice([b"", *(bytes([byte]) for byte in b"9:, '\"{}%#\n\\\xff")])
        with contextlib.suppress(ep.InputError):
            table = read(data[:place] + patch + data[place + 1 :], drop_missing=True)
            assert len(table.points) == len(table.labels) <= 7
