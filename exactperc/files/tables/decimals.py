"""Plain decimals, such as -12.5e3, read in bulk and exactly.

Row k of one byte matrix holds character k of every cell, so that each step of reading a number is
one array operation. A cell that is not plain is marked, and left to `spelling`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactperc import limits
from exactperc.files.tables.source import Mask
from exactperc.files.tables.spelling import COMMA, POINT

_LONGEST = 32
_WORD_DIGITS = 19  # 10^19 < 2^64


class Decimals(NamedTuple):
    """The fields of `spelling.Number`, an array each."""

    negative: Mask
    size: NDArray[Any]
    exponent: NDArray[np.int32]
    mark: NDArray[np.uint8]
    doubtful: Mask


def scan(
    data: NDArray[np.uint8], starts: NDArray[np.intp], lengths: NDArray[np.intp]
) -> tuple[Decimals, Mask]:
    """The numbers in these cells of `data`, and which cells were plain enough to read."""
    is_zero = lengths == 1
    if 2 * np.count_nonzero(is_zero) > len(starts):
        is_zero &= data[starts] == ord("0")
    if 2 * np.count_nonzero(is_zero) <= len(starts):
        return _scan(data, starts, lengths)
    # Most cells of a sparse table are 0, and only the others need reading.
    others = np.flatnonzero(~is_zero)
    plain = np.ones(len(starts), bool)
    some, plain[others] = _scan(data, starts[others], lengths[others])
    arrays = [np.zeros(len(starts), part.dtype) for part in some]
    for whole, part in zip(arrays, some, strict=True):
        whole[others] = part
    return Decimals._make(arrays), plain


def _scan(
    data: NDArray[np.uint8], starts: NDArray[np.intp], lengths: NDArray[np.intp]
) -> tuple[Decimals, Mask]:
    longest = min(int(lengths.max(initial=1)), _LONGEST)
    length = np.minimum(lengths, _LONGEST + 1).astype(np.uint8)
    chars = np.zeros((longest + -longest % 4, len(starts)), np.uint8)
    for k in range(longest):
        data[k:].take(starts, out=chars[k], mode="clip")
    place = np.arange(len(chars), dtype=np.uint8)[:, None]
    chars *= _bytes(place < length)

    digit = chars - np.uint8(ord("0"))
    is_digit = digit < 10
    negative = chars[0] == ord("-")
    signs = _bytes(negative | (chars[0] == ord("+")))
    is_mark = (chars == POINT) | (chars == COMMA)
    marks = _count(is_mark)
    plain = marks <= 1

    end, power = length, np.zeros(len(starts), np.int32)
    is_e = (chars | 32) == ord("e")
    if is_e.any():
        has_e = is_e.any(axis=0)
        end = np.where(has_e, _last(is_e, place), length)
        is_minus = (place == end + 1) & (chars == ord("-"))
        is_plus = (place == end + 1) & (chars == ord("+"))
        in_power = is_digit & (place > end)
        is_digit ^= in_power
        digits = _count(in_power)
        power = _value(digit, in_power).astype(np.int32)
        plain &= digits + _count(is_minus | is_plus) + has_e == length - end
        plain &= ((digits > 0) == has_e) & (digits <= 9) & (power <= limits.EXPONENT)
        power *= 1 - 2 * is_minus.any(axis=0).view(np.int8)

    digits = _count(is_digit)
    point = np.maximum(_last(is_mark, place), end * _bytes(marks == 0))
    plain &= (digits > 0) & (signs + digits + marks == end)

    # Zeros at either end are not kept, so that 1.000000000000000000e+00 is a small integer.
    nonzero = is_digit & (digit != 0)
    last = _last(nonzero, place)
    kept = is_digit & (place <= last)
    if longest > _WORD_DIGITS:
        first = _LONGEST - _last(nonzero, _LONGEST - place)
        plain &= _count(kept & (place >= first)) <= _WORD_DIGITS
    power += point.view(np.int8) - last.view(np.int8) - (last < point)

    leading_zero = np.where(signs, chars[1], chars[0]) == ord("0")
    doubtful = (end == length) & (end - point == 4) & (point > signs) & (point - signs <= 3)
    mark = _last(is_mark, chars)
    return Decimals(negative, _value(digit, kept), power, mark, doubtful & ~leading_zero), plain


def _bytes(mask: Mask) -> NDArray[np.uint8]:
    return mask.view(np.uint8)


def _count(mask: Mask) -> NDArray[np.uint8]:
    return np.add.reduce(_bytes(mask), axis=0, dtype=np.uint8)  # type: ignore[no-any-return]


def _last(mask: Mask, place: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.maximum.reduce(_bytes(mask) * place, axis=0)  # type: ignore[no-any-return]


def _value(digit: NDArray[np.uint8], chosen: Mask) -> NDArray[Any]:
    """The integer that the chosen digits spell. Narrow types do most of the work, in pairs."""
    value: NDArray[Any] = digit * _bytes(chosen)
    base: NDArray[Any] = _bytes(chosen) * np.uint8(9) + np.uint8(1)
    for dtype in (np.uint8, np.uint16):
        value, base = value.astype(dtype, copy=False), base.astype(dtype, copy=False)
        value, base = value[::2] * base[1::2] + value[1::2], base[::2] * base[1::2]
    total = value[0].astype(np.uint32 if len(digit) <= 8 else np.uint64)
    for k in range(1, len(value)):
        total *= base[k]
        total += value[k]
    return total  # type: ignore[no-any-return]
