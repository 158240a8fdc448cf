"""How large a job is, from random descents of its tree (Knuth's estimator). It decides no count."""

from collections.abc import Iterable
from math import comb, exp, log, log10

import numpy as np
from flint import nmod_mat
from numpy.typing import NDArray

from exactperc.errors import LimitError
from exactperc.geometry.dichotomies.arrangement import PRIME, Rows, pivot_columns

# More dimensions than these are projected away, which can only lower the estimate. With few rows
# to spare the size lies in the dimensions, so more are kept, and fewer probes are made.
DIMENSIONS, PROBES = 40, 24
DEEP_DIMENSIONS, DEEP_PROBES = 300, 6


def require_feasible(
    shape: tuple[int, int], samples: Iterable[Rows], limit: float, what: str, *, listing: bool
) -> None:
    """Refuse more paths, or when listing more signs, than `limit`, if any sample shows as many."""
    size, width = shape
    if listing:
        limit /= 2 * max(size, 1)
    # A path is a set of fewer than `width` rows; in a count, it stands for a basis.
    lengths = range(min(width, size, 64)) if listing else [min(max(width - 1, 0), size // 2, 64)]
    if size < log(limit, 2) or sum(comb(size, length) for length in lengths) <= limit:
        return
    for rows in filter(None, samples):
        paths, rank = estimate_paths(rows)
        power = max(log10(paths), (rank - 1) * log10(2) * listing)
        if power > log10(limit):
            amount, doubling = ("dichotomies", log10(2)) if listing else ("steps", 0)
            raise LimitError(
                f"{what} is refused: it would reach an estimated 10^{power + doubling:.1f} "
                f"{amount} or more, past the limit of 10^{log10(limit) + doubling:.1f}"
                + f" for {size:,} points"
                * listing
            )


def estimate_paths(rows: Rows) -> tuple[float, int]:
    """About how many paths a count takes, and the rank. Modulo a prime, neither can grow."""
    reduced, rank = nmod_mat(rows, PRIME).transpose().rref()
    basis = pivot_columns(reduced, rank)
    order = basis + sorted(set(range(len(rows))).difference(basis))
    deep = len(rows) - rank < DIMENSIONS < rank
    dimensions, probes = (DEEP_DIMENSIONS, DEEP_PROBES) if deep else (DIMENSIONS, PROBES)
    kept = range(min(rank, dimensions))
    table = np.array([[int(reduced[c, j]) for c in kept] for j in order])
    table, random = table[table.any(axis=1)], np.random.default_rng(0)
    return max(sum(_probe(table, random) for _ in range(probes)) / probes, 1), rank


def _probe(table: NDArray[np.int64], random: np.random.Generator) -> float:
    """One over the chance of a random path, whose steps would be uniform in general position."""
    log_factorials = np.log(np.arange(len(table)).clip(1)).cumsum()
    surprise = 0.0
    for needed in range(table.shape[1] - 1, 0, -1):
        if len(table) <= needed:
            return 0
        logs = log_factorials[needed - 1 : len(table) - 1] - log_factorials[: len(table) - needed]
        chances = np.concatenate([np.zeros(needed), np.exp(logs - logs[-1])])
        chances /= chances.sum()
        pivot = table[random.choice(len(table), p=chances)]
        c = pivot.argmax()
        table = np.delete((table * pivot[c] - np.outer(table[:, c], pivot)) % PRIME, c, axis=1)
        parallel = ~table.any(axis=1)
        surprise -= log(chances[parallel].sum())
        table = table[: parallel.argmax()]
    return exp(surprise) if len(table) else 0
