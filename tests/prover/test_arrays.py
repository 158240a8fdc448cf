"""Sums and products over arrays: what is proved, and that rewriting keeps every value."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactperc as ep
from exactperc.kernel.logic.effort import time_limit
from exactperc.prover.deciding.domain import Domain
from exactperc.prover.library import known_theory
from exactperc.prover.refuting.search import is_plausible
from exactperc.prover.rewriting.comparing import by_rewriting
from exactperc.prover.rewriting.rewriter import Rewriter
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.statements import Typed, parse_statement

PROVABLE = Path(__file__).with_name("arrays.txt").read_text("utf-8").splitlines()[1:]
SOFTMAX = "s[i] = exp(z[i])/Sum(exp(z[k]), (k, 1, K))"
NORM = [
    "mu = Sum(x[k], (k, 1, N))/N",
    "sd = sqrt(Sum((x[k] - mu)^2, (k, 1, N))/N + eps)",
    "y[i] = (x[i] - mu)/sd",
]


def prepared(text, *givens):
    parsed = parse_statement(Typed(text, givens), known_theory().definitions)
    return Domain(known_theory(), parsed).context, parsed.conclusions[0]


@pytest.mark.parametrize("line", PROVABLE)
def test_it_is_proved(line):
    text, *givens = line.split("|")
    assert ep.claim(text, given=givens, seconds=10).level == "proved"


@pytest.mark.parametrize(
    ("text", "lets", "givens"),
    [
        ("Sum(s[j], (j, 1, K)) == 1", [SOFTMAX], ["K >= 1"]),
        ("0 < s[j] <= 1", [SOFTMAX], ["1 <= j <= K"]),
        ("diff(s[i], z[j]) == s[i]*(delta(i, j) - s[j])", [SOFTMAX], ["1 <= j <= K"]),
        (
            "diff(Sum(g[i]*y[i], (i, 1, N)), x[j]) == (g[j] - Sum(g[i], (i, 1, N))/N"
            " - y[j]*Sum(g[i]*y[i], (i, 1, N))/N)/sd",
            NORM,
            ["1 <= j <= N", "eps > 0"],
        ),
        (
            "diff(Sum(s[m]*v[m], (m, 1, K)), q[d]) == Sum(s[m]*v[m]*"
            "(A[m, d] - Sum(s[l]*A[l, d], (l, 1, K))), (m, 1, K))/sqrt(D)",
            [SOFTMAX, "z[m] = Sum(q[c]*A[m, c], (c, 1, D))/sqrt(D)"],
            ["K >= 1", "1 <= d <= D"],
        ),
    ],
)
def test_layers_written_with_abbreviations(text, lets, givens):
    assert ep.claim(text, let=lets, given=givens, seconds=10).level == "proved"


@pytest.mark.parametrize(
    "line",
    [
        "Sum(A[i,j]*B[j,i],(i,1,N),(j,1,M)) == Sum(A[i,j]*B[j,i],(i,1,M),(j,1,N))",
        "Sum(delta(k,p)*f[k],(k,1,n)) == f[p]|p >= 1",
        "Sum(exp(z[k]),(k,1,K)) > 0",
        "Sum(w[i]*x[i],(i,1,n))^2 <= Sum(w[i],(i,1,n))*Sum(w[i]*x[i]^2,(i,1,n))",
        "sqrt(x^2*y^2) == x*y",
        "Sum(Sum(A[i,j],(j,i,n)),(i,1,n)) == Sum(Sum(A[i,j],(i,j,n)),(j,1,n))",
    ],
)
def test_a_missing_condition_stops_the_proof(line):
    with pytest.raises(Stuck):
        by_rewriting(*prepared(*line.split("|")))


_shapes = [
    *("({} + {})", "({} - {})", "({}*{})", "({})/(1 + ({})^2)", "exp({} - {})", "abs({}*{})"),
    *("log(exp({})/2)", "sqrt(2 + 2*({})^2)", "tanh({})", "sin({} - {})", "(1/4)^(n - i)*{}"),
    *("Sum({}, (i, 1, n))", "Sum({}, (j, 1, m))", "Sum({}, (j, i, n))", "Product({}, (i, 1, m))"),
]
_leaves = st.sampled_from(["x", "a[i]", "a[j]", "W[i,j]", "W[j,i]", "delta(i,j)", "2", "i"])


@settings(max_examples=60)
@given(
    st.recursive(
        _leaves, lambda p: st.builds(str.format, st.sampled_from(_shapes), p, p), max_leaves=5
    ),
    st.sampled_from([0, 2]),
)
def test_the_kernel_accepts_each_rewriting_and_it_holds_on_numbers(text, unfolding):
    context, goal = prepared(f"{text} == 0", "n >= 1", "m >= 1")
    with time_limit(30_000):
        if equation := Rewriter(context, unfolding=unfolding).equation(goal.args[0]):
            assert equation.formula.args[0] is goal.args[0]
            assert is_plausible(context.facts, equation.formula)
