"""The label column: from cells to one value for each class."""

from collections import Counter
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from exactperc import limits
from exactperc.errors import InputError, quoted
from exactperc.exact.labels import to_label
from exactperc.files.tables.spelling import COMMA, MISSING_LABELS, folded, to_number
from exactperc.files.tables.text import Block, Indices

LABEL_LENGTH = 1_000
DISTINCT_LABELS = 100_000


class Classes:
    """Numbers the spellings as it meets them. Spelling 0 stands for a missing label."""

    def __init__(self) -> None:
        self._numbers = {"": 0}

    def codes(self, block: Block, column: int) -> Indices:
        starts = block.starts[:, column]
        lengths = block.ends[:, column] - starts
        longest = int(lengths.max())
        where = f"the length of the label on line {block.lines[lengths.argmax()]}"
        limits.require_within(longest, LABEL_LENGTH, where)
        width = max(longest, 8)
        padded = np.append(block.data, np.zeros(width, np.uint8))
        cells = sliding_window_view(padded, width)[starts]
        cells *= np.arange(width, dtype=np.int16) < lengths.astype(np.int16)[:, None]
        keys = cells.view(np.uint64 if width == 8 else f"S{width}").ravel()
        distinct = np.unique(keys)
        texts = [cell.decode().strip() for cell in distinct.view(f"S{width}").tolist()]
        texts = ["" if text.lower() in MISSING_LABELS else text for text in texts]
        numbers = [self._numbers.setdefault(text, len(self._numbers)) for text in texts]
        limits.require_within(len(self._numbers) - 1, DISTINCT_LABELS, "the number of classes")
        return np.array(numbers)[distinct.searchsorted(keys)]

    def labels(
        self, codes: Indices, *, decimal_comma: bool, match_case: bool
    ) -> tuple[NDArray[Any], list[str]]:
        """Integers if all are, or else each class in its commonest spelling. Also the notes."""
        spellings = [_with_point(text, decimal_comma) for text in self._numbers]
        uses = Counter(dict(enumerate(np.bincount(codes).tolist())))
        values = {code: to_label(spellings[code]) for code, count in uses.most_common() if count}
        if all(map(_is_small_integer, values.values())):
            return np.array([int(values.get(code, 0)) for code in uses])[codes], []

        names: dict[Fraction | str, str] = {}
        merged = []
        for code, value in values.items():
            key = folded(value) if isinstance(value, str) and not match_case else value
            name = names.setdefault(key, spellings[code])
            if isinstance(value, str) and name != value:
                merged.append(f"{quoted(value)} as {quoted(name)}")
            spellings[code] = name
        if merged and len(names) == 1:
            raise InputError(
                f"the labels differ only in spelling, and reading {merged[0]} leaves one class; "
                "if they are distinct classes, pass --match-case"
            )
        shown = ", ".join(merged[:5]) + (", ..." if len(merged) > 5 else "")
        notes = [f"read the label {shown} (--match-case keeps them apart)"] if merged else []
        return np.array(spellings, object)[codes], notes


def _with_point(text: str, decimal_comma: bool) -> str:
    text = text.replace("\N{MINUS SIGN}", "-")
    number = to_number(text) if "," in text else None
    has_decimal_comma = number and number.mark == COMMA and (decimal_comma or not number.doubtful)
    return text.replace(".", "").replace(",", ".") if has_decimal_comma else text


def _is_small_integer(value: Fraction | str) -> bool:
    return isinstance(value, Fraction) and value.denominator == 1 and abs(value) < 2**63
