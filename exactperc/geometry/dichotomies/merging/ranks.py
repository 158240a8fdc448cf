"""Going up the flats rank by rank, and keeping one of each set with equal subproblems.

A flat's weight is the absolute value of its Moebius function, and the weights of one rank add up
to a coefficient of the characteristic polynomial. By Weisner's theorem, size x weight of a flat
is the sum, over the flats just below it, of their weight times the points that they lack.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from math import ceil, gcd, lcm
from typing import Any, TypeVar

import numpy as np
from flint import fmpq

from exactperc.exact.compiled import SLOWDOWN, has_compiler
from exactperc.exact.numbers import exact_text
from exactperc.exact.tasks import cores, run_tasks
from exactperc.geometry.dichotomies.checkpoint import read_integer
from exactperc.geometry.dichotomies.merging.plan import Plan, flat_cost
from exactperc.geometry.dichotomies.merging.subproblems import Flat, Share, Subproblems
from exactperc.geometry.dichotomies.resources import Resources
from exactperc.geometry.dichotomies.walk import Integers

Answer = TypeVar("Answer")

# In nanoseconds: what a task is planned at, and the most that one part of a flat may take.
TASK_COST, PART_COST = 5 * 10**7, 5 * 10**8
# A caller's executor may be far away, so its tasks are longer.
REMOTE_FACTOR = 10
# The most that the keys of one rank may take.
KEY_BYTES = 2**33


class TooManyFlats(Exception):
    """The points have far less symmetry than the plan supposed."""


class Ranks:
    """`flats` are those of the rank reached, and their weights are over `denominator`.

    That is 1 unless a merge was missed. `done` counts the parts of `flats` that are finished.
    """

    def __init__(self, vectors: Integers, plan: Plan, resources: Resources) -> None:
        self.vectors, self.plan, self.resources = vectors, plan, resources
        self.checkpoint, (self.rank, self.size) = resources.checkpoint, vectors.shape
        self.slowdown = 1 if has_compiler() else SLOWDOWN
        self.coefficients, self.flats, self.denominator = [1], [Flat([], 0, 1)], 1
        if saved := self.checkpoint.read("flats"):
            self.coefficients = list(map(read_integer, saved["coefficients"]))
            self.flats, self.denominator = _read(saved["flats"]), read_integer(saved["denominator"])

    def count(self, budget: float) -> list[int]:
        """The polynomial's coefficients without their signs, if no step costs over `budget`."""
        while True:
            step = len(self.coefficients) - 1
            if len(self.flats) * self.plan.flat_costs[step] > budget:
                raise TooManyFlats
            parts = ceil(flat_cost(self.rank, step, self.size) * self.slowdown / PART_COST)
            fresh = {"done": 0, "parts": min(parts, self.size), "found": []}
            saved = self.checkpoint.read("step") or fresh
            self.done, self.subproblems = saved["done"], Subproblems(self.vectors, saved["parts"])
            if step == len(self.plan.costs) - 1:
                return self._finish(saved["found"])
            self._rise(self._expand(_read(saved["found"])))

    def _expand(self, saved: list[Flat]) -> list[Flat]:
        above: dict[bytes, Flat] = {}
        held = 0

        def merge(key: bytes, flat: Flat) -> None:
            nonlocal held
            if (known := above.setdefault(key, flat)) is not flat:  # Compares the whole key.
                known.weight += flat.weight
            elif (held := held + len(key)) > KEY_BYTES:
                raise TooManyFlats

        for key, flat in self.subproblems.by_key(saved):
            merge(key, flat)
        for found in self._work(self.subproblems.expand, lambda: _written(above.values())):
            for key, flat in found.items():
                merge(key, flat)
        return list(above.values())

    def _rise(self, flats: list[Flat]) -> None:
        """Divide each weight by its flat's size, and take these flats as the rank reached."""
        factor = lcm(*{flat.size // gcd(flat.size, flat.weight) for flat in flats})
        for flat in flats:
            flat.weight = flat.weight * factor // flat.size
        self.flats = sorted(flats, key=lambda flat: flat.weight * flat.size)  # See `finish`.
        self.denominator *= factor
        self.coefficients.append(self._whole(sum(flat.weight for flat in flats)))
        self.checkpoint.write(
            flats=lambda: {
                "coefficients": list(map(exact_text, self.coefficients)),
                "denominator": exact_text(self.denominator),
                "flats": _written(self.flats),
            },
            step=lambda: None,
        )

    def _finish(self, saved: list[list[str]]) -> list[int]:
        """Each q^n of a tally stands for 1/n. The last term makes the polynomial 0 at 1."""
        total = np.zeros((self.rank - len(self.coefficients), self.size + 1), object)
        if saved:
            total[:] = [list(map(read_integer, row)) for row in saved]

        def written() -> list[list[str]]:
            return [list(map(exact_text, row)) for row in total]

        for tally in self._work(self.subproblems.finish, written):
            total += tally
        coefficients = self.coefficients + [
            self._whole(sum(fmpq(term, n) for n, term in enumerate(row) if term)) for row in total
        ]
        return [*coefficients, sum(coefficients[::-2]) - sum(coefficients[-2::-2])]

    def _work(
        self, function: Callable[[list[Share]], Answer], found: Callable[[], Any]
    ) -> Iterator[Answer]:
        """The answers for the parts not yet done. `found()` is what the caller has made of them."""
        (executor, progress, checkpoint), parts = self.resources, self.subproblems.parts
        step, costs, end = len(self.coefficients) - 1, self.plan.costs, len(self.flats) * parts
        cost = TASK_COST * (1 if executor is None else REMOTE_FACTOR) / self.slowdown
        length = ceil(cost * parts / self.plan.flat_costs[step])
        tasks = (
            [(self.flats[n // parts], n % parts) for n in range(start, min(start + length, end))]
            for start in range(self.done, end, length)
        )
        ahead = 4 * cores() if executor is None else 1024 if step == len(costs) - 1 else 64
        answers = run_tasks(
            function, tasks, executor=executor, frees_gil=True, short=True, ahead=ahead
        )
        with closing(answers):
            for answer in answers:
                yield answer
                self.done = min(self.done + length, end)
                if checkpoint.is_due() or (self.done == end and step == len(costs) - 1):
                    checkpoint.write(
                        step=lambda: {"done": self.done, "parts": parts, "found": found()}
                    )
                if progress:
                    progress(sum(costs[:step]) + costs[step] * (self.done / end), sum(costs))

    def _whole(self, numerator: Any) -> int:
        """A coefficient. A fault anywhere before would be most unlikely to leave it an integer."""
        if (value := fmpq(numerator) / self.denominator).denominator != 1:
            raise RuntimeError("exactperc has a bug: a coefficient came out as a fraction")
        return int(value.numerator)


def _written(flats: Iterable[Flat]) -> list[Any]:
    return [(flat.basis, flat.size, exact_text(flat.weight)) for flat in flats]


def _read(written: list[Any]) -> list[Flat]:
    return [Flat(basis, size, read_integer(weight)) for basis, size, weight in written]
