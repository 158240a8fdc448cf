"""Replaying a saved certificate. docs/certificates.md describes the format."""

from fractions import Fraction
from typing import Any

from flint import fmpz

from exactperc.kernel import linear, sign_tree
from exactperc.kernel.reading import read_list, read_points, read_rationals, require_fields
from exactperc.kernel.rejection import require

FORMAT, VERSION = "exactperc-certificate", 1
HEADER = ("format", "version", "bias", "points")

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
    require(type(version) is int and version == VERSION, f"version must be {VERSION}")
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
    require_fields(body, "kind", "parts")
    parts = read_list(body["parts"], dict, "parts")
    require(len(parts) > 0, "parts must not be empty")
    return f"{subject}: " + "; ".join(_check_labelling(rows, scales, part, bias) for part in parts)


def _check_labelling(
    points: linear.Rows, scales: list[Fraction], body: dict[str, Any], bias: bool
) -> str:
    kind = body.get("kind", "")
    known = f"{', '.join(_KINDS)}; or, at the top, labellings or dichotomies"
    require(type(kind) is str and kind in _KINDS, f"kind must be one of {known}")
    evidence, conclusion = _KINDS[kind]
    require_fields(body, "kind", "signs", *evidence)
    signs = read_list(body["signs"], int, "signs")
    require(set(signs) <= {-1, 1}, "every sign must be 1 or -1")
    require(len(signs) == len(points), "there must be one sign for each point")
    rows = [x if sign > 0 else [-v for v in x] for x, sign in zip(points, signs, strict=True)]

    # Weights and multipliers mean the same at any positive scale, so their denominators go.
    weights, _ = read_rationals(body.get("weights", []), "weights")
    multipliers, _ = read_rationals(body.get("multipliers", []), "multipliers")
    numbers = read_list(body.get("rows", []), int, "rows")
    require(all(1 <= number <= len(rows) for number in numbers), "rows must number points, from 1")
    require(len(set(numbers)) == len(numbers), "rows must be distinct")
    chosen = [rows[number - 1] for number in numbers]

    if kind == "separable":
        linear.check_weights(rows, linear.in_row_units(weights, scales)[0])
    elif kind == "not-separable":
        linear.check_multipliers(chosen, multipliers)
    elif kind == "quasi-complete":
        linear.check_multipliers(chosen, multipliers)
        linear.check_weak_weights(rows, linear.in_row_units(weights, scales)[0])
    elif kind == "overlap":
        linear.check_overlap(rows, multipliers)
    else:
        squared = linear.check_margin(rows, scales, weights, chosen, multipliers, bias=bias)
        (top,), bottom = read_rationals([body["margin_squared"]], "margin_squared")
        require(squared == Fraction(top, bottom), "margin_squared is not the squared margin")
        conclusion += f" {fmpz(squared.numerator)}/{fmpz(squared.denominator)}".removesuffix("/1")
    return f"the labels ({signs.count(1)} positive, {signs.count(-1)} negative) are {conclusion}"
