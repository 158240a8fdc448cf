"""Gardner's volume: as an arc in two dimensions, and otherwise against the margin."""

import math
from fractions import Fraction

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from exactperc.exact.real import Real
from exactperc.geometry.margin import max_margin
from exactperc.geometry.volume import Volume, sampling, volume
from exactperc.geometry.volume.patterns import Patterns, log2_of
from exactperc.geometry.volume.regions import arc_ends
from exactperc.geometry.volume.sampling import QUICK_SAMPLES
from exactperc.plots import style
from exactperc.plots.circle import draw_circle
from exactperc.plots.settings import default_settings

_STEPS = 100
_SHARES = (0, 0.25, 0.5, 0.7, 0.85, 0.95)


@default_settings()
def plot_volume(result: Volume, ax: Axes | None = None) -> Axes:
    """For N = 2 the arc of solutions. Otherwise the volume, sampled, at every margin."""
    patterns = result.patterns.nonzero()
    if patterns.points.shape[1] == 2:
        ax = _plot_arc(result, patterns, ax)
    else:
        ax = _plot_decay(result, patterns, ax)
    if result.exact is not None:
        value = f"= {result.exact}"
    else:
        value = "> 0" if result.value is None else f"≈ {result.value.with_digits(4)}"
    exists = "solutions exist" if result.feasible else "no solution"
    if not result.kappa and not result.feasible:
        exists = "no strict solution"
    elif result.feasible and result.exact == 0:
        exists = "one solution"
    ax.set_title(f"V {value} at κ = {style.brief(result.kappa, 4)}: {exists}", fontsize=style.TYPE)
    return ax


def _plot_arc(result: Volume, patterns: Patterns, ax: Axes | None) -> Axes:
    arc = None
    if result.exact == 0 and result.weights:
        arc = _degrees(*result.weights), 0.0
    elif result.exact == 1:
        arc = 0.0, 360.0
    elif result.exact != 0:
        (x, y), _, margin = arc_ends(patterns, result.kappa)
        half_width = math.degrees(math.acos(math.sqrt(margin**2 / (x * x + y * y))))
        arc = _degrees(x, y) - half_width, 360 * float(result)
    x, y = patterns.polar()[0].T * patterns.signs
    return draw_circle(
        ax, np.degrees(np.arctan2(y, x)).tolist(), (patterns.signs > 0).tolist(), arc
    )


def _plot_decay(result: Volume, patterns: Patterns, ax: Axes | None) -> Axes:
    ax = style.prepare(ax)
    whole = result.patterns
    best = max_margin(whole.points, whole.signs, bias=False)
    legend: dict[Artist, str] = {}
    height = None if result.value is None else float(result)
    samples = sampling.default_samples(len(whole.signs))
    seed = result.estimate.seed if result.estimate else 0
    if result.estimate and result.estimate.method == "direct":
        samples = result.estimate.samples
    # Margins are drawn as shares of the largest, which has no other bound on its size.
    if best.margin_squared is None or best.margin is None:
        style.describe(ax, "", "margin κ", "volume V")
        unit = log2_of(result.kappa) if result.kappa else 0
        (zero,) = ax.plot([0, 1.1], [0, 0], color=style.BLUE, linewidth=2)
        ax.set(xticks=[0], ylim=(-0.025, max(0.5, 1.1 * float(result))))
        legend[zero] = "exactly 0 at every κ > 0"
    else:
        across = f"margin κ, as a share of the maximum, {best.margin.with_digits(4)}"
        style.describe(ax, "", across, "volume V")
        unit = log2_of(best.margin_squared) / 2
        if not sampling.sees_enough(
            patterns, result.kappa if result.exact != 0 else Fraction(0), samples, seed
        ):
            ax.set_ylabel("log V")
            legend, height = _draw_logarithms(ax, patterns, best.margin, seed), result.log_value
        else:
            legend = _draw_curve(ax, patterns, unit, samples, seed)
        ax.axvline(1, color=style.GREY, linestyle="--", linewidth=1)
    log2_share = log2_of(result.kappa) - unit if result.kappa else -math.inf
    if log2_share < 2 and height is not None and math.isfinite(height):
        (dot,) = ax.plot(2**log2_share, height, "o", color=style.VERMILION, clip_on=False)
        legend[dot] = "this result"
    style.add_legend_below(ax, legend)
    return ax


def _draw_logarithms(ax: Axes, patterns: Patterns, largest: Real, seed: int) -> dict[Artist, str]:
    """A small volume needs a walk at each margin, so there are few, and each is short."""
    unit, logarithms = Fraction(str(largest)), []
    for share in _SHARES:
        kappa = Fraction(share) * unit
        result = volume(
            patterns.points, patterns.signs, kappa=kappa, samples=QUICK_SAMPLES, seed=seed
        )
        logarithms.append(result.log_value if result.log_interval else None)
    (curve,) = ax.plot(_SHARES, np.array(logarithms, float), ".-", color=style.BLUE)
    ax.set_xlim(-0.05, 1.05)
    return {curve: "sampled" if any(logarithms) else "too small to estimate"}


def _draw_curve(
    ax: Axes, patterns: Patterns, unit: float, samples: int, seed: int
) -> dict[Artist, str]:
    shares = np.linspace(0, 1, _STEPS + 1)
    counts = np.zeros(_STEPS, int)
    for batch in sampling.margins(patterns, samples, seed, unit):
        counts += np.histogram(batch.clip(max=1), shares)[0]
    estimates = [
        sampling.from_hits(int(hits), samples, seed) for hits in counts[::-1].cumsum()[::-1]
    ]
    lows, highs = np.array([each.interval for each in estimates]).T
    band = ax.fill_between(shares[:-1], lows, highs, color=style.SKY, alpha=0.4, linewidth=0)
    (curve,) = ax.plot(
        shares[:-1], [float(each.value or 0) for each in estimates], color=style.BLUE
    )
    ax.set_ylim(bottom=0)
    return {curve: "sampled", band: "95% interval"}


def _degrees(x: int, y: int) -> float:
    size = max(abs(x), abs(y))
    return math.degrees(math.atan2(y / size, x / size))
