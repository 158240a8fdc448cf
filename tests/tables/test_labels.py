from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import exactperc as ep
from exactperc.exact.labels import labellings, to_labelling


@pytest.mark.parametrize(
    "y",
    [
        [0, 1, 0],
        [-1.0, 1, Fraction(-1)],
        ["9", "10", "9.0"],
        [False, True, np.False_],
        ["no", "Yes", "no"],
        [2**70, 2**70 + 1, 2.0**70],
        np.array([[2], [4], [2]]),
        np.array([b"a", b"b", b"a"]),
        pd.Series(["a", "b", "a"], dtype="category"),
        iter("aba"),
        ["'-1'", "'+1'", "'-1'"],
        pd.Categorical(["low", "high", "low"], ["none", "low", "high"], ordered=True),
        pd.Categorical(["a", "b", "a"], ["b", "a"]),
        pd.DataFrame({"y": pd.Categorical([2, 1, 2], [2, 1], ordered=True)}),
        pd.cut([1, 19, 2], [0, 9, 10, 20]),
    ],
)
def test_the_later_class_is_positive(y):
    assert to_labelling(y, 3).signs.tolist() == [-1, 1, -1]


def test_choosing_the_positive_class():
    assert to_labelling([0, 1], 2, positive="0.0").signs.tolist() == [1, -1]
    chosen = to_labelling(["a", "B", "c"], 3, positive="b")
    assert (chosen.signs.tolist(), str(chosen)) == ([-1, 1, -1], "+1 is B, -1 is the rest")
    assert [each.positive for each in labellings(["c", "a", "b"], 3)] == ["a", "b", "c"]


@pytest.mark.parametrize(("label", "sign"), [(1, 1), (0, -1), (-1, -1), ("word", 1)])
def test_one_class(label, sign):
    assert to_labelling([label] * 2, 2).signs.tolist() == [sign] * 2


@pytest.mark.parametrize(
    ("y", "positive", "message"),
    [
        ([1, 2, 3], None, "3 classes.*--positive"),
        (["a", "b", "a"], "c", "positive must be a label"),
        ([1, 2], None, "each of 3 rows"),
        ([1, None, 2], None, "row 1"),
        (np.array([0, 1, np.nan]), None, "row 2"),
        (["a", float("nan"), "b"], None, "row 1"),
        (np.ma.array([0, 1, 0], mask=[0, 1, 0]), None, "row 1"),
        ([[1], [1, 2], [1]], None, "one number or word"),
        ("aba", None, "a sequence"),
        (list(np.ma.array([0, 1, 0], mask=[0, 1, 0])), None, "row 1"),
        (pd.Categorical([0, None, 1]), None, "row 1"),
        (["250.1", "250.10", "250.1"], None, "leaves one class"),
    ],
)
def test_bad_labels(y, positive, message):
    with pytest.raises(ep.InputError, match=message):
        to_labelling(y, 3, positive=positive)


def test_measurements_are_not_classes():
    with pytest.raises(ep.InputError, match="look like measurements"):
        labellings([0.5, 1.25, 3.5], 3)


def test_control_characters_never_reach_the_terminal():
    assert "\x1b" not in str(to_labelling(["\x1b[31m", "b"], 2))


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["1", "+1", "1.0", "-1", "\N{MINUS SIGN}1,0"], [1, 1, 1, -1, -1]),
        (["klein", "Klein ", "klein", "groß", "groß", "GROSS"], ["klein"] * 3 + ["groß"] * 3),
        (["é", "e\N{COMBINING ACUTE ACCENT}", "none", "-"], ["é", "é", "none", "-"]),
        (["'+1'", "'-1'"], [1, -1]),
        (["0,5", "1", "0,50"], ["0.5", "1", "0.5"]),
        (["1e999999999", "a"], ["1e999999999", "a"]),
    ],
)
def test_a_files_spellings_of_one_class(read, cells, labels):
    assert read("x;y\n" + "".join(f"1;{cell}\n" for cell in cells)).labels.tolist() == labels


def test_classes_that_differ_only_in_case(read):
    with pytest.raises(ep.InputError, match="--match-case"):
        read("1,AA\n2,Aa\n3,aa\n")
    assert list(read("1,AA\n2,Aa\n3,aa\n", match_case=True).labels) == ["AA", "Aa", "aa"]
    assert "'Yes' as 'yes'" in read("1,yes\n2,yes\n3,Yes\n4,no\n").notes[0]


def test_codes_that_are_one_number(read):
    text = "x,code\n1,250.1\n2,250.10\n"
    with pytest.raises(ep.InputError, match="--match-case"):
        read(text)
    assert "'250.10' as '250.1'" in read(text + "3,401.9\n").notes[0]
    labelling = to_labelling(read(text, match_case=True).labels, 2, positive="250.1")
    assert (labelling.signs.tolist(), labelling.negative) == ([1, -1], "250.10")
