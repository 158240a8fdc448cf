"""Gardner's volume: as an arc in two dimensions, and otherwise against the margin."""

import math

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from exactperc.geometry.margin import max_margin
from exactperc.geometry.volume import Volume, sampling
from exactperc.geometry.volume.patterns import Patterns, log2_of
from exactperc.geometry.volume.regions import arc_ends
from exactperc.plots import style
from exactperc.plots.circle import draw_circle
from exactperc.plots.settings import default_settings

_STEPS = 100


@default_settings()
def plot_volume(result: Volume, ax: Axes | None = None) -> Axes:
    """For N = 2 the arc of solutions. Otherwise the volume, sampled, at every margin."""
    patterns = result.patterns.nonzero()
    if patterns.points.shape[1] == 2:
        ax = _plot_arc(result, patterns, ax)
    else:
        ax = _plot_decay(result, patterns, ax)
    value = f"≈ {result.value.with_digits(4)}" if result.exact is None else f"= {result.exact}"
    if result.estimate and result.exact is None and not result.estimate.value:
        value = f"< {result.estimate.bounds()[1]} (95%)"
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
        legend = _draw_curve(ax, result, patterns, unit)
    if (log2_share := log2_of(result.kappa) - unit if result.kappa else -math.inf) < 2:
        (dot,) = ax.plot(2**log2_share, float(result), "o", color=style.VERMILION, clip_on=False)
        legend[dot] = "this result"
    style.add_legend_below(ax, legend)
    return ax


def _draw_curve(ax: Axes, result: Volume, patterns: Patterns, unit: float) -> dict[Artist, str]:
    samples, seed = sampling.default_samples(len(patterns.signs)), 0
    if result.estimate:
        samples, seed = result.estimate.samples or samples, result.estimate.seed
    shares = np.linspace(0, 1, _STEPS + 1)
    counts = np.zeros(_STEPS, int)
    for batch in sampling.margins(patterns, samples, seed, unit):
        counts += np.histogram(batch.clip(max=1), shares)[0]
    estimates = [
        sampling.from_hits(int(hits), samples, seed) for hits in counts[::-1].cumsum()[::-1]
    ]
    lows, highs = np.transpose([each.interval for each in estimates])
    band = ax.fill_between(shares[:-1], lows, highs, color=style.SKY, alpha=0.4, linewidth=0)
    (curve,) = ax.plot(shares[:-1], [float(each.value) for each in estimates], color=style.BLUE)
    ax.axvline(1, color=style.GREY, linestyle="--", linewidth=1)
    ax.set_ylim(bottom=0)
    return {curve: "sampled", band: "95% interval"}


def _degrees(x: int, y: int) -> float:
    size = max(abs(x), abs(y))
    return math.degrees(math.atan2(y / size, x / size))
