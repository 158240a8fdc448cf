"""Rosenblatt's rule at work: its solid line beside the teacher's dotted one."""

from operator import mul
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from exactperc.exact.numbers import to_integer
from exactperc.geometry.volume.patterns import Floats
from exactperc.networks.training import Training
from exactperc.networks.training.api import to_hyperplane
from exactperc.plots import style
from exactperc.plots.animation import Animation
from exactperc.plots.canvas import Canvas, Plane
from exactperc.plots.settings import default_settings

FRAMES = 500
_TITLE_PAD, _CAPTION_PAD = 22, 6
_TRAINED: dict[str, Any] = {"color": style.INK, "linewidth": 2}
_EARLIER: dict[str, Any] = {"color": style.PALE, "linewidth": 1, "zorder": 1}
_TEACHER: dict[str, Any] = {"color": style.GREEN, "linewidth": 2.5, "linestyle": (0, (1, 1.5))}
_ENDINGS = {
    "converged": "Converged after",
    "not separable": "Not separable: stopped after",
    "update limit": "Stopped at the limit of",
    "pass limit": "Out of passes after",
}


@default_settings()
def plot_training(
    X: Any, y: Any, result: Training, teacher: Any = None, ax: Axes | None = None
) -> Axes:
    """The trained line, some earlier ones, and the teacher's: by default that given to `train`.

    More than two columns have no line to draw, so the figure counts the wrong rows instead.
    """
    canvas = Canvas(X, y, result.labelling, bias=result.has_bias, ax=ax)
    if canvas.width > 2:
        _draw_mistakes(canvas, result, _moments(result, 60))
        return canvas.ax
    _draw_scene(canvas, result, teacher)
    *earlier, last = map(canvas.in_drawn_units, _moments(result, 12).values())
    if [line for plane in earlier for line in canvas.draw_line(plane, **_EARLIER)]:
        canvas.legend[Line2D([], [], **_EARLIER)] = "earlier"
    canvas.shade(last)
    canvas.draw_line(last, **_TRAINED)
    return canvas.finish()


@default_settings()
def animate_training(
    X: Any,
    y: Any,
    result: Training,
    teacher: Any = None,
    ax: Axes | None = None,
    *,
    frames: int = 40,
) -> Animation:
    """The same figure in motion: a frame for each update, or for `frames` of them."""
    moments = _moments(result, to_integer(frames, "frames", least=2, most=FRAMES))
    canvas = Canvas(X, y, result.labelling, bias=result.has_bias, ax=ax)
    if canvas.width > 2:
        counts = _draw_mistakes(canvas, result, moments)
        shown: list[list[Artist]] = [
            [*canvas.ax.plot(k, n, "o", color=style.INK), _caption(canvas, k, f": {n:,} wrong")]
            for k, n in zip(moments, counts, strict=True)
        ]
    else:
        shown = _moving_line(canvas, result, teacher, moments)
        canvas.finish()
    # The outcome belongs to the last frame alone. A blank title keeps the room for two lines.
    canvas.ax.set_title(" ", fontsize=style.TYPE, pad=_TITLE_PAD)
    for frame in shown:
        title = _title(result) if frame is shown[-1] else "Training…"
        frame.append(_above(canvas, title, _TITLE_PAD, fontsize=style.TYPE))
    return Animation(canvas.ax, shown, f"Rosenblatt's rule, update by update. {_title(result)}")


def _moving_line(
    canvas: Canvas, result: Training, teacher: Any, moments: dict[int, Plane]
) -> list[list[Artist]]:
    places, rows = _draw_scene(canvas, result, teacher), result.updated_rows
    if result.updates:
        canvas.legend[canvas.ring(places[:0])] = "row just used"
    shown: list[list[Artist]] = []
    for update, weights in moments.items():
        plane = canvas.in_drawn_units(weights)
        line = canvas.draw_line(plane, **_TRAINED)
        note = "" if line else ": line out of view" if any(plane[:-1]) else ": w = 0, so no line"
        shown.append([*canvas.shade(plane), *line, _caption(canvas, update, note)])
        if update:
            shown[-1].append(canvas.ring(places[rows[update - 1]]))
    return shown


def _moments(result: Training, most: int) -> dict[int, Plane]:
    """The weights after chosen updates: the first few in turn, and then ever further apart."""
    updates = [0]
    while (left := most - len(updates)) and updates[-1] < result.updates:
        last = max(updates[-1], 1)
        updates.append(max(updates[-1] + 1, round(last * (result.updates / last) ** (1 / left))))
    states = zip(updates, result.weights_after(updates), strict=True)
    return {update: [*weights, bias] for update, (weights, bias) in states}


def _draw_scene(canvas: Canvas, result: Training, teacher: Any) -> Floats:
    """What stands still. Returns the place of each row."""
    places = canvas.draw_columns(_title(result))
    canvas.legend[Line2D([], [], **_TRAINED)] = "trained"
    teacher = result.teacher if teacher is None else teacher
    if plane := to_hyperplane(teacher, "teacher", canvas.width, bias=True):
        canvas.draw_line(canvas.in_drawn_units(plane), **_TEACHER)
        canvas.legend[Line2D([], [], **_TEACHER)] = "true"
    return places


def _draw_mistakes(canvas: Canvas, result: Training, moments: dict[int, Plane]) -> list[int]:
    counts = [_wrong_rows(canvas, plane) for plane in moments.values()]
    ax = canvas.ax
    ax.plot(list(moments), counts, color=style.BLUE, marker="o", markersize=3)
    ax.set_ylim(bottom=-0.04 * max(*counts, 1))
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    if result.updates > 100:
        ax.set_xscale("symlog", linthresh=1, linscale=0.4)
        ax.set_xlim(-0.3, 1.5 * result.updates)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    style.describe(ax, _title(result), "updates", f"wrong rows, of {len(canvas.points):,}")
    return counts


def _wrong_rows(canvas: Canvas, plane: Plane) -> int:
    """A zero field is wrong, so fields too near zero for doubles to judge are found exactly."""
    if not any(plane):
        return len(canvas.points)
    fields, error, _ = canvas.fields(plane)
    unclear = np.flatnonzero(np.abs(fields) <= error)
    for index, row in zip(unclear, canvas.points.fractions(unclear), strict=True):
        exact = sum(map(mul, [*row, 1], plane))
        fields[index] = (exact > 0) - (exact < 0)
    return int(np.count_nonzero(fields * canvas.classes.signs <= 0))


def _title(result: Training) -> str:
    return f"{_ENDINGS[result.outcome]} {result.updates:,} update{'s' * (result.updates != 1)}"


def _caption(canvas: Canvas, update: int, note: str) -> Artist:
    text = (f"update {update:,}" if update else "start") + note
    return _above(canvas, text, _CAPTION_PAD, color=style.GREY, fontsize=style.SMALL_TYPE)


def _above(canvas: Canvas, text: str, points: int, **look: Any) -> Artist:
    place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
    return canvas.ax.annotate(text, (0.5, 1), (0, points), ha="center", **place, **look)
