import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure
from PIL import Image

import exactperc as ep
from exactperc import plots

ROOT = Path(__file__).parents[2]
X, Y = [[1, 3], [2, 5], [4, 1], [5, 2], [3, 4], [3, 0]], [1, 1, -1, -1, 1, -1]
STARTS = {"svg": b"<svg", "PNG": b"\x89PNG", "pdf": b"%PDF", "gif": b"GIF89a", "html": b"<!doctype"}


def animation():
    return plots.animate_training(X, Y, ep.train(X, Y, bias=True, start=[1, -1, 0]))


def ids(text):
    return [node.get("id") for node in ElementTree.fromstring(text).iter() if node.get("id")]


@pytest.mark.parametrize("suffix", STARTS)
def test_each_format_is_written_the_same_each_time(tmp_path, suffix):
    paths = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    for path in paths:
        plots.save(animation(), path)
    assert paths[0].read_bytes().startswith(STARTS[suffix])
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_a_gif_shows_every_frame_once(tmp_path):
    moving = animation()
    plots.save(moving, tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as picture:
        assert picture.n_frames == len(moving.frames)
        assert "loop" not in picture.info


def test_a_failed_save_keeps_the_old_file(tmp_path):
    (path := tmp_path / "a.png").write_text("old")
    ax = plots.plot_collapse()
    with pytest.raises(ep.InputError, match="must end in"):
        plots.save(ax, tmp_path / "a.gif")
    ax.set_title(r"$\nonsense$", parse_math=True)
    with pytest.raises(ValueError, match="nonsense"):
        plots.save(ax, path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_svgs_can_share_a_page():
    ax = plots.plot_collapse()
    texts = [plots.to_svg(ax), plots.to_svg(ax, name="again"), plots.to_svg(animation())]
    names = [name for text in texts for name in ids(text)]
    assert len(names) == len(set(names))
    for text in texts:
        assert set(re.findall(r'(?:href="|url\()#?([^")]+)', text)) == set(ids(text))
        assert "*{" not in text
    with pytest.raises(ep.InputError, match="name must be"):
        plots.to_svg(ax, name='"><b>')


def test_given_axes_are_used_and_new_ones_show_in_a_notebook():
    ax = Figure().subfigures(1, 2)[0].add_subplot()
    assert plots.plot_realizability(ax=ax) is ax
    assert plots.to_svg(ax).startswith("<svg")
    assert plots.plot_realizability()._repr_png_()[0].startswith(STARTS["PNG"])
    assert "Replay" in animation()._repr_html_()


def test_the_example_runs_and_leaves_matplotlib_as_it_was(tmp_path):
    script = f"""
import runpy, sys, matplotlib
before = dict(dict.items(matplotlib.rcParams))
runpy.run_path({str(ROOT / "examples/figures.py")!r})
assert dict(dict.items(matplotlib.rcParams)) == before
assert "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-W", "error", "-c", script], cwd=tmp_path, check=True)
    assert len(list((tmp_path / "figures").iterdir())) == 8


@pytest.mark.parametrize(
    ("arguments", "table"),
    [
        (["arcs", "--angles", "0,1e-9", "--labels", "+-"], b""),
        (["capacity", "2", "--patterns", "signs", "--trials", "5"], b""),
        (["volume", "-"], b"0,0,1\n"),
        (["volume", "-", "--kappa", "1e400"], b"1,1\n"),
        (["volume", "-", "--kappa", "1"], b"1,1,1,1\n1,1,1,0\n"),
        (["separable", "-"], b"0,a\n1,b\n2,c\n"),
        (["separable", "-", "--margin"], b"1,2,3,1\n"),
        (["separable", "-", "--no-bias"], b"0,0,0,1\n"),
        (["train", "-"], b"0,0,0\n0,1,1\n1,0,1\n1,1,0\n"),
        (["train", "-", "--max-updates", "0"], b"0,0,1,0\n0,1,1,1\n"),
    ],
)
def test_commands_plot_awkward_inputs(run, tmp_path, arguments, table):
    outcome = run(*arguments, "--plot", tmp_path / "out.svg", stdin=table)
    assert (outcome.status, outcome.err) == (0, "")
    assert ids((tmp_path / "out.svg").read_text())
