"""Executors, a local Dask cluster, progress and Ctrl-C."""

import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from threading import current_thread, main_thread

import numpy as np
import pytest

import exactperc as ep
from exactperc.cli import scheduler
from exactperc.exact import release
from exactperc.geometry.dichotomies import ranges
from tests.dichotomies.sets import cube


@pytest.mark.parametrize("method", ["engine", "lp"])
def test_a_callers_executor_gets_the_tasks_and_progress_rises_to_the_end(method):
    class Counting(ThreadPoolExecutor):
        tasks = 0

        def submit(self, *arguments):
            self.tasks += 1
            return super().submit(*arguments)

    shares = []
    with Counting(3) as executor:
        options = {
            "executor": executor,
            "progress": lambda done, total: shares.append(done / total),
        }
        assert ep.count_dichotomies(cube(4), bias=True, method=method, **options) == 1882
        assert executor.tasks > 8 and shares == sorted(shares) and shares[-1] == 1
        signs = ep.dichotomies(cube(4), bias=True, method=method, executor=executor)
    assert np.array_equal(signs, ep.dichotomies(cube(4), bias=True))


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_count(run, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    for n in 5, 6:  # The workers then find the compiled code of both routes in the cache.
        ep.count_dichotomies(cube(n), bias=True)
    monkeypatch.setattr(ranges, "REMOTE_TASKS", 100)
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
        **local,
    ) as cluster:
        victim, lost = cluster.workers[0], []

        def kill_a_worker(done, total):
            if not lost and (held := cluster.scheduler.workers[victim.worker_address].processing):
                lost.append(len(held))
                victim.status = distributed.core.Status.closing_gracefully  # It stays down.
                os.kill(victim.pid, signal.SIGKILL)

        with scheduler.executor_at(cluster.scheduler_address) as executor:
            options = {"executor": executor, "progress": kill_a_worker}
            assert ep.count_dichotomies(cube(6), bias=True, method="walk", **options) == 15028134
            assert ep.count_dichotomies(cube(8), bias=True, **options) == 17561539552946
        assert lost[0] > 0 and len(cluster.scheduler.workers) == 1

        np.savetxt(path := tmp_path / "cube.csv", cube(3), "%d", ",")
        line = "dichotomies", path, "--bias", "--json", "--scheduler", cluster.scheduler_address
        assert run(*line, "--method", "lp").json["count"] == "104"


@pytest.fixture
def cluster(tmp_path):
    """A scheduler with no worker yet. Its workers are threads of this process."""
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with distributed.LocalCluster(
        n_workers=0,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
        **local,
    ) as cluster:
        yield cluster


def test_a_cluster_with_no_worker_or_with_another_release_is_refused(run, cluster, monkeypatch):
    line = "dichotomies", "-", "--scheduler", cluster.scheduler_address
    monkeypatch.setattr(scheduler, "WORKER_SECONDS", 0.2)
    result = run(*line, stdin=b"1,2\n3,4\n")
    assert result.status == 2 and "has no worker" in result.err

    cluster.scale(1)
    cluster.wait_for_workers(1)
    monkeypatch.setattr(
        release, "_source_hash", lambda: "ours" if current_thread() is main_thread() else "theirs"
    )
    result = run(*line, stdin=b"1,2\n3,4\n")
    assert result.status == 2 and "(theirs), and this one is" in result.err


def test_losing_every_worker_is_reported_and_a_killed_one_breaks_the_executor(
    cluster, monkeypatch, capsys
):
    from distributed import KilledWorker

    monkeypatch.setattr(scheduler, "WATCH_SECONDS", 0.02)
    cluster.scale(1)
    with pytest.raises(BrokenExecutor), scheduler.executor_at(cluster.scheduler_address):
        cluster.scale(0)
        deadline = time.monotonic() + 20
        while "no worker left" not in capsys.readouterr().err:
            assert time.monotonic() < deadline
            time.sleep(0.02)
        raise KilledWorker("task", None, 3)


@pytest.mark.parametrize("method", ["walk", "merge"])
def test_what_a_faulty_worker_says_is_not_returned(method):
    class Faulty(ThreadPoolExecutor):
        def submit(self, function, task):
            return super().submit(lambda: self.spoil(function(task)))

        def spoil(self, answer):
            if method == "walk":
                answer.found.paths[-1] += 1
            elif isinstance(answer, np.ndarray):
                answer[-1, 7] += 1
            return answer

    X = [[t**k for k in range(4)] for t in range(-4, 5)]
    with Faulty(1) as executor, pytest.raises(RuntimeError, match=r"Cover's|fraction"):
        ep.count_dichotomies(X, bias=False, method=method, executor=executor)


def test_an_address_with_no_scheduler_is_bad_input(run, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(scheduler, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:  # Held, so that nobody else can be listening there.
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        result = run("dichotomies", "-", "--scheduler", address, stdin=b"1,2\n3,4\n")
    assert result.status == 2 and "no Dask scheduler answers" in result.err


@pytest.mark.parametrize(("n", "method"), [(7, "engine"), (5, "lp")])
def test_ctrl_c_stops_the_command_and_leaves_no_file(tmp_path, n, method):
    ep.count_dichotomies(cube(5), bias=True)
    np.savetxt(table := tmp_path / "cube.csv", cube(n), "%d", ",")
    options = "--bias", "--stream", "--method", method, "--out", tmp_path / "list.txt"
    line = [sys.executable, "-m", "exactperc", "dichotomies", table, *options]
    with subprocess.Popen(
        line,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            while (
                process.poll() is None and sum(p.stat().st_size for p in tmp_path.iterdir()) < 5e5
            ):
                time.sleep(0.02)
            os.killpg(process.pid, signal.SIGINT)
            _, errors = process.communicate(timeout=20)
        finally:
            process.kill()
    assert (process.returncode, errors.strip()) == (130, "exactperc: interrupted")
    assert list(tmp_path.iterdir()) == [table]
