import random
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactperc as ep
from exactperc.kernel.logic import rules
from exactperc.kernel.logic.terms import statement
from exactperc.kernel.rejection import Rejected
from exactperc.prover.deciding import attempts, methods
from exactperc.prover.library import Library
from exactperc.prover.search.context import Context
from exactperc.prover.search.unaided import unaided
from exactperc.prover.syntax.statements import Typed, parse_statement
from tests.logic.instances import instance
from tests.logic.notation import formula
from tests.logic.semantics import holds
from tests.prover.shipped import LIBRARY

PROVABLE = Path(__file__).with_name("provable.txt").read_text("utf-8").splitlines()[1:]


def parsed(text, *givens):
    return parse_statement(Typed(text, givens), LIBRARY.shipped("cover").definitions)


@pytest.mark.parametrize("line", PROVABLE)
def test_it_proves_with_no_hints(line):
    text, *givens = line.split("|")
    decision = ep.claim(text, given=givens, seconds=60)
    assert (decision.verdict, decision.level) == ("verified", "proved"), decision.detail


@pytest.mark.parametrize(
    ("text", "givens", "counterexample"),
    [
        ("C(2N,N)/2^(2N) = 1/2", [], {"N": "0"}),
        ("C(P,3) == P^2 - P + 2", [], {"P": "0"}),
        ("C(P,N) == 2^P", ["P >= 1", "N >= 1"], {"P": "2", "N": "1"}),
        ("Sum(k,(k,1,n)) == n*(n+1)/2", [], {"n": "-2"}),
        ("diff(tanh(h),h) == 1 - tanh(h)", [], {"h": "1"}),
        ("exp(h) > 1 + h", [], {"h": "0"}),
        ("n < 1000000", [], {"n": "1000000"}),
        ("(n - 77)^2 > 0", [], {"n": "77"}),
        ("tanh(h) == tanh(h) + 1e-50", [], {"h": "0"}),
        ("0 < sigmoid(h) < 1/2", [], {"h": "0"}),
        ("C(4,2) == 9", [], {}),
        ("log(2*cosh(h)) < abs(h) + log(2)", [], {"h": "0"}),
        ("n^2 != 1522756", [], {"n": "-1234"}),
        ("log(n) < 50", ["n >= 1"], {"n": str(10**22)}),
        ("exp(x) < 1", ["0.31 < x < 0.32"], {"x": "63/200"}),
        ("P*N < 0", ["P == 37N + 1000", "N >= 20"], {"P": "1740", "N": "20"}),
        ("w[1]^2 >= w[1]", [], {"w[1]": "1/2"}),
        ("0.1 + 0.2 != 0.3", [], {}),
    ],
)
def test_it_refutes_with_a_small_counterexample(text, givens, counterexample):
    decision = ep.claim(text, given=givens)
    assert (decision.verdict, decision.level, decision.counterexample) == (
        "refuted",
        None,
        counterexample,
    )


def test_sorts_decide_the_verdict_and_are_printed():
    assert ep.claim("x^2 >= x", integer="x").statement == "for all integer x: x^2 >= x"
    assert ep.claim("x^2 >= x", integer="x").verdict == "verified"
    assert ep.claim("x^2 >= x").counterexample == {"x": "1/2"}
    assert ep.claim("n^2 >= n", real="n").counterexample == {"n": "1/2"}
    assert ep.claim("diff(n*h, h) + exp(t) > n").statement.startswith(
        "for all integer n, real h, t:"
    )
    assert ep.claim("exp(Sum(t, (k, 1, n))) > 0").statement.startswith("for all integer n, real t:")
    assert "exp(1)" in ep.claim("log(e) == 1").detail


@pytest.mark.parametrize(
    ("text", "givens", "integers"),
    [
        ("x + n + N + m > 0", [], "n N"),
        ("w[i] + Sum(1, (k, a, b)) + binomial(c, d) + f! + C(P, 2) > x", [], "i a b c d f P"),
        ("delta(i, j) > x", [], "i j"),
        ("diff(Z^n, n) > x", [], ""),
        ("diff(w[1], w[q]) > x", ["v[m] > 0"], "q m"),
        ("C(m*N, N) > w[m]", [], "m N"),
        ("C(m*N + m, N) > x", [], "m N"),
        ("C(m^2, 2*j) > x", [], "m j"),
        ("Sum(w[k], (k, 1, 3)) > k", [], ""),
    ],
)
def test_a_name_is_real_unless_it_counts(text, givens, integers):
    found = {v.label for v in parsed(text, *givens).variables if v.head == "integer"}
    assert found == set(integers.split())


