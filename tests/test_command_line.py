"""What every command does when its files, its terminal or its reader let it down."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TABLE = "größe,λ,class\n1,2,früh\n3,4,spät\n"
COMMAND = (sys.executable, "-m", "exactperc")


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(TABLE, encoding="utf-8")


@pytest.mark.parametrize(
    "line",
    [
        "separable t.csv --certificate t.csv",
        "separable t.csv --certificate link.svg",
        "separable t.csv --certificate new.svg --plot ./new.svg",
        "train t.csv --plot link.svg",
        "volume link.svg --plot link.svg",
        "capacity --patterns t.csv --plot link.svg",
        "dichotomies t.csv --label 3 --out t.csv",
    ],
)
def test_an_output_never_replaces_the_table_or_another_output(run, line):
    Path("link.svg").symlink_to("t.csv")
    result = run(*line.split())
    assert result.status == 2 and "name the same file" in result.err
    assert Path("t.csv").read_text(encoding="utf-8") == TABLE
    assert sorted(os.listdir()) == ["link.svg", "t.csv"]


@pytest.mark.parametrize("path", [".", "loop", "a" * 300, "t.csv/x", "no\nsuch\x1b/x"])
@pytest.mark.parametrize("line", ["gradient", "train", "separable t.csv --certificate"])
def test_an_unusable_path_gets_one_line(run, line, path):
    Path("loop").symlink_to("loop")
    result = run(*line.split(), path)
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith("exactperc: cannot ") and result.err[:-1].isprintable()


def test_names_that_the_terminal_cannot_show_are_escaped():
    narrow = os.environ | {"PYTHONIOENCODING": "latin-1"}
    done = subprocess.run([*COMMAND, "separable", "t.csv"], env=narrow, capture_output=True)
    assert done.returncode == 0 and "größe, \\u03bb" in done.stdout.decode("latin-1")


def test_a_closed_pipe_is_silent_and_is_no_refutation():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run([*COMMAND, "count", "4", "2"], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_gets_one_line():
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*COMMAND, "count", "4", "2"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2 and done.stderr.count(b"\n") == 1
