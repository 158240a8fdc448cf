"""What the experiment found at each load."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from exactperc.counting.cover import model_name
from exactperc.exact.numbers import exact_text
from exactperc.exact.real import Real
from exactperc.geometry.capacity.gardner import critical_load
from exactperc.geometry.confidence import LEVEL
from exactperc.results import Result

_CITED = "the published result for large N and independent entries of variance 1; not proved here"


class CurvePoint(NamedTuple):
    """At one P: how many trials had a solution, their fraction, and its interval.

    `cover` is Cover's value, which is for zero margin.
    """

    P: int
    separable: int
    fraction: Fraction
    interval: tuple[float, float]
    cover: Fraction


@dataclass(frozen=True)
class Capacity(Result):
    """`patterns` is "gaussian", "signs" or "given".

    `log_volumes` is empty unless `volumes` were asked for. It then has, for each point of the
    curve, the median of log V over at most that many trials with a solution, or None if none had.
    """

    N: int
    patterns: str
    trials: int
    seed: int
    source: str
    curve: tuple[CurvePoint, ...]
    kappa: Fraction
    digits: int
    volumes: int
    log_volumes: tuple[float | None, ...]
    level = "sampled"

    @property
    def gardner(self) -> Real:
        """The critical load at this margin, for large N."""
        return critical_load(self.kappa, self.digits)

    def json_fields(self) -> dict[str, Any]:
        curve = [
            {
                "P": point.P,
                "alpha": exact_text(Fraction(point.P, self.N)),
                "separable": point.separable,
                "fraction": exact_text(point.fraction),
                "interval": list(map(repr, point.interval)),
                "cover": exact_text(point.cover),
            }
            for point in self.curve
        ]
        for entry, logarithm in zip(curve, self.log_volumes, strict=False):
            entry["log_volume"] = None if logarithm is None else f"{logarithm:.4f}"
        return {
            "N": self.N,
            "kappa": exact_text(self.kappa),
            "gardner": str(self.gardner),
            "gardner_note": _CITED,
            "patterns": self.patterns,
            "trials": self.trials,
            "seed": self.seed,
            "curve": curve,
            "confidence": str(LEVEL),
            "model": model_name(False),
            "input": self.source,
            "level": self.level,
        }

    def text_lines(self) -> dict[str, str]:
        table = {
            "P": f"alpha  {'feasible ' if self.kappa else 'separable'}  {LEVEL:.0%} interval    "
        }
        for P, _, fraction, (low, high), _ in self.curve:
            table[str(P)] = f"{P / self.N:<7.3g}{float(fraction):<11.4f}{low:.4f} to {high:.4f}"
        columns = [list(table.values())]
        if not self.kappa:
            columns.append(["Cover ", *(f"{float(point.cover):.4f}" for point in self.curve)])
        if self.volumes:
            logs = ("" if each is None else f"{each / self.N:.3f}" for each in self.log_volumes)
            columns.append(["(log V)/N", *logs])
        rows = ("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))
        lines = dict(zip(table, rows, strict=True))
        if self.kappa:
            lines["kappa"] = exact_text(self.kappa)
            lines["Gardner"] = f"critical load {self.gardner}\n{_CITED}"
        if self.volumes:
            lines["log V"] = f"sampled: the median of up to {self.volumes:,} trials with a solution"
        return lines | {
            "patterns": f"{self.patterns}, N = {self.N}",
            "model": model_name(False),
            "evidence": f"{self.level}: {self.trials:,} certified trials, seed {self.seed}",
        }
