"""Guessing, in floats, at rows that balance: positive multipliers make them sum to zero.

Nothing here is trusted. The kernel's `check_balance` judges each guess.
"""

from collections.abc import Iterator
from copy import copy
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactperc.geometry.separation.conditioning import Integers, Picture, to_integers
from exactperc.geometry.separation.dense import Floats, Indices, inverse, product, whitened
from exactperc.geometry.separation.guesses import nearest_in_cone
from exactperc.geometry.separation.interior import estimate

_MOST_ROUNDS = 200
_MOST_OF_THE_ROWS = 0.9
# A round resolves about this many more bits.
_ROUND_BITS = 20
_LONGEST_STRIDE = 2**10
# A multiplier below this share of the largest may be rounding error.
_CLEAR = 1e-10


class Balance(NamedTuple):
    """Rows with their multipliers: exact ones, or close ones with `check_balance`'s probes.

    Rows that surround the origin have the probes of `check_surrounding`, and no multipliers.
    The first `rank` rows are a basis of all.
    """

    rows: list[int]
    multipliers: list[int]
    probes: list[list[int]] | None = None

    @property
    def rank(self) -> int:
        return len(self.rows) - 1 if self.probes is None else len(self.probes)


class Direction(NamedTuple):
    """Weights that seem to separate the rows, and a measure of each row's field."""

    weights: list[int]
    fields: Floats


def balances_or_direction(rows: Integers) -> Iterator[Balance | Direction]:
    """Guess after guess, each from a closer look at the rows that seemed tied in the last."""
    picture, is_plain = Picture(rows), _plainly_separated(rows)
    if is_plain.any() and not is_plain.all():
        guesses = _rounds(picture, np.flatnonzero(~is_plain))
        yield from takewhile(lambda guess: isinstance(guess, Balance), guesses)
    yield from _rounds(picture, np.arange(len(rows)))


def _rounds(picture: Picture, chosen: Indices) -> Iterator[Balance | Direction]:
    emphasis, stride, last = picture.even_emphasis()[chosen], 1, np.zeros(len(chosen), bool)
    columns = None
    for _ in range(_MOST_ROUNDS):
        columns, floats = picture.focus(chosen, emphasis, columns)
        if not len(columns):
            yield Balance(chosen[:1].tolist(), [1])
            return
        weights, multipliers, leaning = estimate(floats)
        if weights is not None:
            fields = product(floats, weights) / np.abs(floats).max(axis=1)
            yield Direction(picture.exact_weights(weights[None], columns)[0], fields)
        tied = (leaning > 1) & (multipliers > 0)
        shares = emphasis[tied] + np.log2(multipliers[tied])
        # Coordinates made without many of the rows would only have to be undone.
        closer = picture if tied.mean() > _MOST_OF_THE_ROWS else copy(picture)
        if guess := _with_probes(closer, chosen[tied], shares, columns):
            yield guess
        # Rows can lie hundreds of digits apart, so the stride doubles while nothing changes.
        stride, last = min(2 * stride, _LONGEST_STRIDE) if (tied == last).all() else 1, tied
        emphasis += np.log2(leaning) / 2 + (stride - 1) * tied * _ROUND_BITS


def balance_of_few(rows: Integers) -> Balance | None:
    """For rows that seem to have just one dependency."""
    from scipy.linalg import qr

    picture = Picture(rows)
    everything, emphasis = np.arange(len(rows)), picture.even_emphasis()
    columns, floats = picture.focus(everything, emphasis)
    if len(columns) != len(rows) - 1:
        return None
    shares = qr(floats, check_finite=False)[0][:, -1]
    if not (shares * shares[0]).min() > 0:
        return None
    return _with_probes(picture, everything, emphasis + np.log2(np.abs(shares)), columns)


def balances_of_few(rows: Integers, multipliers: list[int]) -> Iterator[Balance]:
    """Among rows that balance with these multipliers: guesses at a few that have one dependency.

    A few rows that all but balance are kept, and the others are looked at ever more closely until
    it is clear which of them make up the difference.
    """
    picture, everything = Picture(rows), np.arange(len(rows))
    emphasis, kept = np.array([float(each.bit_length()) for each in multipliers]), everything
    for _ in range(_MOST_ROUNDS):
        columns, floats = picture.focus(everything, emphasis)
        lifted = np.column_stack([whitened(floats)[0], np.isin(everything, kept)])
        support, shares, _ = nearest_in_cone(lifted, np.eye(lifted.shape[1])[-1])
        if not len(support):
            return
        clear = shares > _CLEAR * shares.max()
        kept, change = support[clear], np.full(len(rows), np.log2(_CLEAR))
        change[kept] = np.log2(shares[clear])
        emphasis += change
        guess = _with_probes(picture, kept, emphasis[kept], columns)
        if guess and guess.rank == len(kept) - 1:
            yield guess


def _plainly_separated(rows: Integers) -> NDArray[np.bool_]:
    """The rows that are not 0 in a column of one sign, once other such rows are set aside."""
    positive, negative, found = rows > 0, rows < 0, np.zeros(len(rows), bool)
    while (one_sign := positive[~found].any(axis=0) != negative[~found].any(axis=0)).any():
        found |= (positive[:, one_sign] | negative[:, one_sign]).any(axis=1)
    return found


@np.errstate(all="ignore")
def _with_probes(
    picture: Picture, chosen: Indices, emphasis: Floats, among: Indices
) -> Balance | None:
    """These rows with the multipliers 2^emphasis, unless the kernel is sure to reject them."""
    from scipy.linalg import lu

    if not len(chosen):
        return None
    columns, terms = picture.focus(chosen, emphasis, among)
    if not len(columns):
        return Balance(chosen[:1].tolist(), [1])
    if len(chosen) <= len(columns):
        return None
    order = np.argsort(lu(terms, p_indices=True, check_finite=False)[0])
    probes = inverse(terms[order[: len(columns)]]).T
    # Each is the share by which a multiplier must be corrected, and must stay clear of 1.
    if not np.abs(product(probes, terms.sum(axis=0))).max() < 0.9:
        return None
    fractions, exponents = np.modf(emphasis[order])
    (multipliers,) = to_integers(np.exp2(fractions)[None], exponents.astype(int)).tolist()
    return Balance(chosen[order].tolist(), multipliers, picture.exact_weights(probes, columns))
