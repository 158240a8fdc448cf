"""Writing certificates, and telling whether one is about a given table."""

from typing import Any

import numpy as np

from exactperc.exact.labels import Labelling, labellings
from exactperc.exact.numbers import exact_text
from exactperc.exact.points import Points, as_points
from exactperc.kernel.certificates import FORMAT, version_of
from exactperc.kernel.reading import read_rationals
from exactperc.kernel.rejection import Rejected, require


def certificate(points: Points, *, bias: bool, kind: str, **evidence: Any) -> dict[str, Any]:
    header = {"format": FORMAT, "version": version_of(evidence), "kind": kind, "bias": bool(bias)}
    return header | evidence | {"points": points.texts()}


def texts(numbers: list[int] | None) -> list[str]:
    return list(map(exact_text, numbers or ()))


def numbered(rows: list[int] | None) -> list[int]:
    """A certificate counts its rows from 1."""
    return [row + 1 for row in rows or ()]


def has_labels(document: dict[str, Any]) -> bool:
    """Whether a checked certificate is about labelled points."""
    return bool(document["kind"] != "dichotomies")


def require_about(document: dict[str, Any], X: Any, y: Any = None, *, positive: Any = None) -> str:
    """Raise Rejected unless a checked certificate is about these points and labels, in this order.

    Its +1 must be one whole class: `positive`, if that is given. Returns what was confirmed.
    """
    points = as_points(X)
    _require_same_points(document["points"], points)
    if not has_labels(document):
        return "its points are those of the table"
    require(y is not None, "the certificate is about labelled points, and no labels were given")
    candidates = labellings(y, len(points), positive=positive)
    if positive is None and len(candidates) == 1:  # Either of two classes may have been chosen.
        (only,) = candidates
        candidates.append(Labelling(-only.signs, only.negative, only.positive))
    known = {labelling.signs.tobytes(): str(labelling) for labelling in candidates}
    signs = [np.array(part["signs"], np.int8) for part in document.get("parts", [document])]
    names = [known.get(each.tobytes(), "") for each in signs]
    require(all(names), "the certificate's signs are not those of the table's labels")
    return f"its points and labels are those of the table ({'; '.join(names)})"


def _require_same_points(written: list[list[str]], points: Points) -> None:
    theirs, ours = f"{len(written)} x {len(written[0])}", "{} x {}".format(*points.shape)
    require(theirs == ours, f"the certificate is about {theirs} points, and the table has {ours}")
    whole = points.integral()
    for j, (column, scale) in enumerate(zip(zip(*written, strict=True), whole.scales, strict=True)):
        numerators, denominator = read_rationals(list(column), "points")
        top, bottom = (scale * denominator).as_integer_ratio()
        differs = np.array(numerators, object) * bottom != whole.values[:, j].astype(object) * top
        if differs.any():
            place = f"point {differs.argmax() + 1}, coordinate {j + 1}"
            raise Rejected(f"the certificate and the table differ at {place}")
