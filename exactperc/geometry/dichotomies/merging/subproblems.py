"""The tasks of the merging route. Each takes some flats of one rank, with their weights."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc.geometry.dichotomies.merging.keys import key_bytes, quietly, subproblem, write_keys
from exactperc.geometry.dichotomies.merging.last_ranks import is_small, tally_paths
from exactperc.geometry.dichotomies.merging.lattice import shortened
from exactperc.geometry.dichotomies.walk import Integers


@dataclass(slots=True)
class Flat:
    """Stands for all the flats that have the same subproblem."""

    basis: list[int]  # Numbers of independent points that span it.
    size: int  # How many points it holds.
    weight: int


# A flat, and which part of the work on it to do.
Share = tuple[Flat, int]


@dataclass(frozen=True)
class Subproblems:
    """The work on a flat has `parts` parts. They go by the points' numbers, so on any machine
    and in any coordinates they are the same parts."""

    vectors: Integers
    parts: int

    def of(self, basis: list[int]) -> tuple[Integers, Integers, Integers]:
        ones = np.ones(self.vectors.shape[1], np.int64)
        x, counts, firsts, _ = subproblem.native(self.vectors, ones, np.array(basis, np.int64))
        return shortened(x), counts, firsts

    @quietly
    def by_key(self, flats: list[Flat]) -> list[tuple[bytes, Flat]]:
        """Flats that `expand` once found, with the keys that it would give them here."""
        keyed = []
        for (below, _), run in groupby(flats, lambda f: (f.basis[:-1], f.basis[-1] % self.parts)):
            x, counts, firsts = self.of(below)
            places, above = firsts.argsort(), list(run)
            chosen = places[firsts[places].searchsorted([flat.basis[-1] for flat in above])]
            keys = self._keys(x, counts, chosen)
            keyed += [(key, flat) for (key, _), flat in zip(keys, above, strict=True)]
        return keyed

    @quietly
    def expand(self, shares: list[Share]) -> dict[bytes, Flat]:
        """The flats one rank up, each with its size times the weight that these pass on to it."""
        above: dict[bytes, Flat] = {}
        for flat, part in shares:
            x, counts, firsts = self.of(flat.basis)
            chosen = np.flatnonzero(firsts % self.parts == part)
            points = zip(firsts[chosen].tolist(), counts[chosen].tolist(), strict=True)
            for (key, outside), (point, count) in zip(
                self._keys(x, counts, chosen), points, strict=True
            ):
                if known := above.get(key):
                    known.weight += count * flat.weight
                else:
                    size = self.vectors.shape[1] - outside
                    above[key] = Flat([*flat.basis, point], size, count * flat.weight)
        return above

    @quietly
    def finish(self, shares: list[Share]) -> NDArray[Any]:
        """The sum of the flats' tallies, each times weight x size x q^size."""
        rank, size = self.vectors.shape
        shape = rank - len(shares[0][0].basis) - 1, size + 1
        total = np.zeros(shape, object)
        for factor, alike in groupby(shares, lambda share: share[0].weight * share[0].size):
            tally = np.zeros(shape, np.int64)
            for flat, part in alike:
                x, counts, firsts = self.of(flat.basis)
                order = firsts.argsort()
                doubles, short = x.take(order, 1).astype(float), counts[order].astype(np.uint16)
                tally_paths.native(doubles, short, is_small(x), part, self.parts, flat.size, tally)
            total += factor * tally.astype(object)
        return total

    def _keys(self, x: Integers, counts: Integers, chosen: Integers) -> list[tuple[bytes, int]]:
        """For each chosen vector, its subproblem spelled out, and how many points that holds."""
        buffer = np.empty(len(chosen) * key_bytes(*x.shape), np.uint8)
        ends, points = write_keys.native(x, counts, chosen, buffer).tolist()
        text = buffer[: max(ends, default=0)].tobytes()
        return [(text[a:b], n) for a, b, n in zip([0, *ends], ends, points, strict=False)]
