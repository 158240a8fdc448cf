import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import exactperc as ep
from exactperc.geometry.certificates import require_about
from exactperc.kernel.certificates import check_certificate
from exactperc.kernel.rejection import Rejected

DATA = Path(__file__).parents[2] / "examples/data"
THREE_CLASSES = b"x,kind\n0,a\n1,b\n2,c\n"


def test_overlap_names_its_rows_from_one(run):
    answer = run("separable", DATA / "xor.csv", "--json").json
    assert (answer["separable"], answer["kind"]) == (False, "overlap")
    assert (answer["rows"], answer["multipliers"]) == ([1, 2, 3, 4], ["1"] * 4)
    assert (answer["columns"], answer["rows_used"]) == (["a", "b"], 4)


def test_weights_fit_the_decimals_in_the_file(run):
    answer = run("separable", DATA / "plants.csv", "--json").json
    assert (answer["input"], answer["model"]) == ("decimal", "with a bias")
    for line in (DATA / "plants.csv").read_text().splitlines()[1:]:
        *point, label = line.split(",")
        terms = (Fraction(x) * int(w) for x, w in zip(point, answer["weights"], strict=True))
        field = sum(terms) + int(answer["bias"])
        assert field > 0 if label == answer["positive"] else field < 0


def test_rows_keep_their_numbers_when_others_are_dropped(run):
    table = b"x,y\n?,1\n5,1\n?,0\n5,0\n6,1\n"
    answer = run("separable", "-", "--drop-missing", "--json", stdin=table).json
    assert (answer["kind"], answer["rows"]) == ("quasi-complete", [2, 4])
    assert (answer["weak_weights"], answer["weak_bias"]) == (["1"], "-5")
    table = b"x,y\n?,1\n5,1\n9,1\n4,0\n"
    answer = run("separable", "-", "--drop-missing", "--margin", "--json", stdin=table).json
    assert (answer["support_rows"], answer["margin_squared"]) == ([2, 4], "1/4")


def test_no_bias(run):
    answer = run("separable", "-", "--no-bias", "--margin", "--json", stdin=b"x,y\n1,0\n2,1\n").json
    assert (answer["multipliers"], answer["margin_squared"]) == (["2", "1"], None)
    assert answer["model"] == "through the origin"


def test_each_class_against_the_rest(run, tmp_path):
    out = tmp_path / "classes.json"
    answer = run("separable", "-", "--json", "--certificate", out, stdin=THREE_CLASSES).json
    assert [each["separable"] for each in answer["classes"]] == [True, False, True]
    assert answer["separable"] is False
    assert (answer["joint"]["separable"], answer["joint"]["kind"]) == (True, "complete")
    text = " ".join(run("separable", "-", stdin=THREE_CLASSES).out.split())
    assert "b against the rest separable no" in text
    document = json.loads(out.read_text())
    assert check_certificate(document).count("the labels") == 3
    assert "+1 is b, -1 is the rest" in require_about(document, [[0], [1], [2]], list("abc"))


@pytest.mark.parametrize(
    ("name", "options", "kind"),
    [("xor", [], "overlap"), ("plants", [], "separable"), ("plants", ["--margin"], "margin")],
)
def test_saved_certificates_are_about_their_table(run, tmp_path, name, options, kind):
    out, table = tmp_path / "out.json", DATA / f"{name}.csv"
    assert run("separable", table, "--certificate", out, *options).status == 0
    document = json.loads(out.read_text())
    check_certificate(document)
    assert document["kind"] == kind
    assert "those of the table" in require_about(document, *ep.read_table(table))


@pytest.mark.parametrize(
    ("X", "y", "positive", "message"),
    [
        ([["0.1"], [2]], "ab", None, "about 3 x 1 points, and the table has 2 x 1"),
        ([[0.1], [2], [3]], "abb", None, "point 1, coordinate 1"),
        ([["0.1"], [3], [2]], "abb", None, "point 2, coordinate 1"),
        ([["0.2"], [4], [6]], "abb", None, "point 1, coordinate 1"),
        ([["0.1"], [2], [3]], "aab", None, "signs"),
        ([["0.1"], [2], [3]], "abc", None, "signs"),
        ([["0.1"], [2], [3]], "abb", "a", "signs"),
        ([["0.1"], [2], [3]], None, None, "no labels"),
    ],
)
def test_a_certificate_is_not_about_another_table(X, y, positive, message):
    document = ep.separate([["0.1"], [2], [3]], list("abb"), bias=True).certificate
    assert "+1 is a" in require_about(document, [["1/10"], [2], [3]], list("baa"))
    with pytest.raises(Rejected, match=message):
        require_about(document, X, y and list(y), positive=positive)


