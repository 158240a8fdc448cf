"""Independent tasks, run on any executor or on all the cores of this machine."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from operator import length_hint
from threading import Thread
from time import perf_counter, sleep
from typing import TypeVar

Task = TypeVar("Task")
Answer = TypeVar("Answer")
Progress = Callable[[float, float], None]

# A job runs in the calling thread for this many seconds, so a short one never starts a pool.
_SOLO_SECONDS = {"threads": 0.02, "processes": 0.5}
# Short tasks are sent ahead by this many, and by as many more as ended in the last seconds.
_LEAST_AHEAD, _PACE_SECONDS = 16, 10
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def run_tasks(
    function: Callable[[Task], Answer],
    tasks: Iterable[Task],
    *,
    executor: Executor | None = None,
    progress: Progress | None = None,
    frees_gil: bool = False,
    short: bool = False,
    ahead: int = 1024,
) -> Generator[Answer]:
    """Yield `function(task)` for each task, in order, with at most `ahead` answers waiting.

    The function and the tasks must pickle. Without an executor a long job takes every core:
    in processes, which are killed on Ctrl-C, or in threads if the function `frees_gil`. Threads
    cannot be killed, so their tasks must be short. `progress(done, total)` counts tasks.

    Tasks that are `short`, a second or less, are sent only some seconds ahead, so that little is
    lost when a job is stopped. A worker that dies raises BrokenExecutor, and one that runs another
    release of exactperc raises InputError.
    """
    total, remaining = length_hint(tasks), iter(tasks)
    if executor is None:
        answers = _here(function, remaining, "threads" if frees_gil else "processes", ahead)
    else:
        from exactperc.exact.release import release, run_in_release

        checked = partial(run_in_release, release(), function)
        answers = _submitted(checked, remaining, executor, ahead, paced=short)
    try:
        for done, answer in enumerate(answers, 1):
            if progress:
                progress(done, max(done, total))
            yield answer
    finally:
        answers.close()


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _here(
    function: Callable[[Task], Answer], tasks: Iterator[Task], kind: str, ahead: int
) -> Generator[Answer]:
    spent, workers = 0.0, cores()
    for task in tasks:
        if spent > _SOLO_SECONDS[kind] and workers > 1:
            with (_threads if kind == "threads" else _processes)(workers) as pool:
                yield from _submitted(function, chain([task], tasks), pool, ahead)
            return
        start = perf_counter()
        answer = function(task)
        spent += perf_counter() - start
        yield answer


def _submitted(
    function: Callable[[Task], Answer],
    tasks: Iterator[Task],
    executor: Executor,
    ahead: int,
    paced: bool = False,
) -> Generator[Answer]:
    pending: deque[Future[Answer]] = deque()
    ended: deque[float] = deque(maxlen=ahead)
    try:
        while True:
            while ended and ended[0] < perf_counter() - _PACE_SECONDS:
                ended.popleft()
            wanted = min(ahead, _LEAST_AHEAD + len(ended)) if paced else ahead
            # One at a time, so that an interruption finds every future in `pending`.
            for task in islice(tasks, max(wanted - len(pending), 0)):
                pending.append(executor.submit(function, task))
            if not pending:
                return
            yield pending[0].result()
            pending.popleft()
            ended.append(perf_counter())
    finally:
        # A pool of ours is about to be shut down; cancelling spares a caller's executor.
        if not getattr(executor, "is_killed_on_exit", False):
            for future in reversed(pending):
                future.cancel()


def _threads(workers: int) -> Executor:
    return ThreadPoolExecutor(workers, thread_name_prefix="exactperc")


@contextmanager
def _processes(workers: int) -> Iterator[Executor]:
    """Unlike the standard pool, loky neither forks our threads nor reruns the caller's script."""
    from multiprocessing import resource_tracker

    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_obey, initargs=[os.getpid()], env=_ONE_THREAD)
    pool.is_killed_on_exit = True
    try:
        # The workers inherit this mask, so Ctrl-C cannot catch one starting.
        if os.name == "posix":
            resource_tracker.ensure_running()  # Were it started with them, it would lift the mask.
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            try:
                pool.submit(int)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, before)
        yield pool
    except BrokenExecutor as error:  # loky's own message runs to several lines.
        raise BrokenExecutor("it was killed, perhaps for lack of memory") from error
    finally:
        pool.shutdown(kill_workers=True)


def _obey(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive a parent that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        Thread(target=watch, daemon=True).start()
