"""The kernel's check of sign trees: above all, what it rejects."""

import copy
import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactperc as ep
from exactperc.kernel.certificates import check_certificate
from exactperc.kernel.rejection import Rejected
from tests.dichotomies.sets import cube, realises, vectors, z3_dichotomies

SAVED = Path(__file__).with_name("saved") / "dichotomies-v1.json"


def document(points, count, tree):
    header = {"format": "exactperc-certificate", "version": 1, "kind": "dichotomies", "bias": False}
    texts = [list(map(str, point)) for point in points]
    return header | {"points": texts, "count": str(count), "tree": tree}


def conflict(rows, *multipliers):
    return {"rows": rows, "multipliers": list(map(str, multipliers))}


AXES, TWICE = [[1, 0], [0, 1]], [[1], [1]]
UP, DOWN, SAME = ["1", "1"], ["1", "-1"], conflict([1, 2], 1, 1)


def test_small_trees_are_accepted():
    assert "exactly 4 " in check_certificate(document(AXES, 4, [None, UP, DOWN]))
    assert "exactly 2 " in check_certificate(document(TWICE, 2, [None, ["1/3"], SAME]))
    assert "exactly 0 " in check_certificate(document([[0]], 0, [conflict([1], 1)]))


FALSE = {
    "a wrong count": (AXES, 2, [None, UP, DOWN], "count must be"),
    "no nodes": (AXES, 0, [], "branch open"),
    "a missing leaf": (AXES, 2, [None, UP], "branch open"),
    "an extra leaf": (AXES, 6, [None, UP, DOWN, DOWN], "already ended"),
    "a leaf twice": (AXES, 4, [None, UP, UP], "node 3 .* strictly"),
    "leaves exchanged": (AXES, 4, [None, DOWN, UP], "node 2 .* strictly"),
    "an early leaf": (AXES, 2, [UP], "before every point"),
    "a zero field": (TWICE, 4, [None, ["1"], ["0"]], "strictly"),
    "a branch too many": ([[1]], 4, [None, ["1"], ["1"]], "past the last point"),
    "too few weights": (AXES, 4, [None, UP, ["1"]], "2 weights"),
    "weights in the wrong units": ([["1/9", -1]], 2, [["2", "1"]], "strictly"),
    "a false conflict": (AXES, 2, [None, UP, SAME], "sum to zero"),
    "a conflict of nothing": (AXES, 2, [None, UP, conflict([])], "from 1"),
    "zero multipliers": (AXES, 2, [None, UP, conflict([1], 0)], "no multiplier"),
    "a negative multiplier": (TWICE, 0, [None, conflict([1, 2], 1, -1), SAME], "negative"),
    "a row 0": (TWICE, 2, [None, ["1"], conflict([1, 0], 1, 1)], "from 1"),
    "a row without a sign": (TWICE, 0, [SAME], "no sign yet"),
    "a row beyond the points": (TWICE, 2, [None, ["1"], conflict([1, 3], 1, 1)], "no sign yet"),
    "a conflict used under other signs": ([[1], [-1]], 0, [None, SAME, 1], "sum to zero"),
    "a conflict used after its rows lost their signs": (
        [[1, 0], [0, 1], [-1, -1]],
        2,
        [None, None, conflict([1, 2, 3], 1, 1, 1), UP, 1],
        "no sign yet",
    ),
    "one conflict vouching for another": (
        [[1, 0], [0, 1], [1, 0]],
        2,
        [None, None, UP, conflict([1, 3], 1, 1), conflict([1, 2], 1, 1)],
        "sum to zero",
    ),
    "a conflict not yet given": (TWICE, 2, [None, ["1"], 1], "no earlier conflict"),
    "conflict number 0": ([[1], [-1]], 0, [None, SAME, 0], "no earlier conflict"),
    "true for a conflict's number": ([[1], [0]], 0, [None, conflict([2], 1), True], "fields"),
    "a stray field": (TWICE, 2, [None, ["1"], SAME | {"note": "1"}], "fields"),
    "a tree that is no list": ([[1]], 0, {}, "must be a list"),
}


@pytest.mark.parametrize("name", FALSE)
def test_false_trees_are_rejected(name):
    *parts, reason = FALSE[name]
    with pytest.raises(Rejected, match=reason):
        check_certificate(document(*parts))


def test_a_stray_or_missing_field_is_rejected():
    good = document(AXES, 4, [None, UP, DOWN])
    for bad in good | {"note": ""}, {name: good[name] for name in good if name != "count"}:
        with pytest.raises(Rejected, match="fields"):
            check_certificate(bad)


def test_they_are_rejected_under_python_o_too():
    script = """
import json, sys
from exactperc.kernel.certificates import check_certificate
from exactperc.kernel.rejection import Rejected
for document in json.load(sys.stdin):
    try:
        print(check_certificate(document))
    except Rejected:
        print("rejected")
"""
    documents = json.dumps([document(*parts) for *parts, _ in FALSE.values()])
    lines = subprocess.check_output(
        [sys.executable, "-O", "-c", script], input=documents, text=True
    )
    assert lines.splitlines() == ["rejected"] * len(FALSE)


def test_a_saved_version_1_certificate_opens():
    assert check_certificate(json.loads(SAVED.read_text())).endswith("exactly 18 dichotomies")


def test_a_new_certificate_survives_json():
    result = ep.describe_dichotomies(cube(3), bias=True, method="lp")
    assert "exactly 104 " in check_certificate(json.loads(json.dumps(result.certificate)))
    assert ep.describe_dichotomies(cube(3), bias=True).certificate is None


def places(node, path=()):
    yield path
    if type(node) in (dict, list):
        for key in node if type(node) is dict else range(len(node)):
            yield from places(node[key], (*path, key))


def is_rejected_or_true(original, path, value):
    """Whatever is accepted must list, leaf by leaf, the very dichotomies that z3 finds."""
    changed = parent = copy.deepcopy(original)
    for key in path[:-1]:
        parent = parent[key]
    if value is Ellipsis:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    try:
        check_certificate(changed)
    except Rejected:
        return True
    rows = vectors(changed["points"], changed["bias"])
    if (key := str(rows)) not in TRUTHS:
        TRUTHS[key] = z3_dichotomies(rows)
    weights = [list(map(Fraction, node)) for node in changed["tree"] if type(node) is list]
    counted = changed["count"] == str(len(TRUTHS[key])) == str(2 * len(weights))
    return counted and all(map(realises, [rows] * len(weights), TRUTHS[key], weights))


TRUTHS = {}


def test_no_change_to_one_field_makes_a_false_certificate_pass():
    original = json.loads(SAVED.read_text())
    for path in list(places(original))[1:]:
        for value in ..., None, False, 1, 2, -1, "0", "-7", "22", []:
            assert is_rejected_or_true(original, path, value), (path, value)


junk = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.floats() | st.text("-0123/ ", max_size=4),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["rows", "multipliers"]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=150)
@given(st.data(), junk)
def test_junk_anywhere_is_rejected_cleanly(data, value):
    original = json.loads(SAVED.read_text())
    assert is_rejected_or_true(original, data.draw(st.sampled_from([*places(original)][1:])), value)