def test_a_certificate_of_dichotomies_needs_no_labels():
    document = ep.describe_dichotomies([[1, 0], [1, 1]], bias=False, method="lp").certificate
    assert require_about(document, [[1, 0], [1, 1]]) == "its points are those of the table"
    with pytest.raises(Rejected, match="point 2, coordinate 2"):
        require_about(document, [[1, 0], [1, 2]])


def test_a_refusal_leaves_an_old_certificate_alone(run, tmp_path):
    out = tmp_path / "out.json"
    out.write_text("old")
    result = run("separable", DATA / "xor.csv", "--certificate", out, "--positive", "7")
    assert (result.status, out.read_text(), list(tmp_path.iterdir())) == (2, "old", [out])


def test_a_small_table_loads_no_heavy_library():
    code = (
        "import sys; from exactperc.cli.main import exactperc;"
        "exactperc.main(['separable', sys.argv[1], '--margin'], standalone_mode=False);"
        "sys.exit(bool({'scipy', 'numba', 'sympy', 'matplotlib'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code, DATA / "plants.csv"], check=True)


def test_capacity(run):
    answer = run("capacity", 3, "--trials", 20, "--seed", 5, "--json").json
    assert answer == ep.capacity(3, trials=20, seed=5).to_json()
    assert (answer["level"], answer["curve"][5]["cover"]) == ("sampled", "1/2")
    own = run("capacity", 3, "--patterns", DATA / "cube.csv", "--trials", 9, "--sizes", "2,8")
    assert "9 certified trials" in own.out
    assert "rows used" in own.out
    assert run("capacity", 3, "--label", "y").status == 2


@pytest.mark.parametrize(
    "arguments", [("separable", DATA / "plants.csv", "--margin"), ("capacity", 2, "--trials", 5)]
)
def test_plots(run, tmp_path, arguments):
    assert run(*arguments, "--plot", tmp_path / "out.svg").status == 0
    assert "<svg" in (tmp_path / "out.svg").read_text()


DOSES = b"id,dose,arm,cured\n1,1,a,0\n2,2,a,1\n3,3,a,0\n4,1,b,1\n5,2,b,1\n"


def test_categories_coefficients_and_their_certificate(run, tmp_path):
    out, table = tmp_path / "out.json", tmp_path / "doses.csv"
    table.write_bytes(DOSES)
    options = ["--label", "cured"]
    answer = run(
        "separable", table, *options, "--coefficients", "--json", "--certificate", out
    ).json
    assert answer["separated_rows"] == [4, 5]
    assert answer["coefficients"] == {"dose": "finite", "arm=b": "+inf", "bias": "finite"}
    assert answer["encoded"] == [{"column": "arm", "levels": ["a", "b"], "reference": "a"}]
    checked = run("check", out, "--data", table, *options)
    assert (checked.status, "separated rows are 4, 5" in checked.out) == (0, True)
    assert "coefficients" not in run("separable", table, *options, "--json").json


@pytest.mark.parametrize(
    ("saving", "checking"),
    [
        (["--keep", "id"], []),
        (["--no-bias"], []),
        (["--degree", 2], ["--degree", 2]),
        (["--categorical", "dose"], ["--categorical", "dose"]),
    ],
)
def test_check_reads_the_table_as_the_certificate_needs(run, tmp_path, saving, checking):
    out, table = tmp_path / "out.json", tmp_path / "doses.csv"
    table.write_bytes(DOSES)
    assert run("separable", table, "--label", "cured", "--certificate", out, *saving).status == 0
    assert run("check", out, "--data", table, "--label", "cured", *checking).status == 0
    table.write_bytes(DOSES.replace(b"5,2,b", b"5,2,a"))
    assert run("check", out, "--data", table, "--label", "cured", *checking).status == 1


def test_degree(run):
    answer = run("separable", DATA / "xor.csv", "--degree", 2, "--json").json
    assert (answer["separable"], answer["columns"]) == (True, ["a", "b", "a^2", "a*b", "b^2"])
    assert run("separable", DATA / "xor.csv", "--degree", 0).status == 2
