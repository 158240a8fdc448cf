"""An animation: a still figure, over which frames are shown in turn."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from exactperc.plots import svg
from exactperc.plots.settings import default_settings
from exactperc.plots.style import figure_of

FRAME_MS = 400
_SCRIPT = Path(__file__).with_name("player.js").read_text(encoding="utf-8")
# For a page's `script-src` policy: it lets the player run, and no other script.
SCRIPT_SOURCE = f"'sha256-{b64encode(sha256(_SCRIPT.encode()).digest()).decode()}'"
# A NUL stands for the figure's name, which keeps these rules from reaching other figures.
_PLAY_ONCE = (
    "@media screen and (prefers-reduced-motion:no-preference){"
    f".\0earlier{{animation:\0show {FRAME_MS}ms}}.\0last{{animation:\0hide 1ms backwards}}}}"
    "@keyframes \0show{from,to{visibility:visible}}@keyframes \0hide{from,to{visibility:hidden}}"
)
_PLAYER = """<div class="exactperc-player" data-frame-ms="{frame_ms}">{svg}
<p hidden><button type="button">Play</button> <button type="button">Replay</button></p>
<style>.exactperc-player p{{margin:.3em 0;text-align:center}}
.exactperc-player button{{font:inherit;min-width:6em;padding:.4em}}
@media screen{{.exactperc-player [data-shown=true]{{visibility:visible}}
.exactperc-player [data-shown=false]{{visibility:hidden}}}}
@media print{{.exactperc-player p{{display:none}}}}</style>
<script type="module">{script}</script></div>"""


@dataclass(frozen=True, repr=False)
class Animation:
    """Each frame is a few artists on `axes`. Between showings, only the last frame is visible.

    In every format it plays once, and stops on that frame. `description` is for screen readers.
    """

    axes: Axes
    frames: Sequence[Sequence[Artist]]
    description: str

    def __post_init__(self) -> None:
        for number, frame in enumerate(self.frames):
            for part, artist in enumerate(frame):
                artist.set(gid=f"frame:{number}:{part}", in_layout=False)
        self._show(self.frames[-1:])

    def drawing(self, description: str | None) -> Element:
        """SVG that plays by CSS alone. On paper, or with reduced motion, it is the last frame."""
        root = self._still(description)
        for node in root.iterfind(".//g[@data-frame]"):
            node.set("class", "\0earlier" if node.get("visibility") else "\0last")
            node.set("style", f"animation-delay:{int(node.attrib['data-frame']) * FRAME_MS}ms")
        SubElement(root, "style").text = _PLAY_ONCE
        return root

    def to_html(self, *, name: str | None = None, description: str | None = None) -> str:
        """The figure with buttons to pause and replay it. Without scripts it is the last frame."""
        picture = svg.serialized(self._still(description), name)
        return _PLAYER.format(frame_ms=FRAME_MS, svg=picture, script=_SCRIPT)

    @default_settings()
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
        first.save(path, "GIF", save_all=True, append_images=rest, duration=FRAME_MS)

    def _still(self, description: str | None) -> Element:
        """SVG that holds every frame under its number, and hides all but the last."""
        self._show(self.frames)
        try:
            root = svg.drawing(self.axes, description or self.description)
        finally:
            self._show(self.frames[-1:])
        for node in root.iter("g"):
            if node.get("id", "").startswith("frame:"):
                node.set("data-frame", number := node.attrib["id"].split(":")[1])
                if int(number) < len(self.frames) - 1:
                    node.set("visibility", "hidden")
        return root

    def _show(self, frames: Sequence[Sequence[Artist]]) -> None:
        for frame in self.frames:
            for artist in frame:
                artist.set_visible(frame in frames)

    def _repr_html_(self) -> str:
        return self.to_html()
