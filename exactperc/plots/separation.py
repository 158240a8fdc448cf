"""The data, with the boundary that separates it or the rows that conflict."""

from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from exactperc.errors import InputError
from exactperc.exact.points import Points, as_points
from exactperc.geometry.margin import Margin
from exactperc.geometry.separation import Separation
from exactperc.geometry.volume.patterns import Floats
from exactperc.limits import require_within
from exactperc.plots import style
from exactperc.plots.canvas import Canvas
from exactperc.plots.settings import default_settings

PANELS = 12
_BOUNDARY: dict[str, Any] = {"color": style.INK, "linewidth": 2}
_MARGIN: dict[str, Any] = {"color": style.GREY, "linewidth": 1, "linestyle": "--"}
_ROWS_FOR_COMPONENTS = 500


@default_settings()
def plot_separation(
    X: Any,
    y: Any,
    result: Separation | Margin | Sequence[Separation | Margin],
    ax: Axes | None = None,
) -> Axes:
    """What `separate` or `max_margin` found. A list of results gets a panel each.

    Past two columns, separable rows are placed by their fields, so that the boundary is seen edge
    on. Other rows are projected, which keeps the conflict in view.
    """
    if isinstance(result, Sequence):
        require_within(len(result), PANELS, "without --positive, the number of classes to draw")
        if not result or (ax is not None and len(result) > 1):
            raise InputError(f"result must be one result to fit one axes, not {len(result)}")
        panels = [ax] if len(result) == 1 else style.panels(len(result), height=4.6)
        drawn = [plot_separation(X, y, *pair) for pair in zip(result, panels, strict=True)]
        return drawn[0]
    separation = result.separation if isinstance(result, Margin) else result
    points, labelling = _points_to_draw(X, y, separation), separation.labelling
    canvas = Canvas(points, labelling.signs, labelling, bias=separation.has_bias, ax=ax)
    if separation.separable:
        _draw_boundary(canvas, separation, result if isinstance(result, Margin) else None)
    else:
        _draw_conflict(canvas, separation)
    return canvas.finish()


def _points_to_draw(X: Any, y: Any, separation: Separation) -> Points:
    """The result's own, if it encoded columns, dropped rows or made features of `X`."""
    table = separation.table
    if table.points.categories or len(table.dropped) or table.label or separation.degree > 1:
        return table.points
    points = as_points(X)
    if points.shape != table.points.shape or len(y) != len(points):
        raise InputError(
            "X and y must be those of the result, which has {:,} x {:,} points, not {:,} x {:,} "
            "and {:,} labels".format(*table.points.shape, *points.shape, len(y))
        )
    return points


def _draw_boundary(canvas: Canvas, separation: Separation, margin: Margin | None) -> None:
    found = margin if margin and margin.weights else separation
    plane = [*(found.weights or ()), found.bias or 0]
    title = "Separable" + ("" if canvas.bias else " through the origin")
    offsets = []
    if margin and margin.margin and margin.rows:
        title += f", margin {margin.margin.with_digits(4)}"
        (support,) = canvas.points.fractions(margin.support[:1])
        field = sum(map(mul, [*support, 1], plane))
        offsets = [-field, field]
    if canvas.width <= 2:
        canvas.draw_columns(title)
        planes = [canvas.in_drawn_units([*plane[:-1], plane[-1] + by]) for by in (0, *offsets)]
    else:
        fields, _, unit = canvas.fields(plane)
        peak = np.abs(fields).max() or 1
        places = np.column_stack([fields / peak, _components(canvas, apart_from=fields)[:, 0]])
        across = f"field w·x{' + b' if canvas.bias else ''} of all {canvas.width:,} columns, scaled"
        canvas.draw_points(places, title, across, "main direction of what is left")
        planes = [[Fraction(peak) * unit, Fraction(0), Fraction(by)] for by in (0, *offsets)]
    if canvas.draw_line(planes[0], **_BOUNDARY):
        canvas.legend[Line2D([], [], **_BOUNDARY)] = "boundary"
    canvas.shade(planes[0])
    for edge in planes[1:]:
        canvas.draw_line(edge, **_MARGIN)


def _draw_conflict(canvas: Canvas, separation: Separation) -> None:
    rows = separation.analysis.conflicting or []
    title = "Not separable" + ("" if canvas.bias else " through the origin")
    if canvas.width <= 2:
        places = canvas.draw_columns(title)[rows]
    else:
        names = (f"principal component {k} of {canvas.width:,} columns" for k in (1, 2))
        places = canvas.draw_points(_components(canvas), title, *names)[rows]
    canvas.legend[canvas.ring(places)] = f"{len(rows)} conflicting row{'s' * (len(rows) > 1)}"
    if canvas.width == 1:
        return
    # With a bias, both classes have the same weighted mean. No boundary can put it on both sides.
    meeting = np.zeros(2)
    if canvas.bias:
        multipliers = separation.multipliers or []
        total = sum(multipliers)
        meeting = np.array([multiplier / total for multiplier in multipliers]) @ places
        (cross,) = canvas.ax.plot(*meeting, "x", color=style.INK, ms=8, mew=2, zorder=3)
        canvas.legend[cross] = "common weighted mean"
    colours = [style.COLOURS[sign > 0] for sign in canvas.classes.signs[rows]]
    spokes = [[meeting, place] for place in places]
    canvas.ax.add_collection(LineCollection(spokes, colors=colours, linewidths=1), autolim=False)


def _components(canvas: Canvas, *, apart_from: Floats | None = None) -> Floats:
    """The two leading principal components of the columns, each column scaled to one spread."""
    rows = canvas.coordinates - canvas.bias * canvas.coordinates.mean(axis=0)
    rows /= np.where((spreads := np.linalg.norm(rows, axis=0)) > 0, spreads, 1) / len(rows) ** 0.5
    if apart_from is not None:
        known = (apart_from - canvas.bias * apart_from.mean())[:, None]
        rows -= known @ np.linalg.lstsq(known, rows)[0]
    some = rows[:: len(rows) // _ROWS_FOR_COMPONENTS + 1]
    directions = np.linalg.svd(some, full_matrices=False)[2][:2]
    # A direction's sign is arbitrary: fix it, so that every machine draws the same picture.
    directions *= np.sign(np.take_along_axis(directions, abs(directions).argmax(1)[:, None], 1))
    return np.pad(rows @ directions.T, ((0, 0), (0, 2 - len(directions))))
