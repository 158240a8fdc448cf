"""Columns that name or count the rows would separate any table that is sorted by class."""

import json

import pytest

import exactperc as ep

ROWS = "1,1,a\n2,3,a\n3,2,b\n"
COUNTED = "".join(f"{i + 1},{i % 3},{'ab'[i // 10]}\n" for i in range(20))


@pytest.mark.parametrize(
    "name", ["rownames", "id", "ID", "PassengerId", "patient_id", "Sample ID", "userid", "No."]
)
def test_an_identifier_is_left_out(read, name):
    table = read(f"{name},x,y\n{ROWS}")
    assert table.columns == ("x",)
    assert "--keep 1" in table.notes[0]
    assert ep.separate(*table, bias=True).kind == "overlap"
    assert read(f"{name},x,y\n{ROWS}", keep=name).columns == (name, "x")


@pytest.mark.parametrize("name", ["lipid", "Acid", "GRID", "valid", "idle", "x", "X"])
def test_other_names_are_coordinates(read, name):
    table = read(f"{name},z,y\n{ROWS}")
    assert (table.columns, table.notes) == ((name, "z"), ())


def test_identifiers_anywhere_and_of_any_kind(read):
    table = read("x,case_id,y,id\n1,p1,a,7\n2,p2,a,8\n3,p3,b,9\n")
    assert (table.columns, table.label) == (("x",), "y")
    assert read("ID,x,y\n1.5,1,a\n2.5,2,b\n").columns == ("ID", "x")
    assert read("x,NO,y\n1,1,a\n2,2,b\n").columns == ("x", "NO")
    assert read("x,class_id\n1,0\n2,1\n").label == "class_id"
    with pytest.raises(ep.InputError, match=r"no column is left.*--keep 1"):
        read("id,y\n1,a\n2,a\n3,b\n")


def test_an_identifier_that_repeats(read):
    assert read("site_id,x,y\n" + ROWS * 10).columns == ("site_id", "x")
    late = "id,x,y\n" + "".join(f"{i % 400},1,{i % 2}\n" for i in range(401))
    with pytest.raises(ep.InputError, match=r"repeat.*--ignore 1.*--keep 1"):
        read(late)


@pytest.mark.parametrize("header", ["", "X,x,y\n", '"...1",x,y\n'])
def test_a_column_that_counts_the_rows(read, header):
    with pytest.raises(ep.InputError, match=r"counts the rows.*--ignore 1.*--keep 1"):
        read(header + COUNTED)
    assert read(header + COUNTED, keep=1).points.shape == (20, 2)
    assert read(header + COUNTED, ignore=1).points.shape == (20, 1)
    assert read(header + COUNTED, ignore=2).points.shape == (20, 1)
    assert read(header + COUNTED.rpartition("20,")[0]).points.shape == (19, 2)


def test_an_index_with_no_name_can_be_kept(read):
    assert read(",x,y\n" + ROWS, keep=1).columns == ("column 1", "x")


@pytest.mark.parametrize("text", ["id,x,y\n" + ROWS, COUNTED])
def test_a_certificate_made_with_the_identifier_is_still_about_its_table(run, tmp_path, text):
    saved, data = tmp_path / "saved.json", text.encode()
    assert run("separable", "-", "--keep", 1, "--certificate", saved, stdin=data).status == 0
    assert len(json.loads(saved.read_text())["points"][0]) == 2
    assert run("check", saved, "--data", "-", stdin=data).status == 0
    assert run("check", saved, "--data", "-", stdin=data.replace(b"3,2,", b"3,5,")).status == 1
