"""The user's matplotlib settings neither stop nor change a figure."""

import os
import subprocess
import sys
from io import BytesIO

import matplotlib
import pytest

import exactperc as ep
from exactperc import plots

X, Y = [[1, 3], [2, 5], [4, 1]], [1, 1, -1]
SETTINGS = {
    "text.usetex": True,
    "text.parse_math": False,
    "font.family": "no such font, serif",
    "font.size": 30,
    "font.weight": "bold",
    "mathtext.fontset": "stix",
    "axes.grid": True,
    "axes.facecolor": "black",
    "axes.formatter.use_mathtext": True,
    "xtick.minor.visible": True,
    "lines.linewidth": 9,
    "path.sketch": (1, 100, 2),
    "figure.autolayout": True,
    "savefig.bbox": "tight",
    "savefig.transparent": True,
    "svg.fonttype": "none",
    "svg.image_inline": False,
    "pdf.use14corefonts": True,
}
DRAWINGS = {
    "arcs.pdf": lambda: plots.plot_arcs(ep.arcs("0,50")),
    "realizability.svg": lambda: plots.plot_realizability([3]),
    "collapse.png": lambda: plots.plot_collapse([3]),
    "capacity.svg": lambda: plots.plot_capacity(ep.capacity(2, trials=2, sizes=[1], volumes=1)),
    "volume.svg": lambda: plots.plot_volume(ep.volume(X, Y)),
    "separation.svg": lambda: plots.plot_separation(X, Y, ep.separate(X, Y, bias=True)),
    "training.svg": lambda: plots.plot_training(X, Y, ep.train(X, Y, bias=True)),
    "training.gif": lambda: plots.animate_training(X, Y, ep.train(X, Y, bias=True), frames=2),
}


@pytest.mark.parametrize("name", DRAWINGS)
def test_a_saved_figure_has_the_same_bytes(tmp_path, caplog, name):
    plots.save(DRAWINGS[name](), plain := tmp_path / f"plain-{name}")
    with matplotlib.rc_context(SETTINGS):
        plots.save(DRAWINGS[name](), styled := tmp_path / name)
        assert matplotlib.rcParams["text.usetex"]
    assert styled.read_bytes() == plain.read_bytes()
    assert not caplog.records


def test_the_report_is_the_same():
    report = ep.verify("hard-sign-gradient")
    with matplotlib.rc_context(SETTINGS):
        styled = report.to_html()
    assert "<svg" in styled and styled == report.to_html()


def test_the_callers_own_savefig_needs_no_latex():
    with matplotlib.rc_context({"text.usetex": True}):
        plots.plot_collapse([3]).figure.savefig(picture := BytesIO(), format="png")
    assert picture.getvalue().startswith(b"\x89PNG")


@pytest.mark.filterwarnings("error")
def test_the_users_font_supplies_letters_that_ours_lacks():
    labels = ["\N{MATHEMATICAL BOLD CAPITAL A}", "b"]
    result = ep.separate(X[:2], labels, bias=True, positive="b")
    with pytest.raises(UserWarning, match="missing from"):
        plots.to_svg(plots.plot_separation(X[:2], labels, result))
    with matplotlib.rc_context({"font.family": "STIXGeneral"}):
        plots.to_svg(plots.plot_separation(X[:2], labels, result))


def test_a_matplotlibrc_does_not_reach_the_command(tmp_path):
    (tmp_path / "matplotlibrc").write_text("text.usetex: True\nbackend: pgf\nfont.size: 30\n")
    command = [sys.executable, "-m", "exactperc", "arcs", "--angles", "0,50", "--plot"]
    environment = os.environ | {"MATPLOTLIBRC": str(tmp_path)}
    subprocess.run([*command, tmp_path / "a.svg"], env=environment, check=True)
    assert (tmp_path / "a.svg").read_text() == plots.to_svg(DRAWINGS["arcs.pdf"]()) + "\n"
