"""Workbooks, arrays and standard input."""

import contextlib
import datetime
import io
import random
import zipfile
from fractions import Fraction as F

import numpy as np
import openpyxl
import pytest

import exactperc as ep
from exactperc.files.tables.formats import archives

ROWS = [["x", "y", "kind"], [0.1, 1.234, "a"], [1e-7, 987, "b"], [True, "2.5", "a"]]
POINTS = [[F("0.1"), F("1.234")], [F("1e-7"), 987], [1, F("2.5")]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def edited(data, change):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(stream, "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)))
    return stream.getvalue()


def saved(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def test_a_sheets_number_is_its_shortest_decimal(read):
    table = read(workbook(data=[[], ["A title"], [], *([None, *row] for row in ROWS)]))
    assert (list(table.points), table.columns, table.points.source) == (
        POINTS,
        ("x", "y"),
        "decimal",
    )


def test_several_sheets(read):
    assert list(read(workbook(notes=[["Read me"]], hidden=[[1, 2]], data=ROWS)).points) == POINTS
    both = workbook(first=[[1, 2]], second=ROWS)
    with pytest.raises(ep.InputError, match=r"'first' and 'second'.*--sheet"):
        read(both)
    assert list(read(both, sheet="second").points) == list(read(both, sheet="3").points) == POINTS


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (datetime.date(2024, 1, 2), "is a date"),
        (datetime.time(10, 30), "is a date or a time"),
        (None, "missing"),
        ("#N/A", "missing"),
        ("#DIV/0!", "missing"),
        ("1,234", "could mean"),
    ],
)
def test_a_cell_that_is_no_number(read, cell, message):
    with pytest.raises(ep.InputError, match=rf"row 4 \(line 6\), column 1.*{message}"):
        read(workbook(data=[[], *ROWS, [cell, 1, "b"]]))


def test_numbers_stored_as_text_show_their_mark(read):
    assert list(read(workbook(data=[["1,5", "a"], ["1,234", "b"]])).points) == [[1.5], [F("1.234")]]


def test_workbooks_that_would_exhaust_memory(read, monkeypatch):
    data = workbook(data=ROWS)
    with pytest.raises(ep.LimitError, match="cells a sheet spans"):
        read(edited(data, lambda xml: xml.replace(b'"C4"', b'"XFD1048576"')))
    monkeypatch.setattr(archives, "UNPACKED_BYTES", 10**6)
    with pytest.raises(ep.LimitError, match="unpacked size"):
        read(edited(data, lambda xml: xml + b" " * 10**6))


def test_a_long_text_shared_by_many_cells(read):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.writestr("xl/sharedStrings.xml", f"<si><t>{'a' * 100_000}</t></si>")
        archive.writestr("xl/sheet1.xml", "<sheetData>" + '<c t="s"><v>0</v></c>' * 50_000)
    with pytest.raises(ep.LimitError, match="longest text"):
        read(stream.getvalue())


def test_damaged_files_are_read_or_refused(read):
    rng = random.Random(3)

    def damaged(data):
        place = rng.randrange(len(data))
        return data[:place] + rng.choice([b"", b"9", b"<", b"A", b"\xff", b"-"]) + data[place + 1 :]

    book, array = workbook(data=ROWS), saved(np.eye(2))
    for _ in range(100):
        inner = edited(book, lambda xml: damaged(xml) if b"<sheet" in xml else xml)
        for data in (damaged(book), inner, damaged(array)):
            with contextlib.suppress(ep.InputError):
                assert len(read(data).points) <= 4
    with pytest.raises(ep.InputError, match=r"not a usable \.xlsx"):
        read(book[:200])


def test_an_array_is_binary(read):
    array = np.array([[0.1, 2, 1], [np.nan, 4, 0], [5, 6, 0]])
    table = read(saved(array), drop_missing=True)
    assert list(table.points) == [[F(0.1), 2], [5, 6]]
    assert (table.points.source, list(table.labels), list(table.rows)) == ("binary", [1, 0], [0, 2])
    assert len(read(saved(array), ignore=1).points) == 3
    assert list(read(saved(np.array([[2**63 + 1, 1]], ">u8"))).points) == [[2**63 + 1]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (saved(np.array([[1, np.nan]])), "row 1, column 2: the value is missing"),
        (saved(np.array([[np.inf, 1]])), "row 1, column 1 is infinite"),
        (saved(np.array([[1, None]])), "not a usable .npy"),
        (saved(np.zeros((2, 2, 2))), "shape"),
        (saved(np.zeros((2, 2), complex)), "real numbers"),
        (saved(np.zeros((0, 2))), "no rows"),
        (saved(np.eye(2)).replace(b"(2, 2), }" + b" " * 12, b"(2, 2000000000000), }"), ".npy"),
    ],
    ids=range(7),
)
def test_arrays_that_are_refused(read, data, message):
    with pytest.raises(ep.InputError, match=message):
        read(data)


def test_standard_input_and_notes(run):
    done = run("train", "-", "--json", stdin=b"A title\nx;kind\n1,5;a\n-2;b\n")
    assert (done.json["columns"], done.json["rows_used"]) == (["x"], 2)
    assert done.err == "exactperc: note: passed over line 1, above the data: 'A title'\n"
    assert run("train", "-", "--json", stdin=workbook(data=ROWS)).json["rows_used"] == 3
    failed = run("train", "-", stdin=b"1,a\n?,b\n")
    assert (failed.status, failed.out) == (2, "")
    assert failed.err.startswith("exactperc: standard input: row 2 (line 2), column 1: the value")
