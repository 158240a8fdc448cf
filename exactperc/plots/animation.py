"""An animation: a still figure, over which frames are shown in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from exactperc.plots import svg
from exactperc.plots.style import figure_of

FRAME_MS, LAST_FRAME_MS = 400, 2400


@dataclass(frozen=True, repr=False)
class Animation:
    """Each frame is a few artists on `axes`. Between showings, only the last frame is visible."""

    axes: Axes
    frames: Sequence[Sequence[Artist]]

    def __post_init__(self) -> None:
        for number, frame in enumerate(self.frames):
            for part, artist in enumerate(frame):
                artist.set(gid=f"frame:{number}:{part}", in_layout=False)
        self._show(self.frames[-1:])

    def drawing(self, description: str | None) -> Element:
        """SVG that plays by CSS alone. Paper, and a viewer without CSS, get the last frame."""
        self._show(self.frames)
        try:
            root = svg.drawing(self.axes, description)
        finally:
            self._show(self.frames[-1:])
        last = len(self.frames) - 1
        period = last * FRAME_MS + LAST_FRAME_MS
        for node in root.iter("g"):
            if node.get("id", "").startswith("frame:"):
                number = int(node.attrib["id"].split(":")[1])
                node.set("class", "\0last" if number == last else "\0frame")
                if number < last:
                    node.set("visibility", "hidden")
                    node.set("style", f"animation-delay:{number * FRAME_MS}ms")
        SubElement(root, "style").text = "@media screen{%s}" % "".join(  # noqa: UP031
            f".\0{name}{{animation:\0{name} {period}ms step-end infinite}}@keyframes \0{name}"
            f"{{0%{{visibility:{before}}}{switch / period:.4%},100%{{visibility:{after}}}}}"
            for name, before, switch, after in (
                ("frame", "visible", FRAME_MS, "hidden"),
                ("last", "hidden", last * FRAME_MS, "visible"),
            )
        )
        return root

    def write_gif(self, path: Path) -> None:
        """The still is drawn once, and each frame is painted onto a copy of it."""
        figure = figure_of(self.axes)
        own_canvas, canvas = figure.canvas, FigureCanvasAgg(figure)
        pictures = []
        try:
            self._show([])
            canvas.draw()  # type: ignore[no-untyped-call]
            still = canvas.copy_from_bbox(figure.bbox)  # type: ignore[no-untyped-call]
            self._show(self.frames)
            for frame in self.frames:
                canvas.restore_region(still)  # type: ignore[no-untyped-call]
                for artist in frame:
                    figure.draw_artist(artist)
                pixels = canvas.buffer_rgba()  # type: ignore[no-untyped-call]
                size = canvas.get_width_height()
                pictures.append(Image.frombuffer("RGBA", size, pixels).convert("RGB"))
        finally:
            self._show(self.frames[-1:])
            figure.set_canvas(own_canvas)
        palette = pictures[-1].quantize(64, method=Image.Quantize.MAXCOVERAGE)
        first, *rest = (
            each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures
        )
        durations = [FRAME_MS] * len(rest) + [LAST_FRAME_MS]
        first.save(path, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)

    def _show(self, frames: Sequence[Sequence[Artist]]) -> None:
        for frame in self.frames:
            for artist in frame:
                artist.set_visible(frame in frames)

    def _repr_html_(self) -> str:
        return svg.serialized(self.drawing(None), None)
