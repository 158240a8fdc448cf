"""Runs a suite against an implementation, and measures its errors in ulps."""

import json
import math
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import attrgetter, itemgetter
from typing import Any

from exactperc.errors import InputError, quoted
from exactperc.exact.numbers import to_fraction
from exactperc.exact.rounding import to_double
from exactperc.files.output import AnyPath
from exactperc.results import Result
from exactperc.testing import adapter
from exactperc.testing.program import AFTERWARDS, Message, ask
from exactperc.testing.suites import SUITES
from exactperc.testing.vectors import Document, make_vectors, read_vectors

LONGEST_TIMEOUT = 86_400
_SHOWN = 10


@dataclass(frozen=True)
class Failure:
    id: str
    flags: list[str]
    ulps: float  # infinite where there is no number to measure
    reason: str
    request: Message

    @property
    def call(self) -> str:
        """The input, ready to paste into a Python call."""
        arguments = adapter.arguments(self.request)
        return ", ".join(f"{name}={value!r}" for name, value in arguments.items())


@dataclass(frozen=True)
class Conformance(Result):
    """True if nothing failed. `failures` has the worst first."""

    suite: str
    passed: int
    skipped: int
    worst_passing_ulps: float
    failures: list[Failure]

    @property
    def failed(self) -> int:
        return len(self.failures)

    def __bool__(self) -> bool:
        return not self.failures

    def __repr__(self) -> str:
        return self.to_text()

    def to_json(self, first_row: int = 0) -> dict[str, Any]:
        return {
            "suite": self.suite,
            "passed": self.passed,
            "failed": self.failed,
            "skipped": self.skipped,
            "worst_passing_ulps": f"{self.worst_passing_ulps:.3g}",
            "failures": [
                {
                    "id": failure.id,
                    "flags": failure.flags,
                    "ulps": f"{failure.ulps:.3g}",
                    "reason": failure.reason,
                    "input": failure.request,
                }
                for failure in self.failures
            ],
        }

    def summary(self, first_row: int = 0) -> dict[str, str]:
        passed = f"{self.passed}, within {self.worst_passing_ulps:.3g} ulps" if self.passed else "0"
        lines = {"suite": self.suite, "passed": passed, "failed": str(self.failed)}
        if flags := Counter(flag for failure in self.failures for flag in failure.flags):
            lines["failed"] += f" ({', '.join(f'{n} {flag}' for flag, n in flags.most_common())})"
        if self.skipped:
            lines["skipped"] = str(self.skipped)
        for rank, failure in enumerate(self.failures[:_SHOWN], 1):
            title = f"{failure.id} [{', '.join(failure.flags)}]".removesuffix(" []")
            lines[f"{rank}."] = "\n".join(filter(None, [title, failure.call, failure.reason]))
        if self.failed > _SHOWN:
            lines["and"] = f"{self.failed - _SHOWN} more, which --json lists"
        return lines


def conform(
    suite: AnyPath,
    implementation: Callable[..., Any] | str | Sequence[AnyPath],
    *,
    ulps: Any = None,
    skip: Iterable[str] = (),
    seed: int = 0,
    timeout: Any = 20,
) -> Conformance:
    """Run a suite, given by its name or as a file, against an implementation.

    That is a function, called here with each case's inputs by name; or "MODULE:FUNCTION", called
    in a process of its own; or a command as a list. A process has `timeout` seconds for each reply.
    `ulps` replaces the cases' own tolerances, and `skip` leaves out the cases with those flags.
    """
    if ulps is not None and (ulps := to_fraction(ulps, "ulps")) < 0:
        raise InputError("ulps must not be negative")
    if not 0 < (seconds := to_fraction(timeout, "timeout")) <= LONGEST_TIMEOUT:
        raise InputError(f"timeout must be above 0 and at most a day, not {quoted(timeout)}")
    is_file = suite not in SUITES and (os.path.exists(suite) or str(suite).endswith(".json"))
    document = read_vectors(suite) if is_file else make_vectors(str(suite), seed=seed)
    cases = _chosen(document, {skip} if isinstance(skip, str) else set(skip))
    requests = [{"id": case["id"], **case["input"]} for case in cases]
    replies = _replies(implementation, requests, float(seconds))
    failures, passing = [], []
    for case, request in zip(cases, requests, strict=True):
        error, reason = _judge(case["expected"], replies[case["id"]])
        if error <= (case["ulps"] if ulps is None else ulps):
            passing.append(error)
        else:
            failures.append(Failure(case["id"], case["flags"], error, reason, request))
    if AFTERWARDS in replies:
        failures.append(Failure(AFTERWARDS, [], *_judge(None, replies[AFTERWARDS]), {}))
    failures.sort(key=attrgetter("ulps"), reverse=True)
    skipped = len(document["cases"]) - len(cases)
    return Conformance(document["suite"], len(passing), skipped, max(passing, default=0), failures)


