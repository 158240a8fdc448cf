"""What every command does when its files, its terminal or its reader let it down."""

import errno
import os
import signal
import subprocess
import sys
import time
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path

import pytest

from exactperc.cli import count
from exactperc.cli.main import main
from exactperc.files.output import atomic_path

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


@pytest.mark.parametrize("line", ["count 4 2", "--help"])
def test_a_closed_pipe_is_silent_and_is_no_refutation(line):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run([*COMMAND, *line.split()], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_gets_one_line():
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*COMMAND, "count", "4", "2"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2 and done.stderr.count(b"\n") == 1


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_message_that_cannot_be_written_is_no_refutation():
    with open("/dev/full", "wb") as full:
        assert subprocess.run([*COMMAND, "count", "x", "2"], stderr=full).returncode not in (0, 1)


@pytest.fixture
def run_as_command(run, monkeypatch):
    """Run a function in the place of `count`, within a write that must leave nothing."""

    def command(function):
        def callback(**options):
            with atomic_path("out.txt"):
                function()

        monkeypatch.setattr(count.command, "callback", callback)
        result = run("count", 4, 2)
        assert os.listdir() == ["t.csv"]
        return result

    return command


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (MemoryError(), "memory ran out"),
        (OSError(errno.ENOMEM, "Cannot allocate memory"), "memory ran out"),
        (BrokenProcessPool("killed\n\nby a signal"), "a worker died"),
        (ConnectionResetError("the peer has gone"), "could not finish: the peer has gone"),
        (EOFError("Ran out of input"), "a fault of ours: EOFError at exactperc."),
        (ZeroDivisionError("two\nlines\x1b" * 999), "a fault of ours: ZeroDivisionError"),
        (SystemExit(1), "a fault of ours: SystemExit"),
    ],
)
def test_a_command_that_cannot_finish_says_why_with_status_4(run_as_command, error, words):
    def fail():
        raise error

    result = run_as_command(fail)
    assert (result.status, result.out) == (4, "")
    assert words in result.err and result.err[:-1].isprintable() and len(result.err) < 600


def interrupt():
    signal.raise_signal(signal.SIGINT)


def interrupt_in_disguise():
    with suppress(KeyboardInterrupt):
        interrupt()
    raise RuntimeError("no compiled object yet")


def interrupt_in_a_finalizer():
    type("Doomed", (), {"__del__": lambda self: interrupt()})()
    for _ in range(2000):
        time.sleep(0.01)


@pytest.mark.parametrize("function", [interrupt, interrupt_in_disguise, interrupt_in_a_finalizer])
def test_ctrl_c_is_status_130_wherever_it_lands(run_as_command, function):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result = run_as_command(function)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    assert (result.status, result.err) == (130, "exactperc: interrupted\n")


def test_arguments_stay_as_typed_on_windows(monkeypatch):
    seen = []
    monkeypatch.setattr(count.command, "callback", lambda **options: seen.extend(options.values()))
    monkeypatch.setattr(sys, "argv", ["exactperc", "count", "~", "*"])
    with monkeypatch.context() as windows, pytest.raises(SystemExit):
        windows.setattr(os, "name", "nt")
        main()
    assert {"~", "*"} <= set(seen)


def test_a_shell_gets_completions():
    asking = {"_EXACTPERC_COMPLETE": "bash_complete", "COMP_WORDS": "e cou", "COMP_CWORD": "1"}
    done = subprocess.run(COMMAND, env=os.environ | asking, capture_output=True)
    assert done.stdout.split() == [b"plain,count"]
