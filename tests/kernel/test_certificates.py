"""The kernel must accept a certificate exactly when a plain reading in Fractions finds it valid."""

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
from exactperc.kernel import reading
from exactperc.kernel.certificates import check_certificate
from exactperc.kernel.rejection import Rejected
from tests.separation.oracles import dot, signed_rows

KINDS = ("separable", "not-separable", "quasi-complete", "overlap", "margin", "labellings")
SAVED = {
    kind: json.loads((Path(__file__).parent / f"saved/{kind}-v1.json").read_text())
    for kind in KINDS
}
EVIDENCE = {
    "separable": {"weights"},
    "not-separable": {"rows", "multipliers"},
    "quasi-complete": {"rows", "multipliers", "weights"},
    "overlap": {"multipliers"},
    "margin": {"rows", "multipliers", "weights", "margin_squared"},
}
WRONG = (None, True, False, 0, 1, -1, 2, 6, 1.0, "", "0", "1", "-1", "1/2", "1/0", "1/-2", [], {})
RANGES = ("finite", "+inf", "-inf", "either", "aliased")
MISSPELT = (" 1", "1\n", "1_0", "+1", "0.5", "1e0", "\N{ARABIC-INDIC DIGIT ONE}")


def is_accepted(document):
    try:
        check_certificate(document)
    except Rejected:
        return False
    return True


def typed(values, kind):
    if type(values) is not list or any(type(value) is not kind for value in values):
        raise TypeError
    return values


def numbers(texts):
    if not set("".join(typed(texts, str))) <= set("-/0123456789"):
        raise ValueError
    return [Fraction(text) for text in texts]


def is_valid(document):
    try:
        body = dict(document)
        form, version, bias, points = map(body.pop, ("format", "version", "bias", "points"))
        points = [numbers(point) for point in typed(points, list)]
        several = body["kind"] == "labellings" and set(body) == {"kind", "parts"}
        parts = typed(body["parts"], dict) if several else [body]
        return (
            (form, repr(version), type(bias)) == ("exactperc-certificate", "1", bool)
            and len({len(point) for point in points}) == 1
            and len(parts) > 0
            and all(part_is_valid(points, bias, part) for part in parts)
        )
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return False


def part_is_valid(points, bias, part):
    kind, signs = part["kind"], typed(part["signs"], int)
    if set(part) != {"kind", "signs"} | EVIDENCE[kind] or not set(signs) <= {-1, 1}:
        return False
    rows = signed_rows(points, signs, bias)
    if "weights" in part:
        weights = numbers(part["weights"])
        fields = [dot(row, weights) for row in rows]
    if kind == "separable":
        return min(fields) > 0
    chosen = typed(part.get("rows", list(range(1, len(rows) + 1))), int)
    shares = numbers(part["multipliers"])
    if len(set(chosen)) != len(chosen) or min(shares) < 0 or sum(shares) == 0:
        return False
    support = [dict(enumerate(rows, 1))[number] for number in chosen]
    mean = [dot(column, shares) / sum(shares) for column in zip(*support, strict=True)]
    if len(support) != len(shares):
        return False
    if kind == "margin":
        normal = weights[: len(points[0])]
        achieved, (stated,) = (
            min(fields) ** 2 / dot(normal, normal),
            numbers([part["margin_squared"]]),
        )
        balanced = not bias or mean[-1] == 0
        return min(fields) > 0 and balanced and achieved == dot(mean, mean) == stated
    if kind == "quasi-complete" and not (min(fields) >= 0 and max(fields) > 0):
        return False
    return not any(mean) and (kind != "overlap" or min(shares) > 0)


def changes(value):
    """Every value that differs from this one in one place."""
    yield from WRONG
    if type(value) is dict:
        yield value | {"note": "checked"}
        for key, member in value.items():
            yield {name: kept for name, kept in value.items() if name != key}
            yield from (value | {key: other} for other in changes(member))
    elif type(value) is list:
        yield from (value + value[-1:], [*value, "0"], value[::-1], tuple(value))
        if all(type(member) is str and member not in RANGES for member in value):
            yield from ([str(factor * Fraction(x)) for x in value] for factor in (0, -1, 2))
        for i, member in enumerate(value):
            yield value[:i] + value[i + 1 :]
            yield from ([*value[:i], other, *value[i + 1 :]] for other in changes(member))
    elif type(value) is int:
        yield from (value + 1, value - 1, -value, value - 5, float(value), str(value))
    elif value in KINDS:
        yield from (*KINDS, "dichotomies")
    elif value in RANGES:
        yield from RANGES
    elif type(value) is str and value[-1].isdigit():
        number, nudge = Fraction(value), Fraction(1, 10**30)
        yield from map(str, (number + 1, number - 1, -number, number + nudge, number - nudge))
        yield from (*MISSPELT, f"{value}/1/1")


