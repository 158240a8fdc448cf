"""Shares processor time among attempts, none of which can be resumed once it is cut short."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import thread_time
from typing import NamedTuple

from exactperc import limits
from exactperc.kernel.instances.values import NoValue
from exactperc.kernel.logic.effort import Exhausted, time_limit
from exactperc.kernel.rejection import Rejected
from exactperc.prover.deciding.decision import Decision
from exactperc.prover.steps import Stuck

SHORT_TURN = 0.15  # seconds


class Attempt(NamedTuple):
    """`run` gives a decision, or None if it has done all that it can."""

    name: str
    run: Callable[[], Decision | None]
    weight: float = 1


class Schedule:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._deadline = seconds, thread_time() + seconds
        self._finished: dict[Attempt, bool] = {}
        self.rejection = ""  # as when a shipped proof file has been damaged

    def run(self, attempts: list[Attempt]) -> Decision | None:
        """Each has a short turn. Those that were cut short then share what is left, by weight."""
        decision = self.take_turns(attempts) or self._share(attempts)
        # The last may have left much of their time unused.
        return decision or (self._share(attempts) if self._left() > self._seconds / 4 else None)

    def take_turns(self, attempts: list[Attempt]) -> Decision | None:
        for attempt in attempts:
            turn = min(SHORT_TURN * min(attempt.weight, 1), self._seconds / min(len(attempts), 6))
            if decision := self._run(attempt, min(turn, self._left())):
                return decision
        return None

    def _share(self, attempts: list[Attempt]) -> Decision | None:
        pending = [attempt for attempt in attempts if not self._finished[attempt]]
        for i, attempt in enumerate(pending):
            share = attempt.weight / sum(later.weight for later in pending[i:])
            if decision := self._run(attempt, share * self._left()):
                return decision
        return None

    def _left(self) -> float:
        return self._deadline - thread_time()

    def _run(self, attempt: Attempt, seconds: float) -> Decision | None:
        self._finished[attempt] = True
        try:
            with time_limit(int(1000 * seconds)):
                return attempt.run()
        except (Stuck, NoValue):
            pass
        except (Exhausted, RecursionError):
            self._finished[attempt] = False
        except Rejected as error:
            self.rejection = str(error).splitlines()[0]
        return None

    @contextmanager
    def checking(self) -> Iterator[None]:
        """The kernel's last check, with the replay of shipped proofs, is no part of the search."""
        start = thread_time()
        try:
            with time_limit(1000 * limits.PROOF_SECONDS):
                yield
        finally:
            self._deadline += thread_time() - start

    def tried(self) -> dict[str, bool]:
        """Each name, and whether all the attempts of that name came to their end."""
        found: dict[str, bool] = {}
        for attempt, is_finished in self._finished.items():
            found[attempt.name] = found.get(attempt.name, True) and is_finished
        return found
