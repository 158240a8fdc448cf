"""Restates a suite's cases for code that computes in a type narrower than a double."""

import json
import math
from collections.abc import Iterator
from typing import Any

from exactperc.exact.floats import FLOAT64, FloatType
from exactperc.testing.adapter import arguments
from exactperc.testing.suites import SUITES
from exactperc.testing.suites.suite import ULPS
from exactperc.testing.vectors import SEEDS, Document, make_case, make_vectors


def narrowed(document: Document, dtype: FloatType) -> list[Document]:
    """The cases that can be put to such code. It holds each of their inputs exactly."""
    ours = _our_cases(document)
    cases = []
    for case in document["cases"]:
        inputs = arguments(case["input"])
        if not all(_is_in_range(number, dtype) for number in _inputs(inputs.values())):
            continue
        if case["ulps"] and _text(case) in ours:
            suite, flags = SUITES[document["suite"]], case["flags"]
            case = make_case(suite, case["id"], flags, _rounded(inputs, dtype), dtype)
        elif _rounded(inputs, dtype) != inputs:
            continue  # Rounding would change the answer, or spoil the point of an exact case.
        elif case["ulps"]:
            case = case | {"ulps": -(-case["ulps"] * ULPS[dtype] // ULPS[FLOAT64])}
        answers = list(map(abs, _answers(case["expected"])))
        if any(0 < dtype.nearest(answer) < dtype.least_normal for answer in answers):
            case = case | {"flags": list(dict.fromkeys([*case["flags"], "underflow"]))}
        if case["ulps"] or all(answer <= 2**dtype.precision for answer in answers):
            cases.append(case)
    return cases


def _our_cases(document: Document) -> set[str]:
    """Only for a case as we wrote it do we know how to work out the answer at other inputs."""
    seed = document.get("seed", 0)
    if document["suite"] not in SUITES or type(seed) is not int or seed not in SEEDS:
        return set()
    return set(map(_text, make_vectors(document["suite"], seed=seed)["cases"]))


def _text(case: Document) -> str:
    """The same for a case in memory and for one from a file, even if 1.0 was saved there as 1."""
    members = [case["input"], case["expected"], case["ulps"], case.get("scale")]
    plain = json.loads(json.dumps(members, default=float), parse_int=float)
    return json.dumps(plain, sort_keys=True)


def _inputs(value: Any) -> Iterator[float]:
    for entry in value:
        yield from _inputs(entry) if isinstance(entry, list) else [entry]


def _answers(expected: Any) -> Iterator[float]:
    if isinstance(expected, dict) and "double" in expected:
        yield float(expected["double"])
    elif not isinstance(expected, bool):
        for entry in expected.values() if isinstance(expected, dict) else expected:
            yield from _answers(entry)


def _is_in_range(number: float, dtype: FloatType) -> bool:
    if isinstance(number, int):  # Code adds 1 to a count, so its neighbours must be exact too.
        return number.bit_length() <= dtype.precision
    return not number or 0 < abs(dtype.nearest(number)) < math.inf


def _rounded(value: Any, dtype: FloatType) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(member, dtype) for name, member in value.items()}
    if isinstance(value, list):
        return [_rounded(entry, dtype) for entry in value]
    return dtype.nearest(value) if isinstance(value, float) else value
