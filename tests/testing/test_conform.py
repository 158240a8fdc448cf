import math
import sys
import time

import pytest

import exactperc as ep
from exactperc.testing import conform

ANSWER = """
import json, math, os, sys, time
def answer(line):
    case = json.loads(line)
    u = -2 * case["label"] * float(case["h"])
    return json.dumps({"id": case["id"], "value": max(u, 0) + math.log1p(math.exp(-abs(u)))})
lines = sys.stdin.readlines()
replies = list(map(answer, lines))
def say(*texts):
    print(*texts, sep="\\n", flush=True)
"""
CASES = 33


def program(script):
    return [sys.executable, "-S", "-c", ANSWER + script]


def stable(h, label):
    return max(-2 * label * h, 0) + math.log1p(math.exp(-2 * abs(h)))


def test_a_right_program_passes_in_any_order(run):
    outcome = run("conform", "neuron-loss", "--json", "--", *program("say(*replies[::-1], '')"))
    assert outcome.status == 0
    assert (outcome.json["passed"], outcome.json["failed"]) == (CASES, 0)
    assert outcome.json["failures"] == []


@pytest.mark.parametrize(
    ("script", "passed", "reason"),
    [
        ("", 0, "ended without a reply"),
        ("say(*replies[:5]); sys.exit(7)", 5, "exit status 7"),
        ("say(*replies[:5]); os.kill(os.getpid(), 9)", 5, "on signal 9"),
        ("say(*replies); sys.exit(1)", CASES, "exit status 1"),
        ("say(*replies, 'bye')", CASES, "wrote 'bye'"),
        ("say('hello', *replies)", CASES - 1, "wrote 'hello'"),
        ("say(*[replies[0]] * len(lines))", 1, "no JSON reply to a waiting case"),
        ("say(*lines)", 0, 'no "value"'),
        ("say('[' * 100000)", 0, "no JSON reply"),
        ("os.write(1, b'\\xff\\x1b[2J\\n')", 0, "\\x1b[2J"),
        ("while True: say('y')", 0, "wrote 'y'"),
        ("while True: say('')", 0, "far more lines"),
        ("while True: os.write(1, b'1' * 65536)", 0, "more than 1,048,576 bytes"),
    ],
)
def test_a_broken_program_fails(script, passed, reason):
    result = conform("neuron-loss", program(script))
    assert not result
    assert result.passed == passed
    assert reason in result.failures[0].reason


@pytest.mark.parametrize("script", ["say(*replies[:5])", "os.close(1)"])
def test_a_hung_program_is_stopped(script):
    start = time.monotonic()
    result = conform("neuron-loss", program(f"{script}; time.sleep(600)"), timeout=1)
    assert "within 1 s" in result.failures[0].reason
    assert result.passed + result.failed == CASES
    assert time.monotonic() - start < 60


@pytest.mark.parametrize("value", [None, True, "a", "1e999999999", math.nan, math.inf, [1], {}])
def test_a_value_that_is_no_number_fails(value):
    for suite in ("neuron-loss", "neuron-gradient", "cover-count"):
        assert conform(suite, lambda **inputs: value).passed == 0


def test_errors_are_in_ulps_with_the_worst_first():
    def off(h, label):
        return stable(h, label) + {40: 5000, -711: 10**6}.get(h, 0) * math.ulp(stable(h, label))

    result = conform("neuron-loss", off)
    assert [round(failure.ulps) for failure in result.failures] == [10**6, 5000]
    assert result.failures[0].call == "h=-711.0, label=1"
    assert conform("neuron-loss", off, ulps=6000).failed == 1
    assert conform("neuron-loss", off, skip=["saturated", "overflow"])


def test_counts_are_compared_exactly():
    assert conform("cover-count", lambda P, N: ep.cover_count(P, N) + 1).passed == 0
    rounded = conform("cover-count", lambda P, N: float(ep.cover_count(P, N, digits=20)))
    assert {flag for failure in rounded.failures for flag in failure.flags} == {
        "overflow",
        "large-n",
    }


def test_a_named_function_runs_in_its_own_process(run, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import math, os\n"
        "def plain(h, label):\n"
        "    print('chatter')\n"
        "    return math.log(2 * math.cosh(h)) - label * h\n"
        "def fatal(h, label):\n"
        "    os._exit(9)\n"
    )
    outcome = run("conform", "neuron-loss", "--python", f"{tmp_path}/mine.py:plain")
    assert outcome.status == 1
    assert "OverflowError" in outcome.out
    assert "h=18.0, label=1" in outcome.out
    assert "ordinary" not in outcome.out
    assert "status 9" in run("conform", "neuron-loss", "--python", f"{tmp_path}/mine.py:fatal").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["loss", "--", "cat"], "the suites are cover-count"),
        (["none.json", "--", "cat"], "cannot read none.json"),
        (["neuron-loss"], "either --python"),
        (["neuron-loss", "--", "./no-such-program"], "cannot run"),
        (["neuron-loss", "--python", "math"], "MODULE:FUNCTION"),
        (["neuron-loss", "--python", "math:nothing"], "cannot load"),
        (["neuron-loss", "--python", "math:cosh"], "must take h, label by name"),
        (["neuron-loss", "--skip", "nothing", "--", "cat"], "no case has the flag"),
        (["neuron-loss", "--ulps", "-1", "--", "cat"], "ulps must not be negative"),
        (["neuron-loss", "--timeout", "0", "--", "cat"], "timeout must be above 0"),
    ],
)
def test_bad_input(run, arguments, message):
    outcome = run("conform", *arguments)
    assert outcome.status == 2
    assert message in outcome.err
