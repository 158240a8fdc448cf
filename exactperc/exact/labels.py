"""Labels of any kind as signs: which class is positive, and each class against the rest."""

import re
from collections.abc import Iterable, Sized
from dataclasses import dataclass
from fractions import Fraction
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactperc import limits
from exactperc.errors import InputError, printable, quoted
from exactperc.exact.categories import MISSING, Categories
from exactperc.exact.numbers import exact_text, to_fraction
from exactperc.exact.points.floats import exact_entries, has_subnormals
from exactperc.exact.points.frames import Values, missing_in, to_frame, to_values

CLASSES = 1_000

_CODE = re.compile("[eE][+-]?[0-9]{4}")  # 12e4567 is a name, not a number of 4,569 digits.

Label = Fraction | str


@dataclass(frozen=True, eq=False)
class Labelling:
    """A sign for each row, and the names of the two sides. A side with no rows has no name."""

    signs: NDArray[np.int8]
    positive: str | None
    negative: str | None

    def __str__(self) -> str:
        sides = (("+1", self.positive), ("-1", self.negative))
        return ", ".join(f"{sign} is {printable(name)}" for sign, name in sides if name is not None)


def labellings(y: Any, rows: int, *, positive: Any = None) -> list[Labelling]:
    """One labelling; or, for more than two classes and no `positive`, each against the rest."""
    names, codes = _classes(y, rows)
    if positive is None and len(names) > 2:
        fractional = (isinstance(label, Fraction) and label.denominator > 1 for label in names)
        if 2 * len(names) > rows and any(fractional):
            raise InputError(
                f"the labels look like measurements, with {len(names):,} values in {rows:,} rows "
                f"({_listed(names)}): choose the classes with --label, or one with --positive"
            )
        limits.require_within(len(names), CLASSES, "the number of classes among the labels")
        return [_against_rest(names, codes, label) for label in names]
    return [_against_rest(names, codes, _positive_class(names, positive))]


def to_labelling(y: Any, rows: int, *, positive: Any = None) -> Labelling:
    """The labels of `rows` points as signs. More than two classes need `positive`."""
    names, codes = _classes(y, rows)
    return _against_rest(names, codes, _positive_class(names, positive))


def to_classes(y: Any, rows: int) -> tuple[list[str], NDArray[np.intp]]:
    """The names of the classes in order, and the number of each row's class."""
    names, codes = _classes(y, rows)
    return list(names.values()), codes


def to_label(value: Any) -> Label:
    """What identifies a class: its exact value if it is a number, or else its text."""
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    if isinstance(value, str) and _CODE.search(value):
        return value
    try:
        return to_fraction(unquoted(value) if isinstance(value, str) else value, "a label")
    except InputError:
        if isinstance(value, str):
            return value
        raise InputError(f"a label must be a number or text, not {quoted(value)}") from None


def unquoted(text: str) -> str:
    """Weka, among others, writes labels in single quotes: '+1'."""
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == "'" else text


def to_column(y: Any, rows: int) -> Values:
    """One value for each row. Any of them may be missing."""
    if (frame := to_frame(y, "y")) and len(frame.columns) == 1:
        y = frame.columns[0]
    values = to_values(y) if hasattr(y, "__array__") else _objects(y)
    shape = (len(values),) if isinstance(values, Categories) else values.shape
    if shape not in ((rows,), (rows, 1)):
        raise InputError(f"y must hold one label for each of {rows} rows, not shape {shape}")
    return values if isinstance(values, Categories) else values.ravel()


def to_categories(values: Values) -> Categories:
    """Each distinct value as a level. Raises TypeError if a value is a list or the like."""
    if isinstance(values, Categories):
        return values
    present, data = ~missing_in(values), np.asarray(values)
    if present.all():
        return Categories(*_distinct(data))
    codes = np.full(len(data), MISSING)
    levels, codes[present] = _distinct(data[present])
    return Categories(levels, codes)


