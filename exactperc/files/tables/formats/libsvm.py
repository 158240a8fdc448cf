"""LIBSVM and SVMlight: a label, then index:value for each coordinate that is not 0.

scikit-learn's reader rounds numbers to doubles. Here the cells are only found, in bulk, and are
then read as those of any other text.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactperc.errors import InputError, quoted
from exactperc.exact.points.frames import require_size
from exactperc.files.tables.body import Cells
from exactperc.files.tables.decimals import scan
from exactperc.files.tables.shape import HEAD_ROWS
from exactperc.files.tables.spelling import POINT
from exactperc.files.tables.text import Block, Cursor, Indices, to_bytes

_UNUSED = re.compile(r"#.*|[ \t]qid:[0-9]+")
_OPENING = re.compile(r"[^\s:0-9]*+[0-9][^\s:]*+(?:\s++[0-9]++:[^\s:]++)*+\s*")
_LINES = re.compile(
    r"(?:[ \t]*+(?:[^\s:,]++(?:[ \t]++[0-9]{1,9}+:[^\s:]++)*+[ \t]*+)?\n)*+", re.ASCII
)
_TIME = re.compile(r"\S+\s+([01]?[0-9]|2[0-3]):[0-5][0-9]\s*")
_BLOCK_CELLS = 2**18


class _Sparse(NamedTuple):
    """The labels' spans, a row each; and the values' spans, each with its row and its index."""

    data: NDArray[np.uint8]
    lines: Indices
    labels: Indices
    values: Indices
    rows: Indices
    indices: Indices


def is_libsvm(text: str) -> bool:
    lines = [_UNUSED.sub("", line) for line in islice(Cursor(text).lines(), HEAD_ROWS)]
    lines = [line.lstrip() for line in lines if line.strip()]
    times = [_TIME.fullmatch(line) for line in lines]
    if all(times) and len({time[1] for time in times if time}) > 1:  # A column such as 10:30.
        return False
    first = next((i for i, line in enumerate(lines) if ":" in line), None)
    return first is not None and all(map(_OPENING.fullmatch, lines[: first + 1]))


def read_libsvm(text: str) -> Cells:
    notes = ["left out qid, which groups the rows for ranking"] * ("qid:" in text)
    text = _UNUSED.sub("", text) if notes or "#" in text else text
    parts = [_cut(*stretch) for stretch in Cursor(text).stretches()]
    # LIBSVM counts from 1, and scikit-learn writes from 0.
    first = min(int(part.indices.min(initial=1)) for part in parts)
    last = max(int(part.indices.max(initial=0)) for part in parts)
    require_size(sum(len(part.lines) for part in parts), width := last - first + 1)

    def blocks() -> Iterator[Block]:
        step = _BLOCK_CELLS // width + 1
        for part in parts:
            for top in range(0, len(part.lines), step):
                yield _filled(part, slice(top, top + step), first, width)

    # Every column holds numbers and has a name, so no rule needs the first rows.
    header = [*(f"feature {index}" for index in range(first, last + 1)), "label"]
    return Cells(header, [], blocks, decimal=POINT, notes=notes, label=width)


def _cut(text: str, line: int) -> _Sparse:
    valid = _LINES.match(text)
    if (end := valid.end() if valid else 0) < len(text):
        number, wrong = line + text.count("\n", 0, end), text[end : text.index("\n", end)]
        raise InputError(
            f"line {number}, {quoted(wrong)}, is not LIBSVM's one label and index:value pairs"
        )
    data = to_bytes("0\n" + text)  # Every cell that the text omits will point at this 0.
    is_colon = data == ord(":")
    spans = np.flatnonzero(np.diff((data > ord(" ")) & ~is_colon, prepend=False)).reshape(-1, 2)[1:]
    is_index, is_value = is_colon[spans[:, 1]], is_colon[spans[:, 0] - 1]
    is_label = ~(is_index | is_value)
    labels, (starts, ends) = spans[is_label], spans[is_index].T
    lines: Any = line - 1 + np.flatnonzero(data == ord("\n")).searchsorted(labels[:, 0])
    numbers, _ = scan(data, starts, ends - starts)
    indices = numbers.size.astype(np.intp) * 10 ** np.maximum(numbers.exponent, 0).astype(np.intp)
    rows = np.cumsum(is_label)[is_index] - 1
    keys = np.sort(rows << 32 | indices)
    for key in keys[1:][keys[1:] == keys[:-1]]:
        raise InputError(f"line {lines[key >> 32]} has the index {key % 2**32} twice")
    return _Sparse(data, lines, labels, spans[is_value], rows, indices)


def _filled(part: _Sparse, rows: slice, first: int, width: int) -> Block:
    lines, given = part.lines[rows], slice(*part.rows.searchsorted([rows.start, rows.stop]))
    spans = np.zeros((2, len(lines), width + 1), np.intp)
    spans[1] = 1
    spans[:, part.rows[given] - rows.start, part.indices[given] - first] = part.values[given].T
    spans[:, :, -1] = part.labels[rows].T
    return Block(part.data, spans[0], spans[1], lines)
