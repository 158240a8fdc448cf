import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import exactperc as ep
from exactperc.geometry.dichotomies import checkpoint, ranges
from exactperc.geometry.dichotomies.merging import ranks
from tests.dichotomies.sets import cube

SAVED = Path(__file__).parent / "saved"
CASES = {"walk": cube(4), "merge": cube(5)[2:], "lp": cube(3)}


class Killed(Exception):
    pass


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr(checkpoint, "LATEST", 0)
    monkeypatch.setattr(ranges, "TASK_PATHS", 100)
    monkeypatch.setattr(ranks, "TASK_COST", 15_000)
    monkeypatch.setattr(ranks, "PART_COST", 30_000)


def stop_after(reports):
    seen = []

    def progress(done, total):
        seen.append(done)
        if len(seen) > reports:
            raise Killed

    return progress


@pytest.mark.parametrize("method", CASES)
def test_a_job_that_is_stopped_again_and_again_ends_with_the_same_answer(
    tmp_path, small_steps, method
):
    X, path = CASES[method], tmp_path / "count"
    whole, stops = ep.describe_dichotomies(X, bias=True, method=method), 0
    while True:  # No one run could finish, so this ends only if runs resume.
        try:
            result = ep.describe_dichotomies(
                X, bias=True, method=method, checkpoint=path, progress=stop_after(2)
            )
            break
        except Killed:
            stops += 1
            assert stops < 200
    assert stops > 3
    assert (result.to_json(), result.certificate) == (whole.to_json(), whole.certificate)
    finished = {"method": method, "checkpoint": path, "progress": stop_after(0)}
    assert ep.count_dichotomies(X, bias=True, **finished) == whole.count


def test_one_file_serves_every_method(tmp_path, small_steps):
    options = {"bias": True, "checkpoint": tmp_path / "count"}
    for method in CASES:
        with pytest.raises(Killed):
            ep.count_dichotomies(cube(4), method=method, progress=stop_after(1), **options)
    assert {ep.count_dichotomies(cube(4), method=method, **options) for method in CASES} == {1882}


@pytest.mark.parametrize("method", CASES)
def test_a_checkpoint_of_version_1_resumes(tmp_path, method):
    path = shutil.copy(SAVED / f"{method}-v1.checkpoint", tmp_path)
    expected = ep.count_dichotomies(CASES[method], bias=True)
    assert (
        ep.count_dichotomies(CASES[method], bias=True, method=method, checkpoint=path) == expected
    )


def test_the_command_resumes_after_it_is_killed(run, tmp_path):
    ep.count_dichotomies(cube(6), bias=True)
    np.savetxt(table := tmp_path / "cube.csv", cube(8), "%d", ",")
    line = ["dichotomies", table, "--bias", "--json", "--checkpoint", path := tmp_path / "count"]
    with subprocess.Popen([sys.executable, "-m", "exactperc", *line]) as process:
        while process.poll() is None and not (path.exists() and b"flats" in path.read_bytes()):
            time.sleep(0.005)
        process.kill()
    assert run(*line).json["count"] == "17561539552946"


def test_other_points_and_damaged_files_are_refused_and_left_as_they_are(tmp_path):
    path = tmp_path / "count"
    ep.count_dichotomies(cube(4), bias=True, checkpoint=path)
    good = path.read_bytes()
    head, body = good.split(b"\n", 1)

    def assert_refused(content, message, X=None, **options):
        path.write_bytes(content)
        with pytest.raises(ep.InputError, match=message):
            ep.count_dichotomies(X or cube(4), **{"bias": True, "checkpoint": path} | options)
        assert path.read_bytes() == content

    assert_refused(good, "other points", cube(4)[1:])
    assert_refused(good, "other points", bias=False)
    assert_refused(good, "other points", degree=2)
    assert_refused(b"x,y\n1,2\n", "not a checkpoint")
    later = json.dumps(json.loads(head) | {"version": 2}).encode()
    assert_refused(later + b"\n" + body, "unknown version 2")
    for place in range(0, len(good), 3):
        assert_refused(good[:place], "damaged")
        flipped = good[:place] + bytes([good[place] ^ 1]) + good[place + 1 :]
        assert_refused(flipped, "checkpoint")


@pytest.mark.parametrize("path", ["", "-", 3, "."])
def test_a_checkpoint_must_be_a_file(path):
    with pytest.raises(ep.InputError, match="file"):
        ep.count_dichotomies([[1]], bias=True, checkpoint=path)
