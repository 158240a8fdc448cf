"""The look that all figures share. It is set on each artist, over matplotlib's defaults."""

from collections.abc import Mapping
from fractions import Fraction
from io import BytesIO
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy
from numpy import array_split
from numpy.typing import NDArray

from exactperc.errors import printable
from exactperc.exact.real import Real
from exactperc.plots.settings import default_settings

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN = "#0072b2", "#d55e00", "#009e73"
ORANGE, SKY, PURPLE = "#e69f00", "#56b4e9", "#cc79a7"
INK, GREY, PALE = "#222222", "#6b6b6b", "#d4d4d4"
COLOURS = {True: BLUE, False: VERMILION}
# At five inches wide, a point of type is about a pixel on a phone.
WIDTH, TYPE, SMALL_TYPE = 5.0, 12, 11
# For text that holds a user's words: `$` and `\` mean themselves.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


class _Figure(Figure):
    """Ticks and layout are made late, perhaps by the caller's own `savefig`."""

    @default_settings()
    def draw(self, renderer: RendererBase) -> None:
        super().draw(renderer)


class _NotebookAxes(Axes):
    """Axes that a notebook can show, although pyplot knows nothing of them."""

    @default_settings()
    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        picture = BytesIO()
        figure_of(self).savefig(picture, format="png", dpi=200)
        return picture.getvalue(), {"width": round(100 * figure_of(self).get_figwidth())}


def panels(count: int, *, height: float) -> list[Axes]:
    """Axes on a figure of their own, three to a row."""
    columns, rows = min(count, 3), (count + 2) // 3
    layout = ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.08)
    figure = _Figure(figsize=(columns * WIDTH, rows * height), dpi=150, layout=layout)
    return [
        figure.add_subplot(rows, columns, n + 1, axes_class=_NotebookAxes) for n in range(count)
    ]


def prepare(ax: Axes | None, *, height: float = 3.9) -> Axes:
    """The caller's axes, or new ones."""
    if ax is None:
        (ax,) = panels(1, height=height)
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=SMALL_TYPE)
    ax.locator_params(nbins=5)
    return ax


def right_axis(ax: Axes) -> Axes:
    """A second vertical scale over the same axes."""
    twin = prepare(ax.twinx())
    twin.spines["right"].set_visible(True)
    return twin


def figure_of(ax: Axes) -> Figure:
    return ax.figure.figure


def describe(ax: Axes, title: str, across: str = "", up: str = "") -> None:
    ax.set_title(title, fontsize=TYPE, **LITERAL)
    ax.set_xlabel(across, fontsize=TYPE, **LITERAL)
    ax.set_ylabel(up, fontsize=TYPE, **LITERAL)


def add_legend(ax: Axes, entries: Mapping[Artist, str], **placement: Any) -> None:
    legend = ax.legend(
        list(entries),
        list(entries.values()),
        fontsize=SMALL_TYPE,
        frameon=False,
        handlelength=1.5,
        handletextpad=0.5,
        columnspacing=1.2,
        labelspacing=0.3,
        **placement,
    )
    for text in legend.get_texts():
        text.set(**LITERAL)


def add_legend_below(ax: Axes, entries: Mapping[Artist, str]) -> None:
    """Under the axis label, where it can hide no point."""
    under = offset_copy(ax.transAxes, figure_of(ax), y=-36, units="points")
    widths = [len(name) + 6 for name in entries.values()]
    choices = (-(-len(widths) // rows) for rows in (1, 2, 3))
    columns = next((n for n in choices if sum(map(max, array_split(widths, n))) < 52), 1)
    add_legend(
        ax,
        entries,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=under,
        ncols=columns,
    )


def dot_size(among: int) -> float:
    return 7 if among <= 60 else 4.5 if among <= 500 else 2


def draw_dots(ax: Axes, places: NDArray[Any], positive: bool, *, among: int) -> Line2D:
    """Draw one class, and return its key. The classes differ in shape too, for print in grey."""
    look: dict[str, Any] = {
        "color": COLOURS[positive],
        "marker": "o" if positive else "s",
        "ls": "",
    }
    size, opacity = dot_size(among), 1 if among <= 60 else 0.75
    ax.plot(*places.T, markersize=size, mew=0, alpha=opacity, rasterized=among > 2000, **look)
    return Line2D([], [], **look)


def short_name(name: str, *, longest: int = 32) -> str:
    """A user's name for a column or a class, on one line that fits a figure."""
    text = printable(name)
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def brief(value: Fraction, digits: int) -> str:
    """A number rounded to at most so many digits, with no trailing zeros."""
    figures, mark, exponent = str(Real.exact(value, digits)).partition("e")
    return (figures.rstrip("0").rstrip(".") if "." in figures else figures) + mark + exponent
