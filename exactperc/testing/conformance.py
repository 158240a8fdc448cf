"""Runs a suite against an implementation, and reports the cases that fail."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from exactperc.errors import InputError, quoted
from exactperc.exact.floats import FLOAT64, to_float_type
from exactperc.exact.numbers import to_fraction
from exactperc.files.output import AnyPath
from exactperc.results import Result
from exactperc.testing import adapter
from exactperc.testing.dtypes import narrowed
from exactperc.testing.judging import Judge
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
    dtype: str = FLOAT64.name
    beyond_dtype: int = 0  # how many of the skipped cases the type has no range or digits for

    @property
    def failed(self) -> int:
        return len(self.failures)

    def __bool__(self) -> bool:
        return not self.failures

    def __repr__(self) -> str:
        return self.to_text()

    def json_fields(self) -> dict[str, Any]:
        return {
            "suite": self.suite,
            "dtype": self.dtype,
            "passed": self.passed,
            "failed": self.failed,
            "skipped": self.skipped,
            "beyond_dtype": self.beyond_dtype,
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

    def text_lines(self) -> dict[str, str]:
        passed = f"{self.passed}, within {self.worst_passing_ulps:.3g} ulps" if self.passed else "0"
        lines = {"suite": self.suite, "passed": passed, "failed": str(self.failed)}
        if self.dtype != FLOAT64.name:
            lines["suite"] += f", in {self.dtype}"
        if flags := Counter(flag for failure in self.failures for flag in failure.flags):
            lines["failed"] += f" ({', '.join(f'{n} {flag}' for flag, n in flags.most_common())})"
        if self.skipped:
            lines["skipped"] = str(self.skipped)
        if self.beyond_dtype:
            lines["skipped"] += f" ({self.beyond_dtype} beyond the range or digits of {self.dtype})"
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
    dtype: Any = "float64",
    ulps: Any = None,
    skip: Iterable[str] = (),
    seed: int = 0,
    timeout: Any = 20,
) -> Conformance:
    """Run a suite, given by its name or as a file, against an implementation.

    That is a function, called here with each case's inputs by name; or "MODULE:FUNCTION", called
    in a process of its own; or a command as a list. A process has `timeout` seconds for each reply.
    `dtype` is the type that it computes in: inputs are rounded to it, and errors are in its ulps.
    `ulps` replaces the cases' own tolerances, and `skip` leaves out the cases with those flags.
    """
    dtype = to_float_type(dtype)
    if ulps is not None and (ulps := to_fraction(ulps, "ulps")) < 0:
        raise InputError("ulps must not be negative")
    if not 0 < (seconds := to_fraction(timeout, "timeout")) <= LONGEST_TIMEOUT:
        raise InputError(f"timeout must be above 0 and at most a day, not {quoted(timeout)}")
    is_file = suite not in SUITES and (os.path.exists(suite) or str(suite).endswith(".json"))
    document = read_vectors(suite) if is_file else make_vectors(str(suite), seed=seed)
    suited = document["cases"] if dtype == FLOAT64 else narrowed(document, dtype)
    if ulps is None and dtype != FLOAT64:
        # A tolerance that reaches half the answer could tell nothing.
        suited = [case for case in suited if case["ulps"] <= 2 ** (dtype.precision - 2)]
    if not suited:
        raise InputError(f"every case is beyond the range or digits of {dtype.name}")
    cases = _chosen(document, suited, {skip} if isinstance(skip, str) else set(skip))
    requests = [{"id": case["id"], **case["input"]} for case in cases]
    replies = _replies(implementation, requests, float(seconds))
    failures, passing = [], []
    for case, request in zip(cases, requests, strict=True):
        judge = Judge(dtype, float(case.get("scale", 0)) if ulps is None else 0)
        error, reason = judge.worst_error(case["expected"], replies[case["id"]])
        if error <= (case["ulps"] if ulps is None else ulps):
            passing.append(error)
        else:
            failures.append(Failure(case["id"], case["flags"], error, reason, request))
    if AFTERWARDS in replies:
        error, reason = Judge(dtype).worst_error(None, replies[AFTERWARDS])
        failures.append(Failure(AFTERWARDS, [], error, reason, {}))
    failures.sort(key=attrgetter("ulps"), reverse=True)
    total, worst = len(document["cases"]), max(passing, default=0)
    skipped, beyond = total - len(cases), total - len(suited)
    return Conformance(
        document["suite"], len(passing), skipped, worst, failures, dtype.name, beyond
    )


def _chosen(document: Document, suited: list[Document], skip: set[str]) -> list[Document]:
    flags = sorted({flag for case in document["cases"] + suited for flag in case["flags"]})
    for flag in skip.difference(flags):
        raise InputError(f"no case has the flag {quoted(flag)}; the flags are {', '.join(flags)}")
    if cases := [case for case in suited if skip.isdisjoint(case["flags"])]:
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
