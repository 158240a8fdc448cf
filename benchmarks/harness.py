"""Times jobs side by side, each in a forked process with a time limit, and watches their memory."""

import math
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection

import psutil

Job = Callable[[], object]


class NotInstalled(Exception):
    """Raised by a peer's job when its program is missing. ImportError means the same."""


@dataclass(frozen=True)
class OwnClock:
    """Returned by a job that times itself, such as a peer whose start-up should not count."""

    seconds: float


@dataclass(frozen=True)
class Timing:
    seconds: float = math.nan
    peak_mb: float = math.nan
    note: str = ""


def command(*arguments: object) -> Job:
    """A job that runs `exactperc` as a whole process."""
    return python("-m", "exactperc", *arguments)


def python(*arguments: object) -> Job:
    line = [sys.executable, *map(str, arguments)]
    return lambda: subprocess.run(line, check=True, stdout=subprocess.DEVNULL)


class Bench:
    """`long` says whether to include the cases that take minutes."""

    def __init__(self, *, long: bool) -> None:
        self.long = long
        self._ratios: dict[tuple[str, float], list[float]] = defaultdict(list)

    def compare(
        self,
        name: str,
        ours: Job,
        peers: Mapping[str, Job] | None = None,
        *,
        target: tuple[str, float] | None = None,
        timeout: float = 60,
    ) -> None:
        """Print our time beside each peer's. The ratio to the fastest counts towards `target`."""
        mine = _measure(ours, 10 * timeout)
        line = f"{name:<58}{_duration(mine.seconds):>10}{mine.peak_mb:>7.0f} MB {mine.note}"
        ratios = []
        for peer, job in (peers or {}).items():
            theirs = _measure(job, timeout)
            line += f" | {peer} {theirs.note}"
            if not math.isnan(theirs.seconds):
                ratios.append(theirs.seconds / mine.seconds)
                line += f"{_duration(theirs.seconds)} ({ratios[-1]:,.1f}x)"
        print(line, flush=True)
        if target and ratios:
            self._ratios[target].append(min(ratios))

    def print_targets(self) -> None:
        for (name, wanted), ratios in self._ratios.items():
            mean = math.exp(sum(map(math.log, ratios)) / len(ratios))
            print(
                f"{name}: target {wanted:,g}x; geometric mean {mean:,.1f}x, "
                f"least {min(ratios):,.1f}x, over {len(ratios)} cases"
            )


def _measure(job: Job, timeout: float) -> Timing:
    forking = multiprocessing.get_context("fork")
    receiver, sender = forking.Pipe(duplex=False)
    worker = forking.Process(target=_best_time, args=(job, sender))
    worker.start()
    sender.close()
    watched, peak, start = psutil.Process(worker.pid), 0, time.perf_counter()
    # Ever less often, since watching takes time from a job that uses every core.
    while not receiver.poll(min(0.01 + (time.perf_counter() - start) / 30, 0.25)):
        with suppress(psutil.Error):
            # A command's memory is its own; a call's includes the process that made it.
            processes = watched.children(recursive=True) or [watched]
            peak = max(peak, sum(process.memory_info().rss for process in processes))
        if time.perf_counter() - start > timeout:
            os.killpg(watched.pid, signal.SIGKILL)
            worker.join()
            return Timing(timeout, peak / 1e6, "stopped at ")
    try:
        seconds, note = receiver.recv()
    except EOFError:
        seconds, note = math.nan, "crashed"
    worker.join()
    return Timing(seconds, peak / 1e6, note)


def _best_time(job: Job, sender: Connection) -> None:
    """The best of at least three runs and 0.3 s, or of as many as start within 5 s."""
    os.setpgrp()
    times: list[float] = []
    first = time.perf_counter()
    try:
        while (start := time.perf_counter()) - first < (5 if len(times) < 3 else 0.3):
            result = job()
            elapsed = time.perf_counter() - start
            times.append(result.seconds if isinstance(result, OwnClock) else elapsed)
    except (ImportError, NotInstalled):
        sender.send((math.nan, "is not installed"))
    except Exception as error:
        sender.send((math.nan, f"failed: {error}"))
    else:
        sender.send((min(times), ""))


def _duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("us", 1e6)
    return f"{seconds * scale:.3g} {unit}"
