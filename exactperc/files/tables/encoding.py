"""Columns of categories as indicators: one column of 0 and 1 for each level."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from exactperc.errors import InputError, quoted
from exactperc.exact.categories import Categories
from exactperc.exact.labels import to_classes
from exactperc.exact.points import Encoded, Points
from exactperc.exact.points.conversion import side_by_side
from exactperc.exact.points.frames import require_size
from exactperc.files.tables.columns import distinct
from exactperc.files.tables.source import Source


def require_words(source: Source, j: int, column: Categories) -> None:
    for code, level in enumerate(column.levels):
        if not source.is_word(level):
            place = source.place(int(np.argmax(column.codes == code)), j)
            raise InputError(
                f"{place}: {quoted(level)} is a number or a date, in a column of words; "
                f"{source.ways_out(j)}"
            )


def require_repeats(source: Source, j: int, column: Categories) -> None:
    """A level with one row predicts that row perfectly, so names and remarks are not encoded."""
    counts = column.counts()
    if 2 * (counts == 1).sum() > counts.sum():
        word = column.levels[int(np.argmax(counts == 1))]
        raise InputError(
            f"{source.names.describe(j)} has mostly values that occur once, such as "
            f"{quoted(word)}, so it holds neither numbers nor categories; {source.ways_out(j)}"
        )


def require_evident_label(
    source: Source, label: int, numeric: list[int], numbers: Points, worded: dict[int, Categories]
) -> None:
    """With no --label, a column of text might be the outcome, and must not be encoded."""
    values = numbers.values
    low, high = values.min(axis=0), values.max(axis=0)
    has_two = ((values == low) | (values == high)).all(axis=0) & (low != high)
    twofold = [j for j, two in zip(numeric, has_two.tolist(), strict=True) if two]
    twofold += [j for j, column in worded.items() if np.count_nonzero(column.counts()) == 2]
    if twofold != [label]:
        text = source.names.describe(min(set(worded) - {label}))
        raise InputError(
            f"{text} holds categories, and it is not evident that the labels are in the last "
            f"column: name them with --label, as in --label {source.names.option(label)}"
        )


def with_indicators(
    source: Source, coordinates: list[int], numbers: Points, worded: dict[int, Categories]
) -> Points:
    """All the coordinates in their order, from the `numbers` among them and the `worded`."""
    if not worded:
        return replace(numbers, columns=distinct(source.names[j] for j in coordinates))
    classes = {
        j: to_classes(replace(column, ranked=column.listed), len(column))
        for j, column in worded.items()
    }
    width = numbers.shape[1] + sum(len(levels) for levels, _ in classes.values())
    require_size(len(numbers), width, ", with one column for each category,")

    parts, names, starts, used = [], list[str](), {}, 0
    for j in coordinates:
        if j in classes:
            levels, codes = classes[j]
            indicators = (codes[:, None] == np.arange(len(levels))).astype(np.int64)
            parts.append(Points(indicators, (Fraction(1),) * len(levels)))
            starts[j] = len(names)
            names += [f"{source.names[j]}={level}" for level in levels]
        else:
            one = slice(used, used := used + 1)
            parts.append(Points(numbers.values[:, one], numbers.scales[one], numbers.source))
            names.append(source.names[j])
    columns = distinct(names)
    categories = tuple(
        Encoded(source.names[j], tuple(levels), columns[starts[j] : starts[j] + len(levels)])
        for j, (levels, _) in sorted(classes.items())
    )
    return replace(side_by_side(parts), columns=columns, categories=categories)
