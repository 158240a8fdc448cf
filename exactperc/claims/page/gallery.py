"""The page's figures, numbered and captioned, and their index."""

from html import escape

from exactperc import plots
from exactperc.claims.model import Claim, Figure
from exactperc.plots.settings import default_settings

_STAND_IN = "claim-figure"


class Gallery:
    """A figure is drawn once, and shown with each claim that has it."""

    def __init__(self, claims: list[Claim]) -> None:
        self._owners: dict[Figure, Claim] = {}
        for claim in claims:
            for figure in claim.figures:
                self._owners.setdefault(figure, claim)
        self._numbers = {figure: number for number, figure in enumerate(self._owners, 1)}
        self._drawn = {figure: _drawn(figure) for figure in self._owners}

    def shown_with(self, claim: Claim) -> str:
        figures = "".join(
            f'<figure id="{self._id(claim, figure)}">'
            + self._drawn[figure].replace(_STAND_IN, f"{self._id(claim, figure)}-drawing")
            + f"<figcaption><b>Figure {self._numbers[figure]}.</b> {escape(figure.caption)}"
            + "</figcaption></figure>"
            for figure in claim.figures
        )
        return f'<div class="figures">{figures}</div>'

    def index(self) -> str:
        entries = "".join(
            f'<li><a href="#{self._id(claim, figure)}">{escape(figure.caption)}</a></li>'
            for figure, claim in self._owners.items()
        )
        return f'<h2>Index of figures</h2><ol id="figures">{entries}</ol>'

    def _id(self, claim: Claim, figure: Figure) -> str:
        return f"{claim.id}-figure-{self._numbers[figure]}"


@default_settings()
def _drawn(figure: Figure) -> str:
    if isinstance(drawing := figure.draw(), plots.Animation):
        return drawing.to_html(name=_STAND_IN)
    return plots.to_svg(drawing, name=_STAND_IN)