def _classes(y: Any, rows: int) -> tuple[dict[Label, str], NDArray[np.intp]]:
    """The classes in order with their names, and the number of each row's class."""
    values = to_column(y, rows)
    try:
        column = values.in_use() if isinstance(values, Categories) else to_categories(values)
    except TypeError:
        raise InputError("y must hold one number or word for each row") from None
    distinct, codes = column.levels, column.codes
    if codes.min(initial=0) == MISSING:
        raise InputError(f"y has no label at row {codes.argmin()}")
    if isinstance(values, Categories):  # Its levels are classes, even intervals or 1.1 and 1.10.
        distinct = [v if isinstance(v, str | bytes | Number) else str(v) for v in distinct]
    labels = []
    for code, value in enumerate(distinct):
        try:
            labels.append(to_label(value))
        except InputError as error:
            raise type(error)(f"y, row {np.argmax(codes == code)}: {error}") from None
    if isinstance(values, Categories) and len(set(labels)) < len(labels):
        labels = list(map(str, distinct))
    names = {label: _name(value, label) for label, value in zip(labels, distinct, strict=True)}
    if len(names) == 1 < len(distinct) and all(isinstance(value, str) for value in distinct):
        raise InputError(
            f"the labels {quoted(distinct[0])} and {quoted(distinct[1])} are one number, which "
            "leaves one class; if they are distinct classes, pass them as a Categorical"
        )
    if column.ranked:
        order = list(names)
    elif any(isinstance(label, str) for label in names):
        order = sorted(names, key=lambda label: (names[label].casefold(), names[label]))
    else:
        order = sorted(names)
    rank = {label: place for place, label in enumerate(order)}
    ranks = [rank[label] for label in labels]
    in_order = ranks == list(range(len(ranks)))
    return {label: names[label] for label in order}, codes if in_order else np.take(ranks, codes)


def _objects(y: Any) -> NDArray[Any]:
    """A list as it stands: NumPy would round large integers beside floats, and turn NaN to text."""
    if isinstance(y, str | bytes | set | dict) or not isinstance(y, Iterable):
        raise InputError(f"y must be a sequence of labels, not {quoted(y)}")
    return np.array(y if isinstance(y, Sized) else list(y), object)


def _distinct(values: NDArray[Any]) -> tuple[list[Any], NDArray[np.intp]]:
    is_tiny = values.dtype.kind == "f" and values.itemsize <= 8 and has_subnormals(values)
    if values.dtype.kind in "biuf" and len(values) and not is_tiny:
        low, high = values.min(), values.max()
        is_high = values == high
        if low < high and (is_high | (values == low)).all():  # Two classes need no sorting.
            return [low.item(), high.item()], is_high.astype(np.intp)
        distinct = np.unique(values)
        return distinct.tolist(), distinct.searchsorted(values)
    seen: dict[Any, int] = {}
    entries = list(values) if values.dtype.kind in "mM" else exact_entries(values)
    codes = [seen.setdefault(value, len(seen)) for value in entries]
    return list(seen), np.array(codes, np.intp)


def _name(value: Any, label: Label) -> str:
    if isinstance(label, str):
        return label
    if isinstance(value, str | bool) or (isinstance(value, float) and label.denominator > 1):
        return str(value)
    return exact_text(label)


def _positive_class(names: dict[Label, str], positive: Any) -> Label | None:
    """None means that no row is positive."""
    classes = list(names)
    if positive is None:
        if len(classes) > 2:
            raise InputError(
                f"the labels have {len(classes):,} classes ({_listed(names)}): "
                "choose one with --positive (positive= in Python)"
            )
        last = classes[-1] if classes else None
        alone_and_negative = len(classes) == 1 and isinstance(last, Fraction) and last <= 0
        return None if alone_and_negative else last
    if isinstance(positive, str) and positive in names:  # Even if it spells a number.
        return positive
    wanted = to_label(positive)
    if wanted in names:
        return wanted
    spelling = _name(positive, wanted).strip().casefold()
    alike = [label for label in classes if names[label].casefold() == spelling]
    if len(alike) == 1:
        return alike[0]
    if wanted == 1 and classes in ([0], [-1]):
        return None
    raise InputError(f"positive must be a label ({_listed(names)}), not {quoted(positive)}")


def _against_rest(
    names: dict[Label, str], codes: NDArray[np.intp], positive: Label | None
) -> Labelling:
    signs = np.array([1 if label == positive else -1 for label in names], np.int8).take(codes)
    others = [name for label, name in names.items() if label != positive]
    negative = "the rest" if len(others) > 1 else next(iter(others), None)
    return Labelling(signs, None if positive is None else names[positive], negative)


def _listed(names: dict[Label, str]) -> str:
    shown = list(names.values())
    return ", ".join(map(quoted, shown[:6])) + (", ..." if len(shown) > 6 else "")