def _chosen(document: Document, skip: set[str]) -> list[Document]:
    flags = sorted({flag for case in document["cases"] for flag in case["flags"]})
    for flag in skip.difference(flags):
        raise InputError(f"no case has the flag {quoted(flag)}; the flags are {', '.join(flags)}")
    if cases := [case for case in document["cases"] if skip.isdisjoint(case["flags"])]:
        return cases
    raise InputError("every case would be skipped")


def _replies(implementation: Any, requests: list[Message], timeout: float) -> dict[str, Message]:
    if callable(implementation):
        return {request["id"]: adapter.reply(implementation, request) for request in requests}
    if isinstance(implementation, str):
        implementation = [sys.executable, "-m", adapter.__name__, implementation]
    if not isinstance(implementation, Sequence) or not implementation:
        raise InputError(f"{quoted(implementation)} is no function, function's name or command")
    return ask(list(map(os.fspath, implementation)), requests, timeout)


def _judge(expected: Any, reply: Message) -> tuple[float, str]:
    if "fault" in reply:
        return math.inf, f"the program {reply['fault']}"
    if "error" in reply:
        return math.inf, f"it reported {quoted(reply['error'])}"
    if "value" not in reply:
        return math.inf, 'the reply has no "value"'
    return max(_errors(expected, reply["value"], "value"), key=itemgetter(0))


def _errors(expected: Any, got: Any, path: str) -> Iterator[tuple[float, str]]:
    if isinstance(expected, bool):
        shown = json.dumps(got) if isinstance(got, bool) else quoted(got)
        yield 0 if got is expected else math.inf, f"{path} is {shown}, not {json.dumps(expected)}"
    elif isinstance(expected, list):
        if isinstance(got, list) and len(got) == len(expected):
            for n, pair in enumerate(zip(expected, got, strict=True)):
                yield from _errors(*pair, f"{path}[{n}]")
        else:
            yield math.inf, f"{path} is {quoted(got)}, not a list of {len(expected)}"
    elif "double" in expected:
        text, double = expected.get("exact", expected.get("decimal")), float(expected["double"])
        error = _ulps(text, double, got)
        true = _short(text) if "exact" in expected else repr(double)
        size = f": off by {error:.3g} ulps" if error < math.inf else ""
        yield error, f"{path} is {_short(got)}, not {true}{size}"
    elif isinstance(got, dict) and got.keys() >= expected.keys():
        for name, entry in expected.items():
            yield from _errors(entry, got[name], f"{path}.{name}")
    else:
        yield math.inf, f"{path} is {quoted(got)}, not an object with {', '.join(expected)}"


def _ulps(text: str, double: float, got: Any) -> float:
    """The distance from `got` to the true value, in units in the last place of its double."""
    try:
        if isinstance(got, bool):
            return math.inf
        true = to_fraction(text, "a value") if double else Fraction()
        value = to_fraction(got, "a value")
    except InputError:
        return _infinite_ulps(text, double, got)
    unit = Fraction(math.ulp(double)) if math.isfinite(double) else abs(true) / 2**52
    # However large the numbers, a difference never counts as none.
    return max(to_double(abs(value - true) / unit) or 0, 5e-324) if value != true else 0


def _infinite_ulps(text: str, double: float, got: Any) -> float:
    """The right infinity is exact, or the rounding of a number too large for a double."""
    if math.isinf(double) and str(got).lower() in (str(double), f"{double}inity"):
        return 0 if text == str(double) else 0.5
    return math.inf


def _short(value: Any) -> str:
    return quoted(value).strip("'")
