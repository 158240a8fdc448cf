"""A volume, and what is known of it."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from math import ceil, floor, isinf
from typing import Any

from flint import arb

from exactperc.counting.cover import model_name
from exactperc.errors import UndecidedError
from exactperc.exact.labels import Labelling
from exactperc.exact.numbers import exact_text
from exactperc.exact.real import Real
from exactperc.exact.rounding import to_ball
from exactperc.geometry.confidence import LEVEL
from exactperc.geometry.volume.angles import Turns
from exactperc.geometry.volume.estimate import (
    DIGITS,
    SMALLEST_DOUBLE,
    Estimate,
    decimal_text,
    rounded,
    rounded_down,
)
from exactperc.geometry.volume.patterns import Patterns
from exactperc.results import Result


@dataclass(frozen=True, eq=False, repr=False)
class Volume(Result):
    """`feasible` says exactly whether a solution exists: at zero margin, a strict one.

    `weights` then point along one. They are integers, and so not on the sphere.

    `formula` is V itself, where it is known. `estimate` is None if `level` is "enclosed", and
    `max_margin` and its square are None at zero margin or where nothing separates.
    """

    formula: Fraction | Turns | None
    estimate: Estimate | None
    digits: int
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
    def exact(self) -> Fraction | None:
        return self.formula if isinstance(self.formula, Fraction) else None

    @cached_property
    def value(self) -> Real | None:
        """0 only if V is 0. None if V is positive, but could not be estimated."""
        if isinstance(self.formula, Turns):
            return Real(self.formula.enclose, self.digits)
        if self.formula is not None:
            return Real.exact(self.formula, self.digits)
        value = self.estimate and self.estimate.value
        return Real.exact(value, min(self.digits, DIGITS)) if value else None

    @property
    def log_value(self) -> float | None:
        if self.formula is not None:
            return float(Real(partial(_logarithm, self.formula)))
        return self.estimate.log_value if self.estimate else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return self.estimate.interval if self.estimate else None

    @property
    def log_interval(self) -> tuple[float, float] | None:
        return self.estimate.log_interval if self.estimate else None

    @property
    def lower_bound(self) -> Decimal:
        """Rigorous at both levels, and positive whenever V is."""
        if isinstance(self.formula, Turns):
            return rounded_down(Real(self.formula.enclose))
        if self.estimate and self.formula is None:
            return self.estimate.lower_bound
        return rounded(Fraction(self.formula or 0), up=False)

    @property
    def reason(self) -> str | None:
        """Why a sampled volume has no interval, or no value."""
        return self.estimate.reason if self.estimate else None

    def __float__(self) -> float:
        """A positive volume below the doubles gives the smallest of them, and never 0."""
        if self.value is None:
            raise UndecidedError(f"the volume is positive, but has no estimate: {self.reason}")
        return 0.0 if self.exact == 0 else max(float(self.value), SMALLEST_DOUBLE)

    def __repr__(self) -> str:
        value = "positive" if self.value is None else self.value
        return f"<Volume: {value}, {self.level}, {'' if self.feasible else 'not '}feasible>"

    def json_fields(self) -> dict[str, Any]:
        points, estimate = self.patterns.points, self.estimate
        square = self.margin_squared
        answer: dict[str, Any] = {
            "value": None if self.value is None else str(self.value),
            "log_value": self._log_text(),
            "log_interval": self._log_bounds(),
            "lower_bound": decimal_text(self.lower_bound),
            "level": self.level,
            "exact": None if self.exact is None else exact_text(self.exact),
            "feasible": self.feasible,
            "kappa": exact_text(self.kappa),
            "margin_squared": None if square is None else exact_text(square),
        }
        if estimate:
            answer |= {"interval": estimate.bounds(), "confidence": str(LEVEL)}
            answer |= {"method": estimate.method, "reason": estimate.reason}
            answer |= {"samples": estimate.samples, "seed": estimate.seed}
        answer |= {"positive": self.labelling.positive, "negative": self.labelling.negative}
        return answer | {"model": model_name(False), "input": points.source}

    def text_lines(self) -> dict[str, str]:
        points = self.patterns.points
        estimate = self.estimate if self.formula is None else None
        return (self._estimated(estimate) if estimate else self._known()) | {
            "solutions": self._solutions(),
            "kappa": exact_text(self.kappa),
            "classes": str(self.labelling),
            "model": f"{model_name(False)}, on the sphere w.w = {points.shape[1]:,}",
            "input": points.source,
        }

    def _known(self) -> dict[str, str]:
        lines = {"volume": str(self.value)}
        if self.exact is not None:
            decimal = "" if self.exact.denominator == 1 else f" = {self.value}"
            lines["volume"] = f"exactly {exact_text(self.exact)}{decimal}"
        if self.exact != 0:
            lines["log volume"] = str(self._log_text())
        unsampled = ", but this value needed no samples" if self.estimate else ""
        return lines | {"level": self.level + unsampled}

    def _estimated(self, estimate: Estimate) -> dict[str, str]:
        def interval(ends: list[str] | None) -> str:
            return f"; {LEVEL:.0%} interval {ends[0]} to {ends[1]}" if ends else ""

        if self.value is None:
            lines = {"volume": f"positive{interval(estimate.bounds())}"}
            lines["no estimate"] = str(self.reason)
        else:
            lines = {"volume": f"about {self.value}{interval(estimate.bounds())}"}
            lines["log volume"] = f"about {self._log_text()}{interval(self._log_bounds())}"
            lines |= {"no interval": self.reason} if self.reason else {}
        lines["at least"] = f"{decimal_text(self.lower_bound)} (rigorous)"
        drawn = "points of a walk" if estimate.method == "walk" else "weights"
        effort = f", {estimate.samples:,} {drawn} from seed {estimate.seed}"
        return lines | {"level": self.level + (effort if estimate.samples else "")}

    def _log_text(self) -> str | None:
        if self.formula is not None:
            return str(Real(partial(_logarithm, self.formula), self.digits))
        return None if self.log_value is None else f"{self.log_value:.{DIGITS}f}"

    def _log_bounds(self) -> list[str] | None:
        """The interval of the logarithm, rounded outwards."""
        if not self.log_interval:
            return None
        unit = 10**DIGITS
        return [
            f"{end if isinf(end) else outwards(end * unit) / unit:.{DIGITS}f}"
            for end, outwards in zip(self.log_interval, (floor, ceil), strict=True)
        ]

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


def _logarithm(formula: Fraction | Turns, bits: int) -> arb:
    if isinstance(formula, Turns):
        return formula.enclose(bits).log()
    return to_ball(formula).log() if formula else arb("-inf")
