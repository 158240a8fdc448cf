"""Separated rows, coefficients and the joint model, against z3."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import exactperc as ep
from exactperc.geometry.separation import coefficients, joint
from tests.separation.oracles import (
    degenerate_sets,
    dot,
    signed_rows,
    z3_coefficients,
    z3_joint,
    z3_separated,
)

# Near the centre and far from it, so that no line cuts one sector off from the other two.
ARMS = [(3, -4), (3, 4), (2, 5), (-5, 1), (-5, -1), (2, -5)]
SECTORS = [[r * a, r * b] for r in (1, 10) for a, b in ARMS], list("aabbcc") * 2
VISITS = pd.DataFrame(
    {
        "age": [30, 41, None, 52, 63, 35, 47, 58],
        "ward": ["east", "east", "east", "east", "west", "west", "west", "north"],
        "ill": [0, 1, 1, 0, 0, 0, 1, 1],
    },
    index=list("ABCDEFGH"),
)


@pytest.mark.parametrize("method", ["auto", "exact"])
def test_rows_and_coefficients_agree_with_z3(always_guess, method):
    @settings(max_examples=30)
    @given(degenerate_sets())
    def agrees(case):
        X, y, bias = case
        result = ep.separate(X, y, bias=bias, coefficients=True, method=method)
        assert result.separated_rows == z3_separated(signed_rows(*case))
        assert list(result.coefficients.values()) == z3_coefficients(signed_rows(*case), bias)
        (sentence, _) = ep.check(result.kind_certificate, X, y).establishes
        assert sentence.endswith(", ".join(result.coefficients.values()))

    agrees()


@pytest.mark.parametrize("word", ["finite", "+inf", "-inf", "either", "aliased"])
def test_the_strategy_reaches_every_word(word):
    def has_word(case):
        return word in ep.separate(*case[:2], bias=case[2]).coefficients.values()

    assert find(degenerate_sets(), has_word, settings=settings.get_profile("unshrunk"))


@pytest.mark.parametrize("method", ["auto", "exact"])
def test_joint_agrees_with_z3(always_guess, method):
    kinds = set()

    @settings(max_examples=25)
    @given(degenerate_sets(), st.lists(st.integers(0, 3), min_size=9, max_size=9))
    def agrees(case, labels):
        X, bias = [*case[0], *case[0][:1]], case[2]
        X += [[5] * len(X[0]), [-2] * len(X[0])]
        y = [*labels[: len(X) - 3], 0, 1, 2]
        results = ep.separate_classes(X, y, bias=bias, method=method)
        assert (results.joint.kind, results.joint.separated_rows) == z3_joint(X, y, bias)
        assert ep.check(results.certificate, X, y).ok
        kinds.add(results.joint.kind)

    agrees()
    assert len(kinds) == 3


def test_classes_that_only_separate_together():
    results = ep.separate_classes(*SECTORS, bias=True)
    assert [each.kind for each in results] == ["overlap"] * 3
    found = results.joint
    assert (found.separable, found.kind) == (True, "complete")
    for point, own in zip(*SECTORS, strict=True):
        scores = {c: dot(found.weights[c], point) + found.bias[c] for c in "abc"}
        assert all(scores[own] > scores[c] for c in "abc" if c != own)
    assert "no finite multinomial estimate exists" in str(results)
    alone = ep.separate(*SECTORS, bias=True, positive="b")
    assert "a finite estimate for b against the rest exists" in str(alone)
    assert "a finite logistic" not in f"{results}{alone}"


def test_past_its_limit_the_joint_answer_is_null_with_the_reason(monkeypatch):
    monkeypatch.setattr(joint, "DIMENSION", 5)
    results = ep.separate_classes(*SECTORS, bias=True)
    answer = results.to_json()
    assert answer["joint"] is None
    assert "is 6, past the limit of 5" in answer["joint_reason"]
    assert answer["joint_reason"] in str(results)
    assert (results.certificate["version"], ep.check(results.certificate).ok) == (1, True)


def test_too_many_free_coefficients_are_refused(monkeypatch):
    monkeypatch.setattr(coefficients, "FREE_DIRECTIONS", 2)
    with pytest.raises(ep.LimitError, match="is 3, past the limit of 2"):
        _ = ep.separate(np.eye(3), [1, 1, 0], bias=False).coefficients


def test_a_frame_keeps_its_names_its_index_and_its_positions():
    result = ep.separate(VISITS, "ill", bias=True, drop_missing=True, coefficients=True)
    assert (result.kind, result.separated_rows) == ("quasi-complete", [7])
    assert result.coefficients == {
        "age": "finite",
        "ward=north": "+inf",
        "ward=west": "finite",
        "bias": "finite",
    }
    lines = result.summary()
    assert lines["separated rows"] == "H"
    assert lines["weak weights"] == "age: 0, ward=north: 1, ward=west: 0"
    assert lines["conflicting rows"] == ", ".join(VISITS.index[result.rows])
    assert "against east" in lines["encoded"]
    assert ep.check(result.kind_certificate, VISITS, "ill", drop_missing=True).ok
    with pytest.raises(ep.InputError, match="row 'C'"):
        ep.separate(VISITS, "ill", bias=True)


def test_a_margin_and_a_figure_of_a_frame_with_a_gap():
    from exactperc import plots

    frame = VISITS.loc[list("CAH")]
    best = ep.max_margin(frame, "ill", bias=True, drop_missing=True)
    assert (best.rows, best.summary()["support rows"]) == ([1, 2], "A, H")
    assert plots.plot_separation(frame, "ill", best).get_title().startswith("Separable")


def test_a_wide_table_with_one_repeated_point():
    X = np.random.default_rng(0).standard_normal((12, 3000))
    X[1] = X[0]
    result = ep.separate(X, [0, 1] * 6, bias=True)
    assert result.separated_rows == list(range(2, 12))
    assert list(result.coefficients.values()).count("aliased") == 3001 - 11


def test_degree_makes_the_features_exactly():
    """Points of a circle satisfy one quadratic equation, which floats would lose."""
    circle = [["0.6", "0.8"], ["-0.8", "0.6"], ["0.28", "-0.96"], [1, 0], [0, 1], [-1, 0]]
    result = ep.separate(circle, [0, 1, 0, 1, 0, 1], bias=True, degree=2)
    assert result.coefficients["x2^2"] == "aliased"
    assert ep.check(result.kind_certificate, circle, [0, 1, 0, 1, 0, 1], degree=2).ok
