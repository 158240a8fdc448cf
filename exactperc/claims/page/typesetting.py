"""Formulas as outlines, which need no script, font or network to show."""

from html import escape

from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from exactperc.plots.settings import default_settings

_SIZE = 100  # units to the em
_COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}


@default_settings()
def typeset(latex: str) -> str:
    font = FontProperties(math_fontfamily="cm")
    outline = TextPath(
        (0, 0), "$" + latex.replace(r"\frac", r"\dfrac") + "$", size=_SIZE, prop=font
    )
    strokes = "".join(
        _COMMANDS[code] + " ".join(f"{x:.1f} {-y:.1f}" for x, y in points.reshape(-1, 2))
        if code in _COMMANDS
        else "Z"
        for points, code in outline.iter_segments(simplify=False)
    )
    (left, bottom), (right, top) = (
        outline.vertices.min(axis=0) - 4,
        outline.vertices.max(axis=0) + 4,
    )
    return (
        f'<svg class="formula" role="img" aria-label="{escape(latex)}" '
        f'viewBox="{left:.0f} {-top:.0f} {right - left:.0f} {top - bottom:.0f}" '
        f'style="width:{1.15 * (right - left) / _SIZE:.2f}em"><path d="{strokes}"/></svg>'
    )
