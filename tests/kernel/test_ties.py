"""Separated rows, coefficients and the joint model: what the kernel accepts, z3 must confirm."""

import json
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

from exactperc.kernel import ties
from exactperc.kernel.certificates import check_certificate
from exactperc.kernel.reading import TooLarge
from exactperc.kernel.rejection import Rejected
from tests.kernel.test_certificates import changes, forged, is_accepted
from tests.separation.oracles import signed_rows, z3_coefficients, z3_joint, z3_separated

COEFFICIENTS, JOINT = (
    json.loads((Path(__file__).parent / f"saved/{name}-v2.json").read_text())
    for name in ("coefficients", "joint")
)
# The first two rows are tied; then weight 2 is +inf, and weight 3 takes either sign.
ROWS = [[1, 0, 0], [-1, 0, 0], [5, 1, 1], [0, 1, -1]]
EXAMPLES, BOUND = [[0, 1, 1], [0, 1, -1]], (1, [2, 3], [1, 1])


def test_saved_certificates_say_what_they_establish():
    assert check_certificate(COEFFICIENTS).endswith(
        "not strictly separable; the separated rows are 4, 5, 6; "
        "the coefficients, with the bias last, are finite, +inf, either, aliased, finite"
    )
    assert check_certificate(JOINT).endswith(
        "together, the 3 classes are quasi-completely separated, and not strictly separable; "
        "the rows that beat every other class are 1, 2"
    )


def test_ties_are_gathered_step_by_step():
    found = ties.Ties([[1, 1, 0], [-2, -2, 0], [3, 1, 0], [0, 1, 0], [4, 4, 0], [7, 0, 1]])
    found.add([0, 1], [2, 1], None)
    assert found.undecided == [2, 3, 5]
    for weights in ([0, 0, 1], [1, -1, 0]):
        with pytest.raises(Rejected):
            found.separated(weights)
    for probes in (None, [[1, 0]], [[-1, 0]]):
        with pytest.raises(Rejected):
            found.add([0, 2], [1, 1], probes)
    with pytest.raises(Rejected):
        found.add([0, 1, 2], [1, 2, 0], None)
    found.add([0, 1], [10, 19], [[found.reduced[0][0], 0]])
    assert (found.undecided, found.separated([0, 0, 1])) == ([5], [5])
    with pytest.raises(Rejected):
        found.separated([0, 0, 0])


def test_a_wide_table_is_narrowed_to_columns_that_span_it():
    found = ties.Ties([[0, 1, 2, 3, 4, 5, 0], [0, -1, -2, -3, -4, -5, 1]])
    assert (found.columns, found.reduced) == ([1, 6], [[1, 0], [-1, 1]])
    with pytest.raises(Rejected):
        found.add([0, 1], [1, 1], None)
    found = ties.Ties([[0, 0, 1, 0], [0, 0, -1, 0], [0, 0, 5, 1]])
    found.add([0, 1], [1, 1], None)
    assert found.separated([0, 0, 0, 1]) == [2]


@pytest.mark.parametrize(
    ("examples", "bounds"),
    [
        (EXAMPLES, []),
        (EXAMPLES[:1], [BOUND]),
        ([], [BOUND]),
        ([*EXAMPLES, [0, -1, 0]], []),
        ([*EXAMPLES, [1, 1, 0]], [BOUND]),
        (EXAMPLES, [(1, [2, 3], [1, 2])]),
        (EXAMPLES, [(1, [0, 1], [1, 1])]),
        (EXAMPLES[:1], [BOUND, (2, [2, 3], [1, -1])]),
        (EXAMPLES[:1], [BOUND, (2, [2, 3], [1, 1])]),
        (EXAMPLES[:1], [BOUND, (2, [0], [1])]),
        (EXAMPLES, [BOUND, (3, [2, 3], [1, 1])]),
    ],
)
def test_coefficients_need_all_their_evidence(examples, bounds):
    ranges = ties.check_coefficients(ROWS, [2, 3], EXAMPLES, [BOUND], bias=False)
    assert ranges == ["finite", "+inf", "either"]
    with pytest.raises(Rejected):
        ties.check_coefficients(ROWS, [2, 3], examples, bounds, bias=False)


def test_the_bias_is_the_earliest_column_and_an_aliased_one_stays_zero():
    rows, bound = [[-2, 0, -1]], [0]
    assert ties.check_coefficients(rows, [0], [[0, 0, -1]], [(2, bound, [1])], bias=True) == [
        "aliased",
        "aliased",
        "-inf",
    ]
    assert ties.check_coefficients(rows, [0], [[-1, 0, 0]], [(0, bound, [1])], bias=False) == [
        "-inf",
        "aliased",
        "aliased",
    ]
    with pytest.raises(Rejected):
        ties.check_coefficients(rows, [0], [[-1, 0, 1]], [(2, bound, [1])], bias=True)


def test_contests():
    assert ties.contests([[1, 2], [3, 4]], [0, 2], 3) == [
        [-1, -2, 0, 0],
        [0, 0, -1, -2],
        [0, 0, 3, 4],
        [-3, -4, 3, 4],
    ]


