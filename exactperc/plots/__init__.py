"""Figures. Each function takes and returns matplotlib axes."""

from exactperc.plots.animation import Animation
from exactperc.plots.circle import plot_arcs
from exactperc.plots.curves import plot_capacity, plot_collapse, plot_realizability
from exactperc.plots.output import check_plot_path, save, to_svg
from exactperc.plots.separation import plot_separation
from exactperc.plots.training import animate_training, plot_training
from exactperc.plots.volume import plot_volume

__all__ = [
    "Animation",
    "animate_training",
    "check_plot_path",
    "plot_arcs",
    "plot_capacity",
    "plot_collapse",
    "plot_realizability",
    "plot_separation",
    "plot_training",
    "plot_volume",
    "save",
    "to_svg",
]
