import subprocess
import sys

import pytest
from flint import fmpz
from hypothesis import given, settings
from hypothesis import strategies as st

from exactperc import InputError, cover_count
from exactperc.cli.values import to_sizes


@pytest.mark.parametrize(
    ("line", "field", "value", "level"),
    [
        ("count 4 2", "count", "8", "certified"),
        ("count 4 2 --bias", "count", "14", "certified"),
        ("count 100 100 --digits 3", "count", "1.27e+30", "enclosed"),
        ("probability 3 2", "value", "0.75000000000000000000", "enclosed"),
        ("probability 19 10 --digits 6", "value", "0.592735", "enclosed"),
        ("probability 4 2 --bias --exact --complement", "value", "1/8", "certified"),
        ("probability 4 2 --log --digits 6", "value", "-0.693147", "enclosed"),
        ("tail 10 3 --exact", "value", "11/64", "certified"),
        ("tail 10 3 --exact --upper", "value", "53/64", "certified"),
        ("tail 10 3 --exact --upper --complement", "value", "11/64", "certified"),
        ("tail 10 3 --exact --point", "value", "15/128", "certified"),
        ("tail 1e8 3e7 --p 0.3", "value", "0.50004933192735230102", "enclosed"),
        ("tail 10 -1 --log", "value", "-inf", "enclosed"),
        ("window 2 --low 1/2 --high 3/4", "width", "1/2", "certified"),
    ],
)
def test_json_and_text_agree(run, line, field, value, level):
    document = run(*line.split(), "--json").json
    assert (document[field], document["level"]) == (value, level)
    text = run(*line.split()).out
    assert text.split()[:2] == [field, value] and document["model"] in text


def test_a_count_prints_in_full_past_the_limit_of_str(run):
    assert fmpz(run("count", 30_000, 14_000, "--json").json["count"]) == cover_count(30_000, 14_000)


def test_tables(run):
    assert run("count", "0..3", 2).out == "P,count\n0,1\n1,2\n2,4\n3,6\n"
    assert run("tail", 4, "-1:3:2", "--exact").out == "k,value\n-1,0\n1,5/16\n3,15/16\n"
    assert run("tail", 4, 2, "--point", "--csv", "--digits", 2).out == "k,value\n2,0.38\n"
    document = run("probability", "3..4", 2, "--exact", "--json").json
    assert document["rows"] == [{"P": 3, "value": "3/4"}, {"P": 4, "value": "1/2"}]
    assert (document["N"], document["model"]) == (2, "through the origin")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("count -4 2", "P must be at least 0, not -4"),
        ("count 4 2.5", "N must be a whole number"),
        ("count 4 1e5000", "N is past the limit"),
        ("count 1e9 5e8", "--digits"),
        ("count 5..1 2", "must rise"),
        ("count 1..5..0 2", "must rise"),
        ("count 1.. 2", "FIRST..LAST"),
        ("count 0..1e30 2", "1,000,000 rows"),
        ("count 1..5 2 --csv --json", "choose one"),
        ("probability 1e9 4e8 --exact", "--digits"),
        ("probability 4 2 --exact --log", "not a fraction"),
        ("probability 4 2 --digits x", "digits must be a number"),
        ("tail nan 2", "n must be a number"),
        ("tail 5 2 --p 2", "p must lie between 0 and 1"),
        ("tail 5 2 --upper --point", "choose one"),
        ("window -3", "N must be at least 1"),
    ],
)
def test_bad_input_gets_one_line(run, line, message):
    result = run(*line.split())
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


@settings(max_examples=400)
@given(st.text() | st.lists(st.sampled_from([*"019e-./: ", ".."]), max_size=9).map("".join))
def test_any_text_is_a_size_a_rising_range_or_refused(text):
    try:
        sizes = to_sizes(text, "P", as_json=False, as_csv=False)
    except InputError as error:
        assert "P" in str(error)
    else:
        assert type(sizes) is int or sizes[0] <= sizes[-1]


def test_count_loads_no_heavy_library():
    line = [sys.executable, "-X", "importtime", "-m", "exactperc", "count", "4", "2"]
    report = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    loaded = {row.split("|")[-1].strip() for row in report.splitlines()}
    assert "flint" in loaded
    assert not loaded & {"numpy", "sympy", "scipy", "numba", "rich", "matplotlib", "mpmath"}
