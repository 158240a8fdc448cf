"""The three kinds of workbook: formulas, errors, hidden cells, and where a table starts."""

import contextlib
import datetime
import io
import random
import zipfile
from fractions import Fraction as F

import openpyxl
import pytest
import xlwt

import exactperc as ep

ROWS = [["x", "z", "y"], [0.1, 1.234, "a"], [1e-7, 987, "b"], [True, "2.5", "a"]]
POINTS = [[F("0.1"), F("1.234")], [F("1e-7"), 987], [1, F("2.5")]]


def zipped(parts):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return stream.getvalue()


def edited(data, old, new):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    return zipped({name: part.replace(old, new) for name, part in parts.items()})


def xlsx(rows, hide=False):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["B"].hidden = hide
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def xls(rows, hide=False):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for i, row in enumerate(rows):
        for j, cell in enumerate(row):
            if isinstance(cell, datetime.date):
                sheet.write(i, j, cell, xlwt.easyxf(num_format_str="YYYY-MM-DD"))
            elif cell == "#DIV/0!":
                sheet.row(i).set_cell_error(j, cell)
            else:
                sheet.write(i, j, xlwt.Formula(cell[1:]) if str(cell)[0] == "=" else cell)
    sheet.row(2).hidden = sheet.col(1).hidden = hide
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def ods_cell(cell):
    if cell is None or str(cell)[0] == "=":
        return "<table:table-cell" + (f' table:formula="of:{cell}"/>' if cell else "/>")
    kind, attribute = {
        bool: ("boolean", f'office:boolean-value="{str(cell).lower()}"'),
        str: ("string", ""),
        datetime.date: ("date", f'office:date-value="{cell}"'),
    }.get(type(cell), ("float", f'office:value="{cell}"'))
    if cell == "#DIV/0!":  # As OpenOffice saves it.
        kind, attribute = "float", 'office:value="0" table:formula="of:=1/0"'
    opening = f'<table:table-cell office:value-type="{kind}" {attribute}>'
    return f"{opening}<text:p>{cell}</text:p></table:table-cell>"


def ods(rows, hide=False):
    hidden = ' table:visibility="collapse"' * hide
    table = f"<table:table-column/><table:table-column{hidden}/>"
    for i, row in enumerate(rows):
        cells = (
            "".join(map(ods_cell, row)) + '<table:table-cell table:number-columns-repeated="999"/>'
        )
        table += f"<table:table-row{hidden * (i == 2)}>{cells}</table:table-row>"
    table += (
        '<table:table-row table:number-rows-repeated="999999"><table:table-cell/></table:table-row>'
    )
    content = f'<office:spreadsheet><table:table table:name="Sheet">{table}</table:table>'
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    parts = {"mimetype": mimetype, "META-INF/manifest.xml": "<manifest:manifest/>"}
    return zipped(parts | {"content.xml": content + "</office:spreadsheet>"})


each_kind = pytest.mark.parametrize("book", [xlsx, xls, ods])


@each_kind
def test_numbers_are_their_shortest_decimals(read, book):
    table = read(book(ROWS))
    assert (list(table.points), list(table.labels), table.notes) == (POINTS, ["a", "b", "a"], ())
    with pytest.raises(ep.InputError, match=r"line 5.*is a date"):
        read(book([*ROWS, [datetime.date(2024, 1, 2), 1, "b"]]))


@each_kind
def test_errors_are_missing_values(read, book):
    data = book([*ROWS, [1, 2, "#DIV/0!"], ["#DIV/0!", 2, "b"]])
    with pytest.raises(ep.InputError, match="missing"):
        read(data)
    assert list(read(data, drop_missing=True).points) == POINTS


@each_kind
def test_formulas_with_no_value(read, book):
    with pytest.raises(ep.InputError, match=r"cell C1.*save it first"):
        read(book([[i, i % 2, f"=A{i + 1}^2"] for i in range(3)]))


def test_formulas_with_a_placeholder(read):
    zeros = xlsx([[i, 0.125, i % 2] for i in range(2, 5)])
    data = edited(zeros, b"<v>0.125</v>", b"<f>A1^2</f><v>0</v>")
    with pytest.raises(ep.InputError, match=r"cell B1.*save it first"):
        read(data)
    assert read(edited(data, b'fullCalcOnLoad="1"', b"")).points[:, 1] == [0, 0, 0]
    assert read(edited(data, b"</f><v>0", b"</f><v>4")).points[:, 1] == [4, 4, 4]


@each_kind
def test_hidden_rows_and_columns_are_said(read, book):
    table = read(book(ROWS, hide=True))
    assert list(table.points) == POINTS
    assert [(note.split()[4], note[-1]) for note in table.notes] == [
        ("rows,", "3"),
        ("columns,", "B"),
    ]


@each_kind
def test_columns_count_from_a(read, book):
    data = book([[None, *row] for row in ROWS])
    table = read(data, label=2, ignore=4)
    assert (table.label, table.columns) == ("x", ("z",))
    assert table.notes == ("the table starts in column B, which is column 2 here",)
    with pytest.raises(ep.InputError, match=r"column 4 \('y'\).*--ignore 4"):
        read(data, label=None)


def test_repeats_that_would_exhaust_memory(read):
    data = edited(
        ods(ROWS), b"<table:table-row>", b'<table:table-row table:number-rows-repeated="9999999">'
    )
    with pytest.raises(ep.LimitError, match="cells a sheet spans"):
        read(data)


def test_damaged_files_are_read_or_refused(read):
    rng = random.Random(4)
    with zipfile.ZipFile(io.BytesIO(sound := ods(ROWS, hide=True))) as archive:
        content, old = archive.read("content.xml"), xls(ROWS)

    def damaged(data):
        place = rng.randrange(len(data))
        return data[:place] + rng.choice([b"9", b"<", b'"', b"\xff", b"\0"]) + data[place + 1 :]

    for _ in range(100):
        for data in (damaged(old), edited(sound, content, damaged(content))):
            with contextlib.suppress(ep.InputError):
                assert len(read(data).points) <= 4
