"""Cells become exact numbers: checked against `Fraction`, and between the bulk and single ways."""

import contextlib
import csv
import io
import random
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactperc as ep
from exactperc import limits
from exactperc.files.tables import decimals, spelling, text


def column(read, cells, separator=";", **options):
    rows = "".join(f"{cell}{separator}a\n" for cell in cells)
    return [row[0] for row in read(f"x{separator}kind\n{rows}", **options).points]


def test_the_bulk_reading_agrees_with_the_single_one():
    rng = random.Random(1)
    alphabets = ("0019.,e+-", "0123456789" * 4 + ".e-", "0000000001.", "12.,E+- x/")
    cells = [
        "".join(rng.choices(rng.choice(alphabets), k=rng.choice((0, 1, 2, 3, 4, 5, 6, 8, 20, 33))))
        for _ in range(30_000)
    ]
    lengths = np.array([len(cell) for cell in cells])
    data = np.frombuffer("".join(cells).encode() + bytes(64), np.uint8)
    numbers, plain = decimals.scan(data, np.cumsum(lengths) - lengths, lengths)
    assert 5_000 < plain.sum() < 25_000
    for i in np.flatnonzero(plain):
        negative, size, exponent, mark, doubtful = (field[i].item() for field in numbers)
        single = spelling.to_number(cells[i])
        assert (negative, mark, doubtful) == (single.negative, single.mark, single.doubtful)
        assert size * F(10) ** (exponent - single.exponent) == single.size


NUMBERS = st.one_of(
    st.from_regex(
        r"[+-]?([0-9]{1,22}\.?|[0-9]{0,3}\.[0-9]{1,25})([eE][+-]?[0-9]{1,3})?", fullmatch=True
    ),
    st.floats(allow_nan=False, allow_infinity=False).map(repr),
    st.floats(-10, 10).map("{:.18e}".format),
    st.sampled_from([2**63 - 1, 2**63, -(2**63), 2**64, 10**19 - 1, 0]).map(str),
    st.fractions(max_denominator=50).map(str),
)


@settings(max_examples=150)
@given(st.lists(st.tuples(NUMBERS, NUMBERS), min_size=1, max_size=6), st.sampled_from(", "))
def test_every_cell_is_read_exactly(read, rows, separator):
    content = "".join(separator.join(row) + "\n" for row in [("x", "y"), *rows])
    X, _ = read(content, label=None, decimal="point")
    assert list(X) == [[F(cell) for cell in row] for row in rows]
    assert all(type(value) is int for value in X.values.ravel().tolist())


@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_blocks_of_every_kind_join_up(read, monkeypatch, separator):
    monkeypatch.setattr(text, "_BLOCK", 60)
    rng = random.Random(2)
    cells = ["0", "-1.5", "12", "1e-30", "1/3", "0.1234567890123456789012", "?"]
    labels = ["a"] * 9 + ["b, or\nso", 'c "d"', "é" * 12]
    rows = [
        [*rng.choices(cells, (9, 9, 9, 1, 1, 1, 1), k=2), rng.choice(labels)] for _ in range(400)
    ]
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator)
    writer.writerows(line for row in rows for line in [row, []][: 1 + (rng.random() < 0.05)])
    table = read(stream.getvalue(), drop_missing=True, separator=separator)
    kept = [i for i, row in enumerate(rows) if "?" not in row]
    assert table.rows.tolist() == kept
    assert list(table.points) == [[F(cell) for cell in rows[i][:2]] for i in kept]
    assert list(table.labels) == [rows[i][2] for i in kept]


