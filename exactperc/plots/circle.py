"""The circle of weights in two dimensions, and the arc of it that solves the problem."""
# ruff: noqa: RUF001

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Wedge
from numpy.typing import ArrayLike, NDArray

from exactperc.exact.numbers import exact_text
from exactperc.exact.real import Real
from exactperc.geometry.arcs import Arcs
from exactperc.plots import style
from exactperc.plots.settings import default_settings

# With more patterns than this, names and signs would cover one another.
_NAMED = 6


@default_settings()
def plot_arcs(result: Arcs, ax: Axes | None = None) -> Axes:
    """The arcs with their labellings, the admissible one marked, and Gardner's integral."""
    size = len(result.angles)
    admissible = result.admissible
    ax = draw_circle(
        ax,
        [float(angle) for angle in result.angles],
        [sign == "+" for sign in result.labels],
        (float(admissible.start), float(admissible.degrees)) if admissible else None,
    )
    cuts = _towards([float(arc.start) for arc in result.arcs])
    spokes = [[(0, 0), 1.06 * cut] for cut in cuts]
    ax.add_collection(
        LineCollection(spokes, colors=style.GREY, linewidths=min(0.8, 60 / len(cuts)))
    )
    if size <= _NAMED:
        _write_labellings(ax, result)
    fewer = "=" if result.general_position else "<"
    ax.set_title(
        f"P = {size}: {result.count} arcs {fewer} 2P" + ("" if admissible else ", none admissible"),
        fontsize=style.TYPE,
    )
    ax.set_xlabel(
        r"$V=\int_0^{2\pi}\dfrac{d\theta}{2\pi}\,"
        rf"\prod_{{\mu=1}}^{{{size}}}\Theta\left(\sigma^\mu\cos(\theta-\varphi^\mu)\right)"
        f"{_equals(result.volume)}$",
        fontsize=style.TYPE,
        usetex=False,
    )
    return ax


def draw_circle(
    ax: Axes | None,
    angles: Sequence[float],
    positive: Sequence[bool],
    arc: tuple[float, float] | None,
) -> Axes:
    """The patterns' directions, and an arc given by its start and its length, all in degrees."""
    ax = style.prepare(ax, height=5)
    ax.set(xlim=(-1.6, 1.6), ylim=(-1.3, 1.3), xticks=[], yticks=[], aspect="equal")
    ax.set_frame_on(False)
    ax.add_patch(Circle((0, 0), 1, fill=False, color=style.INK, linewidth=1.2))
    legend: dict[Artist, str] = {}
    for sign, name in ((True, "σ = +1"), (False, "σ = −1")):
        tips = 0.6 * _towards(np.unique(np.round(np.array(angles)[np.equal(positive, sign)], 1)))
        if len(tips):
            if len(angles) <= 10 * _NAMED:
                rays = [[(0, 0), tip] for tip in tips]
                ax.add_collection(LineCollection(rays, colors=style.COLOURS[sign], linewidths=1.6))
            legend[style.draw_dots(ax, tips, sign, among=len(angles))] = name
    if len(angles) <= _NAMED:
        _name_patterns(ax, angles)
    if arc:
        start, length = arc
        ax.add_patch(Wedge((0, 0), 1, start, start + length, fc=style.GREEN, alpha=0.18, zorder=0))
        rim = _towards(np.linspace(start, start + length, 61))
        ax.plot(*rim.T, color=style.GREEN, linewidth=5, solid_capstyle="butt")
        if length < 1:
            ax.plot(*rim[30], color=style.GREEN, marker="o", markersize=6)
        legend[Line2D([], [], color=style.GREEN, linewidth=5)] = "admissible weights"
    style.add_legend(ax, legend, loc="upper center", bbox_to_anchor=(0.5, 0.03), ncols=3)
    ax.xaxis.labelpad = 24
    return ax


def _name_patterns(ax: Axes, angles: Sequence[float]) -> None:
    """Patterns that point nearly the same way share one name."""
    groups: dict[float, list[str]] = defaultdict(list)
    for number, angle in enumerate(angles, 1):
        near = (other for other in groups if abs((other - angle + 180) % 360 - 180) < 12)
        groups[next(near, angle)].append(str(number))
    for angle, numbers in groups.items():
        shown = numbers if len(numbers) < 3 else [numbers[0], "…"]
        name = rf"$\xi^{{{','.join(shown)}}}$"
        ax.annotate(
            name, tuple(0.79 * _towards(angle)), ha="center", va="center", fontsize=style.TYPE
        )


def _write_labellings(ax: Axes, result: Arcs) -> None:
    """Beside each arc its signs, the admissible arc first, as far as there is room."""
    half_width = 0.066 * len(result.angles)
    taken: list[NDArray[np.float64]] = []
    for arc in sorted(result.arcs, key=lambda arc: (arc.labels != result.labels, -arc.degrees)):
        outwards = _towards(float(arc.start + arc.degrees / 2))
        place = outwards * (1.06 + abs(outwards) @ (half_width, 0.08))
        if all((abs(place - other) > (2 * half_width, 0.13)).any() for other in taken):
            taken.append(place)
            chosen = arc.labels == result.labels
            ax.annotate(
                "\N{HAIR SPACE}".join(arc.labels).replace("-", "\N{MINUS SIGN}"),
                tuple(place),
                ha="center",
                va="center",
                fontsize=style.TYPE,
                color=style.GREEN if chosen else style.INK,
                fontweight="bold" if chosen else "normal",
            )


def _equals(volume: Fraction) -> str:
    if volume.denominator > 10**5:
        return rf"\approx\mathrm{{{Real.exact(volume, 4)}}}".replace("-", "{-}")
    numerator, _, denominator = exact_text(volume).partition("/")
    return rf"=\dfrac{{{numerator}}}{{{denominator}}}" if denominator else f"={numerator}"


def _towards(degrees: ArrayLike) -> NDArray[np.float64]:
    return np.stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], axis=-1)
