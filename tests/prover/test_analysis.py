"""Limits, series and integrals. Their values are those of the textbooks."""

from pathlib import Path

import pytest

import exactperc as ep
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.terms import LIMITS, subterms
from exactperc.prover import analysis
from exactperc.prover.library import known_theory
from exactperc.prover.rewriting.signs import SignedContext
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.statements import Typed, parse_statement

LINES = Path(__file__).with_name("analysis.txt").read_text().splitlines()
VALUES = [line.split(" ; ") for line in LINES if not line.startswith("#")]


@pytest.mark.parametrize("row", VALUES, ids=[row[0] for row in VALUES])
def test_the_value_is_proved(row):
    term, value, *given = row
    decision = ep.claim(f"{term} == {value}", given=given, seconds=20)
    assert (decision.verdict, decision.level) == ("verified", "proved")


@pytest.mark.parametrize("row", VALUES[::3], ids=[row[0] for row in VALUES[::3]])
def test_a_value_close_by_is_refuted(row):
    term, value, *given = row
    assert ep.claim(f"{term} == {value} + 1/1000", given=given, seconds=20).verdict == "refuted"


@pytest.mark.parametrize(
    ("limit", "given"),
    [
        ("limit(sin(x), x, oo)", []),
        ("limit(sin(pi*x), x, oo)", []),
        ("limit((-1)^n, n, oo)", []),
        ("limit(1/x, x, 0)", []),
        ("limit(abs(x)/x, x, 0)", []),
        ("limit(floor(x), x, 2)", []),
        ("limit(exp(-1/x), x, 0)", []),
        ("limit(x*log(x), x, 0)", []),
        ("limit(g^n, n, oo)", ["g > 0"]),
        ("limit(exp(-c*x), x, oo)", []),
        ("Sum(1/k, (k, 1, oo))", []),
        ("Sum((-1)^k, (k, 0, oo))", []),
        ("Sum(g^k, (k, 0, oo))", ["0 <= g <= 1"]),
        ("Integral(1/t, (t, 1, oo))", []),
        ("Integral(1/t^2, (t, -1, oo))", []),
        ("Integral(cos(t), (t, 0, oo))", []),
    ],
)
def test_no_value_is_found_for_what_does_not_converge(limit, given):
    theory = known_theory()
    parsed = parse_statement(Typed(f"{limit} == 0", given, [], [], []), theory.definitions)
    context = SignedContext(theory.theorems).plus(*map(rules.assume, parsed.givens))
    term = next(part for part in subterms(parsed.conclusions[0]) if part.head in LIMITS)
    with pytest.raises(Stuck):
        analysis.by_expansion(context, term)


@pytest.mark.parametrize(
    "statement",
    [
        "limit(sin(x), x, oo)^2 >= 0",
        "Integral(t, (t, -oo, oo)) == 0",
        "Integral(1/t^2, (t, -1, 1)) == -2",
        "limit(sqrt(x), x, 0) == 0",
    ],
)
def test_nothing_is_said_of_what_does_not_exist(statement):
    assert ep.claim(statement, seconds=0.5).verdict == "undecided"


def test_a_gaussian_tail_is_bounded():
    tail = "Integral(exp(-t^2/2)/sqrt(2*pi), (t, x, oo))"
    assert ep.claim(f"{tail} <= exp(-x^2/2)/2", given=["x >= 0"], seconds=20).verdict == "verified"
    assert ep.claim(f"{tail} <= exp(-x^2/2)/2", seconds=20).verdict == "refuted"
