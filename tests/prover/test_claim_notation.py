"""What can be typed into `claim`, and refutation across all of it."""

from fractions import Fraction

import pytest

import exactperc as ep
from exactperc.prover.decide import Contradictory


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("sigmoid(0.6) ~= 0.645656", "verified"),
        ("pi ~= 3.1416", "verified"),
        ("3.1415 ≈ pi", "verified"),
        ("pi ~= 3.1414", "refuted"),
        ("pi ~= 3.1417", "refuted"),
        ("pi ~= 3.1400", "refuted"),
        ("-pi ~= -3.1415", "verified"),
        ("-pi ~= 3.1415", "refuted"),
        ("exp(-10) ~= 4.54e-5", "verified"),
        ("exp(-10) ~= 4.52e-5", "refuted"),
        ("Integral(tanh(t)^2*exp(-t^2/2), (t, -oo, oo))/sqrt(2*pi) ~= 0.394294", "verified"),
        ("Integral(tanh(t)^2*exp(-t^2/2), (t, -oo, oo))/sqrt(2*pi) ~= 0.394296", "refuted"),
        ("Sum(1/k^3, (k, 1, oo)) ~= 1.2020569", "verified"),
        ("Sum(1/k^2, (k, 1, oo)) == pi^2/8", "refuted"),
        ("log(8, 2) + log10(100) + max(1, 2, 3) + relu(-1) ~= 8.0", "verified"),
        ("Subs(diff(t^3, t), t, 2) == 12", "verified"),
    ],
)
def test_statements_with_no_variable(text, verdict):
    assert ep.claim(text, seconds=20).verdict == verdict


@pytest.mark.parametrize(
    ("text", "givens"),
    [
        ("x*sigmoid(x) >= -0.278", []),
        ("x*log(x) >= -0.36787", ["x > 0"]),
        ("(x - 2.7)^2 + (y + 1.37)^2 + (x*y + 3.699)^2 > 0.0001", []),
        ("Integral(exp(-t^2), (t, x, oo)) == erfc(x)", []),
        ("Sum(r^k, (k, 1, oo)) == 1/(1 - r)", ["0 < r < 1"]),
        ("Product(1 + a[i], (i, 1, N)) >= 1 + Sum(a[i], (i, 1, N))", ["N >= 1"]),
        ("floor(x + y) == floor(x) + floor(y)", []),
        ("x == y", ["x + y == 7", "2*x + y == 3"]),
        ("a + b <= 1.414", ["a^2 + b^2 == 1"]),
        ("s*h >= 0", ["s == 1 or s == -1", "h > 0"]),
        (
            "Sum(p[i]^2, (i, 1, N)) == 1/N",
            ["N >= 1", "for i in 1..N: p[i] > 0", "Sum(p[i], (i, 1, N)) == 1"],
        ),
        ("W[1, 2] == W[2, 2]", ["for i in 1..2, j in 1..2: W[i, j] == W[j, i]"]),
    ],
)
def test_refutation_is_as_wide_as_the_notation(text, givens):
    assert ep.claim(text, given=givens, seconds=20).verdict == "refuted"


def test_a_counterexample_may_solve_a_condition():
    decision = ep.claim("s*(1 - s) == s", given=["s == sigmoid(h)", "h > 0"])
    assert decision.counterexample["h"] == "1"
    assert float(Fraction(decision.counterexample["s"])) == pytest.approx(0.7310585786300049)
    assert "s is rounded, and solves s == sigmoid(h)" in decision.detail


@pytest.mark.parametrize(
    "text",
    ["limit(sin(x), x, oo) == 5", "Sum((-1)^k, (k, 0, oo)) == 1/2", "Sum(1/k, (k, 1, oo)) > 0"],
)
def test_what_does_not_converge_is_not_decided(text):
    assert ep.claim(text, seconds=0.5).verdict == "undecided"


def test_a_limit_at_infinity_runs_over_its_variables_sort():
    def read(text, **options):
        return ep.claim(f"{text} == 0", quick=True, **options).statement

    assert "integer" in read("limit(1/P!, P, oo)")
    assert "integer" in read("limit(1/m, m, oo)", integer="m")
    assert "integer" not in read("limit(1/n, n, oo)", real="n") + read("limit(n, n, 0)")


def test_a_derivative_may_be_taken_by_an_abbreviation():
    lets = ["h = w*x + b", "a[j] = tanh(u[j])", "l = Sum(a[k]^2, (k, 1, N))"]
    assert ep.claim("diff(h^3 + w, h) == 3*h^2", let=lets).level == "proved"
    assert ep.claim("diff(l, a[j]) == 2*a[j]", let=lets, given="1 <= j <= N").level == "proved"
    assert ep.claim("diff(l, a[j], 2) == 1", let=lets, given="1 <= j <= N").verdict == "refuted"


def test_definedness_may_be_assumed():
    decision = ep.claim("exp(log(x)) == x", where_defined=True)
    assert (decision.level, decision.assumed) == ("proved", ["x > 0"])
    assert "if x > 0" in decision.statement
    text = "Sum(log(y[j]), (j, 1, N)) == Sum(log(y[k]), (k, 1, N))"
    assert '--given "for j in 1..N: y[j] > 0"' in ep.claim(text, seconds=2).detail
    assert ep.claim(text, where_defined=True).level == "proved"
    for nowhere in ("1/0 == 1/0", "log(-1 - x^2) == log(-1 - x^2)", "log(x) + log(-x) == 7"):
        assert ep.claim(nowhere, where_defined=True, seconds=1).verdict == "undecided"


def test_a_quick_look_only_refutes():
    assert ep.claim("x^2 == x^3", quick=True).verdict == "refuted"
    assert ep.claim("x == x", quick=True).verdict == "undecided"


def test_contradictory_conditions_have_their_own_error():
    with pytest.raises(Contradictory):
        ep.claim("x == 1", given=["x > 0", "x < 0"])
