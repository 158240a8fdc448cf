"""The answer of `claim`."""

from dataclasses import asdict, dataclass, field
from typing import Any

from flint import arb

from exactperc.errors import InputError
from exactperc.exact.numbers import exact_text, to_fmpq
from exactperc.exact.rounding import to_decimal
from exactperc.kernel.instances.values import Value
from exactperc.kernel.instances.verdicts import Point, Root
from exactperc.results import Result

_BITS_SHOWN_IN_FULL, _DIGITS = 200, 20


class Contradictory(InputError):
    """The conditions are proved to cover no case at all."""


@dataclass(frozen=True)
class Decision(Result):
    statement: str  # with its quantifiers and conditions
    verdict: str = "undecided"
    level: str | None = None
    counterexample: dict[str, str] | None = None
    detail: str = ""
    axioms: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)  # conditions added to make it defined
    tried: list[str] = field(default_factory=list)  # the methods, if none settled it
    passed: int = 0  # the instances tried, if none settled it
    exhausted: bool = False  # whether a limit stopped any of them

    def json_fields(self) -> dict[str, Any]:
        return asdict(self)

    def text_lines(self) -> dict[str, str]:
        effort = "ran out, so more --seconds may help" if self.exhausted else "did not run out"
        lines = {
            "verdict": f"{self.verdict} ({self.level})" if self.level else self.verdict,
            "statement": self.statement,
            "assumed": "; ".join(self.assumed),
            "counterexample": ", ".join(map(" = ".join, (self.counterexample or {}).items())),
            "detail": self.detail,
            "axioms": ", ".join(self.axioms),
            "tried": "; ".join(self.tried),
            "effort": effort if self.verdict == "undecided" else "",
        }
        return {label: text for label, text in lines.items() if text}


def point_text(point: Point) -> dict[str, str]:
    shown = {}
    for variable, given in sorted(point.items(), key=lambda item: item[0].head == "array"):
        if variable.head == "array":
            for indices, entry in sorted(given.items()):
                shown[f"{variable.label}[{', '.join(map(exact_text, indices))}]"] = exact_text(
                    entry
                )
        else:
            is_root = isinstance(given, Root)
            shown[variable.label] = value_text(given.ball()) if is_root else exact_text(given)
    return shown


def value_text(value: Value) -> str:
    """A short fraction in full, and anything else to as many as 20 digits, all of them right."""
    if not isinstance(value, arb):
        fraction = to_fmpq(value)
        is_short = fraction.height_bits() <= _BITS_SHOWN_IN_FULL
        return exact_text(fraction) if is_short else value_text(arb(fraction))
    rounded = (to_decimal(value, digits) for digits in range(_DIGITS, 2, -1))
    return next(filter(None, rounded), None) or value.str(_DIGITS)
