"""Reading the fields of a certificate, strictly: nothing is coerced, and nothing is passed over."""

import re
from typing import Any

from flint import fmpz

from exactperc.kernel.rejection import Rejected, require

# The numbers of one field, once they are over their common denominators.
FIELD_BITS = 2**34

_RATIONAL = re.compile(r"-?[0-9]+(?:/[1-9][0-9]*)?")


class TooLarge(Rejected):
    """Past the limit of size, and so not checked. It may be true all the same."""


def require_fields(document: Any, *names: str) -> None:
    """Exactly these fields: one that no check reads must not travel with those that one does."""
    exact = type(document) is dict and set(document) == set(names)
    require(exact, f"the fields must be exactly: {', '.join(names)}")


def read_list(value: Any, kind: type, name: str) -> list[Any]:
    well_typed = type(value) is list and set(map(type, value)) <= {kind}
    require(well_typed, f"{name} must be a list of {kind.__name__}")
    return list(value)


def read_rationals(value: Any, name: str, bits: int = FIELD_BITS) -> tuple[list[int], int]:
    """Strings such as "3" and "-51/10", as integers over one positive denominator."""
    texts = read_list(value, str, name)
    require(all(map(_RATIONAL.fullmatch, texts)), f'{name} must be written as "3" or "-51/10"')
    parts = [text.partition("/") for text in texts]
    denominators = {text: fmpz(text or "1") for text in {part[2] for part in parts}}
    common = fmpz(1)
    for denominator in denominators.values():
        common = common.lcm(denominator)
        if common.bit_length() * len(texts) > bits:
            raise TooLarge(f"{name} over one denominator would pass the limit of {bits:,} bits")
    factors = {text: int(common // denominator) for text, denominator in denominators.items()}
    # Python converts short text sooner; only FLINT converts text of any length.
    integers = [
        (int(top) if len(top) < 600 else int(fmpz(top))) * factors[bottom]
        for top, _, bottom in parts
    ]
    return integers, int(common)


def read_points(value: Any) -> tuple[list[list[int]], list[int]]:
    """One row of integers for each point, and the denominator of each column."""
    points = read_list(value, list, "points")
    require(len(set(map(len, points))) == 1, "points must be one or more rows of one length")
    share = FIELD_BITS // max(len(points[0]), 1)
    columns = [
        read_rationals(list(column), "points", share) for column in zip(*points, strict=True)
    ]
    rows = list(map(list, zip(*(integers for integers, _ in columns), strict=True)))
    return rows or [[] for _ in points], [denominator for _, denominator in columns]
