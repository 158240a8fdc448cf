"""Exact points and hyperplanes, brought into the range that matplotlib can draw."""
# ruff: noqa: RUF001

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from math import log10
from operator import mul
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from exactperc.errors import InputError
from exactperc.exact.labels import Labelling
from exactperc.exact.points import Points, as_points
from exactperc.geometry.volume.patterns import Floats, log2_of
from exactperc.plots import style

# Weights, then the bias, which is zero in a model that has none.
Plane = Sequence[Fraction | int]


class Canvas:
    """Labelled points on axes. Column j is drawn as `(entry - origins[j]) / units[j]`."""

    def __init__(self, X: Any, y: Any, classes: Labelling, *, bias: bool, ax: Axes | None) -> None:
        self.points = as_points(X)
        if not all(self.points.shape):
            raise InputError(f"X must have a row and a column to draw, not {self.points.shape}")
        if not len(self.points) == len(y) == len(classes.signs):
            raise InputError(
                f"X and y must be those of the result, which has {len(classes.signs):,} rows, "
                f"not {len(self.points):,} and {len(y):,}"
            )
        self.classes = classes
        self.bias, self.width = bias, self.points.shape[1]
        self.ax = style.prepare(ax, height=4.6)
        self.legend: dict[Artist, str] = {}
        names = self.points.columns or [f"x{j + 1}" for j in range(self.width)]
        columns = [
            _drawable(column, scale, style.short_name(name), bias)
            for column, scale, name in zip(
                self.points.values.T, self.points.scales, names, strict=True
            )
        ]
        floats, self.origins, self.units, self.names = zip(*columns, strict=True)
        self.coordinates: Floats = np.column_stack(floats)

    def draw_columns(self, title: str) -> Floats:
        """Draw two columns against each other, or one with a level for each class."""
        if self.width == 2:
            return self.draw_points(self.coordinates, title, *self.names)
        places = np.column_stack([self.coordinates, self.classes.signs])
        self.draw_points(places, title, self.names[0], "label")
        self.ax.set_ylim(-2, 2)
        self.ax.set_yticks([-1, 1], ["−1", "+1"])
        return places

    def draw_points(self, places: Floats, title: str, across: str, up: str) -> Floats:
        for sign, name in ((1, self.classes.positive), (-1, self.classes.negative)):
            if name is not None:
                chosen = places[self.classes.signs == sign]
                key = style.draw_dots(self.ax, chosen, sign > 0, among=len(places))
                self.legend[key] = style.short_name(name, longest=18)
        if not self.bias:
            self.ax.plot(0, 0, marker="+", markersize=10, color=style.GREY)
        style.describe(self.ax, title, across, up)
        self.ax.margins(0.1)
        self.ax.axis(self.ax.axis())  # Lines added later must not move the view.
        return places

    def draw_line(self, plane: Plane, **look: Any) -> list[Artist]:
        """The part in view, if any, of a boundary given in drawn units."""
        ends = self._cut_view(plane)[1]
        return [self.ax.add_line(Line2D(*zip(*ends, strict=True), **look))] if ends else []

    def shade(self, plane: Plane) -> list[Artist]:
        """Tint the positive side of a boundary given in drawn units."""
        side = self._cut_view(plane)[0]
        return (
            [self.ax.add_patch(Polygon(side, fc=style.BLUE, alpha=0.08, zorder=0))] if side else []
        )

    def ring(self, places: Floats) -> Artist:
        size = style.dot_size(len(self.points)) + 7
        return self.ax.plot(*places.T, "o", ms=size, mfc="none", mec=style.INK, mew=1.4)[0]

    def in_drawn_units(self, plane: Plane) -> list[Fraction]:
        *weights, bias = map(Fraction, plane)
        if len(weights) != self.width:
            raise InputError(f"X must have the result's {len(weights)} columns, not {self.width}")
        shift = sum(map(mul, weights, self.origins))
        return [*map(mul, weights, self.units), bias + shift]

    def fields(self, plane: Plane) -> tuple[Floats, float, Fraction]:
        """Each row's field in doubles, a generous bound on their error, and their unit."""
        exact = self.in_drawn_units(plane)
        unit = max(map(abs, exact))
        *weights, bias = (float(entry / unit) for entry in exact)
        error = 1e-9 * (np.abs(self.coordinates).max(axis=0) @ np.abs(weights) + abs(bias)) + 1e-300
        return self.coordinates @ weights + bias, error, unit

    def finish(self) -> Axes:
        style.add_legend_below(self.ax, self.legend)
        return self.ax

    def _cut_view(self, plane: Plane) -> tuple[list[list[float]], list[list[float]]]:
        """The corners of the view's positive part, and those of them that lie on the boundary."""
        *weights, bias = plane
        left, right, bottom, top = map(Fraction, self.ax.axis())
        corners = [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]
        fields = [bias + sum(map(mul, corner, weights)) for corner in corners]
        side, ends = [], []
        for (p, f), (q, g) in pairwise(zip(corners, fields, strict=True)):
            if f > 0:
                side.append([float(each) for each in p])
            if (f > 0) != (g > 0):
                ends.append([float((f * b - g * a) / (f - g)) for a, b in zip(p, q, strict=True)])
                side.append(ends[-1])
        return side, ends


def _drawable(
    values: Any, scale: Fraction, name: str, movable: bool
) -> tuple[Floats, Fraction, Fraction, str]:
    """A column as doubles, with its origin, its unit and a name that shows both."""
    least, most = map(Fraction, np.array([values.min(), values.max()], values.dtype).tolist())
    origin, unit, size = Fraction(0), Fraction(1), max(most, -least)
    if movable and 0 < (most - least) * 10**5 < size:
        values, origin, size = values - values.min(), least * scale, most - least
        name = f"{name} {'−' if origin > 0 else '+'} {style.brief(abs(origin), 20)}"
    if size:
        power = round(log2_of(size * scale) * log10(2))
        if abs(power) > 5:
            unit, name = Fraction(10) ** power, f"{name}, in units of 1e{power}"
    return np.asarray(Points(values[:, None], (scale / unit,)))[:, 0], origin, unit, name
