"""Measures how far a reply is from the expected value, in units in the last place (ulps)."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from operator import itemgetter
from typing import Any

from exactperc.errors import InputError, quoted
from exactperc.exact.floats import FloatType
from exactperc.exact.numbers import to_fraction
from exactperc.exact.rounding import to_double
from exactperc.testing.program import Message


@dataclass(frozen=True)
class Judge:
    """The ulp is that of `dtype` at the true value, or at `scale` if that is larger."""

    dtype: FloatType
    scale: float = 0.0

    def worst_error(self, expected: Any, reply: Message) -> tuple[float, str]:
        """In ulps, and in words. It is infinite where there is no number to measure."""
        if "fault" in reply:
            return math.inf, f"the program {reply['fault']}"
        if "error" in reply:
            return math.inf, f"it reported {quoted(reply['error'])}"
        if "value" not in reply:
            return math.inf, 'the reply has no "value"'
        return max(self._errors(expected, reply["value"], "value"), key=itemgetter(0))

    def _errors(self, expected: Any, got: Any, path: str) -> Iterator[tuple[float, str]]:
        if isinstance(expected, bool):
            shown = json.dumps(got) if isinstance(got, bool) else quoted(got)
            error = 0 if got is expected else math.inf
            yield error, f"{path} is {shown}, not {json.dumps(expected)}"
        elif isinstance(expected, list):
            if isinstance(got, list) and len(got) == len(expected):
                for n, (entry, given) in enumerate(zip(expected, got, strict=True)):
                    yield from self._errors(entry, given, f"{path}[{n}]")
            else:
                yield math.inf, f"{path} is {quoted(got)}, not a list of {len(expected)}"
        elif "double" in expected:
            text, double = expected.get("exact", expected.get("decimal")), float(expected["double"])
            error = self._ulps(text, double, got)
            true = _short(text) if "exact" in expected else repr(double)
            size = f": off by {error:.3g} ulps" if error < math.inf else ""
            yield error, f"{path} is {_short(got)}, not {true}{size}"
        elif isinstance(got, dict) and got.keys() >= expected.keys():
            for name, entry in expected.items():
                yield from self._errors(entry, got[name], f"{path}.{name}")
        else:
            yield math.inf, f"{path} is {quoted(got)}, not an object with {', '.join(expected)}"

    def _ulps(self, text: str, double: float, got: Any) -> float:
        if isinstance(got, bool):
            return math.inf
        if isinstance(got, float):  # A program may print only the digits that its type needs.
            got = self.dtype.nearest(got)
        try:
            vanishes = math.isfinite(double) and not to_fraction(double, "a value")
            true = Fraction() if vanishes else to_fraction(text, "a value")
            value = to_fraction(got, "a value")
        except InputError:
            return _infinite_ulps(text, self.dtype.nearest(double), got)
        if math.isfinite(double):
            unit = self.dtype.ulp(max(abs(double), self.scale))
        else:
            unit = abs(true) / 2 ** (self.dtype.precision - 1)
        # However large the numbers, a difference never counts as none.
        return max(to_double(abs(value - true) / unit) or 0, 5e-324) if value != true else 0


def _infinite_ulps(text: str, nearest: float, got: Any) -> float:
    """The right infinity is exact, or the rounding of a number too large for the type."""
    if math.isinf(nearest) and str(got).lower() in (str(nearest), f"{nearest}inity"):
        return 0 if text == str(nearest) else 0.5
    return math.inf


def _short(value: Any) -> str:
    return quoted(value).strip("'")
