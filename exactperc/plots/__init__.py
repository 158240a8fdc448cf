"""Figures. Each function takes and returns matplotlib axes."""

from exactperc.plots.animation import Animation
from exactperc.plots.circle import plot_arcs
from exactperc.plots.curves import plot_collapse, plot_realizability
from exactperc.plots.output import check_plot_path, save, to_svg

__all__ = [
    "Animation",
    "check_plot_path",
    "plot_arcs",
    "plot_collapse",
    "plot_realizability",
    "save",
    "to_svg",
]
