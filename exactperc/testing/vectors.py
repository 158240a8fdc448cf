"""Suites as JSON documents: making them, saving them, and reading them back."""

import json
import math
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from importlib.resources import files
from pathlib import Path
from typing import Any

from exactperc.errors import InputError, quoted
from exactperc.exact.floats import FLOAT64, FloatType
from exactperc.exact.numbers import exact_text, to_fraction, to_integer
from exactperc.exact.real import Real
from exactperc.exact.rounding import to_double
from exactperc.files.documents import read_json
from exactperc.files.output import AnyPath, write_json
from exactperc.testing.suites import SUITES
from exactperc.testing.suites.suite import Dice, Inputs, Suite

FORMAT = "exactperc-vectors"
VERSIONS = 1, 2  # Version 2 adds `scale`.
SEEDS = range(2**53 + 1)
DIGITS = 40
DRAWN = 20

Document = dict[str, Any]

_JSON_DIGITS = 4300  # Python writes no longer integer.
_NAME = re.compile(r"[\w./-]{1,200}", re.ASCII)
_INPUT = re.compile(r"-?[0-9]{1,400}(\.[0-9]{1,1100})?")


def schema() -> Document:
    """The JSON Schema of a suite file."""
    return dict(json.loads(files(__package__).joinpath("vectors.schema.json").read_bytes()))


def make_vectors(name: str, *, seed: int = 0) -> Document:
    """One suite. The seed chooses its ordinary cases; the hard ones are always the same."""
    if name not in SUITES:
        raise InputError(f"{quoted(name)} is no suite; the suites are {', '.join(SUITES)}")
    suite, seed = SUITES[name], to_integer(seed, "seed", least=0, most=SEEDS[-1])
    drawn = {
        f"seed-{seed}-{n}": ("ordinary", suite.draw(Dice(f"{name} {seed} {n}")))
        for n in range(DRAWN)
    }
    cases = [
        make_case(suite, f"{name}/{key}", flags.split(), inputs, FLOAT64)
        for key, (flags, inputs) in (suite.chosen | drawn).items()
    ]
    used = {flag for case in cases for flag in case["flags"]}
    return {
        "format": FORMAT,
        "version": 2 if suite.scale else 1,
        "suite": name,
        "description": suite.description,
        "seed": seed,
        "flags": {flag: meaning for flag, meaning in suite.flags.items() if flag in used},
        "cases": cases,
    }


def write_vectors(folder: AnyPath, *, seed: int = 0) -> list[Path]:
    """Write one SUITE.json for each suite, and return their paths."""
    documents = {Path(folder, f"{name}.json"): make_vectors(name, seed=seed) for name in SUITES}
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
    for path, document in documents.items():
        write_json(path, document, indent=1)
    return list(documents)


def read_vectors(path: AnyPath) -> Document:
    """A suite file, with everything that `conform` relies on checked."""
    document = read_json(path)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'{path} is no suite: it lacks "format": "{FORMAT}"')
    _require(document, f"{path}: ", version=lambda v: v in VERSIONS, suite=_is_name, cases=_is_list)
    seen: set[str] = set()
    for n, case in enumerate(document["cases"]):
        _require(
            case,
            f"{path}: cases[{n}].",
            id=lambda id: _is_name(id) and id not in seen,
            flags=lambda flags: isinstance(flags, list) and all(map(_is_name, flags)),
            input=_are_inputs,
            expected=_is_expected,
            ulps=lambda ulps: type(ulps) is int and 0 <= ulps < 2**1000,
        )
        if document["version"] == 1:
            case.pop("scale", None)  # Whatever its author meant by it, it was no tolerance.
        elif "scale" in case:
            _require(case, f"{path}: cases[{n}].", scale=_is_scale)
        seen.add(case["id"])
    return document


def make_case(
    suite: Suite, id: str, flags: list[str], inputs: Inputs, dtype: FloatType
) -> Document:
    scale = suite.scale(**inputs) if suite.scale else 0.0
    ulps = suite.ulps(dtype, **inputs)
    # Plain formulas must pass the ordinary cases, whose terms are near 1 and may cancel. Format 1
    # leaves that to the many digits of a double.
    if "ordinary" in flags and ulps and (suite.scale or dtype != FLOAT64):
        scale = max(scale, 1.0)
    return {
        "id": id,
        "flags": flags,
        "input": {key: _input(value, signs=key in ("label", "y")) for key, value in inputs.items()},
        "expected": _expected(suite.answer(**inputs)),
        "ulps": ulps,
        **({"scale": scale} if scale else {}),
    }


def _input(value: Any, *, signs: bool) -> Any:
    """Numbers become text in full: a double always has a point, and an integer never."""
    if signs or isinstance(value, bool):
        return value
    if isinstance(value, list):
        return [_input(entry, signs=False) for entry in value]
    text = format(Decimal.from_float(value), "f")
    return text if isinstance(value, int) or "." in text else f"{text}.0"


def _expected(value: Any) -> Any:
    if isinstance(value, bool):
        return value
    if isinstance(value, list):
        return list(map(_expected, value))
    if isinstance(value, dict):
        return {key: _expected(entry) for key, entry in value.items()}
    if isinstance(value, Real):
        text, double = {"decimal": str(value.with_digits(DIGITS))}, float(value)
    else:
        text, double = {"exact": exact_text(value)}, to_double(Fraction(value)) or 0.0
    if not math.isfinite(double):
        return {**text, "double": str(double)}
    return {**text, "double": double if to_fraction(double, "a value") else 0.0}  # never -0.0


def _require(members: Any, place: str, **tests: Callable[[Any], bool]) -> None:
    for key, test in tests.items():
        if not isinstance(members, dict) or key not in members:
            raise InputError(f"{place}{key} is missing")
        if not test(members[key]):
            raise InputError(f"{place}{key} cannot be {quoted(members[key])}")


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and bool(_NAME.fullmatch(value))


def _is_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value)


def _is_scale(value: Any) -> bool:
    return type(value) in (int, Decimal) and 0 <= value < 2**1000


def _are_inputs(inputs: Any) -> bool:
    def is_input(value: Any) -> bool:
        if isinstance(value, list):
            return all(map(is_input, value))
        if isinstance(value, str):
            return bool(_INPUT.fullmatch(value))
        return isinstance(value, int) and abs(value) < 10**_JSON_DIGITS

    return isinstance(inputs, dict) and all(
        _is_name(key) and key != "id" and is_input(value) for key, value in inputs.items()
    )


def _is_expected(value: Any) -> bool:
    if isinstance(value, dict) and "double" in value:
        return _is_number(value.get("exact", value.get("decimal")), value["double"])
    if isinstance(value, dict):
        return all(map(_is_name, value)) and _is_expected(list(value.values()))
    return isinstance(value, bool) or (_is_list(value) and all(map(_is_expected, value)))


def _is_number(text: Any, double: Any) -> bool:
    """Whether `double` is the double nearest `text`, give or take the text's own rounding."""
    if not isinstance(text, str) or not isinstance(double, str | int | Decimal):
        return False
    try:
        near = to_double(to_fraction(text, "a value")) if "/" in text else float(text)
        stated = float(double)
    except (ValueError, OverflowError):
        return False
    return near is not None and stated in (
        near,
        *(math.nextafter(near, s * math.inf) for s in (1, -1)),
    )
