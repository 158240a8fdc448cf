from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactperc as ep


def signs_at(direction, angles):
    return "".join("+" if np.cos(np.radians(direction - angle)) > 0 else "-" for angle in angles)


@given(st.lists(st.integers(-30, 30).map(lambda step: 15 * step), min_size=1, max_size=12))
def test_arcs_match_a_walk_round_the_circle(angles):
    walk = [signs_at(step + 0.5, angles) for step in range(360)]
    result = ep.arcs(angles)
    assert {arc.labels: arc.degrees for arc in result.arcs} == {s: walk.count(s) for s in set(walk)}
    assert all(walk[int(arc.start)] == arc.labels for arc in result.arcs)
    assert result.count == len(set(walk))
    assert result.general_position == (result.count == 2 * len(angles))
    assert result.volume == Fraction(walk.count("+" * len(angles)), 360)


def test_the_smallest_gap_is_an_arc():
    result = ep.arcs("0, 1e-100", "-+")
    assert (result.count, result.volume) == (4, Fraction(1, 360 * 10**100))


def test_text_is_decimal_and_floats_are_binary():
    assert (ep.arcs("0.1,180.1").count, ep.arcs("0.1,180.1").source) == (2, "decimal")
    assert (ep.arcs([0.1, 180.1]).count, ep.arcs([0.1, 180.1]).source) == (4, "binary")


@pytest.mark.parametrize("labels", ["++-", "1,1,-1", "+ + -", [1, 1, -1], np.array([1.0, 1, -1])])
def test_labels_in_any_usual_form(labels):
    assert ep.arcs(np.array([0, 50, 110]), labels).volume == Fraction(1, 6)


def test_command(run):
    answer = run("arcs", "--angles", "0,50,110", "--labels", "++-", "--json").json
    assert (answer["count"], answer["cover_count"], answer["volume"]) == ("6", "6", "1/6")
    assert answer["admissible"] == {"labels": "++-", "start": "320", "end": "20", "volume": "1/6"}
    none = run("arcs", "--angles", "-50,0,60", "--labels", "-+-")
    assert none.status == 0
    assert "no weights give these labels" in none.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--angles", ""], "at least one angle"),
        (["--angles", "0,,5"], "angle 2 must be a number"),
        (["--angles", "0,1e-9999"], "bits of angle 2"),
        (["--angles", "0,nan"], "angle 2 must be a number"),
        (["--angles", "0,5", "--labels", "+"], "one sign an angle: 2, not 1"),
        (["--angles", "0,5", "--labels", "+,x"], "label 2 must be + or -"),
        (["--angles", ",".join(["1"] * 5001)], "past the limit of 5,000"),
        (["--angles", "0", "--plot", "arcs.jpg"], "must end in .svg, .png or .pdf"),
    ],
)
def test_bad_input(run, arguments, message):
    outcome = run("arcs", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


@given(st.text("0123456789,./e+- x", max_size=12), st.text("+-1, x", max_size=4))
def test_any_text_is_answered_or_refused(angles, labels):
    try:
        result = ep.arcs(angles, labels or None)
    except ep.InputError:
        return
    assert sum(arc.volume for arc in result.arcs) == 1
