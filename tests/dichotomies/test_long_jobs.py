"""Executors, a local Dask cluster, progress and Ctrl-C."""

import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import exactperc as ep
from exactperc.cli import scheduler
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
    ep.count_dichotomies(cube(5), bias=True)  # The workers then find compiled code in the cache.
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
            if not lost:
                lost.append(len(cluster.scheduler.workers[victim.worker_address].processing))
                victim.status = distributed.core.Status.closing_gracefully  # It stays down.
                os.kill(victim.pid, signal.SIGKILL)

        with scheduler.executor_at(cluster.scheduler_address) as executor:
            options = {"executor": executor, "progress": kill_a_worker}
            assert ep.count_dichotomies(cube(6), bias=True, **options) == 15028134
        assert lost[0] > 0 and len(cluster.scheduler.workers) == 1

        np.savetxt(path := tmp_path / "cube.csv", cube(3), "%d", ",")
        line = "dichotomies", path, "--bias", "--json", "--scheduler", cluster.scheduler_address
        assert run(*line, "--method", "lp").json["count"] == "104"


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
