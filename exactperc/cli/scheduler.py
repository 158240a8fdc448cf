"""The `--scheduler` option: a Dask cluster as an executor."""

from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any

import click

from exactperc.errors import InputError, quoted

# How long to wait for the scheduler, for its first worker, and between looks at its workers.
CONNECT_SECONDS, WORKER_SECONDS, WATCH_SECONDS = 5, 10, 5

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler."
)


@contextmanager
def executor_at(address: str | None) -> Iterator[Executor | None]:
    """The executor of the cluster at `address`; for no address None, which means this machine."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'dask[distributed]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {quoted(address)}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask cluster at {quoted(address)} has no worker") from None
        _require_our_release(client)
        Thread(target=_watch, args=(client, ended := Event()), daemon=True).start()
        try:
            yield client.get_executor(pure=False)
        except KilledWorker:
            raise BrokenExecutor("every Dask worker that took one of the tasks") from None
        except CancelledError:
            raise BrokenExecutor("the Dask cluster dropped the job") from None
        finally:
            ended.set()


def _require_our_release(client: Any) -> None:
    """Each task checks this too, but a worker of another release may not even read a task."""
    from exactperc.exact.release import release, require_same

    def their_release() -> str:  # Defined here so that it travels as code, and not as a name.
        try:
            from exactperc.exact.release import release
        except ImportError:
            return "missing or older"
        return release()

    for theirs in client.run(their_release).values():
        require_same(release(), theirs)


def _watch(client: Any, ended: Event) -> None:
    """Dask waits for new workers when it has lost them all. Say so."""
    had_workers = True
    while not ended.wait(WATCH_SECONDS):
        with suppress(Exception):  # A lost scheduler is reported by the tasks.
            has_workers = bool(client.nthreads())
            if had_workers and not has_workers:
                click.echo("exactperc: note: the cluster has no worker left; waiting", err=True)
            had_workers = has_workers
