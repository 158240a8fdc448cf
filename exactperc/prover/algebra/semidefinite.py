"""A floating-point guess at positive semidefinite matrices that meet linear equations.

It is a primal-dual interior-point method (the HKM direction, with Mehrotra's corrector).
"""

from collections import defaultdict
from contextlib import AbstractContextManager
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

from exactperc.kernel.logic.effort import check_time

Array = NDArray[np.float64]
_MOST_ITERATIONS = 50
_NEGLIGIBLE = 1e-10
_SHORT_OF_THE_BOUNDARY = 0.95
LEAST_MARGIN = 1e-6


class Solution(NamedTuple):
    """`margin` is the least eigenvalue of `matrices`, whose mean eigenvalue is 1.

    If it is about 0, every solution is singular, and is so on the ranges of `obstacles`.
    """

    margin: float
    matrices: list[Array]
    obstacles: list[Array]


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def on_one_thread() -> AbstractContextManager[object]:
    """These matrices are so small that further threads would only wait for one another."""
    limit: AbstractContextManager[object] = _libraries().limit(limits=1, user_api="blas")
    return limit


def most_definite(blocks: list[Array], free: Array) -> Solution | None:
    """Matrices X[b] for which the sum of <blocks[b][i], X[b]>, over i, is in the span of `free`."""
    rows = _independent(np.hstack([block.reshape(len(block), -1) for block in blocks]), free)
    sizes = [block.shape[1] for block in blocks]
    stacks = _Stacks(sizes)
    rows, identity = rows[:, stacks.order], stacks.identity()
    # With X = Z + margin * I and the trace of X fixed, we minimise the trace of Z.
    traces, total = rows @ identity, sum(sizes)
    if traces @ traces > total * (1 - _NEGLIGIBLE):
        return None
    z, s = _minimise_trace(stacks, rows - np.outer(traces / total, identity), -traces)
    margin = 1 - float(z @ identity) / total
    if margin < -100 * LEAST_MARGIN:
        return None
    return Solution(margin, stacks.separate(z + margin * identity), stacks.separate(s))


def _independent(rows: Array, free: Array) -> Array:
    """Orthonormal equations with the same solutions, from which the free columns are gone."""
    if free.size:
        span = _independent(free.T, np.empty(0))
        rows = rows - span.T @ (span @ rows)
    values, vectors = np.linalg.eigh(rows @ rows.T)
    kept = values > _NEGLIGIBLE * max(values[-1], 1)
    independent: Array = (vectors[:, kept] / np.sqrt(values[kept])).T @ rows
    return independent


class _Stacks:
    """Many matrices as one vector, in which those of one size form a stack for NumPy."""

    def __init__(self, sizes: list[int]) -> None:
        self._members = defaultdict(list)
        for block, size in enumerate(sizes):
            self._members[size].append(block)
        starts = np.cumsum([0, *(size * size for size in sizes)])
        self._blocks = [block for members in self._members.values() for block in members]
        self.order = np.concatenate([np.arange(starts[b], starts[b + 1]) for b in self._blocks])

    def split(self, flat: Array) -> list[Array]:
        stacks, start = [], 0
        for size, members in self._members.items():
            end = start + len(members) * size * size
            stacks.append(flat[..., start:end].reshape(*flat.shape[:-1], len(members), size, size))
            start = end
        return stacks

    def join(self, stacks: list[Array]) -> Array:
        return np.concatenate([s.reshape(*s.shape[:-3], -1) for s in stacks], axis=-1)

    def separate(self, flat: Array) -> list[Array]:
        matrices = (matrix for stack in self.split(flat) for matrix in stack)
        by_block = dict(zip(self._blocks, matrices, strict=True))
        return [by_block[block] for block in sorted(by_block)]

    def identity(self) -> Array:
        return self.join([np.tile(np.eye(n), (len(m), 1, 1)) for n, m in self._members.items()])

    def product(self, left: Array, middle: Array, right: Array) -> Array:
        """The symmetric part of left * middle * right."""
        triples = zip(self.split(left), self.split(middle), self.split(right), strict=True)
        return self.join([(p + p.mT) / 2 for p in (a @ b @ c for a, b, c in triples)])

    def inverse_roots(self, flat: Array) -> list[Array]:
        return [np.asarray(np.linalg.inv(np.linalg.cholesky(stack))) for stack in self.split(flat)]

    def longest_step(self, roots: list[Array], direction: Array) -> float:
        pairs = zip(roots, self.split(direction), strict=True)
        least = min(float(np.linalg.eigvalsh(r @ d @ r.mT).min()) for r, d in pairs)
        return min(1.0, _SHORT_OF_THE_BOUNDARY / max(-least, _NEGLIGIBLE))


def _minimise_trace(stacks: _Stacks, rows: Array, wanted: Array) -> tuple[Array, Array]:
    """Z >= 0 of least trace with rows @ Z == wanted, and the slack of the dual problem."""
    identity = stacks.identity()
    total = identity.sum()
    z, s, y = identity * 2, identity, np.zeros(len(rows))
    for _ in range(_MOST_ITERATIONS):
        check_time()
        gap, trace = z @ s, z @ identity
        is_feasible = np.abs(rows @ z - wanted).max(initial=0) < _NEGLIGIBLE
        is_hopeless = wanted @ y > total * (1 + 100 * LEAST_MARGIN)
        if is_hopeless or gap < _NEGLIGIBLE * total or (is_feasible and gap < total - trace):
            break
        try:
            dz, ds, dy = _step(stacks, rows, wanted, z, s)
        except np.linalg.LinAlgError:  # as near the boundary as floats can come
            break
        z, s, y = z + dz, s + ds, y + dy
    return z, s


def _step(
    stacks: _Stacks, rows: Array, wanted: Array, z: Array, s: Array
) -> tuple[Array, Array, Array]:
    z_roots, s_roots = stacks.inverse_roots(z), stacks.inverse_roots(s)
    inverse = stacks.join([root.mT @ root for root in s_roots])
    schur = rows @ stacks.product(z, rows, inverse).T

    def towards(target: Array) -> tuple[Array, Array, Array]:
        dy = np.linalg.solve(schur, wanted - rows @ target)
        ds = -(dy @ rows)
        dz = target - z - stacks.product(z, ds, inverse)
        dual = stacks.longest_step(s_roots, ds)
        return dz * stacks.longest_step(z_roots, dz), ds * dual, dy * dual

    dz, ds, _ = towards(np.zeros_like(z))
    centring = max(((z + dz) @ (s + ds) / (z @ s)) ** 2, 0.02)
    mean_gap = z @ s / stacks.identity().sum()
    return towards(centring * mean_gap * inverse - stacks.product(dz, ds, inverse))
