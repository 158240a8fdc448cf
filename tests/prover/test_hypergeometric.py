"""Gosper's and Zeilberger's algorithms, through the kernel."""

import random

import pytest

from exactperc.kernel.logic.printing import show
from exactperc.kernel.logic.rules import assume
from exactperc.kernel.logic.terms import parts_of
from exactperc.kernel.rejection import Rejected
from exactperc.prover.hypergeometric import summing
from exactperc.prover.hypergeometric.summing import by_telescoping, closed_form
from exactperc.prover.library import known_theory
from exactperc.prover.search.context import Context
from exactperc.prover.steps import Stuck
from exactperc.prover.syntax.statements import Typed, parse_statement
from tests.logic.instances import instance
from tests.logic.semantics import holds

IDENTITIES = {
    "Gosper": "Sum((4*k+1)*k!/(2*k+1)!, (k, 0, n)) == 2 - n!/(2*n+1)!",
    "odd denominators": "Sum((-1)^k*k/(4*k^2-1), (k, 1, n)) == -1/4 + (-1)^n/(4*(2*n+1))",
    "Vandermonde": "Sum(binomial(m,k)*binomial(r,n-k), (k, 0, n)) == binomial(m+r,n)",
    "Dixon": "Sum((-1)^k*binomial(2*n,k)^3, (k, 0, 2*n)) == (-1)^n*(3*n)!/n!^3",
    "Strehl": "Sum(binomial(n,k)^3, (k,0,n)) == Sum(binomial(n,k)^2*binomial(2*k,n), (k,0,n))",
    "bases that may be 0": "Sum(binomial(n,k)*x^k*y^(n-k), (k, 0, n)) == (x+y)^n",
    "a moment": "Sum(k^2*binomial(n,k)*x^k*(1-x)^(n-k), (k, 0, n)) == n*x*(1-x) + n^2*x^2",
    "half a row": "Sum(binomial(2*n+1,k), (k, 0, n)) == 4^n",
    "second order": "Sum((-1)^k*binomial(n-k,k)*2^(n-2*k), (k, 0, n)) == n + 1",
    "a product": "Product((2*k-1)/(2*k), (k, 1, n)) == binomial(2*n,n)/4^n",
    "rising powers": "Sum(binomial(n,k)*Product(x+j,(j,0,k-1))*Product(y+j,(j,0,n-k-1)), (k,0,n))"
    " == Product(x+y+j, (j,0,n-1))",
    "no sum": "(n+1)*binomial(n,m) == (m+1)*binomial(n+1,m+1)",
}


def formula(text):
    givens = [
        f"{name} >= 0"
        for name in "mnr"
        if name in text.replace("binomial", "").replace("Sum", "").replace("Product", "")
    ]
    parsed = parse_statement(Typed(text, givens), known_theory().definitions)
    return parsed.formula(parsed.conclusions[0])


def prove(statement):
    return Context(known_theory().theorems).prove(statement, by_telescoping)


@pytest.mark.parametrize("text", IDENTITIES.values(), ids=IDENTITIES)
def test_a_true_identity_is_proved(text):
    statement = formula(text)
    assert all(instance(statement, random.Random(seed))[1] for seed in range(3))
    assert known_theory().publish_as(statement, prove(statement)).formula is statement


@pytest.mark.parametrize(
    "text",
    [
        # Each of these fails only at one end: where a sum is empty, or c_0 or a denominator is 0.
        "Sum((-1)^k*binomial(n,k), (k, 0, n)) == 0",
        "Sum(binomial(n,2*k), (k, 0, n)) == 2^(n-1)",
        "Sum((-1)^k*k*binomial(n,k), (k, 0, n)) == 0",
        "Sum(k, (k, 3, n)) == n*(n+1)/2 - 3",
        "Sum(x^k, (k, 0, n)) == (1 - x^(n+1))/(1 - x)",
        "Sum(1/((k-3)*(k-4)), (k, 0, n)) == -1/4 - 1/(n-3)",
        "Sum((-1)^k*binomial(n,k)/(k+1), (k, 1, n)) == 1/(n+1)",
        "Sum(binomial(n,k), (k, 0, n - 1)) == 2^n",
        "Sum(binomial(n,k)^2, (k, 0, n)) == 2*binomial(2*n,n)",
    ],
)
def test_an_identity_that_fails_anywhere_is_not_proved(text, monkeypatch):
    monkeypatch.setattr(summing, "_HIGHEST_ORDER", 1)  # which is each one's own
    with pytest.raises(Stuck):
        prove(formula(text))


def test_a_wrong_certificate_proves_nothing(monkeypatch):
    certificate = summing.certificate

    def wrong(*arguments):
        found = certificate(*arguments)
        return found and found._replace(antidifferences=[g * 2 for g in found.antidifferences])

    monkeypatch.setattr(summing, "certificate", wrong)
    monkeypatch.setattr(summing, "_HIGHEST_ORDER", 1)
    with pytest.raises((Stuck, Rejected)):
        prove(formula("Sum(binomial(n,k)^2, (k, 0, n)) == binomial(2*n,n)"))


@pytest.mark.parametrize("summand", ["k/2^k", "k*k!", "1/((k+1)*(k+3))", "binomial(k+m,k)"])
def test_a_closed_form_has_the_value_of_its_sum(summand):
    variables, premises, equation = parts_of(formula(f"Sum({summand}, (k, 0, n)) == 0"))
    context = Context(known_theory().theorems, map(assume, premises))
    found = closed_form(context, equation.args[0]).formula
    assert "Sum" not in show(found.args[1])
    assert all(holds(found, dict.fromkeys(variables, value)) for value in range(4))


def test_a_sum_with_no_closed_form_gets_none():
    _, premises, equation = parts_of(formula("Sum(1/k!, (k, 0, n)) == 0"))
    assert (
        closed_form(Context(known_theory().theorems, map(assume, premises)), equation.args[0])
        is None
    )
