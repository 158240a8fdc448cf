import json

import pytest

import exactperc as ep

TABLE = "x,y,kind\n0,0,no\n0,1,yes\n1,0,yes\n1,1,{}\n"


@pytest.mark.parametrize(
    "command", [["separable"], ["dichotomies", "--method", "lp", "--bias", "--ignore", "kind"]]
)
@pytest.mark.parametrize("last", ["no", "yes"])
def test_a_saved_certificate_replays_alone_and_against_its_table(run, tmp_path, command, last):
    table, other, saved = tmp_path / "table.csv", tmp_path / "other.csv", tmp_path / "saved.json"
    table.write_text(TABLE.format(last))
    other.write_text(TABLE.format(last).replace("1,0,", "2,0,"))
    assert run(*command, table, "--certificate", saved).status == 0
    columns = command[4:]
    assert run("check", saved, "--json").json["ok"]
    assert run("check", saved, "--data", table, *columns).status == 0
    mismatch = run("check", saved, "--data", other, *columns)
    assert (mismatch.status, "point 3, coordinate 1" in mismatch.out) == (1, True)
    assert run("check", "-", stdin=saved.read_bytes()).status == 0


def test_one_rejected_file_fails_the_run(run, tmp_path):
    certificate = ep.separate([[0], [1]], [0, 1], bias=True).certificate
    assert ep.check(certificate, [[0], [1]], [0, 1]).ok
    assert not ep.check(certificate, [[0], [1]], [1, 1]).ok
    good, bad = tmp_path / "good.json", tmp_path / "bad.json"
    good.write_text(json.dumps(certificate), encoding="utf-16")
    bad.write_text(json.dumps(certificate | {"signs": [1, 1]}))
    result = run("check", good, bad, "--json")
    assert (result.status, result.json["ok"]) == (1, False)
    assert [file["ok"] for file in result.json["files"]] == [True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": ', "line 1"),
        ('{"a": 1, "a": 2}', "appears twice"),
        ("[" * 100 + "]" * 100, "nested past"),
        ("[" * 10**6, "nested past"),
        ("[1e9999999999999999999999]", "exponent"),
    ],
    ids=lambda text: text[:12],
)
def test_unreadable_json(run, text, message):
    result = run("check", "-", stdin=text.encode())
    assert (result.status, message in result.err) == (2, True)
