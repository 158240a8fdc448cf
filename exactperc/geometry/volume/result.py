"""A volume, and what is known of it."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactperc.counting.cover import model_name
from exactperc.exact.labels import Labelling
from exactperc.exact.numbers import exact_text
from exactperc.exact.real import Real
from exactperc.geometry.volume.patterns import Patterns
from exactperc.geometry.volume.sampling import Estimate
from exactperc.results import Result


@dataclass(frozen=True, eq=False, repr=False)
class Volume(Result):
    """`feasible` says exactly whether a solution exists: at zero margin, a strict one.

    `weights` then point along one. They are integers, and so not on the sphere.

    `exact` is the volume where it is known to be a fraction. `estimate` is None if `level` is
    "enclosed", and `max_margin` and its square are None at zero margin or where nothing separates.
    """

    value: Real
    exact: Fraction | None
    estimate: Estimate | None
    weights: list[int] | None
    kappa: Fraction
    margin_squared: Fraction | None
    max_margin: Real | None
    patterns: Patterns
    labelling: Labelling

    @property
    def feasible(self) -> bool:
        return self.weights is not None

    @property
    def level(self) -> str:
        return "sampled" if self.estimate else "enclosed"

    @property
    def interval(self) -> tuple[float, float] | None:
        return self.estimate.interval if self.estimate else None

    def __float__(self) -> float:
        return float(self.value)

    def __repr__(self) -> str:
        return f"<Volume: {self.value}, {self.level}, {'' if self.feasible else 'not '}feasible>"

    def to_json(self, first_row: int = 0) -> dict[str, Any]:
        points, estimate = self.patterns.points, self.estimate
        square = self.margin_squared
        answer: dict[str, Any] = {
            "value": str(self.value),
            "level": self.level,
            "exact": None if self.exact is None else exact_text(self.exact),
            "feasible": self.feasible,
            "kappa": exact_text(self.kappa),
            "margin_squared": None if square is None else exact_text(square),
        }
        if estimate:
            answer |= {"interval": estimate.bounds(), "confidence": "0.95"}
            answer |= {"samples": estimate.samples, "seed": estimate.seed}
        answer |= {"positive": self.labelling.positive, "negative": self.labelling.negative}
        return answer | {"model": model_name(False), "input": points.source}

    def summary(self, first_row: int = 0) -> dict[str, str]:
        points, estimate = self.patterns.points, self.estimate
        lines = {"volume": str(self.value), "level": self.level}
        if self.exact is not None:
            whole = self.exact.denominator == 1
            lines["volume"] = f"exactly {exact_text(self.exact)}"
            lines["volume"] += "" if whole else f" = {self.value}"
        if estimate and estimate.samples:
            low, high = estimate.bounds()
            shown = f"about {self.value}" if estimate.value else "positive, but too small to sample"
            lines["volume"] = f"{shown}; 95% interval {low} to {high}"
            lines["level"] += f", {estimate.samples:,} weights from seed {estimate.seed}"
        elif estimate:
            lines["level"] += ", but this value needed no samples"
        return lines | {
            "solutions": self._solutions(),
            "kappa": exact_text(self.kappa),
            "classes": str(self.labelling),
            "model": f"{model_name(False)}, on the sphere w.w = {points.shape[1]:,}",
            "input": points.source,
        }

    def _solutions(self) -> str:
        if not self.feasible and self.exact != 0:
            return "none strictly: a zero pattern has a zero field, which the volume allows"
        if not self.kappa:
            return "exist (certified)" if self.feasible else "none strictly (certified)"
        if self.max_margin is None:
            return "none (certified): no plane through the origin separates the classes"
        if self.margin_squared == self.kappa**2:
            return "exactly one (certified): kappa is the maximum margin"
        largest = self.max_margin
        return (
            f"{'exist' if self.feasible else 'none'} (certified): the maximum margin is {largest}"
        )
