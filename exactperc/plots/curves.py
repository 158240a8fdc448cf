"""The probability that random labels can be realized, against the load."""
# ruff: noqa: RUF001

import math
from collections.abc import Iterable

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import NDArray

from exactperc.counting.tails import binomial_tail
from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import to_integer
from exactperc.geometry.capacity import Capacity
from exactperc.limits import require_within
from exactperc.plots import style
from exactperc.plots.settings import default_settings

CURVES = 8
DIMENSION = 10**6
_COLOURS = (style.ORANGE, style.GREEN, style.BLUE, style.VERMILION, style.PURPLE, style.SKY)
_DASHES = ((0, (1, 1)), (0, (4, 1.5)), "solid")
_MARKERS = "s^oDvP<X"
_LOAD = "load α = P/N"


@default_settings()
def plot_realizability(dimensions: Iterable[int] = (5, 20, 200), ax: Axes | None = None) -> Axes:
    """Cover's probability against alpha = P/N for each N, and the step that it tends to."""
    sizes = _sizes(dimensions)
    ax = _probability_axes(ax, "Realizability falls through 1/2 at α = 2", _LOAD)
    legend: dict[Artist, str] = {}
    for index, N in enumerate(sizes):
        P, probability = _cover_curve(N, 0, 4 * N)
        colour = _COLOURS[index % len(_COLOURS)]
        # Only whole P have a value, so mark them wherever they can be told apart.
        marker = _MARKERS[index] if N <= 10 else ""
        dashes = "solid" if N <= 10 else _DASHES[(index - len(sizes)) % len(_DASHES)]
        (line,) = ax.plot(P / N, probability, color=colour, ls=dashes, lw=2, marker=marker, ms=4)
        legend[line] = f"N = {N:,}"
    (step,) = ax.plot([0, 2, 2, 4], [1, 1, 0, 0], color=style.INK, linewidth=0.9, zorder=1)
    ax.set(xlim=(0, 4), xticks=range(5))
    style.add_legend(ax, legend | {step: "N → ∞"}, loc="upper right")
    return ax


@default_settings()
def plot_collapse(dimensions: Iterable[int] = (5, 20, 200), ax: Axes | None = None) -> Axes:
    """The same probabilities at alpha = 2 + t/sqrt(N), beside their limit Phi(-t/sqrt(2))."""
    sizes = _sizes(dimensions)
    ax = _probability_axes(ax, "Rescaled by √N, the curves collapse", "t = (α − 2) √N")
    legend: dict[Artist, str] = {}
    for index, N in enumerate(sizes):
        P = np.unique(np.round(2 * N + np.linspace(-5, 5, 25 + 2 * index) * math.sqrt(N)).clip(1))
        (dots,) = ax.plot(
            (P - 2 * N) / math.sqrt(N),
            _probabilities(P, N),
            linestyle="",
            color=_COLOURS[index % len(_COLOURS)],
            marker=_MARKERS[index],
            markersize=5,
        )
        legend[dots] = f"N = {N:,}"
    t = np.linspace(-5, 5, 101)
    (limit,) = ax.plot(t, [math.erfc(each / 2) / 2 for each in t], color=style.INK, zorder=1)
    ax.set_xlim(-5.2, 5.2)
    style.add_legend(ax, legend | {limit: "Φ(−t/√2)"}, loc="upper right")
    return ax


@default_settings()
def plot_capacity(result: Capacity, ax: Axes | None = None) -> Axes:
    """The fractions that `capacity` measured, on Cover's curve or beside Gardner's load.

    If it measured volumes too, (log V)/N is drawn against the same loads.
    """
    N, kind = result.N, {"gaussian": "Gaussian", "signs": "±1"}.get(result.patterns, "given")
    ax = style.prepare(ax, height=4.3)
    margin = f"\nat κ = {style.brief(result.kappa, 4)}" if result.kappa else ""
    style.describe(ax, f"Random labels on {kind} patterns, N = {N:,}{margin}", _LOAD)
    loads = [point.P / N for point in result.curve]
    legend: dict[Artist, str] = {}
    if result.volumes:
        logarithms = np.array(result.log_volumes, float) / N
        (line,) = ax.plot(loads, logarithms, "s-", color=style.VERMILION, markersize=4)
        ax.set_ylabel("(log V)/N", color=style.VERMILION)
        ax.set_ylim(top=-0.04 * min(ax.get_ylim()[0], -1))
        legend[line] = "median (log V)/N"
    legend |= _draw_fractions(style.right_axis(ax) if result.volumes else ax, result, loads)
    if result.kappa:
        load = result.gardner.with_digits(3)
        critical = ax.axvline(float(load), color=style.INK, linestyle="--", linewidth=1.2)
        legend[critical] = f"Gardner's load for large N, {load}"
    ax.set_xlim(left=0)
    style.add_legend_below(ax, legend)
    return ax


def _draw_fractions(ax: Axes, result: Capacity, loads: list[float]) -> dict[Artist, str]:
    _scale_for_fractions(ax)
    name = "feasible fraction" if result.kappa or result.volumes else "separable fraction"
    ax.set_ylabel(name, fontsize=style.TYPE, color=style.BLUE if result.volumes else "black")
    lows, highs = zip(*(point.interval for point in result.curve), strict=True)
    ax.vlines(loads, lows, highs, color=style.BLUE, linewidth=1)
    fractions = [float(point.fraction) for point in result.curve]
    (dots,) = ax.plot(loads, fractions, "o", color=style.BLUE, markersize=4)
    legend: dict[Artist, str] = {
        dots: f"{result.trials:,} trial{'s' * (result.trials > 1)}, 95% intervals"
    }
    if not result.kappa:
        P, cover = _cover_curve(result.N, 0, result.curve[-1].P)
        legend[ax.plot(P / result.N, cover, color=style.INK, linewidth=1.2, zorder=1)[0]] = "Cover"
    return legend


def _sizes(dimensions: Iterable[int]) -> list[int]:
    several = isinstance(dimensions, Iterable) and not isinstance(dimensions, str)
    given = list(dimensions) if several else [dimensions]
    if not given:
        raise InputError(f"dimensions must hold at least one N, not {quoted(dimensions)}")
    require_within(len(given), CURVES, "the number of dimensions")
    return sorted({to_integer(N, "N", least=1, most=DIMENSION) for N in given})


def _probability_axes(ax: Axes | None, title: str, across: str) -> Axes:
    ax = style.prepare(ax)
    style.describe(ax, title, across)
    ax.set_ylabel(r"realizable fraction $C(P,N)\,/\,2^P$", parse_math=True)
    _scale_for_fractions(ax)
    return ax


def _scale_for_fractions(ax: Axes) -> None:
    ax.set(ylim=(-0.04, 1.04), yticks=[0, 0.5, 1])
    ax.axhline(0.5, color=style.PALE, linewidth=0.8, zorder=0)


def _cover_curve(N: int, low: int, high: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Whole P from `low` to `high`, closest together in the window where the curve falls."""
    window = 2 * N + math.sqrt(N) * np.linspace(-8, 12, 101)
    P = np.unique(np.round([low, *window, high]).clip(low, high))
    return P, _probabilities(P, N)


def _probabilities(P: NDArray[np.float64], N: int) -> NDArray[np.float64]:
    return np.array([float(binomial_tail(int(each) - 1, N - 1)) if each else 1 for each in P])
