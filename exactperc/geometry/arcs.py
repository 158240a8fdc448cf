"""The circle of weights in two dimensions, cut into arcs by patterns at exact angles."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

from exactperc.counting.cover import model_name
from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import exact_text, to_fraction
from exactperc.limits import require_within
from exactperc.results import Result

# The answer lists 2P arcs with P signs each.
PATTERNS = 5_000
ANGLE_BITS = 2_048
_SIGNS = {"+": "+", "1": "+", "+1": "+", 1: "+", "-": "-", "-1": "-", -1: "-"}


@dataclass(frozen=True)
class Arc:
    """The weights from `start` anticlockwise to `end`, in degrees, and the labels they give."""

    start: Fraction
    end: Fraction
    labels: str

    @property
    def degrees(self) -> Fraction:
        return (self.end - self.start) % 360

    @property
    def volume(self) -> Fraction:
        return self.degrees / 360

    def to_json(self) -> dict[str, str]:
        sizes = {"start": self.start, "end": self.end, "volume": self.volume}
        return {"labels": self.labels} | {key: exact_text(size) for key, size in sizes.items()}

    def __str__(self) -> str:
        return f"{exact_text(self.start)} to {exact_text(self.end)} degrees"


@dataclass(frozen=True, repr=False)
class Arcs(Result):
    angles: tuple[Fraction, ...]
    labels: str
    arcs: tuple[Arc, ...]
    source: str

    @property
    def count(self) -> int:
        return len(self.arcs)

    @property
    def cover_count(self) -> int:
        return 2 * len(self.angles)

    @property
    def general_position(self) -> bool:
        return len({angle % 180 for angle in self.angles}) == len(self.angles)

    @property
    def admissible(self) -> Arc | None:
        """The arc whose weights give `labels`, if there is one."""
        return next((arc for arc in self.arcs if arc.labels == self.labels), None)

    @property
    def volume(self) -> Fraction:
        return self.admissible.volume if self.admissible else Fraction(0)

    def json_fields(self) -> dict[str, Any]:
        return {
            "count": exact_text(self.count),
            "cover_count": exact_text(self.cover_count),
            "general_position": self.general_position,
            "admissible": self.admissible.to_json() if self.admissible else None,
            "volume": exact_text(self.volume),
            "arcs": [arc.to_json() for arc in self.arcs],
            "angles": [exact_text(angle) for angle in self.angles],
            "labels": self.labels,
            "level": "certified",
            "model": model_name(False),
            "input": self.source,
        }

    def text_lines(self) -> dict[str, str]:
        why_fewer = "" if self.general_position else ", but some directions repeat or are opposite"
        return {
            "count": f"{self.count} arcs; 2P = {self.cover_count}{why_fewer}",
            "labels": self.labels,
            "admissible": str(self.admissible or "none: no weights give these labels"),
            "volume": exact_text(self.volume),
            "arcs": "\n".join(
                f"{arc.labels}  {arc}, volume {exact_text(arc.volume)}" for arc in self.arcs
            ),
            "level": "certified",
            "model": f"{model_name(False)}, at zero margin",
            "input": self.source,
        }

    def __repr__(self) -> str:
        return (
            f"<Arcs: {self.count} for {len(self.angles)} patterns, V = {exact_text(self.volume)}>"
        )


def arcs(angles: str | Iterable[Any], labels: str | Iterable[Any] | None = None) -> Arcs:
    """The arcs for patterns at `angles`, in degrees, and the one that gives `labels`.

    Angles are numbers, or text such as `"0,50,110"`. Labels are 1 and -1, or text such as `"++-"`;
    by default all are positive.
    """
    given = _items(angles, "angles")
    if not given:
        raise InputError("angles must hold at least one angle, such as 0,50,110")
    require_within(len(given), PATTERNS, "the number of angles")
    directions = tuple(_direction(angle, f"angle {n}") for n, angle in enumerate(given, 1))
    wanted = "+" * len(given) if labels is None else _as_signs(labels)
    if len(wanted) != len(given):
        raise InputError(f"labels must give one sign an angle: {len(given)}, not {len(wanted)}")
    binary = any(isinstance(angle, Real) and not isinstance(angle, Rational) for angle in given)
    return Arcs(directions, wanted, _cut(directions), "binary" if binary else "decimal")


def _items(values: Any, name: str) -> list[Any]:
    if isinstance(values, str):
        return re.split(r"\s*,\s*|\s+", values.strip()) if values.strip() else []
    try:
        return list(values)
    except TypeError:
        raise InputError(f"{name} must be a sequence or text, not {quoted(values)}") from None


def _direction(angle: Any, name: str) -> Fraction:
    degrees = to_fraction(angle, name)
    bits = max(part.bit_length() for part in degrees.as_integer_ratio())
    require_within(bits, ANGLE_BITS, f"the size in bits of {name}")
    return degrees % 360


def _as_signs(labels: Any) -> str:
    if isinstance(labels, str):
        labels = labels.replace("\N{MINUS SIGN}", "-")
        labels = list(labels) if set(labels) <= {"+", "-"} else labels
    signs = []
    for number, label in enumerate(_items(labels, "labels"), 1):
        if not isinstance(label, Hashable) or label not in _SIGNS:
            raise InputError(f"label {number} must be + or -, or 1 or -1, not {quoted(label)}")
        signs.append(_SIGNS[label])
    return "".join(signs)


def _cut(angles: tuple[Fraction, ...]) -> tuple[Arc, ...]:
    """Walk round the circle. A pattern is positive from 90 degrees before it to 90 after."""
    changes = defaultdict(list)
    for pattern, angle in enumerate(angles):
        changes[(angle - 90) % 360].append((pattern, ord("+")))
        changes[(angle + 90) % 360].append((pattern, ord("-")))
    cuts = sorted(changes)
    signs = bytearray(ord("+" if (angle - 90) % 360 >= 180 else "-") for angle in angles)
    found = []
    for start, end in zip(cuts, cuts[1:] + cuts[:1], strict=True):
        for pattern, sign in changes[start]:
            signs[pattern] = sign
        found.append(Arc(start, end, signs.decode()))
    return tuple(found)