WEAK = {"weights": ["1"], "rows": [1], "multipliers": ["1"], "separated_rows": [2], "version": 2}
ONE_IDLE = {"rows": [1, 3], "multipliers": ["1", "0"]}
CONFLICT = {"rows": [1], "multipliers": ["1"]}
FINITE = {"ranges": ["finite"], "examples": [], "bounds": []}


def together(*classes, joint):
    parts = [
        {"kind": "not-separable", "signs": signs, "rows": [1], "multipliers": ["1"]}
        for signs in classes
    ]
    header = {"format": "exactperc-certificate", "version": 2, "bias": False}
    return header | {"kind": "labellings", "points": [["0"], ["0"]], "parts": parts, "joint": joint}


OVERLAP = {"kind": "overlap", "multipliers": ["1", "1"]}


def test_the_forgeries_below_are_near_valid_ones():
    assert is_accepted(forged("quasi-complete", [0, 1], [1, 1], **WEAK))
    assert is_accepted(together([1, -1], [-1, 1], joint=OVERLAP))
    finite = forged("overlap", [1, 1], [1, -1], multipliers=["1", "1"], coefficients=FINITE)
    assert check_certificate(finite | {"version": 2}).endswith("the coefficients are finite")


@pytest.mark.parametrize(
    "document",
    [
        forged("quasi-complete", [0, 1], [1, 1], **WEAK | {"version": 1}),
        forged("quasi-complete", [0, 1], [1, 1], **WEAK | {"separated_rows": [1, 2]}),
        forged("quasi-complete", [0, 1], [1, 1], **WEAK | {"separated_rows": []}),
        forged("quasi-complete", [0, 1, 0], [1, 1, 1], **WEAK),
        forged("quasi-complete", [0, 1, 0], [1, 1, 1], **WEAK | {"rows": [3]}),
        forged("quasi-complete", [0, 1, 0], [1] * 3, **WEAK | ONE_IDLE),
        forged("separable", [1], [1], weights=["1"], separated_rows=[], version=2),
        forged("not-separable", [0, 1], [1, 1], **CONFLICT, coefficients=FINITE, version=2),
        forged("separable", [1], [1], weights=["1"], coefficients=FINITE, version=2),
        together([1, 1], [-1, 1], joint=OVERLAP),
        together([1, -1], [-1, -1], joint=OVERLAP),
        together([1, 1], joint={"kind": "separable", "weights": []}),
        together([1, -1], [-1, 1], joint=OVERLAP | {"coefficients": FINITE}),
        together([1, -1], [-1, 1], joint=OVERLAP) | {"version": 1},
    ],
)  # fmt: skip
def test_forgeries(document):
    assert not is_accepted(document)


def test_the_joint_model_has_no_margin_and_a_limit(monkeypatch):
    parts = [{"kind": "separable", "signs": [s, -s], "weights": [str(s)]} for s in (-1, 1)]
    margin = {"weights": ["1"], "rows": [1], "multipliers": ["1"], "margin_squared": "1"}
    document = together(joint=margin | {"kind": "margin"}) | {
        "points": [["1"], ["-1"]],
        "parts": parts,
    }
    assert is_accepted(document | {"joint": {"kind": "separable", "weights": ["1"]}})
    assert not is_accepted(document)
    monkeypatch.setattr(ties, "CONTEST_ENTRIES", 6 * 2 * 4)
    check_certificate(JOINT)
    monkeypatch.setattr(ties, "CONTEST_ENTRIES", 6 * 2 * 4 - 1)
    with pytest.raises(TooLarge):
        check_certificate(JOINT)


@cache
def truth_of_coefficients(points, signs):
    rows = signed_rows(json.loads(points), signs, True)
    return [i + 1 for i in z3_separated(rows)], z3_coefficients(rows, True)


@cache
def truth_of_joint(points, classes):
    return z3_joint([[Fraction(x) for x in point] for point in json.loads(points)], classes, True)


def test_no_corrupted_coefficients_establish_anything_false():
    corrupted = list(changes(COEFFICIENTS))
    accepted = list(filter(is_accepted, corrupted))
    assert len(accepted) < len(corrupted) / 10
    for each in accepted:
        rows, ranges = truth_of_coefficients(json.dumps(each["points"]), tuple(each["signs"]))
        assert each["separated_rows"] == rows
        assert each.get("coefficients", {"ranges": ranges})["ranges"] == ranges
        assert "note" not in json.dumps(each)


def test_no_corrupted_joint_establishes_anything_false():
    corrupted = list(changes(JOINT))
    accepted = [each for each in corrupted if is_accepted(each) and "joint" in each]
    assert len(accepted) < len(corrupted) / 10
    for each in accepted:
        signs = zip(*(part["signs"] for part in each["parts"]), strict=True)
        kind, wins = truth_of_joint(json.dumps(each["points"]), tuple(s.index(1) for s in signs))
        assert each["joint"]["kind"] == kind
        if "separated_rows" in each["joint"]:
            assert check_certificate(each).endswith(", ".join(str(i + 1) for i in wins))
        assert "note" not in json.dumps(each)