@pytest.mark.parametrize(
    ("text", "givens", "verdict"),
    [
        ("C(P,N)/2^P == 1", ["P == alpha*N", "0 < alpha < 2", "N >= 1"], "refuted"),
        ("1/kappa^2 <= 1", ["kappa > 0"], "refuted"),
        ("p*(1-p) <= 1/4", ["0 < p < 1"], "verified"),
        ("4! == 24 and 4 != 25 and 4! != 25", [], "verified"),
        ("x/x == 1", ["x!=0"], "verified"),
        ("diff(sigmoid(h), h) == s*(1 - s)", ["s == sigmoid(h)"], "verified"),
        ("diff(h^2, h)*diff(w*x + b, w) == 2*h*x", ["h == w*x + b"], "verified"),
    ],
)
def test_statements_mean_what_a_mathematician_means(text, givens, verdict):
    assert ep.claim(text, given=givens).verdict == verdict


def test_the_answer_names_what_may_have_been_meant():
    assert "--integer x" in ep.claim("x^2 >= x").detail
    assert "--integer k" in ep.claim("(-1)^(2*k) == 1", seconds=3).detail
    assert "--integer" not in ep.claim("x^2 >= x", real="x").detail
    assert "--integer" not in ep.claim("p*(1-p) <= 1/5", given="0 < p < 1").detail
    assert "Cover's count" in ep.claim("Sum(C(n,k),(k,0,n)) == 2^n").detail


def test_derivatives_see_through_abbreviations():
    loss, field = "diff(log(2*cosh(h)) - s*h, w)", "h = w*x + b"
    assert ep.claim(f"{loss} == 0", let=field).verdict == "refuted"
    assert ep.claim(f"{loss} == (tanh(h) - s)*x", let=field).level == "proved"
    lets = ["a[j] = tanh(h[j])", "h[i] = Sum(W[i,j]*x[j], (j,1,N))", "f(t) = 1 - t^2"]
    text = "diff(a[j], W[j,q]) == f(a[j])*x[q]"
    assert ep.claim(text, given="1 <= q <= N", let=lets).level == "proved"
    assert ep.claim("Sum(t, (k,1,3)) == 14", let="t = k^2").level == "proved"


def test_a_proof_of_something_else_decides_nothing(monkeypatch):
    def trivial(*arguments, **options):
        return rules.combine(formula("0 == 0"))

    monkeypatch.setattr(attempts, "by_rewriting", trivial)
    monkeypatch.setattr(methods, "METHODS", [methods.Method("trivial", trivial)])
    monkeypatch.setattr(Context, "search", trivial)
    for text in ("0 == 1 - 1", "log(2) < log(2)", "n*0 == 0"):
        decision = ep.claim(text, seconds=1)
        assert decision.verdict != "refuted"
        assert decision.level != "proved"


def test_an_undecided_answer_says_what_was_tried():
    finished = ep.claim("1/0 == 1/0")
    assert "where it is defined" in finished.tried
    assert (finished.exhausted, "did not run out" in str(finished)) == (False, True)
    stopped = ep.claim("(a+b+c+d+f+g)^300 >= -1", seconds=0.3)
    assert (stopped.exhausted, "ran out" in str(stopped)) == (True, True)


@pytest.mark.parametrize(
    ("text", "needed"),
    [
        ("x/x == 1", "x != 0"),
        ("0*(1/x) == 0", "x != 0"),
        ("exp(log(x)) == x", "x > 0"),
        ("binomial(n,0) == 1", "n >= 0"),
        ("x^(-1) == x^(-1)", "x != 0"),
        ("diff(sqrt(x), x) == diff(sqrt(x), x)", "x > 0"),
    ],
)
def test_a_statement_that_is_undefined_somewhere_is_not_verified(text, needed):
    decision = ep.claim(text)
    assert decision.verdict == "undecided"
    assert f'--given "{needed}"' in decision.detail
    assert ep.claim(text, given=needed).verdict == "verified"


@pytest.mark.parametrize(
    "text", ["1/0 == 1/0", "log(-1) == log(-1)", "Sum(1/k,(k,0,3)) > 0", "0^(-1) == 0"]
)
def test_a_statement_that_is_undefined_everywhere_is_not_verified(text):
    assert ep.claim(text).verdict == "undecided"


