"""`train`: from what users pass to a finished run."""

from collections.abc import Iterable, Mapping, Set
from fractions import Fraction
from typing import Any

import numpy as np

from exactperc.errors import InputError, quoted
from exactperc.exact.labels import to_labelling
from exactperc.exact.numbers import to_flag, to_fraction, to_integer
from exactperc.exact.points import as_points
from exactperc.exact.points.frames import missing_in, to_values
from exactperc.networks.training.patterns import to_patterns
from exactperc.networks.training.result import Task, Training
from exactperc.networks.training.rule import Progress, Run

DEFAULT_UPDATES = 10_000_000
MAX_UPDATES = 100_000_000
MAX_PASSES = 10**11


def train(
    X: Any,
    y: Any,
    *,
    bias: bool,
    positive: Any = None,
    start: Any = None,
    teacher: Any = None,
    max_updates: Any = DEFAULT_UPDATES,
    max_passes: Any = None,
    progress: Progress = None,
) -> Training:
    """Go round the rows in order, adding sign x (point, 1) to the weights wherever a row is wrong.

    `start` (zero by default) and `teacher` (a hyperplane to compare with) list the weights and then
    the bias. Labels that cannot be separated get one pass, unless `max_passes` asks for more.
    """
    bias = to_flag(bias, "bias")
    points = as_points(X, copy=False)
    if not points.values.size:
        raise InputError("X must have at least one row and one column")
    labelling = to_labelling(y, len(points), positive=positive)
    start, teacher = (
        to_hyperplane(vector, name, points.shape[1], bias)
        for vector, name in ((start, "start"), (teacher, "teacher"))
    )
    if teacher and not any(teacher[: points.shape[1]]):
        raise InputError("teacher must have a weight that is not zero")
    max_updates = to_integer(max_updates, "max_updates", least=0, most=MAX_UPDATES)
    if max_passes is not None:
        max_passes = to_integer(max_passes, "max_passes", least=1, most=MAX_PASSES)

    patterns = to_patterns(points, labelling.signs, bias, start or ())
    task = Task(patterns, labelling, bias, points.source, teacher)
    run = Run(patterns, max_updates)
    if max_passes is not None:
        run.finish(max_passes, progress)
        return Training(task, run)
    # Most runs end sooner than separability could be decided. The result is the same either way.
    patience = min(100 * run.width, 2 + 2 * 10**9 // patterns.rows.size)
    run.go_on(patience, progress)
    if run.converged or task.separation.separable:
        run.go_on(MAX_PASSES, progress)
    else:
        run = Run(patterns, max_updates)
        run.go_on(1, None)
    return Training(task, run)


def to_hyperplane(given: Any, name: str, dimension: int, bias: bool) -> list[Fraction] | None:
    """The weights and then the bias, which is 0 if it was left out."""
    if given is None:
        return None
    entries = given.split(",") if isinstance(given, str) else given
    if hasattr(entries, "__array__"):  # A row or a column will do, as scikit-learn's coef_ is.
        values = to_values(entries)
        if (missing := missing_in(values)).any():
            raise InputError(f"{name}[{missing.argmax()}] is missing, and must be a finite number")
        entries = np.atleast_1d(np.squeeze(np.asarray(values)))
    is_list = isinstance(entries, Iterable) and not isinstance(entries, Mapping | Set)
    if not is_list or getattr(entries, "ndim", 1) != 1:
        raise InputError(f"{name} must be a list of numbers, not {quoted(given)}")
    vector = [to_fraction(entry, f"each entry of {name}") for entry in entries]
    if not dimension <= len(vector) <= dimension + bias:
        then = ", and then may have the bias" if bias else ""
        raise InputError(
            f"{name} must have one weight for each of {dimension:,} columns{then}; "
            f"it has {len(vector):,} numbers"
        )
    return vector + [Fraction(0)] * (dimension + bias - len(vector))
