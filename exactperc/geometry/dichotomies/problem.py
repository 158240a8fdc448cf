"""One point set and one route: its limits, its trivial cases and the order of its lists."""

from collections.abc import Generator, Iterator
from concurrent.futures import Executor
from contextlib import closing
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from flint import fmpz_poly
from numpy.typing import NDArray

from exactperc import limits
from exactperc.counting.cover import cover_count
from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import to_flag
from exactperc.exact.points import as_points
from exactperc.exact.tasks import Progress
from exactperc.geometry.dichotomies.arrangement import Hyperplanes, Rows, circuit, independent_rows
from exactperc.geometry.dichotomies.effort import require_feasible
from exactperc.geometry.dichotomies.engine import Block, Census, Regions, Signs, Weights, census
from exactperc.geometry.dichotomies.sign_tree import checked_leaves

COUNT_STEPS, LP_POINTS = 10**14, 5000
# These are numbers of signs: dichotomies times points.
STREAM_SIGNS, LIST_SIGNS, WEIGHTED_SIGNS, LP_SIGNS = 10**15, 2 * 10**9, 2 * 10**8, 2 * 10**8
LEAF_BLOCK = 256


class Problem:
    """`tree`, if it is made a list, collects the nodes of the LP route's certificate."""

    def __init__(
        self,
        X: Any,
        bias: bool,
        *,
        method: str = "engine",
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> None:
        if method not in ("engine", "lp"):
            raise InputError(f"method must be 'engine' or 'lp', not {quoted(method)}")
        self.points = as_points(X)
        self.vectors = self.points.with_bias() if to_flag(bias, "bias") else self.points
        self.method, self.executor, self.progress = method, executor, progress
        self.size, self.width = self.vectors.shape
        self.zeros: list[int] = np.flatnonzero(~(self.vectors.values != 0).any(axis=1)).tolist()
        self.by_lp = method == "lp" and self.size > 0
        self.tree: list[Any] | None = None

    @cached_property
    def planes(self) -> Hyperplanes:
        return Hyperplanes(self.vectors)

    @cached_property
    def census(self) -> Census:
        if self.zeros:
            return Census(len(independent_rows(self.planes.rows)), [0], None)
        self._require_feasible(COUNT_STEPS, "counting", listing=False)
        return census(self.planes.rows, self.executor, self.progress)

    @property
    def count(self) -> int:
        return 0 if self.zeros else self.census.regions

    def polynomial(self) -> tuple[int, ...]:
        """A path of length d adds (-1)^d (t - 1)^(rank - d), times t for each spare dimension."""
        rank, paths, _ = self.census
        line = fmpz_poly([-1, 1])
        terms = fmpz_poly([(-1) ** d * number for d, number in enumerate(paths)][::-1])
        whole = (terms(line) * line ** (rank + 1 - len(paths))).left_shift(self.width - rank)
        return tuple(map(int, reversed(whole.coeffs()))) or (0,)

    def dependent_rows(self) -> tuple[int, ...]:
        if self.zeros:
            return (self.zeros[0],)
        index = self.planes.index
        _, firsts = np.unique(index, return_index=True)
        if len(firsts) < self.size and self.width > 1:
            repeat = (firsts[index] != np.arange(self.size)).argmax()
            return int(firsts[index[repeat]]), int(repeat)
        if not (rows := sorted(self.census.dependent or ())):
            return ()
        return tuple(int(firsts[rows[i]]) for i in circuit([self.planes.rows[i] for i in rows]))

    def leaves(self) -> Generator[tuple[str, Weights]]:
        limits.require_within(self.size, LP_POINTS, "the number of points for the LP route")
        # The tree ends at the first zero.
        reached = Problem(self.vectors.take(slice(self.zeros[0])), False) if self.zeros else self
        reached._require_feasible(LP_SIGNS, "the LP route", listing=True)
        return checked_leaves(self.vectors, self.executor, self.progress, self.tree)

    def listing(self, weights: bool) -> Block:
        """Every dichotomy, in dictionary order."""
        if not self.size:
            return next(self.stream(weights))
        if not self.by_lp and not self.zeros:
            limit = WEIGHTED_SIGNS if weights else LIST_SIGNS
            self._require_feasible(4 * limit, "a list (unlike a stream)", listing=True)
            what = "the number of signs in this list (a stream has no such limit)"
            if cover_count(self.size, self.width) * self.size > limit:
                limits.require_within(self.count * self.size, limit, what)
        blocks = [(np.empty((0, self.size), np.int8), None), *self._halves(weights)]
        half = np.concatenate([signs for signs, _ in blocks])
        found = [each for _, block in blocks for each in block or ()]
        del blocks
        order = _dictionary_order(half)
        signs = np.empty((2 * len(half), self.size), np.int8)
        half.take(order, axis=0, out=signs[: len(half)], mode="clip")
        np.negative(signs[: len(half)], out=signs[len(half) :][::-1])
        if not weights:
            return signs, None
        found = [found[i] for i in order]
        return signs, found + list(map(_opposite, reversed(found)))

    def stream(self, weights: bool) -> Iterator[Block]:
        """Blocks in which each dichotomy that starts with + is followed by its opposite."""
        if not self.size:
            return iter([(np.empty((1, 0), np.int8), [[0] * self.width] if weights else None)])
        return (
            (
                np.stack([signs, -signs], axis=1).reshape(-1, self.size),
                found and [side for each in found for side in (each, _opposite(each))],
            )
            for signs, found in self._halves(weights)
        )

    def _require_feasible(self, limit: int, what: str, *, listing: bool) -> None:
        require_feasible(self.vectors.shape, self._samples(), limit, what, listing=listing)

    def _samples(self) -> Iterator[Rows]:
        """Ever more of the rows, so that a long table is refused before it is all worked on."""
        stride = self.size // (2 * self.width + 64 + 50_000 // (self.width + 1))
        while stride > 1:
            yield Hyperplanes(self.vectors.take(slice(None, None, stride))).rows
            stride //= 4
        yield self.planes.rows

    def _halves(self, weights: bool) -> Iterator[Block]:
        """The dichotomies that start with +. A hopeless job is refused before the first is read."""
        if self.by_lp:
            return _leaf_blocks(self.leaves(), weights)
        if self.zeros:
            return iter(())
        self._require_feasible(STREAM_SIGNS, "a stream", listing=True)
        return Regions(self.planes).blocks(weights, self.executor, self.progress)


def _leaf_blocks(leaves: Generator[tuple[str, Weights]], weights: bool) -> Iterator[Block]:
    with closing(leaves):
        while block := list(islice(leaves, LEAF_BLOCK)):
            characters = np.frombuffer("".join(text for text, _ in block).encode(), np.int8)
            signs = ord(",") - characters.reshape(len(block), -1)
            yield signs, [each for _, each in block] if weights else None


def _opposite(weights: Weights) -> Weights:
    return [-weight for weight in weights]


def _dictionary_order(signs: Signs) -> NDArray[np.intp]:
    """Sort by each row's bits: as one number if they fit in one, and otherwise as a string."""
    length = next(n for n in (32, 64, signs.shape[1] + 7 & ~7) if n >= signs.shape[1])
    bits = np.zeros((len(signs), length), bool)
    np.less(signs, 0, out=bits[:, : signs.shape[1]])
    packed = np.packbits(bits)
    if length > 64:
        return packed.view(f"S{length // 8}").argsort()
    return packed.view(f">u{length // 8}").astype(np.uint64).argsort()
