"""Draws the claims' figures."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from math import comb, sqrt

import numpy as np
from matplotlib.axes import Axes

from exactperc import plots
from exactperc.claims.catalogue.instances import TEACHER, XOR, taught_points
from exactperc.geometry.arcs import arcs
from exactperc.geometry.capacity import capacity
from exactperc.geometry.separation import separate
from exactperc.geometry.volume import volume
from exactperc.networks.training import train
from exactperc.plots import style


def route() -> Axes:
    ax = style.prepare(None, height=1.7)
    ax.set(xlim=(-0.4, 4.4), ylim=(-0.6, 0.7))
    ax.set_axis_off()
    style.describe(ax, "The route from a hidden weight to the loss")
    for place, name in enumerate(("$W_{ji}$", "$h_j$", "$a_j$", "$z$", r"$\ell$")):
        ax.text(place, -0.1, name, ha="center", va="center", fontsize=16)
    for (start, end), factor in zip(
        pairwise(range(5)), ("$x_i$", "$1-a_j^2$", "$v_j$", r"$\delta$"), strict=True
    ):
        ax.annotate("", (end - 0.22, -0.1), (start + 0.25, -0.1), arrowprops={"arrowstyle": "->"})
        ax.text(start + 0.5, 0.1, factor, ha="center", fontsize=14, color=style.BLUE)
    return ax


def _curves(title: str, curves: dict[str, Callable[[np.ndarray], np.ndarray]]) -> Axes:
    ax = style.prepare(None, height=3.2)
    style.describe(ax, title, "field h")
    h = np.concatenate([np.linspace(-3, -1e-6, 60), [np.nan], np.linspace(1e-6, 3, 60)])
    looks = zip(curves.items(), (style.BLUE, style.VERMILION), ("solid", "dashed"), strict=True)
    lines = {
        ax.plot(h, curve(h), color=colour, ls=dashes, lw=2)[0]: name
        for (name, curve), colour, dashes in looks
    }
    style.add_legend(ax, dict(lines.items()), loc="best")
    return ax


def sign() -> Axes:
    return _curves(
        "The sign is flat wherever it is defined", {"sign h": np.sign, "tanh h": np.tanh}
    )


def loss() -> Axes:
    curves = {
        "loss": lambda h: np.log(2 * np.cosh(h)) - h,
        "probability": lambda h: (1 + np.tanh(h)) / 2,
    }
    return _curves("For the label +1", curves)


def normalized_fields() -> Axes:
    ax = style.prepare(None, height=3.2)
    style.describe(
        ax, "Divided by √N, the spread is the same", "field/√N, for sign inputs", "density"
    )
    lines = {}
    for N, colour, marker in (
        (4, style.ORANGE, "s"),
        (16, style.GREEN, "^"),
        (100, style.BLUE, "."),
    ):
        density = [comb(N, k) / 2**N * sqrt(N) / 2 for k in range(N + 1)]
        fields = np.arange(-N, N + 1, 2) / sqrt(N)
        lines[ax.plot(fields, density, color=colour, marker=marker, ls="")[0]] = f"N = {N}"
    ax.set_xlim(-4, 4)
    style.add_legend(ax, dict(lines.items()), loc="upper right")
    return ax


def circle(angles: str, labels: str) -> Axes:
    return plots.plot_arcs(arcs(angles, labels))


def xor() -> Axes:
    return plots.plot_separation(*XOR, separate(*XOR, bias=True))


def boundary() -> Axes:
    X, y = taught_points(3)
    return plots.plot_separation(X, y, separate(X, y, bias=True))


def training() -> plots.Animation:
    X, y = taught_points(7)
    return plots.animate_training(X, y, train(X, y, bias=True, teacher=TEACHER))


def slow_training() -> Axes:
    X, y = [[1, 0], [4, -1]], [1, -1]
    return plots.plot_training(X, y, train(X, y, bias=False))


def vanishing_volume() -> Axes:
    with ThreadPoolExecutor(1) as here:  # Too short a job to repay starting processes.
        result = capacity(12, trials=100, sizes=range(3, 31, 3), volumes=7, executor=here)
    return plots.plot_capacity(result)


def margin_volume() -> Axes:
    return plots.plot_volume(volume([[1, 0], [1, 1], [2, -1]], [1, 1, 1], kappa="1/4"))