def test_passing_instances_verify_nothing():
    # False at n = 1000003 alone.
    assert ep.claim("abs(n - 997*1003 - 12) > 0", seconds=1).verdict != "verified"
    decision = ep.claim("a^3 + b^3 != c^3", given="a > 0, b > 0, c > 0", integer="a b c", seconds=1)
    assert (decision.verdict, decision.level) == ("undecided", None)
    assert "a from 1 to" in decision.detail


@pytest.mark.parametrize(
    "text",
    [
        "(a+b+c+d+f+g)^300 >= -1",
        "9^9^9^9 > -n^2",
        "exp(exp(exp(exp(99 + h)))) > 1",
        "Sum(Sum(k*j,(j,1,10^9)),(k,1,10^9)) > -n^(10^9)",
        "(10^9)! > 0",
    ],
)
def test_enormous_statements_end_and_are_not_refuted_by_accident(text):
    assert ep.claim(text, seconds=0.3).verdict in ("verified", "undecided")


def test_a_statement_without_variables_can_be_worked_out():
    assert ep.claim("exp(1) < 3").level == "proved"
    assert ep.claim("Integral(exp(sin(t)), (t, 0, 1)) < 1.64").level == "enclosed"
    assert ep.claim("C(2000,700) < 2^2000", seconds=2).verdict == "verified"


