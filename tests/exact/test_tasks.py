import os
import signal
import threading
import time
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from itertools import count, islice

import pytest

import exactperc as ep
from exactperc.exact import tasks
from exactperc.exact.tasks import run_tasks


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(tasks, "cores", lambda: 2)
    monkeypatch.setattr(tasks, "_SOLO_SECONDS", {"threads": 0, "processes": 0})


def test_a_short_job_stays_in_the_calling_thread():
    seen = []
    answers = run_tasks(lambda _: threading.get_ident(), [1, 2], progress=lambda *p: seen.append(p))
    assert set(answers) == {threading.get_ident()} and seen == [(1, 2), (2, 2)]


def test_a_long_job_moves_to_threads_and_keeps_its_order(impatient):
    def slow(n):
        time.sleep(0.01 * (n % 2))
        return n, threading.get_ident()

    numbers, threads = zip(*run_tasks(slow, range(8), frees_gil=True), strict=True)
    assert numbers == tuple(range(8)) and len(set(threads)) > 1


def test_processes_are_killed_when_the_caller_stops(impatient):
    answers = run_tasks(lambda seconds: time.sleep(seconds) or os.getpid(), [0, 0, 3600, 3600])
    here, there = islice(answers, 2)
    answers.close()
    assert here == os.getpid() != there
    with pytest.raises(ProcessLookupError):
        os.kill(there, 0)


def test_a_killed_worker_raises_one_line(impatient):
    answers = run_tasks(lambda die: die and os.kill(os.getpid(), signal.SIGKILL), [False, True])
    with pytest.raises(BrokenExecutor, match=r"^it was killed[^\n]*$"):
        list(answers)


def test_a_worker_of_another_release_does_no_task(monkeypatch):
    def upgrade():
        monkeypatch.setattr(ep, "__version__", "99")

    done = []
    with (
        ThreadPoolExecutor(1, initializer=upgrade) as executor,
        pytest.raises(ep.InputError, match="worker's release of exactperc is 99"),
    ):
        list(run_tasks(done.append, [1], executor=executor))
    assert not done


@pytest.mark.parametrize(("seconds", "least", "most"), [(0, 100, 116), (3600, 200, 216)])
def test_short_tasks_are_sent_ahead_at_the_pace_that_they_end(monkeypatch, seconds, least, most):
    monkeypatch.setattr(tasks, "_PACE_SECONDS", seconds)
    drawn = count()
    with ThreadPoolExecutor(2) as executor:
        list(islice(run_tasks(abs, drawn, executor=executor, short=True), 100))
    assert least <= next(drawn) <= most


def test_endless_tasks_are_drawn_only_a_little_ahead():
    drawn = count()
    with ThreadPoolExecutor(2) as executor:
        assert list(islice(run_tasks(abs, drawn, executor=executor, ahead=3), 5)) == [0, 1, 2, 3, 4]
    assert next(drawn) <= 8


def test_a_failure_reaches_the_caller_whose_executor_lives_on():
    with ThreadPoolExecutor(1) as executor:
        with pytest.raises(ZeroDivisionError):
            list(run_tasks(lambda n: 1 / n, [1, 0, 1], executor=executor))
        assert executor.submit(abs, -1).result() == 1
