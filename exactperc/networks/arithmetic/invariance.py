"""Proves that the loss does not depend on some entries, as it does not on attention's key bias.

Move those entries, and follow the move forwards. Each entry of each array gets a mark: 0 if it
stays put, and one number for entries that certainly move by the same amount. Softmax ignores a
move that is the same along its whole row. If the loss ends with the mark 0, its slopes are zero.
"""

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np

from exactperc.networks.arithmetic.run import Array, Reading, aligned, factors_of
from exactperc.networks.model.equations import Model
from exactperc.networks.model.expressions import Expression, Indices, without


def is_invariant(model: Model, sizes: Mapping[str, int], name: str, moved: Array) -> bool:
    """Whether the loss is certainly the same for all values of the entries flagged in `moved`."""
    return not _Marks(model, sizes, name, moved).array(model.last.name)


class _Marks(Reading):
    dtype = np.int64

    def __init__(self, model: Model, sizes: Mapping[str, int], name: str, moved: Array) -> None:
        self.sizes = sizes
        given = {n: np.zeros(self.shape(indices), int) for n, indices in model.given.items()}
        given[name] = _distinct(moved)
        super().__init__(model.equations, given, sizes)

    def load(self, given: Array) -> Array:
        return given

    def compute(self, part: Expression) -> Any:
        shape, factors = self.shape(part.free), factors_of(part)
        moving = [arg for arg in factors or part.args if self.value(arg).any()]
        if not moving:
            return np.zeros(shape, int)
        if part.op == "take":
            return self.moved(part)
        if part.op in ("+", "-"):
            return _by_row(np.stack([self.spread(arg, part.free) for arg in part.args], -1))
        if part.op == "sum" and not factors:
            return _by_row(self.terms(part)).reshape(shape)
        if (factors or part.op == "*") and len(moving) == 1:
            (fixed,) = (arg for arg in factors or part.args if arg is not moving[0])
            return self._scaled(part, moving[0], fixed)
        if part.op == "/" and part.args[1] not in moving:
            return self._scaled(part, *part.args)
        if part.op == "call" and part.label in ("softmax", "log_softmax"):
            rows = without(part.free, part.indices)
            marks = self.spread(part.args[0], rows + part.indices)
            uneven = aligned(np.asarray((marks != marks[..., :1]).any(-1)), rows, part.free)
            return _distinct(np.broadcast_to(uneven, shape))
        return _distinct(np.ones(shape, bool))

    def _scaled(self, part: Expression, moving: Expression, fixed: Expression) -> Array:
        """Equal moves stay equal if they meet the same entries of the fixed factor."""
        rows, places = without(moving.free, part.indices), without(fixed.free, part.indices)
        lines = self.spread(moving, rows + part.indices).reshape(*self.shape(rows), -1)
        marks = self._whole(_by_row(lines), rows, part.free)
        where = self._whole(_distinct(np.ones(self.shape(places), bool)), places, part.free)
        return _by_row(np.stack([marks, where * (marks != 0)], -1))

    def _whole(self, marks: Array, axes: Indices, wanted: Indices) -> Array:
        return np.broadcast_to(aligned(marks, axes, wanted), self.shape(wanted))


def _distinct(moved: Array) -> Array:
    return np.asarray(np.arange(1, moved.size + 1).reshape(moved.shape) * moved)


def _by_row(marks: Array) -> Array:
    """One mark for each line along the last axis: the same for equal lines, and 0 for zeros."""
    lines = np.ascontiguousarray(marks.reshape(prod(marks.shape[:-1]), -1))
    kinds = np.unique(lines.view(f"V{lines.itemsize * lines.shape[1]}"), return_inverse=True)[1]
    return np.asarray(((kinds.ravel() + 1) * lines.any(1)).reshape(marks.shape[:-1]))
