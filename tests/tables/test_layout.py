"""Finding the table: each form gives the clean file's result, or a message with the cause."""

from fractions import Fraction as F

import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_digits

import exactperc as ep

POINTS = [[F("1.5"), F("-0.2")], [F(2), F("0.25")], [F("4.75"), F(14)], [F("4.5"), F("1.5")]]
LABELS = ["no", "no", "yes", "yes"]
BODY = "1.5,-0.2,no\n2,0.25,no\n4.75,14,yes\n4.5,1.5,yes\n"
CLEAN = "x,y,kind\n" + BODY
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def each_line(template, text=CLEAN):
    return "".join(template.format(line, i=i) for i, line in enumerate(text.splitlines()))


WITH_HEADER = {
    "clean": CLEAN,
    "no last line end": CLEAN.strip(),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "cr cr lf": CLEAN.replace("\n", "\r\r\n"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "uneven tabs": CLEAN.replace(",", "\t").replace("2\t0", "2\t\t0"),
    "spaces": each_line("  {} \n", CLEAN.replace(",", "   ")),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "quoted decimal commas": each_line('"{}"\n', GERMAN.replace(";", '","')),
    "quotes": each_line('"{}"\n', CLEAN.replace(",", '","')),
    "markdown": each_line("| {} |\n", "x|y|kind\n---|---|---\n" + BODY.replace(",", " | ")),
    "separator at line ends": each_line("{},\n"),
    "separator after the data only": "x,y,kind\n" + each_line("{},\n", BODY),
    "separator after the header only": "x,y,kind,\n" + BODY,
    "empty first column": each_line(",{}\n"),
    "empty rows": "\n,,\n" + CLEAN.replace("no\n4", "no\n\n , ,\n4") + ",,\n\n",
    "title": "Survey, spring 2024\n\n" + CLEAN,
    "padded title": "2024,,\n,,\n" + CLEAN,
    "title as wide as the table": "My plant survey\n" + CLEAN.replace(",", " "),
    "details": "Rows:,4\nAuthor:,me\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "groups": "size,,\n" + CLEAN,
    "units": "x,y,kind\n(cm),(mm),\n" + BODY,
    "dashes for units": "x,y,kind\n-,-,\n" + BODY,
    "savetxt": "# " + CLEAN.replace(",", " "),
    "savetxt with commas": "# " + CLEAN,
    "footer": CLEAN + "\nSource: our own survey\n# end\n",
    "fence": f"```csv\n{CLEAN}```\n",
    "pandas index": ",x,y,kind\n" + each_line("{i},{}\n", BODY),
    "R row names": '"","x","y","kind"\n' + each_line('"r{i}",{}\n', BODY),
    "R write.table": "x y kind\n1 1.5 -0.2 no\n2 2 .25 no\n3 4.75 14 yes\n4 4.5 1.5 yes\n",
    "other spellings": "x,y,kind\n3/2,\N{MINUS SIGN}.2,no\n+2.,25%,no\n475E-2,14,yes\n9/2,1.50,yes",
}
WITHOUT_HEADER = {
    "clean": BODY,
    "title": "2024 plant survey\n" + BODY,
    "title with a comma": "Survey, spring\n\n" + BODY,
    "title and spaces": "A survey of plants\n" + BODY.replace(",", " "),
    "title with a year": "Survey, spring 2024\n\n" + BODY.replace(",", " "),
    "title with a number, and tabs": "Plant survey 3\n" + BODY.replace(",", "\t"),
    "comment": "# made by a script\n" + BODY,
}


@pytest.mark.parametrize("form", WITH_HEADER)
def test_forms_with_a_header(read, form):
    table = read(WITH_HEADER[form])
    assert (list(table.points), list(table.labels)) == (POINTS, LABELS)
    assert (table.columns, table.label) == (("x", "y"), "kind")


@pytest.mark.parametrize("form", WITHOUT_HEADER)
def test_forms_without_a_header(read, form):
    X, y = read(WITHOUT_HEADER[form])
    assert (list(X), list(y)) == (POINTS, LABELS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Länge", "€", "Ã±o x", "µm ±", "é"])
def test_encodings(read, encoding, name):
    table = read(f"{name};b;Art\r\n1,5;2;groß\r\n2;3;klein\r\n".encode(encoding))
    assert (table.columns, list(table.labels)) == ((name, "b"), ["groß", "klein"])


def test_unlikely_utf8_is_still_utf8(read):
    assert read("\N{MINUS SIGN};naïve;✓\n0.43;87;0\n0.85;79;1\n").label == "✓"


@pytest.mark.parametrize(
    "text",
    [
        "0,0,no\n0,1,yes\n1,0,yes\n1,1,yes\n",
        "0,0,target\n0,1,other\n1,0,other\n",
        "0,1,0\n1,0,1\n1,1,1\n0,0,0\n",
        "0,1\n1,0\n2,0\n",
        "1,2,3\n4,5,6\n7,8,9\n",
        "1,2,a\n3,4,b\n5,6,c\n",
        "1\t2\tgroup 1\n3\t4\tgroup 2\n",
        "1,group 12\n3,group 13\n",
        "7,1\n",
        "0,0\n" + "0.5,0\n1.5,1\n" * 5,
        "0,1,2,a\n3,4,5,b\n6,7,8,a\n",
    ],
)
def test_a_first_row_of_data_is_kept(read, text):
    table = read(text)
    assert (len(table.points), table.notes) == (text.count("\n"), ())


@pytest.mark.parametrize(
    "text",
    [
        "2019,2020,class\n1,2,a\n3,4,b\n",
        "0,1,2,y\n5,6,7,0\n8,9,1,1\n",
        ",0,1,2\n0,5,6,1\n1,8,9,0\n",
        "0,1,2\n" + "0.5,0.25,0\n1.5,0.75,1\n" * 5,
        "0,1,0\n1,2,a\n3,4,b\n",
        ",0,0\n7,1,1\n3,2,0\n",
    ],
)
def test_a_header_of_numbers(read, text):
    table = read(text)
    assert len(table.points) == text.count("\n") - 1
    assert "as the header" in table.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("400,410,type\n" + BODY, "line 1.*--header or --no-header"),
        ("0,1,2,3\n5,6,7,1\n8,9,1,0\n", "--header or --no-header"),
        ("1.5x,2,1\n3,4,0\n5,6,1\n", "--header or --no-header"),
        ("about 1,two,no\n" + BODY, r"row 1 \(line 1\), column 1: 'about 1'"),
        ("0,1,0\n" + "0.5,0.25,0\n1.5,0.75,1\n" * 5, "--header or --no-header"),
        ("0,1,0\n" + "35,5000,1\n41,7000,0\n" * 4, "--header or --no-header"),
        ("colour,kind\nred,a\nred,b\n", "text alone.*--header or --no-header"),
        ("x,y,kind\n1kg,2kg,rare\n" + BODY, "row 1 .*'1kg'"),
        ("inf,rare\n7,b\n8,b\n", "row 1 .*'inf' is not a finite number"),
        ("x,y\n1,y\n2,n\n", "line 1.*--header or --no-header"),
        ("Survey 2020\n\nF 1995\nF 2009\nT 1991\n", "a title or a row of data.*--skip 1"),
        ("?,?,rare\n" + BODY, "row 1 .*missing"),
        ("1;2;no\n" + BODY, "line 1 has 1 cell, where the table has 3"),
        ("1,no\n" + BODY, "line 1 has 2 cells.*--skip"),
        ("x,y,kind\n1,no\n" + BODY, "line 2 has 2 cells"),
        (CLEAN + "1,2\n", "line 6 has 2 cells"),
        (CLEAN + "1,2,3,no\n" + BODY, "line 6 has 4 cells"),
        (CLEAN + "1,2\n3,4,5,no\n" + BODY, "line 6 has 2 cells"),
        ("x,y,kind\n1,5,2,5,no\n3,5,4,5,yes\n", "line 1 has 3 cells, where the table has 5"),
        ("x,y,kind\n1,2\n3,4\n", "line 1 has 3 cells"),
        ("x kind\n3 1.5 a\n7 2.5 b\n", "line 1 has 2 cells"),
        ("1,5\n2,05\n", "two numbers, or one with a decimal comma"),
        ("Survey, spring\n\n1,5 a\n2,5 b\n", "at commas or at spaces"),
        ("1,5 a\n2,5 b\n", "at commas or at spaces"),
        ("x\n1,5\n2,25\n", "two numbers, or one with a decimal comma"),
        (CLEAN + "Second batch\n" + BODY, "line 6 has 1 cell"),
        (CLEAN + CLEAN, "row 5 .*'x' is not a finite number"),
        (CLEAN + "12.75,15.55,\n", "row 5 .*'kind'.*missing"),
        ("kind,x\na,1\nb,2\nTotal,3\n", "line 4, 'Total', is a summary"),
        ("x,kind\n1,a\n2,b\n3,TOTAL\n", "line 4, 'TOTAL', is a summary"),
        (CLEAN.replace(",no\n2", ',"no\n2'), "quotation mark|no rows"),
        (CLEAN + '1,2,"no\n3,4,"yes"\n', "line 6 has a stray quotation mark"),
        (",y,kind\n" + BODY, "column 1 has no name.*--ignore 1"),
        ("when,y,kind\n2024-01-02,1,a\n", "'when'.*is a date.*--ignore 1"),
        ("x,y\n1,2\n3,inf\ninf,4\n", "row 3 .*'inf' is not a finite number"),
        ("1,,2,a\n" * 150 + "1,5,2,b\n", "row 151 .*column 2 has a value"),
        ("x,y,kind\n", "no rows of numbers"),
        (" \n", "no rows"),
        ("x\n1\n2\n", "no column is left for the coordinates, besides the label 'x'"),
        (b"\x1f\x8b\x08\x00\x81", "not text"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(ep.InputError, match=message):
        read(text)


@pytest.mark.parametrize("load", [load_breast_cancer, load_digits])
@pytest.mark.parametrize("index", [True, False])
def test_a_frame_joined_to_a_series(read, load, index):
    X, y = (part[:60] for part in load(return_X_y=True))
    X = X.astype(int) if load is load_digits else X
    table = read(pd.concat([pd.DataFrame(X), pd.Series(y)], axis=1).to_csv(index=index))
    assert (table.points.__array__().tolist(), list(table.labels)) == (X.tolist(), list(y))


def test_a_message_names_the_column_as_an_option_does(read):
    text = "0,1,2,y\n5,6,2024-01-02,0\n8,9,2024-01-03,1\n"
    with pytest.raises(ep.InputError, match=r"column 3 \('2'\).*--ignore 3,"):
        read(text)
    with pytest.raises(ep.InputError, match=r"column 2 \('1'\).*--ignore 1,"):
        read(text.replace("5,6", "5,inf"), ignore="3")
    assert read(text, ignore=["1", "column 3"]).columns == ("0",)


def test_options_settle_what_is_in_doubt(read):
    assert read("400,410,type\n" + BODY, header=True).columns == ("400", "410")
    assert len(read("400,410,type\n" + BODY, header=False).points) == 5
    assert list(read("4 2\n" + BODY, skip=1).points) == POINTS
    assert list(read("x\n1,5\n2,25\n", separator="tab", label=None).points) == [[1.5], [2.25]]
    assert list(read(CLEAN.replace(",", ":"), separator=":").points) == POINTS


def test_nothing_is_passed_over_in_silence(read):
    notes = read("Survey\nx,y,kind\ncm,cm,\n" + BODY + "Source: our own\n").notes
    assert [note.split(",")[0] for note in notes] == [f"passed over line {n}" for n in (1, 3, 8)]
    assert "index" in read(WITH_HEADER["pandas index"]).notes[0]
    assert "--keep 1" in read("Id,x,y,kind\n" + each_line("{i},{}\n", BODY)).notes[0]


def test_a_header_tells_spaces_from_commas(read):
    assert list(read("x kind\n1,5 a\n2,5 b\n").points) == [[1.5], [2.5]]
    assert list(read("x,kind\n1,5 stars\n2,4 stars\n").labels) == ["5 stars", "4 stars"]


@pytest.mark.parametrize(
    "text",
    [
        "y,x1,x2\ny,1,2\nn,3,4\nn,5,6\n",
        "Survey 2020\n\ny\t1\nn\t3\nn\t5\n",
        "y, 1\nn, 3\nn, 5\n",
        "# made here\ny 1 2\nn 3 4\nn 5 6\n",
    ],
)
def test_a_first_line_that_resembles_the_data(read, text):
    X, y = read(text, label=1)
    assert (X[:, 0], list(y)) == ([1, 3, 5], ["y", "n", "n"])


def test_choosing_columns(read):
    text = "Kind,x,name,y\na,1,p,2\nb,3,q,4\n"
    for label, ignore in (("Kind", "name"), ("kind", ["3"]), (1, 3)):
        X, y = read(text, label=label, ignore=ignore)
        assert (list(X), list(y), X.columns) == ([[1, 2], [3, 4]], ["a", "b"], ("x", "y"))
    assert read(text, ignore=[1, "y"]).label == "name"
    assert read("1,2\n3,4\n", label=None).labels is None
    for options, message in (
        ({"label": 0}, "from 1 to 4"),
        ({"label": "z"}, "'Kind', 'x'.*not 'z'"),
        ({"label": 1, "ignore": 1}, "both the label and ignored"),
        ({"decimal": "dot"}, "decimal must be"),
        ({"separator": "1"}, "separator must be"),
        ({"sheet": 1}, "only to an .xlsx"),
    ):
        with pytest.raises(ep.InputError, match=message):
            read(text, **options)
    with pytest.raises(ep.InputError, match="names both 1 and 2"):
        read("x,x,k\n1,2,a\n", ignore="x")


def test_dropped_rows_keep_their_numbers(read):
    table = read("x,y,kind\n1,NA,a\n2,3,a\n\n4,5,\n6,7,b\n,8,b\n", drop_missing=True)
    assert (list(table.points), table.rows.tolist()) == ([[2, 3], [6, 7]], [1, 3])
    assert table.notes == ("left out 3 of 5 rows for missing values: 1, 3, 5",)
    assert table.to_json(first_row=1)["dropped_rows"] == [1, 3, 5]
    with pytest.raises(ep.InputError, match="every row has a missing value"):
        read("x,y,k\n1,?,a\n?,2,b\n", drop_missing=True)
    with pytest.raises(ep.InputError, match=r"class 'b'.*whole class.*--ignore 1"):
        read("x,y\n1,a\n?,b\n", drop_missing=True)
