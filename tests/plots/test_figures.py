"""What each figure draws, read back from its artists."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from matplotlib.lines import Line2D
from matplotlib.patches import Wedge
from matplotlib.text import Text
from scipy.stats import norm

import exactperc as ep
from exactperc import plots
from exactperc.plots import style

X, Y = [[1, 3], [2, 5], [4, 1], [5, 2], [3, 4], [3, 0]], [1, 1, -1, -1, 1, -1]


def lines(ax, **look):
    """The coordinates of each line that has these properties."""
    alike = (line for line in ax.lines if look.items() <= line.properties().items())
    return [line.get_xydata() for line in alike]


def boundary(ax):
    (ends,) = lines(ax, color=style.INK, linewidth=2)
    return ends


def cover(P, N):
    return sum(math.comb(P - 1, k) for k in range(N)) / 2 ** (P - 1) if P else 1


def wedge(ax):
    (patch,) = (patch for patch in ax.patches if isinstance(patch, Wedge))
    return patch.theta1 % 360, patch.theta2 % 360


def test_arcs_show_the_admissible_arc_and_the_integral():
    ax = plots.plot_arcs(ep.arcs("0,50,110", "++-"))
    assert wedge(ax) == (320, 20)
    assert ax.get_xlabel().startswith(r"$V=\int")
    assert ax.get_xlabel().endswith(r"=\dfrac{1}{6}$")
    assert "none admissible" in plots.plot_arcs(ep.arcs("0,180")).get_title()


def test_realizability_is_covers_formula():
    (curve,) = lines(plots.plot_realizability([30]), linewidth=2)
    assert curve[:, 1] == pytest.approx([cover(round(30 * alpha), 30) for alpha in curve[:, 0]])


def test_curves_collapse_onto_the_normal_limit():
    ax = plots.plot_collapse([10**6])
    for t, probability in np.vstack(lines(ax, marker="s") + lines(ax, color=style.INK)):
        assert probability == pytest.approx(norm.cdf(-t / math.sqrt(2)), abs=1e-3)


def test_capacity_shows_each_fraction():
    result = ep.capacity(2, trials=20)
    (dots,) = lines(plots.plot_capacity(result), marker="o")
    assert dots.tolist() == [[each.P / 2, float(each.fraction)] for each in result.curve]


def test_capacity_shows_volumes_and_at_a_margin_gardners_load_for_covers_curve():
    result = ep.capacity(2, trials=20, kappa="1/2", sizes=[1, 2, 40], volumes=3)
    left, right = plots.plot_capacity(result).figure.axes
    (logarithms,), (dots,) = lines(left, marker="s"), lines(right, marker="o")
    assert logarithms[:2].tolist() == [[P / 2, result.log_volumes[P - 1] / 2] for P in (1, 2)]
    assert dots[:, 1].tolist() == [float(each.fraction) for each in result.curve]
    assert lines(left, linestyle="--")[0][0, 0] == float(result.gardner)
    assert not lines(right, color=style.INK)


def test_a_small_volume_is_drawn_as_its_logarithm():
    result = ep.volume(np.eye(12), [1] * 12, kappa="1/7")
    ax = plots.plot_volume(result)
    (curve,), (dot,) = lines(ax, color=style.BLUE), lines(ax, color=style.VERMILION)
    assert curve[0, 1] == pytest.approx(-12 * math.log(2), abs=0.3)
    assert (np.diff(curve[:, 1]) < 0).all()
    assert dot[0] == pytest.approx([math.sqrt(12) / 7, result.log_value])


def test_volume_in_the_plane_is_its_arc():
    ax = plots.plot_volume(ep.volume([[2, 0], [0, -2]], [1, -1], kappa=1))
    assert wedge(ax) == pytest.approx((30, 60))
    assert "V = 1/12" in ax.get_title()


def test_volume_in_space_falls_as_archimedes_says():
    (curve,) = lines(plots.plot_volume(ep.volume([[0, 3, 4]], [1])), color=style.BLUE)
    assert curve[:, 1] == pytest.approx((1 - curve[:, 0]) / 2, abs=2e-3)


def test_the_line_is_the_results():
    result = ep.max_margin(X, Y, bias=True)
    ax = plots.plot_separation(X, Y, result)
    assert boundary(ax) @ result.weights + result.bias == pytest.approx([0, 0], abs=1e-9)
    for edge in lines(ax, linestyle="--"):
        distances = abs(edge @ result.weights + result.bias) / math.hypot(*result.weights)
        assert distances == pytest.approx([float(result.margin)] * 2)


@pytest.mark.parametrize(
    "rows",
    [
        [[10**30], [10**30 + 1]],
        [["1e-400"], ["2e-400"]],
        [[-1.7e308], [1.7e308]],
        [[10**30, 0, "1e400"], [10**30 + 1, 0, "1e400"]],
        np.eye(40)[:2],
    ],
)
def test_the_boundary_is_drawn_between_the_classes(rows):
    ax = plots.plot_separation(rows, [0, 1], ep.separate(rows, [0, 1], bias=True))
    (positive,), (negative,) = lines(ax, marker="o"), lines(ax, marker="s")
    assert negative[0, 0] < boundary(ax)[0, 0] < positive[0, 0]


@pytest.mark.parametrize("columns", [2, 5])
def test_conflicting_rows_are_ringed(columns):
    random = np.random.default_rng(0)
    rows, labels = random.normal(size=(40, columns)), np.repeat([1, -1], 20)
    result = ep.separate(rows, labels, bias=True)
    ax = plots.plot_separation(rows, labels, result)
    places = np.vstack(lines(ax, color=style.BLUE) + lines(ax, color=style.VERMILION))
    assert np.array_equal(*lines(ax, markerfacecolor="none"), places[result.rows])
    shares = np.array([m / max(result.multipliers) for m in result.multipliers])
    for side in (1, -1):
        mean = np.average(places[result.rows], 0, shares * (labels[result.rows] == side))
        assert lines(ax, marker="x")[0][0] == pytest.approx(mean)


def test_each_frame_has_the_line_of_its_update():
    result = ep.train(X, Y, bias=True, start=[1, -1, 0], teacher=[-1, 1, 0])
    animation = plots.animate_training(X, Y, result)
    assert len(animation.frames) == result.updates + 1 > 2
    for frame, update in zip(animation.frames[1:], result.trace(), strict=True):
        if not any("out of view" in text.get_text() for text in frame if isinstance(text, Text)):
            (line,) = (each for each in frame if isinstance(each, Line2D) and each.get_lw() == 2)
            fields = line.get_xydata() @ np.array(update.weights, float) + float(update.bias)
            assert fields == pytest.approx([0, 0], abs=1e-9)
    still = plots.plot_training(X, Y, result)
    assert np.array_equal(boundary(still), line.get_xydata())
    (true,) = lines(still, color=style.GREEN)
    assert true[:, 0] == pytest.approx(true[:, 1])


def test_wrong_rows_are_counted_exactly():
    rows = np.random.default_rng(3).integers(-2, 3, (12, 4)) * Fraction(1, 10)
    labels = np.where(rows[:, 0] > 0, 1, -1)
    result = ep.train(rows, labels, bias=False, max_passes=3)
    wrong = [12, *(sum(labels * (rows @ step.weights) <= 0) for step in result.trace())]
    assert lines(plots.plot_training(rows, labels, result))[0][:, 1].tolist() == wrong


def test_users_words_stay_words():
    table = pd.DataFrame(X, columns=[r"$\nonsense{$", "<script>--\x00"])
    labels = ["_hidden" if sign > 0 else "$a^$" for sign in Y]
    ax = plots.plot_separation(table, labels, ep.separate(table, labels, bias=True))
    assert "<script" not in plots.to_svg(ax)
    assert ax.get_xlabel() == r"$\nonsense{$"
    assert {"_hidden", "$a^$"} < {text.get_text() for text in ax.get_legend().get_texts()}


@pytest.mark.parametrize(
    "draw",
    [
        lambda: plots.plot_realizability([]),
        lambda: plots.plot_collapse([0]),
        lambda: plots.plot_collapse(range(1, 10)),
        lambda: plots.plot_separation(X[:3], Y[:3], ep.separate(X, Y, bias=True)),
        lambda: plots.plot_separation([row[:1] for row in X], Y, ep.separate(X, Y, bias=True)),
        lambda: plots.plot_training(X, Y, ep.train(X, Y, bias=True), teacher=[1]),
        lambda: plots.animate_training(X, Y, ep.train(X, Y, bias=True), frames=1),
    ],
)
def test_bad_arguments(draw):
    with pytest.raises(ep.InputError):
        draw()


@pytest.mark.parametrize("rows", [X, [[*row, 1] for row in X]])
def test_only_the_last_frame_tells_the_outcome(rows):
    animation = plots.animate_training(rows, Y, ep.train(rows, Y, bias=True))
    (outcome,) = (text for text in animation.axes.findobj(Text) if "onverged" in text.get_text())
    assert outcome in animation.frames[-1] and len(animation.frames) > 1
