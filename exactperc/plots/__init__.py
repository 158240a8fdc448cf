"""Figures. Each function takes and returns matplotlib axes."""

from exactperc.plots.animation import Animation
from exactperc.plots.output import check_plot_path, save, to_svg

__all__ = ["Animation", "check_plot_path", "save", "to_svg"]
