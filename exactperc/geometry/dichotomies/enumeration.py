"""One point set and one route: its limits, its trivial cases and the order of its lists."""

from collections.abc import Generator, Iterator
from concurrent.futures import Executor
from contextlib import closing
from functools import cached_property
from itertools import islice
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc import limits
from exactperc.counting.cover import cover_count
from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import to_flag, to_integer
from exactperc.exact.points import as_points
from exactperc.exact.tasks import Progress
from exactperc.files.output import AnyPath
from exactperc.geometry.dichotomies import merging
from exactperc.geometry.dichotomies.arrangement import Hyperplanes, Rows, circuit, independent_rows
from exactperc.geometry.dichotomies.census import Census, census_by_walk, find_dependent
from exactperc.geometry.dichotomies.checkpoint import Checkpoint
from exactperc.geometry.dichotomies.effort import require_feasible
from exactperc.geometry.dichotomies.regions import Block, Regions, Signs, Weights
from exactperc.geometry.dichotomies.resources import Resources
from exactperc.geometry.dichotomies.sign_tree import checked_leaves
from exactperc.geometry.monomials import polynomial_features

COUNT_STEPS, LP_POINTS = 10**14, 5000
# These are numbers of signs: dichotomies times points.
STREAM_SIGNS, LIST_SIGNS, WEIGHTED_SIGNS, LP_SIGNS = 10**15, 2 * 10**9, 2 * 10**8, 2 * 10**8
LEAF_BLOCK = 256
METHODS = "engine", "walk", "merge", "lp"


class Enumeration:
    """`tree`, if it is made a list, collects the nodes of the LP route's certificate."""

    def __init__(
        self,
        X: Any,
        bias: bool,
        *,
        degree: int = 1,
        method: str = "engine",
        checkpoint: AnyPath | None = None,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> None:
        if method not in METHODS:
            raise InputError(f"method must be one of {', '.join(METHODS)}, not {quoted(method)}")
        self.points = polynomial_features(as_points(X), degree)
        self.vectors = self.points.with_bias() if to_flag(bias, "bias") else self.points
        self.degree, self.method = to_integer(degree, "degree"), method
        self.resources = Resources(executor, progress, Checkpoint(checkpoint, self.vectors))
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
            return Census([0] * (len(independent_rows(self.planes.rows)) + 1), None)
        # What has too many points to merge is refused from a sample, if the walk cannot do it.
        large = (rows for rows in self._samples() if len(rows) > merging.POINTS)
        require_feasible(self.vectors.shape, large, COUNT_STEPS, "counting", listing=False)
        if merged := self._merged():
            census = Census(merged, None, "merge")
        else:
            self._require_feasible(COUNT_STEPS, "counting", listing=False)
            census = census_by_walk(self.planes.rows, self.resources)
        census.require_possible(len(self.planes.rows))
        return census

    @property
    def count(self) -> int:
        return 0 if self.zeros else sum(self.census.coefficients)

    def polynomial(self) -> tuple[int, ...]:
        """The signs alternate, and each dimension beyond the rank is a factor t."""
        signed = [(-1) ** k * number for k, number in enumerate(self.census.coefficients)]
        return (0,) if self.zeros else (*signed, *[0] * (self.width - self.census.rank))

    def dependent_rows(self) -> tuple[int, ...]:
        if self.zeros:
            return (self.zeros[0],)
        index = self.planes.index
        _, firsts = np.unique(index, return_index=True)
        if len(firsts) < self.size and self.width > 1:
            repeat = (firsts[index] != np.arange(self.size)).argmax()
            return int(firsts[index[repeat]]), int(repeat)
        if self.count == cover_count(len(firsts), self.width):
            return ()
        rows = sorted(self.census.dependent or find_dependent(self.planes.rows, self.resources))
        return tuple(int(firsts[rows[i]]) for i in circuit([self.planes.rows[i] for i in rows]))

    def leaves(self) -> Generator[tuple[str, Weights]]:
        limits.require_within(self.size, LP_POINTS, "the number of points for the LP route")
        # The tree ends at the first zero.
        reached = (
            Enumeration(self.vectors.take(slice(self.zeros[0])), False) if self.zeros else self
        )
        reached._require_feasible(LP_SIGNS, "the LP route", listing=True)
        return checked_leaves(self.vectors, self.resources, self.tree)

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
        # The kernel has checked the LP route's list, which must owe nothing to Cover's formula.
        if not self.by_lp and 2 * len(half) > cover_count(self.size, self.width):
            raise RuntimeError("the list came out longer than Cover's count, so it is withheld")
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

    def _merged(self) -> list[int] | None:
        if self.method == "merge":
            return merging.count_or_refuse(self.planes, self.resources)
        return (
            None if self.method == "walk" else merging.count_if_faster(self.planes, self.resources)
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
        return Regions(self.planes).blocks(weights, self.resources)


def _leaf_blocks(leaves: Generator[tuple[str, Weights]], weights: bool) -> Iterator[Block]:
    with closing(leaves):
        while block := list(islice(leaves, LEAF_BLOCK)):
            characters = np.frombuffer("".join(text for text, _ in block).encode(), np.int8)
            signs = np.where(characters == ord("+"), 1, -1).astype(np.int8).reshape(len(block), -1)
            yield signs, [each for _, each in block] if weights else None


def _opposite(weights: Weights) -> Weights:
    return [-weight for weight in weights]


def _dictionary_order(signs: Signs) -> NDArray[np.intp]:
    """Sort by each row's bits: as one number if they fit in one, and otherwise as a string."""
    whole_bytes = 8 * ceil(signs.shape[1] / 8)
    length = next(n for n in (32, 64, whole_bytes) if n >= signs.shape[1])
    bits = np.zeros((len(signs), length), bool)
    np.less(signs, 0, out=bits[:, : signs.shape[1]])
    packed = np.packbits(bits)
    if length > 64:
        return packed.view(f"S{length // 8}").argsort()
    return packed.view(f">u{length // 8}").astype(np.uint64).argsort()