@pytest.mark.parametrize(
    ("cells", "separator", "values"),
    [
        (["1.234", "5.678"], ",", ["1.234", "5.678"]),
        (["1.234", "5"], "\t", ["1.234", "5"]),
        (["1,234", "0,5"], ";", ["1.234", "0.5"]),
        (["1.234", "0.125"], ";", ["1.234", "0.125"]),
        (["1.234", "12,5", "-1.000"], ";", ["1234", "12.5", "-1000"]),
        (['"1,234"', '"1,234,567"'], ",", ["1234", "1234567"]),
        (["1.234,5", "1 234,5", "1\N{NO-BREAK SPACE}234"], ";", ["1234.5", "1234.5", "1234"]),
        (["1'234.5", "TRUE", "false", "12.5 %"], ";", ["1234.5", "1", "0", "0.125"]),
        (["1,234"] * 300 + ["2.5"], ";", ["1234"] * 300 + ["2.5"]),
    ],
)
def test_the_file_shows_its_decimal_mark(read, cells, separator, values):
    assert column(read, cells, separator) == list(map(F, values))


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["1,234", "7"], ";"),
        (["1.234", "7"], ";"),
        (['"1,234"', "7"], ","),
        (["1.234", "987"], "\t"),
        (["1.234", "987"], "|"),
        (["1.234", "987"], " "),
        (["1.234"] * 300 + ["-987"], "\t"),
        (["1,234", "2,5", "2.5"], ";"),
    ],
)
def test_a_number_that_reads_two_ways_is_refused(read, cells, separator):
    with pytest.raises(ep.InputError, match=r"row 1 .* could mean 1\.234 or 1234.*--decimal"):
        column(read, cells, separator)
    readings = [column(read, cells, separator, decimal=mark)[0] for mark in ("point", "comma")]
    assert readings[:: 1 if "." in cells[0] else -1] == [F("1.234"), 1234]


@pytest.mark.parametrize(
    "cell", ["1.2.3", "1,23,4", "1_000", "0x10", "2²", "1e", "--1", "1/0", "$5"]
)
def test_what_is_no_number_is_refused(read, cell):
    with pytest.raises(ep.InputError, match=r"row 3 \(line 4\), column 1 \('x'\)"):
        column(read, ["1", "2", cell])


@pytest.mark.parametrize(
    "cells",
    [["12/2019", "1/2020"], ["120/80", "150/100"], ["2019/20"], ["01/20"], ["1/3"] * 300 + ["2/4"]],
)
def test_dates_and_pairs_are_not_fractions(read, cells):
    with pytest.raises(ep.InputError, match=r"column 1.*--fractions"):
        column(read, [*cells, "NA"], drop_missing=True)
    assert column(read, cells, fractions=True) == list(map(F, cells))
    assert column(read, [*cells, "1"]) == [*map(F, cells), 1]


def test_fractions_in_lowest_terms(read):
    assert column(read, ["1/3", "-7/1000", "0/1"]) == [F(1, 3), F(-7, 1000), 0]


@pytest.mark.parametrize("error", ["#DIV/0!", "#NAME?", "#SPILL!", "#¡VALOR!", "#NV", "Err:502"])
def test_a_spreadsheets_error_is_a_missing_value(read, error):
    table = read(f"x;y\n1;a\n{error};a\n2;{error}\n3;#b\n", drop_missing=True)
    assert (table.rows.tolist(), list(table.labels)) == ([0, 3], ["a", "#b"])


def test_whole_numbers_written_as_long_decimals_stay_machine_integers(read):
    X, _ = read("1.000000000000000000e+00 0.0 1\n-2.500000000000000000e+01 0.0 0\n")
    assert (X.values.dtype, list(X)) == (np.int64, [[1, 0], [-25, 0]])


def test_huge_beside_tiny(read):
    assert column(read, ["1e300", "-1e-300", "0e-99999"]) == [10**300, F(-1, 10**300), 0]
    with pytest.raises(ep.LimitError, match="column 'x' mixes numbers"):
        column(read, ["1e-99999"] + ["1e99999"] * 20_000)
    with pytest.raises(ep.LimitError, match="common denominator"):
        column(read, [f"1/{10**4000 + k}" for k in range(40)])


@pytest.mark.parametrize("cell", ["1e999999999", "1e-100001", "1e" + "9" * 5000, "1" * 100_001])
def test_a_number_past_the_limits(read, cell):
    with pytest.raises(ep.LimitError, match=r"row 1 .*past the limit"):
        column(read, [cell, "1"])


@pytest.mark.parametrize("limit", ["ROWS", "COLUMNS", "CELLS"])
def test_a_table_past_the_limits(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(ep.LimitError, match=f"the number of {limit.lower()}"):
        read("1,2,3,a\n" * 4)


PIECES = [*'0112.,,;\t "\n\n\n-e#?|/%', "x", "no", "total", "\r", "é", "\N{NO-BREAK SPACE}", "# "]


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.binary(max_size=20),
    st.sampled_from([{}, {"label": None}, {"header": True}, {"drop_missing": True}]),
)
def test_any_file_is_read_or_refused(read, content, options):
    with contextlib.suppress(ep.InputError):
        table = read(content, **options)
        assert table.points.shape == (len(table.rows), len(table.columns))
        assert table.labels is None or len(table.labels) == len(table.rows)
