"""Replaying a saved certificate. docs/certificates.md describes the format."""

from collections import Counter
from fractions import Fraction
from typing import Any

from flint import fmpz

from exactperc.kernel import linear, sign_tree, ties
from exactperc.kernel.reading import (
    TooLarge,
    read_list,
    read_points,
    read_rationals,
    require_fields,
)
from exactperc.kernel.rejection import Rejected, require

FORMAT = "exactperc-certificate"
HEADER = ("format", "version", "bias", "points")
# A certificate is of version 2 if it has one of these fields, and otherwise of version 1.
_SINCE_VERSION_2 = {"separated_rows", "coefficients", "joint"}

# For each kind of certificate about one labelling: what it holds, and what that establishes.
_KINDS = {
    "separable": (("weights",), "strictly separable"),
    "not-separable": (("rows", "multipliers"), "not strictly separable"),
    "quasi-complete": (
        ("rows", "multipliers", "weights"),
        "quasi-completely separated, and not strictly separable",
    ),
    "overlap": (("multipliers",), "in overlap: neither strictly nor quasi-completely separable"),
    "margin": (
        ("weights", "rows", "multipliers", "margin_squared"),
        "strictly separable, and the largest margin has the square",
    ),
}


def check_certificate(document: Any) -> str:
    """What the certificate establishes about its own points. Raises Rejected if it does not."""
    require(type(document) is dict, "a certificate must be a JSON object")
    form, version, bias, points = map(document.get, HEADER)
    require(form == FORMAT, f'format must be "{FORMAT}"')
    wanted = version_of(document)
    require(
        type(version) is int and version == wanted, f"with these fields, version must be {wanted}"
    )
    require(type(bias) is bool, "bias must be true or false")
    rows, denominators = read_points(points)
    model = "with a bias" if bias else "through the origin"
    subject = f"{len(rows)} x {len(denominators)} points, {model}"
    if bias:
        rows, denominators = [[*row, 1] for row in rows], [*denominators, 1]
    scales = [Fraction(1, denominator) for denominator in denominators]

    body = {name: value for name, value in document.items() if name not in HEADER}
    if body.get("kind") == "dichotomies":
        return f"{subject}: {sign_tree.check_sign_tree(rows, scales, body)}"
    if body.get("kind") != "labellings":
        return f"{subject}: {_check_labelling(rows, scales, body, bias)}"
    require_fields(body, "kind", "parts", *body.keys() & {"joint"})
    parts = read_list(body["parts"], dict, "parts")
    require(len(parts) > 0, "parts must not be empty")
    findings = [_check_labelling(rows, scales, part, bias) for part in parts]
    if "joint" in body:
        findings.append(
            _check_joint(rows, scales, [part["signs"] for part in parts], body["joint"])
        )
    return f"{subject}: " + "; ".join(findings)


def version_of(document: dict[str, Any]) -> int:
    """The first version that has all of its fields, so that older releases read what they can."""
    parts = read_list(document.get("parts", []), dict, "parts")
    return 2 if any(_SINCE_VERSION_2 & set(body) for body in [document, *parts]) else 1


def _check_labelling(
    points: linear.Rows, scales: list[Fraction], body: dict[str, Any], bias: bool
) -> str:
    signs = read_list(body.get("signs"), int, "signs")
    require(set(signs) <= {-1, 1}, "every sign must be 1 or -1")
    require(len(signs) == len(points), "there must be one sign for each point")
    rows = [x if sign > 0 else [-v for v in x] for x, sign in zip(points, signs, strict=True)]
    evidence = {name: body[name] for name in body.keys() - {"signs", "coefficients"}}
    conclusion, separated = _check_rows(rows, scales, evidence, bias)
    if "separated_rows" in body:
        conclusion += f"; the separated rows are {_listed(separated)}"
    if "coefficients" in body:
        if separated is None:
            raise Rejected("coefficients need a certificate of the separated rows")
        ranges = _check_coefficients(rows, scales, separated, body["coefficients"], bias)
        conclusion += f"; the coefficients{', with the bias last,' * bias} are {', '.join(ranges)}"
    return f"the labels ({signs.count(1)} positive, {signs.count(-1)} negative) are {conclusion}"