@pytest.mark.parametrize(
    ("kind", "conclusion"),
    [
        ("separable", "(3 positive, 2 negative) are strictly separable"),
        ("not-separable", "(3 positive, 2 negative) are not strictly separable"),
        ("quasi-complete", "are quasi-completely separated, and not strictly separable"),
        ("overlap", "are in overlap: neither strictly nor quasi-completely separable"),
        ("margin", "are strictly separable, and the largest margin has the square 13/16"),
    ],
)
def test_version_one_certificates_say_what_they_establish(kind, conclusion):
    statement = check_certificate(SAVED[kind])
    assert statement.startswith("5 x 2 points, with a bias: the labels (")
    assert statement.endswith(conclusion)


@pytest.mark.parametrize("kind", KINDS)
def test_one_corrupted_field_is_rejected_unless_it_is_still_valid(kind):
    assert is_valid(SAVED[kind])
    assert is_accepted(SAVED[kind])
    corrupted = list(changes(SAVED[kind]))
    assert [each for each in corrupted if is_accepted(each) != is_valid(each)] == []
    assert sum(map(is_valid, corrupted)) < len(corrupted) / 4


def test_the_same_without_a_bias():
    document = ep.max_margin([["0.5", 2], [3, "1/3"], [4, 4]], [1, 1, 1], bias=False).certificate
    assert "3 x 2 points, through the origin" in check_certificate(document)
    assert [each for each in changes(document) if is_accepted(each) != is_valid(each)] == []


def test_python_o_rejects_them_too():
    invalid = [each for kind in KINDS for each in json.loads(json.dumps([*changes(SAVED[kind])]))]
    invalid = [each for each in invalid if not is_valid(each)]
    code = """if True:
        import json, sys
        from exactperc.kernel.certificates import check_certificate
        from exactperc.kernel.rejection import Rejected
        rejected = 0
        for document in json.load(sys.stdin):
            try:
                check_certificate(document)
            except Rejected:
                rejected += 1
        print(sys.flags.optimize, rejected)
    """
    line = [sys.executable, "-O", "-c", code]
    done = subprocess.run(line, input=json.dumps(invalid), capture_output=True, text=True)
    assert done.stdout.split() == ["1", str(len(invalid))]


def forged(kind, points, signs, bias=False, **evidence):
    header = {"format": "exactperc-certificate", "version": 1, "kind": kind, "bias": bias}
    return header | {"points": [[str(x)] for x in points], "signs": signs} | evidence


@pytest.mark.parametrize(
    "document",
    [
        forged("separable", [], [], weights=["1"]),
        forged("separable", [1, 2], [1, 1], weights=["1"]) | {"points": [["1"], ["2", "-9"]]},
        forged("not-separable", [1, 2], [1, 1], rows=[1, 2], multipliers=["2", "-1"]),
        forged("not-separable", [1, 2], [1, 1], rows=[], multipliers=[]),
        forged("not-separable", [0, 2], [1, 1], rows=[1, 1], multipliers=["1", "1"]),
        forged("not-separable", [1, 0], [1, 1], rows=[0], multipliers=["1"]),
        forged("overlap", [0, 2], [1, 1], multipliers=["1", "0"]),
        forged("overlap", [0, 2], [1, 1], multipliers=["1"]),
        forged("quasi-complete", [0], [1], rows=[1], multipliers=["1"], weights=["1"]),
        forged(
            "margin", [0, -10], [1, -1], True,
            weights=["1", "1"], rows=[1], multipliers=["1"], margin_squared="1",
        ),
        forged(
            "margin", [0, 10], [-1, 1], True,
            weights=["1", "-1"], rows=[1], multipliers=["1"], margin_squared="1",
        ),
        forged("margin", [1], [1], weights=["-1"], rows=[1], multipliers=["1"], margin_squared="1"),
        forged(
            "margin", [0], [1], weights=["1"], rows=[1], multipliers=["1"], margin_squared="0"
        ),
        forged(
            "margin", [1, 5], [1, 1],
            weights=["1"], rows=[2], multipliers=["1"], margin_squared="1",
        ),
    ],
)  # fmt: skip
def test_forgeries(document):
    assert not is_valid(document)
    assert not is_accepted(document)


JSON = st.recursive(
    st.sampled_from([*WRONG[:-2], *KINDS]) | st.text("0123/-", max_size=4),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.just("kind"), inner),
    max_leaves=8,
)


@settings(max_examples=200)
@given(st.sampled_from(KINDS), st.data())
def test_fuzzed_fields_are_never_wrongly_accepted(kind, data):
    document = copy.deepcopy(SAVED[kind])
    document[data.draw(st.sampled_from(sorted(document)))] = data.draw(JSON)
    assert is_valid(document) or not is_accepted(document)


def test_denominators_cannot_exhaust_memory(monkeypatch):
    monkeypatch.setattr(reading, "FIELD_BITS", 10_000)
    points = [[f"1/{k}"] for k in range(1, 200)]
    with pytest.raises(reading.TooLarge):
        check_certificate(forged("separable", [], [1] * 199, weights=["1"]) | {"points": points})


def test_points_may_have_no_coordinates_and_numbers_any_length():
    empty = forged("overlap", [], [1, -1], True, multipliers=["9" * 5000] * 2)
    assert check_certificate(empty | {"points": [[], []]}).startswith("2 x 0 points")


def test_a_list_of_names_is_no_object():
    with pytest.raises(Rejected):
        reading.require_fields(["rows"], "rows")
