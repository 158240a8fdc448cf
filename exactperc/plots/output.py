"""Figures as files and as text."""

import os
from pathlib import Path

from matplotlib.axes import Axes

from exactperc.errors import InputError, printable, quoted
from exactperc.files.output import AnyPath, atomic_path, write_text
from exactperc.plots import svg
from exactperc.plots.animation import Animation
from exactperc.plots.settings import default_settings
from exactperc.plots.style import figure_of

_STILL = (".svg", ".png", ".pdf")
_MOVING = (".gif", ".html")
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Perceptron training</title>
<style>body{margin:0;font-family:sans-serif}
svg{display:block;width:100vw;max-height:calc(100vh - 3.5em)}</style>
%s</html>
"""


def check_plot_path(path: AnyPath, *, animated: bool = False) -> None:
    """Refuse a path that `save` would refuse, before any long work is done."""
    suffixes = _STILL + _MOVING if animated else _STILL
    if Path(path).suffix.lower() not in suffixes:
        choices = f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"
        raise InputError(f"the figure's name must end in {choices}, not {quoted(str(path))}")
    if not os.path.isdir(Path(path).parent):
        raise InputError(f"cannot write {printable(path)}: its folder does not exist")


@default_settings()
def save(figure: Axes | Animation, path: AnyPath) -> None:
    """Write the whole figure, or nothing. As PNG or PDF, an animation shows its last frame."""
    check_plot_path(path, animated=isinstance(figure, Animation))
    suffix = Path(path).suffix.lower()
    if suffix == ".svg":
        write_text(path, f"{to_svg(figure)}\n")
    elif isinstance(figure, Animation) and suffix == ".html":
        write_text(path, _PAGE % figure.to_html())
    elif isinstance(figure, Animation) and suffix == ".gif":
        with atomic_path(path) as scratch:
            figure.write_gif(scratch)
    else:
        ax = figure.axes if isinstance(figure, Animation) else figure
        undated = {"CreationDate": None} if suffix == ".pdf" else None
        with atomic_path(path) as scratch:
            figure_of(ax).savefig(scratch, format=suffix[1:], dpi=200, metadata=undated)


def to_svg(
    figure: Axes | Animation, *, name: str | None = None, description: str | None = None
) -> str:
    """One `<svg>` element: the same text on every run, with no script and no outside reference.

    Its ids start with `name`, by default a digest of the figure, so that figures can share a page.
    `description` is for screen readers, and is by default the title.
    """
    if isinstance(figure, Animation):
        return svg.serialized(figure.drawing(description), name)
    return svg.serialized(svg.drawing(figure, description), name)
