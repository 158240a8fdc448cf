"""Decimals as integers, with one scale a column."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc import limits
from exactperc.errors import LimitError, quoted
from exactperc.files.tables.decimals import Decimals

# 1e300 beside 1e-300 is padded with 600 zeros. The first few of each number are free.
PADDING = 2_000_000_000
_FREE_PADDING = 30

_NO_EXPONENT = 2**30
_POWERS = 10 ** np.arange(19)
_ROOM = np.append(np.iinfo(np.int64).max // _POWERS, 0).astype(np.uint64)


def to_integers(parts: list[Decimals], names: Sequence[str]) -> tuple[NDArray[Any], list[Fraction]]:
    """A matrix and its columns' scales, from parts of shape (columns, rows). Empties `parts`."""
    rows = sum(part.size.shape[1] for part in parts)
    lowest = np.min([_lowest_exponents(part) for part in parts], axis=0)
    lowest[lowest > _NO_EXPONENT // 2] = 0
    for part in parts:
        np.subtract(part.exponent, lowest[:, None], out=part.exponent)
        np.multiply(part.exponent, part.size != 0, out=part.exponent)
    narrow = all(map(_fits_a_word, parts))
    denominators = [1] * len(names) if narrow else _denominators(parts, names)
    _require_modest_padding(parts, rows, lowest, denominators, names)

    values = np.empty((rows, len(names)), np.int64 if narrow else object)
    while parts:
        part = parts.pop()
        scaled = _words(part) if narrow else _integers(part, denominators)
        values[rows - scaled.shape[1] : rows] = scaled.T
        rows -= scaled.shape[1]
    scales = {exponent: Fraction(10) ** exponent for exponent in set(lowest.tolist())}
    pairs = zip(lowest.tolist(), denominators, strict=True)
    return values, [scales[e] if d == 1 else scales[e] / d for e, d in pairs]


def _lowest_exponents(part: Decimals) -> Any:
    """Zeros have no say in a column's scale."""
    exponents = part.exponent + (part.size == 0) * np.int32(_NO_EXPONENT)
    return exponents.min(axis=1, initial=_NO_EXPONENT)


def _fits_a_word(part: Decimals) -> bool:
    if part.size.dtype == object:
        return False
    if part.size.max(initial=0) <= _ROOM.take(part.exponent.max(initial=0), mode="clip"):
        return True
    return bool((part.size <= _ROOM.take(part.exponent, mode="clip")).all())


def _denominators(parts: list[Decimals], names: Sequence[str]) -> list[int]:
    common = [1] * len(names)
    for part in parts:
        for j, column in enumerate(part.size if part.size.dtype == object else ()):
            for denominator in {size.denominator for size in column}:
                common[j] = lcm(common[j], denominator)
                what = f"the length of the common denominator of column {quoted(names[j])}"
                limits.require_within(_digits(common[j]), limits.NUMBER_LENGTH, what)
    return common


def _require_modest_padding(
    parts: list[Decimals],
    rows: int,
    lowest: NDArray[np.int32],
    denominators: list[int],
    names: Sequence[str],
) -> None:
    # A scale is one power of ten, which takes as long to raise as many take to copy.
    padding = 50 * np.abs(lowest) + rows * (
        np.array(list(map(_digits, denominators))) - _FREE_PADDING
    )
    for part in parts:
        padding += part.exponent.sum(axis=1)
    if np.maximum(padding, 0).sum() > PADDING:
        raise LimitError(
            f"column {quoted(names[padding.argmax()])} mixes numbers of such different sizes that, "
            f"on one scale, the table passes the limit of {PADDING:,} added digits"
        )


def _digits(number: int) -> int:
    return number.bit_length() * 30103 // 100000


def _words(part: Decimals) -> NDArray[Any]:
    scaled = _POWERS.take(part.exponent)
    scaled *= part.size.astype(np.int64)
    scaled *= 1 - 2 * part.negative.view(np.int8)
    return scaled


def _integers(part: Decimals, denominators: list[int]) -> NDArray[Any]:
    shifts = np.flatnonzero(np.bincount(part.exponent.ravel(), minlength=1))
    steps = np.diff(shifts, prepend=0).tolist()
    powers = list(accumulate((10**step for step in steps), int.__mul__))
    signed = np.zeros((part.exponent.max(initial=0) + 1, 2), object)
    signed[shifts, 0], signed[shifts, 1] = powers, [-power for power in powers]
    sizes = part.size.astype(object)
    if part.size.dtype == object or max(denominators) > 1:
        sizes = sizes * np.array(denominators, object)[:, None] // 1
    return sizes * signed.take(2 * part.exponent + part.negative)  # type: ignore[no-any-return]