def test_conditions_may_come_in_any_order():
    assert ep.claim("x > 0", given=["log(x) > 1", "x > 0"]).verdict == "verified"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["n +"], "column 4"),
        (["n + 1"], "comparison"),
        (["gamma(x) == 1"], "'gamma' is not supported"),
        (["det(Matrix([[1, 2]])) == 1"], "'det' is not supported"),
        (["(n % 2) == 1"], "'%' is not supported"),
        (["|x| > 0"], "abs(x)"),
        (["n!! > 0"], "'!!' is not supported"),
        (["limit(log(x), x, oo) == oo"], "oo is supported only"),
        (["limit(n!, n, 0) == 1"], "runs over the reals"),
        (["Integral(w[t], (t, 0, 1)) == 1"], "runs over the reals"),
        (["pi ~= 22/7"], "decimal"),
        (["Sum(p[i], (i, 1, N)) > 0", "--given", "p[i] > 0"], "for i in 1..N: p[i] > 0"),
        (["1 > 0", "--seconds", "0"], "seconds"),
        (["n(n+1) == 2"], "a product needs its *"),
        (["1/2N == 1"], "part of the divisor"),
        (["2^2N == 1"], "part of the exponent"),
        (["e^x > 0"], "exp(x)"),
        (["x⁴ >= 0"], "'⁴' is not supported"),
        (["1/2 == ½"], "'½' is not supported"),
        (["n == 0 or n > 0"], "single equations"),
        (["1e1000 > 0"], "limit"),
        (["n" * 101 + " > 0"], "limit"),
        (["C(1) == 1"], "takes 2"),
        (["C(n/2, 1) == 1"], "needs an integer"),
        (["Sum(k, k) == 1"], "Sum(term, (k, low, high))"),
        (["diff(x, 2) == 1"], "real variable"),
        (["__import__('os').system('true') == 0"], "column 1"),
        (["n == 1", "--real", "m"], "no such variable"),
        (["n == 1", "--integer", "m"], "no such variable"),
        (["n == 1", "--integer", "n", "--real", "n"], "also real"),
        (["w[1] == 1", "--integer", "w"], "array"),
        (["k! == 1", "--real", "k"], "integer"),
        (["C(alpha*N, N) > 0"], "--integer alpha"),
        (["4!=25"], "ambiguous"),
        (["n!=n*(n-1)!"], "ambiguous"),
        (["diff(h^2, w) == 0", "--given", "h == w*x + b"], "--let"),
        (["diff(a, w) == 0", "--given", "a == tanh(h), h - w*x == 0"], "--let"),
        (["diff(y, x) == 0", "--given", "x^2 + y^2 == 1"], "--let"),
        (["diff(h[1], w[1]) == 0", "--given", "h[1] == 2*w[1]"], "--let"),
        (["a > 0", "--let", "a = b", "--let", "b = a + 1"], "itself"),
        (["a > 0", "--let", "a = 1", "--let", "a = 2"], "already"),
        (["a > 0", "--let", "a[j] = j"], "'['"),
        (["a[1, 2] > 0", "--let", "a[j] = j"], "takes 1"),
        (["1 > 0", "--let", "a = 1 +"], "abbreviation 1"),
        (["a0 > 0", *(f"--let=a{i} = a{i + 1}*a{i + 1}" for i in range(30))], "limit"),
        (["n == 1", "--given", "n >"], "condition 1"),
        (["1 == 2", "--given", "n > 0", "--given", "n < 0"], "contradict"),
        (["1e999999999 > 0"], "limit"),
        (["(" * 500 + "1" + ")" * 500 + " == 1"], "limit"),
        (["-" * 500 + "1 == 1"], "limit"),
        (["2" + "/2" * 500 + " == 1"], "limit"),
        (["n > 0", *["--given", "n > 1"] * 200], "limit"),
        (["1+" * 6000 + "1 == 1"], "limit"),
    ],
)
def test_bad_input_gets_one_line(run, arguments, message):
    result = run("claim", *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


def test_the_command_gives_a_status_for_each_verdict(run):
    proved = run("claim", "C(P,3) == P^2 - P + 2", "--given", "P >= 1", "--json")
    assert (proved.status, proved.json["verdict"], proved.json["level"]) == (
        0,
        "verified",
        "proved",
    )
    refuted = run("claim", "-h > 0", "--json")
    assert (refuted.status, refuted.json["counterexample"]) == (1, {"h": "0"})
    assert run("claim", "x/x == 1").status == 3


_leaves = st.sampled_from(["n", "k", "h", "0", "1", "2", "1/2", "-1"])
_shapes = [
    *(
        "({} + {})",
        "({} - {})",
        "({}*{})",
        "({}/{})",
        "({})^2",
        "2^n",
        "({})^n",
        "exp({})",
        "log({})",
        "tanh({})",
    ),
    *(
        "Sum({}, (k, 0, n))",
        "Sum({}, (k, n, 1))",
        "diff({}, h)",
        "binomial(n, k)",
        "C(n, 2)",
        "abs({})",
    ),
]
expressions = st.recursive(
    _leaves,
    lambda parts: st.builds(str.format, st.sampled_from(_shapes), parts, parts),
    max_leaves=4,
)


@settings(max_examples=60)
@given(
    expressions,
    st.sampled_from(["==", "<=", "<", "!="]),
    expressions,
    st.sampled_from([[], ["n >= 0"], ["n >= 1", "k > 0"]]),
)
def test_verdicts_agree_with_an_independent_evaluation(left, comparison, right, givens):
    text = f"{left} {comparison} {right}"
    try:
        decision = ep.claim(text, given=givens, seconds=0.4)
    except ep.InputError:
        return
    variables, premises, (conclusion,) = parsed(text, *givens)
    if decision.verdict == "refuted":
        env = {
            variable: Fraction(decision.counterexample[variable.label]) for variable in variables
        }
        assert all(holds(premise, env) for premise in premises)
        assert not holds(conclusion, env) or max(map(abs, env.values())) > 12
    elif decision.verdict == "verified":
        draw = random.Random(0)
        for _ in range(20):
            env = instance(statement(variables, premises, parsed("0 == 0").conclusions[0]), draw)[0]
            assert holds(conclusion, env)  # and it is defined there


@settings(max_examples=400)
@given(
    st.lists(
        st.sampled_from(
            [*"()[],+-*/^!<>=.#' \n\0é²1209nxC", "==", "Sum(", "diff(", "exp(", "1e9", "and", "E("]
        ),
        max_size=14,
    )
)
def test_the_parser_fails_only_with_a_message(pieces):
    try:
        found = parsed("".join(pieces))
    except ep.InputError as error:
        assert "\n" not in str(error)
    else:
        assert all(conclusion.kind == "f" for conclusion in found.conclusions)


def test_a_shipped_theorem_that_is_used_is_replayed(tmp_path):
    path = tmp_path / "lemmas.proof"
    path.write_text("real x theorem wrong show exp(x) > 2 by arithmetic")
    theory = Library(lazy=True).load(path)
    assert not theory.prove(formula("1 < 2"), unaided).assumptions
    with pytest.raises(Rejected, match="wrong is not proved"):
        theory.prove(formula("for x: exp(x) > 1"), unaided)
