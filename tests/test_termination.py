"""SIGTERM and SIGHUP leave no scratch file and no running program behind."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from exactperc.files.output import write_text

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


@contextmanager
def python(*arguments, **options):
    with subprocess.Popen([sys.executable, *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_terminated_stream_leaves_the_old_file_and_nothing_else(tmp_path):
    table, out = tmp_path / "t.csv", tmp_path / "out.txt"
    rows = ([pow(i + 2, j + 5, 101) - 50 for j in range(12)] for i in range(40))
    table.write_text("\n".join(",".join(map(str, row)) for row in rows))
    out.write_text("old")
    with python("-m", "exactperc", "dichotomies", table, "--stream", "--out", out) as process:
        while len(os.listdir(tmp_path)) < 3 and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM
    assert sorted(os.listdir(tmp_path)) == ["out.txt", "t.csv"] and out.read_text() == "old"


@pytest.mark.parametrize(
    ("handler", "status", "files"),
    [("SIG_DFL", -1, []), ("SIG_IGN", 0, ["a", "b"]), ("lambda *_: sys.exit(7)", 7, [])],
)
def test_a_hangup_within_two_writes_does_what_the_program_chose(tmp_path, handler, status, files):
    code = f"""
import sys
from signal import *
from exactperc.files.output import atomic_path
signal(SIGHUP, {handler})
with atomic_path(sys.argv[1]), atomic_path(sys.argv[2]):
    raise_signal(SIGHUP)
"""
    with python("-c", code, tmp_path / "a", tmp_path / "b") as process:
        assert (process.wait(60), sorted(os.listdir(tmp_path))) == (status, files)


def test_a_write_works_in_any_thread_and_leaves_the_handlers_as_they_were(tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    write_text(tmp_path / "a", "a")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(write_text, tmp_path / "b", "b").result()
    assert signal.getsignal(signal.SIGTERM) is before
    assert sorted(os.listdir(tmp_path)) == ["a", "b"]


def test_the_program_under_test_ends_with_conform():
    program = "import sys, time; input(); print('started', file=sys.stderr); time.sleep(90)"
    line = ["-m", "exactperc", "conform", "cover-count", "--", sys.executable, "-c", program]
    with python(*line, stderr=subprocess.PIPE) as process:
        assert process.stderr.readline() == b"started\n"
        process.terminate()
        process.communicate(timeout=30)  # This returns only once the program has closed the pipe.
        assert process.returncode == -signal.SIGTERM