def _check_joint(
    points: linear.Rows, scales: list[Fraction], signs: list[list[int]], body: Any
) -> str:
    """Each part's positive points are one class."""
    count, memberships = len(signs), list(zip(*signs, strict=True))
    require(all(each.count(1) == 1 for each in memberships), "each point must be in one class")
    if len(points) * len(scales) * (count - 1) ** 2 > ties.CONTEST_ENTRIES:
        raise TooLarge(f"the joint model would pass the limit of {ties.CONTEST_ENTRIES:,} entries")
    require(count > 1 and type(body) is dict, "joint must be an object, beside two or more parts")
    require(body.get("kind") != "margin", "joint has no margin")
    rows = ties.contests(points, [each.index(1) for each in memberships], count)
    conclusion, separated = _check_rows(rows, scales * (count - 1), body, bias=False)
    if "separated_rows" in body:
        wins = Counter(contest // (count - 1) for contest in separated or ())
        winners = [point for point in wins if wins[point] == count - 1]
        conclusion += f"; the rows that beat every other class are {_listed(winners)}"
    return f"together, the {count} classes are {conclusion}"


def _check_rows(
    rows: linear.Rows, scales: list[Fraction], body: dict[str, Any], bias: bool
) -> tuple[str, list[int] | None]:
    """What the evidence establishes; and all the separated rows, if it establishes those."""
    kind = body.get("kind", "")
    known = f"{', '.join(_KINDS)}; or, at the top, labellings or dichotomies"
    require(type(kind) is str and kind in _KINDS, f"kind must be one of {known}")
    evidence, conclusion = _KINDS[kind]
    names_separated = kind == "quasi-complete" and "separated_rows" in body
    require_fields(body, "kind", *evidence, *["separated_rows"] * names_separated)

    # Weights and multipliers mean the same at any positive scale, so their denominators go.
    weights, _ = read_rationals(body.get("weights", []), "weights")
    multipliers, _ = read_rationals(body.get("multipliers", []), "multipliers")
    places = _read_places(body.get("rows", []), len(rows), "rows")
    chosen, everything = [rows[i] for i in places], list(range(len(rows)))

    if kind == "separable":
        linear.check_weights(rows, linear.in_row_units(weights, scales)[0])
        return conclusion, everything
    if kind == "not-separable":
        linear.check_multipliers(chosen, multipliers)
        return conclusion, None
    if kind == "overlap":
        linear.check_overlap(rows, multipliers)
        return conclusion, []
    if kind == "margin":
        squared = linear.check_margin(rows, scales, weights, chosen, multipliers, bias=bias)
        (top,), bottom = read_rationals([body["margin_squared"]], "margin_squared")
        require(squared == Fraction(top, bottom), "margin_squared is not the squared margin")
        conclusion += f" {fmpz(squared.numerator)}/{fmpz(squared.denominator)}".removesuffix("/1")
        return conclusion, everything
    separated = ties.positive_rows(rows, linear.in_row_units(weights, scales)[0])
    require(len(separated) > 0, "the weights leave every row on the boundary")
    if not names_separated:
        linear.check_multipliers(chosen, multipliers)
        return conclusion, None
    linear.check_overlap(chosen, multipliers)
    require(sorted(places + separated) == everything, "rows must be all that have the field 0")
    named = _read_places(body["separated_rows"], len(rows), "separated_rows")
    require(named == separated, "separated_rows must be those with a positive field, in order")
    return conclusion, separated


def _check_coefficients(
    rows: linear.Rows, scales: list[Fraction], separated: list[int], body: Any, bias: bool
) -> list[str]:
    require_fields(body, "ranges", "examples", "bounds")
    examples = [
        linear.in_row_units(read_rationals(example, "examples")[0], scales)[0]
        for example in read_list(body["examples"], list, "examples")
    ]
    bounds = []
    for bound in read_list(body["bounds"], dict, "bounds"):
        require_fields(bound, "weight", "rows", "multipliers")
        (column,) = _read_places([bound["weight"]], len(scales), "weight")
        places = _read_places(bound["rows"], len(rows), "rows")
        bounds.append((column, places, read_rationals(bound["multipliers"], "multipliers")[0]))
    ranges = ties.check_coefficients(rows, separated, examples, bounds, bias=bias)
    require(body["ranges"] == ranges, f"the evidence shows the ranges {', '.join(ranges)}")
    return ranges


def _read_places(value: Any, count: int, name: str) -> list[int]:
    """Distinct numbers from 1, as places from 0."""
    numbers = read_list(value, int, name)
    require(all(1 <= n <= count for n in numbers), f"{name} must be from 1 to {count}")
    require(len(set(numbers)) == len(numbers), f"{name} must be distinct")
    return [number - 1 for number in numbers]


def _listed(places: list[int] | None) -> str:
    return ", ".join(str(place + 1) for place in places or ()) or "none"
