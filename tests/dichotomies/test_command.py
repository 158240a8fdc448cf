import json
import sys

import numpy as np
import pytest

import exactperc as ep
from exactperc.kernel.certificates import check_certificate
from tests.dichotomies.sets import cube, realises, vectors

SQUARE = b"x,y\n0,0\n0,1\n1,0\n1,1\n"


def test_json_is_that_of_python_with_rows_from_1(run):
    text = "\n".join(",".join(map(str, row)) for row in cube(3)).encode()
    printed = run("dichotomies", "-", "--bias", "--list", "--json", stdin=text).json
    assert (printed["count"], printed["cover_count"]) == ("104", "128")
    assert (printed["general_position"], printed["dependent_rows"]) == (False, [1, 2, 3, 4])
    assert printed["dichotomies"][:2] == ["++++++++", "+++++++-"]
    assert (printed["rows_used"], len(printed["columns"])) == (8, 3)
    python = ep.describe_dichotomies(cube(3), bias=True, listed=True).to_json(1)
    assert python | {"input": "decimal"} == {name: printed[name] for name in python}


def test_text_names_the_model_the_evidence_and_a_zero_row(run):
    out = run("dichotomies", "-", stdin=SQUARE).out
    assert out.split()[:2] == ["dichotomies", "0"]
    assert "row 1 is zero" in out and "through the origin" in out and "no certificate" in out
    assert "t^3 - 4 t^2 + 6 t - 3" in run("dichotomies", "-", "--bias", stdin=SQUARE).out


def test_dependent_rows_keep_their_numbers_when_others_are_dropped(run):
    table = b"x,y,kind\n1,0,a\n,5,a\n0.1,0.3,b\n0.3,0.9,a\n"
    options = "--ignore", "kind", "--drop-missing", "--json"
    assert run("dichotomies", "-", *options, stdin=table).json["dependent_rows"] == [3, 4]


@pytest.mark.parametrize("method", ["engine", "lp"])
@pytest.mark.parametrize("how", ["--list", "--stream"])
def test_lines_of_signs_and_weights(run, tmp_path, how, method):
    line = "dichotomies", "-", "--bias", how, "--weights", "--method", method
    printed = run(*line, stdin=SQUARE).out.split("\n\n")[-1]
    assert run(*line, "--out", tmp_path / "list", stdin=SQUARE).status == 0
    assert (tmp_path / "list").read_text() == printed
    found = {text: list(map(int, rest)) for text, *rest in map(str.split, printed.splitlines())}
    assert len(found) == 14 and "+--+" not in found
    rows = vectors([(0, 0), (0, 1), (1, 0), (1, 1)], True)
    assert all(realises(rows, [f"{s}1" for s in text], w) for text, w in found.items())


def test_with_degree_2_every_labelling_of_the_square_is_separable(run, tmp_path):
    options = "--bias", "--degree", 2, "--json", "--certificate", tmp_path / "tree.json"
    printed = run("dichotomies", "-", *options, stdin=SQUARE).json
    assert [printed[name] for name in ("count", "N", "degree", "route")] == ["16", 5, 2, "lp"]
    assert "exactly 16 " in check_certificate(json.loads((tmp_path / "tree.json").read_text()))


def test_a_certificate_is_saved(run, tmp_path):
    path = tmp_path / "tree.json"
    assert run("dichotomies", "-", "--bias", "--certificate", path, stdin=SQUARE).status == 0
    assert "exactly 14 " in check_certificate(json.loads(path.read_text()))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--certificate", "c.json", "--method", "engine"], "needs --method lp"),
        (["--stream", "--json"], "use --list"),
        (["--stream", "--checkpoint", "c"], "cannot be used for a list"),
        (["--list", "--method", "merge"], "only counts"),
        (["--checkpoint", "missing/c"], "cannot write missing/c"),
        (["--degree", "0"], "degree must be at least 1"),
        (["--out", "missing/list.txt"], "cannot write missing/list.txt"),
        (["--out", "same", "--certificate", "./same"], "the same file"),
    ],
)
def test_bad_options_get_one_message_and_leave_nothing(
    run, tmp_path, monkeypatch, options, message
):
    monkeypatch.chdir(tmp_path)
    result = run("dichotomies", "-", *options, stdin=SQUARE)
    assert (result.status, result.out) == (2, "") and message in result.err
    assert not list(tmp_path.iterdir())


def test_a_refused_job_leaves_an_old_file_as_it_was(run, tmp_path):
    np.save(tmp_path / "big.npy", np.random.default_rng(0).normal(size=(100, 20)))
    (old := tmp_path / "list.txt").write_text("old")
    result = run("dichotomies", tmp_path / "big.npy", "--out", old)
    assert result.status == 2 and "estimated" in result.err
    assert old.read_text() == "old" and len(list(tmp_path.iterdir())) == 2


def test_without_dask_the_scheduler_option_gives_an_install_hint(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = run("dichotomies", "-", "--scheduler", "inproc://unused", stdin=SQUARE)
    assert result.status == 2 and "dask[distributed]" in result.err
